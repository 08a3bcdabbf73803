#pragma once

#include <complex>

#include "../../core/few.hpp"
#include "../../core/precision.hpp"
#include "../../runtime/operand.hpp"
#include "../../runtime/overlap.hpp"
#include "../../runtime/target.hpp"
#include "units/entry.hpp"

namespace clgemm::detail {

/// A block of C.
struct Region {
  Index row, col, height, width;
};

/// C whole, or as a body and its fringes.
inline constexpr std::size_t most_regions = 3;
using Regions = Few<Region, most_regions>;

/// C = alpha * A * B + beta * C.
struct GemmProblem {
  AnyScalar alpha;
  Operand a;
  Operand b;
  AnyScalar beta;
  Operand c;
  Products products = Products::plain;
  const UnitsEntry* units = nullptr;  // null if the precision has no use for matrix units

  Index m() const { return c.rows; }
  Index n() const { return c.cols; }
  Index k() const { return a.cols; }
  const Format& format() const { return a.format; }
  Arithmetic arithmetic() const { return {a.format, c.format, products}; }

  /// Whether the operand's adjacent elements run along k.
  bool a_is_k_fast() const { return a.row_major; }
  bool b_is_k_fast() const { return !b.row_major; }

  /// The work for one block of C.
  GemmProblem block(const Region& region) const {
    const auto [row, col, height, width] = region;
    return {alpha, a.block(row, 0, height, k()),     b.block(0, col, k(), width),
            beta,  c.block(row, col, height, width), products,
            units};
  }

  /// The same work, written as C' = alpha * B' * A' + beta * C'.
  GemmProblem transposed() const {
    return {alpha, b.transposed(), a.transposed(), beta, c.transposed(), products, units};
  }
};

inline void check_problem(GemmProblem& p, const Target& target) {
  target.check_supports(p.format());
  check_operand("A", p.a, target.context(), Access::read);
  check_operand("B", p.b, target.context(), Access::read);
  check_operand("C", p.c, target.context(), p.beta == 0.0 ? Access::write : Access::read_write);
  if (p.a.cols != p.b.rows) {
    fail({"A is ", p.a.rows, " x ", p.a.cols, " but B is ", p.b.rows, " x ", p.b.cols,
          ": A needs as many columns as B has rows"});
  }
  if (p.c.rows != p.a.rows || p.c.cols != p.b.cols) {
    fail({"C is ", p.c.rows, " x ", p.c.cols, " but A * B is ", p.a.rows, " x ", p.b.cols});
  }
  check_apart("C", footprint_of(p.c), "A", p.a);
  check_apart("C", footprint_of(p.c), "B", p.b);
  target.check_apart_from_scratch("A", p.a);
  target.check_apart_from_scratch("B", p.b);
  target.check_apart_from_scratch("C", p.c);
}

/// The same work with a column-major C that is not conjugated, and a k of zero if alpha is zero.
inline GemmProblem folded(GemmProblem p) {
  if (p.c.conjugated) {
    p.alpha = std::conj(p.alpha);
    p.beta = std::conj(p.beta);
    for (Operand* operand : {&p.a, &p.b, &p.c}) operand->conjugated = !operand->conjugated;
  }
  for (Operand* operand : {&p.a, &p.b, &p.c}) operand->forget_unused_ld();
  if (p.alpha == 0.0) p.a.cols = p.b.rows = 0;
  return p.c.row_major ? p.transposed() : p;
}

}  // namespace clgemm::detail
