#include "ones.hpp"

#include <clgemm/clgemm.hpp>
#include <cstdio>
#include <vector>

void multiply_ones() {
  constexpr std::size_t size = 8;
  constexpr std::size_t bytes = size * size * sizeof(float);
  const cl::CommandQueue queue = clgemm::default_queue();
  std::vector<float> values(size * size, 1);
  const auto upload = [&] {
    const cl::Buffer buffer(queue.getInfo<CL_QUEUE_CONTEXT>(), CL_MEM_COPY_HOST_PTR, bytes,
                            values.data());
    return clgemm::col_major<float>(buffer, size, size);
  };
  const auto a = upload();
  const auto c = upload();
  clgemm::Gemm<float>{queue}(1, a, a, 0, c);
  queue.enqueueReadBuffer(c.buffer(), CL_TRUE, 0, bytes, values.data());
  std::puts(values == std::vector<float>(size * size, size) ? "right" : "wrong");
}
