#pragma once

// The views without their types, as the engines take them. None owns its buffer.

#include <optional>
#include <string>
#include <type_traits>
#include <utility>

#include "../core/batch.hpp"
#include "../core/images.hpp"
#include "../core/matrix.hpp"
#include "../core/packed.hpp"
#include "../core/precision.hpp"
#include "../core/quantized.hpp"
#include "../core/structured.hpp"
#include "../kernels/common/batch.hpp"
#include "../kernels/common/triangle.hpp"
#include "../kernels/common/vector.hpp"
#include "../kernels/gemm/args.hpp"
#include "../kernels/level2/accessor.hpp"
#include "../runtime/buffer.hpp"

namespace clgemm::detail {

/// Which triangle is stored, if any. 32 bits suffice, as no buffer holds a larger square.
struct Triangle : StoredTriangle {
  constexpr Triangle(cl_int stored_side = 0, cl_int first_shift = 0, cl_int image_sign = 1)
      : StoredTriangle{stored_side, first_shift, image_sign} {}

  static Triangle of(const Pattern& pattern) {
    const cl_int side = pattern.uplo == Uplo::lower ? 1 : -1;
    return {side, pattern.diag == Diag::unit ? -side : 0,
            pattern.structure == Structure::hermitian ? -1 : 1};
  }

  explicit operator bool() const { return side != 0; }
  bool is_hermitian() const { return sign < 0; }

  Triangle transposed() const { return {-side, -shift, sign}; }

  Triangle from(Index row, Index col) const {
    return {side, side == 0 ? 0 : static_cast<cl_int>(shift + row - col), sign};
  }

  struct Range {
    Index first, end;
  };

  /// Of that many columns, those in which any of the given rows stores an element. Needs a side.
  Range columns_of(Range rows, Index cols) const {
    if (side > 0) return {0, clamped(rows.end + shift, 0, cols)};
    return {clamped(rows.first + shift, 0, cols), cols};
  }
};

/// The kernels count entries in 32 bits.
inline constexpr Index most_entries = (Index{1} << 31) - 1;

/// How an operand repeats in a batch. One that is no batch serves every entry.
struct BatchLayout {
  bool is_batch = false;
  Index count = 1;
  Index stride = 0;
  Index period = 1;
  const Index* offsets = nullptr;  // in place of the stride, unless null
  Index list = -1;                 // where a `BatchTable` has the offsets
  Index first = 0;                 // the entry that a launch starts with
  /// Every power of two that divides this divides each entry's offset. Set by `check`.
  Index offset_bits = 0;
  Index repeat = 1;
  /// With `is_indexed`, the device takes each entry from so many `choices`, which the fields above
  /// describe. A `BatchTable` has the indices at `indices`.
  bool is_indexed = false;
  Index choices = 0;
  Index indices = -1;

  static BatchLayout of(const Spacing& x) {
    BatchLayout layout{true, x.count, x.stride, x.period, x.offsets ? x.offsets->data() : nullptr};
    layout.repeat = x.repeat;
    return layout;
  }

  bool has_offset_list() const { return offsets != nullptr; }
  /// The length of that list, once checked.
  Index listed() const { return count > 0 ? period : 0; }

  /// For a place below `period`, once checked.
  Index offset_of(Index place) const { return has_offset_list() ? offsets[place] : place * stride; }

  /// Lowers the period to the count of different places. Returns the farthest entry's offset.
  Index check(const char* name) {
    const Index entries = is_indexed ? choices : count;
    if (smaller(entries, count) < 0)
      fail({name, " is a batch with a negative count (", smaller(entries, count), ")"});
    if (stride < 0) fail({name, " is a batch with a negative stride (", stride, ")"});
    if (period < 1) fail({name, " is a batch with a period of ", period, ", which is below 1"});
    if (entries == 0 && count > 0) fail({name, " has indices, but no entries to choose from"});
    const Index places = entries / repeat;
    period = has_offset_list() || stride > 0 ? clamped(places, 1, period) : 1;
    if (period == 1) stride = 0;
    offset_bits = stride;
    Index farthest = advanced(0, period - 1, stride);
    for (Index z = 0; has_offset_list() && z < places; ++z) {
      if (offsets[z] < 0) fail({name, " has a negative offset (", offsets[z], ") for entry ", z});
      farthest = larger(farthest, offsets[z]);
      offset_bits |= offsets[z];
    }
    return farthest;
  }

  /// The most matrices that a copy of it holds.
  Index copies() const { return is_indexed ? count : period; }

