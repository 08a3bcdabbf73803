#include "made_up.hpp"

namespace test {
namespace {

using clgemm::detail::Capability;
using clgemm::detail::DeviceInfo;
using clgemm::detail::Vendor;

DeviceInfo gpu(int compute_units, Index group_items, Index local_kilobytes) {
  DeviceInfo device;
  device.has_double = device.has_fma = device.has_local_memory = true;
  device.compute_units = compute_units;
  device.max_group_size = device.max_group_height = group_items;
  device.local_bytes = local_kilobytes * 1024;
  device.max_buffer_bytes = Index{1} << 32;
  return device;
}

DeviceInfo nvidia(int capability, int compute_units, Index local_kilobytes) {
  DeviceInfo device = gpu(compute_units, 1024, local_kilobytes);
  device.vendor = Vendor::nvidia;
  device.nvidia_capability = capability;
  device.has_nvidia_options = true;
  device.trusts_kernel_limits = false;
  if (capability != 90) device.local_bytes -= clgemm::detail::nvidia_local_overhead;
  if (capability >= 80) device.capabilities = Capability::mma;
  if (capability == 90) device.capabilities = device.capabilities | Capability::wgmma;
  return device;
}

DeviceInfo by(Vendor maker, DeviceInfo device) {
  device.vendor = maker;
  device.has_double = maker == Vendor::amd;
  return device;
}

DeviceInfo mobile(Vendor maker, int compute_units, Index group_items) {
  DeviceInfo device = by(maker, gpu(compute_units, group_items, 32));
  device.has_fma = false;
  device.has_local_memory = maker == Vendor::qualcomm;
  device.vector_bits = 128;
  return device;
}

DeviceInfo cpu(int vector_bits, int cores, Index local_kilobytes) {
  DeviceInfo device = gpu(cores, 4096, local_kilobytes);
  device.is_cpu = true;
  device.has_local_memory = false;
  device.vector_bits = vector_bits;
  return device;
}

}  // namespace

const std::map<std::string, DeviceInfo>& made_up_devices() {
  static const std::map<std::string, DeviceInfo> devices = {
      {"Hopper", nvidia(90, 132, 224)},
      {"A100", nvidia(80, 108, 48)},
      {"Ada", nvidia(89, 128, 48)},
      {"Turing", nvidia(75, 40, 48)},
      {"AMD", by(Vendor::amd, gpu(60, 256, 64))},
      {"Intel", by(Vendor::intel, gpu(96, 256, 64))},
      {"Apple", by(Vendor::apple, gpu(8, 256, 32))},
      {"Mali", mobile(Vendor::arm, 8, 256)},
      {"Adreno", mobile(Vendor::qualcomm, 2, 1024)},
      {"other mobile", mobile(Vendor::other, 1, 512)},
      {"groups of 8", gpu(4, 8, 32)},
      {"groups of 1", gpu(1, 1, 32)},
      {"16 KB local", gpu(12, 256, 16)},
      {"128-bit CPU", cpu(128, 4, 32)},
      {"256-bit CPU", cpu(256, 16, 256)},
      {"512-bit CPU", cpu(512, 96, 1024)}};
  return devices;
}

}  // namespace test
