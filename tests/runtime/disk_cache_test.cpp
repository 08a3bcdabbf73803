#include <clgemm/engines/gemm/families/wgmma.hpp>

#include "../support/catch.hpp"
#include "../support/concurrency.hpp"
#include "../support/folder.hpp"
#include "../support/mock_driver.hpp"
#include "../support/process.hpp"

namespace detail = clgemm::detail;
using test::contains;
using test::contents_of;
using test::write_file;

namespace {

/// Takes exactly one program, and a small one.
bool scales(const cl::CommandQueue& queue) {
  const auto x = test::filled(8, 1, 1.F, queue);
  clgemm::Scal<float>{queue}(3, x.col(0));
  return test::holds_only(x, 3.F, queue);
}

struct CachingMock : test::MockDriver {
  CachingMock() { clgemm::set_cache_dir(folder.path); }

  /// The programs that a call takes from source in a new context, as in a new process.
  int sources_of_a_start() {
    const cl::CommandQueue queue = test::cold_queue();
    sources = 0;
    CHECK(scales(queue));
    return sources;
  }

  std::string only_file() const {
    REQUIRE(folder.files().size() == 1);
    return *folder.files().begin();
  }

  test::TemporaryFolder folder;
};

std::string key_in(const std::string& entry) {
  return entry.substr(32, detail::word_at(entry, 16));
}

constexpr detail::Source idle_source({},
                                     {"idle", 1, "kernel void idle(global int* x) { *x = 0; }"});

detail::Recipe idle_recipe() {
  const detail::Format format = detail::format_of<float>();
  return detail::Recipe("idle", idle_source).define_formats(format, format);
}

void build_anew(const detail::Recipe& recipe, const detail::Builder& builder) {
  detail::Kernel().build_once(test::context_of(test::queue())(), test::device()(), recipe, builder,
                              true);
}

/// The standard error of a program that multiplies once.
std::string errors_with(const std::string& settings) {
  const test::Outcome outcome = test::run(settings + " " + test::beside_tests("with_exceptions"));
  INFO(outcome.errors);
  CHECK(outcome.status == 0);
  CHECK(contains(outcome.output, "right\n"));
  return outcome.errors;
}

}  // namespace

TEST_CASE("a stored program is loaded until the cache is turned off", "[disk-cache]") {
  CachingMock mock;
  CHECK(mock.sources_of_a_start() == 1);
  CHECK(mock.sources_of_a_start() == 0);
  std::filesystem::remove(mock.only_file());
  clgemm::set_cache_dir("");
  CHECK(mock.sources_of_a_start() == 1);
  CHECK(mock.folder.files().empty());
}

TEST_CASE("a bad entry is built from source and replaced", "[disk-cache]") {
  CachingMock mock;
  mock.sources_of_a_start();
  const std::string file = mock.only_file();
  const std::string entry = contents_of(file);
  std::string flipped = entry;
  flipped[entry.size() - 100] ^= 1;
  const detail::Built other =
      detail::compile_source(test::context_of(test::queue())(), test::device()(), idle_recipe());

  for (const std::string& bad :
       {entry.substr(0, entry.size() / 2), flipped,
        detail::entry_of(key_in(entry), std::string(200, '?')),
        detail::entry_of(key_in(entry), detail::binary_of(other.program, test::device()()))}) {
    // Rusticl aborts on a binary that is none, which only a forged checksum lets through.
    if (detail::is_rusticl(test::device()()) && contains(bad, std::string(200, '?'))) continue;
    write_file(file, bad);
    CHECK(mock.sources_of_a_start() == 1);
    CHECK(mock.sources_of_a_start() == 0);
    CHECK(mock.only_file() == file);
  }
}

