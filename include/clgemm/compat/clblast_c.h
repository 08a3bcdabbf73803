#pragma once

/* CLBlast 1.7's C interface, which clgemm's libclblast defines; see docs/guide/from-clblast.md. */

#include "clblast/c_routines.h"
#include "clblast/common.h"
#include "clblast/opencl.h"

/* NOLINTBEGIN: C, with CLBlast's names */

#ifdef __cplusplus
extern "C" {
#endif

#define CLGEMM_DETAIL_CODE(name, value) CLBlast##name = (value),
typedef enum CLBlastStatusCode_ {
  CLGEMM_DETAIL_STATUS_CODES(CLGEMM_DETAIL_CODE)
} CLBlastStatusCode;
#undef CLGEMM_DETAIL_CODE

typedef enum CLBlastLayout_ {
  CLBlastLayoutRowMajor = 101,
  CLBlastLayoutColMajor = 102
} CLBlastLayout;
typedef enum CLBlastTranspose_ {
  CLBlastTransposeNo = 111,
  CLBlastTransposeYes = 112,
  CLBlastTransposeConjugate = 113
} CLBlastTranspose;
typedef enum CLBlastTriangle_ {
  CLBlastTriangleUpper = 121,
  CLBlastTriangleLower = 122
} CLBlastTriangle;
typedef enum CLBlastDiagonal_ {
  CLBlastDiagonalNonUnit = 131,
  CLBlastDiagonalUnit = 132
} CLBlastDiagonal;
typedef enum CLBlastSide_ { CLBlastSideLeft = 141, CLBlastSideRight = 142 } CLBlastSide;
typedef enum CLBlastKernelMode_ {
  CLBlastKernelModeCrossCorrelation = 151,
  CLBlastKernelModeConvolution = 152
} CLBlastKernelMode;
typedef enum CLBlastPrecision_ {
  CLBlastPrecisionHalf = 16,
  CLBlastPrecisionSingle = 32,
  CLBlastPrecisionDouble = 64,
  CLBlastPrecisionComplexSingle = 3232,
  CLBlastPrecisionComplexDouble = 6464
} CLBlastPrecision;

#define CLGEMM_DETAIL_PARAMETER(type, name) type name
#define CLGEMM_DETAIL_DECLARE(name, function, argument, T, R, PARAMETERS) \
  CLBlastStatusCode CLBlast##name(PARAMETERS(CLGEMM_DETAIL_PARAMETER, T, R));
CLGEMM_DETAIL_C_ROUTINES(CLGEMM_DETAIL_DECLARE)
#undef CLGEMM_DETAIL_DECLARE

CLBlastStatusCode CLBlastClearCache(void);
CLBlastStatusCode CLBlastFillCache(cl_device_id device);
CLBlastStatusCode CLBlastOverrideParameters(cl_device_id device, const char* kernel_name,
                                            CLBlastPrecision precision, size_t num_parameters,
                                            const char** parameters_names,
                                            const size_t* parameters_values);

#ifdef __cplusplus
}
#endif

/* NOLINTEND */
