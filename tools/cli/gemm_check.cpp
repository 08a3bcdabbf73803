#include <algorithm>
#include <cmath>

#include "random.hpp"
#include "result_check.hpp"

namespace cli {
namespace {

using Column = std::vector<std::complex<double>>;

/// op(M) x in double, where op(M) is rows x x.size().
Column times(const HostMemory& matrix, const Format& format, bool transposed, Index rows,
             const Column& x) {
  Column y(static_cast<std::size_t>(rows));
  visit_element(format, [&](auto zero) {
    using T = decltype(zero);
    const T* next = static_cast<const T*>(matrix.data());
    if (transposed) {
      for (auto& total : y) {
        std::complex<double> sum = 0;
        for (const auto factor : x) sum += widened(*next++) * factor;
        total = sum;
      }
    } else {
      for (const auto factor : x) {
        for (auto& total : y) total += widened(*next++) * factor;
      }
    }
  });
  return y;
}

double tolerance(const Arithmetic& precision, const Shape& shape) {
  const Format& format = precision.output;
  if (format.is_integer()) return 0;
  // An element of C x is about as large as the root of its count of terms. Sums drift by the root
  // of their length, and the result is rounded once.
  const auto n = static_cast<double>(shape.n);
  const auto k = static_cast<double>(shape.k);
  const double drift = epsilon(format.sum()) * std::sqrt(k) + 0x1p-52 * std::sqrt(n);
  const bool rounds_inputs = precision.products == clgemm::detail::Products::tf32;
  const double rounding = rounds_inputs ? 0x1p-10 : epsilon(format);
  return 2 * format.parts * std::sqrt(n * k) * (rounding + drift);
}

}  // namespace

ResultCheck gemm_check(const Workload& workload, const Shape& shape) {
  const Arithmetic& precision = workload.precision;
  Column x(static_cast<std::size_t>(shape.n));
  for (std::size_t i = 0; i < x.size(); ++i) x[i] = random_at(i + 1) < 0 ? -1 : 1;
  const Column bx = times(workload.b, precision.input, shape.trans_b, shape.k, x);
  const Column expected = times(workload.a, precision.input, shape.trans_a, shape.m, bx);
  return [&workload, x, expected, rows = shape.m, most = tolerance(precision, shape)] {
    const Column found = times(workload.c, workload.precision.output, false, rows, x);
    return std::equal(found.begin(), found.end(), expected.begin(),
                      [&](auto one, auto other) { return std::abs(one - other) <= most; });
  };
}

}  // namespace cli
