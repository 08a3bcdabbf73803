#pragma once

// Checks a batch of level 1 or 2, and runs it through the plan of a single call.

#include <algorithm>
#include <cstddef>

#include "../runtime/batch_table.hpp"
#include "checks.hpp"
#include "planner.hpp"

namespace clgemm::detail {

/// Returns all that the entries occupy. An empty batch needs no buffer.
inline BatchRanges check_vectors(const char* name, VectorOperand& x, BatchLayout& layout,
                                 const Handle& handle, Access access) {
  const Index farthest = layout.check(name);
  if (x.size <= 0 || x.offset < 0) check_vector(name, x, handle, access);
  if (x.size == 0 || layout.count == 0) return {name, {}};

  // The view itself need not be an entry.
  const Index nearest = layout.has_offset_list()
                            ? *std::min_element(layout.offsets, layout.offsets + layout.period)
                            : 0;
  VectorOperand entry = x;
  entry.offset = advanced(x.offset, nearest, 1);
  check_vector(name, entry, handle, access);
  x.memory = entry.memory;
  entry.offset = advanced(x.offset, farthest, 1);
  if (farthest > nearest)
    check_vector(text({"the farthest entry of ", name}).c_str(), entry, handle, access);

  BatchRanges ranges{name, {range_of(x)}, layout, x.format.bytes()};
  check_apart({"scratch", {range_of(handle.scratch_memory())}}, ranges);
  return ranges;
}

/// After all other defines, as only a batch's programs have it.
inline Recipe& define_batch(Recipe& recipe, const VectorBatch& batch) {
  return batch.is_batch ? recipe.define("batched", 1) : recipe;
}

/// The entries that one launch takes. Without `args` there is no batch.
struct BatchPass {
  bool is_last;
  const BatchArgs* args = nullptr;
  cl_mem table = nullptr;

  Index count() const { return args != nullptr ? args->count : 1; }

  void add_to(Arguments& arguments) const {
    if (args == nullptr) return;
    arguments.add() = table;
    arguments.add() = Argument::of_struct(*args);
  }
};

/// `EntryPlan` also tells its `items_per_entry()`, and launches a `BatchPass`. The kernels count a
/// launch's work-items in 32 bits.
template <class EntryPlan, class Problem, Index MostItems = Index{1} << 30>
class BatchPlan final : public Plan {
 public:
  BatchPlan(const Planner& planner, const Batched<Problem>& problem, const Format& scalars)
      : problem_(problem),
        scalars_(scalars),
        state_(planner.handle().state()),
        plan_(planner, problem.entry) {}

  Index scratch_bytes() const override { return plan_.scratch_bytes(); }

  void launch(Chain& chain, const Scratch& scratch, bool is_last) const override {
    if (plan_.items_per_entry() == 0) return;
    auto layouts = problem_.layouts;
    BatchTable table;
    for (BatchLayout& x : layouts) x.list = table.add(x.offsets, x.listed());
    const auto add = [&](const Scalars* x) {
      return x != nullptr ? table.add(x->each, scalars_) : -1;
    };
    const Index alphas = add(problem_.alpha);
    const Index betas = add(problem_.beta);

    const Index count = problem_.entry.batch.count;
    const Index pass = larger(MostItems / plan_.items_per_entry(), 1);
    table.upload(state_, chain, [&](cl_mem lists) {
      for (Index first = 0; first < count; first += pass) {
        BatchArgs args{{},
                       BatchTable::from_entry(alphas, first),
                       BatchTable::from_entry(betas, first),
                       smaller(pass, count - first)};
        for (std::size_t i = 0; i < layouts.size(); ++i) {
          layouts[i].first = first;
          args.operands[i] = layouts[i].args();
        }
        plan_.launch_pass(chain, scratch.buffer, {is_last && first + pass >= count, &args, lists});
      }
    });
  }

 private:
  Batched<Problem> problem_;
  Format scalars_;
  DeviceState& state_;
  EntryPlan plan_;
};

}  // namespace clgemm::detail
