#pragma once

namespace clgemm::detail::kernels {

/// Writes the matrix of patches, bit for bit. Follows `patch_tiles`.
inline constexpr const char* im2col = R"CL(
#if PARTS == 2
typedef value element;
#define LOAD(from, place) vload2(place, from)
#define STORE(to, place, x) vstore2(signed_value(x, job.sign), place, to)
#else
typedef input element;
#define LOAD(from, place) (from)[place]
#define STORE(to, place, x) ((to)[place] = (x))
#endif

// An element lies at a window's corner plus a step. Each is worked out once for a tile.
typedef struct {
  long place[MOST_SIDE];
  int y[MOST_SIDE], x[MOST_SIDE];
  int run[MOST_SIDE];  // what is left of a row of windows, or of a pixel's channels
} Positions;

INLINE void find_corner(local Positions* corners, int p, Job job, long pixel) {
  const long3 at = pixel_at(pixel, job.down.places, job.across.places);
  const int y = corners->y[p] = at.y * job.down.stride - job.down.padding;
  const int x = corners->x[p] = at.x * job.across.stride - job.across.padding;
  corners->place[p] = job.image_offset + in_images(job, at.z, 0, y, x);
  corners->run[p] = job.across.places - at.x;
}

INLINE void find_step(local Positions* steps, int d, Job job, ulong row) {
  const long3 at =
      pixel_at(CHANNELS_LAST ? row / job.channels : row, job.down.filter, job.across.filter);
  const int y = steps->y[d] = turned(job, job.down, at.y) * job.down.dilation;
  const int x = steps->x[d] = turned(job, job.across, at.x) * job.across.dilation;
  const long channel = CHANNELS_LAST ? row % job.channels : at.z;
  steps->place[d] = in_images(job, 0, channel, y, x);
  steps->run[d] = MIN(job.channels - channel, MOST_SIDE);
}

GROUP_KERNEL void im2col(global const input* restrict images, global input* restrict patches,
                         Job job) {
  local Positions corners, steps;
  const Tile tile = own_tile(job);
  EACH_OF(p, tile.pixels) find_corner(&corners, p, job, tile.first_pixel + p);
  EACH_OF(d, tile.depth) find_step(&steps, d, job, tile.first_depth + d);
  MEET(CLK_LOCAL_MEM_FENCE);

  const long origin = job.patch_offset + in_patches(job, tile.first_depth, tile.first_pixel);
#if TRANSPOSES
  local element staged[CAPACITY];
#endif
  EACH_ALONG_IMAGES(tile, d, p) {
    const int y = corners.y[p] + steps.y[d], x = corners.x[p] + steps.x[d];
    const long place = corners.place[p] + steps.place[d];
    const uint width = (uint)y < (uint)job.down.size ? job.across.size : 0;
    // A group of one item takes all that follows in this row or pixel, which a CPU can vectorise.
    const int left = CHANNELS_LAST ? tile.depth - d : tile.pixels - p;
    const int run = GROUP_SIZE > 1 ? 1 : min(CHANNELS_LAST ? steps.run[d] : corners.run[p], left);
    for (int k = 0; k < run; ++k) {
      const int deeper = CHANNELS_LAST ? k : 0, on = k - deeper, right = on * job.across.stride;
      const bool is_inside = (uint)(x + right) < width;
      const element found = is_inside ? LOAD(images, place + right + deeper) : (element)0;
#if TRANSPOSES
      staged[SLOT(tile, d + deeper, p + on)] = found;
#else
      STORE(patches, origin + in_patches(job, d + deeper, p + on), found);
#endif
    }
    d += CHANNELS_LAST ? run - 1 : 0;
    p += CHANNELS_LAST ? 0 : run - 1;
  }
#if TRANSPOSES
  MEET(CLK_LOCAL_MEM_FENCE);
  EACH_ALONG_PATCHES(tile, d, p) {
    STORE(patches, origin + in_patches(job, d, p), staged[SLOT(tile, d, p)]);
  }
#endif
}
)CL";

}  // namespace clgemm::detail::kernels
