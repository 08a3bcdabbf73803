#pragma once

// Routines and problems for batches, packed operands, planes, epilogues and convolutions.

#include "check.hpp"
#include "made_up.hpp"
#include "mock_driver.hpp"

namespace test {

/// network_rows.cpp lists those that exist.
template <class Precision, class Params = Auto, class Output = OutputOf<Precision>>
Routine extended_gemm();

template <class Precision, class Params = Auto, class Output = OutputOf<Precision>>
Routine convolution();

/// With unused elements before each operand, between its lines and between its batch entries.
Problem with_alignment(Problem problem, Alignment alignment);

/// Like `laid_out`, with odd strides and with scalars that are neither 0 nor 1.
Problem layer_of(const std::string& layouts, Index m, Index n, Index k);
Problem convolving(const ConvolutionShape& shape);

/// No tile divides its sizes.
inline const Problem ragged = layer_of("NNN", 37, 19, 23);

/// Every operand that can be a batch becomes one, the addend included.
Problem batched(Problem problem, Index count, Batching batching = Batching::strided);

/// With a list of alphas and one of betas, in which zeros meet each other and other values.
Problem with_lists(Problem problem);

Problem with_epilogue(Problem problem, const EpilogueSpec& epilogue);

/// Every step that floating point has. The addend's layout is not C's.
Problem with_full_epilogue(Problem problem, Index increment = 1);

/// `operands` is "A", "B" or "AB". With a layout, the host packs them.
Problem with_packed(Problem problem, const std::string& operands,
                    const std::optional<PackedLayout>& layout = {});

/// `operands` is "A", "C" or "AC". No tile is a whole number of these planes.
Problem with_planes(Problem problem, const std::string& operands);

Problem in_groups(Problem problem, Index groups);

/// The images and any addend are each a range of a tensor's channels, with so many before them.
Problem in_channel_ranges(Problem problem, Index before);

/// `unsigned_inputs` is "", "A", "B" or "AB". The inputs hold any bytes, and the epilogue has zero
/// points for those that are `centered`: a number for B, and a vector for A.
Problem with_zero_points(Problem problem, const std::string& unsigned_inputs,
                         const std::string& centered);

/// A small convolution, with all its numbers random.
ConvolutionShape any_convolution(bool channels_last, Random& random);

/// For `Im2col` or `Col2im`, with the patches' spacing and beta random.
Problem any_patches(const ConvolutionShape& shape, bool by_rows, Random& random);

/// A batch for `Gemv` or `Axpy`. Its programs depend on little else.
struct VectorBatch {
  Index count = 1;
  Index rows = 1;
  Index cols = 1;
  bool row_major = false;
  bool is_aligned = false;
};

/// With its spacing and scalars random.
Problem any_vector_batch(const VectorBatch& shape, Random& random);

/// The same for a dot product, which only reads y.
Problem any_dot_batch(const VectorBatch& shape, Random& random);

// Each of these sweeps varies one feature and keeps the rest of its base, so as to share programs.

/// Each way to place the batch entries, and counts of 0 and 1.
Problems batches_of(const Problem& base);

/// Other heights, depths and paddings for the operands that are in planes.
Problems planes_of(const Problem& base);

/// Smaller sizes, down to 1, and with a beta of 0.
Problems sizes_of(const Problem& base);

/// With an alpha of 0, with a beta of 0 too, and with a k of 0.
Problems without_products(const Problem& base);

/// Other filters, strides, paddings and dilations, on the same images.
Problems slidings_of(const Problem& base);

/// So that `Auto` cannot hide a failure behind a fallback to one of those kernels.
inline void refuse_kernels(MockDriver& mock, const std::vector<std::string>& names) {
  mock.refuses_launch = [=](const std::string& source) {
    return std::any_of(names.begin(), names.end(), [&](const std::string& name) {
      return contains(source, "void " + name + "(");
    });
  };
}

/// While one exists, `Auto` chooses as for a GPU without matrix units.
struct AsGpu {
  MockDriver mock;

  AsGpu() { mock.disguise_as(made_up_devices().at("AMD")); }
};

}  // namespace test
