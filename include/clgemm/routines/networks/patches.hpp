#pragma once

// Images to their matrix of patches, and back.

#include <string>
#include <type_traits>

#include "../../core/images.hpp"
#include "../../core/matrix.hpp"
#include "../../engines/networks/patches.hpp"
#include "../routine.hpp"

namespace clgemm {
namespace detail {

template <class Self, class T, class Params, PatchProblem::Writes Written>
class PatchRoutine : public Routine<Self> {
  static_assert(check_precision<T>());
  static_assert(std::is_same_v<Params, params::Auto>,
                "clgemm: Im2col and Col2im have no parameters but params::Auto");

 public:
  using Routine<Self>::Routine;

  /// The defines and OpenCL C of the kernel, as built for `nchw` images and column-major patches.
  std::string source() const {
    const Operand patches = large_operand<Matrix<T>>();
    const ImagesOperand images{{1, patches.rows, 1, patches.cols}, nullptr, format_of<T>()};
    return this->run(planned_source<PatchPlan>, PatchProblem{Written, images, 1, {}, patches},
                     nullptr);
  }

 protected:
  cl::Event enqueue(const Images<T>& images, HeightWidth filter_size, const Sliding& sliding,
                    const Matrix<T>& patches, AnyScalar beta, const Events& after) const {
    const PatchProblem problem{Written, operand_of(images),  filter_size,
                               sliding, operand_of(patches), beta};
    return this->run(execute<PatchPlan>, problem, nullptr, after);
  }
};

}  // namespace detail

/// Writes the window of each pixel of a convolution's output into a column of `patches`.
template <class T, class Params = params::Auto>
class Im2col : public detail::PatchRoutine<Im2col<T, Params>, T, Params,
                                           detail::PatchProblem::Writes::patches> {
 public:
  using Im2col::PatchRoutine::PatchRoutine;

  cl::Event operator()(const Images<T>& images, HeightWidth filter_size, const Sliding& sliding,
                       const Matrix<T>& patches, const Events& after = {}) const {
    return this->enqueue(images, filter_size, sliding, patches, 0, after);
  }

  /// Spelt out, so that it takes braces as the call does.
  void warm_up(const Images<T>& images, HeightWidth filter_size, const Sliding& sliding,
               const Matrix<T>& patches) const {
    this->warming_up()(images, filter_size, sliding, patches);
  }

 private:
  friend detail::Routine<Im2col>;
  static constexpr const char* name = "im2col";
};

/// images = beta * images + the sum of each element's places in `patches`. With a beta of zero the
/// images are not read.
template <class T, class Params = params::Auto>
class Col2im : public detail::PatchRoutine<Col2im<T, Params>, T, Params,
                                           detail::PatchProblem::Writes::images> {
 public:
  using Col2im::PatchRoutine::PatchRoutine;

  cl::Event operator()(const Matrix<T>& patches, HeightWidth filter_size, const Sliding& sliding,
                       Scalar<T> beta, const Images<T>& images, const Events& after = {}) const {
    return this->enqueue(images, filter_size, sliding, patches, beta, after);
  }

  /// Spelt out, so that it takes braces as the call does.
  void warm_up(const Matrix<T>& patches, HeightWidth filter_size, const Sliding& sliding,
               Scalar<T> beta, const Images<T>& images) const {
    this->warming_up()(patches, filter_size, sliding, beta, images);
  }

 private:
  friend detail::Routine<Col2im>;
  static constexpr const char* name = "col2im";
};

}  // namespace clgemm
