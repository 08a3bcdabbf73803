#pragma once

#include <array>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <string>
#include <type_traits>

#include "float16.hpp"
#include "format.hpp"

namespace clgemm {

/// A precision whose inputs are narrower than its output: half or bfloat16 with float, or
/// `std::int8_t` with `std::int32_t`, which is exact and wraps on overflow. In `Gemm` and
/// `Convolution` that one takes `std::uint8_t` too.
template <class In, class Out>
struct Mixed {};

/// Float in and out. Where matrix units run it, the inputs are rounded to 11 significant bits.
struct Tf32 {};

/// Float in and out, as accurate as plain float. Matrix units compute it from 16-bit pieces.
struct SplitFloat {};

namespace detail {

template <class T>
constexpr Format format_of() {
  if constexpr (std::is_same_v<T, float>) {
    return {Storage::binary32, 1};
  } else if constexpr (std::is_same_v<T, double>) {
    return {Storage::binary64, 1};
  } else if constexpr (std::is_same_v<T, std::complex<float>>) {
    return {Storage::binary32, 2};
  } else if constexpr (std::is_same_v<T, std::complex<double>>) {
    return {Storage::binary64, 2};
  } else if constexpr (std::is_same_v<T, half>) {
    return {Storage::binary16, 1};
  } else if constexpr (std::is_same_v<T, bfloat16>) {
    return {Storage::brain16, 1};
  } else if constexpr (std::is_same_v<T, std::int8_t>) {
    return {Storage::int8, 1};
  } else if constexpr (std::is_same_v<T, std::uint8_t>) {
    return {Storage::uint8, 1};
  } else if constexpr (std::is_same_v<T, std::int64_t>) {
    return {Storage::int64, 1};
  } else {
    static_assert(std::is_same_v<T, std::int32_t>, "clgemm: there is no such element type");
    return {Storage::int32, 1};
  }
}

/// How matrix units may multiply floats.
enum class MathMode { plain, tf32, split };

/// A precision as a value.
struct Arithmetic {
  Format input;
  Format output;
  MathMode math = MathMode::plain;

  constexpr const char* name() const {
    if (math != MathMode::plain) return math == MathMode::tf32 ? "tf32" : "split-float";
    if (input.storage == output.storage) return input.name();
    if (input.is_integer()) return "int8-int32";
    return input.storage == Storage::binary16 ? "half-float" : "bfloat16-float";
  }
};

constexpr bool operator==(const Arithmetic& x, const Arithmetic& y) {
  return x.input == y.input && x.output == y.output && x.math == y.math;
}

template <class T, class... Choices>
inline constexpr bool is_one_of = (std::is_same_v<T, Choices> || ...);

template <class In, class Out, MathMode How = MathMode::plain>
struct ElementTypes {
  using Input = In;
  using Output = Out;
  static constexpr Arithmetic arithmetic{format_of<In>(), format_of<Out>(), How};
};

template <class Precision>
struct Traits : ElementTypes<Precision, Precision> {
  static_assert(is_one_of<Precision, float, double, std::complex<float>, std::complex<double>, half,
                          bfloat16>,
                "clgemm: the precision must be float, double, std::complex<float>, "
                "std::complex<double>, or clgemm's half, bfloat16, Mixed, Tf32 or SplitFloat");
};

template <class In, class Out>
struct Traits<Mixed<In, Out>> : ElementTypes<In, Out> {
  static_assert(is_one_of<Mixed<In, Out>, Mixed<half, float>, Mixed<bfloat16, float>,
                          Mixed<std::int8_t, std::int32_t>>,
                "clgemm: Mixed takes <half, float>, <bfloat16, float> or <int8_t, int32_t>, "
                "which also serves for uint8_t");
};

template <>
struct Traits<Tf32> : ElementTypes<float, float, MathMode::tf32> {};

template <>
struct Traits<SplitFloat> : ElementTypes<float, float, MathMode::split> {};

template <class Precision>
using InputOf = typename Traits<Precision>::Input;

template <class Precision>
using OutputOf = typename Traits<Precision>::Output;

template <class Precision>
inline constexpr Arithmetic arithmetic_of = Traits<Precision>::arithmetic;

template <class Precision>
inline constexpr bool is_real = arithmetic_of<Precision>.input.parts == 1;

/// The precisions that a routine takes beside the six plain types. `math_modes` are `Tf32` and
/// `SplitFloat`.
enum class Precisions { plain, mixed, math_modes, all };

/// True, unless it fails to compile. With `Routine`, the compiler reports each class that is wrong.
template <class Routine, class Precision, Precisions Also = Precisions::plain>
constexpr bool check_precision() {
  static_assert(Also == Precisions::all || Also == Precisions::math_modes ||
                    arithmetic_of<Precision>.math == MathMode::plain,
                "clgemm: this routine takes neither Tf32 nor SplitFloat");
  static_assert(Also == Precisions::all || Also == Precisions::mixed ||
                    std::is_same_v<InputOf<Precision>, OutputOf<Precision>>,
                "clgemm: this routine takes no Mixed precision");
  return true;
}

/// Holds a scalar of any precision exactly.
using AnyScalar = std::complex<double>;

/// Appends the bytes of one element, for a test whose format is known only at run time.
inline void append_element(std::string& bytes, const Format& format, AnyScalar value) {
  const std::array<double, 2> parts = {value.real(), value.imag()};
  const auto append = [&](auto number) {
    bytes.append(reinterpret_cast<const char*>(&number), sizeof number);
  };
  for (std::size_t i = 0; i < static_cast<std::size_t>(format.parts); ++i) {
    if (format.storage == Storage::binary64) append(parts[i]);
    if (format.storage == Storage::binary32) append(static_cast<float>(parts[i]));
    if (format.storage == Storage::binary16) append(half(parts[i]));
    if (format.storage == Storage::brain16) append(bfloat16(parts[i]));
    if (format.storage == Storage::int8) append(static_cast<std::int8_t>(parts[i]));
    if (format.storage == Storage::int32) append(static_cast<std::int32_t>(parts[i]));
  }
}

}  // namespace detail

/// The type of alpha and beta: the output's type, or float if that has 16 bits.
template <class Precision>
using Scalar = std::conditional_t<detail::arithmetic_of<Precision>.output.is_16_bit(), float,
                                  detail::OutputOf<Precision>>;

/// The type of a scalar's real part.
template <class Precision>
using Real = std::conditional_t<detail::arithmetic_of<Precision>.output.is_double(), double, float>;

}  // namespace clgemm
