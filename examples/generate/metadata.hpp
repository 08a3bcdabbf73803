#pragma once

// The keys and values of a GGUF file.

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

/// A getter fails if the value is of another kind, or if it is missing and there is no fallback.
class Metadata {
 public:
  using Numbers = std::vector<double>;
  using Strings = std::vector<std::string>;
  /// A double stands for each of GGUF's integers, floats and booleans. It holds any size exactly.
  using Value = std::variant<double, std::string, Numbers, Strings>;

  void add(const std::string& key, Value value);
  bool has(const std::string& key) const { return values_.count(key) != 0; }

  /// It must be finite.
  double number(const std::string& key, std::optional<double> fallback = {}) const;
  std::int64_t integer(const std::string& key, std::int64_t least, std::int64_t most,
                       std::optional<std::int64_t> fallback = {}) const;
  bool flag(const std::string& key, bool fallback) const;
  std::string string(const std::string& key, const char* fallback = nullptr) const;
  const Numbers& numbers(const std::string& key) const;
  const Strings& strings(const std::string& key) const;

 private:
  template <class T>
  const T& get(const std::string& key, const char* kind) const;

  std::map<std::string, Value> values_;
};
