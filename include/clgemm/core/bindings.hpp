#pragma once

// The one place that includes OpenCL's C++ bindings. It supplies only the macros that are not set.

#ifndef CL_HPP_TARGET_OPENCL_VERSION
#ifdef CL_TARGET_OPENCL_VERSION
#define CL_HPP_TARGET_OPENCL_VERSION CL_TARGET_OPENCL_VERSION
#elif defined(CL_HPP_MINIMUM_OPENCL_VERSION) && CL_HPP_MINIMUM_OPENCL_VERSION > 120
#define CL_HPP_TARGET_OPENCL_VERSION CL_HPP_MINIMUM_OPENCL_VERSION
#else
#define CL_HPP_TARGET_OPENCL_VERSION 120
#endif
#endif

// Debian 12's bindings do not compile with a minimum of 120 under a later target.
#ifndef CL_HPP_MINIMUM_OPENCL_VERSION
#if CL_HPP_TARGET_OPENCL_VERSION != 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 110
#else
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#endif
#endif

#include <CL/opencl.hpp>
