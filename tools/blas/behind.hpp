#pragma once

namespace blas {

/// The definition of a symbol that this library hides, or null. Its library stays loaded. The
/// loader must be free.
void* find_behind(const char* symbol);

}  // namespace blas
