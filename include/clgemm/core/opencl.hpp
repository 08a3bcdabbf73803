#pragma once

// The one place that includes OpenCL. Version macros are supplied only where the user set none.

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
#if CL_HPP_TARGET_OPENCL_VERSION > 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 110
#else
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#endif
#endif

#include <CL/opencl.hpp>
#include <utility>
#include <vector>

namespace clgemm {

/// The events that a call waits for. Null events are passed over.
using Events = std::vector<cl::Event>;

namespace detail {

/// A parameter that takes a `cl::` object or its raw handle, and holds a reference to either.
template <class Object>
struct Retained {
  Retained(Object wrapped) : object(std::move(wrapped)) {}
  Retained(typename Object::cl_type handle) : object(handle, true) {}

  Object object;
};

}  // namespace detail
}  // namespace clgemm
