#include "../support/catch.hpp"
#include "../support/concurrency.hpp"
#include "../support/folder.hpp"
#include "../support/mock_driver.hpp"
#include "../support/process.hpp"

using clgemm::Gemm;
using clgemm::Vector;
using test::filled;
using test::holds_only;

namespace {

using MinimalGemm = Gemm<float, clgemm::params::GemmMinimal>;

Vector<float> vector_of(const clgemm::Matrix<float>& x) {
  return {x.buffer(), x.rows() * x.cols()};
}

/// `output` holds threes, and the call would change them.
template <class WarmUp, class Call>
void check_warms_up(const clgemm::Matrix<float>& output, WarmUp warm_up, Call call) {
  const test::MockDriver mock;
  {
    // A warm-up that waited for the queue would never return.
    const test::Gate gate;
    const clgemm::Events held = {gate.event()};
    test::queue().enqueueBarrierWithWaitList(&held);
    warm_up();
  }
  CHECK(holds_only(output, 3.F));
  const int builds = mock.builds;
  CHECK(builds > 0);
  call();
  CHECK_FALSE(holds_only(output, 3.F));
  CHECK(mock.builds == builds);
}

}  // namespace

/// The arguments are written out twice, so both forms must take the same conversions and braces.
#define CHECK_WARMS_UP(output, routine, ...)                        \
  check_warms_up(                                                   \
      output, [&] { routine{test::queue()}.warm_up(__VA_ARGS__); }, \
      [&] { routine{test::queue()}(__VA_ARGS__); })

TEST_CASE("a warm-up builds all that a product with scratch uses", "[warm-up]") {
  const auto a = filled(300, 300, 1.F);
  const auto c = filled(300, 300, 3.F);
  CHECK_WARMS_UP(c, Gemm<float>, 1, a, a, 0.5, c);
}

TEST_CASE("a warm-up takes batches with lists", "[warm-up]") {
  const auto a = filled(8, 16, 1.F);
  const auto c = filled(8, 16, 3.F);
  const auto halves = [](const auto& x) { return clgemm::batch(x.block(0, 0, 8, 8), {64, 0}); };
  SECTION("gemm") {
    CHECK_WARMS_UP(c, MinimalGemm, std::vector<float>{1, 2}, halves(a), halves(a), 0, halves(c));
  }
  SECTION("axpy") {
    CHECK_WARMS_UP(c, clgemm::Axpy<float>, 2, clgemm::batch(a.col(0), {8, 0}),
                   clgemm::batch(c.col(0), {0, 64}));
  }
}

TEST_CASE("a warm-up takes a packed factor and an epilogue", "[warm-up]") {
  const auto a = filled(8, 8, 1.F);
  const auto c = filled(8, 8, 3.F);
  const auto packed = MinimalGemm(test::queue()).pack_b(a);
  CHECK_WARMS_UP(c, MinimalGemm, 1, a, packed, 0, c,
                 clgemm::Epilogue<float>().expression("value + 1"));
}

TEST_CASE("a warm-up serves routines of several kernels", "[warm-up]") {
  const auto a = filled(600, 600, 1.F);
  const auto x = filled(600, 1, 3.F);
  CHECK_WARMS_UP(x, clgemm::Trsv<float>, triangular(a, clgemm::Uplo::lower), vector_of(x));
}

TEST_CASE("a warm-up takes braces where a call does", "[warm-up]") {
  const auto in = filled(16, 4, 1.F);
  const auto out = filled(16, 4, 3.F);
  const auto image = [](const auto& x, int size) {
    return clgemm::nchw<float>(x.buffer(), 1, 1, size, size);
  };
  const auto patches = [](const auto& x) { return x.block(0, 0, 4, 4); };
  SECTION("rotm") {
    CHECK_WARMS_UP(out, clgemm::Rotm<float>, out.col(0), out.col(1), {0, 0, 1, 1, 0});
  }
  SECTION("im2col") {
    CHECK_WARMS_UP(out, clgemm::Im2col<float>, image(in, 3), {2, 2}, {}, patches(out));
  }
  SECTION("col2im") {
    CHECK_WARMS_UP(out, clgemm::Col2im<float>, patches(in), {2, 2}, {}, 0, image(out, 3));
  }
  SECTION("convolution") {
    using Convolution = clgemm::Convolution<float, clgemm::params::GemmMinimal>;
    CHECK_WARMS_UP(out, Convolution, 1, image(in, 4), image(in, 2), {2}, 0, image(out, 2));
  }
}

