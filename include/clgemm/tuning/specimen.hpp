#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <type_traits>

#include "../engines/level1/map.hpp"
#include "../engines/level2/product.hpp"
#include "../engines/level2/update.hpp"
#include "../engines/level3/copy.hpp"
#include "../engines/networks/general_product.hpp"
#include "../routines/level1/reductions.hpp"
#include "../runtime/buffer.hpp"
#include "notation.hpp"
#include "pattern.hpp"

namespace clgemm::detail {

/// One call on operands of its own, with `params::Auto`. Every routine but the copy is taken as
/// C = A * B + beta * C, with some sizes of 1.
class Specimen {
 public:
  /// Tight operands, to be timed.
  Specimen(const Target& target, const CallShape& call) : Specimen(target, call, nullptr) {}

  /// A small one with ragged edges and gaps. It is aligned like this one, to run the same programs.
  Specimen ragged() const {
    const bool is_level1 = facts_of(routine()).first_size > 0;
    const Index count = smaller(call_.sizes[batch_size], 3);
    const Index k = routine() == Tunable::gemm ? 611 : 1;
    return {target_, {call_.kind, {is_level1 ? 1 : 309, is_level1 ? 300007 : 277, k, count}}, this};
  }

  const CallShape& call() const { return call_; }

  void enqueue() const {
    visit([&](auto* plan, const auto& problem) {
      execute<std::remove_pointer_t<decltype(plan)>>(target_, problem, nullptr, {});
    });
  }

  /// Throws unless a call gives exactly the right result, and writes nothing else.
  void examine() const {
    std::string bytes = first_c().spread(c_, count());
    write_buffer(target_.queue(), c_.buffer, 0, bytes.size(), bytes.data());
    enqueue();
    read_buffer(target_.queue(), c_.buffer, 0, bytes.size(), bytes.data());
    if (!same_numbers(bytes, result().spread(c_, count()), c_.format))
      fail<DeviceError>({"a wrong result for ", name_of(call_)});
  }

  /// What `Auto` takes for it.
  Setting chosen() const {
    Setting setting;
    visit([&](auto* plan, auto problem) {
      using Plan = std::remove_pointer_t<decltype(plan)>;
      problem.check(target_);
      if constexpr (std::is_same_v<typename Plan::Params, GemmChoice>) {
        const GemmProblem product = folded(checked_product(problem));
        const auto planner = GemmPlanner::of(target_, product, {}, largest_index);
        setting = setting_of(planner.plan(product, *planner.regions(product).begin()).choice);
      } else {
        Planning planning(target_, Planning::Purpose::scratch);
        setting = Setting::of(facts_of(routine()).first_family,
                              Plan(planning, problem, nullptr).params());
      }
    });
    return setting;
  }

 private:
  using P = ProductPattern;

  Specimen(const Target& target, const CallShape& call, const Specimen* like)
      : target_(target), call_(call), pattern_{call.kind.precision.input.parts} {
    const auto [input, output, products] = call.kind.precision;
    const auto [m, n, k] = product_sizes();
    const bool is_copy = routine() == Tunable::omatcopy;
    target.check_supports(input);
    adds_ = routine() == Tunable::ger || routine() == Tunable::axpy ||
            (like != nullptr && routine() <= Tunable::gemv);
    a_ = laid_out(m, k, call.kind.row_major[0], input, like != nullptr ? &like->a_ : nullptr);
    b_ = laid_out(k, is_copy ? 1 : n, call.kind.row_major[1], input,
                  like != nullptr ? &like->b_ : nullptr);
    c_ = laid_out(m, n, false, routine() == Tunable::dot ? output.sum() : output,
                  like != nullptr ? &like->c_ : nullptr);
    buffers_ = {upload(a_, {input, P::period_m, P::period_k,
                            [&](Index i, Index j) { return pattern_.a(i, j); }}),
                upload(b_, {input, P::period_k, P::period_n,
                            [&](Index i, Index j) { return pattern_.b(i, j); }}),
                upload(c_, first_c())};
  }

  Tunable routine() const { return call_.kind.routine; }
  Index count() const { return call_.sizes[batch_size]; }

