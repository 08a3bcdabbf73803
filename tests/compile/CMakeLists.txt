# Checks on the headers themselves, which need no device.

set(headers_folder "${PROJECT_SOURCE_DIR}/include/clgemm")

foreach(check IN ITEMS layers kernel_sizes)
  add_test(NAME "headers: ${check}"
    COMMAND ${CMAKE_COMMAND} "-DFOLDER=${headers_folder}" -P "${CMAKE_CURRENT_SOURCE_DIR}/${check}.cmake")
  set_tests_properties("headers: ${check}" PROPERTIES LABELS compile TIMEOUT 60)
endforeach()

# The compiler is run directly, as builds in one tree cannot run side by side.
set(compile ${CMAKE_CXX_COMPILER} -std=c++17 -Wall -Wextra -Wpedantic -Werror
  "-I${PROJECT_SOURCE_DIR}/include" -idirafter "${OpenCL_INCLUDE_DIR}")

function(compiles name code)
  string(MAKE_C_IDENTIFIER "${name}" stem)
  set(source "${CMAKE_CURRENT_BINARY_DIR}/${stem}.cpp")
  file(WRITE "${source}" "${code}\n")
  add_test(NAME "${name}" COMMAND ${compile} -fsyntax-only ${ARGN} "${source}")
  set_tests_properties("${name}" PROPERTIES LABELS compile TIMEOUT 120)
endfunction()

# Variants that tools/run-tests leaves to --long, but that .ci/run does not.
function(leave_to_ci)
  set_tests_properties(${ARGN} PROPERTIES LABELS "compile;long-ci")
endfunction()

file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE "${headers_folder}" "${headers_folder}/*.hpp"
  "${headers_folder}/compat/clblast.h")
foreach(header IN LISTS headers)
  set(code "#include <clgemm/${header}>\n")
  if(header MATCHES "^params/")
    string(APPEND code "#ifdef CL_SUCCESS\n#error parameters must not need OpenCL\n#endif\n")
  endif()
  compiles("compiles alone: ${header}" "${code}")
  if(header MATCHES "^(compat/clblast|engines|runtime|tuning)/")  # which users do not include
    set_tests_properties("compiles alone: ${header}" PROPERTIES LABELS "compile;long")
  elseif(NOT header MATCHES "^(kernels|params)/")  # which are quick
    leave_to_ci("compiles alone: ${header}")
  endif()
endforeach()

# The C library of CLBlast's interface instantiates nearly every routine in every precision.
set(everything -fsyntax-only -include clgemm/clgemm.hpp -include clgemm/tuning/search.hpp
  "${PROJECT_SOURCE_DIR}/tools/clblast/exports.cpp")
find_program(CLGEMM_GCC g++)
find_program(CLGEMM_CLANG clang++)
find_program(CLGEMM_MINGW x86_64-w64-mingw32-g++-posix)
file(GLOB examples "${PROJECT_SOURCE_DIR}/examples/*.cpp")

# Only OpenCL's headers, as the folder that holds them has this system's C library too.
set(only_opencl "${CMAKE_CURRENT_BINARY_DIR}/only_opencl")
file(MAKE_DIRECTORY "${only_opencl}")
file(CREATE_LINK "${OpenCL_INCLUDE_DIR}/CL" "${only_opencl}/CL" SYMBOLIC RESULT ignored)

function(is_clean_in name compiler)
  set(command "${compiler}" -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Werror -isystem "${only_opencl}"
    "-I${PROJECT_SOURCE_DIR}/include" "-I${headers_folder}/compat" ${ARGN})
  if(NOT compiler)
    set(command ${CMAKE_COMMAND} -E echo "SKIPPED: that compiler is not installed")
  endif()
  add_test(NAME "compiles: ${name}" COMMAND ${command})
  set_tests_properties("compiles: ${name}" PROPERTIES
    LABELS compile TIMEOUT 600 SKIP_REGULAR_EXPRESSION "SKIPPED:")
endfunction()

set(modern -DCL_HPP_TARGET_OPENCL_VERSION=300 -DCL_HPP_ENABLE_EXCEPTIONS)
is_clean_in("GCC, C++20, OpenCL 3.0, exceptions" "${CLGEMM_GCC}" ${everything} -std=c++20 ${modern})
is_clean_in("Clang, C++17, OpenCL 3.0, exceptions" "${CLGEMM_CLANG}" ${everything} -std=c++17 ${modern})
is_clean_in("Clang, C++20" "${CLGEMM_CLANG}" ${everything} -std=c++20)
is_clean_in("MinGW, after windows.h" "${CLGEMM_MINGW}" -include windows.h ${everything} -std=c++17)
is_clean_in("MinGW, the examples" "${CLGEMM_MINGW}" -include windows.h -c -std=c++17 ${examples})
leave_to_ci("compiles: Clang, C++20" "compiles: MinGW, after windows.h" "compiles: MinGW, the examples")

