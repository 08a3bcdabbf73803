#pragma once

#include <functional>

#include "workload.hpp"

namespace cli {

/// Says whether the workload's c is right, within rounding, after one call with the problem's
/// first alpha. A reduction's result has the type that clgemm gives it.
using ResultCheck = std::function<bool()>;

/// The workload's inputs must be those of the problem, and stay so while the check is in use.
/// Making one may give c its starting values.
ResultCheck result_check(const Workload& workload, const Problem& problem);

/// For a product or a solve of level 3. Checks all of a result without forming the product: for a
/// random x, C x must be A (B x).
ResultCheck product_check(const Workload& workload, const Problem& problem);

}  // namespace cli
