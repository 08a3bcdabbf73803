#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <type_traits>

#include "../../core/vector.hpp"
#include "../../engines/level1/reduce.hpp"
#include "../planned_routine.hpp"

namespace clgemm::detail {

/// A routine that reduces one or two `Vectors` to an `Answer`, as `Self::operation` says.
template <class Self, class T, class Params, class Answer, class... Vectors>
class Reduction : public PlannedRoutine<Self, ReducePlan, T, Params> {
 public:
  using Reduction::PlannedRoutine::PlannedRoutine;

  /// Leaves the answer on the device, in the one element of `result`.
  cl::Event operator()(const Vectors&... vectors, const Vector<Answer>& result,
                       const Events& after = {}) const {
    return this->enqueue(on(operand_of(vectors)...).into(operand_of(result)), after);
  }

  /// Waits for the answer, and returns it.
  Answer blocking(const Vectors&... vectors, const Events& after = {}) const {
    return fetch(on(operand_of(vectors)...), after);
  }

  /// Takes the arguments of either form.
  template <class... Arguments>
  void warm_up(const Arguments&... arguments) const {
    const Self copy = this->warming_up();
    if constexpr (std::is_invocable_v<const Self&, const Arguments&...>) {
      std::invoke(copy, arguments...);
    } else if constexpr ((std::is_same_v<Arguments, Events> || ...)) {
      std::invoke(&Self::blocking, copy, arguments...);
    } else {
      std::invoke(&Self::blocking, copy, arguments..., Events());
    }
  }

  /// The scratch memory that this reduction takes at full speed; see `with_scratch`.
  std::size_t scratch_bytes(const Vectors&... vectors) const {
    return this->scratch_bytes_for(on(operand_of(vectors)...));
  }

  /// The defines and OpenCL C of the kernel, as built for large, aligned vectors.
  std::string source() const { return this->source_for(on({nullptr, format_of<T>(), large_size})); }

 protected:
  static ReduceProblem on(const VectorOperand& x, const VectorOperand& y = {}) {
    return {Self::operation, x, y, {nullptr, format_of<Answer>()}};
  }

  Answer fetch(const ReduceProblem& problem, const Events& after) const {
    Answer answer{};
    this->run(reduce_to_host, problem, this->custom(), after, &answer);
    return answer;
  }
};

}  // namespace clgemm::detail
