#pragma once

// Products on batches of every kind, rows in planes and packed operands, and with an epilogue.

#include <array>
#include <complex>
#include <cstddef>
#include <memory>
#include <optional>
#include <string>

#include "../../runtime/batch_table.hpp"
#include "../conv/window.hpp"
#include "epilogue.hpp"
#include "gemm.hpp"
#include "pack.hpp"

namespace clgemm::detail {

/// Packed rows of single lines are an ordinary matrix, which every kernel reads.
inline Form form_as_read(const Operand& x) {
  return x.form == Form::packed && row_extent(x.layout) == 1 ? Form::stored : x.form;
}

inline void check_roles(const Operand& a, const Operand& b) {
  if (a.form == Form::packed && !a.row_major) fail({"A was packed as B"});
  if (b.form == Form::packed && b.row_major) fail({"B was packed as A"});
  if (form_as_read(a) == Form::packed && form_as_read(b) == Form::packed &&
      a.layout.block_k != b.layout.block_k && smaller(a.layout.block_k, b.layout.block_k) > 1) {
    fail({"A is packed with ", description_of(a.layout), " and B with ", description_of(b.layout),
          ", but they need the same block_k"});
  }
}

inline void check_entries(const char* name, const BatchLayout& x, const char* output_name,
                          const BatchLayout& output) {
  if (x.is_batch && !output.is_batch)
    fail({name, " is a batch, so ", output_name, " must be one too"});
  check_count(name, x, output_name, output);
}

/// An addend that is C itself is dropped.
inline void check_addend(const Handle& handle, std::optional<Operand>& addend, const Operand& c,
                         const BatchRanges& output) {
  const BatchRanges ranges = check_general("the addend", *addend, handle, Access::read);
  const Operand& x = *addend;
  if (x.rows != c.rows || x.cols != c.cols)
    fail({"the addend is ", x.rows, " x ", x.cols, " but C is ", c.rows, " x ", c.cols});
  check_entries("the addend", x.batch, "C", c.batch);

  if (output.empty() || (x.format == c.format && x.planes.height == c.planes.height &&
                         x.planes.last == c.planes.last && x.planes.gap == c.planes.gap &&
                         same_entries(x, x.batch, c, c.batch))) {
    addend.reset();
  } else {
    check_apart(output, ranges);
  }
}

/// The lists that are on the device. The operands have those names.
inline void check_lists(const Handle& handle, GeneralGemmProblem& problem,
                        const BatchRanges& output, std::array<const char*, 3> names) {
  auto& lists = problem.lists;
  const bool is_ragged = lists[2].has_value();
  for (std::size_t i = 0; i < lists.size(); ++i) {
    std::optional<VectorOperand>& x = lists[i];
    if (!x) continue;
    const std::string name =
        text({"the vector of ", names[i], is_ragged && i != 1 ? "'s ends" : "'s indices"});
    check_vector(name.c_str(), *x, handle, Access::read);
    if (x->stride().step != 1) fail({name, " needs an increment of 1 (", x->description(), ")"});
    check_apart(output, {name.c_str(), {range_of(*x)}});
  }
  if (is_ragged && !coincide(*lists[0], *lists[2]))
    fail({"A and C must be ragged with the same ends"});
}

/// That the operands' entries, scalars and lists go together, and that the output overlaps nothing.
inline void check_together(const Handle& handle, GeneralGemmProblem& problem, const BatchRanges& a,
                           const BatchRanges& b, const BatchRanges& c) {
  const GemmProblem& p = problem.product;
  check_entries(a.name, p.a.batch, c.name, p.c.batch);
  check_entries(b.name, p.b.batch, c.name, p.c.batch);
  problem.alpha.check("alpha", p.count());
  problem.beta.check("beta", p.count());
  check_lists(handle, problem, c, {a.name, b.name, c.name});
  if (!problem.lists[2]) check_entries_apart(c);
  check_apart(c, a);
  check_apart(c, b);
}

/// Checks all that follows the inputs, which occupy those ranges.
inline void check_beside_inputs(const Handle& handle, GeneralGemmProblem& problem,
                                const BatchRanges& a, const BatchRanges& b) {
  GemmProblem& p = problem.product;
  EpilogueSteps& epilogue = problem.epilogue;
  const bool reads_c = p.beta != 0.0 && !epilogue.addend;
  const BatchRanges c =
      check_general("C", p.c, handle, reads_c ? Access::read_write : Access::write);
  check_roles(p.a, p.b);
  check_sizes("A", p.a, "B", p.b, p.c);
  check_together(handle, problem, a, b, c);

  if (epilogue.addend_images) fail({"the addend is images, but C is a matrix"});
  if (epilogue.addend_vector) fail({"the addend is a vector, but C is a matrix"});
  check_epilogue(handle, epilogue, p, c);
  if (epilogue.addend) check_addend(handle, epilogue.addend, p.c, c);
}

inline void check(const Handle& handle, GeneralGemmProblem& problem) {
  GemmProblem& p = problem.product;
  handle.check_supports(p.format());
  const BatchRanges a = check_general("A", p.a, handle, Access::read);
  const BatchRanges b = check_general("B", p.b, handle, Access::read);
  check_beside_inputs(handle, problem, a, b);
}

/// A product's plan, and the buffers and numbers of its features.
template <class = void>
class GeneralGemmPlan final : public Plan, FeatureArguments {
 public:
  /// `plan_product(planner, product)` plans the product, once that has its features.
  template <class PlanProduct>
  GeneralGemmPlan(const Planner& planner, const GeneralGemmProblem& given,
                  const std::optional<Window>& window, const PlanProduct& plan_product)
      : state_(planner.handle().state()),
        epilogue_(given.epilogue),
        window_(window),
        group_rows_(given.product.m()) {
    GemmProblem p = given.product;
    p.a.form = form_as_read(p.a);
    p.b.form = form_as_read(p.b);
    p.arguments = this;
    p.expression = epilogue_.expression;
    p.features.epilogue = form_of(epilogue_);
    p.features.numbers = kinds_of(epilogue_);
    add_zero_points(p, epilogue_);
    // Only an epilogue converts the accumulators to another type.
    if (p.format().is_integer() && p.c.format != p.format().accumulator())
      p.features.epilogue.is_present = true;
    if (window_) {
      p.features.most_pixels = window_->most_pixels();
      p.features.has_small_window = window_->is_small() ? 1 : 0;
    }
    if (p.c.batch.is_batch || given.alpha.is_list || given.beta.is_list) add_batch(given, p);
    if (window_ && p.c.batch.is_batch) p.features.batching = Batching::grouped;

    if (p.expression != nullptr) request_expression_check(planner, epilogue_, p);
    product_ = plan_product(planner, p);
  }

