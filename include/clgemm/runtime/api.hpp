#pragma once

// The runtime as the routines see it. Its entry points, like the engines', are templates, so that a
// file compiles only those that it calls. With CLGEMM_SEPARATE_COMPILATION, implementation.hpp
// compiles them all. They take plain handles, whatever the bindings' settings.

#include <cstddef>
#include <memory>
#include <string>

#include "../core/index.hpp"
#include "../core/opencl.hpp"

namespace clgemm {
namespace detail {

class Handle;

/// The events that a call waits for. Some may be null.
struct WaitList {
  const cl_event* first = nullptr;
  std::size_t size = 0;

  const cl_event* begin() const { return first; }
  const cl_event* end() const { return first + size; }
};

inline constexpr Index default_cache_bytes = Index{256} << 20;

template <class = void>
struct Runtime {
  // Errors name the routine.
  static std::shared_ptr<const Handle> make_handle(const char* routine, cl_command_queue queue);
  static std::shared_ptr<const Handle> with_scratch(const char* routine, const Handle& handle,
                                                    cl_mem buffer);
  static std::shared_ptr<const Handle> for_warm_up(const char* routine, const Handle& handle);

  static cl_command_queue default_queue();
  static void release(cl_context context);
  static void set_cache_dir(const std::string& folder, Index most_bytes);
};

}  // namespace detail

/// Drops the programs and scratch memory kept for a context. Calls in flight finish, and routine
/// objects that still exist keep theirs until they are destroyed.
inline void release(cl_context context) { detail::Runtime<>::release(context); }
inline void release(const cl::Context& context) { release(context()); }

/// From now on, keeps compiled programs in that folder for later processes, and at most so many
/// bytes of them. An empty name turns that off. It overrides `CLGEMM_CACHE_DIR`.
inline void set_cache_dir(const std::string& folder,
                          Index most_bytes = detail::default_cache_bytes) {
  detail::Runtime<>::set_cache_dir(folder, most_bytes);
}

}  // namespace clgemm
