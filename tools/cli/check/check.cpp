#include "check.hpp"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <iostream>
#include <system_error>

#include "../child.hpp"
#include "runner.hpp"

namespace cli {
namespace {

class ReportFile {
 public:
  explicit ReportFile(const std::string& path)
      : path_(path), file_(std::fopen(path.c_str(), "w"), std::fclose) {
    if (!file_) refuse();
  }

  /// Replaces the last draft, on the disk, as a driver can take the whole machine down. A pipe or a
  /// terminal gets only the final report.
  void write(const std::string& report, bool is_final) const {
    const int descriptor = fileno(file_.get());
    if (ftruncate(descriptor, 0) != 0 && !is_final) return;
    std::rewind(file_.get());
    std::fwrite(report.data(), 1, report.size(), file_.get());
    if (std::fflush(file_.get()) != 0 || std::ferror(file_.get()) != 0) refuse();
    fsync(descriptor);
  }

 private:
  [[noreturn]] void refuse() const {
    throw std::system_error(errno, std::generic_category(), "cannot write " + path_);
  }

  std::string path_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
};

class DeviceCheck {
 public:
  explicit DeviceCheck(const CheckOptions& options)
      : options_(options),
        cases_(selected(cases_for(device_.info), options.only)),
        file_(options.output),
        runner_(cases_, options.timeout) {}

  int run() {
    const std::string name = device_.lines.substr(0, device_.lines.find('\n'));
    std::cerr << "Checking " << name.substr(name.find('\t') + 1) << " for about "
              << options_.seconds << " s at most. Ctrl-C stops and saves.\n";
    stop_on_signals();
    // Where time is short, each stage gets a share. CLBlast's first build can take all the rest.
    run_until(0.6, Stage::checks);
    run_until(0.75, Stage::timings);
    run_until(0.9, Stage::checks);
    for (const Stage stage : {Stage::clblast, Stage::checks, Stage::timings, Stage::clblast})
      run_until(1, stage);

    excuse_the_rest(stop_signal() != 0 ? "the check was interrupted"
                                       : "no time was left; raise --seconds");
    save(true);
    std::cerr << tally(cases_) << ". The report is in " << options_.output << ".\n";
    if (stop_signal() != 0) return 128 + stop_signal();
    const bool has_fault = any([](const Finding& x) { return x.is_fault(); });
    const bool has_pass = any([](const Finding& x) { return x.verdict == Verdict::passed; });
    return has_pass && !has_fault ? 0 : 1;
  }

 private:
  enum class Stage { checks, timings, clblast };

  static bool is_due(const Case& x, Stage stage) {
    if (stage == Stage::clblast)
      return x.ours.seconds > 0 && x.clblast.verdict == Verdict::left_out;
    return x.is_timed() == (stage == Stage::timings) && x.ours.verdict == Verdict::left_out;
  }

  void run_until(double share, Stage stage) {
    for (std::size_t index = 0; index < cases_.size(); ++index) {
      if (stop_signal() != 0 || seconds_since(start_) > share * options_.seconds) return;
      if (is_due(cases_[index], stage)) run_case(index, stage == Stage::clblast);
    }
  }

  void run_case(std::size_t index, bool in_clblast) {
    Case& x = cases_[index];
    Finding& found = in_clblast ? x.clblast : x.ours;
    found = {Verdict::unfinished, "it was running when this was written"};
    save(false);
    std::cerr << x.name << (in_clblast ? " in CLBlast: " : ": ");
    found = runner_.run(index, in_clblast ? x.ours.side : side_, in_clblast);
    std::cerr << name_of(found.verdict) << "\n";
    if (x.kind == Case::Kind::first_timed && !in_clblast && found.seconds > 0)
      side_ = side_for(device_.info, found.seconds);
  }

  void excuse_the_rest(const char* reason) {
    for (Case& x : cases_) {
      for (Finding* found : {&x.ours, &x.clblast}) {
        if (found->verdict == Verdict::left_out) found->reason = reason;
      }
    }
  }

  bool any(bool (*holds)(const Finding&)) const {
    return std::any_of(cases_.begin(), cases_.end(), [&](const Case& x) { return holds(x.ours); });
  }

  void save(bool is_final) const {
    file_.write(markdown_report(device_, cases_, personal_), is_final);
  }

  const CheckOptions& options_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  Personal personal_ = Personal::of_this_process();
  DeviceFacts device_ = device_facts();
  std::vector<Case> cases_;
  ReportFile file_;
  CaseRunner runner_;
  Index side_ = first_side;
};

}  // namespace

int check_device(const CheckOptions& options) { return DeviceCheck(options).run(); }

}  // namespace cli
