#pragma once

/* OpenCL's C headers, with at least what CLBlast's headers declare of them. */

/* CLBlast's default is OpenCL 1.1, in which nothing later is deprecated. */
#if !defined(CL_TARGET_OPENCL_VERSION) || CL_TARGET_OPENCL_VERSION < 120
#ifndef CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#endif
#ifndef CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#endif
#ifndef CL_USE_DEPRECATED_OPENCL_2_0_APIS
#define CL_USE_DEPRECATED_OPENCL_2_0_APIS
#endif
#ifndef CL_USE_DEPRECATED_OPENCL_2_1_APIS
#define CL_USE_DEPRECATED_OPENCL_2_1_APIS
#endif
#ifndef CL_USE_DEPRECATED_OPENCL_2_2_APIS
#define CL_USE_DEPRECATED_OPENCL_2_2_APIS
#endif
#endif

/* In C++, clgemm needs 1.2, and bindings that are included later may need any version. */
#ifndef __cplusplus
#if !defined(CL_TARGET_OPENCL_VERSION) || CL_TARGET_OPENCL_VERSION < 110
#undef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 110
#endif
#elif !defined(CL_TARGET_OPENCL_VERSION) && !defined(__APPLE__)
#define CL_TARGET_OPENCL_VERSION 300
#elif !defined(CL_VERSION_1_0) && CL_TARGET_OPENCL_VERSION < 120
#undef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif

#ifdef __APPLE__
#include <OpenCL/opencl.h>
#else
#include <CL/opencl.h>
#endif