  std::array<Index, 3> product_sizes() const {
    const auto [m, n, k, batch] = call_.sizes;
    if (routine() == Tunable::gemv) return {m, 1, n};
    if (routine() == Tunable::axpy) return {n, 1, 1};
    if (routine() == Tunable::dot) return {1, 1, n};
    return {m, n, routine() == Tunable::omatcopy ? n : k};
  }

  /// Vectors have no gaps between their elements.
  Placed laid_out(Index rows, Index cols, bool row_major, const Format& format,
                  const Operand* like) const {
    Placed x;
    static_cast<Geometry&>(x) = {rows, cols, row_major ? cols : rows, 0, row_major};
    if (like != nullptr && x.ld > 1) x.ld = round_up(x.ld + 1, 16) + like->ld % 16;
    x.format = format;
    const Index elements = advanced(0, x.ld, x.lines());
    const Index bytes = advanced(0, advanced(0, elements, count()), format.bytes());
    if (bytes > target_.facts().max_buffer_bytes) {
      fail<DeviceError>({"an operand needs more than the device's largest buffer, of ",
                         target_.facts().max_buffer_bytes, " bytes"});
    }
    if (count() > 1) x.members = {true, count(), elements, count()};
    return x;
  }

  cl::Buffer upload(Operand& x, const Tiling& tiling) const {
    std::string bytes = tiling.spread(x, count());
    cl::Buffer buffer =
        make_buffer(target_.context(), CL_MEM_COPY_HOST_PTR, bytes.size(), bytes.data());
    x.buffer = buffer();
    return buffer;
  }

  Tiling first_c() const {
    return {c_.format, P::period_m, P::period_n,
            [&](Index i, Index j) { return pattern_.c(i, j); }};
  }

  Tiling result() const {
    if (routine() == Tunable::omatcopy)
      return {c_.format, P::period_m, P::period_k,
              [&](Index i, Index j) { return pattern_.a(i, j); }};
    return {c_.format, P::period_m, P::period_n, [&](Index i, Index j) {
              return pattern_.product(i, j, a_.cols) + (adds_ ? pattern_.c(i, j) : 0);
            }};
  }

  static const GemmProblem& checked_product(const GemmProblem& problem) { return problem; }
  static const GemmProblem& checked_product(const GeneralProblem& problem) {
    return problem.product;
  }

  static VectorOperand as_vector(const Operand& x) { return {x.buffer, x.format, x.rows * x.cols}; }
  static MatrixOperand as_matrix(const Operand& x) { return {{x}, x.buffer, x.format}; }

  /// Calls `visitor` with a null pointer to the routine's plan, and its problem.
  template <class Visitor>
  void visit(Visitor visitor) const {
    const Arithmetic& x = call_.kind.precision;
    const double beta = adds_ ? 1 : 0;
    const auto [a, b, c] = std::array{as_vector(a_), as_vector(b_), as_vector(c_)};
    const GemmProblem product{
        1, a_, b_, beta, c_, x.products, has_matrix_instructions(x) ? &units_entry : nullptr};
    switch (routine()) {
      case Tunable::gemm:
        if (count() == 1) return visitor(no<GemmStep>, product);
        return visitor(no<GeneralPlan>, GeneralProblem{{product, {1}, {beta}}, a_, b_, c_});
      case Tunable::gemv:
        return visitor(no<ProductPlan>, ProductProblem{1, as_matrix(a_), b, beta, c});
      case Tunable::ger:
        return visitor(no<UpdatePlan>, UpdateProblem{1, a, b, as_matrix(c_)});
      case Tunable::axpy:
        return visitor(no<MapPlan>, MapProblem{axpy_operation, {a, c}}.with(pattern_.b(0, 0)));
      case Tunable::dot:
        return visitor(no<ReducePlan>, ReduceProblem{dot, a, b, c, 0, true});
      case Tunable::omatcopy:
        return visitor(no<CopyPlan>, CopyProblem{1, a_, c_});
    }
  }

  template <class Plan>
  static constexpr Plan* no = nullptr;

  Target target_;
  CallShape call_;
  ProductPattern pattern_;
  bool adds_ = false;
  Placed a_;
  Placed b_;
  Placed c_;
  std::array<cl::Buffer, 3> buffers_;
};

}  // namespace clgemm::detail
