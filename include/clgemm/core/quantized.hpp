#pragma once

// Views of weights in GGUF's blocks.

#include <utility>

#include "format.hpp"
#include "matrix.hpp"

namespace clgemm {

/// The formats of blocks, by their names in GGUF.
enum class Quant {
  q4_0 = static_cast<int>(detail::Storage::q4_0),
  q5_0 = static_cast<int>(detail::Storage::q5_0),
  q8_0 = static_cast<int>(detail::Storage::q8_0),
  q4_k = static_cast<int>(detail::Storage::q4_k),
  q5_k = static_cast<int>(detail::Storage::q5_k),
  q6_k = static_cast<int>(detail::Storage::q6_k),
  mxfp4 = static_cast<int>(detail::Storage::mxfp4)
};

namespace detail {

constexpr Format format_of(Quant quant) {
  const Format format{static_cast<Storage>(quant), 1};
  if (format_slot(format.storage, 1) >= rows_by_slot.size() || quant < Quant{} ||
      !format.is_quantized())
    fail({"there is no Quant with the value ", static_cast<int>(quant)});
  return format;
}

struct QuantizedAccess;

}  // namespace detail

constexpr const char* name_of(Quant format) { return detail::format_of(format).name(); }

/// The weights in a block.
constexpr Index block_size(Quant format) { return detail::format_of(format).row().block_elements; }

/// The bytes of a row of that many weights.
constexpr Index row_bytes(Quant format, Index cols) {
  return detail::format_of(format).bytes_for(cols);
}

/// A matrix of quantized weights, made by `quantized`. The routine that receives it checks it.
class Quantized {
 public:
  const cl::Buffer& buffer() const { return buffer_; }
  Quant format() const { return format_; }
  Index rows() const { return geometry_.rows; }
  Index cols() const { return geometry_.cols; }

  /// Of its first block, in bytes.
  Index offset() const { return base_bytes_ + row_bytes(format_, geometry_.offset); }

  /// The `height` x `width` weights whose first is (first_row, first_col). It must not cut a block.
  Quantized block(Index first_row, Index first_col, Index height, Index width) const {
    const detail::Geometry part =
        geometry_.checked_block("block", first_row, first_col, height, width);
    if (((part.offset | part.line_length()) & (block_size(format_) - 1)) != 0) {
      detail::fail({"block: ", height, " x ", width, " at (", first_row, ", ", first_col,
                    ") cuts the blocks of ", name_of(format_), ", which have ", block_size(format_),
                    " weights"});
    }
    return {buffer_, format_, part, base_bytes_};
  }

 private:
  friend struct detail::QuantizedAccess;
  friend Quantized quantized(detail::Retained<cl::Buffer> buffer, Quant format, Index rows,
                             Index cols, Index offset);
  friend Quantized transposed(const Quantized& x);

  Quantized(cl::Buffer buffer, Quant format, const detail::Geometry& geometry, Index base_bytes)
      : buffer_(std::move(buffer)), format_(format), geometry_(geometry), base_bytes_(base_bytes) {}

  cl::Buffer buffer_;
  Quant format_;
  detail::Geometry geometry_;  // in weights, from the base
  Index base_bytes_;
};

namespace detail {

struct QuantizedAccess {
  static const Geometry& geometry(const Quantized& x) { return x.geometry_; }
  static Index base_bytes(const Quantized& x) { return x.base_bytes_; }
};

}  // namespace detail

/// Rows of whole blocks, as they lie in a GGUF file. The offset counts bytes.
inline Quantized quantized(detail::Retained<cl::Buffer> buffer, Quant format, Index rows,
                           Index cols, Index offset = 0) {
  return {std::move(buffer.object), format, {rows, cols, detail::larger(cols, 0), 0, true}, offset};
}

inline Quantized transposed(const Quantized& x) {
  return {x.buffer_, x.format_, x.geometry_.transposed(), x.base_bytes_};
}

}  // namespace clgemm
