#pragma once

#include "../common/vector.hpp"
#include "../conv/gather.hpp"

namespace clgemm::detail {

/// Whether each of a tile's vectors starts at a multiple of its size, or of 16 bytes. A program
/// that looks at run time serves all operands.
CLGEMM_DETAIL_SHARED_ENUM(Aligned, int, "ALIGNED_", no, yes, seen_at_run_time);

namespace kernels {

/// How a work-group shares the loading of an operand's tiles. A and B look alike here: p is A's row
/// or B's column.
inline constexpr Source gemm_tiles({&patches, &source_of<Aligned>},
                                   {"kernels/gemm/loads.hpp", __LINE__, R"CL(
// Constants only. In global memory a tile is `lines` lines of `length` adjacent elements. The
// work-items cover it in rounds, `across` of them side by side, and `near` of those numbered in
// a row. Each takes `vector` elements from `stack` adjacent lines. `pitch` is for local memory.
typedef struct {
  int lines, length, across, vector, stack, near, pitch, k_fast, aligned, form, is_uint8;
} TileLayout;

#if DOT_PRODUCT
#define TILE_DEPTH (4 * TILE_K)
#else
#define TILE_DEPTH TILE_K
#endif
#define TILE_LINES(extent, k_fast) ((k_fast) ? (extent) : TILE_DEPTH)
#define TILE_LENGTH(extent, k_fast) ((k_fast) ? TILE_DEPTH : (extent))
#define ROUNDS(lines, length, across, vector, stack) \
  (CEIL_DIV(lines, GROUP_SIZE / (across) * (stack)) * CEIL_DIV(length, (across) * (vector)))

// For X of A or B: its layout, and the elements of a tile that one work-item loads.
#define SHAPE_OF(X, extent) \
  TILE_LINES(extent, K_FAST_##X), TILE_LENGTH(extent, K_FAST_##X), ACROSS_##X, VECTOR_##X, STACK_##X
#define LAYOUT_OF(X, extent, near, pitch) \
  {SHAPE_OF(X, extent), near, pitch, K_FAST_##X, ALIGNED_##X, FORM_##X, UINT8_INPUTS & SIDE_##X}
#define ROUNDS_OF(shape) ROUNDS(shape)
#define SHARE_OF(X, extent) (ROUNDS_OF(SHAPE_OF(X, extent)) * STACK_##X * VECTOR_##X)

INLINE int rounds(TileLayout t) { return ROUNDS(t.lines, t.length, t.across, t.vector, t.stack); }

// Places in a tile are (element within the line, line).
INLINE int2 own_place(TileLayout t) {
  const uint local_id = get_local_id(0), near = t.near, down = GROUP_SIZE / t.across;
  const uint place =
      t.near == t.across ? local_id % near : local_id / near / down * near + local_id % near;
  return (int2)(place * t.vector, local_id / near % down * t.stack);
}

INLINE int2 round_place(TileLayout t, int round) {
  const int span = t.across * t.vector, per_line = CEIL_DIV(t.length, span);
  return (int2)(round % per_line * span, round / per_line * (GROUP_SIZE / t.across) * t.stack);
}

// Folds to true where the work-items cover the tile evenly.
INLINE bool in_tile(TileLayout t, int2 place) {
  return (t.length % (t.across * t.vector) == 0 || place.x < t.length) &&
         (t.lines % (GROUP_SIZE / t.across * t.stack) == 0 || place.y < t.lines);
}

typedef struct {
  Cursor start;  // for patches, the images
  long next;     // from there to this work-item's first element of the next tile
  long ld;
  int2 place;  // of that element in the operand
  int p_left;  // from the tile's first p to the operand's edge
  int last_p;
  int is_aligned;
  int unused;
  PlaneGaps planes;
  WindowArgs window;
#if MASKS_TAPS
  MaskedWindow windows[VECTOR_A];
#endif
} Stream;

// NVIDIA's compiler does best with a pointer that moves. Intel's then loses track of the buffer,
// and on Xe-LP wraps each load in a loop.
INLINE void move_on(Stream* stream, long elements) {
#ifdef __NV_CL_C_VERSION
  stream->start = seek(stream->start, elements * PARTS);
#else
  stream->next += elements;
#endif
}

INLINE bool is_aligned(TileLayout t, Cursor first, InputArgs x) {
  if (t.aligned != ALIGNED_SEEN_AT_RUN_TIME) return t.aligned == ALIGNED_YES;
#if CURSOR_IS_POINTER
  const uint starts = (uint)(size_t)first | (uint)(x.ld | x.planes.gap) * PARTS * sizeof(input);
  return starts % MIN(16, t.vector * PARTS * sizeof(input)) == 0;
#else
  return true;  // such loaders take any place
#endif
}

INLINE Stream open_stream(TileLayout t, Cursor first, InputArgs x, WindowArgs window, int extent,
                          int p, int k) {
  const int2 place = own_place(t) + (t.k_fast ? (int2)(k, p) : (int2)(p, k));
  Stream stream = {first, 0, x.ld, place, extent - p, extent - 1, is_aligned(t, first, x), 0,
                   x.planes, window};
  if (!HOLDS_PATCHES(t)) move_on(&stream, place.x + place.y * x.ld);
#if MASKS_TAPS
  if (HOLDS_PATCHES(t)) UNROLLED(i, VECTOR_A)
    stream.windows[i] = masked_window_of(window, first, min(place.x + i, extent - 1));
#endif
  return stream;
}

#define STREAM_OF(layout, x, extent, p, work)                                            \
  open_stream(layout, seek(cursor_##x(x), START_OF(args.x, work.entry) * PARTS), args.x, \
              args.window, extent, p, work.first_k)

// From the next tile's first element to the operand's edges.
INLINE int2 edge_of(TileLayout t, const Stream* stream, int k_left) {
  return t.k_fast ? (int2)(k_left, stream->p_left) : (int2)(stream->p_left, k_left);
}

// An operand in planes has its lines along k.
INLINE Cursor element_at(TileLayout t, const Stream* stream, int2 step) {
  const long gap =
      HAS_FORM(t, FORM_IN_PLANES) ? gap_before(stream->planes, stream->place.y + step.y) : 0;
  return seek(stream->start, (stream->next + step.x + step.y * stream->ld + gap) * PARTS);
}

// The same for patches. Returns false for an element that is padding, and must not be read.
INLINE bool find_in_images(TileLayout t, const Stream* stream, int2 step, int k_left,
                           Cursor* element) {
  const int2 own = own_place(t) + step, place = stream->place + step;
  const Spot window = window_of(stream->window, min(t.k_fast ? place.y : place.x, stream->last_p));
  const Spot tap = tap_of(stream->window, t.form, t.k_fast ? place.x : place.y);
  *element = seek(stream->start, offset_in_images(window, tap));
  return ((t.k_fast ? own.x : own.y) < k_left) & is_in_image(stream->window, window, tap);
}

// Whether the operands fill their tiles along p, so that only the end of k needs checks.
INLINE bool are_whole(const Stream* a, const Stream* b) {
  return !GATHERS && a->p_left >= TILE_M && b->p_left >= TILE_N;
}

INLINE void advance(TileLayout t, Stream* stream) {
  if (HOLDS_PATCHES(t))
    stream->place += t.k_fast ? (int2)(TILE_DEPTH, 0) : (int2)(0, TILE_DEPTH);
  else
    move_on(stream, t.k_fast ? TILE_DEPTH : TILE_DEPTH * stream->ld);
}
)CL"});

/// Carries a tile from global memory, through registers, to local memory, where it is TILE_K lines
/// along p, in the accumulator's type.
inline constexpr Source gemm_staging({&gemm_tiles, &vector_moves},
                                     {"kernels/gemm/loads.hpp", __LINE__, R"CL(
typedef raw Held;
#define HELD(elements) ((elements) * PARTS)

#if MASKS_TAPS  // in A, where a work-item has the same pixels in every round
INLINE void gather(TileLayout t, raw* held, const Stream* stream, int k_left) {
  UNROLLED(round, rounds(t)) {
    const int step = round_place(t, round).y;
    const MaskedTap tap =
        masked_tap_of(stream->window, stream->place.y + step, own_place(t).y + step < k_left);
    UNROLLED(i, VECTOR_A) {
      const MaskedWindow x = stream->windows[i];
      held[round * VECTOR_A + i] =
          x.outside & tap.bits ? PADDING(stream->window) : x.first[tap.offset];
    }
  }
}
#else
// In aligned patches, a vector of channels is all inside the image or all outside.
INLINE void gather(TileLayout t, raw* held, const Stream* stream, int k_left) {
  const int width = t.aligned == ALIGNED_YES && t.k_fast ? MOVE_WIDTH(t.vector) : 1;
  UNROLLED(round, rounds(t)) UNROLLED(i, t.vector / width) {
    const int2 step = round_place(t, round);
    raw* const to = held + round * t.vector + i * width;
    Cursor from;
    UNROLLED(e, width) to[e] = PADDING(stream->window);
    if (find_in_images(t, stream, step + (int2)(i * width, 0), k_left, &from))
      read_input(to, from, width, width);
  }
}
#endif

// The compilers for which loops are peeled join adjacent words into vectors by themselves, wherever
// they lie. A test of the alignment would only lengthen their loops.
#define JOINS_LOADS (PEELS && !INPUT_IS_NARROW && CURSOR_IS_POINTER)
#define TAKES_VECTORS(stream) (JOINS_LOADS || stream->is_aligned)

// On NVIDIA's GPUs, a load can have L2 fetch the rest of its line, which later tiles will want.
// In steps of 8 that measured slower.
INLINE void read_vector(raw* to, Cursor from, int count) {
#if defined(__NV_CL_C_VERSION) && CURSOR_IS_POINTER && INPUT == STORAGE_BINARY32
  if (count == 4 && TILE_K > 8 && !JOINS_LOADS) {
    __asm__("ld.global.nc.L2::128B.v4.f32 {%0, %1, %2, %3}, [%4];"
            : "=f"(to[0]), "=f"(to[1]), "=f"(to[2]), "=f"(to[3]) : "l"((ulong)from));
    return;
  }
#endif
  read_input(to, from, count, JOINS_LOADS ? 1 : MOVE_WIDTH(count));
}

// Starts the loads of the next tile. If checked, what lies beyond the operand becomes zero. Only
// where an edge cuts through vectors are the elements checked one by one.
INLINE void fetch(TileLayout t, raw* held, Stream* stream, int k_left, bool checked) {
  const int2 own = own_place(t), edge = min(edge_of(t, stream, k_left), (int2)(t.length, t.lines));
  const int2 room = edge - own;
  const int count = t.vector * PARTS;
  if (HOLDS_PATCHES(t)) {
    gather(t, held, stream, k_left);
  } else if (!checked) {
    UNROLLED(round, rounds(t)) {
      const int2 step = round_place(t, round);
      if (!in_tile(t, own + step)) continue;
      if (TAKES_VECTORS(stream))
        read_vector(held + round * count, element_at(t, stream, step), count);
      else
        read_input(held + round * count, element_at(t, stream, step), count, 1);
    }
  } else if (TAKES_VECTORS(stream) && edge.x % t.vector == 0) {
    UNROLLED(round, rounds(t)) {
      const int2 step = round_place(t, round);
      UNROLLED(i, count) held[round * count + i] = 0;
      if (step.x < room.x && step.y < room.y)
        read_vector(held + round * count, element_at(t, stream, step), count);
    }
  } else {
    UNROLLED(round, rounds(t)) {
      const int2 step = round_place(t, round);
      Cursor from = element_at(t, stream, step);
      UNROLLED(i, count)
        held[round * count + i] =
            step.y < room.y && step.x + i / PARTS < room.x ? load_raw(from, i) : 0;
    }
  }
  advance(t, stream);
}

// Writes the fetched elements to the local tile, with their imaginary parts times `sign`.
INLINE void stage(TileLayout t, local real* tile, const raw* held, real sign) {
  const int2 own = own_place(t);
  const int width = t.k_fast ? 1 : t.vector;  // elements that stay adjacent
  tile += (t.k_fast ? own.x * t.pitch + own.y : own.y * t.pitch + own.x) * PARTS;
  UNROLLED(round, rounds(t)) {
    const int2 step = round_place(t, round);
    if (!in_tile(t, own + step)) continue;
    real wide[16 * PARTS];
    UNROLLED(i, t.vector * PARTS)
      wide[i] = widen(held[round * t.vector * PARTS + i]) * (i % PARTS == 1 ? sign : 1);
#if UINT8_INPUTS
    if (t.is_uint8) UNROLLED(i, t.vector) wide[i] = SIGNED_NUMBER(wide[i], DIMENSION_BOTH);
#endif
    UNROLLED(i, t.vector / width) {
      const int at = t.k_fast ? (step.x + i) * t.pitch + step.y : step.y * t.pitch + step.x;
      write_local(tile + at * PARTS, wide + i * PARTS, width * PARTS,
                  MOVE_WIDTH((width | t.pitch) * PARTS));
    }
  }
}
)CL"});

/// The same for int8 and 16-bit numbers that stay narrow, in words whose elements run along k.
/// Local memory holds units of UNIT_WORDS words, `pitch` of them along p before the next along k.
inline constexpr Source gemm_word_staging({&gemm_tiles, &vector_moves},
                                          {"kernels/gemm/loads.hpp", __LINE__, R"CL(
#if INPUT == STORAGE_INT8
#define PER_WORD 4
#else
#define PER_WORD 2
#endif
#define ELEMENT_BITS (32 / PER_WORD)

typedef uint Held;
#define HELD(elements) ((elements) / PER_WORD)

// Element `from` of a word, moved to where element `to` lies in another.
INLINE uint moved_element(uint word, int from, int to) {
  return (word >> from % PER_WORD * ELEMENT_BITS & ((1 << ELEMENT_BITS) - 1)) << to * ELEMENT_BITS;
}

INLINE void read_words(TileLayout t, uint* to, const Stream* stream, Cursor from) {
  const int count = t.vector / PER_WORD;
  if (stream->is_aligned) {
    READ_VECTORS(global, uint, to, (global const uint*)from, count, count)
  } else {
    UNROLLED(w, count) to[w] = as_uint(JOIN(vload, PER_WORD)(w, from));
  }
}

// One vector that may cross the edge of the operand, or of an image.
INLINE void read_checked(TileLayout t, uint* to, const Stream* stream, int2 step, int k_left) {
  const int2 room = min(edge_of(t, stream, k_left), (int2)(t.length, t.lines)) - own_place(t);
  Cursor from = element_at(t, stream, step);
  UNROLLED(w, t.vector / PER_WORD) to[w] = 0;
  if (HOLDS_PATCHES(t) && t.aligned == ALIGNED_YES && t.k_fast) {
    UNROLLED(w, t.vector / PER_WORD) to[w] = (PADDING(stream->window) & 0xFF) * 0x01010101U;
    if (find_in_images(t, stream, step, k_left, &from)) read_words(t, to, stream, from);
  } else if (HOLDS_PATCHES(t)) {
    // Loading the first element of all in place of padding needs no branch, so the loads overlap.
    UNROLLED(e, t.vector) {
      const bool exists = find_in_images(t, stream, step + (int2)(e, 0), k_left, &from);
      const input x = *(exists ? from : stream->start);
      to[e / PER_WORD] |= moved_element(exists ? x : PADDING(stream->window), 0, e % PER_WORD);
    }
  } else if (step.y < room.y && step.x + t.vector <= room.x) {
    read_words(t, to, stream, from);
  } else if (step.y < room.y && step.x < room.x) {
    UNROLLED(e, t.vector - 1)
      to[e / PER_WORD] |= moved_element(step.x + e < room.x ? from[e] : 0, 0, e % PER_WORD);
  }
}

INLINE void fetch(TileLayout t, uint* held, Stream* stream, int k_left, bool checked) {
  UNROLLED(round, rounds(t)) UNROLLED(line, t.stack) {
    const int2 step = round_place(t, round) + (int2)(0, line);
    uint* const to = held + (round * t.stack + line) * t.vector / PER_WORD;
    if (checked)
      read_checked(t, to, stream, step, k_left);
    else if (in_tile(t, own_place(t) + step))
      read_words(t, to, stream, element_at(t, stream, step));
  }
  advance(t, stream);
}

// Where word w along k of line p lies. Units of 16 bytes change places within each 128, so that
// eight work-items write to different banks, as they read from them.
INLINE uint word_place(TileLayout t, uint p, uint w) {
  const uint unit = w / UNIT_WORDS;
  if (UNIT_WORDS == 4) p ^= t.k_fast ? unit % 4 * 2 : p / 8 % 4;
  return (unit * t.pitch + p) * UNIT_WORDS + w % UNIT_WORDS;
}

INLINE void write_words(TileLayout t, local uint* to, const uint* from, int count) {
  uint words[4];
  UNROLLED(w, count) words[w] = t.is_uint8 ? from[w] ^ TOP_BITS : from[w];
  WRITE_VECTORS(local, uint, to, words, count, count)
}

// Lines along p are transposed on the way.
INLINE void stage(TileLayout t, local uint* tile, const uint* held, int sign) {
  const int count = t.vector / PER_WORD;
  UNROLLED(round, rounds(t)) {
    const int2 place = own_place(t) + round_place(t, round);
    const uint* const own = held + round * t.stack * count;
    if (!in_tile(t, place)) continue;
    if (t.k_fast) {
      const int width = MIN(count, UNIT_WORDS);
      UNROLLED(i, count / width)
        write_words(t, tile + word_place(t, place.y, place.x / PER_WORD + i * width),
                    own + i * width, width);
    } else UNROLLED(e, t.vector) {
      uint words[4];
      UNROLLED(w, t.stack / PER_WORD) {
        words[w] = 0;
        UNROLLED(i, PER_WORD)
          words[w] |= moved_element(own[(w * PER_WORD + i) * count + e / PER_WORD], e, i);
      }
      write_words(t, tile + word_place(t, place.x + e, place.y / PER_WORD), words,
                  t.stack / PER_WORD);
    }
  }
}
)CL"});

}  // namespace kernels
}  // namespace clgemm::detail
