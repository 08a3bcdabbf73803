#pragma once

/* What CLBlast's C and C++ interfaces share. */

#define CLBLAST_VERSION_MAJOR 1
#define CLBLAST_VERSION_MINOR 7
#define CLBLAST_VERSION_PATCH 0

/* Those above -1000 are OpenCL's own. */
#define CLGEMM_DETAIL_STATUS_CODES(X) \
  X(Success, 0)                       \
  X(OpenCLCompilerNotAvailable, -3)   \
  X(TempBufferAllocFailure, -4)       \
  X(OpenCLOutOfResources, -5)         \
  X(OpenCLOutOfHostMemory, -6)        \
  X(OpenCLBuildProgramFailure, -11)   \
  X(InvalidValue, -30)                \
  X(InvalidCommandQueue, -36)         \
  X(InvalidMemObject, -38)            \
  X(InvalidBinary, -42)               \
  X(InvalidBuildOptions, -43)         \
  X(InvalidProgram, -44)              \
  X(InvalidProgramExecutable, -45)    \
  X(InvalidKernelName, -46)           \
  X(InvalidKernelDefinition, -47)     \
  X(InvalidKernel, -48)               \
  X(InvalidArgIndex, -49)             \
  X(InvalidArgValue, -50)             \
  X(InvalidArgSize, -51)              \
  X(InvalidKernelArgs, -52)           \
  X(InvalidLocalNumDimensions, -53)   \
  X(InvalidLocalThreadsTotal, -54)    \
  X(InvalidLocalThreadsDim, -55)      \
  X(InvalidGlobalOffset, -56)         \
  X(InvalidEventWaitList, -57)        \
  X(InvalidEvent, -58)                \
  X(InvalidOperation, -59)            \
  X(InvalidBufferSize, -61)           \
  X(InvalidGlobalWorkSize, -63)       \
  X(NotImplemented, -1024)            \
  X(InvalidMatrixA, -1022)            \
  X(InvalidMatrixB, -1021)            \
  X(InvalidMatrixC, -1020)            \
  X(InvalidVectorX, -1019)            \
  X(InvalidVectorY, -1018)            \
  X(InvalidDimension, -1017)          \
  X(InvalidLeadDimA, -1016)           \
  X(InvalidLeadDimB, -1015)           \
  X(InvalidLeadDimC, -1014)           \
  X(InvalidIncrementX, -1013)         \
  X(InvalidIncrementY, -1012)         \
  X(InsufficientMemoryA, -1011)       \
  X(InsufficientMemoryB, -1010)       \
  X(InsufficientMemoryC, -1009)       \
  X(InsufficientMemoryX, -1008)       \
  X(InsufficientMemoryY, -1007)       \
  X(InsufficientMemoryTemp, -2050)    \
  X(InvalidBatchCount, -2049)         \
  X(InvalidOverrideKernel, -2048)     \
  X(MissingOverrideParameter, -2047)  \
  X(InvalidLocalMemUsage, -2046)      \
  X(NoHalfPrecision, -2045)           \
  X(NoDoublePrecision, -2044)         \
  X(InvalidVectorScalar, -2043)       \
  X(InsufficientMemoryScalar, -2042)  \
  X(DatabaseError, -2041)             \
  X(UnknownError, -2040)              \
  X(UnexpectedError, -2039)           \
  X(InvalidVectorZ, -2038)            \
  X(InvalidIncrementZ, -2037)         \
  X(InsufficientMemoryZ, -2036)
