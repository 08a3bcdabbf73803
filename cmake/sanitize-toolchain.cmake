# Clang, because GCC 12's AddressSanitizer does not check reads of a complex number's parts.
find_program(CMAKE_CXX_COMPILER clang++ REQUIRED)
set(CMAKE_CXX_FLAGS_INIT
  "-O1 -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer")
# The tests call BLAS as Fortran does, with pointers of any type.
string(APPEND CMAKE_CXX_FLAGS_INIT " -fno-sanitize=function")

# The runtime is shared, so that the shared libraries bring it into programs built without it.
execute_process(COMMAND "${CMAKE_CXX_COMPILER}" -print-runtime-dir
  OUTPUT_VARIABLE runtime_folder OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
foreach(kind IN ITEMS EXE SHARED MODULE)
  set(CMAKE_${kind}_LINKER_FLAGS_INIT "-shared-libsan -Wl,-rpath,${runtime_folder}")
endforeach()
