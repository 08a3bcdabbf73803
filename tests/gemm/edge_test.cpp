// Small calls that BLAS libraries have got wrong. The reference BLAS decides what is right.

#include <algorithm>
#include <cmath>
#include <limits>

#include "../support/catch.hpp"
#include "../support/product.hpp"
#include "../support/units.hpp"

using clgemm::Gemm;
using clgemm::half;
using clgemm::Index;
using test::fault_in;
using test::filled;
using test::holds_only;

namespace {

constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();
constexpr float infinity = std::numeric_limits<float>::infinity();

/// Auto, and each main loop by name, since Auto may never pick one of them on this device.
template <class T>
std::vector<test::Multiply<T>> every_kernel() {
  std::vector<test::Multiply<T>> kernels = {Gemm<T>(test::queue()),
                                            Gemm<T, test::SmallDirect>(test::queue()),
                                            Gemm<T, clgemm::params::GemmReshaped>(test::queue())};
  if constexpr (has_matrix_instructions(clgemm::detail::arithmetic_of<T>)) {
    if (test::has_mma())
      kernels.emplace_back(Gemm<T, clgemm::params::GemmMatrixUnits>(test::queue()));
  }
  return kernels;
}

}  // namespace

TEST_CASE("a beta of zero does not read C", "[edge]") {
  using Complex = test::ComplexFloat;
  for (const auto& gemm : every_kernel<Complex>()) {
    const auto c = filled(1, 1, Complex(not_a_number, not_a_number));
    gemm(1, filled(1, 1, Complex(1, 2)), filled(1, 1, Complex(3, 4)), 0, c);
    CHECK(holds_only(c, Complex(-5, 10)));
  }
}

TEST_CASE("an alpha of zero does not read A or B", "[edge]") {
  for (const auto& gemm : every_kernel<float>()) {
    const auto c = filled(1, 1, 3.F);
    gemm(0, filled(1, 1, not_a_number), filled(1, 1, infinity), 2, c);
    CHECK(holds_only(c, 6.F));
  }
}

TEST_CASE("NaN and infinity reach only their own results", "[edge]") {
  for (const auto& gemm : every_kernel<float>()) {
    const auto a = clgemm::col_major<float>(test::upload<float>({1, infinity, not_a_number}), 3, 1);
    const auto c = filled(3, 1, 0.F);
    gemm(1, a, filled(1, 1, 2.F), 0, c);
    const auto result = test::download<float>(c.buffer());
    CHECK(result[0] == 2);
    CHECK(result[1] == infinity);
    CHECK(std::isnan(result[2]));
  }
}

TEMPLATE_TEST_CASE("with nothing to sum C is only scaled", "[edge]", ALL_PRECISIONS) {
  if (!test::supports<TestType>()) SKIP("no double precision");
  test::Random random(1);
  for (const auto& gemm : every_kernel<TestType>()) {
    for (const double beta : {0, 1, 2}) {
      for (const Index k : {0, 5}) {
        test::Product product = scattered({19, 17, k, {}, {}, {random.flip()}}, random);
        product.alpha = k == 0 ? 1 : 0;
        product.beta = beta;
        CHECK(fault_in(gemm, product) == "none");
      }
    }
  }
}

TEST_CASE("an empty C means no write and a valid event", "[edge]") {
  for (const auto& gemm : every_kernel<float>()) {
    CHECK(fault_in(gemm, {0, 3, 3}) == "none");
    CHECK(fault_in(gemm, {3, 0, 3}) == "none");
    CHECK(fault_in(gemm, {0, 0, 0}) == "none");
  }
}

TEST_CASE("empty operands need no buffer", "[edge]") {
  const auto c = filled(1, 1, 3.F);
  const auto a = clgemm::col_major<float>(cl::Buffer(), 1, 0);
  Gemm<float>{test::queue()}(1, a, transposed(a), 2, c);
  CHECK(holds_only(c, 6.F));
}

