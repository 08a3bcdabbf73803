// What the routines of levels 1 and 2 refuse.

#include "../support/blas/trial.hpp"
#include "../support/catch.hpp"
#include "../support/mock_driver.hpp"

using namespace test::blas;
using test::contains;
using test::Index;

namespace {

std::string name_of(char letter) { return letter == 'r' ? "result" : std::string(1, letter); }

Problem small_problem(int way = 0) {
  Problem problem = oriented(scaled_by(Problem(8, 6), 2, 1), way);
  problem.a.below = 2;
  problem.a.above = 1;
  problem.guard = 100;
  return problem;
}

/// A call that is right until a test spoils a part of it.
struct Spoilt : Trial {
  explicit Spoilt(const Routine& of, const Problem& p = small_problem()) : Trial(of, p) {}

  Call bad = call;

  /// The message after the routine's name, once it is known that nothing was launched or written.
  std::string refusal() const {
    const test::MockDriver mock;
    const std::string message = test::thrown<clgemm::ArgumentError>([&] { routine.run(bad); });
    INFO(routine.title() << ": " << message);
    CHECK(mock.launches == 0);
    for (const char letter : routine.operands()) {
      CHECK((fetched(letter).bytes() == memory.at(letter).bytes()));
    }
    const std::string prefix = routine.name + ": ";
    CHECK(message.rfind(prefix, 0) == 0);
    return message.substr(std::min(prefix.size(), message.size()));
  }

  /// Checks that the message starts with the operand's name and then those words.
  void check_refused(char letter, const std::string& words) const {
    const std::string start = name_of(letter) + " " + words;
    INFO(routine.title());
    CHECK(refusal().substr(0, start.size()) == start);
  }
};

/// The checks do not depend on the precision, except through the size of an element.
template <class Check>
void for_each_operand(Check check) {
  for (const Routine& routine : named("", "float complex-double half integer")) {
    for (const char letter : routine.operands()) check(routine, letter);
  }
}

}  // namespace

TEST_CASE("a vector of the wrong size is refused", "[level1][level2][errors]") {
  for_each_operand([](const Routine& routine, char letter) {
    const bool is_alone = routine.operands() == "x" || routine.operands() == "xr";
    if (letter == 'A' || (letter == 'x' && is_alone)) return;
    for (const Index change : {-1, 1}) {
      Spoilt call(routine);
      call.bad.vector(letter).size += change;
      const std::string message = call.refusal();
      INFO(routine.title() << ": " << message);
      CHECK(contains(message, letter == 'r' ? "result must have one element"
                                            : name_of(letter) + " has " +
                                                  std::to_string(call.bad.vector(letter).size)));
    }
  });
}

TEST_CASE("a structured matrix must be square", "[level2][errors]") {
  for (const Routine& routine : of_level(2, "float")) {
    if (routine.structure == Structure::general || routine.storage == Storage::packed) continue;
    Spoilt call(routine);
    ++call.bad.a.cols;
    call.check_refused('A', "must be square");
  }
}

TEST_CASE("a buffer that is one element short is refused", "[level1][level2][errors]") {
  test::Random random(1);
  for_each_operand([&](const Routine& routine, char letter) {
    for (int way = 0; way < (letter == 'A' ? 8 : 2); ++way) {
      const Problem sizes{random.between(1, 20), random.between(1, 20)};
      Problem problem = scattered(routine, oriented(sizes, way), random);
      problem.guard = 0;
      if (way % 3 == 1) problem.alpha = 0;  // inputs are checked even so
      Spoilt call(routine, problem);
      ++(letter == 'A' ? call.bad.a.offset : call.bad.vector(letter).offset);
      const std::size_t held =
          call.memory.at(letter).bytes().size() / routine.element_of(letter).bytes;
      INFO(problem.description());
      call.check_refused(letter, "needs " + std::to_string(held + 1) + " elements");
    }
  });
}

