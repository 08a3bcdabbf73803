#pragma once

#include "../../runtime/argument.hpp"
#include "problem.hpp"

namespace clgemm::detail {

/// The kernels' struct of the same name.
struct Sizes {
  cl_long a_offset, lda, b_offset, ldb, c_offset, row_stride, col_stride, maps_offset;
  cl_int m, n, k, slice_depth, a_sign, b_sign, tiles;
  Triangle triangle;
};

/// A packed operand is given as it lies in the scratch.
inline Sizes sizes_of(const GemmProblem& pass, Index slice_depth, Index tiles = 0,
                      Index maps_offset = 0) {
  const Operand& a = pass.a;
  const Operand& b = pass.b;
  const Operand& c = pass.c;
  const auto narrow = [](Index size) { return static_cast<cl_int>(size); };
  // clang-format off
  return {a.offset, a.ld, b.offset, b.ld, c.offset, c.row_stride(), c.col_stride(), maps_offset,
          narrow(pass.m()), narrow(pass.n()), narrow(pass.k()), narrow(slice_depth),
          a.conjugated ? -1 : 1, b.conjugated ? -1 : 1, narrow(tiles), pass.triangle()};
  // clang-format on
}

/// What every main loop's kernel takes first.
inline Arguments main_arguments(const GemmProblem& pass, const Sizes& sizes) {
  return {pass.a.buffer,
          pass.b.buffer,
          pass.c.buffer,
          Argument::of_struct(sizes),
          {pass.alpha, pass.c.format},
          {pass.beta, pass.c.format}};
}

}  // namespace clgemm::detail
