#pragma once

#include <complex>
#include <type_traits>

#include "float16.hpp"

namespace clgemm {
namespace detail {

/// How one real number is stored. The kernels' prelude repeats these values.
enum class Storage { binary32, binary64, binary16, brain16 };

/// An element type as a value, for the layers that are not templates.
struct Format {
  const char* name;
  Storage storage;
  int parts;  // 2 for complex numbers

  constexpr bool is_double() const { return storage == Storage::binary64; }
  constexpr bool is_16_bit() const { return storage != Storage::binary32 && !is_double(); }
  constexpr int bytes() const { return is_16_bit() ? 2 : sum_bytes(); }
  constexpr int sum_bytes() const { return parts * (is_double() ? 8 : 4); }

  /// The format in which products of this one are summed.
  constexpr Format sum() const {
    return is_16_bit() ? Format{"float", Storage::binary32, 1} : *this;
  }
};

template <class T>
constexpr Format format_of() {
  if constexpr (std::is_same_v<T, float>) {
    return {"float", Storage::binary32, 1};
  } else if constexpr (std::is_same_v<T, double>) {
    return {"double", Storage::binary64, 1};
  } else if constexpr (std::is_same_v<T, std::complex<float>>) {
    return {"complex-float", Storage::binary32, 2};
  } else if constexpr (std::is_same_v<T, std::complex<double>>) {
    return {"complex-double", Storage::binary64, 2};
  } else if constexpr (std::is_same_v<T, half>) {
    return {"half", Storage::binary16, 1};
  } else {
    static_assert(std::is_same_v<T, bfloat16>,
                  "clgemm: the precision must be float, double, std::complex<float>, "
                  "std::complex<double>, clgemm::half or clgemm::bfloat16");
    return {"bfloat16", Storage::brain16, 1};
  }
}

/// Holds a scalar of any precision exactly.
using AnyScalar = std::complex<double>;

}  // namespace detail

/// The type of alpha and beta: float for the 16-bit precisions, otherwise the precision itself.
template <class Precision>
using Scalar = std::conditional_t<detail::format_of<Precision>().is_16_bit(), float, Precision>;

}  // namespace clgemm
