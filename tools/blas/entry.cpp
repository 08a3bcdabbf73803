#include "entry.hpp"

#include <exception>

#include "behind.hpp"
#include "caller.hpp"
#include "device.hpp"
#include "host.hpp"
#include "loader.hpp"
#include "log.hpp"
#include "settings.hpp"
#include "xerbla.hpp"

namespace blas {
namespace {

// Below these sizes no device beats a tuned BLAS, and the host's loops.
constexpr Index threshold_over_blas = 512;
constexpr Index threshold_over_loops = 64;

/// Levels 1 and 2 never repay moving their operands.
bool is_below(Index threshold, const Call& call) {
  if (threshold == 0) return false;
  if (!(call.is_level_3() || call.is_factorisation()) || call.alpha == 0.0) return true;
  return size_of(call) < static_cast<double>(threshold);
}

}  // namespace

Answer Entry::take(const Reader& arguments, const Call& call) {
  // The first call of level 1 or 2 goes where later ones will, even if it is empty.
  if (passes_on(0) && level_ < 3) return {};
  if (arguments.has_failed()) {
    // What is bad here may be an extension that the BLAS behind knows. If that has another naming,
    // so have its handlers.
    if (passes_on(0) || (!symbol_.naming.is_plain() && behind() != nullptr)) return {};
    report_bad_argument(symbol_, arguments.bad_position());
    return {0};
  }
  if (call.operation == Operation::nothing) return {0};
  Answer answer;
  if (!has_failed_ && !is_below(threshold(), call))
    answer = try_device(arguments.precision(), call);
  if (answer.value || behind() != nullptr) return answer;
  return {compute_on_host(arguments.precision(), call)};
}

void Entry::search() {
  const CallerState kept;
  log_first_call();
  if (level_ == lapack_level || may_have_blas_behind(symbol_.naming)) {
    if (!loader_is_free()) return;
    if (void* found = find_behind(symbol_.name)) {
      behind_ = found;
      // A size is less than three times the shortest side.
      least_side_ = clgemm::detail::ceil_div(threshold(), 3);
    }
  }
  has_searched_ = true;
}

Index Entry::threshold() const {
  return settings().threshold.value_or(behind_ != nullptr ? threshold_over_blas
                                                          : threshold_over_loops);
}

Answer Entry::try_device(Precision precision, const Call& call) noexcept {
  const CallerState kept;
  Result result;
  try {
    Choice choice;
    if (!settings().threshold && behind() != nullptr) {
      choice = choose_by_timing(symbol_.naming, precision, call);
    }
    if (choice.obstacle != nullptr) {
      log_obstacle(symbol_.name, choice.obstacle);
      return {std::nullopt, choice};
    }
    result = compute_on_device(precision, call);
    if (result.error) std::rethrow_exception(result.error);
    if (result.obstacle != nullptr) {
      log_obstacle(symbol_.name, result.obstacle);
      if (choice.pace != nullptr) choice.pace->note_waste();
      return {};
    }
    if (!result.has_compiled) choice.note_time();
    log_call(symbol_.name, result.progress);
    return {result.answer};
  } catch (const std::exception& error) {
    if (result.progress.has_written) {
      stop(symbol_.name, error.what(), "A part of the result is written");
    }
    log_failure(symbol_.name, error.what(),
                behind() != nullptr ? "The BLAS behind takes the calls that fail"
                                    : "The host's loops take the calls that fail");
    has_failed_ = true;  // a build that fails would take seconds each time
    return {};
  }
}

}  // namespace blas
