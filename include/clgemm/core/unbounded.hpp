#pragma once

#include <cmath>

namespace clgemm::detail {

/// A number whose products and quotients round as `Number`'s do, but never overflow or underflow.
template <class Number>
class Unbounded {
 public:
  /// value * 2^exponent
  Unbounded(Number value, int exponent = 0) {
    fraction_ = std::frexp(value, &exponent_);
    exponent_ = is_ordinary() ? exponent_ + exponent : 0;
  }

  Number value() const { return std::ldexp(fraction_, exponent_); }

  /// Whether it is neither zero, infinite nor NaN.
  bool is_ordinary() const { return std::isnormal(fraction_); }
  bool is_zero() const { return fraction_ == 0; }
  bool is_negative() const { return fraction_ < 0; }

  friend Unbounded operator*(Unbounded a, Unbounded b) {
    return {a.fraction_ * b.fraction_, a.exponent_ + b.exponent_};
  }
  friend Unbounded operator/(Unbounded a, Unbounded b) {
    return {a.fraction_ / b.fraction_, a.exponent_ - b.exponent_};
  }

 private:
  Number fraction_;
  int exponent_ = 0;
};

}  // namespace clgemm::detail
