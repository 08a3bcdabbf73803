#pragma once

namespace clgemm::detail::kernels {

/// The main loop on `mma.sync`. Needs GemmMatrixUnits' fields, ITEMS, LOCAL_BYTES, CAPABILITY, and
/// for each operand K_FAST, ALIGNED, VECTOR and ACROSS (see Tiling).
inline constexpr const char* gemm_mma = R"CL(
#define STEPS (TILE_K / STEP_K / WARPS_K)
#define BYTES_A (TILE_M * TILE_K * INPUT_BYTES)
#define STAGE_BYTES ((TILE_M + TILE_N) * TILE_K * INPUT_BYTES)
#define TILING(extent, k_fast, across, vector, aligned, access)                     \
  {TILE_LINES(extent, k_fast), TILE_LENGTH(extent, k_fast), across, vector, across, \
   TILE_LENGTH(extent, k_fast), k_fast, aligned, access}

// sum += b * a, for 16 columns of B and 8 rows of A.
INLINE void multiply_add(real* sum, const word* b, const word* a) {
#if INPUT != BINARY64
  ASM("mma.sync.aligned.m16n8" PTX_DEPTH ".row.col" PTX_SUM PTX_INPUTS PTX_SUM
      " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : SUM_REGISTER(sum[0]), SUM_REGISTER(sum[1]), SUM_REGISTER(sum[2]), SUM_REGISTER(sum[3])
      : "r"(b[0]), "r"(b[1]), "r"(b[2]), "r"(b[3]), "r"(a[0]), "r"(a[1]));
#elif CAPABILITY >= 90
  ASM("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64"
      " {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
      : "+d"(sum[0]), "+d"(sum[1]), "+d"(sum[2]), "+d"(sum[3]) : "d"(b[0]), "d"(b[1]), "d"(a[0]));
#else
  UNROLLED(w, 2)
    ASM("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
        : "+d"(sum[2 * w]), "+d"(sum[2 * w + 1]) : "d"(b[w]), "d"(a[0]));
#endif
}

typedef struct {
  Block a[BLOCKS_M / 2], b[BLOCKS_N];
} Fragment;

INLINE void multiply(Sums sums, const Fragment* x) {
  UNROLLED(part_a, PARTS) UNROLLED(part_b, PARTS) UNROLLED(j, BLOCKS_N) {
    word b[WORDS];
    UNROLLED(w, WORDS) b[w] = x->b[j].parts[part_b][w];
    if (part_a && part_b) UNROLLED(w, WORDS) b[w] = -b[w];
    UNROLLED(i, BLOCKS_M)
      multiply_add(sums[part_a ^ part_b][j] + 4 * i, b,
                   x->a[i / 2].parts[part_a] + i % 2 * WORDS / 2);
  }
}

// What the loop carries from tile to tile.
typedef struct {
  Stream a, b;
  int k_left;          // from the next tile to request
  uint reading, free;  // stages, in bytes
  Fragment next;
} Pipeline;

// Constant throughout.
typedef struct {
  Tiling tiling_a, tiling_b;
  local uchar* memory;
  uint3 own;  // the warp's first row, column and k within a tile
  int a_sign, b_sign;
} Setting;

INLINE void request_share(const Setting* s, Pipeline* p, bool checked, int share, int shares) {
  local uchar* const stage = s->memory + p->free;
  request(s->tiling_a, stage, &p->a, p->k_left, checked, share, shares);
  request(s->tiling_b, stage + BYTES_A, &p->b, p->k_left, checked, share, shares);
  if (share < shares - 1) return;
  end_copy_group();
  p->k_left -= TILE_K;
}

// Multiplies one tile, while the copies of a later one take over the stage before it. Each fragment
// is read a step ahead, so the products left over from the last tile hide the wait for the first.
INLINE void take_tile(const Setting* s, Pipeline* p, Sums sums, bool checked) {
  ASM("cp.async.wait_group %0;" :: "n"(STAGES - 2) : "memory");
  barrier(CLK_LOCAL_MEM_FENCE);
  local const uchar* stage = s->memory + p->reading;
  UNROLLED(step, STEPS) {
    const Fragment fragment = p->next;
    const uint k = s->own.z + step * STEP_K;
    UNROLLED(i, BLOCKS_M / 2)
      read_block(p->next.a + i, s->tiling_a, stage, s->own.x + 16 * i, k, false, s->a_sign);
    UNROLLED(j, BLOCKS_N)
      read_block(p->next.b + j, s->tiling_b, stage + BYTES_A, s->own.y + 16 * j, k, true,
                 s->b_sign);
    request_share(s, p, checked, step, STEPS);
    multiply(sums, &fragment);
  }
  p->free = p->reading;
  p->reading = p->reading == (STAGES - 1) * STAGE_BYTES ? 0 : p->reading + STAGE_BYTES;
}

// The layers' sums meet in local memory. Returns whether this warp has the total.
INLINE bool add_layers(Sums sums, local real* memory, uint layer) {
  const int layer_items = ITEMS / WARPS_K, layer_size = TILE_M * TILE_N * PARTS;
  memory += get_local_id(0) % layer_items;
#define HELD(from) memory[(from) * layer_size + ((part * COLUMNS + j) * ROWS + i) * layer_items]
  barrier(CLK_LOCAL_MEM_FENCE);
  if (layer > 0) UNROLLED(part, PARTS) EACH_SUM(i, j) HELD(layer - 1) = SUM(part, i, j);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (layer > 0) return false;
  UNROLLED(other, WARPS_K - 1) UNROLLED(part, PARTS) EACH_SUM(i, j) SUM(part, i, j) += HELD(other);
  return true;
}

KERNEL_OF(ITEMS)
void gemm_mma(global const input* restrict a, global const input* restrict b, RESULT_PARAMETERS) {
  local uchar memory[LOCAL_BYTES] __attribute__((aligned(128)));
  const uint number = (uint)get_local_id(0) / 32 % (ITEMS / 32);
  const uint layer = number / (WARPS_M * WARPS_N);
  const Setting s = {TILING(TILE_M, K_FAST_A, ACROSS_A, VECTOR_A, ALIGNED_A, ACCESS_A),
                     TILING(TILE_N, K_FAST_B, ACROSS_B, VECTOR_B, ALIGNED_B, ACCESS_B), memory,
                     (uint3)(number % WARPS_M * (TILE_M / WARPS_M),
                             number / WARPS_M % WARPS_N * (TILE_N / WARPS_N),
                             layer * (TILE_K / WARPS_K)),
                     size.a_sign, size.b_sign};
  const Job job = job_of(get_group_id(0), get_group_id(1), size);

  Pipeline p = {STREAM_OF(s.tiling_a, a, size.m, job.origin.x, job),
                STREAM_OF(s.tiling_b, b, size.n, job.origin.y, job), job.depth};
  UNROLL_BY(1)
  for (; p.free < (STAGES - 1) * STAGE_BYTES; p.free += STAGE_BYTES)
    request_share(&s, &p, true, 0, 1);

  Sums sums;
  clear(sums);
  if (p.a.p_left >= TILE_M && p.b.p_left >= TILE_N) {
    UNROLL_BY(1)
    while (p.k_left >= TILE_K) take_tile(&s, &p, sums, false);
  }
  UNROLL_BY(1)
  while (p.k_left > -(STAGES - 1) * TILE_K) take_tile(&s, &p, sums, true);
  multiply(sums, &p.next);
  ASM("cp.async.wait_group 0;" ::: "memory");

  if (WARPS_K > 1 && !add_layers(sums, (local real*)memory, layer)) return;
  const Result result = RESULT_OF(job.member, job.slice);
  const int2 own = job.origin + as_int2(s.own.xy) + lane_origin();
  const int2 room = (int2)(size.m, size.n) - own;
  finish_sums(&result, sums, own, room);
  store_from_registers(&result, sums, own, room);
}
)CL";

}  // namespace clgemm::detail::kernels
