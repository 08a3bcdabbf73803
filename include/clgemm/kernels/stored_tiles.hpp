#pragma once

namespace clgemm::detail::kernels {

/// How a work-group walks through its tile of a stored matrix. SPAN items lie along a column and
/// cover a stripe of rows. The group has several such layers side by side, and each takes
/// WORK_PER_ITEM columns at a time.
inline constexpr const char* stored_tiles = R"CL(
#define LAYERS (GROUP_SIZE / SPAN)
#define STRIPE (SPAN * VECTOR_WIDTH)
#define BUNCH (LAYERS * WORK_PER_ITEM)

// A tile is a narrower window. Its top is a multiple of VECTOR_WIDTH.
typedef struct {
  Stored a;
  position index, slice;
} Tile;

// A CPU's threads take long stretches of work-groups, so they get a triangle's large and small
// tiles in turn.
INLINE position in_fair_order(position turn, position tiles) {
  if (!ON_CPU) return turn;
  return turn % 2 == 0 ? turn / 2 : tiles - 1 - turn / 2;
}

// Cuts the range into equal slices, in multiples of `grain`, and keeps one.
INLINE void keep_slice(long* begin, long* end, position slice, position slices, int grain) {
  const position length = CEIL_DIV(CEIL_DIV((position)MAX(*end - *begin, 0), slices), grain) * grain;
  *begin += slice * (long)length;
  *end = MIN(*end, *begin + length);
}

// Some rows, and a slice of the columns that reach them.
INLINE Tile tile_of_rows(Job job) {
  const position group = get_group_id(0), tiles = job.tiles;
  Tile tile = {job.a, in_fair_order(group % tiles, tiles), group / tiles};
  tile.a.top += tile.index * job.extent;
  tile.a.bottom = MIN(tile.a.top + job.extent, job.a.bottom);
  tile.a.left = first_col(job.a, tile.a.top);
  tile.a.right = end_col(job.a, tile.a.bottom - 1);
  keep_slice(&tile.a.left, &tile.a.right, tile.slice, job.slices, BUNCH);
  return tile;
}

// Some columns, and a slice of the rows that they reach.
INLINE Tile tile_of_columns(Job job) {
  const position group = get_group_id(0), slices = job.slices;
  Tile tile = {job.a, in_fair_order(group / slices, job.tiles), group % slices};
  tile.a.left += tile.index * job.extent;
  tile.a.right = MIN(tile.a.left + job.extent, job.a.right);
  tile.a.top = first_row(job.a, tile.a.left) / VECTOR_WIDTH * VECTOR_WIDTH;
  tile.a.bottom = end_row(job.a, tile.a.right - 1);
  keep_slice(&tile.a.top, &tile.a.bottom, tile.slice, slices, STRIPE);
  return tile;
}

// The rows in which a layer's columns have any element, and those in which they have all.
typedef struct {
  position top, bottom, full_top, full_bottom;
} Rows;

INLINE Rows rows_of(Stored a, position col) {
  const position last = min(col + WORK_PER_ITEM, (position)a.right) - 1;
  return (Rows){first_row(a, col), last < col ? 0 : end_row(a, last), first_row(a, last),
                last < col + WORK_PER_ITEM - 1 ? 0 : end_row(a, col)};
}

// The runs of the item at `place` in its layer. They start a multiple of `grain` under the tile's top.
#define EACH_RUN(row, a, rows, place, grain)                                              \
  for (position row = rows.top - (rows.top - (position)a.top) % (grain) + RUN_START(place); \
       row < rows.bottom; row += STRIPE)

INLINE bool is_full(Rows rows, position row) {
  return row >= rows.full_top && row + RUN_EXTENT <= rows.full_bottom;
}

INLINE Part stored_part(Stored a, position row, position col) {
  return PART_OF_RUN(row, first_row(a, col), col < (position)a.right ? end_row(a, col) : 0);
}

// A vector's run, of any step and alignment.
INLINE lanes run_of(global const input* vector, Stride stride, position row, Part part) {
  global const input* from = ELEMENT(vector, stride, row);
  const bool adjacent = SPREAD == 1 && stride.step == 1 && part.begin == 0 && part.end == RUN_EXTENT;
  return signed_lanes(adjacent ? load_input_lanes(from) : load_part(from, stride.step, part),
                      stride.sign);
}
)CL";

}  // namespace clgemm::detail::kernels
