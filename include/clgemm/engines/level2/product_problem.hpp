#pragma once

#include "../../runtime/chain.hpp"
#include "../../runtime/factors.hpp"
#include "../repetition.hpp"
#include "job.hpp"

namespace clgemm::detail {

/// y = alpha * A * x + beta * y. A triangular A works in place, and then y is x.
struct ProductProblem {
  AnyScalar alpha;
  MatrixOperand a;
  VectorOperand x;
  AnyScalar beta;
  VectorOperand y;
  Repetition repetition{};

  /// Whether no element of y changes.
  bool is_idle() const {
    return a.rows == 0 || repetition.count == 0 ||
           (alpha == 0.0 && beta == 1.0 && !repetition.has_listed_beta);
  }

  bool in_place() const { return a.structure == Structure::triangular; }

  /// Whether the stored columns are added up, or multiplied by x as rows. A mirrored A needs both.
  bool goes_down() const { return a.is_mirrored() || !a.row_major; }
  bool goes_across() const { return a.is_mirrored() || a.row_major; }

  void check(const Target& target) {
    check_matrix(a, target, Access::read);
    check_vector("x", x, target, in_place() ? Access::read_write : Access::read);
    check_length("x", x, a, a.cols);
    if (in_place()) {
      y = x;
    } else {
      check_vector("y", y, target, beta == 0.0 ? Access::write : Access::read_write);
      check_length("y", y, a, a.rows);
      check_apart("y", footprint_of(y), "x", x);
    }
    check_apart(in_place() ? "x" : "y", footprint_of(y), "A", a);
    settle_scalars();
  }

  /// Without columns the sums are empty, so y = beta * y whatever alpha is.
  void settle_scalars() {
    check_scalars(a.format, alpha, beta);
    if (a.cols > 0) return;
    alpha = 0;
    a.buffer = x.buffer = nullptr;  // which nothing has checked
  }

  /// The job of all results, as yet uncut.
  GemvArgs job() const {
    GemvArgs job = gemv_args(a.stored(!a.is_mirrored()), x.stride(), y.stride(), a.rows);
    if (a.structure == Structure::hermitian && a.format.parts == 2) {
      job.diagonal = Diagonal::hermitian;
      if (a.row_major) job.a.sign = -job.a.sign;  // its transpose is its conjugate
    } else if (a.is_mirrored()) {
      job.diagonal = Diagonal::symmetric;
    } else if (a.diag == Diag::unit) {
      job.diagonal = Diagonal::unit;
    }
    return job;
  }

  /// Keeps `count` results from `first`, and the terms from `first_term` to before `end_term`.
  GemvArgs narrowed(GemvArgs job, Index first, Index count, Index first_term,
                    Index end_term) const {
    Accessor& s = job.a;
    job.first = (goes_down() ? s.top : s.left) = first;
    job.count = count;
    (goes_down() ? s.bottom : s.right) = first + count;
    (goes_down() ? s.left : s.top) = first_term;
    (goes_down() ? s.right : s.bottom) = end_term;
    return job;
  }

  /// Launches any of the kernels that take the parameters of a product.
  CLGEMM_DETAIL_OUTLINED void launch(Chain& chain, Kernel& kernel, Index groups, Index group_items,
                                     const GemvArgs& job, cl_mem scratch, bool is_last,
                                     const BatchPass& members = {}) const {
    Arguments arguments = {
        a.buffer,          x.buffer,        y.buffer, scratch, Argument::of_struct(job),
        {alpha, y.format}, {beta, y.format}};
    members.add_to(arguments);
    chain.launch(kernel, {{groups, 1, 1}, {group_items, 1, 1}}, arguments,
                 is_last && members.is_last);
  }
};

}  // namespace clgemm::detail
