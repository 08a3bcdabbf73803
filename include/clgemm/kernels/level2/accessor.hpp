#pragma once

#include "../common/vector.hpp"

namespace clgemm::detail {

/// The elements from `below` under the diagonal to `above` over it, within a window whose `bottom`
/// and `right` lie just outside. A count of -1 leaves out the diagonal too.
CLGEMM_DETAIL_SHARED_STRUCT(Accessor, (), {
  cl_long origin, pitch, curve, sign;
  cl_long top, bottom, left, right, below, above;
});

/// What stands for a diagonal that the accessor leaves out.
CLGEMM_DETAIL_SHARED_ENUM(Diagonal, cl_long, "DIAGONAL_", none, unit, symmetric, hermitian);

/// A launch has `count` results from `first`, in `tiles` of `extent`. Each tile's terms are cut
/// into `splits`. With `to_scratch`, each split leaves a row of `count` partial sums there. ger and
/// trsv take these too.
CLGEMM_DETAIL_SHARED_STRUCT(GemvArgs, (Accessor, Stride, Diagonal), {
  Accessor a;
  Stride x, y;
  cl_long first, count, tiles, extent, splits, to_scratch;
  Diagonal diagonal;
});

namespace kernels {

/// Finds the elements of a matrix that is stored by columns, whether dense, banded or PACKED. Needs
/// WIDE_POSITIONS, unless rows and columns can be counted in an int.
inline constexpr Source accessor({&vector_io, &source_of<GemvArgs>},
                                 {"kernels/level2/accessor.hpp", __LINE__, R"CL(
#if WIDE_POSITIONS
typedef long position;
#else
typedef int position;
#endif

INLINE position first_row(Accessor a, position col) {
  return max((position)a.top, col - (position)a.above);
}
INLINE position end_row(Accessor a, position col) {
  return min((position)a.bottom, col + (position)a.below + 1);
}
INLINE position first_col(Accessor a, position row) {
  return max((position)a.left, row - (position)a.below);
}
INLINE position end_col(Accessor a, position row) {
  return min((position)a.right, row + (position)a.above + 1);
}

INLINE long address_of(Accessor a, position row, position col) {
  const long bend = PACKED ? a.curve * ((long)col * (col + 1) >> 1) : 0;
  return (a.origin + col * a.pitch + bend + row) * PARTS;
}

// Goes from an element to its neighbours in a row, by additions alone.
typedef struct {
  long address, step, bend;
} Walk;

INLINE Walk walk_from(Accessor a, position row, position col, int direction) {
  const long bend = PACKED ? a.curve : 0;
  const long step = direction * (a.pitch + bend * (direction > 0 ? col + 1 : col));
  return (Walk){address_of(a, row, col), step * PARTS, bend * PARTS};
}

INLINE Walk next_of(Walk walk) {
  return (Walk){walk.address + walk.step, walk.step + walk.bend, walk.bend};
}

INLINE value stored_element(Cursor matrix, Accessor a, position row, position col) {
  return signed_value(load_input(seek(matrix, address_of(a, row, col))), a.sign);
}

#define GEMV_PARAMETERS                                                             \
  Cursor matrix, Cursor x, global output* y, global value* partials, GemvArgs args, \
  value alpha, value beta
#define GEMV_ARGUMENTS matrix, x, y, partials, args, alpha, beta

// The sign with which the stored elements serve as the other triangle's.
INLINE long mirror_sign(GemvArgs args) {
  return args.diagonal == DIAGONAL_HERMITIAN ? -args.a.sign : args.a.sign;
}
)CL"});

/// How a work-group walks through its tile. A team of SPAN work-items lies along a column and
/// covers a stripe of rows. The group has several teams side by side, and each takes WORK_PER_ITEM
/// columns at a time. Needs HAS_REMAINDER, unless all columns have the same whole vectors.
inline constexpr Source accessor_tiles({&accessor}, {"kernels/level2/accessor.hpp", __LINE__, R"CL(
#define TEAMS (GROUP_SIZE / SPAN)
#define STRIPE (SPAN * VECTOR_WIDTH)
#define BUNCH (TEAMS * WORK_PER_ITEM)

// A tile is a narrower window. Its top is a multiple of VECTOR_WIDTH.
typedef struct {
  Accessor a;
  position index, split;
} Tile;

// A CPU's threads take long stretches of work-groups, so they get a triangle's large and small
// tiles in turn.
INLINE position in_fair_order(position turn, position tiles) {
  if (!ON_CPU) return turn;
  return turn % 2 == 0 ? turn / 2 : tiles - 1 - turn / 2;
}

// Cuts the range into equal splits, whose length `multiple` divides, and keeps one.
INLINE void keep_split(long* begin, long* end, position split, position splits, int multiple) {
  const position length =
      CEIL_DIV(CEIL_DIV((position)MAX(*end - *begin, 0), splits), multiple) * multiple;
  *begin += split * (long)length;
  *end = MIN(*end, *begin + length);
}

// Some rows, and a split of the columns that reach them.
INLINE Tile tile_of_rows(GemvArgs args, position group) {
  const position tiles = args.tiles;
  Tile tile = {args.a, in_fair_order(group % tiles, tiles),
               in_fair_order(group / tiles, args.splits)};
  tile.a.top += tile.index * args.extent;
  tile.a.bottom = MIN(tile.a.top + args.extent, args.a.bottom);
  tile.a.left = first_col(args.a, tile.a.top);
  tile.a.right = end_col(args.a, tile.a.bottom - 1);
  keep_split(&tile.a.left, &tile.a.right, tile.split, args.splits, BUNCH);
  return tile;
}

// Some columns, and a split of the rows that they reach.
INLINE Tile tile_of_columns(GemvArgs args, position group) {
  const position splits = args.splits;
  Tile tile = {args.a, in_fair_order(group / splits, args.tiles), group % splits};
  tile.a.left += tile.index * args.extent;
  tile.a.right = MIN(tile.a.left + args.extent, args.a.right);
  tile.a.top = first_row(args.a, tile.a.left) / VECTOR_WIDTH * VECTOR_WIDTH;
  tile.a.bottom = end_row(args.a, tile.a.right - 1);
  keep_split(&tile.a.top, &tile.a.bottom, tile.split, splits, STRIPE);
  return tile;
}

// A team's columns. They all have the rows of the `body`, which are moved in vectors. The other
// rows that any of them has are the remainder, and are taken one by one.
typedef struct {
  position first;
  int count;
  position top, body_top, body_bottom, bottom;
} Columns;

// The body lies within `inner`, which is the tile or a part of it.
INLINE Columns columns_at(Accessor a, Accessor inner, position first) {
  Columns c = {first, clamp((position)a.right - first, (position)0, (position)WORK_PER_ITEM)};
  const position last = first + c.count - 1;
  c.top = first_row(a, first);
  c.bottom = c.count > 0 ? max(end_row(a, last), c.top) : c.top;
  // An aligned vector is moved whole or not at all.
  const position multiple = ALIGNED ? VECTOR_WIDTH : 1;
  c.body_top = (first_row(inner, last) + multiple - 1) & -multiple;
  c.body_bottom = end_row(inner, first) & -multiple;
  if (c.count == 0 || c.body_bottom <= c.body_top) c.body_top = c.body_bottom = c.top;
  return c;
}

// The vectors of the work-item at `place` in its team. The first stripe starts at `start`.
#define EACH_VECTOR(row, columns, start, place)                                        \
  ROLLED for (position row = (start) + VECTOR_START(place); row < columns.body_bottom; \
              row += STRIPE)                                                           \
    if (!ALIGNED || row >= columns.body_top)

// Whether a vector is loaded in one piece. Only a CPU's kernel decides that at run time.
INLINE bool is_whole(Columns c, position row) {
  return ALIGNED || (SPREAD == 1 && row >= c.body_top && row + VECTOR_WIDTH <= c.body_bottom);
}

INLINE Part part_at(Columns c, position row, bool whole) {
  return whole ? WHOLE_VECTOR : PART_OF_VECTOR(row, c.body_top, c.body_bottom);
}

INLINE int remainder_rows(Columns c) {
  return HAS_REMAINDER ? c.bottom - c.top - (c.body_bottom - c.body_top) : 0;
}

INLINE position remainder_row(Columns c, int index) {
  const position row = c.top + index;
  return row < c.body_top ? row : row + c.body_bottom - c.body_top;
}

// Which of the columns have this row.
INLINE Part columns_with(Accessor a, Columns c, position row) {
  return (Part){MAX(first_col(a, row) - c.first, 0),
                min(end_col(a, row) - c.first, (position)c.count)};
}

#define EACH_COLUMN_IN(w, part) UNROLLED(w, WORK_PER_ITEM) if (part.begin <= w && w < part.end)

// A CPU prefetches further down a long column, and from a short one the next columns.
INLINE long bytes_ahead(Columns c, Walk walk) {
  const bool is_short = c.bottom - c.top <= 4096 / (int)sizeof(input) / PARTS;
  return is_short ? BUNCH * walk.step * (long)sizeof(input) : 320;
}

// Missing columns give zeros.
INLINE void load_vectors(realn* vectors, Cursor matrix, Accessor a, Columns c, position row,
                         bool whole) {
  Walk walk = walk_from(a, row, c.first, 1);
  const long ahead = bytes_ahead(c, walk);
  UNROLLED(w, WORK_PER_ITEM) {
    const Cursor from = seek(matrix, walk.address);
#if CURSOR_IS_POINTER
    PREFETCH(from, ahead, 3);
#endif
    vectors[w] = whole ? load_vector(from, 1, w < c.count)
                    : load_part(from, 1, w < c.count ? part_at(c, row, whole) : NO_PART);
    walk = next_of(walk);
  }
}

INLINE void load_remainder(value* elements, Cursor matrix, Accessor a, Columns c, position row) {
  const Part part = columns_with(a, c, row);
  Walk walk = walk_from(a, row, c.first, 1);
  UNROLLED(w, WORK_PER_ITEM) {
    elements[w] = load_input_if(part.begin <= w && w < part.end, seek(matrix, walk.address));
    walk = next_of(walk);
  }
}

// The element of x or y for each column.
INLINE void load_scalars(value* scalars, Cursor operand, Stride stride, Columns c) {
  Cursor from = SEEK_ELEMENT(operand, stride, c.first);
  UNROLLED(w, WORK_PER_ITEM) {
    scalars[w] = signed_value(load_input_if(w < c.count, from), stride.sign);
    from = seek(from, stride.step * PARTS);
  }
}

// VECTOR_WIDTH elements of x or y, of any step and alignment.
INLINE realn vector_of(Cursor operand, Stride stride, Columns c, position row, bool whole) {
  Cursor from = SEEK_ELEMENT(operand, stride, row);
  const Part part = part_at(c, row, whole);
  if (!ON_CPU || stride.step != 1) {
    return signed_vector(load_part(from, stride.step, part), stride.sign);
  }
  return signed_vector(whole ? load_realn(from) : load_part(from, 1, part), stride.sign);
}
)CL"});

}  // namespace kernels
}  // namespace clgemm::detail
