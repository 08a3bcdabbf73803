#include "entry.hpp"

#include <exception>
#include <memory>

#include "behind.hpp"
#include "caller.hpp"
#include "device.hpp"
#include "driver_thread.hpp"
#include "host.hpp"
#include "loader.hpp"
#include "messages.hpp"
#include "settings.hpp"
#include "tiles.hpp"
#include "xerbla.hpp"

namespace blas {
namespace {

// From these sizes on, a device beats a tuned BLAS, and the host's loops.
constexpr Index threshold_over_blas = 512;
constexpr Index threshold_over_loops = 64;

/// A call's size is the order of the square GEMM that does as much arithmetic for each element
/// that it moves. Levels 1 and 2 never repay moving their operands.
bool is_below(Index threshold, const Call& call) {
  if (threshold == 0) return false;
  if (!call.is_level_3() || call.alpha == 0.0) return true;
  const auto m = static_cast<double>(call.c.rows());
  const auto n = static_cast<double>(call.c.cols());
  const auto k = static_cast<double>(call.a.cols());
  return m * n * k == 0 || 3 * m * n * k < static_cast<double>(threshold) * (m * n + n * k + k * m);
}

/// A call as the driver's thread has it.
struct DeviceCall {
  Precision precision;
  Call call;
  Progress progress{};
  Number answer{};
  std::exception_ptr error{};

  void run() {
    try {
      Device device(precision, progress);
      answer = compute_in_tiles(device, call);
    } catch (...) {
      error = std::current_exception();
    }
  }
};

}  // namespace

std::optional<Number> Entry::take(const Reader& arguments, const Call& call) {
  if (arguments.has_failed()) {
    // What is bad here may be an extension that the BLAS behind knows.
    if (passes_on_small_calls()) return std::nullopt;
    report_bad_argument(symbol_, arguments.bad_position());
    return 0;
  }
  if (call.operation == Operation::nothing) return 0;
  if (!has_failed_ && !is_below(threshold(), call)) {
    if (const auto answer = compute_on_device(arguments.precision(), call)) return answer;
  }
  if (behind() != nullptr) return std::nullopt;
  return compute_on_host(arguments.precision(), call);
}

bool Entry::passes_on_small_calls() { return settings().threshold != 0 && behind() != nullptr; }

void Entry::search() {
  const CallerState kept;
  if (!is_loaded_as_the_blas()) {
    if (!loader_is_free()) return;
    if (void* found = find_behind(symbol_)) behind_ = found;
  }
  has_searched_ = true;
}

Index Entry::threshold() {
  if (const auto& chosen = settings().threshold) return *chosen;
  return behind() != nullptr ? threshold_over_blas : threshold_over_loops;
}

std::optional<Number> Entry::compute_on_device(Precision precision, const Call& call) noexcept {
  const CallerState kept;
  std::shared_ptr<DeviceCall> work;
  try {
    work = std::make_shared<DeviceCall>(DeviceCall{precision, call});
    if (const char* obstacle = run_on_driver_thread([work] { work->run(); })) {
      log_obstacle(symbol_, obstacle);
      return std::nullopt;
    }
    if (work->error) std::rethrow_exception(work->error);
    log_call(symbol_, work->progress);
    return work->answer;
  } catch (const std::exception& error) {
    if (work && work->progress.has_written) {
      stop(symbol_, error.what(), "A part of the result is written");
    }
    warn_once(symbol_, error.what(),
              behind() != nullptr ? "The BLAS behind takes the calls that fail"
                                  : "The host's loops take the calls that fail");
    has_failed_ = true;  // a build that fails would take seconds each time
    return std::nullopt;
  }
}

}  // namespace blas
