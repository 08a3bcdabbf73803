#pragma once

#include "source.hpp"

namespace clgemm {
namespace detail {

CLGEMM_DETAIL_SHARED_ENUM(ActivationKind, int, "ACTIVATION_", none, relu, clamp, leaky_relu, gelu,
                          silu, logistic, tanh, hard_swish);

struct ActivationValues {
  ActivationKind kind = ActivationKind::none;
  double low = 0;  // or the slope
  double high = 0;
};

}  // namespace detail

/// A function for an `Epilogue`. Its numbers are arguments of the kernel, so they are free to
/// change.
class Activation {
 public:
  static constexpr Activation relu() { return Activation(Kind::relu); }
  static constexpr Activation clamp(double low, double high) {
    return Activation(Kind::clamp, low, high);
  }
  static constexpr Activation leaky_relu(double slope) {
    return Activation(Kind::leaky_relu, slope);
  }
  static constexpr Activation gelu() { return Activation(Kind::gelu); }
  static constexpr Activation silu() { return Activation(Kind::silu); }
  static constexpr Activation logistic() { return Activation(Kind::logistic); }
  static constexpr Activation tanh() { return Activation(Kind::tanh); }
  static constexpr Activation hard_swish() { return Activation(Kind::hard_swish); }

 private:
  template <class Precision>
  friend class Epilogue;

  using Kind = detail::ActivationKind;

  constexpr explicit Activation(Kind kind, double low = 0, double high = 0)
      : values_{kind, low, high} {}

  detail::ActivationValues values_;
};

}  // namespace clgemm
