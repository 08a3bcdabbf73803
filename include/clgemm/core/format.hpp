#pragma once

#include <array>
#include <cstddef>

#include "index.hpp"
#include "source.hpp"

namespace clgemm::detail {

/// How real numbers are stored. int64 only holds the answer of a search. From q4_0 to mxfp4 they
/// are GGUF's blocks.
CLGEMM_DETAIL_SHARED_ENUM(Storage, int, "STORAGE_", binary32, binary64, binary16, brain16, int8,
                          int32, int64, q4_0, q5_0, q8_0, q4_k, q5_k, q6_k, mxfp4, uint8);

/// All that is known of a format. Its elements come in blocks along a line of the matrix.
struct FormatRow {
  const char* name;
  Storage storage;
  int parts;  // the real numbers in an element
  int block_elements;
  int block_bytes;
  bool is_integer;
  Storage accumulator;  // in which its products are summed, with as many parts
  const char* type;     // in OpenCL C, of what its memory is read in
  const char* loader;   // in kernels/formats/loaders.hpp; those of blocks are in quantized.hpp
};

// int32 is unsigned in kernels, so that it wraps where an int's overflow is undefined.
// clang-format off
inline constexpr FormatRow format_rows[] = {  // NOLINT(modernize-avoid-c-arrays)
  // name            storage         parts  block  integer  accumulator      type      loader
  {"float",          Storage::binary32, 1,  1, 4,  false, Storage::binary32, "float",  "NATIVE"},
  {"double",         Storage::binary64, 1,  1, 8,  false, Storage::binary64, "double", "NATIVE"},
  {"complex-float",  Storage::binary32, 2,  1, 8,  false, Storage::binary32, "float",  "NATIVE"},
  {"complex-double", Storage::binary64, 2,  1, 16, false, Storage::binary64, "double", "NATIVE"},
  {"half",           Storage::binary16, 1,  1, 2,  false, Storage::binary32, "ushort", "HALF"},
  {"bfloat16",       Storage::brain16,  1,  1, 2,  false, Storage::binary32, "ushort", "BFLOAT16"},
  {"int8",           Storage::int8,     1,  1, 1,  true,  Storage::int32,    "char",   "NATIVE"},
  {"uint8",          Storage::uint8,    1,  1, 1,  true,  Storage::int32,    "uchar",  "NATIVE"},
  {"int32",          Storage::int32,    1,  1, 4,  true,  Storage::int32,    "uint",   "NATIVE"},
  {"int64",          Storage::int64,    1,  1, 8,  true,  Storage::int64,    "long",   "NATIVE"},
  {"q4_0",           Storage::q4_0,     1,  32,  18, false, Storage::binary32, "uchar", ""},
  {"q5_0",           Storage::q5_0,     1,  32,  22, false, Storage::binary32, "uchar", ""},
  {"q8_0",           Storage::q8_0,     1,  32,  34, false, Storage::binary32, "uchar", ""},
  {"q4_k",           Storage::q4_k,     1, 256, 144, false, Storage::binary32, "uchar", ""},
  {"q5_k",           Storage::q5_k,     1, 256, 176, false, Storage::binary32, "uchar", ""},
  {"q6_k",           Storage::q6_k,     1, 256, 210, false, Storage::binary32, "uchar", ""},
  {"mxfp4",          Storage::mxfp4,    1,  32,  17, false, Storage::binary32, "uchar", ""},
};
// clang-format on

constexpr std::size_t format_slot(Storage storage, int parts) {
  return 2 * static_cast<std::size_t>(storage) + (parts == 2 ? 1 : 0);
}

/// The rows again, where a format finds its own without a search.
inline constexpr auto rows_by_slot = [] {
  std::array<FormatRow, 2 * std::size(format_rows)> slots{};
  for (const FormatRow& row : format_rows) slots[format_slot(row.storage, row.parts)] = row;
  return slots;
}();

/// An element type as a value, for the layers that are not templates. It names a row, and has
/// neither pointers nor padding, so it may be compared as bytes.
struct Format {
  Storage storage;
  int parts;

  constexpr const FormatRow& row() const { return rows_by_slot[format_slot(storage, parts)]; }
  constexpr const char* name() const { return row().name; }

  constexpr bool is_double() const { return storage == Storage::binary64; }
  constexpr bool is_integer() const { return row().is_integer; }
  constexpr bool is_16_bit() const { return row().block_bytes == 2 * row().block_elements; }
  constexpr bool is_quantized() const { return row().block_elements > 1; }
  /// Whether it has fewer bits than its accumulator.
  constexpr bool is_narrow() const { return row().accumulator != storage; }

  /// Of one block, which is one element unless the format is quantized.
  constexpr int bytes() const { return row().block_bytes; }
  /// Of the whole blocks that hold so many elements; `largest_index` if that overflows.
  constexpr Index bytes_for(Index count) const {
    return advanced(0, ceil_div(count, row().block_elements), row().block_bytes);
  }

  constexpr Format accumulator() const { return {row().accumulator, parts}; }
  constexpr int accumulator_bytes() const { return accumulator().bytes(); }

  friend constexpr bool operator==(Format x, Format y) {
    return x.storage == y.storage && x.parts == y.parts;
  }
  friend constexpr bool operator!=(Format x, Format y) { return !(x == y); }
};

}  // namespace clgemm::detail
