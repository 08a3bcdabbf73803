#pragma once

// Reads one entry of the tuning file; docs/tuning.md has the format.

#include <array>
#include <cstddef>
#include <string_view>

#include "../../params/coverage.hpp"
#include "../../params/setting.hpp"
#include "words.hpp"

namespace clgemm::detail {

struct TuningEntry {
  Coverage coverage;
  Setting setting;
};

class EntryReader {
 public:
  /// Throws an `ArgumentError` that says what is wrong with the line.
  CLGEMM_DETAIL_RARE static TuningEntry read(std::string_view line) {
    EntryReader reader(line);
    reader.read_kind();
    reader.read_ranges();
    reader.read_family();
    reader.read_fields();
    const TuningEntry& entry = reader.entry_;
    if (const char* rule = broken_rule(entry.setting, entry.coverage.kind.precision)) fail({rule});
    return entry;
  }

 private:
  explicit EntryReader(std::string_view line) : words_(line) {}

  const TunableFacts& routine() const { return facts_of(entry_.coverage.kind.routine); }

  void read_kind() {
    CallKind& kind = entry_.coverage.kind;
    std::size_t i = 0;
    while (i < tunables.size() && !words_.take(tunables[i].name)) ++i;
    if (i == tunables.size()) words_.refuse({"gemm, gemv, ger, axpy, dot or omatcopy"});
    kind.routine = static_cast<Tunable>(i);

    for (i = 0; i < routine().precisions && !words_.take(all_precisions[i].name());) ++i;
    if (i == routine().precisions) words_.refuse({"a precision of ", routine().name});
    kind.precision = all_precisions[i];

    constexpr std::array<const char*, 4> layouts = {"NN", "TN", "NT", "TT"};
    const std::size_t letters = routine().letters;
    if (letters == 0) return;
    for (i = 0; i < 2 * letters && !words_.take({layouts[i], letters});) ++i;
    if (i == 2 * letters) words_.refuse({letters == 1 ? "N or T" : "NN, NT, TN or TT"});
    kind.row_major = {i % 2 == 1, i / 2 == 1};
  }

  void read_ranges() {
    std::array<bool, size_names.size()> seen{};
    while (!words_.take(":")) {
      std::size_t i = routine().first_size;
      while (i < routine().end_size && !words_.take(size_names[i])) ++i;
      if (i == routine().end_size) words_.refuse({"a size of ", routine().name, ", or ':'"});
      assign(size_names[i], seen[i]);
      Range& range = entry_.coverage.ranges[i];
      range.least = range.most = words_.number(1, largest_index);
      if (words_.take(".."))
        range.most =
            words_.has_number() ? words_.number(range.least, largest_index) : largest_index;
    }
  }

  void read_family() {
    const auto last = static_cast<std::size_t>(routine().last_family);
    auto i = static_cast<std::size_t>(routine().first_family);
    while (i <= last && !words_.take(families[i].name)) ++i;
    if (i > last)
      words_.refuse({"a struct of ", routine().name, ", such as ", families[last].name});
    entry_.setting = usual_setting(static_cast<Family>(i));
  }

  void read_fields() {
    constexpr Index largest_value = 1 << 20;  // so that no rule overflows
    const FamilyFacts& family = facts_of(entry_.setting.family);
    std::array<bool, most_fields> seen{};
    while (!words_.at_end()) {
      std::size_t i = 0;
      while (i < family.count && !words_.take(family.fields[i].name)) ++i;
      if (i == family.count) words_.refuse({"a field of ", family.name});
      assign(family.fields[i].name, seen[i]);
      entry_.setting.values[i] =
          static_cast<int>(family.fields[i].is_flag ? flag() : words_.number(0, largest_value));
    }
  }

  Index flag() {
    if (words_.take("true")) return 1;
    return words_.take("false") ? 0 : words_.number(0, 1);
  }

  void assign(const char* name, bool& seen) {
    if (seen) fail({name, " is given twice"});
    seen = true;
    words_.expect("=");
  }

  Words words_;
  TuningEntry entry_;
};

}  // namespace clgemm::detail
