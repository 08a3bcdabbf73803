#include "exercises.hpp"

#include <clgemm/lapack.hpp>
#include <numeric>
#include <stdexcept>

namespace test {
namespace {

using namespace clgemm;
using Call = const Exercise::Operands&;

Batch<Matrix<float>> halves(const Matrix<float>& whole) {
  const Index cols = whole.cols() / 2;
  return batch(whole.block(0, 0, whole.rows(), cols), std::vector<Index>{0, whole.rows() * cols});
}

void listed_batch(Call x) {
  Gemm<float>{x.queue}(std::vector<float>{1, 2}, x.a, halves(x.b), 1, halves(x.c));
}

void indexed_batch(Call x) {
  Gemm<float>{x.queue}(1, x.a, indexed(halves(x.b), x.numbers), 1, halves(x.c));
}

void ragged_batch(Call x) {
  const Matrix<float> left = x.c.block(0, 0, x.c.rows(), x.c.cols() / 2);
  Gemm<float>{x.queue}(1, ragged(x.a, x.numbers), halves(x.b), 1, ragged(left, x.numbers));
}

std::vector<std::uint8_t> ones_in_q8_0(std::size_t blocks) {
  constexpr std::size_t bytes = 34;
  std::vector<std::uint8_t> all(blocks * bytes, 1);
  for (std::size_t start = 0; start < all.size(); start += bytes) {
    all[start] = 0x00;
    all[start + 1] = 0x3C;  // a half of 1
  }
  return all;
}

void quantized_layer(Call x) {
  Gemm<float>{x.queue}(1, quantized(x.blocks, Quant::q8_0, x.a.rows(), x.a.cols()), x.b, 1, x.c);
}

void packed_layer(Call x) {
  const Gemm<float> gemm{x.queue};
  gemm(1, gemm.pack_a(x.a), x.b, 0, x.c, Epilogue<float>().expression("value + 2"));
}

void convolution(Call x) {
  Convolution<float>{x.queue}(1, nchw<float>(x.a.buffer(), 1, 2, 6, 6),
                              nchw<float>(x.b.buffer(), 3, 2, 3, 3), {}, 0,
                              nchw<float>(x.c.buffer(), 1, 3, 4, 4));
}

void col2im(Call x) {
  Col2im<float>{x.queue}(x.a.block(0, 0, 4, 9), 2, {}, 1, nchw<float>(x.c.buffer(), 1, 1, 4, 4));
}

void blocking_sum(Call x) {
  Fill<float>{x.queue}(Sum<float>{x.queue}.blocking(x.b.col(0)), x.c.col(0));
}

void axpy_by_quotient(Call x) {
  const auto one = on_device(x.b.col(0));
  Axpy<float>{x.queue}(4 * one / (2 * one), x.a.col(0), x.c.col(0));
}

void batched_dot(Call x) {
  Dot<float>{x.queue}(x.a.row(0), batch(x.b.col(0), x.b.cols(), x.b.rows()), x.c.row(0));
}

auto lower(const Matrix<float>& a) { return triangular(a, Uplo::lower); }
auto mirrored(const Matrix<float>& a) { return symmetric(a, Uplo::lower); }
constexpr double triangle(double order) { return order * (order + 1) / 2; }

Vector<std::int32_t> info(Call x) { return {x.numbers.buffer(), 1}; }

/// Row i becomes all i + 1, which makes the upper triangle's factor all ones.
void cholesky(Call x) {
  const cl::Event ready = Trmm<float>{x.queue}(1, lower(x.a), x.c);
  Potrf<float>{x.queue}(symmetric(x.c, Uplo::upper), info(x), {ready});
}

void batched_lu(Call x) {
  Getrf<float>{x.queue}(halves(x.c), batch(Vector<std::int32_t>(x.pivots.buffer(), 4), 2, 4),
                        x.numbers);
}

/// With fours just below the diagonal, each reflector exchanges two rows, and nothing rounds.
void least_squares(Call x) {
  const Fill<float> fill{x.queue};
  const Index n = x.a.cols();
  const cl::Event cleared = fill(0, Vector<float>(x.a.buffer(), x.a.rows() * n));
  Gels<float>{x.queue}(x.a, x.c, info(x), {fill(4, x.a.block(1, 0, n, n).diagonal(), {cleared})});
}

}  // namespace

double Exercise::Operands::total() const {
  queue.finish();
  const std::vector<float> values = download<float>(c.buffer(), queue);
  return std::accumulate(values.begin(), values.end(), 0.);
}

bool Exercise::Operands::is_untouched() const {
  queue.finish();
  return holds_only(c, 1.F, queue);
}

Exercise::Operands Exercise::operands(const cl::CommandQueue& on) const {
  return {on,
          filled(m, k, 1.F, on),
          filled(k, n, 1.F, on),
          filled(m, n, 1.F, on),
          upload(ones_in_q8_0(128), on),
          {upload<std::int32_t>({1, 7}, on), 2},
          {upload(std::vector<std::int32_t>(static_cast<std::size_t>(m)), on), m}};
}

bool Exercise::is_right(const Operands& x) const {
  call(x);
  return x.total() == total;
}

const std::vector<Exercise>& exercises() {
  const auto gemm = [](Call x) { Gemm<float>{x.queue}(1, x.a, x.b, 1, x.c); };
  static const std::vector<Exercise> all = {
      {"gemm", 270, 260, 70, 270 * 260 * 71, gemm},
      {"gemm with a long sum", 8, 8, 70000, 64 * 70001, gemm},
      {"gemm with nothing to do", 4, 4, 4, 16,
       [](Call x) { Gemm<float>{x.queue}(0, x.a, x.b, 1, x.c); }},
      {"a listed batch", 9, 10, 11, 45 * (12 + 23), listed_batch},
      {"an indexed batch", 9, 10, 11, 90 * 12, indexed_batch},
      {"a ragged batch", 9, 10, 11, 90 + 7 * 5 * 11, ragged_batch},
      {"quantized weights", 37, 3, 96, 37 * 3 * 97, quantized_layer},
      {"quantized weights in panels", 37, 211, 96, 37 * 211 * 97, quantized_layer},
      {"a packed layer", 20, 10, 30, 200 * 32, packed_layer},
      {"convolution", 12, 4, 18, 48 * 18, convolution},
      {"col2im", 4, 4, 9, 16 + 36, col2im},
      {"axpy", 999, 1, 1, 999 * 3, [](Call x) { Axpy<float>{x.queue}(2, x.a.col(0), x.c.col(0)); }},
      {"axpy with a scalar on the device", 999, 1, 1, 999 * 3, axpy_by_quotient},
      {"a batch of short dot products", 1, 70, 90, 70 * 90, batched_dot},
      {"a batch of long dot products", 1, 2, 40000, 2 * 40000, batched_dot},
      {"sum", 1, 1, 200000, 200000, blocking_sum},
      {"gemv", 3, 1, 100000, 3 * 100001,
       [](Call x) { Gemv<float>{x.queue}(1, x.a, x.b.col(0), 1, x.c.col(0)); }},
      {"symv", 300, 1, 300, 300 * 301,
       [](Call x) { Symv<float>{x.queue}(1, mirrored(x.a), x.b.col(0), 1, x.c.col(0)); }},
      {"trmv", 300, 1, 300, triangle(300),
       [](Call x) { Trmv<float>{x.queue}(lower(x.a), x.c.col(0)); }},
      {"trsv", 300, 1, 300, 1, [](Call x) { Trsv<float>{x.queue}(lower(x.a), x.c.col(0)); }},
      {"ger", 33, 35, 1, 33 * 35 * 2,
       [](Call x) { Ger<float>{x.queue}(1, x.a.col(0), x.b.row(0), x.c); }},
      {"symm", 40, 30, 40, 1200 * 41,
       [](Call x) { Symm<float>{x.queue}(1, mirrored(x.a), x.b, 1, x.c); }},
      {"syrk", 40, 40, 30, 1600 + triangle(40) * 30,
       [](Call x) { Syrk<float>{x.queue}(1, x.a, 1, mirrored(x.c)); }},
      {"trmm", 150, 20, 150, 20 * triangle(150),
       [](Call x) { Trmm<float>{x.queue}(1, lower(x.a), x.c); }},
      {"trsm", 150, 20, 150, 20, [](Call x) { Trsm<float>{x.queue}(1, lower(x.a), x.c); }},
      {"a batch of trsm", 41, 10, 41, 10,
       [](Call x) { Trsm<float>{x.queue}(1, lower(x.a), halves(x.c)); }},
      {"potrf", 45, 45, 45, triangle(45) + 44 * 15 * 46, cholesky},
      {"getrf", 45, 50, 1, 45 + 50 - 1,
       [](Call x) { Getrf<float>{x.queue}(x.c, x.pivots, info(x)); }},
      {"a batch of getrf", 8, 8, 1, 2 * (8 + 4 - 1), batched_lu},
      {"getrs", 45, 5, 45, 5, [](Call x) { Getrs<float>{x.queue}(x.a, x.pivots, x.c); }},
      {"gels", 41, 5, 40, 5 * (10 + 1), least_squares},
      {"omatcopy", 35, 35, 35, 35 * 35 * 3,
       [](Call x) { Omatcopy<float>{x.queue}(3, transposed(x.a), x.c); }}};
  return all;
}

const Exercise& exercise(const std::string& name) {
  for (const Exercise& each : exercises()) {
    if (each.name == name) return each;
  }
  throw std::invalid_argument("there is no exercise " + name);
}

}  // namespace test
