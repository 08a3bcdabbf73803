#pragma once

#include "../gemm/nvidia/ptx.hpp"
#include "product.hpp"

namespace clgemm::detail::kernels {

/// The product of quantized_tiles on NVIDIA's `mma.sync`, for a B of 16 bits with aligned lines
/// along k. The units multiply the codes, which 16 bits hold exactly, and their sums are scaled in
/// float. Each warp is a slice of k. It copies chunks of 256 weights from the tile's rows to its
/// own STAGES in shared memory. With ALIGNED_CHUNKS, those start at multiples of 16 bytes.
inline constexpr Source gemm_quantized_mma({&quantized_tiles, &ptx},
                                           {"kernels/quantized/mma.hpp", __LINE__, R"CL(
#define CHUNK_BYTES (256 / BLOCK_WEIGHTS * BLOCK_BYTES)
// Of 16 bytes, in a row of a stage. An odd pitch spreads eight rows over the banks.
#define VECTORS (ALIGNED_CHUNKS ? CHUNK_BYTES / 16 : CEIL_DIV(CHUNK_BYTES + 15, 16))
#define PITCH (VECTORS | 1)

// Four work-items share every eighth row, and every eighth column of B. Each takes a slice.
#define ROWS (TILE_M / 8)
#define COLUMNS (TILE_N / 8)

INLINE uint skew_of(global const uchar* chunk) { return ALIGNED_CHUNKS ? 0 : (size_t)chunk % 16; }

// What lies past the row's end becomes zero.
INLINE void copy_chunk(local uint4* to, global const uchar* chunk, int bytes_left) {
  const uint skew = skew_of(chunk);
  UNROLLED(round, CEIL_DIV(VECTORS, 4)) {
    const int vector = 4 * round + lane() % 4, at = 16 * vector - skew;
    if (4 * round + 3 < VECTORS || vector < VECTORS)
      ASM("cp.async.cg.shared.global.L2::128B [%0], [%1], 16, %2;"
          :: "r"(shared_address(to + vector)), "l"((ulong)(chunk + at)), "r"(clamp(bytes_left - at, 0, 16)) : "memory");
  }
}

// The levels of two of the four codes. Under this exponent, a number's low bits count ones.
INLINE uint pair_of_levels(uint codes, int which) {
  const uint ones = INPUT == STORAGE_BINARY16 ? 0x64006400 : 0x43004300;
  uint pair, zero = ones + ZERO_POINT * 0x10001 | 0x80008000;
  __asm__("prmt.b32 %0, %1, %2, %3;" : "=r"(pair) : "r"(codes), "r"(ones), "r"(0x5150 + 0x202 * which));
#if INPUT == STORAGE_BINARY16
  __asm__("add.rn.f16x2 %0, %0, %1;" : "+r"(pair) : "r"(zero));
#else
  if (LARGEST_CODE > 127) {  // bfloat16 counts only seven bits, so the eighth moves the zero
    zero ^= pair & 0x00800080;
    pair &= ~0x00800080;
  }
  __asm__("fma.rn.bf16x2 %0, %0, %1, %2;" : "+r"(pair) : "r"(0x3F803F80), "r"(zero));
#endif
  return pair;
}

// Adds 16 x 8 sums of 16 terms. A work-item has two rows of two columns.
INLINE float4 mma(uint4 a, uint2 b, float4 c) {
  float x = c.x, y = c.y, z = c.z, w = c.w;
  __asm__("mma.sync.aligned.m16n8k16.row.col.f32" PTX_INPUTS ".f32 {%0, %1, %2, %3}, "
          "{%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
          : "+f"(x), "+f"(y), "+f"(z), "+f"(w)
          : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b.x), "r"(b.y));
  return (float4)(x, y, z, w);
}

INLINE void multiply_group(float4 acc[ROWS / 2][COLUMNS], Bytes* chunks, int group,
                           uint2 x[COLUMNS][2]) {
  UNROLLED(i, ROWS / 2) {
    Codes codes[2][2];
    float scales[2][2], mins[2];
    UNROLLED(side, 2)
      load_slice(codes[side], scales[side], mins + side, chunks[2 * i + side] + group / GROUPS * BLOCK_BYTES, group % GROUPS, lane() % 4 * 4);
    uint4 levels[2];
    UNROLLED(h, 2)
      levels[h] = (uint4)(pair_of_levels(codes[0][h], 0), pair_of_levels(codes[1][h], 0),
                          pair_of_levels(codes[0][h], 1), pair_of_levels(codes[1][h], 1));
#define BY_ROWS(first, second) (float4)(first, first, second, second)
    UNROLLED(j, COLUMNS) {
      float4 sum = mma(levels[0], x[j][0], 0);
#if HALVES_DIFFER
      acc[i][j] = fma(sum, BY_ROWS(scales[0][0], scales[1][0]), acc[i][j]);
      sum = 0;
#endif
      acc[i][j] = fma(mma(levels[1], x[j][1], sum), BY_ROWS(scales[0][1], scales[1][1]), acc[i][j]);
#if HAS_MIN
      const uint4 minus_one = INPUT == STORAGE_BINARY16 ? 0xBC00BC00 : 0xBF80BF80;
      acc[i][j] = fma(mma(minus_one, x[j][1], mma(minus_one, x[j][0], 0)), BY_ROWS(mins[0], mins[1]), acc[i][j]);
#endif
    }
  }
}

GROUP_KERNEL void gemm_quantized_mma(QUANTIZED_PARAMETERS) {
  local uint4 stages[SLICED_K][STAGES][ROWS][8][PITCH];
  OPEN_TILE
  const uint slice = warp(), quad = lane() / 4;
  const int chunks = CEIL_DIV(args.k, 256), row_bytes = bytes_in(args.k);
  global const uchar* lines[ROWS];
  UNROLLED(i, ROWS) lines[i] = a + min(first_row + 8 * i + (int)quad, args.m - 1) * bytes_in(args.a.ld);

#define START_COPY(chunk, stage)                                                        \
  if ((chunk) < chunks) UNROLLED(i, ROWS)                                               \
    copy_chunk(stages[slice][stage][i][quad], lines[i] + (chunk) * CHUNK_BYTES,         \
               row_bytes - (chunk) * CHUNK_BYTES);                                      \
  ASM("cp.async.commit_group;" ::: "memory");

  EACH_TURN(col) {
    UNROLLED(stage, STAGES) { START_COPY(slice + stage * SLICED_K, stage) }
    float4 acc[ROWS / 2][COLUMNS];
    UNROLLED(i, ROWS / 2) UNROLLED(j, COLUMNS) acc[i][j] = 0;

    ROLLED for (int chunk = slice, stage = 0; chunk < chunks;
                chunk += SLICED_K, stage = (stage + 1) % STAGES) {
      ASM("cp.async.wait_group %0;" :: "n"(STAGES - 1) : "memory");
      sync_warp();
      Bytes staged[ROWS];
      UNROLLED(i, ROWS)
        staged[i] = (Bytes)stages[slice][stage][i][quad] + skew_of(lines[i] + chunk * CHUNK_BYTES);
      UNROLLED(group, 8) {
        uint2 x[COLUMNS][2];
        UNROLLED(j, COLUMNS) UNROLLED(h, 2) {
          const int own = col + 8 * j + quad, k = chunk * 256 + 32 * group;
          global const input* const from = b + own * args.b.ld + chunk * 256 + lane() % 4 * 4;
          x[j][h] = own < result.end && (GROUPS == 8 || k < args.k) ? *(global const uint2*)(from + 32 * group + 16 * h) : 0;
        }
        multiply_group(acc, staged, group, x);
      }
      sync_warp();
      START_COPY(chunk + STAGES * SLICED_K, stage)
    }

    UNROLLED(i, ROWS / 2) UNROLLED(j, COLUMNS) {
      const uint row = 16 * i + quad, own = 8 * j + lane() % 4 * 2;
      SUM_AT(row, own, slice) = acc[i][j].x, SUM_AT(row, own + 1, slice) = acc[i][j].y;
      SUM_AT(row + 8, own, slice) = acc[i][j].z, SUM_AT(row + 8, own + 1, slice) = acc[i][j].w;
    }
    finish_tile(&result, sums, first_row, col, args.m);
  }
}
)CL"});

}  // namespace clgemm::detail::kernels
