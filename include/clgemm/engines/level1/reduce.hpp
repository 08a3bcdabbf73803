#pragma once

#include <cstddef>
#include <memory>

#include "../../kernels/level1/reduce.hpp"
#include "../batched.hpp"
#include "../execute.hpp"
#include "sweep.hpp"

namespace clgemm::detail {

inline Format accumulator_of(const ReduceProblem& p) {
  return p.operation.accumulates_in_double ? format_of<double>() : p.x.format.accumulator();
}

inline void check(const Handle& handle, ReduceProblem& p) {
  handle.check_supports(accumulator_of(p));
  check_vector("x", p.x, handle, Access::read);
  check_vector("y", p.y, handle, Access::read);
  if (p.operation.vectors == 2) check_same_size("x", p.x, "y", p.y);
  if (!p.has_result) return;
  if (p.result.size != 1) fail({"result must have one element (", p.result.description(), ")"});
  check_vector("result", p.result, handle, Access::write);
  check_apart("result", range_of(p.result), "x", p.x);
  check_apart("result", range_of(p.result), "y", p.y);
}

/// Of two vectors, at least one of which is a batch.
inline void check(const Handle& handle, Batched<ReduceProblem>& problem) {
  ReduceProblem& p = problem.entry;
  BatchLayout& xs = problem.layouts[0];
  BatchLayout& ys = problem.layouts[1];
  handle.check_supports(accumulator_of(p));
  const BatchRanges x = check_vectors("x", p.x, xs, handle, Access::read);
  const BatchRanges y = check_vectors("y", p.y, ys, handle, Access::read);
  check_same_size("x", p.x, "y", p.y);
  const BatchLayout& entries = ys.is_batch ? ys : xs;
  check_count("x", xs, ys.is_batch ? "y" : "x", entries);
  p.batch = {true, entries.count, xs.offset_bits | ys.offset_bits};
  if (!p.has_result) return;
  const Index size = p.result.size;
  if (size != entries.count)
    fail({"results has ", size, " elements but the batch has ", entries.count, " entries"});
  check_vector("results", p.result, handle, Access::write);
  const BatchRanges results{"results", {range_of(p.result)}};
  check_apart(results, x);
  check_apart(results, y);
}

inline const Source& source_for(Reduction kind) {
  if (kind == Reduction::sum) return kernels::reduce_sum;
  return kind == Reduction::norm ? kernels::reduce_norm : kernels::reduce_search;
}

class ReducePlan final : public Plan {
 public:
  ReducePlan(const Planner& planner, const ReduceProblem& problem)
      : problem_(problem),
        sweep_(planner, Tunable::dot, {&problem.x, &problem.y}, 4, problem.batch) {
    const DeviceInfo& device = planner.device();
    const ReduceOperation& operation = problem.operation;
    const Format& answer = problem.result.format;
    Recipe recipe(operation.kernel, kernels::reduce);
    require_small_sub_groups(recipe, device).add(source_for(operation.kind));
    sweep_
        .define(recipe, device, problem.x.format,
                answer.is_integer() ? accumulator_of(problem) : answer)
        .define("used", (1 << operation.vectors) - 1)
        .define("real_answer", answer.parts == 1)
        .define("double_accumulator", operation.accumulates_in_double)
        .define_expression(operation.expression);
    const VectorBatch& batch = problem.batch;
    if (batch.is_batch) define_batch(recipe.define("span", sweep_.span()), batch);
    kernel_ = planner.kernel(recipe, problem.x.format, sweep_.group_size(),
                             sweep_.group_size() * total_bytes());

    // A second launch costs about as much as a few rounds.
    const Index least = device.is_cpu ? cpu_chunk(device, problem.x) : 4 * sweep_.round();
    const Index filling = device.is_cpu && !batch.is_batch ? 4096 : Index{8} * device.compute_units;
    const Index wanted = larger(ceil_div(filling, batch.count),
                                ceil_div(problem.x.size / sweep_.stripe(), device.max_item_terms));
    const Index most_groups =
        clamped(planner.usual_scratch() / total_bytes() / batch.count, 1, wanted);
    chunk_ = round_up(larger(least, ceil_div(problem.x.size, most_groups)), sweep_.round());
    groups_ = larger(ceil_div(problem.x.size, chunk_), 1);
    check_item_terms(device, larger(chunk_ / sweep_.stripe(), groups_ / sweep_.span()));
  }

