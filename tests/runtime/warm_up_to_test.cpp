#include <pthread.h>

#include <clgemm/engines/warm_up/search.hpp>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <set>
#include <thread>

#include "../foreign/gpus.hpp"
#include "../support/catch.hpp"
#include "../support/concurrency.hpp"
#include "../support/environment.hpp"
#include "../support/folder.hpp"
#include "../support/mock_driver.hpp"
#include "../support/planning.hpp"
#include "../support/process.hpp"
#include "../support/random.hpp"

namespace up_to {
namespace {

using namespace clgemm;

/// Makes the operands of a call, first at their largest for `warm_up_to`, and then at random. Each
/// has a buffer of its own, which the mock says is large enough.
class Caller {
 public:
  /// After round 0, the largest sizes are random too.
  explicit Caller(int round = 0)
      : round_(round),
        random_(static_cast<unsigned>(test::setting("CLGEMM_TEST_SEED", 1) + round)) {}

  bool is_largest = true;
  std::string sizes;  // of the latest call

  void start_smaller_call() {
    is_largest = false;
    sizes.clear();
    turn_ = 0;
  }

  Index up_to(Index most) {
    if (is_largest) return limits_.emplace_back(round_ == 0 ? most : any_size(most));
    const Index limit = limits_.at(turn_++);
    const Index size = any_size(limit);
    sizes += " " + std::to_string(size) + " of " + std::to_string(limit) + ",";
    return size;
  }

  float alpha() { return is_largest || random_.between(0, 15) > 0 ? 1.F : 0.F; }
  Index gap() { return is_largest || random_.flip() ? 0 : random_.one_of({1, 2, 4, 8, 16}); }

  static cl::Buffer buffer() { return {test::context_of(test::queue()), CL_MEM_READ_WRITE, 1}; }

  /// The layout is N for column-major, and T for row-major.
  template <class T = float>
  Matrix<T> matrix(Index rows, Index cols, char layout = 'N') {
    const Index length = std::max<Index>(layout == 'N' ? rows : cols, 1);
    const Index ld = gap() > 0 ? detail::round_up(length, 16) + gap() : length;
    return layout == 'N' ? col_major<T>(buffer(), rows, cols, ld, gap())
                         : row_major<T>(buffer(), rows, cols, ld, gap());
  }

  template <class T = float>
  Vector<T> vector(Index size) {
    return {buffer(), size, gap() == 2 ? 2 : 1, gap()};
  }

  Quantized weights(Quant format, Index rows, Index cols) {
    return quantized(buffer(), format, rows, cols, 2 * gap());
  }

  template <class View>
  Batch<View> many(const View& first, Index count) {
    return batch(first, count, (Index{1} << 18) + gap());
  }

  Images<float> images(bool channels_last, Index count, Index channels, HeightWidth size) {
    return channels_last ? nhwc<float>(buffer(), count, size.height, size.width, channels, gap())
                         : nchw<float>(buffer(), count, channels, size.height, size.width, gap());
  }

  template <class Routine, class... Arguments>
  void operator()(const Routine& routine, const Arguments&... arguments) const {
    if (is_largest) return routine.warm_up_to(arguments...);
    std::invoke(routine, arguments...);
  }

 private:
  /// Of any magnitude, and often the limit or a whole number of vectors.
  Index any_size(Index most) {
    if (random_.between(0, 7) == 0) return most;
    const int size = random_.between(0, static_cast<int>(most));
    const int scaled = random_.flip() ? size : size >> random_.between(0, is_largest ? 4 : 12);
    return random_.flip() && scaled > 16 ? scaled - scaled % random_.one_of({2, 4, 16}) : scaled;
  }

