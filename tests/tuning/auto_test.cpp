// What `params::Auto` does with the tuning file.

#include <algorithm>

#include "../support/check.hpp"
#include "../support/concurrency.hpp"
#include "../support/environment.hpp"
#include "../support/folder.hpp"
#include "../support/made_up.hpp"
#include "../support/mock_driver.hpp"

using clgemm::Index;
using test::contains;
using test::filled;
using test::holds_only;
using test::queue;

namespace {

/// While one exists, the shared queue's routines have these entries, from line 3 on.
struct Tuned {
  explicit Tuned(const std::string& entries, const char* made_up_device = nullptr) {
    if (made_up_device != nullptr) mock.disguise_as(test::made_up_devices().at(made_up_device));
    test::write_file(
        path, "clgemm tuning 1\n[" + clgemm::detail::title_of(test::device()()) + "]\n" + entries);
  }

  /// Whether `work` follows the entry on that line.
  bool is_used(int line, const std::function<void()>& work) const {
    const test::Variable log("CLGEMM_LOG", "2");
    return contains(test::errors_of(work), path + ", line " + std::to_string(line) + "\n");
  }

  test::TemporaryFolder folder;
  std::string path = folder.path + "/tuning.txt";
  test::Variable variable{"CLGEMM_TUNING", path.c_str()};
  test::MockDriver mock;
};

const std::string plain =
    "GemmReshaped block_m=2 block_n=3 block_k=1 group_m=1 group_n=1 reshape_a=0 reshape_b=0";

struct Plain : clgemm::params::GemmMinimal {
  constexpr Plain() {
    block_m = 2;
    block_n = 3;
  }
};

void check_gemm(const test::Problem& product) { check(test::the("gemm"), product); }

std::ptrdiff_t count_skips(const std::string& warnings) {
  std::ptrdiff_t count = 0;
  for (std::size_t at = 0; (at = warnings.find(" is skipped", at + 1)) != std::string::npos;)
    ++count;
  return count;
}

}  // namespace

TEST_CASE("a tuning entry means what the same struct does", "[tuning]") {
  const std::string usual = clgemm::Gemm<float>{queue()}.source();
  const Tuned tuned("gemm float NN: " + plain);
  const std::string custom = clgemm::Gemm<float, Plain>{queue()}.source();
  CHECK(clgemm::Gemm<float>{queue()}.source() == custom);
  CHECK(clgemm::Gemm<float, clgemm::params::GemmMinimal>{queue()}.source() != custom);

  const test::Variable off("CLGEMM_TUNING", "off");
  CHECK(clgemm::Gemm<float>{test::cold_queue()}.source() == usual);
}

TEST_CASE("GEMM follows the tuning entry for its folded call", "[tuning]") {
  const Tuned tuned("gemm float NN m=21 n=17 k=70: " + plain + " slices=2 transposed=1\n");
  test::Problem product = test::laid_out("NN", 21, 17, 70);
  product.beta = 2;
  CHECK(tuned.is_used(3, [&] { check_gemm(product); }));
  CHECK(tuned.is_used(3, [&] { check_gemm(product); }));  // now from the remembered plan

  test::Problem row_major = test::laid_out("TT", 17, 21, 70);
  row_major.c.row_major = true;
  CHECK(tuned.is_used(3, [&] { check_gemm(row_major); }));
  CHECK_FALSE(tuned.is_used(3, [&] { check_gemm(test::laid_out("NN", 21, 17, 71)); }));
  check_gemm(with_scratch(product, 0));
}

TEST_CASE("the log names a call and its device as the tuning file does", "[tuning]") {
  const Tuned tuned("gemm float NN m=21 n=17 k=70: " + plain + " slices=2 transposed=1\n");
  test::Problem row_major = test::laid_out("TT", 17, 21, 70);
  row_major.c.row_major = true;
  const test::Variable log("CLGEMM_LOG", "1");
  const std::string lines = test::errors_of([&] { check_gemm(row_major); });
  INFO(lines);
  CHECK(contains(lines, " for [" + clgemm::detail::title_of(test::device()()) + "]: 1\n"));
  CHECK(contains(lines, "clgemm: gemm float 21x17x70 NN: GemmReshaped block_m=2 "));
  CHECK(contains(lines, " transposed=1 "));
}

TEST_CASE("the routines that are built on GEMM follow its tuning entries", "[tuning][long][ci]") {
  const Tuned tuned("gemm float NT: " + plain + "\ngemm float NN batch=2..: " + plain +
                    "\ngemm float NN: " + plain + " transposed=1 slices=3");
  const auto ones = filled(12, 12, 1.F);
  const auto c = filled(12, 12, 0.F);
  const auto lower = symmetric(c, clgemm::Uplo::lower);
  CHECK(tuned.is_used(3, [&] { clgemm::Syrk<float>{queue()}(1, ones, 0, lower); }));
  const std::vector<float> values = test::download<float>(c.buffer());
  CHECK(std::count(values.begin(), values.end(), 12.F) == 78);
  CHECK(std::count(values.begin(), values.end(), 0.F) == 66);

  const clgemm::Gemm<float> gemm{queue()};
  const auto halves = [](const auto& x) { return batch(x.block(0, 0, 12, 6), 2, 72); };
  CHECK(tuned.is_used(4, [&] { gemm(2, ones, halves(ones), 0, halves(c)); }));
  CHECK(holds_only(c, 24.F));

  const auto layer = clgemm::Epilogue<float>().bias_by_row(ones.col(0));
  CHECK(tuned.is_used(5, [&] { gemm(1, ones, ones, 0, c, layer); }));
  CHECK(holds_only(c, 13.F));
  CHECK_FALSE(tuned.is_used(5, [&] { gemm(1, gemm.pack_a(ones), ones, 0, c); }));
  CHECK(holds_only(c, 12.F));
}

