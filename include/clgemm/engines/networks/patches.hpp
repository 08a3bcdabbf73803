#pragma once

// Between images and their matrix of patches.

#include <numeric>

#include "../../kernels/conv/im2col.hpp"
#include "../../params/auto.hpp"
#include "../../runtime/images_operand.hpp"
#include "../natural.hpp"
#include "../planning.hpp"
#include "../runs.hpp"

namespace clgemm::detail {

struct PatchProblem {
  enum class Writes { patches, images };

  Writes writes;
  ImagesOperand images;
  HeightWidth filter;
  Sliding sliding;
  Operand patches;
  AnyScalar beta = 0;  // of the images, if they are written

  bool writes_images() const { return writes == Writes::images; }
  HeightWidth places() const { return sliding.output_size(images.size(), filter); }

  void check(const Target& target) {
    target.check_supports(images.format);
    const Access updating = beta == 0.0 ? Access::write : Access::read_write;
    check_images("images", images, target, writes_images() ? updating : Access::read);
    check_size_of_patches();
    target.check("patches", patches, writes_images() ? Access::read : Access::write);
    check_apart("patches", footprint_of(patches), "images", images);
  }

 private:
  void check_size_of_patches() const {
    const HeightWidth output = places();
    const Index rows = advanced(0, images.channels, filter.height * filter.width);
    const Index cols = advanced(0, images.count, output.height * output.width);
    if (larger(rows, cols) == largest_index)
      fail({"the patches have more rows or columns than 64 bits can count"});
    if (patches.rows == rows && patches.cols == cols) return;
    fail({"patches is ", patches.rows, " x ", patches.cols, " but must be ", rows, " x ", cols,
          ": a row for each of ", images.channels, " channels by ", description_of(filter),
          ", and a column for each of ", images.count, " images by ", description_of(output)});
  }
};

/// One launch; see kernels/conv/im2col.hpp.
class PatchPlan {
 public:
  using Problem = PatchProblem;
  using Params = params::Auto;

  PatchPlan(Planning& planning, const PatchProblem& problem, const Params* /*custom*/)
      : problem_(problem),
        group_items_(natural_group(planning.device)),
        most_items_(planning.device.max_grid_items) {
    if (depth() == 0 || pixels() == 0) return;
    const Format& format = problem.images.format;
    // The tables of positions take up to 40 bytes for each element of a side.
    const auto local_bytes = [&] {
      return 40 * most_side_ + (transposes() ? capacity_ * format.sum_bytes() : 0);
    };
    while (local_bytes() > smaller(planning.device.local_bytes, 32 << 10) && most_side_ > 8) {
      capacity_ /= 2;
      most_side_ /= 2;
    }

    const bool sums = problem.writes_images();
    if (sums) {
      const Index elements = ceil_div(tile_depth() * tile_pixels(), group_items_);
      check_item_terms(planning.device, advanced(0, elements, problem.patches.rows / depth()));
    }
    Recipe recipe(sums ? "col2im" : "im2col", sums ? kernels::col2im : kernels::im2col);
    recipe.define("group_size", group_items_)
        .define("channels_last", problem.images.channels_last)
        .define("by_columns", !problem.patches.row_major)
        .define("capacity", capacity_)
        .define("most_side", most_side_)
        .define("vector_width", 1);
    // One program moves both 16-bit formats.
    const Format moved = !sums && format.is_16_bit() ? format_of<bfloat16>() : format;
    Runs{}.define(recipe, planning.device, moved, moved);
    kernel_ = planning.kernel(recipe, format, group_items_, local_bytes());
  }

  static Index scratch_bytes() { return 0; }

  void launch(Chain& chain, cl_mem /*scratch*/) const {
    if (kernel_ == nullptr) return;
    Im2colArgs job = whole_job();
    Arguments arguments = {problem_.images.buffer, problem_.patches.buffer,
                           Argument::of_struct(job)};
    if (problem_.writes_images()) {
      const Index element = problem_.images.channels_last ? problem_.images.channels : 1;
      arguments.add() = between_terms(job.down, element * job.across.filter, job.across.places);
      arguments.add() = between_terms(job.across, element, 1);
      arguments.add() = {problem_.beta, problem_.images.format};
    }
    const Index tiles = ceil_div(depth(), job.tile_depth) * ceil_div(pixels(), job.tile_pixels);
    chain.launch_row(*kernel_, tiles, group_items_, most_items_, job.first_tile, arguments, true);
  }

 private:
  bool transposes() const { return problem_.images.channels_last == problem_.patches.row_major; }

  Index depth() const {
    return problem_.writes_images() ? problem_.images.channels : problem_.patches.rows;
  }

  Index pixels() const {
    const ImagesOperand& images = problem_.images;
    return problem_.writes_images() ? images.count * images.pixels() : problem_.patches.cols;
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
    return {along(problem_.images.size()), along(problem_.filter), along(problem_.places()),
            along(sliding.stride),         along(sliding.padding), along(sliding.dilation)};
  }

  Im2colArgs whole_job() const {
    const Operand& patches = problem_.patches;
    return {problem_.images.offset,
            patches.offset,
            patches.lines() > 1 ? patches.ld : 0,
            problem_.images.channels,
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

  /// An element comes again in an earlier window, further on. One step within a window is that many
  /// `rows` of the patches, and one between windows that many `cols`.
  Index between_terms(const ImageAxis& axis, Index rows, Index cols) const {
    const Index common = std::gcd(axis.stride, axis.dilation);
    const Index further = axis.stride / common;
    const Index earlier = axis.dilation / common;
    if (further >= axis.filter || earlier >= axis.places) return 0;  // it never does
    const Operand& patches = problem_.patches;
    return (problem_.sliding.flipped ? -further : further) * rows * patches.row_stride() -
           earlier * cols * patches.col_stride();
  }

  const PatchProblem& problem_;
  Index group_items_;
  Index most_items_;
  Index most_side_ = 256;
  Index capacity_ = Index{64} * 68;  // for a square of 64, or 16 by 256, with an odd pitch
  Kernel* kernel_ = nullptr;
};

}  // namespace clgemm::detail
