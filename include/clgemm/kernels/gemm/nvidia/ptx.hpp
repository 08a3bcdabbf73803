#pragma once

#include "../epilogue.hpp"

namespace clgemm::detail::kernels {

/// What the kernels for NVIDIA's matrix units share, from compute capability 8.0.
inline constexpr Source ptx({}, {"kernels/gemm/nvidia/ptx.hpp", __LINE__, R"CL(
#define ASM __asm__ volatile
#define INPUT_BYTES ((int)sizeof(input) * PARTS)
#define OUTPUT_BYTES ((int)sizeof(output) * PARTS)

// An instruction takes 32 bytes of k from each row, or 32 of each part.
#define STEP_K (32 / (int)sizeof(input))

// That depth and the types as PTX spells them, and the constraint for a sum's register.
#if INPUT == STORAGE_BINARY16
#define PTX_DEPTH "k16"
#define PTX_INPUTS ".f16.f16"
#elif INPUT == STORAGE_BRAIN16
#define PTX_DEPTH "k16"
#define PTX_INPUTS ".bf16.bf16"
#elif INPUT == STORAGE_BINARY32
#define PTX_DEPTH "k8"
#define PTX_INPUTS ".tf32.tf32"
#elif INPUT == STORAGE_INT8
#define PTX_DEPTH "k32"
#define PTX_INPUTS ".s8.s8"
#endif
#if INPUT == STORAGE_INT8
#define PTX_SUM ".s32"
#define SUM_REGISTER "+r"
#else
#define PTX_SUM ".f32"
#define SUM_REGISTER "+f"
#endif

INLINE uint address_of(local const void* place) { return (uint)(size_t)place; }
INLINE uint lane(void) { return (uint)get_local_id(0) % 32; }
INLINE void sync_warp(void) { ASM("bar.warp.sync 0xffffffff;" ::: "memory"); }

// The shuffle tells the assembler that the whole warp holds one value.
INLINE uint warp(void) {
  uint number = (uint)get_local_id(0) / 32;
  ASM("shfl.sync.idx.b32 %0, %0, 0, 31, 0xffffffff;" : "+r"(number));
  return number;
}

#if IS_16_BIT(OUTPUT) && !IS_INTEGER(INPUT)
typedef uint output_pair;
INLINE output_pair pair_of(float first, float second) {
  uint both;
#if OUTPUT == STORAGE_BINARY16
  __asm__("cvt.rn.f16x2.f32 %0, %2, %1;" : "=r"(both) : "f"(first), "f"(second));
#else
  __asm__("cvt.rn.bf16x2.f32 %0, %2, %1;" : "=r"(both) : "f"(first), "f"(second));
#endif
  return both;
}
#else
typedef JOIN(OUTPUT_TYPE, 2) output_pair;
INLINE output_pair pair_of(output first, output second) { return (output_pair)(first, second); }
#endif
)CL"});

/// The sums as both kinds of matrix instruction leave them, and their way into a column-major C. A
/// warp has BLOCKS_M x BLOCKS_N blocks of 8 x 16, which lie BLOCK_STRIDE_N columns apart.
inline constexpr Source mma_accumulators({&ptx, &gemm_result},
                                         {"kernels/gemm/nvidia/ptx.hpp", __LINE__, R"CL(
// The instructions' M is our n, and their N our m. An item's pairs are then adjacent in C: of each
// block it holds two rows of two columns.
typedef real Sums[PARTS][BLOCKS_N][BLOCKS_M * 4];

#define COLUMNS (BLOCKS_N * 2)
#define ROWS (BLOCKS_M * 2)
#define OWN_ROW(i) ((i) / 2 * 8 + (i) % 2)
#define OWN_COL(j) ((j) / 2 * BLOCK_STRIDE_N + (j) % 2 * 8)
#define SUM(part, i, j) sums[part][(j) / 2][(i) / 2 * 4 + (j) % 2 * 2 + (i) % 2]
#define EACH_SUM(i, j) UNROLLED(j, COLUMNS) UNROLLED(i, ROWS)

// From the warp's first result to this item's.
INLINE int2 lane_origin(void) { return (int2)(lane() % 4 * 2, lane() / 4); }

INLINE void clear(Sums sums) { UNROLLED(part, PARTS) EACH_SUM(i, j) SUM(part, i, j) = 0; }

#if PARTS == 2
#define SUM_VALUE(i, j) (value)(SUM(0, i, j), SUM(1, i, j))
INLINE void set_sum(Sums sums, int i, int j, value x) { SUM(0, i, j) = x.x, SUM(1, i, j) = x.y; }
#else
#define SUM_VALUE(i, j) SUM(0, i, j)
INLINE void set_sum(Sums sums, int i, int j, value x) { SUM(0, i, j) = x; }
#endif

// Below, `own` is the item's first result, and `room` the distance from there to C's edges.

INLINE global output* own_at(const Result* result, int2 own, int i, int j) {
  return result->first + (own.x + (own.y + OWN_COL(j)) * result->col_stride) * PARTS +
         OWN_ROW(i) * PARTS + gap_in(result, own.x + OWN_ROW(i), own.y + OWN_COL(j));
}

// Turns sums into results. All loads of C come before any store, so that they overlap.
INLINE void finish_sums(const Result* result, Sums sums, int2 own, int2 room) {
  EACH_SUM(i, j) set_sum(sums, i, j, scaled(result, SUM_VALUE(i, j)));
  if (!is_zero(result->beta) && room.x > 0) UNROLLED(j, COLUMNS) {
    if (OWN_COL(j) >= room.y) continue;
    UNROLLED(i, ROWS) {
      const int2 at = own + (int2)(OWN_ROW(i), OWN_COL(j));
      const value old =
          OWN_ROW(i) < room.x ? old_share(result, at.x, at.y, own_at(result, own, i, j)) : 0;
      set_sum(sums, i, j, SUM_VALUE(i, j) + old);
    }
  }
  // Results past an edge repeat the last one's loads.
  if (EPILOGUE) EACH_SUM(i, j) {
    const int2 at = own + min((int2)(OWN_ROW(i), OWN_COL(j)), room - 1);
    set_sum(sums, i, j, finished(result, at.x, at.y, SUM_VALUE(i, j)));
  }
}

INLINE void store_from_registers(const Result* result, Sums sums, int2 own, int2 room) {
  const int2 extent = (int2)(OWN_ROW(ROWS - 1) + 1, OWN_COL(COLUMNS - 1) + 1);
  const bool in_pairs = PARTS == 1 && room.x >= extent.x && is_inside(result, own, extent) &&
                        has_aligned_runs(result, result->first, 2);
  UNROLLED(j, COLUMNS) {
    if (OWN_COL(j) >= room.y) continue;
    if (in_pairs) {
      UNROLLED(i, BLOCKS_M)
        *(global output_pair*)own_at(result, own, 2 * i, j) =
            pair_of(SUM(0, 2 * i, j), SUM(0, 2 * i + 1, j));
    } else {
      UNROLLED(i, ROWS) if (OWN_ROW(i) < room.x)
        store_result(result, own.x + OWN_ROW(i), own.y + OWN_COL(j), own_at(result, own, i, j),
                     SUM_VALUE(i, j));
    }
  }
}
)CL"});

}  // namespace clgemm::detail::kernels
