#pragma once

#include "../../runtime/placed_operand.hpp"
#include "../vector_batch.hpp"
#include "product_problem.hpp"

namespace clgemm::detail {

/// A product with a general, dense A, for each member.
struct ProductBatch : ProductProblem {
  Variation variation;

  void check(const Target& target) {
    auto& [as, xs, ys] = variation.members;
    const Occupancy matrices = check_matrices(as, target);
    const Occupancy input = check_vectors("x", x, xs, target, Access::read);
    check_length("x", x, a, a.cols);
    const Occupancy output =
        check_vectors("y", y, ys, target, beta == 0.0 ? Access::write : Access::read_write);
    check_length("y", y, a, a.rows);
    check_count("A", as, "y", ys);
    check_count("x", xs, "y", ys);
    variation.check_factors(ys.count);
    check_members_apart(output);
    check_apart(output, input);
    check_apart(output, matrices);
    settle_scalars();
    if (a.cols == 0) variation.alpha = nullptr;
    repetition = {true, ys.count, as.grain, variation.beta->is_listed};
  }

 private:
  Occupancy check_matrices(Members& members, const Target& target) {
    target.check_supports(a.format);
    Placed dense{{a, a.buffer, a.format, {}}};
    dense.members = members;
    Occupancy occupancy = check_placed("A", dense, target, Access::read);
    a.memory = dense.memory;
    members = dense.members;
    return occupancy;
  }
};

template <class In, class Out>
ProductBatch batch_of(const Factors& alpha, const OneOrBatch<Matrix<In>>& a,
                      const OneOrBatch<Vector<In>>& x, const Factors& beta,
                      const OneOrBatch<Vector<Out>>& y) {
  return {{alpha.shared, matrix_operand_of(a.view), operand_of(x.view), beta.shared,
           operand_of(y.view)},
          {{a.members, x.members, y.members}, &alpha, &beta, format_of<Out>()}};
}

}  // namespace clgemm::detail
