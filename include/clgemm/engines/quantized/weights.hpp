#pragma once

// What all work on quantized weights shares: their checks, and the defines of their loader.

#include "../checks.hpp"
#include "../vectors.hpp"

namespace clgemm::detail {

/// The kernels count a line's weights and bytes in 32 bits.
inline constexpr Index longest_quantized_side = Index{1} << 30;

/// As `check_general` does for other operands, to which it leaves those.
inline BatchRanges check_weights(const char* name, Operand& x, const Handle& handle) {
  if (!x.format.is_quantized()) return check_general(name, x, handle, Access::read);
  const Format& format = x.format;
  const Index block = format.row().block_elements;
  const auto refuse_if = [&](bool wrong, Pieces fault) {
    if (!wrong) return;
    fail({name, " ", text(fault), " (", x.rows, " x ", x.cols, " in ", format.name(), ", offset ",
          x.base_bytes, " bytes)"});
  };
  refuse_if(x.rows < 0 || x.cols < 0, {"has a negative size"});
  refuse_if(x.base_bytes < 0, {"has a negative offset"});
  refuse_if(larger(x.rows, x.cols) > longest_quantized_side, {"has a side of more than 2^30"});
  refuse_if(!divides(block, x.line_length() | x.ld),
            {"has rows of ", x.ld, " weights, which are not whole blocks of ", block});
  refuse_if(divides(2, format.bytes()) && !divides(2, x.base_bytes),
            {"needs an even offset, as its blocks hold halves"});
  const Index farthest = x.batch.check(name);
  refuse_if(!divides(block, x.batch.offset_bits),
            {"is a batch whose strides or offsets are not whole blocks of ", block, " weights"});

  BatchRanges all{name, {}, x.batch, format.bytes(), block};
  if (x.empty() || x.batch.count == 0) return all;
  x.memory = check_buffer(name, x.buffer, handle.context(), Access::read);
  const Index weights =
      advanced(advanced(advanced(x.offset, x.lines() - 1, x.ld), x.line_length(), 1), farthest, 1);
  const Index needed = advanced(x.base_bytes, format.bytes_for(weights), 1);
  refuse_if(needed > x.memory.bytes,
            {"needs ", needed, " bytes but its buffer holds ", x.memory.bytes});
  refuse_if(divides(2, format.bytes()) && !divides(2, x.memory.address),
            {"lies at an odd address of the host's memory"});

  all.ranges = {{x.memory.space, x.memory.address + x.base_bytes + format.bytes_for(x.offset),
                 format.bytes_for(x.line_length()), format.bytes_for(x.ld), x.lines()}};
  check_apart({"scratch", {range_of(handle.scratch_memory())}}, all);
  return all;
}

/// Whether every line of every entry starts at a multiple of that many bytes.
inline bool lines_are_aligned(const Operand& x, Index bytes) {
  const auto in_bytes = [&](Index elements) {
    return elements / x.format.row().block_elements % bytes * x.format.bytes();
  };
  return divides(bytes, (x.memory.address + x.base_bytes + in_bytes(x.offset)) | in_bytes(x.ld) |
                            in_bytes(x.batch.offset_bits));
}

/// Whether that also holds for every so many weights along a line.
inline bool chunks_are_aligned(const Operand& x, Index weights) {
  return divides(16, x.format.bytes_for(weights)) && lines_are_aligned(x, 16);
}

/// A work-item takes `width` weights of each half of a group, and as many elements of the other
/// matrix, in which they are adjacent if it is row-major.
inline Recipe& define_loader(Recipe& recipe, const DeviceInfo& device, const Operand& weights,
                             const Operand& other, Index width, const Format& input,
                             const Format& output) {
  const FormatRow& row = weights.format.row();
  const bool is_aligned =
      other.row_major && lines_are_aligned(other, other.format.bytes_for(width));
  return VectorLoads{width, 1, is_aligned}
      .define(recipe, device, input, output)
      .define("vector_width", width)
      .define("weights", row.storage)
      .define("block_weights", row.block_elements)
      .define("block_bytes", row.block_bytes)
      .define("aligned_blocks", !device.is_cpu && chunks_are_aligned(weights, row.block_elements));
}

}  // namespace clgemm::detail
