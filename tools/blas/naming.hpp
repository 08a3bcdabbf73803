#pragma once

namespace blas {

/// A BLAS may put a prefix and a suffix on its symbols, so that it can share a process with others.
/// The suffix tells that its integers have 64 bits.
struct Naming {
  bool has_scipy_prefix = false;
  bool is_64_bit = false;

  constexpr bool is_plain() const { return !has_scipy_prefix && !is_64_bit; }
  constexpr const char* prefix() const { return has_scipy_prefix ? "scipy_" : ""; }
  constexpr const char* fortran_suffix() const { return is_64_bit ? "_64_" : "_"; }
};

/// An exported routine.
struct Symbol {
  const char* name;     // such as scipy_cblas_dgemm64_
  const char* routine;  // such as dgemm
  Naming naming;
  bool is_cblas;
};

}  // namespace blas

// These apply `define(interface, prefix, suffix, ...)` to each naming. The namespace `interface`
// has the types of its parameters. NumPy's and SciPy's wheels have the prefix. OpenBLAS ends
// CBLAS's names with 64_, and Netlib and MKL with _64.

// clang-format off
#define BLAS_FORTRAN_NAMINGS(define, ...)            \
  define(fortran,    ,       _,    __VA_ARGS__)      \
  define(fortran,    scipy_, _,    __VA_ARGS__)      \
  define(fortran_64, ,       _64_, __VA_ARGS__)      \
  define(fortran_64, scipy_, _64_, __VA_ARGS__)

#define BLAS_CBLAS_NAMINGS(define, ...)              \
  define(cblas,    cblas_,       ,    __VA_ARGS__)   \
  define(cblas,    scipy_cblas_, ,    __VA_ARGS__)   \
  define(cblas_64, cblas_,       64_, __VA_ARGS__)   \
  define(cblas_64, cblas_,       _64, __VA_ARGS__)   \
  define(cblas_64, scipy_cblas_, 64_, __VA_ARGS__)
// clang-format on
