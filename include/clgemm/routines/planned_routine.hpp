#pragma once

#include <cstddef>
#include <string>
#include <type_traits>

#include "../engines/planning.hpp"
#include "../params/auto.hpp"
#include "../params/schema.hpp"
#include "routine.hpp"

namespace clgemm::detail {

/// The size of the operands for which `source()` is planned at levels 1 and 2.
inline constexpr Index large_size = 1 << 14;

/// The user's structs that a plan's parameters are made from.
template <class Base>
struct Accepted {
  template <class Params, class Precision>
  static constexpr auto values() {
    return checked_values<Params, Precision, Base>();
  }
};

/// A routine whose engine is a `Plan`; see engines/planning.hpp.
template <class Self, class Plan, class Precision, class Params, Takes Also = Takes::plain>
class PlannedRoutine : public Routine<Self> {
  static_assert(check_precision<Precision, Also>());
  static constexpr auto values =
      Accepted<typename Plan::Params>::template values<Params, Precision>();
  static constexpr bool is_auto = std::is_same_v<decltype(values), const params::Auto>;
  static_assert(is_auto ==
                std::is_same_v<Params, params::Auto>);  // checks the rules without a call

 public:
  using Routine<Self>::Routine;

 protected:
  using Problem = typename Plan::Problem;

  static const typename Plan::Params* custom() {
    if constexpr (is_auto) {
      return nullptr;
    } else {
      return &values;
    }
  }

  /// A routine may have another plan for its batches.
  template <class Chosen = Plan>
  cl::Event enqueue(const typename Chosen::Problem& problem, const Events& after) const {
    return this->run(execute<Chosen>, problem, custom(), after);
  }

  template <class Chosen = Plan>
  std::size_t scratch_bytes_for(const typename Chosen::Problem& problem) const {
    return static_cast<std::size_t>(this->run(planned_scratch_bytes<Chosen>, problem, custom()));
  }

  std::string source_for(const Problem& problem) const {
    return this->run(planned_source<Plan>, problem, custom());
  }
};

}  // namespace clgemm::detail
