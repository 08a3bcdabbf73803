#include "view.hpp"

#include <algorithm>
#include <utility>

namespace test::networks {
namespace {

Index rounded_up(Index x, Index step) { return (x + step - 1) / step * step; }

/// A little more than `length`: odd, or a multiple of 16.
Index beyond(Index length, bool is_aligned) {
  return is_aligned ? rounded_up(length + 1, 16) : (length + 1) | 1;
}

Index start_for(Aligned aligned) { return aligned == Aligned::none ? 3 : 16; }

Members members_of(Spread spread, Index count, Index stride) {
  Members members{count, spread == Spread::stride_0 ? 0 : stride};
  if (spread == Spread::period_2) members.period = 2;
  if (spread != Spread::listed && spread != Spread::listed_twice) return members;
  std::vector<Index> offsets;
  for (Index member = 0; member < count; ++member) {
    const Index shuffled = (2 * count - 2 - member) % count;
    offsets.push_back((spread == Spread::listed ? shuffled : shuffled / 2) * stride);
  }
  members.offsets = offsets;
  return members;
}

Index packed_elements(const PackedLayout& layout, Index extent, Index depth) {
  return rounded_up(extent, Index{layout.block_p} * layout.panels) *
         rounded_up(depth, layout.block_k);
}

Index packed_place(const PackedLayout& layout, Index depth, Index p, Index k) {
  const Index panels = layout.panels;
  const Index block = Index{layout.block_p} * layout.block_k;
  const Index length = layout.k_fast ? layout.block_k : layout.block_p;
  Index line = p % layout.block_p;
  Index place = k % layout.block_k;
  if (!layout.k_fast) std::swap(line, place);
  const Index panel = p / layout.block_p % panels;
  const Index row = p / layout.block_p / panels;
  const Index col =
      k / layout.block_k * panels * block + place +
      (layout.interleave ? (line * panels + panel) * length : panel * block + line * length);
  return row * packed_elements(layout, 1, depth) + col;
}

}  // namespace

Index Members::offset_of(Index member) const {
  if (offsets) return (*offsets)[static_cast<std::size_t>(member)];
  return (period ? member % *period : member) * stride;
}

Index View::place(Index member, Index row, Index col) const {
  if (image && kept.row_major) {
    const Index pixels = image->height * image->width;
    return offset + (col / pixels * rows + row) * pixels + col % pixels;
  }
  if (const auto& p = kept.planes) row += std::min(row / p->height, p->depth - 1) * p->pad;
  if (ld < 0) row -= rows - 1;
  return offset + (members ? members->offset_of(member) : 0) +
         (kept.row_major ? row * ld + col : col * ld + row);
}

View matrix_view(Index rows, Index cols, const Kept& kept, Index count, Aligned aligned) {
  const Index length = kept.row_major ? cols : rows;
  View view{kept, rows, cols, beyond(length, aligned != Aligned::none), start_for(aligned)};
  if (kept.spread == Spread::no_batch) return view;
  const bool interleaves = kept.spread == Spread::interleaved;
  const Index span = rows * cols == 0 ? 0 : view.place(0, rows - 1, cols - 1) + 1 - view.offset;
  const Index stride = beyond(interleaves ? length : span, aligned == Aligned::all);
  if (interleaves) view.ld = beyond(std::max<Index>(count, 1) * stride, aligned != Aligned::none);
  view.members = members_of(kept.spread, count, stride);
  return view;
}

View vector_view(Index size, Index increment, Aligned aligned) {
  return {{true}, size, 1, increment, start_for(aligned)};
}

View images_view(Index count, Index channels, HeightWidth size, bool channels_last,
                 Aligned aligned) {
  const Index pixels = count * size.height * size.width;
  return {{!channels_last}, channels, pixels, channels, start_for(aligned), {}, size, count};
}

blas::Memory packed_by_host(const View& view, const blas::Memory& plain, const PackedLayout& layout,
                            bool is_a) {
  const Index depth = is_a ? view.cols : view.rows;
  const Index elements = packed_elements(layout, is_a ? view.rows : view.cols, depth);
  blas::Memory memory(*view.type, elements, false);
  for (Index place = 0; place < elements; ++place) memory.set(place, 0);
  view.for_each([&](Index, Index i, Index j) {
    memory.set(packed_place(layout, depth, is_a ? i : j, is_a ? j : i),
               plain.get(view.place(0, i, j)));
  });
  return memory;
}

}  // namespace test::networks
