#pragma once

#include <array>
#include <string>
#include <vector>

#include "convolution_shape.hpp"
#include "precisions.hpp"
#include "shapes.hpp"
#include "stored_matrix.hpp"

namespace cli {

/// In the order of the table below.
enum class Routine {
  gemm,
  symm,
  hemm,
  trmm,
  trsm,
  gemmt,
  syrk,
  herk,
  syr2k,
  her2k,
  gemm_relu,
  gemm_packed,
  convolution,
  omatcopy,
  dgmm,
  gemv,
  gbmv,
  symv,
  spmv,
  trmv,
  trsv,
  ger,
  syr,
  copy,
  axpy,
  scal,
  dot,
  nrm2,
  asum,
  iamax
};

/// Routines of one family have operands of the same shapes.
enum class Family {
  level1,
  level2,
  matrix_copy,
  gemm,
  convolution,
  sided,  // a product or a solve, with a square matrix on the left or on the right
  rank_k  // a product that fills one triangle
};

/// What a call does to c. The other two operands, a and b, are the inputs in BLAS's order.
enum class Output {
  written,   // without being read
  replaced,  // by a function of itself
  added_to,
  one_number
};

struct RoutineFacts {
  Routine routine;
  const char* name;
  const char* complex_name;
  Family family;
  Form form;
  Output output;
  int inputs;

