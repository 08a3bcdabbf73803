#pragma once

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

inline Built compile_and_retarget(cl_context context, cl_device_id device, const Recipe& recipe) {
  const std::string ptx =
      retargeted(binary_of(compile_source(context, device, recipe).program, device));
  if (ptx.empty()) {
    throw BuildError(
        text({"could not retarget ", recipe.description(), "\nits binary is not PTX for sm_90"}),
        CL_INVALID_BINARY);
  }
  return {program_from_binary(context, device, recipe, ptx), ptx};
}

/// Raise the number whenever `retargeted` changes, or the disk cache will serve its old output.
inline constexpr Builder build_for_hopper = {"sm_90a 1", compile_and_retarget};

}  // namespace clgemm::detail
