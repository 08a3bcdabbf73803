#pragma once

// A GEMM whose loads gather the patches.

#include <cstddef>
#include <string>
#include <type_traits>

#include "../epilogue.hpp"
#include "../level3/gemm_routine.hpp"

#ifndef CLGEMM_SEPARATE_COMPILATION
#include "../../engines/conv/convolution.hpp"
#endif

namespace clgemm {

/// output = alpha * (the filters, slid over the input) + beta * output. The filters are images too,
/// one for each channel of the output.
/// @throws ArgumentError unless the operands are all `nchw` or all `nhwc`, and the filters have the
/// input's channels and fit its padded images. The output needs the input's count of images, a
/// channel for each filter, and the sizes from `Sliding::output_size`.
template <class Precision, class Params = params::Auto>
class Convolution : public detail::GemmRoutine<Convolution<Precision, Params>, Precision, Params,
                                               detail::ProblemList<detail::ConvolutionProblem>,
                                               detail::Precisions::all> {
  static_assert(detail::is_real<Precision>, "clgemm: a convolution needs a real precision");
  using In = Images<detail::InputOf<Precision>>;
  using ScalarArgument = detail::ScalarArgument<Precision>;

 public:
  using Convolution::GemmRoutine::GemmRoutine;
  static constexpr const char* name = "convolution";

  template <class T>
  cl::Event operator()(ScalarArgument alpha, const In& input, const In& filters,
                       const Sliding& sliding, ScalarArgument beta, const Images<T>& output,
                       const Events& after = {}) const {
    return (*this)(alpha, input, filters, sliding, beta, output, Epilogue<Precision>(), after);
  }

  /// In the epilogue a row is a filter, and a column is a pixel.
  template <class T, class P>
  cl::Event operator()(ScalarArgument alpha, const In& input, const In& filters,
                       const Sliding& sliding, ScalarArgument beta, const Images<T>& output,
                       const Epilogue<P>& epilogue, const Events& after = {}) const {
    static_assert(std::is_same_v<P, Precision>,
                  "clgemm: the epilogue has another precision; give it the routine's");
    return this->enqueue(problem(alpha, input, filters, sliding, beta, output, epilogue), after);
  }

  /// Spelt out, so that they take braces as the call does.
  template <class T, class... Rest>
  void warm_up(ScalarArgument alpha, const In& input, const In& filters, const Sliding& sliding,
               ScalarArgument beta, const Images<T>& output, const Rest&... rest) const {
    this->warming_up()(alpha, input, filters, sliding, beta, output, rest...);
  }
  template <class T, class... Rest>
  void warm_up_to(ScalarArgument alpha, const In& input, const In& filters, const Sliding& sliding,
                  ScalarArgument beta, const Images<T>& output, const Rest&... rest) const {
    this->with_smaller_sizes().warm_up(alpha, input, filters, sliding, beta, output, rest...);
  }

  /// The scratch memory that this convolution takes at full speed; see `with_scratch`.
  template <class T>
  std::size_t scratch_bytes(const In& input, const In& filters, const Sliding& sliding,
                            const Images<T>& output,
                            const Epilogue<Precision>& epilogue = {}) const {
    return this->scratch_bytes_for(problem(1, input, filters, sliding, 0, output, epilogue));
  }

  /// The defines and OpenCL C of the main kernel, as built for many large images in nchw order.
  std::string source() const {
    const auto images = [](auto element, Index count, Index size) {
      return nchw<decltype(element)>(cl::Buffer(), count, 256, size, size);
    };
    const detail::InputOf<Precision> in{};
    return this->source_for(problem(1, images(in, 32, 66), images(in, 256, 3), {}, 0,
                                    images(detail::OutputOf<Precision>{}, 32, 64), {}));
  }

 private:
  template <class T>
  static detail::ConvolutionProblem problem(detail::AnyScalar alpha, const In& input,
                                            const In& filters, const Sliding& sliding,
                                            detail::AnyScalar beta, const Images<T>& output,
                                            const Epilogue<Precision>& epilogue) {
    static_assert(detail::can_store<Precision, T>, "clgemm: the output has another element type");
    return {{detail::gemm_problem<Precision>(alpha, {}, {}, beta, {}),
             {alpha},
             {beta},
             detail::EpilogueAccess::steps<Precision>(epilogue)},
            detail::operand_of(input),
            detail::operand_of(filters),
            sliding,
            detail::operand_of(output)};
  }
};

}  // namespace clgemm
