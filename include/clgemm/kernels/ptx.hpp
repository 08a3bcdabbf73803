#pragma once

namespace clgemm::detail::kernels {

/// What the kernels for NVIDIA's matrix units share, from compute capability 8.0.
inline constexpr const char* ptx = R"CL(
#define ASM __asm__ volatile
#define INPUT_BYTES ((int)sizeof(input) * PARTS)
#define OUTPUT_BYTES ((int)sizeof(output) * PARTS)

// An instruction takes 32 bytes of k from each row, or 32 of each part.
#define STEP_K (32 / (int)sizeof(input))

// That depth and the types as PTX spells them, and the constraint for a sum's register.
#if INPUT == BINARY16
#define PTX_DEPTH "k16"
#define PTX_INPUTS ".f16.f16"
#elif INPUT == BRAIN16
#define PTX_DEPTH "k16"
#define PTX_INPUTS ".bf16.bf16"
#elif INPUT == BINARY32
#define PTX_DEPTH "k8"
#define PTX_INPUTS ".tf32.tf32"
#elif INPUT == INT8
#define PTX_DEPTH "k32"
#define PTX_INPUTS ".s8.s8"
#endif
#if INPUT == INT8
#define PTX_SUM ".s32"
#define SUM_REGISTER "+r"
#else
#define PTX_SUM ".f32"
#define SUM_REGISTER "+f"
#endif

INLINE uint address_of(local const void* place) { return (uint)(size_t)place; }
INLINE uint lane(void) { return (uint)get_local_id(0) % 32; }
INLINE void sync_warp(void) { ASM("bar.warp.sync 0xffffffff;" ::: "memory"); }

// The shuffle tells the assembler that the whole warp holds one value.
INLINE uint warp(void) {
  uint number = (uint)get_local_id(0) / 32;
  ASM("shfl.sync.idx.b32 %0, %0, 0, 31, 0xffffffff;" : "+r"(number));
  return number;
}

#if IS_16_BIT(OUTPUT) && INPUT < INT8
typedef uint output_pair;
INLINE output_pair pair_of(float first, float second) {
  uint both;
#if OUTPUT == BINARY16
  __asm__("cvt.rn.f16x2.f32 %0, %2, %1;" : "=r"(both) : "f"(first), "f"(second));
#else
  __asm__("cvt.rn.bf16x2.f32 %0, %2, %1;" : "=r"(both) : "f"(first), "f"(second));
#endif
  return both;
}
#else
typedef JOIN(OUTPUT_TYPE, 2) output_pair;
INLINE output_pair pair_of(output first, output second) { return (output_pair)(first, second); }
#endif
)CL";

}  // namespace clgemm::detail::kernels
