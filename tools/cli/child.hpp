#pragma once

#include <sys/types.h>

#include <cstddef>
#include <functional>
#include <string>

namespace cli {

/// One end of the connection between a process and its child.
class Channel {
 public:
  explicit Channel(int socket) : socket_(socket) {}

  /// These return false once the other end is gone. Messages are plain bytes, which suits two
  /// copies of one program.
  bool send(const void* message, std::size_t bytes) const;
  bool receive(void* message, std::size_t bytes) const;

  /// Waits a moment for a message or the end.
  bool is_ready() const;

  void close() const;

 private:
  int socket_;
};

/// A copy of this process, which may crash or hang. It lasts no longer than this object.
class Child {
 public:
  /// The process must have no other thread, and so must not have used OpenCL.
  explicit Child(const std::function<void(const Channel&)>& work);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child() { stop(); }

  const Channel& channel() const { return channel_; }

  /// For a child that has broken off. Says what became of it.
  std::string cause_of_end();

 private:
  /// Ends it and whatever it has started. Returns its status, as `waitpid` gives it.
  int stop();

  pid_t id_ = 0;
  Channel channel_{-1};
};

/// From now on, the first SIGINT or SIGTERM asks to stop, and a second ends the process as usual.
void stop_on_signals();
/// The signal that has asked, or 0.
int stop_signal();

}  // namespace cli
