// Negative numbers, and those whose sums and products overflow, in every place of every view.

#include <limits>

#include "../support/catch.hpp"
#include "../support/device.hpp"
#include "../support/mock_driver.hpp"

using namespace clgemm;
using test::queue;

namespace {

using Numbers = std::vector<Index>;

constexpr Index most = std::numeric_limits<Index>::max();
constexpr std::array absurd = {Index{-2},      -most - 1,      -most,
                               most,           most - 1,       Index{1} << 31,
                               Index{1} << 32, Index{1} << 61, Index{1} << 62};

/// The first change of one or two of a right call's numbers that is not refused, or "none".
std::string first_accepted(const Numbers& right, const std::function<void(const Numbers&)>& call) {
  call(right);
  queue().finish();
  const test::MockDriver mock;
  for (std::size_t i = 0; i < right.size(); ++i) {
    for (std::size_t j = i; j < right.size(); ++j) {
      for (std::size_t pair = 0; pair < absurd.size() * absurd.size(); ++pair) {
        Numbers wrong = right;
        wrong[i] = absurd.at(pair / absurd.size());
        wrong[j] = absurd.at(pair % absurd.size());
        if (test::thrown<ArgumentError>([&] { call(wrong); }) == "nothing was thrown")
          return detail::text({"number ", i, " as ", wrong[i], ", ", j, " as ", wrong[j]});
      }
    }
  }
  return mock.builds + mock.launches == 0 ? "none" : "a refused call built or launched a kernel";
}

struct Buffers {
  cl::Buffer a = test::filled(20, 20, 1.F).buffer();
  cl::Buffer b = test::filled(20, 20, 1.F).buffer();
  cl::Buffer c = test::filled(20, 20, 1.F).buffer();
  Gemm<float> gemm{queue()};
};

}  // namespace

#define CHECK_REFUSED(right, ...) \
  CHECK(first_accepted(right, [&](const Numbers& n) { __VA_ARGS__; }) == "none")

TEST_CASE_METHOD(Buffers, "absurd matrices are refused", "[errors]") {
  CHECK_REFUSED((Numbers{3, 4, 5, 6, 1, 7, 2}), gemm(1, col_major<float>(a, n[0], n[2], n[3], n[4]),
                                                     row_major<float>(b, n[2], n[1]), 0,
                                                     row_major<float>(c, n[0], n[1], n[5], n[6])));
  CHECK_REFUSED(
      (Numbers{10, 1, 2, 3, 4}),
      Omatcopy<float>{queue()}(1, col_major<float>(a, 9, 9, n[0]).block(n[1], n[2], n[3], n[4]),
                               col_major<float>(c, n[3], n[4])));
  CHECK_REFUSED(
      (Numbers{3, 4, 5, 1}),
      Trsm<float>{queue()}(1, triangular(col_major<float>(a, n[0], n[0], n[2], n[3]), Uplo::lower),
                           col_major<float>(c, n[0], n[1])));
  CHECK_REFUSED((Numbers{9, 9, 10, 1, 2}),
                Copy<float>{queue()}(col_major<float>(a, n[0], n[1], n[2], n[3]).diagonal(),
                                     col_major<float>(c, n[0], n[1], n[2]).row(n[4])));
}

TEST_CASE_METHOD(Buffers, "absurd bands and packed triangles are refused", "[errors]") {
  CHECK_REFUSED(
      (Numbers{5, 6, 1, 2, 4, 1, 2}),
      Gbmv<float>{queue()}(1, col_major_band<float>(a, n[0], n[1], n[2], n[3], n[4], n[5]),
                           Vector<float>(b, n[1], 2, n[6]), 0, Vector<float>(c, n[0], -3)));
  CHECK_REFUSED(
      (Numbers{5, 1}),
      Spr<float>{queue()}(1, Vector<float>(a, n[0]),
                          symmetric(row_major_packed<float>(c, n[0], n[1]), Uplo::upper)));
}

