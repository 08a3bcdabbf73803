#include "../support/concurrency.hpp"
#include "../support/networks/sweeps.hpp"

using namespace test::networks;
using clgemm::batch;
using test::ComplexFloat;
using test::Index;

namespace {

const Layer listed = with_lists(ragged);

int launches_of(test::MockDriver& mock, const Routine& routine, const Layer& layer) {
  CHECK(fault_in(routine, layer) == "none");  // which may also try a kernel out
  mock.launches = 0;
  CHECK(fault_in(routine, layer) == "none");
  return mock.launches;
}

}  // namespace

TEST_CASE("batches are right in the reshaped kernel", "[networks][batch]") {
  CHECK(fault_in_any(gemm<float>(), batches_of(ragged)) == "none");
  CHECK(fault_in_any(gemm<float, GemmMobile>(), batches_of(listed)) == "none");
}

TEST_CASE("batches are right in the direct kernel", "[networks][batch]") {
  const Routine routine = gemm<float, LayeredDirect>();
  CHECK(fault_in_any(routine, batches_of(listed)) == "none");
  CHECK(fault_in_any(routine, batches_of(with_alignment(ragged, Aligned::all))) == "none");
  for (const Spread spread : {Spread::strided, Spread::listed, Spread::interleaved})
    CHECK(fault_in(routine, batched(with_alignment(listed, Aligned::first_member), 5, spread)) ==
          "none");
}

TEST_CASE("a batch's members may have any size", "[networks][batch]") {
  const Routine routine = GENERATE(gemm<float, GemmMobile>(), gemm<float, LayeredDirect>());
  CHECK(fault_in_any(routine, sizes_of(batched(listed, 5))) == "none");
  CHECK(fault_in_any(routine, without_products(batched(listed, 5))) == "none");
}

TEMPLATE_TEST_CASE("batches are right in every precision", "[networks][batch]", double,
                   test::ComplexDouble, clgemm::bfloat16, MIXED_PRECISIONS) {
  if (!test::supports<TestType>()) SKIP("the device has no double precision");
  CHECK(fault_in_any(gemm<TestType, GemmMinimal>(), batches_of(listed)) == "none");
}

TEST_CASE("a batch in half is widened as it is packed", "[networks][batch]") {
  CHECK(fault_in(gemm<clgemm::half, OddReshaped>(), batched(ragged, 3)) == "none");
}

TEST_CASE("a batch's C may be row-major and conjugated", "[networks][batch]") {
  const Routine routine =
      GENERATE(gemm<ComplexFloat, OddReshaped>(), gemm<ComplexFloat, LayeredDirect>());
  Layer layer = with_lists(layer_of("TNT", 37, 19, 23));
  layer.a.conjugated = layer.b.conjugated = layer.c.conjugated = true;
  CHECK(fault_in_any(routine, batches_of(layer)) == "none");
}

TEST_CASE("transposed, conjugated and adjoint apply to each member", "[networks][batch]") {
  using Numbers = std::vector<ComplexFloat>;
  const auto columns = batch(
      clgemm::col_major<ComplexFloat>(test::upload(Numbers{{1, 2}, {3, 0}, {0, 1}, {2, -1}}), 2, 1),
      2, 2);
  const auto c = test::filled(1, 2, ComplexFloat());
  const clgemm::Gemm<ComplexFloat, OddReshaped> multiply(test::queue());
  const auto products = [&](const auto& left, const auto& right) {
    multiply(Numbers{1, 2}, left, right, 0, batch(c.block(0, 0, 1, 1), 2, 1));
    return test::download<ComplexFloat>(c.buffer());
  };
  CHECK(transposed(columns).count() == 2);
  CHECK(products(transposed(columns), columns) == Numbers{{6, 4}, {4, -8}});
  CHECK(products(adjoint(columns), conjugated(columns)) == Numbers{{6, -4}, {4, 8}});
}

TEST_CASE("a batch may have more members than a GPU's grid has layers", "[networks][batch]") {
  const Routine routine = GENERATE(gemm<float, GemmMobile>(), gemm<float, LayeredDirect>());
  Layer layer = batched(layer_of("NNN", 2, 3, 2), 66000);
  layer.a.spread = Spread::period_2;
  layer.b.spread = Spread::listed;
  CHECK(fault_in(routine, with_lists(layer)) == "none");
}

TEST_CASE("a batch takes as many launches as one product", "[networks][batch]") {
  test::MockDriver mock;
  for (const Spread spread : {Spread::strided, Spread::listed}) {
    const Layer layer = batched(listed, 40, spread);
    CHECK(launches_of(mock, gemm<float, LayeredDirect>(), layer) == 1);
    CHECK(launches_of(mock, gemm<float, GemmMobile>(), layer) == 3);  // two of them pack
    CHECK(launches_of(mock, gemm<float>(), with_scratch_share(batched(ragged, 40, spread), 0)) ==
          1);
  }
  CHECK(launches_of(mock, gemm<float>(), batched(ragged, 0)) == 0);
}

TEST_CASE_METHOD(AsGpu, "a batch of small outputs splits a long k", "[networks][batch]") {
  const Layer layer = with_lists(batched(layer_of("NNN", 9, 5, 6001), 5, Spread::listed));
  CHECK(launches_of(mock, gemm<float>(), layer) == 2);
  for (const double share : {1.0, 0.4, test::is_llvmpipe() ? 0.2 : 0.0})  // which needs some
    CHECK(fault_in(gemm<float>(), with_scratch_share(layer, share)) == "none");
}

TEST_CASE("a batch makes passes where scratch is short", "[networks][batch][scratch]") {
  for (const double share : {1.0, 0.6, 0.2}) {
    const Layer base = with_scratch_share(listed, share);
    Layer periodic = batched(base, 11);
    periodic.a.spread = Spread::period_2;
    CHECK(fault_in_any(gemm<float, GemmMobile>(),
                       {batched(base, 11), batched(base, 11, Spread::listed), periodic}) == "none");
  }
  // Less than one member wants, so each member's beta must count just once.
  const Layer deep = with_lists(batched(layer_of("NNN", 37, 19, 1201), 5));
  CHECK(fault_in(gemm<float, GemmMobile>(), with_scratch_share(deep, 0.05)) == "none");
}

TEST_CASE("a batch waits for its events, and keeps its own lists", "[networks][batch]") {
  const cl::CommandQueue queue = test::queue_of_each_kind();
  if (queue() == nullptr) SKIP("the device has no out-of-order queues");
  Trial trial(gemm<float, GemmMobile>(), batched(listed, 5, Spread::listed));
  const cl::CommandQueue supplier = test::sibling_of(queue);
  test::Gate gate;
  trial.call.queue = queue;
  trial.call.after = {gate.delay(trial.call.a.buffer, supplier),
                      gate.delay(trial.call.b.buffer, supplier)};
  const cl::Event done = trial.start();
  queue.flush();
  CHECK(test::is_pending(done));
  gate.open();
  REQUIRE(done.wait() == CL_SUCCESS);
  CHECK(trial.fault() == "none");
}
