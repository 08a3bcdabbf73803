#pragma once

#include "../common/vector.hpp"
#include "epilogue.hpp"

namespace clgemm::detail::kernels {

/// Stores a work-item's WORK_M x WORK_N sums into a column-major C. Sum (i, j) lies OWN_ROW(i) rows
/// and OWN_COL(j) columns from the first, and VECTOR_M rows at a time are adjacent.
inline constexpr Source gemm_stores({&gemm_result, &vector_moves},
                                    {"kernels/gemm/stores.hpp", __LINE__, R"CL(
typedef real Accumulators[WORK_N][WORK_M * PARTS];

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
  if ((room.x >= extent.x || room.x % VECTOR_M == 0) && is_inside(result, own, extent) &&
      has_aligned_vectors(result, unpadded_at(result, own.x, own.y), VECTOR_M)) {
    UNROLLED(j, WORK_N) UNROLLED(i, WORK_M / VECTOR_M) {
      if (OWN_ROW(i * VECTOR_M) < room.x && OWN_COL(j) < room.y)
        finish_vector(result, acc[j] + i * VECTOR_M, own, OWN_ROW(i * VECTOR_M), OWN_COL(j));
    }
    return;
  }
#endif
  // Each column in turn moves to the front. Unrolled, this would be most of the program.
  ROLLED for (int j = 0; j < WORK_N && OWN_COL(j) < room.y; ++j) {
    const int col = own.y + OWN_COL(j);
    value x[WORK_M];
    UNROLLED(i, WORK_M) x[i] = scaled(result, value_at(acc[0] + i * PARTS));
    // All loads come first, so that they overlap. A row past the edge reads the work-item's first.
    if (!is_zero(result->beta)) UNROLLED(i, WORK_M) {
      const int row = ROW_WITHIN(i, room.x);
      x[i] += old_share(result, own.x + row, col, own_at(result, own, row, OWN_COL(j)));
    }
    UNROLLED(i, WORK_M) x[i] = finished(result, own.x + ROW_WITHIN(i, room.x), col, x[i]);
    UNROLLED(i, WORK_M) if (OWN_ROW(i) < room.x)
      store_result(result, own.x + OWN_ROW(i), col, own_at(result, own, OWN_ROW(i), OWN_COL(j)),
                   x[i]);
    UNROLLED(next, WORK_N - 1) UNROLLED(i, WORK_M * PARTS) acc[next][i] = acc[next + 1][i];
  }
}
)CL"});

}  // namespace clgemm::detail::kernels
