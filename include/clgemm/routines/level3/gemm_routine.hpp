#pragma once

#include <type_traits>

#include "../../core/matrix.hpp"
#include "../../core/precision.hpp"
#include "../../engines/gemm/step.hpp"
#include "../../params/gemm_direct.hpp"
#include "../../params/gemm_matrix_units.hpp"
#include "../../params/gemm_presets.hpp"
#include "../../params/gemm_reshaped.hpp"
#include "../../runtime/factors.hpp"
#include "../planned_routine.hpp"

namespace clgemm::detail {

template <>
struct Accepted<GemmChoice> {
  template <class Params, class Precision>
  static constexpr auto values() {
    constexpr auto checked = checked_values<Params, Precision, params::GemmDirect,
                                            params::GemmReshaped, params::GemmMatrixUnits>();
    if constexpr (std::is_same_v<decltype(checked), const params::Auto>) {
      return checked;
    } else {
      return GemmChoice{checked};
    }
  }
};

/// Hermitian routines take only the plain precisions.
template <Structure Shaped>
inline constexpr Takes takes_with = Shaped == Structure::hermitian ? Takes::plain : Takes::all;

/// A routine whose work is mostly GEMM's, and which takes its parameters.
template <class Self, class Plan, class Precision, class Params, Takes Also>
class GemmRoutine : public PlannedRoutine<Self, Plan, Precision, Params, Also> {
 public:
  using GemmRoutine::PlannedRoutine::PlannedRoutine;

 protected:
  template <class A, class B, class C>
  static GemmProblem product(AnyScalar alpha, const A& a, const B& b, AnyScalar beta, const C& c) {
    if constexpr (arithmetic_of<Precision>.input.is_integer())
      GemmRoutine::named([&] { check_scalars(arithmetic_of<Precision>.input, alpha, beta); });
    return of_operands(alpha, operand_of(a), operand_of(b), beta, operand_of(c));
  }

  template <class A, class B, class C>
  static GemmProblem large_product() {
    return of_operands(1, large_operand<A>(), large_operand<B>(), 0, large_operand<C>());
  }

  /// With the precision's ways to multiply, and no operands yet.
  static GemmProblem bare_product() { return of_operands(0, {}, {}, 0, {}); }

 private:
  static GemmProblem of_operands(AnyScalar alpha, const Operand& a, const Operand& b,
                                 AnyScalar beta, const Operand& c) {
    return {alpha, a, b, beta, c, arithmetic_of<Precision>.products, units_for<Precision>};
  }
};

}  // namespace clgemm::detail
