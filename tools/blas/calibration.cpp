#include "calibration.hpp"

#include <array>
#include <clgemm/runtime/log.hpp>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <limits>
#include <vector>

#include "behind.hpp"
#include "driver_thread.hpp"
#include "loader.hpp"
#include "reader.hpp"

namespace blas {
namespace {

constexpr const char* not_faster =
    "the device was not clearly faster than the BLAS behind. CLGEMM_BLAS_THRESHOLD overrides that";

// The times as fast that the device must be at GEMM. A factorisation's panels leave most of a GPU
// idle.
constexpr double least_gain = 1.25;
constexpr double least_gain_to_factorise = 1.5;

// In multiply-adds. A program with fewer in its large calls is spared the start of OpenCL.
constexpr double least_work = 1e9;

// OpenBLAS's threads spin about so long after a call, and halve the speed of the copies meanwhile.
constexpr std::chrono::milliseconds spinning{150};

// ---- What a call costs ----

double multiply_adds_of(const Call& call) {
  const auto [m, n, k] = sides_of(call);
  const double solve = k * k * static_cast<double>(call.c.cols());
  const double lu = k * (m * n - (m + n) * k / 2 + k * k / 3);
  switch (call.operation) {
    case Operation::potrf:
      return lu / 2 + solve;
    case Operation::getrf:
      return lu + solve;
    case Operation::geqrf:
      return 2 * lu;
    default:
      const bool is_half =
          call.is_triangular() || (call.c.is_structured() && !call.adds_mirror_image);
      return m * n * k / (is_half ? 2 : 1);
  }
}

/// The order of a GEMM that takes the host as long for each element that it would move.
double equivalent_order(const Call& call) {
  // Cholesky and LU do half as much arithmetic for each, but well below the speed of GEMM.
  if (call.is_factorisation()) return size_of(call);
  const auto elements = [](const Operand& operand) {
    return static_cast<double>(operand.rows() * operand.cols()) / (operand.is_structured() ? 2 : 1);
  };
  const double moved = elements(call.a) + (call.b.stored == call.a.stored ? 0 : elements(call.b)) +
                       elements(call.c) * (call.beta == 0.0 ? 1 : 2);
  return 3 * multiply_adds_of(call) / moved;
}

// ---- GEMM on both sides ----

/// C = A * B, on operands of ones in the host's memory.
class SampleGemm {
 public:
  SampleGemm(Precision precision, Index order) : precision_(precision), order_(order) {
    // B starts a column after A, so that the device gets both.
    const Index count = order * (2 * order + 1);
    memory_.resize(static_cast<std::size_t>(count * precision.bytes()));
    with_type(precision, [&](auto zero) {
      std::fill_n(reinterpret_cast<decltype(zero)*>(memory_.data()), count, 1);
    });
  }

  Result on_device() {
    Reader in(precision_);
    const auto matrix = [&](Index col) { return in.dense(column(col), order_, order_, order_, 0); };
    return compute_on_device(
        precision_, {Operation::matrix_matrix, 1, matrix(0), matrix(1), 0, matrix(order_ + 1)});
  }

  template <class Integer>
  void on_host(void* gemm) {
    using Any = const void*;
    using Gemm = void (*)(Any, Any, Any, Any, Any, Any, Any, Any, Any, Any, Any, void*, Any,
                          std::size_t, std::size_t);
    const auto n = static_cast<Integer>(order_);
    const Number zero;  // in any precision
    reinterpret_cast<Gemm>(gemm)("N", "N", &n, &n, &n, column(0), column(0), &n, column(1), &n,
                                 &zero, column(order_ + 1), &n, 1, 1);
  }

 private:
  std::byte* column(Index col) { return memory_.data() + col * order_ * precision_.bytes(); }

