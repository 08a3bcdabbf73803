// Built with the bindings' exceptions on, and with version macros of the user's own.

#include <clgemm/clgemm.hpp>
#include <cstdio>

#include "ones.hpp"

int main() {  // NOLINT(bugprone-exception-escape): that fails the test, as it should
  multiply_ones();
  try {
    const auto unbacked = clgemm::col_major<float>(cl::Buffer(), 2, 2);
    clgemm::Gemm<float>{clgemm::default_queue()}(1, unbacked, unbacked, 0, unbacked);
  } catch (const clgemm::ArgumentError& error) {
    std::puts(error.what());
  }
}
