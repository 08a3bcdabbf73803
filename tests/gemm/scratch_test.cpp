#include <algorithm>
#include <tuple>

#include "../support/catch.hpp"
#include "../support/made_up.hpp"
#include "../support/mock_driver.hpp"
#include "../support/process.hpp"
#include "../support/product.hpp"

using clgemm::Gemm;
using clgemm::Index;
using test::fault_in;
using test::filled;
using test::holds_only;
using test::PackingGemm;

namespace {

constexpr std::size_t promised_bound = 256'000'000;

/// A GPU splits this k, and a CPU packs an operand.
struct Hungry {
  static constexpr Index side = 40;
  static constexpr Index depth = 20000;

  Gemm<float> gemm{test::queue()};
  clgemm::Matrix<float> b = filled(depth, side, 1.F);
  clgemm::Matrix<float> a = transposed(b);
  clgemm::Matrix<float> c = filled(side, side, 1.F);

  Hungry() { REQUIRE(gemm.scratch_bytes(a, b, c) > 0); }

  bool is_right_with(const Gemm<float>& routine) const {
    routine(1, a, b, 1, c);
    return holds_only<float>(c, depth + 1);
  }
};

}  // namespace

TEST_CASE_METHOD(Hungry, "without_scratch allocates nothing", "[scratch]") {
  const test::MockDriver mock;
  CHECK(is_right_with(gemm.without_scratch()));
  CHECK(mock.scratch_bytes == 0);
}

TEST_CASE_METHOD(Hungry, "with_scratch works inside the bytes asked for", "[scratch]") {
  const std::size_t bytes = gemm.scratch_bytes(a, b, c);
  const cl::Buffer scratch = test::dirty_scratch(bytes + 4096);
  const test::MockDriver mock;
  CHECK(is_right_with(gemm.with_scratch(scratch)));
  CHECK(mock.scratch_bytes == 0);

  const auto after = test::download<unsigned char>(scratch);
  const auto last_written =
      std::find_if(after.rbegin(), after.rend(), [](int x) { return x != 0xFF; });
  CHECK(last_written != after.rend());
  CHECK(last_written - after.rbegin() >= 4096);
}

TEST_CASE_METHOD(Hungry, "Auto makes do with too little scratch", "[scratch]") {
  const auto bytes = static_cast<std::size_t>(GENERATE(16, 100000));
  CHECK(is_right_with(gemm.with_scratch(test::dirty_scratch(bytes))));
}

TEST_CASE_METHOD(Hungry, "Auto succeeds where scratch cannot be allocated", "[scratch]") {
  test::MockDriver mock;
  mock.refuses_scratch = true;
  CHECK(is_right_with(Gemm<float>(test::queue())));
}

TEST_CASE_METHOD(Hungry, "Auto succeeds where scratch fails only at the launch", "[scratch]") {
  test::MockDriver mock;
  mock.next_launch_status = CL_MEM_OBJECT_ALLOCATION_FAILURE;
  CHECK(is_right_with(Gemm<float>(test::queue())));
  CHECK(mock.next_launch_status == CL_SUCCESS);
}

TEST_CASE("custom parameters that get no scratch are an error", "[scratch]") {
  const auto ones = filled(8, 8, 1.F);
  const auto c = filled(8, 8, 7.F);
  CHECK(test::contains(test::thrown<clgemm::DeviceError>([&] {
                         PackingGemm(test::queue()).without_scratch()(1, ones, ones, 0, c);
                       }),
                       "bytes of scratch, which is more than can be had"));
  CHECK(holds_only(c, 7.F));
}

TEST_CASE("a sum too long for one pass into half needs scratch", "[scratch]") {
  const auto problem = test::problem_of<clgemm::half>({1, 1, (Index{1} << 30) + 1});
  const auto plan_within = [&](Index limit) {
    return clgemm::detail::GemmPlanner{test::facts(), {}, limit}.plan(problem);
  };
  CHECK(test::contains(test::thrown<clgemm::DeviceError>([&] { plan_within(0); }),
                       "so long a sum needs at least"));
  CHECK(plan_within(4096).gathers_sums());
}

