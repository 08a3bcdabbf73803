#pragma once

namespace clgemm::detail::kernels {

/// Copies an operand into aligned lines that the matrix units' loaders can address. Needs
/// GROUP_SIZE; ALIGNED, of the source; K_FAST, of the copy; TRANSPOSES, if the source's lines run
/// across the copy's; and PIECES, which is 3 to split floats into that many layers of bfloat16.
inline constexpr const char* gemm_repack = R"CL(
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
#elif INPUT == BINARY32
  UNROLLED(i, RUN) put(runs[0], i, as_uint(held[i]));
#else
  UNROLLED(i, RUN) put(runs[0], i, held[i] & (INPUT == INT8 ? 0xFF : 0xFFFF));
#endif
  UNROLLED(piece, PIECES) {
    global packed* to = copy + COPY_START + (piece * (long)lines + line) * pitch + first;
    WRITE_RUN(global, uint, (global uint*)to, runs[piece], VECTORS * 4, 4)
  }
}
)CL";

}  // namespace clgemm::detail::kernels
