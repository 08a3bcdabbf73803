#pragma once

// Operands on the host. They do their own indexing, from the documented layouts.

#include <algorithm>
#include <cmath>
#include <limits>

#include "routine.hpp"

namespace test::blas {

inline constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
inline constexpr double inf = std::numeric_limits<double>::infinity();

inline Value conjugate_if(bool conjugated, Value value) {
  return conjugated ? std::conj(value) : value;
}

/// The contents of a buffer, which start as NaN. `conjugated` applies to every read and write.
class Memory {
 public:
  Memory() = default;
  Memory(const Element& type, Index count, bool conjugated);

  Value get(Index place) const {
    return conjugate_if(conjugated_, type_->load(&bytes_[start_of(place)]));
  }
  void set(Index place, Value value) {
    type_->store(conjugate_if(conjugated_, value), &bytes_[start_of(place)]);
  }
  void take_bits(Index place, const Memory& from) {
    std::copy_n(&from.bytes_[start_of(place)], type_->bytes, &bytes_[start_of(place)]);
  }

  /// The first place whose bits are not the other's, or -1.
  Index first_difference(const Memory& other) const {
    const auto byte = std::mismatch(bytes_.begin(), bytes_.end(), other.bytes_.begin()).first;
    return byte == bytes_.end() ? -1 : (byte - bytes_.begin()) / static_cast<Index>(type_->bytes);
  }

  const Bytes& bytes() const { return bytes_; }
  void fetch(const cl::Buffer& buffer) { bytes_ = download<unsigned char>(buffer); }

 private:
  std::size_t start_of(Index place) const { return static_cast<std::size_t>(place) * type_->bytes; }

  const Element* type_ = nullptr;
  bool conjugated_ = false;
  Bytes bytes_;
};

inline Index place_of(const VectorView& v, Index i) {
  return v.offset + (v.increment < 0 ? i - (v.size - 1) : i) * v.increment;
}

/// The elements that a buffer needs for the vector.
inline Index extent_of(const VectorView& v) {
  return v.size == 0 ? 0 : v.offset + (v.size - 1) * std::abs(v.increment) + 1;
}

/// Where the elements of a matrix are. Rows and columns are those of the view, after transposing.
class Layout {
 public:
  Layout(MatrixView view, Storage storage, Structure structure);

  Index rows() const { return view_.transposed ? view_.cols : view_.rows; }
  Index cols() const { return view_.transposed ? view_.rows : view_.cols; }
  bool is_upper() const { return view_.upper != view_.transposed; }
  bool has_unit_diagonal() const { return structure_ == Structure::triangular && view_.unit; }
  /// The stored diagonals, besides the main one.
  Index width() const { return below_ + above_; }
  Index extent() const;

  /// Calls `visit(row, col, place)` for each element of the stored triangle or band.
  template <class Visit>
  void for_each_stored(Visit visit) const {
    const bool by_rows = view_.row_major;
    const Index lines = by_rows ? view_.rows : view_.cols;
    const Index length = by_rows ? view_.cols : view_.rows;
    Index next_packed = 0;
    for (Index line = 0; line < lines; ++line) {
      const Index end = std::min(length, line + (by_rows ? above_ : below_) + 1);
      for (Index k = std::max<Index>(0, line - (by_rows ? below_ : above_)); k < end; ++k) {
        const Index place = storage_ == Storage::packed ? next_packed++ : place_in(line, k);
        const bool line_is_row = by_rows != view_.transposed;
        visit(line_is_row ? line : k, line_is_row ? k : line, view_.offset + place);
      }
    }
  }

  /// Calls `visit(row, col, value)` for each element of the whole matrix that the structure stands
  /// for, except for the zeros outside a band or a triangle.
  template <class Visit>
  void for_each_logical(const Memory& memory, Visit visit) const {
    const bool is_hermitian = structure_ == Structure::hermitian;
    const bool is_mirrored = is_hermitian || structure_ == Structure::symmetric;
    for_each_stored([&](Index row, Index col, Index place) {
      Value value = memory.get(place);
      if (row == col && is_hermitian) value = value.real();
      if (row == col && has_unit_diagonal()) value = 1;
      visit(row, col, value);
      // NOLINTNEXTLINE(readability-suspicious-call-argument): this is the mirror image
      if (row != col && is_mirrored) visit(col, row, conjugate_if(is_hermitian, value));
    });
  }

 private:
  Index place_in(Index line, Index k) const {
    if (storage_ == Storage::dense) return k + line * view_.ld;
    return (view_.row_major ? view_.below : view_.above) + k - line + line * view_.ld;
  }

  MatrixView view_;
  Storage storage_;
  Structure structure_;
  Index below_;
  Index above_;
};

}  // namespace test::blas
