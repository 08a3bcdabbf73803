#pragma once

// The routines that reduce vectors to a number. A call leaves it on the device, in the one element
// of `result`, and `blocking` returns it.

#include <cstddef>
#include <functional>
#include <string>
#include <type_traits>

#include "../../params/level1.hpp"
#include "../routine.hpp"

#ifndef CLGEMM_SEPARATE_COMPILATION
#include "../../engines/level1/reduce.hpp"
#endif

namespace clgemm {
namespace detail {

/// It reduces one or two `Vectors` to an `Answer`, as `Self::operation` says.
template <class Self, class T, class Params, class Answer, class... Vectors>
class ReduceRoutine : public Routine<Self, T, Params, ParamsList<params::Level1>,
                                     ProblemList<ReduceProblem, Batched<ReduceProblem>>> {
 public:
  using ReduceRoutine::Routine::Routine;

  /// Waits for the answer, and returns it.
  Answer blocking(const Vectors&... vectors, const Events& after = {}) const {
    return fetch(after, vectors...);
  }

  /// Takes the arguments of either form.
  template <class... Arguments>
  void warm_up(const Arguments&... arguments) const {
    const Self copy = this->warming_up();
    if constexpr (std::is_invocable_v<const Self&, const Arguments&...>) {
      std::invoke(copy, arguments...);
    } else if constexpr ((std::is_same_v<Arguments, Events> || ...)) {
      std::invoke(&Self::blocking, copy, arguments...);
    } else {
      std::invoke(&Self::blocking, copy, arguments..., Events());
    }
  }

  /// The scratch memory that this reduction takes at full speed; see `with_scratch`.
  std::size_t scratch_bytes(const Vectors&... vectors) const {
    return this->scratch_bytes_for(on(0, operand_of(vectors)...));
  }

  /// The defines and OpenCL C of the kernel, as built for large, aligned vectors.
  std::string source() const {
    return this->source_for(on(0, {nullptr, format_of<T>(), large_size}));
  }

 protected:
  cl::Event reduce(const Vector<Answer>& result, const Events& after, const Vectors&... vectors,
                   AnyScalar base = 0) const {
    ReduceProblem problem = on(base, operand_of(vectors)...);
    problem.result = operand_of(result);
    problem.has_result = true;
    return this->enqueue(problem, after);
  }

  Answer fetch(const Events& after, const Vectors&... vectors, AnyScalar base = 0) const {
    Answer answer{};
    const ReduceProblem problem = on(base, operand_of(vectors)...);
    reduce_to_host(this->call(after), problem, &answer);
    this->warm_up_smaller_sizes(problem);
    return answer;
  }

  static ReduceProblem on(AnyScalar base, const VectorOperand& x, const VectorOperand& y = {}) {
    return {Self::operation, x, y, {nullptr, format_of<Answer>()}, base};
  }
};

/// The dot products, which take batches too.
template <class Self, class T, class Params>
class DotRoutine : public ReduceRoutine<Self, T, Params, Scalar<T>, Vector<T>, Vector<T>> {
  using Vectors = OneOrBatch<Vector<T>>;

 public:
  using DotRoutine::ReduceRoutine::ReduceRoutine;
  using DotRoutine::ReduceRoutine::scratch_bytes;

  std::size_t scratch_bytes(const Vectors& x, const Vectors& y) const {
    return this->scratch_bytes_for(batched(x, y));
  }

 protected:
  cl::Event reduce_each(const Vector<Scalar<T>>& results, const Events& after, const Vectors& x,
                        const Vectors& y) const {
    Batched<ReduceProblem> problem = batched(x, y);
    problem.entry.result = operand_of(results);
    problem.entry.has_result = true;
    return this->enqueue(problem, after);
  }

 private:
  static Batched<ReduceProblem> batched(const Vectors& x, const Vectors& y) {
    return {DotRoutine::on(0, operand_of(x.view), operand_of(y.view)), {x.layout, y.layout}};
  }
};

inline constexpr ReduceOperation dot_in_double{dot_operation.kernel, 2, Reduction::sum,
                                               dot_operation.expression, true};

}  // namespace detail

/// result = the sum of x * y, for real vectors.
/// @throws ArgumentError unless x and y have the same size, and result has one element.
template <class T, class Params = params::Auto>
class Dot : public detail::DotRoutine<Dot<T, Params>, T, Params> {
  static_assert(detail::is_real<T>,
                "clgemm: Dot takes real precisions only; for complex ones there are Dotu and Dotc");

 public:
  using Dot::DotRoutine::DotRoutine;
  static constexpr const char* name = "dot";
  static constexpr detail::ReduceOperation operation = detail::dot_operation;

