#pragma once

#include <array>
#include <cstddef>
#include <cstdlib>
#include <string>
#include <utility>

#include "../core/outlined.hpp"
#include "recipe.hpp"
#include "status.hpp"

namespace clgemm::detail {

struct Built {
  cl::Program program;
  std::string binary{};  // if the program was made from one
};

/// Turns a recipe into a program for one device.
struct Builder {
  const char* name;  // a part of the disk cache's key
  Built (*build)(cl_context, cl_device_id, const Recipe&);
};

/// Whether the driver puts off part of its compiling until a kernel runs; see stand_ins.hpp.
CLGEMM_DETAIL_RARE inline bool compiles_at_launch(cl_device_id device) {
  return info<std::string>(info<cl_platform_id>(device, CL_DEVICE_PLATFORM), CL_PLATFORM_NAME) ==
         "Portable Computing Language";
}

inline bool is_pocl_cache_off() {
  const char* setting = std::getenv("POCL_KERNEL_CACHE");
  return setting != nullptr && *setting != '1';
}

CLGEMM_DETAIL_RARE inline std::string build_options(cl_device_id device, const Recipe& recipe) {
  std::string options =
      "-w";  // some drivers print their compiler's warnings to the user's terminal
  const auto abilities = info<cl_device_fp_config>(device, CL_DEVICE_SINGLE_FP_CONFIG);
  if ((abilities & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0) {
    options += " -cl-fp32-correctly-rounded-divide-sqrt";  // or the root of 25 need not be 5
  }
  if (recipe.registers() > 0) options += text({" -cl-nv-maxrregcount=", recipe.registers()});
  return options;
}

CLGEMM_DETAIL_RARE inline void compile(const cl::Program& program, cl_device_id device,
                                       const Recipe& recipe) {
  const std::string options = build_options(device, recipe);
  const cl_int status = clBuildProgram(program(), 1, &device, options.c_str(), nullptr, nullptr);
  if (status == CL_BUILD_PROGRAM_FAILURE || status == CL_INVALID_BINARY) {
    const auto build_log = query<std::string>("clGetProgramBuildInfo", clGetProgramBuildInfo,
                                              program(), device, cl_uint{CL_PROGRAM_BUILD_LOG});
    throw BuildError(text({"could not build ", recipe.description(), "\n", build_log}), status);
  }
  check(status, "clBuildProgram");
}

CLGEMM_DETAIL_RARE inline Built compile_source(cl_context context, cl_device_id device,
                                               const Recipe& recipe) {
  const std::string source = recipe.source();
  const char* characters = source.c_str();
  cl_int status = CL_SUCCESS;
  cl::Program program(clCreateProgramWithSource(context, 1, &characters, nullptr, &status));
  check(status, "clCreateProgramWithSource");
  compile(program, device, recipe);
  return {std::move(program)};
}

inline constexpr Builder build_from_source = {"source", compile_source};

CLGEMM_DETAIL_RARE inline cl::Program program_from_binary(cl_context context, cl_device_id device,
                                                          const Recipe& recipe,
                                                          const std::string& binary) {
  const std::size_t size = binary.size();
  const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
  cl_int status = CL_SUCCESS;
  cl::Program program(
      clCreateProgramWithBinary(context, 1, &device, &size, &bytes, nullptr, &status));
  check(status, "clCreateProgramWithBinary");
  compile(program, device, recipe);
  return program;
}

/// A program has a binary for each device of its context, and only this one's is fetched.
CLGEMM_DETAIL_RARE inline std::string binary_of(const cl::Program& program, cl_device_id device) {
  constexpr std::size_t most_devices = 256;
  const auto devices = info<std::array<cl_device_id, most_devices>>(program(), CL_PROGRAM_DEVICES);
  const auto sizes =
      info<std::array<std::size_t, most_devices>>(program(), CL_PROGRAM_BINARY_SIZES);
  std::size_t own = 0;  // PoCL lists all the devices, but only the one binary that was built
  for (std::size_t i = 0; i < most_devices; ++i) {
    if (devices[i] == device && sizes[i] > 0) own = i;
  }
  std::string binary(sizes[own], '\0');
  std::array<char*, most_devices> places{};
  places[own] = binary.data();
  check(clGetProgramInfo(program(), CL_PROGRAM_BINARIES, sizeof places, places.data(), nullptr),
        "clGetProgramInfo");
  return binary;
}

}  // namespace clgemm::detail
