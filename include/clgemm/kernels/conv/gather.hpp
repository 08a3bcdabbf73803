#pragma once

#include "../common/vector.hpp"
#include "../gemm/args.hpp"

namespace clgemm::detail::kernels {

/// Implicit GEMM: a convolution's im2col matrix, which is never stored. Its element (p, k) is tap k
/// of the window of output pixel p.
inline constexpr Source patches({&gemm_args}, {"kernels/conv/gather.hpp", __LINE__, R"CL(
// What lies outside the images.
#define PADDING(w) (ZERO_POINTS ? (w).padding : 0)

// A window's first tap, or a tap's distance from that. Either may lie outside the image and wrap
// around; their sum is right wherever it lies inside.
typedef struct {
  uint offset, y, x;
} Spot;

INLINE Spot spot_at(WindowArgs w, uint offset, uint y, uint x) {
  const Spot spot = {offset + (y * w.width + x) * w.pixel_stride, y, x};
  return spot;
}

INLINE Spot window_of(WindowArgs w, int p) {
  const uint2 image = divmod(w.first_pixel + p, w.pixels), at = divmod(image.y, w.row_pixels);
  return spot_at(w, image.x * w.image_stride, at.x * w.stride_y + w.start_y,
                 at.y * w.stride_x + w.start_x);
}

// A tap's channel, and its pixel within the filter.
INLINE uint2 parts_of_tap(WindowArgs w, int form, int k) {
  const uint2 parts = divmod(w.first_tap + k, w.minor);
  return form == FORM_NHWC_PATCHES ? parts.yx : parts;
}

INLINE Spot tap_of(WindowArgs w, int form, int k) {
  const uint2 parts = parts_of_tap(w, form, k), at = divmod(parts.y, w.row_taps);
  return spot_at(w, parts.x * w.channel_stride, at.x * w.step_y, at.y * w.step_x);
}

INLINE bool is_in_image(WindowArgs w, Spot window, Spot tap) {
  return (window.y + tap.y < w.height) & (window.x + tap.x < w.width);
}

INLINE uint offset_in_images(Spot window, Spot tap) { return window.offset + tap.offset; }

#if MASKS_TAPS
// For small nchw filters, one instruction can tell what is padding. A window has a bit for each row
// and column of the filter that lies outside the image, and a tap has those of its own.
#define ROW_BIT(row) (1U << (row))
#define COLUMN_BIT(column) (0x10000U << (column))
#define BEYOND_K 0x80000000U

typedef struct {
  global const input* first;
  uint outside;
} MaskedWindow;

typedef struct {
  int offset;
  uint bits;
} MaskedTap;

INLINE MaskedWindow masked_window_of(WindowArgs w, global const input* images, int p) {
  const Spot x = window_of(w, p);
  const long image = divided(w.first_pixel + p, w.pixels);
  const long corner = image * w.image_stride + (long)(int)x.y * w.width + (int)x.x;
  MaskedWindow window = {images + corner, BEYOND_K};
  ROLLED for (uint i = 0; i < divided(w.minor.count, w.row_taps); ++i)
    window.outside |= x.y + i * w.step_y < w.height ? 0 : ROW_BIT(i);
  ROLLED for (uint i = 0; i < w.row_taps.count; ++i)
    window.outside |= x.x + i * w.step_x < w.width ? 0 : COLUMN_BIT(i);
  return window;
}

INLINE MaskedTap masked_tap_of(WindowArgs w, int k, bool exists) {
  const uint2 parts = parts_of_tap(w, FORM_NCHW_PATCHES, k), at = divmod(parts.y, w.row_taps);
  return (MaskedTap){parts.x * w.channel_stride + at.x * (w.step_y * w.width) + at.y * w.step_x,
                     exists ? ROW_BIT(at.x) | COLUMN_BIT(at.y) : BEYOND_K};
}
#endif
)CL"});

/// For a CPU: gathers one register tile's share of the patches, for a stretch of k, so that all the
/// filters can then be multiplied by it. Past the last pixel it repeats that one.
inline constexpr Source staged_patches({&patches, &vectors},
                                       {"kernels/conv/gather.hpp", __LINE__, R"CL(
typedef WIDE(uint) places;

// The taps `period` apart from k on differ only in their channel. COMPONENTS pixels of one are
// often adjacent in memory, and then are loaded together, padding and all.
INLINE void stage_across(real* to, Cursor images, WindowArgs w, int p, int p_left, int k,
                         int depth) {
  uint offsets[COMPONENTS], ys[COMPONENTS], xs[COMPONENTS];
  bool are_adjacent = true;
  for (int e = 0; e < COMPONENTS; ++e) {
    const Spot window = window_of(w, p + min(e, p_left - 1));
    offsets[e] = window.offset, ys[e] = window.y, xs[e] = window.x;
    are_adjacent &= window.offset == offsets[0] + e;
  }
  const int period = w.minor.count;
  for (int first = 0; first < min(period, depth); ++first) {
    const Spot tap = tap_of(w, FORM_NCHW_PATCHES, k + first);
    const WIDE(int) inside = VLOAD(ys) + tap.y < w.height && VLOAD(xs) + tap.x < w.width;
    uint safe[COMPONENTS];
    VSTORE(safe, inside ? VLOAD(offsets) + tap.offset : (places)0);
    uint channel = 0;
    ROLLED for (int step = first; step < depth; step += period, channel += w.channel_stride) {
      const uint start = offsets[0] + tap.offset + channel;
      real numbers[COMPONENTS];
      realn x;
      if (are_adjacent && start + (COMPONENTS - 1L) <= w.last_element) {
        x = load_realn(seek(images, start));
      } else {
        UNROLLED(e, COMPONENTS) numbers[e] = load_real(seek(images, channel), safe[e]);
        x = VLOAD(numbers);
      }
      VSTORE(to + step * BLOCK_M, AS_MASK(inside) ? x : (realn)PADDING(w));
    }
  }
}

// Into lines along p.
INLINE void stage_nchw(real* to, Cursor images, WindowArgs w, int p, int p_left, int k, int depth) {
  ROLLED for (int done = 0; done < BLOCK_M; done += COMPONENTS) {
    const int first = min(done, p_left - 1);
    stage_across(to + done, images, w, p + first, p_left - first, k, depth);
  }
}

// Into lines along k, which are `pitch` apart. A pixel's channels are adjacent.
INLINE void stage_nhwc(real* to, int pitch, Cursor images, WindowArgs w, int p, int p_left, int k,
                       int depth) {
  Spot windows[BLOCK_N];
  UNROLLED(j, BLOCK_N) windows[j] = window_of(w, p + min((int)j, p_left - 1));
  for (int done = 0, adjacent; done < depth; done += adjacent) {
    const Spot tap = tap_of(w, FORM_NHWC_PATCHES, k + done);
    adjacent =
        min((int)(w.minor.count - parts_of_tap(w, FORM_NHWC_PATCHES, k + done).x), depth - done);
    ROLLED for (int j = 0; j < BLOCK_N; ++j) {
      real* const line = to + j * pitch + done;
      const bool inside = is_in_image(w, windows[j], tap);
      const Cursor from = seek(images, inside ? offset_in_images(windows[j], tap) : 0);
      int i = 0;
      ROLLED for (; i + COMPONENTS <= adjacent; i += COMPONENTS)
        VSTORE(line + i, inside ? load_realn(seek(from, i)) : (realn)PADDING(w));
      ROLLED for (; i < adjacent; ++i) line[i] = inside ? load_real(from, i) : PADDING(w);
    }
  }
}
)CL"});

}  // namespace clgemm::detail::kernels
