#pragma once

#include "../args.hpp"
#include "ptx.hpp"

namespace clgemm::detail::kernels {

/// Hopper's copy engine (TMA), and the gates (mbarriers) that count its bytes. Instructions that
/// only sm_90a accepts start with "//@@", a comment until the program is retargeted.
inline constexpr Source tma({&ptx, &gemm_args}, {"kernels/gemm/nvidia/tma.hpp", __LINE__, R"CL(
#define MAP_BYTES 128

// Element types as tensor maps number them. The engine rounds floats to tf32 as it loads them.
#define MAP_OF_BYTES(bytes) ((bytes) / 2)
#define MAP_OF_TF32 11

#define SET_FIELD(field, type, operands) \
  "//@@tensormap.replace.tile." field ".shared::cta.b1024." type " [%0], " operands ";\n"

INLINE long layer_stride(BatchOffsets x, int pieces, long tight) {
  return BATCHED && x.period > 1 ? x.stride / pieces : tight;
}

INLINE int layer_of(BatchOffsets x, int pieces, int member) {
  return BATCHED ? (x.first + member) % x.period * pieces : 0;
}

// One warp describes each member's `pieces` layers of `lines` lines, to be moved in boxes whose
// lines are 64 or 128 bytes. Beyond the edges, loads give zero and stores do nothing. A macro, as
// some fields take only literal values.
#define DESCRIBE(map, draft, data, members, type, bytes, length, lines, pieces, ld, box_length,    \
                 box_lines)                                                                        \
  do {                                                                                             \
    ((local uint*)(draft))[lane()] = 0;                                                            \
    sync_warp();                                                                                   \
    if (lane() == 0)                                                                               \
      ASM(SET_FIELD("global_address", "b64", "%1") SET_FIELD("rank", "b32", "2")                   \
          SET_FIELD("global_dim", "b32", "0, %2") SET_FIELD("box_dim", "b32", "0, %7")             \
          SET_FIELD("global_dim", "b32", "1, %3") SET_FIELD("box_dim", "b32", "1, %8")             \
          SET_FIELD("global_dim", "b32", "2, %4") SET_FIELD("box_dim", "b32", "2, %11")            \
          SET_FIELD("global_stride", "b64", "0, %5") SET_FIELD("global_stride", "b64", "1, %6")    \
          SET_FIELD("element_stride", "b32", "0, 1") SET_FIELD("element_stride", "b32", "1, 1")    \
          SET_FIELD("element_stride", "b32", "2, 1") SET_FIELD("elemtype", "b32", "%9")            \
          SET_FIELD("swizzle_mode", "b32", "%10")                                                  \
          :: "r"(address_of(draft)), "l"((ulong)(data)), "r"(length), "r"(lines),                  \
             "r"((BATCHED ? (members).period : 1) * (pieces)), "l"((ld) * (bytes)),                  \
             "l"(layer_stride(members, pieces, (ld) * (lines)) * (bytes)), "r"(box_length),        \
             "r"(box_lines), "n"(type), "n"((box_length) * (bytes) == 128 ? 3 : 2), "r"(pieces)    \
          : "memory");                                                                             \
    sync_warp();                                                                                   \
    ASM("tensormap.cp_fenceproxy.global.shared::cta.tensormap::generic.release.gpu.sync.aligned"   \
        " [%0], [%1], 128;" :: "l"(map), "r"(address_of(draft)) : "memory");                       \
  } while (false)

INLINE void acquire_map(ulong map) {
  ASM("fence.proxy.tensormap::generic.acquire.gpu [%0], 128;" :: "l"(map) : "memory");
}

// Orders this item's own use of local memory before the engine's.
INLINE void publish_local(void) { ASM("fence.proxy.async.shared::cta;" ::: "memory"); }

INLINE void gate_init(uint gate, int arrivals) {
  ASM("mbarrier.init.shared::cta.b64 [%0], %1;" :: "r"(gate), "r"(arrivals) : "memory");
}

INLINE void gate_arrive(uint gate) {
  ASM("mbarrier.arrive.shared::cta.b64 _, [%0];" :: "r"(gate) : "memory");
}

INLINE void gate_expect(uint gate, int bytes) {
  ASM("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" :: "r"(gate), "r"(bytes) : "memory");
}

// After seconds rather than microseconds it traps, so that a miscompiled kernel cannot hang the
// card. The loop is inside the asm, or the assembler would serialise the wgmmas around it.
INLINE void gate_wait(uint gate, uint phase) {
  ASM("{ .reg .pred p; .reg .u32 tries; mov.u32 tries, 0;\n"
      "AGAIN: mbarrier.try_wait.parity.shared::cta.b64 p, [%0], %1; @p bra OPEN;\n"
      "add.u32 tries, tries, 1; setp.lt.u32 p, tries, 0x1000000; @p bra AGAIN; trap; OPEN: }"
      :: "r"(gate), "r"(phase) : "memory");
}

INLINE void load_box(uint to, ulong map, int element, int line, int layer, uint gate) {
  ASM("cp.async.bulk.tensor.3d.shared::cluster.global.tile.mbarrier::complete_tx::bytes"
      " [%0], [%1, {%2, %3, %4}], [%5];"
      :: "r"(to), "l"(map), "r"(element), "r"(line), "r"(layer), "r"(gate) : "memory");
}

INLINE void store_box(uint from, ulong map, int element, int line, int layer) {
  ASM("cp.async.bulk.tensor.3d.global.shared::cta.tile.bulk_group [%1, {%2, %3, %4}], [%0];\n"
      "cp.async.bulk.commit_group;"
      :: "r"(from), "l"(map), "r"(element), "r"(line), "r"(layer) : "memory");
}

// Returns when at most that many of this item's stores have yet to read local memory.
#define AWAIT_STORES(pending) ASM("cp.async.bulk.wait_group.read " #pending ";" ::: "memory")
)CL"});

}  // namespace clgemm::detail::kernels
