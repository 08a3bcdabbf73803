#pragma once

#include <clgemm/core/index.hpp>
#include <istream>
#include <string>
#include <vector>

namespace cli {

using clgemm::Index;

/// A GEMM in BLAS's terms: tight column-major operands, where C is m x n and op(A) is m x k.
struct Shape {
  Index m = 0;
  Index n = 0;
  Index k = 0;
  bool trans_a = false;
  bool trans_b = false;

  Index lda() const { return trans_a ? k : m; }
  Index ldb() const { return trans_b ? n : k; }

  /// Real operations, with `parts` numbers to an element.
  double flop(int parts) const {
    return 2.0 * parts * parts * static_cast<double>(m * n) * static_cast<double>(k);
  }

  std::string name() const;
};

/// A whole number from 1 to 2^31 - 1, which is all that the peers take. `what` names it in errors.
Index parse_count(const std::string& text, const std::string& what);

/// "MxNxK", or "N" for a cube.
Shape parse_shape(const std::string& text);

/// Reads a table as spreadsheets save them. Errors name `source` and the line.
std::vector<Shape> read_shapes(std::istream& table, const std::string& source);
std::vector<Shape> read_shapes(const std::string& path);

/// Splits at a separator outside double quotes, and trims each cell.
std::vector<std::string> split(const std::string& line, char separator);

}  // namespace cli
