#pragma once

// The routines that copy, scale and add vectors.

#include <type_traits>

#include "../../core/batch.hpp"
#include "../../engines/level1/map_batch.hpp"
#include "map.hpp"

namespace clgemm {

/// y = x, bit for bit.
template <class T, class Params = params::Auto>
class Copy : public detail::Map<Copy<T, Params>, T, Params> {
 public:
  using Copy::Map::Map;

  cl::Event operator()(const Vector<T>& x, const Vector<T>& y, const Events& after = {}) const {
    return this->enqueue(this->on(x, y), after);
  }

 private:
  friend detail::Routine<Copy>;
  friend typename Copy::Map;
  static constexpr const char* name = "copy";
  static constexpr detail::MapOperation operation{"map_copy", detail::vectors::x,
                                                  detail::vectors::y, "y = x", true};
};

/// Exchanges x and y, bit for bit.
template <class T, class Params = params::Auto>
class Swap : public detail::Map<Swap<T, Params>, T, Params> {
 public:
  using Swap::Map::Map;

  cl::Event operator()(const Vector<T>& x, const Vector<T>& y, const Events& after = {}) const {
    return this->enqueue(this->on(x, y), after);
  }

 private:
  friend detail::Routine<Swap>;
  friend typename Swap::Map;
  static constexpr const char* name = "swap";
  static constexpr detail::MapOperation operation{"map_swap", detail::vectors::xy,
                                                  detail::vectors::xy, "z = x, x = y, y = z", true};
};

/// Sets every element of x to alpha.
template <class T, class Params = params::Auto>
class Fill : public detail::Map<Fill<T, Params>, T, Params> {
 public:
  using Fill::Map::Map;

  cl::Event operator()(Scalar<T> alpha, const Vector<T>& x, const Events& after = {}) const {
    return this->enqueue(this->on(x).with(alpha), after);
  }

  /// A double or an integer is rounded to 16 bits once, not by way of a float.
  template <class Number, std::enable_if_t<std::is_arithmetic_v<Number> && sizeof(T) == 2, int> = 0>
  cl::Event operator()(Number alpha, const Vector<T>& x, const Events& after = {}) const {
    return (*this)(static_cast<float>(T(alpha)), x, after);
  }

 private:
  friend detail::Routine<Fill>;
  friend typename Fill::Map;
  static constexpr const char* name = "fill";
  static constexpr detail::MapOperation operation{"map_fill", detail::vectors::none,
                                                  detail::vectors::x, "x = repeated(a)"};
};

/// x = alpha * x. As in the reference BLAS, NaN survives an alpha of zero.
template <class T, class Params = params::Auto>
class Scal : public detail::Map<Scal<T, Params>, T, Params> {
 public:
  using Scal::Map::Map;

  cl::Event operator()(Scalar<T> alpha, const Vector<T>& x, const Events& after = {}) const {
    return this->enqueue(this->on(x).with(alpha), after);
  }

 private:
  friend detail::Routine<Scal>;
  friend typename Scal::Map;
  static constexpr const char* name = "scal";
  static constexpr detail::MapOperation operation{"map_scal", detail::vectors::x,
                                                  detail::vectors::x, "x = scale_vector(a, x)"};
};

/// y = alpha * x + y.
template <class T, class Params = params::Auto>
class Axpy : public detail::Map<Axpy<T, Params>, T, Params> {
 public:
  using Axpy::Map::Map;

  cl::Event operator()(Scalar<T> alpha, const Vector<T>& x, const Vector<T>& y,
                       const Events& after = {}) const {
    return this->enqueue(this->on(x, y).with(alpha).unless(alpha == Scalar<T>{}), after);
  }

  /// The same for each member of y. alpha may be a `std::vector`, and x a batch, even y itself.
  cl::Event operator()(const detail::FactorsOf<Scalar<T>>& alpha,
                       const detail::OneOrBatch<Vector<T>>& x, const Batch<Vector<T>>& y,
                       const Events& after = {}) const {
    return this->run(detail::execute<detail::BatchPlan<detail::MapPlan, detail::MapBatch>>,
                     detail::batch_of<T>(operation, alpha, x, y), this->custom(), after);
  }

 private:
  friend detail::Routine<Axpy>;
  friend typename Axpy::Map;
  static constexpr const char* name = "axpy";
  static constexpr detail::MapOperation operation = detail::axpy_operation;
};

/// y = alpha * x + beta * y. A vector whose factor is zero is not read.
template <class T, class Params = params::Auto>
class Axpby : public detail::Map<Axpby<T, Params>, T, Params> {
 public:
  using Axpby::Map::Map;

  cl::Event operator()(Scalar<T> alpha, const Vector<T>& x, Scalar<T> beta, const Vector<T>& y,
                       const Events& after = {}) const {
    return this->enqueue(this->on(x, y)
                             .with(alpha, beta)
                             .skipping(detail::vectors::x, alpha == Scalar<T>{})
                             .skipping(detail::vectors::y, beta == Scalar<T>{}),
                         after);
  }

 private:
  friend detail::Routine<Axpby>;
  friend typename Axpby::Map;
  static constexpr const char* name = "axpby";
  static constexpr detail::MapOperation operation{"map_axpby", detail::vectors::xy,
                                                  detail::vectors::y,
                                                  "y = scale_vector(a, x) + scale_vector(b, y)"};
};

/// z = alpha * x * y + beta * z, element by element. A vector whose factor is zero is not read.
template <class T, class Params = params::Auto>
class Had : public detail::Map<Had<T, Params>, T, Params> {
 public:
  using Had::Map::Map;

  cl::Event operator()(Scalar<T> alpha, const Vector<T>& x, const Vector<T>& y, Scalar<T> beta,
                       const Vector<T>& z, const Events& after = {}) const {
    return this->enqueue(this->on(x, y, z)
                             .with(alpha, beta)
                             .skipping(detail::vectors::xy, alpha == Scalar<T>{})
                             .skipping(detail::vectors::z, beta == Scalar<T>{}),
                         after);
  }

 private:
  friend detail::Routine<Had>;
  friend typename Had::Map;
  static constexpr const char* name = "had";
  static constexpr detail::MapOperation operation{
      "map_had", detail::vectors::xyz, detail::vectors::z,
      "z = add_product(scale_vector(b, z), scale_vector(a, x), y)"};
};

}  // namespace clgemm
