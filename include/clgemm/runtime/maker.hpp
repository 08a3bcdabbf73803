#pragma once

#include "../core/opencl.hpp"

namespace clgemm::detail {

enum class GpuMaker { other, amd, apple, arm, intel, nvidia, qualcomm };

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
constexpr GpuMaker gpu_maker(cl_device_type type, const char* vendor, const char* name) {
  if ((type & CL_DEVICE_TYPE_GPU) == 0 || (type & CL_DEVICE_TYPE_CPU) != 0) return GpuMaker::other;
  struct Sign {
    const char* start;
    GpuMaker maker;
  };
  constexpr Sign signs[] = {// NOLINT(modernize-avoid-c-arrays): std::array would be compiled anew
                            {"advanced micro", GpuMaker::amd}, {"amd", GpuMaker::amd},
                            {"apple", GpuMaker::apple},        {"arm", GpuMaker::arm},
                            {"mali", GpuMaker::arm},           {"intel", GpuMaker::intel},
                            {"nvidia", GpuMaker::nvidia},      {"qualcomm", GpuMaker::qualcomm},
                            {"adreno", GpuMaker::qualcomm}};
  for (const Sign& sign : signs) {
    if (begins_with(vendor, sign.start) || begins_with(name, sign.start)) return sign.maker;
  }
  return GpuMaker::other;
}

/// Rusticl says of every device that its local memory is only global memory.
constexpr bool always_has_local_memory(GpuMaker maker) {
  return maker != GpuMaker::other && maker != GpuMaker::arm;
}

}  // namespace clgemm::detail
