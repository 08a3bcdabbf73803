#include "product.hpp"

#include <cmath>
#include <cstring>
#include <limits>
#include <sstream>
#include <vector>

namespace test {
namespace {

template <class T>
constexpr bool is_complex = std::is_same_v<T, ComplexFloat> || std::is_same_v<T, ComplexDouble>;

template <class T>
T narrow(ComplexDouble value) {
  if constexpr (is_complex<T>) {
    return T(value);
  } else if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(std::isnan(value.real()) ? 99 : value.real());
  } else {
    return T(static_cast<clgemm::Scalar<T>>(value.real()));
  }
}

template <class T>
ComplexDouble widen(T value) {
  if constexpr (is_complex<T>) {
    return value;
  } else {
    return static_cast<double>(value);
  }
}

template <class T>
constexpr double epsilon() {
  if (std::is_same_v<T, clgemm::half>) return 0x1p-10;
  if (std::is_same_v<T, clgemm::bfloat16>) return 0x1p-7;
  return std::is_same_v<T, float> || std::is_same_v<T, ComplexFloat> ? 0x1p-23 : 0x1p-52;
}

enum class Content { integers, fractions, nan };

/// An operand on the host. It does its own indexing, to stay independent of the library's.
template <class T>
class Stored {
 public:
  Stored(Index rows, Index cols, const Placement& placement, Content content, Random& random)
      : rows_(rows),
        cols_(cols),
        placement_(placement),
        ld_((placement.row_major ? cols : rows) + placement.gap) {
    const double nan = std::numeric_limits<double>::quiet_NaN();
    const std::size_t used = rows * cols == 0 ? 1 : index(rows - 1, cols - 1) + 1;
    memory_.assign(used + static_cast<std::size_t>(placement.guard), narrow<T>({nan, nan}));
    const auto draw = [&] {
      return content == Content::integers ? random.between(-3, 3)
                                          : random.between(-99999, 99999) / 1e5;
    };
    for (Index col = 0; content != Content::nan && col < cols; ++col) {
      for (Index row = 0; row < rows; ++row) memory_[index(row, col)] = narrow<T>({draw(), draw()});
    }
    buffer_ = upload(memory_);
  }

  ComplexDouble operator()(Index row, Index col) const {
    const ComplexDouble value = widen(memory_[index(row, col)]);
    return placement_.conjugated ? std::conj(value) : value;
  }

  clgemm::Matrix<T> view() const {
    const auto plain = placement_.row_major
                           ? clgemm::row_major<T>(buffer_, rows_, cols_, ld_, placement_.offset)
                           : clgemm::col_major<T>(buffer_, rows_, cols_, ld_, placement_.offset);
    return placement_.conjugated ? conjugated(plain) : plain;
  }

  /// Takes the matrix's elements from the device, and says whether all others stayed the same.
  bool fetch_elements() {
    const std::vector<T> now = download<T>(buffer_);
    for (Index col = 0; col < cols_; ++col) {
      for (Index row = 0; row < rows_; ++row) memory_[index(row, col)] = now[index(row, col)];
    }
    return is_as_on_device();
  }

  bool is_as_on_device() const {
    return std::memcmp(download<T>(buffer_).data(), memory_.data(), memory_.size() * sizeof(T)) ==
           0;
  }

 private:
  std::size_t index(Index row, Index col) const {
    return static_cast<std::size_t>(placement_.offset +
                                    (placement_.row_major ? row * ld_ + col : col * ld_ + row));
  }

  Index rows_;
  Index cols_;
  Placement placement_;
  Index ld_;
  std::vector<T> memory_;
  cl::Buffer buffer_;
};

std::ostream& operator<<(std::ostream& out, const Placement& p) {
  return out << (p.row_major ? "row-major" : "column-major") << (p.conjugated ? " conjugated" : "")
             << " gap " << p.gap << " offset " << p.offset;
}

template <class... Words>
std::string report(const Product& p, const Words&... words) {
  std::ostringstream out;
  (out << ... << words);
  out << " in " << p.m << "x" << p.n << "x" << p.k << "; A " << p.a << "; B " << p.b << "; C "
      << p.c << "; alpha " << p.alpha << ", beta " << p.beta;
  return out.str();
}

double magnitude(ComplexDouble x) { return std::abs(x.real()) + std::abs(x.imag()); }

/// How far a result of fractions may be off, where the magnitudes of its k terms add up to `scale`.
/// Rounding errors of the sums grow about as the root of their count; the result rounds once.
template <class Precision>
double tolerance_for(ComplexDouble right, double scale, Index k) {
  const double input_rounding = std::is_same_v<Precision, clgemm::Tf32> ? 0x1p-10 : 0;
  const double sums =
      (4 + std::sqrt(static_cast<double>(k))) * epsilon<clgemm::Scalar<Precision>>();
  return (sums + input_rounding) * scale +
         epsilon<clgemm::detail::OutputOf<Precision>>() * (magnitude(right) + 0x1p-14);
}

}  // namespace

