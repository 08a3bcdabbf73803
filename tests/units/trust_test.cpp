// What happens when a kernel on matrix units fails, or they are turned off.

#include "../support/catch.hpp"
#include "../support/mock_driver.hpp"
#include "../support/planning.hpp"
#include "../support/process.hpp"
#include "../support/transformer.hpp"
#include "../support/units.hpp"

using clgemm::Gemm;
using clgemm::half;
using clgemm::params::GemmMatrixUnits;
using test::contains;
using test::Mma;

namespace {

constexpr const char* unbuildable = "#error injected\n";

constexpr const char* of_gemm =
    "global void* a, global void* b, global void* c, Sizes size, float alpha, float beta, "
    "global void* scratch, global void* counters";
constexpr const char* of_quantized =
    "global void* a, long base, global void* b, global void* c, Sizes size, float alpha, float "
    "beta";

/// A kernel that takes the right arguments and does nothing.
std::string idle(const std::string& name, int items, const char* parameters = of_gemm) {
  const std::string size =
      items > 0 ? "__attribute__((reqd_work_group_size(" + std::to_string(items) + ", 1, 1)))" : "";
  const std::string sizes = std::to_string(sizeof(clgemm::detail::GemmArgs) / sizeof(cl_long));
  return "typedef struct { long words[" + sizes + "]; } Sizes;\nkernel " + size + " void " + name +
         "(" + parameters + ") {}";
}

/// The error of a call that must leave C alone.
template <class Params, class Kind>
std::string refusal() {
  const auto a = test::filled(64, 64, half(1));
  const auto c = test::filled(64, 64, 7.F);
  std::string message =
      test::thrown<Kind>([&] { Gemm<test::HalfToFloat, Params>{test::queue()}(1, a, a, 0, c); });
  CHECK(test::holds_only(c, 7.F));
  return message;
}

/// Large enough for wgmma, which a mock's device with one compute unit prefers early.
bool auto_is_right() {
  const auto a = test::filled(512, 512, half(1));
  const auto c = test::filled(512, 512, 0.F);
  Gemm<test::HalfToFloat>{test::queue()}(1, a, a, 0, c);
  return test::holds_only(c, 512.F);
}

struct SmallHopper : test::MockDriver {
  SmallHopper() {
    disguise_as_hopper();
    device_answers[CL_DEVICE_MAX_COMPUTE_UNITS] = std::string("\1\0\0\0", 4);
  }
};

/// The log of a hidden test, which must pass.
std::string log_of(const std::string& setting, const std::string& tag) {
  const test::Outcome child = test::run_child("CLGEMM_LOG=1 CLGEMM_MATRIX_UNITS=" + setting, tag);
  INFO(child.output << child.errors);
  CHECK(child.status == 0);
  return child.errors;
}

}  // namespace

TEST_CASE("child: both loops fail to build", "[.units-unbuildable]") {
  SmallHopper mock;
  mock.replaced_kernels = {{"gemm_wgmma", unbuildable}, {"gemm_mma", unbuildable}};
  CHECK(auto_is_right());
  const int builds = mock.builds;
  CHECK(auto_is_right());
  CHECK(mock.builds == builds);
}

TEST_CASE("child: wgmma cannot be retargeted and mma.sync is wrong", "[.units-wrong]") {
  SmallHopper mock;
  mock.replaced_kernels = {{"gemm_wgmma", idle("gemm_wgmma", 0)},
                           {"gemm_mma", idle("gemm_mma", 0)}};
  CHECK(auto_is_right());
}

TEST_CASE("child: wgmma alone is wrong", "[.units-wgmma-wrong]") {
  SmallHopper mock;
  mock.replaced_kernels = {{"gemm_wgmma", idle("gemm_wgmma", 384)}};
  CHECK(auto_is_right());
}

TEST_CASE("child: the loops for quantized weights fail", "[.units-quantized-wrong]") {
  SmallHopper mock;
  mock.replaced_kernels = {{"gemm_quantized_wgmma", unbuildable},
                           {"gemm_quantized_mma", idle("gemm_quantized_mma", 0, of_quantized)}};
  test::check(test::transformer_gemm<half>(),
              test::aligned(test::linear(clgemm::Quant::q4_0, 40, 37, 256)));
}

TEST_CASE("child: a custom struct with the units off", "[.units-off]") {
  const SmallHopper mock;
  CHECK(contains(refusal<GemmMatrixUnits, clgemm::DeviceError>(),
                 "which CLGEMM_MATRIX_UNITS turns off"));
  CHECK(auto_is_right());
}

TEST_CASE("child: a setting that means nothing", "[.units-misspelt]") {
  const SmallHopper mock;
  CHECK(refusal<clgemm::params::Auto, clgemm::ArgumentError>() ==
        "gemm: CLGEMM_MATRIX_UNITS is \"of\", but must be on, mma or off");
}

