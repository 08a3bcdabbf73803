#include <algorithm>
#include <chrono>
#include <locale>
#include <thread>

#include "../support/catch.hpp"
#include "../support/concurrency.hpp"
#include "../support/custom_params.hpp"
#include "../support/mock_driver.hpp"
#include "../support/process.hpp"

using clgemm::Gemm;
using test::contains;
using test::multiplies_ones;
using test::successes_of_8_threads;

namespace {

/// Takes exactly one program.
using MinimalGemm = Gemm<float, clgemm::params::GemmMinimal>;

bool is_held_by_others(const cl::Context& context) {
  return context.getInfo<CL_CONTEXT_REFERENCE_COUNT>() > 1;
}

/// A driver's threads may let go of a finished command a little after it completes.
template <class Condition>
bool eventually(Condition holds) {
  for (int attempt = 0; attempt < 2000 && !holds(); ++attempt) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return holds();
}

class CommasAndGrouping : public std::numpunct<char> {
  char do_decimal_point() const override { return ','; }
  char do_thousands_sep() const override { return '.'; }
  std::string do_grouping() const override { return "\3"; }
};

struct WithFourDigits : clgemm::params::GemmMinimal {
  constexpr WithFourDigits() { cache_k = 2048; }
};

struct InOddLocale {
  std::locale before = std::locale::global({std::locale::classic(), new CommasAndGrouping});

  ~InOddLocale() { std::locale::global(before); }
};

}  // namespace

TEST_CASE("temporary routine objects share one build whatever the size", "[cache]") {
  const test::MockDriver mock;
  for (const int size : {8, 8, 3, 50}) {
    CHECK(multiplies_ones(MinimalGemm(test::queue()), test::queue(), size));
  }
  const cl::CommandQueue sibling = test::sibling_of(test::queue());
  CHECK(multiplies_ones(MinimalGemm(sibling), sibling));
  CHECK(mock.builds == 1);
}

TEST_CASE("8 threads on a cold cache cause one build", "[cache][threads]") {
  const test::MockDriver mock;
  CHECK(8 == successes_of_8_threads([](int index) {
          const cl::CommandQueue queue = test::sibling_of(test::queue());
          return multiplies_ones(MinimalGemm(queue), queue, 8 + index);
        }));
  CHECK(mock.builds == 1);
}

// PoCL 5 would abort with one narrow launch in flight, and PoCL 3 with two.
TEST_CASE("a kernel may start on a wider grid while it runs on others", "[cache]") {
  if (!clgemm::detail::is_pocl(test::device()())) SKIP("the fault is PoCL's");
  constexpr test::Index depth = 1 << 24;
  const auto row = test::filled(1, depth, 1.F);
  const auto one = test::filled(1, 1, 1.F);
  for (const test::Index width : {100, 1000, 1 << 20}) {
    const auto ones = test::filled(width, 1, 1.F);
    const auto product = test::filled(width, 1, 0.F);
    const auto sums = {test::filled(1, 1, 0.F), test::filled(1, 1, 0.F)};
    clgemm::Events narrow;
    for (const auto& sum : sums) {
      const cl::CommandQueue queue = test::sibling_of(test::queue());
      narrow.push_back(MinimalGemm{queue}(1, row, transposed(row), 0, sum));
      queue.flush();
      while (clgemm::detail::status_of(narrow.back()()) > CL_RUNNING) std::this_thread::yield();
    }
    MinimalGemm{test::queue()}(1, ones, transposed(one), 0, product);
    CHECK(test::holds_only(product, 1.F));
    cl::WaitForEvents(narrow);
    for (const auto& sum : sums) CHECK(test::holds_only(sum, static_cast<float>(depth)));
  }
}

TEST_CASE("8 threads can share a routine object and its scratch", "[cache][threads]") {
  const test::PackingGemm pooled(test::queue());
  for (const auto& gemm : {pooled, pooled.with_scratch(test::dirty_scratch(1 << 16))}) {
    CHECK(multiplies_ones(gemm));
    CHECK(8 == successes_of_8_threads([&](int index) {
            bool right = true;
            for (int round = 0; round < 50; ++round) {
              right = right && multiplies_ones(gemm, test::queue(), 8 + index);
            }
            return right;
          }));
  }
}

TEST_CASE("release drops the programs but routine objects keep theirs", "[cache]") {
  const test::MockDriver mock;
  const MinimalGemm kept(test::queue());
  CHECK(multiplies_ones(kept));
  clgemm::release(test::context_of(test::queue())());
  CHECK(multiplies_ones(kept));
  CHECK(mock.builds == 1);
  CHECK(multiplies_ones(MinimalGemm(test::queue())));
  CHECK(mock.builds == 2);
}

