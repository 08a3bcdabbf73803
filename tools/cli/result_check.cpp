#include "result_check.hpp"

#include <cmath>
#include <cstring>
#include <mutex>

#include "host_product.hpp"
#include "random.hpp"

namespace cli {
namespace {

/// Whether a sum is right, allowing for drift by the root of its length and for one rounding.
class Closeness {
 public:
  /// A sum that cancels errs as much as one of the `typical` magnitude.
  Closeness(const Format& result, Index terms, double typical)
      : typical_squared_(typical * typical) {
    const double drift = epsilon(result.sum()) * std::sqrt(static_cast<double>(terms));
    const double relative = result.is_integer() ? 0 : 2 * result.parts * (epsilon(result) + drift);
    relative_squared_ = relative * relative;
  }

  template <class Number>
  bool operator()(Number found, Number expected) const {
    const auto square = [](Number x) {
      return std::real(x) * std::real(x) + std::imag(x) * std::imag(x);
    };
    return square(found - expected) <= relative_squared_ * (square(expected) + typical_squared_);
  }

 private:
  double typical_squared_;
  double relative_squared_;
};

template <class T>
std::vector<Wide<T>> product(const Problem& problem, const T* a, const T* x) {
  std::vector<Wide<T>> y(static_cast<std::size_t>(problem.m));
  add_product(problem.matrix(), problem.trans_a, a, x, y.data());
  return y;
}

/// The checks of levels 1 and 2 and of the copies, where the inputs' elements are of type `T`.
template <class T>
class Checks {
 public:
  Checks(const Workload& workload, const Problem& problem)
      : problem_(problem),
        output_(workload.precision.output),
        a_(workload.a.as<T>()),
        b_(workload.b.as<T>()),
        c_(workload.c.data()),
        alpha_(narrowed<Wide<T>>(problem.alphas()[0])) {}

  ResultCheck make() const {
    switch (problem_.routine) {
      case Routine::omatcopy:
      case Routine::dgmm:
        return [*this] { return is_copied(); };
      case Routine::trmv:
        return equals(product(problem_, a_, initial_vector().data()), {output_, problem_.n, 1});
      case Routine::trsv:
        return [*this] { return solves(); };
      case Routine::ger:
      case Routine::syr:
        return [*this] { return is_updated(); };
      case Routine::copy:
        return [*this] { return std::memcmp(c_, a_, sizeof(T) * size(problem_.n)) == 0; };
      case Routine::axpy:
        return each_is([*this](Index i) { return initial(i) + alpha_ * widened(a_[i]); });
      case Routine::scal:
        return each_is([*this](Index i) { return alpha_ * initial(i); });
      case Routine::dot:
        return is_sum(sum_of([&](Index i) { return widened(a_[i]) * widened(b_[i]); }));
      case Routine::nrm2:
        return is_sum(std::sqrt(sum_of([&](Index i) { return std::norm(widened(a_[i])); })));
      case Routine::asum:
        return is_sum(sum_of([&](Index i) {
          return std::abs(std::real(widened(a_[i]))) + std::abs(std::imag(widened(a_[i])));
        }));
      case Routine::iamax:
        return [*this] { return *static_cast<const Index*>(c_) == peak_place(problem_); };
      default:
        const Index terms = stored_.form == Form::band ? stored_.ld() : problem_.n;
        return equals(product(problem_, a_, b_), {output_, terms, root(terms)});
    }
  }

 private:
  /// The type of sums, and of the output in a mixed precision.
  using Sum = std::conditional_t<std::is_integral_v<T>, std::int32_t,
                                 std::conditional_t<sizeof(T) == 2, float, T>>;

  static std::size_t size(Index count) { return static_cast<std::size_t>(count); }
  static double root(Index count) { return std::sqrt(static_cast<double>(count)); }
  static Wide<T> initial(Index i) { return widened(initial_output.at<T>(i)); }

  Wide<T> found(Index i) const {
    return output_.is_narrow() ? widened(static_cast<const T*>(c_)[i])
                               : widened(static_cast<const Sum*>(c_)[i]);
  }

