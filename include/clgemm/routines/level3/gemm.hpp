#pragma once

#include <cstddef>
#include <string>
#include <type_traits>

#include "../../core/matrix.hpp"
#include "../../core/precision.hpp"
#include "../../engines/gemm/gemm.hpp"
#include "../../params/auto.hpp"
#include "../../params/gemm_direct.hpp"
#include "../../params/gemm_matrix_units.hpp"
#include "../../params/gemm_presets.hpp"
#include "../../params/gemm_reshaped.hpp"
#include "../../runtime/default_queue.hpp"
#include "../routine.hpp"

namespace clgemm {

/// C = alpha * A * B + beta * C. Transposing and conjugating are views: `transposed(A)`.
template <class Precision, class Params = params::Auto>
class Gemm : public detail::Routine<Gemm<Precision, Params>> {
  using Base = detail::Routine<Gemm>;
  using In = Matrix<detail::InputOf<Precision>>;
  using Out = Matrix<detail::OutputOf<Precision>>;

 public:
  using Base::Base;

  /// Enqueues the product after the given events, and returns an event for all of it. With an alpha
  /// of zero A and B are not read, and with a beta of zero C is not.
  cl::Event operator()(Scalar<Precision> alpha, const In& a, const In& b, Scalar<Precision> beta,
                       const Out& c, const Events& after = {}) const {
    return this->run(detail::gemm, problem(alpha, a, b, beta, c), custom(), after);
  }

  /// The scratch memory that this product takes at full speed; see `with_scratch`.
  std::size_t scratch_bytes(const In& a, const In& b, const Out& c) const {
    return static_cast<std::size_t>(
        this->run(detail::gemm_scratch_bytes, problem(1, a, b, 0, c), custom()));
  }

  /// The defines and OpenCL C of the main kernel, as built for large column-major operands.
  std::string source() const {
    return this->run(detail::gemm_source, arithmetic, detail::units_for<Precision>, custom());
  }

 private:
  friend Base;
  static constexpr const char* name = "gemm";
  static constexpr detail::Arithmetic arithmetic = detail::arithmetic_of<Precision>;
  static constexpr auto values =
      detail::checked_values<Params, Precision, params::GemmDirect, params::GemmReshaped,
                             params::GemmMatrixUnits>();
  static constexpr bool is_auto = std::is_same_v<decltype(values), const params::Auto>;
  static_assert(is_auto ==
                std::is_same_v<Params, params::Auto>);  // checks the rules without a call

  static detail::CustomGemm custom() {
    if constexpr (is_auto) {
      return {};
    } else {
      return detail::GemmChoice{values};
    }
  }

  static detail::GemmProblem problem(detail::AnyScalar alpha, const In& a, const In& b,
                                     detail::AnyScalar beta, const Out& c) {
    return {alpha,
            detail::operand_of(a),
            detail::operand_of(b),
            beta,
            detail::operand_of(c),
            arithmetic.products,
            detail::units_for<Precision>};
  }
};

}  // namespace clgemm
