#pragma once

#include "scheduler.hpp"
#include "stores.hpp"
#include "tile_sums.hpp"

namespace clgemm::detail {

CLGEMM_DETAIL_SHARED_ENUM(MatrixInstruction, int, "INSTRUCTION_", wmma_gfx11, wmma_gfx12,
                          mfma_gfx908, mfma_gfx90a, mfma_gfx942, dpas_8, dpas_16);

namespace kernels {

/// AMD's and Intel's matrix instructions. A sub-group of LANES work-items multiplies a block of
/// BLOCK_M x BLOCK_N over STEP_WORDS of k. The instruction's columns are C's rows, so that
/// neighbouring lanes store neighbouring results: a lane has row lane % BLOCK_M, and SUMS of the
/// columns.
///
/// MULTIPLY_BLOCK(b, a, sums) takes a lane's FRAGMENT_WORDS of each operand. If one instruction
/// takes fewer, several share them out. That permutes k, but alike in both operands.
inline constexpr Source matrix_instructions({&source_of<MatrixInstruction>},
                                            {"kernels/gemm/cooperative.hpp", __LINE__, R"CL(
#if INPUT == STORAGE_BINARY16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define BY_FORMAT(f16, bf16, i8) f16
#define SUM_TYPE float
#elif INPUT == STORAGE_BRAIN16
#define BY_FORMAT(f16, bf16, i8) bf16
#define SUM_TYPE float
#else
#define BY_FORMAT(f16, bf16, i8) i8
#define SUM_TYPE int
#endif

#define WMMA(name, type, b, a, sums) __builtin_amdgcn_wmma_##name(as_##type(b), as_##type(a), sums)
#define WMMA_I8(name, type, b, a, sums) \
  __builtin_amdgcn_wmma_##name(true, as_##type(b), true, as_##type(a), sums, false)
#define MFMA(name, type, b, a, sums) \
  __builtin_amdgcn_mfma_##name(as_##type(b), as_##type(a), sums, 0, 0, 0)
#define DPAS(name, type, b, a, sums) intel_sub_group_##name(as_##type(b), as_int8(a), sums)
#define IN_HALVES(call, name, type, b, a, sums) \
  call(name, type, (b).hi, (a).hi, call(name, type, (b).lo, (a).lo, sums))
#define IN_QUARTERS(call, name, type, b, a, sums) \
  IN_HALVES(call, name, type, (b).hi, (a).hi, IN_HALVES(call, name, type, (b).lo, (a).lo, sums))

#if INSTRUCTION == INSTRUCTION_WMMA_GFX11  // both halves of a wave hold all of k
#define SUMS 8
#define FRAGMENT_WORDS 8
#define SUM_STRIDE 2
#define MULTIPLY_BLOCK(b, a, sums)                            \
  BY_FORMAT(WMMA(f32_16x16x16_f16_w32, half16, b, a, sums),   \
            WMMA(f32_16x16x16_bf16_w32, short16, b, a, sums), \
            IN_HALVES(WMMA_I8, i32_16x16x16_iu8_w32, int4, b, a, sums))
#elif INSTRUCTION == INSTRUCTION_WMMA_GFX12
#define SUMS 8
#define FRAGMENT_WORDS 4
#define MULTIPLY_BLOCK(b, a, sums)                                 \
  BY_FORMAT(WMMA(f32_16x16x16_f16_w32_gfx12, half8, b, a, sums),   \
            WMMA(f32_16x16x16_bf16_w32_gfx12, short8, b, a, sums), \
            IN_HALVES(WMMA_I8, i32_16x16x16_iu8_w32_gfx12, int2, b, a, sums))
#elif INSTRUCTION == INSTRUCTION_DPAS_8 || INSTRUCTION == INSTRUCTION_DPAS_16
#define SUMS 8
#define FRAGMENT_WORDS 8
#define SLICES_B  // a lane has a slice of k of each column, rather than all of one
#define DPAS_ON(type, b, a, sums)                             \
  BY_FORMAT(DPAS(f16_f16_matrix_mad_k16, type, b, a, sums),   \
            DPAS(bf16_bf16_matrix_mad_k16, type, b, a, sums), \
            DPAS(i8_i8_matrix_mad_k32, type, b, a, sums))
#if LANES == 8
#define MULTIPLY_BLOCK(b, a, sums) DPAS_ON(int8, b, a, sums)
#else
#define MULTIPLY_BLOCK(b, a, sums) DPAS_ON(short8, b, a, sums)
#endif
#else
#define SUMS 4
#define FRAGMENT_WORDS 4
#if INSTRUCTION == INSTRUCTION_MFMA_GFX908
#define MFMA_BF16(b, a, sums) IN_QUARTERS(MFMA, f32_16x16x8bf16, short2, b, a, sums)
#else
#define MFMA_BF16(b, a, sums) IN_HALVES(MFMA, f32_16x16x16bf16_1k, short4, b, a, sums)
#endif
#if INSTRUCTION == INSTRUCTION_MFMA_GFX942
#define MFMA_I8(b, a, sums) IN_HALVES(MFMA, i32_16x16x32_i8, long, b, a, sums)
#else
#define MFMA_I8(b, a, sums) IN_QUARTERS(MFMA, i32_16x16x16i8, int, b, a, sums)
#endif
#define MULTIPLY_BLOCK(b, a, sums)                                                      \
  BY_FORMAT(IN_HALVES(MFMA, f32_16x16x16f16, half4, b, a, sums), MFMA_BF16(b, a, sums), \
            MFMA_I8(b, a, sums))
#endif

// A lane's columns are adjacent, or else interleaved with those of the other lanes in its row.
#ifndef SUM_STRIDE
#define SUM_STRIDE 1
#endif
#define FIRST_COL(lane) ((lane) / BLOCK_M * (SUM_STRIDE == 1 ? SUMS : 1))

// A sub-group has BLOCKS_M x BLOCKS_N blocks.
#define BLOCKS_M (TILE_M / SUB_GROUPS_M / BLOCK_M)
#define BLOCKS_N (TILE_N / SUB_GROUPS_N / BLOCK_N)
#define WORK_M BLOCKS_M
#define WORK_N (BLOCKS_N * SUMS)
#define VECTOR_M 1
#define OWN_ROW(i) ((i) * BLOCK_M)
#define OWN_COL(j) ((j) / SUMS * BLOCK_N + (j) % SUMS * SUM_STRIDE)
)CL"});

/// The main loop on those instructions. Needs GemmCooperativeMatrix's fields, GROUP_SIZE,
/// UNIT_WORDS, and for each operand K_FAST, ALIGNED, VECTOR, ACROSS and STACK (see TileLayout).
inline constexpr Source gemm_cooperative({&matrix_instructions, &gemm_stores, &gemm_scheduler,
                                          &gemm_word_staging, &tile_sums},
                                         {"kernels/gemm/cooperative.hpp", __LINE__, R"CL(
#define TILE_WORDS (TILE_K / PER_WORD)
#define WORDS_A (TILE_M * TILE_WORDS)
#define STAGE_WORDS ((TILE_M + TILE_N) * TILE_WORDS)

typedef JOIN(uint, FRAGMENT_WORDS) Fragment;
typedef JOIN(SUM_TYPE, SUMS) Sums;

INLINE uint lane(void) { return (uint)get_local_id(0) % LANES; }

// A lane's words of the block that starts at line p and word w. The lanes of one line share out a
// step, unless each holds all of it.
INLINE Fragment read_fragment(TileLayout t, local const uint* tile, uint p, uint w) {
  p += lane() % BLOCK_M;
  w += lane() / BLOCK_M * FRAGMENT_WORDS % STEP_WORDS;
#define UNIT_AT(w) (*(local const uint4*)(tile + word_place(t, p, w)))
#if FRAGMENT_WORDS == 8
  return (uint8)(UNIT_AT(w), UNIT_AT(w + 4));
#else
  return UNIT_AT(w);
#endif
}

// A unit is one step here, so the block's columns are one run of memory.
#ifndef SLICES_B
#define READ_B read_fragment
typedef Fragment FragmentB;
#elif LANES == 8
#define READ_B(t, tile, p, w) intel_sub_group_block_read8(tile + word_place(t, p, w))
typedef uint8 FragmentB;
#else
#define READ_B(t, tile, p, w) \
  intel_sub_group_block_read_us8((local const ushort*)(tile + word_place(t, p, w)))
typedef ushort8 FragmentB;
#endif

#define LAYOUT_A (TileLayout)LAYOUT_OF(A, TILE_M, ACROSS_A, TILE_M)
#define LAYOUT_B (TileLayout)LAYOUT_OF(B, TILE_N, ACROSS_B, TILE_N)

// A work-item's share of both operands' next tiles.
typedef struct {
  uint a[HELD(SHARE_OF(A, TILE_M))], b[HELD(SHARE_OF(B, TILE_N))];
} Share;

INLINE void fetch_both(Share* held, Stream* a, Stream* b, int k_left, bool checked) {
  fetch(LAYOUT_A, held->a, a, k_left, checked);
  fetch(LAYOUT_B, held->b, b, k_left, checked);
}

INLINE void stage_both(local uint* memory, int side, const Share* held) {
  stage(LAYOUT_A, memory + side * STAGE_WORDS, held->a, 1);
  stage(LAYOUT_B, memory + side * STAGE_WORDS + WORDS_A, held->b, 1);
  barrier(CLK_LOCAL_MEM_FENCE);
}

#if ZERO_POINTS
INLINE uint add_unit(uint sum, TileLayout t, local const void* tile, uint p, uint unit) {
  local const uint* const words = (local const uint*)tile + word_place(t, p, 4 * unit);
  return add_sixteen(sum, *(local const uint4*)words);
}
#endif

// `first` is the sub-group's first row and column within the tile.
INLINE void multiply(Sums sums[BLOCKS_N][BLOCKS_M], TileSums* lines, local uint* memory, int side,
                     uint2 first) {
  local const uint *a = memory + side * STAGE_WORDS, *b = a + WORDS_A;
  add_tile_sums(lines, LAYOUT_A, a, LAYOUT_B, b, TILE_WORDS / 4);
  UNROLLED(step, TILE_WORDS / STEP_WORDS) {
    Fragment rows[BLOCKS_M];
    UNROLLED(i, BLOCKS_M)
      rows[i] = read_fragment(LAYOUT_A, a, first.x + i * BLOCK_M, step * STEP_WORDS);
    UNROLLED(j, BLOCKS_N) {
      const FragmentB cols = READ_B(LAYOUT_B, b, first.y + j * BLOCK_N, step * STEP_WORDS);
      UNROLLED(i, BLOCKS_M) sums[j][i] = MULTIPLY_BLOCK(cols, rows[i], sums[j][i]);
    }
    END_OF_STEP;
  }
}

// While one tile is multiplied, the next is on its way from global memory. Local memory is
// double-buffered, so one barrier a tile is enough.
KERNEL_OF(GROUP_SIZE)
void gemm_cooperative(global const input* restrict a, global const input* restrict b,
                      RESULT_PARAMETERS) {
  local uint memory[2 * STAGE_WORDS] __attribute__((aligned(64)));
  const WorkTile work = work_tile_of(get_group_id(0), get_group_id(1), args AND_TABLE);
#if SUB_GROUP > 0  // which tells the compiler that all lanes agree
  const uint number = get_sub_group_id();
#else
  const uint number = (uint)get_local_id(0) / LANES;
#endif
  const uint2 first = (uint2)(number % SUB_GROUPS_M * BLOCKS_M * BLOCK_M,
                              number / SUB_GROUPS_M * BLOCKS_N * BLOCK_N);

  // The last tile along k may be partial. It goes first, so that the loop has only whole ones.
  WorkTile last = work;
  const int whole_depth = max(work.depth - 1, 0) / TILE_K * TILE_K;
  last.first_k += whole_depth;
  Stream stream_a = STREAM_OF(LAYOUT_A, a, args.m, work.origin.x, last);
  Stream stream_b = STREAM_OF(LAYOUT_B, b, args.n, work.origin.y, last);
  Share held;
  fetch_both(&held, &stream_a, &stream_b, work.depth - whole_depth, true);
  stage_both(memory, 0, &held);

  stream_a = STREAM_OF(LAYOUT_A, a, args.m, work.origin.x, work);
  stream_b = STREAM_OF(LAYOUT_B, b, args.n, work.origin.y, work);
  Sums sums[BLOCKS_N][BLOCKS_M];
  UNROLLED(j, BLOCKS_N) UNROLLED(i, BLOCKS_M) sums[j][i] = 0;
  TileSums lines;
  clear_sums(&lines);
  int side = 0;
  // Tiles at C's edges have a loop of their own: beside its branches, loads wait for each other.
  UNROLLED(checked, 2) if (checked != are_whole(&stream_a, &stream_b)) {
    ROLLED for (int k = 0; k < whole_depth; k += TILE_K) {
      fetch_both(&held, &stream_a, &stream_b, TILE_K, checked);
      multiply(sums, &lines, memory, side, first);
      side ^= 1;
      stage_both(memory, side, &held);
    }
  }
  multiply(sums, &lines, memory, side, first);

  Accumulators acc;
  UNROLLED(j, WORK_N) UNROLLED(i, WORK_M) acc[j][i] = sums[j / SUMS][i][j % SUMS];
  const Result result = RESULT_OF(work.entry, work.split);
  const int2 own = work.origin + as_int2(first) + (int2)(lane() % BLOCK_M, FIRST_COL(lane()));
#if ZERO_POINTS
  const uint fillers = share_tile_sums(memory, &lines, &result, args, work.origin, work.depth);
  const int2 in_tile = own - work.origin;
  UNROLLED(j, WORK_N) UNROLLED(i, WORK_M)
    acc[j][i] -= fillers + zero_point_terms(memory, in_tile + (int2)(OWN_ROW(i), OWN_COL(j)));
#endif
  store_acc(&result, acc, own, (int2)(args.m, args.n) - own);
}
)CL"});

}  // namespace kernels
}  // namespace clgemm::detail
