#include "entry.hpp"

#include <exception>

#include "behind.hpp"
#include "device.hpp"
#include "messages.hpp"
#include "settings.hpp"
#include "tiles.hpp"
#include "xerbla.hpp"

namespace blas {
namespace {

/// The order of the square GEMM that does as much arithmetic for each element that it moves.
double size_of(const Call& call) {
  const auto m = static_cast<double>(call.c.rows());
  const auto n = static_cast<double>(call.c.cols());
  const auto k = static_cast<double>(call.a.cols());
  if (call.alpha == 0.0 || m * n * k == 0) return 0;
  return 3 * m * n * k / (m * n + n * k + k * m);
}

}  // namespace

std::optional<Number> Entry::take(const Reader& arguments, const Call& call) {
  // What is bad here may be an extension that the BLAS behind knows.
  if (passes_on(arguments.has_failed() ? 0 : size_of(call))) return std::nullopt;
  if (arguments.has_failed()) {
    report_bad_argument(symbol_, arguments.bad_position());
    return 0;
  }
  if (call.operation == Operation::nothing) return 0;
  if (has_failed_) return std::nullopt;
  return compute(arguments.precision(), call);
}

bool Entry::passes_on(double size) {
  return size < static_cast<double>(settings().threshold) && behind() != nullptr;
}

void* Entry::behind() {
  if (!has_searched_) {
    if (void* found = find_behind(symbol_)) behind_ = found;
    has_searched_ = true;
  }
  return behind_;
}

std::optional<Number> Entry::compute(Precision precision, const Call& call) noexcept {
  Progress progress;
  try {
    Device device(precision, progress);
    const Number answer = compute_in_tiles(device, call);
    log_call(symbol_, progress);
    return answer;
  } catch (const std::exception& error) {
    if (progress.has_written) stop(symbol_, error.what(), "A part of the result is written");
    if (behind() == nullptr) stop(symbol_, error.what(), "There is no other BLAS to take the call");
    warn_once(symbol_, error.what(), "The BLAS behind takes the calls that fail");
    has_failed_ = true;  // a build that fails would take seconds each time
    return std::nullopt;
  }
}

}  // namespace blas
