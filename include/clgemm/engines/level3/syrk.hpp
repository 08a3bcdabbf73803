#pragma once

// Gemmt, Syrk, Herk, Syr2k and Her2k: one or two products that store only a triangle of C.

#include <complex>
#include <memory>

#include "../../kernels/level3/syr2k.hpp"
#include "../vectors.hpp"
#include "panels.hpp"

namespace clgemm::detail {

/// The transpose, which is conjugated too if C is Hermitian.
inline Operand transposed_for(const Operand& c, const Operand& x) {
  Operand transpose = x.transposed();
  transpose.conjugated = x.conjugated != c.triangle.is_hermitian();
  return transpose;
}

inline GemmProblem first_product(const SyrkProblem& problem) {
  GemmProblem p = problem.given;
  if (problem.kind != SyrkProblem::Kind::gemmt) p.b = transposed_for(p.c, p.b);
  return p;
}

/// The one that adds the transpose of the first.
inline GemmProblem second_product(const GemmProblem& first) {
  GemmProblem p = first;
  if (p.c.triangle.is_hermitian()) p.alpha = std::conj(p.alpha);
  p.a = transposed_for(p.c, first.b);
  p.b = transposed_for(p.c, first.a);
  p.beta = 1;
  return p;
}

inline void check(const Handle& handle, SyrkProblem& problem) {
  GemmProblem& given = problem.given;
  if (given.c.triangle.shift != 0) fail({"C is written, so its diagonal cannot be Diag::unit"});
  if (problem.kind == SyrkProblem::Kind::gemmt) return check(handle, given);

  const bool is_rank_2k = problem.kind == SyrkProblem::Kind::rank_2k;
  if (is_rank_2k) {  // errors then describe B as it was given
    check_operand("B", given.b, handle, Access::read);
    check_operand("C", given.c, handle, Access::read_write);
    check_apart("C", given.c, "B", given.b);
  }
  given = first_product(problem);
  check(handle, given, "A", is_rank_2k ? "B'" : "A'");
  given.b = transposed_for(given.c, given.b);
}

/// A C of 16 bits cannot hold the first product. So panel by panel both are summed in scratch, and
/// a kernel rounds the sums. Without scratch that kernel does all the work.
inline void add_narrow_rank_2k(Sequence& sequence, const Planner& planner, const GemmProblem& p) {
  const DeviceInfo& device = planner.device();
  const Panels panels = Panels::for_sums(sequence, planner, p);
  const Index group_size = natural_group(device);
  const Index terms = panels.has_room() ? 0 : p.k();
  check_item_terms(device, ceil_div(p.m(), group_size) * larger(terms, 1));

  Recipe recipe("syr2k_result", kernels::syr2k_result);
  recipe.define("group_size", group_size).define_formats(p.format(), p.c.format);
  Kernel* const kernel = planner.kernel(recipe, p.format(), group_size);

  for (Index col = 0; col < p.n(); col += panels.width()) {
    const Operand c = panels.in_c(col);
    const Operand sums = panels.in_scratch(col);
    for (int i = 0; panels.has_room() && i < 2; ++i) {
      GemmProblem part = (i == 0 ? p : second_product(p)).block({0, col, c.rows, c.cols});
      part.alpha = 1;
      part.beta = i;
      part.c = sums;
      sequence.add(part);
    }
    sequence.add_launch([=, most_items = device.max_grid_items](
                            Chain& chain, const Scratch& scratch, bool is_last) {
      const Chain::ScratchOnly scope(chain, c.is_reserved());
      const auto strides = [&](const Operand& given) {
        const Operand x = scratch.located(given);
        return MatrixStrides{x.offset, x.row_stride(), x.col_stride()};
      };
      Syr2kArgs args{strides(p.a),    strides(p.b),    strides(sums), strides(c), c.rows, terms, 0,
                     c.triangle.side, c.triangle.shift};
      Arguments arguments = {scratch.located(p.a).buffer, scratch.located(p.b).buffer,
                             scratch.buffer, scratch.located(c).buffer, Argument::of_struct(args)};
      for (const AnyScalar& scalar : {p.alpha, p.beta}) arguments.add() = {scalar, p.format()};
      chain.launch_row(*kernel, c.cols, group_size, most_items, args.first_col, arguments, is_last);
    });
  }
}

template <class = void>
std::unique_ptr<Plan> plan(const Planner& planner, const SyrkProblem& problem) {
  const GemmProblem p = first_product(problem);
  if (problem.kind != SyrkProblem::Kind::rank_2k) return plan(planner, p);

  auto sequence = std::make_unique<Sequence>(planner);
  if (p.c.format.is_16_bit() && !p.a.empty() && p.alpha != 0.0) {
    add_narrow_rank_2k(*sequence, planner, canonical(p));
  } else {
    sequence->add(p);
    sequence->add(second_product(p));
  }
  return sequence;
}

}  // namespace clgemm::detail
