#pragma once

// `SplitFloat`: each row of A and column of B is scaled into half's range, and each of its numbers
// split into two halves. Tiles of C for which that loses too much are left to a plain kernel.

#include "../pack.hpp"
#include "accumulators.hpp"

namespace clgemm::detail {

/// The low piece is what the high one leaves, times this.
inline constexpr int low_piece_scale = 2048;

/// For each p, after the lines of the first piece. Its numbers were divided by 2^exponent. A sum of
/// their products has float's accuracy if it is no smaller than `least_sum`.
CLGEMM_DETAIL_SHARED_STRUCT(PieceScale, (), {
  cl_int exponent;
  float least_sum;
});

namespace kernels {

/// Needs LOW_PIECE_SCALE.
inline constexpr Source float_pieces({&source_of<PieceScale>},
                                     {"kernels/gemm/nvidia/split_float.hpp", __LINE__, R"CL(
typedef PieceScale __attribute__((aligned(8))) Scale;

// As two factors, since it may lie beyond float's range.
INLINE float2 power_of_two(int exponent) {
  return as_float2(((int2)(exponent / 2, exponent - exponent / 2) + 127) << 23);
}
)CL"});

/// Copies an operand of floats into its two pieces. A work-group takes LINES values of p, and reads
/// them twice: for their scales, and then from the cache. Needs K_FAST, GROUP_SIZE and LINES.
inline constexpr Source gemm_split_floats({&pack_args, &vector_moves, &float_pieces},
                                          {"kernels/gemm/nvidia/split_float.hpp", __LINE__, R"CL(
// The largest number of a line comes to lie just below 2^15.
#define TOP_EXPONENT 14

// A number below 2^-12 may lose up to 2^-36, or 2^-21 in a product. That is a rounding of this sum.
#define LEAST_WHOLE 0x1p-12f
#define SUM_FOR_EACH_LOSS 16.f

// Two pieces hold 23 of 24 bits. A long sum rounds away more than that, but a short one may not.
#define LEAST_TERMS 64

// A work-item takes four adjacent numbers at a time, from several places so that the loads overlap.
#define ACROSS (K_FAST ? GROUP_SIZE / LINES : LINES / 4)
#define STEP_K (K_FAST ? 4 * ACROSS : GROUP_SIZE / ACROSS)
#define BUNCH 8
#define OWN_LINES (K_FAST ? 1 : 4)

// Zeros stand for what lies beyond the operand. `left` is the distance to its edges along p and k.
INLINE void read_bunch(float x[BUNCH][4], global const float* from, long ld, int2 left) {
  const bool is_aligned = ((size_t)from / 4 | ld) % 4 == 0;
  if (is_aligned && left.x >= OWN_LINES && left.y >= (BUNCH - 1) * STEP_K + 4) {
    UNROLLED(i, BUNCH) read_input(x[i], from + i * STEP_K * (K_FAST ? 1 : ld), 4, 4);
  } else UNROLLED(i, BUNCH) UNROLLED(e, 4) {
    const bool exists = (K_FAST ? 0 : e) < left.x && i * STEP_K + (K_FAST ? e : 0) < left.y;
    x[i][e] = exists ? from[i * STEP_K * (K_FAST ? 1 : ld) + e] : 0;
  }
}

kernel GROUP_OF(GROUP_SIZE)
void gemm_split_floats(PACKING_PARAMETERS(half)) {
  local uint largest[LINES], terms[LINES], losses[LINES];  // floats' bits have the floats' order
  const uint id = get_local_id(0);
  if (id < LINES) largest[id] = terms[id] = losses[id] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);

  const int line = K_FAST ? id / ACROSS : id % ACROSS * 4, p = get_group_id(0) * LINES + line;
  const int first_k = K_FAST ? id % ACROSS * 4 : id / ACROSS;
  const long step = K_FAST ? 1 : args.ld;
  source += SOURCE_START + (K_FAST ? p * args.ld : p);
  if (HAS_PLANES) source += gap_before(args.planes, p);
  copy += COPY_START;
#define EACH_BUNCH(k) ROLLED for (int k = first_k; k < args.depth; k += BUNCH * STEP_K)
  float x[BUNCH][4];

  uint own_largest[OWN_LINES] = {0}, own_terms[OWN_LINES] = {0}, own_losses[OWN_LINES] = {0};
  EACH_BUNCH(k) {
    read_bunch(x, source + k * step, args.ld, (int2)(args.extent - p, args.depth - k));
    UNROLLED(i, BUNCH) UNROLLED(e, 4)
      own_largest[e % OWN_LINES] = max(own_largest[e % OWN_LINES], as_uint(x[i][e]) & 0x7FFFFFFF);
  }
  UNROLLED(e, OWN_LINES) atomic_max(largest + line + e, own_largest[e]);
  barrier(CLK_LOCAL_MEM_FENCE);

#define EXPONENT_OF(line) (clamp(ilogb(as_float(largest[line])), -149, 127) - TOP_EXPONENT)
  float2 factors[OWN_LINES];
  UNROLLED(e, OWN_LINES) factors[e] = power_of_two(-EXPONENT_OF(line + e));
  EACH_BUNCH(k) {
    read_bunch(x, source + k * step, args.ld, (int2)(args.extent - p, args.depth - k));
    UNROLLED(i, BUNCH) {
      if (p >= args.extent || k + i * STEP_K >= args.depth) continue;
      float scaled[4];
      UNROLLED(e, 4) {
        scaled[e] = x[i][e] * factors[e % OWN_LINES].x * factors[e % OWN_LINES].y;
        own_terms[e % OWN_LINES] += fabs(scaled[e]) >= LEAST_WHOLE;
        own_losses[e % OWN_LINES] += x[i][e] != 0 && fabs(scaled[e]) < LEAST_WHOLE;
      }
      const float4 whole = vload4(0, scaled);
      ushort4 high, low;
      vstore_half4_rte(whole, 0, (half*)&high);
      vstore_half4_rte((whole - vload_half4(0, (half*)&high)) * LOW_PIECE_SCALE, 0, (half*)&low);
      global half* const to =
          copy + (K_FAST ? p * args.pitch + k + i * STEP_K : (k + i * STEP_K) * args.pitch + p);
      *(global ushort4*)to = high, *(global ushort4*)(to + args.copy_stride / 2) = low;
    }
  }
  UNROLLED(e, OWN_LINES)
    atomic_add(terms + line + e, own_terms[e]), atomic_add(losses + line + e, own_losses[e]);
  barrier(CLK_LOCAL_MEM_FENCE);

  const int own_p = get_group_id(0) * LINES + id;
  if (id >= LINES || own_p >= args.extent) return;
  const bool is_short = 0 < terms[id] && terms[id] < LEAST_TERMS;
  const bool suits = isfinite(as_float(largest[id])) && !is_short;
  ((global Scale*)(copy + (K_FAST ? args.extent : args.depth) * args.pitch))[own_p] =
      (Scale){EXPONENT_OF(id), suits ? losses[id] * SUM_FOR_EACH_LOSS : INFINITY};
}
)CL"});

/// How the `wgmma` loop ends a tile whose operands were split.
inline constexpr Source joined_floats({&mma_accumulators, &float_pieces},
                                      {"kernels/gemm/nvidia/split_float.hpp", __LINE__, R"CL(
#if PIECES > 1
#define SCALES_OF(x, extent, k_fast, entry) \
  (global const Scale*)(x + START_OF(args.x, entry) + (k_fast ? extent : args.k) * args.x.ld)

// Undoes the scales, which start at the warp's first result. Returns whether the sums are accurate.
INLINE bool unscale(Accumulators acc, global const Scale* rows, global const Scale* cols,
                    int2 room) {
  bool is_accurate = true;
  EACH_ACC(i, j) {
    const int2 place = lane_origin() + (int2)(OWN_ROW(i), OWN_COL(j)), last = min(place, room - 1);
    const Scale row = rows[last.x], col = cols[last.y];
    const float least = row.least_sum + col.least_sum;
    const bool is_large = fabs(ACC(0, i, j)) >= least & least < INFINITY;
    is_accurate &= is_large | place.x >= room.x | place.y >= room.y;
    const float2 factors = power_of_two(max(row.exponent + col.exponent, -252));
    ACC(0, i, j) = ACC(0, i, j) * factors.x * factors.y;
  }
  return is_accurate;
}

// A vote among so many work-items, which the producers do not take part in.
INLINE bool all_agree(bool agrees, int work_items) {
  uint vote = agrees;
  ASM("{ .reg .pred p; setp.ne.u32 p, %0, 0; bar.red.and.pred p, 1, %1, p; selp.u32 %0, 1, 0, p; }"
      : "+r"(vote) : "r"(work_items));
  return vote;
}
#endif
)CL"});

}  // namespace kernels
}  // namespace clgemm::detail
