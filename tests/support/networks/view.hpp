#pragma once

// Operands as values. They do their own indexing, from the documented layouts.

#include "../blas/host.hpp"
#include "layer.hpp"

namespace test::networks {

struct Members {
  Index count = 1;
  Index stride = 0;
  std::optional<Index> period{};
  std::optional<std::vector<Index>> offsets{};

  Index offset_of(Index member) const;
};

/// A matrix, a batch of them, a vector (one column, whose increment is `ld`), or images (a row for
/// each channel, and a column for each pixel of each image).
struct View {
  Kept kept{};
  Index rows = 0;
  Index cols = 0;
  Index ld = 1;
  Index offset = 0;
  std::optional<Members> members{};
  std::optional<HeightWidth> image{};
  Index images = 0;
  const Element* type = nullptr;
  cl::Buffer buffer{};

  bool exists() const { return type != nullptr; }
  Index count() const { return members ? members->count : 1; }
  Index place(Index member, Index row, Index col) const;

  /// Calls `visit(member, row, col)` for each element.
  template <class Visit>
  void for_each(Visit visit) const {
    for (Index member = 0; member < count(); ++member) {
      for (Index col = 0; col < cols; ++col) {
        for (Index row = 0; row < rows; ++row) visit(member, row, col);
      }
    }
  }
};

/// Each leaves unused elements before it, between its lines and between its members.
View matrix_view(Index rows, Index cols, const Kept& kept, Index count, Aligned aligned);
View vector_view(Index size, Index increment, Aligned aligned);
View images_view(Index count, Index channels, HeightWidth size, bool channels_last,
                 Aligned aligned);

/// A or B, by the formula of docs/parameters.md.
blas::Memory packed_by_host(const View& view, const blas::Memory& plain, const PackedLayout& layout,
                            bool is_a);

}  // namespace test::networks
