#include <algorithm>
#include <array>
#include <cmath>

#include "random.hpp"
#include "result_check.hpp"

namespace cli {
namespace {

using Column = std::vector<AnyScalar>;

Column zeros(Index count) { return Column(static_cast<std::size_t>(count)); }

/// An operand as it enters a product. A mirrored one is never transposed.
struct Factor {
  const void* elements;
  Format format;
  StoredMatrix stored;
  bool transposed = false;
  bool conjugated = false;

  template <class T>
  AnyScalar at(Index row, Index col) const {
    const Index place = transposed ? row * stored.rows + col : col * stored.rows + row;
    const AnyScalar element = widened(static_cast<const T*>(elements)[place]);
    return conjugated ? std::conj(element) : element;
  }

  Factor flipped(bool conjugating) const {
    return {elements, format, stored, !transposed, conjugated != conjugating};
  }
};

/// A general matrix that is rows x cols after any transposition.
Factor general(const HostMemory& memory, const Format& format, Index rows, Index cols,
               bool transposed = false) {
  if (transposed) std::swap(rows, cols);
  return {memory.data(), format, {Form::general, rows, cols, rows - 1, cols - 1}, transposed};
}

template <class T>
void add_product(const Factor& factor, const AnyScalar* x, AnyScalar* y) {
  const StoredMatrix& stored = factor.stored;
  const bool mirrored = stored.is_mirrored();
  const bool hermitian = stored.is_hermitian();
  for (Index col = 0; col < stored.cols; ++col) {
    const T* column = static_cast<const T*>(factor.elements) + stored.place(0, col);
    AnyScalar across = 0;
    for (Index row = stored.first_row(col); row < stored.end_row(col); ++row) {
      const Wide<T> element = widened(column[row]);
      if (!factor.transposed) y[row] += element * x[col];
      if (factor.transposed || (mirrored && row != col)) {
        across += (hermitian ? conjugate(element) : element) * x[row];
      }
    }
    if (factor.transposed || mirrored) y[col] += across;
  }
}

/// In double. The factor is not conjugated.
Column operator*(const Factor& factor, const Column& x) {
  Column y = zeros(factor.transposed ? factor.stored.cols : factor.stored.rows);
  visit_element(factor.format,
                [&](auto zero) { add_product<decltype(zero)>(factor, x.data(), y.data()); });
  return y;
}

/// y += one triangle of A B, times x. Row i of the triangle is row i of A times the columns of B up
/// to i, or from i, so a running sum stands in for B x.
template <class T>
void add_triangle_product(const Problem& p, const Factor& a, const Factor& b, const AnyScalar* x,
                          AnyScalar* y) {
  constexpr Index strip = 16;  // of k, so that either layout uses whole cache lines
  for (Index first = 0; first < p.k; first += strip) {
    std::array<AnyScalar, strip> running{};
    for (Index step = 0; step < p.n; ++step) {
      const Index i = p.upper ? p.n - 1 - step : step;
      for (Index inner = first; inner < std::min(first + strip, p.k); ++inner) {
        AnyScalar& sum = running[static_cast<std::size_t>(inner - first)];
        sum += b.at<T>(inner, i) * x[i];
        y[i] += a.at<T>(i, inner) * sum;
      }
    }
  }
}

/// The error allowed in an element of C x.
double tolerance(const Arithmetic& precision, const Problem& p) {
  const Format& format = precision.output;
  if (format.is_integer()) return 0;
  // An element of C x is about as large as the root of its count of terms. Sums drift by the root
  // of their length, and the result is rounded once.
  const auto n = static_cast<double>(p.n);
  const auto k = static_cast<double>(p.k);
  const double drift = epsilon(format.sum()) * std::sqrt(k) + 0x1p-52 * std::sqrt(n);
  const bool rounds_inputs = precision.products == clgemm::detail::Products::tf32;
  const double rounding = rounds_inputs ? 0x1p-10 : epsilon(format);
  double size = std::sqrt(n * k);
  if (p.facts().adds_two_products()) size *= 2;
  // On the diagonal nothing cancels.
  if (p.routine == Routine::syrk || p.routine == Routine::herk) size += k;
  // A tailored triangle keeps elements near 1, but they may be rounded several times.
  if (p.facts().reads_output()) size = 3 * std::sqrt(n);
  return 2 * format.parts * size * (rounding + drift);
}

/// Whether every byte outside C's triangle is as the contender filled it.
bool keeps_other_triangle(const Factor& c) {
  const auto is_kept = [&](Index col, Index first, Index end) {
    const auto* column =
        static_cast<const unsigned char*>(c.elements) + c.stored.place(0, col) * c.format.bytes();
    return std::all_of(column + first * c.format.bytes(), column + end * c.format.bytes(),
                       [](unsigned char byte) { return byte == nan_byte; });
  };
  for (Index col = 0; col < c.stored.cols; ++col) {
    if (!is_kept(col, 0, c.stored.first_row(col))) return false;
    if (!is_kept(col, c.stored.end_row(col), c.stored.rows)) return false;
  }
  return true;
}

class ProductChecks {
 public:
  ProductChecks(const Workload& workload, const Problem& problem)
      : workload_(workload), p_(problem), x_(zeros(problem.n)) {
    for (std::size_t i = 0; i < x_.size(); ++i) x_[i] = random_at(i + 1) < 0 ? -1 : 1;
  }

