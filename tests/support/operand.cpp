#include "operand.hpp"

#include <array>
#include <ostream>

namespace test {
namespace {

Index rounded_up(Index x, Index step) { return (x + step - 1) / step * step; }

Index aligned_to(Alignment alignment, Index length) {
  if (alignment == Alignment::any) return length;
  return alignment == Alignment::odd ? length | 1 : rounded_up(length, 16);
}

Index offset_of(const Operand& x, Index entry) {
  if (x.is_listed()) return x.batch.offsets[static_cast<std::size_t>(entry)];
  return (x.batching == Batching::periodic ? entry % x.period : entry) * x.batch.stride;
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

void Operand::resize(Index view_rows, Index view_cols, Index count) {
  rows = transposed ? view_cols : view_rows;
  cols = transposed ? view_rows : view_cols;
  Index length = std::max<Index>(row_major ? cols : rows, 1);
  if (storage == Storage::band) length = band.below + band.above + 1;
  if (quant) length = cols;
  const Index gap = quant ? padding * block_size(*quant) : padding;
  ld = aligned_to(alignment, length + gap);
  batch = {};
  if (is_batch()) place_entries(indices ? choices : count / repeats, length, gap);
  if (quant) offset = gap > 0 ? ld + gap : 0;
}

void Operand::place_entries(Index count, Index length, Index gap) {
  const Batching wanted = std::exchange(batching, Batching::none);
  const Index span = wanted == Batching::interleaved ? length : std::max(extent(), offset) - offset;
  batching = wanted;
  const Index stride =
      aligned_to(alignment == Alignment::first_entry ? Alignment::odd : alignment, span + gap);
  if (batching == Batching::interleaved) {
    ld = aligned_to(alignment, std::max<Index>(count, 1) * stride + gap);
  }
  batch = {count, batching == Batching::stride_0 ? 0 : stride};
  for (Index entry = 0; is_listed() && entry < count; ++entry) {
    const Index shuffled = (2 * count - 2 - entry) % count;
    batch.offsets.push_back((batching == Batching::listed ? shuffled : shuffled / 2) * stride);
  }
}

Band Operand::stored_band() const {
  Band stored{std::max<Index>(rows - 1, 0), std::max<Index>(cols - 1, 0)};
  if (storage == Storage::band) {
    stored = {std::min(stored.below, band.below), std::min(stored.above, band.above)};
  }
  if (structure != Structure::general) (upper ? stored.below : stored.above) = 0;
  return stored;
}

Index Operand::place(Index entry, Index row, Index col) const {
  const Index start = offset + offset_of(*this, entry);
  if (form == Form::vector) return start + (increment < 0 ? row - (rows - 1) : row) * increment;
  if (form == Form::images) {
    const Index pixels = row_major ? image.height * image.width : 1;
    const Index channels = channels_before + rows + channels_after;
    return start + (col / pixels * channels + channels_before + row) * pixels + col % pixels;
  }
  if (planes) row += std::min(row / planes->height, planes->depth - 1) * planes->pad;
  const auto [line, i] = row_major ? std::pair{row, col} : std::pair{col, row};
  const Index shift = storage == Storage::band ? (row_major ? band.below : band.above) - line : 0;
  return start + line * ld + i + shift;
}

std::vector<Index> Operand::places() const {
  std::vector<Index> all;
  for (Index entry = 0; entry < batch.count; ++entry) {
    for_each(entry, [&](Index row, Index col, Index at) {
      if (row != col || !has_unit_diagonal()) all.push_back(at);
    });
  }
  return all;
}

Index Operand::extent() const {
  Index end = 0;
  for (Index entry = 0; entry < batch.count; ++entry) {
    for_each(entry, [&](Index, Index, Index at) { end = std::max(end, at + 1); });
  }
  return end;
}

std::ostream& operator<<(std::ostream& out, const Lookup& x) {
  for (const std::int32_t value : x.values) out << value << " ";
  return out << "at " << x.offset;
}

std::ostream& operator<<(std::ostream& out, const Operand& x) {
  const auto word = [](bool holds, const char* text) { return holds ? text : ""; };
  out << x.rows << " x " << x.cols << word(x.row_major, " row-major")
      << word(x.transposed, " transposed") << word(x.conjugated, " conjugated");
  if (x.structure != Structure::general) {
    out << (x.upper ? " upper" : " lower") << word(x.has_unit_diagonal(), " unit")
        << word(x.viewed_first, " viewed first");
  }
  if (x.storage == Storage::band) out << ", band " << x.band.below << "+" << x.band.above;
  if (x.form == Form::matrix) out << ", ld " << x.ld;
  if (x.form == Form::vector) out << ", increment " << x.increment;
  if (x.form == Form::images) {
    out << ", " << x.images << " images of " << x.image.height << " x " << x.image.width
        << ", between " << x.channels_before << " and " << x.channels_after << " other channels";
  }
  out << ", offset " << x.offset << ", guard " << x.guard << word(x.prepacked, ", prepacked");
  if (x.is_batch()) {
    constexpr std::array names = {"",         "strided",  "listed",      "interleaved",
                                  "stride 0", "periodic", "listed twice"};
    out << ", batch of " << x.batch.count << " " << names.at(static_cast<std::size_t>(x.batching))
        << " by " << x.batch.stride;
  }
  if (x.repeats != 1) out << ", repeated " << x.repeats << " times";
  if (x.indices) out << ", indices " << *x.indices;
  if (x.quant) out << ", " << name_of(*x.quant) << " at byte " << x.byte_offset;
  if (x.narrow != nullptr) out << ", " << x.narrow->name;
  if (const auto& p = x.planes) out << ", planes " << p->height << "," << p->depth << "," << p->pad;
  if (const auto& p = x.packed_layout) {
    out << " as " << p->block_p << "," << p->block_k << "," << p->panels << "," << p->interleave
        << "," << p->k_fast;
  }
  return out;
}

HostBuffer::HostBuffer(const Element& type, Index count, int payload)
    : type_(&type), bytes_(start_of(std::max<Index>(count, 1))) {
  set(0, {inf, inf});
  if (!type.is_integer()) {
    // Infinity with any of its low bits set is a signalling NaN.
    bytes_[0] = bytes_[type.is_complex ? type.bytes / 2 : 0] |= static_cast<unsigned char>(payload);
  }
  for (std::size_t done = type.bytes; done < bytes_.size(); done *= 2) {
    std::copy_n(bytes_.data(), std::min(done, bytes_.size() - done), &bytes_[done]);
  }
}

Index HostBuffer::first_difference(const HostBuffer& other) const {
  if (bytes_ == other.bytes_) return -1;
  const auto byte = std::mismatch(bytes_.begin(), bytes_.end(), other.bytes_.begin()).first;
  return (byte - bytes_.begin()) / static_cast<Index>(type_->bytes);
}

Bytes packed_by_host(const Operand& x, const HostBuffer& plain, const PackedLayout& layout,
                     bool is_a) {
  const Index depth = is_a ? x.cols : x.rows;
  const Index elements = packed_elements(layout, is_a ? x.rows : x.cols, depth);
  Index last = 0;
  for (Index entry = 0; entry < x.batch.count; ++entry) last = std::max(last, offset_of(x, entry));
  HostBuffer packed(*x.type, last + elements);
  for (Index entry = 0; entry < x.batch.count; ++entry) {
    const Index start = offset_of(x, entry);
    for (Index place = 0; place < elements; ++place) packed.set(start + place, 0);
    x.for_each(entry, [&](Index i, Index j, Index place) {
      packed.set(start + packed_place(layout, depth, is_a ? i : j, is_a ? j : i),
                 conjugate_if(x.conjugated, plain.get(place)));
    });
  }
  return packed.bytes();
}

}  // namespace test
