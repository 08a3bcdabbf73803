#pragma once

#include <complex>

#include "../../kernels/level3/copy.hpp"
#include "../../params/matrix_copy.hpp"
#include "../../runtime/vector_operand.hpp"
#include "../natural.hpp"
#include "../planning.hpp"
#include "../runs.hpp"

namespace clgemm::detail {

/// B = alpha * A, or with an x, B = diag(x) * A or A * diag(x). A triangle of A is mirrored.
struct CopyProblem {
  AnyScalar alpha;
  Operand a;
  Operand b;
  Scales scales = Scales::nothing;
  VectorOperand x{};

  /// The format in which it multiplies.
  Format format() const { return b.format.is_double() ? b.format : a.format.sum(); }

  void check(const Target& target) {
    const char* output = scales == Scales::nothing ? "B" : "C";
    target.check_supports(format());
    target.check("A", a, Access::read);
    target.check(output, b, Access::write);
    check_vector("x", x, target, Access::read);
    if (b.rows != a.rows || b.cols != a.cols) {
      fail({output, " is ", b.rows, " x ", b.cols, " but A is ", a.rows, " x ", a.cols});
    }
    const Index length = scales == Scales::rows ? a.rows : a.cols;
    if (scales != Scales::nothing) check_length("x", x, a, length);
    if (!coincide(a, b)) check_apart(output, b, "A", a);
    check_apart(output, footprint_of(b), "x", x);
  }

  /// The same work with a column-major B that is not conjugated.
  CopyProblem folded() const {
    CopyProblem p = *this;
    if (b.conjugated) p.alpha = std::conj(alpha);
    p.a.conjugated = a.conjugated != b.conjugated;
    p.x.conjugated = x.conjugated != b.conjugated;
    p.b.conjugated = false;
    p.a.forget_unused_ld();
    p.b.forget_unused_ld();
    if (!b.row_major) return p;
    p.a = p.a.transposed();
    p.b = p.b.transposed();
    if (scales != Scales::nothing)
      p.scales = scales == Scales::rows ? Scales::columns : Scales::rows;
    return p;
  }
};

class CopyPlan {
 public:
  using Problem = CopyProblem;
  using Params = params::MatrixCopy;

  CopyPlan() = default;

  CopyPlan(Planning& planning, const CopyProblem& problem, const Params* custom)
      : problem_(problem.folded()), most_items_(planning.device.max_grid_items) {
    if (problem.b.empty()) return;
    const DeviceFacts& device = planning.device;
    const CallShape call{{Tunable::omatcopy, {problem.b.format, problem.b.format}, {transposes()}},
                         {problem_.b.rows, problem_.b.cols, 1, 1}};
    const bool is_plain =
        !problem.a.triangle && problem.a.format.storage == problem.b.format.storage;
    p_ = planning.given(custom, call, is_plain).value_or(choose(device));
    Recipe recipe("matrix_copy", kernels::matrix_copy);
    recipe.define_fields(p_)
        .define("pitch", pitch(p_))
        .define("row_major", problem_.a.row_major)
        .define("mirrored", static_cast<bool>(problem_.a.triangle))
        .define("scales", problem_.scales)
        .define("vector_width", 1)
        .define_registers(registers_for_loads(device, p_.group_size, 64));
    Runs{}.define(recipe, device, problem.a.format, problem.b.format);
    kernel_ = planning.kernel(recipe, problem_.format(), p_.group_size, local_bytes(p_));
  }

  const Params& params() const { return p_; }
  static Index scratch_bytes() { return 0; }

  void launch(Chain& chain, cl_mem /*scratch*/) const { enqueue(chain, problem_, true); }

  /// For any problem with the formats and orders of the planned one.
  void launch(Chain& chain, const CopyProblem& problem, bool is_last) const {
    enqueue(chain, problem.folded(), is_last);
  }

 private:
  void enqueue(Chain& chain, const CopyProblem& folded, bool is_last) const {
    if (kernel_ == nullptr) return;
    const auto& [alpha, a, b, scales, x] = folded;
    CopyArgs job{a.offset, a.ld, b.offset,   b.ld,       b.rows,
                 b.cols,   0,    x.stride(), a.triangle, a.conjugated ? -1 : 1};
    const Index tiles = ceil_div(b.rows, p_.tile_m) * ceil_div(b.cols, p_.tile_n);
    chain.launch_row(*kernel_, tiles, p_.group_size, most_items_, job.first_tile,
                     {a.buffer,
                      b.buffer,
                      scales == Scales::nothing ? a.buffer : x.buffer,
                      Argument::of_struct(job),
                      {alpha, folded.format()}},
                     is_last);
  }

  bool transposes() const { return problem_.a.row_major || problem_.a.triangle; }

  /// An odd pitch spreads a row of the tile over the banks of local memory.
  Index pitch(const Params& p) const { return p.tile_m + (transposes() ? 1 : 0); }

  Index local_bytes(const Params& p) const {
    return pitch(p) * p.tile_n * problem_.format().sum_bytes();
  }

  /// Long runs where both sides lie the same way, and else a square, unless B is too thin.
  Params choose(const DeviceFacts& device) const {
    constexpr int elements = 4096;
    const Operand& b = problem_.b;
    int height = 64;
    if (b.rows <= 8) {
      height = 8;
    } else if (b.rows >= 256 && (b.cols <= 8 || !transposes())) {
      height = 512;
    }
    Params p{height, elements / height, 1};
    // The tuner finds small tiles faster there.
    if (has_narrow_vectors(device) && b.rows >= 256 && !transposes())
      p = {b.format.is_16_bit() ? 256 : 64, 4, 1};
    while (local_bytes(p) > smaller(device.local_bytes, Index{40} * 1024) && p.tile_n > 1)
      (p.tile_m > p.tile_n ? p.tile_m : p.tile_n) /= 2;
    p.group_size = natural_group(device, smaller(256, Index{p.tile_m} * p.tile_n));
    return p;
  }

  CopyProblem problem_{};
  Index most_items_ = 0;
  Params p_;
  Kernel* kernel_ = nullptr;
};

}  // namespace clgemm::detail
