#pragma once

#include "ptx.hpp"

namespace clgemm::detail::kernels {

/// Hopper's TMA, its tensor maps, and the mbarriers that count its bytes. Instructions that only
/// sm_90a accepts start with "//@@", a comment until the program is retargeted.
inline constexpr Source tma({&ptx}, {"kernels/gemm/nvidia/tma.hpp", __LINE__, R"CL(
#define MAP_BYTES 128

// Element types as tensor maps number them. TMA rounds floats to tf32 as it loads them.
#define MAP_OF_BYTES(bytes) ((bytes) / 2)
#define MAP_OF_TF32 11

// Beside a matrix's two dimensions, a map has two for the matrix's offset in its buffer. Their
// strides are 2^4 and 2^34 bytes, so they span 2^64, and a negative offset wraps around.
#define OFFSET_COORDINATES(bytes) \
  "r"((uint)((bytes) >> 4) & 0x3FFFFFFF), "r"((uint)((ulong)(bytes) >> 34))

#define SET_FIELD(field, type, operands) \
  "//@@tensormap.replace.tile." field ".shared::cta.b1024." type " [%0], " operands ";\n"
#define SET_DIMENSION(number, size, box)                                                        \
  SET_FIELD("global_dim", "b32", number ", " size) SET_FIELD("box_dim", "b32", number ", " box) \
  SET_FIELD("element_stride", "b32", number ", 1")

// One warp makes a map. A box's lines are 64 or 128 bytes. It is a macro, as some fields take only
// literal values.
#define MAKE_TENSOR_MAP(map, draft, buffer, type, bytes, length, lines, ld, box_length, box_lines) \
  do {                                                                                             \
    ((local uint*)(draft))[lane()] = 0;                                                            \
    sync_warp();                                                                                   \
    if (lane() == 0)                                                                               \
      ASM(SET_FIELD("global_address", "b64", "%1") SET_FIELD("rank", "b32", "3")                   \
          SET_DIMENSION("0", "%2", "%5") SET_DIMENSION("1", "%3", "%6")                            \
          SET_DIMENSION("2", "0x40000000", "1") SET_DIMENSION("3", "0x40000000", "1")              \
          SET_FIELD("global_stride", "b64", "0, %4") SET_FIELD("global_stride", "b64", "1, 16")    \
          SET_FIELD("global_stride", "b64", "2, 0x400000000")                                      \
          SET_FIELD("elemtype", "b32", "%7") SET_FIELD("swizzle_mode", "b32", "%8")                \
          :: "r"(shared_address(draft)), "l"((ulong)(buffer)), "r"(length), "r"(lines),            \
             "l"((ld) * (bytes)), "r"(box_length), "r"(box_lines), "n"(type),                      \
             "n"((box_length) * (bytes) == 128 ? 3 : 2)                                            \
          : "memory");                                                                             \
    sync_warp();                                                                                   \
    ASM("tensormap.cp_fenceproxy.global.shared::cta.tensormap::generic.release.gpu.sync.aligned"   \
        " [%0], [%1], 128;" :: "l"(map), "r"(shared_address(draft)) : "memory");                   \
  } while (false)

INLINE void tensor_map_acquire(ulong map) {
  ASM("fence.proxy.tensormap::generic.acquire.gpu [%0], 128;" :: "l"(map) : "memory");
}

// Orders this work-item's own use of shared memory before TMA's.
INLINE void fence_proxy_async(void) { ASM("fence.proxy.async.shared::cta;" ::: "memory"); }

INLINE void mbarrier_init(uint mbarrier, int arrivals) {
  ASM("mbarrier.init.shared::cta.b64 [%0], %1;" :: "r"(mbarrier), "r"(arrivals) : "memory");
}

INLINE void mbarrier_arrive(uint mbarrier) {
  ASM("mbarrier.arrive.shared::cta.b64 _, [%0];" :: "r"(mbarrier) : "memory");
}

// Once this work-item's `cp.async` so far have landed.
INLINE void mbarrier_arrive_after_copies(uint mbarrier) {
  ASM("cp.async.mbarrier.arrive.noinc.shared::cta.b64 [%0];" :: "r"(mbarrier) : "memory");
}

INLINE void mbarrier_expect_tx(uint mbarrier, int bytes) {
  ASM("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;"
      :: "r"(mbarrier), "r"(bytes) : "memory");
}

// It traps after some seconds, so that a miscompiled kernel cannot hang the card. The loop is
// inside the asm, or the assembler would serialise the wgmmas around it.
INLINE void mbarrier_wait(uint mbarrier, uint phase) {
  ASM("{ .reg .pred p; .reg .u32 tries; mov.u32 tries, 0;\n"
      "AGAIN: mbarrier.try_wait.parity.shared::cta.b64 p, [%0], %1; @p bra OPEN;\n"
      "add.u32 tries, tries, 1; setp.lt.u32 p, tries, 0x1000000; @p bra AGAIN; trap; OPEN: }"
      :: "r"(mbarrier), "r"(phase) : "memory");
}

// Beyond the map's edges, loads give zero and stores do nothing.
INLINE void tma_load(uint to, ulong map, long offset, int element, int line, uint mbarrier) {
  ASM("cp.async.bulk.tensor.4d.shared::cluster.global.tile.mbarrier::complete_tx::bytes"
      " [%0], [%1, {%2, %3, %4, %5}], [%6];"
      :: "r"(to), "l"(map), "r"(element), "r"(line), OFFSET_COORDINATES(offset), "r"(mbarrier)
      : "memory");
}

INLINE void tma_store(uint from, ulong map, long offset, int element, int line) {
  ASM("cp.async.bulk.tensor.4d.global.shared::cta.tile.bulk_group [%1, {%2, %3, %4, %5}], [%0];\n"
      "cp.async.bulk.commit_group;"
      :: "r"(from), "l"(map), "r"(element), "r"(line), OFFSET_COORDINATES(offset) : "memory");
}

// Returns when at most that many of this work-item's stores have yet to read shared memory.
#define TMA_STORE_WAIT(pending) ASM("cp.async.bulk.wait_group.read " #pending ";" ::: "memory")
)CL"});

}  // namespace clgemm::detail::kernels
