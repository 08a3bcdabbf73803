#pragma once

#include <string>
#include <variant>

#include "../../core/precision.hpp"
#include "../../params/gemm_direct.hpp"
#include "../../params/gemm_matrix_units.hpp"
#include "../../params/gemm_reshaped.hpp"
#include "../../runtime/device.hpp"

namespace clgemm::detail {

template <class Params>
std::string describe(const Params& values) {
  std::string words = Schema<Params>::name;
  Schema<Params>::visit(
      [&](const char* name, int value) {
        words += text({" ", name, "=", value});
      },
      values);
  return words;
}

/// How a product is computed.
struct GemmChoice {
  std::variant<params::GemmDirect, params::GemmReshaped, params::GemmMatrixUnits> params;
  /// k is cut into up to this many slices, whose sums a second kernel adds.
  Index slices = 1;
  /// Whether to work on the transposed problem. Only the reshaped kernel can.
  bool transposed = false;

  const params::GemmDirect* direct() const { return std::get_if<params::GemmDirect>(&params); }
  const params::GemmReshaped* reshaped() const {
    return std::get_if<params::GemmReshaped>(&params);
  }
  const params::GemmMatrixUnits* units() const {
    return std::get_if<params::GemmMatrixUnits>(&params);
  }

  Index group_items() const {
    return std::visit([](const auto& p) { return detail::group_items(p); }, params);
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
    if (local_bytes(arithmetic) > device.local_bytes) {
      fail<DeviceError>({"these parameters need ", local_bytes(arithmetic),
                         " bytes of local memory in ", arithmetic.name(), ", but the device has ",
                         device.local_bytes});
    }
    if (group_items() > device.max_group_items) {
      fail<DeviceError>({"these parameters need a work-group of ", group_items(),
                         " items, but the device allows this kernel ", device.max_group_items});
    }
    fail<DeviceError>(
        {"group_n is ", group_height(), ", but the device allows ", device.max_group_height});
  }

  std::string description() const {
    return std::visit([](const auto& p) { return describe(p); }, params);
  }
};

}  // namespace clgemm::detail
