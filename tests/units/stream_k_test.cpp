// Stream-K: how the last wave is split, and the kernels that add its splits up.

#include "../support/networks.hpp"
#include "../support/white_box.hpp"

using namespace test;
using clgemm::half;
using detail::StreamK;

namespace {

/// Tiles of 64 x 64 for either loop.
GemmValues small_streamed(bool wgmma) {
  return GemmMatrixUnits{64, 64, 0, 3, wgmma, 2, 2, 1, true};
}

template <class T>
detail::Passes passes_of(const detail::DeviceInfo& device, const GemmValues& choice,
                         const Problem& problem, Index scratch_limit = detail::largest_index) {
  const GemmShape shape = shape_of<T>(problem);
  return {device, shape, choice.config(shape), scratch_limit};
}

Routines both_loops() {
  return {extended_gemm<half, Streamed<Wgmma>>(), extended_gemm<half, Streamed<Mma>>()};
}

}  // namespace

TEST_CASE("stream-K covers k, fits one wave and shortens it", "[units][stream-k]") {
  Random random(1);
  int splits = 0;
  for (int round = 0; round < 2000; ++round) {
    const Index units = random.between(1, 200);
    const Index tiles = random.between(1, 1 << random.between(1, 10));
    const Index k = random.between(1, 1 << random.between(6, 20));
    const std::optional<StreamK> x = StreamK::of(tiles, k, 64, units);
    if (!x) continue;
    ++splits;
    CAPTURE(units, tiles, k);
    REQUIRE(x->whole_tiles + x->split_tiles == tiles);
    REQUIRE(x->whole_tiles % units == 0);
    REQUIRE(x->depth % 64 == 0);
    REQUIRE(x->splits >= 2);
    const Index last = k - (x->splits - 1) * x->depth;
    REQUIRE((last > 0 && last <= x->depth));
    const Index spare = units - (x->splits - 1) * x->split_tiles;
    REQUIRE(spare * x->turns >= x->split_tiles);
    REQUIRE(x->turns * last <= x->depth);
  }
  CHECK(splits > 500);
}

TEST_CASE("Auto splits a last wave that would leave Hopper idle", "[units][stream-k]") {
  const auto streams = [](const Problem& problem, Index limit = detail::largest_index) {
    return auto_passes(made_up_devices().at("Hopper"), shape_of<half>(problem), limit)
        .stream_k.has_value();
  };
  CHECK(streams({400, 400, 8000}));
  CHECK_FALSE(streams({400, 400, 8000}, 100000));
  CHECK_FALSE(streams({400, 400, 100}));
  CHECK_FALSE(streams({4096, 4096, 4096}));
}

TEMPLATE_TEST_CASE("stream-K is right however full the last wave is", "[units][stream-k]", half,
                   Int8ToInt32, clgemm::Tf32) {
  if (!has_mma()) SKIP("it needs matrix units");
  Random random(1);
  const Index units = facts().compute_units;
  for (const bool wgmma : {false, has_wgmma()}) {
    const GemmValues choice = small_streamed(wgmma);
    const Routine gemm = gemm_with<TestType>(choice);
    for (const Index tiles : {Index{1}, units / 3 + 2, units * 2 / 3, units + 5}) {
      const Problem problem = laid_out("TN", 64 * tiles - 9, 55, 2500);
      CAPTURE(wgmma, tiles);
      REQUIRE(passes_of<TestType>(facts(), choice, problem).stream_k.has_value());
      check(gemm, scaled_by(problem, -2, random.between(0, 1)));
    }
  }
}

TEST_CASE("stream-K is right with every feature", "[units][stream-k]") {
  if (!has_mma()) SKIP("it needs matrix units");
  const Problem deep = layer_of("TTN", 139, 133, 2001);
  const Problem in_planes = with_planes(layer_of("TNT", 139, 133, 2001), "AC");
  for (const Routine& routine : both_loops()) {
    check_each(routine, {with_full_epilogue(deep), with_lists(batched(deep, 5)), in_planes,
                         with_scratch_share(deep, 1), with_scratch_share(deep, 0.5)});
  }
  Random random(1);
  for (const bool wgmma : {false, has_wgmma()})
    check_orientations(syrk_with<half>(small_streamed(wgmma)), {200, 2001}, {0, 1}, random);
  check(convolution<half, Streamed<Mma>>(), convolving({true, 2, 128, {9, 8}, 70, 3, {1, 1}}));
}

TEST_CASE("stream-K gives the same bits whichever split ends last", "[units][stream-k]") {
  if (!has_mma()) SKIP("it needs matrix units");
  Problem problem = laid_out("NT", 200, 136, 6000);
  problem.integers = false;
  for (const bool wgmma : {false, has_wgmma()}) {
    const TestCall call(gemm_with<HalfToFloat>(small_streamed(wgmma)), problem);
    const Values first = call.output();
    for (int round = 0; round < 50; ++round) REQUIRE(call.output() == first);
  }
}

TEST_CASE("calls in flight together keep their splits apart", "[units][stream-k]") {
  if (!has_mma()) SKIP("it needs matrix units");
  constexpr Index k = 4096;
  std::vector<clgemm::Matrix<float>> results;
  std::vector<cl::Event> done;
  const auto ones = filled(128, k, half(1));
  const std::array queues = {queue(), sibling_of(queue()), sibling_of(queue())};
  while (results.size() < 60) results.push_back(filled(128, 128, 0.F));
  for (std::size_t i = 0; i < results.size(); ++i) {
    const clgemm::Gemm<HalfToFloat, Streamed<Mma>> gemm(queues[i % queues.size()]);
    done.push_back(gemm(static_cast<float>(i), ones, transposed(ones), 0, results[i]));
  }
  REQUIRE(cl::WaitForEvents(done) == CL_SUCCESS);
  for (std::size_t i = 0; i < results.size(); ++i)
    CHECK(holds_only(results[i], static_cast<float>(i * k)));
}
