#pragma once

// The search space: which settings may be tried, which are neighbours, and where to start.

#include <cstddef>
#include <initializer_list>
#include <optional>
#include <string_view>
#include <vector>

#include "../engines/gemm/choose.hpp"
#include "../engines/vectors.hpp"
#include "cases.hpp"

namespace clgemm::detail {

/// Leads from a setting to a neighbour, by changing some fields together. Flags are all set to the
/// opposite of the first field's value.
struct NeighbourStep {
  struct Change {
    std::size_t field;
    bool is_up;
  };

  std::vector<Change> changes;
  /// By about a third, rather than by a factor of two.
  bool is_fine = false;
};

/// The fields that usually matter most, and those that help only together. A field with a "-" goes
/// the opposite way to the others. A "~" puts the fine step before the factor of two.
inline std::vector<std::vector<std::string_view>> priority_steps(const ParamsInfo& info) {
  const ParamValues x{&info};
  if (x.is<params::GemmDirect>()) {
    return {{"tile_m"},
            {"tile_n"},
            {"tile_k", "unroll_k"},
            {"tile_m", "group_m"},
            {"tile_n", "group_n"},
            {"slices"},
            {"group_m"},
            {"group_n"},
            {"unroll_k"},
            {"tile_m", "-tile_n"},
            {"group_m", "-group_n"},
            {"vector_a", "vector_b"},
            {"tile_k", "group_k"},
            {"pad_a", "pad_b"}};
  }
  if (x.is<params::GemmReshaped>()) {
    return {{"~", "block_m"},
            {"reshape_a", "transpose_a"},
            {"~", "block_n"},
            {"~", "block_m", "-block_n"},
            {"cache_m", "cache_n", "cache_k"},
            {"reshape_b"},
            {"unroll_k"},
            {"cache_k"},
            {"cache_m"},
            {"cache_n"},
            {"block_k"},
            {"transposed"},
            {"slices"},
            {"group_m", "group_n"},
            {"panels_a", "panels_b"},
            {"interleave_a", "interleave_b"}};
  }
  if (x.is<params::GemmMatrixUnits>())
    return {{"tile_m"}, {"tile_n"}, {"~", "stages"}, {"slices"}, {"tile_m", "-tile_n"}};
  if (x.is<params::GemmCooperativeMatrix>())
    return {
        {"tile_m"}, {"tile_n"}, {"tile_k"}, {"tile_m", "sub_groups_m"}, {"tile_n", "sub_groups_n"},
        {"slices"}};
  if (x.is<params::MatrixCopy>()) return {{"tile_m", "tile_n"}, {"tile_m", "-tile_n"}};
  if (x.is_gemm()) return {};
  return {{"work_per_item"}, {"vector_width"}};
}

/// In the order to try them: the priority steps and one for each field, both up and down. Then the
/// same again, with fine steps and factors of two swapped.
inline std::vector<NeighbourStep> neighbour_steps(const ParamsInfo& info) {
  auto lists = priority_steps(info);
  for (std::size_t i = 0; i < info.count; ++i) lists.push_back({info.fields[i].name});

  std::vector<NeighbourStep> steps;
  for (const bool is_second_pass : {false, true}) {
    for (const auto& names : lists) {
      for (const bool is_up : {true, false}) {
        NeighbourStep& step = steps.emplace_back();
        step.is_fine = (names[0] == "~") != is_second_pass;
        for (const std::string_view name : names) {
          const bool is_opposite = name[0] == '-';
          if (name != "~")
            step.changes.push_back(
                {info.index_of(name.substr(is_opposite ? 1 : 0)), is_up != is_opposite});
        }
      }
    }
  }
  return steps;
}

/// The settings that are worth trying for one case on one device.
class SearchSpace {
 public:
  /// `only_structs` leaves out split-K and `transposed`, which a user's struct cannot express.
  SearchSpace(const DeviceInfo& device, const TuningCase& tuning_case, bool only_structs)
      : device_(device), case_(tuning_case), only_structs_(only_structs) {}

  /// Whether the setting keeps its struct's rules, fits the device, and is worth a build.
  bool contains(const ParamValues& x) const {
    if (x.broken_rule(precision()) != nullptr) return false;
    if (!x.is_gemm()) return group_of(x) <= device_.max_group_size;
    const auto config =
        tuned_config(gemm_families_for(precision()), device_.capabilities, x, least_shape());
    return config && config->tile.fits(device_) && may_split(x) && is_worth_building(x);
  }

