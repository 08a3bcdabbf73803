#pragma once

// The product of two general matrices.

#include <cstddef>
#include <string>
#include <type_traits>

#include "../epilogue.hpp"
#include "gemm_routine.hpp"

#ifndef CLGEMM_SEPARATE_COMPILATION
#include "../../engines/gemm/general.hpp"
#endif

namespace clgemm {
namespace detail {

/// The views that A and B may be, for elements of type T.
template <class View, class T>
inline constexpr bool can_be_a = is_rows<View, T> || std::is_same_v<View, Packed<T>>;
template <class View, class T>
inline constexpr bool can_be_b = is_one_of<View, Matrix<T>, Batch<Matrix<T>>, Packed<T>>;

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

}  // namespace detail

/// C = alpha * A * B + beta * C. To transpose or conjugate an operand, pass `transposed(a)` or
/// `adjoint(a)`.
/// @throws ArgumentError unless A is m x k, B is k x n and C is m x n.
template <class Precision, class Params = params::Auto>
class Gemm : public detail::GemmRoutine<
                 Gemm<Precision, Params>, Precision, Params,
                 detail::ProblemList<detail::GemmProblem, detail::GeneralGemmProblem>,
                 detail::Precisions::all> {
  using Element = detail::InputOf<Precision>;
  using In = Matrix<Element>;
  using Out = Matrix<detail::OutputOf<Precision>>;
  using ScalarArgument = detail::ScalarArgument<Precision>;
  using Scalars = detail::ScalarsOf<Scalar<Precision>>;

  /// The views that each place of a call takes.
  template <class A, class B, class C, class T = typename detail::ElementsOf<C>::Type>
  using Views = std::enable_if_t<detail::can_be_a<A, Element> && detail::can_be_b<B, Element> &&
                                     detail::is_rows<C, T> && detail::can_store<Precision, T>,
                                 int>;

 public:
  using Gemm::GemmRoutine::GemmRoutine;
  static constexpr const char* name = "gemm";

  /// With an alpha of zero A and B are not read, and with a beta of zero C is not.
  cl::Event operator()(ScalarArgument alpha, const In& a, const In& b, ScalarArgument beta,
                       const Out& c, const Events& after = {}) const {
    return this->enqueue(detail::gemm_problem<Precision>(alpha, a, b, beta, c), after);
  }

  /// The same, where each of A, B and C is a Matrix or a Batch of them. A and B may also be Packed,
  /// and A and C may be InPlanes. In a batch, alpha and beta may each be a `std::vector`.
  template <class A, class B, class C, Views<A, B, C> = 0>
  cl::Event operator()(const Scalars& alpha, const A& a, const B& b, const Scalars& beta,
                       const C& c, const Events& after = {}) const {
    return this->enqueue(general(alpha, a, b, beta, c, {}), with_packing(after, a, b));
  }

  /// The same, with more done to each result before it is stored.
  template <class A, class B, class C, class P, Views<A, B, C> = 0>
  cl::Event operator()(const Scalars& alpha, const A& a, const B& b, const Scalars& beta,
                       const C& c, const Epilogue<P>& epilogue, const Events& after = {}) const {
    return this->enqueue(general(alpha, a, b, beta, c, steps_of(epilogue)),
                         with_packing(after, a, b));
  }

  /// Reshapes an input once, for many products with these parameters.
  Packed<Element> pack_a(const In& a, const Events& after = {}) const {
    return pack(a, detail::Role::a, after);
  }
  Packed<Element> pack_b(const In& b, const Events& after = {}) const {
    return pack(b, detail::Role::b, after);
  }

  /// The scratch memory that this product takes at full speed; see `with_scratch`.
  std::size_t scratch_bytes(const In& a, const In& b, const Out& c) const {
    return this->scratch_bytes_for(detail::gemm_problem<Precision>(1, a, b, 0, c));
  }
  template <class A, class B, class C, Views<A, B, C> = 0>
  std::size_t scratch_bytes(const A& a, const B& b, const C& c) const {
    return this->scratch_bytes_for(general(1, a, b, 0, c, {}));
  }
  template <class A, class B, class C, class P, Views<A, B, C> = 0>
  std::size_t scratch_bytes(const A& a, const B& b, const C& c, const Epilogue<P>& epilogue) const {
    return this->scratch_bytes_for(general(1, a, b, 0, c, steps_of(epilogue)));
  }

  /// The defines and OpenCL C of the main kernel, as built for large column-major operands.
  std::string source() const {
    return this->source_for(detail::large_product<Precision, In, In, Out>());
  }

 private:
  template <class P>
  static const detail::EpilogueSteps& steps_of(const Epilogue<P>& epilogue) {
    static_assert(std::is_same_v<P, Precision>,
                  "clgemm: the epilogue has another precision; give it the routine's");
    return epilogue.steps_;
  }

  template <class A, class B, class C>
  static detail::GeneralGemmProblem general(const Scalars& alpha, const A& a, const B& b,
                                            const Scalars& beta, const C& c,
                                            const detail::EpilogueSteps& steps) {
    return {detail::gemm_problem<Precision>(alpha.shared, a, b, beta.shared, c), alpha, beta,
            steps};
  }

  /// A packed operand is waited for too.
  template <class A, class B>
  static Events with_packing(Events after, [[maybe_unused]] const A& a,
                             [[maybe_unused]] const B& b) {
    if constexpr (std::is_same_v<A, Packed<Element>>) after.push_back(a.ready());
    if constexpr (std::is_same_v<B, Packed<Element>>) after.push_back(b.ready());
    return after;
  }

  Packed<Element> pack(const In& x, detail::Role role, const Events& after) const {
    auto [buffer, ready, layout] =
        detail::pack_operand(this->call(after), detail::operand_of(x), role);
    return detail::PackedAccess::make<Element>(role, cl::Buffer(buffer), x.rows(), x.cols(), layout,
                                               cl::Event(ready));
  }
};

}  // namespace clgemm
