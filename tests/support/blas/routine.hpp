#pragma once

// The routines other than GEMM, and their arguments, as values.

#include <array>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "element.hpp"

namespace test::blas {

enum class Storage { dense, band, packed };
enum class Structure { general, symmetric, hermitian, triangular };

/// What a routine computes, whatever its matrix is like. They are listed by `Family`.
enum class Work {
  copy,
  swap,
  fill,
  scal,
  axpy,
  axpby,
  had,
  rot,
  rotm,
  dot,
  dotc,
  sdsdot,
  sum,
  asum,
  nrm2,
  iamax,
  iamin,
  imax,
  imin,
  product,
  product_in_place,
  solve,
  ger,
  gerc,
  rank_1,
  rank_2,
  symm,
  gemmt,
  rank_k,
  rank_2k,
  trmm,
  trsm,
  omatcopy,
  dgmm
};

enum class Family { map, reduction, product, solve, update, level3 };

struct VectorView {
  cl::Buffer buffer;
  Index size = 0;
  Index increment = 1;
  Index offset = 0;
  bool conjugated = false;
};

/// How a matrix is stored and viewed. The band and the triangle are those before any transposing.
struct Arrangement {
  bool row_major = false;
  bool upper = false;
  bool unit = false;
  Index below = 0;
  Index above = 0;
  Index offset = 0;
  bool transposed = false;
  bool conjugated = false;
  /// Whether those two views are taken before the structure is named, rather than after.
  bool viewed_first = false;
};

struct MatrixView : Arrangement {
  cl::Buffer buffer;
  Index rows = 0;  // as stored
  Index cols = 0;
  Index ld = 1;
};

/// `Rot` takes alpha and beta as c and s, and `Sdsdot` takes alpha as its base.
struct Scalars {
  Value alpha = 1;
  Value beta = 0;
  std::array<double, 5> h = {-1, 2, 3, -1, 1};
};

inline bool is_matrix(char letter) { return 'A' <= letter && letter <= 'C'; }

/// The arguments of any routine. Operands go by their letters: A, B, C, x, y, z, and r for a
/// result.
struct Call : Scalars {
  cl::CommandQueue queue = test::queue();
  std::optional<cl::Buffer> scratch;  // a null buffer for `without_scratch`
  clgemm::Events after;
  MatrixView a;
  MatrixView b;
  MatrixView c;
  std::array<VectorView, 4> vectors;

  VectorView& vector(char letter) { return vectors.at(slot(letter)); }
  const VectorView& vector(char letter) const { return vectors.at(slot(letter)); }
  MatrixView& matrix(char letter) { return this->*member(letter); }
  const MatrixView& matrix(char letter) const { return this->*member(letter); }
  cl::Buffer& buffer(char letter) {
    return is_matrix(letter) ? matrix(letter).buffer : vector(letter).buffer;
  }

 private:
  static MatrixView Call::*member(char letter) {
    return std::array{&Call::a, &Call::b, &Call::c}.at(static_cast<std::size_t>(letter - 'A'));
  }
  static std::size_t slot(char letter) { return std::string_view("xyzr").find(letter); }
};

/// One routine in one precision with one set of parameters.
struct Routine {
  std::string name;
  Work work{};
  Storage storage = Storage::dense;
  Structure structure = Structure::general;
  const Element* input = nullptr;
  const Element* output = nullptr;
  const Element* scalar = nullptr;
  bool has_real_alpha = false;
  bool is_on_right = false;  // BLAS's side, in level 3
  bool may_round_inputs = false;

  std::function<cl::Event(const Call&)> run = nullptr;
  std::string (*source)(const Call&) = nullptr;
  std::size_t (*scratch_bytes)(const Call&) = nullptr;  // null if it has none
  Value (*blocking)(const Call&) = nullptr;             // likewise

  Family family() const;
  bool is_search() const { return Work::iamax <= work && work <= Work::imin; }
  bool has_matrix() const { return family() > Family::reduction; }
  bool has_beta() const;
  /// Whether an alpha of zero stands for "the inputs are not read".
  bool obeys_zero_alpha() const;

  /// The letters of the operands that it writes, of those that it only reads, and of both.
  std::string outputs() const;
  std::string inputs() const;
  std::string operands() const { return inputs() + outputs(); }
  bool writes(char letter) const { return outputs().find(letter) != std::string::npos; }
  const Element& element_of(char letter) const { return writes(letter) ? *output : *input; }

  bool needs_double() const {
    return input->is_double() || output->is_double() || work == Work::sdsdot;
  }
  bool is_supported() const { return facts().has_double || !needs_double(); }
  std::string title() const;
};

using Routines = std::vector<Routine>;

}  // namespace test::blas
