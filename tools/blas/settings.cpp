#include "settings.hpp"

#include <atomic>
#include <charconv>
#include <clgemm/runtime/log.hpp>
#include <memory>
#include <string_view>

#include "log.hpp"

namespace blas {
namespace {

using clgemm::Index;
using clgemm::detail::text;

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

Settings read_settings() {
  return {number_in("CLGEMM_BLAS_THRESHOLD", 0, "", "Give a whole number, 0 or more"),
          number_in("CLGEMM_BLAS_MEMORY", least_memory_bytes, "KMG",
                    "Give a number of bytes, 64 or more, perhaps with K, M or G after it")};
}

}  // namespace

const Settings& settings() {
  // No guarded static: a fork while another thread held the guard would wait for ever.
  static std::atomic<const Settings*> published{nullptr};
  const Settings* first = published;
  if (first != nullptr) return *first;
  auto mine = std::make_unique<const Settings>(read_settings());
  return published.compare_exchange_strong(first, mine.get()) ? *mine.release() : *first;
}

}  // namespace blas
