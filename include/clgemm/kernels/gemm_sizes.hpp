#pragma once

namespace clgemm::detail::kernels {

/// The arguments of all GEMM kernels. Needs the defines of `GemmHooks`.
inline constexpr const char* gemm_sizes = R"CL(
// ACCESS_A and ACCESS_B: how an operand's elements are found.
#define AS_STORED 0
#define IN_PLANES 1
#define PREPACKED 2
#define NCHW_PATCHES 3
#define NHWC_PATCHES 4
#define IS_GATHERED(access) ((access) >= NCHW_PATCHES)

// PLANES_C, PLANES_ADDEND and STAIRS: the dimension of C that they apply to, or 0.
#define OF_ROWS 1
#define OF_COLS 2

// BATCH is 1, or this if alpha or beta may come from the table.
#define LISTED (BATCH == 2)

typedef struct {
  long offset, ld;
  Members members;
  Planes planes;
} Factor;

typedef struct {
  long offset, row_stride, col_stride;
  Members members;
  Planes planes;
} Target;

// A convolution's walk over its images. A tap is one element of a filter. `minor` is whichever of a
// filter's pixels and channels count faster. `start` is the first tap's place in the first window.
typedef struct {
  Divider pixels, row_pixels, minor, row_taps;
  int stride_y, stride_x, start_y, start_x, step_y, step_x;
  uint height, width, image_elements, pixel_stride, channel_stride;
  uint first_pixel, first_tap, last_element;
} Window;

typedef struct {
  long first, step;
} Line;

// The bounds are a number's bits. C's first element is (first_row, first_col) of the whole.
typedef struct {
  Target addend;
  Line row_scale, col_scale, row_bias, col_bias;
  long first_row, first_col;
  ulong low, high;
} Steps;

// One argument, as each costs the host time. k is cut into slices of slice_depth, and each of those
// has an m x n result of its own. The signs are those of the operands' imaginary parts. The
// triangle is that of whichever operand has one. Kernels that walk C in tiles get their count for
// each of the `count` members.
typedef struct {
  Factor a, b;
  Target c;
  long maps_offset, alpha_list, beta_list;
  Steps steps;
  Window window;
  int m, n, k, slice_depth, a_sign, b_sign, tiles, count, stair;
  Triangle triangle;
} Sizes;

#if BATCH
#define BATCH_PARAMETERS , global const long* restrict table
#define START_OF(x, member) ((x).offset + member_offset((x).members, table, member))
#define FACTOR_OF(name, member) member_scalar(name, table, LISTED ? size.name##_list : -1, member)
#else
#define BATCH_PARAMETERS
#define START_OF(x, member) (x).offset
#define FACTOR_OF(name, member) name
#endif

// The terms from k.x to before k.y, less those that are zero for the tile at `origin`. With STAIRS,
// one factor is zero beyond its diagonal blocks of order |stair|: to their right if that is
// positive, and else to their left.
INLINE int2 nonzero_terms(Sizes size, int2 origin, int2 k) {
  if (!STAIRS) return k;
  const int order = abs(size.stair);
  const int first = (STAIRS == OF_ROWS ? origin.x : origin.y) / order * order;
  return size.stair > 0 ? (int2)(k.x, min(k.y, first + order)) : (int2)(max(k.x, first), k.y);
}

INLINE long gap_at(Planes x, int dimension, int row, int col) {
  return dimension == 0 ? 0 : gap_before(x, dimension == OF_ROWS ? row : col);
}
)CL";

}  // namespace clgemm::detail::kernels