TEST_CASE("each other engine follows its tuning entries", "[tuning][long][ci]") {
  const Tuned tuned(
      "gemv float T m=9 n=5: Gemv group_size=1 vector_width=2\n"
      "ger float m=5 n=9: Ger group_m=1 group_n=1 vector_width=2\n"
      "axpy float n=9: Level1 group_size=1 vector_width=2\n"
      "dot float n=9: Level1 group_size=1 vector_width=2\n"
      "omatcopy float T m=9 n=5: MatrixCopy tile_m=4 tile_n=2 group_size=1\n");
  const auto a = filled(5, 9, 1.F);
  const auto x = filled(5, 1, 1.F);
  const auto y = filled(9, 1, 1.F);
  const auto b = filled(9, 5, 0.F);
  CHECK(tuned.is_used(
      3, [&] { clgemm::Gemv<float>{queue()}(1, transposed(a), x.col(0), 0, y.col(0)); }));
  CHECK(holds_only(y, 5.F));
  CHECK(tuned.is_used(4, [&] { clgemm::Ger<float>{queue()}(1, x.col(0), y.col(0), a); }));
  CHECK(holds_only(a, 6.F));
  CHECK(tuned.is_used(5, [&] { clgemm::Scal<float>{queue()}(2, y.col(0)); }));
  CHECK(tuned.is_used(6, [&] { CHECK(clgemm::Asum<float>{queue()}.blocking(y.col(0)) == 90); }));
  CHECK(tuned.is_used(7, [&] { clgemm::Omatcopy<float>{queue()}(1, transposed(a), b); }));
  CHECK(holds_only(b, 6.F));
}

TEST_CASE("a tuning entry that the device cannot run gives way, with one warning", "[tuning]") {
  const Tuned tuned(
      "gemm float NN: GemmReshaped group_m=1024 group_n=1024\n"
      "ger float: Ger group_m=1024 group_n=1024\n");
  const std::string warnings = test::errors_of([] {
    CHECK(test::successes_of_8_threads(
              [](int) { return test::multiplies_ones(clgemm::Gemm<float>{queue()}); }) == 8);
    const auto a = filled(4, 4, 0.F);
    const auto x = filled(4, 1, 1.F).col(0);
    for (int call = 0; call < 2; ++call) clgemm::Ger<float>{queue()}(1, x, x, a);
    CHECK(holds_only(a, 2.F));
  });
  INFO(warnings);
  CHECK(contains(warnings, tuned.path + ", line 3 is skipped: "));
  CHECK(contains(warnings, tuned.path + ", line 4 is skipped: "));
  CHECK(count_skips(warnings) == 2);
}

TEST_CASE("a tuning entry whose kernel fails gives way", "[tuning]") {
  Tuned tuned("gemm float NN: " + plain);
  const auto multiplies = [] { return test::multiplies_ones(clgemm::Gemm<float>{queue()}); };
  SECTION("in the compiler") {
    tuned.mock.added_source = "\n#if BLOCK_M == 2 && BLOCK_N == 3\n#error no\n#endif\n";
  }
  SECTION("at its launch") { tuned.mock.next_launch_status = CL_OUT_OF_RESOURCES; }
  CHECK(count_skips(test::errors_of([&] { CHECK(multiplies()); })) == 1);
  CHECK_FALSE(tuned.is_used(3, [&] { CHECK(multiplies()); }));
}

TEST_CASE("a tuning entry is not blamed for a failure that comes without it too", "[tuning]") {
  Tuned tuned("gemm float NN: " + plain);
  const auto multiply = [] { test::multiplies_ones(clgemm::Gemm<float>{queue()}); };
  tuned.mock.added_source = "?";
  CHECK(count_skips(test::errors_of([&] { CHECK_THROWS_AS(multiply(), clgemm::BuildError); })) ==
        0);
  tuned.mock.added_source.clear();
  CHECK(tuned.is_used(3, multiply));
}

TEST_CASE("a tuning entry that cannot run does not stop symm on scarce scratch", "[tuning]") {
  const Tuned tuned("gemm float TN: GemmReshaped group_m=1024 group_n=1024", "AMD");
  const auto ones = filled(20, 20, 1.F);
  const auto c = filled(20, 20, 0.F);
  const auto symm =
      clgemm::Symm<float>{queue()}.with_scratch(test::upload(std::vector<float>(4096)));
  const std::string warnings =
      test::errors_of([&] { symm(1, symmetric(ones, clgemm::Uplo::lower), ones, 0, c); });
  CHECK(count_skips(warnings) == 1);
  CHECK(holds_only(c, 20.F));
}
