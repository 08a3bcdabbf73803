#pragma once

namespace clgemm::detail::kernels {

/// Packs one operand into the reshaped layout, as sums or in its own format. Needs the Layout
/// (BLOCK_P, BLOCK_K, PANELS, INTERLEAVE, PACKED_K_FAST), the source's K_FAST, LANES and
/// GROUP_SIZE. An item packs ITEM_PANELS x ITEM_BLOCKS blocks. A MIRRORED source stores a triangle.
inline constexpr const char* gemm_pack = R"CL(
// Elements as they lie in memory, from some (p, k) on.
typedef struct {
  global const input* first;
  long ld;
  bool k_fast;
  int sign;  // of the imaginary parts
  Planes planes;
  int p;
} Source;

INLINE Source source_from(Source x, int p, int k) {
  x.first += (x.k_fast ? p * x.ld + k : k * x.ld + p) * PARTS;
  if (HAS_PLANES) x.first += (gap_before(x.planes, x.p + p) - gap_before(x.planes, x.p)) * PARTS;
  x.p += p;
  return x;
}

INLINE output read_number(Source x, int p, int k, int part) {
  const input stored = source_from(x, p, k).first[part];
  const output number = IS_NARROW(OUTPUT) ? (output)stored : (output)widen(stored);
  return part == 1 && x.sign < 0 ? -number : number;
}

INLINE void pack_block(Layout layout, global output* to, Source x) {
  for (int k = 0; k < BLOCK_K; ++k) {
    output line[BLOCK_P][PARTS];
    UNROLLED(p, BLOCK_P) UNROLLED(part, PARTS) line[p][part] = read_number(x, p, k, part);
    UNROLLED(p, BLOCK_P) UNROLLED(part, PARTS)
      to[within_block(layout, p, k) * PARTS + part] = line[p][part];
  }
}

// Takes a cache line's worth from one line of the source after another. Visiting all the lines for
// each k would evict them, where ld is a power of two.
#define RUN 16
#define TRANSPOSES_IN_RUNS (BLOCK_K == 1 && ITEM_BLOCKS >= RUN)

#if LANES >= 4 && PARTS == 1 && !PACKED_K_FAST && !IS_NARROW(OUTPUT)
#define RUN_LINES LANES

INLINE void pack_lines(Layout layout, global output* to, Source x) {
  UNROLLED(side, RUN / LANES) {
    lanes square[LANES];
    UNROLLED(p, LANES) square[p] = load_input_lanes(source_from(x, p, side * LANES).first);
    transpose(square);
    UNROLLED(k, LANES) STORE_LANES(to + (side * LANES + k) * block_stride(layout), square[k]);
  }
}
#else
#define RUN_LINES MIN(POWER_OF_TWO_IN(BLOCK_P), 4)

INLINE void pack_lines(Layout layout, global output* to, Source x) {
  UNROLLED(k, RUN) UNROLLED(p, RUN_LINES) UNROLLED(part, PARTS)
    to[(k * block_stride(layout) + within_block(layout, p, 0)) * PARTS + part] =
        read_number(x, p, k, part);
}
#endif

INLINE void pack_run(Layout layout, global output* to, Source x) {
  ROLLED for (int p = 0; p < BLOCK_P; p += RUN_LINES)
    pack_lines(layout, to + within_block(layout, p, 0) * PARTS, source_from(x, p, 0));
}

// Below, `to` and `x` are a panel's from k = 0, and a range of k starts with a block.
#define BLOCK_AT(k) (to + (long)((k) / BLOCK_K) * block_stride(layout) * PARTS)

// Packs the whole blocks of a whole panel, and returns the k that they reach.
INLINE int pack_blocks(Layout layout, global output* to, Source x, int k, int end) {
  if (x.k_fast && TRANSPOSES_IN_RUNS)
    for (; k + RUN <= end; k += RUN) pack_run(layout, BLOCK_AT(k), source_from(x, 0, k));
  for (; k + BLOCK_K <= end; k += BLOCK_K) pack_block(layout, BLOCK_AT(k), source_from(x, 0, k));
  return k;
}

// For the operand's edges and its diagonal. Elements from p_left or `end` on become zero.
INLINE void pack_singly(Layout layout, global output* to, Source x, Triangle t, int p_left,
                        int first, int end) {
  ROLLED for (int k = first; k < CEIL_DIV(end, BLOCK_K) * BLOCK_K; ++k) {
    ROLLED for (int p = 0; p < BLOCK_P; ++p) UNROLLED(part, PARTS) {
      BLOCK_AT(k)[within_block(layout, p, k % BLOCK_K) * PARTS + part] =
          p >= p_left || k >= end ? 0
          : MIRRORED              ? (output)mirrored_number(x.first, x.ld, x.k_fast, t, p, k, part)
                                  : read_number(x, p, k, part);
    }
  }
}

INLINE void pack_panel(Layout layout, global output* to, Source x, Triangle t, int p_left, int k,
                       int end) {
  if (MIRRORED && p_left >= BLOCK_P) {
    // The diagonal crosses the panel between these. One side is stored, and the other its image.
    const int whole_end = end / BLOCK_K * BLOCK_K;
    const int before = clamp(t.shift, k, whole_end) / BLOCK_K * BLOCK_K;
    const int after = CEIL_DIV(clamp(t.shift + BLOCK_P, k, whole_end), BLOCK_K) * BLOCK_K;
    const Source image = {source_from(x, -t.shift, t.shift).first, x.ld, !x.k_fast, t.sign};
    const bool is_lower = t.side > 0;
    pack_blocks(layout, to, x, is_lower ? k : after, is_lower ? before : whole_end);
    pack_blocks(layout, to, image, is_lower ? after : k, is_lower ? whole_end : before);
    pack_singly(layout, to, x, t, p_left, before, after);
    k = whole_end;
  } else if (p_left >= BLOCK_P) {
    k = pack_blocks(layout, to, x, k, end);
  }
  pack_singly(layout, to, x, t, p_left, k, end);
}

kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1)))
void gemm_pack(PACKING_PARAMETERS(output)) {
  const Layout layout = {BLOCK_P, BLOCK_K, PANELS, INTERLEAVE, PACKED_K_FAST};
  const Source whole = {source + SOURCE_START * PARTS, job.ld, K_FAST, job.sign, job.planes};
  const int panels = CEIL_DIV(job.extent, BLOCK_P * PANELS) * PANELS;

  // Neighbouring items read neighbouring memory.
  const int item = get_global_id(0);
  const int items_p = CEIL_DIV(panels, ITEM_PANELS);
  const int items_k = CEIL_DIV(job.depth, ITEM_BLOCKS * BLOCK_K);
  if (item >= items_p * items_k) return;
  const int first_panel = (K_FAST ? item / items_k : item % items_p) * ITEM_PANELS;
  const int first_k = (K_FAST ? item % items_k : item / items_p) * ITEM_BLOCKS * BLOCK_K;
  const int end_k = min(job.depth, first_k + ITEM_BLOCKS * BLOCK_K);

  for (int panel = first_panel; panel < min(panels, first_panel + ITEM_PANELS); ++panel) {
    const int p = panel * BLOCK_P;
    const long start = COPY_START + block_start(layout, panel, 0, job.pitch);
    pack_panel(layout, copy + start * PARTS, source_from(whole, p, 0),
               triangle_from(job.triangle, p, 0), job.extent - p, first_k, end_k);
  }
}
)CL";

}  // namespace clgemm::detail::kernels
