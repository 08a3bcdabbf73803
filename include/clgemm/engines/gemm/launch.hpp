#pragma once

// Steps 3 and 4 of a GEMM: the kernels of its passes, and their launches.

#include "../../kernels/gemm/split_k.hpp"
#include "../planner.hpp"
#include "../vectors.hpp"
#include "passes.hpp"

namespace clgemm::detail {

/// Launches any product of one shape, pass by pass.
class GemmLauncher {
 public:
  /// Asks the planner for its kernels. Only `Auto` can do without a capability that fails.
  // NOLINTBEGIN(modernize-pass-by-value): a move beside the copy would only take longer to compile
  CLGEMM_DETAIL_RARE GemmLauncher(const Region& region, const Planner& planner,
                                  const GemmFamilies& families, const Passes& passes, bool is_auto,
                                  const char* expression)
      : region_(region), passes_(passes), device_(planner.device()), scratch_(passes_.scratch()) {
    if (passes_.k > 0) {
      request_main_kernel(planner, families, is_auto, expression);
      pack_a_ = request(planner, passes_.a.packer.get());
      pack_b_ = request(planner, passes_.b.packer.get());
    }
    if (passes_.k == 0 || passes_.accumulates_in_scratch()) request_reduction(planner, expression);
  }
  // NOLINTEND(modernize-pass-by-value)

  /// The block of C that it is for.
  const Region& region() const { return region_; }
  const Passes& passes() const { return passes_; }

  void launch(Chain& chain, const Scratch& scratch, const GemmProblem& given, bool is_last) const {
    // A shortcut: the loops below would add a tenth to the time of a small call.
    if (is_one_launch())
      return multiply(chain, scratch, *multiply_, passes_.config, given, is_last);

    const GemmProblem whole = passes_.config.is_transposed() ? given.transposed() : given;
    for (Index first = 0; first < whole.count(); first += passes_.entries) {
      const GemmProblem part =
          whole.entries(first, smaller(passes_.entries, whole.count() - first));
      const bool ends_batch = is_last && first + part.count() == whole.count();
      for (Index col = 0; col < whole.n(); col += passes_.n) {
        for (Index row = 0; row < whole.m(); row += passes_.m) {
          const Index m = smaller(passes_.m, whole.m() - row);
          const Index n = smaller(passes_.n, whole.n() - col);
          launch_block(chain, scratch, part.block({row, col, m, n}),
                       ends_batch && row + m == whole.m() && col + n == whole.n());
        }
      }
    }
  }

 private:
  CLGEMM_DETAIL_RARE void request_main_kernel(const Planner& planner, const GemmFamilies& families,
                                              bool is_auto, const char* expression) {
    const GemmConfig& config = passes_.config;
    const GemmShape loop = passes_.main_loop();
    const Reliance relies_on = is_auto ? config.family->relies_on(config) : Reliance();
    if (!config.family->needs.empty()) families.request_self_test(planner, config, loop, relies_on);
    multiply_ = planner.kernel({main_recipe(config, device_, loop, expression),
                                config.tile.group_size, config.family->builder, relies_on});
    Requests& requests = planner.requests();
    requests.scratch_needs.add({passes_.reads_image, passes_.stream_k.has_value()});
    if (!requests.main) requests.main = requests.kernels.back();
    if (!passes_.redo) return;
    GemmShape given = loop;
    given.a = passes_.shape.a;
    given.b = passes_.shape.b;
    Recipe recipe = main_recipe(*passes_.redo, device_, given, expression);
    redo_ = planner.kernel({recipe.define("redoes", true), passes_.redo->tile.group_size});
  }

  CLGEMM_DETAIL_RARE static Kernel* request(const Planner& planner, const Packer* packer) {
    return packer != nullptr ? planner.kernel({packer->recipe(), packer->group_size()}) : nullptr;
  }

  /// The kernel that adds the splits of k into C. With a k of zero it only scales C.
  CLGEMM_DETAIL_RARE void request_reduction(const Planner& planner, const char* expression) {
    // An epilogue in double has no registers for more than one result at a time.
    if (passes_.shape.format().is_double() && passes_.shape.features.epilogue.is_present)
      reduce_share_ = 1;
    reduce_group_size_ = smaller(256, device_.max_group_size);
    // On a GPU, one work-item's long chain of loads would take longer than the product.
    const Index shared_bytes =
        reduce_share_ * reduce_group_size_ * passes_.shape.format().accumulator_bytes();
    const bool can_slice =
        !device_.is_cpu && divides(8, reduce_group_size_) && shared_bytes <= device_.local_bytes;
    while (can_slice && reduce_sliced_k_ < 8 && passes_.splits() > 8 * reduce_sliced_k_)
      reduce_sliced_k_ *= 2;

    GemmShape shape = passes_.shape;
    shape.a.form = shape.b.form = Form::stored;
    Recipe recipe("gemm_split_k_reduce", kernels::gemm_split_k_reduce);
    require_small_sub_groups(recipe, device_)
        .define("group_size", reduce_group_size_)
        .define("share", reduce_share_)
        .define("slices", can_slice)
        .define_formats(shape.format().accumulator(), shape.c.format);
    define_features(recipe, shape, expression);
    reduce_ = planner.kernel({recipe, reduce_group_size_});
  }

