#pragma once

// What problems.hpp declares. With separate compilation only implementation.hpp includes this, so
// that no other file instantiates an engine.

#include <cstddef>
#include <string>
#include <type_traits>

#include "execute.hpp"
#include "warm_up/search.hpp"

namespace clgemm::detail {

template <class Problem>
cl_event Engine<Problem>::enqueue(const Call& call, Problem problem) {
  return naming_errors(call.routine, [&] {
    check(call.handle, problem);
    return released(launch_checked(call, problem));
  });
}

template <class Problem>
std::size_t Engine<Problem>::scratch_bytes(const Call& call, Problem problem) {
  return naming_errors(call.routine, [&] {
    check(call.handle, problem);
    const Execution execution = planned(call, problem);
    execution.check_possible();
    return static_cast<std::size_t>(execution.scratch_bytes());
  });
}

template <class Problem>
std::string Engine<Problem>::source(const Call& call, const Problem& problem) {
  return naming_errors(call.routine,
                       [&] { return planned(call, problem).main_kernel().recipe.source(); });
}

template <class Problem>
void warm_up_smaller(const Call& call, Problem problem) {
  naming_errors(call.routine, [&] {
    check(call.handle, problem);
    [[maybe_unused]] cl::Buffer answer;  // `blocking` has none, and a dry run needs one
    if constexpr (std::is_same_v<Problem, ReduceProblem>) {
      answer = make_buffer(call.handle.context(), CL_MEM_WRITE_ONLY, sizeof(AnyScalar));
      problem.result = {answer(), problem.result.format, 1};
    }
    Builds<> builds;
    SizeSearch<Problem> search(call, problem, builds);
    do {
      search.run();
    } while (builds.build_all(call.handle.state()));
    builds.blame();
  });
}

}  // namespace clgemm::detail
