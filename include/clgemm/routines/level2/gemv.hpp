#pragma once

// The products of a matrix and a vector, by the matrix's storage and structure. With an alpha of
// zero A and x are not read, and with a beta of zero y is not.

#include <cstddef>
#include <string>
#include <type_traits>

#include "../../params/level2.hpp"
#include "../epilogue.hpp"
#include "../level3/gemm_routine.hpp"

#ifndef CLGEMM_SEPARATE_COMPILATION
#include "../../engines/level2/gemv.hpp"
#include "../../engines/level2/general_gemv.hpp"
#endif

namespace clgemm {
namespace detail {

template <class A, class X, class Y>
GemvProblem gemv_problem(AnyScalar alpha, const A& a, const X& x, AnyScalar beta, const Y& y) {
  return {alpha, structured_operand_of(a), operand_of(x), beta, operand_of(y)};
}

template <class Self, class Precision, class Params, class A, Precisions Also = Precisions::plain,
          class... Problems>
class GemvRoutine
    : public Routine<Self, Precision, Params, ParamsList<params::Gemv>,
                     ProblemList<GemvProblem, Batched<GemvProblem>, Problems...>, Also> {
 public:
  using GemvRoutine::Routine::Routine;

  /// The scratch memory that this product takes at full speed; see `with_scratch`.
  std::size_t scratch_bytes(const A& a, const Vector<InputOf<Precision>>& x,
                            const Vector<OutputOf<Precision>>& y) const {
    return this->scratch_bytes_for(gemv_problem(1, a, x, 0, y));
  }

  /// The defines and OpenCL C of the main kernel, as built for a large column-major A.
  std::string source() const {
    constexpr Arithmetic arithmetic = arithmetic_of<Precision>;
    return this->source_for(GemvProblem{1,
                                        made_up<A>(large_size),
                                        {nullptr, arithmetic.input, large_size},
                                        0,
                                        {nullptr, arithmetic.output, large_size}});
  }
};

}  // namespace detail

/// y = alpha * A * x + beta * y, for a general A.
/// @throws ArgumentError unless A is m x n, x has n elements and y has m.
template <class T, class Params = params::Auto>
class Gemv : public detail::GemvRoutine<Gemv<T, Params>, T, Params, Matrix<detail::InputOf<T>>,
                                        detail::Precisions::mixed, detail::GeneralGemvProblem> {
  using In = detail::InputOf<T>;
  using Out = detail::OutputOf<T>;
  using ScalarArgument = detail::ScalarArgument<T>;
  using Scalars = detail::ScalarsOf<Scalar<T>>;
  using Matrices = detail::OneOrBatch<Matrix<In>>;
  using Vectors = detail::OneOrBatch<Vector<In>>;

  /// The views that each place of a call takes.
  template <class A, class Entry = detail::EntryOf<A>>
  static constexpr bool takes_matrix = std::is_same_v<Entry, Matrix<In>> ||
                                       (detail::are_weights<A, T> &&
                                        !detail::is_one_of<Entry, Packed<half>, Packed<bfloat16>>);
  template <class Y, class Element = typename detail::ElementsOf<Y>::Type>
  static constexpr bool takes_result =
      (detail::is_one_of<Y, Vector<Element>, Batch<Vector<Element>>> &&
       detail::can_store<T, Element>);
  template <class A, class X, class Y>
  static constexpr bool takes = (takes_matrix<A> &&
                                 std::is_same_v<detail::EntryOf<X>, Vector<In>> && takes_result<Y>);
  template <class A, class X, class Y>
  using Views = std::enable_if_t<takes<A, X, Y>, int>;
  template <class A, class X, class Y>
  using OtherViews = std::enable_if_t<takes<A, X, Y> && !(std::is_convertible_v<A, Matrices> &&
                                                          std::is_convertible_v<X, Vectors>),
                                      int>;

 public:
  using Gemv::GemvRoutine::GemvRoutine;
  static constexpr const char* name = "gemv";

  cl::Event operator()(ScalarArgument alpha, const Matrix<In>& a, const Vector<In>& x,
                       ScalarArgument beta, const Vector<Out>& y, const Events& after = {}) const {
    return this->enqueue(detail::gemv_problem(alpha, a, x, beta, y), after);
  }

  /// The same for each entry of y. A and x may be batches, and each scalar a `std::vector`.
  cl::Event operator()(const Scalars& alpha, const Matrices& a, const Vectors& x,
                       const Scalars& beta, const Batch<Vector<Out>>& y,
                       const Events& after = {}) const {
    return this->enqueue(batched(alpha, a, x, beta, y), after);
  }

  /// The same, where A is Quantized, or beside floats has 16 bits, or where A or x is Indexed.
  template <class A, class X, class Y, OtherViews<A, X, Y> = 0>
  cl::Event operator()(const Scalars& alpha, const A& a, const X& x, const Scalars& beta,
                       const Y& y, const Events& after = {}) const {
    return this->enqueue(general(alpha, a, x, beta, y, {}), after);
  }

  /// Any of those, with more done to each result before it is stored. There y is one column.
  template <class A, class X, class Y, class P, Views<A, X, Y> = 0>
  cl::Event operator()(const Scalars& alpha, const A& a, const X& x, const Scalars& beta,
                       const Y& y, const Epilogue<P>& epilogue, const Events& after = {}) const {
    return this->enqueue(general(alpha, a, x, beta, y, detail::EpilogueAccess::steps<T>(epilogue)),
                         after);
  }

  using Gemv::GemvRoutine::scratch_bytes;
  std::size_t scratch_bytes(const Matrices& a, const Vectors& x,
                            const Batch<Vector<Out>>& y) const {
    return this->scratch_bytes_for(batched(1, a, x, 0, y));
  }
  template <class A, class X, class Y, OtherViews<A, X, Y> = 0>
  std::size_t scratch_bytes(const A& a, const X& x, const Y& y) const {
    return this->scratch_bytes_for(general(1, a, x, 0, y, {}));
  }
  template <class A, class X, class Y, class P, Views<A, X, Y> = 0>
  std::size_t scratch_bytes(const A& a, const X& x, const Y& y, const Epilogue<P>& epilogue) const {
    return this->scratch_bytes_for(
        general(1, a, x, 0, y, detail::EpilogueAccess::steps<T>(epilogue)));
  }

 private:
  template <class A, class X, class Y>
  static detail::GeneralGemvProblem general(const Scalars& alpha, const A& a, const X& x,
                                            const Scalars& beta, const Y& y,
                                            const detail::EpilogueSteps& steps) {
    static_assert(
        std::is_same_v<Params, params::Auto>,
        "clgemm: Gemv takes an epilogue, indices and narrower weights only with params::Auto");
    detail::GemmProblem product =
        detail::gemm_problem<T>(alpha.shared, detail::operand_of(a), {}, beta.shared, {});
    product.b.batch = detail::layout_of(x);
    product.c.batch = detail::layout_of(y);
    return {{{product, alpha, beta, steps, {detail::list_of(a), detail::list_of(x)}}},
            detail::operand_of(detail::entry_of(x)),
            detail::operand_of(detail::entry_of(y))};
  }

  static detail::Batched<detail::GemvProblem> batched(const Scalars& alpha, const Matrices& a,
                                                      const Vectors& x, const Scalars& beta,
                                                      const detail::OneOrBatch<Vector<Out>>& y) {
    return {detail::gemv_problem(alpha.shared, a.view, x.view, beta.shared, y.view),
            {a.layout, x.layout, y.layout},
            &alpha,
            &beta};
  }
};

/// y = alpha * A * x + beta * y, for a general band.
/// @throws ArgumentError unless A is m x n, x has n elements and y has m.
template <class T, class Params = params::Auto>
class Gbmv : public detail::GemvRoutine<Gbmv<T, Params>, T, Params, Banded<T>> {
 public:
  using Gbmv::GemvRoutine::GemvRoutine;
  static constexpr const char* name = "gbmv";