  Precision precision_;
  Index order_;
  std::vector<std::byte> memory_;
};

/// The best of several runs: the first are slow while threads wake and clocks rise. `run` returns
/// whether its time counts.
template <class Run>
double best_seconds(Run run) {
  constexpr int most_runs = 12;
  constexpr double enough_seconds = 0.05;
  double best = std::numeric_limits<double>::infinity();
  double total = 0;
  for (int counted = 0; counted < 2 || (counted < most_runs && total < enough_seconds);) {
    const Clock::time_point start = Clock::now();
    if (!run()) continue;
    const double seconds = seconds_since(start);
    best = std::min(best, seconds);
    total += seconds;
    ++counted;
  }
  return best;
}

/// The times of one order. The first thread to need them takes them.
struct GemmTimes {
  std::atomic<bool> is_claimed{false};
  std::atomic<double> device{0};
  std::atomic<double> kernels{0};  // the part of that which is not copying
  std::atomic<double> host{0};     // it is set last
};

/// Returns null, or else why the device cannot be used now.
const char* time_gemm(Naming naming, Precision precision, Index order, void* gemm,
                      GemmTimes& times) {
  if (const char* obstacle = run_on_driver_thread([] {})) return obstacle;  // before allocating
  SampleGemm sample(precision, order);
  Result result;
  double kernels = std::numeric_limits<double>::infinity();
  times.device = best_seconds([&] {
    if (result.obstacle == nullptr) result = sample.on_device();
    if (result.error) std::rethrow_exception(result.error);
    kernels = std::min(kernels, result.progress.kernel_seconds);
    return !result.has_compiled;
  });
  if (result.obstacle != nullptr) return result.obstacle;
  times.kernels = kernels;
  // The BLAS comes second, since its threads spin after a call and would slow a CPU device.
  times.host = best_seconds([&] {
    naming.is_64_bit ? sample.on_host<std::int64_t>(gemm) : sample.on_host<int>(gemm);
    return true;
  });
  if (clgemm::detail::logging()) {
    std::fprintf(stderr,
                 "clgemm: %cgemm of order %jd takes %.0f us on the device (%.0f in kernels), and "
                 "%.0f behind\n",
                 precision.letter(), std::intmax_t{order}, 1e6 * times.device, 1e6 * kernels,
                 1e6 * times.host);
  }
  return nullptr;
}

// ---- The choice ----

/// What is known of one precision beside one BLAS.
class Calibration {
 public:
  Choice choose(Naming naming, Precision precision, const Call& call) {
    if (!has_searched_ && !search(naming, precision)) return {"the dynamic loader is busy"};
    if (gemm_ == nullptr) return {};

    const double multiply_adds = multiply_adds_of(call);
    if (work_ < least_work && (work_ = work_ + multiply_adds) < least_work) {
      return {"the large calls so far were too few to repay starting OpenCL",
              kind_of(call) == gemm ? &first_gemms_ : nullptr, multiply_adds, Clock::now()};
    }
    std::size_t step = 0;
    for (;; ++step) {
      if (const char* obstacle = ensure_timed(naming, precision, step)) return {obstacle};
      if (!wants_next(step, size_of(call), multiply_adds)) break;
    }
    const double gain = host_pace_at(step) / device_pace(step, equivalent_order(call));
    if (gain < (call.is_factorisation() ? least_gain_to_factorise : least_gain))
      return {not_faster};

    // The host's GEMM stands for the host until that has done three such calls. It gets those if
    // the device falls behind, or has worked so long that they cost little. Its best time counts,
    // as its threads are slow to wake after the device's turn.
    auto& [device, host] = paces_of(call, step, multiply_adds);
    const bool is_estimate = host.calls() < 3;
    const double host_pace = is_estimate ? host_pace_at(step) : host.best();
    const bool is_hosts_turn =
        is_estimate && device.calls() * device.usual() > patience * host_pace;
    if (device.sits_out()) return {"the host has had to repeat such a call"};
    if (least_gain * device.usual() > host_pace || is_hosts_turn) {
      return {not_faster, &host, multiply_adds, Clock::now()};
    }
    return {nullptr, &device, multiply_adds, Clock::now(), spinning_until_};
  }

 private:
  static constexpr std::size_t steps = 4;
  enum Kind { gemm, symm, syrk, trmm, trsm, potrf, getrf, geqrf, kinds };
  static constexpr double patience = 50;  // in the times of a call on the host
  static constexpr int magnitudes = 48;

