#pragma once

#include "staging.hpp"

namespace clgemm::detail::kernels {

/// How NVIDIA's `mma.sync` multiplies a group of weights. It takes their levels, which 16 bits hold
/// exactly, and its sums are scaled in float. Four work-items share every eighth row of a warp's
/// WORK_M, and every eighth column. Each of them takes a slice.
inline constexpr Source quantized_fragments({&quantized_staging},
                                            {"kernels/quantized/mma.hpp", __LINE__, R"CL(
// A float of B is exactly three pieces of bfloat16, and takes four of the instruction's columns.
#define SPLITS (INPUT == STORAGE_BINARY32)
#define PIECES (SPLITS ? 4 : 1)
#define BLOCKS_M (WORK_M / 16)
#define BLOCKS_N CEIL_DIV(TILE_N * PIECES, 8)

#if INPUT == STORAGE_BINARY16
#define FACTORS ".f16.f16"
#define COUNTS_ONES 0x64006400  // 1024
#define ONES 0x3C003C00
#else
#define FACTORS ".bf16.bf16"
#define COUNTS_ONES 0x43004300  // 128
#define ONES 0x3F803F80
#endif
#define SIGNS 0x80008000

typedef float4 Accumulators[BLOCKS_M][BLOCKS_N];

// The levels of two of the four codes. Under that exponent, a number's low bits count ones.
INLINE uint pair_of_levels(uint codes, int which) {
  uint pair = permuted(codes, in_register(COUNTS_ONES), 0x5150 + 0x202 * which);
  uint zero = (COUNTS_ONES + ZERO_POINT * 0x10001) | SIGNS;
#if INPUT == STORAGE_BINARY16
  __asm__("add.rn.f16x2 %0, %0, %1;" : "+r"(pair) : "r"(zero));
#else
  if (LARGEST_CODE > 127) {  // bfloat16 counts only seven bits, so the eighth moves the zero
    zero ^= pair & 0x00800080;
    pair &= ~0x00800080;
  }
  __asm__("fma.rn.bf16x2 %0, %0, %1, %2;" : "+r"(pair) : "r"(ONES), "r"(zero));
#endif
  return pair;
}

// Adds 16 x 8 sums of 16 terms. A work-item has two rows of two columns.
INLINE float4 mma(uint4 a, uint2 b, float4 c) {
  float x = c.x, y = c.y, z = c.z, w = c.w;
  __asm__("mma.sync.aligned.m16n8k16.row.col.f32" FACTORS ".f32 {%0, %1, %2, %3}, "
          "{%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
          : "+f"(x), "+f"(y), "+f"(z), "+f"(w)
          : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b.x), "r"(b.y));
  return (float4)(x, y, z, w);
}

INLINE float4 add_scaled(float4 acc, float4 sums, float upper, float lower) {
  return fma(sums, (float4)(upper, upper, lower, lower), acc);
}

// `rows` are this work-item's, and `cols` its elements in the first group.
INLINE void multiply_group(Accumulators acc, Bytes* rows, local const uint2** cols, int group) {
  uint2 x[BLOCKS_N][2];
  UNROLLED(j, BLOCKS_N) UNROLLED(h, 2) x[j][h] = cols[j][8 * group + 4 * h];
  UNROLLED(i, BLOCKS_M) {
    Codes codes[2][2];
    float scales[2][2], mins[2];
    UNROLLED(side, 2)
      load_slice(codes[side], scales[side], mins + side, rows[2 * i + side], group, lane() % 4 * 4);
    uint4 levels[2];
    UNROLLED(h, 2)
      levels[h] = (uint4)(pair_of_levels(codes[0][h], 0), pair_of_levels(codes[1][h], 0),
                          pair_of_levels(codes[0][h], 1), pair_of_levels(codes[1][h], 1));
    UNROLLED(j, BLOCKS_N) {
      float4 sums = mma(levels[0], x[j][0], 0);
#if HALVES_DIFFER
      acc[i][j] = add_scaled(acc[i][j], sums, scales[0][0], scales[1][0]);
      sums = 0;
#endif
      acc[i][j] = add_scaled(acc[i][j], mma(levels[1], x[j][1], sums), scales[0][1], scales[1][1]);
#if HAS_MIN
      const float4 of_b = mma(ONES, x[j][1], mma(ONES, x[j][0], 0));
      acc[i][j] = add_scaled(acc[i][j], of_b, -mins[0], -mins[1]);
#endif
    }
  }
}

// Each piece is the leading bits of what the earlier ones leave.
INLINE void split_floats(local uint2* pieces, int pitch, float4 x) {
  x += 0;  // which gives any NaN leading bits that say so
  UNROLLED(piece, 3) {
    const uint4 bits = as_uint4(x);
    pieces[piece * pitch] =
        (uint2)(permuted(bits.x, bits.y, 0x7632), permuted(bits.z, bits.w, 0x7632));
    x -= as_float4(bits & 0xFFFF0000);
  }
}

// Of a work-item's two columns and its neighbour's. An infinity's later pieces are NaN.
INLINE float sum_of_pieces(float first, float second) {
  float third = first;
  ASM("shfl.sync.bfly.b32 %0, %0, 1, 31, 0xffffffff;" : "+f"(third));
  return isfinite(first) ? first + (second + third) : first;
}

INLINE void leave_sums(local float* sums, Accumulators acc, uint first_row, uint slice) {
  UNROLLED(i, 2 * BLOCKS_M) UNROLLED(j, BLOCKS_N) {
    const uint row = first_row + 8 * i + quad(), col = 8 * j + lane() % 4 * 2;
    float2 pair = i % 2 == 0 ? acc[i / 2][j].lo : acc[i / 2][j].hi;
    if (SPLITS) pair.x = sum_of_pieces(pair.x, pair.y);
    if (col % PIECES == 0 && col / PIECES < TILE_N) SUM_AT(row, col / PIECES, slice) = pair.x;
    if (!SPLITS && col + 1 < TILE_N) SUM_AT(row, col + 1, slice) = pair.y;
  }
}
)CL"});

/// The product of `quantized_tiles` on those instructions, for a B with aligned lines along k. Both
/// operands pass through a ring of STAGES, each with a chunk of k.
inline constexpr Source gemm_quantized_mma({&quantized_fragments},
                                           {"kernels/quantized/mma.hpp", __LINE__, R"CL(
// Of 16 bytes. The pitch spreads a fragment's lines over the banks.
#define VECTORS_B (CHUNK * INPUT_BYTES / 16)
#define PITCH_FRAGMENTS (CHUNK / 8 + 2)
#define PITCH_B (SPLITS ? VECTORS_B : PITCH_FRAGMENTS)
#define STAGE (TILE_M * PITCH_A + TILE_N * PITCH_B)
#define ALL_PIECES (SPLITS ? 3 * TILE_N * PITCH_FRAGMENTS : 0)

INLINE void start_copies(local uint4* stages, Lines a, Lines b, uint chunk) {
  local uint4* const stage = stages + chunk % STAGES * STAGE;
  copy_weights(stage, a, chunk);
  copy_lines(stage + TILE_M * PITCH_A, b, chunk * VECTORS_B * 16, TILE_N, VECTORS_B, PITCH_B,
             false);
  cp_async_commit();
}

// Returns the lines of 16 bits that the fragments come from.
INLINE local const uint4* prepare_b(local const uint4* staged, local uint4* pieces) {
  if (!SPLITS) return staged;
  UNROLLED(round, CEIL_DIV(TILE_N * VECTORS_B, GROUP_SIZE)) {
    const uint index = round * GROUP_SIZE + (uint)get_local_id(0);
    local uint2* const line = (local uint2*)(pieces + index / VECTORS_B * 3 * PITCH_FRAGMENTS);
    if (TILE_N * VECTORS_B % GROUP_SIZE == 0 || index < TILE_N * VECTORS_B)
      split_floats(line + index % VECTORS_B, 2 * PITCH_FRAGMENTS, as_float4(staged[index]));
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  return pieces;
}

GROUP_KERNEL void gemm_quantized_mma(QUANTIZED_PARAMETERS) {
  local uint4 stages[MAX(STAGES * STAGE + ALL_PIECES, CEIL_DIV(SUMS, 4))];
  OPEN_TILE
  const uint slice = warp() % SLICED_K, own_row = warp() / SLICED_K * WORK_M;
  const Lines rows = rows_from(a, first_row, args);

  EACH_TURN(col) {
    const Lines cols = cols_from(b, col, result.end, args);
    UNROLLED(chunk, STAGES - 1) start_copies(stages, rows, cols, chunk);
    Accumulators acc;
    UNROLLED(i, BLOCKS_M) UNROLLED(j, BLOCKS_N) acc[i][j] = 0;

    ROLLED for (uint chunk = 0; chunk * CHUNK < args.k; ++chunk) {
      CP_ASYNC_WAIT(STAGES - 2);
      barrier(CLK_LOCAL_MEM_FENCE);
      start_copies(stages, rows, cols, chunk + STAGES - 1);

      local const uint4* const stage = stages + chunk % STAGES * STAGE;
      local const uint4* const lines =
          prepare_b(stage + TILE_M * PITCH_A, stages + STAGES * STAGE);
      Bytes own_rows[2 * BLOCKS_M];
      local const uint2* own_cols[BLOCKS_N];
      UNROLLED(i, 2 * BLOCKS_M)
        own_rows[i] = staged_row(stage, rows, own_row + 8 * i + quad(), chunk) +
                      slice * (CHUNK_BYTES / SLICED_K);
      UNROLLED(j, BLOCKS_N) {
        const uint own = (8 * j + quad()) % (TILE_N * PIECES);
        const uint line = SPLITS ? own / 4 * 3 + min(own % 4, 2u) : own;
        own_cols[j] =
            (local const uint2*)(lines + line * PITCH_FRAGMENTS) + slice * 64 + lane() % 4;
      }
      const int groups = args.k / 32 - 8 * (int)(chunk * SLICED_K + slice);
      if (groups >= 8)
        UNROLLED(group, 8) multiply_group(acc, own_rows, own_cols, group);
      else if (GROUPS == 1)
        ROLLED for (int group = 0; group < groups; ++group)
          multiply_group(acc, own_rows, own_cols, group);
    }

    CP_ASYNC_WAIT(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    leave_sums((local float*)stages, acc, own_row, slice);
    finish_tile(&result, (local float*)stages, first_row, col, args.m);
  }
}
)CL"});

}  // namespace clgemm::detail::kernels
