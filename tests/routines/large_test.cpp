// Sizes at which an index needs 64 bits, or at which work must follow the band.

#include "../support/binding.hpp"
#include "../support/check.hpp"
#include "../support/huge.hpp"
#include "../support/units.hpp"

using namespace test;
using clgemm::half;
using clgemm::Uplo;
using clgemm::Vector;

namespace {

constexpr Index slot = 64;  // halves, which is room for a small operand

/// Through the host, as not every driver's own copies are right past 4 GB.
void copy_halves(const cl::Buffer& source, Index from, const cl::Buffer& target, Index to,
                 Index count) {
  Bytes piece(bytes_of(count));
  queue().enqueueReadBuffer(source, CL_TRUE, bytes_of(from), piece.size(), piece.data());
  queue().enqueueWriteBuffer(target, CL_TRUE, bytes_of(to), piece.size(), piece.data());
}

/// Runs a small problem in the huge buffer: its elements or lines `far` apart, or all at the end.
void check_far_apart(const Routine& routine, const Problem& problem, bool is_spread,
                     const cl::Buffer& huge) {
  struct Move {
    cl::Buffer own;
    Index from;
    Index to;
    Index count;
  };
  const TestCall tested(routine, problem);
  Call call = tested.call;
  std::vector<Move> moves;
  Index start = is_spread ? 0 : (problem.m - 1) * far;
  for (const char letter : routine.operands()) {
    if (letter == 'r') continue;
    Operand& x = call[letter];
    const Index line = x.form == Form::matrix ? x.ld : 1;
    for (Index i = 0; i < (is_spread ? problem.m : 1); ++i) {
      moves.push_back({x.buffer, i * line, start + i * far, is_spread ? line : x.extent()});
    }
    if (is_spread) x.ld = x.increment = far;
    x.offset = start;
    x.buffer = huge;
    start += slot;
  }
  for (const Move& move : moves) copy_halves(move.own, move.from, huge, move.to, move.count);
  routine.run(call);
  for (const Move& move : moves) copy_halves(huge, move.to, move.own, move.from, move.count);
  CHECK(tested.verify());
}

}  // namespace

TIERED_TEST_CASE("work on a tridiagonal matrix follows its band", "[level2][edge]") {
  for (const Routine& routine : tier.named("gbmv sbmv tbmv tbsv", "float")) {
    for (const int orientation : {0, 3}) {
      Problem problem = scaled_by(banded(oriented(square(1'000'003), orientation), 1), 2, -1);
      problem.a.transposed = orientation != 0 && routine.structure != Structure::general;
      check(routine, problem);
    }
  }
}

TIERED_TEST_CASE("increments, lds and offsets reach past 32 bits", "[edge][alone]") {
  const Index order = std::min<Index>(5, (facts().max_buffer_bytes / 2 - 4 * slot) / far + 1);
  if (order < 3) SKIP("the device's buffers are too small");
  const cl::Buffer huge = halves((order - 1) * far + 4 * slot);
  if (huge() == nullptr) SKIP("the device is short of memory");
  Routines routines = tier.named("level1 level2 gemm symm syrk trsm omatcopy", "half");
  if (tier.is_long) {
    routines.push_back(rows::gemm<half, SmallDirect>());
    routines.push_back(rows::gemm<half, clgemm::params::GemmReshaped>());
  }
  if (has_mma()) routines.push_back(rows::gemm<half, Wgmma>());
  for (const Routine& routine : routines) {
    for (const int orientation : {0, 1, 2, 3}) {
      if (orientation > 0 && routine.is("level1 gemm")) continue;
      if (orientation % 3 > 0 && routine.is("level3")) continue;
      const Problem problem = oriented(scaled_by(banded(square(order), 1), 2, -1), orientation);
      check_far_apart(routine, problem, false, huge);
      if (routine.storage != Storage::packed) check_far_apart(routine, problem, true, huge);
    }
  }
}

