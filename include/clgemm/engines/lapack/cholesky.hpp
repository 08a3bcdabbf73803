#pragma once

// Potrf and Potrs.

#include <memory>

#include "../../kernels/lapack/potrf.hpp"
#include "../../params/lapack.hpp"
#include "steps.hpp"

namespace clgemm::detail {

inline void check(const Handle& handle, PotrfProblem& p) {
  const BatchRanges a = check_factorised(handle, p.a);
  check_square("A", p.a);
  check_info(handle, p.info, a);
}

inline void check(const Handle& handle, PotrsProblem& p) { check_solve(handle, p.a, p.b, true); }

/// Halves a lower triangle's columns until a kernel takes them.
class Cholesky {
 public:
  Cholesky(const Planner& planner, const Steps& steps, const Operand& a, const Operand& info)
      : steps_(steps),
        a_(a),
        info_(info),
        p_(custom_params<params::Potrf>(planner).value_or(choose(planner.device(), a))),
        span_(is_serial() || a.rows > p_.panel ? p_.group_size : p_.panel),
        kernel_(request(steps.planner())) {}

  void add_all() const {
    add(a_, 0);
    if (!is_serial()) add_launch(a_, 0, ceil_div(a_.cols, p_.panel));
  }

 private:
  static params::Potrf choose(const DeviceInfo& device, const Operand& a) {
    const int group_size = natural_group(device, 128);
    if (group_size < 16) return {32, 1};
    const Index wanted = a.rows <= 8 ? 8 : a.rows <= 32 ? 32 : 64;
    const Index most = smaller(group_size / 2, held_bytes(device) / a.format.bytes());
    return {static_cast<int>(smaller(wanted, most)), group_size};
  }

  bool is_serial() const { return p_.group_size == 1; }

  TeamKernel request(const Planner& planner) const {
    const Recipe recipe =
        is_serial() ? Recipe("potrf_diagonal", kernels::potrf_diagonal)
                    : Recipe("potrf_panel", kernels::potrf_panel).define("panel", p_.panel);
    const Index local_bytes =
        is_serial() ? 0 : p_.group_size / span_ * 2 * p_.panel * a_.format.bytes();
    return {planner, recipe, a_.format, {span_, p_.group_size, local_bytes, false, 1, true}};
  }

  /// For the serial kernel, `a` is square. For the other it reaches down to the last row.
  // NOLINTNEXTLINE(misc-no-recursion): as deep as the logarithm of the order
  void add(const Operand& a, Index origin) const {
    if (a.cols <= p_.panel) {
      if (is_serial()) add_launch(a, origin, 1);
      if (a.rows > a.cols) add_launch(a, origin, ceil_div(a.rows - a.cols, span_ - p_.panel));
      return;
    }
    const Index half = first_half(a.cols, p_.panel);
    const Operand corner = a.block(0, 0, is_serial() ? half : a.rows, half);
    Operand below = a.block(half, 0, a.rows - half, half);
    below.triangle = {};
    add(corner, origin);
    if (is_serial()) steps_.trsm(corner, adjoint_of(below));
    steps_.gemm(-1, below, adjoint_of(below.block(0, 0, a.cols - half, half)), 1,
                rest_of(a, half, half));
    add(rest_of(a, half, half), origin + half);
  }

  void add_launch(const Operand& a, Index origin, Index parts) const {
    const PotrfArgs args{static_cast<cl_int>(a.rows), static_cast<cl_int>(a.cols),
                         static_cast<cl_int>(origin), 0};
    kernel_.add_to(steps_.sequence(), parts, args, a, info_);
  }

  const Steps& steps_;
  Operand a_;
  Operand info_;
  params::Potrf p_;
  Index span_;
  TeamKernel kernel_;
};

/// The triangle as L. An upper one is L's adjoint.
inline Operand lower_factor(const Operand& a) { return a.triangle.side > 0 ? a : adjoint_of(a); }

template <class = void>
std::unique_ptr<Plan> plan(const Planner& planner, const PotrfProblem& p) {
  Steps steps(planner, p.families);
  Operand a = lower_factor(p.a);
  a.conjugated = false;  // as the conjugate has the conjugate factor
  if (a.empty() || a.batch.count == 0) {
    steps.report_success(p.info);
  } else {
    Cholesky(planner, steps, a, as_entries(p.info)).add_all();
  }
  return steps.finish();
}

template <class = void>
std::unique_ptr<Plan> plan(const Planner& planner, const PotrsProblem& p) {
  Steps steps(planner, p.families);
  steps.trsm(lower_factor(p.a), p.b);
  steps.trsm(adjoint_of(lower_factor(p.a)), p.b);
  return steps.finish();
}

}  // namespace clgemm::detail
