#pragma once

// Copies of matrices that scale, transpose or convert on the way.

#include <string>

#include "../../core/matrix.hpp"
#include "../../core/vector.hpp"
#include "../../engines/level3/copy.hpp"
#include "../planned_routine.hpp"

namespace clgemm {

/// B = alpha * A. Transposing and conjugating are views, and A may have another precision.
template <class T, class Params = params::Auto>
class Omatcopy : public detail::PlannedRoutine<Omatcopy<T, Params>, detail::CopyPlan, T, Params> {
 public:
  using Omatcopy::PlannedRoutine::PlannedRoutine;

  /// Enqueues the copy after the given events. With an alpha of zero, A is not read.
  template <class From>
  cl::Event operator()(Scalar<T> alpha, const Matrix<From>& a, const Matrix<T>& b,
                       const Events& after = {}) const {
    static_assert(detail::is_real<From> == detail::is_real<T>,
                  "clgemm: Omatcopy does not convert between real and complex numbers");
    return this->enqueue({alpha, detail::operand_of(a), detail::operand_of(b)}, after);
  }

  /// The defines and OpenCL C of the kernel, as built to transpose a large matrix of T.
  std::string source() const {
    const detail::Operand b = detail::large_operand<Matrix<T>>();
    return this->source_for({1, b.transposed(), b});
  }

 private:
  friend detail::Routine<Omatcopy>;
  static constexpr const char* name = "omatcopy";
};

/// Multiplies by a diagonal matrix, which is given as a vector.
template <class T, class Params = params::Auto>
class Dgmm : public detail::PlannedRoutine<Dgmm<T, Params>, detail::CopyPlan, T, Params> {
 public:
  using Dgmm::PlannedRoutine::PlannedRoutine;

  /// Enqueues C = diag(x) * A after the given events.
  cl::Event operator()(const Vector<T>& x, const Matrix<T>& a, const Matrix<T>& c,
                       const Events& after = {}) const {
    return this->enqueue(scaling(detail::Scales::rows, x, a, c), after);
  }

  /// The same for C = A * diag(x).
  cl::Event operator()(const Matrix<T>& a, const Vector<T>& x, const Matrix<T>& c,
                       const Events& after = {}) const {
    return this->enqueue(scaling(detail::Scales::columns, x, a, c), after);
  }

  /// The defines and OpenCL C of the kernel, as built to scale a large column-major matrix's rows.
  std::string source() const {
    const detail::Operand a = detail::large_operand<Matrix<T>>();
    return this->source_for({1, a, a, detail::Scales::rows});
  }

 private:
  friend detail::Routine<Dgmm>;
  static constexpr const char* name = "dgmm";

  static detail::CopyProblem scaling(detail::Scales scales, const Vector<T>& x, const Matrix<T>& a,
                                     const Matrix<T>& c) {
    return {1, detail::operand_of(a), detail::operand_of(c), scales, detail::operand_of(x)};
  }
};

}  // namespace clgemm
