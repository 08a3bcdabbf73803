#pragma once

#include <cstddef>
#include <cstdlib>
#include <memory>
#include <vector>

#include "precisions.hpp"
#include "problem.hpp"

namespace cli {

/// Host memory aligned to a page, so that a peer that works in it is at no disadvantage.
class HostMemory {
 public:
  explicit HostMemory(std::size_t bytes);

  void* data() const { return data_.get(); }
  std::size_t bytes() const { return bytes_; }

  template <class T>
  T* as() const {
    return static_cast<T*>(data());
  }

 private:
  std::size_t bytes_;
  std::unique_ptr<void, void (*)(void*)> data_;
};

/// An input, with a record of what it holds, so that gigabytes are not filled and uploaded again
/// for a problem that can use them as they are.
struct Input : HostMemory {
  using HostMemory::HostMemory;

  std::size_t filled_bytes = 0;
  bool avoids_zero = false;
  /// Counts the changes.
  int edition = 0;
  /// Whether it suits only the problem that it was made for.
  bool is_tailored = false;
};

/// Operands that are large enough for every problem. Each problem uses the first elements of each.
struct Workload {
  Workload(const Arithmetic& arithmetic, std::vector<Problem> all, Index max_buffer_bytes);

  /// Makes a and b suit the problem.
  void fill_inputs(const Problem& problem);
  /// Gives c its starting values, if the problem reads them.
  void fill_output(const Problem& problem) const;

  std::size_t result_bytes(const Problem& problem) const;

  Arithmetic precision;
  std::vector<Problem> problems;
  Input a;
  Input b;
  HostMemory c;
};

/// A byte that makes a NaN in every precision.
inline constexpr unsigned char nan_byte = 0xFF;

/// Where the input of iamax has its largest element.
inline Index peak_place(const Problem& problem) { return problem.n - 1 - problem.n / 7; }

}  // namespace cli
