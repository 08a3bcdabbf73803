#pragma once

// Images to their matrix of patches, and back.

#include <string>
#include <type_traits>

#include "../routine.hpp"

#ifndef CLGEMM_SEPARATE_COMPILATION
#include "../../engines/conv/im2col.hpp"
#endif

namespace clgemm {
namespace detail {

template <class Self, class T, class Params, bool WritesImages>
class Im2colRoutine
    : public Routine<Self, T, params::Auto, ParamsList<>, ProblemList<Im2colProblem>> {
  static_assert(std::is_same_v<Params, params::Auto>,
                "clgemm: Im2col and Col2im have no parameters but params::Auto");

 public:
  using Im2colRoutine::Routine::Routine;

  /// The defines and OpenCL C of the kernel, as built for `nchw` images and column-major patches.
  std::string source() const {
    const Operand patches = large_operand<Matrix<T>>();
    const ImagesOperand images{{1, patches.rows, 1, patches.cols}, nullptr, format_of<T>()};
    return this->source_for(Im2colProblem{WritesImages, images, 1, {}, patches});
  }

 protected:
  cl::Event move(const Images<T>& images, HeightWidth filter_size, const Sliding& sliding,
                 const Matrix<T>& patches, AnyScalar beta, const Events& after) const {
    return this->enqueue(Im2colProblem{WritesImages, operand_of(images), filter_size, sliding,
                                       operand_of(patches), beta},
                         after);
  }
};

}  // namespace detail

/// Writes the window of each pixel of a convolution's output into a column of `patches`.
/// @throws ArgumentError unless the filter fits the padded images, and `patches` has a row for each
/// element of a window and a column for each pixel of the output.
template <class T, class Params = params::Auto>
class Im2col : public detail::Im2colRoutine<Im2col<T, Params>, T, Params, false> {
 public:
  using Im2col::Im2colRoutine::Im2colRoutine;
  static constexpr const char* name = "im2col";

  cl::Event operator()(const Images<T>& images, HeightWidth filter_size, const Sliding& sliding,
                       const Matrix<T>& patches, const Events& after = {}) const {
    return this->move(images, filter_size, sliding, patches, 0, after);
  }

  /// Spelt out, so that they take braces as the call does.
  void warm_up(const Images<T>& images, HeightWidth filter_size, const Sliding& sliding,
               const Matrix<T>& patches) const {
    this->warming_up()(images, filter_size, sliding, patches);
  }
  void warm_up_to(const Images<T>& images, HeightWidth filter_size, const Sliding& sliding,
                  const Matrix<T>& patches) const {
    this->with_smaller_sizes().warm_up(images, filter_size, sliding, patches);
  }
};

/// images = beta * images + `patches` added back to the pixels that `Im2col` takes them from. With
/// a beta of zero the images are not read.
/// @throws ArgumentError unless the sizes suit `Im2col`.
template <class T, class Params = params::Auto>
class Col2im : public detail::Im2colRoutine<Col2im<T, Params>, T, Params, true> {
 public:
  using Col2im::Im2colRoutine::Im2colRoutine;
  static constexpr const char* name = "col2im";

  cl::Event operator()(const Matrix<T>& patches, HeightWidth filter_size, const Sliding& sliding,
                       Scalar<T> beta, const Images<T>& images, const Events& after = {}) const {
    return this->move(images, filter_size, sliding, patches, beta, after);
  }

  /// Spelt out, so that they take braces as the call does.
  void warm_up(const Matrix<T>& patches, HeightWidth filter_size, const Sliding& sliding,
               Scalar<T> beta, const Images<T>& images) const {
    this->warming_up()(patches, filter_size, sliding, beta, images);
  }
  void warm_up_to(const Matrix<T>& patches, HeightWidth filter_size, const Sliding& sliding,
                  Scalar<T> beta, const Images<T>& images) const {
    this->with_smaller_sizes().warm_up(patches, filter_size, sliding, beta, images);
  }
};

}  // namespace clgemm