TEST_CASE("the pool's largest buffer grows in few steps", "[scratch]") {
  const test::MockDriver mock;
  clgemm::detail::ScratchPool pool(test::context_of(test::queue())(), test::facts());
  for (Index megabytes = 65; megabytes <= 100; ++megabytes) {
    clgemm::detail::Chain chain(test::queue()(), true, {});
    REQUIRE(pool.lend(megabytes << 20, chain, [&](cl_mem buffer) {
      CHECK(static_cast<Index>(cl::Buffer(buffer, true).getInfo<CL_MEM_SIZE>()) >= megabytes << 20);
    }));
  }
  CHECK(mock.scratch_bytes < std::size_t{300} << 20);
}

// Passes along k add to C in float, but must not round to 16 bits between them.
TEMPLATE_TEST_CASE("small scratch is made up for by passes", "[scratch]", float, test::ComplexFloat,
                   clgemm::half) {
  using Packing = Gemm<TestType, clgemm::params::GemmReshaped>;
  const Packing gemm =
      Packing(test::queue())
          .with_scratch(test::dirty_scratch(120'000 * sizeof(clgemm::Scalar<TestType>)));
  test::Random random(1);
  for (const test::Product& product : {test::Product{21, 19, 9001}, test::Product{2503, 9, 101},
                                       test::Product{9, 2503, 101}, test::Product{301, 299, 297}}) {
    const test::MockDriver mock;
    CHECK(fault_in<TestType>(gemm, scattered(product, random)) == "none");
    CHECK(mock.launches > 4);
  }
}

TEST_CASE("a split product is right in passes too", "[scratch]") {
  const auto multiply =
      test::with_choice<float>({test::SmallDirect(), 3}, test::dirty_scratch(200'000));
  test::Product product{601, 67, 99};
  product.beta = 2;
  CHECK(fault_in(multiply, product) == "none");
}

TEST_CASE("1000 calls with no wait take bounded memory", "[scratch]") {
  constexpr Index depth = 50000;
  const int calls = test::is_llvmpipe() ? 100 : 1000;
  // On a CPU the full height would take a minute, and needs no more scratch.
  const Index height = test::runs_on_cpu() ? 32 : 512;
  const auto a = transposed(filled(depth, height, 1.F));
  const auto b = filled(depth, 8, 0x1p-4F);
  const auto c = filled(height, 8, 0.F);
  const test::MockDriver mock;
  const Gemm<float> gemm(test::queue());
  for (int call = 0; call < calls; ++call) gemm(1, a, b, 1, c);
  CHECK(holds_only(c, 0x1p-4F * depth * static_cast<float>(calls)));
  CHECK(mock.scratch_bytes < promised_bound);
}

TEST_CASE("calls of many sizes on many queues take bounded memory", "[scratch]") {
  constexpr Index deepest = Index{1} << 20;
  const auto ones = filled(4, deepest, 1.F);
  const auto other = filled(deepest, 4, 1.F);
  const test::MockDriver mock;
  std::vector<std::tuple<cl::CommandQueue, clgemm::Matrix<float>>> lanes;
  lanes.reserve(6);
  for (int lane = 0; lane < 6; ++lane) {
    lanes.emplace_back(test::sibling_of(test::queue()), filled(4, 4, 0.F));
  }
  for (Index depth = deepest; depth > 0; depth /= 2) {
    for (const auto& [queue, c] : lanes) {
      PackingGemm{queue}(1, ones.block(0, 0, 4, depth), other.block(0, 0, depth, 4), 1, c);
    }
  }
  for (const auto& [queue, c] : lanes) CHECK(holds_only<float>(c, 2 * deepest - 1, queue));
  CHECK(mock.scratch_bytes < promised_bound);
}

TEST_CASE("child: a full device", "[.full-device]") {
  const auto memory = static_cast<Index>(test::device().getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>());
  const bool is_large = memory > Index{2} << 30;
  if (test::device().getInfo<CL_DEVICE_HOST_UNIFIED_MEMORY>() != CL_FALSE && is_large) {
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
    buffers.emplace_back(test::context_of(test::queue()), CL_MEM_READ_WRITE, bytes);
    if (test::queue().enqueueFillBuffer(buffers.back(), 0.F, 0, 4) != CL_SUCCESS ||
        test::queue().finish() != CL_SUCCESS) {
      SKIP("80% of the device's memory is not free");
    }
  }
  const Gemm<float> gemm(test::queue());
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
