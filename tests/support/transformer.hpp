#pragma once

// Routines and problems for weights that are quantized or narrow, and for batches that are
// repeated, indexed or ragged.

#include "blocks.hpp"
#include "networks.hpp"

namespace test {

// transformer_rows.cpp lists those that exist.

template <class Precision, class Params = Auto>
Routine transformer_gemm();

template <class Precision>
Routine transformer_gemv();

/// `Omatcopy` from a quantized A.
template <class T>
Routine dequantizing_copy();

using Numbers32 = std::vector<std::int32_t>;

/// Its blocks lie along the operand's lines, so one that was column-major is a transposed view.
Problem with_quantized(Problem problem, char letter, Quant format);

/// The operand is a block of a larger matrix, which starts at that byte.
Problem with_block_at(Problem problem, char letter, Index byte_offset);

/// x times the transpose of W, with a row of x for each token.
Problem linear(Quant format, Index tokens, Index outputs, Index k);

/// W times a vector.
Problem matvec(Quant format, Index outputs, Index k);

/// The least whole number of blocks with that many weights.
Index whole_blocks(Quant format, Index weights);

Problem with_narrow(Problem problem, char letter, const Element& type);
Problem with_fractions(Problem problem);

/// A, x, y and the addend become batches.
Problem batched_vectors(Problem problem, Index count, Batching batching = Batching::strided);

Problem with_repeats(Problem problem, char letter, Index repeats);

/// The operand has that many entries to choose from, in a problem with one for each index.
Problem with_indices(Problem problem, char letter, Index choices, Numbers32 indices);

/// A and C are ragged, and B is a batch.
Problem with_ends(Problem problem, Numbers32 ends, Batching batching = Batching::strided);

/// A bias along each side, an addend and a mask that moves with a number.
Problem with_masked_epilogue(Problem problem, Index past = 2, double weight = 0.5);

/// Every step of `Gemv`'s epilogue.
Problem with_vector_epilogue(Problem problem, Index increment = 1);

}  // namespace test
