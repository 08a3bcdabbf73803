#include <bitset>
#include <limits>

#include "../support/catch.hpp"
#include "../support/mock_driver.hpp"
#include "../support/product.hpp"

using clgemm::col_major;
using clgemm::Index;
using test::contains;
using test::filled;

namespace {

/// A call that is right until a test spoils a part of it.
struct Call {
  clgemm::Gemm<float> gemm{test::queue()};
  clgemm::Matrix<float> a = filled(64, 64, 1.F);
  clgemm::Matrix<float> b = filled(64, 64, 1.F);
  clgemm::Matrix<float> c = filled(64, 64, 7.F);
  float beta = 0;
  clgemm::Events after;

  /// The error's message, once it is known that nothing was launched or written.
  std::string refusal() const {
    const test::MockDriver mock;
    std::string message =
        test::thrown<clgemm::ArgumentError>([&] { gemm(1, a, b, beta, c, after); });
    CHECK(mock.launches == 0);
    if (c.buffer()() != nullptr) CHECK(test::holds_only(c, 7.F));
    return message;
  }
};

clgemm::Matrix<float> in_buffer_with(cl_mem_flags flags, float value) {
  return col_major<float>(test::upload(std::vector<float>(4096, value), test::queue(), flags), 64,
                          64);
}

clgemm::Matrix<float> in_sub_buffer(cl::Buffer parent, std::size_t first) {
  const cl_buffer_region region{first * sizeof(float), 4096 * sizeof(float)};
  return col_major<float>(parent.createSubBuffer(0, CL_BUFFER_CREATE_TYPE_REGION, &region), 64, 64);
}

}  // namespace

TEST_CASE_METHOD(Call, "sizes that do not agree are refused", "[errors]") {
  c = c.block(0, 0, 64, 63);
  CHECK(refusal() == "gemm: C is 64 x 63 but A * B is 64 x 64");
  a = a.block(0, 0, 64, 5);
  CHECK(refusal() == "gemm: A is 64 x 5 but B is 64 x 64: A needs as many columns as B has rows");
  CHECK_THROWS_AS(gemm.scratch_bytes(a, b, c), clgemm::ArgumentError);
}

TEST_CASE_METHOD(Call, "a view that is wrong in itself is refused", "[errors]") {
  b = col_major<float>(b.buffer(), 64, -1);
  CHECK(refusal() == "gemm: B has a negative size (64 x -1, ld 64, offset 0)");
  b = col_major<float>(b.buffer(), 64, 64, 64, -1);
  CHECK(refusal() == "gemm: B has a negative offset (64 x 64, ld 64, offset -1)");
  b = col_major<float>(b.buffer(), 64, 64, 63);
  CHECK(refusal() ==
        "gemm: B needs an ld of at least 64, the length of a column (64 x 64, ld 63, offset 0)");
  b = col_major<float>(cl::Buffer(), 64, 64);
  CHECK(refusal() == "gemm: B has a null buffer");
}

TEST_CASE_METHOD(Call, "a view that leaves its buffer is refused", "[errors]") {
  c = clgemm::row_major<float>(c.buffer(), 64, 64, 64, 1);
  CHECK(refusal() ==
        "gemm: C needs 4097 elements (64 x 64, ld 64, offset 1) but its buffer holds 4096");
  b = col_major<float>(b.buffer(), 64, 64, 65, 1);
  CHECK(refusal() ==
        "gemm: B needs 4160 elements (64 x 64, ld 65, offset 1) but its buffer holds 4096");
  a = col_major<float>(a.buffer(), 64, 64, Index{1} << 62);
  CHECK(contains(refusal(), "gemm: A needs more elements than 64 bits can count"));
  a = col_major<float>(a.buffer(), 64, 64, 64, std::numeric_limits<Index>::max());
  CHECK(contains(refusal(), "gemm: A needs more elements than 64 bits can count"));
}