  int round_;
  test::Random random_;
  std::vector<Index> limits_;
  std::size_t turn_ = 0;
};

template <template <class, class> class Routine, class T = float, class Params = params::Auto>
Routine<T, Params> the() {
  return Routine<T, Params>(test::queue());
}

/// Any device runs it, and its program depends on the alignment.
struct OneItem : params::GemmDirect {
  constexpr OneItem() {
    tile_m = tile_n = tile_k = unroll_k = 4;
    group_m = group_n = 1;
  }
};

using Calls = std::map<std::string, std::function<void(Caller&)>>;

template <class T, class Params>
void multiply(Caller& x, const Gemm<T, Params>& gemm, const char* layouts) {
  const Index m = x.up_to(2100);
  const Index n = x.up_to(1100);
  const Index k = x.up_to(5000);
  x(gemm, x.alpha(), x.matrix<T>(m, k, layouts[0]), x.matrix<T>(k, n, layouts[1]), x.alpha(),
    x.matrix<T>(m, n, layouts[2]));
}

template <class T>
void multiply_weights(Caller& x, const Gemm<T>& gemm, Quant format) {
  const Index tokens = x.up_to(600);
  const Index outputs = x.up_to(5000);
  const Index k = x.up_to(5000 / block_size(format)) * block_size(format);
  x(gemm, x.alpha(), x.matrix<T>(tokens, k, 'T'), transposed(x.weights(format, outputs, k)),
    x.alpha(), x.matrix<T>(tokens, outputs, 'T'));
}

void multiply_experts(Caller& x, bool is_ragged) {
  const Index m = x.up_to(400);
  const Index n = x.up_to(300);
  const Index k = x.up_to(300);
  const Index count = x.up_to(64);
  const Vector<std::int32_t> numbers(Caller::buffer(), count);
  const auto a = x.matrix(m, k, 'T');
  const auto c = x.matrix(m, n, 'T');
  if (is_ragged) {
    x(the<Gemm>(), 1, clgemm::ragged(a, numbers), x.many(x.matrix(k, n), count), 0,
      clgemm::ragged(c, numbers));
  } else {
    x(the<Gemm>(), 1, a, indexed(x.many(x.matrix(k, n), 8), numbers), 0, x.many(c, count));
  }
}

/// In groups, a filter often has one channel.
void convolve(Caller& x, bool channels_last, Index groups = 1) {
  const Index count = x.up_to(8);
  const Index channels = x.up_to(groups > 1 ? 2 : 256);
  const Index filters = groups * x.up_to(128 / groups);
  const HeightWidth filter = 1 + 2 * x.up_to(2);
  const HeightWidth size{1 + x.up_to(55), 1 + x.up_to(55)};
  Sliding sliding{1, filter.height / 2};
  sliding.groups = groups;
  x(the<Convolution>(), 1.F, x.images(channels_last, count, groups * channels, size),
    x.images(channels_last, filters, channels, filter), sliding, 0.F,
    x.images(channels_last, count, filters, sliding.output_size(size, filter)));
}

template <class T>
void triangular_level3(Caller& x, bool solves) {
  const Index m = x.up_to(1100);
  const Index n = x.up_to(600);
  const auto a = triangular(x.matrix<T>(m, m), Uplo::lower);
  if (solves) return x(the<Trsm, T>(), x.alpha(), a, x.matrix<T>(m, n));
  x(the<Trmm, T>(), x.alpha(), x.matrix<T>(n, m), a);
}

const Calls& products() {
  static const Calls calls = {
      {"gemm NN", [](Caller& x) { multiply(x, the<Gemm>(), "NNN"); }},
      {"gemm of rows", [](Caller& x) { multiply(x, the<Gemm>(), "TNT"); }},
      {"gemm in half", [](Caller& x) { multiply(x, the<Gemm, half>(), "NTN"); }},
      {"gemm without scratch",
       [](Caller& x) { multiply(x, the<Gemm>().without_scratch(), "TTN"); }},
      {"gemm with a struct", [](Caller& x) { multiply(x, the<Gemm, float, OneItem>(), "NNN"); }},
      {"gemm batch",
       [](Caller& x) {
         const Index m = x.up_to(300);
         const Index n = x.up_to(64);
         const Index k = x.up_to(300);
         const Index count = x.up_to(100);
         x(the<Gemm>(), 1, x.many(x.matrix(m, k, 'T'), count), x.many(x.matrix(k, n), count), 0,
           x.many(x.matrix(m, n), count));
       }},
      {"gemm packed, with an epilogue",
       [](Caller& x) {
         const Index m = x.up_to(2048);
         const Index n = x.up_to(1024);
         const Index k = x.up_to(4096);
         const auto b = packed_b<float>(Caller::buffer(), k, n, PackedLayout{24});
         x(the<Gemm>(), 1, x.matrix(m, k, 'T'), b, 0, x.matrix(m, n, 'T'),
           Epilogue<float>().bias_by_col(x.matrix(n, 1).col(0)).expression("value * 2"));
       }},
      {"gemm in q4_k", [](Caller& x) { multiply_weights(x, the<Gemm>(), Quant::q4_k); }},
      {"gemm in q8_0 and half",
       [](Caller& x) { multiply_weights(x, the<Gemm, half>(), Quant::q8_0); }},
      {"gemm in mxfp4 without scratch",
       [](Caller& x) { multiply_weights(x, the<Gemm>().without_scratch(), Quant::mxfp4); }},
      {"gemm with narrow weights and a moving mask",
       [](Caller& x) {
         const Index m = x.up_to(600);
         const Index n = x.up_to(2100);
         const Index k = x.up_to(2100);
         x(the<Gemm>(), 1, x.matrix(m, k, 'T'), x.matrix<bfloat16>(k, n), 0, x.matrix(m, n, 'T'),
           Epilogue<float>().expression("col > row + arg0 ? 0 : value", n - m));
       }},
      {"gemm repeated",
       [](Caller& x) {
         const Index m = x.up_to(300);
         const Index n = x.up_to(300);
         const Index count = x.up_to(8);
         const Index repeats = 1 + x.up_to(3);
         x(the<Gemm>(), 1, x.many(x.matrix(m, 64, 'T'), count * repeats),
           repeated(x.many(x.matrix(64, n), count), repeats), 0,
           x.many(x.matrix(m, n, 'T'), count * repeats));
       }},
      {"gemm indexed", [](Caller& x) { multiply_experts(x, false); }},
      {"gemm ragged", [](Caller& x) { multiply_experts(x, true); }},
      {"symm",
       [](Caller& x) {
         const Index m = x.up_to(1100);
         const Index n = x.up_to(600);
         x(the<Symm>(), x.alpha(), symmetric(x.matrix(m, m), Uplo::upper), x.matrix(m, n), 0,
           x.matrix(m, n));
       }},
      {"syrk",
       [](Caller& x) {
         const Index n = x.up_to(1100);
         x(the<Syrk>(), 1, x.matrix(n, x.up_to(5000)), 0, symmetric(x.matrix(n, n), Uplo::lower));
       }},
      {"syr2k in half",
       [](Caller& x) {
         const Index n = x.up_to(600);
         const Index k = x.up_to(600);
         x(the<Syr2k, half>(), x.alpha(), x.matrix<half>(n, k), x.matrix<half>(n, k, 'T'), 0,
           symmetric(x.matrix<half>(n, n), Uplo::lower));
       }},
      {"trmm", [](Caller& x) { triangular_level3<float>(x, false); }},
      {"trsm", [](Caller& x) { triangular_level3<float>(x, true); }},
      {"trsm in half", [](Caller& x) { triangular_level3<half>(x, true); }},
      {"convolution nchw", [](Caller& x) { convolve(x, false); }},
      {"convolution nhwc", [](Caller& x) { convolve(x, true); }},
      {"convolution nchw in groups", [](Caller& x) { convolve(x, false, 32); }},
      {"convolution nhwc in groups", [](Caller& x) { convolve(x, true, 32); }}};
  return calls;
}

void multiply_vector(Caller& x, char layout) {
  const Index m = x.up_to(10000);
  const Index n = x.up_to(5000);
  x(the<Gemv>(), x.alpha(), x.matrix(m, n, layout), x.vector(n), x.alpha(), x.vector(m));
}

const Calls& others() {
  static const Calls calls = {
      {"axpy",
       [](Caller& x) {
         const Index n = x.up_to(1 << 25);
         x(the<Axpy>(), x.is_largest ? 0 : 1, x.vector(n), x.vector(n));
       }},
      {"axpy batch",
       [](Caller& x) {
         const Index n = x.up_to(5000);
         const Index count = x.up_to(300);
         x(the<Axpy>(), 1, x.many(x.vector(n), count), x.many(x.vector(n), count));
       }},
      {"axpby with a scalar on the device",
       [](Caller& x) {
         const Index n = x.up_to(1 << 25);
         x(the<Axpby>(), x.alpha(), x.vector(n), 1 / on_device(x.vector(1)), x.vector(n));
       }},
      {"dot batch",
       [](Caller& x) {
         const Index n = x.up_to(100000);
         const Index count = x.up_to(300);
         x(the<Dot>(), x.many(x.vector(n), count), x.vector(n), x.vector(count));
       }},
      {"nrm2", [](Caller& x) { x(the<Nrm2>(), x.vector(x.up_to(1 << 25)), x.vector(1)); }},
      {"gemv N", [](Caller& x) { multiply_vector(x, 'N'); }},
      {"gemv T", [](Caller& x) { multiply_vector(x, 'T'); }},
      {"gemv batch",
       [](Caller& x) {
         const Index m = x.up_to(400);
         const Index n = x.up_to(400);
         const Index count = x.up_to(300);
         x(the<Gemv>(), 1, x.many(x.matrix(m, n), count), x.many(x.vector(n), count), 0,
           x.many(x.vector(m), count));
       }},
      {"gemv in q5_0, with an epilogue",
       [](Caller& x) {
         const Index m = x.up_to(10000);
         const Index n = 32 * x.up_to(150);
         x(the<Gemv>(), x.alpha(), x.weights(Quant::q5_0, m, n), x.vector(n), x.alpha(),
           x.vector(m), Epilogue<float>().bias_by_row(x.matrix(m, 1).col(0)));
       }},
      {"gbmv",
       [](Caller& x) {
         const Index m = x.up_to(5000);
         const Index n = x.up_to(5000);
         const Index below = x.up_to(300);
         const auto a = col_major_band<float>(Caller::buffer(), m, n, below, x.up_to(20));
         x(the<Gbmv>(), 1, a, x.vector(n), 0, x.vector(m));
       }},
      {"symv",
       [](Caller& x) {
         const Index n = x.up_to(5000);
         x(the<Symv>(), 1, symmetric(x.matrix(n, n), Uplo::lower), x.vector(n), 0, x.vector(n));
       }},
      {"tpmv",
       [](Caller& x) {
         const Index n = x.up_to(5000);
         const auto a = col_major_packed<float>(Caller::buffer(), n, x.gap());
         x(the<Tpmv>(), triangular(a, Uplo::upper), x.vector(n));
       }},
      {"trsv",
       [](Caller& x) {
         const Index n = x.up_to(3000);
         x(the<Trsv>(), triangular(x.matrix(n, n, 'T'), Uplo::lower), x.vector(n));
       }},
      {"ger",
       [](Caller& x) {
         const Index m = x.up_to(5000);
         const Index n = x.up_to(5000);
         x(the<Ger>(), 1, x.vector(m), x.vector(n), x.matrix(m, n));
       }},
      {"omatcopy",
       [](Caller& x) {
         const Index m = x.up_to(5000);
         const Index n = x.up_to(5000);
         x(the<Omatcopy>(), 1, x.matrix(m, n, 'T'), x.matrix(m, n));
       }},
      {"omatcopy from q6_k",
       [](Caller& x) {
         const Index m = x.up_to(5000);
         const Index n = 256 * x.up_to(20);
         x(the<Omatcopy>(), 1, x.weights(Quant::q6_k, m, n), x.matrix(m, n, 'T'));
       }},
      {"im2col", [](Caller& x) {
         const Index count = x.up_to(8);
         const Index channels = x.up_to(64);
         const Index size = 1 + x.up_to(55);
         x(the<Im2col>(), x.images(false, count, channels, size), HeightWidth(3), Sliding{1, 1},
           x.matrix(channels * 9, count * size * size));
       }}};
  return calls;
}

/// Takes a made-up device or a described GPU by its name.
void disguise(test::MockDriver& mock, const std::string& name) {
  if (name == "Hopper" || name == "A100") return mock.disguise_as_nvidia(name);
  const auto gpus = test::described_gpus();
  if (gpus.count(name) > 0) return pose_as(gpus.at(name), mock);
  mock.disguise_as(test::made_up_devices().at(name));
}

/// A device that compiles and runs nothing.
struct Counting : test::MockDriver {
  explicit Counting(const std::string& name) {
    only_counts = true;
    reported_buffer_bytes = std::size_t{1} << 30;
    disguise(*this, name);
  }

