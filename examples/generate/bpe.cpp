#include "bpe.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "byte_alphabet.hpp"
#include "error.hpp"

namespace {

constexpr Token absorbed = -1;  // by the symbol to its left

std::uint64_t key_of(Token left, Token right) {
  return std::uint64_t{static_cast<std::uint32_t>(left)} << 32 | static_cast<std::uint32_t>(right);
}

}  // namespace

Bpe::Bpe(const std::vector<std::string>& spellings, const std::vector<std::string>& merges) {
  for (std::size_t i = 0; i < spellings.size(); ++i)
    tokens_.emplace(spellings[i], static_cast<Token>(i));

  for (std::size_t rank = 0; rank < merges.size(); ++rank) {
    std::string merge = merges[rank];
    const std::size_t space = merge.find(' ', 1);
    if (space == std::string::npos) fail("merge {} is '{:.80}', which is not a pair", rank, merge);
    const auto left = spelled(merge.substr(0, space));
    const auto right = spelled(merge.substr(space + 1));
    const auto result = spelled(merge.erase(space, 1));
    // A vocabulary that was pruned may still list the merges of tokens that it has lost.
    if (left && right && result) merges_.emplace(key_of(*left, *right), Merge{rank, *result});
  }
}

std::optional<Token> Bpe::find(std::string_view bytes) const { return spelled(spelling_of(bytes)); }

Tokens Bpe::encode(std::string_view word) const {
  Tokens symbols;
  for (const char byte : word) {
    if (const auto token = find({&byte, 1})) symbols.push_back(*token);
  }
  return merged(std::move(symbols));
}

std::optional<Token> Bpe::spelled(const std::string& spelling) const {
  const auto found = tokens_.find(spelling);
  return found != tokens_.end() ? std::optional(found->second) : std::nullopt;
}

const Bpe::Merge* Bpe::merge_of(Token left, Token right) const {
  const auto found = merges_.find(key_of(left, right));
  return found != merges_.end() ? &found->second : nullptr;
}

/// Merges the pair of lowest rank, and of those the leftmost, until no pair has a merge. The
/// symbols are a linked list and the pairs are kept in order, so that a long word takes no
/// quadratic time.
Tokens Bpe::merged(Tokens symbols) const {
  const std::size_t end = symbols.size();
  std::vector<std::size_t> next(end);
  std::vector<std::size_t> previous(end + 1);
  for (std::size_t i = 0; i < end; ++i) {
    next[i] = i + 1;
    previous[i + 1] = i;
  }

  std::set<std::pair<std::size_t, std::size_t>> pairs;  // the rank, and the left symbol's place
  const auto merge_at = [&](std::size_t left) {
    return next[left] == end ? nullptr : merge_of(symbols[left], symbols[next[left]]);
  };
  const auto consider = [&](std::size_t left) {
    if (const Merge* merge = merge_at(left)) pairs.emplace(merge->rank, left);
  };
  for (std::size_t i = 0; i < end; ++i) consider(i);

  while (!pairs.empty()) {
    const auto [rank, left] = pairs.extract(pairs.begin()).value();
    const Merge* merge = merge_at(left);
    if (merge == nullptr || merge->rank != rank) continue;  // one of the two has changed since
    symbols[left] = merge->result;
    symbols[next[left]] = absorbed;
    next[left] = next[next[left]];
    previous[next[left]] = left;
    if (left > 0) consider(previous[left]);
    consider(left);
  }
  symbols.erase(std::remove(symbols.begin(), symbols.end(), absorbed), symbols.end());
  return symbols;
}
