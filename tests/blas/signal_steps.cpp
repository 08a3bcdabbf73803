// The client's steps that set what a program owns, and see whether it has stayed so.

#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <cfenv>
#include <csetjmp>
#include <csignal>
#include <cstdlib>
#include <sstream>
#include <thread>
#include <vector>

#include "steps.hpp"

extern "C" void cblas_sscal(int, float, float*, int);

namespace {

using namespace std::chrono_literals;

std::atomic<int> received{0};
void count(int) { ++received; }

std::vector<int> catchable_signals() {
  std::vector<int> numbers;
  for (int number = 1; number <= SIGRTMAX; ++number) {
    if (number == SIGKILL || number == SIGSTOP) continue;
    if (sigaction(number, nullptr, nullptr) == 0) numbers.push_back(number);
  }
  return numbers;
}

std::string dispositions() {
  std::ostringstream text;
  for (const int number : catchable_signals()) {
    struct sigaction action {};
    sigaction(number, nullptr, &action);
    text << number << ' ' << reinterpret_cast<void*>(action.sa_handler) << ' ' << action.sa_flags;
  }
  return text.str();
}

std::string state() {
  std::ostringstream text;
  stack_t stack{};
  sigaltstack(nullptr, &stack);
  text << dispositions() << stack.ss_sp << stack.ss_flags << received;
  text << std::fegetround() << fegetexcept();
  sigset_t mask;
  pthread_sigmask(SIG_SETMASK, nullptr, &mask);
  for (const int number : catchable_signals()) text << sigismember(&mask, number);
  for (char** variable = environ; *variable != nullptr; ++variable) text << *variable;
  return text.str();
}

std::string& noted() {
  static std::string text;
  return text;
}

std::string note() {
  noted() = state();
  return "set";
}

std::string set_all(void (*handler)(int)) {
  for (const int number : catchable_signals()) std::signal(number, handler);
  return note();
}

/// A stack too small for LLVM's liking, a mask, a rounding mode and traps.
std::string set_thread() {
  static std::array<char, 32768> memory;
  const stack_t stack{memory.data(), 0, memory.size()};
  sigaltstack(&stack, nullptr);
  sigset_t mask;
  sigemptyset(&mask);
  sigaddset(&mask, SIGUSR2);
  pthread_sigmask(SIG_BLOCK, &mask, nullptr);
  std::fesetround(FE_UPWARD);
  feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
  return note();
}

/// Another thread sends signals throughout a call, and each must reach the handler.
std::string signal_during_call() {
  std::signal(SIGUSR1, count);
  const std::string before = dispositions();
  std::atomic<bool> is_done{false};
  bool is_right = true;
  std::thread sender([&] {
    for (int sent = received + 1; is_right && !is_done; ++sent) {
      kill(getpid(), SIGUSR1);
      for (int i = 0; i < 10000 && received < sent; ++i) std::this_thread::sleep_for(1ms);
      is_right = received == sent && dispositions() == before;
    }
  });
  const bool has_multiplied = multiplies(20);
  is_done = true;
  sender.join();
  return verdict(has_multiplied && is_right);
}

/// Any thread of the driver's that left a signal open would take it.
std::string wait_for_blocked_signals() {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, nullptr);
  for (const int number : catchable_signals()) {
    kill(getpid(), number);
    std::this_thread::sleep_for(2ms);
    const timespec no_time{};
    if (sigtimedwait(&all, nullptr, &no_time) != number) return "lost " + std::to_string(number);
  }
  return "right";
}

/// The handler gets its signal well inside a first call, which compiles.
void interrupt_with(void (*handler)(int)) {
  std::signal(SIGALRM, handler);
  ualarm(300000, 0);
}

std::string exit_during_call() {
  interrupt_with([](int) { std::exit(0); });  // NOLINT(bugprone-signal-handler): as programs do
  while (multiplies(20)) {
  }
  return "wrong";
}

std::string jump_out_of_call() {
  static sigjmp_buf place;
  static float x = 1;
  if (sigsetjmp(place, 1) != 0) return "jumped";
  interrupt_with([](int) { siglongjmp(place, 1); });
  cblas_sscal(1, 2, &x, 1);
  for (;;) pause();
}

/// As a garbage collector does, which notes the first write to each page.
std::string write_to_protected_page() {
  static auto* const x = static_cast<float*>(
      mmap(nullptr, sizeof(float), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  *x = 3;
  mprotect(x, sizeof *x, PROT_READ);
  std::signal(SIGSEGV, [](int) { mprotect(x, sizeof *x, PROT_READ | PROT_WRITE); });
  cblas_sscal(1, 2, x, 1);
  return verdict(*x == 6);
}

std::string cancel_during_call() {
  bool is_right = false;
  std::thread([&] {
    pthread_cancel(pthread_self());
    float x = 3;
    errno = EDOM;
    cblas_sscal(1, 2, &x, 1);
    is_right = errno == EDOM && x == 6;
  }).join();
  return verdict(is_right);
}

}  // namespace

Steps signal_steps() {
  return {{"note", note},
          {"handle_all", [] { return set_all(count); }},
          {"ignore_all", [] { return set_all(SIG_IGN); }},
          {"set_thread", set_thread},
          {"compare", [] { return state() == noted() ? "same" : "changed"; }},
          {"signal_during_call", signal_during_call},
          {"wait_for_blocked", wait_for_blocked_signals},
          {"exit_during_call", exit_during_call},
          {"jump_out_of_call", jump_out_of_call},
          {"write_to_protected_page", write_to_protected_page},
          {"cancel_during_call", cancel_during_call}};
}
