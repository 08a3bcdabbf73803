#pragma once

// Checks each kind of operand against its buffer.

#include <cmath>

#include "../params/schema.hpp"
#include "../runtime/handle.hpp"
#include "overlap.hpp"

namespace clgemm::detail {

/// Checks that a view's buffer holds the elements up to `needed`, and that kernels can use it so.
template <class View>
void check_memory(const char* name, View& view, Index needed, cl_context context, Access access) {
  view.memory = check_buffer(name, view.buffer, context, access);
  const Index held = view.memory.bytes / view.format.bytes();
  if (needed == largest_index) {
    fail({name, " needs more elements than 64 bits can count (", view.description(), ")"});
  }
  if (needed > held) {
    fail({name, " needs ", needed, " elements (", view.description(), ") but its buffer holds ",
          held});
  }
}

inline void check_square(const char* name, const Operand& x) {
  if (x.rows != x.cols) fail({name, " must be square (", x.description(), ")"});
}

/// An empty operand needs no buffer.
CLGEMM_DETAIL_OUTLINED inline void check_operand(const char* name, Operand& operand,
                                                 cl_context context, Access access) {
  operand.check({name});
  if (operand.triangle) check_square(name, operand);
  if (operand.empty()) return;
  const Index last_line = advanced(operand.offset, operand.lines() - 1, operand.ld);
  check_memory(name, operand, advanced(last_line, operand.line_length(), 1), context, access);
}

template <class View>
void check_apart_from_scratch(const char* name, const View& operand, const Handle& handle) {
  check_apart("scratch", range_of(handle.scratch_memory()), name, operand);
}

inline void check_operand(const char* name, Operand& x, const Handle& handle, Access access) {
  check_operand(name, x, handle.context(), access);
  check_apart_from_scratch(name, x, handle);
}

/// An empty vector needs no buffer.
CLGEMM_DETAIL_OUTLINED inline void check_vector(const char* name, VectorOperand& x,
                                                const Handle& handle, Access access) {
  if (x.size < 0) fail({name, " has a negative size (", x.description(), ")"});
  if (x.offset < 0) fail({name, " has a negative offset (", x.description(), ")"});
  if (x.size == 0) return;
  if (access != Access::read && x.increment == 0) {
    fail({name, " is written, so it cannot have an increment of zero (", x.description(), ")"});
  }
  const Index last = advanced(x.offset, x.size - 1, x.spacing());
  check_memory(name, x, advanced(last, 1, 1), handle.context(), access);
  check_apart_from_scratch(name, x, handle);
}

inline void check_length(const char* name, const VectorOperand& x, const Geometry& a,
                         Index length) {
  if (x.size != length) {
    fail({name, " has ", x.size, " elements but A is ", a.rows, " x ", a.cols, ": it needs ",
          length});
  }
}

/// Empty images need no buffer.
inline void check_images(const char* name, ImagesOperand& x, const Handle& handle, Access access) {
  x.check(name);
  if (x.empty()) return;
  check_memory(name, x, advanced(x.offset, x.extent(), 1), handle.context(), access);
  check_apart_from_scratch(name, x, handle);
}

/// An empty matrix needs no buffer.
inline void check_matrix(StructuredOperand& a, const Handle& handle, Access access) {
  const auto refuse_if = [&](bool wrong, Pieces fault) {
    if (wrong) fail({"A ", text(fault), " (", a.description(), ")"});
  };
  handle.check_supports(a.format);
  if (a.scheme == Scheme::dense) a.check({"A"});
  refuse_if(a.rows < 0 || a.cols < 0, {"has a negative size"});
  refuse_if(a.offset < 0, {"has a negative offset"});
  refuse_if(a.below < 0 || a.above < 0, {"has a negative count of diagonals"});
  refuse_if(a.scheme == Scheme::band && (a.ld <= a.below || a.ld - a.below <= a.above),
            {"needs an ld of at least ", band_ld(a.below, a.above), ", its count of diagonals"});
  refuse_if(a.structure != Structure::general && a.rows != a.cols, {"must be square"});
  if (a.empty()) return;
  check_memory("A", a, a.elements_needed(), handle.context(), access);
  check_apart_from_scratch("A", a, handle);
}

inline bool is_int32(double x) { return x >= -0x1p31 && x < 0x1p31 && x == std::floor(x); }

inline void check_scalars(const Format& input, AnyScalar alpha, AnyScalar beta) {
  if (!input.is_integer() || (is_int32(alpha.real()) && is_int32(beta.real()))) return;
  fail({is_int32(alpha.real()) ? "beta" : "alpha",
        " must be from -2147483648 to 2147483647, as the sums are int32"});
}

/// Checks that an operand has as many entries as the output, unless it serves them all.
inline void check_count(const char* name, const BatchLayout& x, const char* output_name,
                        const BatchLayout& output) {
  if (output.count > most_entries)
    fail({output_name, " has ", output.count, " entries, but a batch must have fewer than 2^31"});
  if (x.is_batch && x.count != output.count)
    fail({name, " has ", x.count, " entries but ", output_name, " has ", output.count});
}

inline void check_layout(const char* name, const PackedLayout& x) {
  if (!all_within(1, 64, {x.block_p, x.panels}) || !all_within(1, 16, {x.block_k})) {
    fail({name, " is packed with ", description_of(x),
          ", but block_p and panels must be 1 to 64, and block_k 1 to 16"});
  }
}

/// Returns the elements that its buffer must hold.
inline Index check_packed(const char* name, Operand& x) {
  check_layout(name, x.layout);
  if (x.rows < 0 || x.cols < 0) fail({name, " has a negative size (", x.description(), ")"});
  x.ld = pitch_of(x.layout, x.line_length());
  return advanced(packed_elements(x.layout, x.lines(), x.line_length()), x.batch.check(name), 1);
}

inline void check_planes(const char* name, Operand& x) {
  if (!x.row_major) fail({name, " is in planes, so it must be row-major (", x.description(), ")"});
  if (smaller(x.planes.height, x.planes.depth) < 1 ||
      larger(x.planes.height, x.planes.depth) > most_in_planes)
    fail({name, " needs a height and a depth of 1 to 2^30 (", x.description(), ")"});
  if (x.planes.pad < 0) fail({name, " has a negative pad (", x.description(), ")"});
  x.planes.last = clamped((x.rows - 1) / x.planes.height, 0, x.planes.depth - 1);
  x.planes.gap = advanced(0, x.planes.pad, x.ld);
}

/// Returns the elements that its buffer must hold.
inline Index check_strided(const char* name, Operand& x) {
  x.check({name});
  if (x.form == Form::in_planes) check_planes(name, x);
  const Index farthest = x.batch.check(name);
  if (x.empty()) return 0;
  const Index last_line =
      advanced(advanced(x.offset, x.lines() - 1, x.ld), x.planes.last, x.planes.gap);
  return advanced(advanced(last_line, x.line_length(), 1), farthest, 1);
}

/// For an operand that may be a batch, in planes or packed. Returns all that it occupies.
/// An empty operand, or one of an empty batch, needs no buffer.
inline BatchRanges check_general(const char* name, Operand& x, const Handle& handle,
                                 Access access) {
  const Index needed = x.form == Form::packed ? check_packed(name, x) : check_strided(name, x);
  BatchRanges all{name, {}, x.batch, x.format.bytes()};
  if (x.empty() || x.batch.count == 0) return all;
  check_memory(name, x, needed, handle.context(), access);
  if (x.form == Form::in_planes && (x.planes.last == 0 || x.planes.pad == 0)) {
    x.form = Form::stored;
    x.planes = {};
  }

  if (x.form == Form::packed) {
    const Index bytes = x.format.bytes_for(packed_elements(x.layout, x.lines(), x.line_length()));
    all.ranges = {{x.memory.space, x.memory.address, bytes, bytes, 1}};
  }
  for (Index plane = 0; x.has_strides() && plane <= x.planes.last; ++plane) {
    const Index row = plane * x.planes.height;
    Operand rows = x.block(row, 0, plane < x.planes.last ? x.planes.height : x.rows - row, x.cols);
    rows.offset = rows.start();
    all.ranges.push_back(range_of(rows));
  }
  check_apart({"scratch", {range_of(handle.scratch_memory())}}, all);
  return all;
}

}  // namespace clgemm::detail
