#include "settings.hpp"

#include <charconv>
#include <clgemm/runtime/log.hpp>
#include <string_view>

#include "behind.hpp"
#include "messages.hpp"

namespace blas {
namespace {

using clgemm::Index;
using clgemm::detail::text;

constexpr Index default_threshold = 512;

/// Each of the `suffixes` is a factor of 1024 more than the one before.
std::optional<Index> number_in(const char* variable, Index least, std::string_view suffixes,
                               const char* advice) {
  const std::string_view value = clgemm::detail::environment(variable);
  if (value.empty()) return std::nullopt;

  Index number = -1;
  const char* end = value.data() + value.size();
  const char* rest = std::from_chars(value.data(), end, number).ptr;
  const std::size_t power = rest + 1 == end ? suffixes.find(*rest) + 1 : 0;  // npos + 1 is 0
  if (number >= 0) number = clgemm::detail::advanced(0, number, Index{1} << (10 * power));
  if (number < least || (rest != end && power == 0)) {
    stop(variable, text({"\"", value, "\" is not valid"}).c_str(), advice);
  }
  return number;
}

Settings read_settings(bool is_the_blas) {
  const auto threshold =
      number_in("CLGEMM_BLAS_THRESHOLD", 0, "", "Give a whole number, 0 or more");
  return {threshold.value_or(is_the_blas ? 0 : default_threshold),
          number_in("CLGEMM_BLAS_MEMORY", least_memory_bytes, "KMG",
                    "Give a number of bytes, 64 or more, perhaps with K, M or G after it")};
}

}  // namespace

const Settings& settings() {
  static const Settings values = read_settings(is_loaded_as_the_blas());
  return values;
}

}  // namespace blas
