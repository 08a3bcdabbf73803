#pragma once

// The search space: which settings may be tried, which are neighbours, and where to start.

#include <cstddef>
#include <initializer_list>
#include <optional>
#include <string_view>
#include <vector>

#include "../engines/gemm/choose.hpp"
#include "../engines/gemm/tuned.hpp"
#include "../params/setting.hpp"
#include "cases.hpp"

namespace clgemm::detail {

/// The index of a struct's field, or the number of fields if it has none of that name.
inline std::size_t field_index(Family family, std::string_view name) {
  const FamilyFacts& facts = facts_of(family);
  std::size_t i = 0;
  while (i < facts.count && name != facts.fields[i].name) ++i;
  return i;
}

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
inline std::vector<std::vector<std::string_view>> priority_steps(Family family) {
  if (family == Family::direct) {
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
  if (family == Family::reshaped) {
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
  if (family == Family::units)
    return {{"tile_m"}, {"tile_n"}, {"~", "stages"}, {"slices"}, {"tile_m", "-tile_n"}};
  if (family == Family::copy) return {{"tile_m", "tile_n"}, {"tile_m", "-tile_n"}};
  return {{"work_per_item"}, {"vector_width"}};
}

/// In the order to try them: the priority steps and one for each field, both up and down. Then the
/// same again, with fine steps and factors of two swapped.
inline std::vector<NeighbourStep> neighbour_steps(Family family) {
  auto lists = priority_steps(family);
  const FamilyFacts& facts = facts_of(family);
  for (std::size_t i = 0; i < facts.count; ++i) lists.push_back({facts.fields[i].name});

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
                {field_index(family, name.substr(is_opposite ? 1 : 0)), is_up != is_opposite});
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
  SearchSpace(const DeviceFacts& device, const TuningCase& tuning_case, bool only_structs)
      : device_(device), case_(tuning_case), only_structs_(only_structs) {}

  /// Whether the setting keeps its struct's rules, fits the device, and is worth a build.
  bool contains(const Setting& x) const {
    if (broken_rule(x, precision()) != nullptr) return false;
    if (x.family > Family::units) return group_of(x) <= device_.max_group_items;
    const auto choice = choice_of(x, device_, precision(), case_.coverage.ranges[2].least);
    return choice && choice->fits(device_, precision()) && may_split(*choice) &&
           is_worth_building(*choice);
  }

  /// Where the step leads. If that is outside the space, it goes up to three steps further, and
  /// then tries changing one more field as well.
  std::optional<Setting> neighbour(const Setting& from, const NeighbourStep& step) const {
    Setting first = from;
    const bool flag = from.values[step.changes[0].field] == 0;
    for (const NeighbourStep::Change& change : step.changes)
      apply(first, change, step.is_fine, flag);
    Setting x = first;
    for (int further = 0; further < 3 && !contains(x); ++further)
      apply(x, step.changes[0], step.is_fine, flag);
    if (contains(x)) return x;

    for (const bool is_up : {step.changes[0].is_up, !step.changes[0].is_up}) {
      for (std::size_t field = 0; field < facts_of(from.family).own_count; ++field) {
        if (first.values[field] != from.values[field] ||
            facts_of(from.family).fields[field].is_flag)
          continue;
        x = first;
        apply(x, {field, is_up}, false, false);
        if (contains(x)) return x;
      }
    }
    return std::nullopt;
  }

  /// Clears the fields that have no effect, so that the same kernel is not timed twice.
  Setting canonical(Setting x) const {
    const auto value = [&](const char* name) -> int& {
      return x.values[field_index(x.family, name)];
    };
    const auto ignore = [&](std::initializer_list<const char*> names, bool condition) {
      for (const char* name : names) value(name) = condition ? 0 : value(name);
    };
    if (x.family == Family::reshaped) {
      ignore({"panels_a", "transpose_a"}, value("reshape_a") == 0);
      ignore({"panels_b", "transpose_b"}, value("reshape_b") == 0);
      ignore({"transpose_b"}, value("block_k") == 1);
      ignore({"interleave_a"}, value("panels_a") <= 1);
      ignore({"interleave_b"}, value("panels_b") <= 1);
    } else if (x.family == Family::units) {
      x = setting_of({resolved(x.as<params::GemmMatrixUnits>(), precision(), true), slices_of(x)});
      ignore({"warps_m", "warps_n", "warps_k"}, value("wgmma") != 0);
    } else if (x.family == Family::gemv) {
      ignore({"vector_width"}, value("general") != 0);
    }
    return x;
  }

  /// Brings a starting point into the space if it can, by a smaller work-group or no split-K.
  Setting fitted(Setting x) const {
    if (contains(x)) return x;
    if (x.family > Family::units) return with_smaller_group(x);
    const std::size_t first = facts_of(x.family).own_count;
    x.values[first] = 1;
    if (only_structs_) x.values[first + 1] = 0;
    return x;
  }

 private:
  const Arithmetic& precision() const { return case_.call.kind.precision; }

  static Index group_of(const Setting& x) {
    if (x.family != Family::ger) return x.values[field_index(x.family, "group_size")];
    const auto p = x.as<params::Ger>();
    return Index{p.group_m} * p.group_n;
  }

  Setting with_smaller_group(Setting x) const {
    for (const char* name : {"group_size", "group_n", "group_m"}) {
      const std::size_t field = field_index(x.family, name);
      if (field == facts_of(x.family).count) continue;
      while (x.values[field] > 1 && group_of(x) > device_.max_group_items) x.values[field] /= 2;
    }
    return x;
  }

  /// A class with no limit on m or n has products that fill any device without split-K.
  bool may_split(const GemmChoice& choice) const {
    const auto& [m, n, k, batch] = case_.coverage.ranges;
    if (only_structs_ && (choice.slices > 1 || choice.transposed)) return false;
    return choice.slices == 1 ||
           (smaller(m.most, n.most) < largest_index && choice.slices * 32 <= k.least);
  }

  /// More accumulators than fit in registers would only waste a long build. On a CPU, block_m
  /// should fill whole vectors.
  bool is_worth_building(const GemmChoice& choice) const {
    const Index bytes = precision().input.sum_bytes();
    if (const auto* p = choice.direct()) {
      const Index accumulators = Index{p->tile_m} / p->group_m * (p->tile_n / p->group_n);
      return accumulators * bytes <= 768 && accumulators * p->unroll_k / p->group_k <= 4096;
    }
    const auto* p = choice.reshaped();
    if (p == nullptr) return true;
    const Index accumulators = Index{p->block_m} * p->block_n;
    const Index vector_bytes = device_.vector_bits / 8;
    if (!device_.is_cpu)
      return accumulators * bytes <= 768 && accumulators * p->block_k * p->unroll_k <= 4096;
    return (is_power_of_two(p->block_m) || divides(vector_bytes, p->block_m * bytes)) &&
           accumulators * bytes <= 32 * larger(vector_bytes, 16) && p->block_k * p->unroll_k <= 16;
  }

  static void apply(Setting& x, const NeighbourStep::Change& change, bool is_fine, bool flag) {
    const Field& field = facts_of(x.family).fields[change.field];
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

  DeviceFacts device_;
  const TuningCase& case_;
  bool only_structs_;
};

/// The starting points under `--no-presets`: the kernel that runs anywhere, and the defaults of
/// each struct that may suit the device. Each struct needs one, as no step leads to another struct.
inline std::vector<Setting> generic_starts(const DeviceFacts& device, const CallKind& kind) {
  if (kind.routine != Tunable::gemm) return {usual_setting(facts_of(kind.routine).first_family)};
  std::vector<Setting> starts = {setting_of({params::GemmMinimal()})};
  if (device.is_cpu) return starts;
  for (const Family family : {Family::reshaped, Family::direct, Family::units})
    starts.push_back(usual_setting(family));
  return starts;
}

/// The presets for this kind of device, as starting points.
inline std::vector<Setting> preset_starts(const DeviceFacts& device, const CallKind& kind) {
  if (kind.routine != Tunable::gemm) return {};
  const Format& format = kind.precision.input;
  if (device.is_cpu) return {setting_of({cpu_preset(preset_vector_bits(device), format)})};
  std::vector<Setting> starts = {usual_setting(Family::units), usual_setting(Family::direct)};
  if (const auto preset = architecture_preset(device, format))
    starts.push_back(setting_of(*preset));
  if (device.nvidia_capability == 0) starts.push_back(setting_of({params::GemmMobile()}));
  return starts;
}

}  // namespace clgemm::detail
