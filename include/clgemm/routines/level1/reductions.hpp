#pragma once

// The routines that reduce vectors to a number.

#include <type_traits>

#include "reduction.hpp"

namespace clgemm {
namespace detail {

inline constexpr ReduceOperation dot{"reduce_dot", 2, kernels::reduce_sum,
                                     "add_product(sum, x, y)"};
inline constexpr ReduceOperation dot_in_double{dot.kernel, 2, dot.kind, dot.expression, true};

}  // namespace detail

/// The sum of x * y, for real vectors.
template <class T, class Params = params::Auto>
class Dot : public detail::Reduction<Dot<T, Params>, T, Params, Scalar<T>, Vector<T>, Vector<T>> {
  static_assert(detail::is_real<T>,
                "clgemm: Dot takes real precisions only; for complex ones there are Dotu and Dotc");

 public:
  using Dot::Reduction::Reduction;

 private:
  friend detail::Routine<Dot>;
  friend typename Dot::Reduction;
  static constexpr const char* name = "dot";
  static constexpr detail::ReduceOperation operation = detail::dot;
};

/// The sum of x * y, with nothing conjugated.
template <class T, class Params = params::Auto>
class Dotu : public detail::Reduction<Dotu<T, Params>, T, Params, Scalar<T>, Vector<T>, Vector<T>> {
 public:
  using Dotu::Reduction::Reduction;

 private:
  friend detail::Routine<Dotu>;
  friend typename Dotu::Reduction;
  static constexpr const char* name = "dotu";
  static constexpr detail::ReduceOperation operation = detail::dot;
};

/// The sum of conj(x) * y.
template <class T, class Params = params::Auto>
class Dotc : public detail::Reduction<Dotc<T, Params>, T, Params, Scalar<T>, Vector<T>, Vector<T>> {
 public:
  using Dotc::Reduction::Reduction;

 private:
  friend detail::Routine<Dotc>;
  friend typename Dotc::Reduction;
  static constexpr const char* name = "dotc";
  static constexpr detail::ReduceOperation operation{"reduce_dotc", 2, detail::kernels::reduce_sum,
                                                     "add_product(sum, signed_vector(x, -1), y)"};
};

/// The sum of x * y, for floats, in double.
template <class T = float, class Params = params::Auto>
class Dsdot : public detail::Reduction<Dsdot<T, Params>, T, Params, double, Vector<T>, Vector<T>> {
  static_assert(std::is_same_v<T, float>, "clgemm: Dsdot takes float only");

 public:
  using Dsdot::Reduction::Reduction;

 private:
  friend detail::Routine<Dsdot>;
  friend typename Dsdot::Reduction;
  static constexpr const char* name = "dsdot";
  static constexpr detail::ReduceOperation operation = detail::dot_in_double;
};

/// base plus the sum of x * y, for floats, computed in double and rounded once.
template <class T = float, class Params = params::Auto>
class Sdsdot : public detail::Reduction<Sdsdot<T, Params>, T, Params, float, Vector<T>, Vector<T>> {
  static_assert(std::is_same_v<T, float>, "clgemm: Sdsdot takes float only");

 public:
  using Sdsdot::Reduction::Reduction;

  cl::Event operator()(float base, const Vector<T>& x, const Vector<T>& y,
                       const Vector<float>& result, const Events& after = {}) const {
    return this->enqueue(this->on(detail::operand_of(x), detail::operand_of(y))
                             .from(base)
                             .into(detail::operand_of(result)),
                         after);
  }

  float blocking(float base, const Vector<T>& x, const Vector<T>& y,
                 const Events& after = {}) const {
    return this->fetch(this->on(detail::operand_of(x), detail::operand_of(y)).from(base), after);
  }

