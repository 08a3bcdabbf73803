#pragma once

#include <map>

#include "host.hpp"
#include "problem.hpp"

namespace test::blas {

/// A problem made real: its call, and a copy of what the buffers held at first. Whatever the
/// routine must not read holds NaN.
struct Operands {
  Operands(Routine for_routine, Problem of_problem);

  Routine routine;
  Problem problem;
  Call call;
  std::map<char, Memory> memory;
  /// Of a solve on integers, the solution that its right-hand side was made from.
  Values solution;

  Layout layout() const { return {call.a, routine.storage, routine.structure}; }
  Values values_of(char letter) const { return values_of(letter, memory.at(letter)); }
  /// A vector's elements, or a matrix's stored ones in the order of its memory.
  Values values_of(char letter, const Memory& from) const;
};

}  // namespace test::blas
