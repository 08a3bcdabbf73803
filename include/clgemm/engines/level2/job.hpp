#pragma once

#include "../../kernels/stored.hpp"
#include "../../runtime/argument.hpp"
#include "../../runtime/vector_operand.hpp"
#include "../runs.hpp"
#include "matrix_operand.hpp"

namespace clgemm::detail {

/// What stands for a diagonal that the accessor leaves out. The kernels repeat these values.
enum class Diagonal : cl_long { none, unit, symmetric, hermitian };

/// The struct of the same name in kernels/stored.hpp.
struct Job {
  Stored a;
  Stride x, y;
  cl_long first = 0, count = 0, tiles = 0, extent = 1, slices = 0, gathers = 0;
  Diagonal diagonal = Diagonal::none;
};

/// Windows start at multiples of this many rows, which keeps every width of run aligned.
inline constexpr Index window_grain = 16;

/// Defines what the accessor needs, and all that comes before it.
inline Recipe& define_accessor(Recipe& recipe, const DeviceFacts& device, const Runs& runs,
                               const MatrixOperand& a, const Format& output) {
  // The margin is for sums of positions.
  recipe.define("wide_positions", larger(a.rows, a.cols) > Index{1} << 29)
      .define("packed", a.scheme == Scheme::packed);
  return runs.define(recipe, device, a.format, output);
}

inline void check_length(const char* name, const VectorOperand& x, const MatrixOperand& a,
                         Index length) {
  if (x.size != length) {
    fail({name, " has ", x.size, " elements but A is ", a.rows, " x ", a.cols, ": it needs ",
          length});
  }
}

}  // namespace clgemm::detail
