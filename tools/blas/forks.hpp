#pragma once

namespace blas {

/// Makes the driver this process's, unless an ancestor may have started it, through this library or
/// not. A fork has neither the driver's threads nor those that held its locks. The loader must be
/// free.
bool claim_driver();

/// Whether this very process has claimed it.
bool owns_driver();

/// For a new child, since a later one may get the owner's process ID.
void disown_driver();

}  // namespace blas
