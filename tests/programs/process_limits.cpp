// Calls the library at the edges of a process: at its exit, in a fork, and short of address space.

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <clgemm/clgemm.hpp>
#include <cstdio>
#include <fstream>
#include <string>
#include <vector>

#include "ones.hpp"

namespace {

/// Made before the driver is loaded, and so destroyed after its compiler.
struct SlowToEnd {
  unsigned seconds = 0;
  ~SlowToEnd() { sleep(seconds); }
} slow_to_end;

clgemm::Matrix<float> ones(const cl::CommandQueue& queue, clgemm::Index order) {
  std::vector<float> values(static_cast<std::size_t>(order * order), 1);
  return clgemm::col_major<float>(cl::Buffer(queue, values.begin(), values.end(), false), order,
                                  order);
}

void exit_at_once() {
  const cl::CommandQueue queue = clgemm::default_queue();
  const auto a = ones(queue, 256);
  clgemm::Gemm<float>{queue}(1, a, a, 0, ones(queue, 256));
  slow_to_end.seconds = 3;
}

void multiply_without_address_space() {
  constexpr clgemm::Index order = 1500;
  const cl::CommandQueue queue = clgemm::default_queue();
  const auto a = ones(queue, order);
  const auto c = ones(queue, order);
  std::vector<float> values(order * order);
  const clgemm::Gemm<float> gemm{queue};
  // The compiler needs room too.
  gemm.warm_up(1, a, a, 0, c);
  gemm.without_scratch().warm_up(1, a, a, 0, c);
  for (const std::size_t kilobytes : {256U, 1024U, 4096U})
    gemm.with_scratch(cl::Buffer(queue.getInfo<CL_QUEUE_CONTEXT>(), 0, kilobytes << 10))
        .warm_up(1, a, a, 0, c);

  rlim_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  const rlim_t bytes = pages * static_cast<rlim_t>(getpagesize()) + (4 << 20);
  const rlimit limit{bytes, bytes};
  setrlimit(RLIMIT_AS, &limit);
  gemm(1, a, a, 0, c);
  cl::copy(queue, c.buffer(), values.begin(), values.end());
  std::puts(std::count(values.begin(), values.end(), order) == order * order ? "right" : "wrong");
}

template <class Work>
void in_child(Work work) {
  std::fflush(stdout);
  if (fork() > 0) {
    wait(nullptr);
    return;
  }
  alarm(120);
  try {
    work();
  } catch (const clgemm::DeviceError& error) {
    std::puts(error.what());
  }
  std::fflush(stdout);
  _exit(0);
}

void fork_at_each_stage() {
  in_child(multiply_ones);

  const cl::Device device(
      clgemm::detail::list_devices()
          .at(clgemm::detail::choose_device(clgemm::detail::list_devices(),
                                            clgemm::detail::environment("CLGEMM_DEVICE")))
          .id);
  const cl::Context context(device);
  const cl::CommandQueue queue(context, device);
  const auto a = ones(queue, 8);
  const auto c = ones(queue, 8);
  const auto multiply = [&] {
    clgemm::Gemm<float>{queue}(1, a, a, 0, c);
    std::puts(clgemm::Sum<float>{queue}.blocking(c.col(7)) == 64 ? "right" : "wrong");
  };
  in_child(multiply);  // only the program itself has used OpenCL

  multiply_ones();
  const clgemm::Gemm<float> gemm{queue};
  in_child(multiply);
  in_child([&] { in_child([&] { gemm(1, a, a, 0, c).wait(); }); });
  in_child(multiply_ones);
  multiply_ones();
}

}  // namespace

int main(int count, char** words) {  // NOLINT(bugprone-exception-escape): that fails the test
  const std::string what = count > 1 ? words[1] : "";
  if (what == "exit") exit_at_once();
  if (what == "address-space") multiply_without_address_space();
  if (what == "fork") fork_at_each_stage();
}
