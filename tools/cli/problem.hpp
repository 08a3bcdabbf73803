#pragma once

#include <array>
#include <string>

#include "precisions.hpp"
#include "shapes.hpp"
#include "stored_matrix.hpp"

namespace cli {

/// In the order of the table below.
enum class Routine {
  gemm,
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
  int level;
  Form form;
  Output output;
  int inputs;

  constexpr bool is_square() const {
    return form == Form::symmetric || form == Form::packed || form == Form::triangular;
  }
  /// Transposing a symmetric matrix would only give its other triangle.
  constexpr bool can_transpose() const {
    return form == Form::general || form == Form::band || form == Form::triangular;
  }
  constexpr bool reads_output() const {
    return output == Output::replaced || output == Output::added_to;
  }
  constexpr bool updates_matrix() const { return level == 2 && output == Output::added_to; }
};

inline constexpr std::array<RoutineFacts, 16> routines = {{
    {Routine::gemm, "gemm", "gemm", 3, Form::general, Output::written, 2},
    {Routine::gemv, "gemv", "gemv", 2, Form::general, Output::written, 2},
    {Routine::gbmv, "gbmv", "gbmv", 2, Form::band, Output::written, 2},
    {Routine::symv, "symv", "hemv", 2, Form::symmetric, Output::written, 2},
    {Routine::spmv, "spmv", "hpmv", 2, Form::packed, Output::written, 2},
    {Routine::trmv, "trmv", "trmv", 2, Form::triangular, Output::replaced, 1},
    {Routine::trsv, "trsv", "trsv", 2, Form::triangular, Output::replaced, 1},
    {Routine::ger, "ger", "geru", 2, Form::general, Output::added_to, 2},
    {Routine::syr, "syr", "her", 2, Form::symmetric, Output::added_to, 1},
    {Routine::copy, "copy", "copy", 1, Form::none, Output::written, 1},
    {Routine::axpy, "axpy", "axpy", 1, Form::none, Output::added_to, 1},
    {Routine::scal, "scal", "scal", 1, Form::none, Output::replaced, 0},
    {Routine::dot, "dot", "dotu", 1, Form::none, Output::one_number, 2},
    {Routine::nrm2, "nrm2", "nrm2", 1, Form::none, Output::one_number, 1},
    {Routine::asum, "asum", "asum", 1, Form::none, Output::one_number, 1},
    {Routine::iamax, "iamax", "iamax", 1, Form::none, Output::one_number, 1},
}};

/// A count of elements for each operand.
struct Extents {
  Index a;
  Index b;
  Index c;
};

/// One row of the benchmark. At level 2, op(A) is m x n, and `trans_a` says that it is stored
/// transposed. At level 1, vectors have n elements.
struct Problem : Shape {
  Routine routine = Routine::gemm;
  bool complex = false;
  bool upper = false;  // of the matrix as it is stored, as in BLAS
  Index diagonals = 0;

  const RoutineFacts& facts() const { return routines[static_cast<std::size_t>(routine)]; }
  const char* routine_name() const { return complex ? facts().complex_name : facts().name; }
  std::string name() const;

  /// For level 2.
  StoredMatrix matrix() const;
  Extents buffer_elements() const;

  /// For levels 1 and 2: each stored byte counts once if it is read, and once if it is written.
  double bytes_moved(const Arithmetic& precision) const;

  /// Calls take these in turn. Where c is changed in place, the second undoes the first.
  std::array<AnyScalar, 2> alphas() const;

  /// Such as sgemv, scnrm2 or izamax, where `letter` is BLAS's for the precision.
  std::string blas_name(char letter) const;
};

}  // namespace cli
