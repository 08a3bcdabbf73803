#pragma once

namespace clgemm::detail::kernels {

/// The main loop on Hopper. One warpgroup feeds a ring of stages through the copy engine, and the
/// others multiply. Each work-group stays on its compute unit, and takes one tile after another.
/// Needs GemmMatrixUnits' fields, ITEMS, LOCAL_BYTES, PIECES, K_FAST_A, K_FAST_B and COPIES_OUT.
inline constexpr const char* gemm_wgmma = R"CL(
#define CONSUMERS (ITEMS / 128 - 1)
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

INLINE Job job_numbered(uint number, Sizes size) {
  const uint tiles = size.tiles * (BATCH ? size.count : 1);
  return job_of(number % tiles, number / tiles, size);
}

// ---- The producer ----

#define DESCRIBE_INPUT(map, draft, x, extent, tile, k_fast)                                   \
  DESCRIBE(map, draft, x + size.x.offset, size.x.members,                                     \
           INPUT == BINARY32 ? MAP_OF_TF32 : MAP_OF_BYTES(INPUT_BYTES), INPUT_BYTES,          \
           k_fast ? k : extent, k_fast ? extent : k, PIECES, size.x.ld, k_fast ? TILE_K : 64, \
           k_fast ? tile : TILE_K)

INLINE void load_tile(uint to, ulong map, int extent, bool k_fast, int p, int k, int layer,
                      uint gate) {
  if (k_fast)
    load_box(to, map, k, p, layer, gate);
  else UNROLLED(box, extent / 64)
    load_box(to + box * SLOW_BOX_BYTES, map, p + 64 * box, k, layer, gate);
}

INLINE void produce(Ring* ring, Job job, Sizes size, ulong maps) {
  const int layer_a = layer_of(size.a.members, PIECES, job.member);
  const int layer_b = layer_of(size.b.members, PIECES, job.member);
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
kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1)))
void gemm_wgmma(global const input* a, global const input* b, RESULT_PARAMETERS,
                global uchar* scratch) {
  const int m = size.m, n = size.n, k = size.k, slice_depth = size.slice_depth;
  local uchar memory[LOCAL_BYTES] __attribute__((aligned(1024)));
  local ulong gates[2 * STAGES];
  const uint number = warp();
  const ulong maps = (ulong)(scratch + size.maps_offset) + get_group_id(0) * 3 * MAP_BYTES;
  const uint jobs = size.tiles * (BATCH ? size.count : 1) * CEIL_DIV((uint)k, slice_depth);
  Ring ring = {address_of(memory), address_of(gates), 0, 0};

  local uchar* draft = memory + number * MAP_BYTES;
  const ulong map = maps + number * MAP_BYTES;
  if (number == 0) DESCRIBE_INPUT(map, draft, a, m, TILE_M, K_FAST_A);
  if (number == 1) DESCRIBE_INPUT(map, draft, b, n, TILE_N, K_FAST_B);
  if (number == 2 && COPIES_OUT)
    DESCRIBE(map, draft, c + size.c.offset, size.c.members, MAP_OF_BYTES(OUTPUT_BYTES),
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
    if (COPIES_OUT && lane() == 0) acquire_map(maps + 2 * MAP_BYTES);
    const uint col = (number / 4 - 1) * (TILE_N / CONSUMERS);
    for (uint next = get_group_id(0); next < jobs; next += get_num_groups(0)) {
      const Job job = job_numbered(next, size);
      Sums sums;
      consume(&ring, job, sums, col);

      const Result result = RESULT_OF(job.member, job.slice);
      const int2 origin = job.origin + (int2)(0, col + number % 4 * 16);
      const int2 own = origin + lane_origin(), room = (int2)(m, n) - own;
      finish_sums(&result, sums, own, room);
      if (COPIES_OUT)
        copy_out(sums, memory + STAGES * STAGE_BYTES + (number - 4) * 2 * OUT_BYTES,
                 maps + 2 * MAP_BYTES, origin, layer_of(size.c.members, 1, job.member));
      else
        store_from_registers(&result, sums, own, room);
    }
    if (COPIES_OUT) ASM("cp.async.bulk.wait_group 0;" ::: "memory");
  }
}
)CL";

}  // namespace clgemm::detail::kernels
