#pragma once

#include "../common/vector.hpp"
#include "../gemm/epilogue.hpp"

namespace clgemm::detail {

/// A work-group takes `share` of the output's `blocks`. In nhwc it does so for `lanes` vectors of
/// filters, a power of two, and all the filters make `slices` of those.
CLGEMM_DETAIL_SHARED_STRUCT(DepthwiseArgs, (Divider), {
  cl_long first_group;
  Divider blocks_along, blocks_across, filters, multiplier;
  cl_uint blocks, share, lanes, slices;
  cl_int output_height, filter_height, flipped, unused;
});

namespace kernels {

/// The unit of work in a convolution whose filters have one channel each. A holds the filters, B
/// the images, and C has a row for each filter.
///
/// A block is up to LENGTH vectors of results in a line. With CHANNELS_LAST it runs along a row,
/// and a vector holds adjacent filters. Otherwise it runs down the image, and a vector holds
/// adjacent pixels across it. A filter of TAPS x TAPS with a stride of STEP loads each line across
/// the block only once. With a TAPS and STEP of 1, any filter goes tap by tap.
inline constexpr Source depthwise_block({&gemm_result, &vector_io},
                                        {"kernels/conv/depthwise.hpp", __LINE__, R"CL(
#define SPAN(count) (((count) - 1) * STEP + TAPS)
#define TAPS_OF(axis) (TAPS > 1 ? TAPS : (axis).taps)
#define LINE_STEP(axis) (TAPS > 1 ? 1U : (axis).stride)

// A CPU loads whole vectors anywhere, and masks what it should not have. A GPU's always fit.
#define MASKS_VECTORS (ON_CPU && VECTOR_WIDTH > 1)

// Bytes are multiplied as floats, which is faster. A sum of up to 256 such products is exact.
#if INPUT_IS_INTEGER
#define FLOATING float
#define TO_FLOAT(x) convert_float(as_int(x))
#define TO_FLOATS(x) WIDE(convert_float)(WIDE(as_int)(x))
#define FROM_FLOATS(x) WIDE(as_uint)(WIDE(convert_int)(x))
#define ADD_PRODUCT mad
#else
#define FLOATING REAL
#define TO_FLOAT
#define TO_FLOATS
#define FROM_FLOATS
#define ADD_PRODUCT MULTIPLY_ADD
#endif
typedef WIDE(FLOATING) floatingn;

#if ZERO_POINTS
#define CENTERED_TAP(x, filter) \
  (SIGNED_NUMBER(x, SIDE_A) - zero_point_at(&b->result->a_zero_points, SIDE_A, filter))
#define PADDING_OF(b) (uint)(b)->result->b_zero_points.shared
#define CENTERED_INPUT(x) (SIGNED_NUMBER(x, SIDE_B) - SIGNED_NUMBER(PADDING_OF(b), SIDE_B))
#else
#define CENTERED_TAP(x, filter) (x)
#define PADDING_OF(b) 0
#define CENTERED_INPUT(x) (x)
#endif

// One direction of the images, in which the filter takes so many `places`. The steps lead to the
// next element of the input, pixel of the output and tap of the filter.
typedef struct {
  int size, places, taps, start, stride, dilation;
  int input_step, pixel_step, tap_step;
  int first;  // where the block's first window starts
} Axis;

typedef struct {
  const Result* result;
  Cursor filters, images;
  global output* results;
  local const floatingn* staged;  // the first tap of the block's filters, with the next `lanes` on
  long ld, origin;            // the latter in the images, of the first filter's channel
  Axis along, across;
  int filter, pixel;  // the first of each
  int length, count;  // of the vectors that exist, and of their elements
  int first_tap, lanes;
} Block;

INLINE real tap_at(const Block* b, int filter, int tap) {
  return CENTERED_TAP(load_real(b->filters, filter * b->ld + tap), filter);
}

INLINE int tap_number(const Block* b, int along, int across) {
  return b->first_tap + along * b->along.tap_step + across * b->across.tap_step;
}

INLINE long line_at(const Block* b, long along) { return b->origin + along * b->along.input_step; }

// What each tap across a line meets, from `across` on. A `size` of 0 makes it all padding.
INLINE void read_line(floatingn* met, const Block* b, long line, uint across, uint size) {
  const Cursor start = seek(b->images, CHANNELS_LAST ? line : line + (int)across);
#if CHANNELS_LAST || MASKS_VECTORS
  const uint numbers[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  UNROLLED(u, TAPS) {
#if CHANNELS_LAST  // padding is loaded from the edge: with no branch, all the loads overlap
    const uint place = min(across + (uint)u, b->across.size - 1U) * b->across.input_step;
    const realn found = load_vector(seek(start, place), 1, true);
#else
    realn found = load_realn(seek(start, u));
    if (STEP == 2) found = (realn)(found.even, load_realn(seek(start, u + VECTOR_WIDTH)).even);
#endif
#if !MASKS_VECTORS
    const bool inside = across + u < size;
#elif CHANNELS_LAST  // a scalar condition would become a branch
    const maskn inside = AS_MASK(VLOAD(numbers) < (across + u < size ? 16U : 0U));
#else
    const maskn inside = AS_MASK(VLOAD(numbers) * STEP + (across + (uint)u) < size);
#endif
    met[u] = TO_FLOATS(CENTERED_INPUT(inside ? found : (realn)PADDING_OF(b)));
  }
#else
  real found[SPAN(VECTOR_WIDTH)], numbers[VECTOR_WIDTH];
  UNROLLED(j, SPAN(VECTOR_WIDTH)) {
    const uint step = j * LINE_STEP(b->across);
#if INPUT_IS_INTEGER  // Intel's compiler would branch around each byte, and then spill
    const real x = load_real(b->images, line + min(across + step, b->across.size - 1U));
    found[j] = CENTERED_INPUT(across + step < size ? x : PADDING_OF(b));
#else
    found[j] = load_input_if(across + step < size, seek(start, step));
#endif
  }
  UNROLLED(u, TAPS) {
    UNROLLED(e, VECTOR_WIDTH) numbers[e] = found[e * STEP + u];
    met[u] = TO_FLOATS(VLOAD(numbers));
  }
#endif
}

INLINE floatingn add_line(floatingn sum, const floatingn* met, const floatingn* taps) {
  UNROLLED(u, TAPS) sum = ADD_PRODUCT(met[u], taps[u], sum);
  return sum;
}

#if MASKS_VECTORS && defined(__clang__)  // as one masked instruction
#define IN_ONE_VECTOR(width) PRAGMA(clang loop unroll(disable) vectorize_width(width))
#define EACH_RESULT(e) \
  IN_ONE_VECTOR(VECTOR_WIDTH) for (int e = 0; e < VECTOR_WIDTH; ++e) if (e < b->count)
#else
#define EACH_RESULT(e) UNROLLED(e, VECTOR_WIDTH) if (e < b->count)
#endif

// The row and column in C of element e of vector i.
#define PLACE_OF(i, e) \
  b->filter + (CHANNELS_LAST ? e : 0), b->pixel + i * b->along.pixel_step + (CHANNELS_LAST ? 0 : e)

INLINE global output* results_at(const Block* b, long pixels) {
  return b->results + (CHANNELS_LAST ? pixels * b->result->col_stride : pixels);
}

INLINE void store_results(const Block* b, int i, floatingn sums) {
  global output* const at = results_at(b, (long)i * b->along.pixel_step);
  real x[VECTOR_WIDTH];
  VSTORE(x, b->result->alpha * FROM_FLOATS(sums));
  if (b->result->beta != 0) EACH_RESULT(e) x[e] += old_share(b->result, PLACE_OF(i, e), at + e);
  if (EPILOGUE) EACH_RESULT(e) x[e] = finished(b->result, PLACE_OF(i, e), x[e]);
  if (b->count == VECTOR_WIDTH) {
    store_vector(at, 1, VLOAD(x));
  } else {
    output numbers[VECTOR_WIDTH];
    VSTORE(numbers, narrowed(VLOAD(x)));
    EACH_RESULT(e) at[e] = numbers[e];
  }
}
)CL"});

/// Needs those defines, and with CHANNELS_LAST the CAPACITY of local memory, in numbers.
inline constexpr Source depthwise({&depthwise_block, &source_of<DepthwiseArgs>},
                                  {"kernels/conv/depthwise.hpp", __LINE__, R"CL(
// `add_taps` adds the products of some taps, which the first window has at `along` and `across`.
// After the last taps it stores the sums.
#if ON_CPU
// A CPU walks along a long block, and has in registers only the sums whose windows it is within.
#define OPEN_SUMS CEIL_DIV(TAPS, STEP)
#define NCHW_AHEAD 2048

INLINE void add_taps(floatingn* sums, const Block* b, floatingn taps[TAPS][TAPS], uint along,
                     uint across, bool is_first, bool is_last) {
  floatingn open[OPEN_SUMS];
  UNROLLED(q, OPEN_SUMS) open[q] = 0;
  // The processor does not foresee what these strides will need next.
  const long next = CHANNELS_LAST ? b->across.input_step : VECTOR_WIDTH;
  const long ahead = CHANNELS_LAST ? ((int)across + TAPS) * next : (int)across + NCHW_AHEAD;
  const long pixels_ahead = CHANNELS_LAST ? b->across.pixel_step : NCHW_AHEAD;
  const uint size = b->along.size;
  long line = line_at(b, (int)along);
  // The steps whose lines are all inside the image have a loop of their own.
  ROLLED for (int i = 1 - OPEN_SUMS; i < b->length;) UNROLLED(is_inner, 2) {
    const int inner = TAPS > 1 && i >= 0 && along < size ? (size - along) / STEP : 0;
    const int end = is_inner ? min(b->length, i + inner) : i + 1;
    ROLLED for (; i < end; ++i) {
      UNROLLED(s, STEP) {
        floatingn met[TAPS];
        UNROLLED(u, TAPS) met[u] = 0;
        if (is_inner || along < size) read_line(met, b, line, across, b->across.size);
        UNROLLED(u, STEP) PREFETCH(seek(b->images, line + ahead + u * next), 0, 2);
        UNROLLED(q, OPEN_SUMS) if (s + q * STEP < TAPS)
          open[q] = add_line(open[q], met, taps[s + q * STEP]);
        along += LINE_STEP(b->along), line += (long)LINE_STEP(b->along) * b->along.input_step;
      }
      if (is_inner || i >= 0) {
        const floatingn sum = is_first ? open[OPEN_SUMS - 1] : sums[i] + open[OPEN_SUMS - 1];
        if (is_last) store_results(b, i, sum);
        else sums[i] = sum;
        PREFETCH(results_at(b, (long)i * b->along.pixel_step + pixels_ahead), 0, 2);
      }
      UNROLLED(q, OPEN_SUMS - 1) open[OPEN_SUMS - 1 - q] = open[OPEN_SUMS - 2 - q];
      open[0] = 0;
    }
  }
}
#else
// Unrolled stores are faster in 16 bits. In float they are slower, and in int8 Intel's GPUs spill.
#if INPUT_IS_16_BIT
#define EACH_VECTOR(i) UNROLLED(i, LENGTH) if (i < b->length)
#else
#define EACH_VECTOR(i) ROLLED for (int i = 0; i < b->length; ++i)
#endif

INLINE void add_taps(floatingn* sums, const Block* b, floatingn taps[TAPS][TAPS], uint along,
                     uint across, bool is_first, bool is_last) {
  if (is_first) UNROLLED(i, LENGTH) sums[i] = 0;
  UNROLLED(line, SPAN(LENGTH)) {
    const uint at = along + line * LINE_STEP(b->along), size = b->along.size;
    floatingn met[TAPS];
    read_line(met, b, b->origin + min(at, size - 1) * b->along.input_step, across,
              at < size ? b->across.size : 0);
    UNROLLED(i, LENGTH) if (i * STEP <= line && line < i * STEP + TAPS)
      sums[i] = add_line(sums[i], met, taps[line - i * STEP]);
  }
  // Registers cannot be indexed, so each vector in turn moves to the front.
  if (is_last) EACH_VECTOR(i) {
    store_results(b, i, sums[0]);
    UNROLLED(next, LENGTH - 1) sums[next] = sums[next + 1];
  }
}
#endif

INLINE void convolve_in_vectors(const Block* b) {
  const int2 end = (int2)(TAPS_OF(b->along), TAPS_OF(b->across));
  floatingn sums[LENGTH], taps[TAPS][TAPS];
  ROLLED for (int t = 0; t < end.x; t += TAPS) ROLLED for (int u = 0; u < end.y; u += TAPS) {
    UNROLLED(i, TAPS) UNROLLED(j, TAPS) {
      const int tap = tap_number(b, t + i, u + j);
      taps[i][j] = CHANNELS_LAST ? b->staged[tap * b->lanes]
                                 : (floatingn)TO_FLOAT(tap_at(b, b->filter, tap));
    }
    add_taps(sums, b, taps, b->along.first + t * b->along.dilation,
             b->across.first + u * b->across.dilation, t + u == 0,
             t + u + 2 * TAPS == end.x + end.y);
  }
}

#if MASKS_VECTORS
// Only at the very ends of the images can a whole vector reach outside their buffer.
INLINE bool can_load_vectors(const Block* b, long last_element) {
  const Axis x = b->along, y = b->across;
  if (CHANNELS_LAST && b->count == VECTOR_WIDTH) return true;
  const long end = x.first + (long)b->length * x.stride + (x.taps - 1L) * x.dilation;
  const long reach = CHANNELS_LAST ? (y.size - 1L) * y.input_step + VECTOR_WIDTH
                                   : y.first + (y.taps - 1L) * y.dilation + STEP * VECTOR_WIDTH;
  return (CHANNELS_LAST || line_at(b, max(x.first, 0)) + y.first >= 0) &&
         line_at(b, MIN(end, x.size - 1)) + reach - 1 <= last_element;
}

INLINE void convolve_singly(const Block* b) {
  const Axis x = b->along, y = b->across;
  ROLLED for (int i = 0; i < b->length; ++i) ROLLED for (int e = 0; e < b->count; ++e) {
    const int deeper = CHANNELS_LAST ? e : 0;
    real sum = 0;
    ROLLED for (int t = 0; t < x.taps; ++t) ROLLED for (int u = 0; u < y.taps; ++u) {
      const uint along = x.first + i * x.stride + t * x.dilation;
      const uint across = y.first + (e - deeper) * y.stride + u * y.dilation;
      const long place = line_at(b, along) + across * y.input_step + deeper;
      const real met =
          along < x.size && across < y.size ? CENTERED_INPUT(load_real(b->images, place)) : 0;
      sum = MULTIPLY_ADD(met, tap_at(b, b->filter + deeper, tap_number(b, t, u)), sum);
    }
    finish(b->result, PLACE_OF(i, e), sum);
  }
}
#else
#define can_load_vectors(b, last_element) true
#define convolve_singly(b)
#endif

// The window is not flipped: the filters are.
INLINE Axis axis_of(WindowArgs w, DepthwiseArgs d, bool is_down) {
  const int sign = d.flipped ? -1 : 1, width = w.row_pixels.count, taps = w.row_taps.count;
  const int pixel = CHANNELS_LAST ? w.pixel_stride : 1;
  if (!is_down)
    return (Axis){w.width, width, taps, w.start_x, w.stride_x, w.step_x, pixel, 1, sign, 0};
  return (Axis){w.height, d.output_height, d.filter_height, w.start_y, w.stride_y, w.step_y,
                w.width * pixel, width, sign * taps, 0};
}

// Work-items take the lanes first, and then neighbouring blocks, whose windows overlap.
GROUP_KERNEL void depthwise(global const input* restrict a, global const input* restrict b,
                            RESULT_PARAMETERS, DepthwiseArgs d) {
  const Result result = RESULT_OF(0, 0);
  const WindowArgs w = args.window;
  const uint group = d.first_group + get_group_id(0), id = get_local_id(0);
  const uint lanes = CHANNELS_LAST ? d.lanes : 1, shift = 31 - clz(lanes);
  const uint part = CHANNELS_LAST ? group / d.slices : group;
  const int first_filter = (group - part * d.slices) * lanes * VECTOR_WIDTH;
  Block x;
  x.result = &result, x.lanes = lanes, x.ld = args.a.ld;
  x.filters = seek(cursor_a(a), args.a.offset), x.images = seek(cursor_b(b), args.b.offset);
  x.along = axis_of(w, d, !CHANNELS_LAST), x.across = axis_of(w, d, CHANNELS_LAST);
  const int taps = TAPS_OF(x.along) * TAPS_OF(x.across);
  x.first_tap = d.flipped ? taps - 1 : 0;
#if CHANNELS_LAST
  // A vector needs the same tap of adjacent filters.
  local floatingn staged[CAPACITY / VECTOR_WIDTH];
  const uint pitch = lanes * VECTOR_WIDTH;
  OVERLAP_LOADS(4)
  for (uint i = id; i < pitch * taps; i += GROUP_SIZE) {
    const int filter = min(first_filter + (int)(i & (pitch - 1)), args.m - 1);
    ((local FLOATING*)staged)[i] = TO_FLOAT(tap_at(&x, filter, i / VECTOR_WIDTH >> shift));
  }
  GROUP_BARRIER(CLK_LOCAL_MEM_FENCE);
#endif

  const uint end = min(d.blocks, (part + 1) * d.share), step = max((uint)GROUP_SIZE >> shift, 1U);
  ROLLED for (uint index = part * d.share + (id >> shift); index < end; index += step) {
    const uint2 side = divmod(index, d.blocks_across), line = divmod(side.x, d.blocks_along);
    const uint2 image = CHANNELS_LAST ? (uint2)(line.x, 0) : divmod(line.x, d.filters);
    const int along = line.y * LENGTH, across = side.y * (CHANNELS_LAST ? 1 : VECTOR_WIDTH);
    x.pixel = image.x * w.pixels.count + along * x.along.pixel_step + across * x.across.pixel_step;
    x.along.first = along * x.along.stride + x.along.start;
    x.across.first = across * x.across.stride + x.across.start;
    x.length = min(x.along.places - along, LENGTH);
    ROLLED for (uint lane = id & (lanes - 1); lane < lanes; lane += GROUP_SIZE) {
      x.filter = CHANNELS_LAST ? first_filter + lane * VECTOR_WIDTH : image.y;
      if (x.filter >= args.m) break;
      const int left = CHANNELS_LAST ? args.m - x.filter : x.across.places - across;
      x.count = MASKS_VECTORS ? min(left, VECTOR_WIDTH) : VECTOR_WIDTH;
      const uint channel =
          CHANNELS_LAST && VECTOR_WIDTH > 1 ? x.filter : divided(x.filter, d.multiplier);
      x.origin = (long)image.x * w.image_stride + channel * (CHANNELS_LAST ? 1 : w.channel_stride);
      x.results = result_at(&result, x.filter, x.pixel);
#if CHANNELS_LAST
      x.staged = staged + lane;
#endif
      if (can_load_vectors(&x, w.last_element)) convolve_in_vectors(&x);
      else convolve_singly(&x);
    }
  }
}
)CL"});

}  // namespace kernels
}  // namespace clgemm::detail
