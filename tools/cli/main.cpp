#include <clgemm/runtime/device.hpp>
#include <clgemm/runtime/device_list.hpp>
#include <exception>
#include <iostream>
#include <string>

#include "command_line.hpp"
#include "tune.hpp"

namespace {

void print_devices() {
  namespace detail = clgemm::detail;
  const auto devices = detail::list_devices();
  for (std::size_t index = 0; index < devices.size(); ++index) {
    const detail::ListedDevice& device = devices[index];
    const detail::DeviceInfo facts = detail::info_of(device.id);
    const char* kind = (device.type & CL_DEVICE_TYPE_GPU) != 0 ? "GPU" : "accelerator";
    std::cout << index << ": " << device.title() << "\n   "
              << ((device.type & CL_DEVICE_TYPE_CPU) != 0 ? "CPU" : kind) << ", "
              << facts.compute_units << " compute units, "
              << (detail::info<cl_ulong>(device.id, CL_DEVICE_GLOBAL_MEM_SIZE) >> 20) << " MiB, "
              << (facts.has_double ? "with" : "without") << " double, driver "
              << detail::info<std::string>(device.id, CL_DRIVER_VERSION) << "\n";
  }
  const std::size_t chosen = detail::choose_device(devices, detail::environment("CLGEMM_DEVICE"));
  std::cout << "default: " << chosen << "\n";
}

/// Returns the exit status.
int run(const cli::Command& command) {
  int status = 0;
  if (const auto* help = std::get_if<cli::Help>(&command)) std::cout << help->text;
  if (std::holds_alternative<cli::ListDevices>(command)) print_devices();
  if (const auto* options = std::get_if<cli::BenchOptions>(&command)) cli::bench(*options);
  if (const auto* options = std::get_if<cli::CheckOptions>(&command))
    status = cli::check_device(*options);
  if (const auto* options = std::get_if<cli::TuneOptions>(&command)) status = cli::tune(*options);
  if (!std::cout.flush()) throw std::runtime_error("could not write the output");
  return status;
}

}  // namespace

int main(int count, char** words) {
  try {
    return run(cli::parse_command_line({words + 1, words + count}));
  } catch (const cli::UsageError& error) {
    std::cerr << "clgemm: " << error.what() << "\nSee 'clgemm --help'.\n";
    return 2;
  } catch (const std::exception& error) {
    std::cerr << "clgemm: " << error.what() << "\n";
    return 1;
  }
}
