#pragma once

namespace clgemm::detail::kernels {

/// The reshaped main loop. Needs GemmReshaped's fields, LANES, ITEM_TILES_M and ITEM_TILES_N, and
/// for each operand that is not packed, K_FAST and MIRRORED: whether it stores a triangle.
inline constexpr const char* gemm_reshaped = R"CL(
#define VECTORS (BLOCK_M * PARTS / LANES)

// A complex B has its real and imaginary parts summed apart, as if it had twice the columns. The
// loop is then the real one, and conjugation is a matter of signs at the end.
typedef lanes Sums[BLOCK_N * PARTS][VECTORS];

#define PREFETCHES (CACHE_K && RESHAPE_A)
#define CACHE_LINE 64
#define LINES_OF(elements) CEIL_DIV((elements) * PARTS * (int)sizeof(real), CACHE_LINE)

// One register tile's share of an operand, packed or not, at some depth.
typedef struct {
  Layout layout;
  bool packed, k_fast, mirrored;
  global const real* blocks;
  global const input* elements;
  long ld;     // if packed, the pitch
  int p_left;  // from the first p to the operand's edge
  Triangle triangle;
} Panel;

// Narrows a whole operand down to the panel that starts at (p, k).
INLINE Panel panel_of(Panel x, int p, int k) {
  if (x.packed)
    x.blocks += block_start(x.layout, p / x.layout.extent, k, x.ld) * PARTS;
  else
    x.elements += (x.k_fast ? p * x.ld + k : k * x.ld + p) * PARTS;
  x.p_left -= p;
  x.triangle = triangle_from(x.triangle, p, k);
  return x;
}

INLINE void next_block(Panel* x) {
  if (x->packed)
    x->blocks += block_stride(x->layout) * PARTS;
  else
    x->elements += (x->k_fast ? 1 : x->ld) * BLOCK_K * PARTS;
  x->triangle = triangle_from(x->triangle, 0, BLOCK_K);
}

// Number `index` along p. Past the edge it repeats the last element, whose sums are never stored.
INLINE real read_number(const Panel* x, int index, int k, bool at_edge) {
  const int part = index % PARTS;
  if (x->packed) return x->blocks[within_block(x->layout, index / PARTS, k) * PARTS + part];
  const int p = at_edge ? min(index / PARTS, x->p_left - 1) : index / PARTS;
  if (x->mirrored) return mirrored_number(x->elements, x->ld, x->k_fast, x->triangle, p, k, part);
  return widen(x->elements[(x->k_fast ? p * x->ld + k : k * x->ld + p) * PARTS + part]);
}

INLINE lanes read_lanes(const Panel* x, int index, int k, bool at_edge) {
  if (x->packed && !x->layout.k_fast)
    return LOAD_LANES(x->blocks + within_block(x->layout, 0, k) * PARTS + index);
  if (!x->packed && !x->k_fast && !x->mirrored && !at_edge)
    return load_input_lanes(x->elements + k * x->ld * PARTS + index);
  real numbers[LANES];
  UNROLLED(lane, LANES) numbers[lane] = read_number(x, index + lane, k, at_edge);
  return LOAD_LANES(numbers);
}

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
    UNROLLED(line, LINES_OF(BLOCK_M * BLOCK_K)) PREFETCH(a.blocks, (32 + line) * CACHE_LINE, 3);
    if (b.packed) PREFETCH(b.blocks + b.ld * PARTS, 0, 2);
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
#if !IS_16_BIT(OUTPUT)
  if (skipped == 0 && room.x >= BLOCK_M && room.y >= BLOCK_N && result->row_stride == 1 &&
      is_inside(result, (int2)(row, col), (int2)(BLOCK_M, BLOCK_N))) {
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
  return (int2)((int)(item * tiles / items), (int)((item + 1) * tiles / items));
}

#define OPERAND(data, offset) \
  (global const real*)data + offset * PARTS, (global const input*)data + offset * PARTS

kernel __attribute__((reqd_work_group_size(GROUP_M, GROUP_N, 1)))
void gemm_reshaped(global const void* restrict a, global const void* restrict b,
                   RESULT_PARAMETERS) {
  const int m = size.m, n = size.n, k = size.k, slice_depth = size.slice_depth;
#if CACHE_K
  local lanes all_kept[GROUP_N][GROUP_M][ITEM_TILES_N * ITEM_TILES_M * BLOCK_N * VECTORS];
#endif
  const int2 down = own_tiles(0, CEIL_DIV(m, BLOCK_M), ITEM_TILES_M);
  const int2 across = own_tiles(1, CEIL_DIV(n, BLOCK_N), ITEM_TILES_N);
  const int slice = get_global_id(2), first_k = slice * slice_depth;
  const int last_k = first_k + min(slice_depth, k - first_k);
  const int stretch = CACHE_K ? CEIL_DIV(CACHE_K, BLOCK_K) * BLOCK_K : slice_depth;

  const Triangle t = size.triangle;
  const Panel whole_a = {{BLOCK_M, BLOCK_K, PANELS_A, INTERLEAVE_A, !TRANSPOSE_A},
                         RESHAPE_A, K_FAST_A, MIRRORED_A, OPERAND(a, size.a_offset), size.lda, m,
                         {t.side, t.shift, t.sign}};
  const Panel whole_b = {{BLOCK_N, BLOCK_K, PANELS_B, INTERLEAVE_B, TRANSPOSE_B},
                         RESHAPE_B, K_FAST_B, MIRRORED_B, OPERAND(b, size.b_offset), size.ldb, n,
                         {-t.side, -t.shift, t.sign}};
  const Result result = RESULT_OF_SLICE(slice);

  // A stretch of one panel of B stays in the first cache, and of all the item's A in the second.
  for (int from_k = first_k; from_k < last_k; from_k += stretch) {
    const int depth = min(stretch, last_k - from_k);
#if CACHE_K
    local lanes* kept = all_kept[get_local_id(1)][get_local_id(0)];
#endif
    for (int tile_n = across.x; tile_n < across.y; ++tile_n) {
      for (int tile_m = down.x; tile_m < down.y; ++tile_m) {
        // An unpacked A's last tile steps back to be whole, so that it too loads vectors.
        const int row = RESHAPE_A ? tile_m * BLOCK_M : clamp(m - BLOCK_M, 0, tile_m * BLOCK_M);
        if (is_outside(&result, (int2)(row, tile_n * BLOCK_N), (int2)(BLOCK_M, BLOCK_N))) continue;
        const Panel panel_a = panel_of(whole_a, row, from_k);
        const Panel panel_b = panel_of(whole_b, tile_n * BLOCK_N, from_k);
        if (from_k + depth == last_k) UNROLLED(j, BLOCK_N) UNROLLED(line, LINES_OF(BLOCK_M))
          PREFETCH(result_at(&result, row, tile_n * BLOCK_N + j), line * CACHE_LINE, 2);
        Sums sums;
        UNROLLED(j, BLOCK_N * PARTS) UNROLLED(i, VECTORS) sums[j][i] = 0;
        if (RESHAPE_A || panel_a.p_left >= BLOCK_M)
          multiply(sums, panel_a, panel_b, depth, false);
        else
          multiply(sums, panel_a, panel_b, depth, true);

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
