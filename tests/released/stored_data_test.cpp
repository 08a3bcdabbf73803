// What users stored with the first release must still open.

#include <chrono>
#include <clgemm/runtime/cache_folder.hpp>
#include <clgemm/runtime/handle.hpp>
#include <filesystem>

#include "../support/catch.hpp"
#include "../support/device.hpp"
#include "../support/environment.hpp"
#include "../support/folder.hpp"
#include "fixtures.hpp"

namespace params = clgemm::params;
using clgemm::Index;
using test::contains;

namespace {

/// The released file, under the heading of the device under test. A new context reads it.
struct ReleasedTuningFile {
  ReleasedTuningFile() {
    const cl::Platform platform(test::device().getInfo<CL_DEVICE_PLATFORM>(), true);
    const std::string placeholder = "Device (Platform)";
    const std::string heading = test::device().getInfo<CL_DEVICE_NAME>() + " (" +
                                platform.getInfo<CL_PLATFORM_NAME>() + ")";
    std::string text = released::tuning_file;
    test::write_file(path, text.replace(text.find(placeholder), placeholder.size(), heading));
  }

  test::TemporaryFolder folder;
  std::string path = folder.path + "/tuning.txt";
  test::Variable variable{"CLGEMM_TUNING", path.c_str()};
  cl::CommandQueue queue = test::cold_queue();
};

// What the file's entries meant when they were written.

struct StoredDirect : params::GemmDirect {
  constexpr StoredDirect() {
    tile_m = 16;
    tile_n = 8;
    tile_k = 4;
    group_m = loaders_a = 4;
    group_n = loaders_b = 2;
    group_k = 1;
    unroll_k = 2;
    vector_a = pad_a = 2;
    vector_b = pad_b = 1;
    fused = false;
  }
};

struct StoredGemv : params::Gemv {
  constexpr StoredGemv() : Gemv{4, 8, 2, false} {}
};

struct StoredGer : params::Ger {
  constexpr StoredGer() : Ger{4, 2, 8, 1} {}
};

struct StoredAxpy : params::Level1 {
  constexpr StoredAxpy() : Level1{8, 4, 2} {}
};

struct StoredDot : params::Level1 {
  constexpr StoredDot() : Level1{4, 8, 1} {}
};

struct StoredCopy : params::MatrixCopy {
  constexpr StoredCopy() : MatrixCopy{8, 4, 2} {}
};

std::vector<float> product_on(const cl::CommandQueue& queue, const released::PackedPair& pair) {
  const auto a = clgemm::packed_a<float>(test::upload(pair.a, queue), 18, 5, pair.layout_a);
  const auto b = clgemm::packed_b<float>(test::upload(pair.b, queue), 5, 17, pair.layout_b);
  const auto c = test::filled(18, 17, -1.F, queue);
  clgemm::Gemm<float>{queue}(1, a, b, 0, c);
  return test::download<float>(c.buffer(), queue);
}

/// The product of the matrices that `released::packed_pairs` were packed from, column-major.
std::vector<float> expected_product() {
  std::vector<float> c;
  for (int j = 0; j < 17; ++j) {
    for (int i = 0; i < 18; ++i) {
      int sum = 0;
      for (int p = 0; p < 5; ++p) sum += (1 + 5 * i + p) * (99 - 5 * j - p);
      c.push_back(static_cast<float>(sum));
    }
  }
  return c;
}

/// A cache folder as the release left it, a day ago.
struct ReleasedCache {
  ReleasedCache() {
    test::write_file(old_file, released::cache_file);
    std::filesystem::last_write_time(
        old_file, std::filesystem::file_time_type::clock::now() - std::chrono::hours(24));
  }
  ReleasedCache(const ReleasedCache&) = delete;
  ReleasedCache& operator=(const ReleasedCache&) = delete;
  // NOLINTNEXTLINE(bugprone-exception-escape): an empty name is always valid
  ~ReleasedCache() { clgemm::set_cache_dir(""); }

  /// The public interface takes neither keys nor binaries.
  clgemm::detail::CacheFolder entries(Index most_bytes = 1 << 20) const {
    return {folder.path, most_bytes};
  }

