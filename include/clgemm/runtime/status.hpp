#pragma once

// The library calls OpenCL's C functions and uses `cl::` objects only to own handles, so that it
// behaves alike whether or not the user enables the bindings' exceptions.

#include <cstddef>
#include <cstdlib>
#include <string>
#include <type_traits>

#include "../core/error.hpp"
#include "../core/opencl.hpp"
#include "../core/outlined.hpp"

namespace clgemm::detail {

inline const char* status_name(cl_int status) {
#define CLGEMM_DETAIL_NAME(code) \
  if (status == (code)) return #code;
  CLGEMM_DETAIL_NAME(CL_DEVICE_NOT_AVAILABLE)
  CLGEMM_DETAIL_NAME(CL_COMPILER_NOT_AVAILABLE)
  CLGEMM_DETAIL_NAME(CL_MEM_OBJECT_ALLOCATION_FAILURE)
  CLGEMM_DETAIL_NAME(CL_OUT_OF_RESOURCES)
  CLGEMM_DETAIL_NAME(CL_OUT_OF_HOST_MEMORY)
  CLGEMM_DETAIL_NAME(CL_BUILD_PROGRAM_FAILURE)
  CLGEMM_DETAIL_NAME(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
  CLGEMM_DETAIL_NAME(CL_INVALID_VALUE)
  CLGEMM_DETAIL_NAME(CL_INVALID_DEVICE)
  CLGEMM_DETAIL_NAME(CL_INVALID_CONTEXT)
  CLGEMM_DETAIL_NAME(CL_INVALID_COMMAND_QUEUE)
  CLGEMM_DETAIL_NAME(CL_INVALID_MEM_OBJECT)
  CLGEMM_DETAIL_NAME(CL_INVALID_BINARY)
  CLGEMM_DETAIL_NAME(CL_INVALID_WORK_GROUP_SIZE)
  CLGEMM_DETAIL_NAME(CL_INVALID_EVENT_WAIT_LIST)
  CLGEMM_DETAIL_NAME(CL_INVALID_EVENT)
  CLGEMM_DETAIL_NAME(CL_INVALID_BUFFER_SIZE)
#undef CLGEMM_DETAIL_NAME
  return "an OpenCL error";
}

[[noreturn]] CLGEMM_DETAIL_RARE inline void fail_with(cl_int status, const char* function) {
  throw OpenClError(text({function, " returned ", status_name(status), " (", status, ")"}), status);
}

inline void check(cl_int status, const char* function) {
  if (status != CL_SUCCESS) fail_with(status, function);
}

/// What the OpenCL function returned, or `CL_SUCCESS` for an error of another kind.
inline cl_int opencl_status(const Error& error) {
  const auto* cause = dynamic_cast<const OpenClError*>(&error);
  return cause != nullptr ? cause->status() : CL_SUCCESS;
}

/// Such a failure may pass. CL_OUT_OF_RESOURCES can mean that too, but also a faulty kernel.
constexpr bool is_out_of_memory(cl_int status) {
  return status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_HOST_MEMORY;
}

/// One value from a `clGet...Info` function; `subject` is its arguments up to the value's name.
template <class Value, class Function, class... Subject>
CLGEMM_DETAIL_OUTLINED Value query(const char* function_name, Function function,
                                   Subject... subject) {
  if constexpr (std::is_same_v<Value, std::string>) {
    std::size_t size = 0;
    check(function(subject..., 0, nullptr, &size), function_name);
    std::string words(size + 1, '\0');
    check(function(subject..., words.size(), words.data(), nullptr), function_name);
    words.resize(words.find('\0'));
    return words;
  } else {
    Value value{};
    // NOLINTNEXTLINE(bugprone-sizeof-expression): some values are handles
    check(function(subject..., sizeof(Value), &value, nullptr), function_name);
    return value;
  }
}

template <class Value>
Value info(cl_platform_id platform, cl_uint name) {
  return query<Value>("clGetPlatformInfo", clGetPlatformInfo, platform, name);
}

template <class Value>
Value info(cl_device_id device, cl_uint name) {
  return query<Value>("clGetDeviceInfo", clGetDeviceInfo, device, name);
}

template <class Value>
Value info(cl_context context, cl_uint name) {
  return query<Value>("clGetContextInfo", clGetContextInfo, context, name);
}

template <class Value>
Value info(cl_command_queue queue, cl_uint name) {
  return query<Value>("clGetCommandQueueInfo", clGetCommandQueueInfo, queue, name);
}

template <class Value>
Value info(cl_mem buffer, cl_uint name) {
  return query<Value>("clGetMemObjectInfo", clGetMemObjectInfo, buffer, name);
}

template <class Value>
Value info(cl_program program, cl_uint name) {
  return query<Value>("clGetProgramInfo", clGetProgramInfo, program, name);
}

template <class Value>
Value info(cl_event event, cl_uint name) {
  return query<Value>("clGetEventInfo", clGetEventInfo, event, name);
}

CLGEMM_DETAIL_RARE inline std::string platform_name(cl_device_id device) {
  return info<std::string>(info<cl_platform_id>(device, CL_DEVICE_PLATFORM), CL_PLATFORM_NAME);
}

inline bool is_rusticl(cl_device_id device) { return platform_name(device) == "rusticl"; }

CLGEMM_DETAIL_RARE inline int driver_major_version(cl_device_id device) {
  return std::atoi(info<std::string>(device, CL_DRIVER_VERSION).c_str());
}

/// Above `CL_COMPLETE` while it is pending, and negative once it has failed.
inline cl_int status_of(cl_event event) {
  return info<cl_int>(event, CL_EVENT_COMMAND_EXECUTION_STATUS);
}

}  // namespace clgemm::detail
