#pragma once

#include "../common/dot_product.hpp"
#include "epilogue.hpp"
#include "panels.hpp"

namespace clgemm::detail::kernels {

/// The reshaped main loop. Needs GemmReshaped's fields, COMPONENTS, TILES_PER_ITEM_M and
/// TILES_PER_ITEM_N; for each packed operand, WORDS; and for each other, K_FAST and MIRRORED:
/// whether it stores a triangle. With ALONG_K, both operands are read as vectors along k.
inline constexpr Source gemm_reshaped({&gemm_result, &gemm_panels, &dot_product},
                                      {"kernels/gemm/reshaped.hpp", __LINE__, R"CL(
#define VECTORS (BLOCK_M * PARTS / COMPONENTS)

// A complex B has its real and imaginary parts summed apart, as if it had twice the columns. The
// loop is then the real one, and conjugation is a matter of signs at the end.
typedef realn Accumulators[BLOCK_N * PARTS][VECTORS];

#define STREAMS_NARROW_A (INPUT_IS_NARROW && !RESHAPE_A && !K_FAST_A && !GATHERS)
#define PREFETCHES (ALONG_K || (CACHE_K && (RESHAPE_A || STAGES || STREAMS_NARROW_A)))
#define CACHE_LINE 64
#define LINES_OF(elements) CEIL_DIV((elements) * PARTS * (int)sizeof(real), CACHE_LINE)

#if ZERO_POINTS
// Single numbers lose their zero points as they are read. Words of four are summed for later.
typedef struct {
  realn a[VECTORS];
  real b[BLOCK_N], a_sums[BLOCK_M], b_sums[BLOCK_N];
} Zeros;

INLINE uint summed_word(uint x, int side, uint* sum) {
  x = SIGNED_WORD(x, side);
  if (HAS_ZERO_POINT(DIMENSION_BOTH - side)) *sum = add_four(*sum, x);
  return x;
}

#define SUMMED summed_word
#define CENTERED(x, side, zero) (SIGNED_NUMBER(x, side) - (zero))
#define ZEROS_PARAMETER , Zeros* zeros
#define AND_ZEROS , zeros
#else
#define SUMMED(x, side, sum) (x)
#define CENTERED(x, side, zero) (x)
#define ZEROS_PARAMETER
#define AND_ZEROS
#endif

INLINE void multiply_step(Accumulators acc, const Panel* a, const Panel* b, int k,
                          bool a_at_edge ZEROS_PARAMETER) {
  realn column[VECTORS];
  UNROLLED(i, VECTORS)
    column[i] = CENTERED(read_vector(a, i * COMPONENTS, k, a_at_edge), SIDE_A, zeros->a[i]);
  UNROLLED(j, BLOCK_N * PARTS) {
    const realn scalar = CENTERED((realn)read_number(b, j, k, true), SIDE_B, zeros->b[j]);
    UNROLLED(i, VECTORS) acc[j][i] = MULTIPLY_ADD(column[i], scalar, acc[j][i]);
  }
}

// int8 takes four steps at once, unless that would break up the vectors of an unpacked A.
#define IN_FOURS                                          \
  (INPUT == STORAGE_INT8 && !WIDEN && BLOCK_K % 4 == 0 && \
   (RESHAPE_A || K_FAST_A || IS_GATHERED(FORM_A)))

#if IN_FOURS
INLINE void multiply_fours(Accumulators acc, const Panel* a, const Panel* b, int k,
                           bool a_at_edge ZEROS_PARAMETER) {
  uint rows[BLOCK_M];
  UNROLLED(i, BLOCK_M) rows[i] = SUMMED(read_four(a, i, k, a_at_edge), SIDE_A, zeros->a_sums + i);
  UNROLLED(j, BLOCK_N) {
    const uint column = SUMMED(read_four(b, j, k, true), SIDE_B, zeros->b_sums + j);
    UNROLLED(i, VECTORS) {
      real sums[COMPONENTS];
      VSTORE(sums, acc[j][i]);
      UNROLLED(e, COMPONENTS) sums[e] = dot4(rows[i * COMPONENTS + e], column, sums[e]);
      acc[j][i] = VLOAD(sums);
    }
  }
}
#define FOUR_STEPS(k) if (k < BLOCK_K) multiply_fours(acc, a, b, k, a_at_edge AND_ZEROS);
#else
#define STEP(k) if (k < BLOCK_K) multiply_step(acc, a, b, k, a_at_edge AND_ZEROS);
#define FOUR_STEPS(k) STEP(k) STEP(k + 1) STEP(k + 2) STEP(k + 3)
#endif

INLINE void multiply_block(Accumulators acc, Panel* a, Panel* b,
                           bool a_at_edge ZEROS_PARAMETER IMAGE_PARAMETER) {
#if HAS_WORDS
  if (WORDS_A) load_words(a, IMAGE_A AND_IMAGE);
  if (WORDS_B) load_words(b, IMAGE_B AND_IMAGE);
#endif
#if IN_FOURS || HAS_WORDS  // k must index words as a constant, and Rusticl leaves long loops rolled
  FOUR_STEPS(0) FOUR_STEPS(4) FOUR_STEPS(8) FOUR_STEPS(12)
#else
  UNROLLED(k, BLOCK_K) multiply_step(acc, a, b, k, a_at_edge AND_ZEROS);
#endif
  next_block(a);
  next_block(b);
}

#if ALONG_K
INLINE real sum_of_lanes(realk x) {
#if BLOCK_K == 16
  const JOIN(REAL, 4) four = (x.lo + x.hi).lo + (x.lo + x.hi).hi;
#elif BLOCK_K == 8
  const JOIN(REAL, 4) four = x.lo + x.hi;
#else
  const realk four = x;
#endif
  return (four.x + four.z) + (four.y + four.w);
}

// Each result is a dot product, whose lanes are added at the end.
INLINE void multiply_lines(Accumulators acc, Panel* a, Panel* b, int blocks) {
  realk sums[BLOCK_N][BLOCK_M];
  UNROLLED(j, BLOCK_N) UNROLLED(i, BLOCK_M) sums[j][i] = 0;
  UNROLL_BY(UNROLL_K)
  for (int block = 0; block < blocks; ++block) {
    UNROLLED(j, BLOCK_N) {
      const realk line = read_line(b, j);
      UNROLLED(i, BLOCK_M) sums[j][i] = MULTIPLY_ADD(read_line(a, i), line, sums[j][i]);
      // The next tile's line, if there is one: fetching from an unmapped page is slow.
      const int ahead = min(BLOCK_N + j, b->p_left - 1);
      if (!RESHAPE_B) PREFETCH(b->first, ahead * b->ld * NUMBER_BYTES(b), 2);
    }
    next_block(a);
    next_block(b);
  }
  UNROLLED(j, BLOCK_N) {
    real column[BLOCK_M];
    UNROLLED(i, BLOCK_M) column[i] = sum_of_lanes(sums[j][i]);
    UNROLLED(i, VECTORS) acc[j][i] = VLOAD(column + i * COMPONENTS);
  }
}
#endif

// UNROLL_K blocks of a packed operand fill some cache lines. These are block u's share of them.
#define EACH_LINE(line, extent, u)                        \
  UNROLLED(line, LINES_OF((extent) * BLOCK_K * UNROLL_K)) \
    if (line * UNROLL_K / LINES_OF((extent) * BLOCK_K * UNROLL_K) == (u))

INLINE void multiply(Accumulators acc, Panel a, Panel b, int depth,
                     bool a_at_edge ZEROS_PARAMETER IMAGE_PARAMETER) {
#if ALONG_K
  multiply_lines(acc, &a, &b, depth / BLOCK_K);
#elif CLANG_FOR_CPU && PREFETCHES
  ROLLED for (int turn = 0; turn < depth / BLOCK_K / UNROLL_K; ++turn) {
    // The A that follows shortly, and the B of the next column of tiles.
    global const uchar* const next_a = a.first + 32 * CACHE_LINE;
    global const uchar* const next_b = b.first + b.ld * PARTS * NUMBER_BYTES(&b);
    UNROLLED(u, UNROLL_K) {
      if (RESHAPE_A) EACH_LINE(line, BLOCK_M, u) PREFETCH(next_a, line * CACHE_LINE, 3);
      if (RESHAPE_B) EACH_LINE(line, BLOCK_N, u) PREFETCH(next_b, line * CACHE_LINE, 2);
      if (STREAMS_NARROW_A) UNROLLED(line, CEIL_DIV(BLOCK_M * (int)sizeof(input), CACHE_LINE))
        PREFETCH(a.first, (4 + line) * CACHE_LINE, 2);
      multiply_block(acc, &a, &b, a_at_edge AND_ZEROS AND_IMAGE);
    }
  }
  ROLLED for (int block = 0; block < depth / BLOCK_K % UNROLL_K; ++block)
    multiply_block(acc, &a, &b, a_at_edge AND_ZEROS AND_IMAGE);
#else
  UNROLL_BY(UNROLL_K)
  for (int block = 0; block < depth / BLOCK_K; ++block)
    multiply_block(acc, &a, &b, a_at_edge AND_ZEROS AND_IMAGE);
#endif
  for (int k = 0; k < depth % BLOCK_K; ++k) multiply_step(acc, &a, &b, k, a_at_edge AND_ZEROS);
}

#if ZERO_POINTS
INLINE void start_zeros(Zeros* zeros, const Result* result, int row, int col) {
  real numbers[BLOCK_M];
  UNROLLED(i, BLOCK_M) numbers[i] = zero_point_at(&result->a_zero_points, SIDE_A, row + i);
  UNROLLED(i, VECTORS) zeros->a[i] = VLOAD(numbers + i * COMPONENTS);
  UNROLLED(j, BLOCK_N) zeros->b[j] = zero_point_at(&result->b_zero_points, SIDE_B, col + j);
  UNROLLED(i, BLOCK_M) zeros->a_sums[i] = 0;
  UNROLLED(j, BLOCK_N) zeros->b_sums[j] = 0;
}

INLINE void subtract_from_fours(Accumulators acc, const Zeros* zeros, int count) {
  UNROLLED(j, BLOCK_N) UNROLLED(i, VECTORS)
    acc[j][i] += zeros->a[i] * (count * zeros->b[j] - zeros->b_sums[j]) -
                 zeros->b[j] * VLOAD(zeros->a_sums + i * COMPONENTS);
}
#endif

// Vector i of the tile's column j. The signs are those of the operands' imaginary parts.
INLINE realn product(Accumulators acc, int i, int j, real a_sign, real b_sign) {
#if PARTS == 2
  return complex_vector(1, a_sign) * acc[2 * j][i] +
         complex_vector(-a_sign * b_sign, b_sign) * swap_parts(acc[2 * j + 1][i]);
#else
  return acc[j][i];
#endif
}

// Stores all but the first `skipped` rows. `room` is the distance from (row, col) to C's edges.
INLINE void store_tile(const Result* result, realn tile[BLOCK_N][VECTORS], int row, int col,
                       int skipped, int2 room) {
  const bool is_whole = skipped == 0 && room.x >= BLOCK_M && room.y >= BLOCK_N &&
                        result->row_stride == 1 &&
                        gap_in(result, row, col) == gap_in(result, row + BLOCK_M - 1, col) &&
                        is_inside(result, (int2)(row, col), (int2)(BLOCK_M, BLOCK_N));
#if IS_PLAIN && !OUTPUT_IS_NARROW
  if (is_whole) {
    UNROLLED(j, BLOCK_N) UNROLLED(i, VECTORS) {
      global real* at = result_at(result, row, col + j) + i * COMPONENTS;
      realn x = scale_vector(result->alpha, tile[j][i]);
      if (!is_zero(result->beta)) x += scale_vector(result->beta, VLOAD(at));
      VSTORE(at, x);
    }
    return;
  }
#endif
#if GROUP_M * GROUP_N > 1 && BLOCK_M * BLOCK_N * PARTS * PARTS <= 128  // which fit its registers
  // A GPU cannot index its registers, so each column in turn moves to the front.
  ROLLED for (int j = 0; j < min(room.y, BLOCK_N); ++j) {
    real numbers[BLOCK_M * PARTS];
    UNROLLED(i, VECTORS) VSTORE(numbers + i * COMPONENTS, tile[0][i]);
    UNROLLED(i, BLOCK_M) if (skipped <= i && i < room.x)
      finish(result, row + i, col + j, value_at(numbers + i * PARTS));
    UNROLLED(next, BLOCK_N - 1) UNROLLED(i, VECTORS) tile[next][i] = tile[next + 1][i];
  }
#else
  real numbers[BLOCK_N][BLOCK_M * PARTS];
  UNROLLED(j, BLOCK_N) UNROLLED(i, VECTORS) VSTORE(numbers[j] + i * COMPONENTS, tile[j][i]);
#if EPILOGUE
  // With its count known and its results adjacent, the compiler can take this loop in vectors.
  if (is_whole) {
    ROLLED for (int j = 0; j < BLOCK_N; ++j) {
      global output* const at = result_at(result, row, col + j);
      for (int i = 0; i < BLOCK_M; ++i) finish_at(result, row + i, col + j, at + i, numbers[j][i]);
    }
    return;
  }
#endif
  for (int j = 0; j < min(room.y, BLOCK_N); ++j)
    for (int i = skipped; i < min(room.x, BLOCK_M); ++i)
      finish(result, row + i, col + j, value_at(numbers[j] + i * PARTS));
#endif
}

// This work-item's even share of the tiles along one dimension, as (first, end).
INLINE int2 own_tiles(int dimension, int tiles, int most) {
  const long work_items = get_global_size(dimension);
  long work_item = get_global_id(dimension);
  // A CPU's thread takes many work-groups in a row, so a triangle's long and short sides alternate.
  if (MASKED && dimension == 1 && GROUP_N == 1)
    work_item = work_item % 2 == 0 ? work_item / 2 : work_items - 1 - work_item / 2;
  if (most == 1) return (int2)((int)work_item, min((int)work_item + 1, tiles));
  const int first = work_item * tiles / work_items, end = (work_item + 1) * tiles / work_items;
  return (int2)(first, min(end, first + most));  // which binds only in a part of the grid
}

// A work-item's tiles `down` and `across`, for one split of k. Between stretches of k, their sums
// are in `own_kept`.
#if BATCHED  // whose entries can be too small to repay a call
INLINE
#else
OUTLINED
#endif
void multiply_tiles(global const uchar* a, global const uchar* b, long2 starts,
                    Result result, GemmArgs args, int2 down, int2 across, int split,
                    local realn* own_kept IMAGE_PARAMETER) {
  const int m = args.m, split_depth = args.split_depth;
  real staged[STAGES ? STAGED_DEPTH * STAGED_EXTENT : 1] __attribute__((aligned(64)));
  const int first_k = split * split_depth, last_k = first_k + min(split_depth, args.k - first_k);
  const int stretch = STAGES    ? STAGED_DEPTH
                      : CACHE_K ? CEIL_DIV(CACHE_K, BLOCK_K) * BLOCK_K
                                : split_depth;
  const Panel whole_a = whole_operand(true, a, starts.x, args, staged);
  const Panel whole_b = whole_operand(false, b, starts.y, args, staged);

  // A stretch of one panel of B stays in L1, and of all the work-item's A in L2. Where A's panels
  // are staged, the two change places.
  const bool stages_a = STAGES && IS_GATHERED(FORM_A);
  const int2 outer = stages_a ? down : across, inner = stages_a ? across : down;
  for (int from_k = first_k; from_k < last_k; from_k += stretch) {
    const int depth = min(stretch, last_k - from_k);
    local realn* kept = own_kept;
    for (int held = outer.x; held < outer.y; ++held) {
      if (STAGES) stage(staged, stages_a ? &whole_a : &whole_b, held, from_k, depth);
      for (int passing = inner.x; passing < inner.y; ++passing) {
        const int tile_m = stages_a ? held : passing, tile_n = stages_a ? passing : held;
        // An unpacked A's last tile steps back to be whole, so that it too loads vectors.
        const bool is_padded = RESHAPE_A || stages_a;
        const int row = is_padded ? tile_m * BLOCK_M : clamp(m - BLOCK_M, 0, tile_m * BLOCK_M);
        if (is_outside(&result, (int2)(row, tile_n * BLOCK_N), (int2)(BLOCK_M, BLOCK_N))) continue;
        const int2 terms = k_range_of(args, (int2)(tile_m * BLOCK_M, tile_n * BLOCK_N),
                                      (int2)(from_k, from_k + depth));
        const Panel panel_a = panel_of(whole_a, row, terms.x);
        const Panel panel_b = panel_of(whole_b, tile_n * BLOCK_N, terms.x);
        if (from_k + depth == last_k) UNROLLED(j, BLOCK_N) UNROLLED(line, LINES_OF(BLOCK_M))
          PREFETCH(result_at(&result, row, tile_n * BLOCK_N + j), line * CACHE_LINE, 2);
        Accumulators acc;
        UNROLLED(j, BLOCK_N * PARTS) UNROLLED(i, VECTORS) acc[j][i] = 0;
#if ZERO_POINTS
        Zeros own_zeros, *const zeros = &own_zeros;
        start_zeros(zeros, &result, row, tile_n * BLOCK_N);
#endif
        if (!ALONG_K && (is_padded || panel_a.p_left >= BLOCK_M))
          multiply(acc, panel_a, panel_b, terms.y - terms.x, false AND_ZEROS AND_IMAGE);
        else
          multiply(acc, panel_a, panel_b, terms.y - terms.x, true AND_ZEROS AND_IMAGE);
#if ZERO_POINTS && IN_FOURS
        subtract_from_fours(acc, zeros, (terms.y - terms.x) / BLOCK_K * BLOCK_K);
#endif

        realn tile[BLOCK_N][VECTORS];
        UNROLLED(j, BLOCK_N) UNROLLED(i, VECTORS)
          tile[j][i] = product(acc, i, j, args.a_sign, args.b_sign);
#if CACHE_K
        local realn* const earlier = kept;
        kept += BLOCK_N * VECTORS;
        if (from_k > first_k)
          UNROLLED(j, BLOCK_N) UNROLLED(i, VECTORS) tile[j][i] += earlier[j * VECTORS + i];
        if (from_k + depth < last_k) {
          UNROLLED(j, BLOCK_N) UNROLLED(i, VECTORS) earlier[j * VECTORS + i] = tile[j][i];
          continue;
        }
#endif
        store_tile(&result, tile, row, tile_n * BLOCK_N, tile_m * BLOCK_M - row,
                   (int2)(panel_a.p_left, panel_b.p_left));
      }
    }
  }
}

kernel __attribute__((reqd_work_group_size(GROUP_M, GROUP_N, 1)))
void gemm_reshaped(global const uchar* restrict a, global const uchar* restrict b,
                   RESULT_PARAMETERS IMAGE_PARAMETER) {
#if CACHE_K
  local realn all_kept[GROUP_N][GROUP_M][TILES_PER_ITEM_N * TILES_PER_ITEM_M * BLOCK_N * VECTORS];
  local realn* const kept = all_kept[get_local_id(1)][get_local_id(0)];
#else
  local realn* const kept = 0;
#endif
  const int2 down = own_tiles(0, CEIL_DIV(args.m, BLOCK_M), TILES_PER_ITEM_M);
  const int2 across = own_tiles(1, CEIL_DIV(args.n, BLOCK_N), TILES_PER_ITEM_N);
  const uint splits = BATCHED ? CEIL_DIV((uint)args.k, args.split_depth) : 1, z = get_global_id(2);
  const int entry = BATCHED ? z / splits : 0, split = z - entry * splits;
  const Result result = RESULT_OF(entry, split);
  multiply_tiles(a, b, (long2)(START_OF(args.a, entry), START_OF(args.b, entry)), result, args,
                 down, across, split, kept AND_IMAGE);
}
)CL"});

}  // namespace clgemm::detail::kernels