  /// Of a copy of what so many entries from `first` on use, each matrix once.
  BatchLayout copied(Index entries, Index copy_stride) const {
    BatchLayout copy;
    copy.stride = copy_stride;
    copy.repeat = is_indexed ? 1 : repeat;
    copy.first = first % copy.repeat;
    copy.period = smaller(copies(), ceil_div(copy.first + entries, copy.repeat));
    return copy;
  }

  /// For the launch that makes that copy, whose entries are the copy's matrices.
  BatchOffsets args_to_copy() const {
    BatchOffsets x = args();
    if (!is_indexed) x.first /= std::exchange(x.repeat, 1);
    return x;
  }

  BatchOffsets args() const {
    const auto narrow = [](Index x) { return static_cast<cl_uint>(smaller(x, most_entries)); };
    return {stride,
            list,
            indices,
            narrow(first),
            narrow(period),
            narrow(repeat),
            static_cast<cl_int>(narrow(choices)) - 1};
  }
};

/// For a count of 1 to 2^31.
inline Divider divider_of(Index count) {
  cl_uint shift = 0;
  while (Index{1} << shift < count) ++shift;
  const Index excess = (Index{1} << shift) - count;
  return {static_cast<cl_uint>(count), static_cast<cl_uint>((excess << 32) / count + 1), shift};
}

/// The most rows in a plane, and the most planes, that the kernels can count.
inline constexpr Index most_in_planes = Index{1} << 30;

/// Gaps in a matrix: after every `height` lines, or for images every `height` elements of a line.
struct Planes {
  Index height = 0;  // 0 if there are none
  Index last = 0;    // the last plane's number
  Index gap = 0;     // in elements
  bool of_lines = true;
  Index depth = 1;  // these two are as the user gave them
  Index pad = 0;

  explicit operator bool() const { return height > 0; }

  Index crossed_before(Index index) const { return height > 0 ? smaller(index / height, last) : 0; }

  /// For a kernel that starts at that index, and at an offset which has the earlier gaps.
  PlaneGaps args(Index index) const {
    const Index crossed = crossed_before(index);
    if (crossed == last) return {0, divider_of(1), 0, 0, 0};
    return {gap, divider_of(height), static_cast<cl_uint>(index - crossed * height),
            static_cast<cl_uint>(smaller(last - crossed, most_in_planes)), 0};
  }
};

/// Whether a form is the patches of images.
constexpr bool is_gathered(Form x) { return x == Form::nchw_patches || x == Form::nhwc_patches; }

struct Operand : Geometry {
  cl_mem buffer = nullptr;
  Format format{};
  BufferInfo memory{};  // filled in by `check_operand`
  Triangle triangle{};
  /// For a matrix that a `Sequence` has reserved, the bytes from its start to the end of scratch.
  Index reserved_at = 0;

  // Only GEMM takes these.
  Form form = Form::stored;
  BatchLayout batch{};
  Planes planes{};
  PackedLayout layout{};
  Index first_row = 0;  // within the operand that the call was given
  Index first_col = 0;
  Index base_bytes = 0;  // of a quantized operand, before the block that its offset counts from

  bool is_reserved() const { return reserved_at > 0; }
  bool has_strides() const { return form == Form::stored || form == Form::in_planes; }

  /// The first element's place in the buffer. For patches it is that of the images.
  CLGEMM_DETAIL_OUTLINED Index start() const {
    if (form != Form::packed) return offset + planes.crossed_before(first_in_planes()) * planes.gap;
    const Index extent = row_extent(layout);
    return offset + (row_major ? first_row : first_col) / extent * ld +
           (row_major ? first_col : first_row) * extent;
  }

  Index first_in_planes() const { return planes.of_lines == row_major ? first_row : first_col; }
  CLGEMM_DETAIL_OUTLINED PlaneGaps plane_gaps() const { return planes.args(first_in_planes()); }

  /// A single line's ld is never used, and could overflow arithmetic or spoil the alignment. But
  /// one line of a triangle needs it to reach the other triangle.
  CLGEMM_DETAIL_OUTLINED void forget_unused_ld() {
    const bool is_one_line = lines() == 1 && (!triangle || line_length() == 1);
    if (has_strides() && (empty() || is_one_line)) ld = empty() ? 0 : round_up(line_length(), 16);
  }

  CLGEMM_DETAIL_OUTLINED Operand transposed() const {
    Operand x = *this;
    static_cast<Geometry&>(x) = Geometry::transposed();
    x.triangle = triangle.transposed();
    x.first_row = first_col;
    x.first_col = first_row;
    return x;
  }

  CLGEMM_DETAIL_OUTLINED Operand block(Index row, Index col, Index height, Index width) const {
    Operand x = *this;
    static_cast<Geometry&>(x) = Geometry::block(row, col, height, width);
    if (!has_strides()) x.offset = offset;
    x.triangle = triangle.from(row, col);
    x.first_row += row;
    x.first_col += col;
    return x;
  }

