// Each engine on an operand of more than 2^31 elements and 4 GB, all of them in use.

#include "../support/huge.hpp"

#include "../support/catch.hpp"
#include "../support/made_up.hpp"
#include "../support/mock_driver.hpp"

using namespace clgemm;
using test::queue;

namespace {

constexpr Index order = 46'400;
constexpr Index last = order - 1;
constexpr Index late = 46'350;  // its column starts past 2^31

struct Entry {
  Index row;
  Index col;
  float value;
};

using Entries = std::vector<Entry>;

Vector<half> elements_of(const Matrix<half>& a) { return {a.buffer(), a.rows() * a.cols()}; }

/// A tight matrix of those entries, and otherwise of the background.
Matrix<half> matrix(Index rows, Index cols, const Entries& entries, float background = 0) {
  auto a = col_major<half>(test::halves(rows * cols), rows, cols);
  const Fill<half> fill(queue());
  fill(background, elements_of(a));
  for (const auto& [row, col, value] : entries) fill(value, a.block(row, col, 1, 1).col(0));
  return a;
}

Matrix<half> unset(Index rows, Index cols) { return matrix(rows, cols, {}, 9); }

/// Whether a tight matrix has those entries, and otherwise zeros.
bool holds(const Matrix<half>& a, const Entries& entries) {
  float total = 0;
  for (const auto& [row, col, value] : entries) {
    half found(0);
    const Index place = row * a.row_stride() + col * a.col_stride();
    queue().enqueueReadBuffer(a.buffer(), CL_TRUE, test::bytes_of(place), sizeof found, &found);
    if (found != value) return false;
    total += std::abs(value);
  }
  return Asum<half>{queue()}.blocking(elements_of(a)) == total;
}

/// Each test runs twice: with the device's own kernels, and with those for a GPU.
struct Huge {
  static bool is_possible() {
    return test::facts().max_buffer_bytes >= 2 * order * order &&
           test::device().getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>() >= cl_ulong{12} << 30;
  }

  Huge() {
    if (GENERATE(false, true)) mock.disguise_as(test::made_up_devices().at("AMD"));
  }

  test::MockDriver mock;
};

#define SKIP_IF_SHORT_OF_MEMORY() \
  if (!is_possible()) SKIP("the device's memory is too small")

const Entries lower_entries = {{last, 5, 1}, {last, late, 2}};
const Entries x_entries = {{5, 0, 1}, {late, 0, 3}, {last, 0, 10}};
const Entries times_x = {{last, 0, 7}};
const Entries transposed_times_x = {{5, 0, 10}, {late, 0, 20}};
const Entries mirrored_times_x = {{5, 0, 10}, {late, 0, 20}, {last, 0, 7}};
const Entries unit_times_x = {{5, 0, 1}, {late, 0, 3}, {last, 0, 17}};

}  // namespace

TEST_CASE_METHOD(Huge, "products and solves take a huge A", "[.thorough][huge]") {
  SKIP_IF_SHORT_OF_MEMORY();
  const auto a = matrix(order, order, lower_entries);
  const auto mirrored = symmetric(a, Uplo::lower);
  const auto unit = triangular(a, Uplo::lower, Diag::unit);

  const auto x = matrix(order, 1, x_entries);
  const auto y = unset(order, 1);
  Gemv<half>{queue()}(1, a, x.col(0), 0, y.col(0));
  CHECK(holds(y, times_x));
  Gemv<half>{queue()}(1, transposed(a), x.col(0), 0, y.col(0));
  CHECK(holds(y, transposed_times_x));
  Symv<half>{queue()}(1, mirrored, x.col(0), 0, y.col(0));
  CHECK(holds(y, mirrored_times_x));
  Trmv<half>{queue()}(unit, x.col(0));
  CHECK(holds(x, unit_times_x));
  Trsv<half>{queue()}(unit, x.col(0));
  CHECK(holds(x, x_entries));

  const auto b = matrix(order, 2, x_entries);
  const auto c = unset(order, 2);
  const Gemm<half> gemm(queue());
  gemm(1, a, b, 0, c);
  CHECK(holds(c, times_x));
  gemm(1, transposed(a), b, 0, c);
  CHECK(holds(c, transposed_times_x));
  gemm(1, gemm.pack_a(a), b, 0, c);
  CHECK(holds(c, times_x));
  const auto wide_c = unset(2, order);
  gemm(1, transposed(b), a, 0, wide_c);
  CHECK(holds(transposed(wide_c), transposed_times_x));
  Symm<half>{queue()}(1, mirrored, b, 0, c);
  CHECK(holds(c, mirrored_times_x));
  Trmm<half>{queue()}(1, unit, b);
  CHECK(holds(b, unit_times_x));
  Trsm<half>{queue()}(1, unit, b);
  CHECK(holds(b, x_entries));
}

