#include "loader.hpp"

#include <link.h>
#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <thread>

#include "objects.hpp"

namespace blas {
namespace {

std::atomic<bool> has_surveyed{false};
std::atomic<bool> is_the_blas{false};
std::atomic<bool> was_interrupted{false};

#ifdef __GLIBC__

/// The lock of `dlopen` and `dlsym`, and after it that of `dl_iterate_phdr`.
std::atomic<const pthread_mutex_t*> locks{nullptr};

pid_t owner_of(const pthread_mutex_t& lock) {
  return __atomic_load_n(&lock.__data.__owner, __ATOMIC_RELAXED);
}

/// glibc has no call that tries its locks. They are adjacent recursive mutexes in the loader's
/// data, and this thread holds the second while it visits an object.
__attribute__((no_sanitize("thread"))) void find_locks(const Object& object) {
  if (!object.defines("_rtld_global")) return;
  const pid_t self = gettid();
  for (const auto [start, size] : object.writable_segments()) {
    constexpr std::size_t step = alignof(pthread_mutex_t);
    const std::size_t first = -reinterpret_cast<std::uintptr_t>(start) % step;
    for (std::size_t place = first; place + 2 * sizeof(pthread_mutex_t) <= size; place += step) {
      const auto* pair = reinterpret_cast<const pthread_mutex_t*>(start + place);
      if (pair[0].__data.__kind == PTHREAD_MUTEX_RECURSIVE &&
          pair[1].__data.__kind == PTHREAD_MUTEX_RECURSIVE && pair[1].__data.__owner == self) {
        locks = pair;
        return;
      }
    }
  }
}

pid_t holder() {
  const pthread_mutex_t* pair = locks;
  if (pair == nullptr) return 0;
  const pid_t loading = owner_of(pair[0]);
  return loading != 0 ? loading : owner_of(pair[1]);
}

/// A fork during another thread's `dlopen` resets the lock but not the state, so the next aborts.
__attribute__((constructor)) void watch_forks() {
  pthread_atfork(nullptr, nullptr,
                 [] { was_interrupted = _r_debug.r_state != r_debug::RT_CONSISTENT; });
}

#else  // musl runs constructors outside its lock, and unloads nothing

void find_locks(const Object&) {}
pid_t holder() { return 0; }

#endif

/// At loading, so that no fork can interrupt it; or before, if another constructor calls first.
__attribute__((constructor)) void survey() {
  if (has_surveyed) return;
  Object::for_each([](const Object& object) {
    if (object.is_this_library()) is_the_blas = object.is_named("libblas.");
    find_locks(object);
  });
  has_surveyed = true;
}

}  // namespace

bool this_thread_holds_loader() {
  survey();
  const pid_t thread = holder();
  return thread != 0 && thread == gettid();
}

bool loader_is_free() {
  using namespace std::chrono_literals;
  static std::atomic<pid_t> stubborn{0};  // a holder that has had its second
  if (was_interrupted || this_thread_holds_loader()) return false;
  pid_t thread = holder();
  for (auto waited = 0ms; thread != 0 && thread != stubborn && waited < 1s; waited += 1ms) {
    std::this_thread::sleep_for(1ms);
    thread = holder();
  }
  stubborn = thread;
  return thread == 0;
}

bool is_loaded_as_the_blas() {
  survey();
  return is_the_blas;
}

}  // namespace blas
