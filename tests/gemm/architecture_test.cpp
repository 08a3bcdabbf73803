// Recognising a GPU's vendor, and what Auto then does with that architecture's preset.

#include <type_traits>

#include "../support/networks.hpp"
#include "../support/planning.hpp"

namespace detail = clgemm::detail;
namespace params = clgemm::params;
using clgemm::Index;
using detail::Vendor;
using test::GemmValues;
using test::made_up_devices;

namespace {

static_assert(std::is_trivially_copyable_v<detail::DeviceInfo>);

template <class T>
std::map<std::string, GemmValues> presets_by_device() {
  return {{"AMD", {params::GemmAmd<T>()}},     {"Intel", {params::GemmIntel<T>()}},
          {"Apple", {params::GemmApple<T>()}}, {"Turing", {params::GemmNvidiaSmall<T>()}},
          {"Mali", {params::GemmMali<T>()}},   {"Adreno", {params::GemmAdreno<T>()}}};
}

detail::GemmConfig choice_on(const detail::DeviceInfo& device, Index m, Index n, Index k) {
  return test::auto_config(device, test::shape_of<float>({m, n, k}), true);
}

/// The rows and columns of C that one work-group computes.
std::pair<Index, Index> extents_of(const detail::GemmConfig& x) { return {x.tile.m, x.tile.n}; }

}  // namespace

TEST_CASE("a GPU's vendor is known by its vendor or its name", "[architecture]") {
  const auto vendor = [](const char* given, const char* name) {
    return detail::gpu_vendor(CL_DEVICE_TYPE_GPU, given, name);
  };
  CHECK(vendor("Advanced Micro Devices, Inc.", "gfx1030") == Vendor::amd);
  CHECK(vendor("AMD", "AMD Radeon Graphics (radeonsi, raphael_mendocino)") == Vendor::amd);
  CHECK(vendor("Intel(R) Corporation", "Intel(R) Iris(R) Xe Graphics") == Vendor::intel);
  CHECK(vendor("Intel", "Iris") == Vendor::intel);  // on Apple's platform
  CHECK(vendor("Apple", "Apple M1") == Vendor::apple);
  CHECK(vendor("ARM", "Mali-G610 MC6 r0p0") == Vendor::arm);
  CHECK(vendor("Panfrost", "Mali-G52 (Panfrost)") == Vendor::arm);
  CHECK(vendor("QUALCOMM", "QUALCOMM Adreno(TM) 750") == Vendor::qualcomm);
  CHECK(vendor("Qualcomm", "FD630") == Vendor::qualcomm);  // under Rusticl
  CHECK(vendor("Microsoft", "Adreno (TM) 680") == Vendor::qualcomm);
  CHECK(vendor("NVIDIA Corporation", "Tesla T4") == Vendor::nvidia);
  CHECK(vendor("Imagination Technologies", "PowerVR Rogue GE8320") == Vendor::other);
  CHECK(vendor("", "Am") == Vendor::other);
}

TEST_CASE("only a GPU has a GPU's vendor", "[architecture]") {
  for (const cl_device_type type :
       {cl_device_type{CL_DEVICE_TYPE_CPU}, cl_device_type{CL_DEVICE_TYPE_ACCELERATOR},
        cl_device_type{CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU}})
    CHECK(detail::gpu_vendor(type, "Intel(R) Corporation", "AMD EPYC 7763") == Vendor::other);
}

TEST_CASE("a known GPU has local memory, whatever its driver says", "[architecture]") {
  for (const std::string name : {"AMD", "Intel", "Apple", "Turing", "Mali", "other mobile"}) {
    INFO(name);
    const detail::DeviceInfo& truth = made_up_devices().at(name);
    detail::DeviceInfo reported = truth;
    reported.has_local_memory = false;
    test::MockDriver mock;
    mock.disguise_as(reported);
    const detail::DeviceInfo facts = detail::info_of(test::device()());
    CHECK(facts.vendor == truth.vendor);
    CHECK(facts.has_local_memory == truth.has_local_memory);
  }
}

