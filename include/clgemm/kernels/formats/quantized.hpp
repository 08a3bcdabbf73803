#pragma once

#include "../common/vector.hpp"

namespace clgemm::detail::kernels {

/// Reads a block's bytes, from BLOCK_SPACE, as `Codes`: COMPONENTS small unsigned numbers that are
/// worked on together. A CPU has a lane for each, and a GPU four in each word. With ALIGNED_BLOCKS,
/// each block starts at a multiple of 16 bytes. With IN_PAIRS, the four are two pairs, 8 apart.
inline constexpr Source quantized_codes({&vector_io},
                                        {"kernels/formats/quantized.hpp", __LINE__, R"CL(
#if BLOCKS_ARE_LOCAL
#define BLOCK_SPACE local
#else
#define BLOCK_SPACE global
#endif
typedef BLOCK_SPACE const uchar* Bytes;

#define WORDS (COMPONENTS / 4)

INLINE uint short_at(Bytes at) { return *(BLOCK_SPACE const ushort*)at; }
INLINE float half_at(Bytes at) { return LOAD_HALF((BLOCK_SPACE const half*)at); }

#ifdef __NV_CL_C_VERSION
// Each nibble of `choices` picks one of the eight bytes.
INLINE uint permuted(uint low, uint high, uint choices) {
  __asm__("prmt.b32 %0, %0, %1, %2;" : "+r"(low) : "r"(high), "r"(choices));
  return low;
}

// A constant that the assembler must keep in a register. It would otherwise load `choices` anew for
// each instruction, as that takes only one constant.
INLINE uint in_register(uint x) { return x + (uint)get_local_id(2); }

// It converts integers slowly, but under the exponent of 2^23 a float's low bits count ones.
#define BYTE_BIAS 0x1p23f
INLINE float biased_byte(uint word, uint i) {
  return as_float(permuted(word, in_register(0x4B000000), 0x7440 + i));
}

INLINE float times_byte(float x, uint word, uint i) {
  return fma(x, biased_byte(word, i), x * -BYTE_BIAS);
}
#else
INLINE float times_byte(float x, uint word, uint i) { return x * (word >> 8 * i & 255); }
#endif

// Of `count` words, which lie at a multiple of their size within the block if that is aligned.
INLINE void read_words(uint* to, Bytes at, int count) {
#if ALIGNED_BLOCKS
  READ_VECTORS(BLOCK_SPACE, uint, to, (BLOCK_SPACE const uint*)at, count, count)
#elif defined(__NV_CL_C_VERSION) && !BLOCKS_ARE_LOCAL
  // Fewer loads than halves of words would take. It reads no word that lacks one of the bytes.
  global const uint* const first = (global const uint*)(at - (size_t)at % 4);
  const uint shift = (uint)(size_t)at * 8;
  uint whole[5];
  UNROLLED(i, count + 1) whole[i] = i < count || shift % 32 != 0 ? first[i] : 0;
  UNROLLED(i, count)
    __asm__("shf.r.wrap.b32 %0, %1, %2, %3;"
            : "=r"(to[i]) : "r"(whole[i]), "r"(whole[i + 1]), "r"(shift));
#elif BLOCK_BYTES % 2 == 0
  UNROLLED(i, count) to[i] = short_at(at + 4 * i) | short_at(at + 4 * i + 2) << 16;
#else
  UNROLLED(i, count) to[i] = as_uint(vload4(i, at));
#endif
}

#if ON_CPU
typedef uint16 Codes;
#define EACH(byte) (byte)

INLINE Codes codes_at(Bytes at) { return convert_uint16(LOAD_N(16, at)); }
INLINE Codes bits_of(uint x) {
  return (Codes)x >> (Codes)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15) & 1;
}
#else
#if WORDS == 1
typedef uint Codes;
#define CODES_IN(words) words[0]
#elif WORDS == 2
typedef uint2 Codes;
#define CODES_IN(words) (uint2)(words[0], words[1])
#else
typedef uint4 Codes;
#define CODES_IN(words) (uint4)(words[0], words[1], words[2], words[3])
#endif
#define EACH(byte) ((byte) * 0x01010101u)

INLINE Codes codes_at(Bytes at) {
  uint words[4];
#if IN_PAIRS
#define PAIR_AT(at) (BLOCK_BYTES % 2 == 0 ? short_at(at) : (at)[0] | (at)[1] << 8)
  words[0] = PAIR_AT(at) | PAIR_AT(at + 8) << 16;
#else
  read_words(words, at, WORDS);
#endif
  return CODES_IN(words);
}

// The product moves each of four bits to a byte of its own.
INLINE Codes bits_of(uint x) {
#if IN_PAIRS
  x = (x & 3) | (x >> 6 & 12);
#endif
  uint words[4];
  UNROLLED(i, WORDS) words[i] = (x >> 4 * i & 15) * 0x00204081 & EACH(1);
  return CODES_IN(words);
}
#endif
)CL"});

/// The loaders of GGUF's blocks. Needs WEIGHTS, a Storage, and its BLOCK_WEIGHTS and BLOCK_BYTES.
///
/// A block is groups of 32 weights, and a group is two halves. A loader reads a slice of a group:
/// COMPONENTS weights of each half, from its weight `first` on. It defines ZERO_POINT, the
/// LARGEST_CODE, and HAS_MIN if there is one. A weight is scale * (code - ZERO_POINT) - min.
inline constexpr Source quantized_loaders({&vector_moves, &quantized_codes},
                                          {"kernels/formats/quantized.hpp", __LINE__, R"CL(
#define GROUPS (BLOCK_WEIGHTS / 32)
#define SLICES (16 / COMPONENTS)

#define DEFINE_LOADER                                                                         \
  INLINE void load_in_block(Codes* codes, float* scales, float* min, Bytes block, uint group, \
                            uint first)

// In AVX-512, one instruction looks up the weights of sixteen codes, and ignores their upper bits.
#if ON_CPU && defined(__AVX512F__)
#define LOOKS_UP (LARGEST_CODE < 16 || WEIGHTS == STORAGE_MXFP4)
#else
#define LOOKS_UP 0
#endif
#define NIBBLES(x) (LOOKS_UP ? (x) : (x) & EACH(15))
#define SPLIT_NIBBLES(codes, at) UNROLLED(h, 2) codes[h] = NIBBLES(codes_at(at) >> 4 * (uint)h)

#if WEIGHTS == STORAGE_Q4_0
#define ZERO_POINT 8
#define LARGEST_CODE 15
DEFINE_LOADER {
  scales[0] = scales[1] = half_at(block);
  SPLIT_NIBBLES(codes, block + 2 + first);
}

#elif WEIGHTS == STORAGE_Q5_0
#define ZERO_POINT 16
#define LARGEST_CODE 31
DEFINE_LOADER {
  scales[0] = scales[1] = half_at(block);
  SPLIT_NIBBLES(codes, block + 6 + first);
  UNROLLED(h, 2) codes[h] |= bits_of(short_at(block + 2 + 2 * h) >> first) << 4;
}

#elif WEIGHTS == STORAGE_Q8_0
#define ZERO_POINT 128
#define LARGEST_CODE 255
DEFINE_LOADER {
  scales[0] = scales[1] = half_at(block);
  UNROLLED(h, 2) codes[h] = codes_at(block + 2 + 16 * h + first) ^ EACH(128);
}

#elif WEIGHTS == STORAGE_MXFP4
// The sizes are doubled, to 0, 1, 2, 3, 4, 6, 8 and 12, and the scale is halved.
#define ZERO_POINT 12
#define LARGEST_CODE 24
#define LEVELS (float16)(0, 1, 2, 3, 4, 6, 8, 12, 0, -1, -2, -3, -4, -6, -8, -12)
DEFINE_LOADER {
  const uint e = *block;
  scales[0] = scales[1] = as_float(e < 2 ? 0x200000 << e : (e - 1) << 23);
  SPLIT_NIBBLES(codes, block + 1 + first);
  if (!LOOKS_UP) UNROLLED(h, 2) {
    const Codes x = codes[h], from_four = x >> 2 & EACH(1), is_negative = x >> 3 & EACH(1);
    const Codes size = (x & EACH(7)) + (x & from_four * 3) + (x & x >> 1 & from_four) * 2;
    codes[h] = EACH(ZERO_POINT) + size - (size & is_negative * 15) * 2;
  }
}

#elif WEIGHTS == STORAGE_Q4_K || WEIGHTS == STORAGE_Q5_K
#define FIFTH_BITS (WEIGHTS == STORAGE_Q5_K)
#define ZERO_POINT 0
#define LARGEST_CODE (15 + 16 * FIFTH_BITS)
#define HAS_MIN 1
DEFINE_LOADER {
  uint head[4];
  read_words(head, block, 4);
  UNROLLED(is_min, 2) {  // six bits for each of four groups
    const uint own = head[1 + is_min];
    const uint four = group < 4 ? own & 0x3F3F3F3F
                                : (head[3] >> 4 * is_min & 0x0F0F0F0F) | (own >> 2 & 0x30303030);
    const ushort d = head[0] >> 16 * is_min;
    *(is_min ? min : scales) = times_byte(HALF_WIDEN(d), four, group % 4);
  }
  scales[1] = scales[0];
  UNROLLED(h, 2) {
    const Bytes at = block + 16 + 16 * h + first;
    codes[h] = NIBBLES(codes_at(at + 32 * FIFTH_BITS + group / 2 * 32) >> group % 2 * 4);
    if (FIFTH_BITS) codes[h] |= (codes_at(at) >> group & EACH(1)) << 4;
  }
}

#elif WEIGHTS == STORAGE_Q6_K
#define ZERO_POINT 32
#define LARGEST_CODE 63
#define HALVES_DIFFER 1
DEFINE_LOADER {
  UNROLLED(h, 2) {
    const Bytes at = block + 16 * h + first;
    scales[h] = half_at(block + 208) * as_char(block[192 + 2 * group + h]);
    codes[h] = (codes_at(at + group / 4 * 64 + group % 2 * 32) >> group / 2 % 2 * 4 & EACH(15)) |
               (codes_at(at + 128 + group / 4 * 32) >> group % 4 * 2 & EACH(3)) << 4;
  }
}
#endif

// The same for any group of a line.
INLINE void load_slice(Codes* codes, float* scales, float* min, Bytes line, uint group,
                       uint first) {
  *min = 0;
  load_in_block(codes, scales, min, line + group / GROUPS * BLOCK_BYTES, group % GROUPS, first);
}

// ---- From codes to weights ----

typedef WIDE(float) Weights;

// The codes less the zero point.
INLINE Weights levels_of(Codes codes) {
#if ON_CPU
  return convert_float16(as_int16(codes) - ZERO_POINT);
#elif defined(__NV_CL_C_VERSION)
  float levels[COMPONENTS];
  UNROLLED(e, COMPONENTS) levels[e] = biased_byte(((uint*)&codes)[e / 4], e % 4);
  return VLOAD(levels) - (BYTE_BIAS + ZERO_POINT);
#else
  return WIDE(convert_float)(WIDE(as_uchar)(codes)) - ZERO_POINT;
#endif
}

// Each is rounded once, if at all, as no product here has more than 24 bits.
INLINE Weights weights_of(Codes codes, float scale, float min) {
#if LOOKS_UP
#ifndef LEVELS
#define LEVELS ((float16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15) - ZERO_POINT)
#endif
  return __builtin_ia32_permvarsf512(LEVELS * scale - min, as_int16(codes));
#else
  return levels_of(codes) * scale - min;
#endif
}

// A step along a line is one slice. These are its group, and its first weight in each half.
#define GROUP_OF_STEP(step) ((step) / SLICES)
#define FIRST_OF_STEP(step) ((step) % SLICES * COMPONENTS)

INLINE void load_weights(Weights* halves, Bytes line, uint group, uint first) {
  Codes codes[2];
  float scales[2], min;
  load_slice(codes, scales, &min, line, group, first);
  UNROLLED(h, 2) halves[h] = weights_of(codes[h], scales[h], min);
}

INLINE long bytes_in(long weights) { return (ulong)weights / BLOCK_WEIGHTS * BLOCK_BYTES; }
)CL"});

}  // namespace clgemm::detail::kernels
