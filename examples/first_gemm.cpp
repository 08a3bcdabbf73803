// C = A * B on the default device.

#define CL_HPP_ENABLE_EXCEPTIONS
#include <clgemm/clgemm.hpp>
#include <iostream>
#include <vector>

int main() try {
  const cl::CommandQueue queue = clgemm::default_queue();
  std::cout << "device: " << queue.getInfo<CL_QUEUE_DEVICE>().getInfo<CL_DEVICE_NAME>() << "\n";

  std::vector<float> a_values = {1, 2, 3, 4, 5, 6};
  std::vector<float> b_values = {7, 8, 9, 10, 11, 12};
  std::vector<float> c_values(4);
  const auto upload = [&](auto& v) { return cl::Buffer(queue, v.begin(), v.end(), false); };
  const auto a = clgemm::row_major<float>(upload(a_values), 2, 3);
  const auto b = clgemm::row_major<float>(upload(b_values), 3, 2);
  const auto c = clgemm::row_major<float>(upload(c_values), 2, 2);

  const clgemm::Gemm<float> gemm{queue};
  gemm(1, a, b, 0, c);
  cl::copy(queue, c.buffer(), c_values.begin(), c_values.end());

  std::cout << "A * B = [" << c_values[0] << " " << c_values[1] << "; " << c_values[2] << " "
            << c_values[3] << "]\n";
  if (c_values == std::vector<float>{58, 64, 139, 154}) return 0;
  std::cerr << "first_gemm: the product should be [58 64; 139 154]\n";
  return 1;
} catch (const cl::Error& error) {
  std::cerr << "first_gemm: " << error.what() << " failed with status " << error.err() << "\n";
  return 1;
} catch (const std::exception& error) {
  std::cerr << "first_gemm: " << error.what() << "\n";
  return 1;
}
