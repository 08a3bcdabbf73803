#pragma once

#include "../epilogue.hpp"

namespace clgemm::detail::kernels {

/// What the kernels for NVIDIA's tensor cores share, from compute capability 8.0.
inline constexpr Source ptx({}, {"kernels/gemm/nvidia/ptx.hpp", __LINE__, R"CL(
#define ASM __asm__ volatile
#define INPUT_BYTES ((int)sizeof(input) * PARTS)
#define OUTPUT_BYTES ((int)sizeof(output) * PARTS)

// An instruction takes 32 bytes of k from each row, or 32 of each part.
#define STEP_K (32 / (int)sizeof(input))

// That depth and the types as PTX spells them, and the constraint for an accumulator's register.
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
#define PTX_ACC ".s32"
#define ACC_REGISTER "+r"
#else
#define PTX_ACC ".f32"
#define ACC_REGISTER "+f"
#endif

INLINE uint shared_address(local const void* place) { return (uint)(size_t)place; }
INLINE uint lane(void) { return (uint)get_local_id(0) % 32; }
INLINE void sync_warp(void) { ASM("bar.warp.sync 0xffffffff;" ::: "memory"); }

// The shuffle tells the assembler that the whole warp holds one value.
INLINE uint warp(void) {
  uint number = (uint)get_local_id(0) / 32;
  ASM("shfl.sync.idx.b32 %0, %0, 0, 31, 0xffffffff;" : "+r"(number));
  return number;
}

#if OUTPUT_IS_16_BIT && !INPUT_IS_INTEGER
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

/// The accumulators of `mma.sync` and `wgmma`, and their way into a column-major C. A warp has
/// BLOCKS_M x BLOCKS_N blocks of 8 x 16, which lie BLOCK_STRIDE_N columns apart.
inline constexpr Source mma_accumulators({&ptx, &gemm_result},
                                         {"kernels/gemm/nvidia/ptx.hpp", __LINE__, R"CL(
// The instructions' M is our n, and their N our m. A work-item's pairs are then adjacent in C: of
// each block it holds two rows of two columns.
typedef real Accumulators[PARTS][BLOCKS_N][BLOCKS_M * 4];

#define COLUMNS (BLOCKS_N * 2)
#define ROWS (BLOCKS_M * 2)
#define OWN_ROW(i) ((i) / 2 * 8 + (i) % 2)
#define OWN_COL(j) ((j) / 2 * BLOCK_STRIDE_N + (j) % 2 * 8)
#define ACC(part, i, j) acc[part][(j) / 2][(i) / 2 * 4 + (j) % 2 * 2 + (i) % 2]
#define EACH_ACC(i, j) UNROLLED(j, COLUMNS) UNROLLED(i, ROWS)

// From the warp's first result to this work-item's.
INLINE int2 lane_origin(void) { return (int2)(lane() % 4 * 2, lane() / 4); }

INLINE void clear(Accumulators acc) { UNROLLED(part, PARTS) EACH_ACC(i, j) ACC(part, i, j) = 0; }

#if PARTS == 2
#define ACC_VALUE(i, j) (value)(ACC(0, i, j), ACC(1, i, j))
INLINE void set_acc(Accumulators acc, int i, int j, value x) {
  ACC(0, i, j) = x.x, ACC(1, i, j) = x.y;
}
#else
#define ACC_VALUE(i, j) ACC(0, i, j)
INLINE void set_acc(Accumulators acc, int i, int j, value x) { ACC(0, i, j) = x; }
#endif

// Below, `own` is the work-item's first result, and `room` the distance from there to C's edges.

INLINE global output* own_at(const Result* result, int2 own, int i, int j) {
  return result->first + (own.x + (own.y + OWN_COL(j)) * result->col_stride) * PARTS +
         OWN_ROW(i) * PARTS + gap_in(result, own.x + OWN_ROW(i), own.y + OWN_COL(j));
}

// Runs the epilogue in place. All loads of C come before any store, so that they overlap.
INLINE void finish_acc(const Result* result, Accumulators acc, int2 own, int2 room) {
  EACH_ACC(i, j) set_acc(acc, i, j, scaled(result, ACC_VALUE(i, j)));
  if (!is_zero(result->beta) && room.x > 0) UNROLLED(j, COLUMNS) {
    if (OWN_COL(j) >= room.y) continue;
    UNROLLED(i, ROWS) {
      const int2 at = own + (int2)(OWN_ROW(i), OWN_COL(j));
      const value old =
          OWN_ROW(i) < room.x ? old_share(result, at.x, at.y, own_at(result, own, i, j)) : 0;
      set_acc(acc, i, j, ACC_VALUE(i, j) + old);
    }
  }
  // Results past an edge repeat the last one's loads.
  if (EPILOGUE) EACH_ACC(i, j) {
    const int2 at = own + min((int2)(OWN_ROW(i), OWN_COL(j)), room - 1);
    set_acc(acc, i, j, finished(result, at.x, at.y, ACC_VALUE(i, j)));
  }
}

INLINE void store_from_registers(const Result* result, Accumulators acc, int2 own, int2 room) {
  const int2 extent = (int2)(OWN_ROW(ROWS - 1) + 1, OWN_COL(COLUMNS - 1) + 1);
  const bool in_pairs = PARTS == 1 && room.x >= extent.x && is_inside(result, own, extent) &&
                        has_aligned_vectors(result, result->first, 2);
  UNROLLED(j, COLUMNS) {
    if (OWN_COL(j) >= room.y) continue;
    if (in_pairs) {
      UNROLLED(i, BLOCKS_M)
        *(global output_pair*)own_at(result, own, 2 * i, j) =
            pair_of(ACC(0, 2 * i, j), ACC(0, 2 * i + 1, j));
    } else {
      UNROLLED(i, ROWS) if (OWN_ROW(i) < room.x)
        store_result(result, own.x + OWN_ROW(i), own.y + OWN_COL(j), own_at(result, own, i, j),
                     ACC_VALUE(i, j));
    }
  }
}
)CL"});

}  // namespace clgemm::detail::kernels
