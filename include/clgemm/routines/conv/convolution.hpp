#pragma once

// Filters that slide over images.

#include <cstddef>
#include <string>
#include <type_traits>

#include "../epilogue.hpp"
#include "../level3/gemm_routine.hpp"

#ifndef CLGEMM_SEPARATE_COMPILATION
#include "../../engines/conv/convolution.hpp"
#endif

namespace clgemm {

namespace detail {

/// Whether a view is filters of that precision, packed or not.
template <class View, class Precision, class T = typename ElementsOf<View>::Type>
inline constexpr bool are_filters =
    can_load<Precision, T>&& is_one_of<View, Images<T>, PackedFilters<T>>;

}  // namespace detail

/// output = alpha * (the filters, slid over the input) + beta * output. The filters are images too,
/// one for each channel of the output, or else `PackedFilters`.
/// @throws ArgumentError unless the operands are all `nchw` or all `nhwc`, the groups divide the
/// input's channels and the filters, and those have the channels of one group and fit the padded
/// images. The output needs the input's count of images, a channel for each filter, and the sizes
/// from `Sliding::output_size`.
template <class Precision, class Params = params::Auto>
class Convolution : public detail::GemmRoutine<Convolution<Precision, Params>, Precision, Params,
                                               detail::ProblemList<detail::ConvolutionProblem>,
                                               detail::Precisions::all> {
  static_assert(detail::is_real<Precision>, "clgemm: a convolution needs a real precision");
  using ScalarArgument = detail::ScalarArgument<Precision>;

 public:
  using Convolution::GemmRoutine::GemmRoutine;
  static constexpr const char* name = "convolution";

  template <class In, class Filters, class Out>
  cl::Event operator()(ScalarArgument alpha, const Images<In>& input, const Filters& filters,
                       const Sliding& sliding, ScalarArgument beta, const Images<Out>& output,
                       const Events& after = {}) const {
    return (*this)(alpha, input, filters, sliding, beta, output, Epilogue<Precision>(), after);
  }

  /// In the epilogue a row is a filter, and a column is a pixel.
  template <class In, class Filters, class Out, class P>
  cl::Event operator()(ScalarArgument alpha, const Images<In>& input, const Filters& filters,
                       const Sliding& sliding, ScalarArgument beta, const Images<Out>& output,
                       const Epilogue<P>& epilogue, const Events& after = {}) const {
    static_assert(std::is_same_v<P, Precision>,
                  "clgemm: the epilogue has another precision; give it the routine's");
    return this->enqueue(problem(alpha, input, filters, sliding, beta, output, epilogue),
                         with_packing(after, filters));
  }

  /// Reshapes filters once, for many convolutions with these parameters and the sliding's groups.
  template <class In>
  PackedFilters<In> pack(const Images<In>& filters, const Sliding& sliding,
                         const Events& after = {}) const {
    static_assert(detail::can_load<Precision, In>, "clgemm: the filters have another element type");
    const detail::FilterBuffer packed =
        detail::pack_filters(this->call(after), detail::operand_of(filters), sliding.groups);
    detail::ImageShape shape = detail::ImagesAccess::shape(filters);
    shape.offset = 0;
    return detail::PackedAccess::make(
        detail::ImagesAccess::make<In>(cl::Buffer(packed.buffer), shape), packed.packing,
        cl::Event(packed.ready));
  }

  /// Spelt out, so that they take braces as the call does.
  template <class In, class Filters, class... Rest>
  void warm_up(ScalarArgument alpha, const In& input, const Filters& filters,
               const Sliding& sliding, ScalarArgument beta, const Rest&... rest) const {
    this->warming_up()(alpha, input, filters, sliding, beta, rest...);
  }
  template <class In, class Filters, class... Rest>
  void warm_up_to(ScalarArgument alpha, const In& input, const Filters& filters,
                  const Sliding& sliding, ScalarArgument beta, const Rest&... rest) const {
    this->with_smaller_sizes().warm_up(alpha, input, filters, sliding, beta, rest...);
  }

  /// The scratch memory that this convolution takes at full speed; see `with_scratch`.
  template <class In, class Filters, class Out>
  std::size_t scratch_bytes(const Images<In>& input, const Filters& filters, const Sliding& sliding,
                            const Images<Out>& output,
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
  template <class In, class Filters, class Out>
  static detail::ConvolutionProblem problem(detail::AnyScalar alpha, const Images<In>& input,
                                            const Filters& filters, const Sliding& sliding,
                                            detail::AnyScalar beta, const Images<Out>& output,
                                            const Epilogue<Precision>& epilogue) {
    static_assert(detail::can_load<Precision, In>, "clgemm: the input has another element type");
    static_assert(detail::are_filters<Filters, Precision>,
                  "clgemm: the filters must be images or packed filters of the precision's inputs");
    static_assert(detail::can_store<Precision, Out>, "clgemm: the output has another element type");
    detail::ConvolutionProblem p{{detail::gemm_problem<Precision>(alpha, {}, {}, beta, {}),
                                  {alpha},
                                  {beta},
                                  detail::EpilogueAccess::steps<Precision>(epilogue)},
                                 detail::operand_of(input),
                                 {},
                                 sliding,
                                 detail::operand_of(output)};
    add_filters(p, filters);
    return p;
  }

  template <class In>
  static void add_filters(detail::ConvolutionProblem& p, const Images<In>& filters) {
    p.filters = detail::operand_of(filters);
  }
  template <class In>
  static void add_filters(detail::ConvolutionProblem& p, const PackedFilters<In>& packed) {
    p.filters = detail::operand_of(detail::PackedAccess::filters(packed));
    p.packing = detail::PackedAccess::packing(packed);
  }

  /// Packed filters are waited for too.
  template <class Filters>
  static Events with_packing(Events after, const Filters& filters) {
    using T = typename detail::ElementsOf<Filters>::Type;
    if constexpr (std::is_same_v<Filters, PackedFilters<T>>) after.push_back(filters.ready());
    return after;
  }
};

}  // namespace clgemm
