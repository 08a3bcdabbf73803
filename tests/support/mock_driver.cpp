#include "mock_driver.hpp"

#include <algorithm>

#include "made_up.hpp"

namespace test {

MockDriver::MockDriver() {
  facts();  // learns the truth before any disguise
  clgemm::release(context_of(queue()));
  clgemm::set_cache_dir("");
  dry_run_flags = clgemm::detail::DummyArguments::flags;
  active = this;
}

MockDriver::~MockDriver() {
  active = nullptr;
  clgemm::release(context_of(queue()));
  clgemm::detail::DiskCache::instance().use(folder_before_);
}

void MockDriver::disguise_as(const clgemm::detail::DeviceInfo& device) {
  using clgemm::detail::Vendor;
  static const std::map<Vendor, const char*> vendors = {
      {Vendor::other, "Nobody"},     {Vendor::amd, "AMD"},     {Vendor::apple, "Apple"},
      {Vendor::arm, "ARM"},          {Vendor::intel, "Intel"}, {Vendor::nvidia, "NVIDIA"},
      {Vendor::qualcomm, "QUALCOMM"}};
  // Some devices have more local memory than they report, but only when they are known by name.
  const auto local_bytes = std::min(static_cast<cl_ulong>(device.local_bytes),
                                    test::device().getInfo<CL_DEVICE_LOCAL_MEM_SIZE>());
  const Index group_items = std::min(device.max_group_size, facts().max_group_size);
  device_answers.clear();
  answer(CL_DEVICE_VENDOR, vendors.at(device.vendor));
  answer(CL_DEVICE_NAME, is_llvmpipe() ? "llvmpipe" : "Made up");  // its limit on loops still holds
  answer<cl_device_type>(CL_DEVICE_TYPE, device.is_cpu ? CL_DEVICE_TYPE_CPU : CL_DEVICE_TYPE_GPU);
  std::string extensions = device.has_double && facts().has_double ? "cl_khr_fp64" : "";
  if (device.capabilities.has(clgemm::detail::Capability::dot_product))
    extensions += " cl_arm_integer_dot_product_int8";
  answer(CL_DEVICE_EXTENSIONS, extensions.c_str());
  answer<cl_device_fp_config>(CL_DEVICE_SINGLE_FP_CONFIG, device.has_fma ? CL_FP_FMA : 0);
  answer<cl_uint>(CL_DEVICE_LOCAL_MEM_TYPE, device.has_local_memory ? CL_LOCAL : CL_GLOBAL);
  answer(CL_DEVICE_LOCAL_MEM_SIZE, local_bytes);
  answer(CL_DEVICE_MAX_COMPUTE_UNITS, device.compute_units);
  answer(CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT, device.vector_bits / 32);
  answer(CL_DEVICE_MAX_WORK_GROUP_SIZE, static_cast<std::size_t>(group_items));
}

void MockDriver::disguise_as_hopper() { disguise_as_nvidia("Hopper"); }

void MockDriver::disguise_as_nvidia(const std::string& name, const std::string& extensions) {
  const clgemm::detail::DeviceInfo& device = made_up_devices().at(name);
  disguise_as(device);
  answer(CL_DEVICE_EXTENSIONS, ("cl_nv_device_attribute_query " + extensions).c_str());
  answer(CL_DEVICE_LOCAL_MEM_SIZE, cl_ulong{48} << 10);
  answer(clgemm::detail::device_compute_capability_major_nv, device.nvidia_capability / 10);
  answer(clgemm::detail::device_compute_capability_minor_nv, device.nvidia_capability % 10);
  answer(CL_DRIVER_VERSION, "555.42");
}

}  // namespace test
