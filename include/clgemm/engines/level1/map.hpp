#pragma once

#include <array>
#include <cstddef>

#include "../../kernels/level1/map.hpp"
#include "../planning.hpp"
#include "sweep.hpp"

namespace clgemm::detail {

/// Sets of a map's vectors.
namespace vectors {
inline constexpr int none = 0, x = 1, y = 2, z = 4, xy = x | y, xyz = xy | z;
}

/// An element-wise statement; see kernels/level1/map.hpp.
struct MapOperation {
  const char* kernel;
  int reads;
  int writes;
  const char* statement;
  /// It computes nothing, so that one program serves both 16-bit formats and changes no bit.
  bool only_moves = false;
};

inline constexpr MapOperation axpy_operation{"map_axpy", vectors::xy, vectors::y,
                                             "y += scale_vector(a, x)"};

struct MapProblem {
  MapOperation operation;
  std::array<VectorOperand, 3> vectors;
  std::array<AnyScalar, 4> scalars{};
  int skipped = 0;    // inputs whose factor is zero, and which must not be read
  bool idle = false;  // the operands are checked, and nothing is written
  Repetition repetition{};

  MapProblem& with(AnyScalar a, AnyScalar b = 0, AnyScalar c = 0, AnyScalar d = 0) {
    scalars = {a, b, c, d};
    return *this;
  }

  MapProblem& skipping(int inputs, bool condition) {
    if (condition) skipped |= inputs;
    return *this;
  }

  MapProblem& unless(bool condition) {
    idle = condition;
    return *this;
  }

  static constexpr bool has(int set, std::size_t vector) { return (set >> vector & 1) != 0; }

  void check(const Target& target) {
    constexpr std::array<const char*, 3> names = {"x", "y", "z"};
    target.check_supports(vectors[0].format);
    for (std::size_t v = 0; has(operation.reads | operation.writes, v); ++v) {
      const bool written = has(operation.writes, v);
      const Access writing =
          has(operation.reads & ~skipped, v) ? Access::read_write : Access::write;
      check_vector(names[v], vectors[v], target, written ? writing : Access::read);
      check_same_size(names[0], vectors[0], names[v], vectors[v]);
      for (std::size_t other = 0; other < v; ++other) {
        if ((written || has(operation.writes, other)) && !coincide(vectors[v], vectors[other])) {
          check_apart(names[v], footprint_of(vectors[v]), names[other], vectors[other]);
        }
      }
    }
  }
};

class MapPlan {
 public:
  using Problem = MapProblem;
  using Params = params::Level1;

  MapPlan(Planning& planning, const MapProblem& problem, const Params* custom)
      : problem_(problem),
        sweeper_(planning, Tunable::axpy, {&vector(0), &vector(1), &vector(2)}, custom,
                 natural_runs(planning.device, problem), problem.repetition) {
    const Repetition& repetition = problem.repetition;
    if (problem.idle || vector(0).size == 0 || repetition.count == 0) return;
    const MapOperation& operation = problem.operation;
    const Format format = operation.only_moves && vector(0).format.is_16_bit()
                              ? format_of<bfloat16>()
                              : vector(0).format;
    Recipe recipe(operation.kernel, kernels::map);
    sweeper_.define(recipe, planning.device, format, format)
        .define("used", operation.reads | operation.writes)
        .define("reads", operation.reads)
        .define("writes", operation.writes)
        .define_expression(operation.statement);
    if (repetition.is_batch) repetition.define(recipe.define("span", sweeper_.span()));
    kernel_ = planning.kernel(recipe, format, sweeper_.group_items());
    const DeviceFacts& device = planning.device;
    const Index most_chunks = device.max_grid_items / sweeper_.group_items();
    chunk_ = round_up(larger(device.is_cpu ? cpu_chunk(device, vector(0)) : 1,
                             ceil_div(vector(0).size, most_chunks)),
                      sweeper_.round());
    chunks_ = ceil_div(vector(0).size, chunk_);
  }

  const Params& params() const { return sweeper_.params(); }
  static Index scratch_bytes() { return 0; }
  Index items_per_member() const { return chunks_ * sweeper_.span(); }

  void launch(Chain& chain, cl_mem /*scratch*/, const BatchPass& members = {}) const {
    if (kernel_ == nullptr) return;
    const MapArgs job{
        {{vector(0).stride(), vector(1).stride(), vector(2).stride()}, vector(0).size, chunk_},
        problem_.skipped,
        chunks_};
    Arguments arguments = {vector(0).buffer, vector(1).buffer, vector(2).buffer,
                           Argument::of_struct(job)};
    for (const AnyScalar& scalar : problem_.scalars) arguments.add() = {scalar, vector(0).format};
    members.add_to(arguments);
    chain.launch(*kernel_, sweeper_.grid(chunks_ * members.count()), arguments, members.is_last);
  }

 private:
  /// In a batch, a GPU's item should move enough to make up for finding its member.
  static int natural_runs(const DeviceFacts& device, const MapProblem& problem) {
    if (device.is_cpu) return 4;
    return problem.repetition.is_batch ? 2 : 1;
  }

  const VectorOperand& vector(std::size_t index) const { return problem_.vectors[index]; }

  const MapProblem& problem_;
  Sweeper sweeper_;
  Kernel* kernel_ = nullptr;
  Index chunk_ = 1;
  Index chunks_ = 0;
};

}  // namespace clgemm::detail
