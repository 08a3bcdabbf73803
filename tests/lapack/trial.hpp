#pragma once

#include "../support/test_call.hpp"
#include "residuals.hpp"

namespace test::lapack {

/// A task with its buffers, and a copy of what they held at first. Whatever the routine must not
/// read holds NaN. A routine that takes factors gets those that the library made, unless A is
/// given.
class Trial {
 public:
  Trial(Method tested, Task wanted);

  cl::Event start() const { return method(task).done; }

  /// Once the call has finished: whether all but its outputs kept their bits.
  Verdict stays_in_bounds() const;
  /// The same, and whether the outputs are right.
  Verdict verify() const;
  /// Calls, waits for the event alone, and verifies. An exception is a failure too.
  Verdict run() const;

  /// What the operands of each batch entry hold now.
  std::vector<Operands> results() const;
  /// All the buffers as they are now, end to end.
  Bytes bits() const;
  bool is_untouched() const;

  Method method;
  Task task;

 private:
  HostBuffer fetched(char letter) const;
  Verdict failed(const std::string& failure) const;

  std::vector<Entry> entries_;
  std::map<char, HostBuffer> initial_;
};

/// Calls, and returns the operands of the first entry as the call leaves them.
Operands result_of(const Method& method, const Task& task);

}  // namespace test::lapack
