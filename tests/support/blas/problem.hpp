#pragma once

#include <map>
#include <optional>
#include <string>

#include "../product.hpp"
#include "routine.hpp"

namespace test::blas {

struct Spacing {
  Index increment = 1;
  Index offset = 0;
  bool conjugated = false;
};

/// One case for any routine. A is m x n, or n x n if it has a structure; level 1 has n elements.
struct Problem : Scalars {
  explicit Problem(Index size) : m(size), n(size) {}
  Problem(Index rows, Index cols) : m(rows), n(cols) {}

  Index m;
  Index n;
  Arrangement a;
  Index gap = 0;    // between the lines of A
  Index guard = 8;  // after the last element of every operand
  std::map<char, Spacing> spacing = {{'x', {}}, {'y', {}}, {'z', {}}, {'r', {}}};

  /// Small integers, where the result must be exact; or else fractions, within rounding.
  bool integers = true;
  unsigned seed = 1;
  /// Values in place of random ones, repeated as often as needed. A's go row by row.
  std::map<char, Values> given;
  /// A value that replaces one element of x.
  std::optional<std::pair<Index, Value>> planted;

  std::string description() const;
};

/// Sizes up to `most`, of which many are tiny or near a power of two.
Index any_size(Random& random, int most);

/// The same sizes, layout and triangle, with all else random: views, bands, spacing and scalars.
Problem scattered(const Routine& routine, Problem problem, Random& random);

/// The same, with A's lines and every vector starting at a multiple of 16 elements, and increments
/// of 1, as fast paths want.
Problem aligned(const Routine& routine, Problem problem);

/// The four ways of laying out a triangle, or the two of a general matrix, by the low bits of
/// `way`.
Problem oriented(Problem problem, int way);

/// With that many diagonals on each side, for a routine that takes a band.
Problem banded(Problem problem, Index diagonals);

Problem holding(Problem problem, std::map<char, Values> given);
Problem scaled_by(Problem problem, Value alpha, Value beta);

/// Large enough that the routine splits its work, and takes scratch if it ever does.
Problem large_for(const Routine& routine, int way = 0);

}  // namespace test::blas
