#pragma once

#include <map>

#include "../blas/host.hpp"
#include "../blas/problem.hpp"
#include "catalogue.hpp"

namespace test::level3 {

using blas::inf;
using blas::Memory;
using blas::not_a_number;
using blas::Value;
using blas::Values;

struct Placing : blas::Arrangement {
  Index gap = 0;  // between lines
};

/// An operand's element in a row and a column, as the routine sees it. A vector is one column.
using Entries = std::function<Value(Index row, Index col)>;

/// One case for any routine. A general output is m x n, and a triangle of C is m x m with a k of n.
/// On the right m and n change places, so that m is always the order of the structured matrix.
struct Problem {
  Problem(Index order, Index other) : m(order), n(other) {}

  Index m;
  Index n;
  Value alpha = 1;  // where a scalar is real, it takes the real part
  Value beta = 0;
  std::map<char, Placing> placing = {{'A', {}}, {'B', {}}, {'C', {}}};
  blas::Spacing x;
  Index guard = 8;  // after the last element of every operand
  /// Above 0, all the operands lie in one buffer, and the matrices have this ld.
  Index shared_ld = 0;

  /// Small integers, where the result must be exact; or else fractions, within rounding.
  bool integers = true;
  unsigned seed = 1;
  /// Values in place of random ones.
  std::map<char, Entries> given;
  struct Planted {
    char letter;
    Index row;
    Index col;
    Value value;
  };
  std::vector<Planted> planted;

  std::string description() const;
};

inline constexpr int ways = 16;

/// The low bits of `way` say whether the triangle is upper, and whether A, B and C are row-major.
Problem oriented(Problem problem, int way);

/// The same sizes, layouts and triangle, with all else random: views, spacing and scalars.
Problem scattered(Problem problem, Random& random);

Problem scaled_by(Problem problem, Value alpha, Value beta);

/// A matrix written row by row, whose values repeat as often as needed.
Entries rows_of(Index width, Values values);

/// A problem made real: its call, and a copy of what the buffers held at first. Whatever the
/// routine must not read holds NaN.
struct Operands {
  Operands(Routine for_routine, Problem of_problem);

  Routine routine;
  Problem problem;
  Call call;

  /// By the letter of the first operand in each buffer.
  using Memories = std::map<char, Memory>;
  Memories memory;

  char output() const { return routine.outputs().front(); }
  char home_of(char letter) const { return problem.shared_ld > 0 ? 'A' : letter; }
  Structure structure_of(char letter) const;
  blas::Layout layout(char letter) const {
    return {call.matrix(letter), blas::Storage::dense, structure_of(letter)};
  }
  /// The places of the elements that the routine may use, which a unit diagonal is not among.
  std::vector<Index> places_of(char letter) const;
};

/// A whole matrix on the host. Elements outside a triangle are absent, so that they make no terms.
class Dense {
 public:
  Dense(Index rows, Index cols)
      : rows_(rows), cols_(cols), elements_(static_cast<std::size_t>(rows * cols)) {}
  /// What the operand of that letter stands for.
  Dense(const Operands& operands, char letter, const Operands::Memories& from);

  Index rows() const { return rows_; }
  Index cols() const { return cols_; }
  std::optional<Value>& at(Index row, Index col) { return elements_[index(row, col)]; }
  const std::optional<Value>& at(Index row, Index col) const { return elements_[index(row, col)]; }
  Value operator()(Index row, Index col) const { return at(row, col).value_or(0); }

  Dense transposed(bool conjugated = false) const;

 private:
  std::size_t index(Index row, Index col) const {
    return static_cast<std::size_t>(row + col * rows_);
  }

  Index rows_;
  Index cols_;
  std::vector<std::optional<Value>> elements_;
};

/// Calls `visit(term)` for each term of one element of the product.
template <class Visit>
void for_each_term(const Dense& left, const Dense& right, Index row, Index col, Visit visit) {
  for (Index i = 0; i < left.cols(); ++i) {
    if (left.at(row, i) && right.at(i, col)) visit(left(row, i) * right(i, col));
  }
}

}  // namespace test::level3
