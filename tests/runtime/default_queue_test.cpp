#include <algorithm>

#include "../support/catch.hpp"
#include "../support/device.hpp"
#include "../support/ledger.hpp"
#include "../support/spy.hpp"

using clgemm::detail::ListedDevice;

namespace {

const ListedDevice cpu{nullptr, "Xeon 4090", "Portable Computing Language", CL_DEVICE_TYPE_CPU,
                       true};
const ListedDevice integrated{nullptr, "Iris Xe", "Intel Graphics", CL_DEVICE_TYPE_GPU, true};
const ListedDevice discrete{nullptr, "GeForce RTX 4090", "NVIDIA CUDA", CL_DEVICE_TYPE_GPU, false};

std::string chosen(const std::vector<ListedDevice>& devices, const char* wanted) {
  return devices.at(clgemm::detail::choose_device(devices, wanted)).name;
}

std::string refusal(const std::vector<ListedDevice>& devices, const char* wanted) {
  return test::thrown<clgemm::DeviceError>([&] { chosen(devices, wanted); });
}

}  // namespace

TEST_CASE("a GPU is the default whatever the order of devices", "[core]") {
  std::vector<ListedDevice> devices = {discrete, integrated, cpu};
  const auto by_name = [](const auto& x, const auto& y) { return x.name < y.name; };
  do {
    CHECK(chosen(devices, "") == discrete.name);
  } while (std::next_permutation(devices.begin(), devices.end(), by_name));
  CHECK(chosen({cpu, integrated}, "") == integrated.name);
  CHECK(chosen({cpu}, "") == cpu.name);
}

TEST_CASE("a device is picked by its index or by part of a name", "[core]") {
  const std::vector<ListedDevice> devices = {cpu, integrated, discrete};
  CHECK(chosen(devices, "0") == cpu.name);
  CHECK(chosen(devices, "1") == integrated.name);
  CHECK(chosen(devices, "iRIS") == integrated.name);
  CHECK(chosen(devices, "portable") == cpu.name);
  CHECK(chosen(devices, "4090") == discrete.name);  // no index, and the better of two matches
}

TEST_CASE("a device that is not there is an error that lists the others", "[core]") {
  CHECK(refusal({cpu, discrete}, "Radeon") ==
        "CLGEMM_DEVICE is \"Radeon\", which matches none of:\n"
        "  0: Xeon 4090 (Portable Computing Language)\n"
        "  1: GeForce RTX 4090 (NVIDIA CUDA)");
  CHECK(test::contains(refusal({cpu, discrete}, "9"), "matches none"));
  CHECK(test::contains(refusal({}, ""), "no OpenCL device was found"));
}

TEST_CASE("the default queue is the same one each time", "[runtime]") {
  CHECK(clgemm::default_queue()() == test::queue()());
}

TEST_CASE("the default queue stays when the driver stops describing its devices", "[runtime]") {
  test::Spy spy;
  spy.hides_devices = true;
  REQUIRE(clgemm::detail::list_devices().empty());
  CHECK(clgemm::default_queue()() == test::queue()());
}

TEST_CASE("a device that does not answer leaves the others in the list", "[runtime]") {
  const std::size_t count = clgemm::detail::list_devices().size();
  std::set<std::size_t> counts;
  for (long call = 1; call < 10; ++call) {
    test::Ledger ledger;
    ledger.first_to_fail = ledger.last_to_fail = call;
    const std::size_t listed = clgemm::detail::list_devices().size();
    if (ledger.failed_function == "clGetDeviceInfo") counts.insert(listed);
  }
  CHECK(counts == std::set{count - 1, count});
}
