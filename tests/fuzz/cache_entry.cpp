#include <clgemm/runtime/cache_folder.hpp>

#include "fuzz.hpp"

namespace detail = clgemm::detail;

void try_input(const std::string& bytes) {
  // No fuzzer guesses a checksum, so each input is also tried with the right one.
  std::string summed = bytes;
  detail::append_word(summed, detail::checksum(bytes));
  for (const std::string& entry : {bytes, summed}) {
    const std::string_view binary = detail::binary_in(entry, "key");
    require(binary.empty() || detail::entry_of("key", binary) == entry);
  }
  require(detail::binary_in(detail::entry_of("key", bytes), "key") == bytes);
}
