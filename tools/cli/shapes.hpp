#pragma once

#include <clgemm/core/index.hpp>
#include <istream>
#include <string>
#include <utility>
#include <vector>

namespace cli {

using clgemm::Index;

/// A GEMM in BLAS's terms: tight column-major operands, where C is m x n and op(A) is m x k.
/// The members of a batch follow each other with no gap.
struct Shape {
  Index m = 0;
  Index n = 0;
  Index k = 0;
  bool trans_a = false;
  bool trans_b = false;
  Index batch = 1;

  bool is_batch() const { return batch > 1; }
  Index lda() const { return trans_a ? k : m; }
  Index ldb() const { return trans_b ? n : k; }

  /// Real operations, with `parts` numbers to an element.
  double flop(int parts) const {
    return 2.0 * parts * parts * static_cast<double>(m * n) * static_cast<double>(k * batch);
  }

  std::string name() const;
};

/// All that the peers take.
inline constexpr Index largest_count = 2147483647;

/// A whole number from `least` to `largest_count`. `what` names it in errors.
Index parse_count(const std::string& text, const std::string& what, Index least = 1);

/// The count of "COUNT:rest" or else the default, and the rest.
std::pair<Index, std::string> split_count(const std::string& text, Index default_count);

/// "MxNxK", or "N" for a cube; either may follow a batch's "COUNT:".
Shape parse_shape(const std::string& text, Index default_batch = 1);

/// Reads a table as spreadsheets save them. Errors name `source` and the line.
std::vector<Shape> read_shapes(std::istream& table, const std::string& source,
                               Index default_batch = 1);
std::vector<Shape> read_shapes(const std::string& path, Index default_batch = 1);

/// Splits at a separator outside double quotes, and trims each cell.
std::vector<std::string> split(const std::string& line, char separator);

}  // namespace cli
