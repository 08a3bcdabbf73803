// Scratch memory, in every routine that takes it.

#include <algorithm>

#include "../support/check.hpp"
#include "../support/made_up.hpp"
#include "../support/mock_driver.hpp"

using namespace test;

namespace {

/// Runs the calling test on the device as it is, and as a GPU, which splits its work differently.
template <class Check>
void for_each_user_of_scratch(Tier tier, MockDriver& mock, Check check) {
  Routines routines = joined(
      {tier.named("", "float"), tier.named("nrm2 gemv hpmv tbmv trsv", "complex-float half")});
  if (GENERATE(false, true)) {
    mock.disguise_as(made_up_devices().at("AMD"));
    routines =
        named(tier.pick("dot gemv", "dot iamax gemv symv trmv trsv gemm symm syr2k trsm"), "float");
  }
  for (const Routine& routine : routines) {
    if (routine.scratch_bytes == nullptr) continue;
    INFO(routine.title());
    check(routine, large_for(routine));
    if (routine.is("level2")) check(routine, large_for(routine, a_by_rows));
  }
}

}  // namespace

TIERED_TEST_CASE("every routine works with little scratch or none", "[scratch]") {
  MockDriver mock;
  for_each_user_of_scratch(tier, mock, [](const Routine& routine, const Problem& problem) {
    check_each(routine, {with_scratch(problem, 0), with_scratch(problem, 16),
                         with_scratch_share(problem, 1. / 3)});
  });
  CHECK(mock.scratch_bytes == 0);
}

TIERED_TEST_CASE("the scratch asked for gives the same bits as the pool", "[scratch]") {
  MockDriver mock;
  int users = 0;
  for_each_user_of_scratch(tier, mock, [&](const Routine& routine, Problem problem) {
    problem.integers = false;
    const TestCall pooled(routine, problem);
    const Values first = pooled.output();
    CHECK(pooled.verify());
    CHECK((output_of(routine, problem) == first));

    const std::size_t bytes = routine.scratch_bytes(pooled.call);
    const std::size_t allocated = mock.scratch_bytes;
    users += bytes > 0 ? 1 : 0;
    for (const std::size_t spare : {0U, 4096U}) {
      const TestCall own(routine, with_scratch(problem, bytes + spare));
      CHECK((own.output() == first));
      if (bytes + spare == 0) continue;
      const Bytes after = download<unsigned char>(own.call.scratch.value_or(cl::Buffer()));
      const auto last_written =
          std::find_if(after.rbegin(), after.rend(), [](int x) { return x != 0xFF; });
      CHECK((last_written != after.rend()) == (bytes > 0));
      CHECK(static_cast<std::size_t>(last_written - after.rbegin()) >= spare);
    }
    CHECK(mock.scratch_bytes == allocated);
  });
  CHECK(users > 0);
}

TIERED_TEST_CASE("every routine succeeds where scratch cannot be allocated", "[scratch]") {
  MockDriver mock;
  mock.refuses_scratch = true;
  for_each_user_of_scratch(tier, mock, check);
}

TIERED_TEST_CASE("the copies take no scratch", "[level3][scratch]") {
  const MockDriver mock;
  for (const Routine& routine : named(tier.pick("omatcopy", "matrix-copy"), "float")) {
    check(routine, large_for(routine, a_by_rows));
  }
  CHECK(mock.scratch_bytes == 0);
}

TEST_CASE("sums of 16-bit results keep within 64 MiB without matrix units", "[level3][scratch]") {
  if (!clgemm::detail::portable_capabilities.has(facts().capabilities)) SKIP("it has matrix units");
  const auto large = [] {
    const cl::Buffer buffer(context_of(queue()), CL_MEM_READ_WRITE, std::size_t{128} << 20);
    return clgemm::col_major<clgemm::half>(buffer, 8192, 8192);
  };
  const auto a = large();
  const auto c = large();
  constexpr clgemm::Uplo lower = clgemm::Uplo::lower;
  for (const std::size_t bytes :
       {clgemm::Trsm<clgemm::half>{queue()}.scratch_bytes(triangular(a, lower), c),
        clgemm::Syr2k<clgemm::half>{queue()}.scratch_bytes(a, a, symmetric(c, lower))}) {
    CHECK(bytes > 0);
    CHECK(bytes <= std::size_t{64} << 20);
  }
}

TIERED_TEST_CASE("1000 calls of each engine with no wait take bounded memory", "[scratch]") {
  const MockDriver mock;
  for (const Routine& routine :
       named(tier.pick("dot gemv trsv", "dot gemv symv trmv trsv symm syrk trsm"), "float")) {
    // With a beta of zero, or the identity for a triangle, every call gives the same result.
    Problem problem = scaled_by(large_for(routine), 1, 0);
    problem.a.unit = true;
    if (routine.is("in-place")) problem.given['A'] = {0};
    const TestCall repeated(routine, problem);
    for (int call = 0; call < 1000; ++call) repeated.start();
    CHECK(repeated.verify());
  }
  CHECK(mock.scratch_bytes < 256'000'000);
}
