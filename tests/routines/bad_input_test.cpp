// What every routine refuses.

#include <algorithm>

#include "../support/check.hpp"

using namespace test;

namespace {

std::string name_of(char letter) { return letter == 'r' ? "result" : std::string(1, letter); }

/// Each buffer has room for any other operand.
Problem small_problem(int orientation = 0) {
  Problem problem = oriented(scaled_by({8, 6, 5}, 2, 1), orientation);
  problem.a.band = {2, 1};
  for (const char letter : std::string("ABCxyzr")) problem[letter].guard = 400;
  return problem;
}

/// Checks that the message starts with the operand's name and then those words.
void check_refused(const BadCall& call, char letter, const std::string& words) {
  const std::string start = name_of(letter) + " " + words;
  INFO(call.routine.title());
  CHECK(call.refusal().substr(0, start.size()) == start);
}

/// The checks do not depend on the precision, except through the size of an element.
template <class Check>
void for_each_operand(Check check) {
  for (const Routine& routine : named("", "float complex-double half mixed conversion")) {
    for (const char letter : routine.operands()) {
      BadCall call(routine, small_problem());
      INFO(routine.title() << ", " << letter);
      check(call, letter);
    }
  }
}

/// Operands anywhere in one buffer, as blocks of one matrix or of its transpose.
Problem in_one_buffer(const Routine& routine, Random& random) {
  const auto size = [&] { return random.between(1, 4); };
  Problem problem = scaled_by({size(), size(), size()}, -2, 1);
  problem = oriented(problem, random.between(0, orientations - 1));
  const int ld = random.between(4, 7);
  problem.shared_ld = ld;
  for (const char letter : routine.operands()) {
    problem[letter].offset = random.between(0, 24);
    problem[letter].unit = random.flip();
  }
  problem.x.increment = random.one_of({1, 2, -1, ld});
  return problem;
}

bool share_a_place(const Operand& x, const Operand& y) {
  const std::vector<Index> first = x.places();
  const std::vector<Index> second = y.places();
  return std::find_first_of(first.begin(), first.end(), second.begin(), second.end()) !=
         first.end();
}

}  // namespace

TEST_CASE("a vector of the wrong size is refused", "[errors]") {
  for_each_operand([](BadCall& call, char letter) {
    const std::string operands = call.routine.operands();
    if (call.bad[letter].form != Form::vector) return;
    if (letter == 'x' && (operands == "x" || operands == "xr")) return;
    // The last would suit a routine on the other side.
    for (const Index change : {-1, 1, -2}) {
      if (letter == 'r' && change == -2) continue;
      const Index size = call.call[letter].rows + change;
      call.check_refused(letter == 'r' ? "result must have one element"
                                       : name_of(letter) + " has " + std::to_string(size),
                         [&](Call& bad) { bad[letter].rows = size; });
    }
  });
}

TEST_CASE("a matrix of the wrong size is refused", "[errors]") {
  for (const Routine& routine : named("level3 gemm", "float")) {
    for (const char letter : routine.operands()) {
      for (const bool changes_rows : {false, true}) {
        BadCall call(routine, small_problem());
        Index& size = changes_rows ? call.bad[letter].rows : call.bad[letter].cols;
        // No other operand has the second size of these.
        const bool is_free = size == call.call.n && routine.is("syrk herk in-place");
        if (letter == 'x' || is_free) continue;
        const std::string number = std::to_string(--size);
        const std::string message = call.refusal();
        INFO(routine.title() << ", " << letter << ": " << message);
        CHECK((contains(message, number + " x ") || contains(message, " x " + number)));
        CHECK(contains(message, name_of(letter)));
      }
    }
  }
}

