#pragma once

// Byte-pair encoding of one word.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "token.hpp"

class Bpe {
 public:
  /// A merge is two spellings with a space between them. Earlier merges take precedence.
  Bpe(const std::vector<std::string>& spellings, const std::vector<std::string>& merges);

  /// The token that is just these bytes, if there is one.
  std::optional<Token> find(std::string_view bytes) const;

  /// Leaves out bytes that have no token, as Hugging Face's tokenizers do.
  Tokens encode(std::string_view word) const;

 private:
  struct Merge {
    std::size_t rank;
    Token result;
  };

  std::optional<Token> spelled(const std::string& spelling) const;
  const Merge* merge_of(Token left, Token right) const;
  Tokens merged(Tokens symbols) const;

  std::unordered_map<std::string, Token> tokens_;
  std::unordered_map<std::uint64_t, Merge> merges_;
};
