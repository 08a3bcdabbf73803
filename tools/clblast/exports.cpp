// What libclblast exports: the instances of the C++ templates, and the C functions that call them.

#include <clblast/opencl.h>

#include <clblast/types.hpp>
#include <string>
#include <unordered_map>

#ifdef _MSC_VER
#define EXPORTED __declspec(dllexport)
#else
#define EXPORTED __attribute__((used, visibility("default")))
#endif

// An inline function must be marked before it is defined.
// NOLINTBEGIN(readability-identifier-naming)
namespace clblast {
using Parameters = std::unordered_map<std::string, size_t>;
EXPORTED inline StatusCode ClearCache();
EXPORTED inline StatusCode FillCache(cl_device_id device);
EXPORTED inline StatusCode OverrideParameters(cl_device_id, const std::string&, Precision,
                                              const Parameters&);
EXPORTED inline StatusCode RetrieveParameters(cl_device_id, const std::string&, Precision,
                                              Parameters&);
}  // namespace clblast
// NOLINTEND(readability-identifier-naming)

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

#define IN_CPP(type) decltype(in_cpp(std::declval<type>()))
#define TYPE(type, name) IN_CPP(type)
#define INSTANTIATE(name, function, argument, T, R, PARAMETERS) \
  template EXPORTED StatusCode function<IN_CPP(argument)>(PARAMETERS(TYPE, T, R));

// The tuners have no C functions, and so are not in the table.
#define BY_N(P, T, R) cl_command_queue*, size_t, double, Parameters&
#define BY_MN(P, T, R) cl_command_queue*, size_t, size_t, double, Parameters&
#define BY_MNK(P, T, R) cl_command_queue*, size_t, size_t, size_t, double, Parameters&
#define INSTANTIATE_TUNER(name, SIZES) CLGEMM_DETAIL_ALL(INSTANTIATE, name, Tune##name, SIZES)

namespace clblast {

CLGEMM_DETAIL_INSTANCES(INSTANTIATE)

INSTANTIATE_TUNER(Xaxpy, BY_N)
INSTANTIATE_TUNER(Xdot, BY_N)
INSTANTIATE_TUNER(Xgemv, BY_MN)
INSTANTIATE_TUNER(Xger, BY_MN)
INSTANTIATE_TUNER(Xgemm, BY_MNK)
INSTANTIATE_TUNER(XgemmDirect, BY_MNK)
INSTANTIATE_TUNER(Copy, BY_MN)
INSTANTIATE_TUNER(Pad, BY_MN)
INSTANTIATE_TUNER(Transpose, BY_MN)
INSTANTIATE_TUNER(Padtranspose, BY_MN)
INSTANTIATE_TUNER(Invert, BY_MNK)

}  // namespace clblast

#define ARGUMENT(type, name) in_cpp(name)
#define DEFINE(name, function, argument, T, R, PARAMETERS)                     \
  CLBlastStatusCode CLBlast##name(PARAMETERS(CLGEMM_DETAIL_PARAMETER, T, R)) { \
    return static_cast<CLBlastStatusCode>(                                     \
        clblast::function<IN_CPP(argument)>(PARAMETERS(ARGUMENT, T, R)));      \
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
