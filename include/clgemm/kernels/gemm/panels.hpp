#pragma once

#include "../common/triangle.hpp"
#include "../common/vector.hpp"
#include "../conv/gather.hpp"
#include "pack.hpp"

namespace clgemm::detail::kernels {

/// How the reshaped loop reads an operand: packed, where it lies, or gathered from images.
inline constexpr Source gemm_panels({&triangle, &vectors, &packed_layout, &patches},
                                    {"kernels/gemm/panels.hpp", __LINE__, R"CL(
// A lone work-item with cache blocking is a CPU's thread, which can stage 32 KB of patches.
#define STAGES                                                                \
  ((FORM_A == FORM_NCHW_PATCHES || FORM_B == FORM_NHWC_PATCHES) && CACHE_K && \
   GROUP_M * GROUP_N == 1)
#define STAGED_EXTENT (IS_GATHERED(FORM_A) ? BLOCK_M : BLOCK_N)
#define STAGED_DEPTH \
  (CEIL_DIV(MIN(CACHE_K, 32768 / (int)sizeof(real) / STAGED_EXTENT), BLOCK_K) * BLOCK_K)

// With WORDS_A or WORDS_B, each block of that packed operand is first loaded whole, as words.
#define HAS_WORDS (WORDS_A || WORDS_B)
#define MOST_WORDS (MAX(BLOCK_M, BLOCK_N) * BLOCK_K * PARTS * (int)sizeof(real) / 4)

// One register tile's share of an operand, from some (p, k) on. Rusticl would keep it out of
// registers if it had a bool or padding.
typedef struct {
  global const uchar* first;  // for patches, the images
  long ld;                    // if packed, the pitch
  PackedLayout layout;
  int form, packed, k_fast, mirrored;
  int p_left;  // from the first p to the operand's edge
  StoredTriangle triangle;
  int p, k;
  uint place;  // of `first`, in bytes from the start of its buffer
#if HAS_WORDS
  int holds_words;             // whether those are the block at `first`, without interleaving
  uint words[MOST_WORDS | 1];  // an odd number leaves no padding
#endif
#if FORM_A == FORM_IN_PLANES || FORM_B == FORM_IN_PLANES
  PlaneGaps planes;
#endif
#if !CURSOR_IS_POINTER
  Cursor cursor;  // in place of `first`, unless it IS_WIDENED
#endif
#if GATHERS
  WindowArgs window;
#endif
#if STAGES
  const real* staged;
#endif
} Panel;

// With WIDEN, what the call itself has packed is already in the accumulator's type.
#define IS_PACKED_BY_CALL(x) ((x)->packed && !HAS_FORM(*(x), FORM_PACKED))
#define WIDENED_IN(x) ((global const real*)(x)->first)
#if CURSOR_IS_POINTER
#define IS_WIDENED(x) (WIDEN && INPUT_IS_NARROW && IS_PACKED_BY_CALL(x))
#define INPUTS_IN(x) ((Cursor)(x)->first)
#define STORED_BYTES(x) sizeof(input)
#else
#define IS_WIDENED(x) IS_PACKED_BY_CALL(x)
#define INPUTS_IN(x) (x)->cursor
#define STORED_BYTES(x) ((x)->cursor.is_b ? sizeof(input_b) : sizeof(input))
#endif
#define NUMBER_BYTES(x) (IS_WIDENED(x) ? (int)sizeof(real) : (int)STORED_BYTES(x))

INLINE void move_on(Panel* x, long elements) {
  x->first += elements * PARTS * NUMBER_BYTES(x);
  if (IMAGE_A || IMAGE_B) x->place += elements * PARTS * NUMBER_BYTES(x);
#if !CURSOR_IS_POINTER
  x->cursor = seek(x->cursor, elements * PARTS);
#endif
}

// The whole of A or B. It has no initializer, whose zeros Rusticl would write to memory.
INLINE Panel whole_operand(bool is_a, global const uchar* buffer, long start, GemmArgs args,
                           const real* staged) {
  Panel x;
  const StoredTriangle t = args.triangle;
  if (is_a) {
    x.layout = (PackedLayout){BLOCK_M, BLOCK_K, PANELS_A, INTERLEAVE_A, !TRANSPOSE_A};
    x.form = FORM_A, x.packed = RESHAPE_A, x.k_fast = K_FAST_A, x.mirrored = MIRRORED_A;
    x.ld = args.a.ld, x.p_left = args.m, x.triangle = t;
  } else {
    x.layout = (PackedLayout){BLOCK_N, BLOCK_K, PANELS_B, INTERLEAVE_B, TRANSPOSE_B};
    x.form = FORM_B, x.packed = RESHAPE_B, x.k_fast = K_FAST_B, x.mirrored = MIRRORED_B;
    x.ld = args.b.ld, x.p_left = args.n, x.triangle = (StoredTriangle){-t.side, -t.shift, t.sign};
  }
  x.first = buffer, x.p = x.k = x.place = 0;
#if HAS_WORDS
  x.holds_words = false;
#endif
#if FORM_A == FORM_IN_PLANES || FORM_B == FORM_IN_PLANES
  x.planes = is_a ? args.a.planes : args.b.planes;
#endif
#if !CURSOR_IS_POINTER
  x.cursor = is_a ? cursor_a(buffer) : cursor_b(buffer);
#endif
#if GATHERS
  x.window = args.window;
#endif
#if STAGES
  x.staged = staged;
#endif
  move_on(&x, start);
  return x;
}

// Narrows a whole operand down to the panel that starts at (p, k).
INLINE Panel panel_of(Panel x, int p, int k) {
  if (x.packed)
    move_on(&x, block_start(x.layout, p / x.layout.extent, k, x.ld));
  else if (!HOLDS_PATCHES(x))
    move_on(&x, x.k_fast ? p * x.ld + k : k * x.ld + p);
  x.p = p, x.k = k, x.p_left -= p;
  x.triangle = triangle_from(x.triangle, p, k);
  return x;
}

INLINE void next_block(Panel* x) {
  if (x->packed)
    move_on(x, block_stride(x->layout));
  else if (!HOLDS_PATCHES(*x))
    move_on(x, (x->k_fast ? 1 : x->ld) * BLOCK_K);
  x->k += BLOCK_K;
#if HAS_WORDS
  x->holds_words = false;
#endif
#if STAGES
  x->staged += x->k_fast ? BLOCK_K : BLOCK_K * BLOCK_M;
#endif
  x->triangle = triangle_from(x->triangle, 0, BLOCK_K);
}

INLINE void stage(real* to, const Panel* whole, int tile, int k, int depth) {
#if STAGES
  const int p = tile * STAGED_EXTENT, p_left = whole->p_left - p;
  if (IS_GATHERED(FORM_A))
    stage_nchw(to, INPUTS_IN(whole), whole->window, p, p_left, k, depth);
  else
    stage_nhwc(to, STAGED_DEPTH, INPUTS_IN(whole), whole->window, p, p_left, k, depth);
#endif
}

// The image lies over the scratch buffer. Its pixels are four words, so no number is converted.
#if IMAGE_A || IMAGE_B
#define IMAGE_PARAMETER , read_only image1d_buffer_t image
#define AND_IMAGE , image
#define READ_PIXEL(index) read_imageui(image, (int)(index))
#else
#define IMAGE_PARAMETER
#define AND_IMAGE
#define READ_PIXEL(index) (uint4)0
#endif

#if HAS_WORDS
INLINE void load_words(Panel* x, bool in_image IMAGE_PARAMETER) {
  const PackedLayout l = x->layout;
  const int count = l.extent * BLOCK_K * PARTS * NUMBER_BYTES(x) / 4;
  const int run = l.interleave && l.panels > 1 ? count / (l.k_fast ? l.extent : BLOCK_K) : count;
  const int width = MIN(POWER_OF_TWO_IN(run), 4);
  UNROLLED(i, MOST_WORDS) if (i < count && i % width == 0) {
    const int at = i / run * run * l.panels + i % run;
    global const uint* const from = (global const uint*)x->first + at;
    const uint4 loaded = in_image     ? READ_PIXEL(x->place / 16 + at / 4)
                         : width == 4 ? vload4(0, from)
                         : width == 2 ? vload2(0, from).xyxy
                                      : (uint4)*from;
    x->words[i] = loaded.x;
    if (width > 1) x->words[i + 1] = loaded.y;
    if (width > 2) x->words[i + 2] = loaded.z, x->words[i + 3] = loaded.w;
  }
  x->holds_words = true;
}

INLINE real number_in_words(const Panel* x, int p, int k, int part) {
  const int i = (x->layout.k_fast ? p * BLOCK_K + k : k * x->layout.extent + p) * PARTS + part;
#if INPUT == STORAGE_BINARY64
  return as_double((uint2)(x->words[2 * i], x->words[2 * i + 1]));
#else
  const int bytes = NUMBER_BYTES(x);
  if (bytes == 4) return JOIN(as_, REAL)(x->words[i]);
  return widen((input)(x->words[i * bytes / 4] >> i * bytes % 4 * 8));
#endif
}
#endif

// Number `index` along p. Past the edge it repeats the last element, whose results are not stored.
INLINE real read_number(const Panel* x, int index, int k, bool at_edge) {
  const int part = index % PARTS;
#if HAS_WORDS
  if (x->holds_words) return number_in_words(x, index / PARTS, k, part);
#endif
  if ((RESHAPE_A || RESHAPE_B) && x->packed) {
    const int at = within_block(x->layout, index / PARTS, k) * PARTS + part;
    return IS_WIDENED(x) ? WIDENED_IN(x)[at] : load_real(INPUTS_IN(x), at);
  }
  const int p = at_edge ? min(index / PARTS, x->p_left - 1) : index / PARTS;
#if STAGES
  if (HOLDS_PATCHES(*x)) return x->staged[index * STAGED_DEPTH + k];
#elif GATHERS
  if (HOLDS_PATCHES(*x)) {
    const Spot window = window_of(x->window, x->p + p);
    const Spot tap = tap_of(x->window, x->form, x->k + k);
    if (!is_in_image(x->window, window, tap)) return PADDING(x->window);
    return load_real(INPUTS_IN(x), offset_in_images(window, tap));
  }
#endif
  if ((MIRRORED_A || MIRRORED_B) && x->mirrored)
    return mirrored_number(INPUTS_IN(x), x->ld, x->k_fast, x->triangle, p, k, part);
  long at = x->k_fast ? p * x->ld + k : k * x->ld + p;
#if FORM_A == FORM_IN_PLANES || FORM_B == FORM_IN_PLANES
  if (x->form == FORM_IN_PLANES) at += gap_before(x->planes, x->p + p);
#endif
  return load_real(INPUTS_IN(x), at * PARTS + part);
}

// Only A is read in vectors.
INLINE realn read_vector(const Panel* x, int index, int k, bool at_edge) {
#if RESHAPE_A && TRANSPOSE_A && !WORDS_A
  const int at = within_block(x->layout, 0, k) * PARTS + index;
  return IS_WIDENED(x) ? VLOAD(WIDENED_IN(x) + at) : load_realn(seek(INPUTS_IN(x), at));
#elif STAGES && IS_GATHERED(FORM_A)
  return VLOAD(x->staged + k * BLOCK_M + index);
#else
  if (!RESHAPE_A && FORM_A == FORM_STORED && !K_FAST_A && !MIRRORED_A && !at_edge)
    return load_realn(seek(seek(INPUTS_IN(x), k * x->ld * PARTS), index));
  real numbers[COMPONENTS];
  UNROLLED(e, COMPONENTS) numbers[e] = read_number(x, index + e, k, at_edge);
  return VLOAD(numbers);
#endif
}

#if ALONG_K
typedef JOIN(REAL, BLOCK_K) realk;

// A block's line along k. Past the edge it repeats the last one.
INLINE realk read_line(const Panel* x, int p) {
  const long at = x->packed ? within_block(x->layout, p, 0) : min(p, x->p_left - 1) * x->ld;
  if (IS_WIDENED(x)) return LOAD_N(BLOCK_K, WIDENED_IN(x) + at);
  return LOAD_VECTOR(BLOCK_K, INPUTS_IN(x), at);
}
#endif

#if INPUT == STORAGE_INT8
// The four int8 from (p, k) on along k.
INLINE uint read_four(const Panel* x, int p, int k, bool at_edge) {
#if HAS_WORDS
  if (x->holds_words && x->layout.k_fast) return x->words[(p * BLOCK_K + k) / 4];
#endif
  uint four = 0;
  UNROLLED(i, 4) four |= (read_number(x, p, k + i, at_edge) & 0xFF) << 8 * i;
  return four;
}
#endif
)CL"});

}  // namespace clgemm::detail::kernels
