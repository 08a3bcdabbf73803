#pragma once

// Products with a symmetric or Hermitian matrix, on either side.

#include <cstddef>
#include <string>

#include "../../core/structured.hpp"
#include "../../engines/level3/mirrored_product.hpp"
#include "gemm_routine.hpp"

namespace clgemm {
namespace detail {

template <class Self, class Precision, class Params, Structure Shaped>
class MirroredProduct
    : public GemmRoutine<Self, MirroredPlan, Precision, Params, takes_with<Shaped>> {
  using A = Structured<InputOf<Precision>, Scheme::dense, Shaped>;
  using B = Matrix<InputOf<Precision>>;
  using C = Matrix<OutputOf<Precision>>;

 public:
  using MirroredProduct::GemmRoutine::GemmRoutine;

  /// Enqueues C = alpha * A * B + beta * C after the given events, and returns an event for all of
  /// it.
  cl::Event operator()(Factor<Precision> alpha, const A& a, const B& b, Factor<Precision> beta,
                       const C& c, const Events& after = {}) const {
    return this->enqueue({this->product(alpha, a, b, beta, c)}, after);
  }

  /// The same for C = alpha * B * A + beta * C.
  cl::Event operator()(Factor<Precision> alpha, const B& b, const A& a, Factor<Precision> beta,
                       const C& c, const Events& after = {}) const {
    return this->enqueue({this->product(alpha, b, a, beta, c)}, after);
  }

  /// The scratch memory that this product takes at full speed; see `with_scratch`.
  std::size_t scratch_bytes(const A& a, const B& b, const C& c) const {
    return this->scratch_bytes_for({this->product(1, a, b, 0, c)});
  }

  std::size_t scratch_bytes(const B& b, const A& a, const C& c) const {
    return this->scratch_bytes_for({this->product(1, b, a, 0, c)});
  }

  /// The defines and OpenCL C of the main kernel, as built for large column-major operands.
  std::string source() const { return this->source_for({this->template large_product<A, B, C>()}); }
};

}  // namespace detail

/// C = alpha * A * B + beta * C, or the same with B * A, for a symmetric A.
template <class Precision, class Params = params::Auto>
class Symm : public detail::MirroredProduct<Symm<Precision, Params>, Precision, Params,
                                            detail::Structure::symmetric> {
 public:
  using Symm::MirroredProduct::MirroredProduct;

 private:
  friend detail::Routine<Symm>;
  static constexpr const char* name = "symm";
};

/// The same for a Hermitian A.
template <class T, class Params = params::Auto>
class Hemm
    : public detail::MirroredProduct<Hemm<T, Params>, T, Params, detail::Structure::hermitian> {
 public:
  using Hemm::MirroredProduct::MirroredProduct;

 private:
  friend detail::Routine<Hemm>;
  static constexpr const char* name = "hemm";
};

}  // namespace clgemm
