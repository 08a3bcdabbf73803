#include "instruction_models.hpp"

#include "made_up.hpp"

namespace test {
namespace {

// A model owes nothing to the kernel. It has each instruction's own names: D = A B + C, with
// indices i, j and k. AMD's layouts are those that its Matrix Instruction Calculator prints.
// Intel's are from the text of cl_intel_subgroup_matrix_multiply_accumulate.
constexpr const char* models = R"CL(
// ---- The models begin. ----
enum { GFX11, GFX12, CDNA, XE };

// The lane that holds A[i][k], and the element's place among that lane's. `reader` is the lane that
// wants it: on gfx11, each half of a wave has its own copy.
INLINE int2 place_in_a(int maker, int depth, int i, int k, int reader) {
  if (maker == GFX11) return (int2)(i + reader / 16 * 16, k);
  if (maker == GFX12 && PER_WORD == 2) return (int2)(i + k / 4 % 2 * 16, k / 8 * 4 + k % 4);
  const int share = depth / (maker == GFX12 ? 2 : maker == CDNA ? 4 : LANES);
  return maker == XE ? (int2)(k / share, i * share + k % share)
                     : (int2)(i + k / share * 16, k % share);
}

INLINE int2 place_in_b(int maker, int depth, int k, int j, int reader) {
  return maker == XE ? (int2)(j, k) : place_in_a(maker, depth, j, k, reader);
}

// The same for D[i][j].
INLINE int2 place_in_d(int maker, int i, int j) {
  if (maker == GFX11) return (int2)(16 * i % 32 + j, i / 2);
  if (maker == GFX12) return (int2)(i / 8 * 16 + j, i % 8);
  return maker == CDNA ? (int2)(i / 4 * 16 + j, i % 4) : (int2)(j, i);
}

// Lanes show each other their operands in local memory, which has room for that after the tiles.
#define DEFINE_MODEL(name, type, sum_type, load)                                          \
  INLINE sum_type##8 name(local uint* shown, int maker, int depth, uint8 a, uint8 b,      \
                          sum_type##8 c) {                                                \
    const int item = get_local_id(0), lane = item % LANES;                                \
    barrier(CLK_LOCAL_MEM_FENCE);                                                         \
    vstore16((uint16)(a, b), item, shown);                                                \
    barrier(CLK_LOCAL_MEM_FENCE);                                                         \
    sum_type d[8];                                                                        \
    vstore8(c, 0, d);                                                                     \
    const int j = lane % 16;                                                              \
    ROLLED for (int i = 0; i < (maker == XE ? 8 : 16); ++i) {                             \
      const int2 own = place_in_d(maker, i, j);                                           \
      ROLLED for (int k = 0; k < depth && own.x == lane; ++k) {                           \
        const int2 x = place_in_a(maker, depth, i, k, lane);                              \
        const int2 y = place_in_b(maker, depth, k, j, lane);                              \
        d[own.y] += load((local const type*)(shown + (item - lane + x.x) * 16), x.y) *    \
                    load((local const type*)(shown + (item - lane + y.x) * 16 + 8), y.y); \
      }                                                                                   \
    }                                                                                     \
    return vload8(0, d);                                                                  \
  }
#define LOAD_F16(from, i) vload_half(i, from)
#define LOAD_BF16(from, i) as_float((uint)(from)[i] << 16)
#define LOAD_I8(from, i) (from)[i]
DEFINE_MODEL(model_f16, half, float, LOAD_F16)
DEFINE_MODEL(model_bf16, ushort, float, LOAD_BF16)
DEFINE_MODEL(model_i8, char, int, LOAD_I8)

// An operand of so many words, in the first of eight. One of any other size does not compile.
#define WORDS_8(x) as_uint8(x)
#define WORDS_4(x) (uint8)(as_uint4(x), (uint4)0)
#define WORDS_2(x) (uint8)(as_uint2(x), (uint2)0, (uint4)0)
#define WORDS_1(x) (uint8)(as_uint(x), (uint3)0, (uint4)0)
#define MODEL(format, maker, depth, words_a, words_b, a, b, c) \
  model_##format(memory + 2 * STAGE_WORDS, maker, depth, WORDS_##words_a(a), WORDS_##words_b(b), c)
#define MODEL_MFMA(format, depth, words, a, b, c) \
  MODEL(format, CDNA, depth, words, words, a, b, (c).xyzwxyzw).lo
#define MODEL_DPAS(format, depth, words, a, b, c) MODEL(format, XE, depth, words, 8, a, b, c)

#if INSTRUCTION == INSTRUCTION_WMMA_GFX11
#define __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(a, b, c) MODEL(f16, GFX11, 16, 8, 8, a, b, c)
#define __builtin_amdgcn_wmma_f32_16x16x16_bf16_w32(a, b, c) MODEL(bf16, GFX11, 16, 8, 8, a, b, c)
#define __builtin_amdgcn_wmma_i32_16x16x16_iu8_w32(a_signed, a, b_signed, b, c, clamp) \
  MODEL(i8, GFX11, 16 * (a_signed && b_signed && !clamp), 4, 4, a, b, c)
#elif INSTRUCTION == INSTRUCTION_WMMA_GFX12
#define __builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12(a, b, c) \
  MODEL(f16, GFX12, 16, 4, 4, a, b, c)
#define __builtin_amdgcn_wmma_f32_16x16x16_bf16_w32_gfx12(a, b, c) \
  MODEL(bf16, GFX12, 16, 4, 4, a, b, c)
#define __builtin_amdgcn_wmma_i32_16x16x16_iu8_w32_gfx12(a_signed, a, b_signed, b, c, clamp) \
  MODEL(i8, GFX12, 16 * (a_signed && b_signed && !clamp), 2, 2, a, b, c)
#elif LANES == 64
#define __builtin_amdgcn_mfma_f32_16x16x16f16(a, b, c, x, y, z) MODEL_MFMA(f16, 16, 2, a, b, c)
#define __builtin_amdgcn_mfma_f32_16x16x16bf16_1k(a, b, c, x, y, z) MODEL_MFMA(bf16, 16, 2, a, b, c)
#define __builtin_amdgcn_mfma_f32_16x16x8bf16(a, b, c, x, y, z) MODEL_MFMA(bf16, 8, 1, a, b, c)
#define __builtin_amdgcn_mfma_i32_16x16x32_i8(a, b, c, x, y, z) MODEL_MFMA(i8, 32, 2, a, b, c)
#define __builtin_amdgcn_mfma_i32_16x16x16i8(a, b, c, x, y, z) MODEL_MFMA(i8, 16, 1, a, b, c)
#else
#if LANES == 8
#define WORDS_OF_A 8
#else
#define WORDS_OF_A 4
#endif
#undef intel_sub_group_block_read8
#undef intel_sub_group_block_read_us8
#undef get_sub_group_id
#define intel_sub_group_f16_f16_matrix_mad_k16(a, b, c) MODEL_DPAS(f16, 16, WORDS_OF_A, a, b, c)
#define intel_sub_group_bf16_bf16_matrix_mad_k16(a, b, c) MODEL_DPAS(bf16, 16, WORDS_OF_A, a, b, c)
#define intel_sub_group_i8_i8_matrix_mad_k32(a, b, c) MODEL_DPAS(i8, 32, WORDS_OF_A, a, b, c)
#define BLOCK_AT(from, e) (from)[get_local_id(0) % LANES + (e) * LANES]
#define BLOCK_READ(type, x)                                                              \
  (type)(BLOCK_AT(x, 0), BLOCK_AT(x, 1), BLOCK_AT(x, 2), BLOCK_AT(x, 3), BLOCK_AT(x, 4), \
         BLOCK_AT(x, 5), BLOCK_AT(x, 6), BLOCK_AT(x, 7))
#define intel_sub_group_block_read8(from) BLOCK_READ(uint8, from)
#define intel_sub_group_block_read_us8(from) BLOCK_READ(ushort8, from)
#define get_sub_group_id() (get_local_id(0) / LANES)
#define intel_reqd_sub_group_size(lanes)
#define annotate(words)
#endif

// Few devices have cl_khr_fp16.
#undef as_half4
#undef as_half8
#undef as_half16
#define as_half4 as_short4
#define as_half8 as_short8
#define as_half16 as_short16

// PoCL would take minutes over the barriers of unrolled loops.
#undef UNROLLED
#define UNROLLED(i, count) ROLLED for (int i = 0; i < (count); ++i)
// ---- The models end. ----
)CL";

