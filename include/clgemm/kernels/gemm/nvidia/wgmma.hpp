#pragma once

#include "../../conv/gather.hpp"
#include "split_float.hpp"
#include "stream_k.hpp"
#include "tma.hpp"

namespace clgemm::detail::kernels {

/// Hopper's `wgmma`, by which a warpgroup multiplies up to MOST_ROWS rows of A with 64 columns of
/// B, both in shared memory as TMA leaves them.
inline constexpr Source wgmma({&ptx}, {"kernels/gemm/nvidia/wgmma.hpp", __LINE__, R"CL(
// If k is fast, a tile is one box whose lines are TILE_K elements. If not, it is a box of TILE_K
// lines for every 64 along p. Either way it has LINE_BYTES for each p.
#define LINE_BYTES (TILE_K * INPUT_BYTES)

// The descriptor's fields, in units of 16 bytes: the address, the distance between boxes, the
// distance between groups of 8 lines, and the swizzle.
INLINE ulong wgmma_descriptor(uint tile, bool k_fast) {
  const ulong line = k_fast ? LINE_BYTES : 128;
  const uint low = (tile & 0x3FFFF) / 16 | 64 * LINE_BYTES / 16 << 16;
  return low | line * 8 / 16 << 32 | 128 / line << 62;
}

#define REGISTERS_32 "%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15,%16,%17,%18"
#define REGISTERS_64 REGISTERS_32 \
  ",%19,%20,%21,%22,%23,%24,%25,%26,%27,%28,%29,%30,%31,%32,%33,%34"
#define REGISTERS_96 REGISTERS_64 \
  ",%35,%36,%37,%38,%39,%40,%41,%42,%43,%44,%45,%46,%47,%48,%49,%50"
#define REGISTERS_128 REGISTERS_96 \
  ",%51,%52,%53,%54,%55,%56,%57,%58,%59,%60,%61,%62,%63,%64,%65,%66"
#define REGISTERS_160 REGISTERS_128 \
  ",%67,%68,%69,%70,%71,%72,%73,%74,%75,%76,%77,%78,%79,%80,%81,%82"
#define REGISTERS_192 REGISTERS_160 \
  ",%83,%84,%85,%86,%87,%88,%89,%90,%91,%92,%93,%94,%95,%96,%97,%98"
#define REGISTERS_256 REGISTERS_192                                                  \
  ",%99,%100,%101,%102,%103,%104,%105,%106,%107,%108,%109,%110,%111,%112,%113,%114" \
  ",%115,%116,%117,%118,%119,%120,%121,%122,%123,%124,%125,%126,%127,%128,%129,%130"

#define ACC_2(x) ACC_REGISTER((x)[0]), ACC_REGISTER((x)[1])
#define ACC_4(x) ACC_2(x), ACC_2(x + 2)
#define ACC_OF_32(x) ACC_4(x), ACC_4(x + 4), ACC_4(x + 8), ACC_4(x + 12)
#define ACC_OF_64(x) ACC_OF_32(x), ACC_OF_32(x + 16)
#define ACC_OF_96(x) ACC_OF_64(x), ACC_OF_32(x + 32)
#define ACC_OF_128(x) ACC_OF_96(x), ACC_OF_32(x + 48)
#define ACC_OF_160(x) ACC_OF_128(x), ACC_OF_32(x + 64)
#define ACC_OF_192(x) ACC_OF_160(x), ACC_OF_32(x + 80)
#define ACC_OF_256(x) ACC_OF_192(x), ACC_OF_64(x + 96)

#define TRANSPOSED_0 ", 1"
#define TRANSPOSED_1 ", 0"
#if INPUT == STORAGE_INT8
#define PTX_OPTIONS ""
#elif INPUT == STORAGE_BINARY32
#define PTX_OPTIONS ", 1, 1"
#else
#define PTX_OPTIONS ", 1, 1" JOIN(TRANSPOSED_, K_FAST_B) JOIN(TRANSPOSED_, K_FAST_A)
#endif

// A step along k, in the descriptors' units.
#define NEXT_0 "128"
#define NEXT_1 "2"
#define WGMMA_STEP(rows)                                                           \
  "wgmma.mma_async.sync.aligned.m64n" #rows PTX_DEPTH PTX_ACC PTX_INPUTS           \
  " {" REGISTERS_##rows "}, %0, %1, adds" PTX_OPTIONS "; setp.eq.b32 adds, 0, 0; " \
  "add.u64 %0, %0, " JOIN(NEXT_, K_FAST_B) "; add.u64 %1, %1, " JOIN(NEXT_, K_FAST_A) "; "
#define STEPS_2(step) step step
#define STEPS_4(step) step step step step

// Starts acc = b * a, or with `adds` acc += b * a, over a tile's STEPS. One statement for them all
// compiles sooner. Listing the inputs as outputs keeps their numbers the same for any rows.
#define WGMMA(rows, acc, tile_b, tile_a, is_added)                                               \
  {                                                                                              \
    ulong of_b = wgmma_descriptor(tile_b, K_FAST_B), of_a = wgmma_descriptor(tile_a, K_FAST_A);  \
    uint adds = is_added;                                                                        \
    ASM("//@@{ .reg .pred adds; setp.ne.b32 adds, %2, 0; " JOIN(STEPS_, STEPS)(WGMMA_STEP(rows)) \
        "}\n" : "+l"(of_b), "+l"(of_a), "+r"(adds), ACC_OF_##rows(acc));                         \
  }

INLINE void wgmma_fence(void) { ASM("//@@wgmma.fence.sync.aligned;\n" ::: "memory"); }
INLINE void wgmma_commit(void) { ASM("//@@wgmma.commit_group.sync.aligned;\n" ::: "memory"); }

// Returns when at most that many groups are still at work.
#define WGMMA_WAIT(pending) \
  ASM("//@@wgmma.wait_group.sync.aligned " #pending ";\n" ::: "memory")

// Keeps the compiler from using the accumulators before the wait that precedes this.
INLINE void fence_registers(real* acc) { ASM("" : JOIN(ACC_OF_, MOST_ROWS)(acc) :: "memory"); }
)CL"});

/// The main loop on Hopper, warp-specialised and persistent. One warpgroup feeds a ring of stages
/// through TMA, and the others multiply. Each work-group takes one tile after another. The tile's
/// height and the stages are arguments. Needs LEAST_ROWS, MOST_ROWS, TILE_N, TILE_K, STEPS,
/// GROUP_SIZE, LOCAL_BYTES, PIECES, K_FAST_A and K_FAST_B.
inline constexpr Source gemm_wgmma({&stream_k, &tma, &wgmma, &joined_floats, &patches},
                                   {"kernels/gemm/nvidia/wgmma.hpp", __LINE__, R"CL(
#define CONSUMERS (GROUP_SIZE / 128 - 1)
#define MOST_STAGES 16
#define BYTES_B (TILE_N * LINE_BYTES)

// Results leave in boxes of 16 columns, for which each warp has two buffers.
#define OUT_ROWS (128 / OUTPUT_BYTES)
#define OUT_BYTES 2048

// A stage holds B's tile and A's, for each piece. It has an mbarrier that says when it is full, and
// one that says when it is empty.
typedef struct {
  uint stages, mbarriers, count, piece_bytes;
  uint index, phase;
} Ring;

INLINE uint stage_of(const Ring* ring) {
  return ring->stages + ring->index * PIECES * ring->piece_bytes;
}
INLINE uint full_mbarrier(const Ring* ring) { return ring->mbarriers + 16 * ring->index; }
INLINE uint empty_mbarrier(const Ring* ring) { return full_mbarrier(ring) + 8; }

INLINE void next_stage(Ring* ring) {
  if (++ring->index == ring->count) ring->index = 0, ring->phase ^= 1;
}

// A tile may end within a box. Seen from a matrix that starts so many rows on, it ends at the map's
// edge, where TMA stops.
INLINE int shift_to_edge(int m, int first, int rows) { return min(first + rows - m + 7, 0) & -8; }

// ---- The producer ----

#define MAP_OF_INPUT (INPUT == STORAGE_BINARY32 ? MAP_OF_TF32 : MAP_OF_BYTES(INPUT_BYTES))
#define MAKE_INPUT_MAP(map, draft, x, extent, tile, k_fast)                           \
  MAKE_TENSOR_MAP(map, draft, x, MAP_OF_INPUT, INPUT_BYTES, k_fast ? args.k : extent, \
                  k_fast ? extent : args.k, args.x.ld, k_fast ? TILE_K : 64, k_fast ? tile : TILE_K)

INLINE void load_tile(uint to, ulong map, long offset, bool k_fast, int p, int extent, int k,
                      uint mbarrier) {
  if (k_fast)
    tma_load(to, map, offset * INPUT_BYTES, k, p, mbarrier);
  else UNROLLED(box, 4) if (64 * box < extent)
    tma_load(to + 64 * box * LINE_BYTES, map, offset * INPUT_BYTES, p + 64 * box, k, mbarrier);
}

INLINE void produce(Ring* ring, WorkTile work, GemmArgs args, ulong maps BATCH_PARAMETERS) {
  const int shift = K_FAST_A ? 0 : shift_to_edge(args.m, work.origin.x, args.tile_m);
  const long a = START_OF(args.a, work.entry) + shift, b = START_OF(args.b, work.entry);
  ROLLED for (int k = work.first_k; k < work.first_k + work.depth; k += TILE_K, next_stage(ring)) {
    const uint mbarrier = full_mbarrier(ring);
    mbarrier_wait(empty_mbarrier(ring), ring->phase ^ 1);
    mbarrier_expect_tx(mbarrier, PIECES * ring->piece_bytes);
    UNROLLED(piece, PIECES) {
      const uint to = stage_of(ring) + piece * ring->piece_bytes;
      load_tile(to + BYTES_B, maps, a + piece * args.a.batch.stride / PIECES, K_FAST_A,
                work.origin.x - shift, args.tile_m, k, mbarrier);
      load_tile(to, maps + MAP_BYTES, b + piece * args.b.batch.stride / PIECES, K_FAST_B,
                work.origin.y, TILE_N, k, mbarrier);
    }
  }
}

// TMA cannot gather patches. So the whole warpgroup copies those, in vectors of channels, and
// swizzles them as TMA would. TMA still loads the filters.
#define PATCHES_ARE_A IS_GATHERED(FORM_A)
#define VECTORS_ACROSS (LINE_BYTES / 16)
#define LINES_PER_ROUND (128 / VECTORS_ACROSS)
#define GATHER_ROUNDS ((PATCHES_ARE_A ? MOST_ROWS : TILE_N) / LINES_PER_ROUND)

INLINE void gather(Ring* ring, WorkTile work, GemmArgs args, global const input* images,
                   ulong maps BATCH_PARAMETERS) {
  const uint id = get_local_id(0);
  const uint place = (PATCHES_ARE_A ? BYTES_B : 0) + (id ^ id / 8 % VECTORS_ACROSS) * 16;
  const int first = (PATCHES_ARE_A ? work.origin.x : work.origin.y) + id / VECTORS_ACROSS;
  const int last = (PATCHES_ARE_A ? args.m : args.n) - 1;
  Spot windows[GATHER_ROUNDS];
  UNROLLED(round, GATHER_ROUNDS)
    windows[round] = window_of(args.window, min(first + round * LINES_PER_ROUND, last));
  const long a = START_OF(args.a, work.entry), b = START_OF(args.b, work.entry);
  images += PATCHES_ARE_A ? a : b;

  ROLLED for (int k = work.first_k; k < work.first_k + work.depth; k += TILE_K, next_stage(ring)) {
    const uint stage = stage_of(ring), mbarrier = full_mbarrier(ring);
    const int own_k = k + id % VECTORS_ACROSS * (16 / INPUT_BYTES);
    const Spot tap = tap_of(args.window, FORM_NHWC_PATCHES, own_k);
    mbarrier_wait(empty_mbarrier(ring), ring->phase ^ 1);
    if (id == 0) {
      mbarrier_expect_tx(mbarrier, PATCHES_ARE_A ? BYTES_B : args.tile_m * LINE_BYTES);
      if (PATCHES_ARE_A)
        tma_load(stage, maps + MAP_BYTES, b * INPUT_BYTES, k, work.origin.y, mbarrier);
      else
        tma_load(stage + BYTES_B, maps, a * INPUT_BYTES, k, work.origin.x, mbarrier);
    }
    UNROLLED(round, GATHER_ROUNDS) {
      if (PATCHES_ARE_A && round * LINES_PER_ROUND >= args.tile_m) continue;
      const bool exists = (own_k < args.k) & is_in_image(args.window, windows[round], tap);
      CP_ASYNC("cg", 16, stage + place + round * 128 * 16,
               images + (exists ? offset_in_images(windows[round], tap) : 0), exists ? 16 : 0);
    }
    mbarrier_arrive_after_copies(mbarrier);
  }
}

// ---- The consumers ----

// Starts one piece of A times one piece of B, over a stage.
#define MULTIPLY(rows, sums, piece_a, piece_b, adds)                                           \
  UNROLLED(j, BLOCKS_N)                                                                        \
    WGMMA(rows, sums[0][j], stage + piece_b * ring->piece_bytes + (col + 64 * j) * LINE_BYTES, \
          stage + piece_a * ring->piece_bytes + BYTES_B, adds)

// With pieces, the tensor cores would truncate a long sum of the leading products. So those of each
// stage are summed apart, and added to `acc` in ordinary arithmetic while the tensor cores work on
// the two lesser products.
#if PIECES > 1
#define MULTIPLY_STAGE(rows)           \
  MULTIPLY(rows, leading, 0, 0, false) \
  wgmma_commit();                      \
  MULTIPLY(rows, lesser, 0, 1, true)   \
  MULTIPLY(rows, lesser, 1, 0, true)
#define ADD_LEADING(rows) \
  fence_acc(leading);     \
  EACH_ACC(i, j) if (OWN_ROW(i) < rows) ACC(0, i, j) += ACC_IN(leading, 0, i, j);
#else
#define MULTIPLY_STAGE(rows) MULTIPLY(rows, acc, 0, 0, k > 0)
#define ADD_LEADING(rows)
#endif

INLINE void fence_acc(Accumulators acc) { UNROLLED(j, BLOCKS_N) fence_registers(acc[0][j]); }

// Each height has a loop of its own.
#define HAS_LOOP(rows) (rows >= LEAST_ROWS && rows <= MOST_ROWS)
#define LOOP_OF(rows)                                           \
  if (HAS_LOOP(rows) && height == rows) {                       \
    ROLLED do {                                                 \
      const uint stage = stage_of(ring);                        \
      mbarrier_wait(full_mbarrier(ring), ring->phase);          \
      if (GATHERS) fence_proxy_async();                         \
      wgmma_fence();                                            \
      MULTIPLY_STAGE(rows)                                      \
      wgmma_commit();                                           \
      WGMMA_WAIT(1);                                            \
      if (k > 0 && lane() == 0) mbarrier_arrive(last_mbarrier); \
      ADD_LEADING(rows)                                         \
      last_mbarrier = empty_mbarrier(ring);                     \
      next_stage(ring);                                         \
    } while ((k += TILE_K) < depth);                            \
    WGMMA_WAIT(0);                                              \
  } else

// `col` is the warpgroup's first.
INLINE void consume(Ring* ring, Accumulators acc, int height, int depth, uint col) {
  // Were the last tile's results carried over, the compiler could give them another type for the
  // epilogue's sake, and then move accumulators between registers while wgmma still writes them.
  clear(acc);
  fence_acc(acc);
#if PIECES > 1
  Accumulators leading, lesser;
  clear(leading), clear(lesser);
#endif
  uint last_mbarrier = 0;
  int k = 0;
  LOOP_OF(256) LOOP_OF(192) LOOP_OF(160) LOOP_OF(128) LOOP_OF(96) LOOP_OF(64) {}
  if (lane() == 0) mbarrier_arrive(last_mbarrier);
#if PIECES > 1
  fence_acc(lesser);
  EACH_ACC(i, j) ACC(0, i, j) += ACC_IN(lesser, 0, i, j) / LOW_PIECE_SCALE;
#else
  fence_acc(acc);
#endif
}

// TMA stores whole vectors of 16 bytes, and does so while the next tile is multiplied.
INLINE bool suits_tma(const Result* result, int m) {
  return STORES_ALL && PLANES_C == DIMENSION_NONE && OUTPUT_BYTES > 1 && is_zero(result->beta) &&
         !is_partial(result) && m % (16 / OUTPUT_BYTES) == 0 &&
         has_aligned_vectors(result, result->first, 16 / OUTPUT_BYTES);
}

INLINE void store_with_tma(const Result* result, Accumulators acc, local uchar* buffers, ulong map,
                           long offset, int2 origin, int2 room, int shift) {
  const int boxes = CEIL_DIV(MOST_ROWS, OUT_ROWS);
  const int2 own = lane_origin();
  UNROLLED(box, BLOCKS_N * boxes) {
    const int2 start = (int2)(box % boxes * OUT_ROWS, box / boxes * 64);
    if (start.x >= room.x || start.y >= room.y) continue;
    local uchar* buffer = buffers + box % boxes % 2 * OUT_BYTES;
    if (box % boxes == 0) TMA_STORE_WAIT(0);
    if (box % boxes >= 2) TMA_STORE_WAIT(1);
    sync_warp();
    UNROLLED(side, 2) UNROLLED(block, OUT_ROWS / 8) {
      const int i = start.x / 4 + 2 * block, j = box / boxes * 2 + side;
      real x[2];
      UNROLLED(e, 2) {  // results past an edge repeat the last one's loads
        const int2 at = origin + min(own + (int2)(OWN_ROW(i + e), OWN_COL(j)), room - 1);
        x[e] = finished(result, at.x, at.y, scaled(result, ACC(0, i + e, j)));
      }
      const uint byte = (8 * block + own.x) * OUTPUT_BYTES ^ own.y * 16;
      *(local output_pair*)(buffer + (8 * side + own.y) * 128 + byte) = pair_of(x[0], x[1]);
    }
    fence_proxy_async();
    sync_warp();
    if (lane() == 0)
      tma_store(shared_address(buffer), map, (offset + shift) * OUTPUT_BYTES,
                origin.x + start.x - shift,
                origin.y + start.y);
  }
}

#define EACH_WORK_TILE(index) \
  ROLLED for (uint index = get_group_id(0); index < end; index = next_work_tile(index, args))

// Each work-group writes its own tensor maps to scratch. That spares a launch, and no map outlives
// the call.
kernel GROUP_OF(GROUP_SIZE)
void gemm_wgmma(global const input* a, global const input* b, RESULT_PARAMETERS,
                STREAM_K_PARAMETERS) {
  ASM("exit; // until retargeted\n");  // which spares the assembler a build that never runs
  local uchar memory[LOCAL_BYTES] __attribute__((aligned(1024)));
  local ulong mbarriers[2 * MOST_STAGES];
  const uint number = warp();
  global uchar* const own_scratch = scratch + args.scratch_offset;
  const ulong maps = (ulong)own_scratch + get_group_id(0) * 3 * MAP_BYTES;
  const ulong map = maps + number * MAP_BYTES;
  local uchar* const draft = memory + number * MAP_BYTES;
  if (number == 0 && !IS_GATHERED(FORM_A))
    MAKE_INPUT_MAP(map, draft, a, args.m, args.tile_m, K_FAST_A);
  if (number == 1 && !IS_GATHERED(FORM_B)) MAKE_INPUT_MAP(map, draft, b, args.n, TILE_N, K_FAST_B);
  if (number == 2 && OUTPUT_BYTES > 1)
    MAKE_TENSOR_MAP(map, draft, c, MAP_OF_BYTES(OUTPUT_BYTES), OUTPUT_BYTES, args.m, args.n,
                    args.c.col_stride, OUT_ROWS, 16);

  const uint lines_a = K_FAST_A ? args.tile_m : CEIL_DIV(args.tile_m, 64) * 64;
  Ring ring = {shared_address(memory), shared_address(mbarriers), args.stages,
               BYTES_B + lines_a * LINE_BYTES, 0, 0};
  // A warp's lanes would take turns at this, so the other warps share it.
  if (number > 2 && lane() == 0) {
    ROLLED for (uint i = number - 3; i < 2 * args.stages; i += GROUP_SIZE / 32 - 3)
      mbarrier_init(ring.mbarriers + 8 * i, i % 2 == 0 ? 1 + 128 * GATHERS : 4 * CONSUMERS);
  }
  const uint end = work_tiles(args);
  fence_proxy_async();
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

  if (number < 4) {
    if (CONSUMERS > 1) ASM("//@@setmaxnreg.dec.sync.aligned.u32 %0;\n" :: "n"(GATHERS ? 104 : 24));
    if (GATHERS) {
      if (get_local_id(0) == 0) tensor_map_acquire(maps + PATCHES_ARE_A * MAP_BYTES);
      EACH_WORK_TILE(index)
        gather(&ring, numbered_work_tile(index, args AND_TABLE), args, PATCHES_ARE_A ? a : b,
               maps AND_TABLE);
      ASM("cp.async.wait_all;" ::: "memory");
    } else if (get_local_id(0) == 0) {
      tensor_map_acquire(maps), tensor_map_acquire(maps + MAP_BYTES);
      EACH_WORK_TILE(index)
        produce(&ring, numbered_work_tile(index, args AND_TABLE), args, maps AND_TABLE);
    }
  } else {
    if (CONSUMERS > 1) ASM("//@@setmaxnreg.inc.sync.aligned.u32 %0;\n" :: "n"(GATHERS ? 200 : 240));
    if (lane() == 0) tensor_map_acquire(maps + 2 * MAP_BYTES);
    const uint col = (number / 4 - 1) * (TILE_N / CONSUMERS);
    local uchar* const buffers = memory + LOCAL_BYTES - (number - 3) * 2 * OUT_BYTES;
    EACH_WORK_TILE(index) {
      const WorkTile work = numbered_work_tile(index, args AND_TABLE);
      Accumulators acc;
      consume(&ring, acc, args.tile_m, work.depth, col);

      const Result result = RESULT_OF(work.entry, work.split);
      const int2 origin = work.origin + (int2)(0, col + number % 4 * 16);
      const int2 room = (int2)(min(args.m - origin.x, args.tile_m), args.n - origin.y);
      if (is_streamed(index, args) &&
          !fix_up(acc, index, number - 4, room, args, scratch, counters))
        continue;
#if PIECES > 1
      const bool is_accurate = unscale(acc, SCALES_OF(a, args.m, K_FAST_A, work.entry) + origin.x,
                                       SCALES_OF(b, args.n, K_FAST_B, work.entry) + origin.y, room);
      const bool is_kept = all_agree(is_accurate, 128 * CONSUMERS);
      if (get_local_id(0) == 128) *(own_scratch - 1 - index) = !is_kept;
      if (!is_kept) continue;
#endif
      if (suits_tma(&result, args.m)) {
        store_with_tma(&result, acc, buffers, maps + 2 * MAP_BYTES, result.first - c, origin, room,
                       shift_to_edge(args.m, origin.x, args.tile_m));
      } else {
        TMA_STORE_WAIT(0);
        sync_warp();
        store_in_strips(&result, acc, buffers, origin, room);
      }
    }
    TMA_STORE_WAIT(0);
  }
}
)CL"});

}  // namespace clgemm::detail::kernels
