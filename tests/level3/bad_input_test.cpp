// What the routines of level 3 refuse.

#include "../support/catch.hpp"
#include "../support/level3/trial.hpp"
#include "../support/made_up.hpp"
#include "../support/mock_driver.hpp"

using namespace test::level3;
using test::contains;
using test::Index;
using test::blas::is_matrix;

namespace {

Problem small_problem(int way = 0) {
  Problem problem = oriented(scaled_by({8, 6}, 2, 1), way);
  problem.guard = 100;
  return problem;
}

/// A call that is right until a test spoils a part of it.
struct Spoilt : Trial {
  explicit Spoilt(const Routine& of, const Problem& p = small_problem()) : Trial(of, p) {}

  Call bad = call;

  Index& offset(char letter) {
    return is_matrix(letter) ? bad.matrix(letter).offset : bad.vector(letter).offset;
  }

  /// The message after the routine's name, once it is known that nothing was launched or written.
  std::string refusal() const {
    const test::MockDriver mock;
    const std::string message = test::thrown<clgemm::ArgumentError>([&] { routine.run(bad); });
    INFO(routine.title() << ": " << message);
    CHECK(mock.launches == 0);
    CHECK(is_untouched());
    const std::string prefix = routine.name + ": ";
    CHECK(message.rfind(prefix, 0) == 0);
    return message.substr(std::min(prefix.size(), message.size()));
  }

  /// Checks that the message starts with the operand's name and then those words.
  void check_refused(char letter, const std::string& words) const {
    const std::string start = letter + (" " + words);
    INFO(routine.title());
    CHECK(refusal().substr(0, start.size()) == start);
  }
};

/// The checks do not depend on the precision, except through the size of an element.
template <class Check>
void for_each_operand(Check check) {
  for (const Routine& routine :
       joined({named("", "float complex-double"), in_mixed_precisions(), conversions()})) {
    for (const char letter : routine.operands()) check(routine, letter);
  }
}

}  // namespace

TEST_CASE("a matrix of the wrong size is refused by level 3", "[level3][errors]") {
  for (const Routine& routine : named("", "float")) {
    for (const char letter : routine.operands()) {
      for (const bool changes_rows : {false, true}) {
        if (!is_matrix(letter)) continue;
        Spoilt call(routine);
        test::blas::MatrixView& view = call.bad.matrix(letter);
        Index& size = changes_rows ? view.rows : view.cols;
        // No other operand has the second size of these.
        const bool is_free = size == call.problem.n && routine.operands().size() == 2 &&
                             routine.work != Work::omatcopy;
        if (is_free) continue;
        --size;
        const std::string message = call.refusal();
        INFO(routine.title() << ", " << letter << ": " << message);
        const std::string number = std::to_string(size);
        CHECK((contains(message, number + " x ") || contains(message, " x " + number)));
        CHECK(contains(message, std::string(1, letter)));
        if (call.structure_of(letter) != Structure::general) {
          call.check_refused(letter, "must be square");
        }
      }
    }
  }
}

TEST_CASE("a square matrix of the wrong order is refused by level 3", "[level3][errors]") {
  for (const Routine& routine : named("", "float")) {
    Spoilt call(routine);
    if (routine.work == Work::dgmm) {
      call.bad.vector('x').size = call.problem.n;  // which would suit the other side
      call.check_refused('x', "has 6 elements");
    } else if (routine.work != Work::omatcopy) {
      test::blas::MatrixView& view = call.bad.matrix(is_update(routine) ? 'C' : 'A');
      view.rows = view.cols = call.problem.n;
      const std::string message = call.refusal();
      INFO(routine.title() << ": " << message);
      CHECK(contains(message, "6 x 6"));
    }
  }
}

TEST_CASE("Gemmt refuses a unit diagonal", "[level3][errors]") {
  Spoilt call(the("gemmt"));
  call.bad.c.unit = true;
  CHECK(contains(call.refusal(), "unit"));
}

TEST_CASE("a buffer that is one element short is refused by level 3", "[level3][errors]") {
  test::Random random(1);
  for_each_operand([&](const Routine& routine, char letter) {
    for (int way = 0; way < ways; way += 5) {
      Problem problem =
          scattered(oriented({random.between(1, 20), random.between(1, 20)}, way), random);
      problem.guard = 0;
      problem.placing.at('A').unit = false;
      if (way == 5) problem.alpha = 0;  // inputs are checked even so
      Spoilt call(routine, problem);
      ++call.offset(letter);
      const std::size_t held =
          call.memory.at(letter).bytes().size() / routine.element_of(letter).bytes;
      INFO(problem.description());
      call.check_refused(letter, "needs " + std::to_string(held + 1) + " elements");
    }
  });
}

