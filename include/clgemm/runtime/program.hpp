#pragma once

#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "../core/outlined.hpp"
#include "capabilities.hpp"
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

CLGEMM_DETAIL_RARE inline std::string build_options(cl_device_id device, const Recipe& recipe) {
  std::string options =
      "-w";  // some drivers print their compiler's warnings to the user's terminal
  const auto abilities = info<cl_device_fp_config>(device, CL_DEVICE_SINGLE_FP_CONFIG);
  if ((abilities & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0) {
    options += " -cl-fp32-correctly-rounded-divide-sqrt";  // or the root of 25 need not be 5
  }
  if (recipe.registers() > 0) options += text({" -cl-nv-maxrregcount=", recipe.registers()});
  if (recipe.needs_later_language() && opencl_major_version(device) > 1)
    options += text({" -cl-std=CL", opencl_major_version(device), ".0"});
  if (is_rusticl(device) && driver_major_version(device) >= 26) {
    options += " -DON_RECENT_RUSTICL";  // Mesa 22 miscompiles what this selects
  }
  return options;
}

/// The "file:line" that the #line directives of a source give to one of its lines.
CLGEMM_DETAIL_RARE inline std::string origin_of_line(const std::string& source, long wanted) {
  std::string file;
  long line = 1;
  for (const char* at = source.c_str(); --wanted > 0 && std::strchr(at, '\n') != nullptr;) {
    const char* const end = std::strchr(at, '\n');
    ++line;
    if (std::strncmp(at, "#line ", 6) == 0) {
      char* number_end = nullptr;
      line = std::strtol(at + 6, &number_end, 10);
      const char* const name = number_end;  // which a directive in a user's expression may lack
      if (end - name > 2) file.assign(name + 2, end - 1);
    }
    at = end + 1;
  }
  return text({file.empty() ? "defines" : file.c_str(), ":", line});
}

/// NVIDIA's compiler ignores #line, and counts the lines of the whole source.
CLGEMM_DETAIL_RARE inline std::string with_origins(std::string log, const std::string& source) {
  constexpr std::string_view mark = "<kernel>:";
  for (auto at = log.find(mark); at != std::string::npos; at = log.find(mark, at + 1)) {
    char* end = nullptr;
    const long line = std::strtol(&log[at + mark.size()], &end, 10);
    log.replace(at, static_cast<std::size_t>(end - &log[at]), origin_of_line(source, line));
  }
  return log;
}

CLGEMM_DETAIL_RARE inline void compile(const cl::Program& program, cl_device_id device,
                                       const Recipe& recipe) {
  const std::string options = build_options(device, recipe);
  const cl_int status = clBuildProgram(program(), 1, &device, options.c_str(), nullptr, nullptr);
  if (status == CL_BUILD_PROGRAM_FAILURE || status == CL_INVALID_BINARY) {
    const auto build_log = query<std::string>("clGetProgramBuildInfo", clGetProgramBuildInfo,
                                              program(), device, cl_uint{CL_PROGRAM_BUILD_LOG});
    throw BuildError(text({"could not build ", recipe.description(), "\n",
                           with_origins(build_log, recipe.source())}),
                     status);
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

/// A program has a binary for each device of its context. Rusticl needs room for all of them.
CLGEMM_DETAIL_RARE inline std::string binary_of(const cl::Program& program, cl_device_id device) {
  const std::size_t count = info<cl_uint>(program(), CL_PROGRAM_NUM_DEVICES);
  const auto fetch = [&](cl_program_info name, void* words) {  // of a pointer's size each
    check(clGetProgramInfo(program(), name, count * sizeof(void*), words, nullptr),
          "clGetProgramInfo");
  };
  std::vector<cl_device_id> devices(count);
  std::vector<std::size_t> sizes(count);
  fetch(CL_PROGRAM_DEVICES, devices.data());
  fetch(CL_PROGRAM_BINARY_SIZES, sizes.data());

  std::vector<std::string> binaries(count);
  std::vector<char*> places(count);
  std::size_t own = 0;  // PoCL lists all the devices, but only the one binary that was built
  for (std::size_t i = 0; i < count; ++i) {
    binaries[i].resize(sizes[i]);
    places[i] = binaries[i].data();
    if (devices[i] == device && sizes[i] > 0) own = i;
  }
  fetch(CL_PROGRAM_BINARIES, places.data());
  return std::move(binaries.at(own));
}

}  // namespace clgemm::detail
