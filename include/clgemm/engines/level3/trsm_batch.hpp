#pragma once

// Batches of Trsm. They halve as one solve does, down to a kernel that suits many small triangles.

#include <memory>

#include "../../kernels/level3/trsm_columns.hpp"
#include "../gemm/general.hpp"
#include "../teams.hpp"
#include "trsm.hpp"

namespace clgemm::detail {

/// Adds a product whose operands may be batches.
template <class = void>
void add_product(Sequence& sequence, const GemmProblem& p) {
  if (p.c.batch.is_batch) return sequence.add(GeneralGemmProblem{p, {p.alpha}, {p.beta}});
  sequence.add(p);
}

/// For a solve that overwrites B. Either may be a batch. Returns all that B occupies.
inline BatchRanges check_solve(const Handle& handle, Operand& a, Operand& b, bool is_left,
                               Access access = Access::read_write) {
  handle.check_supports(a.format);
  const BatchRanges input = check_general("A", a, handle, Access::read);
  BatchRanges output = check_general("B", b, handle, access);
  check_square("A", a);
  check_countable("B", b);
  check_inner_size(is_left ? "A" : "B", is_left ? a : b, is_left ? "B" : "A", is_left ? b : a);
  check_entries("A", a.batch, "B", b.batch);
  check_entries_apart(output);
  check_apart(output, input);
  return output;
}

inline void check(const Handle& handle, BatchedTrsmProblem& p) {
  const bool is_left = static_cast<bool>(p.a.triangle);
  check_solve(handle, is_left ? p.a : p.b, p.c, is_left,
              p.alpha == 0.0 ? Access::write : Access::read_write);
  (is_left ? p.b : p.a) = p.c;
}

/// Entry z of a checked batch, as a single matrix.
inline Operand entry_at(Operand x, Index z) {
  x.offset += x.batch.offset_of(z / x.batch.repeat % x.batch.period);
  x.batch = {};
  return x;
}

template <class = void>
class BatchedHalving {
 public:
  BatchedHalving(Sequence& sequence, const Planner& planner, const GemmProblem& p)
      : sequence_(sequence),
        problem_(p),
        order_(order_for(planner.device(), p)),
        kernel_(planner, Recipe("trsm_columns", kernels::trsm_columns).define("order", order_),
                p.format(), {1, natural_group(planner.device(), 64)}) {}

  /// The most unknowns that a work-item holds.
  static Index order_for(const DeviceInfo& device, const GemmProblem& p) {
    if (p.m() <= 8 && !device.is_cpu) return 8;
    return smaller(32, held_bytes(device) / p.format().accumulator_bytes());
  }

  // NOLINTNEXTLINE(misc-no-recursion): as deep as the logarithm of the order
  void add(Halving::Rows rows, AnyScalar alpha) const {
    if (rows.count <= order_) return add_block(rows, alpha);
    const auto [first, second] = Halving::halves_of(rows, order_, problem_.a.triangle);
    const Operand a = Halving::beside_diagonal(problem_.a, second, first);
    add(first, alpha);
    add_product(sequence_,
                {-1, a, Halving::rows_of(problem_.c, first), alpha,
                 Halving::rows_of(problem_.c, second), problem_.math, problem_.families});
    add(second, 1);
  }

 private:
  void add_block(Halving::Rows rows, AnyScalar alpha) const {
    const Operand a = problem_.a.block(rows.first, rows.first, rows.count, rows.count);
    const Operand b = Halving::rows_of(problem_.c, rows);
    sequence_.add_launch([=, kernel = kernel_](Chain& chain, const Scratch& scratch, bool is_last) {
      const TrsmColumnsArgs args{static_cast<cl_int>(a.rows), a.triangle.side < 0 ? 1 : 0,
                                 a.triangle.shift != 0 ? 1 : 0, 0};
      kernel.launch(chain, scratch, {b, a}, b.cols, {Argument::of_struct(args), {alpha, b.format}},
                    is_last);
    });
  }

  Sequence& sequence_;
  GemmProblem problem_;
  Index order_;
  TeamKernel kernel_;
};

template <class = void>
std::unique_ptr<Plan> plan(const Planner& planner, const BatchedTrsmProblem& given) {
  GemmProblem p = from_the_left(given);
  if (p.c.empty() || p.count() == 0) return nullptr;
  auto sequence = std::make_unique<Sequence>(planner);
  // A large entry fills the device by itself, and only a single solve keeps partial sums in float.
  const bool is_large = advanced(0, p.m() * p.m(), p.n()) >= Index{1} << 27;
  const bool would_round =
      p.format().is_16_bit() && p.m() > BatchedHalving<>::order_for(planner.device(), p);
  if (p.alpha == 0.0) {
    p.a.triangle = {};
    add_product(*sequence, p);
  } else if (is_large || would_round) {
    for (Index z = 0; z < p.count(); ++z) {
      const Operand b = entry_at(p.c, z);
      sequence->add(TrsmProblem{{p.alpha, entry_at(p.a, z), b, 0, b, p.math, p.families}, true});
    }
  } else {
    BatchedHalving<>(*sequence, planner, p).add({0, p.m()}, p.alpha);
  }
  return sequence;
}

}  // namespace clgemm::detail
