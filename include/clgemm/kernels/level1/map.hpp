#pragma once

#include "../common/batch.hpp"
#include "sweep.hpp"

namespace clgemm::detail {

/// The operands in `skipped` are not read, and count as zero.
CLGEMM_DETAIL_SHARED_STRUCT(MapArgs, (Sweep), {
  Sweep sweep;
  cl_long skipped, chunks;
});

namespace kernels {

/// Runs EXPRESSION, a statement on the `realn`s x, y and z and the scalars a to d, on all elements
/// of up to three operands. READS and WRITES have a bit for each operand. A batch varies x, y and
/// a, and leaves out the entries whose a is zero. With AT_ZERO, a and b are the factors of scalars
/// on the device, and the recipe adds `device_scalars`.
inline constexpr Source map({&sweep, &vector_batch, &source_of<MapArgs>},
                            {"kernels/level1/map.hpp", __LINE__, R"CL(
#define BUFFER(v) ((v) == 0 ? x : (v) == 1 ? y : z)

INLINE void evaluate(realn* vectors, Sweep sweep, value a, value b, value c, value d) {
  EACH_OPERAND(v, READS) vectors[v] = signed_vector(vectors[v], sweep.strides[v].sign);
  realn x = vectors[0], y = vectors[1], z = vectors[2];
  EXPRESSION;
  vectors[0] = x, vectors[1] = y, vectors[2] = z;
  EACH_OPERAND(v, WRITES) vectors[v] = signed_vector(vectors[v], sweep.strides[v].sign);
}

#ifdef AT_ZERO
#define AND_SCALARS , SCALAR_PARAMETERS(a), SCALAR_PARAMETERS(b)
#else
#define AND_SCALARS
#endif

GROUP_KERNEL void KERNEL(global input* x, global input* y, global input* z, MapArgs args, value a,
                         value b, value c, value d AND_SCALARS AND_BATCH) {
  long skipped = args.skipped;
#ifdef AT_ZERO
  a = READ_SCALAR(a), b = READ_SCALAR(b);
  if (AT_ZERO == AT_ZERO_IDLES && is_zero(a)) return;
  if (AT_ZERO == AT_ZERO_SKIPS) skipped = (is_zero(a) ? 1 : 0) | (is_zero(b) ? 2 : 0);
#endif
#if BATCHED
  const uint chunks = args.chunks, group = get_global_id(0) / SPAN;
  const uint entry = ENTRY_WITH(group, chunks), chunk = group - entry * chunks;
  a = batch_scalar(a, table, batch.alphas, entry);
  if (chunk >= chunks || is_zero(a)) return;
  x += OFFSET_OF(0, entry) * PARTS;
  y += OFFSET_OF(1, entry) * PARTS;
  const Share share = share_of(args.sweep, chunk, get_local_id(0) % SPAN);
#else
  const Share share = share_of(args.sweep, get_group_id(0), get_local_id(0));
#endif
  long i = share.first;

  ROLLED for (; i < share.rounds_end; i += ROUND) {
    realn vectors[WORK_PER_ITEM][3];
    UNROLLED(w, WORK_PER_ITEM) {
      UNROLLED(v, 3) vectors[w][v] = 0;
      EACH_OPERAND(v, READS) {
        vectors[w][v] =
            stream_vector(VECTOR_AT(args.sweep, v, i + w * STRIPE), !HAS(skipped, v));
      }
    }
    UNROLLED(w, WORK_PER_ITEM) {
      evaluate(&vectors[w][0], args.sweep, a, b, c, d);
      EACH_OPERAND(v, WRITES)
        store_vector(VECTOR_AT(args.sweep, v, i + w * STRIPE), vectors[w][v]);
    }
  }

  ROLLED for (; i < share.end; i += STRIPE) {
    const Part part = PART_OF_VECTOR(i, i, share.end);
    realn vectors[3];
    UNROLLED(v, 3) vectors[v] = 0;
    EACH_OPERAND(v, READS & ~skipped)
      vectors[v] = load_part(VECTOR_AT(args.sweep, v, i), part);
    evaluate(vectors, args.sweep, a, b, c, d);
    EACH_OPERAND(v, WRITES) store_part(VECTOR_AT(args.sweep, v, i), part, vectors[v]);
  }
}
)CL"});

}  // namespace kernels
}  // namespace clgemm::detail
