#pragma once

// A call as a test describes it: for any routine, in no precision and without buffers.

#include <array>
#include <functional>
#include <map>
#include <string>

#include "operand.hpp"
#include "random.hpp"

namespace test {

struct Routine;

enum class Activation { none, relu, clamp, leaky_relu, gelu, silu, logistic, tanh, hard_swish };
enum class Along { neither, rows, cols, both };
enum class Addend { none, separate, output };

struct Expression {
  std::string text;
  std::function<double(double value, Index row, Index col)> meaning;
  std::optional<std::pair<Index, double>> numbers{};  // arg0 and arg1
};

struct EpilogueSpec {
  Along bias = Along::neither;
  Activation activation = Activation::none;
  double low = -2.5;  // and the slope of leaky_relu
  double high = 6.5;
  Along scale = Along::neither;
  bool has_wide_bias = false;     // in the scalars' type rather than C's; for int8, in float
  bool has_extreme_bias = false;  // which starts with NaN, both infinities and huge numbers
  Index increment = 1;            // of all its vectors
  Addend addend = Addend::none;
  std::optional<Expression> expression{};
  std::optional<Index> row_zero_point{}, col_zero_point{}, output_zero_point{};
  Along zero_point_vectors = Along::neither;
};

struct ConvolutionShape {
  bool channels_last = false;
  Index images = 1;
  Index channels = 1;
  HeightWidth image = 1;
  Index filters = 1;
  HeightWidth filter = 1;
  clgemm::Sliding sliding{};

  HeightWidth output() const;
};

/// A value that replaces one element of an operand.
struct Planted {
  char letter;
  Index row;
  Index col;
  Value value;
};

struct Problem {
  /// m is the length of a vector in level 1, and the order of any matrix with a structure. Only
  /// GEMM takes k. reference.cpp has each routine's shapes.
  Index m = 1;
  Index n = 1;
  Index k = 1;

  /// Operands go by the letters ABCxyz, and r for a result. An epilogue's are Duvstpq.
  Operand a{}, b{}, c{}, x{}, y{}, z{}, r{};
  Operand addend{}, row_bias{}, col_bias{}, row_scale{}, col_scale{}, row_zero_points{},
      col_zero_points{};

  /// A real scalar takes the real part. `Rot` takes them as c and s, and `Sdsdot` alpha as its
  /// base.
  Value alpha = 1;
  Value beta = 0;
  std::array<double, 5> h = {-1, 2, 3, -1, 1};

  Index count = 1;
  /// In place of alpha and beta, repeated into a list with one for each batch entry.
  std::optional<Values> alphas{}, betas{};
  std::optional<Lookup> ends{};  // one for each entry, of the rows of a ragged A and C
  std::optional<EpilogueSpec> epilogue{};
  ConvolutionShape convolution{};  // in place of m, n and k, for the routines that take images

  /// Small integers, where the result must be exact; or else fractions, within rounding.
  bool integers = true;
  bool any_bytes = false;  // in 8-bit inputs, rather than small integers
  unsigned seed = 1;
  /// Values in place of random ones, row by row, and repeated as often as needed.
  std::map<char, Values> given{};
  std::vector<Planted> planted{};

  /// Above 0, all the operands lie in one buffer, and the matrices have this ld.
  Index shared_ld = 0;
  /// In place of the pool, so many bytes of NaN, or this share of what the routine asks for.
  std::optional<std::size_t> scratch_bytes{};
  std::optional<double> scratch_share{};

  Operand& operator[](char letter);
  const Operand& operator[](char letter) const;

  /// The indices and ends that it has.
  std::vector<Lookup*> lookups();
};

using Problems = std::vector<Problem>;

std::ostream& operator<<(std::ostream& out, const Problem& p);

inline Problem square(Index size) { return {size, size, size}; }

/// A, B and perhaps C are each column-major (N) or row-major (T), as in "NT" or "NTN".
Problem laid_out(const std::string& layouts, Index m, Index n, Index k);
inline constexpr std::array<const char*, 4> every_layout = {"NN", "NT", "TN", "TT"};

/// The bits of an orientation: whether the triangle is upper, and which matrices are row-major.
enum Orientation { upper = 1, a_by_rows = 2, b_by_rows = 4, c_by_rows = 8, orientations = 16 };
Problem oriented(Problem problem, int orientation);

/// With that many diagonals on each side, for a routine that takes a band.
Problem banded(Problem problem, Index diagonals);

/// Every line and vector starts at a multiple of 16 elements, and the increments are 1.
Problem aligned(Problem problem);

Problem holding(Problem problem, std::map<char, Values> given);
Problem scaled_by(Problem problem, Value alpha, Value beta);
Problem with_increment(Problem problem, char letter, Index increment);
Problem with_scratch(Problem problem, std::size_t bytes);
Problem with_scratch_share(Problem problem, double share);

/// Sizes up to `most`, of which many are tiny or near a power of two.
Index any_size(Random& random, int most);

/// The same sizes and orientation, with all else random: views, bands, spacing and scalars.
Problem randomized(const Routine& routine, Problem problem, Random& random);

/// Large enough that the routine splits its work, and takes scratch if it ever does.
Problem large_for(const Routine& routine, int orientation = 0);

}  // namespace test
