#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "index.hpp"
#include "matrix.hpp"

namespace clgemm {
namespace detail {

/// Where a batch's entries start, from its view's offset.
struct Spacing {
  Index count = 0;
  Index stride = 0;
  Index period = largest_index;
  std::shared_ptr<const std::vector<Index>> offsets{};  // in place of the stride, unless null
};

struct BatchAccess;

}  // namespace detail

/// Matrices or vectors of one size and layout in one buffer, made by `batch`.
template <class View>
class Batch {
 public:
  Index count() const { return spacing_.count; }

 private:
  friend struct detail::BatchAccess;

  Batch(View view, detail::Spacing spacing)
      : view_(std::move(view)), spacing_(std::move(spacing)) {}

  View view_;
  detail::Spacing spacing_;
};

namespace detail {

/// Keeps `Spacing` out of the public interface.
struct BatchAccess {
  template <class View>
  static Batch<View> make(View view, Spacing spacing) {
    return {std::move(view), std::move(spacing)};
  }

  template <class View>
  static const View& view(const Batch<View>& batch) {
    return batch.view_;
  }

  template <class View>
  static const Spacing& spacing(const Batch<View>& batch) {
    return batch.spacing_;
  }

  template <class View>
  static Batch<View> changed(const Batch<View>& batch, View (*change)(const View&)) {
    return {change(batch.view_), batch.spacing_};
  }
};

}  // namespace detail

/// Entry z is the view, moved on by (z mod period) * stride elements.
template <class View>
Batch<View> batch(View view, Index count, Index stride, Index period = detail::largest_index) {
  return detail::BatchAccess::make(std::move(view), {count, stride, period});
}

/// Entry z is the view, moved on by `offsets[z]` elements.
template <class View>
Batch<View> batch(View view, std::vector<Index> offsets) {
  detail::Spacing spacing{static_cast<Index>(offsets.size())};
  spacing.offsets = std::make_shared<const std::vector<Index>>(std::move(offsets));
  return detail::BatchAccess::make(std::move(view), std::move(spacing));
}

template <class T>
Batch<Matrix<T>> transposed(const Batch<Matrix<T>>& matrices) {
  return detail::BatchAccess::changed<Matrix<T>>(matrices, transposed);
}

template <class T>
Batch<Matrix<T>> conjugated(const Batch<Matrix<T>>& matrices) {
  return detail::BatchAccess::changed<Matrix<T>>(matrices, conjugated);
}

template <class T>
Batch<Matrix<T>> adjoint(const Batch<Matrix<T>>& matrices) {
  return conjugated(transposed(matrices));
}

}  // namespace clgemm
