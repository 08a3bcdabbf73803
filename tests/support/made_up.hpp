#pragma once

#include <map>
#include <string>

#include "device.hpp"

namespace test {

/// Devices that the machine need not have, by name.
const std::map<std::string, clgemm::detail::DeviceInfo>& made_up_devices();

}  // namespace test
