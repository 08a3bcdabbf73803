#pragma once

#include "../tile_sums.hpp"
#include "stream_k.hpp"

namespace clgemm::detail::kernels {

/// The `mma.sync` loop's tiles: `cp.async` copies them to shared memory, and `ldmatrix` reads
/// fragments from there.
inline constexpr Source mma_tiles({&ptx, &gemm_tiles},
                                  {"kernels/gemm/nvidia/mma.hpp", __LINE__, R"CL(
#if INPUT == STORAGE_BINARY64
typedef double word;
#define WORDS 2
#else
typedef uint word;
#define WORDS 4
#endif

// A work-item's share of 16 along p by STEP_K along k.
typedef struct {
  word parts[PARTS][WORDS];
} Block;

// Several lines are read at a time, in granules. Swizzling the granules of each 128 bytes avoids
// bank conflicts without padding.
INLINE uint swizzled(TileLayout t, uint line, uint element) {
  const uint granule = t.k_fast ? MAX(16, 4 * INPUT_BYTES) : MIN(8 * INPUT_BYTES, 32);
  const uint line_bytes = t.pitch * INPUT_BYTES, span = MIN(line_bytes, 128);
  const uint turn = line / (128 / span) % (span / granule) * granule;
  const uint byte = element * INPUT_BYTES;
  return line * line_bytes + byte / 128 * 128 + (byte % 128 ^ turn);
}

INLINE void cp_async(uint to, global const input* from, int bytes, int size) {
  if (bytes == 16) CP_ASYNC("cg", 16, to, from, size);
  if (bytes == 8) CP_ASYNC("ca", 8, to, from, size);
  if (bytes == 4) CP_ASYNC("ca", 4, to, from, size);
}

// Patches go in vectors of channels if they are aligned, and else element by element. Those of
// fewer than 4 bytes must pass through registers, four to a round. A bunch of rounds at a time
// overlaps their loads, and keeps the other rounds' addresses out of the registers.
#define BUNCH 4
typedef JOIN(INPUT_TYPE, 4) four_inputs;

INLINE input gathered(TileLayout t, const Stream* stream, int2 step, int k_left, int place) {
  global const input* from;
  const bool is_inside = find_in_images(t, stream, step + (int2)(place, 0), k_left, &from);
  return is_inside ? *from : PADDING(stream->window);
}

INLINE void request_patches(TileLayout t, local uchar* tile, const Stream* stream, int k_left,
                            int share, int shares) {
  const bool is_direct = t.aligned == ALIGNED_YES || INPUT_BYTES >= 4;
  const int end = CEIL_DIV((share + 1) * rounds(t), shares);
  ROLLED for (int first = CEIL_DIV(share * rounds(t), shares); first < end; first += BUNCH) {
    input held[BUNCH][4];
    if (!is_direct) UNROLLED(i, BUNCH) UNROLLED(e, 4)
      held[i][e] = gathered(t, stream, round_place(t, first + i), k_left, e);
    UNROLLED(i, BUNCH) {
      const int2 step = round_place(t, first + i), place = own_place(t) + step;
      if (first + i >= end || !in_tile(t, place)) continue;
      local uchar* const to = tile + swizzled(t, place.y, place.x);
      if (is_direct) {
        global const input* from;
        const bool exists = find_in_images(t, stream, step, k_left, &from);
        const int bytes = t.vector * INPUT_BYTES;
        if (ZERO_POINTS && !exists)
          *(local uint4*)to = (PADDING(stream->window) & 0xFF) * 0x01010101U;
        else
          cp_async(shared_address(to), exists ? from : stream->start, bytes, exists * bytes);
      } else {
        *(local four_inputs*)to = (four_inputs)(held[i][0], held[i][1], held[i][2], held[i][3]);
      }
    }
  }
}

// Starts one of `shares` shares of the next tile's copies. If checked, what lies beyond the operand
// becomes zero.
INLINE void request(TileLayout t, local uchar* tile, Stream* stream, int k_left, bool checked,
                    int share, int shares) {
  const int2 own = own_place(t), room = edge_of(t, stream, k_left) - own;
  if (HOLDS_PATCHES(t)) request_patches(t, tile, stream, k_left, share, shares);
  else UNROLLED(round, rounds(t)) {
    const int2 step = round_place(t, round);
    if (round * shares / rounds(t) != share || !in_tile(t, own + step)) continue;
    const int inside = step.y < room.y ? clamp(room.x - step.x, 0, t.vector) : 0;
    cp_async(shared_address(tile) + swizzled(t, own.y + step.y, own.x + step.x),
             element_at(t, stream, step), t.vector * INPUT_BYTES,
             (checked ? inside : t.vector) * INPUT_BYTES);
  }
  if (share == shares - 1) advance(t, stream);
}

INLINE uint place_in(TileLayout t, uint p, uint k) {
  return t.k_fast ? swizzled(t, p, k) : swizzled(t, k, p);
}

#if INPUT == STORAGE_BINARY64

INLINE void read_block(Block* to, TileLayout t, local const uchar* tile, uint p, uint k,
                       bool p_first, int sign) {
  word* words = to->parts[0];
  UNROLLED(w, WORDS) {
    const uint place = place_in(t, p + 8 * w + lane() / 4, k + lane() % 4);
    const value x = *(local const value*)(tile + place);
#if PARTS == 2
    words[w] = x.x;
    to->parts[1][w] = as_double(as_ulong(x.y) ^ (ulong)(sign & 0x80000000) << 32);
#else
    words[w] = x;
#endif
  }
}

#else

#define LDMATRIX(options, to, from)                                                 \
  ASM("ldmatrix.sync.aligned.m8n8.x4" options ".shared.b16 {%0, %1, %2, %3}, [%4];" \
      : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3]) : "r"(shared_address(from)) : "memory")

// Where word w of a block starts, as (p, k). The instruction's two operands differ in this order.
INLINE uint2 quarter(uint w, bool p_first) {
  return (p_first ? (uint2)(w % 2, w / 2) : (uint2)(w / 2, w % 2)) * (uint2)(8, STEP_K / 2);
}

INLINE void read_block(Block* to, TileLayout t, local const uchar* tile, uint p, uint k,
                       bool p_first, int sign) {
  word* words = to->parts[0];
  const uint2 own = (uint2)(p, k) + quarter(lane() / 8, p_first);
  if (t.k_fast) {
    LDMATRIX("", words, tile + place_in(t, own.x + lane() % 8, own.y));
  } else if (INPUT_BYTES == 2) {
    LDMATRIX(".trans", words, tile + place_in(t, own.x, own.y + lane() % 8));
  } else UNROLLED(w, WORDS) {
    const uint2 at = (uint2)(p + lane() / 4, k + lane() % 4) + quarter(w, p_first);
    words[w] = *(local const uint*)(tile + place_in(t, at.x, at.y));
  }
  if (t.is_uint8) UNROLLED(w, WORDS) words[w] ^= TOP_BITS;
#if INPUT == STORAGE_BINARY32
  UNROLLED(w, WORDS) __asm__("cvt.rna.tf32.f32 %0, %1;" : "=r"(words[w]) : "f"(as_float(words[w])));
#endif
}

#endif
)CL"});