  bool is_one_launch() const {
    const Passes& p = passes_;
    return pack_a_ == nullptr && pack_b_ == nullptr && reduce_ == nullptr &&
           !p.config.is_transposed() && !p.shape.c.triangle && p.is_one_pass();
  }

  /// One block of C, over all of k.
  void launch_block(Chain& chain, const Scratch& scratch, const GemmProblem& block,
                    bool is_last) const {
    const Index m = block.m();
    const Index n = block.n();
    if (count_tiles(m, n, block.c.triangle, m, n) == 0) return;

    GemmProblem pass = block;
    if (reduce_ != nullptr) {
      pass.alpha = 1;
      pass.beta = 0;
      pass.c = {{m, n, m}, scratch.buffer, block.format().accumulator(), {}, block.c.triangle};
      pass.c.triangle.sign = 1;  // a diagonal turns real only after alpha has multiplied it
      pass.c.batch = {true, block.count(), passes_.splits() * m * n, block.count()};
      pass.c.first_row = block.c.first_row;
      pass.c.first_col = block.c.first_col;
      pass.features.epilogue = {};
      pass.features.epilogue.is_swapped = block.features.epilogue.is_swapped;
      if (pass.features.batching == Batching::listed) pass.features.batching = Batching::strided;
    }
    for (Index depth = 0; depth < block.k(); depth += passes_.k) {
      const Index k = smaller(passes_.k, block.k() - depth);
      const Operand a = block.a.block(0, depth, m, k);
      const Operand b = block.b.block(depth, 0, k, n);
      const bool ends_call = is_last && reduce_ == nullptr && depth + k == block.k();
      pass.a = packed(chain, scratch, Role::a, a, block);
      pass.b = packed(chain, scratch, Role::b, b.transposed(), block).transposed();
      const Chain::ScratchOnly scope(chain, reduce_ != nullptr);
      multiply(chain, scratch, *multiply_, passes_.config, pass, ends_call && redo_ == nullptr);
      pass.a = a;
      pass.b = b;
      if (redo_ != nullptr) multiply(chain, scratch, *redo_, *passes_.redo, pass, ends_call);
      pass.beta = 1;
    }
    if (reduce_ != nullptr) reduce(chain, scratch.buffer, block, is_last);
  }

  CLGEMM_DETAIL_OUTLINED Operand packed(Chain& chain, const Scratch& scratch, Role role,
                                        const Operand& source, const GemmProblem& block) const {
    const bool is_a = role == Role::a;
    Kernel* kernel = is_a ? pack_a_ : pack_b_;
    if (kernel == nullptr) return source;

    const CopyPlace place{scratch.buffer, is_a ? scratch_.a : scratch_.b, block.count(),
                          block.arguments != nullptr ? block.arguments->table() : nullptr};
    const Chain::ScratchOnly scope(chain);
    return (is_a ? passes_.a : passes_.b).packer->launch(chain, *kernel, source, place);
  }

  void multiply(Chain& chain, const Scratch& scratch, Kernel& kernel, const GemmConfig& config,
                const GemmProblem& pass, bool is_last) const {
    const std::optional<StreamK>& stream_k = passes_.stream_k;
    const Index depth = stream_k ? stream_k->depth : passes_.split_depth();
    GemmArgs args = gemm_args(pass, config.tile);
    if (pass.features.is_ragged() && config.family->has_scheduler)
      number_ragged_tiles(args, pass, config.tile);
    args.split_depth = static_cast<cl_int>(depth);
    args.is_partial = reduce_ != nullptr ? 1 : 0;
    if (depth < pass.k())
      args.whole_tiles = static_cast<cl_int>(stream_k ? stream_k->whole_tiles : 0);
    args.scratch_offset = scratch_.own;
    Arguments arguments = with_result({pass.a.buffer, pass.b.buffer}, pass, args);
    if (config.family->takes_scratch || &kernel == redo_) arguments.add() = scratch.buffer;
    if (config.family->takes_scratch) arguments.add() = scratch.counters;
    if (passes_.reads_image) arguments.add() = scratch.image;

    const GemmExtent extent{
        pass.m(),        pass.n(), args.tiles, args.batch_count, ceil_div(pass.k(), depth),
        args.whole_tiles};
    chain.launch(kernel, config.family->grid(config, device_, extent), arguments, is_last);
  }

  void reduce(Chain& chain, cl_mem sums, const GemmProblem& block, bool is_last) const {
    const Index groups =
        ceil_div(block.m() * block.n(), reduce_share_ * reduce_group_size_ / reduce_sliced_k_);
    GemmArgs args = gemm_args(block);
    const Arguments inputs = {sums, static_cast<int>(passes_.splits()),
                              static_cast<int>(reduce_sliced_k_)};
    chain.launch(*reduce_, {{groups, block.count(), 1}, {reduce_group_size_, 1, 1}},
                 with_result(inputs, block, args), is_last);
  }

  Region region_;
  Passes passes_;
  DeviceInfo device_;
  Passes::ScratchLayout scratch_;
  Kernel* pack_a_ = nullptr;
  Kernel* pack_b_ = nullptr;
  Kernel* multiply_ = nullptr;
  Kernel* redo_ = nullptr;
  Kernel* reduce_ = nullptr;
  Index reduce_group_size_ = 1;
  Index reduce_share_ = 4;  // the results of a work-item
  Index reduce_sliced_k_ = 1;
};

}  // namespace clgemm::detail
