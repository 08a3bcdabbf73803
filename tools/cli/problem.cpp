#include "problem.hpp"

#include <algorithm>
#include <utility>

namespace cli {

const Routine::Variant* Routine::variant(std::string_view precision) const {
  for (const Variant& candidate : variants) {
    if (precision == candidate.precision.name()) return &candidate;
  }
  return nullptr;
}

Words Routine::precisions() const {
  Words all;
  for (const Variant& each : variants) all.emplace_back(each.precision.name());
  return all;
}

const Routine& routine_named(std::string_view name) {
  for (const Routine& routine : routines()) {
    if (name == routine.names.real) return routine;
  }
  throw std::logic_error("the benchmark lacks " + std::string(name));
}

std::string Problem::name() const {
  return name_without_weights() + (weights ? text({" ", weights->format.name()}) : "");
}

std::string Problem::name_without_weights() const {
  if (is("gemm")) return Shape::name();
  std::string words = text({routine_name(), " "});
  if (routine->takes_mnk()) return words + Shape::name();
  if (routine->takes_images()) return words + convolution.name();
  if (routine->sizes == Sizes::n) return text({words, n});
  if (is_batch()) words += text({batch, ":"});
  words += text({m, "x", routine->sizes == Sizes::nk ? k : n});
  if (routine->takes_side() || routine->takes_uplo() || routine->takes_trans()) words += " ";
  if (routine->takes_side()) words += on_right ? "R" : "L";
  if (routine->takes_uplo()) words += upper ? "U" : "L";
  if (routine->takes_trans()) words += transposition();
  if (routine->takes_diagonals()) words += text({" ", a().ld()});
  return words;
}

std::string Problem::transposition() const {
  const std::string letters = {trans_a ? 'T' : 'N', trans_b ? 'T' : 'N'};
  return letters.substr(0, routine->takes_trans_b() ? 2 : 1);
}

Layout Problem::layout(const Operand& operand) const {
  Index rows = operand.rows != nullptr ? operand.rows(*this) : 0;
  Index cols = operand.cols != nullptr ? operand.cols(*this) : 1;
  const bool transposed = operand.transposed != nullptr && this->*operand.transposed;
  if (transposed) std::swap(rows, cols);
  Layout stored = {operand.structure, rows, cols};
  stored.transposed = transposed;
  stored.conjugated = transposed && routine->c.structure == Structure::hermitian;
  if (stores_triangle(operand.structure)) (upper ? stored.below : stored.above) = 0;
  if (operand.structure == Structure::band) {
    stored.above = std::min(stored.above, std::max((diagonals - 1) / 2, diagonals - rows));
    stored.below = std::min(stored.below, diagonals - 1 - stored.above);
  }
  return stored;
}

Index Problem::buffer_elements(const Operand& operand) const {
  return advanced(0, batch, layout(operand).buffer_elements());
}

Problem Problem::as_gemm() const {
  Problem gemm = {*this, &routine_named("gemm"), complex};
  if (on_right) std::swap(gemm.trans_a, gemm.trans_b);
  if (routine->sizes == Sizes::nk && !routine->takes_trans_b()) gemm.trans_b = !trans_a;
  return gemm;
}

double Problem::useful_flop() const {
  return routine->flop(*this) * static_cast<double>(batch) * (complex ? 4 : 1);
}

double Problem::bytes_moved(const Arithmetic& precision) const {
  Index of_b = b().stored_elements();
  // The band of a wide matrix ends before x does.
  if (routine->takes_diagonals()) of_b = trans_a ? a().end_row(m - 1) : a().end_col(m - 1);
  const int passes = routine->reads_output() ? 2 : 1;
  const Format& format_of_a = weights ? weights->format : precision.input;
  return static_cast<double>(format_of_a.bytes_for(a().stored_elements())) +
         static_cast<double>(of_b) * precision.input.bytes() +
         static_cast<double>(c().stored_elements()) * passes * precision.output.bytes();
}

std::vector<AnyScalar> Problem::alphas() const {
  // No part of a complex alpha is zero, since libraries have shorter loops for that.
  if (routine->output == Output::scaled) {
    const AnyScalar alpha = complex ? AnyScalar(1, 1) : 2;
    return {alpha, 1.0 / alpha};
  }
  if (routine->output != Output::added_to) return {1};
  // Too small to carry a part of c, whose magnitude is at least 1/2, to zero.
  const AnyScalar step(0.125, complex && routine->c.structure != Structure::hermitian ? 0.0625 : 0);
  return {step, -step};
}

bool is_all_gemm(const std::vector<Problem>& problems) {
  return std::all_of(problems.begin(), problems.end(), [](auto& p) { return p.is("gemm"); });
}

}  // namespace cli
