#pragma once

// The checks of a convolution, and the choice of its way.

#include <memory>

#include "filters.hpp"

namespace clgemm::detail {

inline void check_order(const char* name, const ImagesOperand& x, const ImagesOperand& input) {
  if (x.channels_last != input.channels_last) {
    fail({name, " (", x.description(), ") and the input (", input.description(),
          ") must have the same order"});
  }
}

inline void check_output_shape(const char* name, const ImagesOperand& x,
                               const ConvolutionProblem& p) {
  const HeightWidth size = p.sliding.output_size(p.input.size(), p.filters.size());
  if (x.count != p.input.count || x.channels != p.filters.count || x.height != size.height ||
      x.width != size.width) {
    fail({name, " is ", x.description(), ", but must be ", p.input.count, " images of ",
          description_of(size), " with ", p.filters.count, " channels"});
  }
}

/// An addend that is the output itself is dropped.
inline void check_addend(const Handle& handle, ConvolutionProblem& p) {
  auto& addend = p.gemm.epilogue.addend_images;
  check_images("the addend", *addend, handle, Access::read);
  check_order("the addend", *addend, p.input);
  check_output_shape("the addend", *addend, p);
  const MemoryRange added = range_of(*addend);
  const MemoryRange written = range_of(p.output);
  if (added.space == written.space && added.first == written.first &&
      addend->format == p.output.format && addend->other_channels == p.output.other_channels) {
    addend.reset();
  } else {
    check_apart("the output", written, "the addend", *addend);
  }
}

inline void check(const Handle& handle, ConvolutionProblem& problem) {
  auto& [gemm, input, filters, sliding, output, packing] = problem;
  EpilogueSteps& epilogue = gemm.epilogue;
  handle.check_supports(input.format);
  if (epilogue.addend) fail({"the addend is a matrix, but the output is images"});
  const bool reads_output = gemm.product.beta != 0.0 && !epilogue.addend_images;
  check_images("the input", input, handle, Access::read);
  check_groups(sliding.groups, input.channels, "the input has ", " channels");
  check_filters(handle, filters, sliding.groups, packing);
  check_images("the output", output, handle, reads_output ? Access::read_write : Access::write);
  check_order("the filters", filters, input);
  check_order("the output", output, input);
  if (filters.channels != input.channels / sliding.groups) {
    fail({"the filters have ", filters.channels, " channels but the input has ",
          input.channels / sliding.groups,
          sliding.groups > 1 ? text({" in each of ", sliding.groups, " groups"}) : ""});
  }
  check_output_shape("the output", output, problem);
  if (output.pixels() > most_in_planes)
    fail({"the output has images of more than 2^30 pixels (", output.description(), ")"});

  const MemoryRange written = range_of(output);
  check_apart("the output", written, "the input", input);
  check_apart("the output", written, "the filters", filters);
  if (epilogue.vectors[EpilogueSteps::col_zero_point])
    fail({"the input's zero point is also its padding, so it must be a number and not a vector"});
  check_epilogue(handle, epilogue, product_of(problem, 1).product, {"the output", {written}},
                 {"the filters", "the input", "channels", "pixels"});
  if (epilogue.addend_images) check_addend(handle, problem);
}

template <class = void>
std::unique_ptr<Plan> plan(const Planner& planner, const ConvolutionProblem& problem) {
  if (problem.packing) {
    check_packed_for(planner, "the filters are", problem.packing->layout, role_of(problem.filters));
  }
  if (problem.output.empty()) return nullptr;
  if (suits_depthwise(planner, problem)) {
    return make_plan<GeneralGemmPlan<>>(planner, product_of(problem, 1), depthwise_window(problem),
                                        [&](const Planner& inner, const GemmProblem& product) {
                                          return make_plan<DepthwisePlan<>>(inner, problem,
                                                                            product);
                                        });
  }
  const Reordering reordering(planner, problem);
  const ConvolutionProblem seen = reordering.images > 0 ? reordered(problem, reordering) : problem;
  GeneralGemmProblem gemm = product_of(seen, seen.sliding.groups);
  if (planner.custom() == nullptr && is_pointwise(seen)) {
    gemm.product.b = matrix_of(seen.input, seen.sliding.groups);
    gemm.product.b.planes = {};
  }
  return make_plan<GeneralGemmPlan<>>(
      planner, gemm, window_of(seen), [&](const Planner& inner, const GemmProblem& product) {
        return reordering.images > 0 ? plan_reordered(inner, problem, reordering, product)
                                     : plan(inner, product);
      });
}

}  // namespace clgemm::detail
