#pragma once

// How a work-group shares the loading of a tile; see TileLayout in kernels/gemm/loads.hpp.

#include <numeric>

#include "../../../kernels/gemm/loads.hpp"
#include "../family.hpp"

namespace clgemm::detail {

constexpr Aligned aligned_if(bool is_so) { return is_so ? Aligned::yes : Aligned::no; }

struct TileLoader {
  Index vector, across, stack;
  bool k_fast;
  Aligned aligned;

  /// For a p x k operand, with as many work-items side by side as fit.
  static TileLoader of(const OperandShape& x, const Tile& tile, Role role, Index vector,
                       Index stack = 1) {
    const Index length = x.row_major ? tile.k : role == Role::a ? tile.m : tile.n;
    return {vector, std::gcd(tile.group_size, length / vector), stack, x.row_major,
            aligned_if(x.alignment >= smaller(16, x.format.bytes_for(vector)))};
  }

  /// For `gemm_word_staging`. Lines along k go in the widest vectors. Of lines along p, a work-item
  /// takes as many as fill a unit, and one or two words of each.
  CLGEMM_DETAIL_RARE static TileLoader in_words(const OperandShape& x, const Tile& tile, Role role,
                                                Index unit_words) {
    const Index per_word = 4 / x.format.bytes();
    if (x.row_major) return of(x, tile, role, std::gcd(4 * per_word, tile.k));
    const Index extent = role == Role::a ? tile.m : tile.n;
    const auto words_within = [&](Index other_side, Index most) {
      const Index words = extent * tile.k / tile.group_size / other_side / per_word;
      return per_word * power_of_two_within(clamped(words, 1, smaller(most, 4)));
    };
    const Index stack = words_within(per_word, unit_words);
    return of(x, tile, role, std::gcd(extent, words_within(stack, 2)), stack);
  }
};

/// All but the vectors, which are fields of some parameters.
CLGEMM_DETAIL_RARE inline Recipe& define_loaders(Recipe& recipe, const TileLoader& a,
                                                 const TileLoader& b) {
  return recipe.define("k_fast_a", a.k_fast)
      .define("k_fast_b", b.k_fast)
      .define("aligned_a", a.aligned)
      .define("aligned_b", b.aligned)
      .define("across_a", a.across)
      .define("across_b", b.across)
      .define("stack_a", a.stack)
      .define("stack_b", b.stack);
}

}  // namespace clgemm::detail
