#pragma once

// All that a routine can ask of the engines: problems as plain values, and the entry points.

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "../core/activation.hpp"
#include "../core/packed.hpp"
#include "../kernels/level1/scalars.hpp"
#include "../kernels/level3/copy.hpp"
#include "../params/values.hpp"
#include "../runtime/api.hpp"
#include "operands.hpp"
#include "scalars.hpp"

namespace clgemm::detail {

struct Call {
  const char* routine;  // for errors
  const Handle& handle;
  const ParamValues* custom = nullptr;  // null for `Auto`
  WaitList after{};
};

template <class Problem>
struct Engine {
  /// Checks the problem and enqueues its kernels. The caller owns the event.
  static cl_event enqueue(const Call& call, Problem problem);
  static std::size_t scratch_bytes(const Call& call, Problem problem);
  /// Of the main kernel. The operands need no buffers.
  static std::string source(const Call& call, const Problem& problem);
};

/// Builds the programs of every smaller problem with the same types and layouts. It is apart from
/// `Engine`, so that only the files that call `warm_up_to` compile it.
template <class Problem>
void warm_up_smaller(const Call& call, Problem problem);

// ---- Level 1 ----

/// Sets of a map's vectors.
namespace vectors {
inline constexpr int none = 0, x = 1, y = 2, z = 4, xy = x | y, xyz = xy | z;
}

/// An element-wise statement; see kernels/level1/map.hpp.
struct MapOperation {
  const char* kernel;
  int reads;
  int writes;
  const char* statement;
  /// It computes nothing, so that one program serves both 16-bit formats and changes no bit.
  bool only_moves = false;
};

inline constexpr MapOperation axpy_operation{"map_axpy", vectors::xy, vectors::y,
                                             "y += scale_vector(a, x)"};

inline constexpr MapOperation fill_operation{"map_fill", vectors::none, vectors::x,
                                             "x = repeated(a)"};

/// What the plans of levels 1 and 2 know of a batch. A problem's operands describe one entry.
struct VectorBatch {
  bool is_batch = false;
  Index count = 1;
  /// The `BatchLayout::offset_bits` of all operands that are loaded as vectors.
  Index offset_bits = 0;
  bool has_beta_list = false;
};

/// The same problem for each entry of a batch. The layouts are in the kernel's order.
template <class Problem>
struct Batched {
  Problem entry;
  std::array<BatchLayout, 3> layouts;
  const Scalars* alpha = nullptr;  // null if it has no effect
  const Scalars* beta = nullptr;   // null if the routine has none
};

/// Of two numbers on the device. One that is missing counts as 1.
struct Quotient {
  std::optional<VectorOperand> numerator{}, denominator{};
};

/// The product of the two.
struct ScalarOperand {
  AnyScalar factor = 0;
  Quotient on_device{};
};

struct MapProblem {
  MapOperation operation;
  std::array<VectorOperand, 3> vectors;
  std::array<AnyScalar, 4> scalars{};
  int skipped = 0;    // inputs whose scalar is zero, and which must not be read
  bool idle = false;  // the operands are checked, and nothing is written
  VectorBatch batch{};
  std::optional<AtZero> at_zero{};      // only with scalars on the device
  std::array<Quotient, 2> on_device{};  // which multiply the first two scalars

  MapProblem& with(AnyScalar a, AnyScalar b = 0, AnyScalar c = 0, AnyScalar d = 0) {
    scalars = {a, b, c, d};
    return *this;
  }
  MapProblem& with_device_scalars(AtZero rule, const ScalarOperand& a,
                                  const ScalarOperand& b = {}) {
    at_zero = rule;
    on_device = {a.on_device, b.on_device};
    return with(a.factor, b.factor);
  }
  MapProblem& skipping(int inputs, bool condition) {
    if (condition) skipped |= inputs;
    return *this;
  }
  MapProblem& unless(bool condition) {
    idle = condition;
    return *this;
  }
};

enum class Reduction { sum, norm, search };

/// See kernels/level1/reduce.hpp.
struct ReduceOperation {
  const char* kernel;
  int vectors;
  Reduction kind;
  const char* expression;
  bool accumulates_in_double = false;
};

inline constexpr ReduceOperation dot_operation{"reduce_dot", 2, Reduction::sum,
                                               "add_product(sum, x, y)"};

struct ReduceProblem {
  ReduceOperation operation;
  VectorOperand x;
  VectorOperand y;       // empty unless the operation takes two vectors
  VectorOperand result;  // just the format, unless `has_result`
  AnyScalar base = 0;
  bool has_result = false;
  VectorBatch batch{};
};

/// Reduces into a buffer of its own, waits, and copies the answer to the host.
template <class = void>
void reduce_to_host(const Call& call, ReduceProblem problem, void* answer);

// ---- Level 2 ----

/// y = alpha * A * x + beta * y. A triangular A works in place, and then y is x.
struct GemvProblem {
  AnyScalar alpha;
  StructuredOperand a;
  VectorOperand x;
  AnyScalar beta;
  VectorOperand y;
  VectorBatch batch{};