TEST_CASE("impossible sizes, lds and offsets are refused by level 3", "[level3][errors]") {
  constexpr Index largest = std::numeric_limits<Index>::max();
  const std::string overflow = "needs more elements than 64 bits can count";
  for_each_operand([&](const Routine& routine, char letter) {
    Spoilt call(routine);
    call.offset(letter) = -1;
    call.check_refused(letter, "has a negative offset");
    call.offset(letter) = largest;
    call.check_refused(letter, overflow);
    if (!is_matrix(letter)) return;
    call.offset(letter) = 0;
    test::blas::MatrixView& view = call.bad.matrix(letter);
    --view.ld;
    call.check_refused(letter, "needs an ld of at least " + std::to_string(view.rows));
    view.ld = largest / 2;
    call.check_refused(letter, overflow);
    view.rows = view.cols = -1;
    call.check_refused(letter, "has a negative size");
  });
}

TEST_CASE("a buffer of level 3 must exist, in the queue's context, and allow its use",
          "[level3][errors]") {
  const cl::CommandQueue other = test::cold_queue();
  for_each_operand([&](const Routine& routine, char letter) {
    Spoilt call(routine);
    const test::blas::Bytes& bytes = call.memory.at(letter).bytes();
    call.bad.buffer(letter) = cl::Buffer();
    call.check_refused(letter, "has a null buffer");
    call.bad.buffer(letter) = test::upload(bytes, other);
    call.check_refused(letter, "is in a buffer of another context");
    if (routine.writes(letter)) {
      call.bad.buffer(letter) = test::upload(bytes, test::queue(), CL_MEM_READ_ONLY);
      call.check_refused(letter, "is written, but its buffer is CL_MEM_READ_ONLY");
      if (is_copy(routine)) return;
    }
    call.bad.buffer(letter) = test::upload(bytes, test::queue(), CL_MEM_WRITE_ONLY);
    call.check_refused(letter, "is read, but its buffer is CL_MEM_WRITE_ONLY");
  });
}

TEST_CASE("Syr2k and Her2k read C even with a beta of zero", "[level3][errors]") {
  for (const Routine& routine : named("syr2k her2k", "float")) {
    Spoilt call(routine, scaled_by(small_problem(), 1, 0));
    call.bad.c.buffer = test::upload(call.memory.at('C').bytes(), test::queue(), CL_MEM_WRITE_ONLY);
    call.check_refused('C', "is read, but its buffer is CL_MEM_WRITE_ONLY");
  }
}

TEST_CASE("an overlap in level 3 names both operands", "[level3][errors]") {
  for_each_operand([](const Routine& routine, char letter) {
    const char output = routine.outputs().front();
    Spoilt call(routine);
    if (routine.scratch_bytes != nullptr) {
      call.bad.scratch = call.bad.buffer(letter);
      CHECK(contains(call.refusal(), std::string("scratch overlaps ") + letter));
    }
    if (letter == output) return;
    call.bad = call.call;
    call.bad.buffer(letter) = call.bad.buffer(output) = test::dirty_scratch(4096);
    call.offset(output) = 1;
    const std::string message = call.refusal();
    const std::string verb = " overlaps ";
    INFO(routine.title() << ": " << message);
    CHECK((contains(message, output + verb + letter) || contains(message, letter + verb + output)));
  });
}

TEST_CASE("level 3 refuses an event of another context", "[level3][errors]") {
  cl::UserEvent foreign(test::context_of(test::cold_queue()));
  foreign.setStatus(CL_COMPLETE);
  for (const Routine& routine : named("", "float")) {
    Spoilt call(routine);
    call.bad.after = {foreign};
    CHECK(contains(call.refusal(), "another context"));
  }
}

TEST_CASE("level 3 refuses doubles on a device without them", "[level3][devices]") {
  const Routines routines = those(joined({named(""), conversions()}), &Routine::needs_double);
  if (routines.empty()) SKIP("no double precision");
  test::MockDriver mock;
  mock.disguise_as(test::made_up_devices().at("Mali"));
  for (const Routine& routine : routines) {
    const Trial trial(routine, {3, 3});
    const std::string message = test::thrown<clgemm::DeviceError>([&] { trial.start(); });
    INFO(routine.title() << ": " << message);
    CHECK(contains(message, "has no double precision"));
  }
  CHECK(mock.builds == 0);
}
