#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>

#include "../../core/activation.hpp"
#include "../../runtime/factors.hpp"
#include "../../runtime/images_operand.hpp"
#include "../../runtime/placed_operand.hpp"
#include "../../runtime/vector_operand.hpp"
#include "../gemm/sizes.hpp"

namespace clgemm::detail {

/// An epilogue without its types, as the engine takes it. It owns no buffer, nor its expression.
struct EpilogueSteps {
  enum Slot { row_scale, col_scale, row_bias, col_bias };

  std::array<std::optional<VectorOperand>, 4> vectors{};
  std::optional<Placed> addend{};
  std::optional<ImagesOperand> addend_images{};
  ActivationValues activation{};
  const char* expression = nullptr;

  bool has_scale() const { return vectors[row_scale] || vectors[col_scale]; }

  /// Checks all but the addend, for an output of that size whose rows and columns have those names.
  void check(const Target& target, const GemmProblem& product, const Occupancy& output,
             const char* rows_are = "rows", const char* cols_are = "columns") {
    constexpr std::array<const char*, 4> names = {"the scale by row", "the scale by column",
                                                  "the bias by row", "the bias by column"};
    for (std::size_t slot = 0; slot < vectors.size(); ++slot) {
      std::optional<VectorOperand>& x = vectors[slot];
      if (!x) continue;
      check_vector(names[slot], *x, target, Access::read);
      const Index length = slot % 2 == 0 ? product.m() : product.n();
      if (x->size != length) {
        fail({names[slot], " has ", x->size, " elements but ", output.name, " has ", length, " ",
              slot % 2 == 0 ? rows_are : cols_are});
      }
      check_apart(output, {names[slot], {footprint_of(*x)}});
    }
    if (activation.kind == ActivationKind::clamp && !(activation.low <= activation.high))
      fail({"clamp needs a low bound that is at most its high one"});
    if (product.format().is_integer()) check_integers(product);
  }

  /// The expression is built alone first, so that its errors come without the rest of a kernel.
  void try_expression(const Target& target, const GemmProblem& product) const {
    if (expression == nullptr) return;
    Recipe recipe("expression_trial", kernels::expression_trial);
    EpilogueForm bare;
    bare.scales = has_scale() ? Dimension::rows : Dimension::none;
    bare.expression = expression;
    bare.define(recipe.define_formats(product.format().sum(), product.c.format));
    try {
      target.kernel(recipe);
    } catch (const BuildError& error) {
      const std::string message = error.what();
      throw BuildError(text({"the epilogue's expression \"", expression,
                             "\" does not compile:", message.substr(message.find('\n'))}),
                       error.status());
    }
  }

  EpilogueForm form() const {
    EpilogueForm x;
    x.has_addend = addend.has_value();
    if (addend) x.planes_addend = dimension_of_planes(*addend);
    x.scales = static_cast<Dimension>((vectors[row_scale] ? 1 : 0) | (vectors[col_scale] ? 2 : 0));
    x.row_bias = storage_of(vectors[row_bias]);
    x.col_bias = storage_of(vectors[col_bias]);
    x.activation = activation.kind;
    x.expression = expression;
    if (expression != nullptr) x.expression_hash = digest_of(expression);
    x.is_present = addend || activation.kind != ActivationKind::none || expression != nullptr;
    for (const auto& vector : vectors) {
      x.is_present = x.is_present || vector;
      x.is_strided = x.is_strided || (vector && vector->stride().step != 1);
    }
    return x;
  }

  /// For a launch on that block of C. Adds the kernels' EPILOGUE_PARAMETERS.
  EpilogueArgs supply(Arguments& arguments, const GemmProblem& pass) const {
    const Operand& c = pass.c;
    const bool is_swapped = pass.extras.epilogue.is_swapped;
    EpilogueArgs places{};
    arguments.add() = addend ? addend->buffer : nullptr;
    if (addend) {
      Operand own = (is_swapped ? addend->transposed() : Operand(*addend))
                        .block(c.first_row, c.first_col, c.rows, c.cols);
      own.members.first = c.members.first;
      places.addend = output_args(own);
    }
    std::size_t slot = 0;
    for (auto* line : {&places.row_scale, &places.col_scale, &places.row_bias, &places.col_bias}) {
      const std::optional<VectorOperand>& x = vectors[is_swapped ? slot ^ 1U : slot];
      arguments.add() = x ? x->buffer : nullptr;
      const Stride stride = x ? x->stride() : Stride{};
      *line = {stride.first + (slot++ % 2 == 0 ? c.first_row : c.first_col) * stride.step,
               stride.step};
    }
    places.first_row = c.first_row;
    places.first_col = c.first_col;
    places.low = bits_of(activation.low, pass.format());
    places.high = bits_of(activation.high, pass.format());
    return places;
  }

 private:
  static int storage_of(const std::optional<VectorOperand>& x) {
    return x ? static_cast<int>(x->format.storage) : EpilogueForm::no_bias;
  }

  cl_ulong bits_of(double bound, const Format& format) const {
    if (format.is_integer() && !has_scale())
      return static_cast<cl_uint>(
          static_cast<cl_int>(std::fmin(std::fmax(bound, -0x1p31), 0x1p31 - 1)));
    cl_ulong wide = 0;
    cl_uint narrow = 0;
    const auto single = static_cast<float>(bound);
    std::memcpy(&wide, &bound, sizeof wide);
    std::memcpy(&narrow, &single, sizeof narrow);
    return format.is_double() ? wide : narrow;
  }

  void check_integers(const GemmProblem& product) const {
    check_scalars(product.format(), product.alpha, product.beta);
    if (product.c.format.storage != Storage::int32 && !addend && !addend_images &&
        product.beta != 0.0) {
      fail({"the output holds ", product.c.format.name(),
            " rather than int32, so it needs an addend or a beta of 0"});
    }
    if (has_scale()) return;
    if (activation.kind != ActivationKind::none && activation.kind != ActivationKind::relu &&
        activation.kind != ActivationKind::clamp)
      fail({"without a scale the values are integers, so the activation must be relu or clamp"});
    // A bound that no int32 reaches changes nothing.
    if (!is_int32(std::fmax(activation.low, -0x1p31)) ||
        !is_int32(std::fmin(activation.high, 0x1p31 - 1)))
      fail({"without a scale the values are int32, so clamp's bounds must be too"});
    for (const Slot slot : {row_bias, col_bias}) {
      const std::optional<VectorOperand>& bias = vectors[slot];
      if (bias && !bias->format.is_integer())
        fail({"without a scale the values are integers, so a bias must hold int32"});
    }
  }
};

}  // namespace clgemm::detail
