#pragma once

#include <functional>

#include "workload.hpp"

namespace cli {

/// Says whether the workload's c is right, within rounding, after one call with the problem's
/// first alpha. A reduction's result has the type that clgemm gives it.
using ResultCheck = std::function<bool()>;

/// The workload's inputs must be those of the problem, and stay so while the check is in use.
ResultCheck result_check(const Workload& workload, const Problem& problem);

/// Checks all of a result without forming the product: for a random x, C x must be A (B x).
ResultCheck gemm_check(const Workload& workload, const Shape& shape);

}  // namespace cli
