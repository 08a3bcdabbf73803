#pragma once

#include <array>
#include <cstdint>

#include "../../core/activation.hpp"
#include "../../core/outlined.hpp"
#include "../../kernels/gemm/epilogue.hpp"
#include "../../runtime/operand.hpp"
#include "../../runtime/recipe.hpp"

namespace clgemm::detail {

inline Dimension transposed_dimension(Dimension x) {
  return x == Dimension::rows ? Dimension::cols : x == Dimension::cols ? Dimension::rows : x;
}

inline Dimension dimension_of_planes(const Operand& x) {
  if (!x.planes) return Dimension::none;
  return x.planes.of_lines == x.row_major ? Dimension::rows : Dimension::cols;
}

/// All of an epilogue that a program depends on.
struct EpilogueForm {
  static constexpr int no_bias = -1;

  bool is_present = false;
  bool has_addend = false;
  bool is_strided = false;  // any of its vectors
  bool is_swapped = false;  // the kernel's rows are the user's columns
  Dimension planes_addend = Dimension::none;
  Dimension scales = Dimension::none;
  int row_bias = no_bias;  // or a Storage
  int col_bias = no_bias;
  ActivationKind activation = ActivationKind::none;
  std::uint64_t expression_hash = 0;
  const char* expression = nullptr;  // valid only while the call lasts

  EpilogueForm transposed() const {
    EpilogueForm x = *this;
    x.is_swapped = !is_swapped;
    x.planes_addend = transposed_dimension(planes_addend);
    x.scales = transposed_dimension(scales);
    x.row_bias = col_bias;
    x.col_bias = row_bias;
    return x;
  }

  /// Calls `visitor(name, value)` for each define, whose values differ in their lowest 4 bits.
  template <class Visitor>
  void visit(Visitor visitor) const {
    visitor("has_addend", int{has_addend});
    visitor("strided", int{is_strided});
    visitor("swapped", int{is_swapped && expression != nullptr});
    visitor("planes_addend", static_cast<int>(planes_addend));
    visitor("scales", static_cast<int>(scales));
    visitor("row_bias", row_bias);
    visitor("col_bias", col_bias);
    visitor("activation", static_cast<int>(activation));
    visitor("has_expression", int{expression != nullptr});
  }

  CLGEMM_DETAIL_OUTLINED void define(Recipe& recipe) const {
    visit([&](const char* name, int value) { recipe.define(name, value); });
    if (expression != nullptr) recipe.end_with(kernels::users_expression, expression);
  }
};

/// What one GEMM kernel does beyond a plain product.
struct GemmHooks {
  Form a = Form::stored;
  Form b = Form::stored;
  Dimension planes_c = Dimension::none;
  Dimension stairs = Dimension::none;
  Batching batching = Batching::none;
  bool is_masked = false;
  EpilogueForm epilogue{};

  /// Copies of the factors are plain, and so are sums on their way to scratch.
  GemmHooks of_main_loop(bool copies_a, bool copies_b, bool into_scratch) const {
    GemmHooks x = *this;
    if (copies_a) x.a = Form::stored;
    if (copies_b) x.b = Form::stored;
    if (into_scratch) x.planes_c = Dimension::none;
    if (into_scratch) x.epilogue = {};
    return x;
  }

  template <class Visitor>
  void visit(Visitor visitor) const {
    visitor("form_a", static_cast<int>(a));
    visitor("form_b", static_cast<int>(b));
    visitor("planes_c", static_cast<int>(planes_c));
    visitor("k_range", static_cast<int>(stairs));
    visitor("batching", static_cast<int>(batching));
    visitor("masked", int{is_masked});
    visitor("epilogue", int{epilogue.is_present});
  }

  /// The start of a GEMM program's recipe.
  CLGEMM_DETAIL_OUTLINED Recipe recipe(const char* kernel, const Source& main) const {
    Recipe recipe(kernel, main);
    if (epilogue.is_present) recipe.add(kernels::gemm_epilogue);
    return recipe;
  }

  /// Its end.
  CLGEMM_DETAIL_OUTLINED Recipe& define(Recipe& recipe, const Format& input,
                                        const Format& output) const {
    recipe.define_formats(input, output);
    visit([&](const char* name, int value) { recipe.define(name, value); });
    if (epilogue.is_present) epilogue.define(recipe);
    return recipe;
  }
};

/// A digit for each of up to 16 defines. Those of the hooks and of the epilogue, and the
/// expression's hash, tell all programs apart.
template <class Defines>
Index signature_of(const Defines& defines) {
  std::uint64_t digits = 0;
  defines.visit([&](const char* /*name*/, int value) {
    digits = digits << 4 | static_cast<std::uint64_t>(value & 15);
  });
  return static_cast<Index>(digits);
}

}  // namespace clgemm::detail
