#pragma once

#include "../common/dot_product.hpp"
#include "scheduler.hpp"
#include "stores.hpp"
#include "tile_sums.hpp"

namespace clgemm::detail::kernels {

/// A work-item's rows come in vectors, interleaved with those of the others. So do its columns.
inline constexpr Source direct_layout({}, {"kernels/gemm/direct.hpp", __LINE__, R"CL(
#define WORK_M (TILE_M / GROUP_M)
#define WORK_N (TILE_N / GROUP_N)
#define VECTOR_M (MOVE_WIDTH(WORK_M * PARTS) / PARTS)
#define VECTOR_N (MOVE_WIDTH(WORK_N * PARTS) / PARTS)
#define OWN_ROW(i) ((i) / VECTOR_M * VECTOR_M * GROUP_M + (i) % VECTOR_M)
#define OWN_COL(j) ((j) / VECTOR_N * VECTOR_N * GROUP_N + (j) % VECTOR_N)
)CL"});

/// The main loop through local memory. Needs GemmDirect's fields, GROUP_SIZE, LOCAL_ELEMENTS,
/// PEELS, MASKS_TAPS, either kind of staging, and for each operand K_FAST, ALIGNED, ACROSS and
/// STACK (see TileLayout).
inline constexpr Source gemm_direct({&direct_layout, &gemm_stores, &gemm_scheduler, &tile_sums},
                                    {"kernels/gemm/direct.hpp", __LINE__, R"CL(
#define STEPS (TILE_K / GROUP_K)
#define PITCH_A (TILE_M + PAD_A)
#define PITCH_B (TILE_N + PAD_B)

// Work-items along k write to the same bank of local memory, so only four of them are consecutive.
#define NEAR(X) (K_FAST_##X && ACROSS_##X % 4 == 0 ? 4 : ACROSS_##X)

// A sub-group that lies along m has its columns in common. Each of its work-items then reads only
// a share of them, and Intel's instructions take an operand from any lane at no cost.
#if SUB_GROUP > 0 && GROUP_M % MAX(SUB_GROUP, 1) == 0
#define BROADCASTS 1
#define HELD_N CEIL_DIV(WORK_N, SUB_GROUP)
#else
#define HELD_N WORK_N
#endif

typedef struct {
  real a[WORK_M * PARTS], b[HELD_N * PARTS];
} Fragment;

// This work-item's first row and column within the tile.
INLINE int2 work_item_origin(void) {
  const uint local_id = get_local_id(0) % (GROUP_M * GROUP_N);
#if GROUP_M % 8 == 0 && GROUP_N % 4 == 0 && !BROADCASTS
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
#if BROADCASTS
  UNROLLED(j, HELD_N) {
    const uint col = (j * SUB_GROUP + get_sub_group_local_id()) % WORK_N;
    read_local(to->b + j * PARTS, b + (step * PITCH_B + OWN_COL(col)) * PARTS, PARTS, PARTS);
  }
#else
  UNROLLED(j, WORK_N / VECTOR_N)
    read_local(to->b + j * VECTOR_N * PARTS, b + (step * PITCH_B + OWN_COL(j * VECTOR_N)) * PARTS,
               VECTOR_N * PARTS, MOVE_WIDTH((VECTOR_N | PITCH_B) * PARTS));
#endif
}

INLINE real number_of_b(const Fragment* x, int j, int part) {
#if BROADCASTS
  return sub_group_broadcast(x->b[j / SUB_GROUP * PARTS + part], j % SUB_GROUP);
#else
  return x->b[j * PARTS + part];
#endif
}

// It goes down one column and up the next, so that each product shares a factor with the last.
INLINE void multiply(Accumulators acc, const Fragment* x) {
  UNROLLED(j, WORK_N) {
    real b[PARTS];
    UNROLLED(part, PARTS) b[part] = number_of_b(x, j, part);
    UNROLLED(turn, WORK_M) {
      const int i = j % 2 == 0 ? turn : WORK_M - 1 - turn;
      const real* a = x->a + i * PARTS;
      real* sum = acc[j] + i * PARTS;
#if DOT_PRODUCT
      *sum = dot4(*a, *b, *sum);
#else
      UNROLLED(part, PARTS) sum[part] = MULTIPLY_ADD(a[part], b[0], sum[part]);
#endif
#if PARTS == 2
      sum[0] = MULTIPLY_ADD(-a[1], b[1], sum[0]);
      sum[1] = MULTIPLY_ADD(a[0], b[1], sum[1]);
#endif
    }
  }
}

#if ZERO_POINTS
INLINE uint add_unit(uint sum, TileLayout t, local const void* tile, uint p, uint unit) {
  const uint x = ((local const uint*)tile)[unit * t.pitch + p];
  return DOT_PRODUCT ? add_four(sum, x) : sum + x;
}
#endif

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

// With REDOES, it does only the tiles that another kernel has marked in scratch.
#if REDOES
#define REDO_PARAMETER , global const uchar* scratch
#else
#define REDO_PARAMETER
#endif

// While one fragment is multiplied, the next is loaded from local memory and the next tile from
// global memory. Local memory is double-buffered, so one barrier a tile is enough.
KERNEL_OF(GROUP_SIZE)
void gemm_direct(global const input* restrict a, global const input_b* restrict b,
                 RESULT_PARAMETERS REDO_PARAMETER) {
#if REDOES
  const uint index = get_group_id(1) * get_num_groups(0) + get_group_id(0);
  if (!scratch[args.scratch_offset - 1 - index]) return;
#endif
  local real memory[LOCAL_ELEMENTS * PARTS] __attribute__((aligned(16)));
  const int size_a = TILE_K * PITCH_A * PARTS, size_b = TILE_K * PITCH_B * PARTS;
  local real* const tiles_a = memory;
  local real* const tiles_b = memory + CEIL_DIV(2 * size_a, 4 * PARTS) * 4 * PARTS;

  const TileLayout layout_a = LAYOUT_OF(A, TILE_M, NEAR(A), PITCH_A);
  const TileLayout layout_b = LAYOUT_OF(B, TILE_N, NEAR(B), PITCH_B);
  const WorkTile work = work_tile_of(get_group_id(0), get_group_id(1), args AND_TABLE);
  const int2 tile = work.origin, own = work_item_origin();
  const int slice = GROUP_K == 1 ? 0 : (uint)get_local_id(0) / (GROUP_M * GROUP_N);
  local const real* const own_a = tiles_a + (slice * STEPS * PITCH_A + own.x) * PARTS;
  local const real* const own_b = tiles_b + (slice * STEPS * PITCH_B + own.y) * PARTS;

  Stream stream_a = STREAM_OF(layout_a, a, args.m, tile.x, work);
  Stream stream_b = STREAM_OF(layout_b, b, args.n, tile.y, work);
  Held held_a[HELD(SHARE_OF(A, TILE_M))], held_b[HELD(SHARE_OF(B, TILE_N))];
  Fragment fragment, next;
  Accumulators acc;
  UNROLLED(j, WORK_N) UNROLLED(i, WORK_M * PARTS) acc[j][i] = 0;
  TileSums sums;
  clear_sums(&sums);

  int k_left = work.depth, side = 0;
  fetch(layout_a, held_a, &stream_a, k_left, true);
  fetch(layout_b, held_b, &stream_b, k_left, true);
  stage(layout_a, tiles_a, held_a, args.a_sign);
  stage(layout_b, tiles_b, held_b, args.b_sign);
  barrier(CLK_LOCAL_MEM_FENCE);
  read_fragment(&next, own_a, own_b, 0);

  // With PEELS, whole tiles have a loop of their own, which is free of the edges' branches.
  const bool is_inner = are_whole(&stream_a, &stream_b);
  const bool needs_checks =
      (!IS_GATHERED(FORM_A) && !(stream_a.is_aligned && stream_a.p_left >= TILE_M)) ||
      (!IS_GATHERED(FORM_B) && !(stream_b.is_aligned && stream_b.p_left >= TILE_N));
  const int least_k = needs_checks ? INT_MAX : TILE_DEPTH;
#define FETCH(are_patches, checked)                                                        \
  if (IS_GATHERED(FORM_A) == are_patches) fetch(layout_a, held_a, &stream_a, k_left, checked); \
  if (IS_GATHERED(FORM_B) == are_patches) fetch(layout_b, held_b, &stream_b, k_left, checked);
  UNROLLED(loop, PEELS + 1) {
    const bool checked = loop == PEELS;
    if (!checked && !(is_inner && k_left >= 2 * TILE_DEPTH)) continue;
    do {
      k_left -= TILE_DEPTH;
      add_tile_sums(&sums, layout_a, tiles_a + side * size_a, layout_b, tiles_b + side * size_b,
                    TILE_K);
      FETCH(true, true)
      if (!PEELS && k_left >= least_k) {
        stream_a.is_aligned = stream_b.is_aligned = true;  // as the compiler cannot tell
        FETCH(false, false)
      } else {
        FETCH(false, checked)
      }
      UNROLL_BY(UNROLL_K)
      for (int step = 1; step < STEPS; ++step) {
        fragment = next;
        read_fragment(&next, own_a + side * size_a, own_b + side * size_b, step);
        multiply(acc, &fragment);
        END_OF_STEP;
      }
      side ^= 1;
      stage(layout_a, tiles_a + side * size_a, held_a, args.a_sign);
      stage(layout_b, tiles_b + side * size_b, held_b, args.b_sign);
      barrier(CLK_LOCAL_MEM_FENCE);
      fragment = next;
      read_fragment(&next, own_a + side * size_a, own_b + side * size_b, 0);
      multiply(acc, &fragment);
    } while (checked ? k_left > 0 : k_left >= 2 * TILE_DEPTH);
  }

  const Result result = RESULT_OF(work.entry, work.split);
  const int2 room = (int2)(args.m, args.n) - tile;
#if ZERO_POINTS
  const uint fillers = share_tile_sums(memory, &sums, &result, args, tile, work.depth);
  if (slice == 0) UNROLLED(j, WORK_N) UNROLLED(i, WORK_M)
    acc[j][i] -= fillers + zero_point_terms(memory, own + (int2)(OWN_ROW(i), OWN_COL(j)));
#endif
#if GROUP_K == 1
  store_acc(&result, acc, tile + own, room - own);
#else
  store_sliced_k(&result, acc, memory, slice, own, tile, room);
#endif
}
)CL"});

}  // namespace clgemm::detail::kernels
