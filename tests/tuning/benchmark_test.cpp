// The tuner's checks and its C++ interface, on the device.

#include <clgemm/tuning/tune.hpp>

#include "../support/catch.hpp"
#include "../support/device.hpp"
#include "../support/folder.hpp"
#include "../support/mock_driver.hpp"

namespace detail = clgemm::detail;
using clgemm::tuning::Case;
using detail::Tunable;
using test::contains;

namespace {

template <class Precision>
detail::CallShape call_of(Tunable routine, std::array<clgemm::Index, 4> sizes,
                          std::array<bool, 2> row_major = {}) {
  return {{routine, detail::arithmetic_of<Precision>, row_major}, sizes};
}

const std::vector<detail::CallShape> one_of_each = {
    call_of<float>(Tunable::gemm, {20, 18, 300, 1}, {true, false}),
    call_of<test::Int8ToInt32>(Tunable::gemm, {5, 6, 7, 4}, {false, true}),
    call_of<test::HalfToFloat>(Tunable::gemv, {40, 300, 1, 1}, {true}),
    call_of<test::ComplexFloat>(Tunable::ger, {40, 30, 1, 1}),
    call_of<clgemm::bfloat16>(Tunable::axpy, {1, 999, 1, 1}),
    call_of<clgemm::half>(Tunable::dot, {1, 999, 1, 1}),
    call_of<float>(Tunable::omatcopy, {33, 300, 1, 1}, {true})};

}  // namespace

TEST_CASE("the built-in choice of each routine passes the tuner's checks", "[tuning]") {
  detail::InProcessRunner runner(test::device()());
  for (const detail::CallShape& call : one_of_each) {
    INFO(name_of(call));
    const detail::ParamValues chosen = runner.built_in_choice(call, 0);
    CHECK(chosen.broken_rule(call.kind.precision) == nullptr);
    CHECK(runner.run({call, chosen, chosen, 0, true}, 0).rounds() == 7);
  }
}

TEST_CASE("the tuner's checks catch a kernel that leaves out one term", "[tuning]") {
  const detail::TestValues values{1};
  const detail::Format format = detail::format_of<float>();
  const auto product = [&](clgemm::Index depth) {
    const detail::PeriodicMatrix matrix(
        format, 13, 11, [&](auto i, auto j) { return values.product(i, j, depth); });
    return matrix.bytes_in({1, 1, 1, 0, false}, 1);
  };
  for (clgemm::Index depth = 1; depth < 600; depth += 50)
    CHECK_FALSE(detail::same_numbers(product(depth), product(depth - 1), format));
}

TEST_CASE("tuning from C++ reports each case", "[tuning]") {
  const test::TemporaryFolder folder;
  clgemm::tuning::Options options;
  options.file = folder.path + "/tuning.txt";
  std::vector<std::string> lines;
  options.progress = [&](const std::string& line) { lines.push_back(line); };
  options.should_stop = [&] { return lines.size() >= 5; };
  const test::TemporaryFolder cache;
  clgemm::set_cache_dir(cache.path);
  const auto results =
      tune(test::queue(), {Case::gemm<float>(1 << 30, 1 << 30, 1 << 30), Case::axpy<float>(5000)},
           options);
  clgemm::set_cache_dir("");
  CHECK(cache.files().empty());

  REQUIRE(results.size() == 2);
  CHECK(contains(results[0].failure, "more than the device's largest buffer"));
  CHECK(results[1].name == "axpy float 5000");
  CHECK(results[1].failure.empty());
  CHECK(results[1].candidates == 2);
  CHECK(results[1].seconds_before > 0);
  CHECK(contains(test::contents_of(options.file), results[1].text) == results[1].improved);
  CHECK(contains(lines.at(2), "[2/2] axpy float 5000, for "));
}

TEST_CASE("tuning from C++ refuses bad arguments before it spends time", "[tuning]") {
  const test::MockDriver mock;
  const auto refusal = [](const cl::CommandQueue& queue, const std::string& file, double seconds) {
    clgemm::tuning::Options options;
    options.file = file;
    options.seconds = seconds;
    return test::thrown<clgemm::ArgumentError>(
        [&] { tune(queue, Case::usual<float>(queue), options); });
  };
  CHECK(contains(refusal({}, "file", 1), "the command queue is null"));
  CHECK(contains(refusal(test::queue(), "file", 0), "more than 0 seconds"));
  CHECK(contains(refusal(test::queue(), "", 1), "CLGEMM_TUNING is off"));
  CHECK(contains(refusal(test::queue(), "/dev/null/file", 1), "cannot write the tuning file"));
  CHECK(contains(test::thrown<clgemm::ArgumentError>([] { Case::gemv<float>(4, 0); }), "n is 0"));
  CHECK(mock.builds == 0);
}
