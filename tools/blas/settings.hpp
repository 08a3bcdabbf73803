#pragma once

#include <clgemm/core/index.hpp>
#include <optional>

namespace blas {

/// Enough for operands of one element, so that halving a call ends.
inline constexpr clgemm::Index least_memory_bytes = 64;

struct Settings {
  std::optional<clgemm::Index> threshold;
  std::optional<clgemm::Index> memory_bytes;
};

/// Read from the environment at the first call. A bad value stops the program.
const Settings& settings();

}  // namespace blas
