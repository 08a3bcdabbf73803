#include "driver_thread.hpp"

#include <pthread.h>
#include <semaphore.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cfenv>
#include <condition_variable>
#include <csignal>
#include <deque>
#include <memory>
#include <mutex>
#include <system_error>

#include "forks.hpp"
#include "loader.hpp"
#include "log.hpp"

namespace blas {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view thread_name = "clgemm-driver";  // which new threads inherit
constexpr const char* exiting = "the program is exiting";

std::atomic<bool> is_closed{false};

class BlockedSignals {
 public:
  BlockedSignals() {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before_);
  }
  BlockedSignals(const BlockedSignals&) = delete;
  BlockedSignals& operator=(const BlockedSignals&) = delete;
  ~BlockedSignals() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

  /// The faults that the program handles, perhaps to page an operand in. Blocked, they would kill.
  sigset_t handled_faults() const {
    sigset_t faults;
    sigemptyset(&faults);
    for (const int fault : {SIGSEGV, SIGBUS}) {
      struct sigaction action {};
      sigaction(fault, nullptr, &action);
      if (action.sa_handler != SIG_DFL && sigismember(&before_, fault) == 0) {
        sigaddset(&faults, fault);
      }
    }
    return faults;
  }

 private:
  sigset_t before_{};
};

/// Its caller waits on a semaphore, which is no lock that a signal handler could need.
struct Job {
  explicit Job(std::function<void()> work) : run(std::move(work)) { sem_init(&done, 0, 0); }
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;
  ~Job() { sem_destroy(&done); }

  void wait() {
    for (timespec limit{}; clock_gettime(CLOCK_REALTIME, &limit) == 0;) {
      ++limit.tv_sec;
      if (sem_timedwait(&done, &limit) == 0) return;
      if (!owns_driver() && sem_trywait(&done) != 0) {
        stop("fork", "a signal handler forked during a call", "The child cannot finish it");
      }
      if (!owns_driver()) return;
    }
  }

  std::function<void()> run;
  bool has_run = false;
  sem_t done{};
};

/// Only the process that owns the driver may touch this: a fork has its locks but not its thread.
class DriverThread {
 public:
  static DriverThread& get() {
    static DriverThread& thread = *new DriverThread;  // never destroyed: calls may come later
    return thread;
  }

  void submit(std::shared_ptr<Job> job) {
    const BlockedSignals
        blocked;  // for a new thread to inherit, and to keep handlers from the lock
    {
      const std::lock_guard<std::mutex> lock(mutex_);
      if (!has_started_) start(blocked.handled_faults());
      jobs_.push_back(std::move(job));
    }
    changed_.notify_all();
  }

  /// Keeps jobs from starting, and waits for the current one unless that may need this thread.
  void pause(std::chrono::seconds patience) {
    const bool may_wait = !is_driver_thread() && !this_thread_holds_loader();
    const BlockedSignals blocked;
    std::unique_lock<std::mutex> lock(mutex_);
    ++pauses_;
    if (may_wait) changed_.wait_for(lock, patience, [&] { return !is_running_; });
  }

  void resume() {
    const BlockedSignals blocked;
    const std::lock_guard<std::mutex> lock(mutex_);
    --pauses_;
    changed_.notify_all();
  }

 private:
  static constexpr std::size_t stack_bytes = 16 << 20;  // compilers expect a main thread's

  /// A fork in the midst of loading or compiling would leave the child locks that `exit` needs.
  DriverThread() {
    pthread_atfork([] { owns_driver() ? get().pause(2s) : void(); },
                   [] { owns_driver() ? get().resume() : void(); }, disown_driver);
  }

  void start(const sigset_t& faults) {
    faults_ = faults;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_bytes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_t thread{};
    const int error = pthread_create(
        &thread, &attributes, [](void*) -> void* { get().serve(); }, nullptr);
    pthread_attr_destroy(&attributes);
    if (error != 0) throw std::system_error(error, std::generic_category(), "pthread_create");
    has_started_ = true;
  }

  [[noreturn]] void serve() {
    prctl(PR_SET_NAME, thread_name.data());
    pthread_sigmask(SIG_UNBLOCK, &faults_, nullptr);
    std::fesetenv(FE_DFL_ENV);
    for (std::unique_lock<std::mutex> lock(mutex_);;) {
      changed_.wait(lock, [&] { return !jobs_.empty() && pauses_ == 0; });
      const std::shared_ptr<Job> job = std::move(jobs_.front());
      jobs_.pop_front();
      job->has_run = is_running_ = !is_closed;
      lock.unlock();
      if (job->has_run) job->run();
      sem_post(&job->done);
      lock.lock();
      is_running_ = false;
      changed_.notify_all();
    }
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::shared_ptr<Job>> jobs_;
  sigset_t faults_{};
  int pauses_ = 0;
  bool has_started_ = false;
  bool is_running_ = false;
};

void close_driver() {
  if (is_closed.exchange(true) || !owns_driver()) return;
  DriverThread::get().pause(60s);
  DriverThread::get().resume();
}

/// `exit` destroys its thread's objects first. That is in time even if the program, and not this
/// library, has started the driver.
__attribute__((constructor)) void watch_main_thread() {
  struct Watch {
    ~Watch() { close_driver(); }
  };
  if (gettid() == getpid()) thread_local const Watch watch;
}

}  // namespace

const char* run_on_driver_thread(std::function<void()> job) {
  if (is_closed) return exiting;
  if (!loader_is_free()) return "the dynamic loader is busy";
  if (!claim_driver()) return "this process was forked after OpenCL had started";
  if (is_driver_thread()) return "the call comes from the driver";
  const auto shared = std::make_shared<Job>(std::move(job));
  DriverThread::get().submit(shared);
  shared->wait();
  return shared->has_run ? nullptr : exiting;
}

bool is_driver_thread() {
  std::array<char, 16> name{};
  prctl(PR_GET_NAME, name.data());
  return name.data() == thread_name;
}

void close_driver_at_exit() { std::atexit(close_driver); }

}  // namespace blas