TEST_CASE("release lets go of the context", "[cache]") {
  const cl::Context context = clgemm::detail::make_context(test::device()());
  cl::CommandQueue queue(context, test::device());
  CHECK(multiplies_ones(test::PackingGemm(queue), queue));
  queue = cl::CommandQueue();
  CHECK(is_held_by_others(context));
  clgemm::release(context);
  CHECK(eventually([&] { return !is_held_by_others(context); }));
}

TEST_CASE("of 1000 dropped contexts only a few are kept", "[cache][contexts]") {
  if (test::is_llvmpipe()) SKIP("its dropped contexts can look live, so that 64 are kept");
  // A GPU's context takes a good part of a second and of a gigabyte. Loading a program for every
  // context would take minutes anywhere, so most only make a routine object.
  const int count = test::facts().is_cpu ? 1000 : 12;
  std::vector<std::weak_ptr<clgemm::detail::DeviceState>> states;
  for (int round = 0; round < count; ++round) {
    const cl::CommandQueue queue = test::cold_queue();
    const MinimalGemm gemm(queue);
    if (round < 12 || round % 50 == 0) REQUIRE(multiplies_ones(gemm, queue));
    states.push_back(clgemm::detail::Registry::instance().find(queue));
    const auto is_gone = [](const auto& state) { return state.expired(); };
    states.erase(std::remove_if(states.begin(), states.end(), is_gone), states.end());
    REQUIRE(states.size() <= 8);
  }
}

TEST_CASE("contexts that are in use keep their programs", "[cache][contexts]") {
  // The program may hold just the context, or just the queue.
  const bool holds_queues = GENERATE(false, true);
  const std::size_t count = test::facts().is_cpu ? 64 : 8;
  std::vector<cl::Context> contexts;
  std::vector<cl::CommandQueue> queues;
  while (contexts.size() < count) {
    contexts.push_back(clgemm::detail::make_context(test::device()()));
    if (!holds_queues) continue;
    queues.emplace_back(contexts.back(), test::device());
    const MinimalGemm keeper(
        queues.back());  // Intel's runtime forgets a context that only a queue holds
    contexts.back() = cl::Context();
    const MinimalGemm later(queues.back());
  }
  const test::MockDriver mock;
  for (int round = 0; round < 2; ++round) {
    for (std::size_t i = 0; i < count; ++i) {
      const auto queue = holds_queues ? queues[i] : cl::CommandQueue(contexts[i], test::device());
      const MinimalGemm gemm(queue);
      if (i < 8) CHECK(multiplies_ones(gemm, queue));
    }
  }
  CHECK(mock.builds == 8);
  clgemm::detail::Registry::instance().release_all();
}

TEST_CASE("child: two devices", "[.two-devices]") {
  std::vector<cl::Device> devices;
  cl::Platform(test::device().getInfo<CL_DEVICE_PLATFORM>())
      .getDevices(CL_DEVICE_TYPE_ALL, &devices);
  if (devices.size() < 2) SKIP("the platform has one device");
  const cl::Context context(devices);
  for (const cl::Device& device : {devices[0], devices[1], devices[0]}) {
    const cl::CommandQueue queue(context, device);
    CHECK(multiplies_ones(test::PackingGemm(queue), queue));
  }
}

TEST_CASE("two devices can share a context", "[cache]") {
  PASS_AS_CHILD("POCL_DEVICES='pthread pthread'", "[two-devices]");
}

TEST_CASE_METHOD(InOddLocale, "the global locale does not reach a kernel", "[cache]") {
  const test::MockDriver mock;
  CHECK(multiplies_ones(Gemm<float>(test::queue())));
  const Gemm<float, WithFourDigits> gemm(test::queue());
  CHECK(multiplies_ones(gemm));
  CHECK(contains(gemm.source(), "#define CACHE_K 2048\n"));
  CHECK(mock.builds >= 2);
}

TEST_CASE("a failed build carries the log and is tried again", "[cache]") {
  test::MockDriver mock;
  mock.added_source = "\nkernel void spoiled(global int* x) { *x = no_such_name; }\n";
  const MinimalGemm gemm(test::queue());
  const std::string message = test::thrown<clgemm::BuildError>([&] { multiplies_ones(gemm); });
  CHECK(contains(message, "gemm: could not build "));
  CHECK(contains(message, "no_such_name"));
  CHECK(mock.launches == 0);

  mock.added_source.clear();
  CHECK(multiplies_ones(gemm));
}

TEST_CASE("a failed launch names the function and leaves the routine usable", "[cache]") {
  test::MockDriver mock;
  mock.next_launch_status = CL_INVALID_VALUE;
  const test::PackingGemm gemm(test::queue());
  CHECK(test::thrown<clgemm::OpenClError>([&] { multiplies_ones(gemm); }) ==
        "gemm: clEnqueueNDRangeKernel returned CL_INVALID_VALUE (-30)");
  CHECK(multiplies_ones(gemm));
}
