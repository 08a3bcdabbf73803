#pragma once

namespace clgemm::detail::kernels {

/// The `mma.sync` loop's tiles: copied to local memory as they lie, without passing through
/// registers, and read from there as the instruction's fragments.
inline constexpr const char* mma_tiles = R"CL(
#if INPUT == BINARY64
typedef double word;
#define WORDS 2
#else
typedef uint word;
#define WORDS 4
#endif

// An item's share of 16 along p by STEP_K along k.
typedef struct {
  word parts[PARTS][WORDS];
} Block;

// Each line is read in granules, several lines at a time. Permuting the granules of each 128 bytes
// spreads those lines over the banks, at no cost in space.
INLINE uint swizzled(Tiling t, uint line, uint element) {
  const uint granule = t.k_fast ? MAX(16, 4 * INPUT_BYTES) : MIN(8 * INPUT_BYTES, 32);
  const uint line_bytes = t.pitch * INPUT_BYTES, span = MIN(line_bytes, 128);
  const uint turn = line / (128 / span) % (span / granule) * granule;
  const uint byte = element * INPUT_BYTES;
  return line * line_bytes + byte / 128 * 128 + (byte % 128 ^ turn);
}

// Copies `size` bytes, and fills the rest of `bytes` with zeros.
#define COPY(level, bytes, to, from, size)                                                   \
  ASM("cp.async." level ".shared.global.L2::128B [%0], [%1], " #bytes ", %2;"                \
      :: "r"(to), "l"((ulong)(from)), "r"(size) : "memory")

INLINE void copy(uint to, global const input* from, int bytes, int size) {
  if (bytes == 16) COPY("cg", 16, to, from, size);
  if (bytes == 8) COPY("ca", 8, to, from, size);
  if (bytes == 4) COPY("ca", 4, to, from, size);
}

INLINE void end_copy_group(void) { ASM("cp.async.commit_group;" ::: "memory"); }

// Patches go in runs of channels if they are aligned, and else element by element. Those of fewer
// than 4 bytes must pass through registers, four to a round. A bunch of rounds at a time overlaps
// their loads, and keeps the other rounds' addresses out of the registers.
#define BUNCH 4
typedef JOIN(INPUT_TYPE, 4) four_inputs;

INLINE input gathered(Tiling t, const Stream* stream, int2 step, int k_left, int place) {
  global const input* from;
  return find_in_images(t, stream, step + (int2)(place, 0), k_left, &from) ? *from : 0;
}

INLINE void request_patches(Tiling t, local uchar* tile, const Stream* stream, int k_left,
                            int share, int shares) {
  const bool is_direct = t.aligned || INPUT_BYTES >= 4;
  const int end = CEIL_DIV((share + 1) * rounds(t), shares);
  ROLLED for (int first = CEIL_DIV(share * rounds(t), shares); first < end; first += BUNCH) {
    input held[BUNCH][4];
    if (!is_direct) UNROLLED(i, BUNCH) UNROLLED(e, 4)
      held[i][e] = gathered(t, stream, round_place(t, first + i), k_left, e);
    UNROLLED(i, BUNCH) {
      const int2 step = round_place(t, first + i), place = own_place(t) + step;
      if (first + i >= end || !in_tile(t, place)) continue;
      local uchar* const to = tile + swizzled(t, place.y, place.x);
      if (is_direct) {
        global const input* from;
        const bool exists = find_in_images(t, stream, step, k_left, &from);
        const int bytes = t.vector * INPUT_BYTES;
        copy(address_of(to), exists ? from : stream->next, bytes, exists * bytes);
      } else {
        *(local four_inputs*)to = (four_inputs)(held[i][0], held[i][1], held[i][2], held[i][3]);
      }
    }
  }
}

// Starts one of `shares` shares of the next tile's copies. If checked, what lies beyond the operand
// becomes zero.
INLINE void request(Tiling t, local uchar* tile, Stream* stream, int k_left, bool checked,
                    int share, int shares) {
  const int2 own = own_place(t), room = edge_of(t, stream, k_left) - own;
  if (IS_GATHERED(t.access)) request_patches(t, tile, stream, k_left, share, shares);
  else UNROLLED(round, rounds(t)) {
    const int2 step = round_place(t, round);
    if (round * shares / rounds(t) != share || !in_tile(t, own + step)) continue;
    const int inside = step.y < room.y ? clamp(room.x - step.x, 0, t.vector) : 0;
    copy(address_of(tile) + swizzled(t, own.y + step.y, own.x + step.x),
         element_at(t, stream, step), t.vector * INPUT_BYTES,
         (checked ? inside : t.vector) * INPUT_BYTES);
  }
  if (share == shares - 1) advance(t, stream);
}

INLINE uint place_in(Tiling t, uint p, uint k) {
  return t.k_fast ? swizzled(t, p, k) : swizzled(t, k, p);
}

#if INPUT == BINARY64

INLINE void read_block(Block* to, Tiling t, local const uchar* tile, uint p, uint k, bool p_first,
                       int sign) {
  word* words = to->parts[0];
  UNROLLED(w, WORDS) {
    const uint place = place_in(t, p + 8 * w + lane() / 4, k + lane() % 4);
    const value x = *(local const value*)(tile + place);
#if PARTS == 2
    words[w] = x.x;
    to->parts[1][w] = as_double(as_ulong(x.y) ^ (ulong)(sign & 0x80000000) << 32);
#else
    words[w] = x;
#endif
  }
}

#else

#define READ_QUARTERS(options, to, from)                                              \
  ASM("ldmatrix.sync.aligned.m8n8.x4" options ".shared.b16 {%0, %1, %2, %3}, [%4];"   \
      : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3]) : "r"(address_of(from)) : "memory")

// Where word w of a block starts, as (p, k). The instruction's two operands differ in this order.
INLINE uint2 quarter(uint w, bool p_first) {
  return (p_first ? (uint2)(w % 2, w / 2) : (uint2)(w / 2, w % 2)) * (uint2)(8, STEP_K / 2);
}

INLINE void read_block(Block* to, Tiling t, local const uchar* tile, uint p, uint k, bool p_first,
                       int sign) {
  word* words = to->parts[0];
  const uint2 own = (uint2)(p, k) + quarter(lane() / 8, p_first);
  if (t.k_fast) {
    READ_QUARTERS("", words, tile + place_in(t, own.x + lane() % 8, own.y));
  } else if (INPUT_BYTES == 2) {
    READ_QUARTERS(".trans", words, tile + place_in(t, own.x, own.y + lane() % 8));
  } else UNROLLED(w, WORDS) {
    const uint2 at = (uint2)(p + lane() / 4, k + lane() % 4) + quarter(w, p_first);
    words[w] = *(local const uint*)(tile + place_in(t, at.x, at.y));
  }
#if INPUT == BINARY32
  UNROLLED(w, WORDS) __asm__("cvt.rna.tf32.f32 %0, %1;" : "=r"(words[w]) : "f"(as_float(words[w])));
#endif
}

#endif
)CL";

}  // namespace clgemm::detail::kernels
