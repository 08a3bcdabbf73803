#pragma once

#include "../formats/quantized.hpp"
#include "../gemm/args.hpp"

namespace clgemm::detail {

/// Both matrices go by A's lines, each of which has so many `steps`. B's offset and strides count
/// its elements.
CLGEMM_DETAIL_SHARED_STRUCT(DequantizeArgs, (BatchOffsets, Divider), {
  cl_long base_bytes, a_offset, lda, b_offset, b_line, b_step, b_entry;
  BatchOffsets batch;
  Divider steps;
  cl_uint all_steps;
});

namespace kernels {

/// B = alpha * A, for a quantized A. A work-item takes TURNS steps. With ADJACENT, B's elements lie
/// as A's do. The launch's second dimension counts the entries of a batch.
inline constexpr Source dequantize({&quantized_loaders, &batch, &planes,
                                    &source_of<DequantizeArgs>},
                                   {"kernels/quantized/dequantize.hpp", __LINE__, R"CL(
GROUP_KERNEL void dequantize(global const uchar* restrict a, global output* restrict b,
                             DequantizeArgs args, value alpha, global const long* restrict table) {
  const uint entry = get_group_id(1);
  a += args.base_bytes + bytes_in(args.a_offset + batch_offset(args.batch, table, entry));
  b += args.b_offset + entry * args.b_entry;
  const uint own = get_group_id(0) * TURNS * GROUP_SIZE + get_local_id(0);
  const uint skipped = (uint)args.a_offset / 32 % GROUPS;  // as a panel may start within a block
  const long step = ADJACENT ? 1 : args.b_step;

  for (uint turn = 0; turn < TURNS && own + turn * GROUP_SIZE < args.all_steps; ++turn) {
    const uint2 place = divmod(own + turn * GROUP_SIZE, args.steps);
    const uint group = GROUP_OF_STEP(place.y), first = FIRST_OF_STEP(place.y);
    Weights halves[2];
    halves[0] = halves[1] = 0;
    if (alpha != 0) load_weights(halves, a + place.x * bytes_in(args.lda), skipped + group, first);
    UNROLLED(h, 2) {
      global output* const to = b + place.x * args.b_line + (32 * group + 16 * h + first) * step;
      const realn x = alpha * WIDE(JOIN(convert_, REAL))(halves[h]);
      if (ADJACENT)
        store_vector(to, 1, x);
      else
        store_part(to, step, WHOLE_VECTOR, x);
    }
  }
}
)CL"});

}  // namespace kernels
}  // namespace clgemm::detail
