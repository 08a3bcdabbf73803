#pragma once

#include <array>
#include <clgemm/clgemm.hpp>
#include <functional>
#include <initializer_list>
#include <random>
#include <string>

#include "device.hpp"

namespace test {

/// Seeded, and the same with every standard library.
class Random {
 public:
  explicit Random(unsigned seed) : engine_(seed) {}

  int between(int least, int most) {
    return least + static_cast<int>(engine_() % static_cast<unsigned>(most - least + 1));
  }
  bool flip() { return between(0, 1) == 1; }
  int one_of(std::initializer_list<int> values) {
    return values.begin()[between(0, static_cast<int>(values.size()) - 1)];
  }

 private:
  std::mt19937 engine_;
};

/// How one operand is stored. All of its buffer that it does not occupy holds NaN.
struct Placement {
  bool row_major = false;
  bool conjugated = false;
  Index gap = 0;  // between lines
  Index offset = 0;
  Index guard = 8;  // after the last element
};

struct Product {
  Index m = 1;
  Index n = 1;
  Index k = 1;
  Placement a{};
  Placement b{};
  Placement c{};
  ComplexDouble alpha = 1;  // real precisions take the real part
  ComplexDouble beta = 0;
  /// Small integers, whose product must be exact; or else fractions, within rounding.
  bool integers = true;
};

/// A product whose A and B are column-major (N) or row-major (T), such as "NT".
inline Product laid_out(const std::string& layouts, Index m, Index n, Index k) {
  return {m, n, k, {layouts[0] == 'T'}, {layouts[1] == 'T'}};
}

inline constexpr std::array<const char*, 4> every_layout = {"NN", "NT", "TN", "TT"};

/// The same operands' layouts, with random gaps, offsets, conjugation and scalars.
Product scattered(Product product, Random& random);

template <class Precision, class In = clgemm::Matrix<clgemm::detail::InputOf<Precision>>,
          class Out = clgemm::Matrix<clgemm::detail::OutputOf<Precision>>>
struct Multiply : std::function<cl::Event(clgemm::Scalar<Precision>, const In&, const In&,
                                          clgemm::Scalar<Precision>, const Out&)> {
  using Multiply::function::function;
};

/// Compares with a product computed on the host, and checks that nothing else was written. Returns
/// "none", or the first fault and the case. What must not be read holds NaN, or if it is an
/// integer, 99.
template <class T>
std::string fault_in(const Multiply<T>& multiply, const Product& product);

/// A CPU's compiler takes several times as long over the direct kernel's default tile.
struct SmallDirect : clgemm::params::GemmDirect {
  constexpr SmallDirect() {
    tile_m = tile_n = 16;
    group_m = group_n = 4;
    tile_k = 4;
    unroll_k = 1;
  }
};

/// Takes scratch and several kernels for any product on any device.
using PackingGemm = clgemm::Gemm<float, clgemm::params::GemmReshaped>;

/// Scratch memory that holds NaN.
inline cl::Buffer dirty_scratch(std::size_t bytes) {
  return upload(std::vector<unsigned char>(bytes, 0xFF));
}

/// Multiplies with parameters known only at run time, as a tuner would.
template <class T>
Multiply<T> with_choice(const clgemm::detail::GemmChoice& choice,
                        const cl::Buffer& scratch = cl::Buffer()) {
  namespace detail = clgemm::detail;
  detail::Handle target(queue());
  if (scratch() != nullptr) target.use_scratch(scratch);
  return [=](auto alpha, const auto& a, const auto& b, auto beta, const auto& c) {
    const detail::GemmProblem problem{alpha,
                                      detail::operand_of(a),
                                      detail::operand_of(b),
                                      beta,
                                      detail::operand_of(c),
                                      detail::arithmetic_of<T>.math,
                                      detail::units_for<T>};
    return detail::execute<detail::GemmStep>(target, problem, &choice, {});
  };
}

}  // namespace test
