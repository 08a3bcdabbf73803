#pragma once

// The products x = A * x and the solves x = inverse(A) * x, for a triangular A.

#include <cstddef>
#include <string>

#include "../../core/structured.hpp"
#include "../../engines/level2/product.hpp"
#include "../../engines/level2/solve.hpp"
#include "../planned_routine.hpp"

namespace clgemm {
namespace detail {

template <class Self, class T, class Params, class A, class Plan>
class InPlace : public PlannedRoutine<Self, Plan, T, Params> {
 public:
  using InPlace::PlannedRoutine::PlannedRoutine;

  /// Overwrites x after the given events, and returns an event for all of the work.
  cl::Event operator()(const A& a, const Vector<T>& x, const Events& after = {}) const {
    return this->enqueue(on(matrix_operand_of(a), operand_of(x)), after);
  }

  /// The scratch memory that this call takes at full speed; see `with_scratch`.
  std::size_t scratch_bytes(const A& a, const Vector<T>& x) const {
    return this->scratch_bytes_for(on(matrix_operand_of(a), operand_of(x)));
  }

  /// The defines and OpenCL C of the main kernel, as built for a large column-major A.
  std::string source() const {
    return this->source_for(on(made_up<A>(large_size), {nullptr, format_of<T>(), large_size}));
  }

 private:
  static ProductProblem on(const MatrixOperand& a, const VectorOperand& x) {
    return {1, a, x, 0, x};
  }
};

}  // namespace detail

/// x = A * x.
template <class T, class Params = params::Auto>
class Trmv
    : public detail::InPlace<Trmv<T, Params>, T, Params, Triangular<T>, detail::ProductPlan> {
 public:
  using Trmv::InPlace::InPlace;

 private:
  friend detail::Routine<Trmv>;
  static constexpr const char* name = "trmv";
};

/// x = A * x, for a band.
template <class T, class Params = params::Auto>
class Tbmv
    : public detail::InPlace<Tbmv<T, Params>, T, Params, TriangularBanded<T>, detail::ProductPlan> {
 public:
  using Tbmv::InPlace::InPlace;

 private:
  friend detail::Routine<Tbmv>;
  static constexpr const char* name = "tbmv";
};

/// x = A * x, for a packed triangle.
template <class T, class Params = params::Auto>
class Tpmv
    : public detail::InPlace<Tpmv<T, Params>, T, Params, TriangularPacked<T>, detail::ProductPlan> {
 public:
  using Tpmv::InPlace::InPlace;

 private:
  friend detail::Routine<Tpmv>;
  static constexpr const char* name = "tpmv";
};

/// Solves A * z = x, and leaves z in x. It does not test the diagonal for zeros.
template <class T, class Params = params::Auto>
class Trsv : public detail::InPlace<Trsv<T, Params>, T, Params, Triangular<T>, detail::SolvePlan> {
 public:
  using Trsv::InPlace::InPlace;

 private:
  friend detail::Routine<Trsv>;
  static constexpr const char* name = "trsv";
};

/// The same for a band.
template <class T, class Params = params::Auto>
class Tbsv
    : public detail::InPlace<Tbsv<T, Params>, T, Params, TriangularBanded<T>, detail::SolvePlan> {
 public:
  using Tbsv::InPlace::InPlace;

 private:
  friend detail::Routine<Tbsv>;
  static constexpr const char* name = "tbsv";
};

/// The same for a packed triangle.
template <class T, class Params = params::Auto>
class Tpsv
    : public detail::InPlace<Tpsv<T, Params>, T, Params, TriangularPacked<T>, detail::SolvePlan> {
 public:
  using Tpsv::InPlace::InPlace;

 private:
  friend detail::Routine<Tpsv>;
  static constexpr const char* name = "tpsv";
};

}  // namespace clgemm
