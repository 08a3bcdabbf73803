#pragma once

#include <array>
#include <cstddef>
#include <string>

#include "../core/precision.hpp"
#include "capabilities.hpp"
#include "status.hpp"

namespace clgemm::detail {

enum class Vendor { other, amd, apple, arm, intel, nvidia, qualcomm };

/// Ignores the case of the text's letters.
constexpr bool begins_with(const char* words, const char* lower_case) {
  for (; *lower_case != '\0'; ++words, ++lower_case) {
    const bool is_capital = 'A' <= *words && *words <= 'Z';
    if ((is_capital ? *words - 'A' + 'a' : *words) != *lower_case) return false;
  }
  return true;
}

/// Who designed a GPU, whoever wrote its driver. A layer over another interface may give itself as
/// the vendor, so the name counts too. CL_DEVICE_VENDOR_ID would add nothing but mistakes: each
/// Mali has its own, Apple's platform invents them, and PoCL gives Intel's for AMD's CPUs.
constexpr Vendor gpu_vendor(cl_device_type type, const char* vendor, const char* name) {
  if ((type & CL_DEVICE_TYPE_GPU) == 0 || (type & CL_DEVICE_TYPE_CPU) != 0) return Vendor::other;
  struct Sign {
    const char* start;
    Vendor vendor;
  };
  constexpr Sign signs[] = {// NOLINT(modernize-avoid-c-arrays): std::array would be compiled anew
                            {"advanced micro", Vendor::amd}, {"amd", Vendor::amd},
                            {"apple", Vendor::apple},        {"arm", Vendor::arm},
                            {"mali", Vendor::arm},           {"intel", Vendor::intel},
                            {"nvidia", Vendor::nvidia},      {"qualcomm", Vendor::qualcomm},
                            {"adreno", Vendor::qualcomm}};
  for (const Sign& sign : signs) {
    if (begins_with(vendor, sign.start) || begins_with(name, sign.start)) return sign.vendor;
  }
  return Vendor::other;
}

/// Rusticl says of every device that its local memory is only global memory.
constexpr bool always_has_local_memory(Vendor vendor) {
  return vendor != Vendor::other && vendor != Vendor::arm;
}

/// NVIDIA's driver adds local memory of its own to a kernel's, up to 128 bytes as far as seen.
inline constexpr Index nvidia_local_overhead = 256;

/// The local memory that a kernel may declare on any NVIDIA GPU.
inline constexpr Index nvidia_local_bytes = Index{48} * 1024 - nvidia_local_overhead;

/// And on Hopper.
inline constexpr Index hopper_local_bytes = Index{224} * 1024;

/// The library's images have pixels of four words.
inline constexpr Index pixel_bytes = 16;

/// What planning needs to know of a device. A plain value, so that tests can make up others.
struct DeviceInfo {
  bool is_cpu = false;
  bool is_intel_cpu = false;
  bool has_double = false;
  bool has_fma = false;
  bool has_local_memory = false;  // of its own, rather than a part of global memory
  int compute_units = 1;
  int vector_bits = 32;
  int nvidia_capability = 0;  // 90 for Hopper, and 0 for other vendors' devices
  int amd_target = 0;         // 0x1100 for gfx1100, and 0 under other drivers than AMD's
  int least_sub_group = 0;    // that a kernel can require, which only Intel's drivers allow
  Index max_group_size = 1;
  Index max_group_height = 1;  // work-items along the second dimension
  Index local_bytes = 0;
  Index max_buffer_bytes = 0;
  Index max_image_pixels = 0;  // in an image that is made from a buffer
  Capabilities capabilities{};
  Vendor vendor = Vendor::other;
  bool has_nvidia_options = false;  // which PoCL's back end for NVIDIA's GPUs refuses
  /// In one launch. ROCm refuses 2^32, and some devices count them in an int.
  Index max_grid_items = (Index{1} << 31) - 1;
  /// The terms that a plan should give one work-item to add up in a launch.
  Index max_item_terms = Index{1} << 40;
  /// Some drivers give one limit on work-groups for all kernels, and compile each to fit its own.
  bool trusts_kernel_limits = true;

  /// Whether kernels use `fma`, which OpenCL requires for doubles.
  bool fuses(const Format& format) const { return has_fma || format.is_double(); }

  /// A thread has 4 KB of registers on Intel's GPUs up to Arc A, and 8 KB on later ones.
  bool has_few_registers() const { return vendor == Vendor::intel && least_sub_group < 16; }

  bool can_require_sub_group(int size) const {
    return capabilities.has(Capability::sub_groups) && 0 < least_sub_group &&
           least_sub_group <= size;
  }

  /// The most of a buffer that an image covers. Kernels count its bytes in 32 bits.
  Index image_bytes() const { return smaller(max_image_pixels, Index{1} << 27) * pixel_bytes; }

