// Batches whose entries are repeated, are chosen by indices on the device, or have ragged rows.

#include <limits>

#include "../support/binding.hpp"
#include "../support/concurrency.hpp"
#include "../support/instruction_models.hpp"
#include "../support/transformer.hpp"
#include "../support/units.hpp"

using namespace test;

namespace {

constexpr std::int32_t least_int = std::numeric_limits<std::int32_t>::min();
constexpr std::int32_t most_int = std::numeric_limits<std::int32_t>::max();

/// The inputs are A and B, or A and x. `make` gives a batch of that many entries.
template <class Make>
Problems repeats_of(const std::string& inputs, Make make) {
  Problems problems;
  for (const char letter : inputs) {
    for (const Index repeats : {2, 3, 12})
      problems.push_back(with_repeats(make(12), letter, repeats));
    for (const Batching batching : {Batching::listed, Batching::periodic, Batching::stride_0})
      problems.emplace_back(with_repeats(make(12), letter, 3))[letter].batching = batching;
    problems.push_back(with_repeats(make(0), letter, 2));
  }
  problems.push_back(with_repeats(with_repeats(make(12), inputs.front(), 4), inputs.back(), 6));
  return problems;
}

/// `six` is a batch of six entries.
Problems indices_of(const std::string& inputs, const Problem& six) {
  const Numbers32 within = {3, 0, 3, 1, 4, 0};
  const Numbers32 beyond = {-1, 5, least_int, most_int, 2, 1 << 20};
  Problems problems = {with_indices(with_indices(six, inputs[0], 5, within), inputs[1], 3, beyond)};
  for (const char letter : inputs) {
    problems.push_back(with_indices(six, letter, 5, within));
    problems.push_back(with_indices(six, letter, 1, beyond));
    problems.push_back(with_indices(six, letter, 40, {39}));
    problems.push_back(with_indices(six, letter, 2, {}));
    problems.push_back(with_indices(with_repeats(six, letter, 2), letter, 2, beyond));
    for (const Batching batching : {Batching::listed, Batching::periodic, Batching::interleaved})
      problems.emplace_back(with_indices(six, letter, 5, beyond))[letter].batching = batching;
  }
  return problems;
}

/// Entries that are empty, within a tile and across several, and ends that break the rules.
Problems ends_of(const Problem& layer) {
  const auto rows = static_cast<std::int32_t>(layer.m);
  const Numbers32 uneven = {0, 1, 1, 18, rows / 2, rows / 2, rows - 3};
  Problems problems = {with_ends(layer, uneven, Batching::none),
                       with_ends(layer, uneven, Batching::listed),
                       with_ends(scaled_by(layer, 1, 0), uneven),
                       with_ends(scaled_by(layer, 0, 2), uneven),
                       with_repeats(with_ends(layer, {5, 16, 32, rows}), 'B', 2),
                       with_indices(with_ends(layer, uneven), 'B', 3, {0, 2, 1, -4, 1, 0, 77})};
  for (const Numbers32& ends :
       {uneven, Numbers32{rows}, Numbers32{0, 0, 0}, Numbers32{}, Numbers32{16, 32, 64, 128},
        Numbers32{least_int, -1, 9, rows + 1, most_int}, Numbers32{20, 10, rows - 1},
        Numbers32{rows, 0, rows, least_int, most_int, 7}})
    problems.push_back(with_ends(layer, ends));
  return problems;
}

Problem with_many_ends(const Problem& layer, int count) {
  Random random(1);
  Numbers32 ends;
  for (int i = 0; i < count; ++i) ends.push_back(random.between(0, static_cast<int>(layer.m)));
  std::sort(ends.begin(), ends.end());
  return with_ends(layer, ends);
}

void check_repeats_and_indices(const Routine& routine, const Problem& layer) {
  check_each(routine, repeats_of("AB", [&](Index count) { return batched(layer, count); }));
  check_each(routine, indices_of("AB", batched(layer, 6)));
}

void check_experts(const Routine& routine, const Problem& layer) {
  check_repeats_and_indices(routine, layer);
  check_each(routine, ends_of(layer));
}

const Problem expert_layer = layer_of("TNT", 139, 19, 23);

}  // namespace

TEST_CASE("a batch's entries may be repeated or indexed", "[networks][experts]") {
  check_repeats_and_indices(transformer_gemm<float, SlicedDirect>(), with_lists(test::ragged));
}

TEST_CASE("a batch's rows may be ragged", "[networks][experts]") {
  check_each(transformer_gemm<float>(), ends_of(expert_layer));
  check(transformer_gemm<float>(), with_many_ends(expert_layer, 300));
}

TEMPLATE_TEST_CASE("experts are right in each portable loop", "[networks][experts][long]", Auto,
                   SlicedDirect, GemmMobile) {
  const Routine routine = transformer_gemm<float, TestType>();
  check_experts(routine, expert_layer);
  check_experts(routine, with_lists(with_masked_epilogue(expert_layer)));
  check(routine, with_many_ends(layer_of("TNT", 90, 3, 2), 66000));
}

