#pragma once

// What the makers' own drivers report of some GPUs. These facts were not read from hardware.

#include <array>
#include <clgemm/runtime/capabilities.hpp>
#include <cstddef>
#include <map>
#include <string>

#include "../support/mock_opencl.hpp"

namespace test {

struct Driver {
  const char* vendor;
  const char* version;
  const char* extensions;
  cl_device_fp_config arithmetic;
};

struct Gpu {
  Driver driver;
  const char* name;
  cl_uint compute_units;
  std::size_t group_items;
  cl_ulong local_kilobytes;
  std::string extensions{};         // beside the driver's
  std::size_t least_sub_group = 0;  // that a kernel can require
};

/// By the names that tools/check-scratch gives them.
inline std::map<std::string, Gpu> described_gpus() {
  constexpr cl_device_fp_config least = CL_FP_ROUND_TO_NEAREST | CL_FP_INF_NAN;
  constexpr cl_device_fp_config exact = least | CL_FP_FMA | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
  const Driver amd{"Advanced Micro Devices, Inc.", "OpenCL 2.0",
                   "cl_khr_fp16 cl_khr_fp64 cl_khr_subgroups", exact};
  const Driver intel{"Intel(R) Corporation", "OpenCL 3.0 NEO",
                     "cl_khr_fp16 cl_khr_integer_dot_product cl_khr_subgroup_shuffle "
                     "cl_intel_subgroups cl_intel_required_subgroup_size",
                     exact};
  const Driver qualcomm{"QUALCOMM", "OpenCL 3.0 Adreno(TM) 740",
                        "cl_khr_fp16 cl_khr_subgroups cl_khr_integer_dot_product", least};
  const Driver arm{"ARM", "OpenCL 3.0", "cl_khr_fp16 cl_khr_subgroups cl_khr_integer_dot_product",
                   least | CL_FP_FMA};
  const std::string xmx = " cl_intel_subgroup_matrix_multiply_accumulate";
  const std::string fp64 = " cl_khr_fp64";
  return {{"gfx1030", {amd, "gfx1030", 40, 256, 64}},
          {"gfx1100", {amd, "gfx1100", 48, 256, 64}},
          {"gfx1201", {amd, "gfx1201", 32, 256, 64}},
          {"gfx942", {amd, "gfx942:sramecc+:xnack-", 304, 256, 64}},
          {"tgllp", {intel, "Intel(R) Iris(R) Xe Graphics", 96, 512, 64, "", 8}},
          {"dg2", {intel, "Intel(R) Arc(TM) A770 Graphics", 512, 1024, 64, xmx, 8}},
          {"bmg", {intel, "Intel(R) Arc(TM) B580 Graphics", 160, 1024, 128, xmx + fp64, 16}},
          {"pvc", {intel, "Intel(R) Data Center GPU Max 1100", 448, 1024, 128, xmx + fp64, 16}},
          {"adreno", {qualcomm, "QUALCOMM Adreno(TM) 740", 6, 1024, 32}},
          {"mali", {arm, "Mali-G78 r1p1", 20, 1024, 32}}};
}

/// Makes the mock answer for any device as that GPU would.
inline void pose_as(const Gpu& gpu, MockOpenCl& mock) {
  const std::string vendor = gpu.driver.vendor;
  const bool is_mali = vendor == "ARM";
  mock.answer(CL_DEVICE_TYPE, cl_device_type{CL_DEVICE_TYPE_GPU});
  mock.answer(CL_DEVICE_VENDOR, gpu.driver.vendor);
  mock.answer(CL_DEVICE_NAME, gpu.name);
  mock.answer(CL_DEVICE_VERSION, gpu.driver.version);
  mock.answer(CL_DEVICE_PROFILE, "FULL_PROFILE");
  mock.answer(CL_DEVICE_EXTENSIONS, (gpu.driver.extensions + gpu.extensions).c_str());
  mock.answer(CL_DEVICE_SINGLE_FP_CONFIG, gpu.driver.arithmetic);
  mock.answer(CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT, cl_uint{is_mali ? 4U : 1U});
  mock.answer(CL_DEVICE_MAX_COMPUTE_UNITS, gpu.compute_units);
  mock.answer(CL_DEVICE_MAX_WORK_GROUP_SIZE, gpu.group_items);
  mock.answer(CL_DEVICE_MAX_WORK_ITEM_SIZES,
              std::array{gpu.group_items, gpu.group_items, gpu.group_items});
  mock.answer(CL_DEVICE_LOCAL_MEM_TYPE, static_cast<cl_uint>(is_mali ? CL_GLOBAL : CL_LOCAL));
  mock.answer(CL_DEVICE_LOCAL_MEM_SIZE, gpu.local_kilobytes * 1024);
  mock.answer(CL_DEVICE_MAX_MEM_ALLOC_SIZE, cl_ulong{1} << 31);
  mock.answer(CL_DEVICE_IMAGE_SUPPORT, cl_bool{CL_TRUE});
  mock.answer(CL_DEVICE_IMAGE_MAX_BUFFER_SIZE, std::size_t{1} << 27);
  mock.answer(clgemm::detail::device_max_num_sub_groups, cl_uint{16});
  mock.answer(clgemm::detail::device_sub_group_sizes_intel, gpu.least_sub_group);
  // Only the programs for phones go to Rusticl, and need the options for its version.
  if (!is_mali && vendor != "QUALCOMM") mock.answer(CL_DRIVER_VERSION, "1.0");
}

}  // namespace test
