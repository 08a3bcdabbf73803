#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <optional>

#include "../../kernels/level1/map.hpp"
#include "../batched.hpp"
#include "../execute.hpp"
#include "sweep.hpp"

namespace clgemm::detail {

/// The one output must not hold a scalar, as some work-items would read that after others wrote it.
inline void check_device_scalars(const Handle& handle, MapProblem& problem) {
  const bool writes_x = problem.operation.writes == vectors::x;
  const auto check_one = [&](const char* name, std::optional<VectorOperand>& number) {
    if (!number) return;
    if (number->size != 1) fail({name, " must have one element (", number->description(), ")"});
    check_vector(name, *number, handle, Access::read);
    check_apart(writes_x ? "x" : "y", range_of(problem.vectors[writes_x ? 0 : 1]), name, *number);
  };
  check_one("alpha", problem.on_device[0].numerator);
  check_one("the denominator of alpha", problem.on_device[0].denominator);
  check_one("beta", problem.on_device[1].numerator);
  check_one("the denominator of beta", problem.on_device[1].denominator);
}

inline void check(const Handle& handle, MapProblem& problem) {
  constexpr std::array<const char*, 3> names = {"x", "y", "z"};
  const auto has = [](int set, std::size_t vector) { return (set >> vector & 1) != 0; };
  const MapOperation& operation = problem.operation;
  auto& vectors = problem.vectors;

  handle.check_supports(vectors[0].format);
  for (std::size_t v = 0; has(operation.reads | operation.writes, v); ++v) {
    const bool written = has(operation.writes, v);
    const Access writing =
        has(operation.reads & ~problem.skipped, v) ? Access::read_write : Access::write;
    check_vector(names[v], vectors[v], handle, written ? writing : Access::read);
    check_same_size(names[0], vectors[0], names[v], vectors[v]);
    for (std::size_t other = 0; other < v; ++other) {
      if ((written || has(operation.writes, other)) && !coincide(vectors[v], vectors[other]))
        check_apart(names[v], range_of(vectors[v]), names[other], vectors[other]);
    }
  }
  if (problem.at_zero) check_device_scalars(handle, problem);
}

/// A map that updates y from x. An entry whose alpha is zero is left alone.
inline void check(const Handle& handle, Batched<MapProblem>& problem) {
  VectorOperand& x = problem.entry.vectors[0];
  VectorOperand& y = problem.entry.vectors[1];
  BatchLayout& xs = problem.layouts[0];
  BatchLayout& ys = problem.layouts[1];
  handle.check_supports(x.format);
  const BatchRanges input = check_vectors("x", x, xs, handle, Access::read);
  const BatchRanges output = check_vectors("y", y, ys, handle, Access::read_write);
  check_same_size("x", x, "y", y);
  check_count("x", xs, "y", ys);
  problem.alpha->check("alpha", ys.count);
  check_entries_apart(output);
  if (!output.empty() && !same_entries(x, xs, y, ys)) check_apart(output, input);
  problem.entry.batch = {true, ys.count, xs.offset_bits | ys.offset_bits};
}

class MapPlan final : public Plan {
 public:
  MapPlan(const Planner& planner, const MapProblem& problem)
      : problem_(problem),
        sweep_(planner, Tunable::axpy, {&vector(0), &vector(1), &vector(2)},
               natural_loads(planner.device(), problem), problem.batch) {
    const VectorBatch& batch = problem.batch;
    if (problem.idle || vector(0).size == 0 || batch.count == 0) return;
    const MapOperation& operation = problem.operation;
    const Format format = operation.only_moves && vector(0).format.is_16_bit()
                              ? format_of<bfloat16>()
                              : vector(0).format;
    const DeviceInfo& device = planner.device();
    Recipe recipe(operation.kernel, kernels::map);
    sweep_.define(recipe, device, format, format)
        .define("used", operation.reads | operation.writes)
        .define("reads", operation.reads)
        .define("writes", operation.writes)
        .define_expression(operation.statement);
    if (batch.is_batch)
      define_batch(require_small_sub_groups(recipe, device).define("span", sweep_.span()), batch);
    if (problem.at_zero) recipe.add(kernels::device_scalars).define("at_zero", *problem.at_zero);
    kernel_ = planner.kernel(recipe, format, sweep_.group_size());
    const Index most_chunks = device.max_grid_items / sweep_.group_size();
    chunk_ = round_up(larger(device.is_cpu ? cpu_chunk(device, vector(0)) : 1,
                             ceil_div(vector(0).size, most_chunks)),
                      sweep_.round());
    chunks_ = ceil_div(vector(0).size, chunk_);
  }

  ParamValues params() const override { return values_of(sweep_.params()); }
  Index items_per_entry() const { return chunks_ * sweep_.span(); }

  void launch(Chain& chain, const Scratch& scratch, bool is_last) const override {
    launch_pass(chain, scratch.buffer, {is_last});
  }

  void launch_pass(Chain& chain, cl_mem /*scratch*/, const BatchPass& pass) const {
    if (kernel_ == nullptr) return;
    const MapArgs args{
        {{vector(0).stride(), vector(1).stride(), vector(2).stride()}, vector(0).size, chunk_},
        problem_.skipped,
        chunks_};
    Arguments arguments = {vector(0).buffer, vector(1).buffer, vector(2).buffer,
                           Argument::of_struct(args)};
    for (const AnyScalar& scalar : problem_.scalars) arguments.add() = {scalar, vector(0).format};
    std::array<ScalarPlaces, 2> places{};
    for (std::size_t i = 0; problem_.at_zero && i < places.size(); ++i) {
      const auto& [numerator, denominator] = problem_.on_device[i];
      places[i] = {place_of(numerator), place_of(denominator)};
      arguments.add() = numerator ? numerator->buffer : nullptr;
      arguments.add() = denominator ? denominator->buffer : nullptr;
      arguments.add() = Argument::of_struct(places[i]);
    }
    pass.add_to(arguments);
    chain.launch(*kernel_, sweep_.grid(chunks_ * pass.count()), arguments, pass.is_last);
  }

 private:
  /// A GPU's work-item should move enough to make up for finding its entry, or its scalars.
  static int natural_loads(const DeviceInfo& device, const MapProblem& problem) {
    if (device.is_cpu) return 4;
    return problem.batch.is_batch || problem.at_zero ? 2 : 1;
  }

  static NumberPlace place_of(const std::optional<VectorOperand>& x) {
    if (!x) return {0, 0, 1};
    return {x->offset * x->format.parts, x->format.parts, x->stride().sign};
  }

  const VectorOperand& vector(std::size_t index) const { return problem_.vectors[index]; }

  MapProblem problem_;
  SweepPlan sweep_;
  Kernel* kernel_ = nullptr;
  Index chunk_ = 1;
  Index chunks_ = 0;
};

template <class = void>
std::unique_ptr<Plan> plan(const Planner& planner, const MapProblem& problem) {
  return make_plan<MapPlan>(planner, problem);
}

template <class = void>
std::unique_ptr<Plan> plan(const Planner& planner, const Batched<MapProblem>& problem) {
  return make_plan<BatchPlan<MapPlan, MapProblem>>(planner, problem,
                                                   problem.entry.vectors[0].format);
}

}  // namespace clgemm::detail
