#pragma once

// Gemv with an epilogue, indices or weights in another format. It is GEMM with one column.

#include "../batched.hpp"
#include "../quantized/product.hpp"

namespace clgemm::detail {

/// A checked vector as a column. Its elements are its rows, unless they are adjacent.
inline Operand column_of(const VectorOperand& x, const BatchLayout& entries) {
  const bool by_rows = x.increment != 1;
  const Stride stride = x.stride();
  Operand column{{x.size, 1, by_rows ? stride.step : x.size, stride.first, by_rows, x.conjugated},
                 x.buffer,
                 x.format,
                 x.memory};
  column.batch = entries;
  return column;
}

/// An addend that is y itself is dropped.
inline void check_addend(const Handle& handle, GeneralGemvProblem& problem,
                         const BatchRanges& output) {
  std::optional<Operand>& addend = problem.epilogue.addend;
  if (!problem.epilogue.addend_vector) fail({"the addend is a matrix, but y is a vector"});
  VectorOperand& x = *problem.epilogue.addend_vector;
  const BatchLayout& ys = problem.product.c.batch;
  const BatchRanges ranges = check_vectors("the addend", x, addend->batch, handle, Access::read);
  check_length("the addend", x, problem.product.a, problem.y.size);
  check_entries("the addend", addend->batch, "y", ys);
  if (output.empty() ||
      (x.format == problem.y.format && same_entries(x, addend->batch, problem.y, ys))) {
    addend.reset();
  } else {
    check_apart(output, ranges);
    addend = column_of(x, addend->batch);
  }
}

inline void check(const Handle& handle, GeneralGemvProblem& problem) {
  GemmProblem& p = problem.product;
  EpilogueSteps& epilogue = problem.epilogue;
  handle.check_supports(p.format());
  const bool reads_y = p.beta != 0.0 && !epilogue.addend;
  const BatchRanges a = check_weights("A", p.a, handle);
  const BatchRanges x = check_vectors("x", problem.x, p.b.batch, handle, Access::read);
  const BatchRanges y = check_vectors("y", problem.y, p.c.batch, handle,
                                      reads_y ? Access::read_write : Access::write);
  check_length("x", problem.x, p.a, p.a.cols);
  check_length("y", problem.y, p.a, p.a.rows);
  check_together(handle, problem, a, x, y);

  p.b = column_of(problem.x, p.b.batch);
  p.c = column_of(problem.y, p.c.batch);
  if (epilogue.addend_images) fail({"the addend is images, but y is a vector"});
  check_epilogue(handle, epilogue, p, y, {"A", "x", "elements"});
  if (epilogue.addend) check_addend(handle, problem, y);
}

}  // namespace clgemm::detail