  /// These are rated by their operations, and the others by the bytes that they move.
  constexpr bool is_product() const { return family >= Family::gemm; }
  constexpr bool has_triangle() const { return form >= Form::symmetric; }
  constexpr bool has_side() const { return family == Family::sided || routine == Routine::dgmm; }
  /// Transposing a symmetric matrix would only give its other triangle.
  constexpr bool can_transpose() const {
    if (family == Family::rank_k) return true;
    if (routine == Routine::dgmm) return false;
    return form == Form::general || form == Form::band || form == Form::triangular;
  }
  constexpr bool can_transpose_b() const {
    return family == Family::gemm || routine == Routine::gemmt;
  }
  constexpr bool reads_output() const {
    return output == Output::replaced || output == Output::added_to;
  }
  constexpr bool updates_matrix() const {
    return family == Family::level2 && output == Output::added_to;
  }
  constexpr bool adds_two_products() const {
    return routine == Routine::syr2k || routine == Routine::her2k;
  }
  /// Whether a peer runs its plain GEMM for it.
  constexpr bool is_gemm_to_peers() const {
    return routine == Routine::gemm || routine == Routine::gemm_packed;
  }
  constexpr bool is_in_blas() const {
    return routine != Routine::gemm_relu && routine != Routine::convolution;
  }
  constexpr bool solves() const { return routine == Routine::trsv || routine == Routine::trsm; }
};

inline constexpr std::array<RoutineFacts, 30> routines = {{
    {Routine::gemm, "gemm", "gemm", Family::gemm, Form::general, Output::written, 2},
    {Routine::symm, "symm", "symm", Family::sided, Form::symmetric, Output::written, 2},
    {Routine::hemm, "hemm", "hemm", Family::sided, Form::hermitian, Output::written, 2},
    {Routine::trmm, "trmm", "trmm", Family::sided, Form::triangular, Output::replaced, 1},
    {Routine::trsm, "trsm", "trsm", Family::sided, Form::triangular, Output::replaced, 1},
    {Routine::gemmt, "gemmt", "gemmt", Family::rank_k, Form::triangular, Output::written, 2},
    {Routine::syrk, "syrk", "syrk", Family::rank_k, Form::symmetric, Output::written, 1},
    {Routine::herk, "herk", "herk", Family::rank_k, Form::hermitian, Output::written, 1},
    {Routine::syr2k, "syr2k", "syr2k", Family::rank_k, Form::symmetric, Output::written, 2},
    {Routine::her2k, "her2k", "her2k", Family::rank_k, Form::hermitian, Output::written, 2},
    {Routine::gemm_relu, "gemm-relu", "gemm-relu", Family::gemm, Form::general, Output::written, 2},
    {Routine::gemm_packed, "gemm-packed", "gemm-packed", Family::gemm, Form::general,
     Output::written, 2},
    {Routine::convolution, "convolution", "convolution", Family::convolution, Form::none,
     Output::written, 2},
    {Routine::omatcopy, "omatcopy", "omatcopy", Family::matrix_copy, Form::general, Output::written,
     1},
    {Routine::dgmm, "dgmm", "dgmm", Family::matrix_copy, Form::general, Output::written, 2},
    {Routine::gemv, "gemv", "gemv", Family::level2, Form::general, Output::written, 2},
    {Routine::gbmv, "gbmv", "gbmv", Family::level2, Form::band, Output::written, 2},
    {Routine::symv, "symv", "hemv", Family::level2, Form::hermitian, Output::written, 2},
    {Routine::spmv, "spmv", "hpmv", Family::level2, Form::packed, Output::written, 2},
    {Routine::trmv, "trmv", "trmv", Family::level2, Form::triangular, Output::replaced, 1},
    {Routine::trsv, "trsv", "trsv", Family::level2, Form::triangular, Output::replaced, 1},
    {Routine::ger, "ger", "geru", Family::level2, Form::general, Output::added_to, 2},
    {Routine::syr, "syr", "her", Family::level2, Form::hermitian, Output::added_to, 1},
    {Routine::copy, "copy", "copy", Family::level1, Form::none, Output::written, 1},
    {Routine::axpy, "axpy", "axpy", Family::level1, Form::none, Output::added_to, 1},
    {Routine::scal, "scal", "scal", Family::level1, Form::none, Output::replaced, 0},
    {Routine::dot, "dot", "dotu", Family::level1, Form::none, Output::one_number, 2},
    {Routine::nrm2, "nrm2", "nrm2", Family::level1, Form::none, Output::one_number, 1},
    {Routine::asum, "asum", "asum", Family::level1, Form::none, Output::one_number, 1},
    {Routine::iamax, "iamax", "iamax", Family::level1, Form::none, Output::one_number, 1},
}};

/// A count of elements for each operand.
struct Extents {
  Index a;
  Index b;
  Index c;
};

/// One row of the benchmark. A product or a solve has the sizes of the GEMM that it resembles. At
/// level 2 and in a copy, op(A) is m x n. `trans_a` says that A is stored transposed. At level 1,
/// vectors have n elements.
struct Problem : Shape {
  Routine routine = Routine::gemm;
  bool complex = false;
  bool upper = false;  // of the matrix as it is stored, as in BLAS
  bool on_right = false;
  Index diagonals = 0;
  ConvolutionShape convolution{};  // a holds its images, and b its filters

  const RoutineFacts& facts() const { return routines[static_cast<std::size_t>(routine)]; }
  const char* routine_name() const { return complex ? facts().complex_name : facts().name; }
  std::string name() const;

  /// Such as N or NT.
  std::string transposition() const;

  /// The operand that `facts().form` describes.
  StoredMatrix matrix() const;
  Extents buffer_elements() const;

  /// For a product or a solve: the GEMM whose operands have the same sizes and layouts.
  Problem as_gemm() const;

  /// For a product or a solve: real operations, but none on zeros or for the other triangle.
  double useful_flop() const;

  /// For the others: each stored byte counts once if it is read, and once if it is written.
  double bytes_moved(const Arithmetic& precision) const;

  /// Calls take these in turn. Where c is changed in place, the second undoes the first.
  std::array<AnyScalar, 2> alphas() const;

  /// Such as sgemv, scnrm2 or izamax, where `letter` is BLAS's for the precision.
  std::string blas_name(char letter) const;
};

bool is_all_gemm(const std::vector<Problem>& problems);

}  // namespace cli