  Index scratch_bytes() const override { return product_ ? product_->scratch_bytes() : 0; }

  ParamValues params() const override { return product_ ? product_->params() : ParamValues(); }

  void launch(Chain& chain, const Scratch& scratch, bool is_last) const override {
    if (!product_) return;
    table_.upload(state_, chain, [&](cl_mem table) {
      uploaded_ = table;
      product_->launch(chain, scratch, is_last);
    });
  }

 private:
  void add_batch(const GeneralGemmProblem& given, GemmProblem& p) {
    for (Operand* x : {&p.a, &p.b, &p.c})
      x->batch.list = table_.add(x->batch.offsets, x->batch.listed());
    if (auto& x = epilogue_.addend) x->batch.list = table_.add(x->batch.offsets, x->batch.listed());
    // The canonical form conjugates the scalars along with C.
    const auto add = [&](Scalars x) {
      for (AnyScalar& value : x.each) value = p.c.conjugated ? std::conj(value) : value;
      return table_.add(x.each, p.format());
    };
    alpha_list_ = add(given.alpha);
    beta_list_ = add(given.beta);
    p.features.batching =
        alpha_list_ >= 0 || beta_list_ >= 0 ? Batching::listed : Batching::strided;

    const auto list = [&](std::size_t operand, bool is_used) {
      const std::optional<VectorOperand>& x = given.lists[operand];
      return x && is_used ? BatchTable::DeviceList{x->buffer, x->offset, x->size}
                          : BatchTable::DeviceList{};
    };
    const auto& [a, b, ends] =
        table_.add({list(0, p.a.batch.is_indexed), list(1, true), list(2, true)});
    p.a.batch.indices = a.place;
    p.b.batch.indices = b.place;
    ends_ = ends.place;
    if (given.lists[2]) p.features.ragged = Dimension::rows;
  }

