#pragma once

#include "../core/images.hpp"
#include "operand.hpp"
#include "overlap.hpp"
#include "target.hpp"

namespace clgemm::detail {

/// A view of images without its type, as the engines take it. It does not own its buffer.
struct ImagesOperand : ImageShape {
  cl_mem buffer = nullptr;
  Format format{};
  BufferFacts memory{};  // filled in by `check_images`

  Index elements() const { return advanced(0, count, image_elements()); }
};

template <class T>
ImagesOperand operand_of(const Images<T>& images) {
  return {ImagesAccess::shape(images), images.buffer()(), format_of<T>()};
}

inline Footprint footprint_of(const ImagesOperand& x) {
  const Index bytes = x.elements() * x.format.bytes();
  if (bytes == 0) return {};
  return {x.memory.space, x.memory.address + x.offset * x.format.bytes(), bytes, bytes, 1};
}

inline bool overlap(const Footprint& x, const ImagesOperand& y) {
  return overlap(x, footprint_of(y));
}

/// Empty images need no buffer.
inline void check_images(const char* name, ImagesOperand& x, const Target& target, Access access) {
  x.check(name);
  if (x.elements() == 0) return;
  check_memory(name, x, advanced(x.offset, x.elements(), 1), target.context(), access);
  target.check_apart_from_scratch(name, x);
}

}  // namespace clgemm::detail
