#pragma once

#include "catalogue.hpp"
#include "operands.hpp"

namespace test::blas {

/// One call and its judgement. A test may change the queue, the scratch or the wait list first.
struct Trial : Operands {
  using Operands::Operands;

  cl::Event start() const { return routine.run(call); }

  /// Once the call has finished: "none", or its first fault and the case. It is compared with the
  /// host's result, and all that it must not write is compared bit for bit.
  std::string fault() const;

  /// Calls, waits for the event alone, and judges.
  std::string run() const;

  /// Calls, and returns the values of the last output, for comparing with known ones.
  Values outcome() const;

  /// What an operand's buffer holds now.
  Memory fetched(char letter) const;
};

inline std::string fault_in(const Routine& routine, const Problem& problem) {
  return Trial(routine, problem).run();
}

inline Values outcome(const Routine& routine, const Problem& problem) {
  return Trial(routine, problem).outcome();
}

/// The first fault in that many scattered problems, which take each orientation in turn.
std::string fault_in_any(const Routine& routine, int rounds, int largest_size, Random& random);

}  // namespace test::blas
