#include <algorithm>
#include <array>
#include <cmath>
#include <mutex>

#include "host_product.hpp"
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
  Wide<T> at(Index row, Index col) const {
    const Index place = transposed ? row * stored.rows + col : col * stored.rows + row;
    const Wide<T> element = widened(static_cast<const T*>(elements)[place]);
    return conjugated ? conjugate(element) : element;
  }

  /// Of a tight batch that starts with this matrix.
  Factor member(Index z) const {
    Factor moved = *this;
    moved.elements =
        static_cast<const char*>(elements) + z * stored.buffer_elements() * format.bytes();
    return moved;
  }

  Factor flipped(bool conjugating) const {
    return {elements, format, stored, !transposed, conjugated != conjugating};
  }
};

/// A general matrix that is rows x cols after any transposition.
Factor general(const HostMemory& memory, const Format& format, Index rows, Index cols,
               bool transposed = false) {
  if (transposed) std::swap(rows, cols);
  return {memory.data(), format, StoredMatrix::general(rows, cols), transposed};
}

/// In double. The factor is not conjugated.
Column operator*(const Factor& factor, const Column& x) {
  Column y = zeros(factor.transposed ? factor.stored.cols : factor.stored.rows);
  visit_element(factor.format, [&](auto zero) {
    const auto* elements = static_cast<const decltype(zero)*>(factor.elements);
    add_product(factor.stored, factor.transposed, elements, x.data(), y.data());
  });
  return y;
}

/// y += one triangle of A B, times x. Row i of the triangle is row i of A times the columns of B up
/// to i, or from i, so a running sum stands in for B x. x is real.
template <class T>
void add_triangle_product(const Problem& p, const Factor& a, const Factor& b, const AnyScalar* x,
                          AnyScalar* y) {
  constexpr Index strip = 16;  // of k, so that either layout uses whole cache lines
  const auto add_strip = [&](Index first, AnyScalar* sums) {
    std::array<Wide<T>, strip> running{};
    for (Index step = 0; step < p.n; ++step) {
      const Index i = p.upper ? p.n - 1 - step : step;
      Wide<T> total = 0;
      for (Index inner = first; inner < std::min(first + strip, p.k); ++inner) {
        Wide<T>& sum = running[static_cast<std::size_t>(inner - first)];
        sum += b.at<T>(inner, i) * x[i].real();
        total += a.at<T>(i, inner) * sum;
      }
      sums[i] += total;
    }
  };
  std::mutex adding;
  in_parallel(clgemm::detail::ceil_div(p.k, strip), strip * p.n, [&](Index first, Index end) {
    Column sums = zeros(p.n);
    for (Index i = first; i < end; ++i) add_strip(i * strip, sums.data());
    const std::lock_guard<std::mutex> lock(adding);
    std::transform(sums.begin(), sums.end(), y, y, std::plus<>());
  });
}

/// The error allowed in an element of C x.
double tolerance(const Arithmetic& precision, const Problem& p) {
  // An element of C x is about as large as the root of its count of terms.
  const auto n = static_cast<double>(p.n);
  const auto k = static_cast<double>(p.k);
  double size = std::sqrt(n * k);
  if (p.facts().adds_two_products()) size *= 2;
  // On the diagonal nothing cancels.
  if (p.routine == Routine::syrk || p.routine == Routine::herk) size += k;
  // A tailored triangle keeps elements near 1, but they may be rounded several times.
  if (p.facts().reads_output()) size = 3 * std::sqrt(n);
  return size * relative_tolerance(precision, p.n, p.k);
}

/// Whether every byte outside C's triangle is as the contender filled it.
bool keeps_other_triangle(const Factor& c) {
  const auto is_kept = [&](Index col, Index first, Index end) {
    const auto* column =
        static_cast<const unsigned char*>(c.elements) + c.stored.place(0, col) * c.format.bytes();
    return std::all_of(column + first * c.format.bytes(), column + end * c.format.bytes(),
                       [](unsigned char byte) { return byte == nan_byte; });
  };
  return all_right(c.stored.cols, c.stored.rows, [&](Index col) {
    return is_kept(col, 0, c.stored.first_row(col)) &&
           is_kept(col, c.stored.end_row(col), c.stored.rows);
  });
}

class ProductChecks {
 public:
  ProductChecks(const Workload& workload, const Problem& problem)
      : workload_(workload), p_(problem), x_(random_signs<AnyScalar>(problem.n)) {}

  ResultCheck make() const {
    if (p_.facts().family == Family::rank_k) return for_triangle();
    if (p_.facts().reads_output()) return in_place();
    if (p_.facts().family == Family::sided) {
      return gives(with_square(input(workload_.b, p_.m, p_.n, false)));
    }
    const Factor a = input(workload_.a, p_.m, p_.k, p_.trans_a);
    const Factor b = input(workload_.b, p_.k, p_.n, p_.trans_b);
    return gives(for_members((p_.m + p_.n) * p_.k,
                             [&](Index z) { return a.member(z) * (b.member(z) * x_); }));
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
    return cli::agree(found, expected, tolerance(workload_.precision, p_));
  }

  /// What `column_of` gives for each member of the batch, joined.
  template <class ColumnOf>
  Column for_members(Index elements_each, ColumnOf column_of) const {
    Column all = zeros(p_.batch * p_.m);
    in_parallel(p_.batch, elements_each, [&](Index first, Index end) {
      for (Index z = first; z < end; ++z) {
        const Column column = column_of(z);
        std::copy(column.begin(), column.end(), all.begin() + z * p_.m);
      }
    });
    return all;
  }

  ResultCheck gives(const Column& expected) const {
    return [*this, expected] {
      return agree(for_members(p_.m * p_.n, [&](Index z) { return output().member(z) * x_; }),
                   expected);
    };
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

double relative_tolerance(const Arithmetic& precision, Index n, Index k) {
  const Format& format = precision.output;
  if (format.is_integer()) return 0;
  // Sums drift by the root of their length, and the result is rounded once.
  const auto root = [](Index count) { return std::sqrt(static_cast<double>(count)); };
  const double drift = epsilon(format.sum()) * root(k) + 0x1p-52 * root(n);
  const bool rounds_inputs = precision.products == clgemm::detail::Products::tf32;
  const double rounding = rounds_inputs ? 0x1p-10 : epsilon(format);
  return 2 * format.parts * (rounding + drift);
}

ResultCheck product_check(const Workload& workload, const Problem& problem) {
  return ProductChecks(workload, problem).make();
}

}  // namespace cli
