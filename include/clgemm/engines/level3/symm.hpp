#pragma once

// Symm and Hemm. The reshaped kernel fills in the other triangle as it packs or reads. The others
// load whole lines, so for them a panel of A's rows at a time is written out in scratch.

#include <memory>

#include "../gemm/gemm.hpp"
#include "../sequence.hpp"
#include "copy.hpp"

namespace clgemm::detail {

inline void check(const Handle& handle, SymmProblem& p) {
  check(handle, p, p.a.triangle ? "A" : "B", p.a.triangle ? "B" : "A");
}

/// The part of the product that uses a panel of A's rows.
inline GemmProblem panel_product(const GemmProblem& p, Index row, const Operand& panel) {
  GemmProblem part = p.block({row, 0, panel.rows, p.n()});
  part.a = panel;
  return part;
}

/// The rows in a panel of the A on the left, or 0 if too few fit.
inline Index symm_panel_height(const Planner& planner, const GemmProblem& p) {
  constexpr Index least = 16;  // and a multiple of it, so that all panels are aligned alike
  const Index order = p.m();
  const Index ld = Sequence::ld_for(order, p.format());
  const Index row_bytes = p.format().bytes_for(ld);
  // A quarter of the rows, if that fills a GPU and fits.
  const auto height_within = [&](Index bytes) -> Index {
    const Index wanted = smaller(order, round_up(larger(order / 4, 256), 128));
    const Index most = smaller(bytes, most_scratch_bytes / 2) / row_bytes;
    if (wanted <= most) return wanted;
    return most < least ? 0 : power_of_two_within(most);
  };

  const Index limit = planner.usual_scratch();
  Index height = height_within(limit);
  // If scratch is short, the product itself keeps what it wants, up to a half.
  if (height > 0 && limit < most_scratch_bytes) {
    const Operand panel{{height, order, ld, 0, true}, nullptr, p.format()};
    const Planner ample = planner.with_scratch(most_scratch_bytes - height * row_bytes);
    const Index wanted = gemm_parts(ample, canonical(panel_product(p, 0, panel)))->scratch_bytes;
    height = height_within(limit - smaller(round_up(wanted, Sequence::alignment), limit / 2));
  }
  if (height == 0 && planner.custom() != nullptr) {
    const Index rows = smaller(order, least);
    fail<DeviceError>({"these parameters need scratch for ", rows, " rows of A (", rows * row_bytes,
                       " bytes) beside their product's own, which is more than can be had"});
  }
  return height;
}

template <class = void>
std::unique_ptr<Plan> plan(const Planner& planner, const SymmProblem& given) {
  const GemmProblem p = given.a.triangle ? GemmProblem(given) : given.transposed();
  const bool loads_lines = planner.custom() != nullptr
                               ? !planner.custom()->is<params::GemmReshaped>()
                               : uses_gpu_tiles(planner.device());
  const Index height =
      loads_lines && !p.c.empty() && p.alpha != 0.0 ? symm_panel_height(planner, p) : 0;
  if (height == 0) return plan(planner, GemmProblem(given));

  auto sequence = std::make_unique<Sequence>(planner);
  // Its lines run along k, which every kind of matrix unit can read.
  const Operand room = sequence->reserve(height, p.k(), true, p.format(), planner.usual_scratch());
  for (Index row = 0; row < p.m(); row += height) {
    const Operand panel = room.block(0, 0, smaller(height, p.m() - row), p.k());
    sequence->add(CopyProblem{1, p.a.block(row, 0, panel.rows, p.k()), panel});
    sequence->add(panel_product(p, row, panel));
  }
  return sequence;
}

}  // namespace clgemm::detail
