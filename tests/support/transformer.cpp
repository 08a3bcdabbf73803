#include "transformer.hpp"

namespace test {

Problem with_quantized(Problem problem, char letter, Quant format) {
  Operand& w = problem[letter];
  w.quant = format;
  w.transposed = !std::exchange(w.row_major, true);
  w.alignment = Alignment::any;
  w.padding = 0;
  return problem;
}

Problem with_block_at(Problem problem, char letter, Index byte_offset) {
  problem[letter].padding = 1;
  problem[letter].byte_offset = byte_offset;
  return problem;
}

Problem linear(Quant format, Index tokens, Index outputs, Index k) {
  return with_quantized(layer_of("TNT", tokens, outputs, k), 'B', format);
}

Problem matvec(Quant format, Index outputs, Index k) {
  return with_quantized(layer_of("TNN", outputs, k, 1), 'A', format);
}

Index whole_blocks(Quant format, Index weights) {
  return (weights + block_size(format) - 1) / block_size(format) * block_size(format);
}

Problem with_narrow(Problem problem, char letter, const Element& type) {
  problem[letter].narrow = &type;
  return problem;
}

Problem with_fractions(Problem problem) {
  problem.integers = false;
  return problem;
}

Problem batched_vectors(Problem problem, Index count, Batching batching) {
  problem.x.batching = problem.y.batching = batching;
  return batched(std::move(problem), count, batching);
}

Problem with_repeats(Problem problem, char letter, Index repeats) {
  problem[letter].repeats = repeats;
  return problem;
}

Problem with_indices(Problem problem, char letter, Index choices, Numbers32 indices) {
  problem.count = static_cast<Index>(indices.size());
  problem[letter].choices = choices;
  problem[letter].indices = {std::move(indices), letter == 'A' ? 3 : 0};
  return problem;
}

Problem with_ends(Problem problem, Numbers32 ends, Batching batching) {
  problem.count = static_cast<Index>(ends.size());
  problem.ends = {std::move(ends), 1};
  problem.b.batching = batching;
  return problem;
}

Problem with_masked_epilogue(Problem problem, Index past, double weight) {
  EpilogueSpec epilogue{Along::both, Activation::leaky_relu, 0.25};
  epilogue.addend = Addend::separate;
  epilogue.expression = {"col == row + arg0 ? -INFINITY : value + arg1 * row",
                         [=](double value, Index row, Index col) {
                           return col == row + past ? -inf
                                                    : value + weight * static_cast<double>(row);
                         },
                         std::pair{past, weight}};
  problem.addend.row_major = !problem.c.row_major;
  return with_epilogue(std::move(problem), epilogue);
}

Problem with_vector_epilogue(Problem problem, Index increment) {
  problem = with_masked_epilogue(std::move(problem), -2, 3);
  if (auto& epilogue = problem.epilogue) epilogue->increment = increment;
  problem.addend.increment = increment;
  problem.addend.batching = problem.y.batching;
  return problem;
}

}  // namespace test
