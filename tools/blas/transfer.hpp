#pragma once

// Copies between the caller's matrix and a tight one in a buffer. Each returns the bytes that
// moved, once they have arrived. On the host they touch the stored elements and no others.

#include <clgemm/core/opencl.hpp>

#include "storage.hpp"

namespace blas {

Index copy_to_device(const Storage& host, const cl::Buffer& buffer);
Index copy_to_host(const cl::Buffer& buffer, const Storage& host);

}  // namespace blas
