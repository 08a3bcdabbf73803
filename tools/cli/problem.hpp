#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "layout.hpp"
#include "shapes.hpp"
#include "weights.hpp"

namespace cli {

struct DeviceOperands;
struct HostOperands;
struct Problem;

/// One call of a routine, with all its arguments bound.
using Call = std::function<void()>;

/// Says whether c is right, within rounding, after one call with the problem's first alpha.
using ResultCheck = std::function<bool()>;

/// What `--shape` gives.
enum class Sizes {
  n,
  mn,
  batch_of_mn,
  mn_and_side,  // k is m on the left, and n on the right
  nk,           // m is n
  mnk,
  batch_of_mnk,
  images
};

/// What a call does to c. The other two operands, a and b, are the inputs in BLAS's order.
enum class Output {
  written,  // without being read
  scaled,
  multiplied,
  solved,
  added_to,
  factorised,  // c is a copy of a, and becomes its factors
  number,
  real_number,
  index
};

/// An operand whose op(A) is rows x cols.
struct Operand {
  using Size = Index (*)(const Problem&);

  Structure structure = Structure::none;
  Size rows = nullptr;
  Size cols = nullptr;  // none for a vector
  bool Shape::*transposed = nullptr;
};

/// A row of the table in routines.cpp. The options that it takes, and the bytes that it moves,
/// follow from its sizes and operands.
struct Routine {
  struct Names {
    const char* real;
    const char* complex = real;
    const char* blas = real;  // of what the peers run for it, if BLAS has anything
  };

  /// How clgemm calls it in one precision.
  struct Variant {
    Arithmetic precision;
    std::function<Call(const DeviceOperands&)> bind;
  };

  Names names;
  Sizes sizes;
  Operand a;
  Operand b;
  Operand c;
  Output output;
  /// Useful operations in a real precision. None for a routine that is rated in bytes.
  double (*flop)(const Problem&);
  ResultCheck (*check)(const HostOperands&);
  std::vector<Variant> variants;

  /// None if it lacks the precision.
  const Variant* variant(std::string_view precision) const;
  Words precisions() const;

  bool is_rated_in_flop() const { return flop != nullptr; }
  bool is_reduction() const { return c.structure == Structure::none; }
  bool is_factorisation() const { return output == Output::factorised; }
  /// Whether a call goes on from what the last one left in c.
  bool reads_output() const {
    return output != Output::written && !is_reduction() && !is_factorisation();
  }

  bool takes_mnk() const { return sizes == Sizes::mnk || sizes == Sizes::batch_of_mnk; }
  bool takes_batch() const {
    return sizes == Sizes::batch_of_mnk || sizes == Sizes::batch_of_mn || takes_images();
  }
  bool takes_images() const { return sizes == Sizes::images; }
  bool takes_side() const { return sizes == Sizes::mn_and_side; }
  bool takes_uplo() const { return stores_triangle(a.structure) || stores_triangle(c.structure); }
  bool takes_diagonals() const { return a.structure == Structure::band; }
  bool takes_trans() const { return a.transposed != nullptr || c.transposed != nullptr; }
  bool takes_trans_b() const { return b.transposed == &Shape::trans_b; }
  bool takes_weights() const {
    const std::string_view name = names.real;
    return name == "gemm" || name == "gemv";
  }
};

const std::vector<Routine>& routines();
const Routine& routine_named(std::string_view name);
/// The last rows of `routines`.
std::vector<Routine> factorisations();

/// Rows for the engines that the benchmark leaves out, which only `clgemm check` runs.
const std::vector<Routine>& untimed_routines();
/// The entries into which the row of axpy-batch cuts its vectors.
inline constexpr Index axpy_batch_count = 7;

/// One row of the benchmark. A routine rated in flop has the sizes of the GEMM that it resembles.
struct Problem : Shape {
  const Routine* routine = nullptr;
  bool complex = false;
  bool upper = false;  // of the matrix as it is stored, as in BLAS
  bool on_right = false;
  Index diagonals = 0;
  ConvolutionShape convolution{};    // a holds its images, and b its filters
  std::optional<Weights> weights{};  // a holds these, not elements of the precision

  bool is(std::string_view real_name) const { return real_name == routine->names.real; }
  bool runs_in_blas_as(std::string_view blas_name) const {
    return routine->names.blas != nullptr && blas_name == routine->names.blas;
  }
  const char* routine_name() const {
    return complex ? routine->names.complex : routine->names.real;
  }
  std::string name() const;
  std::string name_without_weights() const;
  /// Such as N or NT.
  std::string transposition() const;
  /// Of a factorisation: the pivots or the elements of tau that each matrix has.
  Index steps() const { return std::min(m, n); }

  Layout layout(const Operand& operand) const;
  Layout a() const { return layout(routine->a); }
  Layout b() const { return layout(routine->b); }
  Layout c() const { return layout(routine->c); }
  /// Of the whole batch; the largest `Index` where that overflows.
  Index buffer_elements(const Operand& operand) const;

  /// The GEMM whose operands have the same sizes and layouts.
  Problem as_gemm() const;
  /// Real operations, but none on zeros or for the other triangle.
  double useful_flop() const;
  /// Each stored byte counts once if it is read, and once if it is written.
  double bytes_moved(const Arithmetic& precision) const;

  /// Calls take these in turn. Where c is scaled or added to, a second one undoes the first.
  std::vector<AnyScalar> alphas() const;
};

bool is_all_gemm(const std::vector<Problem>& problems);

}  // namespace cli
