#pragma once

// Getrf, Getrs and Laswp.

#include <memory>

#include "../../kernels/lapack/getrf.hpp"
#include "panel.hpp"

namespace clgemm::detail {

inline void check(const Handle& handle, GetrfProblem& p) {
  const BatchRanges a = check_factorised(handle, p.a);
  const BatchRanges pivots =
      check_vectors("pivots", p.pivots, p.pivots.batch, handle, Access::read_write);
  check_length("pivots", p.pivots, p.a, smaller(p.a.rows, p.a.cols));
  check_count("pivots", p.pivots.batch, "A", p.a.batch);
  check_entries_apart(pivots);
  check_apart(pivots, a);
  check_apart(check_info(handle, p.info, a), pivots);
}

/// B, which has been checked, occupies those ranges.
inline void check_pivots(const Handle& handle, LaswpProblem& p, const BatchRanges& b) {
  check_apart(b, check_vectors("pivots", p.pivots, p.pivots.batch, handle, Access::read));
  check_entries("pivots", p.pivots.batch, "B", p.b.batch);
}

inline void check(const Handle& handle, LaswpProblem& p) {
  handle.check_supports(p.b.format);
  const BatchRanges b = check_general("B", p.b, handle, Access::read_write);
  check_countable("B", p.b);
  check_entries_apart(b);
  check_pivots(handle, p, b);
  if (p.pivots.size > (p.is_left ? p.b.rows : p.b.cols)) {
    fail({"pivots has ", p.pivots.size, " elements but B is ", p.b.rows, " x ", p.b.cols,
          ": it can have one for each ", p.is_left ? "row" : "column"});
  }
}

inline void check(const Handle& handle, GetrsProblem& p) {
  check_pivots(handle, p, check_solve(handle, p.a, p.b, p.is_left));
  check_length("pivots", p.pivots, p.a, p.a.rows);
}

/// Exchanges B's rows, of which the pivots call the first `origin`.
inline void add_swaps(const Steps& steps, const Operand& pivots, const Operand& b, Index origin,
                      bool is_forward = true) {
  if (pivots.empty() || b.empty() || b.batch.count == 0) return;
  const DeviceInfo& device = steps.planner().device();
  const Index strip = device.is_cpu ? 8 : 32 / smaller(b.format.bytes(), 8);
  const Index group_size = natural_group(device, 128);
  const Index span = b.batch.is_batch && pivots.rows <= 32 ? 1 : group_size;
  check_item_terms(device, pivots.rows);
  const TeamKernel kernel(steps.planner(), Recipe("laswp", kernels::laswp).define("strip", strip),
                          b.format, {span, group_size, span * 4});
  const LaswpArgs args{
      static_cast<cl_int>(b.rows), static_cast<cl_int>(b.cols), static_cast<cl_int>(pivots.rows),
      static_cast<cl_int>(origin), is_forward ? 1 : -1,         0};
  kernel.add_to(steps.sequence(), ceil_div(b.cols, strip), args, b, pivots);
}

/// Columns that the kernel factorises by itself. They start on the diagonal, at `origin`.
struct LuPanel {
  Operand a;
  Operand pivots;
  Operand info;
  Index origin;
  params::Factorization params;
  bool updates = true;  // or else it is one strip, and its program leaves that code out
};

template <class = void>
std::unique_ptr<Plan> plan(const Planner& planner, const LuPanel& p) {
  auto sequence = std::make_unique<Sequence>(planner);
  const Index strip = p.params.strip;
  const Index strips = ceil_div(p.a.cols, strip);
  check_item_terms(planner.device(), ceil_div(p.a.rows, p.params.group_size) * strip);
  add_in_columns(planner, *sequence, p.a, [&](const Operand& a) {
    const TeamKernel kernel = strip_kernel(
        planner, Recipe("getrf_panel", kernels::getrf_panel).define("updates", p.updates), a,
        p.params, !a.row_major, strip * (p.updates ? 2 * strip + 2 : 2));
    sequence->add_launch([=](Chain& chain, const Scratch& scratch, bool is_last) {
      // After the last strip, one more launch brings the others up to date.
      const Index launches = ceil_div(p.pivots.rows, strip) + (strips > 1 ? 1 : 0);
      for (Index lead = 0; lead < launches; ++lead) {
        const Index top = larger(lead - 1, 0) * strip;
        const GetrfArgs args{{static_cast<cl_int>(a.rows - top), static_cast<cl_int>(a.cols),
                              static_cast<cl_int>(smaller(lead * strip, p.pivots.rows) - top),
                              static_cast<cl_int>(p.origin + top), 1, 0},
                             static_cast<cl_int>(lead),
                             0};
        kernel.launch(chain, scratch, {rest_of(a, top, 0), rest_of(p.pivots, top, 0), p.info},
                      lead == 0 ? 1 : strips, {Argument::of_struct(args)},
                      is_last && lead + 1 == launches);
      }
    });
  });
  return sequence;
}

/// Takes a block of columns at a time, and halves that down to panels.
class Lu {
 public:
  Lu(const Planner& planner, const Steps& steps, const GetrfProblem& p)
      : steps_(steps),
        blocking_(planner, p.a.format, Method::lu),
        pivots_(as_column(p.pivots, p.pivots.batch)),
        info_(as_entries(p.info)) {}

