#pragma once

// Products of which only one triangle is computed.

#include <cstddef>
#include <string>
#include <type_traits>

#include "../../core/structured.hpp"
#include "../../engines/level3/triangle_update.hpp"
#include "gemm_routine.hpp"

namespace clgemm {
namespace detail {

/// A scalar that keeps a matrix of that structure what it is.
template <class Precision, Structure Shaped>
using Keeping =
    std::conditional_t<Shaped == Structure::hermitian, Real<Precision>, Factor<Precision>>;

template <class Self, class Precision, class Params, Structure Shaped>
class RankK : public GemmRoutine<Self, TriangleUpdatePlan, Precision, Params, takes_with<Shaped>> {
  using A = Matrix<InputOf<Precision>>;
  using C = Structured<OutputOf<Precision>, Scheme::dense, Shaped>;
  using Factor = Keeping<Precision, Shaped>;

 public:
  using RankK::GemmRoutine::GemmRoutine;

  /// Enqueues the update after the given events, and returns an event for all of it.
  cl::Event operator()(Factor alpha, const A& a, Factor beta, const C& c,
                       const Events& after = {}) const {
    return this->enqueue(TriangleUpdate::rank_k(this->product(alpha, a, a, beta, c)), after);
  }

  /// The scratch memory that this update takes at full speed; see `with_scratch`.
  std::size_t scratch_bytes(const A& a, const C& c) const {
    return this->scratch_bytes_for(TriangleUpdate::rank_k(this->product(1, a, a, 0, c)));
  }

  /// The defines and OpenCL C of the main kernel, as built for large column-major operands.
  std::string source() const {
    return this->source_for(TriangleUpdate::rank_k(this->template large_product<A, A, C>()));
  }
};

/// With a triangular C it is one product, and otherwise two.
template <class Self, class Precision, class Params, Structure Shaped>
class TwoFactors
    : public GemmRoutine<Self, TriangleUpdatePlan, Precision, Params, takes_with<Shaped>> {
  using A = Matrix<InputOf<Precision>>;
  using C = Structured<OutputOf<Precision>, Scheme::dense, Shaped>;

 public:
  using TwoFactors::GemmRoutine::GemmRoutine;

  /// Enqueues the update after the given events, and returns an event for all of it.
  cl::Event operator()(Factor<Precision> alpha, const A& a, const A& b,
                       Keeping<Precision, Shaped> beta, const C& c,
                       const Events& after = {}) const {
    return this->enqueue(update(this->product(alpha, a, b, beta, c)), after);
  }

  /// The scratch memory that this update takes at full speed; see `with_scratch`.
  std::size_t scratch_bytes(const A& a, const A& b, const C& c) const {
    return this->scratch_bytes_for(update(this->product(1, a, b, 0, c)));
  }

  /// The defines and OpenCL C of the main kernel, as built for large column-major operands.
  std::string source() const {
    return this->source_for(update(this->template large_product<A, A, C>()));
  }

 private:
  static TriangleUpdate update(const GemmProblem& product) {
    return Shaped == Structure::triangular ? TriangleUpdate{product}
                                           : TriangleUpdate::rank_2k(product);
  }
};

}  // namespace detail

/// One triangle of C = alpha * A * B + beta * C.
template <class Precision, class Params = params::Auto>
class Gemmt : public detail::TwoFactors<Gemmt<Precision, Params>, Precision, Params,
                                        detail::Structure::triangular> {
 public:
  using Gemmt::TwoFactors::TwoFactors;

 private:
  friend detail::Routine<Gemmt>;
  static constexpr const char* name = "gemmt";
};

/// C = alpha * A * A' + beta * C, for a symmetric C.
template <class Precision, class Params = params::Auto>
class Syrk : public detail::RankK<Syrk<Precision, Params>, Precision, Params,
                                  detail::Structure::symmetric> {
 public:
  using Syrk::RankK::RankK;

 private:
  friend detail::Routine<Syrk>;
  static constexpr const char* name = "syrk";
};

/// C = alpha * A * adjoint(A) + beta * C, for a Hermitian C, and a real alpha and beta.
template <class T, class Params = params::Auto>
class Herk : public detail::RankK<Herk<T, Params>, T, Params, detail::Structure::hermitian> {
 public:
  using Herk::RankK::RankK;

 private:
  friend detail::Routine<Herk>;
  static constexpr const char* name = "herk";
};

/// C = alpha * A * B' + alpha * B * A' + beta * C, for a symmetric C.
template <class Precision, class Params = params::Auto>
class Syr2k : public detail::TwoFactors<Syr2k<Precision, Params>, Precision, Params,
                                        detail::Structure::symmetric> {
 public:
  using Syr2k::TwoFactors::TwoFactors;

 private:
  friend detail::Routine<Syr2k>;
  static constexpr const char* name = "syr2k";
};

/// C = alpha * A * adjoint(B) + conj(alpha) * B * adjoint(A) + beta * C, for a Hermitian C and a
/// real beta.
template <class T, class Params = params::Auto>
class Her2k : public detail::TwoFactors<Her2k<T, Params>, T, Params, detail::Structure::hermitian> {
 public:
  using Her2k::TwoFactors::TwoFactors;

 private:
  friend detail::Routine<Her2k>;
  static constexpr const char* name = "her2k";
};

}  // namespace clgemm