/// The main loop on `mma.sync`. Needs GemmMatrixUnits' fields, GROUP_SIZE, LOCAL_BYTES, CAPABILITY,
/// and for each operand K_FAST, ALIGNED, VECTOR, ACROSS and STACK (see TileLayout).
inline constexpr Source gemm_mma({&stream_k, &mma_tiles, &tile_sums},
                                 {"kernels/gemm/nvidia/mma.hpp", __LINE__, R"CL(
#define STEPS (TILE_K / STEP_K / WARPS_K)
#define BYTES_A (TILE_M * TILE_K * INPUT_BYTES)
#define STAGE_BYTES ((TILE_M + TILE_N) * TILE_K * INPUT_BYTES)

// acc += b * a, for 16 columns of B and 8 rows of A.
INLINE void mma_sync(real* acc, const word* b, const word* a) {
#if INPUT != STORAGE_BINARY64
  ASM("mma.sync.aligned.m16n8" PTX_DEPTH ".row.col" PTX_ACC PTX_INPUTS PTX_ACC
      " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : ACC_REGISTER(acc[0]), ACC_REGISTER(acc[1]), ACC_REGISTER(acc[2]), ACC_REGISTER(acc[3])
      : "r"(b[0]), "r"(b[1]), "r"(b[2]), "r"(b[3]), "r"(a[0]), "r"(a[1]));
#elif CAPABILITY >= 90
  ASM("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64"
      " {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
      : "+d"(acc[0]), "+d"(acc[1]), "+d"(acc[2]), "+d"(acc[3]) : "d"(b[0]), "d"(b[1]), "d"(a[0]));
#else
  UNROLLED(w, 2)
    ASM("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
        : "+d"(acc[2 * w]), "+d"(acc[2 * w + 1]) : "d"(b[w]), "d"(a[0]));
#endif
}

typedef struct {
  Block a[BLOCKS_M / 2], b[BLOCKS_N];
} Fragment;

INLINE void multiply(Accumulators acc, const Fragment* x) {
  UNROLLED(part_a, PARTS) UNROLLED(part_b, PARTS) UNROLLED(j, BLOCKS_N) {
    word b[WORDS];
    UNROLLED(w, WORDS) b[w] = x->b[j].parts[part_b][w];
    if (part_a && part_b) UNROLLED(w, WORDS) b[w] = -b[w];
    UNROLLED(i, BLOCKS_M)
      mma_sync(acc[part_a ^ part_b][j] + 4 * i, b,
               x->a[i / 2].parts[part_a] + i % 2 * WORDS / 2);
  }
}

#if ZERO_POINTS
INLINE uint add_unit(uint sum, TileLayout t, local const void* tile, uint p, uint unit) {
  const uint4 x = *(local const uint4*)((local const uchar*)tile + swizzled(t, p, 16 * unit));
  return add_sixteen(sum, t.is_uint8 ? x ^ TOP_BITS : x);
}
#endif

// What the loop carries from tile to tile.
typedef struct {
  Stream a, b;
  int k_left;          // from the next tile to request
  uint reading, free;  // stages, in bytes
  Fragment next;
  TileSums sums;
} Pipeline;

// What stays the same from tile to tile.
typedef struct {
  TileLayout layout_a, layout_b;
  local uchar* memory;
  uint3 own;  // the warp's first row, column and k within a tile
  int a_sign, b_sign;
} Constants;

INLINE void request_share(const Constants* s, Pipeline* p, bool checked, int share, int shares) {
  local uchar* const stage = s->memory + p->free;
  request(s->layout_a, stage, &p->a, p->k_left, checked, share, shares);
  request(s->layout_b, stage + BYTES_A, &p->b, p->k_left, checked, share, shares);
  if (share < shares - 1) return;
  cp_async_commit();
  p->k_left -= TILE_K;
}

// Multiplies one tile, while the copies of a later one take over the stage before it. Each fragment
// is read a step ahead, so the products left over from the last tile hide the wait for the first.
INLINE void take_tile(const Constants* s, Pipeline* p, Accumulators acc, bool checked) {
  CP_ASYNC_WAIT(STAGES - 2);
  barrier(CLK_LOCAL_MEM_FENCE);
  local const uchar* stage = s->memory + p->reading;
  add_tile_sums(&p->sums, s->layout_a, stage, s->layout_b, stage + BYTES_A, TILE_K / 16);
  UNROLLED(step, STEPS) {
    const Fragment fragment = p->next;
    const uint k = s->own.z + step * STEP_K;
    UNROLLED(i, BLOCKS_M / 2)
      read_block(p->next.a + i, s->layout_a, stage, s->own.x + 16 * i, k, false, s->a_sign);
    UNROLLED(j, BLOCKS_N)
      read_block(p->next.b + j, s->layout_b, stage + BYTES_A, s->own.y + 16 * j, k, true,
                 s->b_sign);
    request_share(s, p, checked, step, STEPS);
    multiply(acc, &fragment);
  }
  p->free = p->reading;
  p->reading = p->reading == (STAGES - 1) * STAGE_BYTES ? 0 : p->reading + STAGE_BYTES;
}

// Sliced-K: the slices meet in shared memory. The first one gets the total.
INLINE void reduce_sliced_k(Accumulators acc, local real* memory, uint slice) {
  const int per_slice = GROUP_SIZE / WARPS_K, slice_size = TILE_M * TILE_N * PARTS;
  memory += get_local_id(0) % per_slice;
#define HELD(from) memory[(from) * slice_size + ((part * COLUMNS + j) * ROWS + i) * per_slice]
  if (slice > 0) UNROLLED(part, PARTS) EACH_ACC(i, j) HELD(slice - 1) = ACC(part, i, j);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (slice == 0) UNROLLED(other, WARPS_K - 1) UNROLLED(part, PARTS) EACH_ACC(i, j)
    ACC(part, i, j) += HELD(other);
  barrier(CLK_LOCAL_MEM_FENCE);
}

KERNEL_OF(GROUP_SIZE)
void gemm_mma(global const input* restrict a, global const input* restrict b, RESULT_PARAMETERS,
              STREAM_K_PARAMETERS) {
  local uchar memory[LOCAL_BYTES] __attribute__((aligned(128)));
  const uint number = (uint)get_local_id(0) / 32 % (GROUP_SIZE / 32);
  const uint slice = number / (WARPS_M * WARPS_N);
  const Constants s = {LAYOUT_OF(A, TILE_M, ACROSS_A, TILE_LENGTH(TILE_M, K_FAST_A)),
                       LAYOUT_OF(B, TILE_N, ACROSS_B, TILE_LENGTH(TILE_N, K_FAST_B)), memory,
                       (uint3)(number % WARPS_M * (TILE_M / WARPS_M),
                               number / WARPS_M % WARPS_N * (TILE_N / WARPS_N),
                               slice * (TILE_K / WARPS_K)),
                       args.a_sign, args.b_sign};
  const uint index = get_group_id(0);
  const WorkTile work = numbered_work_tile(index, args AND_TABLE);

  Pipeline p = {STREAM_OF(s.layout_a, a, args.m, work.origin.x, work),
                STREAM_OF(s.layout_b, b, args.n, work.origin.y, work), work.depth};
  UNROLL_BY(1)
  for (; p.free < (STAGES - 1) * STAGE_BYTES; p.free += STAGE_BYTES)
    request_share(&s, &p, true, 0, 1);

  Accumulators acc;
  clear(acc);
  if (p.a.p_left >= TILE_M && p.b.p_left >= TILE_N) {
    UNROLL_BY(1)
    while (p.k_left >= TILE_K) take_tile(&s, &p, acc, false);
  }
  UNROLL_BY(1)
  while (p.k_left > -(STAGES - 1) * TILE_K) take_tile(&s, &p, acc, true);
  multiply(acc, &p.next);
  CP_ASYNC_WAIT(0);
  barrier(CLK_LOCAL_MEM_FENCE);

  const Result result = RESULT_OF(work.entry, work.split);
#if ZERO_POINTS
  local uint* const lines = (local uint*)memory;
  const uint fillers = share_tile_sums(lines, &p.sums, &result, args, work.origin, work.depth);
  const int2 own = as_int2(s.own.xy) + lane_origin();
  if (slice == 0) EACH_ACC(i, j)
    ACC(0, i, j) -= fillers + zero_point_terms(lines, own + (int2)(OWN_ROW(i), OWN_COL(j)));
  barrier(CLK_LOCAL_MEM_FENCE);
#endif
  if (WARPS_K > 1) reduce_sliced_k(acc, (local real*)memory, slice);
  if (slice > 0) return;
  const int2 origin = work.origin + as_int2(s.own.xy);
  const int2 room = (int2)(args.m, args.n) - origin;
  if (is_streamed(index, args) && !fix_up(acc, index, number, room, args, scratch, counters))
    return;
  if (!store_in_vectors(&result, acc, origin, room))
    store_in_strips(&result, acc, memory + number * STRIP_BYTES, origin, room);
}
)CL"});

}  // namespace clgemm::detail::kernels
