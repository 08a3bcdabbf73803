#pragma once

#include "info.hpp"
#include "strip.hpp"

namespace clgemm::detail {

/// C has `rows` x `cols`, and takes `count` reflectors in that `direction`. Then its first strip
/// gives `fresh` more. `origin` is the first reflector's number, or -1 if there is no `info`.
CLGEMM_DETAIL_SHARED_STRUCT(GeqrfArgs, (), { cl_int rows, cols, count, direction, fresh, origin; });

namespace kernels {

/// One step of a panel's QR factorisation, or a product with Q. Each team has a strip of C, and
/// applies reflectors to it one by one: their adjoints forwards, or themselves backwards. Unless it
/// KEEPS_TAU, its reflectors are Hermitian, so that each tau follows from its vector.
inline constexpr Source geqrf_panel({&strip, &info, &source_of<GeqrfArgs>},
                                    {"kernels/lapack/geqrf.hpp", __LINE__, R"CL(
typedef struct {
  value own[STRIP][SPAN + LANES], lanes[STRIP][LANES + 1], totals[STRIP], diagonal;
  Search search;
} Shared;

#define EACH_SUM(c, first, end) UNROLLED(c, STRIP) if ((first) <= c && c < (end))

// Replaces those of x by their totals over the team.
INLINE void add_up(value* x, int first, int end, local Shared* shared) {
#if SPAN > 1
  EACH_SUM(c, first, end) shared->own[c][ITEM] = x[c];
  barrier(CLK_LOCAL_MEM_FENCE);
  UNROLLED(turn, CEIL_DIV(STRIP, SPAN / LANES)) {
    const int c = first + turn * (SPAN / LANES) + ITEM / LANES;
    if (c >= end) continue;
    value sum = 0;
    UNROLLED(i, SPAN / LANES) sum += shared->own[c][i * LANES + ITEM % LANES];
    shared->lanes[c][ITEM % LANES] = sum;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  UNROLLED(turn, CEIL_DIV(STRIP, SPAN)) {
    const int c = first + turn * SPAN + ITEM;
    if (c >= end) continue;
    value sum = 0;
    UNROLLED(i, LANES) sum += shared->lanes[c][i];
    shared->totals[c] = sum;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  EACH_SUM(c, first, end) x[c] = shared->totals[c];
#endif
}

// A reflector's vector, below its 1.
#if ROWS_PER_ITEM > 0
typedef struct {
  value held[ROWS_PER_ITEM];
} Column;

INLINE value rows_of(const Column* v, const Strip* x, long r) { return v->held[r]; }
INLINE void load_column(Column* v, const Strip* x, Block from, int c, int sign) {
  EACH_ROW(r, x, 0) v->held[r] = signed_value(fetch(x, from, r, c), sign);
}
INLINE void take_column(Column* v, const Strip* x, long c) {
  EACH_ROW(r, x, 0) v->held[r] = get(x, r, c);
}
#else
typedef struct {
  Block block;
  long sign;
} Column;

INLINE realn rows_of(const Column* v, const Strip* x, int r) {
  return signed_vector(fetch(x, v->block, r, 0), v->sign);
}
INLINE void load_column(Column* v, const Strip* x, Block from, int c, int sign) {
  v->block = block_from(from, 0, c), v->sign = sign;
}
INLINE void take_column(Column* v, const Strip* x, int c) { load_column(v, x, x->block, c, 1); }
#endif

// X -= tau * v * v' * X, in the columns from `first` on. v has its 1 in the row `top`.
INLINE void reflect(Strip* x, int first, const Column* v, int top, value tau,
                    local Shared* shared) {
  const int end = ROWS_PER_ITEM > 0 ? STRIP : x->cols;
  realn dots[STRIP];
  UNROLLED(c, STRIP) dots[c] = 0;
  EACH_ROW(r, x, top + 1) {
    const realn adjoint = signed_vector(rows_of(v, x, r), -1);
    EACH_SUM(c, first, end) dots[c] = add_product(dots[c], adjoint, get(x, r, c));
  }
  value w[STRIP];
  UNROLLED(c, STRIP) w[c] = sum_of_vector(dots[c]);
  if (OWNS(top)) EACH_SUM(c, first, end) w[c] += get_top(x, top, c);
  add_up(w, first, end, shared);

  UNROLLED(c, STRIP) w[c] = -times(tau, w[c]);
  if (OWNS(top)) EACH_SUM(c, first, end) set_top(x, top, c, get_top(x, top, c) + w[c]);
  EACH_ROW(r, x, top + 1) {
    const realn rows = rows_of(v, x, r);
    EACH_SUM(c, first, end) set(x, r, c, add_product(get(x, r, c), rows, repeated(w[c])));
  }
}

INLINE real sum_of_squares(const Strip* x, const Column* v, int top, real scale,
                           local Shared* shared) {
  realn own = 0;
  EACH_ROW(r, x, top + 1) {
    const realn scaled = scale * rows_of(v, x, r);
    own = MULTIPLY_ADD(scaled, scaled, own);
  }
  value totals[STRIP];
  totals[0] = sum_of_vector(own);
  add_up(totals, 0, 1, shared);
  return sum_of_parts(totals[0]);
}

#define MOST_EXPONENT (INPUT == STORAGE_BINARY64 ? 1022 : 126)

// Turns column c into beta and a reflector's vector, as LAPACK's larfg does, and returns tau. The
// column is first scaled to about 1 by a power of two, so that its squares stay in range.
INLINE value make_reflector(Strip* x, long c, int top, bool* is_singular, local Shared* shared) {
  if (OWNS(top)) shared->diagonal = get_top(x, top, c);
  real largest;
  find_largest(x, top + 1, c, &largest, &shared->search);
  const value given = shared->diagonal;
  const int exponent = ilogb(fmax(largest, sum_of_parts(fabs(given))));
  const real scale = ldexp((real)1, -clamp(exponent, -MOST_EXPONENT, MOST_EXPONENT));

  Column column;
  take_column(&column, x, c);
  const value alpha = scale * given;
  const real squares = sum_of_squares(x, &column, top, scale, shared);
  const real norm = sqrt(sum_of_parts(alpha * alpha) + squares);
  *is_singular = norm == 0;
#if KEEPS_TAU
  if (largest == 0 && squares == 0 && is_zero(given - real_part(given))) return 0;
  const value beta = from_real(-copysign(norm, real_of(alpha)));
#else
  if (norm == 0) return from_real(2);
  const value beta = -norm * (is_zero(alpha) ? from_real(1) : normalize(alpha));
#endif
  const value reciprocal = quotient(from_real(1), divisor_of(alpha - beta));
  EACH_ROW(r, x, top + 1) set(x, r, c, scale_vector(reciprocal, scale * get(x, r, c)));
  if (OWNS(top)) set_top(x, top, c, beta / scale);
  return quotient(beta - alpha, divisor_of(beta));
}

BODY void take_strip(Block c, int part, Block a, int sign, global input* taus, Stride stride,
                     global int* info, GeqrfArgs args, local Shared* shared) {
  Strip x;
  x.block = block_from(c, 0, part * STRIP);
  x.rows = args.rows;
  x.cols = min(STRIP, args.cols - part * STRIP);
  load_strip(&x);

  Column v;
  ROLLED for (int turn = 0; turn < args.count; ++turn) {
    const int j = args.direction > 0 ? turn : args.count - 1 - turn;
    load_column(&v, &x, a, j, sign);
    const value tau = KEEPS_TAU ? element_of(taus, stride, j)
                                : from_real(2 / (1 + sum_of_squares(&x, &v, j, 1, shared)));
    reflect(&x, 0, &v, j, signed_value(tau, -args.direction), shared);
  }

  const int fresh = part == 0 ? args.fresh : 0;
  int failed = 0;
  EACH_STEP(j, fresh) {
    const int top = args.count + j;
    bool is_singular;
    const value tau = make_reflector(&x, j, top, &is_singular, shared);
    if (is_singular && failed == 0) failed = j + 1;
    if (KEEPS_TAU && ITEM == 0)
      store_output(ELEMENT(taus, stride, top), signed_value(tau, stride.sign));
    take_column(&v, &x, j);
    reflect(&x, j + 1, &v, top, signed_value(tau, -1), shared);
  }
  store_strip(&x);
  if (ITEM == 0 && fresh > 0 && args.origin >= 0) report(info, args.origin + args.count, failed);
}

GROUP_KERNEL void geqrf_panel(global input* c, global input* a, global input* taus,
                              global int* info, AND_TEAMS, GeqrfArgs args) {
  local Shared shared;
  const Team team = team_of(teams);
  const StridedMatrix of_tau = teams.operands[2];
  take_strip(BLOCK_OF(c, 0), team.part, BLOCK_OF(a, 1), teams.operands[1].sign, taus,
             (Stride){of_tau.first, of_tau.row_stride, of_tau.sign}, info + START_OF(3), args,
             ADDRESS_OF(shared));
}
)CL"});

/// Writes out a block of reflectors for GEMM: V with its ones and zeros, and 1 / tau on the
/// diagonal of the triangle. A tau of zero stands for no reflection, so its column is zero.
inline constexpr Source unpack_reflectors({&teams, &divisor},
                                          {"kernels/lapack/geqrf.hpp", __LINE__, R"CL(
GROUP_KERNEL void unpack_reflectors(global input* vs, global input* as, global input* taus,
                                    global input* triangle, AND_TEAMS, int rows) {
  const Team team = team_of(teams);
  const int j = team.part;
  const Block v = BLOCK_OF(vs, 0), a = BLOCK_OF(as, 1);
  const value tau =
      signed_value(load_input(place_in(BLOCK_OF(taus, 2), j, 0)), teams.operands[2].sign);
  const value one = from_real(1), top = from_real(is_zero(tau) ? 0 : 1);
  if (ITEM == 0) {
    store_output(place_in(BLOCK_OF(triangle, 3), j, j),
                 is_zero(tau) ? one : quotient(one, divisor_of(tau)));
  }
  ROLLED for (int first = ITEM; first < rows; first += 8 * SPAN) {
    value x[8];
    UNROLLED(k, 8) {
      const int row = first + k * SPAN;
      x[k] = load_input_if(j < row && row < rows && !is_zero(tau), place_in(a, row, j));
    }
    UNROLLED(k, 8) {
      const int row = first + k * SPAN;
      if (row < rows)
        store_output(place_in(v, row, j),
                     row == j ? top : signed_value(x[k], teams.operands[1].sign));
    }
  }
}
)CL"});

}  // namespace kernels
}  // namespace clgemm::detail