TEST_CASE("the key tells devices, drivers, builders, options and sources apart", "[disk-cache]") {
  test::MockDriver mock;
  std::set<std::string> keys;
  const auto is_new = [&](const detail::Recipe& recipe, const detail::Builder& builder) {
    return keys.insert(detail::cache_key(test::device()(), recipe, builder)).second;
  };
  CHECK(is_new(idle_recipe(), detail::build_from_source));
  CHECK_FALSE(is_new(idle_recipe(), detail::build_from_source));

  // The layout of version 1.
  const cl::Device device = test::device();
  const cl::Platform platform(device.getInfo<CL_DEVICE_PLATFORM>());
  std::string documented;
  for (const std::string& part :
       {platform.getInfo<CL_PLATFORM_NAME>(), platform.getInfo<CL_PLATFORM_VERSION>(),
        device.getInfo<CL_DEVICE_NAME>(), device.getInfo<CL_DEVICE_VERSION>(),
        device.getInfo<CL_DRIVER_VERSION>(), std::string("source"),
        detail::build_options(device(), idle_recipe()), idle_recipe().source()}) {
    documented += part.substr(0, part.find('\0')) + '\0';
  }
  CHECK(*keys.begin() == documented);

  CHECK(is_new(idle_recipe(), detail::build_for_hopper));
  CHECK(is_new(idle_recipe().define("tile", 1), detail::build_from_source));
  const detail::Source more({}, {"more", 1, "// more"});
  CHECK(is_new(idle_recipe().add(more), detail::build_from_source));
  for (const int name : {CL_DEVICE_NAME, CL_DEVICE_VERSION, CL_DRIVER_VERSION}) {
    mock.device_answers[static_cast<cl_device_info>(name)] = std::string("other") + '\0';
    CHECK(is_new(idle_recipe(), detail::build_from_source));
  }
}

// These two run under a disguise, with made-up binaries. They say nothing of NVIDIA's driver.
TEST_CASE("an entry for Hopper holds the retargeted PTX and saves the first build",
          "[disk-cache]") {
  CachingMock mock;
  mock.binary = ".target sm_90\n.reqntid 384\nexit; // until retargeted\n//@@wgmma;\n";
  mock.loaded_source = idle_source.text.code;
  build_anew(idle_recipe(), detail::build_for_hopper);
  CHECK(mock.builds == 2);

  mock.loaded_binary.clear();
  build_anew(idle_recipe(), detail::build_for_hopper);
  CHECK(mock.builds == 3);
  CHECK(mock.sources == 1);
  // Stored entries hold this text, so another needs another name.
  CHECK(mock.loaded_binary == ".target sm_90a\n.minnctapersm 1\n.reqntid 384\n" +
                                  std::string(25, ' ') + "\n    wgmma;\n");
  CHECK(std::string(detail::build_for_hopper.name) == "sm_90a 2");

  mock.loaded_source = "kernel void another() {}";
  CHECK_THROWS_AS(build_anew(idle_recipe(), detail::build_for_hopper), clgemm::OpenClError);
  CHECK(mock.sources == 2);  // it went back to the source, whose result is refused too
}

TEST_CASE("a loaded kernel on matrix units has its trial", "[disk-cache]") {
  CachingMock mock;
  mock.disguise_as_hopper();
  mock.binary = ".target sm_90\n.reqntid 384\n";
  mock.loaded_source = "typedef struct { long words[" +
                       std::to_string(sizeof(detail::GemmArgs) / sizeof(cl_long)) +
                       "]; } Sizes;\nkernel void gemm_wgmma(global void* a, global void* b, "
                       "global void* c, Sizes size, float alpha, float beta, global void* scratch, "
                       "global void* counters) {}";
  mock.replaced_kernels = {{"gemm_wgmma", mock.loaded_source}};
  for (int start = 0; start < 2; ++start) {
    const cl::CommandQueue queue = test::cold_queue();
    const auto a = test::filled(64, 64, clgemm::half(1), queue);
    const auto c = test::filled(64, 64, 0.F, queue);
    const clgemm::Gemm<test::HalfToFloat, clgemm::params::GemmMatrixUnits> gemm{queue};
    const std::string error = test::thrown<clgemm::DeviceError>([&] { gemm(1, a, a, 0, c); });
    INFO(error);
    CHECK(contains(error, "the self-test's product came out wrong"));
    CHECK(mock.sources == 1);
  }
}

TEST_CASE("a program that never runs is stored too", "[disk-cache]") {
  const CachingMock mock;
  build_anew(idle_recipe(), detail::build_from_source);
  build_anew(idle_recipe(), detail::build_from_source);
  CHECK(mock.sources == 1);
}

TEST_CASE("storing neither waits for the queue nor runs a kernel twice on the operands",
          "[disk-cache]") {
  CachingMock mock;
  const auto x = test::filled(8, 1, 1.F);
  test::Gate gate;
  const cl::Event done = clgemm::Scal<float>(test::queue())(3, x.col(0), {gate.event()});
  CHECK(mock.folder.files().size() == 1);
  CHECK(test::is_pending(done));
  gate.open();
  CHECK(test::holds_only(x, 3.F));
}

