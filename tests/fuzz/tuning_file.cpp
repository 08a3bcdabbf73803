#include <clgemm/engines/gemm/gemm.hpp>
#include <clgemm/tuning/store.hpp>

#include "fuzz.hpp"

using namespace clgemm::detail;

namespace {

/// An entry must read back as it is written, and a device must be able to judge it.
void try_entry(const TuningEntry& entry) {
  require(words_of(EntryReader::read(words_of(entry))) == words_of(entry));
  if (!entry.values.is_gemm()) return;
  const Arithmetic& precision = entry.coverage.kind.precision;
  const auto config = config_for(gemm_families_for(precision), entry.values,
                                 GemmShape::of(precision), all_capabilities);
  require(config && config->tile.local_bytes >= 0);
}

/// Throws if the whole file is refused.
int count_entries(const std::string& bytes) {
  int count = 0;
  for (TuningLines lines(bytes, "Abacus"); lines.advance();) {
    if (lines.kind() != TuningLines::Kind::own_entry) continue;
    std::optional<TuningEntry> entry;
    try {
      entry = EntryReader::read(lines.line());
    } catch (const clgemm::ArgumentError&) {
      continue;
    }
    try_entry(*entry);
    if (entry->coverage.kind.routine != Tunable::dot) ++count;
  }
  return count;
}

}  // namespace

void try_input(const std::string& bytes) {
  const std::string line = "dot float: Level1";
  int count = 0;
  std::string saved;
  try {
    count = count_entries(bytes);
    saved = merged(bytes, "Abacus", EntryReader::read(line).coverage, line);
  } catch (const clgemm::ArgumentError&) {
    return;
  }
  require(count_entries(saved) == count);
}
