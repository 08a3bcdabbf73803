#pragma once

#include <initializer_list>
#include <string_view>

#include "call.hpp"

namespace blas {

/// Fortran's letter, in capitals, or CBLAS's constant.
enum class Flag : int {};

enum class Layout : int { row_major = 101, col_major = 102 };
enum class Transposition { none, plain, conjugate };

/// Turns a routine's arguments into operands, and notes the first bad one. Positions count from 1
/// as in Fortran, which makes CBLAS's layout number 0.
class Reader {
 public:
  explicit Reader(Precision precision) : precision_(precision) {}

  Reader(Precision precision, Layout layout)
      : precision_(precision), is_cblas_(true), is_row_major_(layout == Layout::row_major) {
    require(is_row_major_ || layout == Layout::col_major, 0);
  }

  Precision precision() const { return precision_; }
  bool has_failed() const { return bad_position_ != none; }
  int bad_position() const { return bad_position_; }

  void require(bool holds, int position) {
    if (!holds) bad_position_ = std::min(bad_position_, position);
  }

  void require_sizes(std::initializer_list<Index> sizes, int first_position) {
    for (const Index size : sizes) require(size >= 0, first_position++);
  }

  Transposition transposition(Flag flag, int position) {
    return static_cast<Transposition>(choice(flag, "NTC", 111, position));
  }
  bool is_upper(Flag flag, int position) { return choice(flag, "UL", 121, position) == 0; }
  bool is_unit(Flag flag, int position) { return choice(flag, "NU", 131, position) == 1; }
  bool is_right(Flag flag, int position) { return choice(flag, "LR", 141, position) == 1; }

  /// Level 1 allows any increment.
  Operand vector(const void* data, Index size, Index increment) const {
    const Index first = increment < 0 ? (1 - size) * increment : 0;
    return {{bytes(data), precision_.bytes(), 1, size, 0, size - 1, first, increment}, true};
  }

  Operand vector(const void* data, Index size, Index increment, int position) {
    require(increment != 0, position);
    return vector(data, size, increment);
  }

  Operand dense(const void* data, Index rows, Index cols, Index ld, int position) {
    if (is_row_major_) std::swap(rows, cols);
    require(ld >= std::max<Index>(rows, 1), position);
    return {{bytes(data), precision_.bytes(), rows, cols, rows - 1, cols - 1, 0, ld},
            is_row_major_};
  }

  /// A matrix that has this size once it is transposed.
  Operand dense(const void* data, Transposition how, Index height, Index width, Index ld,
                int position) {
    if (how != Transposition::none) std::swap(height, width);
    return viewed(dense(data, height, width, ld, position), how);
  }

  Operand band(const void* data, Index rows, Index cols, Index below, Index above, Index ld,
               int position) {
    require(ld > below + above, position);
    if (is_row_major_) {
      std::swap(rows, cols);
      std::swap(below, above);
    }
    const Storage whole{bytes(data), precision_.bytes(), rows, cols, below, above, above, ld - 1,
                        0,           Scheme::band};
    return {whole.block({0, rows}, {0, cols}), is_row_major_};
  }

  Operand dense_triangle(const void* data, bool upper, Index order, Index ld, int position) {
    Operand matrix = dense(data, order, order, ld, position);
    (upper != is_row_major_ ? matrix.stored.below : matrix.stored.above) = 0;
    return matrix;
  }

  Operand band_triangle(const void* data, bool upper, Index order, Index diagonals, Index ld,
                        int position) {
    return band(data, order, order, upper ? 0 : diagonals, upper ? diagonals : 0, ld, position);
  }

  Operand packed_triangle(const void* data, bool upper, Index order) const {
    Storage stored{nullptr, precision_.bytes(), order, order};
    (upper != is_row_major_ ? stored.above : stored.below) = order - 1;
    stored.scheme = Scheme::packed;
    stored = stored.tight();
    stored.data = bytes(data);
    return {stored, is_row_major_};
  }

  static Operand viewed(const Operand& matrix, Transposition how) {
    if (how == Transposition::none) return matrix;
    return how == Transposition::plain ? matrix.transposed() : matrix.transposed().conjugated();
  }

  static Operand shaped(Operand triangle, Structure structure) {
    triangle.structure = structure;
    return triangle;
  }

  /// Symmetric for real numbers, and Hermitian for complex ones.
  Operand self_adjoint(const Operand& triangle) const {
    return shaped(triangle, precision_.is_complex ? Structure::hermitian : Structure::symmetric);
  }

  /// The flag `diag` follows `trans` in every routine.
  Operand triangular(const Operand& triangle, Flag trans, Flag diag, int position) {
    Operand matrix =
        viewed(shaped(triangle, Structure::triangular), transposition(trans, position));
    matrix.has_unit_diagonal = is_unit(diag, position + 1);
    return matrix;
  }

 private:
  static constexpr int none = 100;

  static std::byte* bytes(const void* data) {
    return static_cast<std::byte*>(const_cast<void*>(data));
  }

  /// CBLAS numbers its constants in the order of these letters.
  std::size_t choice(Flag flag, std::string_view letters, int first_constant, int position) {
    for (std::size_t i = 0; i < letters.size(); ++i) {
      if (flag == Flag{is_cblas_ ? first_constant + static_cast<int>(i) : letters[i]}) return i;
    }
    require(false, position);
    return 0;
  }

  Precision precision_;
  bool is_cblas_ = false;
  bool is_row_major_ = false;
  int bad_position_ = none;
};

}  // namespace blas
