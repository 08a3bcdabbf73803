#include "../support/networks.hpp"

using namespace test;

namespace {

const Problem both = with_planes(layer_of("TNT", 37, 19, 23), "AC");

}  // namespace

TEST_CASE("rows in planes are right with Auto", "[networks][planes]") {
  check_each(extended_gemm<float>(), planes_of(both));
  check_each(extended_gemm<float>(), without_products(both));
}

TEST_CASE("A or C alone may be in planes", "[networks][planes][long]") {
  check(extended_gemm<float, SlicedDirect>(), with_planes(layer_of("TTN", 37, 19, 23), "A"));
  check(extended_gemm<Int8ToInt32, GemmMinimal>(), with_planes(layer_of("NTT", 37, 19, 23), "C"));
}

TIERED_TEST_CASE("a batch's entries may be in planes", "[networks][planes][batch]") {
  const Problem aligned = batched(with_alignment(both, Alignment::all), 3);
  const Routine routine =
      tier.pick(extended_gemm<float, SlicedDirect>(), extended_gemm<float, GemmMobile>());
  check_each(routine, batches_of(aligned));
  check_each(routine, planes_of(aligned));
}

TEST_CASE("planes without padding are a plain matrix", "[networks][planes][long]") {
  for (const Planes& planes :
       {Planes{5, 9, 0}, Planes{37, 2, 5}, Planes{3, 1, 4}, Planes{Index{1} << 30, 2, 1}}) {
    Problem layer = both;
    layer.a.planes = layer.c.planes = planes;
    check(extended_gemm<float, GemmMinimal>(), layer);
  }
}

TEST_CASE("a pass may start within a plane", "[networks][planes][scratch][long]") {
  Problem layer = with_scratch_share(batched(both, 2), 0.15);
  layer.m = 1031;
  layer.a.planes = {100, 9, 3};
  layer.c.planes = {7, 1000, 1};
  check(extended_gemm<float, GemmMobile>(), layer);
}

TEST_CASE_METHOD(AsGpu, "rows in planes are right as if on a GPU", "[networks][planes][long]") {
  Problem layer = both;
  layer.k = 3001;
  const TestCall split(extended_gemm<float>(), layer);
  CHECK(split.routine.scratch_bytes(split.call) > 0);  // for split-K
  check_each(split.routine, planes_of(layer));
}

TEST_CASE("the padding between planes may hold another operand", "[networks][planes][long]") {
  // Planes of two rows. Each of A's is followed by one of C's, and the first two by a row of B.
  const cl::Buffer buffer = upload<float>({1, 2, 3,  4,  0, 0, 0, 0, 1,   10,    //
                                           5, 6, 7,  8,  0, 0, 0, 0, 100, 1000,  //
                                           9, 1, 77, 77, 0, 0});
  const auto rows_from = [&](Index offset) {
    return in_planes(clgemm::row_major<float>(buffer, 5, 2, 2, offset), 2, 3, 3);
  };
  const auto b = clgemm::row_major<float>(buffer, 2, 2, 10, 8);
  clgemm::Gemm<float, GemmMinimal>{queue()}(1, rows_from(0), b, 0, rows_from(4));
  CHECK(download<float>(buffer) ==
        std::vector<float>{1, 2, 3,  4,  201, 2010, 403, 4030, 1,   10,    //
                           5, 6, 7,  8,  605, 6050, 807, 8070, 100, 1000,  //
                           9, 1, 77, 77, 109, 1090});
}
