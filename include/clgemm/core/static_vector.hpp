#pragma once

#include <array>
#include <cstddef>
#include <initializer_list>

namespace clgemm::detail {

/// A list with a fixed capacity. It allocates nothing, and compiles far faster than a vector.
template <class T, std::size_t Capacity>
class StaticVector {
 public:
  constexpr StaticVector() = default;
  constexpr StaticVector(std::initializer_list<T> elements) {
    for (const T& element : elements) add() = element;
  }

  /// The new last element.
  constexpr T& add() { return elements_.at(size_++); }

  std::size_t size() const { return size_; }
  T* begin() { return elements_.data(); }
  T* end() { return begin() + size_; }
  const T* begin() const { return elements_.data(); }
  const T* end() const { return begin() + size_; }
  const T& back() const { return *(end() - 1); }

 private:
  std::array<T, Capacity> elements_{};
  std::size_t size_ = 0;
};

}  // namespace clgemm::detail
