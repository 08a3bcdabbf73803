#include <algorithm>
#include <tuple>

#include "../support/check.hpp"
#include "../support/made_up.hpp"
#include "../support/mock_driver.hpp"
#include "../support/planning.hpp"
#include "../support/process.hpp"
#include "../support/white_box.hpp"

using namespace test;
using clgemm::Gemm;
using clgemm::Index;

namespace {

constexpr std::size_t promised_bound = 256'000'000;

}  // namespace

TEST_CASE("Auto makes do with too little scratch, or with one that fails at the launch",
          "[scratch]") {
  const Routine gemm = the("gemm");
  const TestCall hungry(gemm, large_for(gemm));
  REQUIRE(gemm.scratch_bytes(hungry.call) > 0);
  check(gemm, with_scratch(large_for(gemm), 100000));

  MockDriver mock;
  mock.next_launch_status = CL_MEM_OBJECT_ALLOCATION_FAILURE;
  CHECK(hungry.run());
  CHECK(mock.next_launch_status == CL_SUCCESS);
}

TEST_CASE("custom parameters that get no scratch are an error", "[scratch]") {
  CHECK(contains(device_error_of(rows::gemm<float, GemmReshaped>(), with_scratch(square(8), 0)),
                 "bytes of scratch, which is more than can be had"));
}

TEST_CASE("a sum too long for one pass into half needs scratch", "[scratch]") {
  const auto problem = problem_of<clgemm::half>({1, 1, (Index{1} << 30) + 1});
  CHECK(contains(thrown<clgemm::DeviceError>([&] { planned_scratch(problem, 0); }),
                 "so long a sum needs at least"));
  CHECK(auto_passes(facts(), GemmShape::of(problem), 4096).accumulates_in_scratch());
}

TEST_CASE("the pool's largest buffer grows in few steps", "[scratch]") {
  const MockDriver mock;
  clgemm::detail::ScratchPool pool(context_of(queue())(), facts());
  for (Index megabytes = 65; megabytes <= 100; ++megabytes) {
    clgemm::detail::Chain chain(queue()(), true, {});
    REQUIRE(pool.lend(megabytes << 20, {}, chain, [&](cl_mem buffer, cl_mem, cl_mem) {
      CHECK(static_cast<Index>(cl::Buffer(buffer, true).getInfo<CL_MEM_SIZE>()) >= megabytes << 20);
    }));
  }
  CHECK(mock.scratch_bytes < std::size_t{300} << 20);
}

TEST_CASE("a buffer comes with counters at zero, for calls that need them", "[scratch]") {
  clgemm::detail::ScratchPool pool(context_of(queue())(), facts());
  for (const bool needs_counters : {false, true}) {
    clgemm::detail::Chain chain(queue()(), true, {});
    REQUIRE(pool.lend(1000, {false, needs_counters}, chain, [&](cl_mem, cl_mem, cl_mem counters) {
      REQUIRE((counters != nullptr) == needs_counters);
      if (counters == nullptr) return;
      CHECK(download<cl_uint>(cl::Buffer(counters, true)) ==
            std::vector<cl_uint>(clgemm::detail::scratch_counters));
    }));
  }
}

