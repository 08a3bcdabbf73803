#include "bench.hpp"

#include <unistd.h>

#include <algorithm>
#include <clgemm/runtime/default_queue.hpp>
#include <clgemm/runtime/target.hpp>
#include <cmath>
#include <iostream>

#include "ceilings.hpp"
#include "contender.hpp"
#include "report.hpp"
#include "result_check.hpp"
#include "timing.hpp"

namespace cli {
namespace {

namespace detail = clgemm::detail;

struct Entry {
  std::string name;
  std::unique_ptr<Contender> contender;
};

/// clgemm, and then the peers.
std::vector<Entry> enter(const BenchOptions& options, const cl::CommandQueue& queue,
                         const Workload& workload, std::ostream& notes) {
  std::vector<Entry> entries;
  entries.push_back({"clgemm", make_clgemm(queue, workload)});
  for (const auto& [name, make] :
       {std::pair{"OpenBLAS", &make_openblas}, std::pair{"cuBLAS", &make_cublas},
        std::pair{"CLBlast", &make_clblast}}) {
    const auto& wanted = options.peers;
    if (wanted && std::count(wanted->begin(), wanted->end(), name) == 0) continue;
    try {
      entries.push_back({name, make(queue, workload)});
      notes << name << ": " << entries.back().contender->details() << "\n";
    } catch (const Unavailable& reason) {
      if (wanted) throw std::runtime_error(detail::text({name, " cannot run: ", reason.what()}));
      notes << name << ": left out, as " << reason.what() << "\n";
    }
  }
  return entries;
}

Timer checked_timer(Contender& contender, const Problem& problem, const ResultCheck& is_right) {
  contender.prepare(problem);
  contender.run();
  contender.fetch_result(problem);
  if (!is_right()) throw std::runtime_error("its result is wrong");
  return {[&] { contender.run(); }, [&] { contender.wait(); }};
}

/// Rounds alternate between the libraries, so that a drifting clock treats them alike.
Timings measure(const std::vector<Entry>& entries, Workload& workload, const Problem& problem,
                Index rounds) {
  workload.fill_inputs(problem);
  const ResultCheck check = result_check(workload, problem);
  std::vector<std::optional<Timer>> timers(entries.size());
  for (std::size_t i = 0; i < entries.size(); ++i) {
    try {
      timers[i] = checked_timer(*entries[i].contender, problem, check);
    } catch (const std::runtime_error& error) {
      const std::string failure =
          entries[i].name + " failed on " + problem.name() + ": " + error.what();
      if (i == 0) throw std::runtime_error(failure);
      std::cerr << failure << "\n";
      workload.fill_output(problem);  // a peer that works in c must not go on from a wrong result
    }
    entries[i].contender->settle();
  }
  for (Index round = 0; round < rounds; ++round) {
    for (std::size_t i = 0; i < entries.size(); ++i) {
      if (timers[i]) timers[i]->run_round();
      entries[i].contender->settle();
    }
  }
  Timings seconds;
  for (const auto& timer : timers) {
    seconds.push_back(timer ? std::optional(timer->median_seconds()) : std::nullopt);
  }
  return seconds;
}

/// On a terminal, a line that the next output replaces.
class Progress {
 public:
  Progress(std::size_t done, std::size_t all, const Problem& problem) {
    std::cerr << "[" << done + 1 << "/" << all << "] " << problem.name()
              << (on_terminal_ ? " " : "\n");
  }
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { std::cerr << (on_terminal_ ? "\r\033[K" : ""); }

 private:
  bool on_terminal_ = isatty(STDERR_FILENO) != 0;
};

}  // namespace

void bench(const BenchOptions& options) {
  std::ostream& notes = options.csv ? std::cerr : std::cout;
  const cl::CommandQueue queue = clgemm::default_queue();
  const detail::Target target(queue);
  target.check_supports(options.precision.input);
  Workload workload(options.precision, options.problems, target.facts().max_buffer_bytes);

  notes << options.precision.name() << " on "
        << detail::info<std::string>(queue.getInfo<CL_QUEUE_DEVICE>()(), CL_DEVICE_NAME) << ", "
        << target.facts().compute_units << " compute units; an empty launch takes "
        << std::round(empty_launch_seconds(queue) * 1e8) / 100 << " us\n";
  std::optional<double> copy_gbps;
  if (options.problems.front().facts().level < 3) {
    const CopySpeed copy = copy_speed(queue, options.rounds);
    copy_gbps = copy.gbps;
    notes << "copy kernel: " << figure(copy.gbps) << " GB/s, reading " << (copy.bytes >> 20)
          << " MiB and writing as much\n";
  }
  const std::vector<Entry> entries = enter(options, queue, workload, notes);

  std::vector<std::string> peers;
  for (std::size_t i = 1; i < entries.size(); ++i) peers.push_back(entries[i].name);
  Report report(std::cout, options.csv, options.precision, peers, copy_gbps);
  for (std::size_t done = 0; done < options.problems.size(); ++done) {
    const Problem& problem = options.problems[done];
    report.add(problem, [&] {
      const Progress progress(done, options.problems.size(), problem);
      return measure(entries, workload, problem, options.rounds);
    }());
  }
  notes << report.summary();
}

}  // namespace cli
