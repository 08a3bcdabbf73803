#pragma once

#include "../../../core/source.hpp"

namespace clgemm::detail::kernels {

/// What the kernels for NVIDIA's tensor cores share, from compute capability 8.0.
inline constexpr Source ptx({}, {"kernels/gemm/nvidia/ptx.hpp", __LINE__, R"CL(
#define ASM __asm__ volatile
#define INPUT_BYTES ((int)sizeof(input) * PARTS)
#define OUTPUT_BYTES ((int)sizeof(output) * PARTS)

// An instruction takes 32 bytes of k from each row, or 32 of each part.
#define STEP_K (32 / (int)sizeof(input))

// That depth and the types as PTX spells them, and the constraint for an accumulator's register.
#if INPUT == STORAGE_BINARY16
#define PTX_DEPTH "k16"
#define PTX_INPUTS ".f16.f16"
#elif INPUT == STORAGE_BRAIN16
#define PTX_DEPTH "k16"
#define PTX_INPUTS ".bf16.bf16"
#elif INPUT == STORAGE_BINARY32
#define PTX_DEPTH "k8"
#define PTX_INPUTS ".tf32.tf32"
#elif INPUT == STORAGE_INT8
#define PTX_DEPTH "k32"
#define PTX_INPUTS ".s8.s8"
#endif
#if INPUT == STORAGE_INT8
#define PTX_ACC ".s32"
#define ACC_REGISTER "+r"
#else
#define PTX_ACC ".f32"
#define ACC_REGISTER "+f"
#endif

INLINE uint shared_address(local const void* place) { return (uint)(size_t)place; }
INLINE uint lane(void) { return (uint)get_local_id(0) % 32; }
INLINE void sync_warp(void) { ASM("bar.warp.sync 0xffffffff;" ::: "memory"); }

INLINE uint from_first_lane(uint x) {
  ASM("shfl.sync.idx.b32 %0, %0, 0, 31, 0xffffffff;" : "+r"(x));
  return x;
}

// The shuffle tells the assembler that the whole warp holds one value.
INLINE uint warp(void) { return from_first_lane((uint)get_local_id(0) / 32); }

// Copies `size` bytes, and fills the rest of `bytes` with zeros.
#define CP_ASYNC(level, bytes, to, from, size)                                \
  ASM("cp.async." level ".shared.global.L2::128B [%0], [%1], " #bytes ", %2;" \
      :: "r"(to), "l"((ulong)(from)), "r"(size) : "memory")

INLINE void cp_async_commit(void) { ASM("cp.async.commit_group;" ::: "memory"); }

// Returns when at most that many groups of copies are still on their way.
#define CP_ASYNC_WAIT(pending) ASM("cp.async.wait_group %0;" :: "n"(pending) : "memory")

// Two numbers in one word, as half or bfloat16.
INLINE uint rounded_pair(int storage, float first, float second) {
  uint both;
  if (storage == STORAGE_BINARY16)
    __asm__("cvt.rn.f16x2.f32 %0, %2, %1;" : "=r"(both) : "f"(first), "f"(second));
  else
    __asm__("cvt.rn.bf16x2.f32 %0, %2, %1;" : "=r"(both) : "f"(first), "f"(second));
  return both;
}

#if OUTPUT_IS_16_BIT && !INPUT_IS_INTEGER
typedef uint output_pair;
INLINE output_pair pair_of(float first, float second) {
  return rounded_pair(OUTPUT, first, second);
}
#else
typedef JOIN(OUTPUT_TYPE, 2) output_pair;
INLINE output_pair pair_of(output first, output second) { return (output_pair)(first, second); }
#endif
)CL"});

}  // namespace clgemm::detail::kernels
