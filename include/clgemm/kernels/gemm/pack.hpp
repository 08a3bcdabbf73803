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

/// The reshaped layout, shared by the kernel that writes it and the one that reads it. All places
/// are in elements; p is A's row or B's column.
inline constexpr Source packed_layout({}, {"kernels/gemm/pack.hpp", __LINE__, R"CL(
// Constants only: blocks of `extent` x `depth`, `panels` of them side by side in a packed row.
typedef struct {
  int extent, depth, panels;
  bool interleave, k_fast;
} Layout;

INLINE int line_length(Layout l) { return l.k_fast ? l.depth : l.extent; }

// From a block to the one that continues it along k.
INLINE int block_stride(Layout l) { return l.panels * l.extent * l.depth; }

// The start of the block that holds (panel * extent, k), in packed rows `pitch` apart.
INLINE long block_start(Layout l, int panel, int k, long pitch) {
  return panel / l.panels * pitch + (long)(k / l.depth) * block_stride(l) +
         panel % l.panels * (l.interleave ? line_length(l) : l.extent * l.depth);
}

INLINE int within_block(Layout l, int p, int k) {
  const int line_stride = line_length(l) * (l.interleave ? l.panels : 1);
  return l.k_fast ? p * line_stride + k : k * line_stride + p;
}
)CL"});

/// The arguments of the kernels that copy an operand of `extent` along p and `depth` along k. With
/// BATCHED, a launch's second dimension counts the members. With HAS_PLANES, its lines lie in
/// planes.
inline constexpr Source pack_args({&source_of<PackArgs>, &batch, &planes},
                                  {"kernels/gemm/pack.hpp", __LINE__, R"CL(
#define PACKING_PARAMETERS(type)                                                \
  global const input* restrict source, global type* restrict copy, PackArgs job, \
  global const long* restrict table
#define SOURCE_START \
  (job.source_offset + (BATCHED ? member_offset(job.batch, table, get_group_id(1)) : 0))
#define COPY_START (job.copy_offset + (BATCHED ? get_group_id(1) * job.copy_stride : 0))
)CL"});

/// Packs one operand into the reshaped layout, as sums or in its own format. Needs the Layout
/// (BLOCK_P, BLOCK_K, PANELS, INTERLEAVE, PACKED_K_FAST), the source's K_FAST, COMPONENTS and
/// GROUP_SIZE. An item packs PANELS_PER_ITEM x BLOCKS_PER_ITEM blocks. A MIRRORED source stores a
/// triangle.
inline constexpr Source gemm_pack({&pack_args, &triangle, &vectors, &packed_layout},
                                  {"kernels/gemm/pack.hpp", __LINE__, R"CL(
// Elements as they lie in memory, from some (p, k) on.
typedef struct {
  global const input* first;
  long ld;
  bool k_fast;
  int sign;  // of the imaginary parts
  PlaneGaps planes;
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
#define TRANSPOSES_IN_RUNS (BLOCK_K == 1 && BLOCKS_PER_ITEM >= RUN)

#if COMPONENTS >= 4 && PARTS == 1 && !PACKED_K_FAST && !IS_NARROW(OUTPUT)
#define RUN_LINES COMPONENTS

INLINE void pack_lines(Layout layout, global output* to, Source x) {
  UNROLLED(side, RUN / COMPONENTS) {
    lanes square[COMPONENTS];
    UNROLLED(p, COMPONENTS) square[p] = load_input_lanes(source_from(x, p, side * COMPONENTS).first);
    transpose(square);
    UNROLLED(k, COMPONENTS) STORE_LANES(to + (side * COMPONENTS + k) * block_stride(layout), square[k]);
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
INLINE void pack_singly(Layout layout, global output* to, Source x, StoredTriangle t, int p_left,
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

INLINE void pack_panel(Layout layout, global output* to, Source x, StoredTriangle t, int p_left, int k,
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
  const int items_p = CEIL_DIV(panels, PANELS_PER_ITEM);
  const int items_k = CEIL_DIV(job.depth, BLOCKS_PER_ITEM * BLOCK_K);
  if (item >= items_p * items_k) return;
  const int first_panel = (K_FAST ? item / items_k : item % items_p) * PANELS_PER_ITEM;
  const int first_k = (K_FAST ? item % items_k : item / items_p) * BLOCKS_PER_ITEM * BLOCK_K;
  const int end_k = min(job.depth, first_k + BLOCKS_PER_ITEM * BLOCK_K);

  for (int panel = first_panel; panel < min(panels, first_panel + PANELS_PER_ITEM); ++panel) {
    const int p = panel * BLOCK_P;
    const long start = COPY_START + block_start(layout, panel, 0, job.pitch);
    pack_panel(layout, copy + start * PARTS, source_from(whole, p, 0),
               triangle_from(job.triangle, p, 0), job.extent - p, first_k, end_k);
  }
}
)CL"});

/// Copies an operand into aligned lines that the matrix units' loaders can address. Needs
/// GROUP_SIZE; ALIGNED, of the source; K_FAST, of the copy; TRANSPOSES, if the source's lines run
/// across the copy's; and PIECES, which is 3 to split floats into that many layers of bfloat16.
inline constexpr Source gemm_repack({&pack_args, &vector_moves},
                                    {"kernels/gemm/pack.hpp", __LINE__, R"CL(
#if PIECES > 1
typedef ushort packed;
#else
typedef input packed;
#endif

// An item writes 16 bytes, or a whole sector of 32 where its neighbours write other lines.
#define VECTORS (TRANSPOSES ? 2 : 1)
#define PER_WORD (4 / (int)sizeof(packed))
#define RUN (VECTORS * 4 * PER_WORD)

typedef uint Run[VECTORS * 4];

INLINE void put(uint* run, int i, uint bits) {
  const uint earlier = i % PER_WORD > 0 ? run[i / PER_WORD] : 0;
  run[i / PER_WORD] = earlier | bits << i % PER_WORD * 32 / PER_WORD;
}

#if PIECES > 1
// The pieces add up to x exactly, unless their last bits fall below bfloat16's range. The first is
// zero, infinite or NaN only if x is.
INLINE void split(Run* runs, int i, float x) {
  const ushort sign = as_uint(x) >> 16 & 0x8000;
  ushort bits = brain16_bits(x);
  if (isfinite(x) && x != 0) bits = sign | clamp(bits & 0x7FFF, 1, 0x7F7F);
  UNROLLED(piece, PIECES) {
    put(runs[piece], i, bits);
    x -= as_float((uint)bits << 16);
    bits = brain16_bits(x);
  }
}
#endif

// The copy has `lines` lines of `length` elements.
kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1)))
void gemm_repack(PACKING_PARAMETERS(packed)) {
  const int length = K_FAST ? job.depth : job.extent, lines = K_FAST ? job.extent : job.depth;
  const long ld = job.ld, pitch = job.pitch;
  const ulong item = get_global_id(0), per_line = CEIL_DIV(length, RUN);
  if (item >= per_line * lines) return;
  const long line = TRANSPOSES ? item % lines : item / per_line;
  const long first = (TRANSPOSES ? item / lines : item % per_line) * RUN;

  input held[RUN];
  source += SOURCE_START + (TRANSPOSES ? first * ld + line : line * ld + first) +
            (HAS_PLANES ? gap_before(job.planes, line) : 0);
  if (TRANSPOSES == 0 && first + RUN <= length)
    read_input(held, source, RUN, ALIGNED ? 4 : 1);
  else
    UNROLLED(i, RUN) held[i] = i < (int)(length - first) ? source[TRANSPOSES ? i * ld : i] : 0;

  Run runs[PIECES];
#if PIECES > 1
  UNROLLED(i, RUN) split(runs, i, held[i]);
#elif INPUT == STORAGE_BINARY32
  UNROLLED(i, RUN) put(runs[0], i, as_uint(held[i]));
#else
  UNROLLED(i, RUN) put(runs[0], i, held[i] & (INPUT == STORAGE_INT8 ? 0xFF : 0xFFFF));
#endif
  UNROLLED(piece, PIECES) {
    global packed* to = copy + COPY_START + (piece * (long)lines + line) * pitch + first;
    WRITE_RUN(global, uint, (global uint*)to, runs[piece], VECTORS * 4, 4)
  }
}
)CL"});

}  // namespace kernels
}  // namespace clgemm::detail
