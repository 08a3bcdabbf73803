#pragma once

// Whether operands share memory. It is exact, as blocks of a matrix and entries of a batch may
// interleave.

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <string>
#include <vector>

#include "operands.hpp"

namespace clgemm::detail {

/// The bytes that an operand occupies: `count` lines of `length`, `pitch` apart.
struct MemoryRange {
  cl_mem space;
  Index first, length, pitch, count;

  Index end() const { return first + (count - 1) * pitch + length; }

  /// The first line that ends after `byte`, were there no limit to their count.
  Index line_reaching(Index byte) const {
    return byte < first + length ? 0 : (byte - first - length) / pitch + 1;
  }

  bool touches(Index from, Index to) const {
    const Index line = line_reaching(from);
    return line < count && first + line * pitch < to;
  }
};

inline MemoryRange range_of(const BufferInfo& buffer) {
  return {buffer.space, buffer.address, buffer.bytes, buffer.bytes, buffer.bytes > 0 ? 1 : 0};
}

CLGEMM_DETAIL_OUTLINED inline MemoryRange range_of(const Operand& x) {
  if (x.empty()) return {};
  const Index size = x.format.bytes();
  return {x.memory.space, x.memory.address + x.offset * size, x.line_length() * size,
          (x.lines() == 1 ? x.line_length() : x.ld) * size, x.lines()};
}

/// Exact, so that blocks of one matrix whose lines alternate in memory count as disjoint.
CLGEMM_DETAIL_OUTLINED inline bool overlap(const MemoryRange& x, const MemoryRange& y) {
  if (x.space != y.space || x.count == 0 || y.count == 0) return false;
  const MemoryRange& few = x.count < y.count ? x : y;
  const MemoryRange& many = x.count < y.count ? y : x;

  // After the first line the pattern repeats, with each common multiple of the pitches.
  const Index first = few.line_reaching(many.first);
  const Index end = smaller(few.count, first + 1 + many.pitch / std::gcd(few.pitch, many.pitch));
  for (Index line = first; line < end; ++line) {
    const Index from = few.first + line * few.pitch;
    if (from >= many.end()) break;
    if (many.touches(from, from + few.length)) return true;
  }
  return false;
}

/// Exact too, so that another operand can lie in the triangle that is not stored.
CLGEMM_DETAIL_OUTLINED inline bool overlap(const MemoryRange& x, const Operand& y) {
  const bool meets_lines = overlap(x, range_of(y));
  if (!meets_lines || !y.triangle) return meets_lines;
  const Operand by_rows = y.row_major ? y : y.transposed();
  for (Index row = 0; row < by_rows.rows; ++row) {
    const auto [first, end] = by_rows.triangle.columns_of({row, row + 1}, by_rows.cols);
    if (overlap(x, range_of(by_rows.block(row, first, 1, end - first)))) return true;
  }
  return false;
}

/// Whether two matrices of one size are the same elements in the same order.
inline bool coincide(const Operand& x, const Operand& y) {
  return x.format.bytes() == y.format.bytes() && x.memory.space == y.memory.space &&
         range_of(x).first == range_of(y).first &&
         (x.rows == 1 || x.row_stride() == y.row_stride()) &&
         (x.cols == 1 || x.col_stride() == y.col_stride());
}

inline MemoryRange range_of(const VectorOperand& x) {
  if (x.size == 0) return {};
  const Index bytes = x.format.bytes();
  const Index first = x.memory.address + x.offset * bytes;
  if (x.size > 1 && x.spacing() > 1)
    return {x.memory.space, first, bytes, x.spacing() * bytes, x.size};
  const Index length = x.increment == 0 ? bytes : x.size * bytes;
  return {x.memory.space, first, length, length, 1};
}

inline bool overlap(const MemoryRange& x, const VectorOperand& y) {
  return overlap(x, range_of(y));
}

/// Whether two vectors of one size and format are the same elements in the same order.
inline bool coincide(const VectorOperand& x, const VectorOperand& y) {
  return range_of(x).space == range_of(y).space && range_of(x).first == range_of(y).first &&
         x.stride().step == y.stride().step;
}

inline MemoryRange range_of(const ImagesOperand& x) {
  if (x.empty()) return {};
  const Index size = x.format.bytes();
  const Index first = x.memory.address + x.offset * size;
  if (x.other_channels == 0)
    return {x.memory.space, first, x.extent() * size, x.extent() * size, 1};
  const Index channel = x.channel_stride() * size;
  return {x.memory.space, first, x.channels * channel, (x.channels + x.other_channels) * channel,
          x.channels_last ? x.count * x.pixels() : x.count};
}

inline bool overlap(const MemoryRange& x, const ImagesOperand& y) {
  return overlap(x, range_of(y));
}

/// Exact, so that another operand can lie in the triangle that is not stored.
inline bool overlap(const MemoryRange& x, const StructuredOperand& a) {
  if (a.empty()) return false;
  const Index size = a.format.bytes();
  const auto meets = [&](Index first, Index length, Index pitch, Index lines) {
    return length > 0 && overlap(x, {a.memory.space, a.memory.address + first * size, length * size,
                                     pitch * size, lines});
  };

  // The whole lines of the storage settle most cases at once.
  const Index extent = a.elements_needed() - a.offset;
  const Index pitch = a.scheme == Scheme::packed ? extent : smaller(a.ld, extent);
  Index length = pitch;
  if (a.scheme == Scheme::dense) length = a.line_length();
  if (a.scheme == Scheme::band) length = smaller(band_ld(a.below, a.above), pitch);
  if (!meets(a.offset, length, pitch, ceil_div(extent, pitch))) return false;

  const Accessor s = a.stored();
  for (Index col = 0; col < smaller(s.right, s.bottom + s.above); ++col) {
    const Index row = larger(s.top, col - s.above);
    const Index rows = smaller(s.bottom, col + s.below + 1) - row;
    const Index first = s.origin + col * s.pitch + s.curve * col * (col + 1) / 2 + row;
    if (meets(first, rows, rows, 1)) return true;
  }
  return false;
}

template <class View>
CLGEMM_DETAIL_OUTLINED void check_apart(const char* name, const MemoryRange& range,
                                        const char* other_name, const View& other) {
  if (overlap(range, other)) {
    fail({name, " overlaps ", other_name, " (", other.description(), ")"});
  }
}

/// At most one of the two is a triangle.
CLGEMM_DETAIL_OUTLINED inline void check_apart(const char* output_name, const Operand& output,
                                               const char* input_name, const Operand& input) {
  if (output.triangle) {
    check_apart(input_name, range_of(input), output_name, output);
  } else {
    check_apart(output_name, range_of(output), input_name, input);
  }
}

// ---- Batches ----

/// All that a checked operand occupies: the same ranges for each entry.
struct BatchRanges {
  const char* name;
  std::vector<MemoryRange> ranges;  // of an entry with offset 0, in rising order
  BatchLayout batch{};
  Index block_bytes = 0;
  Index block_elements = 1;

