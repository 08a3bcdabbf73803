#pragma once

// Products and solves with a triangular matrix on either side, in place.

#include <cstddef>
#include <string>

#include "../../core/structured.hpp"
#include "../../engines/level3/triangular.hpp"
#include "gemm_routine.hpp"

namespace clgemm {
namespace detail {

template <class Self, class Precision, class Params, bool Solves>
class ByTriangle
    : public GemmRoutine<Self, TriangularPlan<Solves>, Precision, Params, Takes::products> {
  using A = Triangular<InputOf<Precision>>;
  using B = Matrix<InputOf<Precision>>;

 public:
  using ByTriangle::GemmRoutine::GemmRoutine;

  /// With A on the left. Overwrites B after the given events, and returns an event for all the
  /// work.
  cl::Event operator()(Scalar<Precision> alpha, const A& a, const B& b,
                       const Events& after = {}) const {
    return this->enqueue({this->product(alpha, a, b, 0, b)}, after);
  }

  /// With A on the right.
  cl::Event operator()(Scalar<Precision> alpha, const B& b, const A& a,
                       const Events& after = {}) const {
    return this->enqueue({this->product(alpha, b, a, 0, b)}, after);
  }

  /// The scratch memory that this call takes at full speed; see `with_scratch`.
  std::size_t scratch_bytes(const A& a, const B& b) const {
    return this->scratch_bytes_for({this->product(1, a, b, 0, b)});
  }

  std::size_t scratch_bytes(const B& b, const A& a) const {
    return this->scratch_bytes_for({this->product(1, b, a, 0, b)});
  }

  /// The defines and OpenCL C of the main kernel, as built for large column-major operands.
  std::string source() const { return this->source_for({this->template large_product<A, B, B>()}); }
};

}  // namespace detail

/// B = alpha * A * B, or B = alpha * B * A.
template <class Precision, class Params = params::Auto>
class Trmm : public detail::ByTriangle<Trmm<Precision, Params>, Precision, Params, false> {
 public:
  using Trmm::ByTriangle::ByTriangle;

 private:
  friend detail::Routine<Trmm>;
  static constexpr const char* name = "trmm";
};

/// Solves A * X = alpha * B, or X * A = alpha * B, and leaves X in B. It does not test the diagonal
/// for zeros.
template <class Precision, class Params = params::Auto>
class Trsm : public detail::ByTriangle<Trsm<Precision, Params>, Precision, Params, true> {
 public:
  using Trsm::ByTriangle::ByTriangle;

 private:
  friend detail::Routine<Trsm>;
  static constexpr const char* name = "trsm";
};

}  // namespace clgemm