TEST_CASE("negative sizes and offsets are refused", "[level1][level2][errors]") {
  for_each_operand([](const Routine& routine, char letter) {
    Spoilt call(routine);
    (letter == 'A' ? call.bad.a.offset : call.bad.vector(letter).offset) = -1;
    call.check_refused(letter, "has a negative offset");
  });
  for (const Routine& routine : named("", "float")) {
    Spoilt call(routine);
    call.bad.a.rows = call.bad.a.cols = -1;
    for (const char letter : {'x', 'y', 'z'}) call.bad.vector(letter).size = -1;
    CHECK(contains(call.refusal(), "has a negative size"));
  }
}

TEST_CASE("a small ld or a negative count of diagonals is refused", "[level2][errors]") {
  for (const Routine& routine : of_level(2, "float")) {
    for (int way = 0; way < 2 && routine.storage != Storage::packed; ++way) {
      Spoilt call(routine, small_problem(way));
      --call.bad.a.ld;
      call.check_refused('A', "needs an ld of at least " + std::to_string(call.call.a.ld));
      if (routine.storage != Storage::band) continue;
      call.bad = call.call;
      (way == 0 ? call.bad.a.below : call.bad.a.above) = -1;
      call.check_refused('A', "has a negative count of diagonals");
    }
  }
}

TEST_CASE("numbers whose products overflow are refused", "[level1][level2][errors]") {
  constexpr Index largest = std::numeric_limits<Index>::max();
  const std::string words = "needs more elements than 64 bits can count";
  for_each_operand([&](const Routine& routine, char letter) {
    Spoilt call(routine);
    (letter == 'A' ? call.bad.a.offset : call.bad.vector(letter).offset) = largest;
    call.check_refused(letter, words);
    if (letter == 'r' || (letter == 'A' && routine.storage == Storage::packed)) return;
    call.bad = call.call;
    for (const Index stride : {largest / 2, -largest - 1}) {
      if (letter == 'A' && stride < 0) continue;
      (letter == 'A' ? call.bad.a.ld : call.bad.vector(letter).increment) = stride;
      call.check_refused(letter, words);
    }
  });
  Spoilt packed(the("spmv"));
  packed.bad.a.rows = packed.bad.vector('x').size = packed.bad.vector('y').size = Index{1} << 33;
  packed.check_refused('A', words);

  Spoilt band(the("gbmv"));
  band.bad.a.below = band.bad.a.above = band.bad.a.ld = largest;
  band.check_refused('A', "needs");
}

TEST_CASE("an output cannot have an increment of zero", "[level1][level2][errors]") {
  for_each_operand([](const Routine& routine, char letter) {
    if (!routine.writes(letter) || letter == 'A' || letter == 'r') return;
    Spoilt call(routine);
    call.bad.vector(letter).increment = 0;
    call.check_refused(letter, "is written, so it cannot have an increment of zero");
  });
}

TEST_CASE("a buffer must exist, in the queue's context, and allow its use",
          "[level1][level2][errors]") {
  const cl::CommandQueue other = test::cold_queue();
  for_each_operand([&](const Routine& routine, char letter) {
    Spoilt call(routine);
    const Bytes& bytes = call.memory.at(letter).bytes();
    call.bad.buffer(letter) = cl::Buffer();
    call.check_refused(letter, "has a null buffer");
    call.bad.buffer(letter) = test::upload(bytes, other);
    call.check_refused(letter, "is in a buffer of another context");
    if (routine.writes(letter)) {
      call.bad.buffer(letter) = test::upload(bytes, test::queue(), CL_MEM_READ_ONLY);
      call.check_refused(letter, "is written, but its buffer is CL_MEM_READ_ONLY");
    }
    const bool is_overwritten = routine.work == Work::copy || routine.work == Work::fill;
    if (letter == 'r' || (is_overwritten && routine.writes(letter))) return;
    call.bad.buffer(letter) = test::upload(bytes, test::queue(), CL_MEM_WRITE_ONLY);
    call.check_refused(letter, "is read, but its buffer is CL_MEM_WRITE_ONLY");
  });
}

