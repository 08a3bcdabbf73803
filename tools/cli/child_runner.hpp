#pragma once

#include <clgemm/tuning/benchmark.hpp>
#include <functional>
#include <optional>
#include <string>

#include "child.hpp"

namespace cli {

/// Runs benchmarks on the default device in a child process, so that the tuner survives a driver
/// that crashes or hangs. After any failure it starts a new child.
class ChildProcessRunner : public clgemm::detail::BenchmarkRunner {
 public:
  using AbTest = clgemm::detail::AbTest;

  /// `cutoff(is_confirmation)` is polled during each wait, and may give an earlier deadline.
  explicit ChildProcessRunner(std::function<double(bool)> cutoff);

  std::string title() const override { return title_; }
  clgemm::detail::DeviceInfo device() const override { return device_; }
  clgemm::detail::ParamValues built_in_choice(const clgemm::detail::CallShape& call,
                                              double deadline) override;
  clgemm::detail::AbTiming run(const AbTest& test, double deadline) override;

 private:
  struct Request;
  struct Reply;

  static void serve(const Channel& parent);
  Reply ask(const Request& request, double deadline);

  std::function<double(bool)> cutoff_;
  std::optional<Child> child_;
  std::string title_;
  clgemm::detail::DeviceInfo device_;
};

}  // namespace cli
