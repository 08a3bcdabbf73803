#pragma once

// What a device has beyond plain OpenCL C 1.2.

#include <cstddef>
#include <cstdlib>
#include <string>
#include <string_view>
#include <vector>

#include "log.hpp"
#include "status.hpp"

namespace clgemm::detail {

/// A kind of instruction that a kernel may need.
enum class Capability : unsigned {
  sub_groups = 1 << 0,
  dot_product = 1 << 1,  // of four int8
  images = 1 << 2,
  // Matrix units: NVIDIA's, then AMD's, then Intel's.
  mma = 1 << 3,
  wgmma = 1 << 4,
  wmma_gfx11 = 1 << 5,
  wmma_gfx12 = 1 << 6,
  mfma_gfx908 = 1 << 7,
  mfma_gfx90a = 1 << 8,
  mfma_gfx942 = 1 << 9,
  dpas_8 = 1 << 10,
  dpas_16 = 1 << 11
};

/// A set of those.
class Capabilities {
 public:
  constexpr Capabilities() = default;
  constexpr Capabilities(Capability one) : bits_(static_cast<unsigned>(one)) {}

  constexpr bool empty() const { return bits_ == 0; }
  constexpr bool has(Capabilities all) const { return all.without(*this).empty(); }
  constexpr Capabilities without(Capabilities x) const { return Capability{bits_ & ~x.bits_}; }
  constexpr Capabilities operator&(Capabilities x) const { return Capability{bits_ & x.bits_}; }
  constexpr Capabilities operator|(Capabilities x) const { return Capability{bits_ | x.bits_}; }

 private:
  unsigned bits_ = 0;
};

inline constexpr Capabilities all_capabilities = Capability{~0U};
/// Those that the portable kernels can use.
inline constexpr Capabilities portable_capabilities =
    Capabilities(Capability::sub_groups) | Capability::dot_product | Capability::images;

/// What `Auto` does without if a kernel fails. With none, it takes the next of the `fallbacks`.
struct Reliance {
  Capabilities capabilities{};
  const char* name = "";
};

/// Those that `CLGEMM_MATRIX_UNITS` allows.
CLGEMM_DETAIL_OUTLINED inline Capabilities allowed_capabilities() {
  const std::string_view setting = environment("CLGEMM_MATRIX_UNITS");
  const std::string word = in_capitals(setting);
  if (word.empty() || word == "ON" || word == "1") return all_capabilities;
  if (word == "MMA") return all_capabilities.without(Capability::wgmma);
  if (word == "OFF" || word == "0") return portable_capabilities;
  fail({"CLGEMM_MATRIX_UNITS is \"", setting, "\", but must be on, mma or off"});
}

// Queries that the headers of OpenCL 1.2 do not name.
inline constexpr cl_device_info device_max_num_sub_groups = 0x105C;
inline constexpr cl_device_info device_compute_capability_major_nv = 0x4000;
inline constexpr cl_device_info device_compute_capability_minor_nv = 0x4001;
inline constexpr cl_device_info device_sub_group_sizes_intel = 0x4108;

inline bool lists(const std::string& words, const char* name) {
  return words.find(name) != std::string::npos;
}

inline int opencl_major_version(cl_device_id device) {
  const auto version = info<std::string>(device, CL_DEVICE_VERSION);
  const std::size_t digit = version.find_first_of("0123456789");
  return digit != std::string::npos ? version[digit] - '0' : 1;
}

inline int nvidia_capability(cl_device_id device, const std::string& extensions) {
  if (!lists(extensions, "cl_nv_device_attribute_query")) return 0;
  return static_cast<int>(10 * info<cl_uint>(device, device_compute_capability_major_nv) +
                          info<cl_uint>(device, device_compute_capability_minor_nv));
}

CLGEMM_DETAIL_RARE inline bool has_sub_groups(cl_device_id device, const std::string& extensions) {
  // The compiler of PoCL 5 crashes on a shuffle or a broadcast in some loops.
  if (lists(info<std::string>(device, CL_DEVICE_VERSION), "PoCL") &&
      driver_major_version(device) < 7)
    return false;
  const int version = opencl_major_version(device);
  return lists(extensions, "cl_intel_subgroups") ||
         (version >= 2 && lists(extensions, "cl_khr_subgroups")) ||
         (version >= 3 && info<cl_uint>(device, device_max_num_sub_groups) > 0);
}

inline int least_sub_group(cl_device_id device, const std::string& extensions) {
  if (!lists(extensions, "cl_intel_required_subgroup_size")) return 0;
  std::size_t bytes = 0;  // PoCL lists thousands
  check(clGetDeviceInfo(device, device_sub_group_sizes_intel, 0, nullptr, &bytes),
        "clGetDeviceInfo");
  std::vector<std::size_t> all(bytes / sizeof(std::size_t) + 1);
  check(clGetDeviceInfo(device, device_sub_group_sizes_intel, bytes, all.data(), nullptr),
        "clGetDeviceInfo");
  return static_cast<int>(all[0]);
}

/// AMD's drivers name a device for its compiler's target, such as "gfx90a:xnack-". Mesa does not.
inline int amd_target(const std::string& name) {
  return name.compare(0, 3, "gfx") == 0 ? static_cast<int>(std::strtol(&name[3], nullptr, 16)) : 0;
}

/// AMD's instructions are builtins of its own compiler, which no extension announces.
inline Capabilities amd_capabilities(const std::string& name) {
  const int target = amd_target(name);
  const auto is_within = [&](int first, int last) { return first <= target && target <= last; };
  const Capabilities dot = Capability::dot_product;
  if (target == 0x908) return dot | Capability::mfma_gfx908;
  if (target == 0x90a) return dot | Capability::mfma_gfx90a;
  if (is_within(0x940, 0x950)) return dot | Capability::mfma_gfx942;
  if (is_within(0x1100, 0x115f)) return dot | Capability::wmma_gfx11;
  if (is_within(0x1200, 0x120f)) return dot | Capability::wmma_gfx12;
  const bool has_dot = target == 0x906 || is_within(0x1011, 0x1012) || is_within(0x1030, 0x103f);
  return has_dot ? dot : Capabilities();
}

/// `nvidia` and `lanes` are the device's `nvidia_capability` and `least_sub_group`.
CLGEMM_DETAIL_RARE inline Capabilities capabilities_of(cl_device_id device,
                                                       const std::string& extensions, int nvidia,
                                                       int lanes) {
  const auto has = [&](const char* name) { return lists(extensions, name); };
  const bool has_dpas = has("cl_intel_subgroup_matrix_multiply_accumulate");

  Capabilities found = amd_capabilities(info<std::string>(device, CL_DEVICE_NAME));
  const auto add = [&](Capability one, bool is_present) {
    if (is_present) found = found | one;
  };
  add(Capability::sub_groups, has_sub_groups(device, extensions));
  add(Capability::dot_product,
      has("cl_khr_integer_dot_product") || has("cl_arm_integer_dot_product_int8") || nvidia >= 61);
  add(Capability::images, info<cl_bool>(device, CL_DEVICE_IMAGE_SUPPORT) == CL_TRUE);
  add(Capability::mma, nvidia >= 80);
  // Earlier drivers take a tensor map's strides in other units, which no self-test could survive.
  add(Capability::wgmma, nvidia == 90 && driver_major_version(device) >= 555);
  add(Capability::dpas_8, has_dpas && lanes == 8);
  add(Capability::dpas_16, has_dpas && lanes == 16);
  return found;
}

}  // namespace clgemm::detail
