#pragma once

// The product of two general matrices.

#include <cstddef>
#include <string>
#include <type_traits>
#include <utility>

#include "../epilogue.hpp"
#include "gemm_routine.hpp"

#ifndef CLGEMM_SEPARATE_COMPILATION
#include "../../engines/quantized/product.hpp"
#endif

namespace clgemm {
namespace detail {

/// The views that A and B may be, for elements of type T.
template <class View, class T>
inline constexpr bool can_be_b = is_one_of<EntryOf<View>, Matrix<T>, Packed<T>>;
template <class View, class T>
inline constexpr bool can_be_a = can_be_b<View, T> || std::is_same_v<EntryOf<View>, InPlanes<T>> ||
                                 std::is_same_v<View, Ragged<T>>;

template <class View>
inline constexpr bool is_quantized = std::is_same_v<EntryOf<View>, Quantized>;

/// Quantized weights meet only plain matrices.
template <class Weights, class Other, class Precision, class T = InputOf<Precision>>
inline constexpr bool can_weigh = are_weights<Weights, Precision> &&
                                  (!is_quantized<Weights> ||
                                   is_one_of<EntryOf<Other>, Matrix<T>, Ragged<T>>);

/// The element type that a view must have as an input: its own, if the precision takes that.
template <class View, class Precision, class T = typename ElementsOf<EntryOf<View>>::Type>
using LoadedFrom = std::conditional_t<can_load<Precision, T>, T, InputOf<Precision>>;

template <class A, class B, class Precision, bool FitsB = can_be_b<B, LoadedFrom<B, Precision>>>
inline constexpr bool can_be_inputs = (can_be_a<A, LoadedFrom<A, Precision>> &&
                                       (FitsB || can_weigh<B, A, Precision>)) ||
                                      (FitsB && can_weigh<A, B, Precision>);

/// A ragged A needs a ragged C.
template <class A, class C, class Precision, class T = typename ElementsOf<C>::Type>
inline constexpr bool can_be_output = can_store<Precision, T> &&
                                      (std::is_same_v<A, Ragged<LoadedFrom<A, Precision>>>
                                           ? std::is_same_v<C, Ragged<T>>
                                           : is_rows<C, T>);

}  // namespace detail

/// C = alpha * A * B + beta * C. To transpose or conjugate an operand, pass `transposed(a)` or
/// `adjoint(a)`.
/// @throws ArgumentError unless A is m x k, B is k x n and C is m x n.
template <class Precision, class Params = params::Auto>
class Gemm : public detail::GemmRoutine<
                 Gemm<Precision, Params>, Precision, Params,
                 detail::ProblemList<detail::GemmProblem, detail::GeneralGemmProblem,
                                     detail::QuantizedGemmProblem>,
                 detail::Precisions::all> {
  using Element = detail::InputOf<Precision>;
  using In = Matrix<Element>;
  using Out = Matrix<detail::OutputOf<Precision>>;
  using ScalarArgument = detail::ScalarArgument<Precision>;
  using Scalars = detail::ScalarsOf<Scalar<Precision>>;

  /// The views that each place of a call takes.
  template <class A, class B, class C>
  using Views = std::enable_if_t<
      detail::can_be_inputs<A, B, Precision> && detail::can_be_output<A, C, Precision>, int>;

  /// Those that can be packed.
  template <class View, class T = typename detail::ElementsOf<View>::Type>
  using Packable =
      std::enable_if_t<detail::is_one_of<View, Matrix<T>, Batch<Matrix<T>>> &&
                           (detail::can_load<Precision, T> || detail::are_weights<View, Precision>),
                       T>;
  template <class View, class T = Packable<View>>
  using PackedFrom =
      std::conditional_t<std::is_same_v<View, Matrix<T>>, Packed<T>, Batch<Packed<T>>>;
  template <class View>
  using IfQuantized =
      std::enable_if_t<detail::is_quantized<View> && detail::are_weights<View, Precision>, View>;

 public:
  using Gemm::GemmRoutine::GemmRoutine;
  static constexpr const char* name = "gemm";

  /// With an alpha of zero A and B are not read, and with a beta of zero C is not.
  cl::Event operator()(ScalarArgument alpha, const In& a, const In& b, ScalarArgument beta,
                       const Out& c, const Events& after = {}) const {
    return this->enqueue(detail::gemm_problem<Precision>(alpha, a, b, beta, c), after);
  }

  /// The same, where each of A, B and C is a Matrix or a Batch of them. A and B may also be Packed
  /// or Indexed, and A and C may be InPlanes or Ragged. One input may be Quantized, or beside
  /// floats have 16 bits. Either may hold uint8 in place of int8. In a batch, alpha and beta may
  /// each be a `std::vector`.
  template <class A, class B, class C, Views<A, B, C> = 0>
  cl::Event operator()(const Scalars& alpha, const A& a, const B& b, const Scalars& beta,
                       const C& c, const Events& after = {}) const {
    return this->enqueue(general(alpha, a, b, beta, c, {}), with_packing(after, a, b));
  }

  /// The same, with more done to each result before it is stored.
  template <class A, class B, class C, class P, Views<A, B, C> = 0>
  cl::Event operator()(const Scalars& alpha, const A& a, const B& b, const Scalars& beta,
                       const C& c, const Epilogue<P>& epilogue, const Events& after = {}) const {
    return this->enqueue(
        general(alpha, a, b, beta, c, detail::EpilogueAccess::steps<Precision>(epilogue)),
        with_packing(after, a, b));
  }

  /// Reshapes an input once, for many products with these parameters.
  template <class View>
  PackedFrom<View> pack_a(const View& a, const Events& after = {}) const {
    return pack(a, detail::Role::a, after);
  }
  template <class View>
  PackedFrom<View> pack_b(const View& b, const Events& after = {}) const {
    return pack(b, detail::Role::b, after);
  }

  /// Quantized weights are read as they lie, so these return the view itself.
  template <class View>
  IfQuantized<View> pack_a(const View& a) const {
    return a;
  }
  template <class View>
  IfQuantized<View> pack_b(const View& b) const {
    return b;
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
    return this->scratch_bytes_for(
        general(1, a, b, 0, c, detail::EpilogueAccess::steps<Precision>(epilogue)));
  }

  /// The defines and OpenCL C of the main kernel, as built for large column-major operands.
  std::string source() const {
    return this->source_for(detail::large_product<Precision, In, In, Out>());
  }

 private:
  template <class A, class B, class C>
  static auto general(const Scalars& alpha, const A& a, const B& b, const Scalars& beta, const C& c,
                      const detail::EpilogueSteps& steps) {
    detail::GeneralGemmProblem problem{
        detail::gemm_problem<Precision>(alpha.shared, a, b, beta.shared, c),
        alpha,
        beta,
        steps,
        {detail::list_of(a), detail::list_of(b), detail::list_of(c)}};
    if constexpr (detail::is_quantized<A> || detail::is_quantized<B>) {
      return detail::QuantizedGemmProblem{std::move(problem)};
    } else {
      return problem;
    }
  }

  /// A packed operand is waited for too.
  template <class A, class B>
  static Events with_packing(Events after, const A& a, const B& b) {
    const auto add = [&](const auto& x) {
      using View = std::decay_t<decltype(x)>;
      if constexpr (std::is_same_v<View, Packed<typename detail::ElementsOf<View>::Type>>)
        after.push_back(x.ready());
    };
    add(detail::entry_of(a));
    add(detail::entry_of(b));
    return after;
  }

  template <class View, class T = Packable<View>>
  PackedFrom<View> pack(const View& x, detail::Role role, const Events& after) const {
    const detail::Operand source = detail::operand_of(x);
    auto [buffer, ready, layout, spacing] = detail::pack_operand(this->call(after), source, role);
    auto packed = detail::PackedAccess::make<T>(role, cl::Buffer(buffer), source.rows, source.cols,
                                                layout, cl::Event(ready));
    if constexpr (std::is_same_v<View, Matrix<T>>) {
      return packed;
    } else {
      return detail::BatchAccess::make(std::move(packed), std::move(spacing));
    }
  }
};

}  // namespace clgemm