  cl::Event operator()(Scalar<T> alpha, const Banded<T>& a, const Vector<T>& x, Scalar<T> beta,
                       const Vector<T>& y, const Events& after = {}) const {
    return this->enqueue(detail::gemv_problem(alpha, a, x, beta, y), after);
  }
};

/// y = alpha * A * x + beta * y, for a symmetric A. Only its stored triangle is read.
/// @throws ArgumentError unless A is n x n, and x and y have n elements.
template <class T, class Params = params::Auto>
class Symv : public detail::GemvRoutine<Symv<T, Params>, T, Params, Symmetric<T>> {
 public:
  using Symv::GemvRoutine::GemvRoutine;
  static constexpr const char* name = "symv";

  cl::Event operator()(Scalar<T> alpha, const Symmetric<T>& a, const Vector<T>& x, Scalar<T> beta,
                       const Vector<T>& y, const Events& after = {}) const {
    return this->enqueue(detail::gemv_problem(alpha, a, x, beta, y), after);
  }
};

/// y = alpha * A * x + beta * y, for a symmetric band.
/// @throws ArgumentError unless A is n x n, and x and y have n elements.
template <class T, class Params = params::Auto>
class Sbmv : public detail::GemvRoutine<Sbmv<T, Params>, T, Params, SymmetricBanded<T>> {
 public:
  using Sbmv::GemvRoutine::GemvRoutine;
  static constexpr const char* name = "sbmv";

