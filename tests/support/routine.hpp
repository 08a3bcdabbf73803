#pragma once

// Routines as values, so that the harness is compiled once for all of them.

#include "host_matrix.hpp"
#include "problem.hpp"

namespace test {

/// A problem whose operands have their sizes and buffers.
struct Call : Problem {
  cl::CommandQueue queue = test::queue();
  std::optional<cl::Buffer> scratch{};  // a null buffer for `without_scratch`
  clgemm::Events after{};
};

/// One batch entry of a call, as a reference sees it.
struct HostCall {
  const Routine& routine;
  const Call& call;
  Value alpha;
  Value beta;
  std::function<HostMatrix(char letter)> before;
  std::function<HostMatrix(char letter)> after;

  HostMatrix operator[](char letter) const { return before(letter); }
};

/// What an output must hold. One for which nothing is expected must keep its bits.
struct Expected {
  /// Exact if the problem has integers; rounded even then; or a residual, which must be near zero.
  enum Kind { exact, rounded, residual };

  char letter;
  HostMatrix values;
  Kind kind = exact;
};

enum class Read { always, if_alpha, if_beta, never };

struct Parameter {
  char letter;
  /// The problem's sizes that are its rows and columns, such as "mn", or "m" for a vector. Images
  /// are "input", "filters" or "output".
  std::string shape;
  Read read = Read::always;
};

/// What several routines compute, whatever their matrix is like.
struct Operation {
  std::string groups;  // words by which tests select routines
  std::vector<Parameter> inputs;
  std::vector<Parameter> outputs;
  std::vector<Expected> (*reference)(const HostCall&);
};

/// A row of the table in reference.cpp.
const Operation& operation_named(const std::string& name);

/// The channel and the pixel that an element of the patches stands for, unless it is in the
/// padding.
std::optional<std::pair<Index, Index>> source_of_patch(const ConvolutionShape& shape, Index row,
                                                       Index col);

/// One routine in one precision with one set of parameters.
struct Routine {
  std::string name;
  /// An element type's name, or "mixed", "tf32", "split-float" or "conversion".
  std::string precision;
  const Operation* operation = nullptr;
  const Element* input = nullptr;
  const Element* output = nullptr;
  const Element* addend = nullptr;
  const Element* alpha = nullptr;
  const Element* beta = nullptr;
  Storage storage = Storage::dense;
  Structure structure = Structure::general;
  bool is_on_right = false;  // BLAS's side, which makes the general matrices n x m

  std::function<cl::Event(const Call&)> run = nullptr;
  // Each of these is null if the routine has none.
  std::string (*source)(const Call&) = nullptr;
  std::size_t (*scratch_bytes)(const Call&) = nullptr;
  Value (*blocking)(const Call&) = nullptr;

  /// Whether its name or one of its groups is among those words.
  bool is(const std::string& words) const;
  bool has_beta() const { return operation->outputs.back().read == Read::if_beta; }
  bool has_real_alpha() const { return input->is_complex && !alpha->is_complex; }
  /// Whether an alpha of zero stands for "the inputs are not read".
  bool obeys_zero_alpha() const;
  bool needs_double() const { return input->is_double() || output->is_double() || is("sdsdot"); }
  bool is_supported() const { return facts().has_double || !needs_double(); }

  /// The letters of the operands that it only reads, of those that it writes, and of both.
  std::string inputs() const;
  std::string outputs() const;
  std::string operands() const { return inputs() + outputs(); }
  bool writes(char letter) const { return outputs().find(letter) != std::string::npos; }

  std::string title() const;
};

using Routines = std::vector<Routine>;

// Words come in lists such as "dot level2" and "float half". An empty list stands for all.

/// Routines of the table, with `params::Auto` and once for each side, that the device can run.
/// It throws if a word selects nothing, as that would be a test which asserts nothing.
Routines named(const std::string& words = "", const std::string& precisions = "");
/// The first of them, which is on the left if it has sides.
Routine the(const std::string& name, const std::string& precision = "float");

Routines only(const std::string& words, const Routines& routines);
Routines those(const Routines& routines, const std::function<bool(const Routine&)>& wanted);
Routines joined(std::initializer_list<Routines> parts);

/// The rows that the default tier runs: float and complex float on every path through a kernel,
/// and each other precision on a few.
bool is_in_default_tier(const Routine& routine);

/// Every row, which table.cpp makes from binding.hpp.
const Routines& table();

}  // namespace test