  cl::Event operator()(const Vector<T>& x, const Vector<T>& y, const Vector<Scalar<T>>& result,
                       const Events& after = {}) const {
    return this->reduce(result, after, x, y);
  }

  /// The same for each entry of a batch. `results` has one element for each.
  cl::Event operator()(const detail::OneOrBatch<Vector<T>>& x,
                       const detail::OneOrBatch<Vector<T>>& y, const Vector<Scalar<T>>& results,
                       const Events& after = {}) const {
    return this->reduce_each(results, after, x, y);
  }
};

/// result = the sum of x * y, with nothing conjugated.
/// @throws ArgumentError unless x and y have the same size, and result has one element.
template <class T, class Params = params::Auto>
class Dotu : public detail::DotRoutine<Dotu<T, Params>, T, Params> {
 public:
  using Dotu::DotRoutine::DotRoutine;
  static constexpr const char* name = "dotu";
  static constexpr detail::ReduceOperation operation = detail::dot_operation;

  cl::Event operator()(const Vector<T>& x, const Vector<T>& y, const Vector<Scalar<T>>& result,
                       const Events& after = {}) const {
    return this->reduce(result, after, x, y);
  }

  /// The same for each entry of a batch. `results` has one element for each.
  cl::Event operator()(const detail::OneOrBatch<Vector<T>>& x,
                       const detail::OneOrBatch<Vector<T>>& y, const Vector<Scalar<T>>& results,
                       const Events& after = {}) const {
    return this->reduce_each(results, after, x, y);
  }
};

/// result = the sum of conj(x) * y.
/// @throws ArgumentError unless x and y have the same size, and result has one element.
template <class T, class Params = params::Auto>
class Dotc : public detail::DotRoutine<Dotc<T, Params>, T, Params> {
 public:
  using Dotc::DotRoutine::DotRoutine;
  static constexpr const char* name = "dotc";
  static constexpr detail::ReduceOperation operation{"reduce_dotc", 2, detail::Reduction::sum,
                                                     "add_product(sum, signed_vector(x, -1), y)"};

  cl::Event operator()(const Vector<T>& x, const Vector<T>& y, const Vector<Scalar<T>>& result,
                       const Events& after = {}) const {
    return this->reduce(result, after, x, y);
  }

  /// The same for each entry of a batch. `results` has one element for each.
  cl::Event operator()(const detail::OneOrBatch<Vector<T>>& x,
                       const detail::OneOrBatch<Vector<T>>& y, const Vector<Scalar<T>>& results,
                       const Events& after = {}) const {
    return this->reduce_each(results, after, x, y);
  }
};

/// result = the sum of x * y, for floats, computed in double. It needs `cl_khr_fp64`.
/// @throws ArgumentError unless x and y have the same size, and result has one element.
template <class T = float, class Params = params::Auto>
class Dsdot
    : public detail::ReduceRoutine<Dsdot<T, Params>, T, Params, double, Vector<T>, Vector<T>> {
  static_assert(std::is_same_v<T, float>, "clgemm: Dsdot takes float only");

 public:
  using Dsdot::ReduceRoutine::ReduceRoutine;
  static constexpr const char* name = "dsdot";
  static constexpr detail::ReduceOperation operation = detail::dot_in_double;

  cl::Event operator()(const Vector<T>& x, const Vector<T>& y, const Vector<double>& result,
                       const Events& after = {}) const {
    return this->reduce(result, after, x, y);
  }
};

/// result = base + the sum of x * y, computed in double and rounded once. It needs `cl_khr_fp64`.
/// @throws ArgumentError unless x and y have the same size, and result has one element.
template <class T = float, class Params = params::Auto>
class Sdsdot
    : public detail::ReduceRoutine<Sdsdot<T, Params>, T, Params, float, Vector<T>, Vector<T>> {
  static_assert(std::is_same_v<T, float>, "clgemm: Sdsdot takes float only");

 public:
  using Sdsdot::ReduceRoutine::ReduceRoutine;
  static constexpr const char* name = "sdsdot";
  static constexpr detail::ReduceOperation operation = detail::dot_in_double;

  cl::Event operator()(float base, const Vector<T>& x, const Vector<T>& y,
                       const Vector<float>& result, const Events& after = {}) const {
    return this->reduce(result, after, x, y, base);
  }

  float blocking(float base, const Vector<T>& x, const Vector<T>& y,
                 const Events& after = {}) const {
    return this->fetch(after, x, y, base);
  }
};

/// result = the sum of the elements of x.
/// @throws ArgumentError unless result has one element.
template <class T, class Params = params::Auto>
class Sum : public detail::ReduceRoutine<Sum<T, Params>, T, Params, Scalar<T>, Vector<T>> {
 public:
  using Sum::ReduceRoutine::ReduceRoutine;
  static constexpr const char* name = "sum";
  static constexpr detail::ReduceOperation operation{"reduce_sum", 1, detail::Reduction::sum,
                                                     "sum + x"};

