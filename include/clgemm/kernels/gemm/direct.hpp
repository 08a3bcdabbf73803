#pragma once

#include "epilogue.hpp"
#include "loads.hpp"
#include "scheduler.hpp"

namespace clgemm::detail::kernels {

/// The direct main loop. Needs GemmDirect's fields, GROUP_SIZE, LOCAL_ELEMENTS, and for each
/// operand K_FAST, ALIGNED and ACROSS (see Tiling). C is column-major.
inline constexpr Source gemm_direct({&gemm_result, &gemm_scheduler, &gemm_staging},
                                    {"kernels/gemm/direct.hpp", __LINE__, R"CL(
#define WORK_M (TILE_M / GROUP_M)
#define WORK_N (TILE_N / GROUP_N)
#define STEPS (TILE_K / GROUP_K)
#define PITCH_A (TILE_M + PAD_A)
#define PITCH_B (TILE_N + PAD_B)

// An item's rows come in runs that one move can read, and the items' runs alternate. So do columns.
#define RUN_M (MOVE_WIDTH(WORK_M * PARTS) / PARTS)
#define RUN_N (MOVE_WIDTH(WORK_N * PARTS) / PARTS)
#define OWN_ROW(i) ((i) / RUN_M * RUN_M * GROUP_M + (i) % RUN_M)
#define OWN_COL(j) ((j) / RUN_N * RUN_N * GROUP_N + (j) % RUN_N)

#define SHAPE_A TILE_LINES(TILE_M, K_FAST_A), TILE_LENGTH(TILE_M, K_FAST_A), ACROSS_A, VECTOR_A
#define SHAPE_B TILE_LINES(TILE_N, K_FAST_B), TILE_LENGTH(TILE_N, K_FAST_B), ACROSS_B, VECTOR_B
#define HELD(shape) ROUNDS(shape)

typedef struct {
  real a[WORK_M * PARTS], b[WORK_N * PARTS];
} Fragment;

typedef real Sums[WORK_N][WORK_M * PARTS];

// This item's first row and column within the tile.
INLINE int2 item_origin(void) {
  const uint item = get_local_id(0) % (GROUP_M * GROUP_N);
#if GROUP_M % 8 == 0 && GROUP_N % 4 == 0
  // Each 32 items form an 8 x 4 patch, in the order that reads local memory in the fewest turns.
  const uint patch = item / 32, lane = item % 32;
  return (int2)((patch % (GROUP_M / 8) * 8 + lane / 2 % 8) * RUN_M,
                (patch / (GROUP_M / 8) * 4 + lane / 16 * 2 + lane % 2) * RUN_N);
#else
  return (int2)(item % GROUP_M * RUN_M, item / GROUP_M * RUN_N);
#endif
}

INLINE void read_fragment(Fragment* to, local const real* a, local const real* b, int step) {
  UNROLLED(i, WORK_M / RUN_M)
    read_local(to->a + i * RUN_M * PARTS, a + (step * PITCH_A + OWN_ROW(i * RUN_M)) * PARTS,
               RUN_M * PARTS, MOVE_WIDTH((RUN_M | PITCH_A) * PARTS));
  UNROLLED(j, WORK_N / RUN_N)
    read_local(to->b + j * RUN_N * PARTS, b + (step * PITCH_B + OWN_COL(j * RUN_N)) * PARTS,
               RUN_N * PARTS, MOVE_WIDTH((RUN_N | PITCH_B) * PARTS));
}

INLINE void multiply(Sums sums, const Fragment* x) {
  UNROLLED(j, WORK_N) UNROLLED(i, WORK_M) {
    const real *a = x->a + i * PARTS, *b = x->b + j * PARTS;
    real* sum = sums[j] + i * PARTS;
    UNROLLED(part, PARTS) sum[part] = MULTIPLY_ADD(a[part], b[0], sum[part]);
#if PARTS == 2
    sum[0] = MULTIPLY_ADD(-a[1], b[1], sum[0]);
    sum[1] = MULTIPLY_ADD(a[0], b[1], sum[1]);
#endif
  }
}

// Below, `own` is the item's first result, and `room` the distance from there to C's edges.

INLINE global output* own_at(const Result* result, int2 own, int row, int col) {
  return unpadded_at(result, own.x, own.y) + (col * result->col_stride + row) * PARTS +
         gap_in(result, own.x + row, own.y + col);
}

// Sums are finished a few at a time, as they are stored. Finishing them all first takes so many
// registers that the main loop slows.

#define ROW_WITHIN(i, rows) ((OWN_ROW(i) < (rows)) * OWN_ROW(i))
#define STORES_RUNS (!IS_NARROW(OUTPUT) && PARTS == 1)

#if STORES_RUNS
INLINE void finish_run(const Result* result, const real* sums, int2 own, int row, int col) {
  global real* at = own_at(result, own, row, col);
  const int2 first = own + (int2)(row, col);
  real x[RUN_M], old[RUN_M];
  UNROLLED(e, RUN_M) x[e] = scaled(result, sums[e]);
  if (result->beta != 0) {
#if HAS_ADDEND
    UNROLLED(e, RUN_M) old[e] = addend_at(&result->epilogue, first.x + e, first.y);
#else
    READ_RUN(global, REAL, old, at, RUN_M, RUN_M)
#endif
    UNROLLED(e, RUN_M) x[e] += result->beta * old[e];
  }
  UNROLLED(e, RUN_M) x[e] = finished(result, first.x + e, first.y, x[e]);
  WRITE_RUN(global, REAL, at, x, RUN_M, RUN_M)
}
#endif

INLINE void store_sums(const Result* result, Sums sums, int2 own, int2 room) {
  if (room.x <= 0 || room.y <= 0) return;
#if STORES_RUNS
  const int2 extent = (int2)(OWN_ROW(WORK_M - 1) + 1, OWN_COL(WORK_N - 1) + 1);
  if (room.x >= extent.x && room.y >= extent.y && is_inside(result, own, extent) &&
      has_aligned_runs(result, unpadded_at(result, own.x, own.y), RUN_M)) {
    UNROLLED(j, WORK_N) UNROLLED(i, WORK_M / RUN_M)
      finish_run(result, sums[j] + i * RUN_M, own, OWN_ROW(i * RUN_M), OWN_COL(j));
    return;
  }
#endif
  UNROLLED(j, WORK_N) {
    if (OWN_COL(j) >= room.y) return;
    const int col = own.y + OWN_COL(j);
    value x[WORK_M];
    UNROLLED(i, WORK_M) x[i] = scaled(result, value_at(sums[j] + i * PARTS));
    // All loads come first, so that they overlap. A row past the edge reads the item's first.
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

// The layers' sums meet in local memory, and all items share the adding and storing.
INLINE void store_layers(const Result* result, Sums sums, local real* memory, int layer, int2 own,
                         int2 tile, int2 room) {
  barrier(CLK_LOCAL_MEM_FENCE);
  local real* first = memory + ((layer * TILE_N + own.y) * TILE_M + own.x) * PARTS;
  UNROLLED(j, WORK_N) UNROLLED(i, WORK_M / RUN_M)
    write_local(first + (OWN_COL(j) * TILE_M + OWN_ROW(i * RUN_M)) * PARTS,
                sums[j] + i * RUN_M * PARTS, RUN_M * PARTS, RUN_M * PARTS);
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int index = get_local_id(0); index < TILE_M * TILE_N; index += GROUP_SIZE) {
    const int row = index % TILE_M, col = index / TILE_M;
    if (row >= room.x || col >= room.y) continue;
    value sum = 0;
    UNROLLED(from, GROUP_K) sum += ((local const value*)memory)[from * TILE_M * TILE_N + index];
    finish(result, tile.x + row, tile.y + col, sum);
  }
}

// While one fragment is multiplied, the next travels from local memory and the next tile from
// global memory. Local memory holds two tiles of each operand, so one barrier a tile is enough.
KERNEL_OF(GROUP_SIZE)
void gemm_direct(global const input* restrict a, global const input* restrict b,
                 RESULT_PARAMETERS) {
  local real memory[LOCAL_ELEMENTS * PARTS] __attribute__((aligned(16)));
  const int size_a = TILE_K * PITCH_A * PARTS, size_b = TILE_K * PITCH_B * PARTS;
  local real* const tiles_a = memory;
  local real* const tiles_b = memory + CEIL_DIV(2 * size_a, 4 * PARTS) * 4 * PARTS;

  const Tiling tiling_a = {SHAPE_A, NEAR(ACROSS_A, K_FAST_A), PITCH_A, K_FAST_A, ALIGNED_A,
                           FORM_A};
  const Tiling tiling_b = {SHAPE_B, NEAR(ACROSS_B, K_FAST_B), PITCH_B, K_FAST_B, ALIGNED_B,
                           FORM_B};
  const Job job = job_of(get_group_id(0), get_group_id(1), size);
  const int2 tile = job.origin, own = item_origin();
  const int layer = GROUP_K == 1 ? 0 : (uint)get_local_id(0) / (GROUP_M * GROUP_N);
  local const real* const own_a = tiles_a + (layer * STEPS * PITCH_A + own.x) * PARTS;
  local const real* const own_b = tiles_b + (layer * STEPS * PITCH_B + own.y) * PARTS;

  Stream stream_a = STREAM_OF(tiling_a, a, size.m, tile.x, job);
  Stream stream_b = STREAM_OF(tiling_b, b, size.n, tile.y, job);
  input held_a[HELD(SHAPE_A) * VECTOR_A * PARTS], held_b[HELD(SHAPE_B) * VECTOR_B * PARTS];
  Fragment fragment, next;
  Sums sums;
  UNROLLED(j, WORK_N) UNROLLED(i, WORK_M * PARTS) sums[j][i] = 0;

  int k_left = job.depth, side = 0;
  fetch(tiling_a, held_a, &stream_a, k_left);
  fetch(tiling_b, held_b, &stream_b, k_left);
  stage(tiling_a, tiles_a, held_a, size.a_sign);
  stage(tiling_b, tiles_b, held_b, size.b_sign);
  barrier(CLK_LOCAL_MEM_FENCE);
  read_fragment(&next, own_a, own_b, 0);

  do {
    k_left -= TILE_K;
    fetch(tiling_a, held_a, &stream_a, k_left);
    fetch(tiling_b, held_b, &stream_b, k_left);
    UNROLL_BY(UNROLL_K)
    for (int step = 1; step < STEPS; ++step) {
      fragment = next;
      read_fragment(&next, own_a + side * size_a, own_b + side * size_b, step);
      multiply(sums, &fragment);
    }
    side ^= 1;
    stage(tiling_a, tiles_a + side * size_a, held_a, size.a_sign);
    stage(tiling_b, tiles_b + side * size_b, held_b, size.b_sign);
    barrier(CLK_LOCAL_MEM_FENCE);
    fragment = next;
    read_fragment(&next, own_a + side * size_a, own_b + side * size_b, 0);
    multiply(sums, &fragment);
  } while (k_left > 0);

  const Result result = RESULT_OF(job.member, job.slice);
  const int2 room = (int2)(size.m, size.n) - tile;
#if GROUP_K == 1
  store_sums(&result, sums, tile + own, room - own);
#else
  store_layers(&result, sums, memory, layer, own, tile, room);
#endif
}
)CL"});

}  // namespace clgemm::detail::kernels