  void add_all(const Operand& a) const {
    if (blocking_.is_custom() || !add_small(a)) add(a, 0);
  }

 private:
  /// A batch of small matrices is one launch. Where they do not fit registers, each is one strip.
  bool add_small(const Operand& a) const {
    constexpr int most = 32;
    const DeviceInfo& device = steps_.planner().device();
    const Index order = larger(a.rows, a.cols);
    if (!a.batch.is_batch || order > most) return false;
    const Index span = order <= 8 ? 8 : order <= 16 ? 16 : most;
    const int group_size = natural_group(device, 128);
    if (group_size < span || span * a.format.bytes() > held_bytes(device)) {
      const params::Factorization p{most, most, most, natural_group(device, most), 0};
      steps_.sequence().add(LuPanel{a, pivots_, info_, 0, p, false});
      return true;
    }
    // NVIDIA's instruction for a warp's maximum came with `mma`, and takes 32 bits.
    const bool has_redux =
        device.capabilities.has(Capability::mma) && span == 32 && !a.format.is_double();
    TeamKernel(steps_.planner(),
               Recipe("getrf_small", kernels::getrf_small).define("has_redux", has_redux), a.format,
               {span, group_size, Index{2} * group_size * a.format.bytes()})
        .add_to(steps_.sequence(), 1,
                GetrfSmallArgs{static_cast<cl_int>(a.rows), static_cast<cl_int>(a.cols)}, a,
                pivots_, info_);
    return true;
  }

  /// `a` starts on the diagonal, at `origin`, and reaches down to the last row.
  // NOLINTNEXTLINE(misc-no-recursion): as deep as the logarithm of a block's width
  void add(const Operand& a, Index origin) const {
    const Index count = smaller(a.rows, a.cols);
    const params::Factorization p = blocking_.for_rows(a.rows);
    if (a.cols <= smaller(p.panel, p.block))
      return steps_.sequence().add(LuPanel{a, pivots(origin, count), info_, origin, p});

    const Index step = a.cols > p.block ? p.block : first_half(a.cols, p.panel);
    for (Index done = 0; done < count; done += step) {
      const Operand rest = rest_of(a, done, done);
      const Index width = smaller(step, count - done);
      const Operand right = rest_of(rest, 0, width);
      const Operand upper = right.block(0, 0, width, right.cols);
      const Operand own = pivots(origin + done, width);
      add(columns_of(rest, 0, width), origin + done);
      add_swaps(steps_, own, a.block(done, 0, rest.rows, done), origin + done);
      if (right.empty()) break;
      add_swaps(steps_, own, right, origin + done);
      steps_.trsm(with_triangle(rest.block(0, 0, width, width), Uplo::lower, Diag::unit), upper);
      steps_.gemm(-1, rest.block(width, 0, rest.rows - width, width), upper, 1,
                  rest_of(rest, width, width));
    }
  }

  Operand pivots(Index first, Index count) const { return pivots_.block(first, 0, count, 1); }

  const Steps& steps_;
  Blocking blocking_;
  Operand pivots_;
  Operand info_;
};

template <class = void>
std::unique_ptr<Plan> plan(const Planner& planner, const GetrfProblem& p) {
  Steps steps(planner, p.families);
  Operand a = p.a;
  a.conjugated = false;  // as the conjugate has the conjugate factors
  if (a.empty() || a.batch.count == 0) {
    steps.report_success(p.info);
  } else {
    Lu(planner, steps, p).add_all(a);
  }
  return steps.finish();
}

inline void add_swaps(const Steps& steps, const LaswpProblem& p) {
  add_swaps(steps, as_column(p.pivots, p.pivots.batch), p.is_left ? p.b : p.b.transposed(), 0,
            p.is_left);
}

template <class = void>
std::unique_ptr<Plan> plan(const Planner& planner, const LaswpProblem& p) {
  Steps steps(planner, nullptr);
  add_swaps(steps, p);
  return steps.finish();
}

template <class = void>
std::unique_ptr<Plan> plan(const Planner& planner, const GetrsProblem& p) {
  Steps steps(planner, p.families);
  const Operand l = with_triangle(p.a, Uplo::lower, Diag::unit);
  const Operand u = with_triangle(p.a, Uplo::upper);
  if (p.is_left) {
    add_swaps(steps, p);
    steps.trsm(l, p.b);
    steps.trsm(u, p.b);
  } else {
    steps.trsm(u.transposed(), p.b.transposed());
    steps.trsm(l.transposed(), p.b.transposed());
    add_swaps(steps, p);
  }
  return steps.finish();
}

}  // namespace clgemm::detail