TEST_CASE("a matrix with a structure must be square, and of the right order", "[errors]") {
  for_each_operand([](BadCall& call, char letter) {
    Operand& x = call.bad[letter];
    if (x.structure == Structure::general || x.storage == Storage::packed) return;
    for (const auto& [rows, cols] : {std::pair{8, 9}, {8, 7}, {7, 8}}) {
      x.rows = rows;
      x.cols = cols;
      check_refused(call, letter, "must be square");
    }
    x.rows = x.cols = 6;
    if (call.routine.is("level3")) CHECK(contains(call.refusal(), "6 x 6"));
  });
}

TEST_CASE("a buffer that is one element short is refused", "[errors]") {
  Random random(1);
  for_each_operand([&](const BadCall& usual, char letter) {
    const Routine& routine = usual.routine;
    const auto size = [&] { return random.between(1, 20); };
    for (int round = 0; round < (usual.bad[letter].form == Form::matrix ? 8 : 2); ++round) {
      Problem problem = randomized(routine, oriented({size(), size(), size()}, 5 * round), random);
      problem[letter].guard = 0;
      if (routine.is("level3")) problem.a.unit = false;
      if (round % 3 == 1) problem.alpha = 0;  // inputs are checked even so
      BadCall call(routine, problem);
      ++call.bad[letter].offset;
      INFO(call.call);
      check_refused(call, letter,
                    "needs " + std::to_string(call.call[letter].extent() + 1) + " elements");
    }
  });
}

TEST_CASE("negative sizes and offsets are refused", "[errors]") {
  for_each_operand([](BadCall& call, char letter) {
    call.bad[letter].offset = -1;
    check_refused(call, letter, "has a negative offset");
    call.bad = call.call;
    if (call.routine.is("level1 level2")) {
      for (const char each : {'A', 'x', 'y', 'z'}) call.bad[each].rows = call.bad[each].cols = -1;
      CHECK(contains(call.refusal(), "has a negative size"));
    } else if (letter != 'x') {
      call.bad[letter].rows = call.bad[letter].cols = -1;
      check_refused(call, letter, "has a negative size");
    }
  });
}

TEST_CASE("a small ld or a negative count of diagonals is refused", "[errors]") {
  for_each_operand([](const BadCall& usual, char letter) {
    if (usual.bad[letter].form != Form::matrix || usual.routine.storage == Storage::packed) return;
    for (const bool by_rows : {false, true}) {
      BadCall call(usual.routine, small_problem(by_rows ? a_by_rows | b_by_rows | c_by_rows : 0));
      check_refused(call, letter,
                    "needs an ld of at least " + std::to_string(call.bad[letter].ld--));
      if (call.routine.storage != Storage::band) continue;
      call.bad = call.call;
      (by_rows ? call.bad.a.band.above : call.bad.a.band.below) = -1;
      check_refused(call, 'A', "has a negative count of diagonals");
    }
  });
}

TEST_CASE("numbers whose products overflow are refused", "[errors]") {
  constexpr Index largest = std::numeric_limits<Index>::max();
  const std::string words = "needs more elements than 64 bits can count";
  for_each_operand([&](BadCall& call, char letter) {
    Operand& x = call.bad[letter];
    x.offset = largest;
    check_refused(call, letter, words);
    if (letter == 'r' || x.storage == Storage::packed) return;
    x.offset = 0;
    x.ld = x.increment = largest / 2;
    check_refused(call, letter, words);
    x.increment = -largest - 1;
    if (x.form == Form::vector) check_refused(call, letter, words);
  });
  BadCall packed(the("spmv"), small_problem());
  packed.bad.a.rows = packed.bad.x.rows = packed.bad.y.rows = Index{1} << 33;
  check_refused(packed, 'A', words);

  BadCall band(the("gbmv"), small_problem());
  band.bad.a.band.below = band.bad.a.band.above = band.bad.a.ld = largest;
  check_refused(band, 'A', "needs");
}

TEST_CASE("an output cannot have an increment of zero", "[errors]") {
  for_each_operand([](BadCall& call, char letter) {
    if (!call.routine.writes(letter) || call.bad[letter].form != Form::vector || letter == 'r')
      return;
    call.bad[letter].increment = 0;
    check_refused(call, letter, "is written, so it cannot have an increment of zero");
  });
}

