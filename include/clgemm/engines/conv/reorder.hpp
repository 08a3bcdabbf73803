#pragma once

// Matrix units and dot products take their inputs in words along k, and gathering nchw patches
// element by element would starve them. So such images are first copied to scratch as nhwc, and the
// filters likewise.

#include <memory>

#include "../gemm/general.hpp"
#include "../sequence.hpp"
#include "operands.hpp"

namespace clgemm::detail {

/// Copies nchw images to nhwc. Each is a matrix of pixels x channels, for `gemm_repack` to
/// transpose.
class Reorderer final : public Packer {
 public:
  /// The copies of the images are `stride` apart.
  Reorderer(const Planner& planner, const ImagesOperand& images, Index stride)
      : Packer(shape_of_batch(), natural_group(planner.device())),
        images_(images),
        stride_(stride),
        kernel_(planner.kernel(recipe(), images.format, group_size())) {}

  Recipe recipe() const override {
    const Format format =
        images_.format.is_16_bit() ? format_of<half>() : as_signed(images_.format);
    return start_recipe("gemm_repack", kernels::gemm_repack)
        .define("transposes", true)
        .define("group_size", group_size())
        .define("k_fast", true)
        .define_formats(format, format.accumulator());
  }

  /// So many images from `first` on, to that element of a buffer.
  void copy(Chain& chain, Index first, Index count, cl_mem to, Index place, bool is_last) const {
    const ImagesOperand& x = images_;
    Operand source{{x.pixels(), x.channels, x.pixels()}, x.buffer, x.format};
    constexpr Index most = Index{1} << 20;  // for the limit on a launch's work-items
    for (Index done = 0; done < count; done += most) {
      const Index images = smaller(most, count - done);
      source.offset = x.offset + (first + done) * x.image_stride();
      source.batch = {true, images, x.image_stride(), images};
      launch(chain, *kernel_, source, {to, x.format.bytes_for(place + done * stride_), images}, 1,
             is_last && done + images == count);
    }
  }

 private:
  /// One program serves any count.
  static OperandShape shape_of_batch() {
    OperandShape x{};
    x.matrices = 2;
    return x;
  }

  Copy copy_of(Index p, Index k) const override {
    return {images_.format, true, k, stride_, p * images_.format.bytes_for(k) / reordered_bytes};
  }

  ImagesOperand images_;
  Index stride_;
  Kernel* kernel_;
};

/// Whether large convolutions with these filters run faster as nhwc.
inline bool prefers_reordering(const DeviceInfo& device, const ImagesOperand& filters) {
  const Format& format = filters.format;
  if (filters.channels_last || filters.empty() || !format.is_narrow() || !uses_gpu_tiles(device) ||
      !divides(reordered_bytes, format.bytes_for(filters.channels)))
    return false;
  return !portable_capabilities.has(device.capabilities & allowed_capabilities()) ||
         (format.is_integer() && device.capabilities.has(Capability::dot_product));
}

/// What lies in scratch at a time: any filters, and then some of the images.
struct Reordering {
  Index filter_elements = 0;
  Index images = 0;  // none if the call is to leave them as they are

  Reordering(const Planner& planner, const ConvolutionProblem& p) {
    const bool is_wanted =
        p.packing ? p.packing->is_reordered : prefers_reordering(planner.device(), p.filters);
    if (!is_wanted || p.input.empty() || p.gemm.product.alpha == 0.0 ||
        !repays(planner.device(), p))
      return;
    if (!p.packing && p.filters.pixels() > 1)
      filter_elements = Sequence::ld_for(p.filters.extent(), p.filters.format);
    // The rest is for the product.
    const Index room = planner.usual_scratch() / 8 * 7 / p.input.format.bytes() - filter_elements;
    const Index most = room / p.input.image_elements();
    if (most > 0) images = ceil_div(p.input.count, ceil_div(p.input.count, most));
  }

 private:
  /// The gathering must outlast two more launches, and take each element more than once.
  static bool repays(const DeviceInfo& device, const ConvolutionProblem& p) {
    constexpr Index tile = 128;  // of filters, which share the gathering
    const Index tiles = ceil_div(p.filters.count / p.sliding.groups, tile);
    const Index uses = advanced(0, tiles * p.filters.pixels(), p.output.pixels());  // of a plane
    return uses >= 2 * p.input.pixels() &&
           advanced(0, p.input.count * p.input.channels, uses) >= gpu_cores(device) << 16;
  }
};

/// The problem as the product sees it, with the start of scratch in place of the copies' buffers.
inline ConvolutionProblem reordered(ConvolutionProblem p, const Reordering& reordering) {
  const auto in_scratch = [](ImagesOperand& x, Index offset) {
    x = {{x.count, x.channels, x.height, x.width, offset, true}, nullptr, x.format};
  };
  in_scratch(p.input, reordering.filter_elements);
  if (reordering.filter_elements > 0) in_scratch(p.filters, 0);
  p.filters.channels_last = true;
  return p;
}

/// `product` is that of the `reordered` problem.
template <class = void>
std::unique_ptr<Plan> plan_reordered(const Planner& planner, const ConvolutionProblem& given,
                                     const Reordering& reordering, GemmProblem product) {
  const ImagesOperand& input = given.input;
  const Index start = reordering.filter_elements;
  auto sequence = std::make_unique<Sequence>(planner);
  const Operand room = sequence->reserve(1, start + reordering.images * input.image_elements(),
                                         true, input.format, planner.usual_scratch());
  const auto add_copy = [&](const ImagesOperand& x, Index first, Index count, Index place) {
    const Reorderer reorderer(planner, x, x.image_elements());
    sequence->add_launch([=](Chain& chain, const Scratch& scratch, bool /*is_last*/) {
      const Chain::ScratchOnly scope(chain);
      reorderer.copy(chain, first, count, scratch.buffer, scratch.located(room).offset + place,
                     false);
    });
  };

  product.b.reserved_at = room.reserved_at;
  if (start > 0) {
    product.a.reserved_at = room.reserved_at;
    add_copy(given.filters, 0, given.filters.count, 0);
  }
  const Index pixels = given.output.pixels();
  for (Index first = 0; first < input.count; first += reordering.images) {
    const Index count = smaller(reordering.images, input.count - first);
    add_copy(input, first, count, start);
    GemmProblem part = product.block({0, first * pixels, product.m(), count * pixels});
    part.b.offset -= first * input.image_elements();  // the window counts from the first image
    sequence->add(part);
  }
  return sequence;
}

}  // namespace clgemm::detail
