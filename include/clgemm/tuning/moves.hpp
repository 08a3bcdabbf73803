#pragma once

// The steps that a search may take, the most promising first.

#include <cstddef>
#include <string_view>
#include <vector>

#include "../params/setting.hpp"

namespace clgemm::detail {

/// The place of a field among its struct's, or their count if there is none.
inline std::size_t field_named(Family family, std::string_view name) {
  const FamilyFacts& facts = facts_of(family);
  std::size_t i = 0;
  while (i < facts.count && name != facts.fields[i].name) ++i;
  return i;
}

/// Some fields take one step together. Flags all take the opposite of the first one's value.
struct Move {
  struct Part {
    std::size_t field;
    bool is_up;
  };

  std::vector<Part> parts;
  /// By about a third, rather than by a factor of two.
  bool is_fine = false;
};

/// The fields that usually matter most, and those that work only together. A field after a minus
/// moves against the others. A tilde marks a move whose fine steps are the promising ones.
inline std::vector<std::vector<std::string_view>> leading_moves(Family family) {
  if (family == Family::direct) {
    return {{"tile_m"},
            {"tile_n"},
            {"tile_k", "unroll_k"},
            {"tile_m", "group_m"},
            {"tile_n", "group_n"},
            {"slices"},
            {"group_m"},
            {"group_n"},
            {"unroll_k"},
            {"tile_m", "-tile_n"},
            {"group_m", "-group_n"},
            {"vector_a", "vector_b"},
            {"tile_k", "group_k"},
            {"pad_a", "pad_b"}};
  }
  if (family == Family::reshaped) {
    return {{"~", "block_m"},
            {"reshape_a", "transpose_a"},
            {"~", "block_n"},
            {"~", "block_m", "-block_n"},
            {"cache_m", "cache_n", "cache_k"},
            {"reshape_b"},
            {"unroll_k"},
            {"cache_k"},
            {"cache_m"},
            {"cache_n"},
            {"block_k"},
            {"transposed"},
            {"slices"},
            {"group_m", "group_n"},
            {"panels_a", "panels_b"},
            {"interleave_a", "interleave_b"}};
  }
  if (family == Family::units)
    return {{"tile_m"}, {"tile_n"}, {"~", "stages"}, {"slices"}, {"tile_m", "-tile_n"}};
  if (family == Family::copy) return {{"tile_m", "tile_n"}, {"tile_m", "-tile_n"}};
  return {{"work_per_item"}, {"vector_width"}};
}

/// The leading moves and one for each field, both ways; then all those with the other stride.
inline std::vector<Move> moves_of(Family family) {
  auto lists = leading_moves(family);
  const FamilyFacts& facts = facts_of(family);
  for (std::size_t i = 0; i < facts.count; ++i) lists.push_back({facts.fields[i].name});

  std::vector<Move> moves;
  for (const bool is_second_pass : {false, true}) {
    for (const auto& names : lists) {
      for (const bool is_up : {true, false}) {
        Move& move = moves.emplace_back();
        move.is_fine = (names[0] == "~") != is_second_pass;
        for (const std::string_view name : names) {
          const bool is_against = name[0] == '-';
          if (name != "~")
            move.parts.push_back(
                {field_named(family, name.substr(is_against ? 1 : 0)), is_up != is_against});
        }
      }
    }
  }
  return moves;
}

}  // namespace clgemm::detail
