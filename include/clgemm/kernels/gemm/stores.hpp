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

// The epilogue takes a column of results at a time, as they are stored. Taking them all first needs
// so many registers that the main loop slows.

#define ROW_WITHIN(i, rows) ((OWN_ROW(i) < (rows)) * OWN_ROW(i))
// An epilogue that is unrolled over single sums would spill on Intel's matrix units.
#define STORES_VECTORS (!OUTPUT_IS_NARROW && PARTS == 1 && (VECTOR_M > 1 || IS_PLAIN))

#if STORES_VECTORS
// For a column whose vectors are aligned, and each all inside C or all outside.
INLINE void finish_vectors(const Result* result, real* x, int2 own, int rows, int col,
                           bool adds_old) {
  if (adds_old) UNROLLED(vector, WORK_M / VECTOR_M) {
    const int i = vector * VECTOR_M, row = ROW_WITHIN(i, rows);
    real old[VECTOR_M];
#if HAS_ADDEND
    UNROLLED(e, VECTOR_M) old[e] = addend_at(&result->epilogue, own.x + row + e, own.y + col);
#else
    READ_VECTORS(global, REAL, old, own_at(result, own, row, col), VECTOR_M, VECTOR_M)
#endif
    UNROLLED(e, VECTOR_M) x[i + e] += result->beta * old[e];
  }
  UNROLLED(vector, WORK_M / VECTOR_M) {
    const int i = vector * VECTOR_M, row = OWN_ROW(i);
    if (row >= rows) continue;
    UNROLLED(e, VECTOR_M) x[i + e] = finished(result, own.x + row + e, own.y + col, x[i + e]);
    WRITE_VECTORS(global, REAL, own_at(result, own, row, col), x + i, VECTOR_M, VECTOR_M)
  }
}
#endif

INLINE void finish_column(const Result* result, value* x, int2 own, int rows, int col) {
  // All loads come first, so that they overlap. A row past the edge reads the work-item's first.
  if (!is_zero(result->beta)) UNROLLED(i, WORK_M) {
    const int row = ROW_WITHIN(i, rows);
    x[i] += old_share(result, own.x + row, own.y + col, own_at(result, own, row, col));
  }
  UNROLLED(i, WORK_M) x[i] = finished(result, own.x + ROW_WITHIN(i, rows), own.y + col, x[i]);
  UNROLLED(i, WORK_M) if (OWN_ROW(i) < rows)
    store_result(result, own.x + OWN_ROW(i), own.y + col, own_at(result, own, OWN_ROW(i), col),
                 x[i]);
}

// Only the simplest case is unrolled, or this would be most of the program.
INLINE void store_acc(const Result* result, Accumulators acc, int2 own, int2 room) {
  if (room.x <= 0 || room.y <= 0) return;
  value x[WORK_N][WORK_M];
#define SCALE_COLUMN(j) UNROLLED(i, WORK_M) x[j][i] = scaled(result, value_at(acc[j] + i * PARTS));
#if STORES_VECTORS
  const int2 extent = (int2)(OWN_ROW(WORK_M - 1) + 1, OWN_COL(WORK_N - 1) + 1);
  const bool in_vectors = (room.x >= extent.x || room.x % VECTOR_M == 0) &&
                          is_inside(result, own, extent) &&
                          has_aligned_vectors(result, unpadded_at(result, own.x, own.y), VECTOR_M);
  if (in_vectors && room.x >= extent.x && room.y >= extent.y && result->beta == 0) {
    UNROLLED(j, WORK_N) {
      SCALE_COLUMN(j)
      finish_vectors(result, x[j], own, TILE_M, OWN_COL(j), false);
    }
    return;
  }
#endif
  // Were the accumulators themselves moved below, Intel's compiler would copy them at every step.
  UNROLLED(j, WORK_N) SCALE_COLUMN(j)
  ROLLED for (int j = 0; j < WORK_N && OWN_COL(j) < room.y; ++j) {
#if STORES_VECTORS
    if (in_vectors) finish_vectors(result, x[0], own, room.x, OWN_COL(j), result->beta != 0);
    else
#endif
      finish_column(result, x[0], own, room.x, OWN_COL(j));
    // Registers cannot be indexed, so each column in turn moves to the front.
    UNROLLED(next, WORK_N - 1) UNROLLED(i, WORK_M) x[next][i] = x[next + 1][i];
  }
}
)CL"});

}  // namespace clgemm::detail::kernels
