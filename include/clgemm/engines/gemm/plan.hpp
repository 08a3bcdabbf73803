#pragma once

#include <initializer_list>
#include <string>

#include "../../core/outlined.hpp"
#include "choice.hpp"
#include "packing.hpp"
#include "problem.hpp"
#include "units/loop.hpp"

namespace clgemm::detail {

/// A choice made concrete: the problem cut into passes whose scratch fits a limit, and whose
/// extents fit the kernels' 32-bit indices.
struct GemmPlan {
  GemmProblem problem;
  GemmChoice choice;
  Index pass_m = 0;
  Index pass_n = 0;
  Index pass_k = 0;
  Index map_bytes = 0;

  /// Whole tiles or blocks, so that slices start aligned.
  CLGEMM_DETAIL_OUTLINED Index slice_depth() const {
    return round_up(ceil_div(pass_k, choice.slices), choice.depth());
  }

  CLGEMM_DETAIL_OUTLINED Index slices() const {
    return choice.slices == 1 || pass_k == 0 ? smaller(pass_k, 1) : ceil_div(pass_k, slice_depth());
  }

  /// Whether the sums are gathered in scratch rather than in C. Passes along k add to C itself,
  /// unless that would round them to 16 bits or C cannot be read.
  bool gathers_sums() const {
    const bool c_can_gather = !problem.c.format.is_16_bit() && problem.c.memory.readable;
    return slices() > 1 || (pass_k < problem.k() && !c_can_gather);
  }

  /// Scratch holds the sums, packed A, packed B and the tensor maps. Places count bytes.
  struct Scratch {
    Index a, b, maps, end;
  };

  CLGEMM_DETAIL_OUTLINED Scratch scratch() const {
    const Index sum_bytes = problem.format().sum_bytes();
    Index a = 0;
    Index b = 0;
    if (const auto* p = choice.reshaped()) {
      a = p->reshape_a ? layout_of_a(*p).elements(pass_m, pass_k) * sum_bytes : 0;
      b = p->reshape_b ? layout_of_b(*p).elements(pass_n, pass_k) * sum_bytes : 0;
    } else if (choice.units() != nullptr) {
      const UnitsLoop loop = units_loop();
      a = loop.a.bytes(pass_m, pass_k);
      b = loop.b.bytes(pass_n, pass_k);
    }
    const Index start_a = spaced(gathers_sums() ? slices() * pass_m * pass_n * sum_bytes : 0);
    const Index start_b = start_a + spaced(a);
    const Index maps = start_b + spaced(b);
    return {start_a, start_b, maps, pass_k > 0 ? maps + map_bytes : 0};
  }

  Index scratch_bytes() const { return scratch().end; }

  UnitsLoop units_loop() const { return UnitsLoop::of(*choice.units(), problem, gathers_sums()); }

  std::string description() const {
    return text({problem.arithmetic().name(),
                 " ",
                 problem.m(),
                 "x",
                 problem.n(),
                 "x",
                 problem.k(),
                 " ",
                 problem.a_is_k_fast() ? "T" : "N",
                 problem.b_is_k_fast() ? "N" : "T",
                 choice.transposed ? " (transposed)" : "",
                 ": ",
                 pass_k == 0 ? "scaling C" : choice.description(),
                 "; slices=",
                 slices(),
                 " pass=",
                 pass_m,
                 "x",
                 pass_n,
                 "x",
                 pass_k,
                 " scratch=",
                 scratch_bytes()});
  }

 private:
  static Index spaced(Index bytes) { return round_up(bytes, 128); }
};

/// A multiple of 64, so that later passes are aligned like the first.
inline Index halved_pass(Index extent) { return round_up(ceil_div(extent, 2), 64); }

/// Halves the longest extent that saves scratch. Returns false if none does.
inline bool shrink_pass(GemmPlan& plan) {
  constexpr Index shortest_worth_halving = 256;
  const Index bytes = plan.scratch_bytes();
  Index* longest = nullptr;
  for (Index* extent : {&plan.pass_k, &plan.pass_m, &plan.pass_n}) {
    const Index whole = *extent;
    if (whole < shortest_worth_halving || (longest != nullptr && whole <= *longest)) continue;
    *extent = halved_pass(whole);
    if (plan.scratch_bytes() < bytes) longest = extent;
    *extent = whole;
  }
  if (longest != nullptr) *longest = halved_pass(*longest);
  return longest != nullptr;
}

/// The plan's scratch exceeds the limit only where even the smallest passes do.
inline GemmPlan plan_passes(const DeviceFacts& device, const GemmProblem& given,
                            const GemmChoice& choice, Index scratch_limit) {
  constexpr Index most_results = Index{1} << 30;
  constexpr Index longest_side = Index{1} << 24;
  const GemmProblem problem = choice.transposed ? given.transposed() : given;
  GemmPlan plan{problem, choice, smaller(problem.m(), longest_side),
                smaller(problem.n(), longest_side), smaller(problem.k(), most_results)};
  if (choice.units() != nullptr) plan.map_bytes = tensor_map_bytes(*choice.units(), device);
  while (plan.pass_m * plan.pass_n > most_results) {
    Index& longer = plan.pass_m > plan.pass_n ? plan.pass_m : plan.pass_n;
    longer = halved_pass(longer);
  }
  while (plan.scratch_bytes() > scratch_limit && shrink_pass(plan)) {
  }
  return plan;
}

}  // namespace clgemm::detail
