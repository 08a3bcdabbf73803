#pragma once

// What is tuned: a tuning case, its name, and the cases of a run that is given no shapes.

#include <array>
#include <cmath>
#include <cstddef>
#include <string>
#include <vector>

#include "../core/error.hpp"
#include "../core/text.hpp"
#include "../params/tunable.hpp"
#include "../runtime/device.hpp"

namespace clgemm::detail {

/// A class of shapes that will share one entry of the tuning file.
struct TuningCase {
  /// The call that is timed.
  CallShape call;
  /// The calls that the entry will serve.
  Coverage coverage;
  /// Its share of the run's time.
  double weight = 1;

  /// A class of one shape.
  static TuningCase exactly(const CallShape& call) {
    TuningCase exact{call, {call.kind}};
    for (std::size_t i = 0; i < call.sizes.size(); ++i) {
      const Index size = call.sizes[i];
      if (size < 1) fail({size_names[i], " is ", size, ", but a tuner needs at least 1"});
      exact.coverage.ranges[i] = {size, size};
    }
    return exact;
  }

  /// A ragged shape at each end of the class. They catch a winner that suits only the timed shape.
  std::vector<CallShape> validation_shapes() const {
    CallShape small = call;
    CallShape large = call;
    for (std::size_t i = 0; i < call.sizes.size(); ++i) {
      const auto [least, most] = coverage.ranges[i];
      small.sizes[i] = smaller(least | 1, most);
      large.sizes[i] = most < largest_index ? most : (call.sizes[i] * 5 / 4) | 1;
    }
    if (small.sizes == large.sizes) return {};
    return {small, large};
  }
};

/// Such as "gemm float NT".
inline std::string words_of(const CallKind& kind) {
  const TunableInfo& routine = info_of(kind.routine);
  std::string words =
      text({routine.name, " ", kind.precision.name(), routine.letters > 0 ? " " : ""});
  for (std::size_t i = 0; i < routine.letters; ++i) words += kind.row_major[i] ? 'T' : 'N';
  return words;
}

/// Such as "gemm float NT 150x170x130", with the sizes as the command takes them.
inline std::string name_of(const CallShape& call) {
  const TunableInfo& routine = info_of(call.kind.routine);
  std::string words = words_of(call.kind) + " ";
  if (call.sizes[batch_size] > 1) words += text({call.sizes[batch_size], ":"});
  for (std::size_t i = routine.first_size; i < routine.end_size && i < batch_size; ++i)
    words += text({i > routine.first_size ? "x" : "", call.sizes[i]});
  return words;
}

/// Such as "gemm float NT m=768.. n=9..32 k=130": an entry of the tuning file up to its colon.
inline std::string words_of(const Coverage& coverage) {
  const TunableInfo& routine = info_of(coverage.kind.routine);
  std::string words = words_of(coverage.kind);
  for (std::size_t i = routine.first_size; i < routine.end_size; ++i) {
    const auto [least, most] = coverage.ranges[i];
    if (i == batch_size && most == 1) continue;
    words += text({" ", size_names[i], "=", least});
    if (most > least) words += most == largest_index ? ".." : text({"..", most});
  }
  return words;
}

/// One dimension of a class of shapes.
struct CaseSize {
  Index timed;
  Range range;
};

inline TuningCase case_of(const CallKind& kind, const CaseSize& m, const CaseSize& n,
                          const CaseSize& k, double weight = 1) {
  return {{kind, {m.timed, n.timed, k.timed, 1}},
          {kind, {m.range, n.range, k.range, Range{1, 1}}},
          weight};
}

/// The first case gets the most time, as the others start from its winner.
inline std::vector<TuningCase> usual_gemm_cases(const DeviceInfo& device,
                                                const Arithmetic& precision) {
  Index order = 1024;
  if (!device.is_cpu && device.compute_units >= 16) order *= device.compute_units >= 64 ? 4 : 2;
  const Index border = order * 3 / 4;
  const CaseSize large{order, {border}};
  const CaseSize medium{order * 3 / 8, {order / 8, border - 1}};
  const CaseSize depth{medium.timed, {order / 8}};
  const CaseSize tall{2 * order, {border}};
  const CaseSize skinny{16, {9, 32}};

  const CallKind nn{Tunable::gemm, precision, {false, false}};
  const CallKind tn{Tunable::gemm, precision, {true, false}};
  const CallKind nt{Tunable::gemm, precision, {false, true}};
  const CallKind tt{Tunable::gemm, precision, {true, true}};
  std::vector<TuningCase> cases;
  for (const CallKind& kind : {nn, tn, nt, tt})
    cases.push_back(case_of(kind, large, large, large, cases.empty() ? 6 : 2));
  for (const CallKind& kind : {nn, tn, nt, tt})
    cases.push_back(case_of(kind, medium, medium, depth));
  for (const CallKind& kind : {nn, tn}) {
    cases.push_back(case_of(kind, tall, skinny, tall));
    cases.push_back(case_of(kind, skinny, tall, tall));
  }
  return cases;
}

/// The operands are larger than the caches, which would flatter a setting that streams badly.
inline std::vector<TuningCase> usual_memory_bound_cases(const DeviceInfo& device, Tunable routine,
                                                        const Arithmetic& precision) {
  const Index bytes = smaller(Index{device.is_cpu ? 64 : 256} << 20, device.max_buffer_bytes / 4);
  const Index elements = power_of_two_within(bytes / precision.input.bytes());
  const CaseSize one{1, {1, 1}};
  if (routine == Tunable::axpy || routine == Tunable::dot)
    return {case_of({routine, precision, {}}, one, {elements, {elements / 16}}, one)};

  const auto order = static_cast<Index>(std::sqrt(static_cast<double>(elements))) / 16 * 16;
  const CaseSize side{order, {order / 2}};
  std::vector<TuningCase> cases = {case_of({routine, precision, {}}, side, side, one)};
  if (info_of(routine).letters > 0)
    cases.push_back(case_of({routine, precision, {true}}, side, side, one));
  return cases;
}

/// For each routine that has the precision. The classes do not overlap, so one without a winner
/// keeps the built-in choice.
inline std::vector<TuningCase> usual_cases(const DeviceInfo& device, const Arithmetic& precision) {
  std::vector<TuningCase> all;
  for (std::size_t i = 0; i < tunables.size(); ++i) {
    if (!tunables[i].has(precision)) continue;
    const auto routine = static_cast<Tunable>(i);
    const std::vector<TuningCase> cases =
        routine == Tunable::gemm ? usual_gemm_cases(device, precision)
                                 : usual_memory_bound_cases(device, routine, precision);
    all.insert(all.end(), cases.begin(), cases.end());
  }
  return all;
}

}  // namespace clgemm::detail
