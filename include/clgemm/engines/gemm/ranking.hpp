#pragma once

// Ranks the families' candidates, and has what their cost models share.

#include <algorithm>
#include <limits>
#include <list>
#include <optional>

#include "../../runtime/scratch.hpp"
#include "family.hpp"

namespace clgemm::detail {

/// The parts of a GPU that each run whole work-groups. Intel counts units of 8 lanes as compute
/// units, of which up to 16 share their local memory.
inline Index gpu_cores(const DeviceInfo& device) {
  return device.vendor == Vendor::intel ? ceil_div(device.compute_units, 16) : device.compute_units;
}

/// Adreno has local memory, but its preset relies on the caches, and so needs no barriers.
inline bool uses_gpu_tiles(const DeviceInfo& device) {
  return !device.is_cpu && device.has_local_memory && device.vendor != Vendor::arm &&
         device.vendor != Vendor::qualcomm;
}

/// Kernels with tiles in local memory read neither a symmetric matrix nor packed blocks.
inline bool uses_gpu_tiles(const DeviceInfo& device, const GemmShape& shape) {
  return uses_gpu_tiles(device) && !shape.has_symmetric() && !shape.has_packed();
}

/// However fast its kernels, a call takes this many of a GPU's cycles to enqueue.
constexpr float enqueue_cycles(int launches) { return 3000 + 12500 * static_cast<float>(launches); }

/// Two kinds of work side by side: the lesser is not quite hidden by the greater.
inline float overlapped(float first, float second) {
  const float greater = (std::max)(first, second);
  const float ratio = (std::min)(first, second) / greater;
  return greater * (1 + 0.26F * ratio * ratio * ratio);
}

/// Keeps the candidate that is expected to be fastest. Of equals it keeps the first, so that small
/// products, which all wait for the host, mostly share one program.
class Ranking {
 public:
  /// It adds every candidate to `all`, unless that is null.
  Ranking(const DeviceInfo& device, const GemmShape& shape, bool has_scratch,
          std::list<GemmConfig>* all = nullptr)
      : device_(device), shape_(shape), has_scratch_(has_scratch), all_(all) {}

  bool has_scratch() const { return has_scratch_; }
  const std::optional<GemmConfig>& best() const { return best_; }
  float cycles() const { return cycles_; }

  /// Tries k whole, and the splits that give every compute unit the same number of work-groups.
  /// Returns whether the parameters can run at all.
  template <class Params, class Model>
  CLGEMM_DETAIL_RARE bool offer(const GemmFamily& family, const Params& p, const Model& model) {
    GemmConfig config(family, values_of<Params>(p), shape_.arithmetic());
    const Tile& tile = config.tile;
    const GemmFeatures& features = shape_.features;
    if (!tile.fits(device_) ||
        features.k_range_step % (features.k_range == Dimension::rows ? tile.m : tile.n) != 0)
      return false;

    const auto consider = [&](Index splits) {
      config.values.split_k() = static_cast<int>(splits);
      if (all_ != nullptr) all_->push_back(config);
      const float cycles = model.cycles(p, splits);
      if (cycles >= cycles_) return;
      best_ = config;
      cycles_ = cycles;
    };
    consider(1);
    if (tile.stream_k) return true;
    const Index tiles = larger(1, shape_.tiles(tile.m, tile.n) * shape_.count);
    for (const Index groups_per_unit : {1, 2, 3, 4, 6, 8, 12}) {
      const Index splits = groups_per_unit * gpu_cores(device_) / tiles;
      if (splits > most_splits() || splits * larger(64, 2 * tile.k) > shape_.k()) break;
      if (splits > 1) consider(splits);
    }
    return true;
  }

  /// For a choice that is made by rule, with no model. Returns whether it fits the device.
  CLGEMM_DETAIL_RARE bool take(const GemmFamily& family, const ParamValues& values) {
    const GemmConfig config(family, values, shape_.arithmetic());
    if (!config.tile.fits(device_)) return false;
    if (all_ != nullptr) all_->push_back(config);
    best_ = config;
    return true;
  }

 private:
  Index most_splits() const {
    if (!has_scratch_ || shape_.has_k_range() || shape_.features.is_ragged()) return 1;
    return most_scratch_bytes / shape_.format().accumulator_bytes() /
           (shape_.m() * shape_.n() * shape_.count);
  }

  const DeviceInfo& device_;
  const GemmShape& shape_;
  bool has_scratch_;
  std::list<GemmConfig>* all_;
  std::optional<GemmConfig> best_;
  float cycles_ = std::numeric_limits<float>::infinity();
};

}  // namespace clgemm::detail