TEMPLATE_TEST_CASE("ragged rows may have any layout", "[networks][experts][long]", Auto,
                   SlicedDirect, GemmMobile) {
  for (const char* layouts : {"NNN", "NTT", "TTN"})
    check_each(transformer_gemm<float, TestType>(), ends_of(layer_of(layouts, 139, 19, 23)));
  check_each(transformer_gemm<float, TestType>(),
             ends_of(with_alignment(layer_of("NNN", 144, 32, 32), Alignment::all)));
}

TEMPLATE_TEST_CASE("experts are right in other precisions", "[networks][experts][long]", double,
                   clgemm::half, clgemm::bfloat16, MIXED_PRECISIONS) {
  if (!supports<TestType>()) SKIP("the device has no double precision");
  check_experts(transformer_gemm<TestType>(),
                with_alignment(layer_of("TNT", 300, 144, 80), Alignment::all));
}

TEST_CASE("experts are widened as they are packed", "[networks][experts][long]") {
  check_experts(transformer_gemm<clgemm::half, OddReshaped>(), expert_layer);
}

TEST_CASE("experts are right as if on a GPU", "[networks][experts][long]") {
  MockDriver mock;
  mock.disguise_as(made_up_devices().at(GENERATE("AMD", "Mali")));
  check_experts(transformer_gemm<float>(), expert_layer);
  // These outputs are few enough to split k.
  const Problem deep = layer_of("TNT", 9, 5, 6001);
  check_each(transformer_gemm<float>(),
             {with_ends(deep, {2, 2, 8}), with_indices(batched(deep, 3), 'B', 2, {1, 7, 0})});
}

TEMPLATE_TEST_CASE("experts are right on matrix units", "[networks][experts][units][long]", Wgmma,
                   Mma, Streamed<Mma>) {
  if (!has_mma()) SKIP("it needs matrix units");
  const Routine routine = transformer_gemm<clgemm::half, TestType>();
  const Problem layer = with_alignment(layer_of("TNT", 400, 144, 208), Alignment::all);
  check_experts(routine, layer);
  check_experts(routine, with_masked_epilogue(layer_of("TNT", 139, 133, 203)));
  check_each(routine, ends_of(with_alignment(layer_of("NTN", 400, 144, 208), Alignment::all)));
  check(routine, with_many_ends(layer, 150));
}

TEST_CASE("experts are right on a model of AMD's matrix units",
          "[networks][experts][units][long]") {
  if (is_llvmpipe()) SKIP("llvmpipe ends long loops early");
  const ModelledGpu gpu("gfx1100");
  const Problem layer = with_alignment(layer_of("TNT", 139, 70, 48), Alignment::all);
  check_each(transformer_gemm<clgemm::half>(), {with_repeats(batched(layer, 4), 'B', 2),
                                                with_indices(batched(layer, 3), 'B', 2, {1, 7, 0}),
                                                with_ends(layer, {0, 1, 70, 70, 137})});
}

TEST_CASE("experts make passes where scratch is short", "[networks][experts][scratch][long]") {
  for (const double share : {0.6, 0.3}) {
    const Problem layer = with_scratch_share(layer_of("TNT", 139, 70, 301), share);
    const Problem six = with_lists(batched(layer, 6));
    check_each(
        transformer_gemm<float, GemmMobile>(),
        {with_repeats(six, 'B', 3), with_repeats(six, 'A', 2),
         with_indices(six, 'B', 5, {3, 0, 3, 1, 9, 0}), with_ends(layer, {0, 1, 70, 70, 137})});
  }
  check_each(transformer_gemm<float>(), ends_of(with_scratch(expert_layer, 0)));
}

TEST_CASE("batches of vectors may be repeated", "[networks][experts]") {
  const auto vectors = [](Index count) {
    return with_lists(batched_vectors(Problem{9, 70}, count));
  };
  check_each(rows::batched_gemv<float>(), repeats_of("Ax", vectors));
  Problems sums = repeats_of("x", vectors);
  sums.pop_back();
  check_each(rows::batched_axpy<float>(), sums);
}

TEMPLATE_TEST_CASE("a gemv's inputs may be indexed", "[networks][experts][long]", float, double,
                   clgemm::half) {
  if (!supports<TestType>()) SKIP("the device has no double precision");
  for (const char* layouts : {"TNN", "NNN"}) {
    const Problem layer =
        with_increment(layer_of(layouts, 37, 70, 1), 'x', layouts[0] == 'T' ? 1 : -2);
    check_each(transformer_gemv<TestType>(),
               indices_of("Ax", with_lists(batched_vectors(layer, 6))));
  }
}

TEST_CASE("indices and ends are read once they are written", "[networks][experts]") {
  const cl::CommandQueue on = queue_of_each_kind();
  if (on() == nullptr) SKIP("the device has no out-of-order queues");
  const Problem chosen = with_indices(with_ends(expert_layer, {5, 60, 139}), 'B', 4, {3, 1, 2});
  check_waits_for_its_events(transformer_gemm<float>(), chosen, on);

  // An earlier command on an in-order queue needs no event.
  TestCall tested(transformer_gemm<float>(), chosen);
  Gate gate;
  for (Lookup* lookup : tested.call.lookups()) gate.delay(lookup->buffer, queue());
  const cl::Event done = tested.start();
  gate.open();
  REQUIRE(done.wait() == CL_SUCCESS);
  CHECK(tested.verify());
}

