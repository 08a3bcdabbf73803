// Calls that must be refused, before anything is built, launched or written.

#include "../support/mock_driver.hpp"
#include "check.hpp"

namespace test::lapack {
namespace {

/// Spoils a call that was right. The refusal must name the routine, and have those words.
void check_refused(const Trial& trial, const std::string& words,
                   const std::function<void(Task&)>& spoil) {
  Task bad = trial.task;
  spoil(bad);
  const MockDriver mock;
  const std::string message = argument_error_of([&] { trial.method(bad); });
  INFO(trial.method.title() << ": " << message << "\nshould have: " << words);
  CHECK(message.rfind(trial.method.name + ": ", 0) == 0);
  CHECK(contains(message, words));
  CHECK(mock.builds + mock.launches == 0);
  CHECK(trial.is_untouched());
}

/// Its buffers have room for any of its operands, so that a spoiled call has one fault. A given A
/// needs no factorisation, and so no program.
Trial roomy(const Method& method, Task task = sized(6, 4)) {
  task.a.guard = task.b.guard = task.x.guard = task.r.guard = 200;
  task.given = {{'A', {1}}, {'x', {1}}};
  return {method, task};
}

std::string name_of(char letter, const Method& method) {
  if (letter == 'r') return "info";
  if (letter == 'x') return method.is("getrf getrs laswp") ? "pivots" : "tau";
  return letter == 'B' && method.is("ormqr orgqr") ? "C" : std::string(1, letter);
}

bool writes(const Method& method, char letter) {
  return method.outputs().find(letter) != std::string::npos;
}

void check_bad_views(const Trial& trial, char letter) {
  const std::string name = name_of(letter, trial.method);
  check_refused(trial, name + " needs", [=](Task& t) { t[letter].offset += 201; });
  check_refused(trial, name + " has a negative offset", [=](Task& t) { t[letter].offset = -1; });
  check_refused(trial, name + " has a negative size", [=](Task& t) { t[letter].rows = -1; });
  check_refused(trial, name, [=](Task& t) { t[letter].rows = Index{1} << 62; });
  check_refused(trial, name, [=](Task& t) { t[letter].buffer = cl::Buffer(); });
  check_refused(trial, "scratch", [=](Task& t) { t.scratch = t[letter].buffer; });
  if (trial.task[letter].form == Form::matrix) {
    check_refused(trial, name + " needs an ld of", [=](Task& t) { --t[letter].ld; });
  } else if (writes(trial.method, letter)) {
    check_refused(trial, "increment of zero", [=](Task& t) { t[letter].increment = 0; });
  }
  if (!writes(trial.method, letter)) return;
  check_refused(trial, name, [=](Task& t) {
    t[letter].buffer = upload(std::vector<float>(1000), queue(), CL_MEM_READ_ONLY);
  });
}

void check_overlaps(const Trial& trial) {
  for (const char output : trial.method.outputs()) {
    for (const char other : trial.method.operands()) {
      INFO(output << " in the buffer of " << other);
      if (other != output)
        check_refused(trial, "overlaps", [=](Task& t) { t[output].buffer = t[other].buffer; });
    }
  }
}

}  // namespace

TEST_CASE("LAPACK's routines refuse views that do not fit their buffers", "[lapack]") {
  for (const Method& method : methods("", "float")) {
    for (const char letter : method.operands()) check_bad_views(roomy(method), letter);
  }
}

TEST_CASE("LAPACK's routines refuse sizes that do not agree", "[lapack]") {
  for (const Method& method : methods("", "float")) {
    const Trial trial = roomy(method);
    const auto refused_by = [&](const char* names, const std::string& words, void (*spoil)(Task&)) {
      if (method.is(names)) check_refused(trial, words, spoil);
    };
    refused_by("potrf potrs getrs", "A must be square", [](Task& t) { --t.a.cols; });
    refused_by("potrs getrs", "5 x 5", [](Task& t) { t.a.rows = t.a.cols = t.x.rows = 5; });
    refused_by("getrf geqrf", "has 3 elements but A is 6 x 4", [](Task& t) { --t.x.rows; });
    refused_by("getrs", "pivots has 5 elements but A is 6 x 6", [](Task& t) { --t.x.rows; });
    refused_by("getrs laswp", "pivots has 7 elements", [](Task& t) { ++t.x.rows; });
    refused_by("getrf geqrf ormqr orgqr", "has 5 elements but A is 6 x 4",
               [](Task& t) { ++t.x.rows; });
    refused_by("ormqr orgqr", "but Q is 5 x 5", [](Task& t) { --t.a.rows; });
    refused_by("orgqr", "C is 6 x 7", [](Task& t) { t.b.cols = 7; });
    refused_by("gels", "B is 4 x 3 but A is 6 x 4", [](Task& t) { t.b.rows = 4; });
    refused_by("gels", "it needs 7 rows", [](Task& t) { t.a.cols = 7; });
    refused_by("potrf getrf gels", "info has 0 elements", [](Task& t) { t.r.rows = 0; });
    refused_by("potrf getrf gels", "info has 2 elements", [](Task& t) { t.r.rows = 2; });
  }
}

TEST_CASE("LAPACK's routines refuse outputs that overlap another operand", "[lapack]") {
  for (const Method& method : methods("", "float")) {
    check_overlaps(roomy(method));
    if (method.is(takers_of_batches)) check_overlaps(roomy(method, batched(sized(6, 4), 3)));
  }
}

TEST_CASE("LAPACK's routines refuse batches that do not agree, or overlap", "[lapack]") {
  for (const Method& method : methods(takers_of_batches, "float")) {
    const Trial trial = roomy(method, batched(sized(6, 4), 3));
    for (const char letter : method.operands()) {
      INFO(letter);
      if (letter == 'r') {
        check_refused(trial, "info has 2 elements", [](Task& t) { t.r.rows = 2; });
        continue;
      }
      check_refused(trial, " 2", [=](Task& t) { t[letter].batch.count = 2; });
      check_refused(trial, "its buffer holds", [=](Task& t) { t[letter].batch.stride = 300; });
      if (!writes(method, letter)) continue;
      for (const Index stride : {0, 3})
        check_refused(trial, "overlaps", [=](Task& t) { t[letter].batch.stride = stride; });
    }
  }
}

}  // namespace test::lapack
