#pragma once

// The defines and arguments that all GEMM kernels share; see kernels/gemm/args.hpp.

#include "../../kernels/gemm/epilogue.hpp"
#include "../../runtime/argument.hpp"
#include "../../runtime/recipe.hpp"
#include "family.hpp"

namespace clgemm::detail {

/// The expression comes last in the source, as it renumbers the lines.
CLGEMM_DETAIL_RARE inline void define_epilogue(Recipe& recipe, const EpilogueForm& x,
                                               const char* expression, const NumberKinds& numbers) {
  recipe.define("has_addend", x.has_addend)
      .define("strided", x.is_strided)
      .define("swapped", x.is_swapped && expression != nullptr)
      .define("planes_addend", x.planes_addend)
      .define("scales", x.scales)
      .define("row_bias", x.row_bias)
      .define("col_bias", x.col_bias)
      .define("activation", x.activation)
      .define("has_expression", expression != nullptr);
  if (expression == nullptr) return;
  recipe.define("arg0", numbers[0])
      .define("arg1", numbers[1])
      .define("arg2", numbers[2])
      .define("arg3", numbers[3])
      .end_with(kernels::users_expression, expression);
}

/// Switches on what a kernel does beyond a plain product. It comes after all other defines.
CLGEMM_DETAIL_RARE inline void define_features(Recipe& recipe, const GemmShape& shape,
                                               const char* expression) {
  const GemmFeatures& features = shape.features;
  recipe.define("form_a", shape.a.form)
      .define("form_b", shape.b.form)
      .define("planes_c", shape.c.planes)
      .define("k_range", features.k_range)
      .define("batching", features.batching)
      .define("ragged", features.ragged)
      .define("masked", static_cast<bool>(shape.c.triangle))
      .define("zero_points", features.zero_points)
      .define("uint8_inputs", features.uint8_inputs)
      .define("epilogue", features.epilogue.is_present);
  if (features.has_zero_points()) recipe.add(kernels::zero_points);
  if (features.epilogue.is_present)
    define_epilogue(recipe.add(kernels::gemm_epilogue), features.epilogue, expression,
                    features.numbers);
}

/// The buffers and numbers of a call's batch, epilogue and convolution. The engine reaches them
/// only through this, so that a file with plain products alone does not compile them.
class FeatureArguments {
 public:
  /// The batch's lists, or null.
  virtual cl_mem table() const = 0;
  /// Completes the arguments of one launch.
  virtual void supply(GemmArgs& args, Arguments& arguments, const GemmProblem& pass) const = 0;

 protected:
  ~FeatureArguments() = default;
};

/// For a p x k operand.
CLGEMM_DETAIL_OUTLINED inline InputArgs input_args(const Operand& x) {
  return {x.start(), x.ld, x.batch.args(), x.plane_gaps()};
}

CLGEMM_DETAIL_OUTLINED inline OutputArgs output_args(const Operand& x) {
  return {x.start(), x.row_stride(), x.col_stride(), x.batch.args(), x.plane_gaps()};
}

CLGEMM_DETAIL_OUTLINED inline GemmArgs gemm_args(const GemmProblem& pass) {
  GemmArgs args{};
  args.a = input_args(pass.a);
  args.b = input_args(pass.b.transposed());
  args.c = output_args(pass.c);
  args.alpha_list = args.beta_list = -1;
  args.m = static_cast<cl_int>(pass.m());
  args.n = static_cast<cl_int>(pass.n());
  args.k = args.split_depth = static_cast<cl_int>(pass.k());
  args.a_sign = pass.a.conjugated ? -1 : 1;
  args.b_sign = pass.b.conjugated ? -1 : 1;
  args.batch_count = static_cast<cl_int>(pass.count());
  args.k_range_step = static_cast<cl_int>(pass.features.k_range_step);
  args.triangle = pass.a.triangle   ? pass.a.triangle
                  : pass.b.triangle ? pass.b.triangle
                                    : pass.c.triangle;
  return args;
}

/// For a main kernel.
inline GemmArgs gemm_args(const GemmProblem& pass, const Tile& tile) {
  GemmArgs args = gemm_args(pass);
  args.tiles =
      static_cast<cl_int>(count_tiles(pass.m(), pass.n(), pass.c.triangle, tile.m, tile.n));
  args.whole_tiles = args.tiles * args.batch_count;
  args.tile_m = static_cast<cl_int>(tile.m);
  args.stages = static_cast<cl_int>(tile.stages);
  return args;
}

/// The scheduler takes a ragged batch as one product, in which each end adds a line of tiles.
inline void number_ragged_tiles(GemmArgs& args, const GemmProblem& pass, const Tile& tile) {
  const Index line = pass.features.ragged == Dimension::rows ? ceil_div(pass.n(), tile.n)
                                                             : ceil_div(pass.m(), tile.m);
  args.whole_tiles = args.tiles += static_cast<cl_int>((pass.count() - 1) * line);
  args.batch_count = 1;
}

/// Adds the kernels' RESULT_PARAMETERS to their inputs, and completes `args`.
CLGEMM_DETAIL_OUTLINED inline Arguments with_result(Arguments arguments, const GemmProblem& pass,
                                                    GemmArgs& args) {
  arguments.add() = pass.c.buffer;
  arguments.add() = Argument::of_struct(args);
  arguments.add() = {pass.alpha, pass.format()};
  arguments.add() = {pass.beta, pass.format()};
  if (pass.arguments != nullptr) pass.arguments->supply(args, arguments, pass);
  return arguments;
}

}  // namespace clgemm::detail
