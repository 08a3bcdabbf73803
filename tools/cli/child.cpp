#include "child.hpp"

#include <poll.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <system_error>
#include <utility>

namespace cli {
namespace {

volatile std::sig_atomic_t received_signal = 0;

/// Calls `transfer(bytes done)` until all are, as a socket may take or give only a part.
template <class Transfer>
bool transfer_all(std::size_t bytes, Transfer transfer) {
  for (std::size_t done = 0; done < bytes;) {
    const ssize_t count = transfer(done);
    if (count == 0 || (count < 0 && errno != EINTR)) return false;
    if (count > 0) done += static_cast<std::size_t>(count);
  }
  return true;
}

void set_up_child() {
  setpgid(0, 0);  // out of reach of the terminal's Ctrl-C, which is for the parent to handle
  std::signal(SIGTTOU, SIG_IGN);
  dup2(STDERR_FILENO, STDOUT_FILENO);  // some drivers print, and the output is for results
  const rlimit no_dumps{0, 0};
  setrlimit(RLIMIT_CORE, &no_dumps);
#ifdef __linux__
  prctl(PR_SET_PDEATHSIG, SIGKILL);
#endif
}

}  // namespace

bool Channel::send(const void* message, std::size_t bytes) const {
  return transfer_all(bytes, [&](std::size_t done) {
    return ::send(socket_, static_cast<const char*>(message) + done, bytes - done, MSG_NOSIGNAL);
  });
}

bool Channel::receive(void* message, std::size_t bytes) const {
  return transfer_all(bytes, [&](std::size_t done) {
    return read(socket_, static_cast<char*>(message) + done, bytes - done);
  });
}

bool Channel::is_ready() const {
  pollfd wanted{socket_, POLLIN, 0};
  return poll(&wanted, 1, 100) > 0;
}

void Channel::close() const { ::close(socket_); }

Child::Child(const std::function<void(const Channel&)>& work) {
  std::array<int, 2> sockets{};
  std::fflush(nullptr);
  if (socketpair(AF_UNIX, SOCK_STREAM, 0, sockets.data()) != 0 || (id_ = fork()) < 0)
    throw std::system_error(errno, std::generic_category(), "cannot start a child process");
  const bool is_child = id_ == 0;
  channel_ = Channel(sockets[is_child ? 1 : 0]);
  close(sockets[is_child ? 0 : 1]);
  if (!is_child) return;
  set_up_child();
  try {
    work(channel_);
  } catch (...) {
    _exit(1);
  }
  _exit(0);
}

std::string Child::cause_of_end() {
  const int status = stop();
  if (!WIFSIGNALED(status)) return "the driver ended its process";
  return std::string("the driver crashed (") + strsignal(WTERMSIG(status)) + ")";
}

int Child::stop() {
  const pid_t id = std::exchange(id_, 0);
  if (id == 0) return 0;
  channel_.close();
  kill(-id, SIGKILL);
  kill(id, SIGKILL);
  // A process that is stuck in a driver may not even die, and is then left behind.
  int status = 0;
  for (int waits = 0; waits < 100 && waitpid(id, &status, WNOHANG) == 0; ++waits)
    poll(nullptr, 0, 10);
  return status;
}

void stop_on_signals() {
  struct sigaction action {};
  action.sa_handler = [](int signal) { received_signal = signal; };
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  for (const int signal : {SIGINT, SIGTERM}) sigaction(signal, &action, nullptr);
}

int stop_signal() { return received_signal; }

}  // namespace cli