  /// For the library's own buffers. PoCL would otherwise allocate one only as a kernel first uses
  /// it, and abort if it cannot.
  cl_mem_flags buffer_flags(cl_mem_flags access = CL_MEM_READ_WRITE) const {
    return is_cpu ? access | CL_MEM_ALLOC_HOST_PTR : access;
  }
};

/// Why the device can run none of the kernels, or an empty string.
CLGEMM_DETAIL_RARE inline std::string defect_of(cl_device_id device) {
  constexpr std::size_t argument_bytes =
      960;  // those of a depthwise convolution with all its features
  const auto language = info<std::string>(device, CL_DEVICE_OPENCL_C_VERSION);
  const auto version = info<std::string>(device, CL_DEVICE_VERSION);
  for (const std::string& words : {version, language}) {
    const std::size_t number = words.find_first_of("0123456789");
    if (number != std::string::npos && words.compare(number, 3, "1.2") < 0)
      return text({"it has ", words.substr(0, number + 3), ", and clgemm needs 1.2"});
  }
  if (info<cl_bool>(device, CL_DEVICE_AVAILABLE) == CL_FALSE) return "it is not available";
  if (info<cl_bool>(device, CL_DEVICE_COMPILER_AVAILABLE) == CL_FALSE) return "it has no compiler";
  if (info<std::string>(device, CL_DEVICE_PROFILE) == "EMBEDDED_PROFILE" &&
      info<std::string>(device, CL_DEVICE_EXTENSIONS).find("cles_khr_int64") == std::string::npos)
    return "it has no 64-bit integers (long, cles_khr_int64)";
  const auto room = info<std::size_t>(device, CL_DEVICE_MAX_PARAMETER_SIZE);
  if (room >= argument_bytes) return "";
  return text(
      {"its kernels take ", room, " bytes of arguments, and clgemm needs ", argument_bytes});
}

/// Why the device has no room for a kernel, or an empty string.
CLGEMM_DETAIL_RARE inline std::string misfit(const DeviceInfo& device, Index group_size,
                                             Index local_bytes, const char* precision) {
  if (local_bytes > device.local_bytes) {
    return text({"these parameters need ", local_bytes, " bytes of local memory in ", precision,
                 ", but the device has ", device.local_bytes});
  }
  if (group_size <= device.max_group_size) return "";
  return text({"these parameters need a work-group of ", group_size,
               " work-items, but the device allows this kernel ", device.max_group_size});
}

inline void check_fits(const DeviceInfo& device, Index group_size, Index local_bytes,
                       const char* precision) {
  if (group_size > device.max_group_size || local_bytes > device.local_bytes)
    fail<DeviceError>({misfit(device, group_size, local_bytes, precision)});
}

inline void check_item_terms(const DeviceInfo& device, Index terms) {
  const Index most = 4 * device.max_item_terms;  // where there is no other way, with less margin
  if (terms > most) {
    fail<DeviceError>({"with these parameters and this scratch, a work-item would add ", terms,
                       " terms, but the device allows ", most});
  }
}

CLGEMM_DETAIL_RARE inline DeviceInfo info_of(cl_device_id device) {
  const auto extensions = info<std::string>(device, CL_DEVICE_EXTENSIONS);
  const auto item_limits = info<std::array<std::size_t, 8>>(device, CL_DEVICE_MAX_WORK_ITEM_SIZES);
  const auto type = info<cl_device_type>(device, CL_DEVICE_TYPE);
  const auto name = info<std::string>(device, CL_DEVICE_NAME);

  DeviceInfo result;
  result.is_cpu = (type & CL_DEVICE_TYPE_CPU) != 0;
  // Intel's runtime gives itself as the vendor of any CPU.
  result.is_intel_cpu = result.is_cpu && name.find("Intel") != std::string::npos;
  result.vendor =
      gpu_vendor(type, info<std::string>(device, CL_DEVICE_VENDOR).c_str(), name.c_str());
  result.has_double = extensions.find("cl_khr_fp64") != std::string::npos;
  result.has_fma = (info<cl_device_fp_config>(device, CL_DEVICE_SINGLE_FP_CONFIG) & CL_FP_FMA) != 0;
  result.has_local_memory = info<cl_uint>(device, CL_DEVICE_LOCAL_MEM_TYPE) == CL_LOCAL ||
                            always_has_local_memory(result.vendor);
  result.compute_units = static_cast<int>(info<cl_uint>(device, CL_DEVICE_MAX_COMPUTE_UNITS));
  result.vector_bits =
      32 * static_cast<int>(info<cl_uint>(device, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT));
  result.nvidia_capability = nvidia_capability(device, extensions);
  result.amd_target = amd_target(name);
  result.least_sub_group = least_sub_group(device, extensions);
  result.capabilities =
      capabilities_of(device, extensions, result.nvidia_capability, result.least_sub_group);
  if (result.capabilities.has(Capability::images)) {
    result.max_image_pixels =
        static_cast<Index>(info<std::size_t>(device, CL_DEVICE_IMAGE_MAX_BUFFER_SIZE));
  }
  result.max_group_size =
      smaller(static_cast<Index>(info<std::size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE)),
              static_cast<Index>(item_limits[0]));
  result.max_group_height = static_cast<Index>(item_limits[1]);
  result.local_bytes = static_cast<Index>(info<cl_ulong>(device, CL_DEVICE_LOCAL_MEM_SIZE));
  result.max_buffer_bytes =
      static_cast<Index>(info<cl_ulong>(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE));
  result.has_nvidia_options = extensions.find("cl_nv_compiler_options") != std::string::npos;

  result.trusts_kernel_limits = !result.has_nvidia_options;
  // Mesa's software device runs work-items in the lanes of a vector, as a GPU does. It silently
  // ends all their loops after 65,535 steps in all, and a term can take several.
  if (begins_with(name.c_str(), "llvmpipe")) {
    result.is_cpu = result.trusts_kernel_limits = false;
    result.max_item_terms = 4096;
    // Mesa 26 crashes on a kernel that passes an image to a function, unless it inlines that.
    result.capabilities = result.capabilities.without(Capability::images);
  }
  if (result.vendor == Vendor::nvidia) result.local_bytes -= nvidia_local_overhead;
  // Driver 580 reports 48 KB, but that binds only local memory passed as an argument. Where this
  // proves too much, `Auto` falls back.
  if (result.capabilities.has(Capability::wgmma)) result.local_bytes = hopper_local_bytes;
  return result;
}

}  // namespace clgemm::detail
