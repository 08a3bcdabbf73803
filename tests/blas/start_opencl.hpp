#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

/// Starts the first driver, as a program that uses OpenCL itself does.
inline bool start_opencl() {
  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  return clGetPlatformIDs(1, &platform, nullptr) == CL_SUCCESS &&
         clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr) == CL_SUCCESS &&
         clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr) != nullptr;
}
