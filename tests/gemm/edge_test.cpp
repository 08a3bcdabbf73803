// Small calls that BLAS libraries have got wrong. The reference BLAS decides what is right.

#include <cmath>

#include "../support/binding.hpp"
#include "../support/check.hpp"
#include "../support/units.hpp"

using namespace test;
using clgemm::Gemm;
using clgemm::half;
using clgemm::Index;

namespace {

/// Auto, and each main loop by name, since Auto may never pick one of them on this device.
template <class T>
Routines every_kernel() {
  Routines kernels = {rows::gemm<T, Auto>(), rows::gemm<T, SmallDirect>(),
                      rows::gemm<T, clgemm::params::GemmReshaped>()};
  if constexpr (!std::is_same_v<T, float> && !std::is_same_v<T, ComplexFloat>) {
    if (has_mma()) kernels.push_back(rows::gemm<T, Wgmma>());
  }
  return those(kernels, &Routine::is_supported);
}

}  // namespace

TEST_CASE("GEMM with a beta of zero does not read C", "[edge][long]") {
  const Problem problem = holding({}, {{'A', {{1, 2}}}, {'B', {{3, 4}}}});
  for (const Routine& gemm : every_kernel<ComplexFloat>()) {
    CHECK(output_of(gemm, problem) == Values{{-5, 10}});
  }
}

TEST_CASE("GEMM with an alpha of zero does not read A or B", "[edge]") {
  const Problem problem = holding({}, {{'A', {not_a_number}}, {'B', {inf}}, {'C', {3}}});
  for (const Routine& gemm : every_kernel<float>()) {
    CHECK(output_of(gemm, scaled_by(problem, 0, 2)) == Values{6});
  }
}

TEST_CASE("NaN and infinity reach only their own results", "[edge]") {
  const Problem problem = holding({3}, {{'A', {1, inf, not_a_number}}, {'B', {2}}});
  for (const Routine& gemm : every_kernel<float>()) {
    const Values result = output_of(gemm, problem);
    CHECK(result.at(0) == 2.0);
    CHECK(result.at(1) == inf);
    CHECK(std::isnan(result.at(2).real()));
  }
}

TIERED_TEST_CASE("with nothing to sum C is only scaled", "[edge]") {
  const Routines all = joined({every_kernel<float>(), every_kernel<double>(),
                               every_kernel<ComplexFloat>(), every_kernel<ComplexDouble>(),
                               every_kernel<half>(), every_kernel<clgemm::bfloat16>()});
  Random random(1);
  for (const Routine& gemm : tier.pick(every_kernel<float>(), all)) {
    for (const double beta : {0, 1, 2}) {
      for (const Index k : {0, 5}) {
        const Problem sizes = oriented({19, 17, k}, random.flip() ? c_by_rows : 0);
        check(gemm, scaled_by(randomized(gemm, sizes, random), k == 0 ? 1 : 0, beta));
      }
    }
  }
}

TEST_CASE("an empty C means no write and a valid event", "[edge]") {
  for (const Routine& gemm : every_kernel<float>())
    check_each(gemm, {{0, 3, 3}, {3, 0, 3}, square(0)});
}

TIERED_TEST_CASE("16-bit numbers are summed in float", "[edge]") {
  const Problem ones = holding({1, 1, 4096}, {{'A', {1}}, {'B', {1}}});
  for (const Routine& gemm :
       tier.pick(named("gemm", "half"),
                 joined({every_kernel<half>(), every_kernel<clgemm::bfloat16>()}))) {
    CHECK(output_of(gemm, ones) == Values{4096});
  }
}

TEST_CASE("scalars and accumulators may lie outside the range of half", "[edge][long]") {
  const Problem large = holding({}, {{'A', {32768}}, {'B', {32768}}});
  for (const Routine& gemm : every_kernel<half>()) {
    CHECK(output_of(gemm, scaled_by(large, 0x1p-28, 0)) == Values{4});
  }
}

TEST_CASE("odd offsets and strides work in buffers of the exact size", "[edge][long]") {
  Problem problem = laid_out("TN", 2, 3, 128);
  for (Operand* x : {&problem.a, &problem.b, &problem.c}) {
    x->padding = x->offset = 1;
    x->guard = 0;
  }
  for (const Routine& gemm : every_kernel<half>()) check(gemm, problem);
}

TEST_CASE("raw handles are taken and are not released", "[edge]") {
  const cl::CommandQueue on = sibling_of(queue());
  const cl::Buffer buffer = upload<float>({3, 0});
  const auto counts = [&] {
    return std::pair(on.getInfo<CL_QUEUE_REFERENCE_COUNT>(),
                     buffer.getInfo<CL_MEM_REFERENCE_COUNT>());
  };
  const auto before = counts();
  {
    const Gemm<float> gemm(on());
    const auto view = clgemm::row_major<float>(buffer(), 1, 1);
    CHECK(counts().first > before.first);
    CHECK(counts().second > before.second);
  }
  CHECK(counts() == before);

  const auto a = clgemm::col_major<float>(buffer(), 1, 1);
  Gemm<float>{on()}(1, a, a, 0, clgemm::col_major<float>(buffer(), 1, 1, 1, 1));
  CHECK(download<float>(buffer, on) == std::vector<float>{3, 9});
}
