#pragma once

// Writes cases and settings: for people, for the tuning file, and as C++.

#include <cmath>
#include <cstddef>
#include <string>

#include "../core/text.hpp"
#include "../runtime/tuning/entry.hpp"

namespace clgemm::detail {

/// With that many digits after the point, whatever the locale.
inline std::string decimal(double number, std::size_t digits) {
  std::string all = text({std::llround(number * std::pow(10., static_cast<double>(digits)))});
  if (all.size() <= digits) all.insert(0, digits + 1 - all.size(), '0');
  return digits == 0 ? all : all.insert(all.size() - digits, ".");
}

inline std::string words_of(const CallKind& kind) {
  const TunableFacts& routine = facts_of(kind.routine);
  std::string words =
      text({routine.name, " ", kind.precision.name(), routine.letters > 0 ? " " : ""});
  for (std::size_t i = 0; i < routine.letters; ++i) words += kind.row_major[i] ? 'T' : 'N';
  return words;
}

/// Such as "gemm float NT 150x170x130", with the sizes as the command takes them.
inline std::string name_of(const CallShape& call) {
  const TunableFacts& routine = facts_of(call.kind.routine);
  std::string words = words_of(call.kind) + " ";
  if (call.sizes[batch_size] > 1) words += text({call.sizes[batch_size], ":"});
  for (std::size_t i = routine.first_size; i < routine.end_size && i < batch_size; ++i)
    words += text({i > routine.first_size ? "x" : "", call.sizes[i]});
  return words;
}

/// An entry's words before the colon.
inline std::string words_of(const Coverage& coverage) {
  const TunableFacts& routine = facts_of(coverage.kind.routine);
  std::string words = words_of(coverage.kind);
  for (std::size_t i = routine.first_size; i < routine.end_size; ++i) {
    const auto [least, most] = coverage.ranges[i];
    if (i == batch_size && most == 1) continue;
    words += text({" ", size_names[i], "=", least});
    if (most > least) words += most == largest_index ? ".." : text({"..", most});
  }
  return words;
}

/// The struct and its fields; or where `before` is of the same struct, only the fields that differ.
inline std::string words_of(const Setting& setting, const Setting* before = nullptr) {
  const FamilyFacts& family = facts_of(setting.family);
  const bool is_whole = before == nullptr || before->family != setting.family;
  std::string words = is_whole ? family.name : "";
  for (std::size_t i = 0; i < family.count; ++i) {
    if (is_whole || setting.values[i] != before->values[i])
      words += text({words.empty() ? "" : " ", family.fields[i].name, "=", setting.values[i]});
  }
  return words;
}

inline std::string words_of(const TuningEntry& entry) {
  return words_of(entry.coverage) + ": " + words_of(entry.setting);
}

/// Such as TunedGemmFloatNT150x170x130.
inline std::string struct_name_of(const CallShape& call) {
  std::string name = "Tuned";
  bool starts_word = true;
  for (const char letter : name_of(call)) {
    const bool is_gap = letter == ' ' || letter == '-';
    if (!is_gap)
      name += letter == ':' ? "of" : starts_word ? in_capitals({&letter, 1}) : std::string{letter};
    starts_word = is_gap;
  }
  return name;
}

inline std::string struct_of(const CallShape& call, const Setting& setting) {
  const FamilyFacts& family = facts_of(setting.family);
  const std::string name = struct_name_of(call);
  std::string code = text(
      {"struct ", name, " : clgemm::params::", family.name, " {\n  constexpr ", name, "() {\n"});
  for (std::size_t i = 0; i < family.own_count; ++i) {
    const int value = setting.values[i];
    const Piece truth = value != 0 ? "true" : "false";
    code += text({"    ", family.fields[i].name, " = ",
                  family.fields[i].is_flag ? truth : Piece(value), ";\n"});
  }
  return code + "  }\n};\n";
}

}  // namespace clgemm::detail