TEMPLATE_TEST_CASE("16-bit numbers are summed in float", "[edge]", half, clgemm::bfloat16) {
  const auto ones = filled(4096, 1, TestType(1));
  for (const auto& gemm : every_kernel<TestType>()) {
    const auto c = filled(1, 1, TestType(0));
    gemm(1, clgemm::col_major<TestType>(ones.buffer(), 1, 4096), ones, 0, c);
    CHECK(holds_only(c, TestType(4096)));
  }
}

TEST_CASE("scalars and sums may lie outside the range of half", "[edge]") {
  for (const auto& gemm : every_kernel<half>()) {
    const auto large = filled(1, 1, half(32768));
    const auto c = filled(1, 1, half(0));
    gemm(0x1p-28F, large, large, 0, c);
    CHECK(holds_only(c, half(4)));
  }
}

TEST_CASE("odd offsets and strides work in buffers of the exact size", "[edge]") {
  test::Product product = test::laid_out("TN", 2, 3, 128);
  for (test::Placement* placement : {&product.a, &product.b, &product.c}) {
    placement->gap = placement->offset = 1;
    placement->guard = 0;
  }
  for (const auto& gemm : every_kernel<half>()) CHECK(fault_in(gemm, product) == "none");
}

TEST_CASE("indices reach past 32 bits", "[edge][alone]") {
  // Up to five columns 2^30 apart, of which only the tops are ever touched.
  constexpr Index ld = Index{1} << 30;
  constexpr Index height = 16;
  const Index cols = std::min<Index>(5, (test::facts().max_buffer_bytes / 2 - height) / ld + 1);
  if (cols < 3) SKIP("the device's buffers are too small");
  const cl::Buffer buffer(test::context_of(test::queue()), CL_MEM_READ_WRITE,
                          static_cast<std::size_t>((cols - 1) * ld + height) * sizeof(half));
  if (buffer() == nullptr) SKIP("the device is short of memory");
  const auto whole = clgemm::col_major<half>(buffer, height, cols, ld);
  const auto start_of = [](Index col) { return static_cast<std::size_t>(col * ld) * sizeof(half); };

  for (const auto& gemm : every_kernel<half>()) {
    std::vector<half> top(height);
    for (Index col = 0; col < cols; ++col) {
      top.assign(height, half(static_cast<float>(col + 1)));
      REQUIRE(test::queue().enqueueWriteBuffer(buffer, CL_TRUE, start_of(col),
                                               sizeof(half) * height, top.data()) == CL_SUCCESS);
    }
    // Through the stride: each element of C becomes its column's number times 1 + 2 + ... + cols.
    gemm(1, whole.block(0, 0, 2, cols), whole.block(2, 0, cols, cols), 0,
         whole.block(8, 0, 2, cols));
    // Through the offset.
    const auto last = whole.block(0, cols - 1, height, 1);
    gemm(1, last.block(0, 0, 2, 1), last.block(2, 0, 1, 1), 1, last.block(12, 0, 2, 1));

    test::queue().enqueueReadBuffer(buffer, CL_TRUE, start_of(cols - 1), sizeof(half) * height,
                                    top.data());
    const auto number = static_cast<float>(cols);
    CHECK(top[9] == number * number * (number + 1) / 2);
    CHECK(top[13] == number * number + number);
    CHECK(top[14] == number);
  }
}

TEST_CASE("raw handles are taken and are not released", "[edge]") {
  const cl::CommandQueue queue = test::sibling_of(test::queue());
  const cl::Buffer buffer = test::upload<float>({3, 0});
  const auto counts = [&] {
    return std::pair(queue.getInfo<CL_QUEUE_REFERENCE_COUNT>(),
                     buffer.getInfo<CL_MEM_REFERENCE_COUNT>());
  };
  const auto before = counts();
  {
    const Gemm<float> gemm(queue());
    const auto view = clgemm::row_major<float>(buffer(), 1, 1);
    CHECK(counts().first > before.first);
    CHECK(counts().second > before.second);
  }
  CHECK(counts() == before);

  const auto a = clgemm::col_major<float>(buffer(), 1, 1);
  Gemm<float>{queue()}(1, a, a, 0, clgemm::col_major<float>(buffer(), 1, 1, 1, 1));
  CHECK(test::download<float>(buffer, queue) == std::vector<float>{3, 9});
}
