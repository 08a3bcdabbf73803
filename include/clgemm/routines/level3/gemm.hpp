#pragma once

#include <cstddef>
#include <string>

#include "gemm_routine.hpp"

namespace clgemm {

/// C = alpha * A * B + beta * C. Transposing and conjugating are views: `transposed(A)`.
template <class Precision, class Params = params::Auto>
class Gemm : public detail::GemmRoutine<Gemm<Precision, Params>, detail::GemmStep, Precision,
                                        Params, detail::Takes::all> {
  using In = Matrix<detail::InputOf<Precision>>;
  using Out = Matrix<detail::OutputOf<Precision>>;

 public:
  using Gemm::GemmRoutine::GemmRoutine;

  /// Enqueues the product after the given events, and returns an event for all of it. With an alpha
  /// of zero A and B are not read, and with a beta of zero C is not.
  cl::Event operator()(Scalar<Precision> alpha, const In& a, const In& b, Scalar<Precision> beta,
                       const Out& c, const Events& after = {}) const {
    return this->enqueue(Gemm::product(alpha, a, b, beta, c), after);
  }

  /// The scratch memory that this product takes at full speed; see `with_scratch`.
  std::size_t scratch_bytes(const In& a, const In& b, const Out& c) const {
    return this->scratch_bytes_for(Gemm::product(1, a, b, 0, c));
  }

  /// The defines and OpenCL C of the main kernel, as built for large column-major operands.
  std::string source() const {
    return this->source_for(Gemm::template large_product<In, In, Out>());
  }

 private:
  friend detail::Routine<Gemm>;
  static constexpr const char* name = "gemm";
};

}  // namespace clgemm
