#pragma once

#include <cli/workload.hpp>
#include <cstring>

namespace test {

/// The benchmark's routines, written plainly and apart from the checks that they test. A vector of
/// level 2 is a matrix of one column.
class HostBlas {
 public:
  using Index = clgemm::Index;
  using Number = cli::AnyScalar;

  HostBlas(const cli::Workload& workload, const cli::Problem& problem)
      : w_(workload), p_(problem) {}

  /// Starts c as a backend does.
  void prepare() const {
    std::memset(w_.c.data(), cli::nan_byte, w_.c.bytes());
    w_.fill_output(p_);
  }

  void call(Number alpha) const {
    if (p_.routine->is_reduction()) return reduce();
    // In place, a solve starts from the line with the fewest terms, and a product from the other
    // end.
    const bool is_lower = p_.upper == p_.trans_a;
    const bool forwards = (is_lower != p_.on_right) == solves_;
    for (Index step = 0; step < size(); ++step) {
      const Index offset = forwards ? step : size() - 1 - step;
      const Index i = offset % p_.m;
      const Index j = offset / p_.m % cols_;
      if (cli::stores_triangle(p_.routine->c.structure) && !in_triangle(i, j)) continue;
      set(offset, result(alpha, offset, i, j));
    }
  }

  /// The elements of c.
  Index size() const { return p_.routine->is_reduction() ? 1 : p_.batch * p_.m * cols_; }
  Number c(Index offset) const { return get(w_.c, output_, offset); }

  void set(Index offset, Number value) const {
    cli::visit_element(output_, [&](auto zero) {
      w_.c.as<decltype(zero)>()[offset] = cli::narrowed<decltype(zero)>(value);
    });
  }

  // Changing these makes gemm-relu wrong.
  double bias_weight = 1;
  double relu_floor = 0;

 private:
  static Number get(const cli::HostMemory& from, const cli::Format& format, Index offset) {
    return cli::visit_element(format, [&](auto zero) -> Number {
      return cli::widened(from.as<decltype(zero)>()[offset]);
    });
  }

  Number a(Index offset) const { return get(w_.a, w_.precision.input, offset); }
  Number b(Index offset) const { return get(w_.b, w_.precision.input, offset); }
  bool in_triangle(Index row, Index col) const { return p_.upper ? row <= col : row >= col; }

  Number conj_if_hermitian(Number element) const {
    return p_.is("symm") || p_.is("syrk") || p_.is("syr2k") ? element : std::conj(element);
  }

  Number result(Number alpha, Index offset, Index i, Index j) const {
    if (p_.is("copy")) return a(i);
    if (p_.is("axpy")) return alpha * a(i) + c(i);
    if (p_.is("scal")) return alpha * c(i);
    if (p_.is("omatcopy")) return a(p_.trans_a ? i * p_.n + j : offset);
    if (p_.is("dgmm")) return a(offset) * b(p_.on_right ? j : i);
    if (p_.is("ger"))
      return c(offset) + alpha * (p_.trans_a ? a(offset / p_.n) * b(offset % p_.n) : a(i) * b(j));
    if (p_.is("syr")) {
      const Number sum = c(offset) + alpha * a(i) * std::conj(a(j));
      return i == j ? sum.real() : sum;
    }
    if (p_.routine->takes_images()) return convolved(offset);
    if (p_.routine->sizes == cli::Sizes::nk && !p_.is("gemmt")) return rank_k(i, j);
    const Number sum = product(offset / p_.m / cols_, i, j);
    if (!p_.is("gemm-relu")) return sum;
    const Number bias = cli::visit_element(output_, [&](auto zero) -> Number {
      return cli::widened(cli::bias_at<decltype(zero)>(i, p_.k));
    });
    return std::max(sum.real() + bias_weight * bias.real(), relu_floor);
  }

  /// Of op(A) in batch entry z, stored or not.
  Number op_a(Index z, Index i, Index j) const {
    const auto [row, col] = p_.trans_a ? std::pair(j, i) : std::pair(i, j);
    const cli::Structure structure = p_.routine->a.structure;
    if (structure == cli::Structure::general)
      return a(z * p_.m * depth_ + col * (p_.trans_a ? depth_ : p_.m) + row);
    if (structure == cli::Structure::band) {
      const Index line = p_.a().above + row - col;
      return line >= 0 && line < p_.a().ld() ? a(col * p_.a().ld() + line) : 0;
    }
    if (in_triangle(row, col)) return of_triangle(row, col);
    return structure == cli::Structure::triangular ? 0 : conj_if_hermitian(of_triangle(j, i));
  }

