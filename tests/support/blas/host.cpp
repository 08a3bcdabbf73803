#include "host.hpp"

#include <utility>

namespace test::blas {

Memory::Memory(const Element& type, Index count, bool conjugated)
    : type_(&type), conjugated_(conjugated), bytes_(start_of(std::max<Index>(count, 1))) {
  set(0, {not_a_number, not_a_number});
  for (Index place = 1; place < count; ++place) {
    std::copy_n(bytes_.data(), type.bytes, &bytes_[start_of(place)]);
  }
}

Layout::Layout(MatrixView view, Storage storage, Structure structure)
    : view_(std::move(view)),
      storage_(storage),
      structure_(structure),
      below_(std::max<Index>(view_.rows - 1, 0)),
      above_(std::max<Index>(view_.cols - 1, 0)) {
  if (storage == Storage::band) {
    below_ = std::min(below_, view_.below);
    above_ = std::min(above_, view_.above);
  }
  if (structure != Structure::general) (view_.upper ? below_ : above_) = 0;
}

Index Layout::extent() const {
  Index end = 0;
  for_each_stored([&](Index, Index, Index place) { end = std::max(end, place + 1); });
  return end;
}

}  // namespace test::blas
