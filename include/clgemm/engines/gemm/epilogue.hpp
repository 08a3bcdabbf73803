#pragma once

// Checks an epilogue, and gives it to the kernels; see kernels/gemm/epilogue.hpp.

#include <array>
#include <cmath>
#include <cstddef>
#include <cstring>
#include <optional>
#include <string>

#include "../planner.hpp"
#include "zero_points.hpp"

namespace clgemm::detail {

inline void check_integer_epilogue(const EpilogueSteps& steps, const GemmProblem& product) {
  check_scalars(product.format(), product.alpha, product.beta);
  if (product.c.format.storage != Storage::int32 && !steps.addend && !steps.addend_images &&
      product.beta != 0.0) {
    fail({"the output holds ", product.c.format.name(),
          " rather than int32, so it needs an addend or a beta of 0"});
  }
  if (steps.has_scale()) return;
  if (steps.activation.kind != ActivationKind::none &&
      steps.activation.kind != ActivationKind::relu &&
      steps.activation.kind != ActivationKind::clamp)
    fail({"without a scale the values are integers, so the activation must be relu or clamp"});
  // A bound that no int32 reaches changes nothing.
  if (!is_int32(std::fmax(steps.activation.low, -0x1p31)) ||
      !is_int32(std::fmin(steps.activation.high, 0x1p31 - 1)))
    fail({"without a scale the values are int32, so clamp's bounds must be too"});
  for (const auto slot : {EpilogueSteps::row_bias, EpilogueSteps::col_bias}) {
    const std::optional<VectorOperand>& bias = steps.vectors[slot];
    if (bias && !bias->format.is_integer())
      fail({"without a scale the values are integers, so a bias must hold int32"});
  }
}

/// What errors call the parts of a product.
struct ProductNames {
  const char* a = "A";
  const char* b = "B";
  const char* rows = "rows";
  const char* cols = "columns";
};

/// Checks all but the addend, for an output of the product's size.
inline void check_epilogue(const Handle& handle, EpilogueSteps& steps, const GemmProblem& product,
                           const BatchRanges& output, const ProductNames& parts = {}) {
  constexpr std::array<const char*, EpilogueSteps::slots> names = {
      "the scale by row",   "the scale by column",   "the bias by row",
      "the bias by column", "the zero point by row", "the zero point by column"};
  for (std::size_t slot = 0; slot < steps.vectors.size(); ++slot) {
    std::optional<VectorOperand>& x = steps.vectors[slot];
    if (!x) continue;
    check_vector(names[slot], *x, handle, Access::read);
    const Index length = slot % 2 == 0 ? product.m() : product.n();
    if (x->size != length) {
      fail({names[slot], " has ", x->size, " elements but ", output.name, " has ", length, " ",
            slot % 2 == 0 ? parts.rows : parts.cols});
    }
    check_apart(output, {names[slot], {range_of(*x)}});
  }
  if (steps.activation.kind == ActivationKind::clamp &&
      !(steps.activation.low <= steps.activation.high))
    fail({"clamp needs a low bound that is at most its high one"});
  if (!product.format().is_integer()) return;
  check_integer_epilogue(steps, product);
  check_zero_points(steps, product, parts.a, parts.b);
}

inline EpilogueForm form_of(const EpilogueSteps& steps) {
  const auto storage_of = [](const std::optional<VectorOperand>& x) {
    return x ? static_cast<int>(x->format.storage) : EpilogueForm::no_bias;
  };
  EpilogueForm form;
  form.has_addend = steps.addend.has_value();
  if (steps.addend) form.planes_addend = dimension_of_planes(*steps.addend);
  form.scales = dimension_of(steps.vectors[EpilogueSteps::row_scale].has_value(),
                             steps.vectors[EpilogueSteps::col_scale].has_value());
  form.row_bias = storage_of(steps.vectors[EpilogueSteps::row_bias]);
  form.col_bias = storage_of(steps.vectors[EpilogueSteps::col_bias]);
  form.activation = steps.activation.kind;
  if (steps.expression != nullptr) form.expression_digest = digest_of(steps.expression);
  form.is_present =
      steps.addend || steps.activation.kind != ActivationKind::none || steps.expression != nullptr;
  for (std::size_t slot = 0; slot < EpilogueSteps::row_zero_point; ++slot) {
    const std::optional<VectorOperand>& vector = steps.vectors[slot];
    form.is_present = form.is_present || vector;
    form.is_strided = form.is_strided || (vector && vector->stride().step != 1);
  }
  return form;
}

inline NumberKinds kinds_of(const EpilogueSteps& steps) {
  const auto& [a, b, c, d] = steps.numbers;
  return {a.kind, b.kind, c.kind, d.kind};
}

inline Built compile_expression(cl_context context, cl_device_id device, const Recipe& recipe) {
  try {
    return compile_source(context, device, recipe);
  } catch (const BuildError& error) {
    const std::string message = error.what();
    throw BuildError(text({"the epilogue's expression \"", recipe.expression(),
                           "\" does not compile:", message.substr(message.find('\n'))}),
                     error.status());
  }
}

/// The expression is built alone first, so that its errors come without the rest of a kernel.
inline void request_expression_check(const Planner& planner, const EpilogueSteps& steps,
                                     const GemmProblem& product) {
  Recipe recipe("expression_trial", kernels::expression_trial);
  EpilogueForm bare;
  bare.scales = steps.has_scale() ? Dimension::rows : Dimension::none;
  define_epilogue(recipe.define_formats(product.format().accumulator(), product.c.format), bare,
                  steps.expression, kinds_of(steps));
  planner.kernel({recipe, 1, {build_from_source.name, compile_expression}, {}, true});
}

/// As the kernel's `floating` type.
inline cl_ulong bits_of(double x, const Format& format) {
  cl_ulong wide = 0;
  cl_uint narrow = 0;
  const auto single = static_cast<float>(x);
  std::memcpy(&wide, &x, sizeof wide);
  std::memcpy(&narrow, &single, sizeof narrow);
  return format.is_double() ? wide : narrow;
}

/// One of the activation's numbers, as the kernel's `number` type.
inline cl_ulong bits_of(double bound, const EpilogueSteps& steps, const Format& format) {
  if (!format.is_integer() || steps.has_scale()) return bits_of(bound, format);
  return static_cast<cl_uint>(
      static_cast<cl_int>(std::fmin(std::fmax(bound, -0x1p31), 0x1p31 - 1)));
}

/// For a launch on that block of the whole output. Adds the kernels' EPILOGUE_PARAMETERS.
inline EpilogueArgs epilogue_args(const EpilogueSteps& steps, Arguments& arguments,
                                  const GemmProblem& pass, const Region& launch) {
  const Operand& c = pass.c;
  const bool is_swapped = pass.features.epilogue.is_swapped;
  EpilogueArgs args{};
  arguments.add() = steps.addend ? steps.addend->buffer : nullptr;
  if (steps.addend) {
    Operand addend = (is_swapped ? steps.addend->transposed() : *steps.addend)
                         .block(c.first_row, c.first_col, c.rows, c.cols);
    addend.batch.first = c.batch.first;
    args.addend = output_args(addend);
  }
  std::size_t slot = 0;
  for (auto* line : {&args.row_scale, &args.col_scale, &args.row_bias, &args.col_bias}) {
    const std::optional<VectorOperand>& x = steps.vectors[is_swapped ? slot ^ 1U : slot];
    arguments.add() = x ? x->buffer : nullptr;
    const Stride stride = x ? x->stride() : Stride{};
    *line = {stride.first + (slot++ % 2 == 0 ? launch.row : launch.col) * stride.step, stride.step};
  }
  args.first_row = launch.row;
  args.first_col = launch.col;
  args.zero_point = static_cast<cl_int>(steps.output_zero_point.value_or(0));
  args.low = bits_of(steps.activation.low, steps, pass.format());
  args.high = bits_of(steps.activation.high, steps, pass.format());
  const EpilogueSteps::Number* number = steps.numbers.data();
  for (cl_ulong* bits : {&args.arg0, &args.arg1, &args.arg2, &args.arg3}) {
    *bits = number->kind == NumberKind::floating ? bits_of(number->floating, pass.format())
                                                 : static_cast<cl_ulong>(number->integer);
    ++number;
  }
  return args;
}

}  // namespace clgemm::detail
