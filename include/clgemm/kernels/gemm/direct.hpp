#pragma once

#include "epilogue.hpp"
#include "loads.hpp"
#include "scheduler.hpp"

namespace clgemm::detail::kernels {

/// The main loop through local memory. Needs GemmDirect's fields, GROUP_SIZE, LOCAL_ELEMENTS, and
/// for each operand K_FAST, ALIGNED and ACROSS (see TileLayout). C is column-major.
inline constexpr Source gemm_direct({&gemm_result, &gemm_scheduler, &gemm_staging},
                                    {"kernels/gemm/direct.hpp", __LINE__, R"CL(
#define WORK_M (TILE_M / GROUP_M)
#define WORK_N (TILE_N / GROUP_N)
#define STEPS (TILE_K / GROUP_K)
#define PITCH_A (TILE_M + PAD_A)
#define PITCH_B (TILE_N + PAD_B)

// A work-item's rows come in vectors, interleaved with those of the others. So do its columns.
#define VECTOR_M (MOVE_WIDTH(WORK_M * PARTS) / PARTS)
#define VECTOR_N (MOVE_WIDTH(WORK_N * PARTS) / PARTS)
#define OWN_ROW(i) ((i) / VECTOR_M * VECTOR_M * GROUP_M + (i) % VECTOR_M)
#define OWN_COL(j) ((j) / VECTOR_N * VECTOR_N * GROUP_N + (j) % VECTOR_N)

#define SHAPE_A TILE_LINES(TILE_M, K_FAST_A), TILE_LENGTH(TILE_M, K_FAST_A), ACROSS_A, VECTOR_A
#define SHAPE_B TILE_LINES(TILE_N, K_FAST_B), TILE_LENGTH(TILE_N, K_FAST_B), ACROSS_B, VECTOR_B
#define HELD(shape) ROUNDS(shape)

typedef struct {
  real a[WORK_M * PARTS], b[WORK_N * PARTS];
} Fragment;

typedef real Accumulators[WORK_N][WORK_M * PARTS];

// This work-item's first row and column within the tile.
INLINE int2 work_item_origin(void) {
  const uint local_id = get_local_id(0) % (GROUP_M * GROUP_N);
#if GROUP_M % 8 == 0 && GROUP_N % 4 == 0
  // Each warp covers 8 x 4, in the order that has the fewest bank conflicts.
  const uint warp = local_id / 32, lane = local_id % 32;
  return (int2)((warp % (GROUP_M / 8) * 8 + lane / 2 % 8) * VECTOR_M,
                (warp / (GROUP_M / 8) * 4 + lane / 16 * 2 + lane % 2) * VECTOR_N);
#else
  return (int2)(local_id % GROUP_M * VECTOR_M, local_id / GROUP_M * VECTOR_N);
#endif
}

INLINE void read_fragment(Fragment* to, local const real* a, local const real* b, int step) {
  UNROLLED(i, WORK_M / VECTOR_M)
    read_local(to->a + i * VECTOR_M * PARTS, a + (step * PITCH_A + OWN_ROW(i * VECTOR_M)) * PARTS,
               VECTOR_M * PARTS, MOVE_WIDTH((VECTOR_M | PITCH_A) * PARTS));
  UNROLLED(j, WORK_N / VECTOR_N)
    read_local(to->b + j * VECTOR_N * PARTS, b + (step * PITCH_B + OWN_COL(j * VECTOR_N)) * PARTS,
               VECTOR_N * PARTS, MOVE_WIDTH((VECTOR_N | PITCH_B) * PARTS));
}

INLINE void multiply(Accumulators acc, const Fragment* x) {
  UNROLLED(j, WORK_N) UNROLLED(i, WORK_M) {
    const real *a = x->a + i * PARTS, *b = x->b + j * PARTS;
    real* sum = acc[j] + i * PARTS;
    UNROLLED(part, PARTS) sum[part] = MULTIPLY_ADD(a[part], b[0], sum[part]);
#if PARTS == 2
    sum[0] = MULTIPLY_ADD(-a[1], b[1], sum[0]);
    sum[1] = MULTIPLY_ADD(a[0], b[1], sum[1]);
#endif
  }
}

// Below, `own` is the work-item's first result, and `room` the distance from there to C's edges.

INLINE global output* own_at(const Result* result, int2 own, int row, int col) {
  return unpadded_at(result, own.x, own.y) + (col * result->col_stride + row) * PARTS +
         gap_in(result, own.x + row, own.y + col);
}

// The epilogue takes a few accumulators at a time, as they are stored. Taking them all first needs
// so many registers that the main loop slows.

#define ROW_WITHIN(i, rows) ((OWN_ROW(i) < (rows)) * OWN_ROW(i))
#define STORES_VECTORS (!OUTPUT_IS_NARROW && PARTS == 1)

#if STORES_VECTORS
INLINE void finish_vector(const Result* result, const real* acc, int2 own, int row, int col) {
  global real* at = own_at(result, own, row, col);
  const int2 first = own + (int2)(row, col);
  real x[VECTOR_M], old[VECTOR_M];
  UNROLLED(e, VECTOR_M) x[e] = scaled(result, acc[e]);
  if (result->beta != 0) {
#if HAS_ADDEND
    UNROLLED(e, VECTOR_M) old[e] = addend_at(&result->epilogue, first.x + e, first.y);
#else
    READ_VECTORS(global, REAL, old, at, VECTOR_M, VECTOR_M)
#endif
    UNROLLED(e, VECTOR_M) x[e] += result->beta * old[e];
  }
  UNROLLED(e, VECTOR_M) x[e] = finished(result, first.x + e, first.y, x[e]);
  WRITE_VECTORS(global, REAL, at, x, VECTOR_M, VECTOR_M)
}
#endif

INLINE void store_acc(const Result* result, Accumulators acc, int2 own, int2 room) {
  if (room.x <= 0 || room.y <= 0) return;
#if STORES_VECTORS
  const int2 extent = (int2)(OWN_ROW(WORK_M - 1) + 1, OWN_COL(WORK_N - 1) + 1);
  if (room.x >= extent.x && room.y >= extent.y && is_inside(result, own, extent) &&
      has_aligned_vectors(result, unpadded_at(result, own.x, own.y), VECTOR_M)) {
    UNROLLED(j, WORK_N) UNROLLED(i, WORK_M / VECTOR_M)
      finish_vector(result, acc[j] + i * VECTOR_M, own, OWN_ROW(i * VECTOR_M), OWN_COL(j));
    return;
  }
#endif
  UNROLLED(j, WORK_N) {
    if (OWN_COL(j) >= room.y) return;
    const int col = own.y + OWN_COL(j);
    value x[WORK_M];
    UNROLLED(i, WORK_M) x[i] = scaled(result, value_at(acc[j] + i * PARTS));
    // All loads come first, so that they overlap. A row past the edge reads the work-item's first.
    if (!is_zero(result->beta)) UNROLLED(i, WORK_M) {
      const int row = ROW_WITHIN(i, room.x);
      x[i] += old_share(result, own.x + row, col, own_at(result, own, row, OWN_COL(j)));
    }
    UNROLLED(i, WORK_M) x[i] = finished(result, own.x + ROW_WITHIN(i, room.x), col, x[i]);
    UNROLLED(i, WORK_M) if (OWN_ROW(i) < room.x)
      store_result(result, own.x + OWN_ROW(i), col, own_at(result, own, OWN_ROW(i), OWN_COL(j)),
                   x[i]);
  }
}

// Sliced-K: the slices meet in local memory, and all work-items share the adding and storing.
INLINE void store_sliced_k(const Result* result, Accumulators acc, local real* memory, int slice,
                           int2 own, int2 tile, int2 room) {
  barrier(CLK_LOCAL_MEM_FENCE);
  local real* first = memory + ((slice * TILE_N + own.y) * TILE_M + own.x) * PARTS;
  UNROLLED(j, WORK_N) UNROLLED(i, WORK_M / VECTOR_M)
    write_local(first + (OWN_COL(j) * TILE_M + OWN_ROW(i * VECTOR_M)) * PARTS,
                acc[j] + i * VECTOR_M * PARTS, VECTOR_M * PARTS, VECTOR_M * PARTS);
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int index = get_local_id(0); index < TILE_M * TILE_N; index += GROUP_SIZE) {
    const int row = index % TILE_M, col = index / TILE_M;
    if (row >= room.x || col >= room.y) continue;
    value sum = 0;
    UNROLLED(from, GROUP_K) sum += ((local const value*)memory)[from * TILE_M * TILE_N + index];
    finish(result, tile.x + row, tile.y + col, sum);
  }
}

// While one fragment is multiplied, the next is loaded from local memory and the next tile from
// global memory. Local memory is double-buffered, so one barrier a tile is enough.
KERNEL_OF(GROUP_SIZE)
void gemm_direct(global const input* restrict a, global const input_b* restrict b,
                 RESULT_PARAMETERS) {
  local real memory[LOCAL_ELEMENTS * PARTS] __attribute__((aligned(16)));
  const int size_a = TILE_K * PITCH_A * PARTS, size_b = TILE_K * PITCH_B * PARTS;
  local real* const tiles_a = memory;
  local real* const tiles_b = memory + CEIL_DIV(2 * size_a, 4 * PARTS) * 4 * PARTS;

  const TileLayout layout_a = {SHAPE_A, NEAR(ACROSS_A, K_FAST_A), PITCH_A, K_FAST_A, ALIGNED_A,
                               FORM_A};
  const TileLayout layout_b = {SHAPE_B, NEAR(ACROSS_B, K_FAST_B), PITCH_B, K_FAST_B, ALIGNED_B,
                               FORM_B};
  const WorkTile work = work_tile_of(get_group_id(0), get_group_id(1), args);
  const int2 tile = work.origin, own = work_item_origin();
  const int slice = GROUP_K == 1 ? 0 : (uint)get_local_id(0) / (GROUP_M * GROUP_N);
  local const real* const own_a = tiles_a + (slice * STEPS * PITCH_A + own.x) * PARTS;
  local const real* const own_b = tiles_b + (slice * STEPS * PITCH_B + own.y) * PARTS;

  Stream stream_a = STREAM_OF(layout_a, a, args.m, tile.x, work);
  Stream stream_b = STREAM_OF(layout_b, b, args.n, tile.y, work);
  raw held_a[HELD(SHAPE_A) * VECTOR_A * PARTS], held_b[HELD(SHAPE_B) * VECTOR_B * PARTS];
  Fragment fragment, next;
  Accumulators acc;
  UNROLLED(j, WORK_N) UNROLLED(i, WORK_M * PARTS) acc[j][i] = 0;

  int k_left = work.depth, side = 0;
  fetch(layout_a, held_a, &stream_a, k_left);
  fetch(layout_b, held_b, &stream_b, k_left);
  stage(layout_a, tiles_a, held_a, args.a_sign);
  stage(layout_b, tiles_b, held_b, args.b_sign);
  barrier(CLK_LOCAL_MEM_FENCE);
  read_fragment(&next, own_a, own_b, 0);

  do {
    k_left -= TILE_K;
    fetch(layout_a, held_a, &stream_a, k_left);
    fetch(layout_b, held_b, &stream_b, k_left);
    UNROLL_BY(UNROLL_K)
    for (int step = 1; step < STEPS; ++step) {
      fragment = next;
      read_fragment(&next, own_a + side * size_a, own_b + side * size_b, step);
      multiply(acc, &fragment);
    }
    side ^= 1;
    stage(layout_a, tiles_a + side * size_a, held_a, args.a_sign);
    stage(layout_b, tiles_b + side * size_b, held_b, args.b_sign);
    barrier(CLK_LOCAL_MEM_FENCE);
    fragment = next;
    read_fragment(&next, own_a + side * size_a, own_b + side * size_b, 0);
    multiply(acc, &fragment);
  } while (k_left > 0);

  const Result result = RESULT_OF(work.entry, work.split);
  const int2 room = (int2)(args.m, args.n) - tile;
#if GROUP_K == 1
  store_acc(&result, acc, tile + own, room - own);
#else
  store_sliced_k(&result, acc, memory, slice, own, tile, room);
#endif
}
)CL"});

}  // namespace clgemm::detail::kernels
