#pragma once

#include "../common/batch.hpp"
#include "../common/triangle.hpp"

namespace clgemm::detail {

/// How A or B finds its elements. A line of a packed operand is one value of p, and its ld is the
/// pitch.
CLGEMM_DETAIL_SHARED_ENUM(Form, int, "FORM_", stored, in_planes, packed, nchw_patches,
                          nhwc_patches);

/// A dimension of C.
CLGEMM_DETAIL_SHARED_ENUM(Dimension, int, "DIMENSION_", none, rows, cols, both);

/// Whether there is a batch, and whether its entries have their own alpha or beta, or are the
/// groups of a convolution.
CLGEMM_DETAIL_SHARED_ENUM(Batching, int, "BATCHING_", none, strided, listed, grouped);

/// Divides numbers below 2^31 by `count`, with a multiplication.
CLGEMM_DETAIL_SHARED_STRUCT(Divider, (), { cl_uint count, multiplier, shift; });

/// Row 0 is row `first` of its plane, and `last` more planes follow. The gap counts elements.
CLGEMM_DETAIL_SHARED_STRUCT(PlaneGaps, (Divider), {
  cl_long gap;
  Divider height;
  cl_uint first, last, unused;
});

/// A or B.
CLGEMM_DETAIL_SHARED_STRUCT(InputArgs, (BatchOffsets, PlaneGaps), {
  cl_long offset, ld;
  BatchOffsets batch;
  PlaneGaps planes;
});

/// C, or an addend.
CLGEMM_DETAIL_SHARED_STRUCT(OutputArgs, (BatchOffsets, PlaneGaps), {
  cl_long offset, row_stride, col_stride;
  BatchOffsets batch;
  PlaneGaps planes;
});

/// A convolution's walk over its images. A tap is one element of a filter. `minor` is whichever of
/// a filter's pixels and channels count faster. `start` is the first tap's place in the first
/// window. `padding` is the images' zero point.
CLGEMM_DETAIL_SHARED_STRUCT(WindowArgs, (Divider), {
  Divider pixels, row_pixels, minor, row_taps;
  cl_int stride_y, stride_x, start_y, start_x, step_y, step_x;
  cl_uint height, width, image_stride, pixel_stride, channel_stride;
  cl_uint first_pixel, first_tap, last_element;
  cl_int padding, unused;
});

/// A scale or a bias.
CLGEMM_DETAIL_SHARED_STRUCT(EpilogueVector, (), { cl_long first, step; });

CLGEMM_DETAIL_SHARED_STRUCT(EpilogueArgs, (OutputArgs, EpilogueVector), {
  OutputArgs addend;
  EpilogueVector row_scale, col_scale, row_bias, col_bias;
  cl_long first_row, first_col;     // of this C within the whole
  cl_ulong low, high;               // the bits of the activation's numbers
  cl_ulong arg0, arg1, arg2, arg3;  // and of the expression's
  cl_int zero_point, unused;        // of the output
});

/// Those of A or B: a vector's elements, or else one `shared` number.
CLGEMM_DETAIL_SHARED_STRUCT(ZeroPointArgs, (EpilogueVector), {
  EpilogueVector elements;
  cl_int shared, is_vector;
});

/// The ends of a ragged batch are the table's ints from `ends` on. A launch has `count` entries
/// from `first_entry`, and starts at row `first` of them all.
CLGEMM_DETAIL_SHARED_STRUCT(RaggedArgs, (), {
  cl_long ends;
  cl_int first_entry, count, first, unused;
});

/// What all GEMM kernels take. It is one struct, as each argument costs the host time.
CLGEMM_DETAIL_SHARED_STRUCT(
    GemmArgs, (InputArgs, EpilogueArgs, WindowArgs, ZeroPointArgs, RaggedArgs, StoredTriangle), {
      InputArgs a, b;
      OutputArgs c;
      cl_long scratch_offset;  // of a kernel's own part
      cl_long alpha_list, beta_list;
      EpilogueArgs epilogue;
      WindowArgs window;
      ZeroPointArgs a_zero_points, b_zero_points;
      RaggedArgs ragged;
      cl_int m, n, k;
      cl_int split_depth;             // the k of each split, which has an m x n result of its own
      cl_int a_sign, b_sign;          // of the imaginary parts
      cl_int tiles;                   // in one C, for kernels that walk it in tiles
      cl_int tile_m, stages;          // for kernels that take these at run time
      cl_int is_partial;              // see `is_partial`
      cl_int whole_tiles;             // the first tiles, which are not split
      cl_int batch_count;             // of this launch
      cl_int k_range_step;            // see `k_range_of`
      cl_int group_rows, group_cols;  // see GROUP_ORIGIN
      StoredTriangle triangle;        // of whichever operand has one
    });

namespace kernels {

/// Rows or columns that lie in planes with gaps between them.
inline constexpr Source planes({&source_of<PlaneGaps>}, {"kernels/gemm/args.hpp", __LINE__, R"CL(
INLINE uint divided(uint x, Divider d) {
  return ((uint)((ulong)x * d.multiplier >> 32) + x) >> d.shift;
}

// The quotient and the remainder.
INLINE uint2 divmod(uint x, Divider d) {
  const uint quotient = divided(x, d);
  return (uint2)(quotient, x - quotient * d.count);
}

INLINE long gap_before(PlaneGaps x, int row) {
  return min(divided(x.first + row, x.height), x.last) * x.gap;
}
)CL"});

/// Finds the operands and scalars of a batch entry. Needs the defines of `GemmHooks`.
inline constexpr Source gemm_args({&source_of<GemmArgs>, &source_of<Form>, &source_of<Dimension>,
                                   &source_of<Batching>, &batch, &planes},
                                  {"kernels/gemm/args.hpp", __LINE__, R"CL(
#define IS_GATHERED(form) ((form) == FORM_NCHW_PATCHES || (form) == FORM_NHWC_PATCHES)
#define GATHERS (IS_GATHERED(FORM_A) || IS_GATHERED(FORM_B))

// Which operand a helper has is known only after inlining. Ruling out what neither operand needs
// before that can halve the time of a build.
#define HAS_FORM(x, kind) ((FORM_A == kind || FORM_B == kind) && (x).form == kind)
#define HOLDS_PATCHES(x) (GATHERS && IS_GATHERED((x).form))

// In a Dimension such as UINT8_INPUTS, the rows stand for A and the columns for B.
#define SIDE_A DIMENSION_ROWS
#define SIDE_B DIMENSION_COLS

// uint8 is loaded as if it were int8. Flipping its top bit then makes it 128 less, whether it has
// been widened or is one of four in a word.
#define TOP_BITS 0x80808080
#define SIGNED_NUMBER(x, side) ((x) ^ (UINT8_INPUTS & (side) ? 0xFFFFFF80 : 0))
#define SIGNED_WORD(x, side) ((x) ^ (UINT8_INPUTS & (side) ? TOP_BITS : 0))

#define BATCHED (BATCHING != BATCHING_NONE)
#define LISTED (BATCHING == BATCHING_LISTED)
#define GROUPED (BATCHING == BATCHING_GROUPED)

// An epilogue's vectors run through the filters of all groups.
#define GROUP_ORIGIN(entry) ((int2)(args.group_rows, args.group_cols) * (GROUPED ? entry : 0))

#if BATCHED
#define BATCH_PARAMETERS , global const long* restrict table
#define AND_TABLE , table
#define START_OF(x, entry) ((x).offset + batch_offset((x).batch, table, entry))
#define SCALAR_OF(name, entry) batch_scalar(name, table, LISTED ? args.name##_list : -1, entry)
#else
#define BATCH_PARAMETERS
#define AND_TABLE
#define START_OF(x, entry) (x).offset
#define SCALAR_OF(name, entry) name
#endif

// RAGGED is the Dimension of C that the entries share out. Each computes whole tiles of the one
// matrix, and stores only its own part of them.
#if RAGGED != DIMENSION_NONE
#define IS_RAGGED 1
#define ALONG_RAGGED(place) (RAGGED == DIMENSION_ROWS ? (place).x : (place).y)
#define RANGE_OF(entry) (int2)(end_of((entry) - 1, args, table), end_of(entry, args, table))

INLINE int end_of(int entry, GemmArgs args, global const long* table) {
  const RaggedArgs x = args.ragged;
  const int end = x.first_entry + entry < 0 ? 0 : listed_int(table, x.ends + x.first_entry + entry);
  return min(max(end, x.first) - x.first, ALONG_RAGGED((int2)(args.m, args.n)));
}
#else
#define IS_RAGGED 0
#define RANGE_OF(entry) (int2)(0, args.n)
#endif

// Narrows the range from k.x to before k.y for the tile at `origin`, as trmm needs. With K_RANGE, A
// or B is zero beyond its diagonal blocks of order |k_range_step|: to their right if that is
// positive, and else to their left.
INLINE int2 k_range_of(GemmArgs args, int2 origin, int2 k) {
  if (K_RANGE == DIMENSION_NONE) return k;
  const int order = abs(args.k_range_step);
  const int first = (K_RANGE == DIMENSION_ROWS ? origin.x : origin.y) / order * order;
  return args.k_range_step > 0 ? (int2)(k.x, min(k.y, first + order))
                               : (int2)(max(k.x, first), k.y);
}

INLINE long gap_at(PlaneGaps x, int dimension, int row, int col) {
  return dimension == DIMENSION_NONE ? 0 : gap_before(x, dimension == DIMENSION_ROWS ? row : col);
}
)CL"});

}  // namespace kernels
}  // namespace clgemm::detail
