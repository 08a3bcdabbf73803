#pragma once

#include <complex>
#include <memory>

#include "../../kernels/level3/copy.hpp"
#include "../../params/matrix_copy.hpp"
#include "../checks.hpp"
#include "../execute.hpp"
#include "../vectors.hpp"

namespace clgemm::detail {

/// The format in which it multiplies.
inline Format format_of(const CopyProblem& p) {
  return p.b.format.is_double() ? p.b.format : p.a.format.accumulator();
}

inline void check(const Handle& handle, CopyProblem& p) {
  auto& [alpha, a, b, scales, x] = p;
  const char* output = scales == Scales::nothing ? "B" : "C";
  handle.check_supports(format_of(p));
  check_operand("A", a, handle, Access::read);
  check_operand(output, b, handle, Access::write);
  check_vector("x", x, handle, Access::read);
  if (b.rows != a.rows || b.cols != a.cols)
    fail({output, " is ", b.rows, " x ", b.cols, " but A is ", a.rows, " x ", a.cols});
  if (scales != Scales::nothing) check_length("x", x, a, scales == Scales::rows ? a.rows : a.cols);
  if (!coincide(a, b)) check_apart(output, b, "A", a);
  check_apart(output, range_of(b), "x", x);
}

/// The same work with a column-major B that is not conjugated.
inline CopyProblem canonical(CopyProblem p) {
  if (p.b.conjugated) p.alpha = std::conj(p.alpha);
  p.a.conjugated = p.a.conjugated != p.b.conjugated;
  p.x.conjugated = p.x.conjugated != p.b.conjugated;
  p.b.conjugated = false;
  p.a.forget_unused_ld();
  p.b.forget_unused_ld();
  if (!p.b.row_major) return p;

  p.a = p.a.transposed();
  p.b = p.b.transposed();
  if (p.scales != Scales::nothing)
    p.scales = p.scales == Scales::rows ? Scales::columns : Scales::rows;
  return p;
}

class CopyPlan final : public Plan {
  using Params = params::MatrixCopy;

 public:
  CopyPlan(const Planner& planner, const CopyProblem& problem)
      : problem_(canonical(problem)),
        most_items_(planner.device().max_grid_items),
        widest_(widest_vector(planner.device())) {
    if (problem.b.empty()) return;
    const DeviceInfo& device = planner.device();
    const CallShape call{{Tunable::omatcopy, {problem.b.format, problem.b.format}, {transposes()}},
                         {problem_.b.rows, problem_.b.cols, 1, 1}};
    const bool is_plain = !problem.a.triangle && problem.a.format == problem.b.format;
    p_ = planner.given<Params>(call, is_plain).value_or(choose(device));
    Recipe recipe("matrix_copy", kernels::matrix_copy);
    recipe.define_fields(p_)
        .define("pitch", pitch(p_))
        .define("row_major", problem_.a.row_major)
        .define("mirrored", static_cast<bool>(problem_.a.triangle))
        .define("scales", problem_.scales)
        .define("vector_width", width(p_))
        .define_registers(registers_for_loads(device, p_.group_size, 64));
    VectorLoads{width(p_)}.define(recipe, device, problem.a.format, problem.b.format);
    kernel_ = planner.kernel(recipe, format_of(problem_), p_.group_size, local_bytes(p_));
  }

  ParamValues params() const override { return values_of(p_); }

  void launch(Chain& chain, const Scratch& scratch, bool is_last) const override {
    if (kernel_ == nullptr) return;
    const Chain::ScratchOnly scope(chain, problem_.b.is_reserved());
    const Operand a = scratch.located(problem_.a);
    const Operand b = scratch.located(problem_.b);
    const VectorOperand& x = problem_.x;
    CopyArgs args{a.offset, a.ld, b.offset,   b.ld,       b.rows,
                  b.cols,   0,    x.stride(), a.triangle, a.conjugated ? -1 : 1};
    const Index tiles = ceil_div(b.rows, p_.tile_m) * ceil_div(b.cols, p_.tile_n);
    chain.launch_row(*kernel_, tiles, p_.group_size, most_items_, args.first_tile,
                     {a.buffer,
                      b.buffer,
                      problem_.scales == Scales::nothing ? a.buffer : x.buffer,
                      Argument::of_struct(args),
                      {problem_.alpha, format_of(problem_)}},
                     is_last);
  }

 private:
  bool transposes() const { return problem_.a.row_major || problem_.a.triangle; }

  /// Only single elements pass between double and 16 bits, as that must not round twice.
  int widest_vector(const DeviceInfo& device) const {
    const auto& [alpha, a, b, scales, x] = problem_;
    const Format format = format_of(problem_);
    const bool skips_float = format.is_double() && (a.format.is_16_bit() || b.format.is_16_bit());
    const bool is_plain = !a.triangle && scales == Scales::nothing && format.parts == 1;
    return device.is_cpu && is_plain && !skips_float
               ? static_cast<int>(larger(4, natural_width(device, format)))
               : 1;
  }

  int width(const Params& p) const { return p.group_size == 1 ? widest_ : 1; }

  /// The padding spreads a row of the tile over the banks of local memory, or the sets of a cache.
  Index pitch(const Params& p) const { return p.tile_m + (transposes() ? width(p) : 0); }

  Index local_bytes(const Params& p) const {
    return pitch(p) * p.tile_n * format_of(problem_).accumulator_bytes();
  }

  /// Long columns where A and B have the same layout, and else a square, unless B is too thin.
  Params choose(const DeviceInfo& device) const {
    constexpr int elements = 4096;
    const Operand& b = problem_.b;
    int height = 64;
    if (b.rows <= 8) {
      height = 8;
    } else if (b.rows >= 256 && ((b.cols <= 8 && !problem_.a.triangle) || !transposes())) {
      height = 512;
    }
    Params p{height, elements / height, 1};
    // The tuner finds small tiles faster there.
    if (has_narrow_vectors(device) && b.rows >= 256 && !transposes())
      p = {b.format.is_16_bit() ? 256 : 64, 4, 1};
    Index most_bytes = Index{40} * 1024;
    // A CPU transposes long lines through its second cache.
    if (widest_ > 1 && transposes() && height == 64) {
      const int per_float = b.format.is_16_bit() ? 2 : 1;
      p = {256 * per_float, 128, 1};
      most_bytes *= Index{4} * per_float;
    }
    while (local_bytes(p) > smaller(device.local_bytes, most_bytes) && p.tile_n > 1)
      (p.tile_m > p.tile_n ? p.tile_m : p.tile_n) /= 2;
    p.group_size = natural_group(device, smaller(256, Index{p.tile_m} * p.tile_n));
    return p;
  }

  CopyProblem problem_;
  Index most_items_ = 0;
  int widest_ = 1;
  Params p_;
  Kernel* kernel_ = nullptr;
};

template <class = void>
std::unique_ptr<Plan> plan(const Planner& planner, const CopyProblem& problem) {
  return make_plan<CopyPlan>(planner, problem);
}

}  // namespace clgemm::detail
