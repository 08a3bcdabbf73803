#pragma once

namespace clgemm::detail::kernels {

/// Where a product's sums go, and which member of a batch they belong to.
inline constexpr const char* matvec_result = R"CL(
#if BATCHED
// An item changes a copy of the job: on PoCL, a group's items share a struct parameter.
#define KERNEL_PARAMETERS PARAMETERS_WITH(shared_job) AND_BATCH

// Turns a kernel's parameters into those of one member, and `index` into a place within its share.
// An alpha of zero leaves it no terms, so that it reads neither A nor x.
#define ENTER_MEMBER(index, share, down)                 \
  Job job = shared_job;                                  \
  const uint z = MEMBER_WITH(index, (position)(share));  \
  index -= z * (position)(share);                        \
  matrix += OFFSET_OF(0, z) * PARTS;                     \
  x += OFFSET_OF(1, z) * PARTS;                          \
  y += OFFSET_OF(2, z) * PARTS;                          \
  sums += z * job.gathers * job.slices * job.count;      \
  alpha = member_scalar(alpha, table, batch.alphas, z);  \
  beta = member_scalar(beta, table, batch.betas, z);     \
  if (is_zero(alpha) && (down)) job.a.right = 0;         \
  if (is_zero(alpha) && !(down)) job.a.bottom = 0
#else
#define KERNEL_PARAMETERS PRODUCT_PARAMETERS
#define ENTER_MEMBER(index, share, down)
#endif

// y = alpha * sum + beta * y. With a beta of zero, y is not read: it may hold NaN.
INLINE void finish(PRODUCT_PARAMETERS, position i, value sum) {
#if BATCHED
  if (is_zero(alpha) && is_zero(beta - real_part((value)1))) return;
#endif
  if (job.diagonal != NO_DIAGONAL) {
    value term = element_of(x, job.x, i);
    if (job.diagonal != UNIT_DIAGONAL) {
      const value factor = stored_element(matrix, job.a, i, i);
      term = times(job.diagonal == HERMITIAN_DIAGONAL ? real_part(factor) : factor, term);
    }
    sum += term;
  }
  global output* const at = ELEMENT(y, job.y, i);
  value result = times(alpha, sum);
  if (!is_zero(beta)) result += times(beta, signed_value(load_output(at), job.y.sign));
  store_output(at, signed_value(result, job.y.sign));
}

INLINE void deliver(PRODUCT_PARAMETERS, position slice, position i, value sum) {
  if (job.gathers)
    sums[slice * job.count + (i - job.first)] = sum;
  else
    finish(PRODUCT_ARGUMENTS, i, sum);
}

// A symmetric product also leaves a sum for each tile that a column crosses, after the slices.
INLINE position first_tile_crossed(Job job, position col) {
  return (first_row(job.a, col) - (position)job.a.top) / (position)job.extent;
}

INLINE position tiles_crossed(Job job, position col) {
  const position last = end_row(job.a, col) - 1;
  if (job.diagonal < SYMMETRIC_DIAGONAL || last < first_row(job.a, col)) return 0;
  return (last - (position)job.a.top) / (position)job.extent - first_tile_crossed(job, col) + 1;
}
)CL";

}  // namespace clgemm::detail::kernels
