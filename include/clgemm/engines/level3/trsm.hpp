#pragma once

// Trsm and Trmm: GEMM does the blocks beside the diagonal, and a kernel of their own those on it.

#include <complex>
#include <memory>

#include "panels.hpp"
#include "trsm_diagonal.hpp"

namespace clgemm::detail {

inline void check(const Handle& handle, TrsmProblem& p) {
  const bool is_left = static_cast<bool>(p.a.triangle);
  Operand& triangle = is_left ? p.a : p.b;
  handle.check_supports(p.format());
  check_operand("A", triangle, handle, Access::read);
  check_operand("B", p.c, handle, p.alpha == 0.0 ? Access::write : Access::read_write);
  (is_left ? p.b : p.a) = p.c;
  check_inner_size(is_left ? "A" : "B", p.a, is_left ? "B" : "A", p.b);
  check_apart("B", p.c, "A", triangle);
}

/// The same work with A on the left of a B that is not conjugated.
inline GemmProblem from_the_left(const GemmProblem& given) {
  GemmProblem p = given.a.triangle ? given : given.transposed();
  if (p.c.conjugated) p.alpha = std::conj(p.alpha);
  p.a.conjugated = p.a.conjugated != p.c.conjugated;
  p.c.conjugated = false;
  p.a.forget_unused_ld();
  p.c.forget_unused_ld();
  p.b = p.c;
  return p;
}

/// The first half of so many rows or columns, in whole blocks.
inline Index first_half(Index count, Index block) { return ceil_div(count, block) / 2 * block; }

/// Halves the triangle until it is small. Most of the work is then in the products between halves.
/// Those add to B. For a 16-bit B they add to partial sums in scratch instead, one panel of its
/// columns at a time, and the diagonal kernel adds those to its results.
struct Halving {
  struct Rows {
    Index first, count;
  };

  /// The results in the dependent half need the independent half's rows of B.
  struct Halves {
    Rows independent, dependent;
  };

  Sequence& sequence;
  const GemmProblem& problem;
  bool solves;
  const DiagonalKernel& diagonal;
  Operand b;
  Operand sums;  // empty unless they are in scratch

  /// `is_first` says that no product has yet added to these rows.
  // NOLINTNEXTLINE(misc-no-recursion): as deep as the logarithm of the order
  void add(Rows rows, bool is_first) const {
    const bool is_lower = problem.a.triangle.side > 0;
    const bool adds_to_b = !problem.format().is_16_bit();
    // A solve scales each element of B once, by the first step that writes it.
    const AnyScalar alpha = solves && !is_first && adds_to_b ? 1 : problem.alpha;

    if (rows.count <= diagonal.order()) {
      diagonal.add_to(sequence, alpha,
                      problem.a.block(rows.first, rows.first, rows.count, rows.count),
                      rows_of(b, rows), sums.empty() ? sums : rows_of(sums, rows),
                      is_lower ? rows.first : problem.m() - rows.first - rows.count);
      return;
    }

    const auto [independent, dependent] = halves_of(rows, diagonal.order(), problem.a.triangle);
    if (solves) add(independent, is_first);
    if (!sums.empty()) add_product(1, dependent, independent, is_first ? 0 : 1, sums);
    if (solves && adds_to_b) add_product(-1, dependent, independent, alpha, b);
    add(dependent, false);
    if (!solves && adds_to_b) add_product(alpha, dependent, independent, 1, b);
    if (!solves) add(independent, is_first);
  }

  /// C[to] = alpha * A[to, from] * B[from] + beta * C[to].
  void add_product(AnyScalar alpha, Rows to, Rows from, AnyScalar beta, const Operand& c) const {
    sequence.add(GemmProblem{alpha, beside_diagonal(problem.a, to, from), rows_of(b, from), beta,
                             rows_of(c, to), problem.math, problem.families});
  }

  static Halves halves_of(Rows rows, Index block, const Triangle& triangle) {
    const Rows top{rows.first, first_half(rows.count, block)};
    const Rows bottom{top.first + top.count, rows.count - top.count};
    return triangle.side > 0 ? Halves{top, bottom} : Halves{bottom, top};
  }

  /// A block of the triangle that lies beside its diagonal.
  static Operand beside_diagonal(const Operand& a, Rows rows, Rows cols) {
    Operand x = a.block(rows.first, cols.first, rows.count, cols.count);
    x.triangle = {};
    return x;
  }