TEST_CASE("a buffer must exist, in the queue's context, and allow its use", "[errors]") {
  const cl::CommandQueue other = cold_queue();
  for_each_operand([&](BadCall& call, char letter) {
    const Bytes& bytes = call.initial(letter).bytes();
    cl::Buffer& buffer = call.bad[letter].buffer;
    buffer = cl::Buffer();
    check_refused(call, letter, "has a null buffer");
    buffer = upload(bytes, other);
    check_refused(call, letter, "is in a buffer of another context");
    if (call.routine.writes(letter)) {
      buffer = upload(bytes, queue(), CL_MEM_READ_ONLY);
      check_refused(call, letter, "is written, but its buffer is CL_MEM_READ_ONLY");
      if (call.routine.operation->outputs.back().read == Read::never) return;
    }
    buffer = upload(bytes, queue(), CL_MEM_WRITE_ONLY);
    check_refused(call, letter, "is read, but its buffer is CL_MEM_WRITE_ONLY");
  });
}

TEST_CASE("an event of another context is refused", "[errors]") {
  cl::UserEvent foreign(context_of(cold_queue()));
  foreign.setStatus(CL_COMPLETE);
  for (const Routine& routine : named("", "float")) {
    BadCall call(routine, small_problem());
    call.bad.after = {cl::Event(), foreign};
    CHECK(call.refusal() == "event 1 of the wait list is from another context than the queue");
  }
}

TEST_CASE("an output or scratch that overlaps another operand is refused", "[errors]") {
  for_each_operand([](BadCall& call, char letter) {
    if (call.routine.scratch_bytes != nullptr) {
      call.check_refused("scratch overlaps " + name_of(letter),
                         [&](Call& bad) { bad.scratch = bad[letter].buffer; });
    }
    const char output = call.routine.outputs().back();
    if (letter == output) return;
    Operand& x = call.bad[output];
    x.buffer = call.bad[letter].buffer;
    x.offset = call.routine.is("map") ? 7 : 1;  // a map's vectors share just one element
    const std::string message = call.refusal();
    INFO(message);
    CHECK((contains(message, name_of(output) + " overlaps " + name_of(letter)) ||
           contains(message, name_of(letter) + " overlaps " + name_of(output))));

    x.offset = 0;
    x.increment = -1;  // the same elements, but in another order
    if (call.routine.is("map")) CHECK(contains(call.refusal(), " overlaps "));
  });
}

TEST_CASE("an output overlaps a matrix exactly where it is stored", "[level2][errors]") {
  Random random(1);
  for (const Routine& routine : named("gemv gbmv symv sbmv spmv", "float")) {
    for (int round = 0; round < 300; ++round) {
      Problem problem = oriented({random.between(1, 4), random.between(1, 4)}, round);
      problem.a.band = {random.between(0, 3), random.between(0, 3)};
      problem.a.padding = random.between(0, 4);
      problem.a.guard = 100;
      problem.y.increment = random.one_of({1, 2, 5, -1, -3});
      problem.y.offset = random.between(0, 15);
      Call call = TestCall(routine, problem).call;
      call.y.buffer = call.a.buffer;
      const auto message = thrown<clgemm::ArgumentError>([&] { routine.scratch_bytes(call); });
      INFO(routine.name << ", round " << round << ": " << message);
      REQUIRE(contains(message, "y overlaps A") == share_a_place(call.y, call.a));
    }
  }
}

