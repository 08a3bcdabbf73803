#pragma once

#include <cstdint>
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
  Index repeat = 1;                                     // the entries in a row that share a place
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

/// Each entry serves `times` in a row, as keys and values do in grouped-query attention.
template <class View>
Batch<View> repeated(const Batch<View>& entries, Index times) {
  if (times < 1)
    detail::fail({"repeated: each entry must serve at least once, not ", times, " times"});
  detail::Spacing spacing = detail::BatchAccess::spacing(entries);
  if (spacing.count > 0) spacing.count = detail::advanced(0, spacing.count, times);
  spacing.repeat = detail::advanced(0, spacing.repeat, times);
  return detail::BatchAccess::make(detail::BatchAccess::view(entries), std::move(spacing));
}

template <class View>
auto transposed(const Batch<View>& matrices)
    -> Batch<decltype(transposed(std::declval<const View&>()))> {
  return detail::BatchAccess::make(transposed(detail::BatchAccess::view(matrices)),
                                   detail::BatchAccess::spacing(matrices));
}

template <class T>
Batch<Matrix<T>> conjugated(const Batch<Matrix<T>>& matrices) {
  return detail::BatchAccess::make(conjugated(detail::BatchAccess::view(matrices)),
                                   detail::BatchAccess::spacing(matrices));
}

template <class T>
Batch<Matrix<T>> adjoint(const Batch<Matrix<T>>& matrices) {
  return conjugated(transposed(matrices));
}

/// Entries of a batch that the device chooses, made by `indexed`.
template <class View>
class Indexed {
 public:
  Indexed(Batch<View> choices, Vector<std::int32_t> indices)
      : choices_(std::move(choices)), indices_(std::move(indices)) {}

  const Batch<View>& choices() const { return choices_; }
  const Vector<std::int32_t>& indices() const { return indices_; }
  Index count() const { return indices_.size(); }

 private:
  Batch<View> choices_;
  Vector<std::int32_t> indices_;
};

/// Entry z is entry `indices[z]` of the batch. An index out of range is clamped.
template <class View>
Indexed<View> indexed(Batch<View> choices, Vector<std::int32_t> indices) {
  return {std::move(choices), std::move(indices)};
}

template <class View>
auto transposed(const Indexed<View>& x) -> decltype(indexed(transposed(x.choices()), x.indices())) {
  return indexed(transposed(x.choices()), x.indices());
}

/// A batch of matrices whose numbers of rows only the device knows, made by `ragged`.
template <class T>
class Ragged {
 public:
  Ragged(Matrix<T> matrix, Vector<std::int32_t> ends)
      : matrix_(std::move(matrix)), ends_(std::move(ends)) {}

  const Matrix<T>& matrix() const { return matrix_; }
  const Vector<std::int32_t>& ends() const { return ends_; }
  Index count() const { return ends_.size(); }

 private:
  Matrix<T> matrix_;
  Vector<std::int32_t> ends_;
};

/// Entry z is the rows from `ends[z - 1]`, or from 0, to before `ends[z]`. An end out of range is
/// clamped.
template <class T>
Ragged<T> ragged(Matrix<T> matrix, Vector<std::int32_t> ends) {
  return {std::move(matrix), std::move(ends)};
}

}  // namespace clgemm
