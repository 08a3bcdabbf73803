#pragma once

// AMD's and Intel's matrix instructions in plain OpenCL C, so that their main loop runs anywhere.

#include <array>
#include <string>

#include "mock_driver.hpp"

namespace test {

/// The GPUs that have each of the instructions, by their compilers' names for them.
inline constexpr std::array<const char*, 7> gpus_with_units = {
    "gfx1100", "gfx1201", "gfx908", "gfx90a", "gfx942", "dg2", "bmg"};

/// While one exists, the device passes for such a GPU with one compute unit, and models take the
/// place of its compiler's functions.
struct ModelledGpu : MockDriver {
  explicit ModelledGpu(const std::string& target);
};

}  // namespace test