TEST_CASE_METHOD(Buffers, "absurd batches and packed weights are refused", "[errors]") {
  CHECK_REFUSED(
      (Numbers{3, 4, 5, 2, 20, 30, 1}),
      gemm(1, batch(col_major<float>(a, n[0], n[2]), n[3], n[4]), col_major<float>(b, n[2], n[1]),
           0, batch(col_major<float>(c, n[0], n[1], n[0], n[6]), n[3], n[5])));
  CHECK_REFUSED((Numbers{5, 1, 0, 10, 20}),
                Axpy<float>{queue()}(1, batch(Vector<float>(a, n[0], 2, n[1]), 2, n[4]),
                                     batch(Vector<float>(c, n[0], -1, n[1]), Numbers{n[2], n[3]})));
  CHECK_REFUSED((Numbers{6, 4, 5, 2, 2, 1}),
                gemm(1, in_planes(row_major<float>(a, n[0], n[2]), n[3], n[4], n[5]),
                     col_major<float>(b, n[2], n[1]), 0, col_major<float>(c, n[0], n[1])));
  CHECK_REFUSED((Numbers{3, 4, 5}),
                gemm(1, packed_a<float>(a, n[0], n[2], {}), packed_b<float>(b, n[2], n[1], {}), 0,
                     col_major<float>(c, n[0], n[1])));
  CHECK_REFUSED((Numbers{3, 5, 4, 1}), gemm.pack_a(col_major<float>(a, n[0], n[1], n[2], n[3])));
}

TEST_CASE_METHOD(Buffers, "absurd quantized weights are refused", "[errors]") {
  CHECK_REFUSED((Numbers{3, 4, 32, 2, 2, 128}),
                gemm(1, row_major<float>(a, n[0], n[2]),
                     transposed(batch(quantized(b, Quant::q8_0, n[1], n[2], n[3]), n[4], n[5])), 0,
                     batch(row_major<float>(c, n[0], n[1]), n[4], 20)));
  CHECK_REFUSED((Numbers{96, 1, 32, 2, 64, 6}),
                Omatcopy<float>{queue()}(
                    1, quantized(b, Quant::q8_0, 4, n[0], n[5]).block(n[1], n[2], n[3], n[4]),
                    row_major<float>(c, n[3], n[4])));
}

TEST_CASE_METHOD(Buffers, "absurd repeats, indices and ends are refused", "[errors]") {
  const cl::Buffer numbers = test::upload<std::int32_t>({0, 1, 2, 3, 4});
  const auto left = row_major<float>(a, 4, 5);
  const auto right = col_major<float>(b, 5, 3);
  CHECK_REFUSED((Numbers{2, 15, 3}), gemm(1, left, repeated(batch(right, n[0], n[1]), n[2]), 0,
                                          batch(row_major<float>(c, 4, 3), 6, 12)));
  CHECK_REFUSED((Numbers{3, 1, 1, 2}),
                gemm(1, left, indexed(batch(right, n[3], 15), {numbers, n[0], n[1], n[2]}), 0,
                     batch(row_major<float>(c, 4, 3), n[0], 12)));
  CHECK_REFUSED((Numbers{3, 1, 1, 4}),
                gemm(1, ragged(row_major<float>(a, n[3], 5), {numbers, n[0], n[1], n[2]}), right, 0,
                     ragged(row_major<float>(c, n[3], 3), {numbers, n[0], n[1], n[2]})));
}

TEST_CASE_METHOD(Buffers, "absurd images and windows are refused", "[errors]") {
  const Numbers right = {2, 3, 5, 4, 3, 1, 1, 1, 1, 2};
  const auto images = [](const cl::Buffer& buffer, const Numbers& n) {
    return nchw<float>(buffer, n[0], n[1], n[2], n[3], n[5]);
  };
  const auto sliding = [](const Numbers& n) { return Sliding{n[6], n[7], n[8]}; };
  CHECK_REFUSED(right,
                Convolution<float>{queue()}(1, images(a, n), nchw<float>(b, n[9], n[1], n[4], n[4]),
                                            sliding(n), 0, nchw<float>(c, n[0], n[9], n[2], n[3])));
  const Numbers small = {1, 2, 5, 4, 3, 1, 1, 1, 1, 20};
  CHECK_REFUSED(
      small, Im2col<float>{queue()}(images(a, n), n[4], sliding(n), col_major<float>(c, 18, n[9])));
  CHECK_REFUSED(small, Col2im<float>{queue()}(col_major<float>(a, 18, n[9]), n[4], sliding(n), 0,
                                              images(c, n)));
}
