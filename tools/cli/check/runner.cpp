#include "runner.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <clgemm/runtime/default_queue.hpp>
#include <cmath>
#include <cstdlib>
#include <system_error>
#include <type_traits>

#include "../backend.hpp"
#include "../checks.hpp"
#include "../child.hpp"

namespace cli {
namespace {

namespace detail = clgemm::detail;

struct Request {
  std::size_t index = 0;
  Index side = 0;
  bool in_clblast = false;
};

struct Reply {
  Verdict verdict = Verdict::passed;
  double seconds = 0;
  detail::DeviceInfo device{};
  std::array<char, 16384> message{};

  Reply() = default;
  Reply(Verdict given, const std::string& words) : verdict(given) {
    words.copy(message.data(), message.size() - 1);
  }
};

static_assert(std::is_trivially_copyable_v<Request> && std::is_trivially_copyable_v<Reply>);

bool contains(const std::string& whole, const char* part) {
  return whole.find(part) != std::string::npos;
}

// ---- In the child ----

/// The message is as `DeviceFacts::lines`.
Reply describe_device(const Request& /*request*/) {
  const cl::Device device = clgemm::default_queue().getInfo<CL_QUEUE_DEVICE>();
  auto* const platform = detail::info<cl_platform_id>(device(), CL_DEVICE_PLATFORM);
  const auto words = [&](cl_uint name) { return detail::info<std::string>(device(), name); };
  std::string lines;
  const auto add = [&](const char* label, const std::string& value) {
    lines += text({label, "\t", value, "\n"});
  };
  add("Device", words(CL_DEVICE_NAME));
  add("Vendor", words(CL_DEVICE_VENDOR));
  add("Platform", detail::platform_name(device()));
  add("Platform's version", detail::info<std::string>(platform, CL_PLATFORM_VERSION));
  add("Device's version", words(CL_DEVICE_VERSION));
  add("Language", words(CL_DEVICE_OPENCL_C_VERSION));
  add("Driver", words(CL_DRIVER_VERSION));
  add("Clock", text({detail::info<cl_uint>(device(), CL_DEVICE_MAX_CLOCK_FREQUENCY), " MHz"}));
  add("Memory", text({detail::info<cl_ulong>(device(), CL_DEVICE_GLOBAL_MEM_SIZE) >> 20, " MiB"}));
  add("Extensions", words(CL_DEVICE_EXTENSIONS));
  if (const std::string_view setting = detail::environment("CLGEMM_MATRIX_UNITS"); !setting.empty())
    add("CLGEMM_MATRIX_UNITS", std::string(setting));
  detail::allowed_capabilities();  // refuses a setting that means nothing

  Reply reply(Verdict::passed, lines);
  reply.device = detail::info_of(device());
  return reply;
}

Reply run_case(const Case& x, const Request& request) {
  constexpr int rounds = 3;
  const Problem problem = x.problem(request.side);
  const cl::CommandQueue queue = clgemm::default_queue();
  const auto most_bytes = queue.getInfo<CL_QUEUE_DEVICE>().getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>();
  Workload workload(x.precision, {problem}, static_cast<Index>(most_bytes));
  const auto backend = (request.in_clblast ? make_clblast : make_clgemm)(queue, workload);
  if (!backend->offers(problem)) throw Unavailable("it has no such routine");
  workload.fill_inputs(problem);
  const ResultCheck is_right = result_check(workload, problem);

  setenv("CLGEMM_LOG", "2", 1);  // an earlier case may have made the same choices
  backend->prepare(problem);
  backend->run();
  backend->fetch_result(problem);
  if (!is_right()) return {Verdict::wrong, "the result differs from the host's"};

  Reply reply(Verdict::passed, request.in_clblast ? backend->details() : "");
  if (!x.is_timed()) return reply;
  setenv("CLGEMM_LOG", "0", 1);
  Timer timer = backend->timer(problem);
  for (int round = 0; round < rounds; ++round) timer.run_round();
  reply.seconds = timer.median_seconds();
  return reply;
}

using Answer = std::function<Reply(const Request&)>;

Reply guarded(const Answer& answer, const Request& request) try {
  return answer(request);
} catch (const Unavailable& reason) {
  return {Verdict::skipped, reason.what()};
} catch (const std::exception& error) {
  // A family's own values need not fit a device for which it is not meant.
  const bool is_misfit = contains(error.what(), "these parameters need");
  return {is_misfit ? Verdict::skipped : Verdict::failed, error.what()};
}

void serve(const Channel& parent, int log, const Answer& answer) {
  dup2(log, STDOUT_FILENO);
  dup2(log, STDERR_FILENO);
  // The report is about the built-in choices, and what the compiler makes of them today.
  setenv("CLGEMM_TUNING", "off", 1);
  setenv("CLGEMM_CACHE_DIR", "", 1);
  setenv("CLGEMM_LOG", "0", 1);
  for (Request request; parent.receive(&request, sizeof request);) {
    const Reply reply = guarded(answer, request);
    if (!parent.send(&reply, sizeof reply)) return;
  }
}

// ---- In the parent ----

class LogPipe {
 public:
  LogPipe() {
    if (pipe(ends_.data()) != 0 || fcntl(ends_[0], F_SETFL, O_NONBLOCK) != 0)
      throw std::system_error(errno, std::generic_category(), "cannot make a pipe");
  }
  LogPipe(const LogPipe&) = delete;
  LogPipe& operator=(const LogPipe&) = delete;
  ~LogPipe() {
    for (const int end : ends_) close(end);
  }

