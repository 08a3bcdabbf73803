#pragma once

#include "../gemm/nvidia/wgmma.hpp"
#include "staging.hpp"

namespace clgemm::detail::kernels {

/// The product of `quantized_tiles` on Hopper's `wgmma`, for many columns of 16 bits. Two
/// warpgroups take turns: one multiplies while the other rounds its next weights to B's type, in
/// registers. k is whole steps of TILE_K, which is 64. TMA brings B to STAGES of a step, and A has
/// two of a chunk. MOST_ROWS is TILE_N, as B's columns are the instruction's N.
inline constexpr Source gemm_quantized_wgmma({&quantized_staging, &wgmma, &tma},
                                             {"kernels/quantized/wgmma.hpp", __LINE__, R"CL(
#define STEPS_IN_CHUNK (CHUNK / TILE_K)
#define STAGE_A (TILE_M * PITCH_A)
#define STAGE_B (TILE_N * 8)
#define LOCAL_VECTORS MAX(STAGES * STAGE_B + 2 * STAGE_A, SUMS / 4)

// Starts acc += the fragment, in two pairs of words, times 16 terms of the staged B.
#define WGMMA_FROM_REGISTERS(cols, acc, fragment, tile)                           \
  {                                                                               \
    ulong of_b = tile, low = as_ulong(fragment.lo), high = as_ulong(fragment.hi); \
    ASM("//@@{ .reg .b32 a<4>; mov.b64 {a0, a1}, %1; mov.b64 {a2, a3}, %2; "      \
        "wgmma.mma_async.sync.aligned.m64n" #cols PTX_DEPTH PTX_ACC PTX_INPUTS    \
        " {" REGISTERS_##cols "}, {a0, a1, a2, a3}, %0, 1, 1, 1, 0; }\n"          \
        : "+l"(of_b), "+l"(low), "+l"(high), ACC_OF_##cols(acc));                 \
  }
#define START_PRODUCT(cols, acc, fragment, tile) WGMMA_FROM_REGISTERS(cols, acc, fragment, tile)

INLINE uint input_pair(float2 x) { return rounded_pair(INPUT, x.x, x.y); }

// A work-item's share of a step: two groups of two rows.
typedef struct {
  Codes codes[2][2][2];
  float scales[2][2][2], mins[2][2];
} Share;

// Of that step within the chunk.
INLINE void load_share(Share* x, local const uint4* stages, Lines a, uint row, uint chunk,
                       int part) {
  UNROLLED(i, 2) UNROLLED(side, 2) {
    const int group = 2 * part + i;
    const Bytes line = staged_row(stages + chunk % 2 * STAGE_A, a, row + 8 * side, chunk);
    load_slice(x->codes[i][side], x->scales[i][side], &x->mins[i][side], line, group,
               lane() % 4 * 2);
  }
}

// For one half of a group.
INLINE uint4 fragment_of(const Share* x, int i, int h) {
  float4 rows[2];
  UNROLLED(side, 2)
    rows[side] = weights_of(x->codes[i][side][h], x->scales[i][side][h], x->mins[i][side]);
  return (uint4)(input_pair(rows[0].lo), input_pair(rows[1].lo), input_pair(rows[0].hi),
                 input_pair(rows[1].hi));
}

// Unlike `barrier`, the two warpgroups may reach it from different places.
INLINE void change_turns(void) { ASM("barrier.sync 1;" ::: "memory"); }

// Each warp takes a column at a time, and each work-item four adjacent rows of it.
INLINE void finish_in_vectors(const Result* result, local const float* sums, int first_row,
                              int first_col, int m) {
  barrier(CLK_LOCAL_MEM_FENCE);
  const int row = first_row + 4 * lane(), cols = row < m ? min(result->end - first_col, TILE_N) : 0;
  UNROLL_BY(4)
  for (int j = warp(); j < cols; j += GROUP_SIZE / 32) {
    global output* const at = result_at(result, row, first_col + j);
    float x[4];
    read_local(x, &SUM_AT(4 * lane(), j, 0), 4, 4);
    UNROLLED(i, 4) x[i] = scaled(result, x[i]);
    if (result->beta != 0) UNROLLED(i, 4) x[i] += old_share(result, row + i, first_col + j, at + i);
    UNROLLED(i, 4) x[i] = finished(result, row + i, first_col + j, x[i]);
    UNROLLED(i, 2) ((global output_pair*)at)[i] = pair_of(x[2 * i], x[2 * i + 1]);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
}

// Each work-group has a tensor map in scratch.
GROUP_KERNEL void gemm_quantized_wgmma(QUANTIZED_PARAMETERS, global uchar* scratch) {
  ASM("exit; // until retargeted\n");
  local uint4 stages_b[LOCAL_VECTORS] __attribute__((aligned(1024)));
  local ulong mbarriers[STAGES];
  local uint4* const stages_a = stages_b + STAGES * STAGE_B;
  OPEN_TILE
  const uint own_row = warp() * 16 + quad(), steps = args.k / TILE_K;
  const Lines rows = rows_from(a, first_row, args);
  const uint number = get_group_id(1) * get_num_groups(0) + get_group_id(0);
  const ulong map = (ulong)scratch + number * (ulong)MAP_BYTES;
  if (result.start >= result.end) return;
  if (warp() == 0)
    MAKE_TENSOR_MAP(map, stages_b, b, MAP_OF_BYTES(2), 2, args.k, args.n, args.b.ld,
                    TILE_K, TILE_N);
  if (get_local_id(0) == 0) tensor_map_acquire(map);
  if (get_local_id(0) < STAGES) mbarrier_init(shared_address(mbarriers + get_local_id(0)), 1);

  uint done = 0;  // the steps of earlier columns, after which the ring goes on
#define STAGE_OF(step) shared_address(stages_b + (done + (step)) % STAGES * STAGE_B)
#define MBARRIER_OF(step) shared_address(mbarriers + (done + (step)) % STAGES)
#define START_LOAD(step)                                                       \
  if (get_local_id(0) == 0 && (step) < steps) {                                \
    mbarrier_expect_tx(MBARRIER_OF(step), 16 * STAGE_B);                       \
    tma_load(STAGE_OF(step), map, 0, (step) * TILE_K, col, MBARRIER_OF(step)); \
  }

  EACH_TURN(col) {
    UNROLLED(chunk, 2) copy_weights(stages_a + chunk * STAGE_A, rows, chunk), cp_async_commit();
    fence_proxy_async();
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLLED(step, STAGES - 1) START_LOAD(step)
    float acc[TILE_N / 2];
    UNROLLED(i, TILE_N / 2) acc[i] = 0;
    fence_registers(acc);
    CP_ASYNC_WAIT(1);
    barrier(CLK_LOCAL_MEM_FENCE);

    Share share;
    load_share(&share, stages_a, rows, own_row, 0, 0);

    // The second warpgroup is half a step behind, so a stage is free a step after its own.
    if (warp() >= 4) change_turns();
    ROLLED for (uint chunk = 0; chunk * CHUNK < args.k; ++chunk) UNROLLED(part, STEPS_IN_CHUNK) {
      const uint step = chunk * STEPS_IN_CHUNK + part;
      if (GROUPS == 1 && step >= steps) break;
      uint4 fragments[4];
      UNROLLED(i, 4) fragments[i] = fragment_of(&share, i / 2, i % 2);
      mbarrier_wait(MBARRIER_OF(step), (done + step) / STAGES % 2);
      const ulong tile = wgmma_descriptor(STAGE_OF(step), true);
      change_turns();
      wgmma_fence();
      UNROLLED(i, 4) START_PRODUCT(TILE_N, acc, fragments[i], tile + 2 * i)
      wgmma_commit();
      if (part == 2) CP_ASYNC_WAIT(0);
      change_turns();

      load_share(&share, stages_a, rows, own_row, (step + 1) / STEPS_IN_CHUNK,
                 (part + 1) % STEPS_IN_CHUNK);
      START_LOAD(step + STAGES - 1)
      if (part == 3)
        copy_weights(stages_a + chunk % 2 * STAGE_A, rows, chunk + 2), cp_async_commit();
      WGMMA_WAIT(0);
    }
    if (warp() < 4) change_turns();
    fence_registers(acc);
    done += steps;

    CP_ASYNC_WAIT(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    local float* const sums = (local float*)stages_b;
    local float* const own = &SUM_AT(own_row, lane() % 4 * 2, 0);
    UNROLLED(i, TILE_N / 2) own[SUM_INDEX(i / 2 % 2 * 8, i / 4 * 8 + i % 2, 0)] = acc[i];
    if (result.row_stride == 1 && PLANES_C != DIMENSION_ROWS && args.m % 4 == 0 &&
        has_aligned_vectors(&result, result.first, 2))
      finish_in_vectors(&result, sums, first_row, col, args.m);
    else
      finish_tile(&result, sums, first_row, col, args.m);
  }
}
)CL"});

}  // namespace clgemm::detail::kernels
