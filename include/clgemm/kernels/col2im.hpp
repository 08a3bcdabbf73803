#pragma once

namespace clgemm::detail::kernels {

/// Each element of the images gathers its places in the patches, so there are no atomics and the
/// order is fixed. Follows `patch_tiles`.
inline constexpr const char* col2im = R"CL(
// The windows that reach a position along an axis: `count` of them, from `window`, which has it at
// its `place`.
typedef struct {
  int count, window, place;
} Reach;

INLINE Reach reach_of(Axis axis, int position) {
  Reach reach = {0, 0, 0};
  for (int place = axis.filter - 1; place >= 0; --place) {
    const int start = position + axis.padding - place * axis.dilation;
    const int window = start / axis.stride;
    if (start >= 0 && window * axis.stride == start && window < axis.places)
      reach = (Reach){reach.count + 1, window, place};
  }
  return reach;
}

// For a pixel's first channel: its place in the images, and its terms' first place and counts.
typedef struct {
  long own[MOST_SIDE], first[MOST_SIDE];
  int down[MOST_SIDE], across[MOST_SIDE];
} Pixels;

INLINE void find_pixel(local Pixels* pixels, int p, Job job, long pixel) {
  const long3 at = pixel_at(pixel, job.down.size, job.across.size);
  const Reach y = reach_of(job.down, at.y), x = reach_of(job.across, at.x);
  const long row =
      in_window(job, 0, turned(job, job.down, y.place), turned(job, job.across, x.place));
  const long col = (at.z * job.down.places + y.window) * job.across.places + x.window;
  pixels->own[p] = job.image_offset + in_images(job, at.z, 0, at.y, at.x);
  pixels->first[p] = job.patch_offset + in_patches(job, row, col);
  pixels->down[p] = y.count;
  pixels->across[p] = x.count;
}

// `down` and `across` lead from one term to the next.
GROUP_KERNEL void col2im(global output* restrict images, global const input* restrict patches,
                         Job job, long down, long across, value beta) {
  local Pixels pixels;
  const Tile tile = own_tile(job);
  EACH_OF(p, tile.pixels) find_pixel(&pixels, p, job, tile.first_pixel + p);
  MEET(CLK_LOCAL_MEM_FENCE);

#if TRANSPOSES
  local value staged[CAPACITY];
#endif
  EACH_ALONG_PATCHES(tile, d, p) {
    const long first =
        pixels.first[p] + in_patches(job, in_window(job, tile.first_depth + d, 0, 0), 0);
    value sum = 0;
    ROLLED for (int y = 0; y < pixels.down[p]; ++y) {
      ROLLED for (int x = 0; x < pixels.across[p]; ++x)
        sum += load_input(patches + (first + y * down + x * across) * PARTS);
    }
#if TRANSPOSES
    staged[SLOT(tile, d, p)] = sum;
  }
  MEET(CLK_LOCAL_MEM_FENCE);
  EACH_ALONG_IMAGES(tile, d, p) {
    value sum = staged[SLOT(tile, d, p)];
#endif
    global output* const to =
        images + (pixels.own[p] + in_images(job, 0, tile.first_depth + d, 0, 0)) * PARTS;
    sum = signed_value(sum, job.sign);
    store_output(to, is_zero(beta) ? sum : sum + times(beta, load_output(to)));
  }
}
)CL";

}  // namespace clgemm::detail::kernels