  static Operand rows_of(const Operand& x, Rows rows) {
    return x.block(rows.first, 0, rows.count, x.cols);
  }
};

inline void add_halving(Sequence& sequence, const Planner& planner, const GemmProblem& p,
                        bool solves) {
  const bool needs_sums =
      p.format().is_16_bit() && p.m() > DiagonalKernel::order_for(planner.device(), p.format());
  const Panels panels = needs_sums ? Panels::for_sums(sequence, planner, p) : Panels(p.c);
  const DiagonalKernel diagonal(
      planner, panels.in_c(0),
      solves ? DiagonalKernel::Work::solve : DiagonalKernel::Work::product);
  // Without room for partial sums, the diagonal blocks do all the work.
  if (needs_sums && !panels.has_room())
    check_item_terms(planner.device(), (p.m() - diagonal.order()) * diagonal.item_elements());

  for (Index col = 0; col < p.n(); col += panels.width())
    Halving{sequence, p, solves, diagonal, panels.in_c(col), panels.in_scratch(col)}.add({0, p.m()},
                                                                                         true);
}

/// Trmm in two launches for each panel of B's columns. One multiplies by all the diagonal blocks,
/// and leaves the panel's old elements in scratch. The other is one GEMM with the blocks that
/// remain, each tile with its own range of k. For a 16-bit B the GEMM comes first, and leaves
/// partial sums in scratch. Returns false if the triangle is small or scratch is short.
inline bool add_two_launch_trmm(Sequence& sequence, const Planner& planner, const GemmProblem& p) {
  constexpr Index least_order = 64;          // or GEMM would have only its smallest tiles
  constexpr Index most_steps_per_term = 64;  // of any `Tile`
  const Index order = DiagonalKernel::order_for(planner.device(), p.format());
  if (p.m() <= 2 * order || order < least_order) return false;
  // A product with a range of k cannot be cut into passes, so one work-item must manage all of k.
  if (p.m() > planner.device().max_item_terms / most_steps_per_term) return false;

  const bool keeps_sums = p.format().is_16_bit();
  const Panels panels =
      keeps_sums ? Panels::for_sums(sequence, planner, p) : Panels::for_copy(sequence, planner, p);
  if (!panels.has_room()) return false;
  const DiagonalKernel diagonal(planner, panels.in_c(0), DiagonalKernel::Work::all_products);

  // GEMM leaves out the one row and the one column of blocks that have only a diagonal block.
  const bool is_lower = p.a.triangle.side > 0;
  const Index inner = (p.m() - 1) / order * order;
  const Index outer = p.m() - order;
  GemmProblem rest = p;
  rest.alpha = keeps_sums ? 1 : p.alpha;
  rest.beta = keeps_sums ? 0 : 1;
  rest.a = is_lower ? p.a.block(order, 0, outer, inner) : p.a.block(0, order, inner, outer);
  rest.a.triangle = {};
  rest.features.k_range = Dimension::rows;
  rest.features.k_range_step = is_lower ? order : -order;

  for (Index col = 0; col < p.n(); col += panels.width()) {
    const Operand b = panels.in_c(col);
    const Operand spare = panels.in_scratch(col);
    rest.b = (keeps_sums ? b : spare).block(is_lower ? 0 : order, 0, rest.a.cols, b.cols);
    rest.c = (keeps_sums ? spare : b).block(is_lower ? order : 0, 0, rest.a.rows, b.cols);
    if (keeps_sums) sequence.add(rest);
    diagonal.add_to(sequence, p.alpha, p.a, b, spare);
    if (!keeps_sums) sequence.add(rest);
  }
  return true;
}

template <class = void>
std::unique_ptr<Plan> plan(const Planner& planner, const TrsmProblem& given) {
  const GemmProblem p = from_the_left(given);
  if (p.c.empty() || p.alpha == 0.0) return plan(planner, p);

  auto sequence = std::make_unique<Sequence>(planner);
  // The many small launches of the halving would leave a GPU mostly idle.
  const bool prefers_two_launches =
      !given.solves && planner.custom() == nullptr && uses_gpu_tiles(planner.device());
  if (!prefers_two_launches || !add_two_launch_trmm(*sequence, planner, p))
    add_halving(*sequence, planner, p, given.solves);
  return sequence;
}

}  // namespace clgemm::detail
