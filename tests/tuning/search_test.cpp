// The tuner's decisions, on a device that is only a formula.

#include <clgemm/tuning/cases.hpp>
#include <clgemm/tuning/search.hpp>
#include <cmath>

#include "../support/catch.hpp"
#include "../support/folder.hpp"
#include "../support/made_up.hpp"
#include "../support/planning.hpp"

namespace detail = clgemm::detail;
namespace params = clgemm::params;
using clgemm::Index;
using detail::AbTiming;
using detail::CallShape;
using detail::ParamValues;
using detail::Tunable;
using detail::TuningCase;
using test::contains;

namespace {

const CallShape axpy{{Tunable::axpy, detail::arithmetic_of<float>, {}}, {1, 1000, 1, 1}};
const params::Level1 peak{16, 8, 2};
const std::string peak_words = "Level1 group_size=16 work_per_item=8 vector_width=2 sub_groups=0";

double octaves(int x, int y) { return std::abs(std::log2(x) - std::log2(y)); }

double slope_to_peak(const CallShape& /*call*/, const params::Level1& p) {
  return 1 + octaves(p.group_size, peak.group_size) + octaves(p.vector_width, peak.vector_width) +
         octaves(p.work_per_item, peak.work_per_item);
}

struct Formula : detail::BenchmarkRunner {
  std::string title() const override { return "Abacus"; }
  detail::DeviceInfo device() const override { return test::made_up_devices().at("AMD"); }

  ParamValues built_in_choice(const CallShape& /*call*/, double /*deadline*/) override {
    return detail::values_of(params::Level1());
  }

  AbTiming run(const detail::AbTest& ab, double /*deadline*/) override {
    const auto time = [&](const std::optional<ParamValues>& x) {
      const auto p = x.value_or(built_in_choice(ab.call, 0)).as<params::Level1>();
      return seconds(ab.call, p) * (1 + noise * random.between(0, 1000) / 1000);
    };
    AbTiming timing;
    while (timing.rounds() < (ab.is_confirmation ? 25 : 3))
      timing.add(time(ab.baseline), time(ab.candidate));
    return timing;
  }

  clgemm::tuning::Result tune(const TuningCase& tuning_case = TuningCase::exactly(axpy)) {
    options.file = folder.path + "/tuning.txt";
    return tune_cases(*this, {tuning_case}, options).at(0);
  }

  std::string saved() const { return test::contents_of(options.file); }

  std::function<double(const CallShape&, const params::Level1&)> seconds = slope_to_peak;
  double noise = 0;
  test::Random random{3};
  test::TemporaryFolder folder;
  clgemm::tuning::Options options;
};

AbTiming timing_of(const std::vector<double>& speedups) {
  AbTiming timing;
  for (const double speedup : speedups) timing.add(speedup, 1);
  return timing;
}

/// A seeded walk through the space. Returns how many settings it met.
std::size_t walk(const detail::DeviceInfo& device, const TuningCase& tuning_case, ParamValues x) {
  const detail::SearchSpace space(device, tuning_case, false);
  const auto& precision = tuning_case.call.kind.precision;
  const std::vector<detail::NeighbourStep> steps = neighbour_steps(*x.info);
  std::set<std::string> met;
  test::Random random(5);
  for (int i = 0; i < 60; ++i) {
    const int step = random.between(0, static_cast<int>(steps.size()) - 1);
    const auto next = space.neighbour(x, steps[static_cast<std::size_t>(step)]);
    if (!next) continue;
    x = *next;
    const std::string line = words_of(detail::TuningEntry{tuning_case.coverage, x});
    INFO(line);
    REQUIRE(detail::EntryReader::read(line).values.values == x.values);
    if (x.is_gemm()) REQUIRE(test::GemmValues(x).fits(device, precision));
    met.insert(line);
  }
  return met.size();
}

}  // namespace

