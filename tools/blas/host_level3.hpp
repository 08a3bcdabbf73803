#pragma once

// The host's loops over one tile: a GEMM in registers, or else a loop of level 2 for each column.

#include "host_level2.hpp"

namespace blas::host {

/// Of a tile of level 3. Its B stays in the second cache, and a panel of its A in the first.
inline constexpr Index longest_side = 128;

/// C += alpha A B for dense matrices, in blocks of C that fit 16 registers of 16 bytes.
template <class T>
class Gemm {
  static constexpr std::size_t parts = is_complex<T> ? 2 : 1;
  static constexpr std::size_t height = 32 / sizeof(Real<T>);
  static constexpr std::size_t width = 4 / parts;

 public:
  static bool repays_packing(const Operand& a, const Operand& c) {
    return c.rows() >= Index{height} && c.cols() >= 4 && a.cols() >= 4;
  }

  static void run(T alpha, const Operand& a, const Operand& b, const Operand& c) {
    Panel panel;
    for (Index row = 0; row < c.rows(); row += Index{height}) {
      pack(a, row, panel);
      for (Index col = 0; col < c.cols(); col += Index{width}) {
        add(alpha, product(panel, b, col), c, row, col);
      }
    }
  }

 private:
  /// Real parts apart from imaginary ones, so that the compiler can vectorize.
  using Strip = std::array<std::array<Real<T>, height>, parts>;
  using Panel = std::array<Strip, longest_side>;
  using Block = std::array<Strip, width>;

  /// Past an edge the last line is repeated: zero times infinity would raise an exception.
  static Index clamped(Index first, std::size_t offset, Index size) {
    return std::min(first + static_cast<Index>(offset), size - 1);
  }

  static void pack(const Operand& a, Index row, Panel& panel) {
    for (Index p = 0; p < a.cols(); ++p) {
      const Line<T> line = column<T>(a, p);
      Strip& strip = panel[static_cast<std::size_t>(p)];
      for (std::size_t i = 0; i < height; ++i) {
        const T element = line.value(clamped(row, i, a.rows()));
        strip[0][i] = std::real(element);
        if constexpr (is_complex<T>) strip[1][i] = element.imag();
      }
    }
  }

  static void accumulate(const Strip& strip, T factor, Strip& sums) {
#pragma omp simd
    for (std::size_t i = 0; i < height; ++i) {
      if constexpr (is_complex<T>) {
        sums[0][i] += strip[0][i] * factor.real() - strip[1][i] * factor.imag();
        sums[1][i] += strip[0][i] * factor.imag() + strip[1][i] * factor.real();
      } else {
        sums[0][i] += strip[0][i] * factor;
      }
    }
  }

  static Block product(const Panel& panel, const Operand& b, Index col) {
    std::array<Line<T>, width> lines;
    for (std::size_t j = 0; j < width; ++j) lines[j] = column<T>(b, clamped(col, j, b.cols()));
    Block sums{};
    for (Index p = 0; p < b.rows(); ++p) {
      for (std::size_t j = 0; j < width; ++j) {
        accumulate(panel[static_cast<std::size_t>(p)], lines[j].value(p), sums[j]);
      }
    }
    return sums;
  }

  static void add(T alpha, const Block& sums, const Operand& c, Index row, Index col) {
    const auto rows = std::min(height, static_cast<std::size_t>(c.rows() - row));
    const auto cols = std::min(width, static_cast<std::size_t>(c.cols() - col));
    for (std::size_t j = 0; j < cols; ++j) {
      const Line<T> line = column<T>(c, col + static_cast<Index>(j));
      for (std::size_t i = 0; i < rows; ++i) {
        T sum = sums[j][0][i];
        if constexpr (is_complex<T>) sum.imag(sums[j][1][i]);
        line[row + static_cast<Index>(i)] += scaled(alpha, sum);
      }
    }
  }
};

/// C += alpha A B, in the stored part of C. A triangle must not be transposed.
template <class T>
void add_by_columns(T alpha, const Operand& a, const Operand& b, const Operand& c) {
  for (Index j = 0; j < c.cols(); ++j) {
    const Range rows = c.is_structured() ? c.stored.stored_in_column(j) : Range{0, c.rows()};
    const Line<T> x = column<T>(b, j);
    const Line<T> y = column<T>(c, j);
    if (a.is_structured()) {
      symv(alpha, a, x, y);
    } else if (a.cols() == 1 && a.stored.scheme != Scheme::band) {
      axpy(rows, scaled(alpha, x.value(0)), column<T>(a, 0), y);
    } else {
      gemv(rows, alpha, a, x, y);
    }
  }
}

template <class T>
void add_product(const Call& call, T alpha, const Operand& a, const Operand& b) {
  const Operand& c = call.c;
  const bool is_on_matrices = call.operation != Operation::matrix_vector && !a.is_structured();
  if (is_on_matrices && !c.is_structured() && Gemm<T>::repays_packing(a, c)) {
    Gemm<T>::run(alpha, a, b, c);
  } else if (is_on_matrices && c.is_transposed) {
    add_by_columns(alpha, b.transposed(), a.transposed(), c.transposed());
  } else {
    add_by_columns(alpha, a, b, c);
  }
}

template <class T>
void multiply(const Call& call) {
  const Operand& c = call.c;
  const bool is_hermitian = c.structure == Structure::hermitian;
  for (Index j = 0; call.beta != 1.0 && j < c.stored.cols; ++j) {
    scale(c.stored.stored_in_column(j), narrowed<T>(call.beta), stored_column<T>(c, j));
  }
  if (call.a.cols() > 0) {
    const T alpha = narrowed<T>(call.alpha);
    add_product(call, alpha, call.a, call.b);
    if (call.adds_mirror_image && c.is_structured()) {
      add_product(call, conjugate_if(is_hermitian, alpha), call.b.mirrored(c.structure),
                  call.a.mirrored(c.structure));
    }
  }
  for (Index j = 0; is_hermitian && j < c.cols(); ++j) {
    T& diagonal = stored_column<T>(c, j)[j];
    diagonal = std::real(diagonal);
  }
}

template <class T>
void apply_triangle(const Call& call) {
  const bool solves = call.operation == Operation::trsv || call.operation == Operation::trsm;
  for (Index j = 0; j < call.c.cols(); ++j) {
    const Line<T> x = column<T>(call.c, j);
    scale({0, call.c.rows()}, narrowed<T>(call.alpha), x);
    solves ? trsv(call.a, x) : trmv(call.a, x);
  }
}

}  // namespace blas::host