TEST_CASE("packed storage is right past column 46,340", "[level2][edge][alone][long]") {
  constexpr Index order = 46'400;
  constexpr Index count = order * (order + 1) / 2;
  constexpr Index late = 46'350;
  const cl::Buffer buffer = halves(count);
  if (buffer() == nullptr) SKIP("the device's buffers are too small");
  const auto vector = [&](float most, float at_5, float at_late, float at_end) {
    std::vector<half> values(order, half(most));
    values[5] = half(at_5);
    values[late] = half(at_late);
    values.back() = half(at_end);
    return values;
  };
  const auto on_device = [&](const std::vector<half>& values) {
    return Vector<half>(upload(values), order);
  };
  const auto holds = [](const Vector<half>& v, const std::vector<half>& values) {
    return download<half>(v.buffer()) == values;
  };
  const std::vector<half> ones = vector(1, 1, 1, 1);
  const auto packed = clgemm::col_major_packed<half>(buffer, order);

  for (const Uplo uplo : {Uplo::upper, Uplo::lower}) {
    const bool is_upper = uplo == Uplo::upper;
    INFO((is_upper ? "upper" : "lower"));
    clgemm::Fill<half>{queue()}(0, Vector<half>(buffer, count));
    clgemm::Spr<half>{queue()}(1, on_device(vector(0, 1, 2, 3)), symmetric(packed, uplo));
    // The element in the last row or column, and in the late one.
    const Index place =
        is_upper ? count - order + late : count - (order - late - 1) * (order - late) / 2 - 1;
    half element(0);
    queue().enqueueReadBuffer(buffer, CL_TRUE, bytes_of(place), sizeof element, &element);
    CHECK(element == 6);

    const clgemm::Spmv<half> spmv(queue());
    const Vector<half> x = on_device(ones);
    const Vector<half> y = on_device(ones);
    CHECK(spmv.scratch_bytes(symmetric(packed, uplo), x, y) <= std::size_t{64} << 20);
    spmv(1, symmetric(packed, uplo), x, 0, y);
    CHECK(holds(y, vector(0, 6, 12, 18)));

    const auto triangle = triangular(packed, uplo, clgemm::Diag::unit);
    clgemm::Tpmv<half>{queue()}(triangle, x);
    CHECK(holds(x, is_upper ? vector(1, 6, 7, 1) : vector(1, 1, 3, 10)));
    clgemm::Tpsv<half>{queue()}(triangle, x);
    CHECK(holds(x, ones));
  }
}

TEST_CASE("a vector can have more than 2^31 elements", "[level1][edge][alone][long]") {
  constexpr Index size = 2 * far + 100;
  const cl::Buffer buffer = halves(size);
  if (buffer() == nullptr) SKIP("the device's buffers are too small");
  const Vector<half> x(buffer, size);
  clgemm::Fill<half>{queue()}(0, x);
  clgemm::Fill<half>{queue()}(-3, Vector<half>(buffer, 2, 1, size - 2));
  CHECK(clgemm::Iamax<half>{queue()}.blocking(x) == size - 2);
  CHECK(clgemm::Asum<half>{queue()}.blocking(x) == 6);
}

TEST_CASE("a matrix can have more rows than the kernels count in 32 bits",
          "[level2][edge][alone][long]") {
  constexpr Index rows = far / 2 + 100;
  const cl::Buffer a_buffer = halves(rows);
  const cl::Buffer x_buffer = halves(rows);
  if (a_buffer() == nullptr || x_buffer() == nullptr) SKIP("the device's buffers are too small");
  const auto a = clgemm::col_major<half>(a_buffer, rows, 1);
  const Vector<half> x(x_buffer, rows);
  const Vector<half> one = filled(1, 1, half(2)).col(0);
  const clgemm::Fill<half> fill(queue());
  const clgemm::Sum<half> sum(queue());
  fill(0, a.col(0));
  fill(0, x);
  fill(3, Vector<half>(x_buffer, 2, rows - 1));  // the first and the last

  clgemm::Ger<half>{queue()}(1, x, one, a);
  CHECK(sum.blocking(a.col(0)) == 12);
  clgemm::Gemv<half>{queue()}(1, transposed(a), x, 0, one);
  CHECK(sum.blocking(one) == 36);
  const auto diagonal = clgemm::col_major_band<half>(a_buffer, rows, rows, 0, 0);
  clgemm::Tbmv<half>{queue()}(triangular(diagonal, Uplo::lower), x);
  CHECK(sum.blocking(x) == 36);
}

TEST_CASE("a custom symmetric product can take more than the usual scratch",
          "[level2][scratch][alone][long]") {
  constexpr Index order = 6'000'000;
  const auto band =
      clgemm::col_major_band<float>(filled(2, order, 1.F).buffer(), order, order, 1, 0);
  const auto a = symmetric(band, Uplo::lower);
  const Vector<float> x = filled(order, 1, 1.F).col(0);
  const Vector<float> y = filled(order, 1, 0.F).col(0);
  const clgemm::Sbmv<float, clgemm::params::Gemv> sbmv(queue());
  CHECK(sbmv.scratch_bytes(a, x, y) > std::size_t{64} << 20);
  sbmv(1, a, x, 0, y);
  std::vector<float> expected(order, 3);
  expected.front() = expected.back() = 2;
  CHECK((download<float>(y.buffer()) == expected));
}
