// What Auto does in level 3 on devices that the machine does not have.

#include "../support/check.hpp"
#include "../support/made_up.hpp"
#include "../support/mock_driver.hpp"

using namespace test;

namespace {

struct OnGpu {
  MockDriver mock;
  Random random{1};

  OnGpu() { mock.disguise_as(made_up_devices().at("AMD")); }
};

}  // namespace

TEST_CASE_METHOD(OnGpu, "each kernel of level 3 is right as if on a GPU", "[level3][devices]") {
  for (const char* name : {"symm", "syrk", "trmm", "trsm", "omatcopy"}) {
    check(the(name), scaled_by({133, 67}, -2, 1));
  }
  CHECK(mock.largest_group > 1);
}

TEST_CASE_METHOD(OnGpu, "symmetric products are right as if on a GPU", "[level3][devices][long]") {
  for (const Routine& routine : named("symm", "float")) {
    check_orientations(routine, {133, 67}, {0, 1, 2, 3, 12, 13, 14, 15}, random);
    check_orientations(routine, {1, 5}, {0}, random);
  }
  for (const Routine& routine : named("hemm", "complex-float")) {
    check_orientations(routine, {133, 67}, {0, 1, 2, 3}, random);
  }
  check_orientations(the("symm", "half"), {133, 67}, {0, 1}, random);
}

TEST_CASE_METHOD(OnGpu, "a symmetric operand is expanded in panels where scratch is short",
                 "[level3][devices][scratch][long]") {
  for (const Routine& routine : joined({named("symm", "float"), {the("hemm", "complex-float")}})) {
    for (const int orientation : {0, 1}) {
      const Problem problem = randomized(routine, oriented({531, 67}, orientation), random);
      const TestCall whole(routine, problem);
      mock.launches = 0;
      CHECK(whole.run());
      const int launches_of_whole = mock.launches.exchange(0);

      TestCall in_panels(routine, problem);
      in_panels.call.scratch = dirty_scratch(routine.scratch_bytes(whole.call) * 2 / 3);
      CHECK(in_panels.run());
      INFO(routine.title());
      CHECK(mock.launches > launches_of_whole);
    }
  }
}

TEST_CASE_METHOD(OnGpu, "the last panel of a symmetric operand may be one row",
                 "[level3][devices][long]") {
  for (const Routine& routine : named("symm", "float")) {
    check_orientations(routine, {257, 67}, {0, 1, 2, 3}, random);
    for (const int orientation : {0, 1, 2, 3}) {
      TestCall tested(routine, oriented({17, 5}, orientation));
      tested.call.scratch = dirty_scratch(std::size_t{16} * 128);  // 16 aligned rows
      mock.launches = 0;
      CHECK(tested.run());
      CHECK(mock.launches == 4);
    }
  }
}

TEST_CASE_METHOD(OnGpu, "updates of a triangle are right as if on a GPU",
                 "[level3][devices][long]") {
  for (const Routine& routine :
       joined({named("gemmt syrk syr2k", "float"), named("herk her2k", "complex-float")})) {
    check_orientations(routine, {133, 35}, {0, 1, 8, 9}, random);
    check_orientations(routine, {531, 9}, {0, 1}, random);
    check(routine, scaled_by({133, 35}, 0, 2));
  }
  check_orientations(the("syrk", "half"), {133, 35}, {0, 1}, random);
}

TEST_CASE_METHOD(OnGpu, "an update of a small triangle splits a long k",
                 "[level3][devices][long]") {
  for (const Routine& routine : {the("syrk"), the("syrk", "half"), the("herk", "complex-float"),
                                 the("her2k", "complex-float")}) {
    const Problem sizes{37, 5001};
    INFO(routine.title());
    CHECK(routine.scratch_bytes(TestCall(routine, sizes).call) > 0);  // for split-K
    check_orientations(routine, sizes, {1}, random);
    // A Hermitian diagonal must stay complex until this alpha has multiplied it.
    check(routine, scaled_by(sizes, {3, -1}, -2));
  }
}

TEST_CASE_METHOD(OnGpu, "Trmm and Trsm are right as if on a GPU", "[level3][devices][long]") {
  for (const Routine& routine : named("trmm trsm", GENERATE("float", "complex-float"))) {
    for (const Index order : {1, 5, 31, 32, 33}) {
      check_orientations(routine, {order, 77}, {0, 1, 2, 3, 4, 5, 6, 7}, random);
    }
    check_orientations(routine, {133, 67}, {0, 1, 6, 7}, random);
    check_orientations(routine, {531, 19}, {0, 1}, random);
    check(routine, scaled_by({133, 67}, 0, 0));
  }
  CHECK(mock.largest_group > 1);
}

TEST_CASE_METHOD(OnGpu, "Trmm takes two launches for each panel, and halves without scratch",
                 "[level3][devices][scratch][long]") {
  const Routine& routine = the("trmm");
  for (const int orientation : {0, 1, 2, 3}) {
    const Problem problem = randomized(routine, oriented({333, 300}, orientation), random);
    const auto launches_with = [&](std::size_t scratch_bytes) {
      TestCall tested(routine, problem);
      tested.call.scratch = dirty_scratch(scratch_bytes);
      mock.launches = 0;
      CHECK(tested.run());
      return mock.launches.load();
    };
    const std::size_t ample = routine.scratch_bytes(TestCall(routine, problem).call);
    if (is_llvmpipe()) {  // whose limit on sums rules out one product over a triangular range of k
      CHECK(launches_with(ample) > 6);
      continue;
    }
    CHECK(launches_with(ample) == 2);
    CHECK(launches_with(ample / 2) == 6);
    CHECK(launches_with(16) > 6);
  }
  check_spread_of_infinity_and_nan(routine, 333);
}

TEST_CASE_METHOD(OnGpu, "Trmm and Trsm keep their promises as if on a GPU",
                 "[level3][devices][long]") {
  for (const Routine& routine : named("trmm trsm", "float")) {
    check_spread_of_infinity_and_nan(routine, 133);
    if (routine.is("trsm")) check_ill_conditioned_solves(routine, 133);
  }
  for (const Routine& routine : named("trsm", "half complex-double")) {
    check_orientations(routine, {133, 35}, {0, 1}, random);
  }
}

TEST_CASE_METHOD(OnGpu, "the copies are right as if on a GPU", "[level3][devices][copy][long]") {
  // Flat, square and tall tiles.
  for (const Problem& sizes : {Problem{5, 601}, Problem{133, 67}, Problem{601, 5}}) {
    check_orientations(the("omatcopy"), sizes, {0, 2}, random);
  }
  for (const Routine& routine :
       joined({named("dgmm", "float"), named("omatcopy", "complex-double")})) {
    check_orientations(routine, {133, 67}, {0, 2, 8, 10}, random);
  }
  for (const Routine& routine : those(named("omatcopy", "conversion"), [](const Routine& r) {
         return r.input == &element<clgemm::bfloat16>();
       })) {
    check(routine, oriented(scaled_by({77, 45}, -2, 0), 2));
  }
  CHECK(mock.largest_group > 1);
}

TEST_CASE("level 3 is right on aligned operands as if on a large GPU", "[level3][devices][long]") {
  MockDriver mock;
  mock.disguise_as(made_up_devices().at("Hopper"));
  for (const Routine& routine : named("symm syrk trmm trsm", "float")) {
    for (const int orientation : {0, 1}) {
      check(routine, oriented(scaled_by({272, 64}, -2, 1), orientation));
    }
  }
}
