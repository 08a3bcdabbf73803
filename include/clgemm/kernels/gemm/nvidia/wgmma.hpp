#pragma once

#include "../scheduler.hpp"
#include "ptx.hpp"
#include "tma.hpp"

namespace clgemm::detail::kernels {

/// Hopper's `wgmma`, by which four warps multiply TILE_M rows of A with 64 columns of B, both in
/// local memory as the copy engine leaves them.
inline constexpr Source wgmma({&ptx}, {"kernels/gemm/nvidia/wgmma.hpp", __LINE__, R"CL(
// An operand's tile, of `extent` along p, in PIECES planes. If k is fast it is one box whose lines
// are TILE_K elements. If not, it is a box of TILE_K lines for every 64 along p.
#define LINE_BYTES (TILE_K * INPUT_BYTES)
#define SLOW_BOX_BYTES (PIECES * TILE_K * 128)

// The descriptor's fields, in units of 16 bytes: the address, the distance between boxes, the
// distance between groups of 8 lines, and the swizzle.
INLINE ulong descriptor(uint tile, int extent, bool k_fast, uint p, int piece, int step) {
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

#define SUMS_2(x) SUM_REGISTER((x)[0]), SUM_REGISTER((x)[1])
#define SUMS_4(x) SUMS_2(x), SUMS_2(x + 2)
#define SUMS_16(x) SUMS_4(x), SUMS_4(x + 4), SUMS_4(x + 8), SUMS_4(x + 12)
#define SUMS_OF_64(x) SUMS_16(x), SUMS_16(x + 16)
#define SUMS_OF_128(x) SUMS_OF_64(x), SUMS_OF_64(x + 32)
#define SUMS_OF_192(x) SUMS_OF_128(x), SUMS_OF_64(x + 64)
#define SUMS_OF_256(x) SUMS_OF_128(x), SUMS_OF_128(x + 64)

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

// Starts sums = b * a, or with `adds` sums += b * a. Listing the inputs as outputs keeps their
// numbers the same for every TILE_M.
INLINE void start_product(real* sums, ulong b, ulong a, uint adds) {
  ASM("//@@{ .reg .pred adds; setp.ne.b32 adds, %2, 0; wgmma.mma_async.sync.aligned.m64n"
      SPELT(TILE_M) PTX_DEPTH PTX_SUM PTX_INPUTS " {" JOIN(REGISTERS_, TILE_M) "}, %0, %1, adds"
      PTX_OPTIONS "; }\n"
      : "+l"(b), "+l"(a), "+r"(adds), JOIN(SUMS_OF_, TILE_M)(sums));
}

INLINE void begin_products(void) { ASM("//@@wgmma.fence.sync.aligned;\n" ::: "memory"); }
INLINE void end_product_group(void) { ASM("//@@wgmma.commit_group.sync.aligned;\n" ::: "memory"); }

// Returns when at most that many groups are still at work.
#define AWAIT_PRODUCTS(pending) \
  ASM("//@@wgmma.wait_group.sync.aligned " #pending ";\n" ::: "memory")

// Keeps the compiler from using the sums before the wait that precedes this.
INLINE void receive(real* sums) { ASM("" : JOIN(SUMS_OF_, TILE_M)(sums) :: "memory"); }
)CL"});

/// The main loop on Hopper. One warpgroup feeds a ring of stages through the copy engine, and the
/// others multiply. Each work-group stays on its compute unit, and takes one tile after another.
/// Needs GemmMatrixUnits' fields, GROUP_SIZE, LOCAL_BYTES, PIECES, K_FAST_A, K_FAST_B and
/// TMA_STORE.
inline constexpr Source gemm_wgmma({&mma_accumulators, &gemm_scheduler, &tma, &wgmma},
                                   {"kernels/gemm/nvidia/wgmma.hpp", __LINE__, R"CL(
#define CONSUMERS (GROUP_SIZE / 128 - 1)
#define STEPS (TILE_K / STEP_K)
#define BYTES_A (PIECES * TILE_M * LINE_BYTES)
#define STAGE_BYTES (PIECES * (TILE_M + TILE_N) * LINE_BYTES)

// Results leave in boxes of 16 columns, for which each warp has two places.
#define OUT_ROWS (128 / OUTPUT_BYTES)
#define OUT_BYTES 2048

// Each stage has a gate that opens when it is full, and one that opens when it is free.
typedef struct {
  uint stages, gates;
  uint index, phase;
} Ring;

INLINE uint stage_of(const Ring* ring) { return ring->stages + ring->index * STAGE_BYTES; }
INLINE uint full_gate(const Ring* ring) { return ring->gates + 16 * ring->index; }
INLINE uint free_gate(const Ring* ring) { return full_gate(ring) + 8; }

INLINE void turn(Ring* ring) {
  if (++ring->index == STAGES) ring->index = 0, ring->phase ^= 1;
}

INLINE Job job_numbered(uint number, GemmArgs size) {
  const uint tiles = size.tiles * (BATCHED ? size.batch_count : 1);
  return job_of(number % tiles, number / tiles, size);
}

// ---- The producer ----

#define DESCRIBE_INPUT(map, draft, x, extent, tile, k_fast)                                   \
  DESCRIBE(map, draft, x + size.x.offset, size.x.batch,                                     \
           INPUT == STORAGE_BINARY32 ? MAP_OF_TF32 : MAP_OF_BYTES(INPUT_BYTES), INPUT_BYTES,          \
           k_fast ? k : extent, k_fast ? extent : k, PIECES, size.x.ld, k_fast ? TILE_K : 64, \
           k_fast ? tile : TILE_K)

INLINE void load_tile(uint to, ulong map, int extent, bool k_fast, int p, int k, int layer,
                      uint gate) {
  if (k_fast)
    load_box(to, map, k, p, layer, gate);
  else UNROLLED(box, extent / 64)
    load_box(to + box * SLOW_BOX_BYTES, map, p + 64 * box, k, layer, gate);
}

INLINE void produce(Ring* ring, Job job, GemmArgs size, ulong maps) {
  const int layer_a = layer_of(size.a.batch, PIECES, job.member);
  const int layer_b = layer_of(size.b.batch, PIECES, job.member);
  for (int k = job.first_k; k < job.first_k + job.depth; k += TILE_K, turn(ring)) {
    const uint stage = stage_of(ring), gate = full_gate(ring);
    gate_wait(free_gate(ring), ring->phase ^ 1);
    gate_expect(gate, STAGE_BYTES);
    load_tile(stage, maps, TILE_M, K_FAST_A, job.origin.x, k, layer_a, gate);
    load_tile(stage + BYTES_A, maps + MAP_BYTES, TILE_N, K_FAST_B, job.origin.y, k, layer_b, gate);
  }
}

// ---- The consumers ----

// Starts one piece of A times one piece of B, over a stage. `col` is the warpgroup's first.
INLINE void multiply(Sums sums, uint stage, uint col, int piece_a, int piece_b, bool adds) {
  UNROLLED(step, STEPS) UNROLLED(j, BLOCKS_N)
    start_product(sums[0][j],
                  descriptor(stage + BYTES_A, TILE_N, K_FAST_B, col + 64 * j, piece_b, step),
                  descriptor(stage, TILE_M, K_FAST_A, 0, piece_a, step), adds || step > 0);
}

INLINE void receive_all(Sums sums) { UNROLLED(j, BLOCKS_N) receive(sums[0][j]); }

// With pieces, the units would truncate a long sum of the leading products. So those of each stage
// are summed apart, and added to the total in ordinary arithmetic while the units work on the five
// lesser products that float can still see.
INLINE void consume(Ring* ring, Job job, Sums sums, uint col) {
  // Were the last tile's results carried over, the compiler could give them another type for the
  // epilogue's sake, and then move sums between registers while the units still write them.
  clear(sums);
  receive_all(sums);
#if PIECES > 1
  Sums leading, lesser;
  clear(leading), clear(lesser);
#endif
  uint last_gate = 0;
  int k = job.first_k;
  do {
    const uint stage = stage_of(ring);
    gate_wait(full_gate(ring), ring->phase);
    begin_products();
#if PIECES > 1
    multiply(leading, stage, col, 0, 0, false);
    end_product_group();
    UNROLLED(of_a, PIECES) UNROLLED(of_b, PIECES)
      if (of_a + of_b > 0 && of_a + of_b < PIECES) multiply(lesser, stage, col, of_a, of_b, true);
#else
    multiply(sums, stage, col, 0, 0, k > job.first_k);
#endif
    end_product_group();
    AWAIT_PRODUCTS(1);
    if (k > job.first_k && lane() == 0) gate_arrive(last_gate);
#if PIECES > 1
    receive_all(leading);
    UNROLLED(j, BLOCKS_N) UNROLLED(i, BLOCKS_M * 4) sums[0][j][i] += leading[0][j][i];
#endif
    last_gate = free_gate(ring);
    turn(ring);
  } while ((k += TILE_K) < job.first_k + job.depth);
  AWAIT_PRODUCTS(0);
  if (lane() == 0) gate_arrive(last_gate);

#if PIECES > 1
  // An infinity times a piece of zero is NaN, so only the leading products decide such a result.
  receive_all(lesser);
  UNROLLED(j, BLOCKS_N) UNROLLED(i, BLOCKS_M * 4)
    if (isfinite(sums[0][j][i])) sums[0][j][i] += lesser[0][j][i];
#else
  receive_all(sums);
#endif
}

// The copy engine writes whole lines, and does so while the next tile is multiplied.
INLINE void copy_out(Sums sums, local uchar* places, ulong map, int2 origin, int layer) {
  const int boxes = TILE_M / OUT_ROWS;
  const int2 own = lane_origin();
  UNROLLED(box, BLOCKS_N * boxes) {
    local uchar* place = places + box % 2 * OUT_BYTES;
    if (box == 0) AWAIT_STORES(0);
    if (box >= 2) AWAIT_STORES(1);
    sync_warp();
    UNROLLED(side, 2) UNROLLED(block, OUT_ROWS / 8) {
      const int i = box % boxes * OUT_ROWS / 4 + 2 * block, j = box / boxes * 2 + side;
      const uint byte = (8 * block + own.x) * OUTPUT_BYTES ^ own.y * 16;
      *(local output_pair*)(place + (8 * side + own.y) * 128 + byte) =
          pair_of(SUM(0, i, j), SUM(0, i + 1, j));
    }
    publish_local();
    sync_warp();
    if (lane() == 0)
      store_box(address_of(place), map, origin.x + box % boxes * OUT_ROWS,
                origin.y + box / boxes * 64, layer);
  }
}

// Each work-group writes its own tensor maps to scratch. That spares a launch, and no map outlives
// the call.
kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1)))
void gemm_wgmma(global const input* a, global const input* b, RESULT_PARAMETERS,
                global uchar* scratch) {
  const int m = size.m, n = size.n, k = size.k, split_depth = size.split_depth;
  local uchar memory[LOCAL_BYTES] __attribute__((aligned(1024)));
  local ulong gates[2 * STAGES];
  const uint number = warp();
  const ulong maps = (ulong)(scratch + size.tensor_maps_offset) + get_group_id(0) * 3 * MAP_BYTES;
  const uint jobs = size.tiles * (BATCHED ? size.batch_count : 1) * CEIL_DIV((uint)k, split_depth);
  Ring ring = {address_of(memory), address_of(gates), 0, 0};

  local uchar* draft = memory + number * MAP_BYTES;
  const ulong map = maps + number * MAP_BYTES;
  if (number == 0) DESCRIBE_INPUT(map, draft, a, m, TILE_M, K_FAST_A);
  if (number == 1) DESCRIBE_INPUT(map, draft, b, n, TILE_N, K_FAST_B);
  if (number == 2 && TMA_STORE)
    DESCRIBE(map, draft, c + size.c.offset, size.c.batch, MAP_OF_BYTES(OUTPUT_BYTES),
             OUTPUT_BYTES, m, n, 1, size.c.col_stride, OUT_ROWS, 16);
  if (number == 3 && lane() < 2 * STAGES)
    gate_init(ring.gates + 8 * lane(), lane() % 2 == 0 ? 1 : 4 * CONSUMERS);
  publish_local();
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

  if (number < 4) {
    if (CONSUMERS > 1) ASM("//@@setmaxnreg.dec.sync.aligned.u32 40;\n");
    if (get_local_id(0) == 0) {
      acquire_map(maps), acquire_map(maps + MAP_BYTES);
      for (uint job = get_group_id(0); job < jobs; job += get_num_groups(0))
        produce(&ring, job_numbered(job, size), size, maps);
    }
  } else {
    if (CONSUMERS > 1) ASM("//@@setmaxnreg.inc.sync.aligned.u32 232;\n");
    if (TMA_STORE && lane() == 0) acquire_map(maps + 2 * MAP_BYTES);
    const uint col = (number / 4 - 1) * (TILE_N / CONSUMERS);
    for (uint next = get_group_id(0); next < jobs; next += get_num_groups(0)) {
      const Job job = job_numbered(next, size);
      Sums sums;
      consume(&ring, job, sums, col);

      const Result result = RESULT_OF(job.member, job.slice);
      const int2 origin = job.origin + (int2)(0, col + number % 4 * 16);
      const int2 own = origin + lane_origin(), room = (int2)(m, n) - own;
      finish_sums(&result, sums, own, room);
      if (TMA_STORE)
        copy_out(sums, memory + STAGES * STAGE_BYTES + (number - 4) * 2 * OUT_BYTES,
                 maps + 2 * MAP_BYTES, origin, layer_of(size.c.batch, 1, job.member));
      else
        store_from_registers(&result, sums, own, room);
    }
    if (TMA_STORE) ASM("cp.async.bulk.wait_group 0;" ::: "memory");
  }
}
)CL"});

}  // namespace clgemm::detail::kernels
