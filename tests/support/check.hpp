#pragma once

// The assertions that tests make of a routine. This header brings in the whole harness.

#include "catch.hpp"
#include "custom_params.hpp"
#include "test_call.hpp"

namespace test {

/// The routine agrees with its reference, and writes nothing else.
void check(const Routine& routine, const Problem& problem);
void check_each(const Routine& routine, const Problems& problems);

/// Randomized problems of those sizes, one in each of the orientations.
void check_orientations(const Routine& routine, const Problem& sizes,
                        std::initializer_list<int> some, Random& random);

/// That many randomized problems of any size, which take each orientation in turn.
void check_any_sizes(const Routine& routine, int rounds, int largest_size, Random& random);

/// The reference computes every term and no other, so it says where each must spread.
void check_spread_of_infinity_and_nan(const Routine& routine, Index order);

/// A triangle whose first and last diagonal blocks have huge inverses: the solution is far off, and
/// a solver that multiplied by those inverses would leave a large residual too.
void check_ill_conditioned_solves(const Routine& routine, Index order);

/// The operands arrive only after the call has returned, so a kernel that starts early reads NaN.
/// The results are read through another queue, once the call's event alone is complete.
void check_waits_for_its_events(const Routine& routine, const Problem& problem,
                                const cl::CommandQueue& on);

template <class Work>
std::string argument_error_of(Work work) {
  return thrown<clgemm::ArgumentError>(work);
}

inline Values output_of(const Routine& routine, const Problem& problem) {
  return TestCall(routine, problem).output();
}

/// The message of the `DeviceError` that the call throws. It must write nothing.
std::string device_error_of(const Routine& routine, const Problem& problem);

/// A call that is right until a test spoils a part of `bad`.
struct BadCall : TestCall {
  using TestCall::TestCall;

  Call bad = call;

  /// The message of the `ArgumentError` after the routine's name. Nothing may be built, launched
  /// or written.
  std::string refusal() const;

  /// Spoils a fresh copy of the call, whose refusal must contain those words.
  void check_refused(const std::string& words, const std::function<void(Call&)>& spoil) const;
};

/// Nearly all of a test's time goes into compiling programs, so the default tier builds few.
struct Tier {
  bool is_long;

  template <class T>
  T pick(T by_default, T if_long) const {
    return is_long ? if_long : by_default;
  }

  /// Like `test::named`, but by default only the rows of that tier, or else the first.
  Routines named(const std::string& words = "", const std::string& precisions = "") const;
};

}  // namespace test

/// Two test cases with one body, which gets a `tier`. The second is tagged `[long]`.
#define TIERED_TEST_CASE(title, tags) TIERED_TEST_CASE_AT(title, tags, __COUNTER__)
#define TIERED_TEST_CASE_AT(title, tags, number) TIERED_TEST_CASE_NAMED(title, tags, number)
#define TIERED_TEST_CASE_NAMED(title, tags, number)                      \
  static void tiered_##number(test::Tier tier);                          \
  TEST_CASE(title, tags) { tiered_##number({false}); }                   \
  TEST_CASE(title " (long)", tags "[long]") { tiered_##number({true}); } \
  static void tiered_##number(test::Tier tier)
