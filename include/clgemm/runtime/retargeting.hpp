#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <string_view>

#include "program.hpp"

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

/// A program has a binary for each device of its context, and only this one's is fetched.
inline std::string binary_of(const cl::Program& program, cl_device_id device) {
  constexpr std::size_t most_devices = 256;
  const auto devices = info<std::array<cl_device_id, most_devices>>(program(), CL_PROGRAM_DEVICES);
  const auto sizes =
      info<std::array<std::size_t, most_devices>>(program(), CL_PROGRAM_BINARY_SIZES);
  std::string binary;
  std::array<char*, most_devices> places{};
  for (std::size_t i = 0; i < most_devices; ++i) {
    if (devices[i] != device) continue;
    binary.resize(sizes[i]);
    places[i] = binary.data();
  }
  check(clGetProgramInfo(program(), CL_PROGRAM_BINARIES, sizeof places, places.data(), nullptr),
        "clGetProgramInfo");
  return binary;
}

inline cl::Program build_for_hopper(cl_context context, cl_device_id device, const Recipe& recipe) {
  const std::string ptx = retargeted(binary_of(build_from_source(context, device, recipe), device));
  if (ptx.empty()) {
    throw BuildError(
        text({"could not retarget ", recipe.description(), "\nits binary is not PTX for sm_90"}),
        CL_INVALID_BINARY);
  }
  const std::size_t size = ptx.size();
  const auto* bytes = reinterpret_cast<const unsigned char*>(ptx.data());
  cl_int status = CL_SUCCESS;
  cl::Program program(
      clCreateProgramWithBinary(context, 1, &device, &size, &bytes, nullptr, &status));
  check(status, "clCreateProgramWithBinary");
  compile(program, device, recipe);
  return program;
}

}  // namespace clgemm::detail