  /// In bytes and at most 16, of the start of every line of every entry. It holds both in the
  /// host's memory and in a device's copy of that.
  int alignment() const {
    // Lines that run backwards, as a vector's elements may, do not suit TMA.
    const Index elements = ld < 0 ? 1 : (offset | ld | batch.offset_bits | planes.gap) % 16;
    const Index bits = memory.address | elements * format.bytes() | 16;
    return static_cast<int>(bits & -bits);
  }

  CLGEMM_DETAIL_RARE std::string description() const {
    if (form == Form::packed)
      return text({rows, " x ", cols, ", packed with ", description_of(layout)});
    std::string words = Geometry::description();
    if (form == Form::in_planes)
      words +=
          text({", in ", planes.depth, " planes of height ", planes.height, ", pad ", planes.pad});
    if (batch.is_batch) words += text({", ", batch.count, " entries"});
    if (batch.stride > 0) words += text({", stride ", batch.stride});
    return words;
  }
};

template <class T>
Operand operand_of(const Matrix<T>& matrix) {
  return {MatrixAccess::geometry(matrix), matrix.buffer()(), format_of<T>(), {}};
}

template <class T, Structure Shaped>
Operand operand_of(const Structured<T, Scheme::dense, Shaped>& matrix) {
  const Pattern pattern = PatternAccess::pattern(matrix);
  return {pattern, matrix.buffer()(), format_of<T>(), {}, Triangle::of(pattern)};
}

template <class T>
Operand operand_of(const InPlanes<T>& x) {
  Operand operand = operand_of(x.matrix());
  operand.form = Form::in_planes;
  operand.planes = {x.height(), 0, 0, true, x.depth(), x.pad()};
  return operand;
}

/// Its lines are its values of p, and its ld is their pitch.
template <class T>
Operand operand_of(const Packed<T>& x) {
  const Role role = PackedAccess::role(x);
  Operand operand{{x.rows(), x.cols(), 0, 0, role == Role::a}, x.buffer()(), format_of<T>()};
  operand.form = Form::packed;
  operand.layout = x.layout();
  return operand;
}

inline Operand operand_of(const Quantized& x) {
  Operand operand{QuantizedAccess::geometry(x), x.buffer()(), format_of(x.format())};
  operand.base_bytes = QuantizedAccess::base_bytes(x);
  return operand;
}

/// The view that describes one entry.
template <class View>
const View& entry_of(const View& x) {
  return x;
}
template <class View>
const View& entry_of(const Batch<View>& x) {
  return BatchAccess::view(x);
}
template <class View>
const View& entry_of(const Indexed<View>& x) {
  return entry_of(x.choices());
}

template <class View>
using EntryOf = std::decay_t<decltype(entry_of(std::declval<const View&>()))>;

template <class View>
BatchLayout layout_of(const View& /*one*/) {
  return {};
}
template <class View>
BatchLayout layout_of(const Batch<View>& x) {
  return BatchLayout::of(BatchAccess::spacing(x));
}
template <class View>
BatchLayout layout_of(const Indexed<View>& x) {
  BatchLayout layout = layout_of(x.choices());
  layout.is_indexed = true;
  layout.choices = std::exchange(layout.count, x.count());
  return layout;
}

template <template <class> class Many, class View,
          std::enable_if_t<is_one_of<Many<View>, Batch<View>, Indexed<View>>, int> = 0>
Operand operand_of(const Many<View>& x) {
  Operand operand = operand_of(entry_of(x));
  operand.batch = layout_of(x);
  return operand;
}

/// Every entry is the whole matrix, of which it stores only its own rows.
template <class T>
Operand operand_of(const Ragged<T>& x) {
  Operand operand = operand_of(x.matrix());
  operand.batch = {true, x.count()};
  return operand;
}

/// What `source()` is planned for at level 3: large, aligned, column-major, and without a buffer.
template <class View, class Kind = KindOf<View>>
Operand large_operand() {
  constexpr Index size = 4096;
  const Pattern pattern{{size, size, size}, Scheme::dense, 0, 0, Kind::structure};
  return {pattern,
          nullptr,
          format_of<typename Kind::Element>(),
          {},
          Kind::structure == Structure::general ? Triangle{} : Triangle::of(pattern)};
}

struct VectorOperand {
  cl_mem buffer = nullptr;
  Format format{};
  Index size = 0;
  Index increment = 1;
  Index offset = 0;
  bool conjugated = false;
  BufferInfo memory{};  // filled in by `check_vector`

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

/// A view's indices or ends, if it has any.
template <class View>
std::optional<VectorOperand> list_of(const View& /*x*/) {
  return std::nullopt;
}
template <class View>
std::optional<VectorOperand> list_of(const Indexed<View>& x) {
  return operand_of(x.indices());
}
template <class T>
std::optional<VectorOperand> list_of(const Ragged<T>& x) {
  return operand_of(x.ends());
}

struct ImagesOperand : ImageShape {
  cl_mem buffer = nullptr;
  Format format{};
  BufferInfo memory{};  // filled in by `check_images`
};

template <class T>
ImagesOperand operand_of(const Images<T>& images) {
  return {ImagesAccess::shape(images), images.buffer()(), format_of<T>()};
}

/// A parameter that takes a batch, or one view for all entries. It lasts no longer than the call.
template <class View>
struct OneOrBatch {
  OneOrBatch(const View& one) : view(one) {}
  OneOrBatch(const Batch<View>& many) : view(entry_of(many)), layout(layout_of(many)) {}