  ResultCheck make() const {
    if (p_.facts().family == Family::rank_k) return for_triangle();
    if (p_.facts().reads_output()) return in_place();
    if (p_.facts().family == Family::sided) {
      return gives(with_square(input(workload_.b, p_.m, p_.n, false)));
    }
    return gives(input(workload_.a, p_.m, p_.k, p_.trans_a) *
                 (input(workload_.b, p_.k, p_.n, p_.trans_b) * x_));
  }

 private:
  Factor input(const HostMemory& memory, Index rows, Index cols, bool transposed) const {
    return general(memory, workload_.precision.input, rows, cols, transposed);
  }

  Factor output() const { return general(workload_.c, workload_.precision.output, p_.m, p_.n); }

  /// A B x, or B A x, where A is the square matrix.
  Column with_square(const Factor& b) const {
    const Factor a = {workload_.a.data(), workload_.precision.input, p_.matrix(), p_.trans_a};
    return p_.on_right ? b * (a * x_) : a * (b * x_);
  }

  bool agree(const Column& found, const Column& expected) const {
    const double most = tolerance(workload_.precision, p_);
    return std::equal(found.begin(), found.end(), expected.begin(),
                      [&](auto one, auto other) { return std::abs(one - other) <= most; });
  }

  ResultCheck gives(const Column& expected) const {
    return [*this, expected] { return agree(output() * x_, expected); };
  }

  /// A solve is checked by its residual.
  ResultCheck in_place() const {
    workload_.fill_output(p_);
    if (!p_.facts().solves()) return gives(with_square(output()));
    return [*this, before = output() * x_] { return agree(with_square(output()), before); };
  }

  ResultCheck for_triangle() const {
    Column expected = zeros(p_.n);
    const auto add = [&](const Factor& a, const Factor& b) {
      visit_element(a.format, [&](auto zero) {
        add_triangle_product<decltype(zero)>(p_, a, b, x_.data(), expected.data());
      });
    };
    const bool hermitian = p_.facts().form == Form::hermitian;
    Factor a = input(workload_.a, p_.n, p_.k, p_.trans_a);
    a.conjugated = hermitian && p_.trans_a;
    if (p_.routine == Routine::gemmt) {
      add(a, input(workload_.b, p_.k, p_.n, p_.trans_b));
    } else if (p_.facts().adds_two_products()) {
      Factor b = a;
      b.elements = workload_.b.data();
      add(a, b.flipped(hermitian));
      add(b, a.flipped(hermitian));
    } else {
      add(a, a.flipped(hermitian));
    }
    Factor c = output();
    c.stored = p_.matrix();
    c.stored.form = Form::triangular;
    return [*this, c, expected] { return keeps_other_triangle(c) && agree(c * x_, expected); };
  }

  const Workload& workload_;
  Problem p_;
  Column x_;
};

}  // namespace

ResultCheck product_check(const Workload& workload, const Problem& problem) {
  return ProductChecks(workload, problem).make();
}

}  // namespace cli
