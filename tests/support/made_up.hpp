#pragma once

#include <map>
#include <string>

#include "problem.hpp"

namespace test {

/// Devices that the machine need not have, by name.
const std::map<std::string, clgemm::detail::DeviceInfo>& made_up_devices();

/// The first rule that the choice's parameters break, or "none".
std::string broken_rule(const clgemm::detail::GemmChoice& choice,
                        const clgemm::detail::Arithmetic& arithmetic);

/// The product on operands without buffers, which is enough to choose and plan for it.
template <class T>
clgemm::detail::GemmProblem problem_of(const Problem& p) {
  constexpr auto x = clgemm::detail::arithmetic_of<T>;
  const auto operand = [](Index rows, Index cols, const Operand& place, const auto& format) {
    const Index ld = (place.row_major ? cols : rows) + place.padding;
    return clgemm::detail::Operand{
        {rows, cols, ld, place.offset, place.row_major}, nullptr, format, {}};
  };
  return {1,
          operand(p.m, p.k, p.a, x.input),
          operand(p.k, p.n, p.b, x.input),
          0,
          operand(p.m, p.n, p.c, x.output),
          x.products,
          clgemm::detail::units_for<T>};
}

}  // namespace test
