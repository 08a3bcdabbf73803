#pragma once

// Gemv, and the other products of a matrix and a vector.

#include <memory>
#include <optional>

#include "../../kernels/level2/gemv.hpp"
#include "../batched.hpp"
#include "../execute.hpp"
#include "gemv_choice.hpp"

namespace clgemm::detail {

/// Without columns the sums are empty, so y = beta * y whatever alpha is.
inline void settle_scalars(GemvProblem& p) {
  check_scalars(p.a.format, p.alpha, p.beta);
  if (p.a.cols > 0) return;
  p.alpha = 0;
  p.a.buffer = p.x.buffer = nullptr;  // which nothing has checked
}

inline void check(const Handle& handle, GemvProblem& p) {
  check_matrix(p.a, handle, Access::read);
  check_vector("x", p.x, handle, p.in_place() ? Access::read_write : Access::read);
  check_length("x", p.x, p.a, p.a.cols);
  if (p.in_place()) {
    p.y = p.x;
  } else {
    check_vector("y", p.y, handle, p.beta == 0.0 ? Access::write : Access::read_write);
    check_length("y", p.y, p.a, p.a.rows);
    check_apart("y", range_of(p.y), "x", p.x);
  }
  check_apart(p.in_place() ? "x" : "y", range_of(p.y), "A", p.a);
  settle_scalars(p);
}

/// A is general and dense.
inline void check(const Handle& handle, Batched<GemvProblem>& problem) {
  GemvProblem& p = problem.entry;
  auto& [as, xs, ys] = problem.layouts;
  handle.check_supports(p.a.format);
  Operand dense{p.a, p.a.buffer, p.a.format};
  dense.batch = as;
  const BatchRanges matrices = check_general("A", dense, handle, Access::read);
  p.a.memory = dense.memory;
  as = dense.batch;

  const BatchRanges input = check_vectors("x", p.x, xs, handle, Access::read);
  check_length("x", p.x, p.a, p.a.cols);
  const BatchRanges output =
      check_vectors("y", p.y, ys, handle, p.beta == 0.0 ? Access::write : Access::read_write);
  check_length("y", p.y, p.a, p.a.rows);
  check_count("A", as, "y", ys);
  check_count("x", xs, "y", ys);
  problem.alpha->check("alpha", ys.count);
  problem.beta->check("beta", ys.count);
  check_entries_apart(output);
  check_apart(output, input);
  check_apart(output, matrices);

  settle_scalars(p);
  if (p.a.cols == 0) problem.alpha = nullptr;
  p.batch = {true, ys.count, as.offset_bits, problem.beta->is_list};
}

/// For all results, before they are cut into tiles.
inline GemvArgs gemv_args(const GemvProblem& p) {
  const StructuredOperand& a = p.a;
  GemvArgs args = gemv_args(a.stored(!a.is_symmetric()), p.x.stride(), p.y.stride(), a.rows);
  if (a.structure == Structure::hermitian && a.format.parts == 2) {
    args.diagonal = Diagonal::hermitian;
    if (a.row_major) args.a.sign = -args.a.sign;  // its transpose is its conjugate
  } else if (a.is_symmetric()) {
    args.diagonal = Diagonal::symmetric;
  } else if (a.diag == Diag::unit) {
    args.diagonal = Diagonal::unit;
  }
  return args;
}

/// Keeps `count` results from `first`, and the terms from `first_term` to before `end_term`.
inline GemvArgs narrowed(const GemvProblem& p, GemvArgs args, Index first, Index count,
                         Index first_term, Index end_term) {
  Accessor& s = args.a;
  args.first = (p.goes_down() ? s.top : s.left) = first;
  args.count = count;
  (p.goes_down() ? s.bottom : s.right) = first + count;
  (p.goes_down() ? s.left : s.top) = first_term;
  (p.goes_down() ? s.right : s.bottom) = end_term;
  return args;
}

/// Launches any of the kernels that take the parameters of a product.
CLGEMM_DETAIL_OUTLINED inline void launch_gemv(Chain& chain, Kernel& kernel, Index groups,
                                               Index group_size, const GemvProblem& p,
                                               const GemvArgs& args, cl_mem scratch,
                                               const BatchPass& pass) {
  Arguments arguments = {p.a.buffer,
                         p.x.buffer,
                         p.y.buffer,
                         scratch,
                         Argument::of_struct(args),
                         {p.alpha, p.y.format},
                         {p.beta, p.y.format}};
  pass.add_to(arguments);
  chain.launch(kernel, {{groups, 1, 1}, {group_size, 1, 1}}, arguments, pass.is_last);
}

/// The kernel that reads the matrix. It serves any part of the product that it is made for.
class GemvKernel {
 public:
  GemvKernel() = default;

  GemvKernel(const DeviceInfo& device, const GemvProblem& problem, const GemvArgs& args,
             const params::Gemv& params)
      : params_(params),
        tiling_(tile_gemv(device, problem, args, params)),
        terms_(item_terms(problem, args.a, params, tiling_)) {
    if (params.general) params_.vector_width = 1;
    params_.sub_groups =
        params.sub_groups && problem.goes_across() && can_shuffle(device, tiling_.span);
    if (problem.a.is_symmetric() && !params.general) {
      crossed_ = smaller(ceil_div(args.count, tiling_.extent),
                         ceil_div(diagonals_of(args.a), tiling_.extent) + 1);
    }
  }

