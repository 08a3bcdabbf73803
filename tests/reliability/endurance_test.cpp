// Many calls and many contexts, by the count of OpenCL objects and of the heap's bytes.

#include <malloc.h>

#include "../support/catch.hpp"
#include "../support/exercises.hpp"
#include "../support/mock_opencl.hpp"

namespace {

long heap_bytes() {
  const struct mallinfo2 heap = mallinfo2();
  return static_cast<long>(heap.uordblks + heap.hblkhd);
}

/// Any leak takes at least this much of the heap each time.
constexpr long smallest_block = 16;

}  // namespace

TEST_CASE("100,000 calls of ever new shapes leave memory flat", "[endurance]") {
  test::queue();
  const test::FaultInjector injector;
  const auto ones = test::filled(16, 400, 1.F);
  const auto c = test::filled(16, 16, 0.F);
  const auto work = [&](int calls) {
    for (int call = 0; call < calls; call += 4) {
      const auto a = ones.block(0, 0, 16, 100 + call / 4 % 300);
      clgemm::Gemm<float>{test::queue()}(1, a, transposed(a), 0, c);
      clgemm::Gemv<float>{test::queue()}(1, a, a.row(0), 1, c.col(0));
      clgemm::Axpy<float>{test::queue()}(1, c.col(0), c.col(1));
      const float sum = clgemm::Sum<float>{test::queue()}.blocking(c.col(1));
      if (sum != static_cast<float>(48 * a.cols())) FAIL("call " << call << " gives " << sum);
    }
  };
  work(2400);
  const std::size_t objects = injector.references.size();
  const long bytes = heap_bytes();
  work(100000);
  CHECK(injector.references.size() == objects);
  CHECK(heap_bytes() - bytes < 25000 * smallest_block);
}

TEST_CASE("1,000 contexts that each multiply leave memory flat", "[.thorough][endurance]") {
  const auto work = [](int contexts) {
    for (int round = 0; round < contexts; ++round) {
      const cl::CommandQueue queue = test::cold_queue();
      REQUIRE(test::multiplies_ones(clgemm::Gemm<float>{queue}, queue));
    }
  };
  work(50);
  const long bytes = heap_bytes();
  work(1000);
  // Drivers keep a little themselves. A context that stayed would hold its program, of over 100 KB.
  CHECK(heap_bytes() - bytes < 1000L * 16384);
}
