// CLBlast's C++ interface, where CLBlast itself is wrong, has no code, or cannot run.

#include <clblast.h>
#include <clblast_half.h>

#include <cmath>

#include "../support/catch.hpp"
#include "../support/device.hpp"
#include "../support/environment.hpp"

using namespace clblast;
using test::download;
using test::upload;

namespace {

using Floats = std::vector<float>;

constexpr auto success = StatusCode::kSuccess;
constexpr auto by_columns = Layout::kColMajor;
constexpr auto plain = Transpose::kNo;

struct OnQueue {
  cl_command_queue handle = test::queue()();
  cl_command_queue* queue = &handle;
};

}  // namespace

TEST_CASE_METHOD(OnQueue, "a beta of zero lets no NaN through, and the event is the caller's") {
  const cl::Buffer y = upload(Floats{NAN});
  cl::Event done;
  CHECK(Gemv(by_columns, plain, 1, 1, 1.F, upload(Floats{2})(), 0, 1, upload(Floats{3})(), 0, 1,
             0.F, y(), 0, 1, queue, &done()) == success);
  CHECK(done.wait() == CL_SUCCESS);
  CHECK(download<float>(y) == Floats{6});
}

TEST_CASE_METHOD(OnQueue, "a search gives the first of equals, counted within the vector") {
  const cl::Buffer place = upload(std::vector<cl_uint>{7, 7, 7});
  CHECK(Amax<float>(4, place(), 1, upload(Floats{9, 0, 9, 5, 9, -5, 9, 0})(), 1, 2, queue) ==
        success);
  CHECK(download<cl_uint>(place) == std::vector<cl_uint>{7, 1, 7});
  CHECK(Max<test::ComplexFloat>(2, place(), 2, upload(Floats{2, 0, 1, 5})(), 0, 1, queue) ==
        success);
  CHECK(download<cl_uint>(place) == std::vector<cl_uint>{7, 1, 1});
}

TEST_CASE_METHOD(OnQueue, "Col2im adds to every pixel where stride and dilation share a factor") {
  const cl::Buffer image = upload(Floats(5, 10));
  CHECK(Col2im<float>(KernelMode::kCrossCorrelation, 1, 1, 5, 1, 2, 0, 0, 1, 2, 1, 2,
                      upload(Floats{1, 2, 3, 4})(), 0, image(), 0, queue) == success);
  CHECK(download<float>(image) == Floats{11, 10, 15, 10, 14});
}

TEST_CASE_METHOD(OnQueue, "half is summed in float on any device") {
  const cl::Buffer ones = upload(std::vector<half>(4096, FloatToHalf(1)));
  const cl::Buffer sum = upload(std::vector<half>{1, 1, 1});
  CHECK(Dot<half>(4096, sum(), 1, ones(), 0, 1, ones(), 0, 1, queue) == success);
  CHECK(download<half>(sum) == std::vector<half>{1, FloatToHalf(4096), 1});
  CHECK(Scal(1, FloatToHalf(0.5F), sum(), 1, 1, queue) == success);
  CHECK(HalfToFloat(download<half>(sum)[1]) == 2048);
}

TEST_CASE("half's conversions are clgemm's") {
  int wrong = 0;
  for (unsigned bits = 0; bits <= 0xFFFF; ++bits) {
    const float value = clgemm::half::from_bits(static_cast<half>(bits));
    const float found = HalfToFloat(static_cast<half>(bits));
    if (std::isnan(value) ? !std::isnan(found) : FloatToHalf(found) != bits) ++wrong;
    const float tie = (value + clgemm::half::from_bits(static_cast<half>(bits + 1))) / 2;
    for (const float x : {tie, std::nextafter(tie, 0.F), std::nextafter(tie, INFINITY), 3 * value})
      wrong += FloatToHalf(x) == clgemm::half(x).bits() ? 0 : 1;
  }
  CHECK(wrong == 0);
}

TEST_CASE_METHOD(OnQueue, "the rotations that CLBlast only declares work") {
  const cl::Buffer numbers = upload(Floats{9, 0, 2, 9, 9});
  CHECK(Rotg<float>(numbers(), 1, numbers(), 2, numbers(), 3, numbers(), 4, queue) == success);
  CHECK(download<float>(numbers) == Floats{9, 2, 1, 0, 1});
  CHECK(Rot(1, numbers(), 1, 1, numbers(), 2, 1, 0.F, 1.F, queue) == success);
  CHECK(download<float>(numbers) == Floats{9, 1, -2, 0, 1});

  const cl::Buffer given = upload(Floats{1, 1, 2, 1});
  const cl::Buffer h = upload(Floats(6, 9));
  CHECK(Rotmg<float>(given(), 0, given(), 1, given(), 2, given(), 3, h(), 1, queue) == success);
  CHECK(download<float>(given) == Floats{0.8F, 0.8F, 2.5, 1});
  CHECK(download<float>(h) == Floats{9, 0, 1, -0.5, 0.5, 1});
  const cl::Buffer pair = upload(Floats{2, 1});
  CHECK(Rotm<float>(1, pair(), 0, 1, pair(), 1, 1, h(), 1, queue) == success);
  CHECK(download<float>(pair) == Floats{2.5, 0});
  CHECK(Rotm<float>(1, pair(), 0, 1, pair(), 1, 1, h(), 2, queue) ==
        StatusCode::kInsufficientMemoryScalar);
}

