// Builds a file on the first device, and prints what the driver says of one of its kernels.

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <string>

namespace {

/// The drivers of GPUs that are not there need no shutting down.
[[noreturn]] void end(int status, const std::string& message) {
  std::puts(message.c_str());
  std::fflush(nullptr);
  std::_Exit(status);
}

}  // namespace

int main(int count, char** arguments) {
  if (count != 4) end(2, "Usage: build_program FILE KERNEL OPTIONS");
  std::string source;
  if (!std::getline(std::ifstream(arguments[1]), source, '\0')) end(1, "cannot read the file");

  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  if (clGetPlatformIDs(1, &platform, nullptr) != CL_SUCCESS ||
      clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr) != CL_SUCCESS)
    end(1, "there is no device");
  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  const char* characters = source.c_str();
  cl_program program = clCreateProgramWithSource(context, 1, &characters, nullptr, nullptr);
  const cl_int status = clBuildProgram(program, 1, &device, arguments[3], nullptr, nullptr);
  if (status != CL_SUCCESS) {
    std::size_t bytes = 0;
    clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, 0, nullptr, &bytes);
    std::string log(bytes, '\0');
    clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, bytes, log.data(), nullptr);
    end(1, log.substr(0, log.find('\0')) + "\nclBuildProgram gives " + std::to_string(status));
  }

  cl_kernel kernel = clCreateKernel(program, arguments[2], nullptr);
  const auto number = [&](cl_kernel_work_group_info name) {
    cl_ulong value = 0;
    if (clGetKernelWorkGroupInfo(kernel, device, name, sizeof value, &value, nullptr) != CL_SUCCESS)
      end(1, std::string("there is no kernel ") + arguments[2]);
    return std::to_string(value);
  };
  end(0, "\nprivate bytes: " + number(CL_KERNEL_PRIVATE_MEM_SIZE) +
             "\nlocal bytes: " + number(CL_KERNEL_LOCAL_MEM_SIZE) +
             "\nlanes: " + number(CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE));
}
