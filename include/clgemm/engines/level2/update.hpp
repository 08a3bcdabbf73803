#pragma once

#include <complex>
#include <utility>

#include "../../kernels/level2/ger.hpp"
#include "../../params/ger.hpp"
#include "../natural.hpp"
#include "../planning.hpp"
#include "job.hpp"

namespace clgemm::detail {

/// A += alpha * x * y', where y' is conjugated if A is Hermitian. A rank of 2 adds the mirror
/// image.
struct UpdateProblem {
  AnyScalar alpha;
  VectorOperand x;
  VectorOperand y;
  MatrixOperand a;
  int rank = 1;

  void check(const Target& target) {
    check_matrix(a, target, Access::read_write);
    check_vector("x", x, target, Access::read);
    check_vector("y", y, target, Access::read);
    check_length("x", x, a, a.rows);
    check_length("y", y, a, a.cols);
    check_apart("x", footprint_of(x), "A", a);
    check_apart("y", footprint_of(y), "A", a);
  }

  bool is_hermitian() const { return a.structure == Structure::hermitian && a.format.parts == 2; }

  /// The same work on the columns as they are stored, with every conjugation on x and y.
  UpdateProblem folded() const {
    UpdateProblem p = *this;
    p.x.conjugated = x.conjugated != a.conjugated;
    p.y.conjugated = (y.conjugated != a.conjugated) != is_hermitian();
    if (a.conjugated) p.alpha = std::conj(alpha);
    if (a.row_major) std::swap(p.x, p.y);
    return p;
  }
};

class UpdatePlan {
 public:
  using Problem = UpdateProblem;
  using Params = params::Ger;

  UpdatePlan(Planning& planning, const UpdateProblem& problem, const Params* custom)
      : problem_(problem.folded()) {
    if (problem.a.empty() || problem.alpha == 0.0) return;
    const DeviceFacts& device = planning.device;
    const Format& format = problem.a.format;
    job_ = gemv_args(problem.a.stored(), problem_.x.stride(), problem_.y.stride());
    const CallShape call{{Tunable::ger, {format, format}, {}},
                         {rows_of(job_.a), cols_of(job_.a), 1, 1}};
    params_ = planning.given(custom, call, problem.a.is_rectangle()).value_or(choose(device));
    const Params& p = params_;
    const Runs runs{p.vector_width, p.group_m,
                    problem.a.aligned_to(Index{p.vector_width} * format.bytes())};
    group_items_ = Index{p.group_m} * p.group_n;

    // A GPU's work-group takes one run for each item, and a CPU's a long stretch.
    const Index elements = device.is_cpu ? cpu_chunk_bytes / format.bytes() : 0;
    const Index height = round_up(larger(elements / p.work_per_item, 1), runs.stripe());
    job_.splits = ceil_div(rows_of(job_.a), height);
    const Index most_tiles =
        larger((Index{1} << 30) / (job_.splits * group_items_), 1);  // for 32-bit ids
    const Index width = larger(elements / rows_of(job_.a), ceil_div(cols_of(job_.a), most_tiles));
    job_.extent = round_up(width, Index{p.group_n} * p.work_per_item);
    job_.tiles = ceil_div(cols_of(job_.a), job_.extent);

    Recipe recipe("ger", kernels::ger);
    recipe.define_fields(p)
        .define("group_size", group_items_)
        .define("rank", problem.rank)
        .define("hermitian", problem.is_hermitian());
    kernel_ = planning.kernel(define_tiles(recipe, device, runs, problem.a, format, group_items_),
                              format, group_items_);
  }

  const Params& params() const { return params_; }
  static Index scratch_bytes() { return 0; }

  void launch(Chain& chain, cl_mem /*scratch*/) const {
    if (kernel_ == nullptr) return;
    const UpdateProblem& p = problem_;
    chain.launch(
        *kernel_, {{job_.tiles * job_.splits, 1, 1}, {group_items_, 1, 1}},
        {p.a.buffer, p.x.buffer, p.y.buffer, Argument::of_struct(job_), {p.alpha, p.a.format}},
        true);
  }

 private:
  params::Ger choose(const DeviceFacts& device) const {
    const int width = natural_width(device, problem_.a.format);
    const int items = natural_group(device, 128);
    const int along = static_cast<int>(span_within(2 * ceil_div(rows_of(job_.a), width), items));
    // On a CPU with 16 registers, more columns gain nothing, and can clash in the cache.
    const int most = has_narrow_vectors(device) ? 4 : natural_columns(problem_.a.format);
    const int columns = prefers_one_column(device, problem_.a) ? 1 : most;
    return {along, items / along, columns, width};
  }

  UpdateProblem problem_;
  GemvArgs job_{};
  Params params_;
  Index group_items_ = 1;
  Kernel* kernel_ = nullptr;
};

}  // namespace clgemm::detail
