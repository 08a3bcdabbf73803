#pragma once

// Operands as values. They do their own indexing, from the documented layouts.

#include <algorithm>
#include <iosfwd>
#include <optional>

#include "element.hpp"

namespace test {

using clgemm::HeightWidth;
using clgemm::PackedLayout;
using clgemm::Quant;

/// A vector is one column. Images have a row for each channel and a column for each pixel of each
/// image, and count as row-major in nchw order.
enum class Form { matrix, vector, images };
enum class Storage { dense, band, packed };
enum class Structure { general, symmetric, hermitian, triangular };

/// What `ld` and a batch's stride are rounded up to: nothing, odd numbers, a multiple of 16 for
/// `ld` alone, or for both.
enum class Alignment { any, odd, first_entry, all };

/// Where the entries of a batch lie. The last three repeat, so they are for inputs alone.
enum class Batching { none, strided, listed, interleaved, stride_0, periodic, listed_twice };

struct Planes {
  Index height;
  Index depth;
  Index pad;
};

struct BatchOffsets {
  Index count = 1;
  Index stride = 0;
  std::vector<Index> offsets{};  // in place of the stride, if they are listed
};

struct Band {
  Index below;
  Index above;
};

/// Numbers that a kernel reads: the indices of a batch, or the ends of ragged rows.
struct Lookup {
  std::vector<std::int32_t> values;
  Index offset = 0;
  Index increment = 1;  // any other is refused
  cl::Buffer buffer{};

  Index size() const { return static_cast<Index>(values.size()); }
  Index clamped(Index i, Index most) const {
    return std::clamp<Index>(values.at(static_cast<std::size_t>(i)), 0, most);
  }
  clgemm::Vector<std::int32_t> vector() const { return {buffer, size(), increment, offset}; }
};

std::ostream& operator<<(std::ostream& out, const Lookup& x);

struct Operand {
  // A test chooses these. The triangle and the band are those before any transposing.
  bool row_major = false;
  bool conjugated = false;
  bool transposed = false;
  bool viewed_first = false;  // those two views are taken before the structure is named
  bool upper = false;
  bool unit = false;
  Band band{};
  Index increment = 1;
  Index offset = 0;
  Index padding = 0;  // between lines, and between batch entries
  Index guard = 8;    // after the last element
  Alignment alignment = Alignment::any;
  Batching batching = Batching::none;
  Index period = 2;
  std::optional<Planes> planes{};
  bool prepacked = false;
  std::optional<PackedLayout> packed_layout{};  // the host packs it so; otherwise the routine does
  /// The host holds its weights as floats, in rows. Its padding counts blocks, and with any it is a
  /// block of a larger matrix.
  std::optional<Quant> quant{};
  Index byte_offset = 0;            // of the quantized matrix
  const Element* narrow = nullptr;  // in place of the routine's input type
  Index repeats = 1;                // how many of a call's entries each of the batch's serves
  std::optional<Lookup> indices{};  // into a batch of `choices` entries, once it is repeated
  Index choices = 1;
  Index channels_before = 0;  // of the tensor that images are a range of
  Index channels_after = 0;

  // These follow from the routine and the problem's sizes.
  const Element* type = nullptr;
  Form form = Form::matrix;
  Storage storage = Storage::dense;
  Structure structure = Structure::general;
  Index rows = 0;  // as stored
  Index cols = 0;
  Index ld = 1;
  Index images = 0;
  HeightWidth image = 1;
  BatchOffsets batch{};
  cl::Buffer buffer{};

  /// Sets the sizes, `ld` and the batch for a view of that many rows and columns.
  void resize(Index view_rows, Index view_cols, Index count = 1);

  bool exists() const { return type != nullptr; }
  bool is_batch() const { return batching != Batching::none; }
  bool is_listed() const {
    return batching == Batching::listed || batching == Batching::listed_twice;
  }
  Index view_rows() const { return transposed ? cols : rows; }
  Index view_cols() const { return transposed ? rows : cols; }
  bool has_unit_diagonal() const { return structure == Structure::triangular && unit; }

  /// Which entry of its batch serves that entry of a call.
  Index entry_for(Index entry) const {
    return (indices ? indices->clamped(entry, choices * repeats - 1) : entry) / repeats;
  }

  /// The diagonals that are stored, besides the main one.
  Band stored_band() const;
  /// Of a stored row and column, in any storage but packed.
  Index place(Index entry, Index row, Index col) const;
  /// The places of all the elements that a routine may use, which a unit diagonal is not among.
  std::vector<Index> places() const;
  /// The elements that its buffer needs.
  Index extent() const;

  /// Calls `visit(row, col, place)` for each stored element of a batch entry, line by line. Rows
  /// and columns are those of the view.
  template <class Visit>
  void for_each(Index entry, Visit visit) const {
    const auto [below, above] = stored_band();
    Index next_packed = offset;
    for (Index line = 0; line < (row_major ? rows : cols); ++line) {
      const Index end =
          row_major ? std::min(cols, line + above + 1) : std::min(rows, line + below + 1);
      for (Index i = std::max<Index>(0, line - (row_major ? below : above)); i < end; ++i) {
        const auto [row, col] = row_major ? std::pair{line, i} : std::pair{i, line};
        visit(transposed ? col : row, transposed ? row : col,
              storage == Storage::packed ? next_packed++ : place(entry, row, col));
      }
    }
  }

 private:
  void place_entries(Index count, Index length, Index gap);
};

std::ostream& operator<<(std::ostream& out, const Operand& x);

/// A copy of a buffer on the host.
class HostBuffer {
 public:
  /// All of it starts as guards, which are 99 in integers and otherwise signalling NaNs: a stray
  /// read spoils a result, and a stray update changes their bits. So does a stray copy from a
  /// buffer with another payload, which must be 1 to 63.
  HostBuffer(const Element& type, Index count, int payload = 1);

  Value get(Index place) const { return type_->load(&bytes_[start_of(place)]); }
  void set(Index place, Value value) { type_->store(value, &bytes_[start_of(place)]); }
  void take_bits(Index place, const HostBuffer& from) {
    std::copy_n(&from.bytes_[start_of(place)], type_->bytes, &bytes_[start_of(place)]);
  }

  /// The first place whose bits are not the other's, or -1.
  Index first_difference(const HostBuffer& other) const;

  const Bytes& bytes() const { return bytes_; }
  void fetch(const cl::Buffer& buffer) { bytes_ = download<unsigned char>(buffer); }

 private:
  std::size_t start_of(Index place) const { return static_cast<std::size_t>(place) * type_->bytes; }

  const Element* type_;
  Bytes bytes_;
};

/// A or B, by the formula of docs/reference/file-formats.md. A batch keeps its offsets, so its
/// padding must leave room.
Bytes packed_by_host(const Operand& x, const HostBuffer& plain, const PackedLayout& layout,
                     bool is_a);

}  // namespace test
