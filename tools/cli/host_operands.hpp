#pragma once

// What the checks work with.

#include "host_matrix.hpp"
#include "workload.hpp"

namespace cli {

struct HostOperands {
  Problem p;
  Arithmetic precision;
  HostMatrix a;
  HostMatrix b;
  HostMatrix c;
  HostMatrix initial;  // c before the call
  AnyScalar alpha = p.alphas()[0];
};

inline Column random_signs(Index count) {
  Column signs = zeros(count);
  for (std::size_t i = 0; i < signs.size(); ++i) signs[i] = random_at(i + 1) < 0 ? -1 : 1;
  return signs;
}

}  // namespace cli
