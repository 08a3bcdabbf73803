#pragma once

#include "../common/triangle.hpp"
#include "../common/vector.hpp"

namespace clgemm::detail {

/// What a vector scales.
CLGEMM_DETAIL_SHARED_ENUM(Scales, int, "SCALES_", nothing, rows, columns);

CLGEMM_DETAIL_SHARED_STRUCT(CopyArgs, (Stride, StoredTriangle), {
  cl_long a_offset, lda, b_offset, ldb, m, n, first_tile;
  Stride x;
  StoredTriangle triangle;
  cl_int sign;  // of A's imaginary parts
});

namespace kernels {

/// B = alpha * A, for a column-major B. Needs MatrixCopy's fields, PITCH and ROW_MAJOR, which is
/// A's order. A MIRRORED A stores a triangle. SCALES says what x scales. Without those, a CPU's
/// lone work-item may take real numbers in vectors, with a VECTOR_WIDTH of at least 4.
inline constexpr Source matrix_copy({&vector_io, &triangle, &source_of<CopyArgs>,
                                     &source_of<Scales>},
                                    {"kernels/level3/copy.hpp", __LINE__, R"CL(
// The work-items share `lines` lines of `length`, side by side along each. The tile is cut off
// after `extent`, as (length, lines), unless it is `whole`: then a GPU's loads can all start at
// once.
#define EACH_PLACE(i, line, length, lines, extent, whole)                                        \
  const int along = MIN(GROUP_SIZE, length), across = GROUP_SIZE / along;                        \
  const int first_i = (uint)get_local_id(0) % along, first_line = (uint)get_local_id(0) / along; \
  const int steps = whole ? (length) / along : CEIL_DIV(extent.x - first_i, along);              \
  const int turns = whole ? (lines) / across : CEIL_DIV(extent.y - first_line, across);          \
  EACH_TURN for (int turn = 0, line = first_line; turn < turns; ++turn, line += across)          \
    for (int step = 0, i = first_i; step < steps; ++step, i += along)

#if ON_CPU
#define EACH_TURN ROLLED
#else
#define EACH_TURN UNROLL_BY(16)
#endif

// Takes the elements that are stored, or else those of the mirror image.
INLINE void fetch(local value* tile, global const input* from, long ld, StoredTriangle t,
                  bool is_image, int2 room, bool whole) {
  const bool by_rows = ROW_MAJOR != is_image;
  const int2 extent = by_rows ? room.yx : room;
  EACH_PLACE(i, line, by_rows ? TILE_N : TILE_M, by_rows ? TILE_M : TILE_N, extent, whole) {
    const int row = by_rows ? line : i, col = by_rows ? i : line;
    value x = load_input(from + (line * ld + i) * PARTS);
#if MIRRORED && PARTS == 2
    x.y = imaginary_part(t, row, col, x.y);
#endif
    if (!MIRRORED || (inset(t, row, col) < 0) == is_image) tile[col * PITCH + row] = x;
  }
}

INLINE void fetch_tile(local value* tile, global const input* a, CopyArgs args, long2 origin,
                       int2 room, bool whole) {
  const long2 stride = ROW_MAJOR ? (long2)(args.lda, 1) : (long2)(1, args.lda);
  const StoredTriangle t =
      MIRRORED ? triangle_from(args.triangle, origin.x, origin.y) : args.triangle;
  a += (args.a_offset + origin.x * stride.x + origin.y * stride.y) * PARTS;
  if (!MIRRORED || greatest_inset(t, room) >= 0) fetch(tile, a, args.lda, t, false, room, whole);
  if (MIRRORED && least_inset(t, room) < 0)
    fetch(tile, a + t.shift * (stride.y - stride.x) * PARTS, args.lda, t, true, room, whole);
}

INLINE void store_tile(local const value* tile, global output* b, global const input* x,
                       CopyArgs args, value alpha, long2 origin, int2 room, bool whole) {
  b += (args.b_offset + origin.x + origin.y * args.ldb) * PARTS;
  EACH_PLACE(row, col, TILE_M, TILE_N, room, whole) {
    const value scalar = SCALES == SCALES_NOTHING
        ? alpha : element_of(x, args.x, SCALES == SCALES_ROWS ? origin.x + row : origin.y + col);
    const value element = times(scalar, signed_value(tile[col * PITCH + row], args.sign));
    store_output(b + (col * args.ldb + row) * PARTS, element);
  }
}

#if VECTOR_WIDTH > 1
// The last vector of a line steps back to be whole.
#define EACH_VECTOR(i, length)               \
  for (int next = 0, i = 0; next < (length); \
       next += VECTOR_WIDTH, i = min(next, (length) - VECTOR_WIDTH))

// Where numbers of 16 bits only change places, two columns of the tile go as one of floats.
#if ROW_MAJOR && INPUT == OUTPUT && OUTPUT_IS_16_BIT && CLANG_FOR_CPU && defined(__ENDIAN_LITTLE__)
typedef realn __attribute__((aligned(2))) pairs;
#define IN_PAIRS(alpha, cols) (alpha == 1 && cols % 2 == 0 && cols >= 2 * VECTOR_WIDTH)
#define LOAD_PAIRS(from) *(global const pairs*)(from)
#define ONE_OF_PAIRS(x, which) WIDE(convert_ushort)(WIDE(as_uint)(x) >> 16 * (which))
#else
#define IN_PAIRS(alpha, cols) false
#define LOAD_PAIRS(from) (realn)0
#define ONE_OF_PAIRS(x, which) (WIDE(OUTPUT_TYPE))0
#endif

// A transposition's lines are too short for the processor to fetch them ahead by itself.
INLINE void fetch_vectors(local value* tile, global const input* a, long ld, int2 room,
                          bool in_pairs) {
#if ROW_MAJOR
  EACH_VECTOR(row, room.x) EACH_VECTOR(col, room.y >> in_pairs) {
    realn square[VECTOR_WIDTH];
    global const input* from = a + row * ld + (col << in_pairs);
    UNROLLED(i, VECTOR_WIDTH) {
      square[i] = in_pairs ? LOAD_PAIRS(from) : load_realn(from);
      PREFETCH(from, min(VECTOR_WIDTH, room.x - VECTOR_WIDTH - row) * ld * sizeof(input), 2);
      from += ld;
    }
    transpose(square);
    UNROLLED(i, VECTOR_WIDTH) VSTORE(tile + (col + i) * PITCH + row, square[i]);
  }
#else
  for (int col = 0; col < room.y; ++col)
    EACH_VECTOR(row, room.x) VSTORE(tile + col * PITCH + row, load_realn(a + col * ld + row));
#endif
}

INLINE WIDE(OUTPUT_TYPE) scaled(value alpha, realn x) {
#if INPUT == STORAGE_BRAIN16 && OUTPUT == STORAGE_BRAIN16  // which is slow to round
  if (alpha == 1) return WIDE(convert_ushort)(WIDE(as_uint)(x) >> 16);
#endif
  return narrowed(alpha * x);
}

INLINE void store_vectors(local const value* tile, global output* b, long ld, value alpha,
                          int2 room, bool in_pairs) {
  const int last = room.x - VECTOR_WIDTH;
  for (int col = 0; col < room.y; ++col, b += ld) {
    local const value* const column = tile + (col >> in_pairs) * PITCH;
#define RESULT_AT(row) \
  (in_pairs ? ONE_OF_PAIRS(VLOAD(column + row), col % 2) : scaled(alpha, VLOAD(column + row)))
    for (long row = 0; row < last; row += VECTOR_WIDTH) {
      if (ROW_MAJOR) PREFETCH(b + row, min(8, room.y - 1 - col) * ld * sizeof(output), 2);
      VSTORE(b + row, RESULT_AT(row));
    }
    VSTORE(b + last, RESULT_AT(last));
  }
}
#endif

// A tile is read before any of it is written, so B may be A.
GROUP_KERNEL void matrix_copy(global const input* a, global output* b, global const input* x,
                              CopyArgs args, value alpha) {
  local value tile[TILE_N * PITCH];
  const ulong down = CEIL_DIV(args.m, TILE_M), group = args.first_tile + get_group_id(0);
  const long2 origin = (long2)(group % down * TILE_M, group / down * TILE_N);
  const int2 room = convert_int2(min((long2)(args.m, args.n) - origin, (long2)(TILE_M, TILE_N)));
  const bool is_whole = !ON_CPU && room.x == TILE_M && room.y == TILE_N;

#if VECTOR_WIDTH > 1
  if (!is_zero(alpha) && room.x >= VECTOR_WIDTH && (room.y >= VECTOR_WIDTH || !ROW_MAJOR)) {
    a += ROW_MAJOR ? origin.x * args.lda + origin.y : origin.x + origin.y * args.lda;
    a += args.a_offset, b += args.b_offset + origin.x + origin.y * args.ldb;
    UNROLLED(in_pairs, 2) if (in_pairs == IN_PAIRS(alpha, room.y)) {
      fetch_vectors(tile, a, args.lda, room, in_pairs);
      store_vectors(tile, b, args.ldb, alpha, room, in_pairs);
    }
    return;
  }
#endif
  if (is_zero(alpha))
    for (int i = get_local_id(0); i < TILE_N * PITCH; i += GROUP_SIZE) tile[i] = 0;
  else if (is_whole)
    fetch_tile(tile, a, args, origin, room, true);
  else
    fetch_tile(tile, a, args, origin, room, false);
  GROUP_BARRIER(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  if (is_whole)
    store_tile(tile, b, x, args, alpha, origin, room, true);
  else
    store_tile(tile, b, x, args, alpha, origin, room, false);
}
)CL"});

}  // namespace kernels
}  // namespace clgemm::detail