TEST_CASE_METHOD(Huge, "updates and copies take a huge output", "[.thorough][huge]") {
  SKIP_IF_SHORT_OF_MEMORY();
  const auto c = unset(order, order);
  const auto x = matrix(order, 1, {{5, 0, 1}, {last, 0, 2}});
  Gemm<half>{queue()}(1, x, transposed(x), 0, c);
  CHECK(holds(c, {{5, 5, 1}, {5, last, 2}, {last, 5, 2}, {last, last, 4}}));
  Ger<half>{queue()}(1, x.col(0), x.col(0), c);
  Syr<half>{queue()}(1, x.col(0), symmetric(c, Uplo::lower));
  Syrk<half>{queue()}(-2, x, 1, symmetric(c, Uplo::upper));
  CHECK(holds(c, {{5, 5, 1}, {last, 5, 6}, {last, last, 4}}));

  const auto copy = unset(order, order);
  Omatcopy<half>{queue()}(2, transposed(c), copy);
  CHECK(holds(copy, {{5, 5, 2}, {5, last, 12}, {last, last, 8}}));
}

TEST_CASE_METHOD(Huge, "batches and images take a huge operand", "[.thorough][huge]") {
  SKIP_IF_SHORT_OF_MEMORY();
  constexpr Index side = 232;
  constexpr Index channels = order / side;
  // Each column is a batch entry of side x channels, or an image of side x 1 pixels.
  const auto a = matrix(order, order, {{0, 5, 1}, {last, last, 2}});
  const auto matrices = batch(col_major<half>(a.buffer(), side, channels), order, order);
  const auto weights = matrix(channels, 1, {{0, 0, 3}, {channels - 1, 0, 4}});
  const auto c = unset(side, order);

  Gemm<half>{queue()}(1, matrices, weights, 0, batch(c.block(0, 0, side, 1), order, side));
  CHECK(holds(c, {{0, 5, 3}, {side - 1, last, 8}}));
  Gemv<half>{queue()}(2, matrices, weights.col(0), 0, batch(c.col(0), order, side));
  CHECK(holds(c, {{0, 5, 6}, {side - 1, last, 16}}));
  const auto images = nchw<half>(a.buffer(), order, channels, side, 1);
  Convolution<half>{queue()}(3, images, nchw<half>(weights.buffer(), 1, channels, 1, 1), {}, 0,
                             nchw<half>(c.buffer(), order, 1, side, 1));
  CHECK(holds(c, {{0, 5, 9}, {side - 1, last, 24}}));

  const auto patches = unset(order * side, channels);
  Im2col<half>{queue()}(images, 1, {}, transposed(patches));
  CHECK(holds(patches, {{5 * side, 0, 1}, {order * side - 1, channels - 1, 2}}));
  Col2im<half>{queue()}(transposed(patches), 1, {}, 1, images);
  Axpy<half>{queue()}(1, batch(elements_of(patches.block(0, 0, order, 1)), order, order),
                      batch(a.col(0), order, order));
  CHECK(holds(a, {{0, 5, 2}, {5 * side, 0, 1}, {last, last, 6}}));
}
