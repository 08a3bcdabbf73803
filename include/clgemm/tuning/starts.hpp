#pragma once

// Where a search starts, beside the present choice.

#include <vector>

#include "../engines/gemm/choose.hpp"
#include "../engines/gemm/tuned.hpp"

namespace clgemm::detail {

/// What is known without any preset: the kernel that runs anywhere, and the defaults of each
/// struct that can suit the device, as no move leads from one struct to another.
inline std::vector<Setting> bare_starts(const DeviceFacts& device, const CallKind& kind) {
  if (kind.routine != Tunable::gemm) return {usual_setting(facts_of(kind.routine).first_family)};
  std::vector<Setting> starts = {setting_of({params::GemmMinimal()})};
  if (device.is_cpu) return starts;
  for (const Family family : {Family::reshaped, Family::direct, Family::units})
    starts.push_back(usual_setting(family));
  return starts;
}

/// The presets for this kind of device.
inline std::vector<Setting> preset_starts(const DeviceFacts& device, const CallKind& kind) {
  if (kind.routine != Tunable::gemm) return {};
  const Format& format = kind.precision.input;
  if (device.is_cpu) return {setting_of({cpu_preset(preset_vector_bits(device), format)})};
  std::vector<Setting> starts = {usual_setting(Family::units), usual_setting(Family::direct)};
  if (const auto preset = architecture_preset(device, format))
    starts.push_back(setting_of(*preset));
  if (device.nvidia_capability == 0) starts.push_back(setting_of({params::GemmMobile()}));
  return starts;
}

}  // namespace clgemm::detail
