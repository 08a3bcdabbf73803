#pragma once

#include <functional>
#include <string>
#include <vector>

#include "device.hpp"

namespace test {

/// One call in float, on a queue, of an m x k A and a k x n B into an m x n C. All start as ones.
struct Exercise {
  struct Operands {
    cl::CommandQueue queue;
    clgemm::Matrix<float> a;
    clgemm::Matrix<float> b;
    clgemm::Matrix<float> c;
    cl::Buffer blocks;                     // 4,096 weights of 1, in q8_0
    clgemm::Vector<std::int32_t> numbers;  // 1 and 7
    clgemm::Vector<std::int32_t> pivots;   // m zeros

    /// Of C's elements, once the queue has finished.
    double total() const;
    bool is_untouched() const;
  };

  Operands operands(const cl::CommandQueue& on = queue()) const;
  bool is_right(const Operands& x) const;

  std::string name;
  Index m;
  Index n;
  Index k;
  double total;
  std::function<void(const Operands&)> call;
};

/// A routine of each engine, most at sizes that take scratch and several kernels.
const std::vector<Exercise>& exercises();
const Exercise& exercise(const std::string& name);

}  // namespace test
