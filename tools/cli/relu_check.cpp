#include <algorithm>
#include <cmath>

#include "parallel.hpp"
#include "random.hpp"
#include "result_check.hpp"

namespace cli {
namespace {

/// Places in C. All of a small product's; otherwise one in each row, one in each column, and the
/// last.
std::vector<Index> sample(const Problem& p) {
  constexpr double small_flop = 1 << 24;
  std::vector<Index> places;
  if (p.flop(1) <= small_flop) {
    for (Index place = 0; place < p.m * p.n; ++place) places.push_back(place);
    return places;
  }
  const auto below = [&](Index end) {
    return static_cast<Index>(std::abs(random_at(places.size() + 1)) * 0x1p53) % end;
  };
  for (Index row = 0; row < p.m; ++row) places.push_back(below(p.n) * p.m + row);
  for (Index col = 0; col < p.n; ++col) places.push_back(col * p.m + below(p.m));
  places.push_back(p.m * p.n - 1);
  return places;
}

/// The elements of A B at those places.
template <class T>
std::vector<double> products_at(const std::vector<Index>& places, const Problem& p, const T* a,
                                const T* b) {
  std::vector<double> sums(places.size());
  in_parallel(static_cast<Index>(places.size()), p.k, [&](Index first, Index end) {
    for (auto i = static_cast<std::size_t>(first); i < static_cast<std::size_t>(end); ++i) {
      const Index row = places[i] % p.m;
      const Index col = places[i] / p.m;
      for (Index inner = 0; inner < p.k; ++inner) {
        sums[i] += widened(a[p.trans_a ? row * p.k + inner : inner * p.m + row]) *
                   widened(b[p.trans_b ? inner * p.n + col : col * p.k + inner]);
      }
    }
  });
  return sums;
}

template <class Out>
bool is_right(const Problem& p, const Out* c, const std::vector<Index>& places,
              const std::vector<double>& products, double tolerance) {
  for (std::size_t i = 0; i < places.size(); ++i) {
    const double sum = products[i] + widened(bias_at<Out>(places[i] % p.m, p.k));
    if (std::abs(widened(c[places[i]]) - std::max(sum, 0.0)) > tolerance) return false;
  }
  return all_right(p.m * p.n, 1, [c](Index place) {
    const double element = widened(c[place]);
    return element >= 0 && std::isfinite(element);
  });
}

}  // namespace

ResultCheck relu_check(const Workload& workload, const Problem& problem) {
  const std::vector<Index> places = sample(problem);
  std::vector<double> products;
  visit_real_element(workload.precision.input, [&](auto zero) {
    using T = decltype(zero);
    products = products_at(places, problem, workload.a.as<T>(), workload.b.as<T>());
  });
  // The product and the bias are each about as large as the root of k.
  const double tolerance = 2 * std::sqrt(static_cast<double>(problem.k)) *
                           relative_tolerance(workload.precision, 1, problem.k);
  ResultCheck check;
  visit_real_element(workload.precision.output, [&](auto zero) {
    check = [=, c = workload.c.as<decltype(zero)>()] {
      return is_right(problem, c, places, products, tolerance);
    };
  });
  return check;
}

}  // namespace cli