  bool in_place() const { return a.structure == Structure::triangular; }
  /// Going down adds up multiples of the stored columns, and going across takes their dot products
  /// with x. A symmetric A needs both.
  bool goes_down() const { return a.is_symmetric() || !a.row_major; }
  bool goes_across() const { return a.is_symmetric() || a.row_major; }
};

/// The same with the inverse of a triangular A.
struct TrsvProblem : GemvProblem {};

/// A += alpha * x * y', where y' is conjugated if A is Hermitian. A rank of 2 adds the transpose.
struct GerProblem {
  AnyScalar alpha;
  VectorOperand x;
  VectorOperand y;
  StructuredOperand a;
  int rank = 1;
};

// ---- GEMM ----

/// The type that an expression gives one of its numbers.
enum class NumberKind : std::uint8_t { none, integer, floating };
using NumberKinds = std::array<NumberKind, 4>;

/// All of an epilogue that a program depends on.
struct EpilogueForm {
  static constexpr int no_bias = -1;

  std::uint64_t expression_digest = 0;
  Dimension planes_addend = Dimension::none;
  Dimension scales = Dimension::none;
  int row_bias = no_bias;  // or a Storage
  int col_bias = no_bias;
  ActivationKind activation = ActivationKind::none;
  bool is_present = false;
  bool has_addend = false;
  bool is_strided = false;  // any of its vectors
  bool is_swapped = false;  // the kernel's rows are the user's columns
};

constexpr Dimension dimension_of(bool rows, bool cols) {
  return static_cast<Dimension>((rows ? 1 : 0) | (cols ? 2 : 0));
}

constexpr Dimension transposed_dimension(Dimension x) {
  return x == Dimension::rows ? Dimension::cols : x == Dimension::cols ? Dimension::rows : x;
}

/// What a product has beside its operands and scalars.
struct GemmFeatures {
  EpilogueForm epilogue{};
  Batching batching = Batching::none;
  /// With `rows`, A is zero beyond its diagonal blocks of order |k_range_step|, and with `cols` B
  /// is; see kernels/gemm/args.hpp. The step is a multiple of the tile, and there is one pass.
  Dimension k_range = Dimension::none;
  Index k_range_step = 0;
  /// The most pixels whose windows one launch can address.
  Index most_pixels = largest_index;
  /// See `Window::is_small`. It is not a bool, which would leave padding.
  Index has_small_window = 0;
  /// Of C, which the entries of a ragged batch share out.
  Dimension ragged = Dimension::none;
  NumberKinds numbers{};  // of the epilogue's expression
  /// With `rows` A has zero points, and with `cols` B has.
  Dimension zero_points = Dimension::none;
  /// Likewise for holding uint8. Such an operand has the format of int8, and has zero points.
  Dimension uint8_inputs = Dimension::none;

  bool is_ragged() const { return ragged != Dimension::none; }
  bool has_zero_points() const { return zero_points != Dimension::none; }

  /// Whether results need more than one alpha and one beta.
  bool shapes_results() const { return epilogue.is_present || batching == Batching::listed; }

  GemmFeatures transposed() const {
    GemmFeatures x = *this;
    x.k_range = transposed_dimension(k_range);
    x.ragged = transposed_dimension(ragged);
    x.zero_points = transposed_dimension(zero_points);
    x.uint8_inputs = transposed_dimension(uint8_inputs);
    x.epilogue.is_swapped = !epilogue.is_swapped;
    x.epilogue.planes_addend = transposed_dimension(epilogue.planes_addend);
    x.epilogue.scales = transposed_dimension(epilogue.scales);
    x.epilogue.row_bias = epilogue.col_bias;
    x.epilogue.col_bias = epilogue.row_bias;
    return x;
  }
};

struct GemmFamilies;
template <bool WithMatrixUnits>
const GemmFamilies& gemm_families();

class FeatureArguments;

/// A block of C.
struct Region {
  Index row, col, height, width;
};

/// C = alpha * A * B + beta * C. One operand may store only a triangle: A or B is then symmetric or
/// Hermitian, and C is written only there.
struct GemmProblem {
  AnyScalar alpha;
  Operand a;
  Operand b;
  AnyScalar beta;
  Operand c;
  MathMode math = MathMode::plain;
  const GemmFamilies* families = nullptr;
  GemmFeatures features{};
  const char* expression = nullptr;  // of the epilogue
  const FeatureArguments* arguments = nullptr;
  Index first_entry = 0;  // within the batch that the call was given

  Index m() const { return c.rows; }
  Index n() const { return c.cols; }
  Index k() const { return a.cols; }
  Index count() const { return c.batch.count; }
  const Format& format() const { return a.format; }

