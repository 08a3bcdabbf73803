#pragma once

// Judges results as LAPACK's tests do: each scaled residual must be below 30.

#include "method.hpp"

namespace test::lapack {

/// One batch entry's operands by their letters. Of a Hermitian A it has both triangles.
using Operands = std::map<char, Dense>;

/// One batch entry before the call.
struct Entry {
  Operands operands;
  Dense unfactored{};    // what a solve's A is the factors of
  Dense solutions{};     // of B's first columns in `Gels`, whose other columns are random
  double condition = 1;  // of the A of `Gels`, roughly
};

/// What is wrong with the outputs, or nothing.
std::string fault_of(const Method& method, const Entry& before, const Operands& after);

}  // namespace test::lapack
