#pragma once

#include "storage.hpp"

namespace blas {

enum class Structure { general, symmetric, hermitian, triangular };

/// A matrix in the caller's memory, as a call sees it. A vector is a column.
struct Operand {
  Storage stored{};
  bool is_transposed = false;
  bool is_conjugated = false;
  Structure structure = Structure::general;
  bool has_unit_diagonal = false;

  Index rows() const { return is_transposed ? stored.cols : stored.rows; }
  Index cols() const { return is_transposed ? stored.rows : stored.cols; }
  bool is_structured() const { return structure != Structure::general; }
  bool stores_upper() const { return (is_transposed ? stored.below : stored.above) > 0; }

  Range occupied_rows() const {
    return is_transposed ? stored.occupied_cols() : stored.occupied_rows();
  }
  Range occupied_cols() const { return transposed().occupied_rows(); }

  Operand transposed() const {
    return {stored, !is_transposed, is_conjugated, structure, has_unit_diagonal};
  }
  Operand conjugated() const {
    return {stored, is_transposed, !is_conjugated, structure, has_unit_diagonal};
  }

  /// What stands across the diagonal of a matrix with that structure.
  Operand mirrored(Structure of) const {
    return of == Structure::hermitian ? transposed().conjugated() : transposed();
  }

  /// With a structure, the block must be a square on the diagonal or lie to one side of it.
  Operand block(Range down, Range across) const {
    if (!is_structured() || down.first == across.first) return stored_block(down, across);
    const bool is_stored = (down.first < across.first) == stores_upper();
    // NOLINTNEXTLINE(readability-suspicious-call-argument): this is the mirror image
    Operand part = is_stored ? stored_block(down, across) : stored_block(across, down);
    part.structure = Structure::general;
    if (part.stored.scheme == Scheme::packed) part.stored.scheme = Scheme::dense;
    return is_stored ? part : part.mirrored(structure);
  }

  Operand some_rows(Range down) const { return stored_block(down, {0, cols()}); }
  Operand some_cols(Range across) const { return stored_block({0, rows()}, across); }

 private:
  Operand stored_block(Range down, Range across) const {
    Operand part = *this;
    // NOLINTNEXTLINE(readability-suspicious-call-argument): transposing exchanges them
    part.stored = is_transposed ? stored.block(across, down) : stored.block(down, across);
    return part;
  }
};

}  // namespace blas