  const params::Gemv& params() const { return params_; }

  /// The partial sums that it leaves for each result, if it writes to scratch.
  Index sums() const { return tiling_.splits + crossed_; }

  /// Takes fewer splits to leave at most that many sums, as far as it can.
  void limit_sums(Index most) { tiling_.splits = clamped(most - crossed_, 1, tiling_.splits); }

  void request(const Planner& planner, const GemvProblem& problem, bool in_place = false) {
    in_place_ = in_place;
    const Index turns = in_place ? ceil_div(problem.a.rows, params_.group_size) : 1;
    check_item_terms(planner.device(), advanced(0, turns, terms_ / tiling_.splits));
    Recipe program = recipe(planner.device(), problem);
    kernel_ = planner.kernel(define_batch(program, problem.batch), problem.a.format,
                             params_.group_size, local_bytes(problem, params_, tiling_));
  }

  /// The work-items for the results of one product. In the general kernel, several can share a
  /// group.
  Index items_for(Index results) const {
    return params_.general
               ? results
               : ceil_div(results, tiling_.extent) * tiling_.splits * params_.group_size;
  }

  /// Writes its tiling into `args`, which the kernel that follows needs too.
  void launch(Chain& chain, const GemvProblem& problem, GemvArgs& args, cl_mem scratch,
              const BatchPass& pass) const {
    args.tiles = ceil_div(args.count, tiling_.extent);
    args.extent = tiling_.extent;
    args.splits = tiling_.splits;
    args.to_scratch = scratch != nullptr ? 1 : 0;
    const Index groups = ceil_div(items_for(args.count) * pass.count(), params_.group_size);
    const Chain::ScratchOnly scope(chain, scratch != nullptr);
    launch_gemv(chain, *kernel_, in_place_ ? 1 : groups, params_.group_size, problem, args, scratch,
                pass);
  }

  bool has_run() const { return kernel_->has_run(); }

 private:
  Recipe recipe(const DeviceInfo& device, const GemvProblem& problem) const {
    const bool general = params_.general;
    Recipe recipe = general ? Recipe("gemv_general", kernels::gemv_general)
                            : Recipe("gemv_tiles", kernels::gemv_tiles);
    recipe.define_fields(params_)
        .use_later_language(params_.sub_groups)
        .define("down", problem.goes_down())
        .define("across", problem.goes_across());
    if (general) {
      return define_accessor(recipe.define("in_place", in_place_), device, {}, problem.a,
                             problem.y.format);
    }
    const Index vector_bytes = Index{params_.vector_width} * problem.a.format.bytes();
    const VectorLoads loads{params_.vector_width, tiling_.span,
                            problem.a.aligned_to(vector_bytes) &&
                                divides(params_.vector_width, problem.batch.offset_bits)};
    return define_tiles(recipe.define("stripes", tiling_.stripes), device, loads, problem.a,
                        problem.y.format, params_.group_size);
  }

  params::Gemv params_;
  GemvTiling tiling_;
  Index terms_ = 0;
  Index crossed_ = 0;
  bool in_place_ = false;
  Kernel* kernel_ = nullptr;
};

/// A product of a matrix and a vector. One kernel multiplies. If the results are split, or x is
/// still needed as input, it leaves partial sums in scratch for a second kernel.
class GemvPlan final : public Plan {
  using Params = params::Gemv;

 public:
  GemvPlan(const Planner& planner, const GemvProblem& problem) : problem_(problem) {
    const bool keeps_y =
        problem.alpha == 0.0 && problem.beta == 1.0 && !problem.batch.has_beta_list;
    if (problem.a.rows == 0 || problem.batch.count == 0 || keeps_y) return;
    args_ = gemv_args(problem);
    pass_ = args_.count;
    if (problem.alpha == 0.0) {
      args_.diagonal = Diagonal::none;
      request_reduction(planner);
      limit_pass(planner.device());
      return;
    }

    const DeviceInfo& device = planner.device();
    const auto custom =
        planner.custom() != nullptr ? std::optional(planner.custom()->as<Params>()) : std::nullopt;
    const Index allowed = custom ? planner.limits().scratch_bytes : planner.usual_scratch();
    const auto given = planner.given<Params>(shape(), problem.a.is_rectangle());
    plan_for(planner, given ? *given : choose_gemv(planner, problem, args_));
    if (scratch_bytes() > allowed) {
      if (custom && !custom->general) {
        fail<DeviceError>({"these parameters need at least ", scratch_bytes(),
                           " bytes of scratch, which is more than can be had"});
      }
      main_ = {device, problem, args_, custom ? *custom : general_gemv(device)};
      pass_ = args_.count;
      to_scratch_ = false;
    }
    multiplies_ = true;
    main_.request(planner, problem, problem.in_place() && !to_scratch_);
    if (to_scratch_) request_reduction(planner);
    limit_pass(device);
  }