  void check_all_is_warm(const std::function<void(Caller&)>& call, int round = 0) const {
    Caller caller(round);
    call(caller);
    const int before = builds + dry_runs;
    for (int i = 0; i < 500; ++i) {
      caller.start_smaller_call();
      call(caller);
      if (builds + dry_runs > before) break;
    }
    INFO("the last sizes:" << caller.sizes);
    CHECK(builds + dry_runs == before);
  }
};

void check_all_is_warm(const Calls& calls, const std::string& device, int rounds = 1) {
  for (const auto& [name, call] : calls) {
    INFO(name << " on " << device);
    for (int round = 0; round < test::setting("CLGEMM_TEST_ROUNDS", rounds); ++round)
      Counting(device).check_all_is_warm(call, round);
  }
}

template <class Devices>
void check_on_each(const Devices& devices) {
  for (const auto& device : devices) {
    DYNAMIC_SECTION(device.first) {
      check_all_is_warm(products(), device.first, 2);
      check_all_is_warm(others(), device.first, 2);
    }
  }
}

/// Only plans, as a kernel on matrix units could not pass its self-test.
template <class T>
void check_all_is_found(const std::string& device, const char* layouts) {
  namespace detail = clgemm::detail;
  INFO(device);
  const Counting mock(device);
  const detail::Handle handle(test::queue());
  const detail::Call call{"gemm", handle};
  Caller x;
  const auto product = [&] {
    const Index m = x.up_to(4096);
    const Index n = x.up_to(2048);
    const Index k = x.up_to(8192);
    using In = detail::InputOf<T>;
    return detail::gemm_problem<T>(1, x.matrix<In>(m, k, layouts[0]),
                                   x.matrix<In>(k, n, layouts[1]), 0,
                                   x.matrix<detail::OutputOf<T>>(m, n));
  };
  const detail::GemmProblem largest = product();
  detail::Builds<> builds;
  detail::SizeSearch(call, largest, builds).run();

  const std::size_t found = builds.seen();
  detail::Limits limits;
  limits.scratch_bytes = handle.device_info().max_buffer_bytes;
  int on_units = 0;
  for (int i = 0; i < 1000; ++i) {
    x.start_smaller_call();
    detail::Requests requests;
    plan(detail::Planner(handle, nullptr, limits, requests), product());
    on_units += requests.main && requests.kernels.front()->self_test ? 1 : 0;
    builds.postpones(requests);
    if (builds.seen() > found) break;
  }
  INFO("the last sizes:" << x.sizes);
  CHECK(builds.seen() == found);
  CHECK(on_units > 0);
}

}  // namespace

TEST_CASE("no product compiles after warm_up_to", "[warm-up-to]") {
  check_all_is_warm(products(), GENERATE("256-bit CPU", "gfx1030", "mali"));
}

TEST_CASE("no other routine compiles after warm_up_to", "[warm-up-to]") {
  check_all_is_warm(others(), GENERATE("256-bit CPU", "Hopper", "dg2"));
}

TEST_CASE("nothing compiles after warm_up_to on any made-up device", "[warm-up-to][long]") {
  check_on_each(test::made_up_devices());
}

TEST_CASE("nothing compiles after warm_up_to on any described GPU", "[warm-up-to][long]") {
  check_on_each(test::described_gpus());
}

TEST_CASE("warm_up_to finds every program for matrix units", "[warm-up-to]") {
  check_all_is_found<half>("Hopper", "TN");
  check_all_is_found<test::Int8ToInt32>("gfx1100", "NT");
}

TEST_CASE("warm_up_to finds every program for further matrix units", "[warm-up-to][long]") {
  check_all_is_found<Tf32>("A100", "NN");
  check_all_is_found<test::BfloatToFloat>("bmg", "TT");
}

TEST_CASE("warm_up_to builds what the tuning file has for smaller sizes", "[warm-up-to]") {
  const test::TemporaryFolder folder;
  const std::string path = folder.path + "/tuning.txt";
  const test::Variable variable("CLGEMM_TUNING", path.c_str());
  const Counting mock("AMD");
  test::write_file(path, "clgemm tuning 1\n[" + detail::title_of(test::device()()) + "]\n" +
                             "gemm float NN m=21 n=19 k=70: GemmReshaped block_m=2 block_n=3\n"
                             "gemm float NN m=5000..: GemmReshaped block_m=2 block_n=7\n"
                             "gemv float N m=77 n=55: Gemv group_size=2 vector_width=2\n"
                             "axpy float n=99: Level1 group_size=2 vector_width=2\n");
  Caller x;
  for (const char* name : {"gemv N", "axpy"}) others().at(name)(x);
  products().at("gemm NN")(x);

  const int builds = mock.builds;
  const std::string lines = test::errors_of([&] {
    const test::Variable log("CLGEMM_LOG", "1");
    the<Gemm>()(1, x.matrix(21, 70), x.matrix(70, 19), 0, x.matrix(21, 19));
    the<Gemv>()(1, x.matrix(77, 55), x.vector(55), 0, x.vector(77));
    the<Axpy>()(1, x.vector(99), x.vector(99));
  });
  for (const char* line : {"line 3\n", "line 5\n", "line 6\n"}) CHECK(test::contains(lines, line));
  CHECK(mock.builds == builds);
  the<Gemm>()(1, x.matrix(5000, 70), x.matrix(70, 19), 0, x.matrix(5000, 19));
  CHECK(mock.builds > builds);
}

TEST_CASE("warm_up_to builds the fallbacks, and tries a kernel that fails once", "[warm-up-to]") {
  Counting mock("AMD");
  std::mutex mutex;
  std::set<std::string> refused;
  SECTION("kernels do not build") {
    mock.fails_to_build = [&](const std::string& source, const std::string& /*options*/) {
      const bool fails = test::contains(source, "#define ALIGNED_A 2\n") &&
                         test::contains(source, "#define ALIGNED_B 2\n");
      const std::lock_guard<std::mutex> lock(mutex);
      if (fails) refused.insert(source);
      return fails;
    };
    mock.check_all_is_warm(products().at("gemm NN"));
    CHECK(mock.failed_builds > 0);
    CHECK(mock.failed_builds == static_cast<int>(refused.size()));
  }
  SECTION("kernels fail their self-test") {
    disguise(mock, "gfx1100");
    mock.check_all_is_warm(products().at("gemm in half"));
    CHECK(!detail::Handle(test::queue())
               .state()
               .trusted_capabilities()
               .has(detail::Capability::wmma_gfx11));
  }
  SECTION("kernels allow only small work-groups") {
    mock.kernel_group_limit = 64;
    mock.check_all_is_warm(products().at("gemm NN"));
    CHECK(mock.largest_group == 64);
  }
  SECTION("a struct has no fallback") {
    mock.fails_to_build = [](const std::string& source, const std::string& /*options*/) {
      return test::contains(source, "void gemm_split_k_reduce(");
    };
    Caller x;
    CHECK(test::contains(test::thrown<BuildError>([&] { products().at("gemm with a struct")(x); }),
                         "gemm: could not build gemm_split_k_reduce"));
  }
}

TEST_CASE("warm_up_to builds on several threads, with no more scratch than warm_up",
          "[warm-up-to]") {
  if (std::thread::hardware_concurrency() < 2) SKIP("there is one core");
  Counting mock("AMD");
  Caller x;
  const auto a = x.matrix(2000, 2000);
  const auto c = x.matrix(2000, 2000);
  mock.scratch_bytes = 0;
  the<Gemm>().warm_up(1, a, a, 0, c);
  const std::size_t for_largest = mock.scratch_bytes.exchange(0);

  // The first build waits for one on another thread.
  std::mutex mutex;
  std::condition_variable arrived;
  std::set<std::thread::id> threads;
  mock.on_source = [&](std::string& /*source*/) {
    std::unique_lock<std::mutex> lock(mutex);
    threads.insert(std::this_thread::get_id());
    arrived.notify_all();
    arrived.wait(lock, [&] { return threads.size() > 1; });
  };
  the<Gemm>().warm_up_to(1, a, a, 0, c);
  CHECK(threads.size() > 1);
  CHECK(mock.scratch_bytes == for_largest);
  CHECK(mock.launches == 0);
}

TEST_CASE("warm_up_to builds alone if no thread can start", "[warm-up-to]") {
  if (test::is_llvmpipe()) SKIP("Rusticl starts a thread for each queue");
  const Counting mock("AMD");
  the<Axpy>().warm_up(1, Caller().vector(1), Caller().vector(1));  // the driver starts its own
  struct HugeStacks {
    HugeStacks() {
      pthread_getattr_default_np(&attributes);
      pthread_attr_getstacksize(&attributes, &usual);
      use(SIZE_MAX / 4 + 1);
    }
    ~HugeStacks() {
      use(usual);
      pthread_attr_destroy(&attributes);
    }
    void use(std::size_t bytes) {
      pthread_attr_setstacksize(&attributes, bytes);
      pthread_setattr_default_np(&attributes);
    }
    pthread_attr_t attributes{};
    std::size_t usual = 0;
  };
  const HugeStacks stacks;
  REQUIRE_THROWS_AS(std::thread([] {}).join(), std::system_error);
  mock.check_all_is_warm(others().at("gemv N"));
}

TEST_CASE("warm_up_to takes the arguments that warm_up does, and checks them", "[warm-up-to]") {
  const Counting mock("AMD");
  Caller x;
  const auto a = x.matrix(8, 4);
  const auto c = x.matrix(8, 8);
  CHECK(test::thrown<ArgumentError>([&] { the<Gemm>().warm_up_to(1, a, a, 0, c); }) ==
        test::thrown<ArgumentError>([&] { the<Gemm>()(1, a, a, 0, c); }));
  CHECK(mock.builds == 0);

  the<Dot>().warm_up_to(a.col(0), c.col(0));
  the<Rotm>().warm_up_to(a.col(0), c.col(0), {0, 0, 1, 1, 0});
  CHECK(mock.builds == 4);  // each for aligned vectors, and for others
  the<Col2im>().warm_up_to(x.matrix(4, 4), {2, 2}, {}, 0, x.images(false, 1, 1, 3));
  CHECK(mock.builds == 5);
}

TEST_CASE("child: a context grows after warm_up_to", "[.growing-context]") {
  constexpr Index most = 70;
  const auto keys = test::filled(most, 16, 1.F);
  const auto scores = test::filled(most, most, 3.F);
  const auto gemm = the<Gemm>();
  {
    const test::Gate gate;  // a warm-up that waited for the queue would never return
    const Events held = {gate.event()};
    test::queue().enqueueBarrierWithWaitList(&held);
    gemm.warm_up_to(1, keys, transposed(keys), 0, scores);
  }
  CHECK(test::holds_only(scores, 3.F));
  std::fputs("warmed up\n", stderr);
  for (Index length = 0; length <= most; ++length) {
    const auto known = col_major<float>(keys.buffer(), length, 16, std::max<Index>(length, 1));
    gemm(1, known, transposed(known), 0, scores.block(0, 0, length, length));
  }
  CHECK(test::holds_only(scores, 16.F));
}

TEST_CASE("the driver compiles nothing for a context that grows after warm_up_to", "[warm-up-to]") {
  const test::TemporaryFolder folder;
  const test::Outcome child = test::run_child(
      "CLGEMM_LOG=1 POCL_DEBUG=general POCL_CACHE_DIR='" + folder.path + "'", "[.growing-context]");
  REQUIRE(child.status == 0);
  const std::size_t warmed_up = child.errors.find("warmed up");
  CHECK(child.errors.rfind("clgemm: built in ") < warmed_up);
  CHECK(child.errors.find("Built a ", warmed_up) == std::string::npos);  // PoCL's machine code
}

}  // namespace up_to
