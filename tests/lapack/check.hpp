#pragma once

// This header brings in the whole harness for LAPACK's routines.

#include "../support/check.hpp"
#include "trial.hpp"

namespace test::lapack {

inline constexpr const char* takers_of_batches = "potrf potrs getrf getrs laswp";

/// The results pass LAPACK's tests, and nothing else is written.
inline void check(const Method& method, const Task& task) { CHECK(Trial(method, task).run()); }

/// By default float, with `Auto` and with small strips. The long tier has all.
inline Methods methods(Tier tier, const std::string& names = "") {
  if (tier.is_long) return methods(names, "", {Tuning::automatic, Tuning::strips, Tuning::odd});
  return methods(names, "float", {Tuning::automatic, Tuning::strips});
}

/// Each layout is another program, so by default only `Auto` gets row-major matrices.
inline Task varied(Tier tier, const Method& method, const Task& task, Random& random) {
  if (tier.is_long || method.tuning == Tuning::automatic) return varied(task, random);
  return varied(task, random.one_of({0, upper}), random);
}

/// Calls of several panels in every tuning, of which the last is not whole.
inline std::vector<Task> several_panels(const Method& method) {
  std::vector<Task> tasks = {sized(83, 70, 9)};
  if (method.is("getrf geqrf gels")) tasks.push_back(sized(41, 83, 9));
  if (method.is(takers_of_batches) && method.tuning == Tuning::automatic)
    tasks.push_back(batched(sized(41, 41, 5), 3, Batching::listed));
  return tasks;
}

inline Random seeded() { return Random(static_cast<unsigned>(setting("CLGEMM_TEST_SEED", 1))); }

}  // namespace test::lapack
