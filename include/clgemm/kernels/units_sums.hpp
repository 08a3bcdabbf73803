#pragma once

namespace clgemm::detail::kernels {

/// The sums as both kinds of matrix instruction leave them, and their way into a column-major C. A
/// warp has BLOCKS_M x BLOCKS_N blocks of 8 x 16, which lie BLOCK_STRIDE_N columns apart.
inline constexpr const char* units_sums = R"CL(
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
)CL";

}  // namespace clgemm::detail::kernels