  Number of_triangle(Index row, Index col) const {
    if (!p_.is("spmv")) return a(col * depth_ + row);
    Index offset = p_.upper ? row : row - col;
    for (Index before = 0; before < col; ++before) offset += p_.upper ? before + 1 : p_.n - before;
    return a(offset);
  }

  Number product(Index z, Index i, Index j) const {
    const auto other = [&](Index offset) {
      return p_.routine->reads_output() ? c(offset) : b(z * depth_ * cols_ + offset);
    };
    const Index line = p_.on_right ? j : i;
    Number sum = 0;
    for (Index l = 0; l < depth_; ++l) {
      if (solves_ && l == line) continue;
      sum += p_.on_right ? other(l * p_.m + i) * op_a(z, l, j)
                         : op_a(z, i, l) * other(p_.trans_b ? l * cols_ + j : j * depth_ + l);
    }
    return solves_ ? (c(j * p_.m + i) - sum) / op_a(z, line, line) : sum;
  }

  Number rank_k(Index i, Index j) const {
    Number sum = 0;
    for (Index l = 0; l < p_.k; ++l) {
      const auto op = [&](bool of_b, Index row) {
        const Index offset = p_.trans_a ? row * p_.k + l : l * p_.n + row;
        const Number element = of_b ? b(offset) : a(offset);
        return p_.trans_a ? conj_if_hermitian(element) : element;
      };
      const bool has_b = p_.is("syr2k") || p_.is("her2k");
      sum += op(false, i) * conj_if_hermitian(op(has_b, j));
      if (has_b) sum += op(true, i) * conj_if_hermitian(op(false, j));
    }
    return sum;
  }

  Number convolved(Index offset) const {
    const cli::ConvolutionShape& s = p_.convolution;
    const auto at = [&](Index channels, Index height, Index width, Index image, Index channel,
                        Index y, Index x) {
      return s.channels_last ? ((image * height + y) * width + x) * channels + channel
                             : ((image * channels + channel) * height + y) * width + x;
    };
    const Index pixels = s.output_height() * s.output_width();
    const Index filter = (s.channels_last ? offset : offset / pixels) % s.filters;
    const Index pixel = (s.channels_last ? offset / s.filters : offset) % pixels;
    const Index first = filter / (s.filters / s.groups) * s.filter_channels();
    Number sum = 0;
    for (Index i = 0; i < s.filter_channels() * s.size * s.size; ++i) {
      const Index channel = i / s.size / s.size;
      const Index y = pixel / s.output_width() * s.stride - s.padding + i / s.size % s.size;
      const Index x = pixel % s.output_width() * s.stride - s.padding + i % s.size;
      if (y < 0 || y >= s.height || x < 0 || x >= s.width) continue;
      sum += (a(at(s.channels, s.height, s.width, offset / pixels / s.filters, first + channel, y,
                   x)) -
              static_cast<double>(s.zero_point)) *
             b(at(s.filter_channels(), s.size, s.size, filter, channel, i / s.size % s.size,
                  i % s.size));
    }
    return sum;
  }

  void reduce() const {
    const auto magnitude = [&](Index i) { return std::abs(a(i).real()) + std::abs(a(i).imag()); };
    Number sum = 0;
    Index largest = 0;
    for (Index i = 0; i < p_.n; ++i) {
      if (p_.is("dot")) sum += a(i) * b(i);
      if (p_.is("nrm2")) sum += std::norm(a(i));
      if (p_.is("asum")) sum += magnitude(i);
      if (magnitude(i) > magnitude(largest)) largest = i;
    }
    set(0, p_.is("nrm2") ? std::sqrt(sum) : sum);
    if (p_.is("iamax")) *w_.c.as<Index>() = largest;
  }

  const cli::Workload& w_;
  cli::Problem p_;
  cli::Format output_ =
      p_.routine->is_reduction() ? w_.precision.output.accumulator() : w_.precision.output;
  bool solves_ = p_.is("trsv") || p_.is("trsm");
  Index cols_ = p_.routine->c.structure == cli::Structure::vector ? 1 : p_.n;
  Index depth_ = p_.routine->is_rated_in_flop() ? p_.k : p_.n;
};

}  // namespace test