  int entrance() const { return ends_[1]; }

  /// What has come since the last call.
  std::string take() const {
    std::string bytes(std::size_t{1} << 20, '\0');
    const ssize_t count = read(ends_[0], bytes.data(), bytes.size());
    return bytes.substr(0, count > 0 ? static_cast<std::size_t>(count) : 0);
  }

 private:
  std::array<int, 2> ends_{};
};

}  // namespace

/// A child whose output is kept, so that its last words are known if it never replies.
class LoggedChild {
 public:
  explicit LoggedChild(const Answer& answer)
      : child_([&](const Channel& parent) { serve(parent, output_.entrance(), answer); }) {}

  /// Each line of clgemm's log is a sign of life, after which the time starts again.
  Reply ask(const Request& request, double timeout, std::string& log) {
    const Channel& channel = child_.channel();
    const bool is_sent = channel.send(&request, sizeof request);
    auto last_sign = std::chrono::steady_clock::now();
    for (bool is_ready = !is_sent; !is_ready;) {
      if (stop_signal() != 0) return {Verdict::unfinished, "the check was interrupted"};
      if (seconds_since(last_sign) > timeout)
        return {Verdict::hung, text({"no answer for ", std::llround(std::ceil(timeout)), " s"})};
      is_ready = channel.is_ready();
      const std::string news = output_.take();
      if (contains(news, "clgemm: ")) last_sign = std::chrono::steady_clock::now();
      log += news;
    }
    Reply reply;
    if (is_sent && channel.receive(&reply, sizeof reply)) return reply;
    return {Verdict::crashed, child_.cause_of_end()};
  }

 private:
  LogPipe output_;
  Child child_;
};

DeviceFacts device_facts() {
  constexpr double timeout = 60;
  std::string log;
  const Reply reply = LoggedChild(describe_device).ask({}, timeout, log);
  if (reply.verdict != Verdict::passed)
    throw std::runtime_error(text({reply.message.data(), log.empty() ? "" : "\n", log}));
  return {reply.device, reply.message.data()};
}

CaseRunner::CaseRunner(const std::vector<Case>& cases, double timeout)
    : cases_(cases), timeout_(timeout) {}

CaseRunner::~CaseRunner() = default;

Finding CaseRunner::run(std::size_t index, Index side, bool in_clblast) {
  const auto start = std::chrono::steady_clock::now();
  if (!child_) {
    child_ = std::make_unique<LoggedChild>(
        [&](const Request& request) { return run_case(cases_[request.index], request); });
  }
  std::string log;
  const Reply reply = child_->ask({index, side, in_clblast}, timeout_, log);
  Finding found = {reply.verdict, reply.message.data(), log,
                   side,          reply.seconds,        seconds_since(start)};
  if (const std::string reason = fallback_in(log);
      found.verdict == Verdict::passed && !reason.empty()) {
    found.verdict = Verdict::fell_back;
    found.reason = reason;
  }
  if (found.verdict != Verdict::passed && found.verdict != Verdict::skipped) child_.reset();
  return found;
}

}  // namespace cli
