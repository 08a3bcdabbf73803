#pragma once

namespace blas {

/// Whether `dlopen` and `dlsym` would return, on any thread. They would not while constructors or
/// destructors run under the loader's lock, if those wait for the call. Another thread gets a
/// second to release the lock. Nor would they in a process that was forked in the midst of loading.
bool loader_is_free();

bool this_thread_holds_loader();

/// Whether the loader took this library for libblas.so.3, rather than under its own name.
bool is_loaded_as_the_blas();

}  // namespace blas
