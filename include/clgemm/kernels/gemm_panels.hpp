#pragma once

namespace clgemm::detail::kernels {

/// How the reshaped loop reads an operand: packed, where it lies, or gathered from images.
inline constexpr const char* gemm_panels = R"CL(
// A lone item that blocks k is a CPU's thread, which has room to stage 32 KB of patches.
#define GATHERS (IS_GATHERED(ACCESS_A) || IS_GATHERED(ACCESS_B))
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
  Planes planes;
  Window window;
  const real* staged;
  int p, k;
} Panel;

// What the call itself has packed is widened to sums.
INLINE bool holds_sums(const Panel* x) { return x->packed && x->access != PREPACKED; }
INLINE int number_bytes(const Panel* x) { return holds_sums(x) ? sizeof(real) : sizeof(input); }
INLINE global const real* sums_in(const Panel* x) { return (global const real*)x->first; }
INLINE global const input* inputs_in(const Panel* x) { return (global const input*)x->first; }

INLINE void move_on(Panel* x, long elements) { x->first += elements * PARTS * number_bytes(x); }

// Narrows a whole operand down to the panel that starts at (p, k).
INLINE Panel panel_of(Panel x, int p, int k) {
  if (x.packed)
    move_on(&x, block_start(x.layout, p / x.layout.extent, k, x.ld));
  else if (!IS_GATHERED(x.access))
    move_on(&x, x.k_fast ? p * x.ld + k : k * x.ld + p);
  x.p = p, x.k = k, x.p_left -= p;
  x.triangle = triangle_from(x.triangle, p, k);
  return x;
}

INLINE void next_block(Panel* x) {
  if (x->packed)
    move_on(x, block_stride(x->layout));
  else if (!IS_GATHERED(x->access))
    move_on(x, (x->k_fast ? 1 : x->ld) * BLOCK_K);
  x->k += BLOCK_K;
  if (STAGES) x->staged += x->k_fast ? BLOCK_K : BLOCK_K * BLOCK_M;
  x->triangle = triangle_from(x->triangle, 0, BLOCK_K);
}

INLINE void stage(real* to, const Panel* whole, int tile, int k, int depth) {
#if STAGES
  const int p = tile * STAGED_EXTENT, p_left = whole->p_left - p;
  if (IS_GATHERED(ACCESS_A))
    stage_nchw(to, inputs_in(whole), whole->window, p, p_left, k, depth);
  else
    stage_nhwc(to, STAGED_DEPTH, inputs_in(whole), whole->window, p, p_left, k, depth);
#endif
}

INLINE real gathered_number(const Panel* x, int p, int k) {
  const Spot window = window_of(x->window, x->p + p), tap = tap_of(x->window, x->access, x->k + k);
  if (!is_in_image(x->window, window, tap)) return 0;
  return widen(inputs_in(x)[offset_in_images(window, tap)]);
}

// Number `index` along p. Past the edge it repeats the last element, whose sums are never stored.
INLINE real read_number(const Panel* x, int index, int k, bool at_edge) {
  const int part = index % PARTS;
  if (x->packed) {
    const int at = within_block(x->layout, index / PARTS, k) * PARTS + part;
    return holds_sums(x) ? sums_in(x)[at] : widen(inputs_in(x)[at]);
  }
  if (STAGES && IS_GATHERED(x->access)) return x->staged[index * STAGED_DEPTH + k];
  const int p = at_edge ? min(index / PARTS, x->p_left - 1) : index / PARTS;
  if (IS_GATHERED(x->access)) return gathered_number(x, p, k);
  if (x->mirrored) return mirrored_number(inputs_in(x), x->ld, x->k_fast, x->triangle, p, k, part);
  const long gap = x->access == IN_PLANES ? gap_before(x->planes, x->p + p) : 0;
  return widen(inputs_in(x)[((x->k_fast ? p * x->ld + k : k * x->ld + p) + gap) * PARTS + part]);
}

INLINE lanes read_lanes(const Panel* x, int index, int k, bool at_edge) {
  if (x->packed && !x->layout.k_fast) {
    const int at = within_block(x->layout, 0, k) * PARTS + index;
    return holds_sums(x) ? LOAD_LANES(sums_in(x) + at) : load_input_lanes(inputs_in(x) + at);
  }
  if (STAGES && IS_GATHERED(x->access)) return LOAD_LANES(x->staged + k * BLOCK_M + index);
  if (!x->packed && x->access == AS_STORED && !x->k_fast && !x->mirrored && !at_edge)
    return load_input_lanes(inputs_in(x) + k * x->ld * PARTS + index);
  real numbers[LANES];
  UNROLLED(lane, LANES) numbers[lane] = read_number(x, index + lane, k, at_edge);
  return LOAD_LANES(numbers);
}
)CL";

}  // namespace clgemm::detail::kernels
