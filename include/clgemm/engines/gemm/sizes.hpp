#pragma once

#include "../../core/outlined.hpp"
#include "../../kernels/gemm/args.hpp"
#include "../../runtime/argument.hpp"
#include "problem.hpp"

namespace clgemm::detail {

/// Of a p x k operand. One that the call has packed is given as it lies in the scratch.
CLGEMM_DETAIL_OUTLINED inline InputArgs input_args(const Operand& x) {
  return {x.start(), x.ld, x.members.places(), x.plane_places()};
}

CLGEMM_DETAIL_OUTLINED inline OutputArgs output_args(const Operand& x) {
  return {x.start(), x.row_stride(), x.col_stride(), x.members.places(), x.plane_places()};
}

CLGEMM_DETAIL_OUTLINED inline GemmArgs sizes_of(const GemmProblem& pass, Index slice_depth,
                                                Index tiles = 0, Index maps_offset = 0) {
  const auto narrow = [](Index size) { return static_cast<cl_int>(size); };
  // clang-format off
  return {input_args(pass.a), input_args(pass.b.transposed()), output_args(pass.c),
          maps_offset, -1, -1, {}, {},
          narrow(pass.m()), narrow(pass.n()), narrow(pass.k()), narrow(slice_depth),
          pass.a.conjugated ? -1 : 1, pass.b.conjugated ? -1 : 1,
          narrow(tiles), narrow(pass.count()), narrow(pass.extras.stair), pass.triangle()};
  // clang-format on
}

/// Adds the kernels' RESULT_PARAMETERS, and completes the sizes.
CLGEMM_DETAIL_OUTLINED inline Arguments with_result(Arguments arguments, const GemmProblem& pass,
                                                    GemmArgs& sizes) {
  arguments.add() = pass.c.buffer;
  arguments.add() = Argument::of_struct(sizes);
  arguments.add() = {pass.alpha, pass.format()};
  arguments.add() = {pass.beta, pass.format()};
  if (pass.extras.call != nullptr) pass.extras.call->supply(sizes, arguments, pass);
  return arguments;
}

/// What every main loop's kernel takes first.
inline Arguments main_arguments(const GemmProblem& pass, GemmArgs& sizes) {
  return with_result({pass.a.buffer, pass.b.buffer}, pass, sizes);
}

}  // namespace clgemm::detail
