#include "../support/concurrency.hpp"
#include "../support/networks.hpp"

using namespace test;
using clgemm::batch;

namespace {

const Problem listed = with_lists(ragged);

int launches_of(MockDriver& mock, const Routine& routine, const Problem& layer) {
  check(routine, layer);  // which may also run a kernel's self-test
  mock.launches = 0;
  check(routine, layer);
  return mock.launches;
}

}  // namespace

TEST_CASE("batches are right in the reshaped kernel", "[networks][batch]") {
  check_each(extended_gemm<float>(), batches_of(ragged));
  check_each(extended_gemm<float, GemmMobile>(), batches_of(listed));
}

TEST_CASE("batches are right in the direct kernel", "[networks][batch]") {
  const Routine routine = extended_gemm<float, SlicedDirect>();
  check_each(routine, batches_of(listed));
  check_each(routine, batches_of(with_alignment(ragged, Alignment::all)));
  for (const Batching batching : {Batching::strided, Batching::listed, Batching::interleaved})
    check(routine, batched(with_alignment(listed, Alignment::first_entry), 5, batching));
}

TIERED_TEST_CASE("a batch's entries may have any size", "[networks][batch]") {
  const Routine routine =
      tier.pick(extended_gemm<float, SlicedDirect>(), extended_gemm<float, GemmMobile>());
  check_each(routine, sizes_of(batched(listed, 5)));
  check_each(routine, without_products(batched(listed, 5)));
}

TEMPLATE_TEST_CASE("batches are right in every precision", "[networks][batch][long]", double,
                   ComplexDouble, clgemm::bfloat16, MIXED_PRECISIONS) {
  if (!supports<TestType>()) SKIP("the device has no double precision");
  check_each(extended_gemm<TestType, GemmMinimal>(), batches_of(listed));
}

TEST_CASE("a batch in half is widened as it is packed", "[networks][batch][long]") {
  check(extended_gemm<clgemm::half, OddReshaped>(), batched(ragged, 3));
}

TEST_CASE("a batch's C may be row-major and conjugated", "[networks][batch][long]") {
  const Routine routine = GENERATE(extended_gemm<ComplexFloat, OddReshaped>(),
                                   extended_gemm<ComplexFloat, SlicedDirect>());
  Problem layer = with_lists(layer_of("TNT", 37, 19, 23));
  layer.a.conjugated = layer.b.conjugated = layer.c.conjugated = true;
  check_each(routine, batches_of(layer));
}

TEST_CASE("transposed, conjugated and adjoint apply to each entry", "[networks][batch][long]") {
  using Numbers = std::vector<ComplexFloat>;
  const auto columns =
      batch(clgemm::col_major<ComplexFloat>(upload(Numbers{{1, 2}, {3, 0}, {0, 1}, {2, -1}}), 2, 1),
            2, 2);
  const auto c = filled(1, 2, ComplexFloat());
  const clgemm::Gemm<ComplexFloat, OddReshaped> multiply(queue());
  const auto products = [&](const auto& left, const auto& right) {
    multiply(Numbers{1, 2}, left, right, 0, batch(c.block(0, 0, 1, 1), 2, 1));
    return download<ComplexFloat>(c.buffer());
  };
  CHECK(transposed(columns).count() == 2);
  CHECK(products(transposed(columns), columns) == Numbers{{6, 4}, {4, -8}});
  CHECK(products(adjoint(columns), conjugated(columns)) == Numbers{{6, -4}, {4, 8}});
}

TEST_CASE("a batch may have more entries than a GPU's grid has layers", "[networks][batch]") {
  const Routine routine =
      GENERATE(extended_gemm<float, GemmMobile>(), extended_gemm<float, SlicedDirect>());
  Problem layer = batched(layer_of("NNN", 2, 3, 2), 66000);
  layer.a.batching = Batching::periodic;
  layer.b.batching = Batching::listed;
  check(routine, with_lists(layer));
}

TEST_CASE("a batch takes as many launches as one product", "[networks][batch]") {
  MockDriver mock;
  for (const Batching batching : {Batching::strided, Batching::listed}) {
    const Problem layer = batched(listed, 40, batching);
    CHECK(launches_of(mock, extended_gemm<float, SlicedDirect>(), layer) == 1);
    CHECK(launches_of(mock, extended_gemm<float, GemmMobile>(), layer) == 3);  // two of them pack
    CHECK(launches_of(mock, extended_gemm<float>(),
                      with_scratch_share(batched(ragged, 40, batching), 0)) == 1);
  }
  CHECK(launches_of(mock, extended_gemm<float>(), batched(ragged, 0)) == 0);
}

TEST_CASE_METHOD(AsGpu, "a batch of small outputs splits a long k", "[networks][batch][long]") {
  const Problem layer = with_lists(batched(layer_of("NNN", 9, 5, 6001), 5, Batching::listed));
  CHECK(launches_of(mock, extended_gemm<float>(), layer) == 2);
  for (const double share : {1.0, 0.4, is_llvmpipe() ? 0.2 : 0.0})  // which needs some
    check(extended_gemm<float>(), with_scratch_share(layer, share));
}

TEST_CASE("a batch makes passes where scratch is short", "[networks][batch][scratch]") {
  for (const double share : {1.0, 0.6, 0.2}) {
    const Problem base = with_scratch_share(listed, share);
    Problem periodic = batched(base, 11);
    periodic.a.batching = Batching::periodic;
    check_each(extended_gemm<float, GemmMobile>(),
               {batched(base, 11), batched(base, 11, Batching::listed), periodic});
  }
  // Less than one entry wants, so each entry's beta must count just once.
  const Problem deep = with_lists(batched(layer_of("NNN", 37, 19, 1201), 5));
  check(extended_gemm<float, GemmMobile>(), with_scratch_share(deep, 0.05));
}

TEST_CASE("a batch waits for its events, and keeps its own lists", "[networks][batch]") {
  const cl::CommandQueue on = queue_of_each_kind();
  if (on() == nullptr) SKIP("the device has no out-of-order queues");
  check_waits_for_its_events(extended_gemm<float, GemmMobile>(),
                             batched(listed, 5, Batching::listed), on);
}