TEST_CASE("threads with contexts of their own share a folder", "[disk-cache]") {
  CachingMock mock;
  CHECK(test::successes_of_8_threads([](int) {
          const cl::CommandQueue queue = test::cold_queue();
          return scales(queue);
        }) == 8);
  CHECK(mock.folder.files().size() == 1);
  CHECK(mock.sources_of_a_start() == 0);
}

TEST_CASE("child: a program outlives its context", "[.disk-cache-kept]") {
  const CachingMock mock;
  const cl::CommandQueue queue = test::cold_queue();
  CHECK(scales(queue));
  const char* const pocl = std::getenv("POCL_CACHE_DIR");
  REQUIRE(pocl != nullptr);
  const auto count_files = [&] {
    using Walk = std::filesystem::recursive_directory_iterator;
    return std::distance(Walk(pocl), Walk());
  };
  const auto before = count_files();
  if (!detail::is_pocl(test::device()())) SKIP("the driver is not PoCL");
  REQUIRE(before > 0);
  clgemm::release(test::context_of(queue));
  CHECK(count_files() == before);
}

TEST_CASE("releasing a context leaves the files that PoCL shares among processes", "[disk-cache]") {
  const test::TemporaryFolder pocl;
  PASS_AS_CHILD("POCL_KERNEL_CACHE=0 POCL_CACHE_DIR='" + pocl.path + "'", "[.disk-cache-kept]");
}

TEST_CASE("child: each device of one context stores and loads", "[.disk-cache-devices]") {
  std::vector<cl::Device> devices;
  cl::Platform(test::device().getInfo<CL_DEVICE_PLATFORM>())
      .getDevices(CL_DEVICE_TYPE_ALL, &devices);
  if (devices.size() < 2) SKIP("the platform has one device");
  for (const cl::Device& device : devices) {
    const CachingMock mock;
    for (int start = 0; start < 2; ++start) {
      const cl::Context context(devices);
      const cl::CommandQueue queue(context, device);
      CHECK(scales(queue));
      CHECK(mock.sources == 1);
    }
  }
}

TEST_CASE("the disk cache serves a context of several devices", "[disk-cache]") {
  PASS_AS_CHILD("POCL_DEVICES='pthread basic'", "[.disk-cache-devices]");
}

TEST_CASE("a later process loads what earlier ones stored at the same time", "[disk-cache]") {
  const test::TemporaryFolder folder;
  const std::string setting = "CLGEMM_CACHE_DIR='" + folder.path + "/new'";
  const std::string one = setting + " " + test::beside_tests("with_exceptions") + " | grep right";
  const test::Outcome both = test::run("(" + one + " & " + one + "; wait)");
  CHECK(both.output == "right\nright\n");
  CHECK_FALSE(contains(both.errors, "clgemm"));

  // With its own cache off, PoCL says so if it must compile for a launch.
  const std::string log = errors_with(
      setting + " CLGEMM_LOG=1 POCL_KERNEL_CACHE=0 POCL_DEBUG=general POCL_CACHE_DIR='" +
      folder.path + "'");
  CHECK(contains(log, "clgemm: loaded in "));
  CHECK_FALSE(contains(log, "clgemm: built in "));
  CHECK_FALSE(contains(log, "Built a "));
}

TEST_CASE("a folder that cannot be made costs one warning", "[disk-cache]") {
  const test::TemporaryFolder folder;
  const std::string file = folder.path + "/file";
  write_file(file, "mine");
  const test::Outcome child =
      test::run_child("CLGEMM_CACHE_DIR='" + file + "'", "[.disk-cache-twice]");
  CHECK(child.status == 0);
  CHECK(contains(child.errors, "clgemm: stores no more programs in " + file + ": "));
  CHECK(child.errors.find("clgemm: ") == child.errors.rfind("clgemm: "));
  CHECK(contents_of(file) == "mine");
}

TEST_CASE("child: two starts", "[.disk-cache-twice]") {
  for (const cl::CommandQueue& queue : {test::cold_queue(), test::cold_queue()}) {
    CHECK(scales(queue));
  }
}

TEST_CASE("a wrong setting of the disk cache is named", "[disk-cache]") {
  using clgemm::ArgumentError;
  CHECK(test::thrown<ArgumentError>([] { clgemm::set_cache_dir("folder", 0); }) ==
        "set_cache_dir: the size must be positive, but is 0");
  CHECK(test::thrown<ArgumentError>([] { clgemm::set_cache_dir(std::string("a\0b", 3)); }) ==
        "set_cache_dir: the folder's name has a null character");
}
