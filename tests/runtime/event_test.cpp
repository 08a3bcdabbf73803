#include "../support/binding.hpp"
#include "../support/catch.hpp"
#include "../support/check.hpp"
#include "../support/concurrency.hpp"
#include "../support/mock_driver.hpp"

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
  const test::Routine packing = test::rows::gemm<float, clgemm::params::GemmReshaped>();
  for (test::TestCall tested :
       {test::TestCall(test::the("gemm"), test::square(order)),
        test::TestCall(packing, test::square(order)),
        test::TestCall(packing, test::with_scratch({301, 299, 297}, 400'000))}) {
    tested.call.queue = queue;
    CHECK(tested.run());
  }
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

TEST_CASE("a call never waits for the scratch of one that is held back indirectly", "[events]") {
  const cl::CommandQueue free = queue_of_each_kind();
  if (free() == nullptr) SKIP("no out-of-order queues");
  constexpr Index depth = 32768;
  std::vector<float> values(128 * depth);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = 1.F / static_cast<float>(1 + i % 97);
  const auto a = clgemm::col_major<float>(test::upload(values), 128, depth);
  const auto c = filled(128, 128, 0.F);
  const clgemm::Gemm<float> gemm(free);
  REQUIRE(gemm.scratch_bytes(a, transposed(a), c) > 0);
  REQUIRE(gemm(1, a, transposed(a), 0, c).wait() == CL_SUCCESS);
  const std::vector<float> right = test::download<float>(c.buffer());

  std::vector<clgemm::Matrix<float>> results;
  results.reserve(13);
  for (int call = 0; call < 13; ++call) results.push_back(filled(128, 128, 0.F));
  Gate gate;
  const clgemm::Events held = {gate.event()};
  clgemm::Events done;
  for (std::size_t call = 1; call < results.size(); ++call) {
    // Half are behind a marker on a queue of their own, and half wait for such a marker.
    const cl::CommandQueue own = test::sibling_of(test::queue());
    cl::Event marker;
    own.enqueueMarkerWithWaitList(&held, &marker);
    own.flush();
    const bool is_beside = call % 2 == 0 && (free.getInfo<CL_QUEUE_PROPERTIES>() != 0) &&
                           test::facts().is_cpu;  // others run such a queue in order
    done.push_back(is_beside ? gemm(1, a, transposed(a), 0, results[call], {marker})
                             : clgemm::Gemm<float>(own)(1, a, transposed(a), 0, results[call]));
  }
  CHECK(clgemm::detail::ends_within(60, gemm(1, a, transposed(a), 0, results[0])));
  gate.open();
  REQUIRE(cl::WaitForEvents(done) == CL_SUCCESS);
  for (const auto& result : results) CHECK(test::download<float>(result.buffer()) == right);
}

TEST_CASE("calls that wait for the same event share a few scratch buffers", "[events]") {
  const cl::CommandQueue queue = queue_of_each_kind();
  if (queue() == nullptr) SKIP("no out-of-order queues");
  const auto ones = filled(64, 64, 1.F);
  const auto results = filled(64, Index{64} * 300, 0.F);
  const test::MockDriver mock;
  const PackingGemm gemm(queue);
  REQUIRE(test::multiplies_ones(gemm, queue));
  Gate gate;
  for (Index col = 0; col < results.cols(); col += 64)
    gemm(1, ones, ones, 0, results.block(0, col, 64, 64), {gate.event()});
  gate.open();
  queue.finish();
  CHECK(holds_only(results, 64.F));
  CHECK(mock.scratch_bytes <= 8 * (std::size_t{256} << 10));
}

TEST_CASE("when an event fails, so do the calls that wait for it, and later calls work",
          "[events]") {
  if (!clgemm::detail::is_pocl(test::device()())) SKIP("OpenCL leaves this to each driver");
  const cl::CommandQueue queue = queue_of_each_kind();
  const auto status = [](const cl::Event& event) { return clgemm::detail::status_of(event()); };
  const auto ones = filled(256, 256, 1.F);
  const auto c = filled(256, 256, 7.F);
  const clgemm::Gemm<float> gemm(queue);
  const clgemm::Trsm<float> trsm(queue);
  const auto large = filled(600, 600, 1.F);
  const auto sides = filled(600, 8, 7.F);
  for (int round = 0; round < 3; ++round) {
    cl::UserEvent doomed(test::context_of(queue));
    const cl::Event done = gemm(1, ones, ones, 0, c, {doomed});
    // Nobody keeps the events of these two.
    trsm(1, triangular(large, clgemm::Uplo::lower), sides, {doomed});
    gemm(0, ones, ones, 1, c, {doomed});
    doomed.setStatus(-1);
    CHECK(status(done) < 0);

    CHECK(status(gemm(1, ones, ones, 0, c, {doomed})) < 0);
    CHECK(status(gemm(0, ones, ones, 1, c, {done})) < 0);
    CHECK_THROWS_AS(clgemm::Sum<float>(queue).blocking(c.col(0), {done}), clgemm::OpenClError);
    CHECK(holds_only(c, 7.F));
    CHECK(holds_only(sides, 7.F));
    CHECK(test::multiplies_ones(gemm, queue, 256));
  }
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
