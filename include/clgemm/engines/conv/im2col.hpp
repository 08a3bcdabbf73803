#pragma once

// Between images and their matrix of patches.

#include <memory>
#include <numeric>

#include "../../kernels/conv/im2col.hpp"
#include "../checks.hpp"
#include "../execute.hpp"
#include "../vectors.hpp"

namespace clgemm::detail {

inline HeightWidth output_size(const Im2colProblem& p) {
  return p.sliding.output_size(p.images.size(), p.filter);
}

inline void check(const Handle& handle, Im2colProblem& p) {
  auto& [writes_images, images, filter, sliding, patches, beta] = p;
  handle.check_supports(images.format);
  const Access updating = beta == 0.0 ? Access::write : Access::read_write;
  check_images("images", images, handle, writes_images ? updating : Access::read);

  const HeightWidth output = output_size(p);
  const Index rows = advanced(0, images.channels, filter.height * filter.width);
  const Index cols = advanced(0, images.count, output.height * output.width);
  if (larger(rows, cols) == largest_index)
    fail({"the patches have more rows or columns than 64 bits can count"});
  if (patches.rows != rows || patches.cols != cols) {
    fail({"patches is ", patches.rows, " x ", patches.cols, " but must be ", rows, " x ", cols,
          ": a row for each of ", images.channels, " channels by ", description_of(filter),
          ", and a column for each of ", images.count, " images by ", description_of(output)});
  }
  check_operand("patches", patches, handle, writes_images ? Access::read : Access::write);
  check_apart("patches", range_of(patches), "images", images);
}

/// One launch; see kernels/conv/im2col.hpp.
class Im2colPlan final : public Plan {
 public:
  Im2colPlan(const Planner& planner, const Im2colProblem& problem)
      : problem_(problem),
        group_size_(natural_group(planner.device())),
        most_items_(planner.device().max_grid_items) {
    if (depth() == 0 || pixels() == 0) return;
    const Format& format = problem.images.format;
    // The tables of positions take up to 40 bytes for each element of a side.
    const auto local_bytes = [&] {
      return 40 * most_side_ + (transposes() ? capacity_ * format.accumulator_bytes() : 0);
    };
    while (local_bytes() > smaller(planner.device().local_bytes, 32 << 10) && most_side_ > 8) {
      capacity_ /= 2;
      most_side_ /= 2;
    }

    const bool is_col2im = problem.writes_images;
    if (is_col2im) {
      const Index elements = ceil_div(tile_depth() * tile_pixels(), group_size_);
      check_item_terms(planner.device(), advanced(0, elements, problem.patches.rows / depth()));
    }
    Recipe recipe(is_col2im ? "col2im" : "im2col", is_col2im ? kernels::col2im : kernels::im2col);
    recipe.define("group_size", group_size_)
        .define("channels_last", problem.images.channels_last)
        .define("by_columns", !problem.patches.row_major)
        .define("capacity", capacity_)
        .define("most_side", most_side_)
        .define("vector_width", 1);
    // One program moves both 16-bit formats.
    const Format moved = !is_col2im && format.is_16_bit() ? format_of<bfloat16>() : format;
    VectorLoads{}.define(recipe, planner.device(), moved, moved);
    kernel_ = planner.kernel(recipe, format, group_size_, local_bytes());
  }

  void launch(Chain& chain, const Scratch& /*scratch*/, bool is_last) const override {
    if (kernel_ == nullptr) return;
    Im2colArgs args = whole_args();
    Arguments arguments = {problem_.images.buffer, problem_.patches.buffer,
                           Argument::of_struct(args)};
    if (problem_.writes_images) {
      const Index element = problem_.images.channels_last ? problem_.images.channels : 1;
      arguments.add() = between_terms(args.down, element * args.across.filter, args.across.places);
      arguments.add() = between_terms(args.across, element, 1);
      arguments.add() = {problem_.beta, problem_.images.format};
    }
    const Index tiles = ceil_div(depth(), args.tile_depth) * ceil_div(pixels(), args.tile_pixels);
    chain.launch_row(*kernel_, tiles, group_size_, most_items_, args.first_tile, arguments,
                     is_last);
  }

 private:
  bool transposes() const { return problem_.images.channels_last == problem_.patches.row_major; }

  Index depth() const {
    return problem_.writes_images ? problem_.images.channels : problem_.patches.rows;
  }

  Index pixels() const {
    const ImagesOperand& images = problem_.images;
    return problem_.writes_images ? images.count * images.pixels() : problem_.patches.cols;
  }

  /// Long where both sides have their adjacent elements, and else near a square.
  Index tile_depth() const {
    Index most = most_side_ / 4;
    if (!transposes()) most = problem_.patches.row_major ? 16 : most_side_;
    return smaller(depth(), smaller(most, most_side_));
  }

  Index tile_pixels() const {
    return power_of_two_within(smaller(most_side_, capacity_ / (tile_depth() | 1)));
  }

  ImageAxis axis(Index HeightWidth::*direction) const {
    const auto along = [&](HeightWidth x) { return static_cast<cl_int>(x.*direction); };
    const Sliding& sliding = problem_.sliding;
    return {along(problem_.images.size()), along(problem_.filter), along(output_size(problem_)),
            along(sliding.stride),         along(sliding.padding), along(sliding.dilation)};
  }

  Im2colArgs whole_args() const {
    const Operand& patches = problem_.patches;
    return {problem_.images.offset,
            patches.offset,
            patches.lines() > 1 ? patches.ld : 0,
            problem_.images.channels,
            problem_.images.channels + problem_.images.other_channels,
            depth(),
            pixels(),
            0,
            axis(&HeightWidth::height),
            axis(&HeightWidth::width),
            static_cast<cl_int>(tile_depth()),
            static_cast<cl_int>(tile_pixels()),
            problem_.sliding.flipped ? 1 : 0,
            patches.conjugated ? -1 : 1};
  }

  /// The distance in the patches between two places of one image element along this axis. A step
  /// within a window moves by `rows` of the patches, and a step between windows by `cols`.
  Index between_terms(const ImageAxis& axis, Index rows, Index cols) const {
    const Index common = std::gcd(axis.stride, axis.dilation);
    const Index further = axis.stride / common;
    const Index earlier = axis.dilation / common;
    if (further >= axis.filter || earlier >= axis.places) return 0;  // it has only one
    const Operand& patches = problem_.patches;
    return (problem_.sliding.flipped ? -further : further) * rows * patches.row_stride() -
           earlier * cols * patches.col_stride();
  }

  Im2colProblem problem_;
  Index group_size_;
  Index most_items_;
  Index most_side_ = 256;
  Index capacity_ = Index{64} * 68;  // for a square of 64, or 16 by 256, with an odd pitch
  Kernel* kernel_ = nullptr;
};

template <class = void>
std::unique_ptr<Plan> plan(const Planner& planner, const Im2colProblem& problem) {
  return make_plan<Im2colPlan>(planner, problem);
}

}  // namespace clgemm::detail
