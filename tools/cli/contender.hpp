#pragma once

#include <clgemm/core/opencl.hpp>
#include <memory>
#include <stdexcept>
#include <string>

#include "workload.hpp"

namespace cli {

/// A library in the benchmark, computing C = op(A) * op(B) on its own copy of the workload.
class Contender {
 public:
  virtual ~Contender() = default;

  /// Its version and settings.
  virtual std::string details() const = 0;
  /// Comes before the calls on a shape, and fills C with NaN.
  virtual void prepare(const Shape& shape) = 0;
  /// May return before the work is done.
  virtual void multiply(const Shape& shape) = 0;
  virtual void wait() = 0;
  /// Leaves the result in the workload's C.
  virtual void fetch_result(const Shape& shape) = 0;
  /// Returns when the library has stopped using the processor.
  virtual void settle() {}
};

/// A peer is not installed, or has no such GEMM for this device.
class Unavailable : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A byte that makes a NaN in every precision.
inline constexpr unsigned char nan_byte = 0xFF;

std::unique_ptr<Contender> make_clgemm(const cl::CommandQueue& queue, const Workload& workload);
std::unique_ptr<Contender> make_clblast(const cl::CommandQueue& queue, const Workload& workload);
std::unique_ptr<Contender> make_openblas(const cl::CommandQueue& queue, const Workload& workload);
std::unique_ptr<Contender> make_cublas(const cl::CommandQueue& queue, const Workload& workload);

}  // namespace cli
