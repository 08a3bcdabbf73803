#pragma once

#include "../common/batch.hpp"
#include "../common/triangle.hpp"
#include "../common/vector.hpp"
#include "args.hpp"

namespace clgemm::detail {

/// For the kernels that copy an operand of `extent` along p and `depth` along k.
CLGEMM_DETAIL_SHARED_STRUCT(PackArgs, (BatchOffsets, PlaneGaps, StoredTriangle), {
  cl_long source_offset, ld, copy_offset, pitch, copy_stride;
  BatchOffsets batch;
  PlaneGaps planes;
  cl_int extent, depth, sign;
  StoredTriangle triangle;
});

namespace kernels {

/// The packed layout, shared by the kernel that writes it and the one that reads it. Offsets are in
/// elements; p is A's row or B's column.
inline constexpr Source packed_layout({}, {"kernels/gemm/pack.hpp", __LINE__, R"CL(
// Constants only: blocks of `extent` x `depth`, `panels` of them side by side in a packed row.
typedef struct {
  int extent, depth, panels, interleave, k_fast;
} PackedLayout;

INLINE int line_length(PackedLayout l) { return l.k_fast ? l.depth : l.extent; }

// From a block to the one that continues it along k.
INLINE int block_stride(PackedLayout l) { return l.panels * l.extent * l.depth; }

// The start of the block that holds (panel * extent, k), in packed rows `pitch` apart.
INLINE long block_start(PackedLayout l, int panel, int k, long pitch) {
  return panel / l.panels * pitch + (long)(k / l.depth) * block_stride(l) +
         panel % l.panels * (l.interleave ? line_length(l) : l.extent * l.depth);
}

INLINE int within_block(PackedLayout l, int p, int k) {
  const int line_stride = line_length(l) * (l.interleave ? l.panels : 1);
  return l.k_fast ? p * line_stride + k : k * line_stride + p;
}
)CL"});

/// The parameters of those kernels. With BATCHED, a launch's second dimension counts the batch
/// entries. With HAS_PLANES, the source's lines lie in planes.
inline constexpr Source pack_args({&source_of<PackArgs>, &batch, &planes},
                                  {"kernels/gemm/pack.hpp", __LINE__, R"CL(
#define PACKING_PARAMETERS(type)                                                  \
  global const input* restrict source, global type* restrict copy, PackArgs args, \
  global const long* restrict table
#define SOURCE_START \
  (args.source_offset + (BATCHED ? batch_offset(args.batch, table, get_group_id(1)) : 0))
#define COPY_START (args.copy_offset + (BATCHED ? get_group_id(1) * args.copy_stride : 0))
)CL"});

/// Packs one operand, in the accumulator's format or its own. Needs the PackedLayout (BLOCK_P,
/// BLOCK_K, PANELS, INTERLEAVE, PACKED_K_FAST), the source's K_FAST, COMPONENTS and GROUP_SIZE. A
/// work-item packs PANELS_PER_ITEM x BLOCKS_PER_ITEM blocks. A MIRRORED source stores a triangle.
inline constexpr Source gemm_pack({&pack_args, &triangle, &vectors, &packed_layout},
                                  {"kernels/gemm/pack.hpp", __LINE__, R"CL(
// Elements as they lie in memory, from some (p, k) on. For Rusticl it has no bool and no padding.
typedef struct {
  Cursor first;
  long ld, k_fast;
  PlaneGaps planes;
  int sign;  // of the imaginary parts
  int p;
} InputView;

INLINE InputView view_from(InputView x, int p, int k) {
  x.first = seek(x.first, (x.k_fast ? p * x.ld + k : k * x.ld + p) * PARTS);
  if (HAS_PLANES)
    x.first = seek(x.first, (gap_before(x.planes, x.p + p) - gap_before(x.planes, x.p)) * PARTS);
  x.p += p;
  return x;
}

INLINE output read_number(InputView x, int p, int k, int part) {
  const raw stored = load_raw(view_from(x, p, k).first, part);
  const output number = OUTPUT_IS_NARROW ? (output)stored : (output)widen(stored);
  return part == 1 && x.sign < 0 ? -number : number;
}

INLINE output read_mirrored(InputView x, StoredTriangle t, int p, int k, int part) {
  if (!OUTPUT_IS_NARROW) return mirrored_number(x.first, x.ld, x.k_fast, t, p, k, part);
  const bool is_stored = inset(t, p, k) >= 0;
  return read_number(x, is_stored ? p : k - t.shift, is_stored ? k : p + t.shift, 0);
}

INLINE void pack_block(PackedLayout layout, global output* to, InputView x) {
  for (int k = 0; k < BLOCK_K; ++k) {
    output line[BLOCK_P][PARTS];
    UNROLLED(p, BLOCK_P) UNROLLED(part, PARTS) line[p][part] = read_number(x, p, k, part);
    UNROLLED(p, BLOCK_P) UNROLLED(part, PARTS)
      to[within_block(layout, p, k) * PARTS + part] = line[p][part];
  }
}

// Takes a cache line's worth from one line of the source after another. Visiting all the lines for
// each k would evict them, where ld is a power of two.
#define CHUNK 16
#define TRANSPOSES_IN_CHUNKS ((K_FAST || MIRRORED) && BLOCK_K == 1 && BLOCKS_PER_ITEM >= CHUNK)

#if COMPONENTS >= 4 && PARTS == 1 && !PACKED_K_FAST && !OUTPUT_IS_NARROW
#define CHUNK_LINES COMPONENTS

INLINE void pack_lines(PackedLayout layout, global output* to, InputView x) {
  UNROLLED(side, CHUNK / COMPONENTS) {
    realn square[COMPONENTS];
    UNROLLED(p, COMPONENTS) square[p] = load_realn(view_from(x, p, side * COMPONENTS).first);
    transpose(square);
    UNROLLED(k, COMPONENTS) VSTORE(to + (side * COMPONENTS + k) * block_stride(layout), square[k]);
  }
}
#else
#define CHUNK_LINES MIN(POWER_OF_TWO_IN(BLOCK_P), 4)

INLINE void pack_lines(PackedLayout layout, global output* to, InputView x) {
  UNROLLED(k, CHUNK) UNROLLED(p, CHUNK_LINES) UNROLLED(part, PARTS)
    to[(k * block_stride(layout) + within_block(layout, p, 0)) * PARTS + part] =
        read_number(x, p, k, part);
}
#endif

INLINE void pack_chunk(PackedLayout layout, global output* to, InputView x) {
  ROLLED for (int p = 0; p < BLOCK_P; p += CHUNK_LINES)
    pack_lines(layout, to + within_block(layout, p, 0) * PARTS, view_from(x, p, 0));
}

// Below, `to` and `x` are a panel's from k = 0, and a range of k starts with a block.
#define BLOCK_AT(k) (to + (long)((k) / BLOCK_K) * block_stride(layout) * PARTS)

// Packs the whole blocks of a whole panel, and returns the k that they reach.
INLINE int pack_blocks(PackedLayout layout, global output* to, InputView x, int k, int end) {
  if (TRANSPOSES_IN_CHUNKS && x.k_fast)
    for (; k + CHUNK <= end; k += CHUNK) pack_chunk(layout, BLOCK_AT(k), view_from(x, 0, k));
  for (; k + BLOCK_K <= end; k += BLOCK_K) pack_block(layout, BLOCK_AT(k), view_from(x, 0, k));
  return k;
}

// For the operand's edges and its diagonal. Elements from p_left or `end` on become zero.
INLINE void pack_singly(PackedLayout layout, global output* to, InputView x, StoredTriangle t,
                        int p_left, int first, int end) {
  ROLLED for (int k = first; k < CEIL_DIV(end, BLOCK_K) * BLOCK_K; ++k) {
    ROLLED for (int p = 0; p < BLOCK_P; ++p) UNROLLED(part, PARTS) {
      BLOCK_AT(k)[within_block(layout, p, k % BLOCK_K) * PARTS + part] =
          p >= p_left || k >= end ? 0
          : MIRRORED              ? read_mirrored(x, t, p, k, part)
                                  : read_number(x, p, k, part);
    }
  }
}

INLINE void pack_panel(PackedLayout layout, global output* to, InputView x, StoredTriangle t,
                       int p_left, int k, int end) {
  if (MIRRORED && p_left >= BLOCK_P) {
    // The diagonal crosses the panel between these. One side is stored, and the other its image.
    const int whole_end = end / BLOCK_K * BLOCK_K;
    const int before = clamp(t.shift, k, whole_end) / BLOCK_K * BLOCK_K;
    const int after = CEIL_DIV(clamp(t.shift + BLOCK_P, k, whole_end), BLOCK_K) * BLOCK_K;
    const InputView image = {view_from(x, -t.shift, t.shift).first, x.ld, !x.k_fast, x.planes,
                             t.sign, 0};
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

kernel GROUP_OF(GROUP_SIZE)
void gemm_pack(PACKING_PARAMETERS(output)) {
  const PackedLayout layout = {BLOCK_P, BLOCK_K, PANELS, INTERLEAVE, PACKED_K_FAST};
  const InputView whole = {seek(cursor_a(source), SOURCE_START * PARTS), args.ld, K_FAST,
                           args.planes, args.sign, 0};
  const int panels = CEIL_DIV(args.extent, BLOCK_P * PANELS) * PANELS;

  // Neighbouring work-items read neighbouring memory.
  const int work_item = get_global_id(0);
  const int along_p = CEIL_DIV(panels, PANELS_PER_ITEM);
  const int along_k = CEIL_DIV(args.depth, BLOCKS_PER_ITEM * BLOCK_K);
  if (work_item >= along_p * along_k) return;
  const int first_panel = (K_FAST ? work_item / along_k : work_item % along_p) * PANELS_PER_ITEM;
  const int first_k =
      (K_FAST ? work_item % along_k : work_item / along_p) * BLOCKS_PER_ITEM * BLOCK_K;
  const int end_k = min(args.depth, first_k + BLOCKS_PER_ITEM * BLOCK_K);

  for (int panel = first_panel; panel < min(panels, first_panel + PANELS_PER_ITEM); ++panel) {
    const int p = panel * BLOCK_P;
    const long start = COPY_START + block_start(layout, panel, 0, args.pitch);
    pack_panel(layout, copy + start * PARTS, view_from(whole, p, 0),
               triangle_from(args.triangle, p, 0), args.extent - p, first_k, end_k);
  }
}
)CL"});

/// Copies an operand into aligned lines that `cp.async` and TMA can address. Needs GROUP_SIZE;
/// K_FAST, of the copy; and TRANSPOSES, if the source's lines go across the copy's.
inline constexpr Source gemm_repack({&pack_args, &vector_moves},
                                    {"kernels/gemm/pack.hpp", __LINE__, R"CL(
// A work-item writes 16 bytes, or a whole sector of 32 where its neighbours write other lines.
#define VECTORS (TRANSPOSES ? 2 : 1)
#define PER_WORD (4 / (int)sizeof(input))
#define CHUNK (VECTORS * 4 * PER_WORD)

// The copy has `lines` lines of `length` elements.
kernel GROUP_OF(GROUP_SIZE)
void gemm_repack(PACKING_PARAMETERS(input)) {
  const int length = K_FAST ? args.depth : args.extent, lines = K_FAST ? args.extent : args.depth;
  const long ld = args.ld, pitch = args.pitch;
  const ulong work_item = get_global_id(0), per_line = CEIL_DIV(length, CHUNK);
  if (work_item >= per_line * lines) return;
  const long line = TRANSPOSES ? work_item % lines : work_item / per_line;
  const long first = (TRANSPOSES ? work_item / lines : work_item % per_line) * CHUNK;

  input held[CHUNK];
  source += SOURCE_START + (TRANSPOSES ? first * ld + line : line * ld + first) +
            (HAS_PLANES ? gap_before(args.planes, line) : 0);
  global uint* const to = (global uint*)(copy + COPY_START + line * pitch + first);
  if (!TRANSPOSES && first + CHUNK <= length && (size_t)source % 16 == 0) {
    *(global uint4*)to = *(global const uint4*)source;
    return;
  }
  if (first + CHUNK <= length)
    UNROLLED(i, CHUNK) held[i] = source[TRANSPOSES ? i * ld : i];
  else
    UNROLLED(i, CHUNK) held[i] = i < (int)(length - first) ? source[TRANSPOSES ? i * ld : i] : 0;

  uint words[VECTORS * 4];
  UNROLLED(w, VECTORS * 4) words[w] = 0;  // with `= {0}`, Mesa would keep them in memory
#if INPUT == STORAGE_BINARY32
  UNROLLED(i, CHUNK) words[i] = as_uint(held[i]);
#else
  const uint bits = 32 / PER_WORD, mask = (1 << bits) - 1;
  UNROLLED(i, CHUNK) words[i / PER_WORD] |= (held[i] & mask) << i % PER_WORD * bits;
#endif
  WRITE_VECTORS(global, uint, to, words, VECTORS * 4, 4)
}
)CL"});

}  // namespace kernels
}  // namespace clgemm::detail
