#include "problem.hpp"

#include <algorithm>
#include <clgemm/core/text.hpp>
#include <utility>

namespace cli {
namespace {

using clgemm::detail::advanced;
using clgemm::detail::text;

/// A matrix of level 2 counts as `in_matrix` elements.
Extents extents(const Problem& p, Index in_matrix) {
  const RoutineFacts& facts = p.facts();
  Extents all = {p.n, p.n, facts.output == Output::one_number ? 1 : p.n};
  const auto batch_of = [&](Index elements) { return advanced(0, p.batch, elements); };
  if (facts.is_product()) all = {batch_of(p.m * p.k), batch_of(p.k * p.n), batch_of(p.m * p.n)};
  if (facts.family == Family::convolution) {
    all = {p.convolution.input_elements(), p.convolution.filters * p.k, p.m * p.n};
  }
  if (facts.family == Family::sided) all = {p.k * p.k, p.m * p.n, p.m * p.n};
  if (facts.family == Family::matrix_copy) all = {p.m * p.n, p.on_right ? p.n : p.m, p.m * p.n};
  if (facts.family == Family::level2) all = {in_matrix, p.n, p.m};
  if (facts.updates_matrix()) all = {p.m, p.n, in_matrix};
  return {facts.inputs > 0 ? all.a : 0, facts.inputs > 1 ? all.b : 0, all.c};
}

}  // namespace

std::string Problem::name() const {
  if (routine == Routine::gemm) return Shape::name();
  if (facts().family == Family::gemm) return text({routine_name(), " ", Shape::name()});
  if (facts().family == Family::convolution) return text({routine_name(), " ", convolution.name()});
  if (facts().family == Family::level1) return text({routine_name(), " ", n});
  std::string words =
      text({routine_name(), " ", m, "x", facts().family == Family::rank_k ? k : n, " "});
  if (facts().has_side()) words += on_right ? "R" : "L";
  if (facts().has_triangle()) words += upper ? "U" : "L";
  if (facts().can_transpose()) words += transposition();
  if (facts().form == Form::band) words += text({" ", matrix().ld()});
  return words;
}

std::string Problem::transposition() const {
  const std::string letters = {trans_a ? 'T' : 'N', trans_b ? 'T' : 'N'};
  return letters.substr(0, facts().can_transpose_b() ? 2 : 1);
}

StoredMatrix Problem::matrix() const {
  Index rows = trans_a ? n : m;
  Index cols = trans_a ? m : n;
  if (facts().family == Family::sided) rows = cols = k;
  StoredMatrix stored = {facts().form, rows, cols, rows - 1, cols - 1};
  if (facts().has_triangle()) (upper ? stored.below : stored.above) = 0;
  if (facts().form == Form::band) {
    stored.above = std::min(stored.above, std::max((diagonals - 1) / 2, diagonals - rows));
    stored.below = std::min(stored.below, diagonals - 1 - stored.above);
  }
  return stored;
}

Extents Problem::buffer_elements() const { return extents(*this, matrix().buffer_elements()); }

Problem Problem::as_gemm() const {
  Problem gemm = {{m, n, k, trans_a, trans_b, batch}, Routine::gemm, complex};
  if (on_right) std::swap(gemm.trans_a, gemm.trans_b);
  if (facts().family == Family::rank_k && routine != Routine::gemmt) gemm.trans_b = !trans_a;
  return gemm;
}

double Problem::useful_flop() const {
  const double of_gemm = flop(complex ? 2 : 1);
  if (facts().family != Family::rank_k) {
    return facts().form == Form::triangular ? of_gemm / 2 : of_gemm;
  }
  const double each = of_gemm * static_cast<double>(n + 1) / static_cast<double>(2 * n);
  return facts().adds_two_products() ? 2 * each : each;
}

double Problem::bytes_moved(const Arithmetic& precision) const {
  const StoredMatrix stored = matrix();
  Extents used = extents(*this, stored.stored_elements());
  // The band of a wide matrix ends before x does.
  if (stored.form == Form::band) used.b = trans_a ? stored.end_row(m - 1) : stored.end_col(m - 1);
  const double inputs = static_cast<double>(used.a + used.b) * precision.input.bytes();
  if (facts().output == Output::one_number) return inputs;
  const int passes = facts().reads_output() ? 2 : 1;
  return inputs + static_cast<double>(used.c) * passes * precision.output.bytes();
}

std::array<AnyScalar, 2> Problem::alphas() const {
  // No part of a complex factor is zero, since libraries have shorter loops for that.
  if (routine == Routine::scal) {
    const AnyScalar factor = complex ? AnyScalar(1, 1) : 2;
    return {factor, 1.0 / factor};
  }
  if (facts().output != Output::added_to) return {1, 1};
  // Too small to carry a part of c, whose magnitude is at least 1/2, to zero.
  const AnyScalar step(0.125, complex && routine != Routine::syr ? 0.0625 : 0);
  return {step, -step};
}

std::string Problem::blas_name(char letter) const {
  const std::string prefix(1, letter);
  if (facts().is_gemm_to_peers()) return prefix + "gemm";
  if (routine == Routine::iamax) return "i" + prefix + "amax";
  const bool has_real_result = complex && (routine == Routine::nrm2 || routine == Routine::asum);
  if (has_real_result) return (letter == 'c' ? "s" : "d") + prefix + routine_name();
  return prefix + routine_name();
}

bool is_all_gemm(const std::vector<Problem>& problems) {
  return std::all_of(problems.begin(), problems.end(),
                     [](const Problem& problem) { return problem.routine == Routine::gemm; });
}

}  // namespace cli