 private:
  friend detail::Routine<Sdsdot>;
  friend typename Sdsdot::Reduction;
  static constexpr const char* name = "sdsdot";
  static constexpr detail::ReduceOperation operation = detail::dot_in_double;
};

/// The sum of the elements.
template <class T, class Params = params::Auto>
class Sum : public detail::Reduction<Sum<T, Params>, T, Params, Scalar<T>, Vector<T>> {
 public:
  using Sum::Reduction::Reduction;

 private:
  friend detail::Routine<Sum>;
  friend typename Sum::Reduction;
  static constexpr const char* name = "sum";
  static constexpr detail::ReduceOperation operation{"reduce_sum", 1, detail::kernels::reduce_sum,
                                                     "sum + x"};
};

/// The sum of the magnitudes, |re| + |im|.
template <class T, class Params = params::Auto>
class Asum : public detail::Reduction<Asum<T, Params>, T, Params, Real<T>, Vector<T>> {
 public:
  using Asum::Reduction::Reduction;

 private:
  friend detail::Routine<Asum>;
  friend typename Asum::Reduction;
  static constexpr const char* name = "asum";
  static constexpr detail::ReduceOperation operation{"reduce_asum", 1, detail::kernels::reduce_sum,
                                                     "sum + fabs(x)"};
};

/// The Euclidean norm, which overflows or underflows only if the answer does.
template <class T, class Params = params::Auto>
class Nrm2 : public detail::Reduction<Nrm2<T, Params>, T, Params, Real<T>, Vector<T>> {
 public:
  using Nrm2::Reduction::Reduction;

 private:
  friend detail::Routine<Nrm2>;
  friend typename Nrm2::Reduction;
  static constexpr const char* name = "nrm2";
  static constexpr detail::ReduceOperation operation{"reduce_nrm2", 1, detail::kernels::reduce_norm,
                                                     "x"};
};

/// The first place of the largest magnitude, counted from 0; or -1 if there is no element.
template <class T, class Params = params::Auto>
class Iamax : public detail::Reduction<Iamax<T, Params>, T, Params, Index, Vector<T>> {
 public:
  using Iamax::Reduction::Reduction;

 private:
  friend detail::Routine<Iamax>;
  friend typename Iamax::Reduction;
  static constexpr const char* name = "iamax";
  static constexpr detail::ReduceOperation operation{
      "reduce_iamax", 1, detail::kernels::reduce_search, "magnitude(x)"};
};

/// The first place of the smallest magnitude.
template <class T, class Params = params::Auto>
class Iamin : public detail::Reduction<Iamin<T, Params>, T, Params, Index, Vector<T>> {
 public:
  using Iamin::Reduction::Reduction;

 private:
  friend detail::Routine<Iamin>;
  friend typename Iamin::Reduction;
  static constexpr const char* name = "iamin";
  static constexpr detail::ReduceOperation operation{
      "reduce_iamin", 1, detail::kernels::reduce_search, "-magnitude(x)"};
};

/// The first place of the largest value.
template <class T, class Params = params::Auto>
class Imax : public detail::Reduction<Imax<T, Params>, T, Params, Index, Vector<T>> {
  static_assert(detail::is_real<T>, "clgemm: Imax takes real precisions only");

 public:
  using Imax::Reduction::Reduction;

 private:
  friend detail::Routine<Imax>;
  friend typename Imax::Reduction;
  static constexpr const char* name = "imax";
  static constexpr detail::ReduceOperation operation{"reduce_imax", 1,
                                                     detail::kernels::reduce_search, "x"};
};

/// The first place of the smallest value.
template <class T, class Params = params::Auto>
class Imin : public detail::Reduction<Imin<T, Params>, T, Params, Index, Vector<T>> {
  static_assert(detail::is_real<T>, "clgemm: Imin takes real precisions only");

 public:
  using Imin::Reduction::Reduction;

 private:
  friend detail::Routine<Imin>;
  friend typename Imin::Reduction;
  static constexpr const char* name = "imin";
  static constexpr detail::ReduceOperation operation{"reduce_imin", 1,
                                                     detail::kernels::reduce_search, "-x"};
};

}  // namespace clgemm
