#pragma once

#include <optional>

#include "../../runtime/scratch.hpp"
#include "family.hpp"

namespace clgemm::detail {

/// Stream-K for a last wave that leaves compute units idle: its tiles are split along k, and the
/// kernel itself adds the splits up. All are cut at the same places, so that work-groups still read
/// the same lines at the same time. Only the last split may be shorter, and then the compute units
/// that are left over take several each.
struct StreamK {
  Index whole_tiles, split_tiles;
  /// The k of each split but the last.
  Index depth;
  Index splits;
  /// How many last splits one work-group takes.
  Index turns = 1;

  /// Nothing if that would gain nothing.
  static std::optional<StreamK> of(Index tiles, Index k, Index tile_k, Index units) {
    constexpr Index fix_up_cost = 3;  // of each split's sums, in tiles of k
    const Index k_tiles = ceil_div(k, tile_k);
    const Index rest = tiles % units;
    if (rest == 0 || rest * most_warps > scratch_counters) return std::nullopt;

    Index full = 1;  // splits of each tile that have a compute unit to themselves
    while ((full + 1) * rest <= units && full * (full + 1) * fix_up_cost <= k_tiles) ++full;
    const auto cut_after = [&](Index each, Index takes) {
      return StreamK{tiles - rest, rest, each * tile_k, ceil_div(k_tiles, each), takes};
    };
    const Index even = ceil_div(k_tiles, full);
    if (const Index spare = units - full * rest; spare > 0) {
      const Index takes = ceil_div(rest, spare);
      const Index fewer = ceil_div(takes * k_tiles + (takes - 1) * fix_up_cost, takes * full + 1);
      if (fewer + fix_up_cost <= even) return cut_after(fewer, takes);
    }
    return full > 1 ? std::optional(cut_after(even, 1)) : std::nullopt;
  }

  /// Of the splits' sums; see `fix_up` in kernels/gemm/nvidia/stream_k.hpp.
  Index scratch_bytes(const Tile& tile) const {
    return split_tiles * splits * round_up(tile.m, 64) * tile.n * 4;
  }

 private:
  static constexpr Index most_warps = 16;
};

}  // namespace clgemm::detail
