#include "../support/networks/sweeps.hpp"

using namespace test::networks;
using test::Index;

namespace {

const Layer both = with_planes(layer_of("TNT", 37, 19, 23), "AC");

}  // namespace

TEST_CASE("rows in planes are right with Auto and in each portable loop", "[networks][planes]") {
  const Routine routine =
      GENERATE(gemm<float>(), gemm<float, GemmMobile>(), gemm<float, LayeredDirect>());
  CHECK(fault_in_any(routine, planes_of(both)) == "none");
  CHECK(fault_in_any(routine, planes_of(with_alignment(both, Aligned::all))) == "none");
  CHECK(fault_in_any(routine, without_products(both)) == "none");
}

TEST_CASE("A alone may be in planes, whatever C's layout", "[networks][planes]") {
  const Routine routine = GENERATE(gemm<float, GemmMinimal>(), gemm<float, LayeredDirect>());
  CHECK(fault_in_any(routine, planes_of(with_planes(layer_of("TTN", 37, 19, 23), "A"))) == "none");
}

TEST_CASE("C alone may be in planes", "[networks][planes]") {
  const Routine routine =
      GENERATE(gemm<test::Int8ToInt32, GemmMinimal>(), gemm<test::ComplexFloat, LayeredDirect>());
  CHECK(fault_in_any(routine, planes_of(with_planes(layer_of("NTT", 37, 19, 23), "C"))) == "none");
}

TEST_CASE("a batch's members may be in planes", "[networks][planes][batch]") {
  const Routine routine = GENERATE(gemm<float, GemmMobile>(), gemm<float, LayeredDirect>());
  CHECK(fault_in_any(routine, batches_of(both)) == "none");
  CHECK(fault_in_any(routine, sizes_of(batched(both, 2))) == "none");
}

TEST_CASE("a pass may start within a plane", "[networks][planes][scratch]") {
  Layer layer = with_scratch_share(with_planes(layer_of("TNT", 1031, 19, 23), "AC"), 0.3);
  layer.a.planes = {100, 9, 3};
  layer.c.planes = {7, 1000, 1};
  CHECK(fault_in(gemm<float, GemmMobile>(), layer) == "none");
}

TEST_CASE_METHOD(AsGpu, "rows in planes are right as if on a GPU", "[networks][planes]") {
  Layer layer = both;
  layer.k = 3001;
  const Trial split(gemm<float>(), layer);
  CHECK(split.routine.scratch_bytes(split.call) > 0);  // for the slices' sums
  CHECK(fault_in_any(split.routine, planes_of(layer)) == "none");
}

TEST_CASE("the padding between planes may hold another operand", "[networks][planes]") {
  // Planes of two rows. Each of A's is followed by one of C's, and the first two by a row of B.
  const cl::Buffer buffer = test::upload<float>({1, 2, 3,  4,  0, 0, 0, 0, 1,   10,    //
                                                 5, 6, 7,  8,  0, 0, 0, 0, 100, 1000,  //
                                                 9, 1, 77, 77, 0, 0});
  const auto rows_from = [&](Index offset) {
    return in_planes(clgemm::row_major<float>(buffer, 5, 2, 2, offset), 2, 3, 3);
  };
  const auto b = clgemm::row_major<float>(buffer, 2, 2, 10, 8);
  clgemm::Gemm<float, GemmMinimal>{test::queue()}(1, rows_from(0), b, 0, rows_from(4));
  CHECK(test::download<float>(buffer) ==
        std::vector<float>{1, 2, 3,  4,  201, 2010, 403, 4030, 1,   10,    //
                           5, 6, 7,  8,  605, 6050, 807, 8070, 100, 1000,  //
                           9, 1, 77, 77, 109, 1090});
}
