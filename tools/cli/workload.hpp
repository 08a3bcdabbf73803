#pragma once

#include <complex>
#include <cstddef>
#include <cstdlib>
#include <memory>
#include <vector>

#include "precisions.hpp"
#include "shapes.hpp"

namespace cli {

/// Host memory aligned to a page, so that a peer that works in it is at no disadvantage.
class HostMemory {
 public:
  explicit HostMemory(std::size_t bytes);

  void* data() const { return data_.get(); }
  std::size_t bytes() const { return bytes_; }

 private:
  std::size_t bytes_;
  std::unique_ptr<void, void (*)(void*)> data_;
};

/// Random inputs that are large enough for every shape, and room for a result. Each shape uses the
/// first elements of each.
struct Workload {
  Workload(const Arithmetic& arithmetic, const std::vector<Shape>& shapes, Index max_buffer_bytes);

  std::size_t result_bytes(const Shape& shape) const {
    return static_cast<std::size_t>(shape.m * shape.n * precision.output.bytes());
  }

  Arithmetic precision;
  HostMemory a;
  HostMemory b;
  HostMemory c;
};

/// Checks all of a result without forming the product: for a random x, C x must be A (B x).
class ResultCheck {
 public:
  ResultCheck(const Workload& workload, const Shape& shape);

  /// Whether the workload's C is right, within rounding.
  bool passes() const;

 private:
  using Column = std::vector<std::complex<double>>;

  const Workload& workload_;
  Shape shape_;
  Column x_;
  Column expected_;
};

}  // namespace cli
