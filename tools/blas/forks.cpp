#include "forks.hpp"

#include <unistd.h>

#include <array>
#include <atomic>
#include <cstdio>
#include <cstring>

#include "objects.hpp"

namespace blas {
namespace {

constexpr pid_t nobody = 0;
constexpr pid_t ancestor = -1;
std::atomic<pid_t> owner{nobody};

pid_t pid_at_loading = 0;

__attribute__((constructor)) void note_pid() { pid_at_loading = getpid(); }

/// Where the kernel does not say, as in some sandboxes, any process may be one.
bool may_be_fork() {
  constexpr unsigned long forked_without_exec = 0x40;  // PF_FORKNOEXEC
  std::FILE* file = std::fopen("/proc/self/stat", "re");
  if (file == nullptr) return true;
  std::array<char, 256> line{};
  const std::size_t length = std::fread(line.data(), 1, line.size() - 1, file);
  std::fclose(file);
  const char* after_name = length > 0 ? std::strrchr(line.data(), ')') : nullptr;
  unsigned long flags = 0;
  if (after_name != nullptr) std::sscanf(after_name, ") %*s %*s %*s %*s %*s %*s %lu", &flags);
  return flags == 0 || (flags & forked_without_exec) != 0;
}

/// The fork may have come after this library was loaded, or between the driver and this library.
bool may_have_inherited_driver() {
  bool has_driver = false;
  bool driver_came_first = false;
  Object::for_each([&](const Object& object) {
    if (object.is_this_library()) driver_came_first = has_driver;
    has_driver = has_driver || is_opencl_driver(object);
  });
  if (pid_at_loading != 0 && pid_at_loading != getpid()) return has_driver;
  return driver_came_first && may_be_fork();
}

}  // namespace

bool claim_driver() {
  if (pid_t first = owner; first == nobody) {
    owner.compare_exchange_strong(first, may_have_inherited_driver() ? ancestor : getpid());
  }
  return owns_driver();
}

bool owns_driver() { return owner == getpid(); }

void disown_driver() { owner = ancestor; }

}  // namespace blas