void add_models(std::string& source) {
  const std::string tiles = "local uint memory[2 * STAGE_WORDS";
  const std::size_t at = source.find(tiles);
  if (at == std::string::npos) return;
  source.insert(at + tiles.size(), " + 16 * GROUP_SIZE");
  source.insert(source.find("typedef JOIN(uint, FRAGMENT_WORDS)"), models);

  // The models put barriers between a load and its use. PoCL would keep these bools across them as
  // a vector of bits, whose elements LLVM 15 reads as bytes.
  const std::string qualifier = "const";
  source.replace(source.find(qualifier + " bool exists"), qualifier.size(), "volatile");
}

}  // namespace

ModelledGpu::ModelledGpu(const std::string& target) {
  const bool is_amd = target[0] == 'g';
  disguise_as(made_up_devices().at(is_amd ? "AMD" : "Intel"));
  answer<cl_uint>(CL_DEVICE_MAX_COMPUTE_UNITS, 1);
  answer<cl_uint>(clgemm::detail::device_max_num_sub_groups, 0);
  if (is_amd) {
    answer(CL_DEVICE_NAME, target.c_str());
  } else {
    answer(CL_DEVICE_EXTENSIONS,
           "cl_intel_required_subgroup_size cl_intel_subgroup_matrix_multiply_accumulate");
    answer<std::size_t>(clgemm::detail::device_sub_group_sizes_intel, target == "dg2" ? 8 : 16);
  }
  on_source = add_models;
}

}  // namespace test
