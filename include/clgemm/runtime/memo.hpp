#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <utility>

#include "../core/index.hpp"

namespace clgemm::detail {

/// Remembers recent plans, as planning can take longer than a small product does. Each key has one
/// place, where a newer plan replaces the older. Engines keep their keys apart by the first number.
class Memo {
 public:
  using Key = std::array<Index, 18>;

  template <class Plan>
  std::shared_ptr<const Plan> recall(const Key& key) {
    const std::lock_guard<std::mutex> lock(mutex_);
    const Entry& entry = place_of(key);
    return entry.key == key ? std::static_pointer_cast<const Plan>(entry.plan) : nullptr;
  }

  void remember(const Key& key, std::shared_ptr<const void> plan) {
    const std::lock_guard<std::mutex> lock(mutex_);
    place_of(key) = {key, std::move(plan)};
  }

  void forget_all() {
    const std::lock_guard<std::mutex> lock(mutex_);
    for (Entry& entry : entries_) entry = {};
  }

 private:
  struct Entry {
    Key key{};
    std::shared_ptr<const void> plan;
  };

  Entry& place_of(const Key& key) {
    std::uint64_t hash = 0;
    for (const Index number : key)
      hash = (hash + static_cast<std::uint64_t>(number)) * 0x9E3779B97F4A7C15;
    return entries_[static_cast<std::size_t>(hash >> 56)];
  }

  std::mutex mutex_;
  std::array<Entry, 256> entries_;
};

}  // namespace clgemm::detail
