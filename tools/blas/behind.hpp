#pragma once

#include "naming.hpp"

namespace blas {

/// Not where this library has taken the place of libblas.so.3.
bool may_have_blas_behind(Naming naming);

/// The definition of a symbol that this library hides, or null. Its library stays loaded. The
/// loader must be free.
void* find_behind(const char* symbol);

}  // namespace blas
