#pragma once

// Choosing and planning a product on the host, for any device.

#include <clgemm/engines/gemm/gemm.hpp>
#include <string>
#include <vector>

#include "made_up.hpp"
#include "problem.hpp"

namespace test {

namespace detail = clgemm::detail;
using clgemm::params::GemmDirect;
using clgemm::params::GemmMatrixUnits;
using clgemm::params::GemmReshaped;
using detail::GemmConfig;
using detail::GemmShape;

/// Parameters of any of GEMM's structs, as the tuning file could give them.
struct GemmValues : detail::ParamValues {
  GemmValues(const ParamValues& given) : ParamValues(given) {}
  GemmValues(const GemmDirect& p, int split = 1) : ParamValues(values_of(p, split)) {}
  GemmValues(const GemmMatrixUnits& p, int split = 1) : ParamValues(values_of(p, split)) {}
  GemmValues(const clgemm::params::GemmCooperativeMatrix& p, int split = 1)
      : ParamValues(values_of(p, split)) {}
  GemmValues(const GemmReshaped& p, int split = 1, bool transposes = false)
      : ParamValues(values_of(p, split)) {
    transposed() = transposes ? 1 : 0;
  }

  /// In the best family that takes them.
  GemmConfig config(const GemmShape& shape) const {
    return config_for(gemm_families_for(shape.arithmetic()), *this, shape, detail::all_capabilities)
        .value();
  }

  bool fits(const detail::DeviceInfo& device, const detail::Arithmetic& precision) const {
    return config(GemmShape::of(precision)).tile.fits(device);
  }

 private:
  template <class Params>
  static ParamValues values_of(const Params& p, int split) {
    ParamValues x = detail::values_of(p);
    x.split_k() = split;
    return x;
  }
};

/// The first rule that the values break, or "none".
inline std::string broken_rule(const detail::ParamValues& values,
                               const detail::Arithmetic& precision) {
  const char* rule = values.broken_rule(precision);
  return rule != nullptr ? rule : "none";
}

/// The product on operands without buffers.
template <class T>
detail::GemmProblem problem_of(const Problem& p) {
  constexpr auto x = detail::arithmetic_of<T>;
  const auto operand = [](Index rows, Index cols, const Operand& place, const auto& format) {
    const Index ld = (place.row_major ? cols : rows) + place.padding;
    return detail::Operand{{rows, cols, ld, place.offset, place.row_major}, nullptr, format};
  };
  return detail::gemm_problem<T>(1, operand(p.m, p.k, p.a, x.input),
                                 operand(p.k, p.n, p.b, x.input), 0,
                                 operand(p.m, p.n, p.c, x.output));
}

template <class T>
GemmShape shape_of(const Problem& p) {
  return GemmShape::of(problem_of<T>(p));
}

inline GemmConfig auto_config(const detail::DeviceInfo& device, const GemmShape& shape,
                              bool has_scratch = true) {
  return choose_gemm(gemm_families_for(shape.arithmetic()), device, shape, has_scratch);
}

inline detail::Passes auto_passes(const detail::DeviceInfo& device, const GemmShape& shape,
                                  Index scratch_limit,
                                  const std::optional<GemmConfig>& tuned = {}) {
  return passes_within(gemm_families_for(shape.arithmetic()), device, shape, scratch_limit, tuned);
}

/// The scratch that a problem takes within that limit, on the device under test.
template <class Posed>
Index planned_scratch(const Posed& problem, Index limit,
                      const detail::ParamValues* custom = nullptr) {
  const detail::Handle handle(queue());
  detail::Limits limits;
  limits.scratch_bytes = limit;
  detail::Execution execution(handle, custom, nullptr, limits);
  execution.run(problem);
  return execution.scratch_bytes();
}

/// Every tile on matrix units that `Auto` may take on that device.
template <class T>
std::vector<GemmMatrixUnits> units_tiles(const detail::DeviceInfo& device, bool is_wide) {
  const GemmShape shape = shape_of<T>({1024, is_wide ? 2048 : 1024, 1024});
  std::vector<GemmMatrixUnits> all;
  for (const auto* family :
       std::array<const detail::NvidiaFamily*, 2>{&detail::mma_family, &detail::wgmma_family}) {
    if (!device.capabilities.has(family->needs)) continue;
    for (const GemmMatrixUnits& tile : family->tiles(device, shape, false)) all.push_back(tile);
  }
  return all;
}

}  // namespace test
