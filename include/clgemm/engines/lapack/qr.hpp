#pragma once

// Geqrf, the products with Q, and Gels.

#include <memory>
#include <tuple>

#include "../../kernels/lapack/geqrf.hpp"
#include "../level1/map.hpp"
#include "panel.hpp"

namespace clgemm::detail {

inline void check(const Handle& handle, GeqrfProblem& p) {
  check_factorised(handle, p.a);
  check_vector("tau", p.tau, handle, Access::read_write);
  check_length("tau", p.tau, p.a, smaller(p.a.rows, p.a.cols));
  check_apart("A", range_of(p.a), "tau", p.tau);
}

inline void check(const Handle& handle, OrmqrProblem& p) {
  handle.check_supports(p.a.format);
  check_operand("A", p.a, handle, Access::read);
  check_vector("tau", p.tau, handle, Access::read);
  check_operand("C", p.c, handle, Access::read_write);
  check_countable("C", p.c);
  if (p.tau.size > smaller(p.a.rows, p.a.cols)) {
    fail({"tau has ", p.tau.size, " elements but A is ", p.a.rows, " x ", p.a.cols,
          ": it can have at most ", smaller(p.a.rows, p.a.cols)});
  }
  if ((p.is_left ? p.c.rows : p.c.cols) != p.a.rows || (p.forms && p.c.cols > p.c.rows))
    fail({"C is ", p.c.rows, " x ", p.c.cols, " but Q is ", p.a.rows, " x ", p.a.rows});
  check_apart("C", p.c, "A", columns_of(p.a, 0, p.tau.size));
  check_apart("C", range_of(p.c), "tau", p.tau);
}

inline void check(const Handle& handle, GelsProblem& p) {
  check_info(handle, p.info, check_factorised(handle, p.a));
  check_operand("B", p.b, handle, Access::read_write);
  check_countable("B", p.b);
  if (p.b.rows != larger(p.a.rows, p.a.cols)) {
    fail({"B is ", p.b.rows, " x ", p.b.cols, " but A is ", p.a.rows, " x ", p.a.cols,
          ": it needs ", larger(p.a.rows, p.a.cols), " rows"});
  }
  check_apart("B", p.b, "A", p.a);
  check_apart("B", range_of(p.b), "info", p.info);
}

/// Reflectors whose vectors lie below the diagonal, one for each row of `tau`. That has no
/// columns if there is no room for it.
struct ReflectorsOperand {
  Operand vectors;
  Operand tau;

  Index count() const { return tau.rows; }

  ReflectorsOperand part(Index first, Index how_many) const {
    return {vectors.block(first, first, vectors.rows - first, how_many),
            tau.block(first, 0, how_many, tau.cols)};
  }