  /// Where the step leads. If that is outside the space, it goes up to three steps further, and
  /// then tries changing one more field as well.
  std::optional<ParamValues> neighbour(const ParamValues& from, const NeighbourStep& step) const {
    ParamValues first = from;
    const bool flag = from.values[step.changes[0].field] == 0;
    for (const NeighbourStep::Change& change : step.changes)
      apply(first, change, step.is_fine, flag);
    ParamValues x = first;
    for (int further = 0; further < 3 && !contains(x); ++further)
      apply(x, step.changes[0], step.is_fine, flag);
    if (contains(x)) return x;

    for (const bool is_up : {step.changes[0].is_up, !step.changes[0].is_up}) {
      for (std::size_t field = 0; field < from.info->own_count; ++field) {
        if (first.values[field] != from.values[field] || from.info->fields[field].is_flag) continue;
        x = first;
        apply(x, {field, is_up}, false, false);
        if (contains(x)) return x;
      }
    }
    return std::nullopt;
  }

  /// Clears the fields that have no effect, so that the same kernel is not timed twice.
  ParamValues canonical(ParamValues x) const {
    const auto value = [&](const char* name) -> int& { return x.values[x.info->index_of(name)]; };
    const auto ignore = [&](std::initializer_list<const char*> names, bool condition) {
      for (const char* name : names) value(name) = condition ? 0 : value(name);
    };
    if (x.is<params::GemmReshaped>()) {
      ignore({"panels_a", "transpose_a", "image_a"}, value("reshape_a") == 0);
      ignore({"panels_b", "transpose_b", "image_b"}, value("reshape_b") == 0);
      ignore({"transpose_b"}, value("block_k") == 1);
      ignore({"image_a", "image_b"}, !device_.capabilities.has(Capability::images));
      ignore({"dot_product"}, !precision().input.is_integer() || value("widen") != 0);
      ignore({"interleave_a"}, value("panels_a") <= 1);
      ignore({"interleave_b"}, value("panels_b") <= 1);
    } else if (x.is<params::GemmDirect>()) {
      ignore({"dot_product"}, precision().input.storage != Storage::int8);
      ignore({"loaders_a", "loaders_b", "vector_a", "vector_b"}, value("dot_product") != 0);
      ignore({"sub_group"}, !device_.can_require_sub_group(value("sub_group")));
    } else if (x.is<params::GemmCooperativeMatrix>()) {
      value("tile_k") = tile_depth(x.as<params::GemmCooperativeMatrix>(), precision().input);
    } else if (x.is<params::GemmMatrixUnits>()) {
      const auto config = config_for(gemm_families<true>(), x, least_shape(), all_capabilities);
      if (config) x = config->values;
      ignore({"warps_m", "warps_n", "warps_k"}, value("wgmma") != 0);
      ignore({"stream_k"}, x.split_k() > 1);
    } else if (x.is<params::Gemv>()) {
      ignore({"vector_width", "sub_groups"}, value("general") != 0);
      ignore({"sub_groups"},
             !case_.call.kind.row_major[0] || !can_shuffle(device_, value("group_size")));
    } else if (x.is<params::Level1>()) {
      ignore({"sub_groups"},
             case_.call.kind.routine != Tunable::dot || !can_shuffle(device_, value("group_size")));
    }
    return x;
  }

  /// Brings a starting point into the space if it can, by a smaller work-group or no split-K.
  ParamValues fitted(ParamValues x) const {
    if (contains(x)) return x;
    if (!x.is_gemm()) return with_smaller_group(x);
    x.split_k() = 1;
    if (only_structs_) x.transposed() = 0;
    return x;
  }

 private:
  const Arithmetic& precision() const { return case_.call.kind.precision; }

  GemmShape least_shape() const {
    GemmShape shape = GemmShape::of(precision());
    shape.a.cols = case_.coverage.ranges[2].least;
    return shape;
  }

  static Index group_of(const ParamValues& x) {
    if (!x.is<params::Ger>()) return x.values[x.info->index_of("group_size")];
    const auto p = x.as<params::Ger>();
    return Index{p.group_m} * p.group_n;
  }

  ParamValues with_smaller_group(ParamValues x) const {
    for (const char* name : {"group_size", "group_n", "group_m"}) {
      const std::size_t field = x.info->index_of(name);
      if (field == x.info->count) continue;
      while (x.values[field] > 1 && group_of(x) > device_.max_group_size) x.values[field] /= 2;
    }
    return x;
  }

