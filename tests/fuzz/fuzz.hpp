#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string>

/// Each fuzzer defines this.
void try_input(const std::string& bytes);

inline void require(bool holds) {
  if (!holds) std::abort();
}

// NOLINTNEXTLINE(readability-identifier-naming,misc-definitions-in-headers): libFuzzer's entry
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try_input({data, data + size});
  return 0;
}
