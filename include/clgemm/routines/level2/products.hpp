#pragma once

// The products y = alpha * A * x + beta * y, by A's storage and structure.

#include <cstddef>
#include <string>
#include <type_traits>

#include "../../core/batch.hpp"
#include "../../core/structured.hpp"
#include "../../engines/level2/product.hpp"
#include "../../engines/level2/product_batch.hpp"
#include "../../runtime/factors.hpp"
#include "../planned_routine.hpp"

namespace clgemm {
namespace detail {

template <class Self, class Precision, class Params, class A>
class Product
    : public PlannedRoutine<Self, ProductPlan, Precision, Params,
                            std::is_same_v<A, Matrix<InputOf<Precision>>> ? Takes::mixed
                                                                          : Takes::plain> {
  using In = Vector<InputOf<Precision>>;
  using Out = Vector<OutputOf<Precision>>;
  static constexpr Arithmetic arithmetic = arithmetic_of<Precision>;

 public:
  using Product::PlannedRoutine::PlannedRoutine;

  /// Enqueues the product after the given events, and returns an event for all of it. With an alpha
  /// of zero A and x are not read, and with a beta of zero y is not.
  cl::Event operator()(Factor<Precision> alpha, const A& a, const In& x, Factor<Precision> beta,
                       const Out& y, const Events& after = {}) const {
    return this->enqueue({alpha, matrix_operand_of(a), operand_of(x), beta, operand_of(y)}, after);
  }

  /// The scratch memory that this product takes at full speed; see `with_scratch`.
  std::size_t scratch_bytes(const A& a, const In& x, const Out& y) const {
    return this->scratch_bytes_for({1, matrix_operand_of(a), operand_of(x), 0, operand_of(y)});
  }

  /// The defines and OpenCL C of the main kernel, as built for a large column-major A.
  std::string source() const {
    return this->source_for({1,
                             made_up<A>(large_size),
                             {nullptr, arithmetic.input, large_size},
                             0,
                             {nullptr, arithmetic.output, large_size}});
  }
};

}  // namespace detail

/// A general matrix. The precision may be `Mixed`.
template <class T, class Params = params::Auto>
class Gemv : public detail::Product<Gemv<T, Params>, T, Params, Matrix<detail::InputOf<T>>> {
  using In = detail::InputOf<T>;
  using Out = detail::OutputOf<T>;
  using Factors = detail::FactorsOf<Scalar<T>>;
  using Matrices = detail::OneOrBatch<Matrix<In>>;
  using Vectors = detail::OneOrBatch<Vector<In>>;
  using BatchPlan = detail::BatchPlan<detail::ProductPlan, detail::ProductBatch>;

 public:
  using Gemv::Product::Product;
  using Gemv::Product::operator();
  using Gemv::Product::scratch_bytes;

  /// The product for each member of y. A and x may be batches, and each scalar a `std::vector`.
  cl::Event operator()(const Factors& alpha, const Matrices& a, const Vectors& x,
                       const Factors& beta, const Batch<Vector<Out>>& y,
                       const Events& after = {}) const {
    return this->template enqueue<BatchPlan>(detail::batch_of<In, Out>(alpha, a, x, beta, y),
                                             after);
  }

  std::size_t scratch_bytes(const Matrices& a, const Vectors& x,
                            const Batch<Vector<Out>>& y) const {
    return this->template scratch_bytes_for<BatchPlan>(
        detail::batch_of<In, Out>(Factors(1), a, x, Factors(0), y));
  }

 private:
  friend detail::Routine<Gemv>;
  static constexpr const char* name = "gemv";
};

/// A general band.
template <class T, class Params = params::Auto>
class Gbmv : public detail::Product<Gbmv<T, Params>, T, Params, Banded<T>> {
 public:
  using Gbmv::Product::Product;

 private:
  friend detail::Routine<Gbmv>;
  static constexpr const char* name = "gbmv";
};

/// A symmetric matrix, of which one triangle is read, once.
template <class T, class Params = params::Auto>
class Symv : public detail::Product<Symv<T, Params>, T, Params, Symmetric<T>> {
 public:
  using Symv::Product::Product;

 private:
  friend detail::Routine<Symv>;
  static constexpr const char* name = "symv";
};

/// A symmetric band.
template <class T, class Params = params::Auto>
class Sbmv : public detail::Product<Sbmv<T, Params>, T, Params, SymmetricBanded<T>> {
 public:
  using Sbmv::Product::Product;

 private:
  friend detail::Routine<Sbmv>;
  static constexpr const char* name = "sbmv";
};

/// A packed symmetric matrix.
template <class T, class Params = params::Auto>
class Spmv : public detail::Product<Spmv<T, Params>, T, Params, SymmetricPacked<T>> {
 public:
  using Spmv::Product::Product;

 private:
  friend detail::Routine<Spmv>;
  static constexpr const char* name = "spmv";
};

/// A Hermitian matrix, of which one triangle is read, once.
template <class T, class Params = params::Auto>
class Hemv : public detail::Product<Hemv<T, Params>, T, Params, Hermitian<T>> {
 public:
  using Hemv::Product::Product;

 private:
  friend detail::Routine<Hemv>;
  static constexpr const char* name = "hemv";
};

/// A Hermitian band.
template <class T, class Params = params::Auto>
class Hbmv : public detail::Product<Hbmv<T, Params>, T, Params, HermitianBanded<T>> {
 public:
  using Hbmv::Product::Product;

 private:
  friend detail::Routine<Hbmv>;
  static constexpr const char* name = "hbmv";
};

/// A packed Hermitian matrix.
template <class T, class Params = params::Auto>
class Hpmv : public detail::Product<Hpmv<T, Params>, T, Params, HermitianPacked<T>> {
 public:
  using Hpmv::Product::Product;

 private:
  friend detail::Routine<Hpmv>;
  static constexpr const char* name = "hpmv";
};

}  // namespace clgemm
