#pragma once

namespace clgemm::detail::kernels {

/// What `im2col` and `col2im` share. A work-group writes a tile of some pixels by some depth, which
/// counts a window's elements or an image's channels. With CHANNELS_LAST the images' adjacent
/// elements go into the depth, and with BY_COLUMNS the patches' do. Where the two differ, the tile
/// passes through CAPACITY elements of local memory. It has at most MOST_SIDE on a side.
inline constexpr const char* patch_tiles = R"CL(
#define TRANSPOSES (CHANNELS_LAST != BY_COLUMNS)

// One direction of an image, along which the filter takes that many `places`.
typedef struct {
  int size, filter, places, stride, padding, dilation;
} Axis;

typedef struct {
  long image_offset, patch_offset, ld, channels;
  long depth, pixels;  // of what is written
  long first_tile;
  Axis down, across;
  int tile_depth, tile_pixels;
  int flipped, sign;
} Job;

typedef struct {
  long first_depth, first_pixel;
  int depth, pixels;
} Tile;

// Tiles of the same pixels follow one another, as they read much the same memory.
INLINE Tile own_tile(Job job) {
  const ulong layers = CEIL_DIV(job.depth, job.tile_depth), group = job.first_tile + get_group_id(0);
  const long depth = group % layers * job.tile_depth, pixel = group / layers * job.tile_pixels;
  return (Tile){depth, pixel, MIN(job.tile_depth, job.depth - depth),
                MIN(job.tile_pixels, job.pixels - pixel)};
}

// An odd pitch spreads both directions over the banks of local memory.
#define SLOT(tile, d, p) ((p) * ((tile).depth | 1) + (d))

#define EACH_OF(i, count) for (int i = get_local_id(0); i < (count); i += GROUP_SIZE)

// Neighbouring items take neighbouring values of i, and go on into the next line however short.
#if GROUP_SIZE == 1
#define EACH_IN_LINES(i, length, line, lines) \
  for (int line = 0; line < (lines); ++line) for (int i = 0; i < (length); ++i)
#else
#define EACH_IN_LINES(i, length, line, lines)                                                 \
  for (int i = (uint)get_local_id(0) % (length), line = (uint)get_local_id(0) / (length),     \
           rest = GROUP_SIZE % (length), whole = GROUP_SIZE / (length);                       \
       line < (lines);                                                                        \
       i += rest, line += whole + (i >= (length)), i -= i >= (length) ? (length) : 0)
#endif

#define EACH_ALONG_0(tile, d, p) EACH_IN_LINES(p, (tile).pixels, d, (tile).depth)
#define EACH_ALONG_1(tile, d, p) EACH_IN_LINES(d, (tile).depth, p, (tile).pixels)
#define EACH_ALONG_IMAGES JOIN(EACH_ALONG_, CHANNELS_LAST)
#define EACH_ALONG_PATCHES JOIN(EACH_ALONG_, BY_COLUMNS)

// These three are linear, so they also turn steps into distances.
INLINE long in_images(Job job, long image, long channel, long y, long x) {
  const long plane = (long)job.down.size * job.across.size, pixel = y * job.across.size + x;
  return image * job.channels * plane +
         (CHANNELS_LAST ? pixel * job.channels + channel : channel * plane + pixel);
}

INLINE long in_window(Job job, long channel, long y, long x) {
  const long area = (long)job.down.filter * job.across.filter, place = y * job.across.filter + x;
  return CHANNELS_LAST ? place * job.channels + channel : channel * area + place;
}

INLINE long in_patches(Job job, long row, long col) {
  return BY_COLUMNS ? col * job.ld + row : row * job.ld + col;
}

// Goes between a place in the filter and one in the window.
INLINE int turned(Job job, Axis axis, int place) {
  return job.flipped ? axis.filter - 1 - place : place;
}

// The x, y and image of a pixel, among images of that size.
INLINE long3 pixel_at(ulong index, uint height, uint width) {
  const ulong row = index / width, image = row / height;
  return (long3)(index - row * width, row - image * height, image);
}
)CL";

}  // namespace clgemm::detail::kernels
