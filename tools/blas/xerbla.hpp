#pragma once

namespace blas {

/// Calls the program's `xerbla_` or `cblas_xerbla`, which may throw or jump out. The position
/// counts as in Fortran.
void report_bad_argument(const char* symbol, int position);

}  // namespace blas
