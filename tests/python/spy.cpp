// Preloaded into Python, this watches the OpenCL calls of clgemm's module. It needs no header, so
// it compiles wherever a wheel is tested.

#include <dlfcn.h>

#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <string>

namespace {

std::mutex mutex;
std::map<std::string, long>& counts = *new std::map<std::string, long>;

template <class Result, class... Arguments>
Result pass_on(const std::string& name, Arguments... arguments) {
  static void* const loader = dlopen("libOpenCL.so.1", RTLD_NOW);
  static const auto has_gil = reinterpret_cast<int (*)()>(dlsym(RTLD_DEFAULT, "PyGILState_Check"));
  {
    const std::lock_guard<std::mutex> lock(mutex);
    ++counts[name];
    if (has_gil != nullptr && has_gil() != 0) ++counts[name + " with the GIL"];
  }
  return reinterpret_cast<Result (*)(Arguments...)>(dlsym(loader, name.c_str()))(arguments...);
}

using Pointer = void*;
using Size = std::size_t;

}  // namespace

#define PASS_ON(Result, name, parameters, ...) \
  extern "C" Result name parameters { return pass_on<Result>(#name, __VA_ARGS__); }

PASS_ON(int, clBuildProgram, (Pointer a, unsigned b, Pointer c, Pointer d, Pointer e, Pointer f), a,
        b, c, d, e, f)
PASS_ON(int, clEnqueueReadBuffer,
        (Pointer a, Pointer b, unsigned c, Size d, Size e, Pointer f, unsigned g, Pointer h,
         Pointer i),
        a, b, c, d, e, f, g, h, i)
PASS_ON(int, clEnqueueWriteBuffer,
        (Pointer a, Pointer b, unsigned c, Size d, Size e, Pointer f, unsigned g, Pointer h,
         Pointer i),
        a, b, c, d, e, f, g, h, i)
PASS_ON(int, clFlush, (Pointer a), a)
PASS_ON(Pointer, clCreateBuffer, (Pointer a, Size b, Size c, Pointer d, Pointer e), a, b, c, d, e)
PASS_ON(Pointer, clCreateContext,
        (Pointer a, unsigned b, Pointer c, Pointer d, Pointer e, Pointer f), a, b, c, d, e, f)
PASS_ON(int, clRetainMemObject, (Pointer a), a)
PASS_ON(int, clReleaseMemObject, (Pointer a), a)

/// With SPY_HIDES_DOUBLES, no device has them.
extern "C" int clGetDeviceInfo(Pointer device, unsigned name, Size size, char* value,
                               Size* needed) {
  constexpr unsigned extensions = 0x1030;
  const int status = pass_on<int>("clGetDeviceInfo", device, name, size, value, needed);
  if (name == extensions && value != nullptr && std::getenv("SPY_HIDES_DOUBLES") != nullptr) {
    if (char* found = std::strstr(value, "cl_khr_fp64")) *found = '_';
  }
  return status;
}

extern "C" long spy_count(const char* name) {
  const std::lock_guard<std::mutex> lock(mutex);
  return counts[name];
}