// Passes along k add to C in float, but must not round to 16 bits between them.
template <class T>
static void check_passes() {
  const Routine gemm = rows::gemm<T, GemmReshaped>();
  Random random(1);
  for (const Problem& problem : {Problem{21, 19, 9001}, Problem{2503, 9, 101},
                                 Problem{9, 2503, 101}, Problem{301, 299, 297}}) {
    const MockDriver mock;
    check(gemm, with_scratch(randomized(gemm, problem, random), 120'000 * gemm.alpha->bytes));
    CHECK(mock.launches > 4);
  }
}

TEMPLATE_TEST_CASE("small scratch is made up for by passes", "[scratch]", float) {
  check_passes<TestType>();
}

TEMPLATE_TEST_CASE("small scratch is made up for by passes (long)", "[scratch][long]", ComplexFloat,
                   clgemm::half) {
  check_passes<TestType>();
}

TEST_CASE("split-K is right in passes too", "[scratch]") {
  check(gemm_with<float>({SmallDirect(), 3}),
        with_scratch(scaled_by({601, 67, 99}, 1, 2), 200'000));
}

TEST_CASE("1000 calls with no wait take bounded memory", "[scratch]") {
  constexpr Index depth = 50000;
  const int calls = is_llvmpipe() ? 100 : 1000;
  // On a CPU the full height would take a minute, and needs no more scratch.
  const Index height = runs_on_cpu() ? 32 : 512;
  const auto a = transposed(filled(depth, height, 1.F));
  const auto b = filled(depth, 8, 0x1p-4F);
  const auto c = filled(height, 8, 0.F);
  const MockDriver mock;
  const Gemm<float> gemm(queue());
  for (int call = 0; call < calls; ++call) gemm(1, a, b, 1, c);
  CHECK(holds_only(c, 0x1p-4F * depth * static_cast<float>(calls)));
  CHECK(mock.scratch_bytes < promised_bound);
}

TEST_CASE("calls of many sizes on many queues take bounded memory", "[scratch]") {
  constexpr Index deepest = Index{1} << 20;
  const auto ones = filled(4, deepest, 1.F);
  const auto other = filled(deepest, 4, 1.F);
  const MockDriver mock;
  std::vector<std::tuple<cl::CommandQueue, clgemm::Matrix<float>>> lanes;
  lanes.reserve(6);
  for (int lane = 0; lane < 6; ++lane) {
    lanes.emplace_back(sibling_of(queue()), filled(4, 4, 0.F));
  }
  for (Index depth = deepest; depth > 0; depth /= 2) {
    for (const auto& [on, c] : lanes) {
      PackingGemm{on}(1, ones.block(0, 0, 4, depth), other.block(0, 0, depth, 4), 1, c);
    }
  }
  for (const auto& [on, c] : lanes) CHECK(holds_only<float>(c, 2 * deepest - 1, on));
  CHECK(mock.scratch_bytes < promised_bound);
}

TEST_CASE("child: a full device", "[.full-device]") {
  const auto memory = static_cast<Index>(device().getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>());
  const bool is_large = memory > Index{2} << 30;
  if (device().getInfo<CL_DEVICE_HOST_UNIFIED_MEMORY>() != CL_FALSE && is_large) {
    SKIP("it would fill the host's memory");
  }
  // No one buffer may be that large, so there are five matrices A of 16% each.
  constexpr Index depth = 16384;
  constexpr Index width = 64;
  const Index height = memory * 16 / 100 / depth / 4;
  const auto bytes = static_cast<std::size_t>(height * depth * 4);
  const auto b = filled(depth, width, 1.F);
  const auto c = filled(height, width, 0.F);
  const auto column = filled(height, 1, 1.F);
  const auto row = filled(1, depth, 1.F);
  std::vector<cl::Buffer> buffers;
  for (int i = 0; i < 5; ++i) {
    buffers.emplace_back(context_of(queue()), CL_MEM_READ_WRITE, bytes);
    if (queue().enqueueFillBuffer(buffers.back(), 0.F, 0, 4) != CL_SUCCESS ||
        queue().finish() != CL_SUCCESS) {
      SKIP("80% of the device's memory is not free");
    }
  }
  const Gemm<float> gemm(queue());
  for (const cl::Buffer& buffer : buffers) {
    const auto a = clgemm::col_major<float>(buffer, height, depth);
    gemm(1, column, row, 0, a);  // NVIDIA's clEnqueueFillBuffer goes wrong past 4 GB
    gemm(1, a, b, 1, c);
  }
  CHECK(holds_only<float>(c, 5 * depth));
}

TEST_CASE("operands may fill 80% of the device", "[scratch][alone]") {
  PASS_AS_CHILD("POCL_MEMORY_LIMIT=1", "[full-device]");
}
