#pragma once

// Copies of matrices that scale, transpose or convert on the way.

#include <string>
#include <type_traits>

#include "../../params/matrix_copy.hpp"
#include "../routine.hpp"

#ifndef CLGEMM_SEPARATE_COMPILATION
#include "../../engines/level3/copy.hpp"
#include "../../engines/quantized/dequantize.hpp"
#endif

namespace clgemm {

/// B = alpha * A. A may be a transposed or conjugated view, and may have another precision. With an
/// alpha of zero, A is not read.
/// @throws ArgumentError unless A and B have the same sizes.
template <class T, class Params = params::Auto>
class Omatcopy
    : public detail::Routine<Omatcopy<T, Params>, T, Params, detail::ParamsList<params::MatrixCopy>,
                             detail::ProblemList<detail::CopyProblem, detail::DequantizeProblem>> {
 public:
  using Omatcopy::Routine::Routine;
  static constexpr const char* name = "omatcopy";

  template <class From>
  cl::Event operator()(Scalar<T> alpha, const Matrix<From>& a, const Matrix<T>& b,
                       const Events& after = {}) const {
    static_assert(detail::is_real<From> == detail::is_real<T>,
                  "clgemm: Omatcopy does not convert between real and complex numbers");
    return this->enqueue(detail::CopyProblem{alpha, detail::operand_of(a), detail::operand_of(b)},
                         after);
  }

  /// The same for a Quantized A, which it dequantizes.
  template <class View,
            std::enable_if_t<std::is_same_v<View, Quantized> && detail::is_real<T>, int> = 0>
  cl::Event operator()(Scalar<T> alpha, const View& a, const Matrix<T>& b,
                       const Events& after = {}) const {
    static_assert(std::is_same_v<Params, params::Auto>,
                  "clgemm: Omatcopy dequantizes only with params::Auto");
    return this->enqueue(
        detail::DequantizeProblem{alpha, detail::operand_of(a), detail::operand_of(b)}, after);
  }

  /// The defines and OpenCL C of the kernel, as built to transpose a large matrix of T.
  std::string source() const {
    const detail::Operand b = detail::large_operand<Matrix<T>>();
    return this->source_for(detail::CopyProblem{1, b.transposed(), b});
  }
};

/// C = diag(x) * A, which scales the rows, or C = A * diag(x), which scales the columns.
/// @throws ArgumentError unless C has the sizes of A, and x has an element for each row or column
/// that it scales.
template <class T, class Params = params::Auto>
class Dgmm
    : public detail::Routine<Dgmm<T, Params>, T, Params, detail::ParamsList<params::MatrixCopy>,
                             detail::ProblemList<detail::CopyProblem>> {
 public:
  using Dgmm::Routine::Routine;
  static constexpr const char* name = "dgmm";

  cl::Event operator()(const Vector<T>& x, const Matrix<T>& a, const Matrix<T>& c,
                       const Events& after = {}) const {
    return this->enqueue(scaling(detail::Scales::rows, x, a, c), after);
  }

  cl::Event operator()(const Matrix<T>& a, const Vector<T>& x, const Matrix<T>& c,
                       const Events& after = {}) const {
    return this->enqueue(scaling(detail::Scales::columns, x, a, c), after);
  }

  /// The defines and OpenCL C of the kernel, as built to scale a large column-major matrix's rows.
  std::string source() const {
    const detail::Operand a = detail::large_operand<Matrix<T>>();
    return this->source_for(detail::CopyProblem{1, a, a, detail::Scales::rows});
  }

 private:
  static detail::CopyProblem scaling(detail::Scales scales, const Vector<T>& x, const Matrix<T>& a,
                                     const Matrix<T>& c) {
    return {1, detail::operand_of(a), detail::operand_of(c), scales, detail::operand_of(x)};
  }
};

}  // namespace clgemm
