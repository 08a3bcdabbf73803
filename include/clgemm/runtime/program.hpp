#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "recipe.hpp"
#include "status.hpp"

namespace clgemm::detail {

/// NVIDIA's front end writes PTX for sm_90, which lacks `wgmma`, and no option changes that. So a
/// kernel writes such instructions as comments, and this uncovers them and changes the target.
/// Returns nothing if the text is not such PTX.
inline std::string retargeted(std::string ptx) {
  constexpr std::string_view target = ".target sm_90";
  constexpr std::string_view comment = "//@@";
  if (ptx.find(target) == std::string::npos || ptx.find(".reqntid") == std::string::npos) return "";

  const std::size_t after_target = ptx.find(target) + target.size();
  if (ptx[after_target] != 'a') ptx.insert(after_target, "a");
  // Without this bound on its registers, the assembler ignores a kernel's `setmaxnreg`.
  ptx.insert(ptx.find(".reqntid"), ".minnctapersm 1\n");
  for (auto at = ptx.find(comment); at != std::string::npos; at = ptx.find(comment, at)) {
    ptx.replace(at, comment.size(), comment.size(), ' ');
  }
  return ptx;
}

/// Turns a recipe into a program for one device.
class ProgramBuilder {
 public:
  ProgramBuilder(cl_context context, cl_device_id device, const Recipe& recipe)
      : context_(context), device_(device), recipe_(recipe) {}

  cl::Program build() const {
    cl::Program program = from_source();
    if (!recipe_.is_for_hopper()) return program;
    const std::string ptx = retargeted(binary_of(program));
    if (ptx.empty()) {
      throw BuildError(
          text({"could not retarget ", recipe_.description(), "\nits binary is not PTX for sm_90"}),
          CL_INVALID_BINARY);
    }
    return from_binary(ptx);
  }

 private:
  cl::Program from_source() const {
    const std::string source = recipe_.source();
    const char* characters = source.c_str();
    cl_int status = CL_SUCCESS;
    cl::Program program(clCreateProgramWithSource(context_, 1, &characters, nullptr, &status));
    check(status, "clCreateProgramWithSource");
    compile(program);
    return program;
  }

  cl::Program from_binary(const std::string& binary) const {
    const std::size_t size = binary.size();
    const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
    cl_int status = CL_SUCCESS;
    cl::Program program(
        clCreateProgramWithBinary(context_, 1, &device_, &size, &bytes, nullptr, &status));
    check(status, "clCreateProgramWithBinary");
    compile(program);
    return program;
  }

  void compile(const cl::Program& program) const {
    // Some drivers print their compiler's warnings to the user's terminal.
    const cl_int status = clBuildProgram(program(), 1, &device_, "-w", nullptr, nullptr);
    if (status == CL_BUILD_PROGRAM_FAILURE || status == CL_INVALID_BINARY) {
      const auto build_log = query<std::string>("clGetProgramBuildInfo", clGetProgramBuildInfo,
                                                program(), device_, cl_uint{CL_PROGRAM_BUILD_LOG});
      throw BuildError(text({"could not build ", recipe_.description(), "\n", build_log}), status);
    }
    check(status, "clBuildProgram");
  }

  /// A program has a binary for each device of its context.
  std::string binary_of(const cl::Program& program) const {
    const std::size_t count = query<cl_uint>("clGetProgramInfo", clGetProgramInfo, program(),
                                             cl_uint{CL_PROGRAM_NUM_DEVICES});
    std::vector<cl_device_id> devices(count);
    std::vector<std::size_t> sizes(count);
    std::vector<char*> places(count);
    const auto fetch = [&](cl_uint name, auto& facts) {
      check(clGetProgramInfo(program(), name, count * sizeof(std::size_t), facts.data(), nullptr),
            "clGetProgramInfo");
    };
    fetch(CL_PROGRAM_DEVICES, devices);
    fetch(CL_PROGRAM_BINARY_SIZES, sizes);
    std::vector<std::string> binaries(count);
    for (std::size_t i = 0; i < count; ++i) {
      binaries[i].resize(sizes[i]);
      places[i] = binaries[i].data();
    }
    fetch(CL_PROGRAM_BINARIES, places);
    const auto own = std::find(devices.begin(), devices.end(), device_);
    return own != devices.end() ? binaries[static_cast<std::size_t>(own - devices.begin())] : "";
  }

  cl_context context_;
  cl_device_id device_;
  const Recipe& recipe_;
};

}  // namespace clgemm::detail
