// Preloaded, this makes the OpenCL driver do as FAULT says with each source that holds FAULT_IN.
// Work-groups of three items are always slow, which gives a tuner a sure gain.

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <string>

namespace {

std::string fault_in(const std::string& source) {
  const char* fault = std::getenv("FAULT");
  const char* words = std::getenv("FAULT_IN");
  const bool applies =
      fault != nullptr && words != nullptr && source.find(words) != std::string::npos;
  return applies ? fault : "";
}

}  // namespace

#define DRIVERS(function) reinterpret_cast<decltype(&(function))>(dlsym(RTLD_NEXT, #function))

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

cl_program clCreateProgramWithSource(cl_context context, cl_uint /*count*/, const char** strings,
                                     const std::size_t* /*lengths*/, cl_int* status) {
  std::string source = strings[0];
  const std::string fault = fault_in(source);
  if (fault == "crash") std::raise(SIGKILL);
  if (fault == "exit") _exit(0);
  if (fault == "hang") sleep(1000);
  if (fault == "interrupt") {
    kill(getppid(), SIGINT);
    sleep(1000);
  }
  if (fault == "refusal") source += "?";
  if (fault == "wrong") source.replace(source.find("y += "), 4, "y -=");
  const char* characters = source.c_str();
  return DRIVERS(clCreateProgramWithSource)(context, 1, &characters, nullptr, status);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint axes,
                              const std::size_t* offset, const std::size_t* global,
                              const std::size_t* local, cl_uint count, const cl_event* after,
                              cl_event* done) {
  if (local != nullptr && local[0] == 3) usleep(50000);
  return DRIVERS(clEnqueueNDRangeKernel)(queue, kernel, axes, offset, global, local, count, after,
                                         done);
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
