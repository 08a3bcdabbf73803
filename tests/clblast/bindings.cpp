// A program that sets up OpenCL's C++ bindings after it has included clblast.h.

#include <clblast.h>

#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#include <CL/opencl.hpp>
#include <clgemm/clgemm.hpp>

#include "../support/catch.hpp"

TEST_CASE("settings of the bindings that follow clblast.h take effect") {
  CHECK_THROWS_AS(cl::Buffer().getInfo<CL_MEM_SIZE>(), cl::Error);
}

TEST_CASE("both interfaces share the objects of bindings that follow clblast.h") {
  STATIC_REQUIRE(sizeof(clgemm::detail::plain::Device) == sizeof(cl::Device));
  auto queue = clgemm::default_queue();
  std::vector<float> values = {1, 2};
  const cl::Buffer buffer(queue, values.begin(), values.end(), false);
  const clgemm::Vector<float> x(buffer, 2);

  cl::Event doubled;
  REQUIRE(clblast::Scal(2, 2.F, buffer(), 0, 1, &queue(), &doubled()) ==
          clblast::StatusCode::kSuccess);
  const clgemm::Scal<float> scal{queue};
  const std::vector<cl::Event> tripled = {scal(3, x, {doubled})};
  const auto done = scal(5, x, tripled);
  CHECK(done.wait() == CL_SUCCESS);
  CHECK(done.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>() == CL_COMPLETE);
  cl::copy(queue, x.buffer(), values.begin(), values.end());
  CHECK(values == std::vector<float>{30, 60});
}
