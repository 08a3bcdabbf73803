#pragma once

#include <numeric>

#include "../core/index.hpp"
#include "../core/outlined.hpp"
#include "operand.hpp"

namespace clgemm::detail {

/// The bytes that an operand occupies: `count` lines of `length`, `pitch` apart.
struct Footprint {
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

inline Footprint footprint_of(const BufferFacts& buffer) {
  return {buffer.space, buffer.address, buffer.bytes, buffer.bytes, 1};
}

inline Footprint footprint_of(const Operand& x) {
  if (x.empty()) return {};
  const Index size = x.format.bytes();
  return {x.memory.space, x.memory.address + x.offset * size, x.line_length() * size,
          (x.lines() == 1 ? x.line_length() : x.ld) * size, x.lines()};
}

/// Exact, so that blocks of one matrix whose lines alternate in memory count as disjoint.
inline bool overlap(const Footprint& x, const Footprint& y) {
  if (x.space != y.space || x.count == 0 || y.count == 0) return false;
  const Footprint& few = x.count < y.count ? x : y;
  const Footprint& many = x.count < y.count ? y : x;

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

inline bool overlap(const Footprint& x, const Operand& y) { return overlap(x, footprint_of(y)); }

template <class View>
CLGEMM_DETAIL_OUTLINED void check_apart(const char* name, const Footprint& footprint,
                                        const char* other_name, const View& other) {
  if (overlap(footprint, other)) {
    fail({name, " overlaps ", other_name, " (", other.description(), ")"});
  }
}

}  // namespace clgemm::detail
