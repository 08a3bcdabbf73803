#pragma once

#include <complex>
#include <memory>
#include <utility>

#include "../../kernels/level2/ger.hpp"
#include "../../params/level2.hpp"
#include "../checks.hpp"
#include "../execute.hpp"
#include "accessor.hpp"

namespace clgemm::detail {

inline void check(const Handle& handle, GerProblem& p) {
  check_matrix(p.a, handle, Access::read_write);
  check_vector("x", p.x, handle, Access::read);
  check_vector("y", p.y, handle, Access::read);
  check_length("x", p.x, p.a, p.a.rows);
  check_length("y", p.y, p.a, p.a.cols);
  check_apart("x", range_of(p.x), "A", p.a);
  check_apart("y", range_of(p.y), "A", p.a);
}

inline bool is_hermitian(const StructuredOperand& a) {
  return a.structure == Structure::hermitian && a.format.parts == 2;
}

/// The same work on the columns as they are stored, with every conjugation on x and y.
inline GerProblem canonical(GerProblem p) {
  p.x.conjugated = p.x.conjugated != p.a.conjugated;
  p.y.conjugated = (p.y.conjugated != p.a.conjugated) != is_hermitian(p.a);
  if (p.a.conjugated) p.alpha = std::conj(p.alpha);
  if (p.a.row_major) std::swap(p.x, p.y);
  return p;
}

class GerPlan final : public Plan {
  using Params = params::Ger;

 public:
  GerPlan(const Planner& planner, const GerProblem& problem) : problem_(canonical(problem)) {
    if (problem.a.empty() || problem.alpha == 0.0) return;
    const DeviceInfo& device = planner.device();
    const Format& format = problem.a.format;
    args_ = gemv_args(problem.a.stored(), problem_.x.stride(), problem_.y.stride());
    const CallShape call{{Tunable::ger, {format, format}, {}},
                         {rows_of(args_.a), cols_of(args_.a), 1, 1}};
    params_ = planner.given<Params>(call, problem.a.is_rectangle()).value_or(choose(device));
    const Params& p = params_;
    const VectorLoads loads{p.vector_width, p.group_m,
                            problem.a.aligned_to(Index{p.vector_width} * format.bytes())};
    group_size_ = Index{p.group_m} * p.group_n;

    // A GPU's work-group takes one vector for each work-item, and a CPU's a long stretch.
    const Index elements = device.is_cpu ? cpu_chunk_bytes / format.bytes() : 0;
    const Index height = round_up(larger(elements / p.work_per_item, 1), loads.stripe());
    args_.splits = ceil_div(rows_of(args_.a), height);
    const Index most_tiles =
        larger((Index{1} << 30) / (args_.splits * group_size_), 1);  // for 32-bit ids
    const Index width = larger(elements / rows_of(args_.a), ceil_div(cols_of(args_.a), most_tiles));
    args_.extent = round_up(width, Index{p.group_n} * p.work_per_item);
    args_.tiles = ceil_div(cols_of(args_.a), args_.extent);

    Recipe recipe("ger", kernels::ger);
    recipe.define_fields(p)
        .define("group_size", group_size_)
        .define("rank", problem.rank)
        .define("hermitian", is_hermitian(problem.a));
    kernel_ = planner.kernel(define_tiles(recipe, device, loads, problem.a, format, group_size_),
                             format, group_size_);
  }

  ParamValues params() const override { return values_of(params_); }

  void launch(Chain& chain, const Scratch& /*scratch*/, bool is_last) const override {
    if (kernel_ == nullptr) return;
    const GerProblem& p = problem_;
    chain.launch(
        *kernel_, {{args_.tiles * args_.splits, 1, 1}, {group_size_, 1, 1}},
        {p.a.buffer, p.x.buffer, p.y.buffer, Argument::of_struct(args_), {p.alpha, p.a.format}},
        is_last);
  }

 private:
  params::Ger choose(const DeviceInfo& device) const {
    const int width = natural_width(device, problem_.a.format);
    const int items = natural_group(device, 128);
    const int along = static_cast<int>(span_within(2 * ceil_div(rows_of(args_.a), width), items));
    // On a CPU with 16 registers, more columns gain nothing, and can clash in the cache.
    const int most = has_narrow_vectors(device) ? 4 : natural_columns(device, problem_.a);
    const int columns = prefers_one_column(device, problem_.a) ? 1 : most;
    return {along, items / along, columns, width};
  }

  GerProblem problem_;
  GemvArgs args_{};
  Params params_;
  Index group_size_ = 1;
  Kernel* kernel_ = nullptr;
};

template <class = void>
std::unique_ptr<Plan> plan(const Planner& planner, const GerProblem& problem) {
  return make_plan<GerPlan>(planner, problem);
}

}  // namespace clgemm::detail
