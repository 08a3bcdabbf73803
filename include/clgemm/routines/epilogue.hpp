#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>

#include "../engines/problems.hpp"

namespace clgemm {

namespace detail {

/// Whether a view is a matrix of T, perhaps in planes, or a batch of those.
template <class View, class T>
inline constexpr bool is_rows =
    is_one_of<View, Matrix<T>, Batch<Matrix<T>>, InPlanes<T>, Batch<InPlanes<T>>>;

/// Whether an epilogue in that precision can store a T.
template <class Precision, class T>
inline constexpr bool can_store = std::is_same_v<T, OutputOf<Precision>> ||
                                  (arithmetic_of<Precision>.input.is_integer() &&
                                   is_one_of<T, std::int8_t, std::uint8_t, float, half, bfloat16>);

/// Whether inputs in that precision may hold T.
template <class Precision, class T>
inline constexpr bool can_load = std::is_same_v<T, InputOf<Precision>> ||
                                 (arithmetic_of<Precision>.input.is_integer() &&
                                  std::is_same_v<T, std::uint8_t>);

struct EpilogueAccess;

}  // namespace detail

/// What `Gemm`, `Gemv` or `Convolution` does to each result before it is stored. Each function
/// returns a copy with that step set, or replaced. The steps run in the order in which they are
/// declared here.
template <class Precision>
class Epilogue {
  static_assert(detail::is_real<Precision>, "clgemm: an epilogue needs a real precision");

  using Out = detail::OutputOf<Precision>;
  using Steps = detail::EpilogueSteps;
  static constexpr bool is_integer = detail::arithmetic_of<Precision>.input.is_integer();

 public:
  /// What is subtracted from the elements of A: one number, or one for each row.
  [[nodiscard]] Epilogue zero_point_by_row(Index all) const { return zero_point(0, all); }
  template <class T>
  [[nodiscard]] Epilogue zero_point_by_row(const Vector<T>& x) const {
    return zero_point(0, x);
  }

  /// The same for B and its columns.
  [[nodiscard]] Epilogue zero_point_by_col(Index all) const { return zero_point(1, all); }
  template <class T>
  [[nodiscard]] Epilogue zero_point_by_col(const Vector<T>& x) const {
    return zero_point(1, x);
  }

  /// beta multiplies this in place of the output, which is then only written.
  template <class View>
  [[nodiscard]] Epilogue addend(const View& c) const {
    constexpr bool is_vector = detail::is_one_of<View, Vector<Out>, Batch<Vector<Out>>>;
    static_assert(detail::is_rows<View, Out> || is_vector || std::is_same_v<View, Images<Out>>,
                  "clgemm: an addend is a matrix, a vector, a batch or images of C's type");
    Epilogue next = *this;
    const auto kept = std::make_shared<const View>(c);
    next.addend_ = kept;
    next.steps_.addend.reset();
    next.steps_.addend_images.reset();
    next.steps_.addend_vector.reset();
    if constexpr (std::is_same_v<View, Images<Out>>) {
      next.steps_.addend_images = detail::operand_of(*kept);
    } else if constexpr (is_vector) {
      next.steps_.addend_vector = detail::operand_of(detail::entry_of(*kept));
      next.steps_.addend.emplace().batch = detail::layout_of(*kept);
    } else {
      next.steps_.addend = detail::operand_of(*kept);
    }
    return next;
  }

  [[nodiscard]] Epilogue scale_by_row(const Vector<float>& x) const {
    return scale(Steps::row_scale, x);
  }
  [[nodiscard]] Epilogue scale_by_col(const Vector<float>& x) const {
    return scale(Steps::col_scale, x);
  }

  template <class T>
  [[nodiscard]] Epilogue bias_by_row(const Vector<T>& x) const {
    return bias(Steps::row_bias, x);
  }

  template <class T>
  [[nodiscard]] Epilogue bias_by_col(const Vector<T>& x) const {
    return bias(Steps::col_bias, x);
  }

  [[nodiscard]] Epilogue activation(const Activation& function) const {
    Epilogue next = *this;
    next.steps_.activation = function.values_;
    return next;
  }

  /// An OpenCL C expression of `value`, `row` and `col`, and of the numbers as `arg0` to `arg3`.
  /// Those are arguments of the kernel, so they are free to change.
  template <class... Numbers>
  [[nodiscard]] Epilogue expression(std::string text, Numbers... numbers) const {
    static_assert(sizeof...(Numbers) <= 4 && (std::is_arithmetic_v<Numbers> && ...),
                  "clgemm: an expression takes up to four numbers");
    Epilogue next = *this;
    next.steps_.numbers = {{number(numbers)...}};
    next.expression_ = std::make_shared<const std::string>(std::move(text));
    next.steps_.expression = next.expression_->c_str();
    return next;
  }

  /// What is added to a result of 8 bits, once that is rounded.
  [[nodiscard]] Epilogue output_zero_point(Index x) const {
    static_assert(is_integer, "clgemm: only int8 takes zero points");
    Epilogue next = *this;
    next.steps_.output_zero_point = x;
    return next;
  }

 private:
  friend struct detail::EpilogueAccess;

  template <class T>
  static Steps::Number number(T x) {
    if constexpr (std::is_integral_v<T>) {
      return {detail::NumberKind::integer, static_cast<Index>(x)};
    } else {
      return {detail::NumberKind::floating, 0, static_cast<double>(x)};
    }
  }

  Epilogue zero_point(std::size_t side, Index all) const {
    static_assert(is_integer, "clgemm: only int8 takes zero points");
    Epilogue next = *this;
    next.steps_.vectors[Steps::row_zero_point + side].reset();
    next.steps_.zero_points[side] = all;
    return next;
  }

  template <class T>
  Epilogue zero_point(std::size_t side, const Vector<T>& x) const {
    static_assert(detail::is_one_of<T, std::int8_t, std::uint8_t>,
                  "clgemm: zero points have the type of their operand");
    return zero_point(side, 0).with(side == 0 ? Steps::row_zero_point : Steps::col_zero_point, x);
  }

  Epilogue scale(Steps::Slot slot, const Vector<float>& x) const {
    static_assert(is_integer, "clgemm: only int8 takes a scale; elsewhere use alpha or Dgmm");
    return with(slot, x);
  }

  template <class T>
  Epilogue bias(Steps::Slot slot, const Vector<T>& x) const {
    static_assert(detail::is_one_of<T, Out, Real<Precision>>,
                  "clgemm: a bias has the type of C, or float beside a C of 16 bits or int32");
    return with(slot, x);
  }

  template <class T>
  Epilogue with(Steps::Slot slot, const Vector<T>& x) const {
    Epilogue next = *this;
    next.buffers_[slot] = x.buffer();
    next.steps_.vectors[slot] = detail::operand_of(x);
    return next;
  }

  Steps steps_;
  // These keep alive what the steps point to.
  std::array<cl::Buffer, Steps::slots> buffers_;
  std::shared_ptr<const void> addend_;
  std::shared_ptr<const std::string> expression_;
};

namespace detail {

struct EpilogueAccess {
  /// For a routine of that precision.
  template <class Precision, class P>
  static const EpilogueSteps& steps(const Epilogue<P>& epilogue) {
    static_assert(std::is_same_v<P, Precision>,
                  "clgemm: the epilogue has another precision; give it the routine's");
    return epilogue.steps_;
  }
};

}  // namespace detail

}  // namespace clgemm
