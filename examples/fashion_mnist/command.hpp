#pragma once

// What the examples on Fashion-MNIST share: their command line, and how they report errors.

#define CL_HPP_ENABLE_EXCEPTIONS
#include <clgemm/clgemm.hpp>
#include <string>
#include <vector>

#include "idx.hpp"

/// The queue is in order.
using Example = void (*)(const cl::CommandQueue& queue, const LabelledImages& training,
                         const LabelledImages& test);

/// The whole of `main` for the command `name [FOLDER]`.
int run_on_fashion_mnist(const std::string& name, Example example, int count, char** words);

/// Builds an example's own kernels. An error has the compiler's log.
cl::Program build_program(const cl::CommandQueue& queue, const char* source,
                          const std::string& options);

template <class T>
cl::Buffer upload(const cl::CommandQueue& queue, std::vector<T> values) {
  return {queue, values.begin(), values.end(), false};
}
