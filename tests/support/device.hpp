#pragma once

#include <clgemm/clgemm.hpp>
#include <clgemm/runtime/device.hpp>
#include <clgemm/runtime/queue.hpp>
#include <complex>
#include <vector>

namespace test {

using clgemm::Index;
using ComplexFloat = std::complex<float>;
using ComplexDouble = std::complex<double>;

#define ALL_PRECISIONS \
  float, double, test::ComplexFloat, test::ComplexDouble, clgemm::half, clgemm::bfloat16

using HalfToFloat = clgemm::Mixed<clgemm::half, float>;
using BfloatToFloat = clgemm::Mixed<clgemm::bfloat16, float>;
using Int8ToInt32 = clgemm::Mixed<std::int8_t, std::int32_t>;

#define MIXED_PRECISIONS \
  test::HalfToFloat, test::BfloatToFloat, test::Int8ToInt32, clgemm::Tf32, clgemm::SplitFloat

/// The queue on the device under test, which `CLGEMM_DEVICE` picks.
const cl::CommandQueue& queue();
cl::Device device();
const clgemm::detail::DeviceInfo& facts();
cl::Context context_of(const cl::CommandQueue& queue);

/// The library plans for Mesa's software device as for a GPU, but it is as slow as a CPU.
bool is_llvmpipe();
bool runs_on_cpu();

bool has_float_denormals();

/// A queue in a new context, for which nothing is cached.
cl::CommandQueue cold_queue();

/// Another queue in the same context. Null if the device lacks those properties.
cl::CommandQueue sibling_of(const cl::CommandQueue& queue,
                            cl_command_queue_properties properties = 0);

template <class T>
bool supports() {
  return !clgemm::detail::arithmetic_of<T>.input.is_double() || facts().has_double;
}

template <class T>
cl::Buffer upload(std::vector<T> values, const cl::CommandQueue& on = queue(),
                  cl_mem_flags flags = CL_MEM_READ_WRITE) {
  return {context_of(on), flags | CL_MEM_COPY_HOST_PTR, values.size() * sizeof(T), values.data()};
}

template <class T>
std::vector<T> download(const cl::Buffer& buffer, const cl::CommandQueue& on = queue()) {
  std::vector<T> values(buffer.getInfo<CL_MEM_SIZE>() / sizeof(T));
  clgemm::detail::read_buffer(on(), buffer(), 0, values.size() * sizeof(T), values.data());
  return values;
}

/// Scratch memory that holds NaN.
inline cl::Buffer dirty_scratch(std::size_t bytes) {
  return upload(std::vector<unsigned char>(bytes, 0xFF));
}

/// A tight column-major matrix with every element the same.
template <class T>
clgemm::Matrix<T> filled(Index rows, Index cols, T value, const cl::CommandQueue& on = queue()) {
  const auto count = static_cast<std::size_t>(rows * cols);
  return clgemm::col_major<T>(upload(std::vector<T>(count, value), on), rows, cols);
}

template <class T>
bool holds_only(const clgemm::Matrix<T>& matrix, T value, const cl::CommandQueue& on = queue()) {
  const std::vector<T> values = download<T>(matrix.buffer(), on);
  return values == std::vector<T>(values.size(), value);
}

/// Multiplies ones into a C of zeros, all on that queue, and says whether the result is right.
template <class Gemm>
bool multiplies_ones(const Gemm& gemm, const cl::CommandQueue& on = queue(), Index size = 8) {
  const auto ones = filled(size, size, 1.F, on);
  const auto c = filled(size, size, 0.F, on);
  return gemm(1, ones, ones, 0, c).wait() == CL_SUCCESS &&
         holds_only(c, static_cast<float>(size), on);
}

}  // namespace test