TEST_CASE("vectors overlap exactly where they share an element", "[level1][errors]") {
  Random random(2);
  const Routine axpy = the("axpy");
  for (int round = 0; round < 2000; ++round) {
    Problem problem = scaled_by({random.between(2, 20)}, 0, 0);
    problem.x.increment = random.between(1, 9);
    problem.y.increment = problem.x.increment + random.between(1, 9);
    problem.x.offset = random.between(0, 30);
    problem.y.offset = random.between(0, 30);
    problem.x.guard = 400;
    Call call = TestCall(axpy, problem).call;
    call.y.buffer = call.x.buffer;
    const auto message = thrown<clgemm::ArgumentError>([&] { axpy.run(call); });
    INFO("round " << round << ": " << message);
    REQUIRE(contains(message, "y overlaps x") == share_a_place(call.x, call.y));
  }
}

TEST_CASE("GEMM's matrices overlap exactly where they share an element", "[errors]") {
  Random random(1);
  const Routine gemm = the("gemm");
  for (int round = 0; round < 3000; ++round) {
    Problem problem{random.between(1, 3), random.between(1, 8), random.between(1, 8)};
    for (Operand* x : {&problem.a, &problem.c}) {
      x->padding = random.between(0, 6);
      x->offset = random.between(0, 20);
      x->guard = 128;
    }
    Call call = TestCall(gemm, problem).call;
    call.c.buffer = call.a.buffer;
    const auto message = thrown<clgemm::ArgumentError>([&] { gemm.scratch_bytes(call); });
    INFO("round " << round << ": " << message);
    REQUIRE(contains(message, "C overlaps A") == share_a_place(call.a, call.c));
  }
}

TIERED_TEST_CASE("in level 3 operands overlap exactly where they share an element",
                 "[level3][errors]") {
  Random random(1);
  for (const Routine& routine : named("symm gemmt syrk syr2k trmm trsm matrix-copy", "float")) {
    int refusals = 0;
    constexpr int rounds = 200;
    for (int round = 0; round < rounds; ++round) {
      const TestCall tested(routine, in_one_buffer(routine, random));
      const Operand& output = tested.call[routine.outputs().back()];
      if (routine.is("matrix-copy") && tested.call.a.offset == output.offset)
        continue;  // in place?
      const std::string inputs = routine.inputs();
      INFO(routine.title() << " in " << tested.call);
      if (std::any_of(inputs.begin(), inputs.end(),
                      [&](char letter) { return share_a_place(tested.call[letter], output); })) {
        ++refusals;
        REQUIRE(contains(thrown<clgemm::ArgumentError>([&] { tested.start(); }), " overlaps "));
        REQUIRE(tested.is_untouched());
      } else if (tier.is_long || routine.is("trsm")) {
        REQUIRE(tested.run());
      }
    }
    CHECK(refusals > rounds / 20);
    CHECK(refusals < rounds - rounds / 20);
  }
}

TEST_CASE("messages give the numbers", "[errors]") {
  BadCall axpy(the("axpy"), {6});
  axpy.bad.y.rows = 5;
  CHECK(axpy.refusal() == "x has 6 elements but y has 5");

  BadCall gemv(the("gemv"), small_problem());
  gemv.bad.x.rows = 8;
  CHECK(gemv.refusal() == "x has 8 elements but A is 8 x 6: it needs 6");

  BadCall dgmm(the("dgmm"), small_problem());
  dgmm.bad.x.rows = 6;
  check_refused(dgmm, 'x', "has 6 elements");
}

TEST_CASE("Gemmt refuses a unit diagonal", "[level3][errors]") {
  BadCall(the("gemmt"), small_problem()).check_refused("unit", [](Call& x) { x.c.unit = true; });
}

TEST_CASE("Syr2k and Her2k read C even with a beta of zero", "[level3][errors]") {
  for (const Routine& routine : named("syr2k her2k", "float")) {
    BadCall call(routine, scaled_by(small_problem(), 1, 0));
    call.bad.c.buffer = upload(call.initial('C').bytes(), queue(), CL_MEM_WRITE_ONLY);
    check_refused(call, 'C', "is read, but its buffer is CL_MEM_WRITE_ONLY");
  }
}
