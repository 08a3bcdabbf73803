#pragma once

// A call of Gemm or Convolution as a test describes it, in no precision and without buffers.

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "../blas/element.hpp"

namespace test::networks {

using blas::Element;
using blas::element;
using blas::Value;
using blas::Values;
using clgemm::HeightWidth;
using clgemm::PackedLayout;

/// Where the members of a batch lie. The last three repeat, so they are for inputs alone.
enum class Spread { no_batch, strided, listed, interleaved, stride_0, period_2, listed_twice };

/// What is a multiple of 16 elements: every line's start, those of the first member, or none.
enum class Aligned { all, first_member, none };

struct Planes {
  Index height;
  Index depth;
  Index pad;
};

/// How one operand is kept.
struct Kept {
  bool row_major = false;
  Spread spread = Spread::no_batch;
  bool conjugated = false;
  std::optional<Planes> planes{};
  bool packed = false;
  /// With `packed`, the host packs it so. Otherwise the routine does.
  std::optional<PackedLayout> layout{};
};

enum class Curve { none, relu, clamp, leaky_relu, gelu, silu, logistic, tanh, hard_swish };

struct Expression {
  std::string text;
  std::function<double(double value, Index row, Index col)> meaning;
};

enum class Along { neither, rows, cols, both };

/// The epilogue.
struct Steps {
  Along bias = Along::neither;
  Curve curve = Curve::none;
  double low = -2.5;  // and the slope of leaky_relu
  double high = 6.5;
  Along scale = Along::neither;
  /// The bias holds the scalars' type rather than C's; for int8, floats.
  bool has_wide_bias = false;
  /// The bias starts with NaN, both infinities and huge numbers.
  bool has_extreme_bias = false;
  Index increment = 1;  // of all the vectors
  std::optional<Kept> addend{};
  bool adds_its_output = false;
  std::optional<Expression> expression{};
};

/// The sizes of a convolution.
struct Windows {
  bool channels_last = false;
  Index images = 1;
  Index channels = 1;
  HeightWidth image = 1;
  Index filters = 1;
  HeightWidth filter = 1;
  clgemm::Sliding sliding{};
};

struct Layer {
  Index m = 1;
  Index n = 1;
  Index k = 1;
  Kept a{};
  Kept b{};
  Kept c{};
  Index count = 1;
  Aligned aligned = Aligned::none;
  /// Several values are repeated into a list with one for each member.
  Values alpha = {{-2, 1}};
  Values beta = {{3, -1}};
  std::optional<Steps> steps{};
  /// Makes it a convolution, which takes no notice of m, n, k, a, b and c.
  std::optional<Windows> windows{};
  /// This share of `scratch_bytes`, full of NaN, in place of the pool.
  std::optional<double> scratch_share{};
};

using Layers = std::vector<Layer>;

std::string description_of(const Layer& layer);

}  // namespace test::networks