  /// The work for one block of C.
  CLGEMM_DETAIL_OUTLINED GemmProblem block(const Region& x) const {
    GemmProblem part = *this;
    part.a = a.block(x.row, 0, x.height, k());
    part.b = b.block(0, x.col, k(), x.width);
    part.c = c.block(x.row, x.col, x.height, x.width);
    return part;
  }

  /// The work for some entries of a batch.
  GemmProblem entries(Index first, Index how_many) const {
    GemmProblem part = *this;
    for (Operand* x : {&part.a, &part.b, &part.c}) x->batch.first += first;
    part.c.batch.count = how_many;
    part.first_entry += first;
    return part;
  }

  /// The same work, written as C' = alpha * B' * A' + beta * C'.
  CLGEMM_DETAIL_OUTLINED GemmProblem transposed() const {
    return {alpha,    b.transposed(),        a.transposed(), beta,      c.transposed(), math,
            families, features.transposed(), expression,     arguments, first_entry};
  }
};

/// An epilogue without its types. It owns no buffer, nor its expression.
struct EpilogueSteps {
  enum Slot { row_scale, col_scale, row_bias, col_bias, row_zero_point, col_zero_point, slots };

  std::array<std::optional<VectorOperand>, slots> vectors{};
  /// Those of all of A and all of B, in place of a vector.
  std::array<std::optional<Index>, 2> zero_points{};
  std::optional<Index> output_zero_point{};
  std::optional<Operand> addend{};
  std::optional<ImagesOperand> addend_images{};
  ActivationValues activation{};
  const char* expression = nullptr;

  struct Number {
    NumberKind kind = NumberKind::none;
    Index integer = 0;
    double floating = 0;
  };
  std::array<Number, 4> numbers{};
  /// It lies as the `addend` says, which is then no more than a layout of entries.
  std::optional<VectorOperand> addend_vector{};

  bool has_scale() const { return vectors[row_scale] || vectors[col_scale]; }
};

/// A product whose operands may be batches, in planes or packed, with an epilogue.
struct GeneralGemmProblem {
  GemmProblem product;
  Scalars alpha;
  Scalars beta;
  EpilogueSteps epilogue{};
  /// Those of A, B and C: an indexed operand's indices, or a ragged one's ends.
  std::array<std::optional<VectorOperand>, 3> lists{};
};

/// The same where A or B is quantized.
struct QuantizedGemmProblem : GeneralGemmProblem {};

/// Either of those for a vector. The check makes B and C of x and y, and until then they are no
/// more than layouts of entries.
struct GeneralGemvProblem : QuantizedGemmProblem {
  VectorOperand x, y;
};

/// B = alpha * A, for a quantized A.
struct DequantizeProblem {
  AnyScalar alpha;
  Operand a;
  Operand b;
  const FeatureArguments* features = nullptr;  // of the product that it is a step of
};

/// The caller owns both handles.
struct PackedBuffer {
  cl_mem buffer;
  cl_event ready;
  PackedLayout layout;
  Spacing spacing;  // of a batch
};

template <class = void>
PackedBuffer pack_operand(const Call& call, Operand matrix, Role role);

// ---- The rest of level 3 ----

/// One input stores a triangle. Errors call that one A, wherever it stands.
struct SymmProblem : GemmProblem {};

/// One triangle of C = alpha * A * B + beta * C, or with A * B' for a rank-k update, to which a
/// rank-2k update adds the transpose.
struct SyrkProblem {
  enum class Kind { gemmt, rank_k, rank_2k };
  GemmProblem given;
  Kind kind;
};

/// B = alpha * A * B for a triangular A on either side, or the same with A's inverse. It is given
/// as a product whose C is its other input.
struct TrsmProblem : GemmProblem {
  bool solves;
};

/// A solve for each entry of B.
struct BatchedTrsmProblem : TrsmProblem {};

/// B = alpha * A, or with an x, B = diag(x) * A or A * diag(x). A triangle of A is symmetric.
struct CopyProblem {
  AnyScalar alpha;
  Operand a;
  Operand b;
  Scales scales = Scales::nothing;
  VectorOperand x{};
};

// ---- Convolution ----

/// nchw images are reordered to nhwc only if a pixel has whole multiples of this in each group.
inline constexpr Index reordered_bytes = 32;

/// The engine gives the product its operands.
struct ConvolutionProblem {
  GeneralGemmProblem gemm;
  ImagesOperand input;
  ImagesOperand filters;
  Sliding sliding;
  ImagesOperand output;
  std::optional<FilterPacking> packing{};
};

/// The caller owns both handles.
struct FilterBuffer {
  cl_mem buffer;
  cl_event ready;
  FilterPacking packing;
};

template <class = void>
FilterBuffer pack_filters(const Call& call, ImagesOperand filters, Index groups);

/// From images to their matrix of patches, or for col2im, back.
struct Im2colProblem {
  bool writes_images;
  ImagesOperand images;
  HeightWidth filter;
  Sliding sliding;
  Operand patches;
  AnyScalar beta = 0;  // of the images, if they are written
};

}  // namespace clgemm::detail
