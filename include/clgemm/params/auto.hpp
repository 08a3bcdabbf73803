#pragma once

namespace clgemm::params {

/// Lets the library choose the kernel and its parameters for the device and each call's shape.
struct Auto {};

}  // namespace clgemm::params
