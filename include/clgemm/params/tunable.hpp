#pragma once

// Which calls an entry of the tuning file is for.

#include <array>
#include <complex>
#include <cstddef>
#include <cstdint>

#include "../core/static_vector.hpp"
#include "gemm_cooperative.hpp"
#include "gemm_direct.hpp"
#include "gemm_matrix_units.hpp"
#include "gemm_reshaped.hpp"
#include "level1.hpp"
#include "level2.hpp"
#include "matrix_copy.hpp"
#include "values.hpp"

namespace clgemm::detail {

/// The parameters of GEMM's families.
using GemmParams = ParamsList<params::GemmDirect, params::GemmReshaped, params::GemmMatrixUnits,
                              params::GemmCooperativeMatrix>;

/// Each stands for all routines on its kernel, and is the index of its row in `tunables`.
enum class Tunable { gemm, gemv, ger, axpy, dot, omatcopy };

inline constexpr std::array<const char*, 4> size_names = {"m", "n", "k", "batch"};
inline constexpr std::size_t batch_size = 3;

/// The plain ones, then the mixed ones, then those that only GEMM has.
inline constexpr std::array<Arithmetic, 11> all_precisions = {
    arithmetic_of<float>,
    arithmetic_of<double>,
    arithmetic_of<std::complex<float>>,
    arithmetic_of<std::complex<double>>,
    arithmetic_of<half>,
    arithmetic_of<bfloat16>,
    arithmetic_of<Mixed<half, float>>,
    arithmetic_of<Mixed<bfloat16, float>>,
    arithmetic_of<Mixed<std::int8_t, std::int32_t>>,
    arithmetic_of<Tf32>,
    arithmetic_of<SplitFloat>};

struct TunableInfo {
  const char* name;
  std::size_t letters;     // in its layout: one for each input matrix
  std::size_t first_size;  // its part of `size_names`
  std::size_t end_size;
  std::size_t precisions;  // it takes this many from the start of `all_precisions`
  StaticVector<const ParamsInfo*, 8> structs;

  constexpr bool has(const Arithmetic& precision) const {
    bool found = false;
    for (std::size_t i = 0; i < precisions; ++i) found = found || all_precisions[i] == precision;
    return found;
  }
};

template <class... Structs>
constexpr StaticVector<const ParamsInfo*, 8> infos_of(ParamsList<Structs...> /*list*/) {
  return {&params_info<Structs>...};
}

inline constexpr std::array<TunableInfo, 6> tunables = {
    {{"gemm", 2, 0, 4, 11, infos_of(GemmParams{})},
     {"gemv", 1, 0, 2, 9, {&params_info<params::Gemv>}},
     {"ger", 0, 0, 2, 6, {&params_info<params::Ger>}},
     {"axpy", 0, 1, 2, 6, {&params_info<params::Level1>}},
     {"dot", 0, 1, 2, 6, {&params_info<params::Level1>}},
     {"omatcopy", 1, 0, 2, 6, {&params_info<params::MatrixCopy>}}}};

constexpr const TunableInfo& info_of(Tunable routine) {
  return tunables[static_cast<std::size_t>(routine)];
}

/// A routine on operands of one precision and layout, in the canonical form: its output is
/// column-major.
struct CallKind {
  Tunable routine;
  Arithmetic precision;
  std::array<bool, 2> row_major;  // of A and B

  constexpr bool operator==(const CallKind& other) const {
    return routine == other.routine && row_major[0] == other.row_major[0] &&
           row_major[1] == other.row_major[1] && precision == other.precision;
  }
};

/// The sizes that its routine lacks are 1.
struct CallShape {
  CallKind kind;
  std::array<Index, 4> sizes;
};

struct Range {
  Index least = 1;
  Index most = largest_index;
};

struct Coverage {
  CallKind kind{Tunable::gemm, arithmetic_of<float>, {}};
  std::array<Range, 4> ranges{{{}, {}, {}, {1, 1}}};

  bool covers(const CallShape& call) const {
    for (std::size_t i = 0; i < ranges.size(); ++i) {
      if (call.sizes[i] < ranges[i].least || call.sizes[i] > ranges[i].most) return false;
    }
    return kind == call.kind;
  }

  /// Whether it covers that call, or a smaller one of its kind.
  bool covers_up_to(CallShape call) const {
    for (std::size_t i = 0; i < ranges.size(); ++i)
      call.sizes[i] = smaller(call.sizes[i], ranges[i].most);
    return covers(call);
  }

  /// Of two entries that cover a call, the narrower counts.
  double breadth() const {
    double product = 1;
    for (const Range& range : ranges)
      product *= static_cast<double>(range.most) / static_cast<double>(range.least);
    return product;
  }
};

}  // namespace clgemm::detail