  const View& view;
  BatchLayout layout{};
};

template <class View>
Operand operand_of(const OneOrBatch<View>& x) {
  Operand operand = operand_of(x.view);
  operand.batch = x.layout;
  return operand;
}

/// A matrix of any storage and structure, for level 2.
struct StructuredOperand : Pattern {
  cl_mem buffer = nullptr;
  Format format{};
  BufferInfo memory{};  // filled in by `check_matrix`

  bool is_rectangle() const { return scheme == Scheme::dense && structure == Structure::general; }

  bool is_symmetric() const {
    return structure == Structure::symmetric || structure == Structure::hermitian;
  }

  /// Kernels see columns of adjacent elements, which for a row-major matrix are its transpose's.
  Pattern by_columns() const { return row_major ? transposed() : Pattern(*this); }

  /// The stored elements. A unit diagonal is not among them.
  CLGEMM_DETAIL_OUTLINED Accessor stored(bool with_diagonal = true) const {
    const Pattern p = by_columns();
    Accessor a{offset, p.cols > 1 ? ld : 0, 0,         conjugated ? -1 : 1, 0, p.rows, 0,
               p.cols, p.rows - 1,          p.cols - 1};
    if (scheme == Scheme::band) {
      a.origin += p.above;
      a.pitch = p.cols > 1 ? ld - 1 : 0;
      a.below = smaller(a.below, p.below);
      a.above = smaller(a.above, p.above);
    } else if (scheme == Scheme::packed) {
      a.pitch = p.uplo == Uplo::lower ? p.rows : 0;
      a.curve = p.uplo == Uplo::lower ? -1 : 1;
    }
    if (structure != Structure::general) {
      (p.uplo == Uplo::lower ? a.above : a.below) = with_diagonal && diag != Diag::unit ? 0 : -1;
    }
    return a;
  }

  /// Whether every column starts at a multiple of that many bytes. A band's vectors would seldom
  /// fit.
  bool aligned_to(Index bytes) const {
    return scheme == Scheme::dense && memory.address % bytes == 0 &&
           offset * format.bytes() % bytes == 0 && stored().pitch * format.bytes() % bytes == 0;
  }

  /// Up to the last stored element, a unit diagonal included; `largest_index` if that overflows.
  Index elements_needed() const {
    const Pattern p = by_columns();
    if (scheme == Scheme::packed) {
      return advanced(offset, p.rows / 2 + p.rows % 2, p.rows % 2 == 0 ? p.rows + 1 : p.rows);
    }
    if (scheme == Scheme::dense) return advanced(advanced(offset, p.cols - 1, ld), p.rows, 1);
    const Index last_col = smaller(p.cols - 1, advanced(p.rows - 1, p.above, 1));
    const Index end_row = smaller(p.rows, advanced(last_col + 1, p.below, 1));
    return advanced(advanced(offset, last_col, ld), advanced(end_row, p.above, 1) - last_col, 1);
  }

  std::string description() const {
    if (scheme == Scheme::dense) return Geometry::description();
    if (scheme == Scheme::packed) return text({"packed, order ", rows, ", offset ", offset});
    return text({Geometry::description(), ", diagonals ", below, " below and ", above, " above"});
  }
};

template <class View, class Element = typename KindOf<View>::Element>
StructuredOperand structured_operand_of(const View& matrix) {
  return {PatternAccess::pattern(matrix), matrix.buffer()(), format_of<Element>()};
}

/// A tight column-major matrix of that kind, without a buffer. A band is as wide as it can be.
template <class View, class Kind = KindOf<View>>
StructuredOperand made_up(Index order) {
  const Index ld = Kind::scheme == Scheme::band ? band_ld(order, order) : order;
  return {{{order, order, ld}, Kind::scheme, order, order, Kind::structure},
          nullptr,
          format_of<typename Kind::Element>()};
}

}  // namespace clgemm::detail