  cl::Event operator()(Scalar<T> alpha, const SymmetricBanded<T>& a, const Vector<T>& x,
                       Scalar<T> beta, const Vector<T>& y, const Events& after = {}) const {
    return this->enqueue(detail::gemv_problem(alpha, a, x, beta, y), after);
  }
};

/// y = alpha * A * x + beta * y, for a packed symmetric A.
/// @throws ArgumentError unless A is n x n, and x and y have n elements.
template <class T, class Params = params::Auto>
class Spmv : public detail::GemvRoutine<Spmv<T, Params>, T, Params, SymmetricPacked<T>> {
 public:
  using Spmv::GemvRoutine::GemvRoutine;
  static constexpr const char* name = "spmv";

  cl::Event operator()(Scalar<T> alpha, const SymmetricPacked<T>& a, const Vector<T>& x,
                       Scalar<T> beta, const Vector<T>& y, const Events& after = {}) const {
    return this->enqueue(detail::gemv_problem(alpha, a, x, beta, y), after);
  }
};

/// y = alpha * A * x + beta * y, for a Hermitian A. Only its stored triangle is read.
/// @throws ArgumentError unless A is n x n, and x and y have n elements.
template <class T, class Params = params::Auto>
class Hemv : public detail::GemvRoutine<Hemv<T, Params>, T, Params, Hermitian<T>> {
 public:
  using Hemv::GemvRoutine::GemvRoutine;
  static constexpr const char* name = "hemv";

  cl::Event operator()(Scalar<T> alpha, const Hermitian<T>& a, const Vector<T>& x, Scalar<T> beta,
                       const Vector<T>& y, const Events& after = {}) const {
    return this->enqueue(detail::gemv_problem(alpha, a, x, beta, y), after);
  }
};

/// y = alpha * A * x + beta * y, for a Hermitian band.
/// @throws ArgumentError unless A is n x n, and x and y have n elements.
template <class T, class Params = params::Auto>
class Hbmv : public detail::GemvRoutine<Hbmv<T, Params>, T, Params, HermitianBanded<T>> {
 public:
  using Hbmv::GemvRoutine::GemvRoutine;
  static constexpr const char* name = "hbmv";

  cl::Event operator()(Scalar<T> alpha, const HermitianBanded<T>& a, const Vector<T>& x,
                       Scalar<T> beta, const Vector<T>& y, const Events& after = {}) const {
    return this->enqueue(detail::gemv_problem(alpha, a, x, beta, y), after);
  }
};

/// y = alpha * A * x + beta * y, for a packed Hermitian A.
/// @throws ArgumentError unless A is n x n, and x and y have n elements.
template <class T, class Params = params::Auto>
class Hpmv : public detail::GemvRoutine<Hpmv<T, Params>, T, Params, HermitianPacked<T>> {
 public:
  using Hpmv::GemvRoutine::GemvRoutine;
  static constexpr const char* name = "hpmv";

  cl::Event operator()(Scalar<T> alpha, const HermitianPacked<T>& a, const Vector<T>& x,
                       Scalar<T> beta, const Vector<T>& y, const Events& after = {}) const {
    return this->enqueue(detail::gemv_problem(alpha, a, x, beta, y), after);
  }
};

}  // namespace clgemm
