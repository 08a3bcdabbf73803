#pragma once

#include <vector>

#include "../../params/gemm_presets.hpp"
#include "choice.hpp"
#include "choose_cpu.hpp"
#include "choose_gpu.hpp"
#include "problem.hpp"

namespace clgemm::detail {

inline GemmChoice choose_mobile(const DeviceFacts& device, const GemmProblem& problem,
                                bool with_scratch) {
  params::GemmReshaped p = params::GemmMobile();
  p.reshape_a = with_scratch && problem.n() > 16;
  p.reshape_b = with_scratch && problem.m() > 16;
  p.fused = device.has_fma || problem.format().is_double();
  return {p};
}

inline bool uses_gpu_tiles(const DeviceFacts& device) {
  return !device.is_cpu && device.has_local_memory;
}

/// What `params::Auto` means. It depends on nothing but its arguments, so results repeat.
inline GemmChoice choose_gemm(const DeviceFacts& device, const GemmProblem& problem,
                              bool with_scratch) {
  const GemmChoice choice = uses_gpu_tiles(device)
                                ? choose_gpu_tile(device, problem, with_scratch).choice
                            : device.is_cpu ? CpuChooser(device, problem).choose(with_scratch)
                                            : choose_mobile(device, problem, with_scratch);
  return choice.fits(device, problem.format()) ? choice : GemmChoice{params::GemmMinimal()};
}

/// A few rows or columns past the last whole tile can cost a GPU another wave of work-groups. Where
/// that is so, they become skinny products of their own.
inline std::vector<GemmProblem> peel_fringes(const DeviceFacts& device, const GemmProblem& whole) {
  constexpr Index tile = 128;
  const auto body_of = [](Index extent) {
    return extent > 4 * tile && extent % tile <= tile / 4 ? extent - extent % tile : extent;
  };
  const Index m = body_of(whole.m());
  const Index n = body_of(whole.n());
  if (!uses_gpu_tiles(device) || whole.k() < tile || m * n == whole.m() * whole.n()) return {whole};

  std::vector<GemmProblem> parts = {whole.block(0, 0, m, n)};
  if (m < whole.m()) parts.push_back(whole.block(m, 0, whole.m() - m, n));
  if (n < whole.n()) parts.push_back(whole.block(0, n, whole.m(), whole.n() - n));
  const auto cycles = [&](const GemmProblem& part) {
    return (std::max)(GpuModel::one_launch, choose_gpu_tile(device, part, true).cycles);
  };
  float gain = cycles(whole);
  for (const GemmProblem& part : parts) gain -= cycles(part);
  return gain > 0 ? parts : std::vector<GemmProblem>{whole};
}

}  // namespace clgemm::detail
