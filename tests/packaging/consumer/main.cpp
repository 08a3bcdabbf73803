// A user's program, which tests/packaging/adopt builds in each way.

#include <clgemm/routines/level1/reduce.hpp>
#include <iostream>
#include <vector>

int main() try {
  const cl::CommandQueue queue = clgemm::default_queue();
  std::vector<float> values = {3, 4};
  const clgemm::Vector<float> x(cl::Buffer(queue, values.begin(), values.end(), true), 2);
  std::cout << clgemm::Nrm2<float>{queue}.blocking(x) << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
