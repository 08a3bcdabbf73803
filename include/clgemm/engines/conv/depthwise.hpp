#pragma once

// Convolutions whose filters have one channel each. As products they would fill one row of a tile,
// and they are bound by memory; see kernels/conv/depthwise.hpp.

#include <numeric>

#include "../../kernels/conv/depthwise.hpp"
#include "../gemm/general.hpp"
#include "../vectors.hpp"
#include "operands.hpp"

namespace clgemm::detail {

/// Local memory holds a vector of each, and a float holds the sum of so many products of bytes.
inline constexpr Index most_depthwise_taps = 256;

inline bool is_depthwise(const ImagesOperand& filters, Index groups) {
  return groups > 1 && filters.channels == 1 && filters.pixels() <= most_depthwise_taps;
}

/// The user's own parameters are GEMM's. So are the later fallbacks.
inline bool suits_depthwise(const Planner& planner, const ConvolutionProblem& p) {
  return is_depthwise(p.filters, p.sliding.groups) && planner.custom() == nullptr &&
         planner.limits().tiles && (!p.packing || row_extent(p.packing->layout) == 1) &&
         !p.input.empty() && p.gemm.product.alpha != 0.0;
}

/// The kernel finds each filter's channel itself, and flips the filters rather than the window.
inline Window depthwise_window(const ConvolutionProblem& p) {
  Window window = window_of(p);
  window.sliding.groups = 1;
  window.sliding.flipped = false;
  return window;
}

template <class = void>
class DepthwisePlan final : public Plan {
 public:
  /// The product has all the filters in one group.
  DepthwisePlan(const Planner& planner, const ConvolutionProblem& p, const GemmProblem& product)
      : product_(product),
        output_(p.output),
        group_size_(natural_group(planner.device(), 128)),
        most_items_(planner.device().max_grid_items),
        // The kernel counts in 32 bits.
        most_images_(larger(
            1, (Index{1} << 30) / larger(p.input.image_stride(), output_.image_elements()))) {
    const DeviceInfo& device = planner.device();
    const Index side = shared_side(p);
    const Index width = vector_width(device, p, side);
    const Index length = device.is_cpu ? 32 : 4;
    const Index capacity = output_.channels_last ? most_depthwise_taps * larger(width, 4) : 0;
    cut_into_blocks(p, width, length, lanes_for(device, p, width, capacity));
    args_.share = narrow(share_for(device, p, length));

    Recipe recipe("depthwise", kernels::depthwise);
    require_small_sub_groups(recipe, device)
        .define("group_size", group_size_)
        .define("channels_last", output_.channels_last)
        .define("taps", side)
        .define("step", side > 1 ? p.sliding.stride.height : 1)
        .define("length", length)
        .define("capacity", capacity)
        .define("vector_width", width);
    VectorLoads{width, 1, true}.define(recipe, device, product.format(), product.c.format);
    define_features(recipe, GemmShape::of(product), product.expression);
    kernel_ = planner.kernel(recipe, product.format(), group_size_,
                             capacity * product.format().accumulator_bytes());
  }

  void launch(Chain& chain, const Scratch& /*scratch*/, bool is_last) const override {
    for (Index first = 0; first < output_.count; first += most_images_) {
      const Index images = smaller(most_images_, output_.count - first);
      const GemmProblem part =
          product_.block({0, first * output_.pixels(), product_.m(), images * output_.pixels()});
      GemmArgs shared = gemm_args(part);
      DepthwiseArgs own = args_;
      own.blocks = narrow(images * image_blocks_);
      Arguments arguments = with_result({part.a.buffer, part.b.buffer}, part, shared);
      arguments.add() = Argument::of_struct(own);
      chain.launch_row(*kernel_, ceil_div(own.blocks, own.share) * own.slices, group_size_,
                       most_items_, own.first_group, arguments,
                       is_last && first + images == output_.count);
    }
  }

 private:
  static cl_uint narrow(Index x) { return static_cast<cl_uint>(x); }

