#pragma once

// What the factorisations share: checks of their vectors, and their steps from BLAS.

#include <memory>
#include <optional>
#include <utility>

#include "../../kernels/lapack/info.hpp"
#include "../batched.hpp"
#include "../level3/copy.hpp"
#include "../level3/trsm_batch.hpp"
#include "problems.hpp"

namespace clgemm::detail {

/// For the matrix that is factorised. Returns all that it occupies.
inline BatchRanges check_factorised(const Handle& handle, Operand& a) {
  handle.check_supports(a.format);
  BatchRanges ranges = check_general("A", a, handle, Access::read_write);
  check_countable("A", a);
  check_count("A", a.batch, "A", a.batch);
  check_entries_apart(ranges);
  return ranges;
}

/// Returns what it occupies.
inline BatchRanges check_info(const Handle& handle, VectorOperand& info, const BatchRanges& a) {
  check_vector("info", info, handle, Access::read_write);
  if (info.size != a.batch.count)
    fail({"info has ", info.size, " elements, but needs one for each matrix: ", a.batch.count});
  BatchRanges ranges{"info", {range_of(info)}, {}, info.format.bytes()};
  check_apart(ranges, a);
  return ranges;
}

/// A vector as a matrix of one column.
inline Operand as_column(const VectorOperand& x, const BatchLayout& batch = {}) {
  Operand column{
      {x.size, 1, x.stride().step, x.stride().first, true, x.conjugated}, x.buffer, x.format};
  column.batch = batch;
  return column;
}

/// A vector as a batch of single elements.
inline Operand as_entries(const VectorOperand& x) {
  return as_column(x, {true, x.size, x.stride().step, larger(x.size, 1)});
}

/// The part from that row and column on.
inline Operand rest_of(const Operand& x, Index row, Index col) {
  return x.block(row, col, x.rows - row, x.cols - col);
}

inline Operand columns_of(const Operand& x, Index first, Index count) {
  return x.block(0, first, x.rows, count);
}

inline Operand with_triangle(Operand x, Uplo uplo, Diag diag = Diag::non_unit) {
  x.triangle = Triangle::of({{}, Scheme::dense, 0, 0, Structure::triangular, uplo, diag});
  return x;
}

inline Operand conjugate_of(Operand x) {
  x.conjugated = !x.conjugated;
  return x;
}

inline Operand adjoint_of(const Operand& x) { return conjugate_of(x.transposed()); }

/// A sequence under construction. The user's own parameters are only for the panels' kernels.
class Steps {
 public:
  Steps(const Planner& planner, const GemmFamilies* families)
      : planner_(planner.with_auto()),
        families_(families),
        sequence_(std::make_unique<Sequence>(planner_)) {}

  const Planner& planner() const { return planner_; }
  Sequence& sequence() const { return *sequence_; }
  std::unique_ptr<Plan> finish() { return std::move(sequence_); }

  /// C = alpha * A * B + beta * C. Only C's triangle counts.
  void gemm(AnyScalar alpha, Operand a, Operand b, AnyScalar beta, const Operand& c) const {
    a.triangle = b.triangle = {};
    add_product(*sequence_, {alpha, a, b, beta, c, MathMode::plain, families_});
  }

  /// B = inverse(A) * B.
  void trsm(const Operand& a, const Operand& b) const {
    const TrsmProblem problem{{1, a, b, 0, b, MathMode::plain, families_}, true};
    if (b.batch.is_batch) return sequence_->add(BatchedTrsmProblem{problem});
    sequence_->add(problem);
  }

  void clear(const Operand& x) const {
    gemm(0, x.block(0, 0, x.rows, 0), x.block(0, 0, 0, x.cols), 0, x);
  }

  /// For matrices without elements.
  void report_success(const VectorOperand& info) const {
    if (info.size == 0) return;
    const TeamKernel kernel(planner_, {"clear_info", kernels::clear_info}, format_of<float>(), {});
    sequence_->add_launch([=](Chain& chain, const Scratch& scratch, bool is_last) {
      kernel.launch(chain, scratch, {as_entries(info)}, 1, {}, is_last);
    });
  }

 private:
  Planner planner_;
  const GemmFamilies* families_;
  std::unique_ptr<Sequence> sequence_;
};

/// The user's own parameters, if there are any.
template <class Params>
std::optional<Params> custom_params(const Planner& planner) {
  if (planner.custom() == nullptr) return std::nullopt;
  return planner.custom()->as<Params>();
}

}  // namespace clgemm::detail