TEST_CASE_METHOD(Call, "a buffer's flags must allow its use", "[errors]") {
  c = in_buffer_with(CL_MEM_READ_ONLY, 7);
  CHECK(refusal() == "gemm: C is written, but its buffer is CL_MEM_READ_ONLY");
  c = in_buffer_with(CL_MEM_WRITE_ONLY, 7);
  beta = 1;
  CHECK(refusal() == "gemm: C is read, but its buffer is CL_MEM_WRITE_ONLY");
  a = in_buffer_with(CL_MEM_WRITE_ONLY, 1);
  CHECK(refusal() == "gemm: A is read, but its buffer is CL_MEM_WRITE_ONLY");

  gemm(1, in_buffer_with(CL_MEM_READ_ONLY, 1), b, 0, c);
  CHECK(test::holds_only(c, 64.F));
}

TEST_CASE_METHOD(Call, "objects of another context are refused", "[errors]") {
  const cl::CommandQueue other = test::cold_queue();
  cl::UserEvent foreign(test::context_of(other));
  foreign.setStatus(CL_COMPLETE);
  after = {cl::Event(), foreign};
  CHECK(refusal() == "gemm: event 1 of the wait list is from another context than the queue");
  a = filled(64, 64, 1.F, other);
  CHECK(refusal() == "gemm: A is in a buffer of another context than the queue");
  CHECK(test::thrown<clgemm::ArgumentError>([&] { return gemm.with_scratch(a.buffer()); }) ==
        "gemm: scratch is in a buffer of another context than the queue");
}

TEST_CASE("a null queue is refused", "[errors]") {
  CHECK(test::thrown<clgemm::ArgumentError>([] {
          return clgemm::Gemm<float>(cl::CommandQueue());
        }) == "gemm: the command queue is null");
}

TEST_CASE_METHOD(Call, "a C that overlaps an input is refused", "[errors]") {
  b = transposed(c);
  CHECK(refusal() == "gemm: C overlaps B (64 x 64, ld 64, offset 0)");

  const auto whole = filled(128, 128, 7.F);
  a = whole.block(0, 0, 64, 64);
  c = whole.block(63, 63, 64, 64);  // by one element
  CHECK(refusal() == "gemm: C overlaps A (64 x 64, ld 128, offset 0)");

  a = in_sub_buffer(whole.buffer(), 0);
  c = in_sub_buffer(whole.buffer(), 2048);
  CHECK(contains(refusal(), "gemm: C overlaps A"));
}

TEST_CASE_METHOD(Call, "a single column is described with its own ld", "[errors]") {
  a = c = c.block(0, 0, 4, 1);
  b = b.block(0, 0, 1, 1);
  CHECK(refusal() == "gemm: C overlaps A (4 x 1, ld 64, offset 0)");
}

TEST_CASE_METHOD(Call, "scratch that overlaps an operand is refused", "[errors]") {
  gemm = gemm.with_scratch(c.buffer());
  CHECK(refusal() == "gemm: scratch overlaps C (64 x 64, ld 64, offset 0)");
  gemm = gemm.with_scratch(a.buffer());
  CHECK(refusal() == "gemm: scratch overlaps A (64 x 64, ld 64, offset 0)");
}

TEST_CASE_METHOD(Call, "views overlap exactly where they share an element", "[errors]") {
  test::Random random(1);
  const auto any_view = [&](Index rows, Index cols) {
    return col_major<float>(c.buffer(), rows, cols, rows + random.between(0, 6),
                            random.between(0, 20));
  };
  const auto elements_of = [](const clgemm::Matrix<float>& x) {
    std::bitset<128> elements;
    for (Index i = 0; i < x.rows() * x.cols(); ++i) {
      elements.set(
          static_cast<std::size_t>(x.offset() + i % x.rows() + i / x.rows() * x.col_stride()));
    }
    return elements;
  };
  for (int round = 0; round < 3000; ++round) {
    const auto input = any_view(random.between(1, 3), random.between(1, 8));
    const auto output = any_view(input.rows(), random.between(1, 8));
    const std::string message = test::thrown<clgemm::ArgumentError>(
        [&] { gemm.scratch_bytes(input, b.block(0, 0, input.cols(), output.cols()), output); });
    INFO("round " << round << ": " << message);
    REQUIRE(contains(message, "C overlaps A") == (elements_of(input) & elements_of(output)).any());
  }
}
