#pragma once

#include <string>

#include "../../core/vector.hpp"
#include "../../engines/level1/map.hpp"
#include "../planned_routine.hpp"

namespace clgemm::detail {

/// An element-wise routine. `Self::operation` is its statement.
template <class Self, class T, class Params>
class Map : public PlannedRoutine<Self, MapPlan, T, Params> {
 public:
  using Map::PlannedRoutine::PlannedRoutine;

  /// The defines and OpenCL C of the kernel, as built for large, aligned vectors.
  std::string source() const {
    return this->source_for(
        {Self::operation, {VectorOperand{nullptr, format_of<T>(), large_size}}});
  }

 protected:
  template <class... Vectors>
  static MapProblem on(const Vectors&... vectors) {
    return {Self::operation, {operand_of(vectors)...}};
  }
};

}  // namespace clgemm::detail
