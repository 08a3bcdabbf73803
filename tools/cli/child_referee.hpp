#pragma once

#include <clgemm/tuning/referee.hpp>
#include <functional>
#include <optional>
#include <string>

#include "child.hpp"

namespace cli {

/// Runs matches on the default device in a child process, and starts another after one has crashed,
/// hung or failed.
class ChildReferee : public clgemm::detail::Referee {
 public:
  using Match = clgemm::detail::Match;

  /// `cutoff()` may bring every deadline forward at any time. It is told whether a final is on.
  explicit ChildReferee(std::function<double(bool)> cutoff);

  std::string title() const override { return title_; }
  clgemm::detail::DeviceFacts device() const override { return device_; }
  clgemm::detail::Setting built_in_choice(const clgemm::detail::CallShape& call,
                                          double deadline) override;
  clgemm::detail::Duel run(const Match& match, double deadline) override;

 private:
  struct Request;
  struct Reply;

  static void serve(const Channel& parent);
  Reply ask(const Request& request, double deadline);

  std::function<double(bool)> cutoff_;
  std::optional<Child> child_;
  std::string title_;
  clgemm::detail::DeviceFacts device_;
};

}  // namespace cli
