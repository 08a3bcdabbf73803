// One product through each of the two kernels, with parameters of our own.

#define CL_HPP_ENABLE_EXCEPTIONS
#include <clgemm/clgemm.hpp>
#include <cstddef>
#include <iostream>
#include <limits>
#include <random>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

// A struct names only what it changes. Try tile_n = 100: the compiler names the rule it breaks.
struct Wide : clgemm::params::GemmDirect {
  constexpr Wide() {
    tile_n = 128;
    pad_a = 1;
  }
};

struct PackOnlyB : clgemm::params::GemmReshaped {
  constexpr PackOnlyB() {
    block_m = 8;
    reshape_a = false;
    panels_b = 2;
    interleave_b = true;
  }
};

// No size needs to be a multiple of a tile.
constexpr std::size_t m = 150;
constexpr std::size_t n = 200;
constexpr std::size_t k = 75;

using Values = std::vector<float>;

/// Small whole numbers keep every sum exact, so that results can be compared for equality.
Values small_whole_numbers(std::size_t count, unsigned seed) {
  std::minstd_rand random(seed);
  Values values(count);
  for (float& value : values) value = static_cast<float>(random() % 17) - 8;
  return values;
}

Values product_on_host(const Values& a, const Values& b) {
  Values c(m * n);
  for (std::size_t col = 0; col < n; ++col) {
    for (std::size_t step = 0; step < k; ++step) {
      for (std::size_t row = 0; row < m; ++row) {
        c[row + col * m] += a[row + step * m] * b[step + col * k];
      }
    }
  }
  return c;
}

template <class Params>
void demonstrate(const std::string& name, const cl::CommandQueue& queue) {
  Values a_values = small_whole_numbers(m * k, 1);
  Values b_values = small_whole_numbers(k * n, 2);
  Values c_values(m * n, std::numeric_limits<float>::quiet_NaN());  // a beta of 0 never reads C
  const auto upload = [&](Values& v) { return cl::Buffer(queue, v.begin(), v.end(), false); };
  const auto a = clgemm::col_major<float>(upload(a_values), m, k);
  const auto b = clgemm::col_major<float>(upload(b_values), k, n);
  const auto c = clgemm::col_major<float>(upload(c_values), m, n);

  // Exactly these parameters are used. A device that cannot run them is a clgemm::DeviceError.
  const clgemm::Gemm<float, Params> gemm{queue};
  gemm(1, a, b, 0, c);
  cl::copy(queue, c.buffer(), c_values.begin(), c_values.end());
  if (c_values != product_on_host(a_values, b_values)) {
    throw std::runtime_error(name + " gave a wrong product");
  }

  const std::string source = gemm.source();
  std::cout << "\n"
            << name << " gave the right product, with " << gemm.scratch_bytes(a, b, c)
            << " bytes of scratch. Its kernel begins:\n"
            << source.substr(0, source.find("\n\n")) << "\n";
}

}  // namespace

int main() try {
  const cl::CommandQueue queue = clgemm::default_queue();
  std::cout << "device: " << queue.getInfo<CL_QUEUE_DEVICE>().getInfo<CL_DEVICE_NAME>() << "\n";
  demonstrate<Wide>("Wide", queue);
  demonstrate<PackOnlyB>("PackOnlyB", queue);
  return 0;
} catch (const cl::Error& error) {
  std::cerr << "custom_struct: " << error.what() << " failed with status " << error.err() << "\n";
  return 1;
} catch (const std::exception& error) {
  std::cerr << "custom_struct: " << error.what() << "\n";
  return 1;
}
