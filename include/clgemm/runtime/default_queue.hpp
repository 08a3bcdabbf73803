#pragma once

#include "api.hpp"

#ifndef CLGEMM_SEPARATE_COMPILATION
#include "device_list.hpp"
#endif

namespace clgemm {

/// An in-order queue on the best device: a GPU where there is one, a discrete one first. Devices
/// that cannot run the kernels are passed over. `CLGEMM_DEVICE` picks another, by its index in
/// `clgemm devices` or by part of its name or its platform's. Every call for one device returns the
/// same queue.
inline cl::CommandQueue default_queue() {
  return cl::CommandQueue(detail::Runtime<>::default_queue(), true);
}

}  // namespace clgemm
