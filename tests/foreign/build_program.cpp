// Builds programs on the first device, and prints what the driver says of a kernel in each. A line
// of input has a file, a kernel and build options, between tabs. One process serves many, as Mesa
// takes longer to start than to compile. It ends at the first that fails.

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <string>

namespace {

/// The drivers of GPUs that are not there need no shutting down.
[[noreturn]] void end(int status, const std::string& message) {
  std::puts(message.c_str());
  std::fflush(nullptr);
  std::_Exit(status);
}

cl_program build(cl_context context, cl_device_id device, const std::string& file,
                 const std::string& options) {
  std::string source;
  if (!std::getline(std::ifstream(file), source, '\0')) end(1, "cannot read " + file);
  const char* characters = source.c_str();
  cl_program program = clCreateProgramWithSource(context, 1, &characters, nullptr, nullptr);
  const cl_int status = clBuildProgram(program, 1, &device, options.c_str(), nullptr, nullptr);
  if (status == CL_SUCCESS) return program;

  std::size_t bytes = 0;
  clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, 0, nullptr, &bytes);
  std::string log(bytes, '\0');
  clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, bytes, log.data(), nullptr);
  end(1, log.substr(0, log.find('\0')) + "\nclBuildProgram gives " + std::to_string(status));
}

std::string describe(cl_program program, cl_device_id device, const std::string& name) {
  cl_kernel kernel = clCreateKernel(program, name.c_str(), nullptr);
  const auto number = [&](cl_kernel_work_group_info query) {
    cl_ulong value = 0;
    if (clGetKernelWorkGroupInfo(kernel, device, query, sizeof value, &value, nullptr) !=
        CL_SUCCESS)
      end(1, "there is no kernel " + name);
    return std::to_string(value);
  };
  std::string lines = "\nprivate bytes: " + number(CL_KERNEL_PRIVATE_MEM_SIZE) +
                      "\nlocal bytes: " + number(CL_KERNEL_LOCAL_MEM_SIZE) +
                      "\nlanes: " + number(CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE);
  clReleaseKernel(kernel);
  return lines;
}

}  // namespace

int main() {
  constexpr unsigned patience_seconds = 600;
  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  if (clGetPlatformIDs(1, &platform, nullptr) != CL_SUCCESS ||
      clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr) != CL_SUCCESS)
    end(1, "there is no device");
  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);

  std::string file;
  std::string kernel;
  std::string options;
  while (std::getline(std::cin, file, '\t') && std::getline(std::cin, kernel, '\t') &&
         std::getline(std::cin, options)) {
    alarm(patience_seconds);
    cl_program program = build(context, device, file, options);
    const std::string lines = describe(program, device, kernel);
    clReleaseProgram(program);
    alarm(0);
    std::fflush(nullptr);  // the driver's listing comes first
    std::cout << lines << "\nend of program" << std::endl;
  }
  end(0, "");
}
