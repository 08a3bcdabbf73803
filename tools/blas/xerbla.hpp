#pragma once

#include "naming.hpp"

namespace blas {

/// Calls the program's `xerbla_` or `cblas_xerbla`, which may throw or jump out. The position
/// counts as in Fortran.
void report_bad_argument(const Symbol& symbol, int position);

}  // namespace blas
