#pragma once

// Every file includes clgemm through this one, as all must agree on how OpenCL reports errors.

#define CL_HPP_ENABLE_EXCEPTIONS
#include <clgemm/clgemm.hpp>

using clgemm::Index;
using Matrix = clgemm::Matrix<float>;
using Vector = clgemm::Vector<float>;
