#pragma once

namespace clgemm::detail::kernels {

/// For a CPU: gathers one register tile's share of the patches, for a stretch of k, so that all the
/// filters can then be multiplied by it. Past the last pixel it repeats that one.
inline constexpr const char* staged_patches = R"CL(
#if INPUT == BINARY64
#define AS_MASK WIDE(convert_long)
#else
#define AS_MASK WIDE(convert_int)
#endif
typedef WIDE(uint) places;

// The taps `period` apart from k on differ only in their channel. LANES pixels of one are often
// adjacent in memory, and then are loaded together, padding and all.
INLINE void stage_across(real* to, global const input* images, Window w, int p, int p_left, int k,
                         int depth) {
  uint offsets[LANES], ys[LANES], xs[LANES];
  bool are_adjacent = true;
  for (int lane = 0; lane < LANES; ++lane) {
    const Spot window = window_of(w, p + min(lane, p_left - 1));
    offsets[lane] = window.offset, ys[lane] = window.y, xs[lane] = window.x;
    are_adjacent &= window.offset == offsets[0] + lane;
  }
  const int period = w.minor.count;
  for (int first = 0; first < min(period, depth); ++first) {
    const Spot tap = tap_of(w, NCHW_PATCHES, k + first);
    const WIDE(int) inside = LOAD_LANES(ys) + tap.y < w.height && LOAD_LANES(xs) + tap.x < w.width;
    uint safe[LANES];
    STORE_LANES(safe, inside ? LOAD_LANES(offsets) + tap.offset : (places)0);
    uint channel = 0;
    ROLLED for (int step = first; step < depth; step += period, channel += w.channel_stride) {
      const uint start = offsets[0] + tap.offset + channel;
      real numbers[LANES];
      lanes x;
      if (are_adjacent && start + (LANES - 1L) <= w.last_element) {
        x = load_input_lanes(images + start);
      } else {
        UNROLLED(lane, LANES) numbers[lane] = widen((images + channel)[safe[lane]]);
        x = LOAD_LANES(numbers);
      }
      STORE_LANES(to + step * BLOCK_M, AS_MASK(inside) ? x : (lanes)0);
    }
  }
}

// Into lines along p.
INLINE void stage_nchw(real* to, global const input* images, Window w, int p, int p_left, int k,
                       int depth) {
  ROLLED for (int done = 0; done < BLOCK_M; done += LANES) {
    const int first = min(done, p_left - 1);
    stage_across(to + done, images, w, p + first, p_left - first, k, depth);
  }
}

// Into lines along k, which are `pitch` apart. A pixel's channels are one run.
INLINE void stage_nhwc(real* to, int pitch, global const input* images, Window w, int p, int p_left,
                       int k, int depth) {
  Spot windows[BLOCK_N];
  UNROLLED(j, BLOCK_N) windows[j] = window_of(w, p + min(j, p_left - 1));
  for (int done = 0, run; done < depth; done += run) {
    const Spot tap = tap_of(w, NHWC_PATCHES, k + done);
    run = min((int)(w.minor.count - parts_of_tap(w, NHWC_PATCHES, k + done).x), depth - done);
    ROLLED for (int j = 0; j < BLOCK_N; ++j) {
      real* const line = to + j * pitch + done;
      const bool inside = is_in_image(w, windows[j], tap);
      global const input* from = images + (inside ? offset_in_images(windows[j], tap) : 0);
      int i = 0;
      ROLLED for (; i + LANES <= run; i += LANES)
        STORE_LANES(line + i, inside ? load_input_lanes(from + i) : (lanes)0);
      ROLLED for (; i < run; ++i) line[i] = inside ? widen(from[i]) : 0;
    }
  }
}
)CL";

}  // namespace clgemm::detail::kernels