  test::TemporaryFolder folder;
  std::string old_file = folder.path + "/" + released::cache_file_name;
};

/// Multiplies in a new context, as a new process would. Returns the log.
std::string log_of_a_start() {
  const test::Variable log("CLGEMM_LOG", "1");
  std::vector<float> c;
  std::string lines =
      test::errors_of([&] { c = product_on(test::cold_queue(), released::packed_pairs[0]); });
  CHECK(c == expected_product());
  return lines;
}

}  // namespace

TEST_CASE_METHOD(ReleasedTuningFile, "a released tuning file is read without a warning",
                 "[released]") {
  const test::Variable no_log("CLGEMM_LOG", nullptr);
  const auto warnings = [] {
    return test::errors_of([] { clgemm::Axpy<float>{test::cold_queue()}.source(); });
  };
  CHECK(warnings().empty());

  // So the silence is not that of a file that nobody read.
  test::write_file(path, test::contents_of(path) + "damaged\n");
  CHECK(contains(warnings(), "line 12 is skipped"));
}

TEST_CASE_METHOD(ReleasedTuningFile, "a released tuning file gives each routine the same kernel",
                 "[released]") {
  CHECK(clgemm::Gemm<float>{queue}.source() == clgemm::Gemm<float, StoredDirect>{queue}.source());
  CHECK(clgemm::Gemv<float>{queue}.source() == clgemm::Gemv<float, StoredGemv>{queue}.source());
  CHECK(clgemm::Ger<float>{queue}.source() == clgemm::Ger<float, StoredGer>{queue}.source());
  CHECK(clgemm::Axpy<float>{queue}.source() == clgemm::Axpy<float, StoredAxpy>{queue}.source());
  CHECK(clgemm::Dot<float>{queue}.source() == clgemm::Dot<float, StoredDot>{queue}.source());
  CHECK(clgemm::Omatcopy<float>{queue}.source() ==
        clgemm::Omatcopy<float, StoredCopy>{queue}.source());
}

TEST_CASE_METHOD(ReleasedTuningFile, "a call in the range of a released tuning entry follows it",
                 "[released]") {
  const auto a = test::filled(11, 5, 1.F, queue);
  const auto b = test::filled(9, 5, 2.F, queue);
  const auto c = test::filled(11, 9, 0.F, queue);
  const test::Variable log("CLGEMM_LOG", "1");
  const std::string lines =
      test::errors_of([&] { clgemm::Gemm<float>{queue}(1, a, transposed(b), 0, c).wait(); });
  INFO(lines);
  CHECK(contains(lines, "tuned by " + path + ", line 5\n"));
  CHECK(contains(lines, "block_m=2 block_n=3 block_k=1 reshape_a=0 reshape_b=0"));
  CHECK_FALSE(contains(lines, "is skipped"));
  CHECK(test::holds_only(c, 10.F, queue));
}

TEST_CASE("operands that the release packed give the exact product", "[released]") {
  for (const released::PackedPair& pair : released::packed_pairs) {
    INFO(pair.name);
    CHECK(product_on(test::queue(), pair) == expected_product());
  }
}

TEST_CASE_METHOD(ReleasedCache, "a released cache entry is read whole under its key",
                 "[released]") {
  CHECK(entries().load(released::cache_key) == released::cache_binary);
}

TEST_CASE_METHOD(ReleasedCache, "programs are stored and loaded beside a released cache entry",
                 "[released]") {
  clgemm::set_cache_dir(folder.path);
  CHECK(contains(log_of_a_start(), "built in"));
  CHECK(contains(log_of_a_start(), "loaded in"));
  CHECK(folder.files().size() > 1);
  CHECK(test::contents_of(old_file) == released::cache_file);
}

TEST_CASE_METHOD(ReleasedCache, "a released cache entry is trimmed once the folder is full",
                 "[released]") {
  const std::string key(released::cache_key.size(), 'k');
  const auto entry_bytes = static_cast<Index>(released::cache_file.size());
  const bool both_fit = GENERATE(true, false);
  const Index limit = both_fit ? 3 * entry_bytes : entry_bytes + entry_bytes / 2;
  entries(limit).store(key, released::cache_binary);
  CHECK(std::filesystem::exists(old_file) == both_fit);
  CHECK(entries().load(key) == released::cache_binary);
}
