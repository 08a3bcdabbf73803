#pragma once

#include <string>
#include <variant>

#include "../../core/precision.hpp"
#include "../../params/gemm_direct.hpp"
#include "../../params/gemm_reshaped.hpp"
#include "../../runtime/device.hpp"

namespace clgemm::detail {

/// How a product is computed.
struct GemmChoice {
  std::variant<params::GemmDirect, params::GemmReshaped> params;
  /// k is cut into up to this many slices, whose sums a second kernel adds.
  Index slices = 1;
  /// Whether to work on the transposed problem. Only the reshaped kernel can.
  bool transposed = false;

  const params::GemmDirect* direct() const { return std::get_if<params::GemmDirect>(&params); }
  const params::GemmReshaped* reshaped() const {
    return std::get_if<params::GemmReshaped>(&params);
  }

  Index group_items() const {
    return direct() != nullptr ? detail::group_items(*direct()) : detail::group_items(*reshaped());
  }

  Index group_height() const { return direct() != nullptr ? 1 : reshaped()->group_n; }

  Index local_bytes(const Format& format) const {
    return format.sum_bytes() *
           (direct() != nullptr ? local_elements(*direct()) : local_elements(*reshaped()));
  }

  bool fits(const DeviceFacts& device, const Format& format) const {
    return group_items() <= device.max_group_items && group_height() <= device.max_group_height &&
           local_bytes(format) <= device.local_bytes;
  }

  void check_fits(const DeviceFacts& device, const Format& format) const {
    if (fits(device, format)) return;
    if (local_bytes(format) > device.local_bytes) {
      fail<DeviceError>({"these parameters need ", local_bytes(format),
                         " bytes of local memory in ", format.name, ", but the device has ",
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
    return direct() != nullptr ? describe(*direct()) : describe(*reshaped());
  }

 private:
  template <class Params>
  static std::string describe(const Params& values) {
    std::string words = Schema<Params>::name;
    Schema<Params>::visit(
        [&](const char* name, int value) {
          words += text({" ", name, "=", value});
        },
        values);
    return words;
  }
};

}  // namespace clgemm::detail