  /// The side of a filter whose windows share their loads, or else 1. Each is another program.
  static Index shared_side(const ConvolutionProblem& p) {
    const bool is_usual = (both_are(3, p.filters.size()) || both_are(5, p.filters.size())) &&
                          (both_are(1, p.sliding.stride) || both_are(2, p.sliding.stride)) &&
                          both_are(1, p.sliding.dilation);
    return is_usual ? p.filters.height : 1;
  }

  /// A CPU takes vectors wherever their elements are adjacent. A GPU's must be whole and aligned.
  static Index vector_width(const DeviceInfo& device, const ConvolutionProblem& p, Index side) {
    const ImagesOperand& output = p.output;
    const Format& format = p.input.format;
    if (output.channels_last && p.filters.count > p.sliding.groups) return 1;
    if (device.is_cpu) {
      const bool are_apart = !output.channels_last && side == 1 && p.sliding.stride.width > 1;
      return are_apart ? 1 : larger(natural_width(device, format), 4);
    }
    const auto starts = [](const ImagesOperand& x) {
      return x.offset | x.memory.address / x.format.bytes() |
             (x.channels_last ? x.channels | x.other_channels : x.width);
    };
    // Each byte of a row is loaded from its own address, and Adreno would spill so many.
    if (!output.channels_last && format.is_integer() && side == 5 && p.sliding.stride.width == 2)
      return 1;
    // Registers hold a vector of each tap.
    const Index most = (side == 5 ? 8 : 16) / format.accumulator_bytes();
    return std::gcd(starts(output) | (output.channels_last ? starts(p.input) : 0), most);
  }

  /// Enough to fill the lines of a cache, but no more than leaves few of them idle.
  Index lanes_for(const DeviceInfo& device, const ConvolutionProblem& p, Index width,
                  Index capacity) const {
    const Index filters = p.filters.count;
    const Index wanted = device.is_cpu ? 256 : filters % 64 == 0 ? 64 : 32;
    const Index span = smaller(smaller(wanted, 2 * filters - 1), capacity / p.filters.pixels());
    return power_of_two_within(device.is_cpu ? span / width : smaller(span / width, group_size_));
  }

  void cut_into_blocks(const ConvolutionProblem& p, Index width, Index length, Index lanes) {
    const bool channels_last = output_.channels_last;
    const Index filters = p.filters.count;
    const Index along = ceil_div(channels_last ? output_.width : output_.height, length);
    const Index across = channels_last ? output_.height : ceil_div(output_.width, width);
    image_blocks_ = along * across * (channels_last ? 1 : filters);
    args_.blocks_along = divider_of(along);
    args_.blocks_across = divider_of(across);
    args_.filters = divider_of(filters);
    args_.multiplier = divider_of(filters / p.sliding.groups);
    args_.lanes = narrow(lanes);
    args_.slices = narrow(channels_last ? ceil_div(filters, width * lanes) : 1);
    args_.output_height = static_cast<cl_int>(output_.height);
    args_.filter_height = static_cast<cl_int>(p.filters.height);
    args_.flipped = p.sliding.flipped ? 1 : 0;
  }

  /// A few work-groups for each core of a CPU. A GPU's work-item takes one block, or where there
  /// are plenty, two for each staging of the taps.
  Index share_for(const DeviceInfo& device, const ConvolutionProblem& p, Index length) const {
    const Index blocks = advanced(0, output_.count, image_blocks_);
    if (!device.is_cpu) {
      const Index one_each = group_size_ / args_.lanes;
      const bool are_plenty = blocks / one_each >= 16 * gpu_cores(device) / args_.slices;
      return output_.channels_last && are_plenty ? 2 * one_each : one_each;
    }
    const Index parts = ceil_div(4 * Index{device.compute_units}, args_.slices);
    const Index most = device.max_item_terms / args_.lanes / p.filters.pixels() / length;
    return clamped(ceil_div(blocks, parts), 1, smaller(most, 1 << 20));
  }

  GemmProblem product_;
  ImageShape output_;
  Index group_size_;
  Index most_items_;
  Index most_images_;
  Index image_blocks_ = 0;
  DepthwiseArgs args_{};
  Kernel* kernel_ = nullptr;
};

}  // namespace clgemm::detail
