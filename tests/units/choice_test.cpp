// When Auto takes the matrix units. No device is needed.

#include "../support/catch.hpp"
#include "../support/planning.hpp"

namespace {

template <class T>
std::string loop_for(const char* device, const test::Problem& product, bool with_scratch = true) {
  const auto choice = test::auto_config(test::made_up_devices().at(device),
                                        test::shape_of<T>(product), with_scratch);
  return choice.family->needs.empty() ? "portable" : choice.family->name;
}

const test::Problem large{4096, 4096, 4096};

}  // namespace

TEMPLATE_TEST_CASE("large products take the best loop that the card has", "[units]", clgemm::half,
                   clgemm::bfloat16, test::HalfToFloat, test::Int8ToInt32, clgemm::Tf32) {
  CHECK(loop_for<TestType>("Hopper", large) == "wgmma");
  CHECK(loop_for<TestType>("Hopper", {4097, 4095, 4099}) == "wgmma");
  CHECK(loop_for<TestType>("Hopper", test::laid_out("TN", 4096, 4096, 4096), false) == "mma");
  CHECK(loop_for<TestType>("Ada", large) == "mma");
  CHECK(loop_for<TestType>("Turing", large) == "portable");
  CHECK(loop_for<TestType>("AMD", large) == "portable");
}

TEMPLATE_TEST_CASE("doubles take the units only where those are faster", "[units]", double,
                   test::ComplexDouble) {
  CHECK(loop_for<TestType>("Hopper", large) == "mma");
  CHECK(loop_for<TestType>("A100", large) == "mma");
  CHECK(loop_for<TestType>("Ada", large) == "portable");
}

TEST_CASE("plain float never takes the units, and SplitFloat only Hopper's", "[units]") {
  CHECK(loop_for<float>("Hopper", large) == "portable");
  CHECK(loop_for<test::ComplexFloat>("Hopper", large) == "portable");
  CHECK(loop_for<clgemm::SplitFloat>("Hopper", large) == "wgmma");
  CHECK(loop_for<clgemm::SplitFloat>("Hopper", {4096, 4096, 255}) == "portable");
  CHECK(loop_for<clgemm::SplitFloat>("A100", large) == "portable");
}

TEST_CASE("a small operand with misaligned lines is copied, if scratch has room", "[units]") {
  const auto hopper = test::made_up_devices().at("Hopper");
  const auto shape = test::shape_of<clgemm::half>(test::laid_out("TN", 200, 8000, 8008));
  const auto roomy = test::auto_passes(hopper, shape, test::detail::largest_index);
  CHECK(roomy.a.packer != nullptr);
  CHECK(roomy.b.packer == nullptr);
  const auto tight = test::auto_passes(hopper, shape, 100000);
  CHECK(tight.a.packer == nullptr);
  CHECK(tight.is_one_pass());
}

TEMPLATE_TEST_CASE("wgmma's self-test takes every height, and each fits", "[units]", clgemm::half,
                   clgemm::SplitFloat) {
  constexpr auto x = test::detail::arithmetic_of<TestType>;
  for (const int tile_n : {64, 128, 256}) {
    for (const int tile_m : test::detail::wgmma_heights) {
      const test::GemmMatrixUnits p{tile_m, tile_n, 64, 2};
      if (!test::detail::suits_wgmma(p, x)) continue;
      const auto config = test::GemmValues(p).config(test::GemmShape::of(x));
      bool is_tested = false;
      for (const auto& tested : config.family->sharing_program(config, x)) {
        is_tested = is_tested || tested.tile.m == tile_m;
        CHECK(tested.tile.fits(test::made_up_devices().at("Hopper")));
      }
      CHECK(is_tested);
    }
  }
}