  ParamValues params() const override { return values_of(main_.params()); }

  Index scratch_bytes() const override {
    return to_scratch_ ? problem_.batch.count * pass_ * main_.sums() * accumulator_bytes() : 0;
  }

  Index items_per_entry() const {
    return larger(multiplies_ ? main_.items_for(args_.count) : 0, args_.count * reduce_sliced_k_);
  }

  void launch(Chain& chain, const Scratch& scratch, bool is_last) const override {
    launch_pass(chain, scratch.buffer, {is_last});
  }

  void launch_pass(Chain& chain, cl_mem scratch, const BatchPass& entries) const {
    // In place, each pass overwrites only what no later one reads.
    const bool from_the_end = (problem_.goes_down() ? args_.a.below : args_.a.above) > 0;
    const Index passes = ceil_div(args_.count, pass_);
    for (Index turn = 0; turn < passes; ++turn) {
      const Index first = (from_the_end ? passes - 1 - turn : turn) * pass_;
      GemvArgs args =
          narrowed(problem_, args_, first, smaller(pass_, args_.count - first), 0, problem_.a.cols);
      if (problem_.a.is_symmetric()) args.a = args_.a;
      BatchPass pass = entries;
      pass.is_last = entries.is_last && turn == passes - 1 && reduce_ == nullptr;
      if (multiplies_) main_.launch(chain, problem_, args, scratch, pass);
      if (reduce_ != nullptr) {
        const Index groups =
            ceil_div(args.count * entries.count(), reduce_group_size_ / reduce_sliced_k_);
        pass.is_last = entries.is_last && turn == passes - 1;
        launch_gemv(chain, *reduce_, groups, reduce_group_size_, problem_, args, scratch, pass);
      }
    }
  }

 private:
  Index accumulator_bytes() const { return problem_.a.format.accumulator_bytes(); }

  CallShape shape() const {
    const StructuredOperand& a = problem_.a;
    return {{Tunable::gemv, {a.format, problem_.y.format}, {a.row_major}},
            {a.rows, a.cols, 1, problem_.batch.count}};
  }

  /// Where scratch is short it takes fewer splits, and then works in passes if it can.
  void plan_for(const Planner& planner, const params::Gemv& params) {
    const Index room = planner.usual_scratch() / accumulator_bytes();
    main_ = {planner.device(), problem_, args_, params};
    main_.limit_sums(room / args_.count / problem_.batch.count);
    to_scratch_ = main_.sums() > 1 || problem_.in_place();
    if (problem_.in_place() && room < args_.count) {
      constexpr Index least_pass = 64 * window_grain;
      pass_ = smaller(larger(room, least_pass) / window_grain * window_grain, args_.count);
    }
  }

  /// Passes also keep launches within the device's limit. The tiles of a symmetric matrix cannot be
  /// cut so, and a product in place without scratch is one work-group.
  void limit_pass(const DeviceInfo& device) {
    if (multiplies_ && (to_scratch_ ? problem_.a.is_symmetric() : problem_.in_place())) return;
    const auto items = [&] {
      return larger(multiplies_ ? main_.items_for(pass_) : 0, pass_ * reduce_sliced_k_);
    };
    while (items() > device.max_grid_items / 2 && pass_ > window_grain)
      pass_ = round_up(pass_ / 2, window_grain);
  }

  void request_reduction(const Planner& planner) {
    const DeviceInfo& device = planner.device();
    reduce_group_size_ = power_of_two_within(smaller(256, device.max_group_size));
    // On a GPU, one work-item's long chain of loads would take longer than the product.
    if (!device.is_cpu && main_.sums() > 16) {
      reduce_sliced_k_ = smaller(main_.sums() > 256 ? 32 : 8, reduce_group_size_);
    }
    Recipe recipe("gemv_reduce", kernels::gemv_reduce);
    recipe.define("group_size", reduce_group_size_)
        .define("sliced_k", reduce_sliced_k_)
        .define("vector_width", 1);
    define_batch(define_accessor(recipe, device, {}, problem_.a, problem_.y.format),
                 problem_.batch);
    reduce_ = planner.kernel(recipe, problem_.a.format, reduce_group_size_);
  }

  GemvProblem problem_;
  GemvArgs args_{};
  Index pass_ = 1;  // results
  bool multiplies_ = false;
  bool to_scratch_ = false;
  GemvKernel main_;
  Kernel* reduce_ = nullptr;
  Index reduce_group_size_ = 1;
  Index reduce_sliced_k_ = 1;
};

template <class = void>
std::unique_ptr<Plan> plan(const Planner& planner, const GemvProblem& problem) {
  return make_plan<GemvPlan>(planner, problem);
}

template <class = void>
std::unique_ptr<Plan> plan(const Planner& planner, const Batched<GemvProblem>& problem) {
  return make_plan<BatchPlan<GemvPlan, GemvProblem>>(planner, problem, problem.entry.y.format);
}

}  // namespace clgemm::detail
