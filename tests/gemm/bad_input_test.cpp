// The exact words in which GEMM refuses a call.

#include "../support/check.hpp"

using namespace test;

namespace {

Problem tight_square() {
  Problem problem = square(64);
  problem.a.guard = problem.b.guard = problem.c.guard = 0;
  return problem;
}

struct BadGemm : BadCall {
  BadGemm() : BadCall(the("gemm"), tight_square()) {}

  cl::Buffer copy_of(char letter, cl_mem_flags flags, const cl::CommandQueue& on = queue()) const {
    return upload(initial(letter).bytes(), on, flags);
  }
};

cl::Buffer part_of(cl::Buffer parent, std::size_t first) {
  const cl_buffer_region region{first * sizeof(float), 4096 * sizeof(float)};
  return parent.createSubBuffer(0, CL_BUFFER_CREATE_TYPE_REGION, &region);
}

}  // namespace

TEST_CASE_METHOD(BadGemm, "sizes that do not agree are refused", "[errors]") {
  bad.c.cols = 63;
  CHECK(refusal() == "C is 64 x 63 but A * B is 64 x 64");
  bad.a.cols = 5;
  CHECK(refusal() == "A is 64 x 5 but B is 64 x 64: A needs as many columns as B has rows");
  CHECK_THROWS_AS(routine.scratch_bytes(bad), clgemm::ArgumentError);
}

TEST_CASE_METHOD(BadGemm, "a view that is wrong in itself is refused", "[errors]") {
  bad.b.buffer = cl::Buffer();
  CHECK(refusal() == "B has a null buffer");
  bad.b = call.b;
  bad.b.ld = 63;
  CHECK(refusal() ==
        "B needs an ld of at least 64, the length of a column (64 x 64, ld 63, offset 0)");
  bad.b = call.b;
  bad.b.offset = -1;
  CHECK(refusal() == "B has a negative offset (64 x 64, ld 64, offset -1)");
  bad.b = call.b;
  bad.b.cols = -1;
  CHECK(refusal() == "B has a negative size (64 x -1, ld 64, offset 0)");
}

TEST_CASE_METHOD(BadGemm, "a view that leaves its buffer is refused", "[errors]") {
  bad.c.row_major = true;
  bad.c.offset = 1;
  CHECK(refusal() == "C needs 4097 elements (64 x 64, ld 64, offset 1) but its buffer holds 4096");
  bad.b.ld = 65;
  bad.b.offset = 1;
  CHECK(refusal() == "B needs 4160 elements (64 x 64, ld 65, offset 1) but its buffer holds 4096");
  bad.a.ld = Index{1} << 62;
  CHECK(contains(refusal(), "A needs more elements than 64 bits can count"));
}

TEST_CASE_METHOD(BadGemm, "a buffer's flags must allow its use", "[errors]") {
  bad.c.buffer = copy_of('C', CL_MEM_READ_ONLY);
  CHECK(refusal() == "C is written, but its buffer is CL_MEM_READ_ONLY");
  bad.c.buffer = copy_of('C', CL_MEM_WRITE_ONLY);
  bad.beta = 1;
  CHECK(refusal() == "C is read, but its buffer is CL_MEM_WRITE_ONLY");
  bad.a.buffer = copy_of('A', CL_MEM_WRITE_ONLY);
  CHECK(refusal() == "A is read, but its buffer is CL_MEM_WRITE_ONLY");
}

TEST_CASE_METHOD(BadGemm, "buffers of another context are refused", "[errors]") {
  bad.a.buffer = copy_of('A', CL_MEM_READ_WRITE, cold_queue());
  CHECK(refusal() == "A is in a buffer of another context than the queue");
  CHECK(thrown<clgemm::ArgumentError>([&] {
          return clgemm::Gemm<float>(queue()).with_scratch(bad.a.buffer);
        }) == "gemm: scratch is in a buffer of another context than the queue");
}

TEST_CASE("a null queue is refused", "[errors]") {
  CHECK(thrown<clgemm::ArgumentError>([] { return clgemm::Gemm<float>(cl::CommandQueue()); }) ==
        "gemm: the command queue is null");
}

TEST_CASE_METHOD(BadGemm, "a C that overlaps an input is refused", "[errors]") {
  bad.b = bad.c;
  bad.b.transposed = true;
  CHECK(refusal() == "C overlaps B (64 x 64, ld 64, offset 0)");

  bad.b = call.b;
  const auto whole = filled(128, 128, 7.F);
  bad.a.buffer = bad.c.buffer = whole.buffer();
  bad.a.ld = bad.c.ld = 128;
  bad.c.offset = 63 * 128 + 63;  // by one element
  CHECK(refusal() == "C overlaps A (64 x 64, ld 128, offset 0)");

  bad = call;
  bad.a.buffer = part_of(whole.buffer(), 0);
  bad.c.buffer = part_of(whole.buffer(), 2048);
  CHECK(contains(refusal(), "C overlaps A"));
  CHECK(holds_only(whole, 7.F));
}

TEST_CASE_METHOD(BadGemm, "a single column is described with its own ld", "[errors]") {
  bad.c.rows = 4;
  bad.c.cols = bad.b.rows = bad.b.cols = 1;
  bad.a = bad.c;
  CHECK(refusal() == "C overlaps A (4 x 1, ld 64, offset 0)");
}

TEST_CASE_METHOD(BadGemm, "scratch that overlaps an operand is refused", "[errors]") {
  bad.scratch = bad.c.buffer;
  CHECK(refusal() == "scratch overlaps C (64 x 64, ld 64, offset 0)");
  bad.scratch = bad.a.buffer;
  CHECK(refusal() == "scratch overlaps A (64 x 64, ld 64, offset 0)");
}
