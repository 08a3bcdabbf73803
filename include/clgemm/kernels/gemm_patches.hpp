#pragma once

namespace clgemm::detail::kernels {

/// A convolution's matrix of patches, which is never stored. Its element (p, k) is tap k of the
/// window of output pixel p.
inline constexpr const char* gemm_patches = R"CL(
// A window's first tap, or a tap's distance from that. Either may lie outside the image and wrap
// around; their sum is right wherever it lies inside.
typedef struct {
  uint offset, y, x;
} Spot;

INLINE Spot spot_at(Window w, uint offset, uint y, uint x) {
  const Spot spot = {offset + (y * w.width + x) * w.pixel_stride, y, x};
  return spot;
}

INLINE Spot window_of(Window w, int p) {
  const uint2 image = split_by(w.first_pixel + p, w.pixels), at = split_by(image.y, w.row_pixels);
  return spot_at(w, image.x * w.image_elements, at.x * w.stride_y + w.start_y,
                 at.y * w.stride_x + w.start_x);
}

// A tap's channel, and its pixel within the filter.
INLINE uint2 parts_of_tap(Window w, int access, int k) {
  const uint2 parts = split_by(w.first_tap + k, w.minor);
  return access == NHWC_PATCHES ? parts.yx : parts;
}

INLINE Spot tap_of(Window w, int access, int k) {
  const uint2 parts = parts_of_tap(w, access, k), at = split_by(parts.y, w.row_taps);
  return spot_at(w, parts.x * w.channel_stride, at.x * w.step_y, at.y * w.step_x);
}

INLINE bool is_in_image(Window w, Spot window, Spot tap) {
  return (window.y + tap.y < w.height) & (window.x + tap.x < w.width);
}

INLINE uint offset_in_images(Spot window, Spot tap) { return window.offset + tap.offset; }
)CL";

}  // namespace clgemm::detail::kernels