  struct Paces {
    Pace device;
    Pace host;
  };

  static double order_at(std::size_t step) { return 512 << step; }
  static double work_at(std::size_t step) { return std::pow(order_at(step), 3); }

  /// The host may have been busy while it was timed, and then the program's own calls know better.
  double host_pace_at(std::size_t step) const {
    const double timed = times_[step].host / work_at(step);
    return first_gemms_.calls() > 0 ? std::min(timed, first_gemms_.best()) : timed;
  }

  /// An estimate from the orders up to this step's. Copies weigh less on a larger order, until
  /// only the kernels' pace is left.
  double device_pace(std::size_t step, double order) const {
    const double timed = times_[step].device / work_at(step);
    double kernels = timed;
    for (std::size_t i = 0; i <= step; ++i)
      kernels = std::min(kernels, times_[i].kernels / work_at(i));
    const double ratio = order_at(step) / order;
    return timed * ratio + kernels * std::max(1 - ratio, 0.0);
  }

  bool search(Naming naming, Precision precision) {
    if (may_have_blas_behind(naming)) {
      if (!loader_is_free()) return false;
      std::array<char, 32> name{};
      std::snprintf(name.data(), name.size(), "%s%cgemm%s", naming.prefix(), precision.letter(),
                    naming.fortran_suffix());
      gemm_ = find_behind(name.data());
    }
    return has_searched_ = true;
  }

  const char* ensure_timed(Naming naming, Precision precision, std::size_t step) {
    GemmTimes& times = times_[step];
    if (times.host > 0) return nullptr;
    if (times.is_claimed.exchange(true)) return "another call has not finished timing the device";
    const auto order = static_cast<Index>(order_at(step));
    try {
      const char* obstacle = time_gemm(naming, precision, order, gemm_, times);
      spinning_until_ = Clock::now() + spinning;
      times.is_claimed = false;
      return obstacle;
    } catch (...) {
      times.is_claimed = false;
      throw;
    }
  }

  /// Whether the next order is nearer the call's, and cheap to time beside it.
  bool wants_next(std::size_t step, double size, double multiply_adds) const {
    if (step + 1 == steps || size < std::sqrt(2.0) * order_at(step)) return false;
    constexpr double brief_seconds = 0.08;
    const double next_seconds = 8 * (times_[step].device + times_[step].host);
    const double call_seconds = multiply_adds * host_pace_at(step);
    return times_[step + 1].host > 0 || next_seconds < std::max(brief_seconds, call_seconds / 20);
  }

  static Kind kind_of(const Call& call) {
    switch (call.operation) {
      case Operation::trmm:
        return trmm;
      case Operation::trsm:
        return trsm;
      case Operation::potrf:
        return potrf;
      case Operation::getrf:
        return getrf;
      case Operation::geqrf:
        return geqrf;
      default:
        if (call.a.is_structured()) return symm;
        return call.c.is_structured() ? syrk : gemm;
    }
  }

  Paces& paces_of(const Call& call, std::size_t step, double multiply_adds) {
    const int magnitude = std::clamp(std::ilogb(multiply_adds), 0, magnitudes - 1);
    return paces_[kind_of(call)][step][static_cast<std::size_t>(magnitude)];
  }

  // Atomics and no lock, as in `Entry`.
  std::atomic<bool> has_searched_{false};
  std::atomic<void*> gemm_{nullptr};
  std::atomic<double> work_{0};
  Pace first_gemms_;  // on the host, before the work was enough
  std::atomic<Clock::time_point> spinning_until_{Clock::time_point{}};
  std::array<GemmTimes, steps> times_{};
  std::array<std::array<std::array<Paces, magnitudes>, steps>, kinds> paces_{};
};

}  // namespace

Choice choose_by_timing(Naming naming, Precision precision, const Call& call) {
  static std::array<Calibration, 16> calibrations;
  std::size_t index = 0;
  for (const bool bit :
       {naming.has_scipy_prefix, naming.is_64_bit, precision.is_double, precision.is_complex}) {
    index = 2 * index + (bit ? 1 : 0);
  }
  return calibrations[index].choose(naming, precision, call);
}

}  // namespace blas