  ReflectorsOperand conjugate() const { return {conjugate_of(vectors), conjugate_of(tau)}; }
};

inline TeamKernel reflecting_kernel(const Planner& planner, const Operand& c, const Operand& tau,
                                    const params::Factorization& p, bool adjacent) {
  check_item_terms(planner.device(), 4 * ceil_div(c.rows, p.group_size) * p.strip);
  return strip_kernel(planner,
                      Recipe("geqrf_panel", kernels::geqrf_panel).define("keeps_tau", tau.cols), c,
                      p, adjacent, Index{p.strip} * (p.group_size + 36));
}

/// Columns that the kernel factorises by itself. They start on the diagonal, at `origin`.
struct QrPanel {
  Operand a;
  Operand tau;
  Operand info;  // empty if there is none
  Index origin;
  params::Factorization params;
};

template <class = void>
std::unique_ptr<Plan> plan(const Planner& planner, const QrPanel& p) {
  auto sequence = std::make_unique<Sequence>(planner);
  add_in_columns(planner, *sequence, p.a, [&](const Operand& a) {
    const TeamKernel kernel = reflecting_kernel(planner, a, p.tau, p.params, !a.row_major);
    sequence->add_launch([=](Chain& chain, const Scratch& scratch, bool is_last) {
      const Index strip = p.params.strip;
      const Index end = smaller(a.cols, round_up(p.tau.rows, strip) + 1);
      for (Index col = 0; col < end; col += strip) {
        const Index top = larger(col - strip, 0);
        const Operand c = rest_of(a, top, col);
        const GeqrfArgs args{static_cast<cl_int>(c.rows),
                             static_cast<cl_int>(c.cols),
                             static_cast<cl_int>(smaller(col, p.tau.rows) - top),
                             1,
                             static_cast<cl_int>(clamped(p.tau.rows - col, 0, strip)),
                             static_cast<cl_int>(p.info.empty() ? -1 : p.origin + top)};
        kernel.launch(chain, scratch, {c, rest_of(a, top, top), rest_of(p.tau, top, 0), p.info},
                      col == 0 ? 1 : ceil_div(c.cols, strip), {Argument::of_struct(args)},
                      is_last && col + strip >= end);
      }
    });
  });
  return sequence;
}

/// Makes and applies reflectors. A block of them is I - V * inverse(S) * V', where S is the upper
/// triangle of V' * V with 1 / tau on its diagonal. Without scratch for that, they go one by one.
class Householder {
 public:
  /// For up to `count` reflectors, and matrices with up to as many rows and columns as `c`. Of
  /// scratch it takes at most `budget` bytes.
  Householder(const Planner& planner, const Steps& steps, const Operand& c, Index count,
              Index budget)
      : steps_(steps),
        blocking_(planner, c.format, Method::qr),
        block_(smaller(blocking_.for_rows(c.rows).block, count)) {
    const Index cols = clamped(c.cols, 1, 16384);
    const auto bytes = [&] {
      return (Sequence::ld_for(c.rows, c.format) * block_ +
              Sequence::ld_for(block_, c.format) * (block_ + cols)) *
             c.format.bytes();
    };
    // The products need some scratch too.
    const Index room = smaller(budget, most_scratch_bytes / 4 * 3);
    while (block_ > 16 && bytes() > room && !blocking_.is_custom())
      block_ = power_of_two_within(block_ - 1);
    if (bytes() > (blocking_.is_custom() ? budget : room)) return;
    for (auto [x, rows, width] :
         {std::tuple(&v_, c.rows, block_), {&s_, block_, block_}, {&w_, block_, cols}}) {
      *x = steps.sequence().reserve(rows, width, false, c.format, budget);
      budget -= x->ld * width * c.format.bytes();
    }
  }

  /// A is not conjugated. It starts on the diagonal, at `origin`, and reaches down to the last row.
  // NOLINTNEXTLINE(misc-no-recursion): as deep as the logarithm of a block's width
  void factorise(const Operand& a, const Operand& tau, const Operand& info, Index origin) const {
    const params::Factorization p = blocking_.for_rows(a.rows);
    const Index panel = has_room() ? smaller(p.panel, block_) : p.panel;
    if (a.cols <= panel) return steps_.sequence().add(QrPanel{a, tau, info, origin, p});

    const Index step = !has_room() ? panel : a.cols > block_ ? block_ : first_half(a.cols, panel);
    for (Index done = 0; done < tau.rows; done += step) {
      const ReflectorsOperand own =
          ReflectorsOperand{a, tau}.part(done, smaller(step, tau.rows - done));
      factorise(own.vectors, own.tau, info, origin + done);
      apply(own, true, rest_of(a, done, done + own.count()));
    }
  }

  /// C = Q * C, or the same with the adjoint. If C `is_identity`, most of its zeros are left out.
  void apply(ReflectorsOperand q, bool is_adjoint, Operand c, bool is_identity = false) const {
    if (c.empty()) return;
    if (c.conjugated) q = q.conjugate();
    c.conjugated = false;
    const Index step = has_room() ? block_ : singly(c);
    const Index blocks = ceil_div(q.count(), step);
    for (Index turn = 0; turn < blocks; ++turn) {
      const Index first = (is_adjoint ? turn : blocks - 1 - turn) * step;
      const ReflectorsOperand block = q.part(first, smaller(step, q.count() - first));
      const Operand rest =
          rest_of(c, first, is_identity && !is_adjoint ? smaller(first, c.cols) : 0);
      if (rest.empty()) continue;
      has_room() ? apply_block(block, is_adjoint, rest) : apply_singly(block, is_adjoint, rest);
    }
  }

 private:
  bool has_room() const { return w_.is_reserved(); }

  void apply_block(const ReflectorsOperand& q, bool is_adjoint, const Operand& c) const {
    const Index count = q.count();
    const Operand v = v_.block(0, 0, c.rows, count);
    const Operand s = with_triangle(s_.block(0, 0, count, count), Uplo::upper);
    const Index span = natural_group(steps_.planner().device());
    TeamKernel(steps_.planner(), {"unpack_reflectors", kernels::unpack_reflectors}, c.format,
               {span, span})
        .add_to(steps_.sequence(), count, static_cast<cl_int>(c.rows), v, q.vectors, q.tau, s);
    steps_.gemm(1, adjoint_of(v), v, 0, with_triangle(s, Uplo::upper, Diag::unit));
    for (Index col = 0; col < c.cols; col += w_.cols) {
      const Operand part = columns_of(c, col, smaller(w_.cols, c.cols - col));
      const Operand w = w_.block(0, 0, count, part.cols);
      steps_.gemm(1, adjoint_of(v), part, 0, w);
      steps_.trsm(is_adjoint ? adjoint_of(s) : s, w);
      steps_.gemm(-1, v, w, 1, part);
    }
  }