  Index bytes_in(Index elements) const { return elements / block_elements * block_bytes; }

  bool empty() const { return batch.count == 0 || ranges.empty() || ranges[0].count == 0; }

  /// Of one entry.
  Index span() const { return ranges.back().end() - ranges[0].first; }

  /// From the first byte to the last.
  MemoryRange bounds() const {
    Index nearest = batch.offset_of(0);
    Index farthest = batch.offset_of(batch.period - 1);
    for (Index z = 0; batch.has_offset_list() && z < batch.period; ++z) {
      nearest = smaller(nearest, batch.offset_of(z));
      farthest = larger(farthest, batch.offset_of(z));
    }
    const Index bytes = bytes_in(farthest - nearest) + span();
    return {ranges[0].space, ranges[0].first + bytes_in(nearest), bytes, bytes, 1};
  }

  std::string entry_name(Index z) const {
    return batch.is_batch ? text({"entry ", z, " of ", name}) : name;
  }
};

/// Finds two ranges that overlap, without trying each pair. Only those are tried whose bytes
/// interleave, and which also meet modulo the pitch.
class OverlapSearch {
 public:
  /// The output's entries must be apart from the input's or, with no input, from each other.
  OverlapSearch(const BatchRanges& output, const BatchRanges* input)
      : output_(output), input_(input) {
    add(output);
    if (input != nullptr) add(*input);
  }

  void check() {
    sort(ranges_);
    for (std::size_t first = 0, end = 0; first < ranges_.size(); first = end) {
      for (Index reach = ranges_[first].to; end < ranges_.size() && ranges_[end].from < reach;)
        reach = larger(reach, ranges_[end++].to);
      if (end - first > 1) check_interleaved(first, end);
    }
  }

