#pragma once

// The settings that a search may try, and where a move leads.

#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "../engines/gemm/tuned.hpp"
#include "moves.hpp"
#include "subject.hpp"

namespace clgemm::detail {

class Space {
 public:
  /// `only_structs` leaves out what a user's struct cannot say.
  Space(const DeviceFacts& device, const Subject& subject, bool only_structs)
      : device_(device), subject_(subject), only_structs_(only_structs) {}

  /// Whether the setting keeps its struct's rules, fits the device, and is worth a build.
  bool holds(const Setting& x) const {
    if (broken_rule(x, precision()) != nullptr) return false;
    if (x.family > Family::units) return group_of(x) <= device_.max_group_items;
    const auto choice = choice_of(x, device_, precision(), subject_.coverage.ranges[2].least);
    return choice && choice->fits(device_, precision()) && may_split(*choice) && is_sane(*choice);
  }

  /// Where the move leads, if anywhere. It passes over values that the space lacks, and failing
  /// that takes one more field along.
  std::optional<Setting> after(const Setting& from, const Move& move) const {
    Setting first = from;
    const bool flag = from.values[move.parts[0].field] == 0;
    for (const Move::Part& part : move.parts) step(first, part, move.is_fine, flag);
    Setting x = first;
    for (int further = 0; further < 3 && !holds(x); ++further)
      step(x, move.parts[0], move.is_fine, flag);
    if (holds(x)) return x;

    for (const bool is_up : {move.parts[0].is_up, !move.parts[0].is_up}) {
      for (std::size_t field = 0; field < facts_of(from.family).own_count; ++field) {
        if (first.values[field] != from.values[field] ||
            facts_of(from.family).fields[field].is_flag)
          continue;
        x = first;
        step(x, {field, is_up}, false, false);
        if (holds(x)) return x;
      }
    }
    return std::nullopt;
  }

  /// The same for settings that differ only in fields without effect.
  Setting essence(Setting x) const {
    const auto value = [&](const char* name) -> int& {
      return x.values[field_named(x.family, name)];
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

  /// The nearest to a starting point that this search may use.
  Setting fitted(Setting x) const {
    if (holds(x)) return x;
    if (x.family > Family::units) return with_smaller_group(x);
    const std::size_t first = facts_of(x.family).own_count;
    x.values[first] = 1;
    if (only_structs_) x.values[first + 1] = 0;
    return x;
  }

 private:
  const Arithmetic& precision() const { return subject_.call.kind.precision; }

  static Index group_of(const Setting& x) {
    if (x.family != Family::ger) return x.values[field_named(x.family, "group_size")];
    const auto p = x.as<params::Ger>();
    return Index{p.group_m} * p.group_n;
  }

  Setting with_smaller_group(Setting x) const {
    for (const char* name : {"group_size", "group_n", "group_m"}) {
      const std::size_t field = field_named(x.family, name);
      if (field == facts_of(x.family).count) continue;
      while (x.values[field] > 1 && group_of(x) > device_.max_group_items) x.values[field] /= 2;
    }
    return x;
  }

  /// A class without an upper end has products that fill any device unsplit.
  bool may_split(const GemmChoice& choice) const {
    const auto& [m, n, k, batch] = subject_.coverage.ranges;
    if (only_structs_ && (choice.slices > 1 || choice.transposed)) return false;
    return choice.slices == 1 ||
           (smaller(m.most, n.most) < largest_index && choice.slices * 32 <= k.least);
  }

  /// Sums that no device keeps in registers only waste a build, and a long one. A CPU's rows
  /// should fill its vectors.
  bool is_sane(const GemmChoice& choice) const {
    const Index bytes = precision().input.sum_bytes();
    if (const auto* p = choice.direct()) {
      const Index sums = Index{p->tile_m} / p->group_m * (p->tile_n / p->group_n);
      return sums * bytes <= 768 && sums * p->unroll_k / p->group_k <= 4096;
    }
    const auto* p = choice.reshaped();
    if (p == nullptr) return true;
    const Index sums = Index{p->block_m} * p->block_n;
    const Index vector_bytes = device_.vector_bits / 8;
    if (!device_.is_cpu) return sums * bytes <= 768 && sums * p->block_k * p->unroll_k <= 4096;
    return (is_power_of_two(p->block_m) || divides(vector_bytes, p->block_m * bytes)) &&
           sums * bytes <= 32 * larger(vector_bytes, 16) && p->block_k * p->unroll_k <= 16;
  }

  static void step(Setting& x, const Move::Part& part, bool is_fine, bool flag) {
    const Field& field = facts_of(x.family).fields[part.field];
    int& value = x.values[part.field];
    if (field.is_flag) {
      value = flag ? 1 : 0;
    } else if (value == 0) {
      value = part.is_up ? first_value(field.name) : 0;
    } else if (is_fine) {
      value = next_rung(value, part.is_up);
    } else {
      value = part.is_up ? 2 * value : value / 2;
    }
  }

  /// For a field that 0 turns off or leaves open.
  static int first_value(std::string_view name) {
    if (name.rfind("cache", 0) == 0) return 256;
    return name.rfind("pad", 0) == 0 ? 1 : 16;
  }

  /// The next of 0, 1, 2, 3, 4, 5, 6, 8, 12, 16, 24, 32, 48 and so on.
  static int next_rung(int value, bool is_up) {
    const auto is_rung = [](int x) { return x <= 6 || is_power_of_two(x % 3 == 0 ? x / 3 : x); };
    do {
      value += is_up ? 1 : -1;
    } while (!is_rung(value));
    return value;
  }

  DeviceFacts device_;
  const Subject& subject_;
  bool only_structs_;
};

}  // namespace clgemm::detail
