#pragma once

#include <array>

#include "../core/index.hpp"
#include "../core/precision.hpp"
#include "schema.hpp"

namespace clgemm {
namespace params {

/// GEMM on the matrix units (tensor cores) of NVIDIA GPUs from compute capability 8.0.
struct GemmMatrixUnits {
  /// A work-group computes tile_m x tile_n elements of C, in steps of tile_k. A tile_k of 0 is 64
  /// bytes' worth, or 128 for `wgmma` in any precision but `SplitFloat`.
  int tile_m = 128;
  int tile_n = 64;
  int tile_k = 0;

  /// How many tiles of each operand local memory holds, so that loads run ahead of the products.
  int stages = 3;

  /// Whether to use Hopper's `wgmma` instruction where the device, the precision and the tile allow
  /// it. Otherwise the instruction is `mma.sync`.
  bool wgmma = true;

  /// For `mma.sync`, the work-group has warps_m x warps_n warps of 32 work-items, times warps_k.
  int warps_m = 4;
  int warps_n = 2;

  /// Sliced-K: this many slices of the work-group share each tile's k.
  int warps_k = 1;

  /// Whether the tiles of a last wave that would leave compute units idle are split along k.
  bool stream_k = false;
};

}  // namespace params

namespace detail {

constexpr bool has_matrix_instructions(const Arithmetic& x) {
  return x.input.storage != Storage::binary32 || x.math != MathMode::plain;
}

/// What the units multiply: each number whole, or two pieces of half.
constexpr int pieces(const Arithmetic& x) { return x.math == MathMode::split ? 2 : 1; }
constexpr Format piece_format(const Arithmetic& x) {
  return pieces(x) > 1 ? format_of<half>() : x.input;
}

constexpr bool allows_stream_k(const Arithmetic& x) {
  return !x.input.is_double() && pieces(x) == 1;
}

/// The least k for which `Auto` splits floats. Below it, plain float is the more accurate.
constexpr int least_units_depth(const Arithmetic& x) { return pieces(x) > 1 ? 256 : 1; }

/// Elements of k in one instruction.
constexpr int step_depth(const Arithmetic& x) {
  return 32 * x.input.parts / piece_format(x).bytes();
}

/// Warpgroups that multiply, in the `wgmma` loop.
constexpr int consumers(const params::GemmMatrixUnits& p) { return p.tile_n > 64 ? 2 : 1; }

/// Each takes a loop of its own to compile. With stream-K, 224 would gain nothing.
inline constexpr std::array<int, 6> wgmma_heights = {256, 192, 160, 128, 96, 64};

/// The tallest tile whose sums those warpgroups can hold.
constexpr int most_wgmma_rows(const params::GemmMatrixUnits& p, const Arithmetic& x) {
  return pieces(x) == 1 && p.tile_n == 256 ? 192 : 256 * 64 * consumers(p) / pieces(x) / p.tile_n;
}

constexpr bool suits_wgmma(const params::GemmMatrixUnits& p, const Arithmetic& x) {
  bool has_loop = false;
  for (const int height : wgmma_heights) has_loop = has_loop || p.tile_m == height;
  return p.wgmma && !x.input.is_double() && has_loop && is_power_of_two(p.tile_n) &&
         p.tile_n >= 64 && p.tile_m <= most_wgmma_rows(p, x) &&
         (p.tile_k == 0 || p.tile_k == 2 * step_depth(x) || p.tile_k == 4 * step_depth(x));
}

/// The same parameters with nothing left open: `wgmma` is true only if it runs, and tile_k is set.
constexpr params::GemmMatrixUnits resolved(params::GemmMatrixUnits p, const Arithmetic& x,
                                           bool device_has_wgmma) {
  p.wgmma = device_has_wgmma && suits_wgmma(p, x);
  if (p.tile_k == 0) p.tile_k = (p.wgmma && pieces(x) == 1 ? 128 : 64) / piece_format(x).bytes();
  return p;
}

// These take resolved parameters.

constexpr Index group_size(const params::GemmMatrixUnits& p) {
  return p.wgmma ? Index{128} * (1 + consumers(p)) : Index{32} * p.warps_m * p.warps_n * p.warps_k;
}

/// `wgmma` may keep rows in boxes of 64.
constexpr Index stage_bytes(const params::GemmMatrixUnits& p, const Arithmetic& x) {
  return (round_up(p.tile_m, p.wgmma ? 64 : 1) + p.tile_n) * p.tile_k * pieces(x) *
         piece_format(x).bytes();
}

/// Beside the stages, `wgmma` has room for results on their way out. With `mma.sync`, those and
/// sliced-K's accumulators take over the stages' space at the end.
constexpr Index local_bytes(const params::GemmMatrixUnits& p, const Arithmetic& x) {
  const Index tiles = p.stages * stage_bytes(p, x);
  if (p.wgmma) return tiles + Index{16384} * consumers(p);
  const Index column = Index{p.tile_m} * x.input.accumulator_bytes();
  const Index strips = 8 * smaller(column, Index{512} * p.warps_m) * p.warps_n;
  return larger(larger(tiles, strips), (p.warps_k - 1) * column * p.tile_n);
}

constexpr bool is_units_tile(int extent) {
  return all_within(16, 256, {extent}) && (is_power_of_two(extent) || extent == 192);
}

#define CLGEMM_DETAIL_RULES(RULE)                                                             \
  RULE((is_units_tile(p.tile_m) || suits_wgmma(p, x)) && is_units_tile(p.tile_n),             \
       "tile_m and tile_n must be 16, 32, 64, 128, 192 or 256, or suit wgmma")                \
  RULE(p.tile_k == 0 || (is_power_of_two(p.tile_k) && p.tile_k <= 1024),                      \
       "tile_k must be 0, or a power of two up to 1024")                                      \
  RULE(all_within(2, 16, {p.stages}), "stages must be 2 to 16")                               \
  RULE(divides(p.warps_m, 16) && divides(p.warps_n, 16) && divides(p.warps_k, 16) &&          \
           p.warps_m * p.warps_n * p.warps_k <= 16,                                           \
       "warps_m * warps_n * warps_k must be 1, 2, 4, 8 or 16")                                \
  RULE(divides(Index{16} * p.warps_m, p.tile_m), "tile_m must be a multiple of 16 * warps_m") \
  RULE(divides(Index{16} * p.warps_n, p.tile_n), "tile_n must be a multiple of 16 * warps_n") \
  RULE(has_matrix_instructions(x),                                                            \
       "matrix units have no plain float arithmetic: use Tf32, SplitFloat or GemmDirect")     \
  RULE(pieces(x) == 1 || suits_wgmma(p, x),                                                   \
       "SplitFloat needs a tile that wgmma takes, of at most 128 x 128 or 64 x 256")          \
  RULE(!p.stream_k || allows_stream_k(x), "stream_k is not for doubles or SplitFloat")        \
  RULE(divides(Index{step_depth(x)} * p.warps_k, resolved(p, x, false).tile_k),               \
       "tile_k must be a multiple of warps_k times 32 bytes' worth of real numbers")          \
  RULE(Index{p.tile_m} * p.tile_n * x.input.accumulator_bytes() <=                            \
           Index{16384} * p.warps_m * p.warps_n,                                              \
       "a warp's accumulators, tile_m / warps_m * tile_n / warps_n, must fit in 16 KB")

template <>
struct Schema<params::GemmMatrixUnits> : BasicSchema {
  static constexpr const char* name = "GemmMatrixUnits";
  static constexpr bool splits_k = true;

  template <class Visitor, class... Structs>
  static constexpr void visit(Visitor visitor, Structs&... p) {
    visitor("tile_m", p.tile_m...);
    visitor("tile_n", p.tile_n...);
    visitor("tile_k", p.tile_k...);
    visitor("stages", p.stages...);
    visitor("wgmma", p.wgmma...);
    visitor("warps_m", p.warps_m...);
    visitor("warps_n", p.warps_n...);
    visitor("warps_k", p.warps_k...);
    visitor("stream_k", p.stream_k...);
  }

  CLGEMM_DETAIL_CHECKS(params::GemmMatrixUnits)
};

#undef CLGEMM_DETAIL_RULES

}  // namespace detail
}  // namespace clgemm
