#pragma once

#include "../common/vector.hpp"

namespace clgemm::detail {

/// One direction of an image, along which the filter takes that many `places`.
CLGEMM_DETAIL_SHARED_STRUCT(ImageAxis, (), {
  cl_int size, filter, places;
  cl_int stride, padding, dilation;
});

/// For col2im too.
CLGEMM_DETAIL_SHARED_STRUCT(Im2colArgs, (ImageAxis), {
  cl_long image_offset, patch_offset, ld, channels;
  cl_long stored_channels;  // of the tensor that those are a range of
  cl_long depth, pixels;    // of what is written
  cl_long first_tile;
  ImageAxis down, across;
  cl_int tile_depth, tile_pixels;
  cl_int flipped, sign;
});

namespace kernels {

/// What `im2col` and `col2im` share. A work-group writes a tile of some pixels by some depth, which
/// counts a window's elements or an image's channels. With CHANNELS_LAST the images' adjacent
/// elements go into the depth, and with BY_COLUMNS the patches' do. Where the two differ, the tile
/// passes through CAPACITY elements of local memory. It has at most MOST_SIDE on a side.
inline constexpr Source im2col_tiles({&vector_io, &source_of<Im2colArgs>},
                                     {"kernels/conv/im2col.hpp", __LINE__, R"CL(
#define TRANSPOSES (CHANNELS_LAST != BY_COLUMNS)

typedef struct {
  long first_depth, first_pixel;
  int depth, pixels;
} Tile;

// Tiles of the same pixels follow one another, as they read much the same memory.
INLINE Tile own_tile(Im2colArgs args) {
  const ulong tiles_deep = CEIL_DIV(args.depth, args.tile_depth);
  const ulong group = args.first_tile + get_group_id(0);
  const long depth = group % tiles_deep * args.tile_depth;
  const long pixel = group / tiles_deep * args.tile_pixels;
  return (Tile){depth, pixel, MIN(args.tile_depth, args.depth - depth),
                MIN(args.tile_pixels, args.pixels - pixel)};
}

// An odd pitch spreads both directions over the banks of local memory.
#define SLOT(tile, d, p) ((p) * ((tile).depth | 1) + (d))

#define EACH_OF(i, count) for (int i = get_local_id(0); i < (count); i += GROUP_SIZE)

// Neighbouring work-items take neighbouring values of i, and go on into the next line however
// short.
#if GROUP_SIZE == 1
#define EACH_IN_LINES(i, length, line, lines) \
  for (int line = 0; line < (lines); ++line) for (int i = 0; i < (length); ++i)
#else
#define EACH_IN_LINES(i, length, line, lines)                                             \
  for (int i = (uint)get_local_id(0) % (length), line = (uint)get_local_id(0) / (length), \
       rest = GROUP_SIZE % (length), whole = GROUP_SIZE / (length);                       \
       line < (lines);                                                                    \
       i += rest, line += whole + (i >= (length)), i -= i >= (length) ? (length) : 0)
#endif

#define EACH_ALONG_0(tile, d, p) EACH_IN_LINES(p, (tile).pixels, d, (tile).depth)
#define EACH_ALONG_1(tile, d, p) EACH_IN_LINES(d, (tile).depth, p, (tile).pixels)
#define EACH_ALONG_IMAGES JOIN(EACH_ALONG_, CHANNELS_LAST)
#define EACH_ALONG_PATCHES JOIN(EACH_ALONG_, BY_COLUMNS)

// These three are linear, so they also turn steps into distances.
INLINE long in_images(Im2colArgs args, long image, long channel, long y, long x) {
  const long plane = (long)args.down.size * args.across.size, pixel = y * args.across.size + x;
  return image * args.stored_channels * plane +
         (CHANNELS_LAST ? pixel * args.stored_channels + channel : channel * plane + pixel);
}

INLINE long in_window(Im2colArgs args, long channel, long y, long x) {
  const long area = (long)args.down.filter * args.across.filter, place = y * args.across.filter + x;
  return CHANNELS_LAST ? place * args.channels + channel : channel * area + place;
}

INLINE long in_patches(Im2colArgs args, long row, long col) {
  return BY_COLUMNS ? col * args.ld + row : row * args.ld + col;
}

// Goes between a place in the filter and one in the window.
INLINE int turned(Im2colArgs args, ImageAxis axis, int place) {
  return args.flipped ? axis.filter - 1 - place : place;
}

// The x, y and image of a pixel, among images of that size.
INLINE long3 pixel_at(ulong index, uint height, uint width) {
  const ulong row = index / width, image = row / height;
  return (long3)(index - row * width, row - image * height, image);
}
)CL"});

/// Writes the matrix of patches, bit for bit.
inline constexpr Source im2col({&im2col_tiles}, {"kernels/conv/im2col.hpp", __LINE__, R"CL(
#if PARTS == 2
typedef value element;
#define LOAD(from, place) vload2(place, from)
#define STORE(to, place, x) vstore2(signed_value(x, args.sign), place, to)
#else
typedef input element;
#define LOAD(from, place) (from)[place]
#define STORE(to, place, x) ((to)[place] = (x))
#endif

// An element lies at a window's corner plus a step. Each is worked out once for a tile.
typedef struct {
  long place[MOST_SIDE];
  int y[MOST_SIDE], x[MOST_SIDE];
  int adjacent[MOST_SIDE];  // what is left of a row of windows, or of a pixel's channels
} Positions;

INLINE void find_corner(local Positions* corners, int p, Im2colArgs args, long pixel) {
  const long3 at = pixel_at(pixel, args.down.places, args.across.places);
  const int y = corners->y[p] = at.y * args.down.stride - args.down.padding;
  const int x = corners->x[p] = at.x * args.across.stride - args.across.padding;
  corners->place[p] = args.image_offset + in_images(args, at.z, 0, y, x);
  corners->adjacent[p] = args.across.places - at.x;
}

INLINE void find_step(local Positions* steps, int d, Im2colArgs args, ulong row) {
  const long3 at =
      pixel_at(CHANNELS_LAST ? row / args.channels : row, args.down.filter, args.across.filter);
  const int y = steps->y[d] = turned(args, args.down, at.y) * args.down.dilation;
  const int x = steps->x[d] = turned(args, args.across, at.x) * args.across.dilation;
  const long channel = CHANNELS_LAST ? row % args.channels : at.z;
  steps->place[d] = in_images(args, 0, channel, y, x);
  steps->adjacent[d] = MIN(args.channels - channel, MOST_SIDE);
}

GROUP_KERNEL void im2col(global const input* restrict images, global input* restrict patches,
                         Im2colArgs args) {
  local Positions corners, steps;
  const Tile tile = own_tile(args);
  EACH_OF(p, tile.pixels) find_corner(&corners, p, args, tile.first_pixel + p);
  EACH_OF(d, tile.depth) find_step(&steps, d, args, tile.first_depth + d);
  GROUP_BARRIER(CLK_LOCAL_MEM_FENCE);

  const long origin = args.patch_offset + in_patches(args, tile.first_depth, tile.first_pixel);
#if TRANSPOSES
  local element staged[CAPACITY];
#endif
  EACH_ALONG_IMAGES(tile, d, p) {
    const int y = corners.y[p] + steps.y[d], x = corners.x[p] + steps.x[d];
    const long place = corners.place[p] + steps.place[d];
    const uint width = (uint)y < (uint)args.down.size ? args.across.size : 0;
    // A group of one work-item takes all that follows in this row or pixel, which a CPU can
    // vectorise.
    const int left = CHANNELS_LAST ? tile.depth - d : tile.pixels - p;
    const int adjacent =
        GROUP_SIZE > 1 ? 1 : min(CHANNELS_LAST ? steps.adjacent[d] : corners.adjacent[p], left);
    for (int k = 0; k < adjacent; ++k) {
      const int deeper = CHANNELS_LAST ? k : 0, on = k - deeper, right = on * args.across.stride;
      const bool is_inside = (uint)(x + right) < width;
      const element found = is_inside ? LOAD(images, place + right + deeper) : (element)0;
#if TRANSPOSES
      staged[SLOT(tile, d + deeper, p + on)] = found;
#else
      STORE(patches, origin + in_patches(args, d + deeper, p + on), found);
#endif
    }
    d += CHANNELS_LAST ? adjacent - 1 : 0;
    p += CHANNELS_LAST ? 0 : adjacent - 1;
  }
#if TRANSPOSES
  GROUP_BARRIER(CLK_LOCAL_MEM_FENCE);
  EACH_ALONG_PATCHES(tile, d, p) {
    STORE(patches, origin + in_patches(args, d, p), staged[SLOT(tile, d, p)]);
  }
#endif
}
)CL"});

/// Each element of the images gathers its places in the patches, so there are no atomics and the
/// order is fixed.
inline constexpr Source col2im({&im2col_tiles}, {"kernels/conv/im2col.hpp", __LINE__, R"CL(
// The windows that reach a position along an axis: `count` of them, from `window`, which has it at
// its `place`.
typedef struct {
  int count, window, place;
} Reach;

INLINE Reach reach_of(ImageAxis axis, int position) {
  Reach reach;
  reach.count = reach.window = reach.place = 0;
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

INLINE void find_pixel(local Pixels* pixels, int p, Im2colArgs args, long pixel) {
  const long3 at = pixel_at(pixel, args.down.size, args.across.size);
  const Reach y = reach_of(args.down, at.y), x = reach_of(args.across, at.x);
  const long row =
      in_window(args, 0, turned(args, args.down, y.place), turned(args, args.across, x.place));
  const long col = (at.z * args.down.places + y.window) * args.across.places + x.window;
  pixels->own[p] = args.image_offset + in_images(args, at.z, 0, at.y, at.x);
  pixels->first[p] = args.patch_offset + in_patches(args, row, col);
  pixels->down[p] = y.count;
  pixels->across[p] = x.count;
}

// `down` and `across` lead from one term to the next.
GROUP_KERNEL void col2im(global output* restrict images, global const input* restrict patches,
                         Im2colArgs args, long down, long across, value beta) {
  local Pixels pixels;
  const Tile tile = own_tile(args);
  EACH_OF(p, tile.pixels) find_pixel(&pixels, p, args, tile.first_pixel + p);
  GROUP_BARRIER(CLK_LOCAL_MEM_FENCE);

#if TRANSPOSES
  local value staged[CAPACITY];
#endif
  EACH_ALONG_PATCHES(tile, d, p) {
    const long first =
        pixels.first[p] + in_patches(args, in_window(args, tile.first_depth + d, 0, 0), 0);
    value sum = 0;
    ROLLED for (int y = 0; y < pixels.down[p]; ++y) {
      ROLLED for (int x = 0; x < pixels.across[p]; ++x)
        sum += load_input(patches + (first + y * down + x * across) * PARTS);
    }
#if TRANSPOSES
    staged[SLOT(tile, d, p)] = sum;
  }
  GROUP_BARRIER(CLK_LOCAL_MEM_FENCE);
  EACH_ALONG_IMAGES(tile, d, p) {
    value sum = staged[SLOT(tile, d, p)];
#endif
    global output* const to =
        images + (pixels.own[p] + in_images(args, 0, tile.first_depth + d, 0, 0)) * PARTS;
    sum = signed_value(sum, args.sign);
    store_output(to, is_zero(beta) ? sum : sum + times(beta, load_output(to)));
  }
}
)CL"});

}  // namespace kernels
}  // namespace clgemm::detail
