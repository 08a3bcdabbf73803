#pragma once

namespace clgemm::detail::kernels {

/// How the reshaped loop reads an operand: packed, where it lies, or gathered from images.
inline constexpr const char* gemm_panels = R"CL(
// A panel's constants are known only after inlining. Ruling out what neither operand needs before
// that halves the time of a build.
#define HAS_ACCESS(x, kind) ((ACCESS_A == kind || ACCESS_B == kind) && (x)->access == kind)
#define GATHERS (IS_GATHERED(ACCESS_A) || IS_GATHERED(ACCESS_B))
#define HOLDS_PATCHES(x) (GATHERS && IS_GATHERED((x)->access))

// A lone item that blocks k is a CPU's thread, which has room to stage 32 KB of patches.
#define STAGES (GATHERS && CACHE_K && GROUP_M * GROUP_N == 1)
#define STAGED_EXTENT (IS_GATHERED(ACCESS_A) ? BLOCK_M : BLOCK_N)
#define STAGED_DEPTH \
  (CEIL_DIV(MIN(CACHE_K, 32768 / (int)sizeof(real) / STAGED_EXTENT), BLOCK_K) * BLOCK_K)

// One register tile's share of an operand, from some (p, k) on.
typedef struct {
  Layout layout;
  int access;
  bool packed, k_fast, mirrored;
  global const uchar* first;  // for patches, the images
  long ld;                    // if packed, the pitch
  int p_left;                 // from the first p to the operand's edge
  Triangle triangle;
  int p, k;
#if ACCESS_A == IN_PLANES || ACCESS_B == IN_PLANES
  Planes planes;
#endif
#if GATHERS
  Window window;
  const real* staged;
#endif
} Panel;

// What the call itself has packed is widened to sums.
#define HOLDS_SUMS(x) (IS_NARROW(INPUT) && (x)->packed && !HAS_ACCESS(x, PREPACKED))
#define NUMBER_BYTES(x) (HOLDS_SUMS(x) ? (int)sizeof(real) : (int)sizeof(input))
#define SUMS_IN(x) ((global const real*)(x)->first)
#define INPUTS_IN(x) ((global const input*)(x)->first)

INLINE void move_on(Panel* x, long elements) { x->first += elements * PARTS * NUMBER_BYTES(x); }

// Completes a whole operand.
INLINE void open_panel(Panel* x, long start, Planes planes, Window window, const real* staged) {
  move_on(x, start);
#if ACCESS_A == IN_PLANES || ACCESS_B == IN_PLANES
  x->planes = planes;
#endif
#if GATHERS
  x->window = window, x->staged = staged;
#endif
}

// Narrows a whole operand down to the panel that starts at (p, k).
INLINE Panel panel_of(Panel x, int p, int k) {
  if (x.packed)
    move_on(&x, block_start(x.layout, p / x.layout.extent, k, x.ld));
  else if (!HOLDS_PATCHES(&x))
    move_on(&x, x.k_fast ? p * x.ld + k : k * x.ld + p);
  x.p = p, x.k = k, x.p_left -= p;
  x.triangle = triangle_from(x.triangle, p, k);
  return x;
}

INLINE void next_block(Panel* x) {
  if (x->packed)
    move_on(x, block_stride(x->layout));
  else if (!HOLDS_PATCHES(x))
    move_on(x, (x->k_fast ? 1 : x->ld) * BLOCK_K);
  x->k += BLOCK_K;
#if STAGES
  x->staged += x->k_fast ? BLOCK_K : BLOCK_K * BLOCK_M;
#endif
  x->triangle = triangle_from(x->triangle, 0, BLOCK_K);
}

INLINE void stage(real* to, const Panel* whole, int tile, int k, int depth) {
#if STAGES
  const int p = tile * STAGED_EXTENT, p_left = whole->p_left - p;
  if (IS_GATHERED(ACCESS_A))
    stage_nchw(to, INPUTS_IN(whole), whole->window, p, p_left, k, depth);
  else
    stage_nhwc(to, STAGED_DEPTH, INPUTS_IN(whole), whole->window, p, p_left, k, depth);
#endif
}

// Number `index` along p. Past the edge it repeats the last element, whose sums are never stored.
INLINE real read_number(const Panel* x, int index, int k, bool at_edge) {
  const int part = index % PARTS;
  if ((RESHAPE_A || RESHAPE_B) && x->packed) {
    const int at = within_block(x->layout, index / PARTS, k) * PARTS + part;
    return HOLDS_SUMS(x) ? SUMS_IN(x)[at] : widen(INPUTS_IN(x)[at]);
  }
  const int p = at_edge ? min(index / PARTS, x->p_left - 1) : index / PARTS;
#if STAGES
  if (HOLDS_PATCHES(x)) return x->staged[index * STAGED_DEPTH + k];
#elif GATHERS
  if (HOLDS_PATCHES(x)) {
    const Spot window = window_of(x->window, x->p + p);
    const Spot tap = tap_of(x->window, x->access, x->k + k);
    if (!is_in_image(x->window, window, tap)) return 0;
    return widen(INPUTS_IN(x)[offset_in_images(window, tap)]);
  }
#endif
  if ((MIRRORED_A || MIRRORED_B) && x->mirrored)
    return mirrored_number(INPUTS_IN(x), x->ld, x->k_fast, x->triangle, p, k, part);
  long at = x->k_fast ? p * x->ld + k : k * x->ld + p;
#if ACCESS_A == IN_PLANES || ACCESS_B == IN_PLANES
  if (x->access == IN_PLANES) at += gap_before(x->planes, x->p + p);
#endif
  return widen(INPUTS_IN(x)[at * PARTS + part]);
}

// Only A is read in vectors.
INLINE lanes read_lanes(const Panel* x, int index, int k, bool at_edge) {
#if RESHAPE_A && TRANSPOSE_A
  const int at = within_block(x->layout, 0, k) * PARTS + index;
  return HOLDS_SUMS(x) ? LOAD_LANES(SUMS_IN(x) + at) : load_input_lanes(INPUTS_IN(x) + at);
#elif STAGES && IS_GATHERED(ACCESS_A)
  return LOAD_LANES(x->staged + k * BLOCK_M + index);
#else
  if (!RESHAPE_A && ACCESS_A == AS_STORED && !K_FAST_A && !MIRRORED_A && !at_edge)
    return load_input_lanes(INPUTS_IN(x) + k * x->ld * PARTS + index);
  real numbers[LANES];
  UNROLLED(lane, LANES) numbers[lane] = read_number(x, index + lane, k, at_edge);
  return LOAD_LANES(numbers);
#endif
}
)CL";

}  // namespace clgemm::detail::kernels