Product scattered(Product product, Random& random) {
  const bool aligned = random.flip();
  const auto scatter = [&](Placement& placement, Index rows, Index cols) {
    const Index length = placement.row_major ? cols : rows;
    placement.conjugated = random.flip();
    placement.gap = aligned ? 16 - length % 16 : random.between(0, 3);
    placement.offset = Index{random.between(0, 3)} * (aligned ? 16 : 1);
    placement.guard = random.one_of({0, 40});
  };
  scatter(product.a, product.m, product.k);
  scatter(product.b, product.k, product.n);
  scatter(product.c, product.m, product.n);
  product.alpha = ComplexDouble(random.one_of({1, -2, 3}), random.one_of({0, 2}));
  product.beta = random.flip() ? 0 : ComplexDouble(random.one_of({1, -2}), random.one_of({0, -1}));
  product.integers = random.between(0, 3) > 0;
  return product;
}

template <class Precision>
std::string fault_in(const Multiply<Precision>& multiply, const Product& p) {
  using Scalar = clgemm::Scalar<Precision>;
  using In = clgemm::detail::InputOf<Precision>;
  using T = clgemm::detail::OutputOf<Precision>;
  const bool integers = p.integers || std::is_integral_v<T>;
  const ComplexDouble alpha = widen(narrow<Scalar>(p.alpha));
  const ComplexDouble beta = widen(narrow<Scalar>(p.beta));
  const Content content = integers ? Content::integers : Content::fractions;
  Random random(static_cast<unsigned>(p.m * 7 + p.n * 5 + p.k));
  const Stored<In> a(p.m, p.k, p.a, alpha == 0.0 ? Content::nan : content, random);
  const Stored<In> b(p.k, p.n, p.b, alpha == 0.0 ? Content::nan : content, random);
  Stored<T> c(p.m, p.n, p.c, beta == 0.0 ? Content::nan : content, random);
  const Stored<T> before = c;

  const cl::Event done =
      multiply(narrow<Scalar>(alpha), a.view(), b.view(), narrow<Scalar>(beta), c.view());
  if (done.wait() != CL_SUCCESS) return report(p, "the event failed");
  if (!c.fetch_elements()) return report(p, "a write outside C");
  if (!a.is_as_on_device() || !b.is_as_on_device()) return report(p, "a write to an input");

  for (Index col = 0; col < p.n; ++col) {
    for (Index row = 0; row < p.m; ++row) {
      ComplexDouble right = beta == 0.0 ? 0 : beta * before(row, col);
      double scale = magnitude(right);
      for (Index i = 0; alpha != 0.0 && i < p.k; ++i) {
        const ComplexDouble term = alpha * a(row, i) * b(i, col);
        right += term;
        scale += magnitude(term);
      }
      const double tolerance = integers ? 0 : tolerance_for<Precision>(right, scale, p.k);
      if (!(magnitude(c(row, col) - widen(narrow<T>(right))) <= tolerance)) {
        return report(p, "C(", row, ", ", col, ") is ", c(row, col), ", not ", right);
      }
    }
  }
  return "none";
}

template std::string fault_in(const Multiply<float>&, const Product&);
template std::string fault_in(const Multiply<double>&, const Product&);
template std::string fault_in(const Multiply<ComplexFloat>&, const Product&);
template std::string fault_in(const Multiply<ComplexDouble>&, const Product&);
template std::string fault_in(const Multiply<clgemm::half>&, const Product&);
template std::string fault_in(const Multiply<clgemm::bfloat16>&, const Product&);
template std::string fault_in(const Multiply<HalfToFloat>&, const Product&);
template std::string fault_in(const Multiply<BfloatToFloat>&, const Product&);
template std::string fault_in(const Multiply<Int8ToInt32>&, const Product&);
template std::string fault_in(const Multiply<clgemm::Tf32>&, const Product&);
template std::string fault_in(const Multiply<clgemm::SplitFloat>&, const Product&);

}  // namespace test
