#include <algorithm>
#include <clgemm/kernels/conv/depthwise.hpp>
#include <clgemm/runtime/device_list.hpp>

#include "../support/catch.hpp"
#include "../support/device.hpp"
#include "../support/mock_driver.hpp"
#include "../support/mock_opencl.hpp"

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

TEST_CASE("a device that cannot run the kernels is passed over", "[core]") {
  const ListedDevice clover{nullptr, "Radeon", "Clover", CL_DEVICE_TYPE_GPU, false, "it is old"};
  CHECK(chosen({clover, cpu}, "") == cpu.name);
  CHECK(refusal({clover}, "") ==
        "no OpenCL device can run clgemm:\n  0: Radeon (Clover): it is old");
  CHECK(test::contains(refusal({clover, cpu}, "0"), "that CLGEMM_DEVICE names can run clgemm"));
}

TEST_CASE("a device that cannot run the kernels says why", "[runtime]") {
  const auto check_refused = [](const std::string& reason, cl_device_info name, auto answer) {
    test::MockDriver mock;
    mock.answer(CL_DEVICE_EXTENSIONS, "cl_khr_fp16");
    mock.answer(name, answer);
    CHECK(clgemm::detail::list_devices().at(0).defect == reason);
    const auto make = [] { return clgemm::Gemm<float>(test::queue()); };
    CHECK(test::contains(test::thrown<clgemm::DeviceError>(make), "cannot run clgemm: " + reason));
  };
  check_refused("it has OpenCL 1.1, and clgemm needs 1.2", CL_DEVICE_VERSION,
                "OpenCL 1.1 Mesa 22.3");
  check_refused("it has OpenCL C 1.1, and clgemm needs 1.2", CL_DEVICE_OPENCL_C_VERSION,
                "OpenCL C 1.1 ");
  check_refused("it has no compiler", CL_DEVICE_COMPILER_AVAILABLE, cl_bool{CL_FALSE});
  check_refused("it is not available", CL_DEVICE_AVAILABLE, cl_bool{CL_FALSE});
  check_refused("it has no 64-bit integers (long, cles_khr_int64)", CL_DEVICE_PROFILE,
                "EMBEDDED_PROFILE");
  check_refused("its kernels take 256 bytes of arguments, and clgemm needs 960",
                CL_DEVICE_MAX_PARAMETER_SIZE, std::size_t{256});
  // The other arguments are two scalars and buffers.
  CHECK(sizeof(clgemm::detail::GemmArgs) + 2 * sizeof(cl_double2) + 12 * sizeof(cl_mem) <= 960);
  CHECK(sizeof(clgemm::detail::GemmArgs) + sizeof(clgemm::detail::DepthwiseArgs) +
            2 * sizeof(cl_int) + 10 * sizeof(cl_mem) <=
        960);

  test::MockDriver mock;
  mock.answer(CL_DEVICE_PROFILE, "EMBEDDED_PROFILE");
  mock.answer(CL_DEVICE_EXTENSIONS, "cles_khr_int64");
  CHECK(test::multiplies_ones(clgemm::Gemm<float>(test::queue())));
}

TEST_CASE("the default queue is the same one each time", "[runtime]") {
  CHECK(clgemm::default_queue()() == test::queue()());
}

TEST_CASE("the default queue stays when the driver stops describing its devices", "[runtime]") {
  test::MockDriver mock;
  mock.hides_devices = true;
  REQUIRE(clgemm::detail::list_devices().empty());
  CHECK(clgemm::default_queue()() == test::queue()());
}

TEST_CASE("a device that does not answer leaves the others in the list", "[runtime]") {
  const std::size_t count = clgemm::detail::list_devices().size();
  std::set<std::size_t> counts;
  for (long call = 3; call < 12; ++call) {  // the first two list the platforms
    test::FaultInjector injector;
    injector.first_to_fail = injector.last_to_fail = call;
    const std::size_t listed = clgemm::detail::list_devices().size();
    if (injector.failed_function == "clGetDeviceInfo") counts.insert(listed);
  }
  CHECK(counts == std::set{count - 1, count});
}
