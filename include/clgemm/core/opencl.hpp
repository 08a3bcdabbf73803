#pragma once

#include <type_traits>
#include <utility>
#include <vector>

#ifndef CLGEMM_DETAIL_PLAIN_HANDLES  // see compat/clblast/handles.hpp
#include "bindings.hpp"

namespace clgemm {

/// The events that a call waits for. Null events are passed over.
using Events = std::vector<cl::Event>;

}  // namespace clgemm
#endif

namespace clgemm::detail {

/// A parameter that takes a `cl::` object or its raw handle, and holds a reference to either.
template <class Object>
struct Retained {
  template <class From, std::enable_if_t<std::is_convertible_v<From, Object>, int> = 0>
  Retained(From wrapped) : object(std::move(wrapped)) {}
  Retained(typename Object::cl_type handle) : object(handle, true) {}

  Object object;
};

}  // namespace clgemm::detail
