// A program for CLBlast, which tests/packaging/adopt-as-clblast builds in each way.

#include <clblast.h>
#include <clblast_c.h>
#include <clblast_half.h>

#include <iostream>

static_assert(__cplusplus == 201103L, "CLBlast asks for no more than C++11");

int main() {
  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  clGetPlatformIDs(1, &platform, nullptr);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, nullptr);
  float values[] = {HalfToFloat(FloatToHalf(3)), 4};
  cl_mem x = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof values, values, nullptr);

  if (clblast::Nrm2<float>(2, x, 0, x, 0, 1, &queue) != clblast::StatusCode::kSuccess) return 1;
  if (CLBlastSscal(2, 2, x, 0, 1, &queue, nullptr) != CLBlastSuccess) return 1;
  clEnqueueReadBuffer(queue, x, CL_TRUE, 0, sizeof values, values, 0, nullptr, nullptr);

  // CLBlast itself would tune.
  std::unordered_map<std::string, size_t> parameters;
  const auto tuned = clblast::TuneXdot<float>(&queue, 1024, 1, parameters);
  if (tuned != clblast::StatusCode::kNotImplemented) return 1;
  if (clblast::ClearCache() != clblast::StatusCode::kSuccess) return 1;
  std::cout << values[0] << ' ' << values[1] << '\n';
}