TEST_CASE("an output that overlaps another operand is refused", "[level1][level2][errors]") {
  for_each_operand([](const Routine& routine, char letter) {
    const char output = routine.outputs().back();
    if (letter == output) return;
    Spoilt call(routine);
    call.bad.buffer(output) = call.bad.buffer(letter);
    if (routine.family() == Family::map) call.bad.vector(output).offset = 5;  // by one element
    const std::string message = call.refusal();
    INFO(routine.title() << ": " << message);
    CHECK((contains(message, name_of(output) + " overlaps " + name_of(letter)) ||
           contains(message, name_of(letter) + " overlaps " + name_of(output))));

    if (routine.family() != Family::map) return;
    call.bad.vector(output).offset = 0;
    call.bad.vector(output).increment = -1;  // the same elements, but in another order
    CHECK(contains(call.refusal(), " overlaps "));
  });
}

TEST_CASE("an output overlaps a matrix exactly where it is stored", "[level2][errors]") {
  test::Random random(1);
  for (const Routine& routine : named("gemv gbmv symv sbmv spmv", "float")) {
    for (int round = 0; round < 300; ++round) {
      Problem problem = oriented(Problem(random.between(1, 4), random.between(1, 4)), round);
      problem.a.below = random.between(0, 3);
      problem.a.above = random.between(0, 3);
      problem.gap = random.between(0, 4);
      problem.guard = 100;
      const Trial trial(routine, problem);
      Call call = trial.call;
      VectorView& y = call.vector('y');
      y = {call.a.buffer, y.size, random.one_of({1, 2, 5, -1, -3}), random.between(0, 15)};
      bool shares = false;
      trial.layout().for_each_stored([&](Index, Index, Index place) {
        for (Index i = 0; i < y.size; ++i) shares = shares || place_of(y, i) == place;
      });
      const auto message =
          test::thrown<clgemm::ArgumentError>([&] { routine.scratch_bytes(call); });
      INFO(routine.name << ", round " << round << ": " << message);
      REQUIRE(contains(message, "y overlaps A") == shares);
    }
  }
}

TEST_CASE("vectors overlap exactly where they share an element", "[level1][errors]") {
  test::Random random(2);
  const cl::Buffer buffer = test::upload(std::vector<float>(400));
  const clgemm::Axpy<float> axpy(test::queue());
  for (int round = 0; round < 2000; ++round) {
    const Index size = random.between(2, 20);
    const Index x_step = random.between(1, 9);
    const Index y_step = x_step + random.between(1, 9);
    const clgemm::Vector<float> x(buffer, size, x_step, random.between(0, 30));
    const clgemm::Vector<float> y(buffer, size, y_step, random.between(0, 30));
    bool shares = false;
    for (Index i = 0; i < size; ++i) {
      const Index from_x = y.offset() + i * y_step - x.offset();
      shares = shares || (from_x >= 0 && from_x % x_step == 0 && from_x / x_step < size);
    }
    const auto message = test::thrown<clgemm::ArgumentError>([&] { axpy(0, x, y); });
    INFO("round " << round << ": " << message);
    REQUIRE(contains(message, "y overlaps x") == shares);
  }
}

TEST_CASE("scratch that overlaps an operand of level 1 or 2 is refused",
          "[level1][level2][errors]") {
  for_each_operand([](const Routine& routine, char letter) {
    if (routine.scratch_bytes == nullptr) return;
    Spoilt call(routine);
    call.bad.scratch = call.bad.buffer(letter);
    CHECK(contains(call.refusal(), "scratch overlaps " + name_of(letter)));
  });
}

TEST_CASE("messages of levels 1 and 2 give the numbers", "[level1][level2][errors]") {
  Spoilt axpy(the("axpy"));
  axpy.bad.vector('y').size = 5;
  CHECK(axpy.refusal() == "x has 6 elements but y has 5");

  Spoilt gemv(the("gemv"));
  gemv.bad.vector('x').size = 8;
  CHECK(gemv.refusal() == "x has 8 elements but A is 8 x 6: it needs 6");
}
