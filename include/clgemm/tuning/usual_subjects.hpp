#pragma once

// The searches of a tuner that is given none.

#include <array>
#include <cmath>
#include <cstddef>
#include <vector>

#include "../runtime/device.hpp"
#include "subject.hpp"

namespace clgemm::detail {

/// Classes of shapes. They do not overlap, so one without a winner keeps the built-in choice.
class UsualSubjects {
 public:
  UsualSubjects(const DeviceFacts& device, const Arithmetic& precision)
      : device_(device), precision_(precision) {}

  std::vector<Subject> of(Tunable routine) const {
    if (routine == Tunable::gemm) return products();
    // Beyond the caches, which would flatter a setting that large operands do not suit.
    const Index bytes =
        smaller(Index{device_.is_cpu ? 64 : 256} << 20, device_.max_buffer_bytes / 4);
    const Index elements = power_of_two_within(bytes / precision_.input.bytes());
    if (routine == Tunable::axpy || routine == Tunable::dot)
      return {subject(routine, {}, {one, Size{elements, {elements / 16}}, one})};

    const auto order = static_cast<Index>(std::sqrt(static_cast<double>(elements))) / 16 * 16;
    const Size side{order, {order / 2}};
    std::vector<Subject> subjects = {subject(routine, {}, {side, side, one})};
    if (facts_of(routine).letters > 0)
      subjects.push_back(subject(routine, {true}, {side, side, one}));
    return subjects;
  }

 private:
  struct Size {
    Index timed;
    Range range;
  };

  static constexpr Size one = {1, {1, 1}};

  Subject subject(Tunable routine, std::array<bool, 2> row_major, const std::array<Size, 3>& x,
                  double weight = 1) const {
    const CallKind kind{routine, precision_, row_major};
    return {{kind, {x[0].timed, x[1].timed, x[2].timed, 1}},
            {kind, {x[0].range, x[1].range, x[2].range, one.range}},
            weight};
  }

  /// The first gets the most time, as the others start from its winner.
  std::vector<Subject> products() const {
    Index order = 1024;
    if (!device_.is_cpu && device_.compute_units >= 16)
      order *= device_.compute_units >= 64 ? 4 : 2;
    const Index border = order * 3 / 4;
    const Size large{order, {border}};
    const Size medium{order * 3 / 8, {order / 8, border - 1}};
    const Size depth{medium.timed, {order / 8}};
    const Size tall{2 * order, {border}};
    const Size skinny{16, {9, 32}};

    constexpr std::array<std::array<bool, 2>, 4> layouts = {
        {{false, false}, {true, false}, {false, true}, {true, true}}};
    std::vector<Subject> subjects;
    subjects.reserve(3 * layouts.size());
    for (const auto& layout : layouts)
      subjects.push_back(
          subject(Tunable::gemm, layout, {large, large, large}, subjects.empty() ? 6 : 2));
    for (const auto& layout : layouts)
      subjects.push_back(subject(Tunable::gemm, layout, {medium, medium, depth}));
    for (const auto& layout : {layouts[0], layouts[1]}) {
      subjects.push_back(subject(Tunable::gemm, layout, {tall, skinny, tall}));
      subjects.push_back(subject(Tunable::gemm, layout, {skinny, tall, tall}));
    }
    return subjects;
  }

  DeviceFacts device_;
  Arithmetic precision_;
};

/// Of those routines that have the precision.
inline std::vector<Subject> usual_subjects(const DeviceFacts& device, const Arithmetic& precision) {
  std::vector<Subject> subjects;
  for (std::size_t i = 0; i < tunables.size(); ++i) {
    if (!tunables[i].has(precision)) continue;
    for (const Subject& subject : UsualSubjects(device, precision).of(static_cast<Tunable>(i)))
      subjects.push_back(subject);
  }
  return subjects;
}

}  // namespace clgemm::detail
