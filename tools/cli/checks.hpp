#pragma once

#include "workload.hpp"

namespace cli {

/// The workload's inputs must be those of the problem, and stay so while the check is in use. A
/// reduction's result has the type that clgemm gives it.
ResultCheck result_check(const Workload& workload, const Problem& problem);

/// What the table of routines chooses from.
namespace check {

using Check = ResultCheck(const HostOperands&);

/// These check all of a result without forming the product: for a random x, C x must be A (B x).
/// A solve is checked by its residual.
Check product, trmm, trsm, gemmt, rank_k, rank_2k;

/// Likewise, the factors of each matrix times x must be A x.
Check potrf, getrf, geqrf;

/// relu is not linear, so this checks a sample of elements, and that none is negative or NaN.
Check gemm_relu;

/// A random sum of the output's channels must be the convolution with that sum of the filters.
Check convolution;

/// These compare each element with the host's, or for a solve the residual.
Check omatcopy, dgmm, matvec, trmv, trsv, ger, syr, copy, axpy, scal, dot, nrm2, asum, iamax;
Check im2col, col2im;

}  // namespace check
}  // namespace cli
