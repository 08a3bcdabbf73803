#pragma once

// Products with quantized weights. Few columns meet the blocks where they lie. For more, panels of
// the weights are dequantized into scratch, and GEMM multiplies those.

#include <memory>

#include "../gemm/general.hpp"
#include "../sequence.hpp"
#include "dequantize.hpp"
#include "fused.hpp"

namespace clgemm::detail {

inline void check(const Handle& handle, QuantizedGemmProblem& problem) {
  const BatchRanges a = check_weights("A", problem.product.a, handle);
  const BatchRanges b = check_weights("B", problem.product.b, handle);
  check_beside_inputs(handle, problem, a, b);
}

// Below, A holds the weights.

/// The rows of A that one step dequantizes, and of how many entries.
struct WeightPanel {
  Index rows, entries;
};

/// No rows if too few fit.
inline WeightPanel panel_within(const GemmProblem& p, Index bytes) {
  const Index elements = bytes / p.b.format.bytes();
  const Index row = p.a.row_major ? Sequence::ld_for(p.k(), p.b.format) : p.k();
  const Index whole = row * (p.a.row_major ? p.m() : Sequence::ld_for(p.m(), p.b.format));
  if (whole <= elements) {
    const bool all_fit = p.a.batch.copies() <= elements / whole;
    return {p.m(), all_fit ? p.count() : smaller(elements / whole, Index{1} << 15)};
  }
  // Whole tiles, or at least whole groups and aligned lines.
  const Index least = p.a.row_major ? 16 : Sequence::ld_for(32, p.b.format);
  const Index step = elements / row >= 256 ? 256 : least;
  const Index most = elements / row / step * step;
  if (most == 0) return {};
  return {round_up(ceil_div(p.m(), ceil_div(p.m(), most)), step),
          p.a.batch.copies() == 1 ? p.count() : 1};
}

inline WeightPanel weight_panel(const Planner& planner, const GemmProblem& p) {
  // The rest is for the product, which packs its operands unless it has tiles.
  const Index most = most_scratch_bytes / 8 * (uses_gpu_tiles(planner.device()) ? 7 : 4);
  const WeightPanel usual = panel_within(p, most);
  const Index limit = planner.usual_scratch();
  if (usual.rows == 0 || limit == most_scratch_bytes) return usual;

  // If scratch is short, the product keeps what it wants, or else a half.
  GemmProblem part = p.entries(0, usual.entries).block({0, 0, usual.rows, p.n()});
  part.a = {{part.m(), p.k(), Sequence::ld_for(part.a.line_length(), p.b.format), 0, p.a.row_major},
            nullptr,
            p.b.format};
  part.a.batch = p.a.batch.copied(usual.entries, 0);
  const Index wanted =
      gemm_parts(planner.with_scratch(most_scratch_bytes - most), canonical(part))->scratch_bytes;
  const Index left = limit - round_up(wanted, Sequence::alignment);
  const WeightPanel panel = panel_within(p, clamped(left, 0, most));
  const bool suffices =
      planner.custom() != nullptr ? panel.rows > 0 : panel.rows == usual.rows || left >= limit / 2;
  return suffices ? panel : panel_within(p, smaller(limit / 2, most));
}

template <class = void>
std::unique_ptr<Plan> plan_in_panels(const Planner& planner, const GemmProblem& p,
                                     WeightPanel most) {
  auto sequence = std::make_unique<Sequence>(planner);
  const bool by_rows = p.a.row_major;
  const Index copies = smaller(p.a.batch.copies(), most.entries);
  const Operand room =
      sequence->reserve(most.rows * (by_rows ? copies : 1), p.k() * (by_rows ? 1 : copies), by_rows,
                        p.b.format, planner.usual_scratch());
  for (Index first = 0; first < p.count(); first += most.entries) {
    const GemmProblem entries = p.entries(first, smaller(most.entries, p.count() - first));
    for (Index row = 0; row < p.m(); row += most.rows) {
      GemmProblem part = entries.block({row, 0, smaller(most.rows, p.m() - row), p.n()});
      Operand panel = room.block(0, 0, part.m(), p.k());
      panel.batch = part.a.batch.copied(part.count(), room.lines() / copies * room.ld);
      sequence->add(DequantizeProblem{1, part.a, panel, p.arguments});
      part.a = panel;
      sequence->add(part);
    }
  }
  return sequence;
}

/// For the product within a `GeneralGemmPlan`.
template <class = void>
std::unique_ptr<Plan> plan_quantized(const Planner& planner, const GemmProblem& given) {
  GemmProblem p = given.a.format.is_quantized() ? given : given.transposed();
  for (Operand* x : {&p.b, &p.c}) x->forget_unused_ld();
  if (p.c.empty() || p.count() == 0 || p.k() == 0 || p.alpha == 0.0) {
    p.a.format = p.b.format;  // it is not read
    return plan(planner, p);
  }
  const bool is_auto = planner.custom() == nullptr;
  const FusedChoice fused = choose_fused(planner.device(), p, planner.usual_scratch());
  if (!is_auto || !fused.is_best) {
    const WeightPanel panel = weight_panel(planner, p);
    if (panel.rows > 0) return plan_in_panels(planner, p, panel);
  }
  if (is_auto) return make_plan<FusedPlan<>>(planner, p, fused.tile);
  fail<DeviceError>({"these parameters need scratch for a panel of the weights in ",
                     p.b.format.name(), ", which is more than can be had"});
}

template <class = void>
std::unique_ptr<Plan> plan(const Planner& planner, const QuantizedGemmProblem& problem) {
  const GemmProblem& p = problem.product;
  if (!p.a.format.is_quantized() && !p.b.format.is_quantized())
    return plan(planner, static_cast<const GeneralGemmProblem&>(problem));
  return make_plan<GeneralGemmPlan<>>(planner, problem, std::nullopt, &plan_quantized<>);
}

}  // namespace clgemm::detail
