#pragma once

#include "residuals.hpp"

namespace test::lapack {

/// Gives the task's operands their types and sizes.
void shape_operands(const Method& method, Task& task);

/// Runs a factorisation, whose results are the inputs of another routine.
using Runner = Operands (*)(const Method&, const Task&);

/// The inputs of a shaped task, for each batch entry. What a routine only writes is left out.
std::vector<Entry> inputs_of(const Method& method, const Task& task, Runner run);

}  // namespace test::lapack
