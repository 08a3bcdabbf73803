#pragma once

#include <atomic>
#include <cstddef>
#include <exception>
#include <map>
#include <memory>
#include <thread>
#include <utility>
#include <vector>

#include "../planner.hpp"

namespace clgemm::detail {

/// Collects the kernels that plans ask for, and builds them together. It is a template so that
/// only the files that use it compile it.
template <class = void>
class Builds final : public Survey {
 public:
  bool postpones(const Requests& requests) override {
    if (!requests.obstacle.empty()) return false;
    bool waits = false;
    for (const auto& spec : requests.kernels) {
      Build& build = builds_[spec->kernel];
      if (!build.is_seen) ++seen_;
      build.is_seen = true;
      if (build.is_tried || spec->kernel->is_unusable()) continue;
      if (!build.spec) waiting_.push_back(&build);
      if (!build.spec || spec->self_test) build.spec = spec;
      waits = true;
    }
    return waits;
  }

  void rethrow_failure(const Kernel& kernel) const override {
    const std::exception_ptr& failure = builds_.at(&kernel).failure;
    if (failure) std::rethrow_exception(failure);
  }

  /// The different kernels that plans have asked for since the last `build_all`.
  std::size_t seen() const { return seen_; }

  /// Returns whether the plans that waited have more to do, which is a dry run or a fallback.
  bool build_all(const DeviceState& state) {
    std::atomic<std::size_t> next{0};
    const auto work = [&] {
      for (std::size_t i = next++; i < waiting_.size(); i = next++) attempt(*waiting_[i], state);
    };
    // Oclgrind's compiler crashes if two threads run it.
    const Index most = platform_name(state.device()) == "Oclgrind" ? 1 : most_threads;
    const Index count = smaller(smaller(std::thread::hardware_concurrency(), most),
                                static_cast<Index>(waiting_.size()));
    std::vector<std::thread> threads;
    try {
      for (Index i = 1; i < count; ++i) threads.emplace_back(work);
    } catch (const std::exception&) {  // this thread does the share of any that cannot start
    }
    work();
    for (std::thread& thread : threads) thread.join();

    bool all_are_ready = true;
    for (auto& [kernel, build] : builds_) {
      build.is_seen = false;
      all_are_ready = all_are_ready && is_ready(build, state.device_info());
    }
    seen_ = 0;
    return !std::exchange(waiting_, {}).empty() && !all_are_ready;
  }

  /// Once the fallbacks have worked, later calls pass over the kernels that did not build. A plan
  /// blames only the first of its candidates that fails.
  void blame() const {
    for (const auto& [kernel, build] : builds_) {
      if (build.is_refused) build.spec->kernel->mark_unusable();
    }
  }

 private:
  static constexpr Index most_threads = 16;  // each compiler takes much memory

  struct Build {
    std::shared_ptr<const KernelSpec> spec;
    std::exception_ptr failure;
    bool is_seen = false;
    bool is_tried = false;
    bool is_refused = false;  // by the driver, and for good
  };

  static void attempt(Build& build, const DeviceState& state) {
    try {
      build.spec->build(state);
    } catch (const OpenClError& error) {
      build.failure = std::current_exception();
      build.is_refused = !is_out_of_memory(error.status());
    } catch (...) {
      build.failure = std::current_exception();
    }
    build.is_tried = true;
  }

  static bool is_ready(const Build& build, const DeviceInfo& device) {
    if (!build.is_tried || build.failure) return false;
    Kernel& kernel = *build.spec->kernel;
    return !kernel.awaits_dry_run() &&
           kernel.group_limit(device, build.spec->group_size) >= build.spec->group_size;
  }

  std::map<const Kernel*, Build> builds_;
  std::vector<Build*> waiting_;
  std::size_t seen_ = 0;
};

}  // namespace clgemm::detail
