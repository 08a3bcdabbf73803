#pragma once

namespace blas {

/// The definition of a symbol that this library hides, or null.
void* find_behind(const char* symbol);

/// Whether the loader took this library for libblas.so.3, rather than under its own name.
bool is_loaded_as_the_blas();

}  // namespace blas