TEST_CASE("Auto steps down past loops that fail to build, once, and logs why", "[units]") {
  const std::string log = log_of("on", "[units-unbuildable]");
  CHECK(contains(log, "gemm goes on without wgmma: could not build gemm_wgmma"));
  CHECK(contains(log, "gemm goes on without mma: could not build gemm_mma"));
  CHECK(contains(log, "injected"));
  CHECK(contains(log, "NN: GemmDirect"));
}

TEST_CASE("Auto steps down past failed retargeting and a failed self-test", "[units]") {
  const std::string log = log_of("on", "[units-wrong]");
  CHECK(contains(log, "gemm goes on without wgmma: could not retarget gemm_wgmma"));
  CHECK(contains(log, "gemm goes on without mma: the self-test's product came out wrong"));
}

TEST_CASE("Auto steps down with quantized weights too", "[units][long]") {
  const std::string log = log_of("on", "[units-quantized-wrong]");
  CHECK(contains(log, "gemm goes on without wgmma: could not build gemm_quantized_wgmma"));
  CHECK(contains(log, "without mma: the self-test's quantized product came out wrong"));
}

TEST_CASE("Auto takes mma.sync where wgmma fails its self-test", "[units]") {
  if (!test::has_wgmma()) SKIP("it needs a Hopper GPU");
  const std::string log = log_of("on", "[units-wgmma-wrong]");
  CHECK(contains(log, "gemm goes on without wgmma: the self-test's product came out wrong"));
  CHECK(contains(log, " wgmma=0 "));
  CHECK(!contains(log, "without mma"));
}

TEST_CASE("a custom struct gets each failure as an error", "[units]") {
  SmallHopper mock;
  mock.replaced_kernels = {{"gemm_wgmma", unbuildable}, {"gemm_mma", idle("gemm_mma", 0)}};
  CHECK(contains(refusal<GemmMatrixUnits, clgemm::BuildError>(), "injected"));
  mock.replaced_kernels["gemm_wgmma"] = idle("gemm_wgmma", 0);
  CHECK(contains(refusal<GemmMatrixUnits, clgemm::BuildError>(), "gemm: could not retarget"));
  for (int call = 0; call < 2; ++call) {
    CHECK(contains(refusal<Mma, clgemm::DeviceError>(),
                   "gemm: the self-test's product came out wrong"));
  }
}

TEST_CASE("CLGEMM_MATRIX_UNITS turns off wgmma, or all units", "[units]") {
  const std::string off = log_of("OFF", "[units-off]");
  CHECK(contains(off, "NN: GemmDirect"));
  CHECK(!contains(off, "mma"));
  const std::string mma = log_of("mma", "[units-unbuildable]");
  CHECK(contains(mma, "could not build gemm_mma"));
  CHECK(!contains(mma, "gemm_wgmma"));
  log_of("of", "[units-misspelt]");
}

TEST_CASE("a device without matrix units refuses a struct for them, but shows its source",
          "[units]") {
  test::MockDriver mock;
  mock.device_answers[CL_DEVICE_EXTENSIONS] = std::string(1, '\0');
  CHECK(refusal<GemmMatrixUnits, clgemm::DeviceError>() ==
        "gemm: these parameters need the matrix units of an NVIDIA GPU of compute capability 8.0 "
        "or later, which this device lacks");
  CHECK(contains(Gemm<half, GemmMatrixUnits>(test::queue()).source(), "void gemm_wgmma("));
  CHECK(contains(Gemm<half, Mma>(test::queue()).source(), "void gemm_mma("));
}

TEST_CASE("Hopper's wgmma is left alone under a driver before 555", "[units]") {
  SmallHopper mock;
  using clgemm::detail::Capability;
  const auto has = [](Capability x) {
    return clgemm::detail::info_of(test::device()()).capabilities.has(x);
  };
  CHECK(has(Capability::wgmma));
  mock.device_answers[CL_DRIVER_VERSION] = std::string("550.54") + '\0';
  CHECK(!has(Capability::wgmma));
  CHECK(has(Capability::mma));
}

TEST_CASE("retargeting uncovers the instructions and changes the target", "[units]") {
  using clgemm::detail::retargeted;
  CHECK(retargeted(".target sm_90, texmode\n.reqntid 384\n//@@wgmma;\n// note\n") ==
        ".target sm_90a, texmode\n.minnctapersm 1\n.reqntid 384\n    wgmma;\n// note\n");
  CHECK(retargeted(".target sm_90a\n.reqntid 1") == ".target sm_90a\n.minnctapersm 1\n.reqntid 1");
  CHECK(retargeted(".target sm_100\n.reqntid 384\n").empty());
}
