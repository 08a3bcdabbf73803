#pragma once

#include <algorithm>
#include <functional>
#include <vector>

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

/// relu is not linear, so this checks a sample of elements, and that none is negative or NaN.
ResultCheck relu_check(const Workload& workload, const Problem& problem);

/// Checks all of a result: a random sum of its channels must be the convolution with that sum of
/// the filters.
ResultCheck convolution_check(const Workload& workload, const Problem& problem);

/// The error allowed in the host's sum of `n` results of `k` products each, as a part of its size.
double relative_tolerance(const Arithmetic& precision, Index n, Index k);

template <class Number>
bool agree(const std::vector<Number>& found, const std::vector<Number>& expected,
           double tolerance) {
  return std::equal(found.begin(), found.end(), expected.begin(),
                    [&](Number one, Number other) { return std::abs(one - other) <= tolerance; });
}

}  // namespace cli
