#pragma once

// Products and solves with a triangular matrix, which overwrite x. The solves do not test the
// diagonal for zeros.

#include <cstddef>
#include <string>
#include <type_traits>

#include "../../params/level2.hpp"
#include "../routine.hpp"

#ifndef CLGEMM_SEPARATE_COMPILATION
#include "../../engines/level2/trsv.hpp"
#endif

namespace clgemm {
namespace detail {

template <class Self, class T, class Params, class A, bool Solves>
class TrsvRoutine
    : public Routine<Self, T, Params,
                     ParamsList<std::conditional_t<Solves, params::Trsv, params::Gemv>>,
                     ProblemList<std::conditional_t<Solves, TrsvProblem, GemvProblem>>> {
  using Problem = std::conditional_t<Solves, TrsvProblem, GemvProblem>;

 public:
  using TrsvRoutine::Routine::Routine;

  /// The scratch memory that this call takes at full speed; see `with_scratch`.
  std::size_t scratch_bytes(const A& a, const Vector<T>& x) const {
    return this->scratch_bytes_for(on(a, x));
  }

  /// The defines and OpenCL C of the main kernel, as built for a large column-major A.
  std::string source() const {
    const VectorOperand x{nullptr, format_of<T>(), large_size};
    return this->source_for(Problem{GemvProblem{1, made_up<A>(large_size), x, 0, x}});
  }

 protected:
  static Problem on(const A& a, const Vector<T>& x) {
    return {GemvProblem{1, structured_operand_of(a), operand_of(x), 0, operand_of(x)}};
  }
};

}  // namespace detail

/// x = A * x, for a triangular A.
/// @throws ArgumentError unless A is n x n and x has n elements.
template <class T, class Params = params::Auto>
class Trmv : public detail::TrsvRoutine<Trmv<T, Params>, T, Params, Triangular<T>, false> {
 public:
  using Trmv::TrsvRoutine::TrsvRoutine;
  static constexpr const char* name = "trmv";

  cl::Event operator()(const Triangular<T>& a, const Vector<T>& x, const Events& after = {}) const {
    return this->enqueue(this->on(a, x), after);
  }
};

/// x = A * x, for a band.
/// @throws ArgumentError unless A is n x n and x has n elements.
template <class T, class Params = params::Auto>
class Tbmv : public detail::TrsvRoutine<Tbmv<T, Params>, T, Params, TriangularBanded<T>, false> {
 public:
  using Tbmv::TrsvRoutine::TrsvRoutine;
  static constexpr const char* name = "tbmv";

  cl::Event operator()(const TriangularBanded<T>& a, const Vector<T>& x,
                       const Events& after = {}) const {
    return this->enqueue(this->on(a, x), after);
  }
};

/// x = A * x, for a packed triangle.
/// @throws ArgumentError unless A is n x n and x has n elements.
template <class T, class Params = params::Auto>
class Tpmv : public detail::TrsvRoutine<Tpmv<T, Params>, T, Params, TriangularPacked<T>, false> {
 public:
  using Tpmv::TrsvRoutine::TrsvRoutine;
  static constexpr const char* name = "tpmv";

  cl::Event operator()(const TriangularPacked<T>& a, const Vector<T>& x,
                       const Events& after = {}) const {
    return this->enqueue(this->on(a, x), after);
  }
};

/// x = inverse(A) * x, for a triangular A.
/// @throws ArgumentError unless A is n x n and x has n elements.
template <class T, class Params = params::Auto>
class Trsv : public detail::TrsvRoutine<Trsv<T, Params>, T, Params, Triangular<T>, true> {
 public:
  using Trsv::TrsvRoutine::TrsvRoutine;
  static constexpr const char* name = "trsv";

  cl::Event operator()(const Triangular<T>& a, const Vector<T>& x, const Events& after = {}) const {
    return this->enqueue(this->on(a, x), after);
  }
};

/// x = inverse(A) * x, for a band.
/// @throws ArgumentError unless A is n x n and x has n elements.
template <class T, class Params = params::Auto>
class Tbsv : public detail::TrsvRoutine<Tbsv<T, Params>, T, Params, TriangularBanded<T>, true> {
 public:
  using Tbsv::TrsvRoutine::TrsvRoutine;
  static constexpr const char* name = "tbsv";

  cl::Event operator()(const TriangularBanded<T>& a, const Vector<T>& x,
                       const Events& after = {}) const {
    return this->enqueue(this->on(a, x), after);
  }
};

/// x = inverse(A) * x, for a packed triangle.
/// @throws ArgumentError unless A is n x n and x has n elements.
template <class T, class Params = params::Auto>
class Tpsv : public detail::TrsvRoutine<Tpsv<T, Params>, T, Params, TriangularPacked<T>, true> {
 public:
  using Tpsv::TrsvRoutine::TrsvRoutine;
  static constexpr const char* name = "tpsv";

  cl::Event operator()(const TriangularPacked<T>& a, const Vector<T>& x,
                       const Events& after = {}) const {
    return this->enqueue(this->on(a, x), after);
  }
};

}  // namespace clgemm
