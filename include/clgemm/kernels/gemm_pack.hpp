#pragma once

namespace clgemm::detail::kernels {

/// Packs one operand into the reshaped layout, widening narrow elements to sums. Needs the Layout
/// (BLOCK_P, BLOCK_K, PANELS, INTERLEAVE, PACKED_K_FAST), the source's K_FAST, LANES and
/// GROUP_SIZE. An item packs ITEM_PANELS x ITEM_BLOCKS blocks.
inline constexpr const char* gemm_pack = R"CL(
INLINE real read_number(global const input* from, long ld, int p, int k, int part) {
  return widen(from[(K_FAST ? p * ld + k : k * ld + p) * PARTS + part]);
}

INLINE void pack_block(Layout layout, global real* restrict to, global const input* restrict from,
                       long ld) {
  for (int k = 0; k < BLOCK_K; ++k) {
    real line[BLOCK_P][PARTS];
    UNROLLED(p, BLOCK_P) UNROLLED(part, PARTS) line[p][part] = read_number(from, ld, p, k, part);
    UNROLLED(p, BLOCK_P) UNROLLED(part, PARTS)
      to[within_block(layout, p, k) * PARTS + part] = line[p][part];
  }
}

// Takes a cache line's worth from one line of the source after another. Visiting all the lines for
// each k would evict them, where ld is a power of two.
#define RUN 16
#define TRANSPOSES_IN_RUNS (K_FAST && BLOCK_K == 1 && ITEM_BLOCKS >= RUN)

#if LANES >= 4 && PARTS == 1 && !PACKED_K_FAST
#define RUN_LINES LANES

// Each round rotates the bits of (line, lane) by one place, until the two have changed places.
INLINE void transpose(lanes* square) {
  UNROLLED(round, LANES == 16 ? 4 : LANES == 8 ? 3 : 2) {
    lanes before[LANES];
    UNROLLED(i, LANES) before[i] = square[i];
    UNROLLED(i, LANES / 2) {
      square[i] = (lanes)(before[2 * i].even, before[2 * i + 1].even);
      square[i + LANES / 2] = (lanes)(before[2 * i].odd, before[2 * i + 1].odd);
    }
  }
}

INLINE void pack_lines(Layout layout, global real* to, global const input* from, long ld) {
  UNROLLED(side, RUN / LANES) {
    lanes square[LANES];
    UNROLLED(p, LANES) square[p] = load_input_lanes(from + p * ld + side * LANES);
    transpose(square);
    UNROLLED(k, LANES) STORE_LANES(to + (side * LANES + k) * block_stride(layout), square[k]);
  }
}
#else
#define RUN_LINES MIN(POWER_OF_TWO_IN(BLOCK_P), 4)

INLINE void pack_lines(Layout layout, global real* restrict to, global const input* restrict from,
                       long ld) {
  UNROLLED(k, RUN) UNROLLED(p, RUN_LINES) UNROLLED(part, PARTS)
    to[(k * block_stride(layout) + within_block(layout, p, 0)) * PARTS + part] =
        read_number(from, ld, p, k, part);
}
#endif

INLINE void pack_run(Layout layout, global real* to, global const input* from, long ld) {
  UNROLL_BY(1)
  for (int p = 0; p < BLOCK_P; p += RUN_LINES)
    pack_lines(layout, to + within_block(layout, p, 0) * PARTS, from + p * ld * PARTS, ld);
}

// Elements beyond `room`, the distance to the operand's edges, become zero.
INLINE void pack_edge(Layout layout, global real* to, global const input* from, long ld,
                      int2 room) {
  UNROLL_BY(1)
  for (int index = 0; index < BLOCK_K * BLOCK_P; ++index) {
    const int k = index / BLOCK_P, p = index % BLOCK_P;
    UNROLLED(part, PARTS) to[within_block(layout, p, k) * PARTS + part] =
        p < room.x && k < room.y ? read_number(from, ld, p, k, part) : 0;
  }
}

kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1)))
void gemm_pack(int extent, int depth, global const input* restrict source, long source_offset,
               long ld, global real* restrict packed, long packed_offset, long pitch) {
  const Layout layout = {BLOCK_P, BLOCK_K, PANELS, INTERLEAVE, PACKED_K_FAST};
  const int panels = CEIL_DIV(extent, BLOCK_P * PANELS) * PANELS;

  // Neighbouring items read neighbouring memory.
  const int item = get_global_id(0);
  const int items_p = CEIL_DIV(panels, ITEM_PANELS);
  const int items_k = CEIL_DIV(depth, ITEM_BLOCKS * BLOCK_K);
  if (item >= items_p * items_k) return;
  const int first_panel = (K_FAST ? item / items_k : item % items_p) * ITEM_PANELS;
  const int first_k = (K_FAST ? item % items_k : item / items_p) * ITEM_BLOCKS * BLOCK_K;
  const int last_k = min(depth, first_k + ITEM_BLOCKS * BLOCK_K);

  for (int panel = first_panel; panel < min(panels, first_panel + ITEM_PANELS); ++panel) {
    const int p = panel * BLOCK_P;
    global const input* from =
        source + (source_offset + (K_FAST ? p * ld + first_k : first_k * ld + p)) * PARTS;
    global real* to = packed + (packed_offset + block_start(layout, panel, first_k, pitch)) * PARTS;
    const long from_stride = (K_FAST ? 1 : ld) * BLOCK_K * PARTS;
    const int to_stride = block_stride(layout) * PARTS;

    int k = first_k;
    if (p + BLOCK_P <= extent && TRANSPOSES_IN_RUNS)
      for (; k + RUN <= last_k; k += RUN, from += RUN * from_stride, to += RUN * to_stride)
        pack_run(layout, to, from, ld);
    if (p + BLOCK_P <= extent)
      for (; k + BLOCK_K <= last_k; k += BLOCK_K, from += from_stride, to += to_stride)
        pack_block(layout, to, from, ld);
    for (; k < last_k; k += BLOCK_K, from += from_stride, to += to_stride)
      pack_edge(layout, to, from, ld, (int2)(extent - p, last_k - k));
  }
}
)CL";

}  // namespace clgemm::detail::kernels
