#pragma once

#include "../../params/gemm_presets.hpp"
#include "../../params/tunable.hpp"
#include "../routine.hpp"

namespace clgemm::detail {

/// A routine whose work is mostly GEMM's, and which takes its parameters.
template <class Self, class Precision, class Params, class Problems, Precisions Also>
class GemmRoutine : public Routine<Self, Precision, Params, GemmParams, Problems, Also> {
 public:
  using GemmRoutine::Routine::Routine;
};

/// Hermitian routines take only the plain precisions.
template <Structure Shaped>
inline constexpr Precisions precisions_for =
    Shaped == Structure::hermitian ? Precisions::plain : Precisions::all;

template <class View>
struct ElementsOf {
  using Type = void;
};
template <template <class> class View, class T>
struct ElementsOf<View<T>> {
  using Type = T;
};
template <class View>
struct ElementsOf<Batch<View>> : ElementsOf<View> {};

/// Whether a view holds weights that are narrower than the other input of that precision.
template <class View, class Precision, class Entry = EntryOf<View>>
inline constexpr bool are_weights =
    (std::is_same_v<Entry, Quantized> && is_one_of<InputOf<Precision>, float, half, bfloat16>) ||
    (std::is_same_v<Precision, float> &&
     is_one_of<Entry, Matrix<half>, Matrix<bfloat16>, Packed<half>, Packed<bfloat16>>);

template <class Precision>
GemmProblem gemm_problem(AnyScalar alpha, const Operand& a, const Operand& b, AnyScalar beta,
                         const Operand& c) {
  constexpr Arithmetic arithmetic = arithmetic_of<Precision>;
  return {
      alpha, a, b, beta, c, arithmetic.math, &gemm_families<has_matrix_instructions(arithmetic)>()};
}

template <class Precision, class A, class B, class C>
GemmProblem gemm_problem(AnyScalar alpha, const A& a, const B& b, AnyScalar beta, const C& c) {
  return gemm_problem<Precision>(alpha, operand_of(a), operand_of(b), beta, operand_of(c));
}

template <class Precision, class A, class B, class C>
GemmProblem large_product() {
  return gemm_problem<Precision>(1, large_operand<A>(), large_operand<B>(), 0, large_operand<C>());
}

}  // namespace clgemm::detail