TEST_CASE("ragged rows take one launch", "[networks][experts][long]") {
  const TestCall tested(transformer_gemm<float>(),
                        with_scratch(with_many_ends(expert_layer, 40), 0));
  MockDriver mock;
  CHECK(tested.run());
  CHECK(mock.launches == 1);
}

// NOLINTBEGIN(bugprone-unchecked-optional-access): each call has the parts that a test changes

TEST_CASE("repeats are checked", "[networks][experts][bad-input]") {
  const BadCall bad(transformer_gemm<float>(), with_repeats(batched(expert_layer, 6), 'B', 2));
  bad.check_refused("B has 9 entries but C has 6", [](Call& x) { x.b.repeats = 3; });
  const auto repeat_output = [](char letter) {
    return [letter](Call& x) {
      x[letter].batch.count = 3;
      x[letter].repeats = 2;
    };
  };
  bad.check_refused("entry 0 of C overlaps entry 1 of C", repeat_output('C'));
  for (const Routine& routine : {rows::batched_gemv<float>(), rows::batched_axpy<float>()}) {
    BadCall(routine, batched_vectors(Problem{9, 7}, 6))
        .check_refused("entry 0 of y overlaps entry 1 of y", repeat_output('y'));
  }

  const auto entries = clgemm::batch(filled(1, 1, 0.F), 5, 0);
  CHECK(repeated(repeated(entries, 2), 3).count() == 30);
  CHECK(argument_error_of([&] { repeated(entries, 0); }) ==
        "repeated: each entry must serve at least once, not 0 times");
}

TEST_CASE("indices are checked", "[networks][experts][bad-input]") {
  const BadCall bad(transformer_gemm<float>(),
                    with_indices(batched(expert_layer, 3), 'B', 4, {0, 1, 2}));
  bad.check_refused("B has 2 entries but C has 3", [](Call& x) { x.b.indices->values.pop_back(); });
  bad.check_refused("B has indices, but no entries to choose from",
                    [](Call& x) { x.b.batch.count = 0; });
  bad.check_refused("B needs", [](Call& x) { x.b.batch.count = 5; });
  bad.check_refused("B's indices needs 4 elements", [](Call& x) { ++x.b.indices->offset; });
  bad.check_refused("B's indices needs an increment of 1",
                    [](Call& x) { x.b.indices->increment = -1; });
  bad.check_refused("overlaps the vector of B's indices", [](Call& x) {
    x.b.indices->buffer = x.c.buffer;
    x.b.indices->offset = x.c.offset;
  });
  bad.check_refused("overlaps", [](Call& x) { x.scratch = x.b.indices->buffer; });

  const BadCall vectors(transformer_gemv<float>(),
                        with_indices(batched_vectors(Problem{9, 7}, 2), 'x', 4, {0, 1}));
  vectors.check_refused("x has 1 entries but y has 2",
                        [](Call& x) { x.x.indices->values.pop_back(); });
  vectors.check_refused("x's indices needs an increment of 1",
                        [](Call& x) { x.x.indices->increment = 0; });
}

TEST_CASE("ragged rows are checked", "[networks][experts][bad-input]") {
  const BadCall bad(transformer_gemm<float>(), with_ends(expert_layer, {5, 60, 139}));
  bad.check_refused("B has 2 entries but C has 3", [](Call& x) { x.b.batch.count = 2; });
  bad.check_refused("C is 139 x 19 but A * B is 138 x 19", [](Call& x) { --x.a.rows; });
  bad.check_refused("ends needs 5 elements", [](Call& x) { ++x.ends->offset; });
  bad.check_refused("ends needs an increment of 1", [](Call& x) { x.ends->increment = -1; });
  bad.check_refused("overlaps the vector of A's ends", [](Call& x) {
    x.ends->buffer = x.c.buffer;
    x.ends->offset = x.c.offset;
  });
  bad.check_refused("overlaps",
                    [](Call& x) { x.a.buffer = x.c.buffer, x.a.ld = 23, x.a.rows = x.c.rows = 9; });

  const cl::Buffer numbers = upload(Numbers32{1, 1, 2});
  const auto ends_at = [&](Index offset) {
    return clgemm::Vector<std::int32_t>(numbers, 2, 1, offset);
  };
  CHECK(argument_error_of([&] {
          clgemm::Gemm<float>{queue()}(1, clgemm::ragged(filled(2, 2, 1.F), ends_at(0)),
                                       filled(2, 2, 1.F), 0,
                                       clgemm::ragged(filled(2, 2, 1.F), ends_at(1)));
        }) == "gemm: A and C must be ragged with the same ends");
}

// NOLINTEND(bugprone-unchecked-optional-access)