  /// The reflectors that one launch takes, so that it does not run for long.
  Index singly(const Operand& c) const {
    const Index terms = 2 * ceil_div(c.rows, blocking_.in_memory().group_size);
    return clamped(steps_.planner().device().max_item_terms / terms, 1, 64);
  }

  void apply_singly(const ReflectorsOperand& q, bool is_adjoint, const Operand& c) const {
    const params::Factorization p = blocking_.in_memory();
    const GeqrfArgs args{static_cast<cl_int>(c.rows),
                         static_cast<cl_int>(c.cols),
                         static_cast<cl_int>(q.count()),
                         is_adjoint ? 1 : -1,
                         0,
                         -1};
    reflecting_kernel(steps_.planner(), c, q.tau, p, !c.row_major && !q.vectors.row_major)
        .add_to(steps_.sequence(), ceil_div(c.cols, p.strip), args, c, q.vectors, q.tau, Operand{});
  }

  const Steps& steps_;
  Blocking blocking_;
  Index block_;
  Operand v_{};
  Operand s_{};
  Operand w_{};
};

template <class = void>
std::unique_ptr<Plan> plan(const Planner& planner, const GeqrfProblem& p) {
  if (p.a.empty()) return nullptr;
  Steps steps(planner, p.families);
  ReflectorsOperand q{p.a, as_column(p.tau)};
  if (p.a.conjugated) q = q.conjugate();
  Householder(planner, steps, p.a, q.count(), planner.usual_scratch())
      .factorise(q.vectors, q.tau, {}, 0);
  return steps.finish();
}

template <class = void>
std::unique_ptr<Plan> plan(const Planner& planner, const OrmqrProblem& p) {
  if (p.c.empty()) return nullptr;
  Steps steps(planner, p.families);
  const Operand c = p.is_left ? p.c : adjoint_of(p.c);
  if (p.forms) {
    steps.clear(c);
    const VectorOperand diagonal{c.buffer, c.format, c.cols, c.ld + 1, c.offset, false, c.memory};
    steps.sequence().add(MapProblem{fill_operation, {diagonal}}.with(1));
  }
  if (p.tau.size > 0) {
    Householder(planner, steps, c, p.tau.size, planner.usual_scratch())
        .apply({p.a, as_column(p.tau)}, p.is_adjoint == p.is_left, c, p.forms);
  }
  return steps.finish();
}

/// A wide A is the adjoint of a tall one.
template <class = void>
std::unique_ptr<Plan> plan(const Planner& planner, const GelsProblem& p) {
  Steps steps(planner, p.families);
  if (p.a.empty()) {
    steps.clear(p.b.block(0, 0, p.a.cols, p.b.cols));
    steps.report_success(p.info);
    return steps.finish();
  }
  const bool is_tall = p.a.rows >= p.a.cols;
  const Operand a = is_tall ? p.a : adjoint_of(p.a);
  const Index tau_bytes = Sequence::ld_for(a.cols, a.format) * a.format.bytes();
  const Index budget = planner.usual_scratch();
  const ReflectorsOperand q{a, tau_bytes <= budget
                                   ? steps.sequence().reserve(a.cols, 1, false, a.format, budget)
                                   : Operand{{a.cols, 0}}};
  const ReflectorsOperand stored = a.conjugated ? q.conjugate() : q;
  const Householder householder(planner, steps, a.block(0, 0, a.rows, larger(a.cols, p.b.cols)),
                                a.cols, budget - tau_bytes);
  householder.factorise(stored.vectors, stored.tau, as_entries(p.info), 0);

  const Operand r = with_triangle(a.block(0, 0, a.cols, a.cols), Uplo::upper);
  if (is_tall) householder.apply(q, true, p.b);
  steps.trsm(is_tall ? r : adjoint_of(r), p.b.block(0, 0, a.cols, p.b.cols));
  if (!is_tall) {
    steps.clear(rest_of(p.b, a.cols, 0));
    householder.apply(q, false, p.b);
  }
  return steps.finish();
}

}  // namespace clgemm::detail
