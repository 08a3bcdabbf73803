#pragma once

#include "../../common/vector.hpp"
#include "../epilogue.hpp"
#include "ptx.hpp"

namespace clgemm::detail::kernels {

/// The accumulators of `mma.sync` and `wgmma`, and their way into a column-major C. A warp has
/// BLOCKS_M x BLOCKS_N blocks of 8 x 16, which lie BLOCK_STRIDE_N columns apart.
inline constexpr Source mma_accumulators({&ptx, &gemm_result, &vector_moves},
                                         {"kernels/gemm/nvidia/accumulators.hpp", __LINE__, R"CL(
// The instructions' M is our n, and their N our m. A work-item's pairs are then adjacent in C: of
// each block it holds two rows of two columns.
typedef real Accumulators[PARTS][BLOCKS_N][BLOCKS_M * 4];

#define COLUMNS (BLOCKS_N * 2)
#define ROWS (BLOCKS_M * 2)
#define OWN_ROW(i) ((i) / 2 * 8 + (i) % 2)
#define OWN_COL(j) ((j) / 2 * BLOCK_STRIDE_N + (j) % 2 * 8)
#define ACC_IN(x, part, i, j) x[part][(j) / 2][(i) / 2 * 4 + (j) % 2 * 2 + (i) % 2]
#define ACC(part, i, j) ACC_IN(acc, part, i, j)
#define EACH_ACC(i, j) UNROLLED(j, COLUMNS) UNROLLED(i, ROWS)

// From the warp's first result to this work-item's.
INLINE int2 lane_origin(void) { return (int2)(lane() % 4 * 2, lane() / 4); }

INLINE void clear(Accumulators acc) { UNROLLED(part, PARTS) EACH_ACC(i, j) ACC(part, i, j) = 0; }

// ---- Storing. A warp passes its sums through shared memory, in strips of 8 columns, so that its
// stores fill whole lines of the cache. All strips share one epilogue, which keeps the code short.

#define STRIP_ROWS MIN(POWER_OF_TWO_IN(BLOCKS_M * 8), 512 / (int)sizeof(value))
#define STRIPS_DOWN (BLOCKS_M * 8 / STRIP_ROWS)
#define STRIP_BYTES (8 * STRIP_ROWS * (int)sizeof(value))

// A work-item then takes RUN adjacent rows from each of TURNS columns.
#define RUN (16 / (int)sizeof(value))
#define LANES_DOWN (STRIP_ROWS / RUN)
#define TURNS (LANES_DOWN / 4)
#define TURN_COL(turn) ((turn) * (32 / LANES_DOWN))

// Swizzled against bank conflicts.
INLINE local real* in_strip(local uchar* strip, int2 at) {
  return (local real*)strip + (at.y * STRIP_ROWS + (at.x ^ at.y % 4 * 8 % STRIP_ROWS)) * PARTS;
}

INLINE void store_run(const Result* result, global output* at, const value* x) {
#if OUTPUT_IS_16_BIT && !INPUT_IS_INTEGER
  if (is_partial(result))
    *(global float4*)partial_at(result, at) = vload4(0, x);
  else
    *(global uint2*)at = (uint2)(pair_of(x[0], x[1]), pair_of(x[2], x[3]));
#elif PARTS == 2
  UNROLLED(e, RUN) store_output(at + 2 * e, x[e]);
#else
  output numbers[4];
  UNROLLED(e, RUN) numbers[e] = x[e];
  WRITE_VECTORS(global, OUTPUT_TYPE, at, numbers, RUN, RUN)
#endif
}

// Below, `room` is the distance from `origin` to the edges of C, or of the tile. Loads come before
// stores, so that they overlap, and those past an edge repeat the last.

INLINE void finish_in_runs(const Result* result, local uchar* strip, int2 origin, int2 room) {
  const int2 own = (int2)(lane() % LANES_DOWN * RUN, lane() / LANES_DOWN);
  if (own.x >= room.x) return;
  const int row = origin.x + own.x;
#define COL(turn) (origin.y + min(own.y + TURN_COL(turn), room.y - 1))
  value x[TURNS][RUN];
  UNROLLED(turn, TURNS) {
    real sums[RUN * PARTS];
    read_local(sums, in_strip(strip, own + (int2)(0, TURN_COL(turn))), RUN * PARTS, RUN * PARTS);
    UNROLLED(e, RUN) x[turn][e] = scaled(result, value_at(sums + e * PARTS));
  }
  if (!is_zero(result->beta) && !is_partial(result)) UNROLLED(turn, TURNS) {
    global const output* const at = result_at(result, row, COL(turn));
    UNROLLED(e, RUN) x[turn][e] += old_share(result, row + e, COL(turn), at + e * PARTS);
  }
  UNROLLED(turn, TURNS) UNROLLED(e, RUN)
    x[turn][e] = finished(result, row + e, COL(turn), x[turn][e]);
  UNROLLED(turn, TURNS) if (own.y + TURN_COL(turn) < room.y)
    store_run(result, result_at(result, row, COL(turn)), x[turn]);
}

#define SINGLES MIN(STRIP_ROWS / 4, 4)

INLINE void finish_singly(const Result* result, local uchar* strip, int2 origin, int2 room) {
  ROLLED for (uint first = lane(); first < 8 * STRIP_ROWS; first += 32 * SINGLES) {
#define PLACE(i) (int2)((first + 32 * i) % STRIP_ROWS, (first + 32 * i) / STRIP_ROWS)
    value x[SINGLES];
    UNROLLED(i, SINGLES) x[i] = scaled(result, *(local value*)in_strip(strip, PLACE(i)));
    if (!is_zero(result->beta)) UNROLLED(i, SINGLES) {
      const int2 at = origin + min(PLACE(i), room - 1);
      x[i] += old_share(result, at.x, at.y, result_at(result, at.x, at.y));
    }
    UNROLLED(i, SINGLES) if (PLACE(i).x < room.x && PLACE(i).y < room.y) {
      const int2 at = origin + PLACE(i);
      store_result(result, at.x, at.y, result_at(result, at.x, at.y),
                   finished(result, at.x, at.y, x[i]));
    }
  }
}

INLINE void finish_strip(const Result* result, local uchar* strip, int2 origin, int2 room) {
  if ((room.x >= STRIP_ROWS || room.x % RUN == 0) &&
      has_aligned_vectors(result, result->first, RUN) &&
      is_inside(result, origin, (int2)(STRIP_ROWS, 8)) &&
      (is_zero(result->beta) || !is_partial(result)))
    finish_in_runs(result, strip, origin, room);
  else
    finish_singly(result, strip, origin, room);
}

// Plain results of 16 bits need no strips: four work-items trade pairs, until each has 16 bytes.
// Returns whether that was possible.
INLINE bool store_in_vectors(const Result* result, Accumulators acc, int2 origin, int2 room) {
#if OUTPUT_IS_16_BIT && !INPUT_IS_INTEGER && !EPILOGUE && STORES_ALL && BLOCKS_M % 4 == 0
  if (!is_zero(result->beta) || is_partial(result) || room.x % 8 != 0 ||
      !has_aligned_vectors(result, result->first, 8))
    return false;
  const int2 own = (int2)(lane() % 4 * 8, lane() / 4);
  UNROLLED(j, COLUMNS) UNROLLED(group, BLOCKS_M / 4) {
    uint x[4];
    UNROLLED(i, 4) x[i] = pair_of(scaled(result, ACC(0, 8 * group + 2 * i, j)),
                                  scaled(result, ACC(0, 8 * group + 2 * i + 1, j)));
    UNROLLED(round, 2) UNROLLED(i, 4) if ((i >> round & 1) == 0) {
      const bool is_upper = lane() >> round & 1;
      const uint lower = x[i], upper = x[i + round + 1];
      uint traded = is_upper ? lower : upper;
      ASM("shfl.sync.bfly.b32 %0, %0, %1, 31, 0xffffffff;" : "+r"(traded) : "r"(round + 1));
      x[i] = is_upper ? traded : lower, x[i + round + 1] = is_upper ? upper : traded;
    }
    const int2 at = own + (int2)(32 * group, OWN_COL(j));
    if (at.x < room.x && at.y < room.y)
      *(global uint4*)result_at(result, origin.x + at.x, origin.y + at.y) = vload4(0, x);
  }
  return true;
#else
  return false;
#endif
}

// `strip` is STRIP_BYTES of the warp's own, and `origin` its first result.
INLINE void store_in_strips(const Result* result, Accumulators acc, local uchar* strip, int2 origin,
                            int2 room) {
  ROLLED for (int number = 0; number < COLUMNS * STRIPS_DOWN; ++number) {
    const int2 start = (int2)(number % STRIPS_DOWN * STRIP_ROWS, OWN_COL(number / STRIPS_DOWN));
    if (start.x >= room.x || start.y >= room.y) continue;
    UNROLLED(j, COLUMNS) UNROLLED(down, STRIPS_DOWN) if (number == j * STRIPS_DOWN + down) {
      UNROLLED(block, STRIP_ROWS / 8) {
        real pair[2 * PARTS];
        UNROLLED(i, 2) UNROLLED(part, PARTS)
          pair[i * PARTS + part] = ACC(part, down * STRIP_ROWS / 4 + 2 * block + i, j);
        write_local(in_strip(strip, lane_origin() + (int2)(8 * block, 0)), pair, 2 * PARTS, 2);
      }
      sync_warp();
    }
    finish_strip(result, strip, origin + start, room - start);
    sync_warp();
  }
}
)CL"});

}  // namespace clgemm::detail::kernels
