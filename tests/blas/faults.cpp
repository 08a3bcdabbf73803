// Preloaded, this makes the OpenCL driver behave as the variable FAULT says.

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>
#include <string_view>

namespace {

bool has(std::string_view fault) {
  const char* wanted = std::getenv("FAULT");
  return wanted != nullptr && wanted == fault;
}

constexpr std::size_t little = 1024;

}  // namespace

#define DRIVERS(function) reinterpret_cast<decltype(&(function))>(dlsym(RTLD_NEXT, #function))

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

cl_int clGetPlatformIDs(cl_uint most, cl_platform_id* platforms, cl_uint* count) {
  if (has("announces_start")) std::fputs("OpenCL starts\n", stderr);
  if (has("no_device")) return CL_INVALID_PLATFORM;
  return DRIVERS(clGetPlatformIDs)(most, platforms, count);
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, std::size_t size, void* value,
                       std::size_t* needed) {
  const cl_int status = DRIVERS(clGetDeviceInfo)(device, name, size, value, needed);
  if (name == CL_DEVICE_HOST_UNIFIED_MEMORY && (has("discrete") || has("small_memory"))) {
    *static_cast<cl_bool*>(value) = CL_FALSE;
  }
  if ((name == CL_DEVICE_GLOBAL_MEM_SIZE && has("small_memory")) ||
      (name == CL_DEVICE_MAX_MEM_ALLOC_SIZE && has("small_buffers"))) {
    *static_cast<cl_ulong*>(value) = little;
  }
  return status;
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, std::size_t bytes, void* host,
                      cl_int* status) {
  if (has("memory_is_taken") && bytes > little) {
    if (status != nullptr) *status = CL_MEM_OBJECT_ALLOCATION_FAILURE;
    return nullptr;
  }
  if (has("pretends_to_share") && (flags & CL_MEM_USE_HOST_PTR) != 0) {
    flags ^= CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR;
  }
  return DRIVERS(clCreateBuffer)(context, flags, bytes, host, status);
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id* devices,
                      const char* options, void(CL_CALLBACK* notify)(cl_program, void*),
                      void* data) {
  if (has("no_build")) options = "-Dvoid=?";
  return DRIVERS(clBuildProgram)(program, count, devices, options, notify, data);
}

cl_int clWaitForEvents(cl_uint count, const cl_event* events) {
  static int waits = 0;
  const cl_int status = DRIVERS(clWaitForEvents)(count, events);
  ++waits;
  const bool fails = (waits == 1 && has("first_tile")) || (waits == 2 && has("second_tile"));
  return fails ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : status;
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
