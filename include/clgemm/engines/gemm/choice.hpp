#pragma once

#include <string>

#include "../../core/outlined.hpp"
#include "../../core/precision.hpp"
#include "../../params/gemm_direct.hpp"
#include "../../params/gemm_matrix_units.hpp"
#include "../../params/gemm_reshaped.hpp"
#include "../../runtime/device.hpp"

namespace clgemm::detail {

CLGEMM_DETAIL_OUTLINED inline void append_field(std::string& words, const char* name, int value) {
  words += text({" ", name, "=", value});
}

template <class Params>
std::string describe(const Params& values) {
  std::string words = Schema<Params>::name;
  Schema<Params>::visit([&](const char* name, int value) { append_field(words, name, value); },
                        values);
  return words;
}

/// How a product is computed: one main loop's parameters, and what surrounds it.
class GemmChoice {
 public:
  constexpr GemmChoice() = default;
  constexpr GemmChoice(const params::GemmDirect& p, Index split = 1) : slices(split), direct_(p) {}
  constexpr GemmChoice(const params::GemmReshaped& p, Index split = 1, bool transposes = false)
      : slices(split), transposed(transposes), loop_(Loop::reshaped), reshaped_(p) {}
  constexpr GemmChoice(const params::GemmMatrixUnits& p, Index split = 1)
      : slices(split), loop_(Loop::units), units_(p) {}

  /// k is cut into up to this many slices, whose sums a second kernel adds.
  Index slices = 1;
  /// Whether to work on the transposed problem. Only the reshaped kernel can.
  bool transposed = false;

  const params::GemmDirect* direct() const { return loop_ == Loop::direct ? &direct_ : nullptr; }
  const params::GemmReshaped* reshaped() const {
    return loop_ == Loop::reshaped ? &reshaped_ : nullptr;
  }
  const params::GemmMatrixUnits* units() const { return loop_ == Loop::units ? &units_ : nullptr; }

  /// Mesa's `fma` does not even link on a device that lacks the instruction.
  GemmChoice for_device(const DeviceFacts& device, const Format& format) const {
    GemmChoice x = *this;
    if (!device.fuses(format)) x.direct_.fused = x.reshaped_.fused = false;
    return x;
  }

  Index group_items() const {
    if (loop_ == Loop::units) return detail::group_items(units_);
    return loop_ == Loop::direct ? detail::group_items(direct_) : detail::group_items(reshaped_);
  }

  Index group_height() const { return reshaped() != nullptr ? reshaped()->group_n : 1; }

  /// Products along k that the main loop takes at a time.
  Index depth() const {
    if (reshaped() != nullptr) return reshaped()->block_k;
    return direct() != nullptr ? direct()->tile_k : units()->tile_k;
  }

  Index local_bytes(const Arithmetic& arithmetic) const {
    if (units() != nullptr) return detail::local_bytes(*units(), arithmetic);
    return arithmetic.input.sum_bytes() *
           (direct() != nullptr ? local_elements(*direct()) : local_elements(*reshaped()));
  }

  bool fits(const DeviceFacts& device, const Arithmetic& arithmetic) const {
    return group_items() <= device.max_group_items && group_height() <= device.max_group_height &&
           local_bytes(arithmetic) <= device.local_bytes;
  }

  void check_fits(const DeviceFacts& device, const Arithmetic& arithmetic) const {
    if (fits(device, arithmetic)) return;
    detail::check_fits(device, group_items(), local_bytes(arithmetic), arithmetic.name());
    fail<DeviceError>(
        {"group_n is ", group_height(), ", but the device allows ", device.max_group_height});
  }

  std::string description() const {
    if (loop_ == Loop::units) return describe(units_);
    return loop_ == Loop::direct ? describe(direct_) : describe(reshaped_);
  }

 private:
  // A std::variant of these would slow the compiling of every user's file.
  enum class Loop { direct, reshaped, units };

  Loop loop_ = Loop::direct;
  params::GemmDirect direct_;
  params::GemmReshaped reshaped_;
  params::GemmMatrixUnits units_;
};

}  // namespace clgemm::detail
