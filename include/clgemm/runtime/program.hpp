#pragma once

#include <string>

#include "recipe.hpp"
#include "status.hpp"

namespace clgemm::detail {

/// Turns a recipe into a program for one device.
using Builder = cl::Program (*)(cl_context, cl_device_id, const Recipe&);

inline void compile(const cl::Program& program, cl_device_id device, const Recipe& recipe) {
  // Some drivers print their compiler's warnings to the user's terminal. And unless it is asked to
  // round correctly, a device may divide 6 by 3 and not get 2.
  const bool can_round = (info<cl_device_fp_config>(device, CL_DEVICE_SINGLE_FP_CONFIG) &
                          CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0;
  const char* options = can_round ? "-w -cl-fp32-correctly-rounded-divide-sqrt" : "-w";
  const cl_int status = clBuildProgram(program(), 1, &device, options, nullptr, nullptr);
  if (status == CL_BUILD_PROGRAM_FAILURE || status == CL_INVALID_BINARY) {
    const auto build_log = query<std::string>("clGetProgramBuildInfo", clGetProgramBuildInfo,
                                              program(), device, cl_uint{CL_PROGRAM_BUILD_LOG});
    throw BuildError(text({"could not build ", recipe.description(), "\n", build_log}), status);
  }
  check(status, "clBuildProgram");
}

inline cl::Program build_from_source(cl_context context, cl_device_id device,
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