TEST_CASE("an A/B timing shows an improvement only beyond the noise", "[tuning]") {
  CHECK(timing_of({1.1, 1.08, 1.12, 1.1, 1.09, 1.1, 1.11}).is_improvement());
  CHECK_FALSE(timing_of({1.1, 0.9, 1.3, 1.1, 0.95, 1.2, 1.11}).is_improvement());
  CHECK_FALSE(timing_of({1.02, 1.02, 1.02, 1.02, 1.02, 1.02, 1.02}).is_improvement());
  CHECK_FALSE(timing_of({3, 3, 3}).is_improvement());

  std::vector<double> with_outliers(25, 1.2);
  with_outliers[3] = with_outliers[9] = 0.1;
  CHECK(timing_of(with_outliers).is_improvement());
  CHECK(timing_of(with_outliers).speedup() == 1.2);
}

TEST_CASE_METHOD(Formula, "a search climbs to the peak, and saves it", "[tuning]") {
  const auto result = tune();
  CHECK(result.improved);
  CHECK(result.seconds_before == 6);
  CHECK(result.seconds_best == 1);
  CHECK(result.candidates < 25);
  CHECK(saved() == "clgemm tuning 1\n\n[Abacus]\naxpy float n=1000: " + peak_words + "  # 6.00x\n");

  const auto again = tune();
  CHECK_FALSE(again.improved);
  CHECK(again.seconds_before == 1);
}

TEST_CASE_METHOD(Formula, "a search keeps nothing where only noise differs", "[tuning]") {
  seconds = [](auto&, auto&) { return 1.; };
  noise = 0.3;
  for (int round = 0; round < 20; ++round) CHECK_FALSE(tune().improved);
  CHECK(folder.files().empty());
}

TEST_CASE_METHOD(Formula, "a search passes over candidates that fail", "[tuning]") {
  seconds = [](const CallShape& call, const params::Level1& p) {
    if (p.vector_width < 4) throw clgemm::DeviceError("a wrong result");
    return slope_to_peak(call, p);
  };
  CHECK(contains(tune().text, "group_size=16 work_per_item=8 vector_width=4"));
}

TEST_CASE_METHOD(Formula, "a search replaces an entry that fails", "[tuning]") {
  TuningCase tuning_case = TuningCase::exactly(axpy);
  tuning_case.coverage.ranges[1] = {100, 5000};
  REQUIRE(contains(tune(tuning_case).text, peak_words));

  const bool has_slope = GENERATE(false, true);
  seconds = [&](const CallShape& call, const params::Level1& p) {
    if (p.vector_width == peak.vector_width) throw clgemm::DeviceError("a wrong result");
    return has_slope ? slope_to_peak(call, p) : 1;
  };
  const auto result = tune(tuning_case);
  CHECK(result.failure.empty());
  CHECK((result.seconds_best < result.seconds_before) == has_slope);
  CHECK(contains(saved(), result.text));
  CHECK_FALSE(contains(saved(), peak_words));
}

TEST_CASE_METHOD(Formula, "a winner must not lose at either end of its class", "[tuning]") {
  TuningCase tuning_case = TuningCase::exactly(axpy);
  tuning_case.coverage.ranges[1] = {100, 5000};
  const Index spoilt = GENERATE(0, 101, 5000);
  seconds = [&](const CallShape& call, const params::Level1& p) {
    return call.sizes[1] == spoilt ? 1 / slope_to_peak(call, p) : slope_to_peak(call, p);
  };
  CHECK(tune(tuning_case).improved == (spoilt == 0));
  CHECK(contains(saved(), "axpy float n=100..5000: ") == (spoilt == 0));
}

TEST_CASE_METHOD(Formula, "a tuner that is stopped saves what it has", "[tuning]") {
  int lines = 0;
  options.file = folder.path + "/tuning.txt";
  options.progress = [&](const std::string&) { ++lines; };
  options.should_stop = [&] { return lines >= 2; };
  CallShape other = axpy;
  other.sizes[1] = 7;
  const auto results = tune_cases(
      *this, {TuningCase::exactly(axpy), TuningCase::exactly(axpy), TuningCase::exactly(other)},
      options);
  REQUIRE(results.size() == 2);
  CHECK(results[0].candidates == 1);
  CHECK(contains(saved(), "work_per_item=4"));
  CHECK(results[1].failure == "not reached");
}

#define WITH_ITS_CODE(...) \
  __VA_ARGS__              \
  const std::string pasted_code = #__VA_ARGS__;

// clang-format off
WITH_ITS_CODE(
struct TunedAxpyFloat1000 : clgemm::params::Level1 {
  constexpr TunedAxpyFloat1000() {
    group_size = 16;
    work_per_item = 8;
    vector_width = 2;
    sub_groups = false;
  }
};)
// clang-format on