TEST_CASE("a reduction warms up from the arguments of either form", "[warm-up]") {
  using Dot = clgemm::Dot<float>;
  const auto x = vector_of(filled(1000, 1000, 1.F));
  const auto result = filled(1, 1, 3.F);
  CHECK_WARMS_UP(result, Dot, x, x, vector_of(result));

  const test::MockDriver mock;
  const Dot dot{test::queue()};
  {
    const test::Gate gate;
    dot.warm_up(x, x, clgemm::Events{gate.event()});
    dot.warm_up(x, x);
  }
  CHECK(mock.builds == 1);
  CHECK(dot.blocking(x, x) == 1e6F);
  CHECK(mock.builds == 1);

  if (!test::supports<double>()) return;
  const clgemm::Sdsdot<> sdsdot{test::queue()};
  sdsdot.warm_up(1, x, x);
  CHECK(mock.builds == 2);
}

TEST_CASE("a warm-up plans for the caller's scratch and leaves it alone", "[warm-up]") {
  const test::MockDriver mock;
  const auto x = vector_of(filled(1000, 1000, 1.F));
  const auto scratch = filled(1024, 16, 3.F);
  const auto dot = clgemm::Dot<float>(test::queue()).with_scratch(scratch.buffer());
  REQUIRE(dot.scratch_bytes(x, x) > 0);
  dot.warm_up(x, x);
  dot.without_scratch().warm_up(x, x);
  const int builds = mock.builds;
  CHECK(holds_only(scratch, 3.F));
  CHECK(dot.blocking(x, x) == 1e6F);
  CHECK(dot.without_scratch().blocking(x, x) == 1e6F);
  CHECK(mock.builds == builds);
}

TEST_CASE("a warm-up refuses what the call refuses", "[warm-up]") {
  const test::MockDriver mock;
  const MinimalGemm gemm(test::queue());
  const auto a = filled(8, 4, 1.F);
  const auto c = filled(8, 8, 1.F);
  const std::string error =
      test::thrown<clgemm::ArgumentError>([&] { gemm.warm_up(1, a, a, 0, c); });
  CHECK(test::contains(error, "gemm: "));
  CHECK(error == test::thrown<clgemm::ArgumentError>([&] { gemm(1, a, a, 0, c); }));
  CHECK(mock.builds == 0);
}

TEST_CASE("a warm-up fills the disk cache and bears a lack of memory", "[warm-up]") {
  const test::TemporaryFolder folder;
  test::MockDriver mock;
  clgemm::set_cache_dir(folder.path);
  mock.refuses_scratch = GENERATE(false, true);
  const auto a = filled(8, 8, 1.F);
  MinimalGemm(test::queue()).warm_up(1, a, a, 0, filled(8, 8, 0.F));
  CHECK(folder.files().size() == 1);
  CHECK(test::multiplies_ones(MinimalGemm(test::queue())));
}

TEST_CASE("child: a call after a warm-up", "[.warm-up-call]") {
  const MinimalGemm gemm(test::queue());
  const auto a = filled(8, 8, 1.F);
  gemm.warm_up(1, a, a, 0, filled(8, 8, 0.F));
  std::fputs("warmed up\n", stderr);
  CHECK(test::multiplies_ones(gemm));
}

TEST_CASE("PoCL compiles nothing for a call after its warm-up", "[warm-up]") {
  const test::TemporaryFolder folder;
  const test::Outcome child =
      test::run_child("CLGEMM_CACHE_DIR= POCL_DEBUG=general POCL_CACHE_DIR='" + folder.path + "'",
                      "[.warm-up-call]");
  REQUIRE(child.status == 0);
  const std::size_t last_compiling = child.errors.rfind("Built a ");
  if (last_compiling == std::string::npos) SKIP("the driver does not report its compiling");
  CHECK(last_compiling < child.errors.find("warmed up"));
}
