#pragma once

#include <complex>
#include <vector>

#include "../../kernels/level3/syr2k.hpp"
#include "../gemm/step.hpp"
#include "../natural.hpp"
#include "scratch_panel.hpp"

namespace clgemm::detail {

/// A product for one triangle of C, to which a second may add the mirror image.
struct TriangleUpdate {
  GemmProblem product;
  /// What errors call the second factor.
  const char* second_name = "B";
  bool adds_image = false;

  /// These two take the second factor as the user gave it, not yet transposed.
  static TriangleUpdate rank_k(const GemmProblem& product) {
    TriangleUpdate update{product, "A'"};
    update.product.b = update.image_of(product.b);
    return update;
  }

  static TriangleUpdate rank_2k(const GemmProblem& product) {
    return {rank_k(product).product, "B'", true};
  }

  /// The transpose, which is conjugated too if C is Hermitian.
  Operand image_of(const Operand& x) const {
    Operand image = x.transposed();
    image.conjugated = x.conjugated != (product.c.triangle.sign < 0);
    return image;
  }

  GemmProblem image() const {
    GemmProblem p = product;
    if (p.c.triangle.sign < 0) p.alpha = std::conj(p.alpha);
    p.a = image_of(product.b);
    p.b = image_of(product.a);
    p.beta = 1;
    return p;
  }

  void check(const Target& target) {
    if (product.c.triangle.shift != 0) fail({"C is written, so its diagonal cannot be Diag::unit"});
    if (adds_image) {  // errors then describe B as it was given
      Operand given_b = image_of(product.b);
      target.check("B", given_b, Access::read);
      target.check("C", product.c, Access::read_write);
      check_apart("C", product.c, "B", given_b);
    }
    product.check(target, "A", second_name);
  }
};

/// A rank-2k update whose C has 16 bits, and so cannot hold the first product. Panel by panel, both
/// are summed in scratch.
class NarrowRank2k {
 public:
  NarrowRank2k() = default;

  NarrowRank2k(Planning& planning, const GemmProblem& product, const GemmChoice* custom)
      : update_{folded(product)},
        device_(planning.device),
        panel_(ScratchPanel::for_sums(planning, update_.product, custom != nullptr)) {
    if (panel_) {
      panel_.plan_beside(planning, [&] {
        Index bytes = 0;
        for (Index col = 0; col < update_.product.n(); col += panel_.width()) {
          for (const bool is_image : {false, true}) {
            steps_.emplace_back(planning, sums(is_image, col, nullptr), custom);
            bytes = larger(bytes, steps_.back().scratch_bytes());
          }
        }
        return bytes;
      });
    }
    check_item_terms(device_,
                     ceil_div(product.m(), natural_group(device_)) * (panel_ ? 1 : product.k()));
    Recipe recipe("syr2k_result", kernels::syr2k_result);
    recipe.define("group_size", natural_group(device_))
        .define_formats(product.format(), product.c.format);
    kernel_ = planning.kernel(recipe, product.format(), natural_group(device_));
  }

  bool has_work() const { return !update_.product.c.empty(); }
  Index scratch_bytes() const { return panel_.scratch_bytes(); }

  void launch(Chain& chain, cl_mem scratch) const {
    auto step = steps_.begin();
    for (Index col = 0; col < update_.product.n(); col += panel_.width()) {
      if (panel_) {
        chain.fill_scratch([&] {
          for (const bool is_image : {false, true})
            step++->launch(chain, scratch, sums(is_image, col, scratch), false);
        });
      }
      finish(chain, col, scratch);
    }
  }

 private:
  static MatrixStrides strides_of(const Operand& x) {
    return {x.offset, x.row_stride(), x.col_stride()};
  }

  GemmProblem sums(bool is_image, Index col, cl_mem scratch) const {
    const Operand c = panel_.in_scratch(col, scratch);
    GemmProblem p = (is_image ? update_.image() : update_.product).block({0, col, c.rows, c.cols});
    p.alpha = 1;
    p.beta = is_image ? 1 : 0;
    p.c = c;
    return p;
  }

  void finish(Chain& chain, Index col, cl_mem scratch) const {
    const GemmProblem& p = update_.product;
    const Operand c = panel_.in_c(col);
    const Operand sums = panel_.in_scratch(col, scratch);
    Syr2kArgs job{strides_of(p.a),
                  strides_of(p.b),
                  strides_of(sums),
                  strides_of(c),
                  c.rows,
                  panel_ ? 0 : p.k(),
                  0,
                  c.triangle.side,
                  c.triangle.shift};
    Arguments arguments = {p.a.buffer, p.b.buffer, scratch, c.buffer, Argument::of_struct(job)};
    for (const AnyScalar& scalar : {p.alpha, p.beta}) arguments.add() = {scalar, p.format()};
    chain.launch_row(*kernel_, c.cols, natural_group(device_), device_.max_grid_items,
                     job.first_col, arguments, col == panel_.last_col());
  }

  TriangleUpdate update_{};
  DeviceFacts device_;
  ScratchPanel panel_;
  std::vector<GemmStep> steps_;
  Kernel* kernel_ = nullptr;
};

class TriangleUpdatePlan {
 public:
  using Problem = TriangleUpdate;
  using Params = GemmChoice;

  TriangleUpdatePlan(Planning& planning, const TriangleUpdate& problem, const GemmChoice* custom) {
    const GemmProblem& p = problem.product;
    if (problem.adds_image && p.c.format.is_16_bit() && !p.a.empty() && p.alpha != 0.0) {
      narrow_ = {planning, p, custom};
      return;
    }
    product_ = {planning, p, custom};
    if (problem.adds_image) image_ = {planning, problem.image(), custom};
  }

  Index scratch_bytes() const {
    return larger(narrow_.scratch_bytes(),
                  larger(product_.scratch_bytes(), image_.scratch_bytes()));
  }

  void launch(Chain& chain, cl_mem scratch) const {
    if (narrow_.has_work()) return narrow_.launch(chain, scratch);
    product_.launch(chain, scratch, !image_.has_work());
    image_.launch(chain, scratch);
  }

 private:
  NarrowRank2k narrow_;
  GemmStep product_;
  GemmStep image_;
};

}  // namespace clgemm::detail