  cl::Event operator()(const Vector<T>& x, const Vector<Scalar<T>>& result,
                       const Events& after = {}) const {
    return this->reduce(result, after, x);
  }
};

/// result = the sum of the magnitudes in x, where a magnitude is |re| + |im|.
/// @throws ArgumentError unless result has one element.
template <class T, class Params = params::Auto>
class Asum : public detail::ReduceRoutine<Asum<T, Params>, T, Params, Real<T>, Vector<T>> {
 public:
  using Asum::ReduceRoutine::ReduceRoutine;
  static constexpr const char* name = "asum";
  static constexpr detail::ReduceOperation operation{"reduce_asum", 1, detail::Reduction::sum,
                                                     "sum + fabs(x)"};

  cl::Event operator()(const Vector<T>& x, const Vector<Real<T>>& result,
                       const Events& after = {}) const {
    return this->reduce(result, after, x);
  }
};

/// result = the Euclidean norm of x. It overflows or underflows only if the answer does.
/// @throws ArgumentError unless result has one element.
template <class T, class Params = params::Auto>
class Nrm2 : public detail::ReduceRoutine<Nrm2<T, Params>, T, Params, Real<T>, Vector<T>> {
 public:
  using Nrm2::ReduceRoutine::ReduceRoutine;
  static constexpr const char* name = "nrm2";
  static constexpr detail::ReduceOperation operation{"reduce_nrm2", 1, detail::Reduction::norm,
                                                     "x"};

  cl::Event operator()(const Vector<T>& x, const Vector<Real<T>>& result,
                       const Events& after = {}) const {
    return this->reduce(result, after, x);
  }
};

/// result = the first index of the largest |re| + |im|, counted from 0, or -1 if x is empty.
/// @throws ArgumentError unless result has one element.
template <class T, class Params = params::Auto>
class Iamax : public detail::ReduceRoutine<Iamax<T, Params>, T, Params, Index, Vector<T>> {
 public:
  using Iamax::ReduceRoutine::ReduceRoutine;
  static constexpr const char* name = "iamax";
  static constexpr detail::ReduceOperation operation{"reduce_iamax", 1, detail::Reduction::search,
                                                     "magnitude(x)"};

  cl::Event operator()(const Vector<T>& x, const Vector<Index>& result,
                       const Events& after = {}) const {
    return this->reduce(result, after, x);
  }
};

/// result = the first index of the smallest |re| + |im|, counted from 0, or -1 if x is empty.
/// @throws ArgumentError unless result has one element.
template <class T, class Params = params::Auto>
class Iamin : public detail::ReduceRoutine<Iamin<T, Params>, T, Params, Index, Vector<T>> {
 public:
  using Iamin::ReduceRoutine::ReduceRoutine;
  static constexpr const char* name = "iamin";
  static constexpr detail::ReduceOperation operation{"reduce_iamin", 1, detail::Reduction::search,
                                                     "-magnitude(x)"};

  cl::Event operator()(const Vector<T>& x, const Vector<Index>& result,
                       const Events& after = {}) const {
    return this->reduce(result, after, x);
  }
};

/// result = the first index of the largest value, counted from 0, or -1 if x is empty.
/// @throws ArgumentError unless result has one element.
template <class T, class Params = params::Auto>
class Imax : public detail::ReduceRoutine<Imax<T, Params>, T, Params, Index, Vector<T>> {
  static_assert(detail::is_real<T>, "clgemm: Imax takes real precisions only");

 public:
  using Imax::ReduceRoutine::ReduceRoutine;
  static constexpr const char* name = "imax";
  static constexpr detail::ReduceOperation operation{"reduce_imax", 1, detail::Reduction::search,
                                                     "x"};

  cl::Event operator()(const Vector<T>& x, const Vector<Index>& result,
                       const Events& after = {}) const {
    return this->reduce(result, after, x);
  }
};

/// result = the first index of the smallest value, counted from 0, or -1 if x is empty.
/// @throws ArgumentError unless result has one element.
template <class T, class Params = params::Auto>
class Imin : public detail::ReduceRoutine<Imin<T, Params>, T, Params, Index, Vector<T>> {
  static_assert(detail::is_real<T>, "clgemm: Imin takes real precisions only");

 public:
  using Imin::ReduceRoutine::ReduceRoutine;
  static constexpr const char* name = "imin";
  static constexpr detail::ReduceOperation operation{"reduce_imin", 1, detail::Reduction::search,
                                                     "-x"};

  cl::Event operator()(const Vector<T>& x, const Vector<Index>& result,
                       const Events& after = {}) const {
    return this->reduce(result, after, x);
  }
};

}  // namespace clgemm