 private:
  struct Interval {
    Index from, to;  // the keys by which it is sorted and swept
    MemoryRange range;
    Index entry;
    const BatchRanges* owner;
  };

  static void sort(std::vector<Interval>& ranges) {
    std::sort(ranges.begin(), ranges.end(),
              [](const Interval& x, const Interval& y) { return x.from < y.from; });
  }

  void add(const BatchRanges& x) {
    for (Index z = 0; z < x.batch.period; ++z) {
      for (MemoryRange range : x.ranges) {
        range.first += x.bytes_in(x.batch.offset_of(z));
        ranges_.push_back({range.first, range.end(), range, z, &x});
        if (range.count > 1) pitch_ = std::gcd(pitch_, range.pitch);
      }
    }
  }

  void check_interleaved(std::size_t first, std::size_t end) const {
    std::vector<Interval> arcs;
    for (std::size_t i = first; i < end; ++i) {
      Interval arc = ranges_[i];
      if (pitch_ > 0) arc.from %= pitch_;
      arc.to = arc.from + arc.range.length;
      arcs.push_back(arc);
      if (pitch_ > 0 && arc.to > pitch_)
        arcs.push_back({0, arc.to - pitch_, arc.range, arc.entry, arc.owner});
    }
    sort(arcs);

    // Each arc meets the earlier ones that reach it. Inputs may repeat, and never meet one another.
    std::vector<const Interval*> outputs;
    std::vector<const Interval*> inputs;
    for (const Interval& arc : arcs) {
      const bool is_output = arc.owner == &output_;
      std::vector<const Interval*>& rivals = is_output && input_ != nullptr ? inputs : outputs;
      const auto is_past = [&](const Interval* rival) { return rival->to <= arc.from; };
      rivals.erase(std::remove_if(rivals.begin(), rivals.end(), is_past), rivals.end());
      for (const Interval* rival : rivals) check_pair(arc, *rival);
      (is_output ? outputs : inputs).push_back(&arc);
    }
  }

  void check_pair(const Interval& x, const Interval& y) const {
    if ((input_ == nullptr && x.entry == y.entry) || !overlap(x.range, y.range)) return;
    const bool x_leads = input_ != nullptr ? x.owner == &output_ : x.entry < y.entry;
    const Interval& lead = x_leads ? x : y;
    const Interval& other = x_leads ? y : x;
    fail({output_.entry_name(lead.entry), " overlaps ", other.owner->entry_name(other.entry)});
  }

  const BatchRanges& output_;
  const BatchRanges* input_;
  std::vector<Interval> ranges_;
  Index pitch_ = 0;
};

inline void check_entries_apart(const BatchRanges& output) {
  const BatchLayout& batch = output.batch;
  if (output.empty() || batch.count == 1) return;
  if (batch.period < batch.count)
    fail({output.entry_name(0), " overlaps ",
          output.entry_name(batch.repeat > 1 ? 1 : batch.period)});

  // Even strides mostly put the entries one after another, or their lines side by side.
  const Index stride = output.bytes_in(batch.stride);
  const MemoryRange& lines = output.ranges[0];
  const bool lie_side_by_side = output.ranges.size() == 1 && stride >= lines.length &&
                                (batch.count - 1) * stride + lines.length <= lines.pitch;
  if (stride < output.span() && !lie_side_by_side) OverlapSearch(output, nullptr).check();
}

inline void check_apart(const BatchRanges& output, const BatchRanges& input) {
  if (output.empty() || input.empty() || output.ranges[0].space != input.ranges[0].space) return;
  if (overlap(output.bounds(), input.bounds())) OverlapSearch(output, &input).check();
}

/// Whether each entry of x is that of y. Both are checked.
template <class View>
bool same_entries(const View& x, const BatchLayout& xs, const View& y, const BatchLayout& ys) {
  const Index compared =
      xs.has_offset_list() || ys.has_offset_list() ? ys.period : smaller(ys.period, 2);
  bool same = xs.period == ys.period && (xs.period == 1 || xs.repeat == ys.repeat);
  for (Index z = 0; same && z < compared; ++z) {
    View from = x;
    View to = y;
    from.offset += xs.offset_of(z);
    to.offset += ys.offset_of(z);
    same = coincide(from, to);
  }
  return same;
}

}  // namespace clgemm::detail
