#pragma once

// Turns a problem that has been checked into a smaller one with the same types and layouts.
//
// A program depends on an operand's ld, offset and strides only through their alignment. So those
// become zero, which keeps a dry run within the buffer, and the buffer's address alone tells the
// alignment. The sizes come first, in the order m, n.

#include <cstddef>
#include <initializer_list>

#include "../problems.hpp"
#include "sample.hpp"

namespace clgemm::detail {

/// An address that is aligned to just one, two, four or eight elements, or else to any vector.
inline Index any_address(const Format& format, Sample& sample) {
  if (format.is_quantized()) return sample.either() ? 0 : 2;
  Index alignments = 1;
  while (format.bytes() << alignments < 16) ++alignments;
  const Index which = sample.up_to(alignments);
  return which == alignments ? 0 : Index{format.bytes()} << which;
}

inline AnyScalar zero_or_one(Sample& sample) { return sample.either() ? 1 : 0; }

inline Index any_count(const Operand& x, Sample& sample) {
  return x.batch.is_batch ? sample.up_to(x.batch.count) : 1;
}

inline void resize(BatchLayout& x, Index count, Sample& sample) {
  if (!x.is_batch) return;
  x.count = count;
  x.period = clamped(count, 1, x.period);
  x.stride = x.offset_bits = 0;
  if (x.has_offset_list()) x.offsets = sample.zeros(count);
}

inline void resize(Operand& x, Index rows, Index cols, Index count, Sample& sample) {
  x.rows = rows;
  x.cols = cols;
  if (x.form == Form::packed) {
    x.ld = pitch_of(x.layout, x.line_length());
    if (x.batch.is_batch) x.memory.address = any_address(x.format, sample);
    resize(x.batch, count, sample);
    return;
  }
  x.offset = x.ld = x.planes.gap = x.base_bytes = 0;
  x.memory.address = any_address(x.format, sample);
  resize(x.batch, count, sample);
  if (x.form == Form::in_planes && !sample.either()) {  // as when the rows fit in one plane
    x.form = Form::stored;
    x.planes = {};
  }
}

inline void realign(ImagesOperand& x, Sample& sample) {
  x.offset = x.other_channels = 0;
  x.memory.address = any_address(x.format, sample);
}

// ---- Level 1 ----

/// Those that are not used stay empty.
inline void resize(std::initializer_list<VectorOperand*> vectors, Sample& sample) {
  const Index size = sample.up_to((*vectors.begin())->size);
  const Index address = any_address((*vectors.begin())->format, sample);
  for (VectorOperand* x : vectors) {
    x->size = smaller(x->size, size);
    x->increment = x->increment != 0 ? 1 : 0;
    x->offset = 0;
    x->memory.address = address;
  }
}

inline void shrink(MapProblem& p, Sample& sample) {
  auto& [x, y, z] = p.vectors;
  resize({&x, &y, &z}, sample);
  p.idle = false;
}

inline void shrink(ReduceProblem& p, Sample& sample) { resize({&p.x, &p.y}, sample); }

// ---- Level 2 ----

inline void shrink(StructuredOperand& a, Sample& sample) {
  a.rows = sample.up_to(a.rows);
  a.cols = a.structure == Structure::general ? sample.up_to(a.cols) : a.rows;
  if (a.scheme == Scheme::band) {
    a.below = sample.up_to(a.below);
    a.above = sample.up_to(a.above);
  } else if (a.scheme == Scheme::dense) {
    a.offset = a.ld = 0;
    a.memory.address = any_address(a.format, sample);
  }
}

inline void shrink(GemvProblem& p, Sample& sample) {
  shrink(p.a, sample);
  p.x.size = p.a.cols;
  p.y.size = p.a.rows;
  if (p.in_place()) return;
  p.alpha = zero_or_one(sample) * (p.a.cols > 0 ? 1. : 0.);
  p.beta = 0;
}

inline void shrink(GerProblem& p, Sample& sample) {
  shrink(p.a, sample);
  p.x.size = p.a.rows;
  p.y.size = p.a.cols;
  p.alpha = 1;
}

template <class Problem>
void shrink(Batched<Problem>& p, Sample& sample) {
  shrink(p.entry, sample);
  VectorBatch& batch = p.entry.batch;
  batch.count = sample.up_to(batch.count);
  batch.offset_bits = 0;
  for (BatchLayout& x : p.layouts) resize(x, batch.count, sample);
}

// ---- Level 3 ----

/// A number of rows for x, up to its own, that cuts no block.
inline Index whole_rows(const Operand& x, Index rows) {
  return x.row_major ? rows : round_up(rows, x.format.row().block_elements);
}

/// An operand that stores a triangle stays square.
inline void shrink(GemmProblem& p, Sample& sample) {
  const Index m = whole_rows(p.a, sample.up_to(p.m()));
  const Index n = p.c.triangle ? m : whole_rows(p.b.transposed(), sample.up_to(p.n()));
  const Index k = p.a.triangle ? m
                  : p.b.triangle
                      ? n
                      : whole_rows(p.b, whole_rows(p.a.transposed(), sample.up_to(p.k())));
  const Index count = any_count(p.c, sample);
  resize(p.a, m, k, count, sample);
  resize(p.b, k, n, count, sample);
  resize(p.c, m, n, count, sample);
  p.alpha = p.a.triangle || p.b.triangle ? zero_or_one(sample) : 1;  // elsewhere k can be 0
  p.beta = 0;
}

inline void resize(EpilogueSteps& steps, Index rows, Index cols) {
  for (std::size_t slot = 0; slot < steps.vectors.size(); ++slot) {
    if (auto& x = steps.vectors[slot]) x->size = slot % 2 == 0 ? rows : cols;
  }
}

inline void shrink(GeneralGemmProblem& p, Sample& sample) {
  GemmProblem& product = p.product;
  shrink(product, sample);
  resize(p.epilogue, product.m(), product.n());
  if (auto& x = p.epilogue.addend) resize(*x, product.m(), product.n(), product.count(), sample);
  for (auto& list : p.lists) {
    if (list) list->size = product.count();
  }
}

/// A vector's increment decides the layout of its column.
inline void shrink(GeneralGemvProblem& p, Sample& sample) {
  shrink(static_cast<GeneralGemmProblem&>(p), sample);
  for (Operand* x : {&p.product.b, &p.product.c}) x->row_major = !sample.either();
}

/// What is left after the whole diagonal blocks is a size of the products too.
inline void shrink(TrsmProblem& p, Sample& sample) {
  constexpr Index largest_block = 256;
  const bool is_left = static_cast<bool>(p.a.triangle);
  const Index most = is_left ? p.m() : p.n();
  shrink(static_cast<GemmProblem&>(p), sample);
  Operand& a = is_left ? p.a : p.b;
  a.rows = a.cols = smaller(a.rows + sample.up_to(smaller(most, largest_block)), most);
  (is_left ? p.c.rows : p.c.cols) = a.rows;
  (is_left ? p.b : p.a) = p.c;
}

inline void shrink(SyrkProblem& p, Sample& sample) {
  GemmProblem& x = p.given;
  const bool is_update = p.kind != SyrkProblem::Kind::gemmt;
  if (is_update) x.b = x.b.transposed();
  shrink(x, sample);
  if (is_update) x.b = p.kind == SyrkProblem::Kind::rank_k ? x.a : x.b.transposed();
}

inline void shrink(CopyProblem& p, Sample& sample) {
  p.a.rows = p.b.rows = sample.up_to(p.b.rows);
  p.a.cols = p.b.cols = sample.up_to(p.b.cols);
  if (p.scales != Scales::nothing) p.x.size = p.scales == Scales::rows ? p.b.rows : p.b.cols;
}

inline void shrink(DequantizeProblem& p, Sample& sample) {
  const Index rows = whole_rows(p.a, sample.up_to(p.a.rows));
  const Index cols = whole_rows(p.a.transposed(), sample.up_to(p.a.cols));
  for (Operand* x : {&p.a, &p.b}) resize(*x, rows, cols, 1, sample);
}

// ---- Convolution ----

/// Squares have programs of their own, and two sides would seldom be equal by chance.
inline HeightWidth any_size(HeightWidth most, Sample& sample) {
  const HeightWidth size{sample.up_to(most.height), sample.up_to(most.width)};
  return sample.either() ? size : HeightWidth{size.height, smaller(size.height, most.width)};
}

/// The filter still fits the padded images. Returns the places that it takes.
inline HeightWidth shrink(ImagesOperand& x, HeightWidth filter, const Sliding& sliding,
                          Sample& sample) {
  x.count = sample.up_to(x.count);
  x.channels = sample.up_to(x.channels);
  const HeightWidth size = any_size(x.size(), sample);
  const auto along = [&](Index HeightWidth::*axis) {
    const Index reach = sliding.dilation.*axis * (filter.*axis - 1) + 1;
    return larger(size.*axis, reach - 2 * sliding.padding.*axis - sliding.extra_padding.*axis);
  };
  x.height = along(&HeightWidth::height);
  x.width = along(&HeightWidth::width);
  return sliding.output_size(x.size(), filter);
}

/// It keeps its groups, but a pointwise layer may lose its padding. Filters that were reordered as
/// they were packed keep whole vectors.
inline void shrink(ConvolutionProblem& p, Sample& sample) {
  auto& [gemm, input, filters, sliding, output, packing] = p;
  const HeightWidth filter = any_size(filters.size(), sample);
  filters.height = larger(filter.height, 1);
  filters.width = larger(filter.width, 1);
  if (!sample.either() && filters.pixels() == 1) sliding.padding = sliding.extra_padding = 0;
  input.channels = filters.channels;
  const HeightWidth places = shrink(input, filters.size(), sliding, sample);
  output.count = input.count;
  output.channels = filters.count = sample.up_to(filters.count / sliding.groups) * sliding.groups;
  output.height = smaller(output.height, places.height);  // a smaller filter takes more places
  output.width = smaller(output.width, places.width);
  filters.channels =
      round_up(input.channels,
               packing && packing->is_reordered ? reordered_bytes / input.format.bytes() : 1);
  input.channels = filters.channels * sliding.groups;
  for (ImagesOperand* x : {&input, &filters, &output}) realign(*x, sample);

  gemm.product.alpha = 1;
  gemm.product.beta = 0;
  resize(gemm.epilogue, output.channels, advanced(0, output.count, output.pixels()));
  if (auto& x = gemm.epilogue.addend_images) static_cast<ImageShape&>(*x) = output;
}

inline void shrink(Im2colProblem& p, Sample& sample) {
  const HeightWidth places = shrink(p.images, p.filter, p.sliding, sample);
  p.patches.rows = p.images.channels * p.filter.height * p.filter.width;
  p.patches.cols = p.images.count * places.height * places.width;
}

}  // namespace clgemm::detail
