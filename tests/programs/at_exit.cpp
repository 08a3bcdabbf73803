// This file and ones.cpp both include all of the library, so they show too that two such link.

#include <clgemm/clgemm.hpp>
#include <optional>

#include "ones.hpp"

namespace {

/// Made before any static object of the library, and so destroyed after them all.
struct LastCaller {
  std::optional<clgemm::Gemm<float>> kept;

  ~LastCaller() { multiply_ones(); }
} last_caller;

}  // namespace

int main() {  // NOLINT(bugprone-exception-escape): that fails the test, as it should
  last_caller.kept.emplace(clgemm::default_queue());
  multiply_ones();
}