  /// A class with no limit on m or n has products that fill any device without split-K.
  bool may_split(const ParamValues& x) const {
    const auto& [m, n, k, batch] = case_.coverage.ranges;
    if (only_structs_ && (x.split_k() > 1 || x.transposed())) return false;
    return x.split_k() == 1 ||
           (smaller(m.most, n.most) < largest_index && Index{32} * x.split_k() <= k.least);
  }

  /// More accumulators than fit in registers would only waste a long build. On a CPU, block_m
  /// should fill whole vectors.
  bool is_worth_building(const ParamValues& x) const {
    const Index bytes = precision().input.accumulator_bytes();
    if (x.is<params::GemmDirect>()) {
      const auto p = x.as<params::GemmDirect>();
      const Index accumulators = Index{p.tile_m} / p.group_m * (p.tile_n / p.group_n);
      return accumulators * bytes <= 768 && accumulators * p.unroll_k / p.group_k <= 4096;
    }
    if (!x.is<params::GemmReshaped>()) return true;
    const auto p = x.as<params::GemmReshaped>();
    const Index accumulators = Index{p.block_m} * p.block_n;
    const Index vector_bytes = device_.vector_bits / 8;
    if (!device_.is_cpu)
      return accumulators * bytes <= 768 && accumulators * p.block_k * p.unroll_k <= 4096;
    return (is_power_of_two(p.block_m) || divides(vector_bytes, p.block_m * bytes)) &&
           accumulators * bytes <= 32 * larger(vector_bytes, 16) && p.block_k * p.unroll_k <= 16;
  }

  static void apply(ParamValues& x, const NeighbourStep::Change& change, bool is_fine, bool flag) {
    const Field& field = x.info->fields[change.field];
    int& value = x.values[change.field];
    if (field.is_flag) {
      value = flag ? 1 : 0;
    } else if (value == 0) {
      value = change.is_up ? first_value(field.name) : 0;
    } else if (is_fine) {
      value = next_fine_value(value, change.is_up);
    } else {
      value = change.is_up ? 2 * value : value / 2;
    }
  }

  /// The step up from 0, which means "off" or "automatic".
  static int first_value(std::string_view name) {
    if (name.rfind("cache", 0) == 0) return 256;
    return name.rfind("pad", 0) == 0 ? 1 : 16;
  }

  /// The next of 0, 1, 2, 3, 4, 5, 6, 8, 12, 16, 24, 32, 48 and so on.
  static int next_fine_value(int value, bool is_up) {
    const auto is_in_series = [](int x) {
      return x <= 6 || is_power_of_two(x % 3 == 0 ? x / 3 : x);
    };
    do {
      value += is_up ? 1 : -1;
    } while (!is_in_series(value));
    return value;
  }

  DeviceInfo device_;
  const TuningCase& case_;
  bool only_structs_;
};

/// The starting points under `--no-presets`: the kernel that runs anywhere, and the defaults of
/// each struct that may suit the device. Each struct needs one, as no step leads to another struct.
inline std::vector<ParamValues> generic_starts(const DeviceInfo& device, const CallKind& kind) {
  if (kind.routine != Tunable::gemm) return {default_values(*info_of(kind.routine).structs.back())};
  std::vector<ParamValues> starts = {values_of<params::GemmReshaped>(params::GemmMinimal())};
  if (device.is_cpu) return starts;
  for (const ParamsInfo* info : info_of(Tunable::gemm).structs)
    starts.push_back(default_values(*info));
  return starts;
}

/// The presets for this kind of device, as starting points.
inline std::vector<ParamValues> preset_starts(const DeviceInfo& device, const CallKind& kind) {
  if (kind.routine != Tunable::gemm) return {};
  const Format& format = kind.precision.input;
  if (device.is_cpu) return {values_of(cpu_preset(preset_vector_bits(device), format))};
  std::vector<ParamValues> starts = {values_of(params::GemmMatrixUnits()),
                                     values_of(params::GemmCooperativeMatrix()),
                                     values_of(params::GemmDirect())};
  if (const auto preset = direct_preset(device, format)) starts.push_back(values_of(*preset));
  if (!uses_gpu_tiles(device)) starts.push_back(values_of(mobile_preset(device, format)));
  if (device.nvidia_capability == 0)
    starts.push_back(values_of<params::GemmReshaped>(params::GemmMobile()));
  return starts;
}

}  // namespace clgemm::detail