TEMPLATE_TEST_CASE("Auto takes the architecture's preset for large products", "[architecture]",
                   ALL_PRECISIONS) {
  constexpr auto arithmetic = detail::arithmetic_of<TestType>;
  test::Random random(2);
  for (const auto& [name, preset] : presets_by_device<TestType>()) {
    INFO(name);
    const detail::DeviceInfo& device = made_up_devices().at(name);
    CHECK(preset.fits(device, arithmetic));
    for (int round = 0; round < 20; ++round) {
      const auto size = [&] { return random.between(2048, 8192); };
      const auto problem =
          test::shape_of<TestType>({size(), size(), size(), {random.flip()}, {random.flip()}});
      CHECK(test::auto_config(device, problem, true).values.description() == preset.description());
    }
  }
}

TEST_CASE("other devices have no preset for their architecture", "[architecture]") {
  constexpr auto format = detail::format_of<float>();
  for (const char* name : {"Hopper", "A100", "Ada", "other mobile", "16 KB local", "256-bit CPU"})
    CHECK(!direct_preset(made_up_devices().at(name), format));
  CHECK(detail::values_of(mobile_preset(made_up_devices().at("other mobile"), format))
            .description() == GemmValues(params::GemmMobile()).description());
  detail::DeviceInfo part_of_hopper = made_up_devices().at("Hopper");
  part_of_hopper.compute_units = 16;
  CHECK(!direct_preset(part_of_hopper, format));
}

TEST_CASE("a preset gives way where C is narrow or small", "[architecture]") {
  for (const auto& [name, preset] : presets_by_device<float>()) {
    INFO(name);
    const detail::DeviceInfo& device = made_up_devices().at(name);
    CHECK(extents_of(choice_on(device, 50000, 8, 1024)).second <= 16);
    CHECK(extents_of(choice_on(device, 8, 50000, 1024)).first <= 16);
    const auto long_sum = test::shape_of<float>({16, 16, 500000});
    CHECK(test::auto_config(device, long_sum, true).split_k() > 1);
    CHECK(test::auto_config(device, long_sum, false).split_k() == 1);

    auto batch = test::shape_of<float>({32, 32, 32});
    batch.count = 10000;
    const auto [height, width] = extents_of(test::auto_config(device, batch, true));
    CHECK(height * width <= (preset.is<params::GemmDirect>() ? 32 * 32 : 64 * 64));
  }
}

TEST_CASE("a preset that does not fit gives way to one that does", "[architecture]") {
  for (const auto& [name, preset] : presets_by_device<float>()) {
    INFO(name);
    detail::DeviceInfo device = made_up_devices().at(name);
    device.max_group_size = 64;
    CHECK(choice_on(device, 4096, 4096, 4096).tile.group_size == 64);
    device.max_group_size = 1;
    CHECK(choice_on(device, 4096, 4096, 4096).values.description() ==
          GemmValues(params::GemmMinimal()).description());
  }
}

TEST_CASE("Auto is right as if on a mobile GPU, with packed operands too", "[architecture][long]") {
  for (const char* name : {"Mali", "Adreno"}) {
    INFO(name);
    test::MockDriver mock;
    mock.disguise_as(made_up_devices().at(name));
    const clgemm::Gemm<float> gemm(test::queue());
    check(test::the("gemm"), test::laid_out("TN", 133, 5, 1100));
    CHECK(gemm.pack_a(test::filled(9, 9, 1.F)).layout() ==
          packed_layout(presets_by_device<float>().at(name).as<params::GemmReshaped>(),
                        detail::Role::a));
    const auto layer = test::layer_of("NNN", 77, 19, 523);
    check(test::extended_gemm<float>(), with_packed(layer, "AB"));

    // Weights that were packed elsewhere dictate another block_k than the preset's.
    const auto saved = with_packed(test::layer_of("NTT", 77, 19, 523), "A",
                                   packed_layout(params::GemmMobile(), detail::Role::a));
    check(test::extended_gemm<float>(), saved);
  }
}
