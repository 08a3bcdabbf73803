#include "metadata.hpp"

#include <cmath>
#include <utility>

#include "error.hpp"

void Metadata::add(const std::string& key, Value value) {
  if (!values_.emplace(key, std::move(value)).second) fail("the key '{}' appears twice", key);
}

template <class T>
const T& Metadata::get(const std::string& key, const char* kind) const {
  if (!has(key)) fail("the key {} is missing", key);
  const T* value = std::get_if<T>(&values_.at(key));
  if (value == nullptr) fail("{} is not {}", key, kind);
  return *value;
}

double Metadata::number(const std::string& key, std::optional<double> fallback) const {
  if (fallback && !has(key)) return *fallback;
  const double value = get<double>(key, "a number");
  if (!std::isfinite(value)) fail("{} is {}, but must be finite", key, value);
  return value;
}

std::int64_t Metadata::integer(const std::string& key, std::int64_t least, std::int64_t most,
                               std::optional<std::int64_t> fallback) const {
  if (fallback && !has(key)) return *fallback;
  const double value = number(key);
  if (value != std::trunc(value) || value < static_cast<double>(least) ||
      value > static_cast<double>(most)) {
    fail("{} is {}, but must be a whole number from {} to {}", key, value, least, most);
  }
  return static_cast<std::int64_t>(value);
}

bool Metadata::flag(const std::string& key, bool fallback) const {
  return has(key) ? integer(key, 0, 1) == 1 : fallback;
}

std::string Metadata::string(const std::string& key, const char* fallback) const {
  return fallback != nullptr && !has(key) ? fallback : get<std::string>(key, "a string");
}

const Metadata::Numbers& Metadata::numbers(const std::string& key) const {
  return get<Numbers>(key, "an array of numbers");
}

const Metadata::Strings& Metadata::strings(const std::string& key) const {
  return get<Strings>(key, "an array of strings");
}
