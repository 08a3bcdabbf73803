#pragma once

/* CLBlast's half and its conversions. This is C too, so it cannot use clgemm::half. */

/* NOLINTBEGIN: C, with CLBlast's names */

typedef unsigned short half;

typedef union ConversionBits_ {
  unsigned int i32;
  float f32;
} ConversionBits;

/* Rounds to the nearest, ties to even. */
static inline half FloatToHalf(float value) {
  ConversionBits bits;
  unsigned int sign;
  bits.f32 = value;
  sign = bits.i32 >> 16 & 0x8000U;
  bits.i32 &= 0x7FFFFFFFU;
  if (bits.i32 > 0x7F800000U) return (half)(sign | 0x7E00U);
  if (bits.f32 >= 65536.0F) return (half)(sign | 0x7C00U);
  if (bits.f32 < 1.0F / 16384) {
    bits.f32 += 0.5F; /* floats there are as far apart as subnormal halves */
    return (half)(sign | (bits.i32 - 0x3F000000U));
  }
  return (half)(sign | (bits.i32 - (112U << 23) + 0xFFFU + (bits.i32 >> 13 & 1U)) >> 13);
}

static inline float HalfToFloat(half value) {
  const unsigned int magnitude = value & 0x7FFFU;
  ConversionBits bits;
  bits.i32 = (magnitude << 13) + (magnitude >= 0x7C00U ? 224U << 23 : 112U << 23);
  if (magnitude < 0x400U) bits.f32 = (float)magnitude / 16777216;
  bits.i32 |= (value & 0x8000U) << 16;
  return bits.f32;
}

/* NOLINTEND */
