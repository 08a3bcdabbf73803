// CLBlast's C interface: each function converts its arguments and calls the C++ template.

#include <clblast.h>

#ifdef __GNUC__
#pragma GCC visibility push(default)
#endif
#include <clblast_c.h>
#ifdef __GNUC__
#pragma GCC visibility pop
#endif

namespace {

template <class T>
T in_cpp(T same) {
  return same;
}

clblast::Layout in_cpp(CLBlastLayout x) { return static_cast<clblast::Layout>(x); }
clblast::Transpose in_cpp(CLBlastTranspose x) { return static_cast<clblast::Transpose>(x); }
clblast::Triangle in_cpp(CLBlastTriangle x) { return static_cast<clblast::Triangle>(x); }
clblast::Diagonal in_cpp(CLBlastDiagonal x) { return static_cast<clblast::Diagonal>(x); }
clblast::Side in_cpp(CLBlastSide x) { return static_cast<clblast::Side>(x); }
clblast::KernelMode in_cpp(CLBlastKernelMode x) { return static_cast<clblast::KernelMode>(x); }
std::complex<float> in_cpp(cl_float2 x) { return {x.s[0], x.s[1]}; }
std::complex<double> in_cpp(cl_double2 x) { return {x.s[0], x.s[1]}; }
auto in_cpp(const cl_float2* list) { return reinterpret_cast<const std::complex<float>*>(list); }
auto in_cpp(const cl_double2* list) { return reinterpret_cast<const std::complex<double>*>(list); }
size_t& in_cpp(size_t* result) { return *result; }  // NOLINT(readability-non-const-parameter)

}  // namespace

// NOLINTBEGIN(readability-identifier-naming,bugprone-macro-parentheses)

#define ARGUMENT(type, name) in_cpp(name)
#define DEFINE(name, function, argument, T, R, PARAMETERS)                            \
  CLBlastStatusCode CLBlast##name(PARAMETERS(CLGEMM_DETAIL_PARAMETER, T, R)) {        \
    return static_cast<CLBlastStatusCode>(                                            \
        clblast::function<decltype(in_cpp(argument{}))>(PARAMETERS(ARGUMENT, T, R))); \
  }

CLGEMM_DETAIL_C_ROUTINES(DEFINE)

CLBlastStatusCode CLBlastClearCache() {
  return static_cast<CLBlastStatusCode>(clblast::ClearCache());
}

CLBlastStatusCode CLBlastFillCache(cl_device_id device) {
  return static_cast<CLBlastStatusCode>(clblast::FillCache(device));
}

CLBlastStatusCode CLBlastOverrideParameters(cl_device_id, const char*, CLBlastPrecision, size_t,
                                            const char**, const size_t*) {
  return CLBlastSuccess;
}

// NOLINTEND(readability-identifier-naming,bugprone-macro-parentheses)
