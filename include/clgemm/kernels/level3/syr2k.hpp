#pragma once

#include "../../core/opencl.hpp"
#include "../../core/source.hpp"

namespace clgemm::detail {

CLGEMM_DETAIL_SHARED_STRUCT(MatrixStrides, (), { cl_long first, row_stride, col_stride; });

CLGEMM_DETAIL_SHARED_STRUCT(Syr2kArgs, (MatrixStrides), {
  MatrixStrides a, b, acc, c;
  cl_long m, k, first_col;
  cl_long side, shift;  // as in a StoredTriangle, whose padding Mesa would keep in memory
});

namespace kernels {

/// Ends a rank-2k update of a 16-bit C, which is rounded once. The accumulators of both products
/// come from scratch. Without scratch `args` has a k, and each work-item adds up its own. A
/// work-group of GROUP_SIZE takes a column.
inline constexpr Source syr2k_result({&source_of<Syr2kArgs>},
                                     {"kernels/level3/syr2k.hpp", __LINE__, R"CL(
#define AT(x, row, col) x[args.x.first + (row) * args.x.row_stride + (col) * args.x.col_stride]

KERNEL_OF(GROUP_SIZE)
void syr2k_result(global const input* a, global const input* b, global const real* acc,
                  global output* c, Syr2kArgs args, value alpha, value beta) {
  const int col = args.first_col + get_group_id(0);
  for (int row = get_local_id(0); row < args.m; row += GROUP_SIZE) {
    if ((int)args.side * (row - col + (int)args.shift) < 0) continue;
    real sum = args.k == 0 ? AT(acc, row, col) : 0;
    for (long p = 0; p < args.k; ++p) {
      sum += widen(AT(a, row, p)) * widen(AT(b, p, col)) +
             widen(AT(b, p, row)) * widen(AT(a, col, p));
    }
    global output* const at = &AT(c, row, col);
    store_output(at, beta == 0 ? alpha * sum : alpha * sum + beta * load_output(at));
  }
}
)CL"});

}  // namespace kernels
}  // namespace clgemm::detail
