// Each stand-in does what the original does, unless it is called on one of the driver's threads.

#include "confinement.hpp"

#include <cxxabi.h>
#include <dlfcn.h>
#include <sched.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstddef>
#include <cstdlib>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include "driver_thread.hpp"
#include "objects.hpp"

namespace blas {
namespace {

struct StartUp {
  std::set<std::string> seen;                                   // the paths of objects
  std::map<std::string, std::optional<std::string>> variables;  // as the program had them
};
thread_local StartUp* start_up = nullptr;

// ---- Signals: LLVM takes a dozen and swallows SIGUSR1, and PoCL skips divisions by zero ----

int read_action_only(int number, const struct sigaction* action, struct sigaction* before) {
  return sigaction(number, is_driver_thread() ? nullptr : action, before);
}

sighandler_t read_handler_only(int number, sighandler_t handler) {
  if (!is_driver_thread()) return std::signal(number, handler);
  struct sigaction before {};
  return sigaction(number, nullptr, &before) == 0 ? before.sa_handler : SIG_ERR;
}

// ---- Children: PoCL runs a linker, and aborts if the program ignores SIGCHLD or reaps it ----

/// Runs the command to its end under a go-between. That is a child which raises no signal, and
/// which only a wait with __WALL sees. The command could not be one, as `exec` makes it ordinary.
int spawn_unseen(pid_t* child, const char* path, const posix_spawn_file_actions_t* actions,
                 const posix_spawnattr_t* attributes, char* const* arguments,
                 char* const* variables) {
  if (!is_driver_thread())
    return posix_spawn(child, path, actions, attributes, arguments, variables);

  // This library is preloaded into the command too, which must not add its summary to the log.
  std::vector<char*> quiet;
  for (; variables != nullptr && *variables != nullptr; ++variables) {
    if (std::string_view(*variables).rfind("CLGEMM_LOG=", 0) != 0) quiet.push_back(*variables);
  }
  quiet.push_back(nullptr);
  auto spawn = [&](pid_t* id) {
    return posix_spawn(id, path, actions, attributes, arguments, quiet.data());
  };

  const auto go_between = [](void* command) {
    std::signal(SIGCHLD, SIG_DFL);
    pid_t id = 0;
    int status = 0;
    const bool has_ended = (*static_cast<decltype(spawn)*>(command))(&id) == 0 &&
                           waitpid(id, &status, 0) == id && WIFEXITED(status);
    return has_ended ? WEXITSTATUS(status) : 127;
  };
  std::vector<std::max_align_t> stack(8192);
  *child = clone(go_between, stack.data() + stack.size(), CLONE_VM | CLONE_VFORK, &spawn);
  return *child > 0 ? 0 : spawn(child);
}

pid_t wait_for_unseen(pid_t child, int* status, int options, rusage* usage) {
  return wait4(child, status, child > 0 ? options | __WALL : options, usage);
}

// ---- Exit: a compiler makes static objects as it goes, and must not lose them during a call ----

int destroy_after_closing(void (*destroy)(void*), void* object, void* library) {
  const int status = abi::__cxa_atexit(destroy, object, library);
  if (is_driver_thread()) close_driver_at_exit();
  return status;
}

// ---- Whom to confine ----

void confine_new_objects();

/// The ICD loader calls this between loading a driver and starting it.
void* confine_and_look_up(void* library, const char* symbol) {
  if (start_up != nullptr) confine_new_objects();
  return dlsym(library, symbol);
}

/// It spawns only commands that it waits for.
bool has_llvm(const Object& object) {
  return object.is_named("libLLVM") || object.is_named("libpocl");
}

void confine(const Object& object) {
  std::vector<Object::Redirection> stand_ins;
  const auto add = [&](std::string_view symbol, auto* function) {
    stand_ins.push_back({symbol, reinterpret_cast<void*>(function)});
  };
  add("sigaction", read_action_only);
  add("signal", read_handler_only);
  add("__cxa_atexit", destroy_after_closing);
  if (has_llvm(object)) {
    add("posix_spawn", spawn_unseen);
    add("wait4", wait_for_unseen);
  }
  if (is_icd_loader(object)) add("dlsym", confine_and_look_up);
  object.redirect(stand_ins);
}

/// Of the objects that were there first, only those of OpenCL are the driver's.
void confine_new_objects() {
  const bool is_first = start_up->seen.empty();
  std::vector<Object> objects;
  Object::for_each([&](const Object& object) {
    if (!start_up->seen.insert(object.path()).second || object.path().empty()) return;
    if (!is_first || has_llvm(object) || is_opencl_driver(object) ||
        object.defines("clBuildProgram")) {
      objects.push_back(object);
    }
  });
  for (const Object& object : objects) confine(object);
  if (!objects.empty()) close_driver_at_exit();
}

}  // namespace

Confinement::Confinement() {
  start_up = new StartUp;
  // PoCL sets the first for hwloc, which reads it at once. Khronos's loader cuts the second short.
  for (const char* name : {"HWLOC_PLUGINS_PATH", "OCL_ICD_FILENAMES"}) {
    const char* value = std::getenv(name);
    start_up->variables[name] = value != nullptr ? std::optional<std::string>(value) : std::nullopt;
  }
  confine_new_objects();
}

Confinement::~Confinement() {
  confine_new_objects();
  for (const auto& [name, value] : start_up->variables) {
    const char* now = std::getenv(name.c_str());
    if (now == nullptr || value == now) continue;
    value ? setenv(name.c_str(), value->c_str(), 1) : unsetenv(name.c_str());
  }
  delete std::exchange(start_up, nullptr);
}

}  // namespace blas
