#pragma once

#include <cstddef>

#include "../../kernels/level1/reduce.hpp"
#include "../../runtime/buffer.hpp"
#include "../planning.hpp"
#include "sweep.hpp"

namespace clgemm::detail {

/// A reduction; see kernels/level1/reduce.hpp.
struct ReduceOperation {
  const char* kernel;
  int vectors;
  const Source& kind;
  const char* expression;
  bool sums_in_double = false;
};

struct ReduceProblem {
  ReduceOperation operation;
  VectorOperand x;
  VectorOperand y;       // empty unless the operation takes two vectors
  VectorOperand result;  // only a format, unless it `has_result`
  AnyScalar base = 0;
  bool has_result = false;

  ReduceProblem& into(const VectorOperand& element) {
    result = element;
    has_result = true;
    return *this;
  }

  ReduceProblem& from(AnyScalar start) {
    base = start;
    return *this;
  }

  Format sum_format() const {
    return operation.sums_in_double ? format_of<double>() : x.format.sum();
  }

  void check(const Target& target) {
    target.check_supports(sum_format());
    check_vector("x", x, target, Access::read);
    check_vector("y", y, target, Access::read);
    if (operation.vectors == 2) check_same_size("x", x, "y", y);
    if (has_result) {
      if (result.size != 1) fail({"result must have one element (", result.description(), ")"});
      check_vector("result", result, target, Access::write);
      check_apart("result", footprint_of(result), "x", x);
      check_apart("result", footprint_of(result), "y", y);
    }
  }
};

class ReducePlan {
 public:
  using Problem = ReduceProblem;
  using Params = params::Level1;

  ReducePlan(Planning& planning, const ReduceProblem& problem, const Params* custom)
      : problem_(problem), sweeper_(planning, Tunable::dot, {&problem.x, &problem.y}, custom, 4) {
    const DeviceFacts& device = planning.device;
    const ReduceOperation& operation = problem.operation;
    const Format& answer = problem.result.format;
    Recipe recipe(operation.kernel, kernels::reduce);
    recipe.add(operation.kind);
    sweeper_
        .define(recipe, device, problem.x.format,
                answer.is_integer() ? problem.sum_format() : answer)
        .define("used", (1 << operation.vectors) - 1)
        .define("real_answer", answer.parts == 1)
        .define("double_accumulator", operation.sums_in_double)
        .define_expression(operation.expression);
    kernel_ = planning.kernel(recipe, problem.x.format, sweeper_.group_items(),
                              sweeper_.group_items() * total_bytes());

    // A second launch costs about as much as a few rounds.
    const Index least = device.is_cpu ? cpu_chunk(device, problem.x) : 4 * sweeper_.round();
    const Index wanted =
        larger(device.is_cpu ? 4096 : Index{8} * device.compute_units,
               ceil_div(problem.x.size / sweeper_.stripe(), device.max_item_terms));
    const Index most_groups = clamped(planning.usual_scratch() / total_bytes(), 1, wanted);
    chunk_ = round_up(larger(least, ceil_div(problem.x.size, most_groups)), sweeper_.round());
    groups_ = larger(ceil_div(problem.x.size, chunk_), 1);
    check_item_terms(device, larger(chunk_ / sweeper_.stripe(), groups_ / sweeper_.group_items()));
  }

  const Params& params() const { return sweeper_.params(); }
  Index scratch_bytes() const { return groups_ > 1 ? groups_ * total_bytes() : 0; }

  void launch(Chain& chain, cl_mem scratch) const {
    if (groups_ > 1) chain.fill_scratch([&] { launch_stage(chain, scratch, groups_, 0); });
    launch_stage(chain, scratch, 1, groups_ > 1 ? groups_ : 0);
  }

 private:
  /// The largest of the kinds' totals.
  Index total_bytes() const { return larger(24, Index{2} * problem_.sum_format().sum_bytes()); }

  void launch_stage(Chain& chain, cl_mem scratch, Index groups, Index totals) const {
    const ReduceProblem& p = problem_;
    const ReduceArgs job{
        {{p.x.stride(), p.y.stride(), {}}, p.x.size, chunk_}, p.result.stride(), totals};
    const auto buffer_of = [](const VectorOperand& x) { return x.size > 0 ? x.buffer : nullptr; };
    chain.launch(*kernel_, sweeper_.grid(groups),
                 {buffer_of(p.x),
                  buffer_of(p.y),
                  scratch,
                  p.result.buffer,
                  Argument::of_struct(job),
                  {p.base, p.sum_format()}},
                 groups == 1);
  }

  const ReduceProblem& problem_;
  Sweeper sweeper_;
  Kernel* kernel_;
  Index chunk_;
  Index groups_;
};

/// Reduces into a buffer of its own, waits, and copies the answer to the host.
inline void reduce_to_host(const Target& target, ReduceProblem problem,
                           const params::Level1* custom, const Events& after, void* answer) {
  const auto bytes = static_cast<std::size_t>(problem.result.format.bytes());
  const cl::Buffer buffer =
      make_buffer(target.context(), CL_MEM_WRITE_ONLY | CL_MEM_COPY_HOST_PTR, bytes, answer);
  problem.into({buffer(), problem.result.format, 1});
  const cl::Event done = execute<ReducePlan>(target, problem, custom, after);
  if (target.state().on_pocl()) {  // whose read would wait for ever if that event had failed
    wait_for(done);
    if (status_of(done()) < 0)
      fail_with(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "clWaitForEvents");
    HeldEvents::instance().release();
  }
  read_buffer(target.queue(), buffer(), 0, bytes, answer, done());
}

}  // namespace clgemm::detail
