#pragma once

#include "../formats/quantized.hpp"
#include "../gemm/epilogue.hpp"

namespace clgemm::detail::kernels {

/// What the kernels share that multiply a quantized A where it lies. A work-group takes TILE_M
/// rows, and the columns TILE_N at a time, in turns with `args.tiles` - 1 others. SLICED_K parts of
/// it share each sum, and meet in local memory.
inline constexpr Source quantized_tiles({&gemm_result, &quantized_loaders},
                                        {"kernels/quantized/product.hpp", __LINE__, R"CL(
#define QUANTIZED_PARAMETERS \
  global const uchar* restrict a, long base_bytes, global const input* restrict b, RESULT_PARAMETERS

// Moves to the work-group's entry, and gives it `first_row` and `result`.
#define OPEN_TILE                                                    \
  const int entry = BATCHED ? get_group_id(1) : 0;                   \
  const int first_row = (uint)get_group_id(0) / args.tiles * TILE_M; \
  const Result result = RESULT_OF(entry, 0);                         \
  a += base_bytes + bytes_in(START_OF(args.a, entry));               \
  b += START_OF(args.b, entry);

#define EACH_TURN(col)                                                              \
  ROLLED for (int col = result.start + (uint)get_group_id(0) % args.tiles * TILE_N; \
              col < result.end; col += args.tiles * TILE_N)

// The pitches spread them over the banks.
#define SUMS (TILE_N * (TILE_M + 4) * (SLICED_K | 1))
#define SUM_INDEX(row, col, slice) (((col) * (TILE_M + 4) + (row)) * (SLICED_K | 1) + (slice))
#define SUM_AT(row, col, slice) sums[SUM_INDEX(row, col, slice)]

INLINE void finish_tile(const Result* result, local const float* sums, int row, int col, int m) {
  GROUP_BARRIER(CLK_LOCAL_MEM_FENCE);
  UNROLL_BY(TILE_N < 64 ? 1 : 4)
  for (uint index = get_local_id(0); index < TILE_M * TILE_N; index += GROUP_SIZE) {
    const int i = index % TILE_M, j = index / TILE_M;
    float sum = 0;
    for (int slice = 0; slice < SLICED_K; ++slice) sum += SUM_AT(i, j, slice);
    if (row + i < m && col + j < result->end) finish(result, row + i, col + j, sum);
  }
  GROUP_BARRIER(CLK_LOCAL_MEM_FENCE);
}
)CL"});

/// That product in plain float. A work-item has WORK_M rows at a time. K_FAST_A says that the
/// blocks run along k, and otherwise those rows are one group. Needs K_FAST_B too.
inline constexpr Source gemm_quantized({&quantized_tiles},
                                       {"kernels/quantized/product.hpp", __LINE__, R"CL(
// Below, rows and columns past the edge repeat the last.

#if K_FAST_A
// The groups in a step. A CPU takes a whole block, and so decodes its scales only once.
#define RUN (ON_CPU ? GROUPS : 1)
#define AHEAD MAX(WORK_M * bytes_in(args.a.ld), 8192)

#if ON_CPU
typedef realn Sum;
#define add_terms add_product

// `sum_of_vector` would be compiled to three times the shuffles here.
INLINE float total_of(float16 x) {
  const float4 four = (x.lo + x.hi).lo + (x.lo + x.hi).hi;
  return (four.lo + four.hi).x + (four.lo + four.hi).y;
}
#else
typedef float Sum;
#define total_of(sum) (sum)

INLINE float add_terms(float sum, realn w, realn x) {
  float weights[COMPONENTS], numbers[COMPONENTS];
  VSTORE(weights, w);
  VSTORE(numbers, x);
  UNROLLED(e, COMPONENTS) sum = MULTIPLY_ADD(weights[e], numbers[e], sum);
  return sum;
}
#endif

// With one column, it is cheaper to scale the slice's sum than its weights.
INLINE void add_slice(Sum* sums, Bytes line, uint group, uint first, realn x[TILE_N][2]) {
#if TILE_N == 1 && !HAS_MIN && !ON_CPU
  Codes codes[2];
  float scales[2], min;
  load_slice(codes, scales, &min, line, group, first);
  UNROLLED(h, 2)
    *sums = MULTIPLY_ADD(scales[h], add_terms(-0.0f, levels_of(codes[h]), x[0][h]), *sums);
#else
  Weights halves[2];
  load_weights(halves, line, group, first);
  UNROLLED(h, 2) UNROLLED(j, TILE_N) sums[j] = add_terms(sums[j], halves[h], x[j][h]);
#endif
}

INLINE void multiply(float totals[WORK_M][TILE_N], Bytes a, global const input* b, GemmArgs args,
                     int row, int col, int end_col, uint slice) {
#define LINE(i) (a + min(row + (int)(i), args.m - 1) * bytes_in(args.a.ld))
  const long along_k = K_FAST_B ? 1 : args.b.ld, along_n = K_FAST_B ? args.b.ld : 1;
  Sum sums[WORK_M][TILE_N];
  UNROLLED(i, WORK_M) UNROLLED(j, TILE_N) sums[i][j] = 0;

  UNROLL_BY(ON_CPU || TILE_N > 1 ? 1 : 2)
  for (uint step = slice; step < (uint)args.k / 32 / RUN * SLICES; step += SLICED_K) {
    const uint first = FIRST_OF_STEP(step);
    // The rows are short streams, which the processor does not fetch ahead by itself.
    UNROLLED(line, CEIL_DIV(WORK_M * BLOCK_BYTES, 64))
      PREFETCH(LINE(0), AHEAD + step * (WORK_M * BLOCK_BYTES) + 64 * line, 3);
    UNROLLED(within, RUN) {
      const uint group = GROUP_OF_STEP(step) * RUN + within;
      realn x[TILE_N][2];
      UNROLLED(j, TILE_N) UNROLLED(h, 2) {
        Cursor from = b + min(col + (int)j, end_col - 1) * along_n +
                      (32 * group + first) * along_k + 16 * h * along_k;
        x[j][h] = K_FAST_B ? load_vector(from, 1, true) : load_part(from, along_k, WHOLE_VECTOR);
      }
      UNROLLED(i, WORK_M) add_slice(sums[i], LINE(i), group, first, x);
    }
  }
  UNROLLED(i, WORK_M) UNROLLED(j, TILE_N) totals[i][j] = total_of(sums[i][j]);
}
#else
INLINE void multiply(float totals[WORK_M][TILE_N], Bytes a, global const input* b, GemmArgs args,
                     int row, int col, int end_col, uint slice) {
  realn sums[2];
  sums[0] = sums[1] = 0;
  for (int k = slice; k < args.k; k += SLICED_K) {
    Weights halves[2];
    load_weights(halves, a + k * bytes_in(args.a.ld), min(row, args.m - 1) / 32, 0);
    const realn x = load_input(b + (K_FAST_B ? col * args.b.ld + k : k * args.b.ld + col));
    UNROLLED(h, 2) sums[h] = add_product(sums[h], halves[h], x);
  }
  float numbers[32];
  UNROLLED(h, 2) VSTORE(numbers + 16 * h, sums[h]);
  UNROLLED(i, 32) totals[i][0] = numbers[i];
}
#endif

GROUP_KERNEL void gemm_quantized(QUANTIZED_PARAMETERS) {
  local float sums[SUMS];
  OPEN_TILE
  const uint slice = (uint)get_local_id(0) % SLICED_K;
  EACH_TURN(col) {
    ROLLED for (int own = (uint)get_local_id(0) / SLICED_K * WORK_M; own < TILE_M;
                own += GROUP_SIZE / SLICED_K * WORK_M) {
      float totals[WORK_M][TILE_N];
      multiply(totals, a, b, args, first_row + own, col, result.end, slice);
      UNROLLED(i, WORK_M) UNROLLED(j, TILE_N) SUM_AT(own + i, j, slice) = totals[i][j];
    }
    finish_tile(&result, sums, first_row, col, args.m);
  }
}
)CL"});

}  // namespace clgemm::detail::kernels
