#pragma once

#include <string>

#include "../core/vector.hpp"
#include "../kernels/common/vector.hpp"
#include "operand.hpp"
#include "overlap.hpp"
#include "target.hpp"

namespace clgemm::detail {

/// A vector view without its type, as the engines take it. It does not own its buffer.
struct VectorOperand {
  cl_mem buffer = nullptr;
  Format format{};
  Index size = 0;
  Index increment = 1;
  Index offset = 0;
  bool conjugated = false;
  BufferFacts memory{};  // filled in by `check_vector`

  Index spacing() const { return increment < 0 ? -larger(increment, -largest_index) : increment; }

  Stride stride() const {
    const Index sign = conjugated ? -1 : 1;
    if (size <= 1) return {size == 0 ? 0 : offset, 1, sign};
    return {increment < 0 ? offset + (size - 1) * spacing() : offset, increment, sign};
  }

  /// Whether its elements are adjacent, from a multiple of that many bytes.
  bool aligned_to(Index bytes) const {
    return stride().step == 1 && memory.address % bytes == 0 &&
           stride().first * format.bytes() % bytes == 0;
  }

  std::string description() const {
    return text({"size ", size, ", increment ", increment, ", offset ", offset});
  }
};

template <class T>
VectorOperand operand_of(const Vector<T>& x) {
  return {x.buffer()(), format_of<T>(), x.size(), x.increment(), x.offset(), x.is_conjugated()};
}

inline Footprint footprint_of(const VectorOperand& x) {
  if (x.size == 0) return {};
  const Index bytes = x.format.bytes();
  const Index first = x.memory.address + x.offset * bytes;
  if (x.size > 1 && x.spacing() > 1)
    return {x.memory.space, first, bytes, x.spacing() * bytes, x.size};
  const Index length = x.increment == 0 ? bytes : x.size * bytes;
  return {x.memory.space, first, length, length, 1};
}

inline bool overlap(const Footprint& x, const VectorOperand& y) {
  return overlap(x, footprint_of(y));
}

/// Whether two vectors of one size and format are the same elements in the same order.
inline bool coincide(const VectorOperand& x, const VectorOperand& y) {
  return footprint_of(x).space == footprint_of(y).space &&
         footprint_of(x).first == footprint_of(y).first && x.stride().step == y.stride().step;
}

/// An empty vector needs no buffer.
CLGEMM_DETAIL_OUTLINED inline void check_vector(const char* name, VectorOperand& x,
                                                const Target& target, Access access) {
  if (x.size < 0) fail({name, " has a negative size (", x.description(), ")"});
  if (x.offset < 0) fail({name, " has a negative offset (", x.description(), ")"});
  if (x.size == 0) return;
  if (access != Access::read && x.increment == 0) {
    fail({name, " is written, so it cannot have an increment of zero (", x.description(), ")"});
  }
  const Index last = advanced(x.offset, x.size - 1, x.spacing());
  check_memory(name, x, advanced(last, 1, 1), target.context(), access);
  target.check_apart_from_scratch(name, x);
}

inline void check_length(const char* name, const VectorOperand& x, const Geometry& a,
                         Index length) {
  if (x.size != length) {
    fail({name, " has ", x.size, " elements but A is ", a.rows, " x ", a.cols, ": it needs ",
          length});
  }
}

}  // namespace clgemm::detail
