#pragma once

// Checks the zero points of int8 products, and gives them to the kernels; see
// kernels/gemm/zero_points.hpp.

#include <cstddef>
#include <cstdint>
#include <optional>

#include "args.hpp"

namespace clgemm::detail {

inline void check_zero_point(const char* name, const std::optional<Index>& x, const char* owner,
                             const Format& format) {
  if (!x) return;
  if (format.bytes() > 1)
    fail({name, " needs int8 or uint8, but ", owner, " holds ", format.name()});
  const Index least = format.storage == Storage::uint8 ? 0 : -128;
  if (*x < least || *x > least + 255) {
    fail({name, " is ", *x, ", but must be from ", least, " to ", least + 255, " for ", owner,
          " in ", format.name()});
  }
}

/// Each must suit its operand's type. A and B have those names.
inline void check_zero_points(const EpilogueSteps& steps, const GemmProblem& p, const char* a,
                              const char* b) {
  for (const std::size_t side : {0U, 1U}) {
    const char* const name = side == 0 ? "the zero point by row" : "the zero point by column";
    const char* const owner = side == 0 ? a : b;
    const Format& format = side == 0 ? p.a.format : p.b.format;
    check_zero_point(name, steps.zero_points[side], owner, format);
    const auto& vector = steps.vectors[EpilogueSteps::row_zero_point + side];
    if (vector && vector->format != format) {
      fail({name, " holds ", vector->format.name(), ", but must hold ", format.name(), " like ",
            owner});
    }
  }
  check_zero_point("the output's zero point", steps.output_zero_point, "the output", p.c.format);
}

/// Kernels that only move bytes, or know which operand is unsigned, take uint8 as int8.
inline Format as_signed(const Format& x) {
  return x.storage == Storage::uint8 ? format_of<std::int8_t>() : x;
}

inline void add_zero_points(GemmProblem& p, const EpilogueSteps& steps) {
  const bool a = p.a.format.storage == Storage::uint8;
  const bool b = p.b.format.storage == Storage::uint8;
  const auto has = [&](std::size_t side) {
    return steps.zero_points[side].value_or(0) != 0 ||
           steps.vectors[EpilogueSteps::row_zero_point + side];
  };
  p.features.uint8_inputs = dimension_of(a, b);
  p.features.zero_points = dimension_of(a || has(0), b || has(1));
  for (Operand* x : {&p.a, &p.b}) x->format = as_signed(x->format);
}

/// For a launch that starts at that row and column of the whole. Adds the kernels'
/// ZERO_POINT_PARAMETERS.
inline void supply_zero_points(GemmArgs& args, Arguments& arguments, const EpilogueSteps& steps,
                               const Region& launch, bool is_swapped) {
  for (const bool is_a : {true, false}) {
    const std::size_t side = is_a == is_swapped ? 1 : 0;
    const auto& vector = steps.vectors[EpilogueSteps::row_zero_point + side];
    arguments.add() = vector ? vector->buffer : nullptr;
    const Stride stride = vector ? vector->stride() : Stride{};
    const Index shared = steps.zero_points[side].value_or(0);
    (is_a ? args.a_zero_points : args.b_zero_points) =
        ZeroPointArgs{{stride.first + (is_a ? launch.row : launch.col) * stride.step, stride.step},
                      static_cast<cl_int>(shared < 128 ? shared : shared - 256),
                      vector ? 1 : 0};
  }
}

}  // namespace clgemm::detail
