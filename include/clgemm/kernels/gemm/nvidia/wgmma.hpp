#pragma once

#include "../scheduler.hpp"
#include "ptx.hpp"
#include "tma.hpp"

namespace clgemm::detail::kernels {

/// Hopper's `wgmma`, by which a warpgroup multiplies TILE_M rows of A with 64 columns of B, both in
/// shared memory as TMA leaves them.
inline constexpr Source wgmma({&ptx}, {"kernels/gemm/nvidia/wgmma.hpp", __LINE__, R"CL(
// An operand's tile, of `extent` along p, in PIECES pieces. If k is fast it is one box whose lines
// are TILE_K elements. If not, it is a box of TILE_K lines for every 64 along p.
#define LINE_BYTES (TILE_K * INPUT_BYTES)
#define SLOW_BOX_BYTES (PIECES * TILE_K * 128)

// The descriptor's fields, in units of 16 bytes: the address, the distance between boxes, the
// distance between groups of 8 lines, and the swizzle.
INLINE ulong wgmma_descriptor(uint tile, int extent, bool k_fast, uint p, int piece, int step) {
  const ulong line = k_fast ? LINE_BYTES : 128;
  const uint offset = k_fast ? (piece * extent + p) * LINE_BYTES + step * 32
                             : p / 64 * SLOW_BOX_BYTES + (piece * TILE_K + step * STEP_K) * 128;
  const uint low = (tile & 0x3FFFF) / 16 + offset / 16 + (SLOW_BOX_BYTES / 16 << 16);
  return low | line * 8 / 16 << 32 | 128 / line << 62;
}

#define REGISTERS_64 \
  "%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15,%16,%17,%18," \
  "%19,%20,%21,%22,%23,%24,%25,%26,%27,%28,%29,%30,%31,%32,%33,%34"
#define REGISTERS_128 REGISTERS_64 \
  ",%35,%36,%37,%38,%39,%40,%41,%42,%43,%44,%45,%46,%47,%48,%49,%50," \
  "%51,%52,%53,%54,%55,%56,%57,%58,%59,%60,%61,%62,%63,%64,%65,%66"
#define REGISTERS_192 REGISTERS_128 \
  ",%67,%68,%69,%70,%71,%72,%73,%74,%75,%76,%77,%78,%79,%80,%81,%82," \
  "%83,%84,%85,%86,%87,%88,%89,%90,%91,%92,%93,%94,%95,%96,%97,%98"
#define REGISTERS_256 REGISTERS_192 \
  ",%99,%100,%101,%102,%103,%104,%105,%106,%107,%108,%109,%110,%111,%112,%113,%114," \
  "%115,%116,%117,%118,%119,%120,%121,%122,%123,%124,%125,%126,%127,%128,%129,%130"

#define ACC_2(x) ACC_REGISTER((x)[0]), ACC_REGISTER((x)[1])
#define ACC_4(x) ACC_2(x), ACC_2(x + 2)
#define ACC_16(x) ACC_4(x), ACC_4(x + 4), ACC_4(x + 8), ACC_4(x + 12)
#define ACC_OF_64(x) ACC_16(x), ACC_16(x + 16)
#define ACC_OF_128(x) ACC_OF_64(x), ACC_OF_64(x + 32)
#define ACC_OF_192(x) ACC_OF_128(x), ACC_OF_64(x + 64)
#define ACC_OF_256(x) ACC_OF_128(x), ACC_OF_128(x + 64)

#define SPELL(words) #words
#define SPELT(macro) SPELL(macro)
#define TRANSPOSED_0 ", 1"
#define TRANSPOSED_1 ", 0"
#if INPUT == STORAGE_INT8
#define PTX_OPTIONS ""
#elif INPUT == STORAGE_BINARY32
#define PTX_OPTIONS ", 1, 1"
#else
#define PTX_OPTIONS ", 1, 1" JOIN(TRANSPOSED_, K_FAST_B) JOIN(TRANSPOSED_, K_FAST_A)
#endif

// Starts acc = b * a, or with `adds` acc += b * a. Listing the inputs as outputs keeps their
// numbers the same for every TILE_M.
INLINE void wgmma_mma_async(real* acc, ulong b, ulong a, uint adds) {
  ASM("//@@{ .reg .pred adds; setp.ne.b32 adds, %2, 0; wgmma.mma_async.sync.aligned.m64n"
      SPELT(TILE_M) PTX_DEPTH PTX_ACC PTX_INPUTS " {" JOIN(REGISTERS_, TILE_M) "}, %0, %1, adds"
      PTX_OPTIONS "; }\n"
      : "+l"(b), "+l"(a), "+r"(adds), JOIN(ACC_OF_, TILE_M)(acc));
}

INLINE void wgmma_fence(void) { ASM("//@@wgmma.fence.sync.aligned;\n" ::: "memory"); }
INLINE void wgmma_commit(void) { ASM("//@@wgmma.commit_group.sync.aligned;\n" ::: "memory"); }

// Returns when at most that many groups are still at work.
#define WGMMA_WAIT(pending) \
  ASM("//@@wgmma.wait_group.sync.aligned " #pending ";\n" ::: "memory")

// Keeps the compiler from using the accumulators before the wait that precedes this.
INLINE void fence_registers(real* acc) { ASM("" : JOIN(ACC_OF_, TILE_M)(acc) :: "memory"); }
)CL"});

/// The main loop on Hopper, warp-specialised and persistent. One warpgroup feeds a ring of stages
/// through TMA, and the others multiply. Each work-group takes one tile after another. Needs
/// GemmMatrixUnits' fields, GROUP_SIZE, LOCAL_BYTES, PIECES, K_FAST_A, K_FAST_B and TMA_STORE.
inline constexpr Source gemm_wgmma({&mma_accumulators, &gemm_scheduler, &tma, &wgmma},
                                   {"kernels/gemm/nvidia/wgmma.hpp", __LINE__, R"CL(
#define CONSUMERS (GROUP_SIZE / 128 - 1)
#define STEPS (TILE_K / STEP_K)
#define BYTES_A (PIECES * TILE_M * LINE_BYTES)
#define STAGE_BYTES (PIECES * (TILE_M + TILE_N) * LINE_BYTES)

// Results leave in boxes of 16 columns, for which each warp has two buffers.
#define OUT_ROWS (128 / OUTPUT_BYTES)
#define OUT_BYTES 2048

// Each stage has an mbarrier that says when it is full, and one that says when it is empty.
typedef struct {
  uint stages, mbarriers;
  uint index, phase;
} Ring;

INLINE uint stage_of(const Ring* ring) { return ring->stages + ring->index * STAGE_BYTES; }
INLINE uint full_mbarrier(const Ring* ring) { return ring->mbarriers + 16 * ring->index; }
INLINE uint empty_mbarrier(const Ring* ring) { return full_mbarrier(ring) + 8; }

INLINE void next_stage(Ring* ring) {
  if (++ring->index == STAGES) ring->index = 0, ring->phase ^= 1;
}

INLINE WorkTile work_tile_numbered(uint number, GemmArgs args) {
  const uint tiles = args.tiles * (BATCHED ? args.batch_count : 1);
  return work_tile_of(number % tiles, number / tiles, args);
}

// ---- The producer ----

#define MAP_OF_INPUT (INPUT == STORAGE_BINARY32 ? MAP_OF_TF32 : MAP_OF_BYTES(INPUT_BYTES))
#define MAKE_INPUT_MAP(map, draft, x, extent, tile, k_fast)                               \
  MAKE_TENSOR_MAP(map, draft, x + args.x.offset, args.x.batch, MAP_OF_INPUT, INPUT_BYTES, \
                  k_fast ? k : extent, k_fast ? extent : k, PIECES, args.x.ld,            \
                  k_fast ? TILE_K : 64, k_fast ? tile : TILE_K)

INLINE void load_tile(uint to, ulong map, int extent, bool k_fast, int p, int k, int z,
                      uint mbarrier) {
  if (k_fast)
    tma_load(to, map, k, p, z, mbarrier);
  else UNROLLED(box, extent / 64)
    tma_load(to + box * SLOW_BOX_BYTES, map, p + 64 * box, k, z, mbarrier);
}

INLINE void produce(Ring* ring, WorkTile work, GemmArgs args, ulong maps) {
  const int z_a = z_of(args.a.batch, PIECES, work.entry);
  const int z_b = z_of(args.b.batch, PIECES, work.entry);
  for (int k = work.first_k; k < work.first_k + work.depth; k += TILE_K, next_stage(ring)) {
    const uint stage = stage_of(ring), mbarrier = full_mbarrier(ring);
    mbarrier_wait(empty_mbarrier(ring), ring->phase ^ 1);
    mbarrier_expect_tx(mbarrier, STAGE_BYTES);
    load_tile(stage, maps, TILE_M, K_FAST_A, work.origin.x, k, z_a, mbarrier);
    load_tile(stage + BYTES_A, maps + MAP_BYTES, TILE_N, K_FAST_B, work.origin.y, k, z_b, mbarrier);
  }
}

// ---- The consumers ----

// Starts one piece of A times one piece of B, over a stage. `col` is the warpgroup's first.
INLINE void multiply(Accumulators acc, uint stage, uint col, int piece_a, int piece_b, bool adds) {
  UNROLLED(step, STEPS) UNROLLED(j, BLOCKS_N)
    wgmma_mma_async(
        acc[0][j], wgmma_descriptor(stage + BYTES_A, TILE_N, K_FAST_B, col + 64 * j, piece_b, step),
        wgmma_descriptor(stage, TILE_M, K_FAST_A, 0, piece_a, step), adds || step > 0);
}

INLINE void fence_acc(Accumulators acc) { UNROLLED(j, BLOCKS_N) fence_registers(acc[0][j]); }

// With pieces, the tensor cores would truncate a long sum of the leading products. So those of each
// stage are summed apart, and added to `acc` in ordinary arithmetic while the tensor cores work on
// the five lesser products that float can still see.
INLINE void consume(Ring* ring, WorkTile work, Accumulators acc, uint col) {
  // Were the last tile's results carried over, the compiler could give them another type for the
  // epilogue's sake, and then move accumulators between registers while wgmma still writes them.
  clear(acc);
  fence_acc(acc);
#if PIECES > 1
  Accumulators leading, lesser;
  clear(leading), clear(lesser);
#endif
  uint last_mbarrier = 0;
  int k = work.first_k;
  do {
    const uint stage = stage_of(ring);
    mbarrier_wait(full_mbarrier(ring), ring->phase);
    wgmma_fence();
#if PIECES > 1
    multiply(leading, stage, col, 0, 0, false);
    wgmma_commit();
    UNROLLED(of_a, PIECES) UNROLLED(of_b, PIECES)
      if (of_a + of_b > 0 && of_a + of_b < PIECES) multiply(lesser, stage, col, of_a, of_b, true);
#else
    multiply(acc, stage, col, 0, 0, k > work.first_k);
#endif
    wgmma_commit();
    WGMMA_WAIT(1);
    if (k > work.first_k && lane() == 0) mbarrier_arrive(last_mbarrier);
#if PIECES > 1
    fence_acc(leading);
    UNROLLED(j, BLOCKS_N) UNROLLED(i, BLOCKS_M * 4) acc[0][j][i] += leading[0][j][i];
#endif
    last_mbarrier = empty_mbarrier(ring);
    next_stage(ring);
  } while ((k += TILE_K) < work.first_k + work.depth);
  WGMMA_WAIT(0);
  if (lane() == 0) mbarrier_arrive(last_mbarrier);

#if PIECES > 1
  // An infinity times a piece of zero is NaN, so only the leading products decide such a result.
  fence_acc(lesser);
  UNROLLED(j, BLOCKS_N) UNROLLED(i, BLOCKS_M * 4)
    if (isfinite(acc[0][j][i])) acc[0][j][i] += lesser[0][j][i];
#else
  fence_acc(acc);
#endif
}

// TMA writes whole lines, and does so while the next tile is multiplied.
INLINE void store_with_tma(Accumulators acc, local uchar* buffers, ulong map, int2 origin, int z) {
  const int boxes = TILE_M / OUT_ROWS;
  const int2 own = lane_origin();
  UNROLLED(box, BLOCKS_N * boxes) {
    local uchar* buffer = buffers + box % 2 * OUT_BYTES;
    if (box == 0) TMA_STORE_WAIT(0);
    if (box >= 2) TMA_STORE_WAIT(1);
    sync_warp();
    UNROLLED(side, 2) UNROLLED(block, OUT_ROWS / 8) {
      const int i = box % boxes * OUT_ROWS / 4 + 2 * block, j = box / boxes * 2 + side;
      const uint byte = (8 * block + own.x) * OUTPUT_BYTES ^ own.y * 16;
      *(local output_pair*)(buffer + (8 * side + own.y) * 128 + byte) =
          pair_of(ACC(0, i, j), ACC(0, i + 1, j));
    }
    fence_proxy_async();
    sync_warp();
    if (lane() == 0)
      tma_store(shared_address(buffer), map, origin.x + box % boxes * OUT_ROWS,
                origin.y + box / boxes * 64, z);
  }
}

// Each work-group writes its own tensor maps to scratch. That spares a launch, and no map outlives
// the call.
kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1)))
void gemm_wgmma(global const input* a, global const input* b, RESULT_PARAMETERS,
                global uchar* scratch) {
  const int m = args.m, n = args.n, k = args.k, split_depth = args.split_depth;
  local uchar memory[LOCAL_BYTES] __attribute__((aligned(1024)));
  local ulong mbarriers[2 * STAGES];
  const uint number = warp();
  const ulong maps = (ulong)(scratch + args.tensor_maps_offset) + get_group_id(0) * 3 * MAP_BYTES;
  const uint work_tiles =
      args.tiles * (BATCHED ? args.batch_count : 1) * CEIL_DIV((uint)k, split_depth);
  Ring ring = {shared_address(memory), shared_address(mbarriers), 0, 0};

  local uchar* draft = memory + number * MAP_BYTES;
  const ulong map = maps + number * MAP_BYTES;
  if (number == 0) MAKE_INPUT_MAP(map, draft, a, m, TILE_M, K_FAST_A);
  if (number == 1) MAKE_INPUT_MAP(map, draft, b, n, TILE_N, K_FAST_B);
  if (number == 2 && TMA_STORE)
    MAKE_TENSOR_MAP(map, draft, c + args.c.offset, args.c.batch, MAP_OF_BYTES(OUTPUT_BYTES),
                    OUTPUT_BYTES, m, n, 1, args.c.col_stride, OUT_ROWS, 16);
  if (number == 3 && lane() < 2 * STAGES)
    mbarrier_init(ring.mbarriers + 8 * lane(), lane() % 2 == 0 ? 1 : 4 * CONSUMERS);
  fence_proxy_async();
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

  if (number < 4) {
    if (CONSUMERS > 1) ASM("//@@setmaxnreg.dec.sync.aligned.u32 40;\n");
    if (get_local_id(0) == 0) {
      tensor_map_acquire(maps), tensor_map_acquire(maps + MAP_BYTES);
      for (uint work = get_group_id(0); work < work_tiles; work += get_num_groups(0))
        produce(&ring, work_tile_numbered(work, args), args, maps);
    }
  } else {
    if (CONSUMERS > 1) ASM("//@@setmaxnreg.inc.sync.aligned.u32 232;\n");
    if (TMA_STORE && lane() == 0) tensor_map_acquire(maps + 2 * MAP_BYTES);
    const uint col = (number / 4 - 1) * (TILE_N / CONSUMERS);
    for (uint next = get_group_id(0); next < work_tiles; next += get_num_groups(0)) {
      const WorkTile work = work_tile_numbered(next, args);
      Accumulators acc;
      consume(&ring, work, acc, col);

      const Result result = RESULT_OF(work.entry, work.split);
      const int2 origin = work.origin + (int2)(0, col + number % 4 * 16);
      const int2 own = origin + lane_origin(), room = (int2)(m, n) - own;
      finish_acc(&result, acc, own, room);
      if (TMA_STORE)
        store_with_tma(acc, memory + STAGES * STAGE_BYTES + (number - 4) * 2 * OUT_BYTES,
                       maps + 2 * MAP_BYTES, origin, z_of(args.c.batch, 1, work.entry));
      else
        store_from_registers(&result, acc, own, room);
    }
    if (TMA_STORE) ASM("cp.async.bulk.wait_group 0;" ::: "memory");
  }
}
)CL"});

}  // namespace clgemm::detail::kernels