  cl_mem table() const override { return uploaded_; }

  void supply(GemmArgs& args, Arguments& arguments, const GemmProblem& pass) const override {
    if (pass.features.batching != Batching::none) arguments.add() = table();
    if (pass.features.batching == Batching::listed) {
      args.alpha_list = BatchTable::from_entry(alpha_list_, pass.c.batch.first);
      args.beta_list = BatchTable::from_entry(beta_list_, pass.c.batch.first);
    }
    if (pass.features.is_ragged()) {
      const Index first =
          pass.features.ragged == Dimension::rows ? pass.c.first_row : pass.c.first_col;
      args.ragged = {ends_, static_cast<cl_int>(pass.first_entry),
                     static_cast<cl_int>(pass.count()),
                     static_cast<cl_int>(smaller(first, most_entries)), 0};
    }
    const bool is_swapped = pass.features.epilogue.is_swapped;
    Region launch{pass.c.first_row, pass.c.first_col, pass.m(), pass.n()};
    if (pass.features.batching == Batching::grouped) {
      (is_swapped ? args.group_cols : args.group_rows) = static_cast<cl_int>(group_rows_);
      (is_swapped ? launch.col : launch.row) += pass.first_entry * group_rows_;
    }
    if (pass.features.has_zero_points())
      supply_zero_points(args, arguments, epilogue_, launch, is_swapped);
    if (pass.features.epilogue.is_present)
      args.epilogue = epilogue_args(epilogue_, arguments, pass, launch);
    if (!window_ || pass.k() == 0 || !is_gathered(is_swapped ? pass.a.form : pass.b.form)) return;
    args.window =
        is_swapped ? window_->args(args.a, pass.a) : window_->args(args.b, pass.b.transposed());
    args.window.padding = (is_swapped ? args.a_zero_points : args.b_zero_points).shared;
  }

  DeviceState& state_;
  EpilogueSteps epilogue_;
  std::optional<Window> window_;
  Index group_rows_;
  BatchTable table_;
  mutable cl_mem uploaded_ = nullptr;
  Index alpha_list_ = -1;
  Index beta_list_ = -1;
  Index ends_ = -1;
  std::unique_ptr<Plan> product_;
};

/// The user's own parameters take only their own layout.
inline void check_packed_for(const Planner& planner, const char* subject,
                             const PackedLayout& layout, Role role) {
  const PackedLayout expected =
      planner.custom() != nullptr ? custom_layout(*planner.custom(), role) : layout;
  if (layout != expected) {
    fail({subject, " packed with ", description_of(layout), ", but these parameters take ",
          description_of(expected)});
  }
}

template <class = void>
std::unique_ptr<Plan> plan(const Planner& planner, const GeneralGemmProblem& problem) {
  const GemmProblem& p = problem.product;
  if (p.a.form == Form::packed) check_packed_for(planner, "A is", p.a.layout, Role::a);
  if (p.b.form == Form::packed) check_packed_for(planner, "B is", p.b.layout, Role::b);
  return make_plan<GeneralGemmPlan<>>(
      planner, problem, std::nullopt,
      [](const Planner& inner, const GemmProblem& product) { return plan(inner, product); });
}

}  // namespace clgemm::detail
