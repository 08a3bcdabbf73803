#pragma once

namespace clgemm::detail::kernels {

/// The reshaped main loop. Needs GemmReshaped's fields, LANES, ITEM_TILES_M and ITEM_TILES_N, and
/// for each operand that is not packed, K_FAST and MIRRORED: whether it stores a triangle.
inline constexpr const char* gemm_reshaped = R"CL(
#define VECTORS (BLOCK_M * PARTS / LANES)

// A complex B has its real and imaginary parts summed apart, as if it had twice the columns. The
// loop is then the real one, and conjugation is a matter of signs at the end.
typedef lanes Sums[BLOCK_N * PARTS][VECTORS];

#define PREFETCHES (CACHE_K && (RESHAPE_A || STAGES))
#define CACHE_LINE 64
#define LINES_OF(elements) CEIL_DIV((elements) * PARTS * (int)sizeof(real), CACHE_LINE)

INLINE void multiply_step(Sums sums, const Panel* a, const Panel* b, int k, bool a_at_edge) {
  lanes column[VECTORS];
  UNROLLED(i, VECTORS) column[i] = read_lanes(a, i * LANES, k, a_at_edge);
  UNROLLED(j, BLOCK_N * PARTS) {
    const lanes factor = read_number(b, j, k, true);
    UNROLLED(i, VECTORS) sums[j][i] = MULTIPLY_ADD(column[i], factor, sums[j][i]);
  }
}

INLINE void multiply(Sums sums, Panel a, Panel b, int depth, bool a_at_edge) {
  UNROLL_BY(UNROLL_K)
  for (int block = 0; block < depth / BLOCK_K; ++block) {
    UNROLLED(k, BLOCK_K) multiply_step(sums, &a, &b, k, a_at_edge);
    // The A that follows shortly, and the B of the next column of tiles.
    UNROLLED(line, LINES_OF(BLOCK_M * BLOCK_K))
      if (a.packed) PREFETCH(a.first, (32 + line) * CACHE_LINE, 3);
    if (b.packed) PREFETCH(b.first, b.ld * PARTS * NUMBER_BYTES(&b), 2);
    next_block(&a);
    next_block(&b);
  }
  for (int k = 0; k < depth % BLOCK_K; ++k) multiply_step(sums, &a, &b, k, a_at_edge);
}

// Vector i of the tile's column j. The signs are those of the operands' imaginary parts.
INLINE lanes product(Sums sums, int i, int j, real a_sign, real b_sign) {
#if PARTS == 2
  return complex_lanes(1, a_sign) * sums[2 * j][i] +
         complex_lanes(-a_sign * b_sign, b_sign) * swap_parts(sums[2 * j + 1][i]);
#else
  return sums[j][i];
#endif
}

// Stores all but the first `skipped` rows. `room` is the distance from (row, col) to C's edges.
INLINE void store_tile(const Result* result, lanes tile[BLOCK_N][VECTORS], int row, int col,
                       int skipped, int2 room) {
  const bool is_whole = skipped == 0 && room.x >= BLOCK_M && room.y >= BLOCK_N &&
                        result->row_stride == 1 &&
                        gap_in(result, row, col) == gap_in(result, row + BLOCK_M - 1, col) &&
                        is_inside(result, (int2)(row, col), (int2)(BLOCK_M, BLOCK_N));
#if IS_PLAIN && !IS_NARROW(OUTPUT)
  if (is_whole) {
    UNROLLED(j, BLOCK_N) UNROLLED(i, VECTORS) {
      global real* at = result_at(result, row, col + j) + i * LANES;
      lanes x = times_lanes(result->alpha, tile[j][i]);
      if (!is_zero(result->beta)) x += times_lanes(result->beta, LOAD_LANES(at));
      STORE_LANES(at, x);
    }
    return;
  }
#endif
  real numbers[BLOCK_N][BLOCK_M * PARTS];
  UNROLLED(j, BLOCK_N) UNROLLED(i, VECTORS) STORE_LANES(numbers[j] + i * LANES, tile[j][i]);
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
}

// This item's even share of the tiles along one dimension, as (first, end).
INLINE int2 own_tiles(int dimension, int tiles, int most) {
  const long items = get_global_size(dimension);
  long item = get_global_id(dimension);
  // A CPU's thread takes many work-groups in a row, so a triangle's long and short sides alternate.
  if (MASKED && dimension == 1 && GROUP_N == 1)
    item = item % 2 == 0 ? item / 2 : items - 1 - item / 2;
  if (most == 1) return (int2)((int)item, min((int)item + 1, tiles));
  const int first = item * tiles / items, end = (item + 1) * tiles / items;
  return (int2)(first, min(end, first + most));  // which binds only in a part of the grid
}

kernel __attribute__((reqd_work_group_size(GROUP_M, GROUP_N, 1)))
void gemm_reshaped(global const uchar* restrict a, global const uchar* restrict b,
                   RESULT_PARAMETERS) {
  const int m = size.m, n = size.n, k = size.k, slice_depth = size.slice_depth;
#if CACHE_K
  local lanes all_kept[GROUP_N][GROUP_M][ITEM_TILES_N * ITEM_TILES_M * BLOCK_N * VECTORS];
#endif
  real staged[STAGES ? STAGED_DEPTH * STAGED_EXTENT : 1] __attribute__((aligned(64)));
  const int2 down = own_tiles(0, CEIL_DIV(m, BLOCK_M), ITEM_TILES_M);
  const int2 across = own_tiles(1, CEIL_DIV(n, BLOCK_N), ITEM_TILES_N);
  const uint slices = BATCH ? CEIL_DIV((uint)k, slice_depth) : 1, layer = get_global_id(2);
  const int member = BATCH ? layer / slices : 0, slice = layer - member * slices;
  const int first_k = slice * slice_depth, last_k = first_k + min(slice_depth, k - first_k);
  const int stretch = STAGES    ? STAGED_DEPTH
                      : CACHE_K ? CEIL_DIV(CACHE_K, BLOCK_K) * BLOCK_K
                                : slice_depth;

  const Triangle t = size.triangle;
  Panel whole_a = {{BLOCK_M, BLOCK_K, PANELS_A, INTERLEAVE_A, !TRANSPOSE_A},
                   ACCESS_A, RESHAPE_A, K_FAST_A, MIRRORED_A, a, size.a.ld, m,
                   {t.side, t.shift, t.sign}};
  Panel whole_b = {{BLOCK_N, BLOCK_K, PANELS_B, INTERLEAVE_B, TRANSPOSE_B},
                   ACCESS_B, RESHAPE_B, K_FAST_B, MIRRORED_B, b, size.b.ld, n,
                   {-t.side, -t.shift, t.sign}};
  open_panel(&whole_a, START_OF(size.a, member), size.a.planes, size.window, staged);
  open_panel(&whole_b, START_OF(size.b, member), size.b.planes, size.window, staged);
  const Result result = RESULT_OF(member, slice);

  // A stretch of one panel of B stays in the first cache, and of all the item's A in the second.
  // Where A's panels are staged, the two change places.
  const bool stages_a = STAGES && IS_GATHERED(ACCESS_A);
  const int2 outer = stages_a ? down : across, inner = stages_a ? across : down;
  for (int from_k = first_k; from_k < last_k; from_k += stretch) {
    const int depth = min(stretch, last_k - from_k);
#if CACHE_K
    local lanes* kept = all_kept[get_local_id(1)][get_local_id(0)];
#endif
    for (int held = outer.x; held < outer.y; ++held) {
      if (STAGES) stage(staged, stages_a ? &whole_a : &whole_b, held, from_k, depth);
      for (int passing = inner.x; passing < inner.y; ++passing) {
        const int tile_m = stages_a ? held : passing, tile_n = stages_a ? passing : held;
        // An unpacked A's last tile steps back to be whole, so that it too loads vectors.
        const bool is_padded = RESHAPE_A || stages_a;
        const int row = is_padded ? tile_m * BLOCK_M : clamp(m - BLOCK_M, 0, tile_m * BLOCK_M);
        if (is_outside(&result, (int2)(row, tile_n * BLOCK_N), (int2)(BLOCK_M, BLOCK_N))) continue;
        const int2 terms = nonzero_terms(size, (int2)(tile_m * BLOCK_M, tile_n * BLOCK_N),
                                         (int2)(from_k, from_k + depth));
        const Panel panel_a = panel_of(whole_a, row, terms.x);
        const Panel panel_b = panel_of(whole_b, tile_n * BLOCK_N, terms.x);
        if (from_k + depth == last_k) UNROLLED(j, BLOCK_N) UNROLLED(line, LINES_OF(BLOCK_M))
          PREFETCH(result_at(&result, row, tile_n * BLOCK_N + j), line * CACHE_LINE, 2);
        Sums sums;
        UNROLLED(j, BLOCK_N * PARTS) UNROLLED(i, VECTORS) sums[j][i] = 0;
        if (is_padded || panel_a.p_left >= BLOCK_M)
          multiply(sums, panel_a, panel_b, terms.y - terms.x, false);
        else
          multiply(sums, panel_a, panel_b, terms.y - terms.x, true);

        lanes tile[BLOCK_N][VECTORS];
        UNROLLED(j, BLOCK_N) UNROLLED(i, VECTORS)
          tile[j][i] = product(sums, i, j, size.a_sign, size.b_sign);
#if CACHE_K
        local lanes* const earlier = kept;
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
)CL";

}  // namespace clgemm::detail::kernels
