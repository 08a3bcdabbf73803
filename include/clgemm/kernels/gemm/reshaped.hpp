#pragma once

#include "../common/dot_product.hpp"
#include "epilogue.hpp"
#include "panels.hpp"

namespace clgemm::detail::kernels {

/// The reshaped main loop. Needs GemmReshaped's fields, COMPONENTS, TILES_PER_ITEM_M and
/// TILES_PER_ITEM_N; for each packed operand, WORDS; and for each other, K_FAST and MIRRORED:
/// whether it stores a triangle.
inline constexpr Source gemm_reshaped({&gemm_result, &gemm_panels, &dot_product},
                                      {"kernels/gemm/reshaped.hpp", __LINE__, R"CL(
#define VECTORS (BLOCK_M * PARTS / COMPONENTS)

// A complex B has its real and imaginary parts summed apart, as if it had twice the columns. The
// loop is then the real one, and conjugation is a matter of signs at the end.
typedef realn Accumulators[BLOCK_N * PARTS][VECTORS];

#define PREFETCHES (CACHE_K && (RESHAPE_A || STAGES))
#define CACHE_LINE 64
#define LINES_OF(elements) CEIL_DIV((elements) * PARTS * (int)sizeof(real), CACHE_LINE)

INLINE void multiply_step(Accumulators acc, const Panel* a, const Panel* b, int k, bool a_at_edge) {
  realn column[VECTORS];
  UNROLLED(i, VECTORS) column[i] = read_vector(a, i * COMPONENTS, k, a_at_edge);
  UNROLLED(j, BLOCK_N * PARTS) {
    const realn scalar = read_number(b, j, k, true);
    UNROLLED(i, VECTORS) acc[j][i] = MULTIPLY_ADD(column[i], scalar, acc[j][i]);
  }
}

// int8 takes four steps at once, unless that would break up the vectors of an unpacked A.
#define IN_FOURS                                          \
  (INPUT == STORAGE_INT8 && !WIDEN && BLOCK_K % 4 == 0 && \
   (RESHAPE_A || K_FAST_A || IS_GATHERED(FORM_A)))

#if IN_FOURS
INLINE void multiply_fours(Accumulators acc, const Panel* a, const Panel* b, int k,
                           bool a_at_edge) {
  uint rows[BLOCK_M];
  UNROLLED(i, BLOCK_M) rows[i] = read_four(a, i, k, a_at_edge);
  UNROLLED(j, BLOCK_N) {
    const uint column = read_four(b, j, k, true);
    UNROLLED(i, VECTORS) {
      real sums[COMPONENTS];
      VSTORE(sums, acc[j][i]);
      UNROLLED(e, COMPONENTS) sums[e] = dot4(rows[i * COMPONENTS + e], column, sums[e]);
      acc[j][i] = VLOAD(sums);
    }
  }
}
#define FOUR_STEPS(k) if (k < BLOCK_K) multiply_fours(acc, &a, &b, k, a_at_edge);
#else
#define STEP(k) if (k < BLOCK_K) multiply_step(acc, &a, &b, k, a_at_edge);
#define FOUR_STEPS(k) STEP(k) STEP(k + 1) STEP(k + 2) STEP(k + 3)
#endif

INLINE void multiply(Accumulators acc, Panel a, Panel b, int depth,
                     bool a_at_edge IMAGE_PARAMETER) {
  UNROLL_BY(UNROLL_K)
  for (int block = 0; block < depth / BLOCK_K; ++block) {
#if HAS_WORDS
    if (WORDS_A) load_words(&a, IMAGE_A AND_IMAGE);
    if (WORDS_B) load_words(&b, IMAGE_B AND_IMAGE);
#endif
#if IN_FOURS || HAS_WORDS  // k must index words as a constant, and Rusticl leaves long loops rolled
    FOUR_STEPS(0) FOUR_STEPS(4) FOUR_STEPS(8) FOUR_STEPS(12)
#else
    UNROLLED(k, BLOCK_K) multiply_step(acc, &a, &b, k, a_at_edge);
#endif
    // The A that follows shortly, and the B of the next column of tiles.
    UNROLLED(line, LINES_OF(BLOCK_M * BLOCK_K))
      if (a.packed) PREFETCH(a.first, (32 + line) * CACHE_LINE, 3);
    if (b.packed) PREFETCH(b.first, b.ld * PARTS * NUMBER_BYTES(&b), 2);
    next_block(&a);
    next_block(&b);
  }
  for (int k = 0; k < depth % BLOCK_K; ++k) multiply_step(acc, &a, &b, k, a_at_edge);
}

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

kernel __attribute__((reqd_work_group_size(GROUP_M, GROUP_N, 1)))
void gemm_reshaped(global const uchar* restrict a, global const uchar* restrict b,
                   RESULT_PARAMETERS IMAGE_PARAMETER) {
  const int m = args.m, n = args.n, k = args.k, split_depth = args.split_depth;
#if CACHE_K
  local realn all_kept[GROUP_N][GROUP_M][TILES_PER_ITEM_N * TILES_PER_ITEM_M * BLOCK_N * VECTORS];
#endif
  real staged[STAGES ? STAGED_DEPTH * STAGED_EXTENT : 1] __attribute__((aligned(64)));
  const int2 down = own_tiles(0, CEIL_DIV(m, BLOCK_M), TILES_PER_ITEM_M);
  const int2 across = own_tiles(1, CEIL_DIV(n, BLOCK_N), TILES_PER_ITEM_N);
  const uint splits = BATCHED ? CEIL_DIV((uint)k, split_depth) : 1, z = get_global_id(2);
  const int entry = BATCHED ? z / splits : 0, split = z - entry * splits;
  const int first_k = split * split_depth, last_k = first_k + min(split_depth, k - first_k);
  const int stretch = STAGES    ? STAGED_DEPTH
                      : CACHE_K ? CEIL_DIV(CACHE_K, BLOCK_K) * BLOCK_K
                                : split_depth;

  const Panel whole_a = whole_operand(true, a, START_OF(args.a, entry), args, staged);
  const Panel whole_b = whole_operand(false, b, START_OF(args.b, entry), args, staged);
  const Result result = RESULT_OF(entry, split);

  // A stretch of one panel of B stays in L1, and of all the work-item's A in L2. Where A's panels
  // are staged, the two change places.
  const bool stages_a = STAGES && IS_GATHERED(FORM_A);
  const int2 outer = stages_a ? down : across, inner = stages_a ? across : down;
  for (int from_k = first_k; from_k < last_k; from_k += stretch) {
    const int depth = min(stretch, last_k - from_k);
#if CACHE_K
    local realn* kept = all_kept[get_local_id(1)][get_local_id(0)];
#endif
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
        if (is_padded || panel_a.p_left >= BLOCK_M)
          multiply(acc, panel_a, panel_b, terms.y - terms.x, false AND_IMAGE);
        else
          multiply(acc, panel_a, panel_b, terms.y - terms.x, true AND_IMAGE);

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
)CL"});

}  // namespace clgemm::detail::kernels
