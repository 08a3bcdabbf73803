// The packed layout, as it is left in the caller's scratch by a product that packs one operand.

#include "../support/catch.hpp"
#include "../support/product.hpp"

using clgemm::Index;

namespace {

/// p is A's row or B's column.
struct Layout {
  bool is_a;
  int block_p;
  int block_k;
  int panels;
  bool interleave;
  bool transpose;
};

using Numbers = std::vector<float>;

/// Packs an operand whose element (p, k) is `first + 10 * p + k`, and returns `count` numbers.
Numbers packed(const Layout& layout, int extent, int depth, int first, std::size_t count) {
  clgemm::params::GemmReshaped p = clgemm::params::GemmMinimal();
  p.block_m = p.block_n = layout.block_p;
  p.block_k = layout.block_k;
  p.panels_a = p.panels_b = layout.panels;
  p.interleave_a = p.interleave_b = layout.interleave;
  p.transpose_a = p.transpose_b = layout.transpose;
  (layout.is_a ? p.reshape_a : p.reshape_b) = true;

  Numbers values;
  for (int k = 0; k < depth; ++k) {
    for (int row = 0; row < extent; ++row)
      values.push_back(static_cast<float>(first + 10 * row + k));
  }
  const auto operand = clgemm::col_major<float>(test::upload(values), extent, depth);
  const cl::Buffer scratch = test::dirty_scratch(1 << 16);
  test::with_choice<float>({p}, scratch)(1, operand, transposed(operand), 0,
                                         test::filled(extent, extent, 0.F));
  Numbers numbers = test::download<float>(scratch);
  numbers.resize(count);
  return numbers;
}

Numbers by_the_formula(const Layout& layout, int extent, int depth, int first) {
  const Index panels = layout.panels;
  const Index block = Index{layout.block_p} * layout.block_k;
  const Index pitch = clgemm::detail::ceil_div(depth, layout.block_k) * panels * block;
  const Index rows = clgemm::detail::ceil_div(extent, panels * layout.block_p);
  const bool k_fast = layout.is_a != layout.transpose;
  const Index length = k_fast ? layout.block_k : layout.block_p;

  Numbers numbers(static_cast<std::size_t>(rows * pitch), 0);  // partial blocks end in zeros
  for (Index index = 0; index < Index{extent} * depth; ++index) {
    const Index p = index % extent;
    const Index k = index / extent;
    Index line = p % layout.block_p;
    Index place = k % layout.block_k;
    if (!k_fast) std::swap(line, place);
    const Index panel = p / layout.block_p % panels;
    const Index row = p / layout.block_p / panels;
    const Index col =
        k / layout.block_k * panels * block + place +
        (layout.interleave ? (line * panels + panel) * length : panel * block + line * length);
    numbers.at(static_cast<std::size_t>(row * pitch + col)) =
        static_cast<float>(first + 10 * p + k);
  }
  return numbers;
}

}  // namespace

TEST_CASE("a 4 x 2 A packs as documented", "[packing]") {
  const auto example = [](bool interleave, bool transpose) {
    return packed({true, 2, 2, 2, interleave, transpose}, 4, 2, 0, 8);
  };
  CHECK(example(false, false) == Numbers{0, 1, 10, 11, 20, 21, 30, 31});
  CHECK(example(true, false) == Numbers{0, 1, 20, 21, 10, 11, 30, 31});
  CHECK(example(false, true) == Numbers{0, 10, 1, 11, 20, 30, 21, 31});
  CHECK(example(true, true) == Numbers{0, 10, 20, 30, 1, 11, 21, 31});
}

TEST_CASE("ragged operands pack by the formula", "[packing]") {
  for (const Layout& layout :
       {Layout{true, 5, 3, 2, true, false}, Layout{false, 3, 4, 3, true, false},
        Layout{false, 4, 2, 2, false, true}}) {
    const Numbers expected = by_the_formula(layout, 21, 7, 1);
    CHECK(packed(layout, 21, 7, 1, expected.size()) == expected);
  }
}
