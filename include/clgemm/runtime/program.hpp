#pragma once

#include <string>

#include "../core/outlined.hpp"
#include "recipe.hpp"
#include "status.hpp"

namespace clgemm::detail {

/// Turns a recipe into a program for one device.
using Builder = cl::Program (*)(cl_context, cl_device_id, const Recipe&);

inline std::string build_options(cl_device_id device, const Recipe& recipe) {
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

CLGEMM_DETAIL_RARE inline cl::Program build_from_source(cl_context context, cl_device_id device,
                                                        const Recipe& recipe) {
  const std::string source = recipe.source();
  const char* characters = source.c_str();
  cl_int status = CL_SUCCESS;
  cl::Program program(clCreateProgramWithSource(context, 1, &characters, nullptr, &status));
  check(status, "clCreateProgramWithSource");
  compile(program, device, recipe);
  return program;
}

}  // namespace clgemm::detail