TEST_CASE_METHOD(Formula, "a tuner can print a struct, and then writes no file", "[tuning]") {
  options.emit_struct = true;
  std::istringstream code(tune().text);
  std::string words;
  for (std::string word; code >> word;) words += (words.empty() ? "" : " ") + word;
  CHECK(words == pasted_code);
  CHECK(contains(clgemm::Axpy<float, TunedAxpyFloat1000>{test::queue()}.source(), "GROUP_SIZE 16"));
  CHECK(folder.files().empty());

  const CallShape batch{{Tunable::gemm, detail::arithmetic_of<test::HalfToFloat>, {true}},
                        {2, 3, 4, 5}};
  CHECK(struct_name_of(batch) == "TunedGemmHalfFloatTN5of2x3x4");
}

TEST_CASE("every step names fields that its struct has", "[tuning]") {
  for (const detail::TunableInfo& routine : detail::tunables) {
    for (const detail::ParamsInfo* info : routine.structs) {
      for (const detail::NeighbourStep& step : neighbour_steps(*info)) {
        for (const auto& change : step.changes) REQUIRE(change.field < info->count);
      }
    }
  }
}

TEST_CASE("a search tries sub-groups only where they change the kernel", "[tuning]") {
  const auto tries = [](bool device_has_them, Tunable routine, bool row_major, auto p) {
    detail::DeviceInfo device = test::made_up_devices().at("AMD");
    device.capabilities = device_has_them ? detail::Capability::sub_groups : detail::Capabilities();
    const TuningCase tuning_case =
        TuningCase::exactly({{routine, detail::arithmetic_of<float>, {row_major}}, {1, 9, 1, 1}});
    const detail::SearchSpace space(device, tuning_case, false);
    detail::HillClimber climber(space);
    REQUIRE(climber.visit(detail::values_of(p)));
    p.sub_groups = true;
    return climber.visit(detail::values_of(p));
  };
  CHECK(tries(true, Tunable::dot, false, params::Level1()));
  CHECK(tries(true, Tunable::gemv, true, params::Gemv()));
  CHECK_FALSE(tries(false, Tunable::dot, false, params::Level1()));
  CHECK_FALSE(tries(false, Tunable::gemv, true, params::Gemv()));
  CHECK_FALSE(tries(true, Tunable::dot, false, params::Level1{1}));
  CHECK_FALSE(tries(true, Tunable::axpy, false, params::Level1()));
  CHECK_FALSE(tries(true, Tunable::gemv, false, params::Gemv()));
  CHECK_FALSE(tries(true, Tunable::gemv, true, params::Gemv{64, 4, 4, true}));
}

TEST_CASE("a search on any device meets only settings that are legal and fit", "[tuning]") {
  for (const auto& [name, device] : test::made_up_devices()) {
    for (const auto& precision :
         {detail::arithmetic_of<float>, detail::arithmetic_of<clgemm::half>}) {
      std::set<Tunable> walked;
      for (const TuningCase& tuning_case : usual_cases(device, precision)) {
        if (!walked.insert(tuning_case.call.kind.routine).second) continue;
        const detail::SearchSpace space(device, tuning_case, false);
        std::size_t met = 0;
        for (const ParamValues& start : generic_starts(device, tuning_case.call.kind)) {
          if (space.contains(space.fitted(start)))
            met += walk(device, tuning_case, space.fitted(start));
        }
        INFO(name << ": " << name_of(tuning_case.call));
        CHECK(met > 3);
      }
    }
  }
}

TEST_CASE("the usual classes of shapes hold their own calls and no other's", "[tuning]") {
  for (const auto& [name, device] : test::made_up_devices()) {
    const auto cases = usual_cases(device, detail::arithmetic_of<float>);
    for (const TuningCase& tuning_case : cases) {
      std::vector<CallShape> calls = tuning_case.validation_shapes();
      calls.push_back(tuning_case.call);
      for (const CallShape& call : calls) {
        INFO(name << ": " << name_of(call));
        for (const TuningCase& other : cases)
          REQUIRE(other.coverage.covers(call) == (&other == &tuning_case));
      }
    }
  }
}
