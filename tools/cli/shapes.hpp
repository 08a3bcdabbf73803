#pragma once

#include <istream>
#include <ostream>
#include <string>
#include <vector>

#include "words.hpp"

namespace cli {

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

/// "MxNxK", or "N" for a cube; either may follow a batch's "COUNT:".
Shape parse_shape(const std::string& text, Index default_batch = 1);

/// Reads a table as spreadsheets save them. `notes` gets a line for each row or column that is
/// passed over. Notes and errors name `source` and the line.
std::vector<Shape> read_shapes(std::istream& bytes, const std::string& source, std::ostream& notes,
                               Index default_batch = 1);

/// The same, with the notes on standard error.
std::vector<Shape> read_shapes(const std::string& path, Index default_batch = 1);

}  // namespace cli
