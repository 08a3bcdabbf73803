#pragma once

#include "operands.hpp"

namespace test::level3 {

/// One call and its judgement. A test may change the queue, the scratch or the wait list first.
struct Trial : Operands {
  using Operands::Operands;

  cl::Event start() const { return routine.run(call); }

  /// Once the call has finished: "none", or its first fault and the case. It is compared with the
  /// host's result, and all that it must not write is compared bit for bit.
  std::string fault() const;

  /// Calls, waits for the event alone, and judges.
  std::string run() const;

  /// Calls, and returns the output's stored elements in the order of its memory.
  Values outcome() const;

  /// Whether every buffer still holds what it did at first.
  bool is_untouched() const;

  /// What the buffers hold now.
  Memories fetched() const;
};

inline std::string fault_in(const Routine& routine, const Problem& problem) {
  return Trial(routine, problem).run();
}

/// The first fault in scattered problems of those sizes, one for each of the ways.
std::string fault_in_ways(const Routine& routine, const Problem& sizes,
                          std::initializer_list<int> some_ways, Random& random);

/// The first fault in that many scattered problems of any size, which take each way in turn.
std::string fault_in_any(const Routine& routine, int rounds, int largest_size, Random& random);

}  // namespace test::level3
