#include "reference.hpp"

#include <algorithm>
#include <cmath>

namespace test::networks {
namespace {

/// x times a factor, which may reach 0 sooner than x reaches infinity.
double gated(double x, double factor) { return factor == 0 ? 0 : x * factor; }

double logistic(double x) { return 1 / (1 + std::exp(-x)); }

double activated(const Steps& steps, double x) {
  if (std::isnan(x)) return x;
  switch (steps.curve) {
    case Curve::none:
      return x;
    case Curve::relu:
      return std::max(x, 0.0);
    case Curve::clamp:
      return std::clamp(x, steps.low, steps.high);
    case Curve::leaky_relu:
      return gated(x, x < 0 ? steps.low : 1);
    case Curve::gelu:
      return gated(x, std::erfc(-x / std::sqrt(2.0)) / 2);
    case Curve::silu:
      return gated(x, logistic(x));
    case Curve::logistic:
      return logistic(x);
    case Curve::tanh:
      return std::tanh(x);
    case Curve::hard_swish:
      return gated(x, std::clamp(x + 3, 0.0, 6.0) / 6);
  }
  return x;
}

double saturated(double x, const Element& type) {
  const double limit = type.bytes == 1 ? 0x1p7 : 0x1p31;
  return std::isnan(x) ? 0 : std::clamp(std::nearbyint(x), -limit, limit - 1);
}

}  // namespace

bool Expected::admits(Value found) const {
  if (std::isnan(value.real())) return std::isnan(found.real());
  return found == value || (std::isfinite(value.real()) && std::abs(found - value) <= tolerance);
}

Expected finished(const Routine& routine, const Steps& steps, const Result& result) {
  const Element& output = *routine.output;
  if (output.is_complex) return {output.rounded(result.value)};

  const double sum = result.value.real();
  const double x =
      steps.has_wide_bias ? sum * result.scale + result.bias : (sum + result.bias) * result.scale;
  double y = activated(steps, x);
  if (steps.expression) y = steps.expression->meaning(y, result.row, result.col);

  const Value stored = output.is_integer() ? saturated(y, output) : output.rounded(y);
  if (steps.curve < Curve::gelu || !std::isfinite(x)) return {stored};
  // OpenCL allows erf 16 units in the last place, which count in full where 1 + erf cancels.
  const double epsilon = routine.sum->is_double() ? 0x1p-52 : 0x1p-23;
  const double error = 32 * epsilon * (std::abs(y) + std::min(std::abs(x), 8.0));
  return {stored, error + (output.is_integer() ? 1 : output.epsilon * std::abs(y))};
}

}  // namespace test::networks
