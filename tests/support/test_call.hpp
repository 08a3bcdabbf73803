#pragma once

#include "routine.hpp"

namespace test {

/// True if all is well. Otherwise Catch prints the first failure and the problem.
struct Verdict {
  std::string failure;

  explicit operator bool() const { return failure.empty(); }
};

std::ostream& operator<<(std::ostream& out, const Verdict& verdict);

/// A problem with its buffers, and a copy of what they held at first. Whatever the routine must not
/// read holds NaN. A test may change the queue, the scratch or the wait list before the call.
class TestCall {
 public:
  TestCall(Routine tested, const Problem& problem);

  cl::Event start() const { return routine.run(call); }

  /// Once the call has finished: compares its outputs with the reference, and all else with the
  /// bits that it had.
  Verdict verify() const;

  /// Calls, waits for the event alone, and verifies. An exception is a failure too.
  Verdict run() const;

  /// Calls, and returns the stored elements of the last output, line by line.
  Values output() const;

  /// Whether every buffer still holds what it did at first.
  bool is_untouched() const;

  const HostBuffer& initial(char letter) const { return initial_.at(owner_of(letter)); }

  Routine routine;
  Call call;

 private:
  /// By the letter of the first operand in each.
  using Buffers = std::map<char, HostBuffer>;

  char owner_of(char letter) const { return call.shared_ld > 0 ? 'A' : letter; }
  void allocate(const std::vector<Parameter>& parameters);
  Buffers fetched() const;
  std::string mismatch(const Expected& expected, Index entry, const HostBuffer& found,
                       const std::function<bool(Index row)>& is_checked) const;
  Verdict failed(const std::string& failure) const;

  Buffers initial_;
};

}  // namespace test
