#pragma once

// The kinds of matrix that the routines are tried on.

#include <array>

#include "dense.hpp"

namespace test::lapack {

enum class Kind {
  random,
  ill_conditioned,
  tiny,  // as near underflow as LAPACK's tests go, so that every square is zero
  huge,
  graded_rows,  // from tiny to huge, in no order
  graded_cols,
  zero_first,  // column
  zero_middle,
  zero_last,
  zero_half,       // all the columns from the middle on
  zero_sometimes,  // in one matrix of two, any column
  zero,
  rank_one
};

const char* name_of(Kind kind);

/// Those for which a solve has an answer whose residual says something.
inline constexpr std::array solvable_kinds = {Kind::random, Kind::ill_conditioned, Kind::tiny,
                                              Kind::huge};
inline constexpr std::array graded_kinds = {Kind::graded_rows, Kind::graded_cols};
inline constexpr std::array singular_kinds = {Kind::zero_first, Kind::zero_middle, Kind::zero_last,
                                              Kind::zero_half,  Kind::zero,        Kind::rank_one};

Dense general_matrix(Kind kind, Index rows, Index cols, const Element& type, Random& random);

/// Positive definite, unless the kind is singular. What a kind does to columns it does to rows too.
Dense hermitian_matrix(Kind kind, Index order, const Element& type, Random& random);

}  // namespace test::lapack
