#pragma once

#include "../scheduler.hpp"
#include "accumulators.hpp"

namespace clgemm::detail::kernels {

/// Stream-K, as `StreamK` in engines/gemm/stream_k.hpp plans it. Needs STREAMS, and WARPS, the
/// number of warps that hold a tile's sums.
inline constexpr Source stream_k({&gemm_scheduler, &mma_accumulators},
                                 {"kernels/gemm/nvidia/stream_k.hpp", __LINE__, R"CL(
#define STREAM_K_PARAMETERS global uchar* scratch, global uint* counters

// Work tiles are numbered: first the whole tiles, and then the others, split by split.
INLINE uint split_tiles(GemmArgs args) {
  return args.tiles * (BATCHED ? args.batch_count : 1) - args.whole_tiles;
}
INLINE uint splits(GemmArgs args) { return CEIL_DIV((uint)args.k, args.split_depth); }
INLINE uint work_tiles(GemmArgs args) {
  return args.whole_tiles + split_tiles(args) * splits(args);
}

// Whether the kernel itself adds up that work tile's splits, which it otherwise stores apart.
INLINE bool is_streamed(uint index, GemmArgs args) {
  return STREAMS && index >= args.whole_tiles && !args.is_partial;
}

INLINE WorkTile numbered_work_tile(uint index, GemmArgs args BATCH_PARAMETERS) {
  const bool is_whole = index < args.whole_tiles;
  const uint split = is_whole ? 0 : (index - args.whole_tiles) / split_tiles(args);
  WorkTile work = work_tile_of(index - split * split_tiles(args), split, args AND_TABLE);
  if (STREAMS && K_RANGE == DIMENSION_NONE && is_whole) work.depth = args.k;
  if (!args.is_partial) work.split = 0;
  return work;
}

// For a persistent kernel. The work-groups that get no full split share the tiles' last ones.
INLINE uint next_work_tile(uint index, GemmArgs args) {
  if (!is_streamed(index, args)) return index + get_num_groups(0);
  const uint full = split_tiles(args) * (splits(args) - 1);
  return index < args.whole_tiles + full ? UINT_MAX : index + get_num_groups(0) - full;
}

// Returns how many warps came before, and leaves the counter at zero after the last. Each of them
// sees what the earlier ones stored.
INLINE uint arrive(global uint* counter, uint warps) {
  uint before = 0;
  sync_warp();
  if (lane() == 0)
    ASM("atom.acq_rel.gpu.global.inc.u32 %0, [%1], %2;"
        : "=r"(before) : "l"((ulong)counter), "r"(warps - 1) : "memory");
  sync_warp();
  return from_first_lane(before);
}

// Sums lie in scratch as they do in registers, in blocks of four. The loads of a bunch overlap.
#define BLOCKS (BLOCKS_M * BLOCKS_N)
#define BUNCH_BLOCKS MIN(POWER_OF_TWO_IN(BLOCKS), 8)
#define EACH_BUNCH(bunch) \
  UNROLLED(bunch, BLOCKS / BUNCH_BLOCKS) if (bunch * BUNCH_BLOCKS / BLOCKS_N * 8 < room.x)
#define SUMS_OF(block) (acc[0][(block) % BLOCKS_N] + (block) / BLOCKS_N * 4)
typedef JOIN(REAL, 4) Sums;

// The fix-up. Each warp leaves its sums in scratch, and the last to do so for its part of the tile
// adds them all, in the order of k. So none waits. Returns whether this warp has the total.
INLINE bool fix_up(Accumulators acc, uint index, uint warp, int2 room, GemmArgs args,
                   STREAM_K_PARAMETERS) {
#if STREAMS
  if (room.x <= 0 || room.y <= 0) return false;
  const uint count = splits(args), vectors = CEIL_DIV(TILE_M, 64) * 64 * TILE_N / 4;
  const uint own = (index - args.whole_tiles) / split_tiles(args);
  const uint tile = (index - args.whole_tiles) % split_tiles(args);
  global Sums* const first =
      (global Sums*)scratch + tile * count * vectors + warp * (vectors / WARPS) + lane();
  global Sums* const to = first + own * vectors;
  EACH_BUNCH(bunch) UNROLLED(i, BUNCH_BLOCKS) {
    const real* const x = SUMS_OF(bunch * BUNCH_BLOCKS + i);
    to[(bunch * BUNCH_BLOCKS + i) * 32] = (Sums)(x[0], x[1], x[2], x[3]);
  }
  if (arrive(counters + tile * WARPS + warp, count) < count - 1) return false;

  // The first two commute, so either may stay where it is. Adding to -0 changes nothing.
  if (own >= 2) EACH_ACC(i, j) ACC(0, i, j) = -(real)0;
  ROLLED for (uint split = 0; split < count; ++split) {
    if (split == own && own < 2) continue;
    global const Sums* const from = first + split * vectors;
    EACH_BUNCH(bunch) UNROLLED(i, BUNCH_BLOCKS) {
      real* const x = SUMS_OF(bunch * BUNCH_BLOCKS + i);
      const Sums other = from[(bunch * BUNCH_BLOCKS + i) * 32];
      x[0] += other.x, x[1] += other.y, x[2] += other.z, x[3] += other.w;
    }
  }
#endif
  return true;
}
)CL"});

}  // namespace clgemm::detail::kernels
