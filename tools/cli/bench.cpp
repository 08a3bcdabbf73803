#include "bench.hpp"

#include <unistd.h>

#include <algorithm>
#include <clgemm/runtime/default_queue.hpp>
#include <clgemm/runtime/handle.hpp>
#include <cmath>
#include <iostream>
#include <map>

#include "backend.hpp"
#include "checks.hpp"
#include "report.hpp"
#include "timing.hpp"

namespace cli {
namespace {

namespace detail = clgemm::detail;

struct Library {
  std::string name;
  /// Libraries that have the same operands share one.
  std::shared_ptr<Workload> workload;
  std::unique_ptr<Backend> backend;
  /// Whether it is clgemm's GEMM, the baseline of the other products, and no peer.
  bool is_baseline = false;
};

/// clgemm; and as a baseline for other products, its GEMM, with operands as in a run of gemm.
std::vector<Library> load_ours(const std::vector<Problem>& problems, const Arithmetic& precision,
                               const cl::CommandQueue& queue, Index max_buffer_bytes) {
  std::vector<Library> libraries;
  const auto add = [&](const char* name, const std::vector<Problem>& own, bool is_baseline) {
    const auto workload = std::make_shared<Workload>(precision, own, max_buffer_bytes);
    libraries.push_back({name, workload, make_clgemm(queue, *workload), is_baseline});
  };
  add("clgemm", problems, false);
  const Routine& first = *problems.front().routine;
  if (first.is_rated_in_flop() && !first.is_factorisation() && !is_all_gemm(problems)) {
    std::vector<Problem> gemms = problems;
    for (Problem& problem : gemms) problem = problem.as_gemm();
    add("GEMM", gemms, true);
  }
  return libraries;
}

/// A peer shares clgemm's operands, unless it needs the weights dequantized.
std::shared_ptr<Workload> workload_for(const char* peer, const std::shared_ptr<Workload>& ours) {
  if (!ours->problems.front().weights) return ours;
  return std::make_shared<Workload>(peer_precision(peer, ours->precision), ours->problems,
                                    detail::largest_index, true);
}

void add_peers(std::vector<Library>& libraries, const BenchOptions& options,
               const cl::CommandQueue& queue, std::ostream& notes) {
  for (const auto& [name, make] :
       {std::pair{"OpenBLAS", &make_openblas}, std::pair{"cuBLAS", &make_cublas},
        std::pair{"CLBlast", &make_clblast}}) {
    const bool is_named = std::count(options.peers.begin(), options.peers.end(), name) > 0;
    if (!is_named && !options.peers.empty()) continue;
    try {
      const std::shared_ptr<Workload> workload = workload_for(name, libraries.front().workload);
      std::unique_ptr<Backend> peer = make(queue, *workload);
      const auto is_offered = [&](const Problem& problem) { return peer->offers(problem); };
      if (std::none_of(options.problems.begin(), options.problems.end(), is_offered)) {
        throw Unavailable("it has no " + options.problems.front().name());
      }
      const std::string title = peer->title(name);
      notes << title << ": " << peer->details();
      if (workload->dequantizes)
        notes << "; on the dequantized weights, all in " << workload->precision.name();
      notes << "\n";
      libraries.push_back({title, workload, std::move(peer)});
    } catch (const Unavailable& reason) {
      if (is_named) throw std::runtime_error(text({name, " cannot run: ", reason.what()}));
      notes << name << ": left out, as " << reason.what() << "\n";
    }
  }
}

ResultCheck set_up(Workload& workload, const Problem& problem) {
  workload.fill_inputs(problem);
  return result_check(workload, problem);
}

Timer checked_timer(Backend& backend, const Problem& problem, const ResultCheck& is_right) {
  backend.prepare(problem);
  backend.run();
  backend.fetch_result(problem);
  if (!is_right()) throw std::runtime_error("its result is wrong");
  return backend.timer(problem);
}

/// Rounds alternate between the libraries, so that a drifting clock treats them alike. The
/// baseline's time is that which its rate would give the problem's useful operations.
Timings measure(const std::vector<Library>& libraries, const Problem& problem, Index rounds) {
  const Problem gemm = problem.as_gemm();
  std::map<const Workload*, ResultCheck> checks;
  std::vector<std::optional<Timer>> timers(libraries.size());
  for (std::size_t i = 0; i < libraries.size(); ++i) {
    if (!libraries[i].backend->offers(problem)) continue;
    Workload& workload = *libraries[i].workload;
    const Problem& own = libraries[i].is_baseline ? gemm : problem;
    ResultCheck& check = checks[&workload];
    if (!check) check = set_up(workload, own);
    try {
      timers[i] = checked_timer(*libraries[i].backend, own, check);
    } catch (const std::runtime_error& error) {
      const std::string failure =
          libraries[i].name + " failed on " + problem.name() + ": " + error.what();
      if (i == 0 || libraries[i].is_baseline) throw std::runtime_error(failure);
      std::cerr << failure << "\n";
      workload.fill_output(problem);  // a peer that works in c must not go on from a wrong result
    }
    libraries[i].backend->settle();
  }
  for (Index round = 0; round < rounds; ++round) {
    for (std::size_t i = 0; i < libraries.size(); ++i) {
      if (timers[i]) timers[i]->run_round();
      libraries[i].backend->settle();
    }
  }
  Timings seconds(libraries.size());
  for (std::size_t i = 0; i < libraries.size(); ++i) {
    const double share = libraries[i].is_baseline ? problem.useful_flop() / gemm.useful_flop() : 1;
    if (timers[i]) seconds[i] = timers[i]->median_seconds() * share;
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

void bench_in(const Arithmetic& precision, const BenchOptions& options, bool continues) {
  std::ostream& notes = options.csv ? std::cerr : std::cout;
  const cl::CommandQueue queue = clgemm::default_queue();
  const detail::Handle handle(queue);
  handle.check_supports(precision.input);
  std::vector<Library> libraries =
      load_ours(options.problems, precision, queue, handle.device_info().max_buffer_bytes);

  notes << precision.name() << " on "
        << detail::info<std::string>(queue.getInfo<CL_QUEUE_DEVICE>()(), CL_DEVICE_NAME) << ", "
        << handle.device_info().compute_units << " compute units; an empty launch takes "
        << std::round(empty_launch_seconds(queue) * 1e8) / 100 << " us\n";
  if (const std::size_t count = handle.state().tuning().size(); count > 0)
    notes << "entries of " << handle.state().tuning().path() << " in use: " << count << "\n";
  std::optional<double> copy_gbps;
  if (!options.problems.front().routine->is_rated_in_flop()) {
    const CopySpeed copy = copy_speed(queue, options.rounds);
    copy_gbps = copy.gbps;
    notes << "copy kernel: " << figure(copy.gbps) << " GB/s, reading " << (copy.bytes >> 20)
          << " MiB and writing as much\n";
  }
  if (libraries.back().is_baseline)
    notes << "GEMM: clgemm's, on operands of the same sizes and layouts\n";
  if (const std::optional<Weights>& weights = options.problems.front().weights) {
    notes << "weights: each library cycles through at least " << (weights->cycled_bytes >> 20)
          << " MiB of copies\n";
  }
  add_peers(libraries, options, queue, notes);

  Words peers;
  for (std::size_t i = 1; i < libraries.size(); ++i) peers.push_back(libraries[i].name);
  Report report(std::cout, options.csv, precision, options.problems, peers, copy_gbps, continues);
  for (std::size_t done = 0; done < options.problems.size(); ++done) {
    const Problem& problem = options.problems[done];
    report.add(problem, [&] {
      const Progress progress(done, options.problems.size(), problem);
      return measure(libraries, problem, options.rounds);
    }());
  }
  notes << report.summary();
}

}  // namespace

void bench(const BenchOptions& options) {
  for (std::size_t i = 0; i < options.precisions.size(); ++i)
    bench_in(options.precisions[i], options, i > 0);
}

}  // namespace cli
