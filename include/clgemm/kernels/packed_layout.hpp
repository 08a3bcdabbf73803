#pragma once

namespace clgemm::detail::kernels {

/// The reshaped layout, shared by the kernel that writes it and the one that reads it. All places
/// are in elements; p is A's row or B's column.
inline constexpr const char* packed_layout = R"CL(
// Constants only: blocks of `extent` x `depth`, `panels` of them side by side in a packed row.
typedef struct {
  int extent, depth, panels;
  bool interleave, k_fast;
} Layout;

INLINE int line_length(Layout l) { return l.k_fast ? l.depth : l.extent; }

// From a block to the one that continues it along k.
INLINE int block_stride(Layout l) { return l.panels * l.extent * l.depth; }

// The start of the block that holds (panel * extent, k), in packed rows `pitch` apart.
INLINE long block_start(Layout l, int panel, int k, long pitch) {
  return panel / l.panels * pitch + (long)(k / l.depth) * block_stride(l) +
         panel % l.panels * (l.interleave ? line_length(l) : l.extent * l.depth);
}

INLINE int within_block(Layout l, int p, int k) {
  const int line_stride = line_length(l) * (l.interleave ? l.panels : 1);
  return l.k_fast ? p * line_stride + k : k * line_stride + p;
}
)CL";

}  // namespace clgemm::detail::kernels
