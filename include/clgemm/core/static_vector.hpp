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
  constexpr StaticVector(std::initializer_list<T> items) {
    for (const T& item : items) add() = item;
  }

  /// The new last item.
  constexpr T& add() { return items_.at(size_++); }

  std::size_t size() const { return size_; }
  T* begin() { return items_.data(); }
  T* end() { return begin() + size_; }
  const T* begin() const { return items_.data(); }
  const T* end() const { return begin() + size_; }
  const T& back() const { return *(end() - 1); }

 private:
  std::array<T, Capacity> items_{};
  std::size_t size_ = 0;
};

}  // namespace clgemm::detail
