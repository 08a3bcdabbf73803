#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "../../engines/lapack/problems.hpp"
#include "../../params/gemm_matrix_units.hpp"
#include "../../params/lapack.hpp"
#include "../routine.hpp"

#ifndef CLGEMM_SEPARATE_COMPILATION
#include "../../engines/lapack/shrink.hpp"
#endif

namespace clgemm::detail {

/// `Self::on` turns a call's operands into its problem, and `Self::large` gives one without
/// buffers.
template <class Self, class T, class Params, class Problem, class... Bases>
class LapackRoutine : public Routine<Self, T, Params, ParamsList<Bases...>, ProblemList<Problem>> {
  static_assert(!arithmetic_of<T>.input.is_16_bit(),
                "clgemm: LAPACK's routines take float, double and their complex types");

 public:
  using LapackRoutine::Routine::Routine;

  /// The scratch memory that a call on these operands takes at full speed; see `with_scratch`.
  template <class... Operands>
  std::size_t scratch_bytes(const Operands&... operands) const {
    return this->scratch_bytes_for(Self::on(operands...));
  }

  /// The defines and OpenCL C of the main kernel, as built for large column-major operands. That of
  /// a factorisation takes its panels, and that of a solve is GEMM's.
  std::string source() const { return this->source_for(Self::large()); }

 protected:
  static const GemmFamilies* families() {
    return &gemm_families<has_matrix_instructions(arithmetic_of<T>)>();
  }

  static Operand large_matrix() { return large_operand<Matrix<T>>(); }

  template <class Element = std::int32_t>
  static VectorOperand large_vector() {
    return {nullptr, format_of<Element>(), large_matrix().rows};
  }
};

}  // namespace clgemm::detail