# Users set any one of these, and the library supplies the rest.
foreach(setting IN ITEMS "CL_HPP_TARGET_OPENCL_VERSION 300" "CL_TARGET_OPENCL_VERSION 220"
                         "CL_HPP_MINIMUM_OPENCL_VERSION 200" "CL_HPP_MINIMUM_OPENCL_VERSION 110")
  compiles("compiles: with ${setting}" "#define ${setting}\n#include <clgemm/clgemm.hpp>")
  leave_to_ci("compiles: with ${setting}")
endforeach()

# These definitions would clash with the runtime's own.
set(separate -DCLGEMM_SEPARATE_COMPILATION)
compiles("compiles: separately, without the runtime"
  "#include <clgemm/clgemm.hpp>\nnamespace clgemm::detail { class Handle {}; class Recipe {}; }" ${separate})
compiles("compiles: separately, with the tuner and clblast.h"
  "#include <clgemm/compat/clblast.h>\n#include <clgemm/tuning/tune.hpp>
   #include <clgemm/implementation.hpp>" ${separate})
leave_to_ci("compiles: separately, with the tuner and clblast.h")

compiles("compiles: tuning on a raw queue"
  "#include <clgemm/tuning/tune.hpp>
   auto f(cl_command_queue queue) { return tune(queue, clgemm::tuning::Case::usual<float>(queue)); }")

compiles("compiles: a CLBlast program that takes OpenCL 2.0 for granted"
  "#include <clgemm/compat/clblast.h>\nconst auto make = clCreateCommandQueueWithProperties;")

compiles("compiles: a CLBlast program that sets up the bindings afterwards"
  "#include <clgemm/compat/clblast.h>
   #define CL_HPP_ENABLE_EXCEPTIONS
   #define CL_HPP_TARGET_OPENCL_VERSION 200
   #define CL_HPP_MINIMUM_OPENCL_VERSION 110
   #include <CL/opencl.hpp>
   using namespace cl;
   using namespace clblast;
   static_assert(sizeof(Error) > 0 && sizeof(Buffer) > 0 && sizeof(Pipe) > 0);")
compiles("compiles: both of CLBlast's headers, with no version set"
  "#include <clgemm/compat/clblast_c.h>\n#include <clgemm/compat/clblast.h>
   const auto make = clCreateCommandQueue;")
compiles("compiles: clblast.h before all of clgemm, with exceptions"
  "#include <clgemm/compat/clblast.h>\n#include <clgemm/tuning/tune.hpp>\n#include <clgemm/clgemm.hpp>
   auto f(cl::Error) { return clgemm::default_queue().finish(); }" -DCL_HPP_ENABLE_EXCEPTIONS)

set(old_target "#define CL_TARGET_OPENCL_VERSION 110\n")
compiles("compiles: a CLBlast program for OpenCL 1.1"
  "${old_target}#include <clgemm/compat/clblast.h>\nconst auto mark = clEnqueueMarker;")
compiles("does not compile: clblast.h after the headers of OpenCL 1.1"
  "${old_target}#include <CL/cl.h>\n#include <clgemm/compat/clblast.h>" -Wfatal-errors)
set_tests_properties("does not compile: clblast.h after the headers of OpenCL 1.1"
  PROPERTIES PASS_REGULAR_EXPRESSION "clgemm: include clblast.h before")
leave_to_ci("compiles: a CLBlast program that takes OpenCL 2.0 for granted"
  "compiles: a CLBlast program that sets up the bindings afterwards"
  "compiles: clblast.h before all of clgemm, with exceptions"
  "compiles: a CLBlast program for OpenCL 1.1")

# The refusals share one precompiled header. Each run makes it anew, so it is never stale.
set(preamble "${CMAKE_CURRENT_BINARY_DIR}/preamble.hpp")
file(WRITE "${preamble}"
  "#include <clgemm/clgemm.hpp>\nusing namespace clgemm;\nusing Complex = std::complex<float>;\n")
add_test(NAME "compiles: the refusals' preamble"
  COMMAND ${compile} -x c++-header "${preamble}" -o "${preamble}.gch")
set_tests_properties("compiles: the refusals' preamble" PROPERTIES
  LABELS compile TIMEOUT 120 FIXTURES_SETUP preamble)

# The message must be the first error. Going on from there would take thirty times as long.
function(refused name code message)
  compiles("does not compile: ${name}" "${code}"
    -Wfatal-errors -Wno-unused-parameter -include "${preamble}")
  set_tests_properties("does not compile: ${name}" PROPERTIES
    PASS_REGULAR_EXPRESSION "${message}" FIXTURES_REQUIRED preamble)
endfunction()

# Naming the type is enough: no call is needed to get the message.
set(use_custom "static_assert(sizeof(Gemm<float, Custom>) > 0);")

function(refused_struct base setting message)
  refused("${base} with ${setting}"
    "struct Custom : params::${base} { constexpr Custom() { ${setting}; } };\n${use_custom}"
    "${message}")
endfunction()

compiles("compiles: a legal struct"
  "#include <clgemm/routines/level3/gemm.hpp>
   using namespace clgemm;
   struct Custom : params::GemmDirect { constexpr Custom() { tile_n = 128; } };\n${use_custom}")

refused_struct(GemmDirect "tile_m = 60" "clgemm: tile_m must be a multiple of group_m")
refused_struct(GemmDirect "group_n = 0" "clgemm: tile_n must be a multiple of group_n")
refused_struct(GemmDirect "vector_a = 3" "clgemm: vector_a must be 1, 2, 4, 8 or 16")
refused_struct(GemmDirect "tile_nn = 128" "error: [^\n]*tile_nn")
refused_struct(GemmReshaped "block_k = 17" "clgemm: block_k must be 1 to")
refused_struct(GemmReshaped "panels_b = 0" "clgemm: panels_a and panels_b must be 1 to")
refused_struct(GemmReshaped "cache_k = -1" "clgemm: cache_m, cache_n and cache_k must be 0 to")

function(refused_units precision setting message)
  refused("GemmMatrixUnits in ${precision} with ${setting}"
    "struct Custom : params::GemmMatrixUnits { constexpr Custom() { ${setting}; } };
     static_assert(sizeof(Gemm<${precision}, Custom>) > 0);"
    "${message}")
endfunction()

refused_units(half "tile_m = 100" "clgemm: tile_m and tile_n must be 16, 32")
refused_units(half "tile_k = 8" "clgemm: tile_k must be a multiple of warps_k times")
refused_units(double "tile_n = 256" "clgemm: a warp.*s accumulators")
refused_units(double "stream_k = true" "clgemm: stream_k is not for doubles")
refused_units(float "stages = 2" "clgemm: matrix units have no plain float arithmetic")
refused_units(SplitFloat "wgmma = false" "clgemm: SplitFloat needs a tile that wgmma takes")

refused("a mix of half and double"
  "static_assert(sizeof(Gemm<Mixed<half, double>>) > 0);"
  "clgemm: Mixed takes")
refused("an illegal value in a shadowing field"
  "struct Custom : params::GemmDirect { static constexpr int unroll_k = 3; };\n${use_custom}"
  "clgemm: tile_k must be a multiple of unroll_k")
refused("a struct that derives from nothing"
  "struct Custom { int tile_m = 64; };\n${use_custom}"
  "clgemm: the parameters must be params::Auto, or derive from")
refused("a complex Rotmg"
  "static_assert(sizeof(Rotmg<Complex>) > 0);"
  "clgemm: Rotmg takes real precisions only")
refused("a precision of int"
  "static_assert(sizeof(Gemm<int>) > 0);"
  "clgemm: the precision must be float, double")
refused("an operand of another precision"
  "void f(Gemm<half> gemm, Matrix<bfloat16> a, Matrix<half> c) { gemm(1, a, c, 0, c); }"
  "error: no match[^\n]* call to [^\n]*Gemm")
refused("a vector for a matrix"
  "void f(Gemm<float> gemm, Vector<float> x, Matrix<float> c) { gemm(1, c, x, 0, c); }"
  "error: no match[^\n]* call to [^\n]*Gemm")

# Levels 1 and 2.

function(refused_call name routine parameters arguments)
  string(REGEX REPLACE "<.*" "" class "${routine}")
  refused("${name}" "void f(${routine} routine, ${parameters}) { routine(${arguments}); }"
    "error: no match[^\n]* call to [^\n]*${class}")
endfunction()

refused_call("a plain matrix for a symmetric one"
  "Symv<float>" "Matrix<float> a, Vector<float> x" "1, a, x, 0, x")
refused_call("a symmetric matrix for a Hermitian one"
  "Her<Complex>" "Symmetric<Complex> a, Vector<Complex> x" "1, x, a")
refused_call("a band for a dense matrix"
  "Gemv<float>" "Banded<float> a, Vector<float> x" "1, a, x, 0, x")
refused_call("a packed triangle without its structure"
  "Tpsv<float>" "PackedTriangle<float> a, Vector<float> x" "a, x")
refused_call("a complex alpha in a Hermitian update"
  "Her<Complex>" "Hermitian<Complex> a, Vector<Complex> x" "Complex(1, 1), x, a")
refused_call("vectors of two precisions"
  "Axpy<half>" "Vector<half> x, Vector<bfloat16> y" "1, x, y")
refused_call("a scalar on the device in another precision"
  "Scal<float>" "Vector<double> alpha, Vector<float> x" "on_device(alpha), x")
refused_call("a search into a float"
  "Iamax<float>" "Vector<float> x" "x, x")
refused("a structure of a structure"
  "void f(Symmetric<float> a) { triangular(a, Uplo::lower); }"
  "error: no matching function for call to [^\n]*triangular")

compiles("compiles: a user's function on a view, named like a private one"
  "#include <clgemm/clgemm.hpp>
   template <class View> int matrix_operand_of(const View&) { return 1; }
   int f(clgemm::Symmetric<float> a) { return matrix_operand_of(transposed(a)); }")

compiles("compiles: a complex scalar in braces"
  "#include <clgemm/clgemm.hpp>
   using Complex = std::complex<float>;
   void f(clgemm::Axpby<Complex> axpby, clgemm::Vector<Complex> x) { axpby({}, x, {0, 1}, x); }")

foreach(routine IN ITEMS Dot Ger Imax Imin Rotm)
  refused("${routine} of complex numbers" "static_assert(sizeof(${routine}<Complex>) > 0);"
    "clgemm: [^\n]*(real|complex)")
endforeach()
refused("Dsdot of doubles" "static_assert(sizeof(Dsdot<double>) > 0);" "clgemm: [^\n]*float")
refused("Axpy in a mixed precision" "static_assert(sizeof(Axpy<Mixed<half, float>>) > 0);" "clgemm: ")

function(refused_setting routine precision base setting message)
  refused("${routine} with a params::${base} of ${setting}"
    "struct Custom : params::${base} { constexpr Custom() { ${setting}; } };
     static_assert(sizeof(${routine}<${precision}, Custom>) > 0);"
    "${message}")
endfunction()

refused_setting(Axpy float Level1 "group_size = 0" "clgemm: group_size must be 1 to")
refused_setting(Nrm2 Complex Level1 "vector_width = 16" "clgemm: vector_width must be 1, 2, 4")
refused_setting(Gemv float Gemv "vector_width = 3" "clgemm: vector_width must be 1, 2, 4")
refused_setting(Symv float Gemv "work_per_item = 0" "clgemm: work_per_item must be 1 to")
refused_setting(Syr float Ger "group_n = 0" "clgemm: group_m and group_n must be 1 to")
refused_setting(Trsv float Trsv "step = 3" "clgemm: group_size must be a multiple of step")
refused_setting(Trsv float Gemv "general = true" "clgemm: the parameters must be params::Auto, or derive")

refused_call("a batched axpy into one vector"
  "Axpy<float>" "Batch<Vector<float>> x, Vector<float> y" "1, x, y")
refused_setting(Im2col float MatrixCopy "tile_m = 8" "clgemm: Im2col and Col2im have no parameters")

# Level 3.

refused_call("a plain matrix in a symmetric product"
  "Symm<float>" "Matrix<float> a" "1, a, a, 0, a")
refused_call("two symmetric factors"
  "Symm<float>" "Symmetric<float> a, Matrix<float> c" "1, a, a, 0, c")
refused_call("a Hermitian C in a symmetric update"
  "Syrk<Complex>" "Matrix<Complex> a, Hermitian<Complex> c" "1, a, 0, c")
refused_call("a complex alpha in Herk"
  "Herk<Complex>" "Matrix<Complex> a, Hermitian<Complex> c" "Complex(1, 1), a, 0, c")
refused_call("a complex beta in Her2k"
  "Her2k<Complex>" "Matrix<Complex> a, Hermitian<Complex> c" "1, a, a, Complex(1, 1), c")
refused_call("a plain C in Gemmt"
  "Gemmt<float>" "Matrix<float> a" "1, a, a, 0, a")
refused_call("a packed triangle in Trsm"
  "Trsm<float>" "TriangularPacked<float> a, Matrix<float> b" "1, a, b")
refused("a copy of complex numbers into real ones"
  "void f(Omatcopy<float> copy, Matrix<Complex> a, Matrix<float> b) { copy(1, a, b); }"
  "clgemm: [^\n]*(real|complex)")
refused("Trsm in a mixed precision" "static_assert(sizeof(Trsm<Mixed<half, float>>) > 0);"
  "clgemm: [^\n]*Mixed")
refused("Herk in Tf32" "static_assert(sizeof(Herk<Tf32>) > 0);" "clgemm: [^\n]*Tf32")

refused_setting(Syrk float GemmDirect "tile_m = 60" "clgemm: tile_m must be a multiple of group_m")
refused_setting(Trsm float Trsv "step = 4" "clgemm: the parameters must be params::Auto, or derive")
refused_setting(Omatcopy float MatrixCopy "tile_m = 24" "clgemm: [^\n]*tile_m[^\n]*power")
refused_setting(Dgmm float MatrixCopy "tile_m = tile_n = 4, group_size = 32" "clgemm: group_size")

# Neural networks.

refused_call("a B in planes"
  "Gemm<float>" "Matrix<float> a, InPlanes<float> b" "1, a, b, 0, a")

function(refused_fraction name routine call)
  refused("a fraction in an int8 ${name}"
    "using Int8 = Mixed<std::int8_t, std::int32_t>;
     void f(${routine}<Int8> routine, Matrix<std::int8_t> a, Matrix<std::int32_t> c,
            Images<std::int8_t> in, Images<std::int32_t> out) { routine${call}; }"
    "clgemm: alpha and beta are whole numbers")
endfunction()

refused_fraction(product Gemm "(0.5F, a, a, 0, c)")
refused_fraction("product, as a half" Gemm "(1, a, a, half(0.5), c)")
refused_fraction("product with an epilogue" Gemm "(0.02F, a, a, 0, c, Epilogue<Int8>())")
refused_fraction(warm-up Gemm ".warm_up(0.5, a, a, 0, c)")
refused_fraction(gemv Gemv "(1, a, a.col(0), 0.5, c.col(0))")
refused_fraction("batch of gemv" Gemv "(0.5, a, a.col(0), 0, batch(c.col(0), 1, 1))")
refused_fraction(symm Symm "(0.5, a, symmetric(a, Uplo::lower), 0, c)")
refused_fraction(syrk Syrk "(1, a, 0.5, symmetric(c, Uplo::lower))")
refused_fraction(syr2k Syr2k "(0.5, a, a, 0, symmetric(c, Uplo::lower))")
refused_fraction(gemmt Gemmt "(1, a, a, 0.5, triangular(c, Uplo::lower))")
refused_fraction(convolution Convolution "(0.5, in, in, {}, 0, out)")

compiles("compiles: halves lead to no private function"
  "#include <clgemm/clgemm.hpp>
   template <class T, class = decltype(larger(T(), T()))> constexpr bool finds(int) { return true; }
   template <class T> constexpr bool finds(long) { return false; }
   static_assert(!finds<clgemm::half>(0) && !finds<clgemm::bfloat16>(0));")
refused("a scale in floating point"
  "auto f(Vector<float> x) { return Epilogue<half>().scale_by_row(x); }"
  "clgemm: only int8 takes a scale")
refused("a zero point in floating point"
  "auto f() { return Epilogue<float>().zero_point_by_col(128); }"
  "clgemm: only int8 takes zero points")
refused("a complex epilogue" "static_assert(sizeof(Epilogue<Complex>) > 0);"
  "clgemm: an epilogue needs a real precision")

# Quantized weights, and what a transformer asks.

refused_call("two quantized inputs"
  "Gemm<float>" "Quantized w, Matrix<float> c" "1, w, transposed(w), 0, c")
refused_call("doubles times quantized weights"
  "Gemm<double>" "Matrix<double> x, Quantized w" "1, x, w, 0, x")
refused_call("quantized weights times a vector of doubles"
  "Gemv<double>" "Quantized w, Vector<double> x" "1, w, x, 0, x")
refused_call("a quantized output"
  "Gemm<float>" "Matrix<float> x, Quantized w" "1, x, x, 0, w")
refused_call("two narrow inputs in float"
  "Gemm<float>" "Matrix<half> w, Matrix<float> c" "1, w, w, 0, c")
refused_call("an indexed output"
  "Gemm<float>" "Matrix<float> x, Indexed<Matrix<float>> c" "1, x, x, 0, c")
refused_call("a ragged A with a whole C"
  "Gemm<float>" "Ragged<float> a, Matrix<float> c" "1, a, c, 0, c")
refused("an epilogue in a Gemv with a custom struct"
  "void f(Gemv<float, params::Gemv> gemv, Matrix<float> a, Vector<float> x) {
     gemv(1, a, x, 0, x, Epilogue<float>());
   }"
  "clgemm: Gemv takes an epilogue[^\n]* only with params::Auto")
refused("an expression with five numbers"
  "auto f() { return Epilogue<float>().expression(\"value\", 1, 2, 3, 4, 5); }"
  "clgemm: an expression takes up to four numbers")

# LAPACK's routines. Their header comes after the preamble, which leaves it out.

refused("a factorisation without lapack.hpp" "static_assert(sizeof(Getrf<float>) > 0);" "error: [^\n]*Getrf")

function(refused_lapack name code message)
  refused("${name}" "#include <clgemm/lapack.hpp>\nusing Integers = Vector<std::int32_t>;\n${code}" "${message}")
endfunction()

function(refused_operands name routine parameters arguments)
  string(REGEX REPLACE "<.*" "" class "${routine}")
  refused_lapack("${name}" "void f(${routine} routine, ${parameters}) { routine(${arguments}); }"
    "error: no match[^\n]* call to [^\n]*${class}")
endfunction()

refused_operands("a plain matrix in Potrf" "Potrf<float>" "Matrix<float> a, Integers info" "a, info")
refused_operands("a complex symmetric matrix in Potrf"
  "Potrf<Complex>" "Symmetric<Complex> a, Integers info" "a, info")
refused_operands("a batch of factors with one right side"
  "Potrs<float>" "Batch<Symmetric<float>> a, Matrix<float> b" "a, b")
refused_operands("pivots of 64 bits"
  "Getrf<float>" "Matrix<float> a, Vector<Index> pivots, Integers info" "a, pivots, info")
refused_operands("one vector of pivots for a batch of Getrf"
  "Getrf<float>" "Batch<Matrix<float>> a, Integers x" "a, x, x")
refused_operands("a real tau for a complex matrix"
  "Geqrf<Complex>" "Matrix<Complex> a, Vector<float> tau" "a, tau")
refused_operands("a plain matrix for Q" "Ormqr<float>" "Matrix<float> a" "a, a")
refused_operands("Q on the right in Orgqr" "Orgqr<float>" "Reflectors<float> q, Matrix<float> c" "c, q")
refused_call("a batch of Trmm" "Trmm<float>" "Triangular<float> a, Batch<Matrix<float>> b" "1, a, b")
refused_lapack("Getrf in half" "static_assert(sizeof(Getrf<half>) > 0);"
  "clgemm: LAPACK.*s routines take float, double")

function(refused_blocks routine base setting message)
  refused_lapack("${routine} with a params::${base} of ${setting}"
    "struct Custom : params::${base} { constexpr Custom() { ${setting}; } };
     static_assert(sizeof(${routine}<float, Custom>) > 0);"
    "clgemm: ${message}")
endfunction()

refused_blocks(Potrf Potrf "panel = 24" "panel must be a power of two")
refused_blocks(Potrf Potrf "panel = group_size = 32" "group_size must be 1, or more than panel")
refused_blocks(Potrf Factorization "panel = 16" "the parameters must be params::Auto")
refused_blocks(Getrf Factorization "strip = 0" "strip must be 1 to")
refused_blocks(Geqrf Factorization "group_size = 48" "group_size must be a power of two")
refused_blocks(Gels Factorization "strip = group_size = 8" "group_size must be at least 2")

compiles("compiles: LAPACK's routines under their complex names"
  "#include <clgemm/lapack.hpp>
   using namespace clgemm;
   using Complex = std::complex<double>;
   void f(cl::CommandQueue queue, Matrix<Complex> a, Matrix<Complex> c) {
     Ungqr<Complex>{queue}(reflectors(a, a.col(0)), c);
     Unmqr<Complex>{queue}(c, adjoint(reflectors(a, a.col(0))));
   }" ${separate})
