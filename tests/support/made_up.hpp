#pragma once

#include <map>
#include <string>

#include "product.hpp"

namespace test {

/// Devices that the machine need not have, by name.
const std::map<std::string, clgemm::detail::DeviceFacts>& made_up_devices();

/// The first rule that the choice's parameters break, or "none".
std::string broken_rule(const clgemm::detail::GemmChoice& choice);

/// The product on tight operands without buffers, which is enough to choose and plan for it.
template <class T>
clgemm::detail::GemmProblem problem_of(const Product& p) {
  const auto operand = [](Index rows, Index cols, const Placement& placement) {
    return clgemm::detail::operand_of(placement.row_major
                                          ? clgemm::row_major<T>(cl::Buffer(), rows, cols)
                                          : clgemm::col_major<T>(cl::Buffer(), rows, cols));
  };
  return {1, operand(p.m, p.k, p.a), operand(p.k, p.n, p.b), 0, operand(p.m, p.n, p.c)};
}

}  // namespace test