TEST_CASE_METHOD(OnQueue, "so do the banded and packed solves") {
  const cl::Buffer x = upload(Floats{5, 6});
  CHECK(Tbsv<float>(by_columns, Triangle::kUpper, plain, Diagonal::kNonUnit, 2, 1,
                    upload(Floats{NAN, 1, 2, 3})(), 0, 2, x(), 0, 1, queue) == success);
  CHECK(download<float>(x) == Floats{1, 2});
  CHECK(Tpsv<float>(Layout::kRowMajor, Triangle::kUpper, Transpose::kYes, Diagonal::kUnit, 2,
                    upload(Floats{NAN, 5, NAN})(), 0, x(), 0, 1, queue) == success);
  CHECK(download<float>(x) == Floats{1, -3});
}

TEST_CASE_METHOD(OnQueue, "Gemm takes a temporary buffer of the size that it asks for") {
  constexpr size_t k = 100000;
  const cl::Buffer ones = upload(Floats(4 * k, 1));
  const cl::Buffer c = upload(Floats(16));
  size_t bytes = 0;
  CHECK(GemmTempBufferSize<float>(by_columns, plain, plain, 4, 4, k, 0, 4, 0, k, 0, 4, queue,
                                  bytes) == success);
  const size_t vast = size_t{1} << 32;
  CHECK(GemmTempBufferSize<float>(by_columns, plain, plain, vast, vast, 1, 0, vast, 0, 1, 0, vast,
                                  queue, bytes) == StatusCode::kInvalidValue);
  const auto a = clgemm::col_major<float>(ones, 4, k);
  CHECK(bytes == clgemm::Gemm<float>{handle}.scratch_bytes(a, clgemm::col_major<float>(ones, k, 4),
                                                           clgemm::col_major<float>(c, 4, 4)));
  const cl::Buffer temporary = upload(std::vector<char>(bytes + 16));
  CHECK(Gemm(by_columns, plain, plain, 4, 4, k, 1.F, ones(), 0, 4, ones(), 0, k, 0.F, c(), 0, 4,
             queue, nullptr, temporary()) == success);
  CHECK(download<float>(c) == Floats(16, k));
}

TEST_CASE_METHOD(OnQueue, "errors come back as codes, and nothing is written") {
  const cl::Buffer x = upload(Floats{1, 2, 3});
  const auto had = [&](cl_mem z, size_t offset, size_t increment) {
    return Had(1, 1.F, x(), 0, 1, x(), 1, 1, 0.F, z, offset, increment, queue);
  };
  CHECK(had(nullptr, 0, 1) == StatusCode::kInvalidVectorZ);
  CHECK(had(x(), 2, 0) == StatusCode::kInvalidIncrementZ);
  CHECK(had(x(), SIZE_MAX, 1) == StatusCode::kInsufficientMemoryZ);
  CHECK(Scal(SIZE_MAX / 2 + 2, 2.F, x(), 0, 2, queue) == StatusCode::kInsufficientMemoryX);
  CHECK(Scal(3, 2.F, x(), 0, 1, nullptr) == StatusCode::kInvalidCommandQueue);
  const std::string message = test::errors_of(
      [&] { CHECK(Copy<float>(2, x(), 0, 1, x(), 1, 1, queue) == StatusCode::kInvalidValue); });
  CHECK(test::contains(message, "clgemm: copy: y overlaps x"));
  CHECK(download<float>(x) == Floats{1, 2, 3});
}

TEST_CASE("ClearCache lets go of contexts, and the other settings are accepted") {
  const cl::Context context = clgemm::detail::make_context(test::device()());
  {
    cl::CommandQueue queue(context, test::device());
    size_t bytes = 0;
    CHECK(GemmTempBufferSize<float>(by_columns, plain, plain, 1, 1, 1, 0, 1, 0, 1, 0, 1, &queue(),
                                    bytes) == success);
  }
  const cl_uint before = context.getInfo<CL_CONTEXT_REFERENCE_COUNT>();
  CHECK(ClearCache() == success);
  CHECK(context.getInfo<CL_CONTEXT_REFERENCE_COUNT>() < before);
  CHECK(FillCache(test::device()()) == success);
  CHECK(OverrideParameters(test::device()(), "Xgemm", Precision::kSingle, {{"MWG", 64}}) ==
        success);
}
