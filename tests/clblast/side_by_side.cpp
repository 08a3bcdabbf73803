// Our C library beside CLBlast's, on the same random calls. Ours goes through the C++ interface.

#include <dlfcn.h>

#include "../support/catch.hpp"
#include "arguments.hpp"

// After the bindings, which choose the OpenCL version.
#include <clblast_c.h>

using test::Element;
using test::Random;
using test::Values;
using test::c_interface::Arguments;

namespace {

struct Function {
  std::string name;
  std::string routine;
  const Element* type;
  int (*call)(void* address, Arguments& arguments);

  bool is(const std::string& routines) const {
    return test::contains(" " + routines + " ", " " + routine + " ");
  }
};

const Element* element_of(float) { return &test::element<float>(); }
const Element* element_of(double) { return &test::element<double>(); }
const Element* element_of(cl_float2) { return &test::element<test::ComplexFloat>(); }
const Element* element_of(cl_double2) { return &test::element<test::ComplexDouble>(); }
const Element* element_of(cl_half) { return &test::element<clgemm::half>(); }

// NOLINTBEGIN(bugprone-macro-parentheses): some arguments are types
#define ARGUMENT(type, name) arguments.get<type>(#name)
#define ROW(name, routine, argument, T, R, PARAMETERS)                                     \
  {"CLBlast" #name, #routine, element_of(T{}), [](void* address, Arguments& arguments) {   \
     return static_cast<int>(                                                              \
         reinterpret_cast<decltype(&CLBlast##name)>(address)(PARAMETERS(ARGUMENT, T, R))); \
   }},
// NOLINTEND(bugprone-macro-parentheses)

const std::vector<Function> functions = {CLGEMM_DETAIL_C_ROUTINES(ROW)};

/// CLBlast declares these, but has no code for them or, in 1.5, no result to compare.
const std::string not_compared = "Rotg Rotmg Rot Rotm Tbsv Tpsv GemmTempBufferSize";
const std::string searches = "Amax Amin Max Min";

void* ours() { return dlopen(OUR_LIBRARY, RTLD_NOW | RTLD_LOCAL); }
void* theirs() { return dlopen(THEIR_LIBRARY, RTLD_NOW | RTLD_LOCAL); }

struct Outcome {
  int status;
  Values results;
  std::vector<std::string> taken;
};

Outcome outcome_of(void* library, const Function& function, Arguments arguments) {
  void* const address = dlsym(library, function.name.c_str());
  REQUIRE(address != nullptr);
  arguments.type = function.type;
  const int status = function.call(address, arguments);
  return {status, arguments.results(status == 0 && function.is(searches)), arguments.taken};
}

bool are_close(const Values& found, const Values& expected, double tolerance) {
  double largest = 1;
  for (const auto& value : expected) largest = std::max(largest, std::abs(value));
  return std::equal(found.begin(), found.end(), expected.begin(), expected.end(),
                    [&](auto a, auto b) { return std::abs(a - b) <= tolerance * largest; });
}

/// Keeps clear of the faults of CLBlast 1.5; known_answers.cpp has the right results there.
Arguments drawn_for(const Function& function, Random& random) {
  Arguments arguments(*function.type, random);
  if (function.is("Col2im")) {
    if (arguments.numbers["stride_h"] == 2) arguments.numbers["dilation_h"] = 1;
    if (arguments.numbers["stride_w"] == 2) arguments.numbers["dilation_w"] = 1;
  }
  if (function.is(searches)) {
    arguments.numbers["x_offset"] = 0;
    arguments.numbers["x_inc"] = 1;
    int place = 0;
    const int shift = random.between(0, 6);
    const int sign = function.type->is_complex ? 1 : -1;
    for (auto& value : arguments.values["x"]) {
      const int size = (3 * ++place + shift) % 7 + 1;
      value = size % 2 == 0 ? size : sign * size;
    }
  }
  return arguments;
}

/// An argument whose being wrong CLBlast 1.5 reports, before it reads anything.
bool is_checked(const Function& function, const std::string& argument) {
  if (function.is("Im2col Col2im Convgemm")) return argument == "channels" || argument == "height";
  if (function.is("GemmBatched") && test::contains(argument, "_ld")) return false;
  if (function.is("Trmv Tbmv Tpmv")) return argument[0] != 'x';
  return argument[0] != 'z';
}

void compare(const Function& function, int rounds) {
  Random random(1);
  for (int round = 0; round < rounds; ++round) {
    const Arguments arguments = drawn_for(function, random);
    INFO(function.name << " " << arguments.description());
    const Outcome our = outcome_of(ours(), function, arguments);
    const Outcome their = outcome_of(theirs(), function, arguments);
    CHECK(our.status == 0);
    CHECK(their.status == 0);
    CHECK(are_close(our.results, their.results, 100 * function.type->epsilon));

    for (const std::string& name : our.taken) {
      if (round > 1 || !is_checked(function, name)) continue;
      INFO("with a wrong " << name);
      Arguments wrong = arguments;
      wrong.spoil(name);
      CHECK(outcome_of(ours(), function, wrong).status ==
            outcome_of(theirs(), function, wrong).status);
    }
  }
}

/// Each routine's function in float, or failing that in complex float.
bool is_first_of_its_routine(const Function& function) {
  return &function == &functions.front() || (&function - 1)->routine != function.routine;
}

}  // namespace

TEST_CASE("each routine agrees with CLBlast's, on right calls and wrong ones", "[side-by-side]") {
  if (theirs() == nullptr) SKIP("CLBlast is not installed");
  for (const Function& function : functions) {
    if (is_first_of_its_routine(function) && !function.is(not_compared)) compare(function, 8);
  }
}

TEST_CASE("the other precisions agree with CLBlast's too", "[side-by-side]") {
  if (theirs() == nullptr) SKIP("CLBlast is not installed");
  if (!test::facts().has_double) SKIP("the device has no double precision");
  for (const Function& function : functions) {
    if (is_first_of_its_routine(function) || function.is(not_compared)) continue;
    if (!function.type->is_16_bit()) compare(function, 8);
  }
}

// CLBlast needs cl_khr_fp16 for these, which few devices have.
TEST_CASE("each function in half agrees with ours in float", "[side-by-side]") {
  Random random(1);
  const Function* in_float = nullptr;
  for (const Function& function : functions) {
    if (is_first_of_its_routine(function)) in_float = &function;
    if (!function.type->is_16_bit() || function.is(not_compared)) continue;
    const Arguments arguments = drawn_for(function, random);
    INFO(function.name << " " << arguments.description());
    const Outcome narrow = outcome_of(ours(), function, arguments);
    CHECK(narrow.status == 0);
    CHECK(are_close(narrow.results, outcome_of(ours(), *in_float, arguments).results,
                    function.type->epsilon));
  }
}

TEST_CASE("the C library has every function", "[c]") {
  REQUIRE(ours() != nullptr);
  for (const Function& function : functions) CHECK(dlsym(ours(), function.name.c_str()) != nullptr);
  for (const char* name : {"CLBlastClearCache", "CLBlastFillCache", "CLBlastOverrideParameters"})
    CHECK(dlsym(ours(), name) != nullptr);
}