  std::vector<T> initial_vector() const {
    std::vector<T> x(size(problem_.n));
    for (Index i = 0; i < problem_.n; ++i) x[size(i)] = initial_output.at<T>(i);
    return x;
  }

  ResultCheck equals(std::vector<Wide<T>> y, Closeness is_close) const {
    return [*this, y = std::move(y), is_close] {
      return all_right(problem_.m, 1, [&](Index i) { return is_close(found(i), y[size(i)]); });
    };
  }

  template <class Expected>
  ResultCheck each_is(Expected expected) const {
    return [*this, expected, is_close = Closeness(output_, 1, 1)] {
      return all_right(problem_.n, 1, [&](Index i) { return is_close(found(i), expected(i)); });
    };
  }

  /// By the residual, which unlike a solve can be shared among threads.
  bool solves() const {
    const std::vector<Wide<T>> y = product(problem_, a_, static_cast<const T*>(c_));
    const Closeness is_close(output_, problem_.n, 2);
    return all_right(problem_.n, 1, [&](Index i) { return is_close(y[size(i)], initial(i)); });
  }

  bool is_updated() const {
    const bool mirrored = stored_.is_mirrored();
    const T* down = problem_.trans_a ? b_ : a_;
    const T* across = problem_.trans_a || mirrored ? a_ : b_;
    const Closeness is_close(output_, 1, 1);
    return all_right(stored_.cols, stored_.rows, [&](Index col) {
      const Wide<T> along = widened(across[col]);
      const Wide<T> factor = alpha_ * (mirrored ? conjugate(along) : along);
      for (Index row = 0; row < stored_.rows; ++row) {
        const Index place = col * stored_.rows + row;
        const bool is_stored = row >= stored_.first_row(col) && row < stored_.end_row(col);
        Wide<T> expected = initial(place);
        if (is_stored) expected += widened(down[row]) * factor;
        if (mirrored && row == col) expected = std::real(expected);
        if (!is_close(found(place), expected)) return false;
      }
      return true;
    });
  }

  bool is_copied() const {
    const Closeness is_close(output_, 1, 1);
    return all_right(stored_.cols, stored_.rows, [&](Index col) {
      for (Index row = 0; row < stored_.rows; ++row) {
        Wide<T> expected = widened(a_[stored_.place(row, col)]);
        if (problem_.routine == Routine::dgmm)
          expected *= widened(b_[problem_.on_right ? col : row]);
        const Index place = problem_.trans_a ? row * stored_.cols + col : stored_.place(row, col);
        if (!is_close(found(place), expected)) return false;
      }
      return true;
    });
  }

  template <class Term>
  auto sum_of(Term term) const {
    decltype(term(0)) total = 0;
    std::mutex adding;
    in_parallel(problem_.n, 1, [&](Index first, Index end) {
      decltype(total) sum = 0;
      for (Index i = first; i < end; ++i) sum += term(i);
      const std::lock_guard<std::mutex> lock(adding);
      total += sum;
    });
    return total;
  }

  template <class Number>
  ResultCheck is_sum(Number expected) const {
    return [*this, expected] {
      const Closeness is_close(output_.sum(), problem_.n, root(problem_.n));
      const Wide<T> result = widened(*static_cast<const Sum*>(c_));
      // A real result of complex vectors lies where a complex one has its real part.
      return is_close(narrowed<Number>(result), expected);
    };
  }

  Problem problem_;
  StoredMatrix stored_ = problem_.matrix();
  Format output_;
  const T* a_;
  const T* b_;
  const void* c_;
  Wide<T> alpha_;
};

}  // namespace

ResultCheck result_check(const Workload& workload, const Problem& problem) {
  if (problem.routine == Routine::gemm_relu) return relu_check(workload, problem);
  if (problem.routine == Routine::convolution) return convolution_check(workload, problem);
  if (problem.facts().is_product()) return product_check(workload, problem);
  ResultCheck check;
  visit_element(workload.precision.input,
                [&](auto zero) { check = Checks<decltype(zero)>(workload, problem).make(); });
  return check;
}

}  // namespace cli
