#pragma once

#include "../vector_batch.hpp"
#include "map.hpp"

namespace clgemm::detail {

/// A map that updates y from x, for each member. One whose alpha is zero is left alone.
struct MapBatch : MapProblem {
  Variation variation;

  void check(const Target& target) {
    VectorOperand& x = vectors[0];
    VectorOperand& y = vectors[1];
    Members& xs = variation.members[0];
    Members& ys = variation.members[1];
    target.check_supports(x.format);
    const Occupancy input = check_vectors("x", x, xs, target, Access::read);
    const Occupancy output = check_vectors("y", y, ys, target, Access::read_write);
    check_same_size("x", x, "y", y);
    check_count("x", xs, "y", ys);
    variation.check_factors(ys.count);
    check_members_apart(output);
    if (!output.empty() && !same_members(x, xs, y, ys)) check_apart(output, input);
    repetition = {true, ys.count, xs.grain | ys.grain};
  }
};

template <class T>
MapBatch batch_of(const MapOperation& operation, const Factors& alpha,
                  const OneOrBatch<Vector<T>>& x, const OneOrBatch<Vector<T>>& y) {
  MapProblem one{operation, {operand_of(x.view), operand_of(y.view)}};
  return {one.with(alpha.shared).unless(alpha.shared == 0.0),
          {{x.members, y.members}, &alpha, nullptr, format_of<T>()}};
}

}  // namespace clgemm::detail
