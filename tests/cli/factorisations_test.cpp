// How the benchmark checks factorisations, and keeps their matrices fresh.

#include <cli/backend.hpp>
#include <cli/checks.hpp>
#include <limits>
#include <thread>

#include "../support/catch.hpp"
#include "host_lapack.hpp"
#include "workloads.hpp"

namespace {

template <class T, class Test>
void for_each_factorisation(const std::string& line, Test test) {
  cli::Workload workload = test::workload_of(line + " --precision " + cli::arithmetic_of<T>.name());
  for (const cli::Problem& problem : workload.problems) {
    INFO(problem.name() << " in " << workload.precision.name());
    workload.fill_inputs(problem);
    test::HostLapack<T> host(workload);
    host.prepare(problem);
    test(host, problem, cli::result_check(workload, problem));
  }
}

template <class T>
bool fails_with(T& place, T wrong, const cli::ResultCheck& passes) {
  const T right = std::exchange(place, wrong);
  const bool fails = !passes();
  place = right;
  return fails;
}

template <class T>
void test_factor_checks() {
  const auto test = [](auto& host, const cli::Problem& p, const cli::ResultCheck& passes) {
    CHECK(!passes());
    host.run();
    CHECK(passes());
    const auto last = host.entry(p, 0, p.batch - 1);
    const clgemm::Index corner = p.upper ? (p.n - 1) * p.m : p.m - 1;
    for (const clgemm::Index offset : {clgemm::Index{0}, corner, p.m * p.n - 1}) {
      CHECK(fails_with<T>(last.a[offset], last.a[offset] + T(0.125), passes));
      CHECK(fails_with<T>(last.a[offset], std::numeric_limits<float>::quiet_NaN(), passes));
    }
    if (p.is("geqrf")) {
      CHECK(fails_with<T>(last.tau[0], last.tau[0] + T(0.125), passes));
    } else {
      CHECK(fails_with(*last.info, 1, passes));
    }
    if (!p.is("getrf")) return;
    for (const int pivot : {-1, last.pivots[0] == 0 ? 1 : 0, static_cast<int>(p.m)})
      CHECK(fails_with(last.pivots[0], pivot, passes));
  };
  for_each_factorisation<T>("--routine potrf,getrf --shape 19 --shape 1 --shape 3000:5 --uplo all",
                            test);
  for_each_factorisation<T>("--routine getrf,geqrf --shape 21x13 --shape 13x21 --shape 9x1", test);
}

}  // namespace

TEST_CASE("the checks of factorisations take a right result and no other", "[cli]") {
  test_factor_checks<float>();
  test_factor_checks<std::complex<double>>();
}

TEST_CASE("an LU factorisation without pivoting is a wrong result", "[cli]") {
  for_each_factorisation<double>("--routine getrf --shape 6", [](auto& host, auto&, auto passes) {
    host.pivots = false;
    host.run();
    CHECK(!passes());
  });
}

TEST_CASE("every timed call of a factorisation gets a fresh matrix", "[cli]") {
  // The second has room for only three copies.
  for_each_factorisation<float>("--routine getrf --shape 3 --shape 32000x4",
                                [](auto& host, const cli::Problem& p, auto passes) {
                                  cli::Timer timer = host.timer(p);
                                  timer.run_round();
                                  timer.run_round();
                                  CHECK(host.fresh_calls >= 2);
                                  CHECK(host.stale_calls == 0);
                                  CHECK(passes());
                                });
}

TEST_CASE("the clock does not run while matrices are restored", "[cli]") {
  const auto restore = [](int) { std::this_thread::sleep_for(std::chrono::milliseconds(50)); };
  cli::Timer timer([] {}, [] {}, restore, 1);
  for (int round = 0; round < 3; ++round) timer.run_round();
  CHECK(timer.median_seconds() < 0.05);
}
