#pragma once

// The structs of kernels/gemm_sizes.hpp.

#include "../../core/outlined.hpp"
#include "../../runtime/argument.hpp"
#include "problem.hpp"

namespace clgemm::detail {

struct FactorPlaces {
  cl_long offset, ld;
  MemberPlaces members;
  PlanePlaces planes;

  /// Of a p x k operand. One that the call has packed is given as it lies in the scratch.
  CLGEMM_DETAIL_OUTLINED static FactorPlaces of(const Operand& x) {
    return {x.start(), x.ld, x.members.places(), x.plane_places()};
  }
};

struct TargetPlaces {
  cl_long offset, row_stride, col_stride;
  MemberPlaces members;
  PlanePlaces planes;

  CLGEMM_DETAIL_OUTLINED static TargetPlaces of(const Operand& x) {
    return {x.start(), x.row_stride(), x.col_stride(), x.members.places(), x.plane_places()};
  }
};

struct WindowPlaces {
  Divider pixels, row_pixels, minor, row_taps;
  cl_int stride_y, stride_x, start_y, start_x, step_y, step_x;
  cl_uint height, width, image_elements, pixel_stride, channel_stride;
  cl_uint first_pixel, first_tap, last_element;
};

struct StepPlaces {
  struct Line {
    cl_long first, step;
  };

  TargetPlaces addend;
  Line row_scale, col_scale, row_bias, col_bias;
  cl_long first_row, first_col;
  cl_ulong low, high;
};

struct Sizes {
  FactorPlaces a, b;
  TargetPlaces c;
  cl_long maps_offset, alpha_list, beta_list;
  StepPlaces steps;
  WindowPlaces window;
  cl_int m, n, k, slice_depth, a_sign, b_sign, tiles, count, stair;
  Triangle triangle;
};

CLGEMM_DETAIL_OUTLINED inline Sizes sizes_of(const GemmProblem& pass, Index slice_depth,
                                             Index tiles = 0, Index maps_offset = 0) {
  const auto narrow = [](Index size) { return static_cast<cl_int>(size); };
  // clang-format off
  return {FactorPlaces::of(pass.a), FactorPlaces::of(pass.b.transposed()), TargetPlaces::of(pass.c),
          maps_offset, -1, -1, {}, {},
          narrow(pass.m()), narrow(pass.n()), narrow(pass.k()), narrow(slice_depth),
          pass.a.conjugated ? -1 : 1, pass.b.conjugated ? -1 : 1,
          narrow(tiles), narrow(pass.count()), narrow(pass.extras.stair), pass.triangle()};
  // clang-format on
}

/// Adds the kernels' RESULT_PARAMETERS, and completes the sizes.
CLGEMM_DETAIL_OUTLINED inline Arguments with_result(Arguments arguments, const GemmProblem& pass,
                                                    Sizes& sizes) {
  arguments.add() = pass.c.buffer;
  arguments.add() = Argument::of_struct(sizes);
  arguments.add() = {pass.alpha, pass.format()};
  arguments.add() = {pass.beta, pass.format()};
  if (pass.extras.call != nullptr) pass.extras.call->supply(sizes, arguments, pass);
  return arguments;
}

/// What every main loop's kernel takes first.
inline Arguments main_arguments(const GemmProblem& pass, Sizes& sizes) {
  return with_result({pass.a.buffer, pass.b.buffer}, pass, sizes);
}

}  // namespace clgemm::detail
