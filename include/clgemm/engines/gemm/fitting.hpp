#pragma once

// Fits the reshaped kernel's parameters to operands that dictate how they are read.

#include "../../core/outlined.hpp"
#include "choice.hpp"
#include "problem.hpp"

namespace clgemm::detail {

/// The same order of elements in blocks of 4, where that exists and the blocks are too wide.
inline PackedLayout narrowed(const PackedLayout& x, int widest) {
  constexpr int narrow = 4;
  if (x.block_p <= widest || x.block_p % narrow != 0 || x.block_k > 1 || x.panels > 1) return x;
  return {narrow, 1, x.block_p / narrow, true, false};
}

/// Patches are never packed, and an operand that is packed already has its own layout.
CLGEMM_DETAIL_OUTLINED inline GemmChoice fitted(const GemmChoice& choice,
                                                const GemmProblem& problem, int widest_a = 64,
                                                int widest_b = 64) {
  if (choice.reshaped() == nullptr) return choice;
  params::GemmReshaped p = *choice.reshaped();
  const Operand& a = choice.transposed ? problem.b : problem.a;
  const Operand& b = choice.transposed ? problem.a : problem.b;
  p.reshape_a = p.reshape_a && !a.is_gathered();
  p.reshape_b = p.reshape_b && !b.is_gathered();
  if (a.form == Form::packed) {
    const PackedLayout x = narrowed(a.layout, widest_a);
    p.reshape_a = true;
    p.block_m = x.block_p;
    p.block_k = x.block_k;
    p.panels_a = x.panels;
    p.interleave_a = x.interleave;
    p.transpose_a = !x.k_fast;
  }
  if (b.form == Form::packed) {
    const PackedLayout x = narrowed(b.layout, widest_b);
    p.reshape_b = true;
    p.block_n = x.block_p;
    p.block_k = x.block_k;
    p.panels_b = x.panels;
    p.interleave_b = x.interleave;
    p.transpose_b = x.k_fast;
  }
  return {p, choice.slices, choice.transposed};
}

}  // namespace clgemm::detail
