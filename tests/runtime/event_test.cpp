#include "../support/catch.hpp"
#include "../support/concurrency.hpp"
#include "../support/product.hpp"

using clgemm::Index;
using test::filled;
using test::Gate;
using test::holds_only;
using test::is_pending;
using test::PackingGemm;
using test::queue_of_each_kind;

namespace {

constexpr Index order = 200;

}  // namespace

TEST_CASE("the returned event covers all of a call", "[events]") {
  const cl::CommandQueue queue = queue_of_each_kind();
  if (queue() == nullptr) SKIP("no out-of-order queues");
  // Each is read through another queue, once its event alone is complete.
  const auto ones = filled(order, order, 1.F);
  const PackingGemm packing(queue);
  for (const test::Multiply<float>& gemm :
       {test::Multiply<float>(clgemm::Gemm<float>(queue)), test::Multiply<float>(packing)}) {
    const auto c = filled(order, order, 0.F);
    REQUIRE(gemm(1, ones, ones, 0, c).wait() == CL_SUCCESS);
    CHECK(holds_only<float>(c, order));
  }
  const auto in_passes = packing.with_scratch(test::dirty_scratch(400'000));
  CHECK(test::fault_in<float>(in_passes, {301, 299, 297}) == "none");
}

TEST_CASE("a call returns at once and waits for an unset user event", "[events]") {
  const cl::CommandQueue queue = queue_of_each_kind();
  if (queue() == nullptr) SKIP("no out-of-order queues");
  const PackingGemm gemm(queue);
  const PackingGemm elsewhere(test::queue());
  REQUIRE(test::multiplies_ones(elsewhere));  // builds now: a driver may not while work is held

  const auto ones = filled(order, order, 1.F);
  const auto c = filled(order, order, 0.F);
  const auto other_ones = filled(order, order, 1.F);
  const auto other_c = filled(order, order, 0.F);
  Gate gate;
  const cl::Event done = gemm(1, ones, ones, 0, c, {cl::Event(), gate.event()});
  const cl::Event empty =
      gemm(1, ones.block(0, 0, 0, order), ones, 0, c.block(0, 0, 0, order), {gate.event()});
  // The held call keeps its scratch from this one, which must finish all the same.
  CHECK(elsewhere(1, other_ones, other_ones, 0, other_c).wait() == CL_SUCCESS);
  CHECK(is_pending(done));
  CHECK(is_pending(empty));

  gate.open();
  CHECK(cl::WaitForEvents({done, empty}) == CL_SUCCESS);
  CHECK(holds_only<float>(c, order));
  CHECK(holds_only<float>(other_c, order));
}

TEST_CASE("the wait list orders calls across queues", "[events]") {
  const cl::CommandQueue queue = queue_of_each_kind();
  if (queue() == nullptr) SKIP("no out-of-order queues");
  const std::array<cl::CommandQueue, 2> queues = {queue, test::sibling_of(test::queue())};

  // Each step doubles the last one's result.
  const auto doubling = filled(128, 128, 1.F / 64);
  const std::array<clgemm::Matrix<float>, 2> x = {filled(128, 128, 1.F), filled(128, 128, 0.F)};
  cl::Event done;
  for (std::size_t step = 0; step < 20; ++step) {
    const cl::CommandQueue& next = queues[step / 2 % 2];
    done = PackingGemm{next}(1, doubling, x[step % 2], 0, x[1 - step % 2], {done});
    next.flush();
  }
  REQUIRE(done.wait() == CL_SUCCESS);
  CHECK(holds_only(x[0], 0x1p20F));
}

TEST_CASE("calls in flight never share scratch", "[events]") {
  const cl::CommandQueue queue = queue_of_each_kind();
  if (queue() == nullptr) SKIP("no out-of-order queues");
  const PackingGemm pooled(queue);
  for (const auto& gemm : {pooled, pooled.with_scratch(test::dirty_scratch(1 << 20))}) {
    // More calls than the pool has buffers of one size, each with numbers of its own.
    std::vector<std::array<clgemm::Matrix<float>, 2>> operands;
    operands.reserve(40);
    for (int call = 0; call < 40; ++call) {
      operands.push_back(
          {filled(order, order, static_cast<float>(call)), filled(order, order, -1.F)});
    }
    clgemm::Events done;
    for (const auto& [a, c] : operands) done.push_back(gemm(1, a, a, 0, c));
    REQUIRE(cl::WaitForEvents(done) == CL_SUCCESS);
    for (std::size_t call = 0; call < operands.size(); ++call) {
      CHECK(holds_only(operands[call][1], static_cast<float>(call * call) * order));
    }
  }
}

TEST_CASE("calls that wait for the host take turns with the caller's scratch", "[events]") {
  const cl::CommandQueue queue = queue_of_each_kind();
  if (queue() == nullptr) SKIP("no out-of-order queues");
  const auto gemm = PackingGemm(queue).with_scratch(test::dirty_scratch(1 << 20));
  const auto ones = filled(order, order, 1.F);
  const auto twos = filled(order, order, 2.F);
  const auto first = filled(order, order, 0.F);
  const auto second = filled(order, order, 0.F);
  Gate gate;
  const clgemm::Events done = {gemm(1, ones, ones, 0, first, {gate.event()}),
                               gemm(1, twos, twos, 0, second, {gate.event()})};
  gate.open();
  REQUIRE(cl::Event::waitForEvents(done) == CL_SUCCESS);
  CHECK(holds_only<float>(first, order));
  CHECK(holds_only<float>(second, 4 * order));
}

TEST_CASE("a chain keeps alive the events that scratch makes it wait for", "[events]") {
  Gate gate;
  const auto references = [&] { return gate.event().getInfo<CL_EVENT_REFERENCE_COUNT>(); };
  const cl_uint before = references();
  clgemm::detail::Chain chain(test::queue()(), true, {});
  chain.wait_for(gate.event());
  CHECK(references() == before + 1);
}

TEST_CASE("a call in flight outlives its inputs and a release", "[events]") {
  const auto c = filled(order, order, 0.F);
  REQUIRE(test::multiplies_ones(PackingGemm(test::queue())));
  Gate gate;
  PackingGemm{test::queue()}(1, filled(order, order, 1.F), filled(order, order, 2.F), 0, c,
                             {gate.event()});
  clgemm::release(test::context_of(test::queue()));
  gate.open();
  CHECK(holds_only<float>(c, 2 * order));
}