  ParamValues params() const override { return values_of(sweep_.params()); }
  Index scratch_bytes() const override {
    return groups_ > 1 ? problem_.batch.count * groups_ * total_bytes() : 0;
  }
  Index items_per_entry() const { return groups_ * sweep_.span(); }

  void launch(Chain& chain, const Scratch& scratch, bool is_last) const override {
    launch_pass(chain, scratch.buffer, {is_last});
  }

  void launch_pass(Chain& chain, cl_mem scratch, const BatchPass& pass) const {
    if (groups_ > 1) {
      const Chain::ScratchOnly scope(chain);
      launch_stage(chain, scratch, groups_, 0, {false, pass.args, pass.table});
    }
    launch_stage(chain, scratch, 1, groups_ > 1 ? groups_ : 0, pass);
  }

 private:
  /// Of one partial result, in whichever kind of reduction has the largest.
  Index total_bytes() const {
    return larger(24, Index{2} * accumulator_of(problem_).accumulator_bytes());
  }

  void launch_stage(Chain& chain, cl_mem scratch, Index groups, Index totals,
                    const BatchPass& pass) const {
    const ReduceProblem& p = problem_;
    const ReduceArgs args{
        {{p.x.stride(), p.y.stride(), {}}, p.x.size, chunk_}, p.result.stride(), totals, groups};
    const auto buffer_of = [](const VectorOperand& x) { return x.size > 0 ? x.buffer : nullptr; };
    Arguments arguments = {buffer_of(p.x),
                           buffer_of(p.y),
                           scratch,
                           p.result.buffer,
                           Argument::of_struct(args),
                           {p.base, accumulator_of(p)}};
    pass.add_to(arguments);
    chain.launch(*kernel_, sweep_.grid(groups * pass.count()), arguments, pass.is_last);
  }

  ReduceProblem problem_;
  SweepPlan sweep_;
  Kernel* kernel_;
  Index chunk_;
  Index groups_;
};

template <class = void>
std::unique_ptr<Plan> plan(const Planner& planner, const ReduceProblem& problem) {
  return make_plan<ReducePlan>(planner, problem);
}

template <class = void>
std::unique_ptr<Plan> plan(const Planner& planner, const Batched<ReduceProblem>& problem) {
  if (problem.entry.batch.count == 0) return nullptr;
  return make_plan<BatchPlan<ReducePlan, ReduceProblem>>(planner, problem, problem.entry.x.format);
}

template <class>
void reduce_to_host(const Call& call, ReduceProblem problem, void* answer) {
  naming_errors(call.routine, [&] {
    const Handle& handle = call.handle;
    const auto bytes = static_cast<std::size_t>(problem.result.format.bytes());
    const cl::Buffer buffer =
        make_buffer(handle.context(), CL_MEM_WRITE_ONLY | CL_MEM_COPY_HOST_PTR, bytes, answer);
    problem.result = {buffer(), problem.result.format, 1};
    problem.has_result = true;
    check(handle, problem);

    const cl::Event done = launch_checked(call, problem);
    if (handle.state().on_pocl()) {  // whose read would wait for ever if that event had failed
      wait_for(done);
      if (status_of(done()) < 0)
        fail_with(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "clWaitForEvents");
      HeldEvents::instance().release();
    }
    read_buffer(handle.queue(), buffer(), 0, bytes, answer, done());
  });
}

}  // namespace clgemm::detail
