#pragma once

#include "../gemm/nvidia/ptx.hpp"
#include "product.hpp"

namespace clgemm::detail::kernels {

/// How NVIDIA's `cp.async` brings the lines of a quantized product to shared memory, STAGES ahead.
/// A chunk has 256 weights for each slice of k. With ALIGNED_CHUNKS, each starts at a multiple of
/// 16 bytes.
inline constexpr Source quantized_staging({&quantized_tiles, &ptx},
                                          {"kernels/quantized/staging.hpp", __LINE__, R"CL(
#define CHUNK (256 * SLICED_K)
#define CHUNK_BYTES (CHUNK / BLOCK_WEIGHTS * BLOCK_BYTES)

// Of 16 bytes, that hold a row's chunk. An odd pitch spreads eight rows over the banks.
#define VECTORS_A CEIL_DIV(CHUNK_BYTES + (ALIGNED_CHUNKS ? 0 : 15), 16)
#define PITCH_A (VECTORS_A | 1)

// Four work-items share a row of a fragment.
INLINE uint quad(void) { return lane() / 4; }

// An operand's lines from the tile's first. Those past the last repeat it.
typedef struct {
  global const uchar* first;
  long pitch;
  int last, bytes;
} Lines;

INLINE Lines rows_from(global const uchar* a, int row, GemmArgs args) {
  const long pitch = bytes_in(args.a.ld);
  return (Lines){a + row * pitch, pitch, args.m - 1 - row, bytes_in(args.k)};
}

INLINE Lines cols_from(global const input* b, int col, int end, GemmArgs args) {
  return (Lines){(global const uchar*)(b + col * args.b.ld), args.b.ld * INPUT_BYTES, end - 1 - col,
                 args.k * INPUT_BYTES};
}

INLINE global const uchar* place_in(Lines x, int line, int byte) {
  return x.first + min(line, x.last) * x.pitch + byte;
}

// From the start of the vector that holds that byte of A.
INLINE uint skew_of(global const uchar* at) { return ALIGNED_CHUNKS ? 0 : (size_t)at % 16; }

// Its predicate costs less than a count of bytes would.
#define COPY_VECTOR(options, to, from, is_wanted)                                       \
  ASM("{ .reg .pred p; setp.ne.b32 p, %2, 0; @p cp.async." options " [%0], [%1], 16; }" \
      :: "r"(shared_address(to)), "l"((ulong)(from)), "r"((int)(is_wanted)) : "memory")

// Copies the vectors that hold the lines' next bytes, with at least eight work-items side by side.
// Only B is worth keeping in L1, for the other work-groups.
INLINE void copy_lines(local uint4* to, Lines x, int byte, int lines, int vectors, int pitch,
                       bool is_a) {
  const uint across = MAX(GROUP_SIZE / lines, 8), own = (uint)get_local_id(0) % across;
  UNROLLED(down, lines * across / GROUP_SIZE) {
    const uint line = (down * GROUP_SIZE + (uint)get_local_id(0)) / across;
    const int first = byte + 16 * own - (is_a ? skew_of(place_in(x, line, byte)) : 0);
    const int left = min(x.bytes - first, 16 * (vectors - (int)own));
    UNROLLED(round, CEIL_DIV(vectors, across)) {
      const int vector = round * across;
      local uint4* const place = to + line * pitch + own + vector;
      global const uchar* const from = place_in(x, line, first) + 16 * vector;
      if (is_a)
        COPY_VECTOR("cg.shared.global.L2::128B", place, from, left > 16 * vector);
      else
        COPY_VECTOR("ca.shared.global", place, from, left > 16 * vector);
    }
  }
}

INLINE void copy_weights(local uint4* to, Lines a, uint chunk) {
  copy_lines(to, a, chunk * CHUNK_BYTES, TILE_M, VECTORS_A, PITCH_A, true);
}

INLINE Bytes staged_row(local const uint4* stage, Lines a, uint row, uint chunk) {
  return (Bytes)(stage + row * PITCH_A) + skew_of(place_in(a, row, chunk * CHUNK_BYTES));
}
)CL"});

}  // namespace clgemm::detail::kernels
