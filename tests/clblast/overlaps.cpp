// Outputs that lie in inputs. Each call must give what it gives with that input elsewhere.

#include <clblast.h>
#include <clblast_half.h>

#include "../support/catch.hpp"
#include "../support/device.hpp"

using namespace clblast;
using test::ComplexFloat;
using test::download;
using test::upload;

namespace {

constexpr auto by_rows = Layout::kRowMajor;
constexpr auto as_stored = Transpose::kNo;
constexpr auto upper = Triangle::kUpper;

template <class T>
std::vector<T> small_numbers(size_t count) {
  std::vector<T> values(count);
  for (size_t i = 0; i < count; ++i) {
    const auto number = static_cast<float>(i * i % 7) - 2;
    if constexpr (std::is_same_v<T, half>) {
      values[i] = FloatToHalf(number);
    } else if constexpr (std::is_same_v<T, ComplexFloat>) {
      values[i] = {number, static_cast<float>(i % 3)};
    } else {
      values[i] = number;
    }
  }
  return values;
}

/// `call(input, output, queue, event)` runs on two buffers that hold the same numbers, and then on
/// one. The queue is out of order if it can be, and is held back until that call has returned.
template <class T, class Call>
void check_in_place(size_t count, Call call) {
  cl::CommandQueue queue = test::sibling_of(test::queue(), CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  if (queue() == nullptr) queue = test::queue();
  const auto values = small_numbers<T>(count);
  const cl::Buffer input = upload(values);
  const cl::Buffer output = upload(values);
  cl::Event apart;
  REQUIRE(call(input(), output(), &queue(), &apart()) == StatusCode::kSuccess);
  apart.wait();
  REQUIRE((download<T>(output) != values));

  cl::UserEvent gate(test::context_of(queue));
  const std::vector<cl::Event> gates = {gate};
  queue.enqueueBarrierWithWaitList(&gates);
  cl::Event in_place;
  const StatusCode status = call(input(), input(), &queue(), &in_place());
  gate.setStatus(CL_COMPLETE);
  REQUIRE(status == StatusCode::kSuccess);
  in_place.wait();
  CHECK((download<char>(input) == download<char>(output)));
}

constexpr size_t length = 100000;  // for many work-groups

template <class T, class Reduction>
void check_result_in_x(Reduction reduction) {
  for (const size_t place : {size_t{0}, size_t{1001}}) {
    check_in_place<T>(length, [&](cl_mem x, cl_mem result, auto... queue) {
      return reduction(length, result, place, x, 0, 1, queue...);
    });
  }
}

template <class T, class Product>
void check_result_in_x_or_y(Product product) {
  const cl::Buffer other = upload(small_numbers<T>(length));
  check_in_place<T>(length, [&](cl_mem x, cl_mem result, auto... queue) {
    return product(length, result, 5, x, 0, 1, other(), 0, 1, queue...);
  });
  check_in_place<T>(length, [&](cl_mem y, cl_mem result, auto... queue) {
    return product(length, result, 5, other(), 0, 1, y, 0, 1, queue...);
  });
}

// Matrices of n x n, at an offset of 3 or 4.
constexpr size_t n = 70;
constexpr size_t ld = 72;
constexpr size_t matrix_elements = n * ld + 4;

}  // namespace

TEST_CASE("Nrm2 writes its result into x") { check_result_in_x<float>(Nrm2<float>); }

TEST_CASE("a result may lie in x through a sub-buffer") {
  cl::Buffer x = upload(std::vector<float>{3, 4});
  const cl_buffer_region first{0, sizeof(float)};
  const cl::Buffer result = x.createSubBuffer(0, CL_BUFFER_CREATE_TYPE_REGION, &first);
  cl_command_queue queue = test::queue()();
  CHECK(Nrm2<float>(2, result(), 0, x(), 0, 1, &queue) == StatusCode::kSuccess);
  CHECK(download<float>(result) == std::vector<float>{5});
}

TEMPLATE_TEST_CASE("every reduction writes its result into x", "[every]", float, ComplexFloat,
                   half) {
  using T = TestType;
  for (const auto reduction : {Nrm2<T>, Asum<T>, Sum<T>, Amax<T>, Amin<T>, Max<T>, Min<T>})
    check_result_in_x<T>(reduction);
  if constexpr (std::is_same_v<T, ComplexFloat>) {
    for (const auto product : {Dotu<T>, Dotc<T>}) check_result_in_x_or_y<T>(product);
  } else {
    check_result_in_x_or_y<T>(Dot<T>);
  }
}

TEST_CASE("Gemm's C may overlap A and B") {
  check_in_place<float>(matrix_elements, [](cl_mem ab, cl_mem c, auto... queue) {
    return Gemm(by_rows, as_stored, as_stored, n, n, n, 2.F, ab, 3, ld, ab, 4, ld, 1.F, c, 3, ld,
                queue...);
  });
}

TEST_CASE("so may the output of the rest of level 3", "[every]") {
  using T = ComplexFloat;
  const T one = 1;
  const auto check = [](auto call) { check_in_place<T>(matrix_elements, call); };
  for (const Side side : {Side::kLeft, Side::kRight}) {
    for (const auto product : {Symm<T>, Hemm<T>}) {
      check([&](cl_mem ab, cl_mem c, auto... queue) {
        return product(by_rows, side, upper, n, n, one, ab, 3, ld, ab, 4, ld, one, c, 3, ld,
                       queue...);
      });
    }
    for (const auto triangular : {Trmm<T>, Trsm<T>}) {
      check([&](cl_mem a, cl_mem b, auto... queue) {
        return triangular(by_rows, side, upper, as_stored, Diagonal::kUnit, 9, 9, one, a, 3, ld, b,
                          4, ld, queue...);
      });
    }
  }
  check([&](cl_mem a, cl_mem c, auto... queue) {
    return Syrk(by_rows, upper, as_stored, n, n, one, a, 3, ld, one, c, 3, ld, queue...);
  });
  check([&](cl_mem a, cl_mem c, auto... queue) {
    return Herk(by_rows, upper, Transpose::kConjugate, n, n, 1.F, a, 3, ld, 1.F, c, 3, ld,
                queue...);
  });
  check([&](cl_mem ab, cl_mem c, auto... queue) {
    return Syr2k(by_rows, upper, as_stored, n, n, one, ab, 3, ld, ab, 4, ld, one, c, 3, ld,
                 queue...);
  });
  check([&](cl_mem ab, cl_mem c, auto... queue) {
    return Her2k(by_rows, upper, as_stored, n, n, one, ab, 3, ld, ab, 4, ld, 1.F, c, 3, ld,
                 queue...);
  });
}
