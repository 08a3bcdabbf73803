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
#include "../support/smaller_calls.hpp"

namespace up_to {
namespace {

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
      check_all_is_warm(factorisations(), device.first, 2);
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

TEST_CASE("no factorisation compiles after warm_up_to", "[warm-up-to][lapack]") {
  check_all_is_warm(factorisations(), "Hopper");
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
