#pragma once

// Turns text into tokens and back, by a GGUF file's byte-level BPE vocabulary.

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "bpe.hpp"
#include "metadata.hpp"
#include "pre_tokenizer.hpp"
#include "token.hpp"

class Tokenizer {
 public:
  /// The metadata must outlive it. Fails for any other kind of vocabulary.
  explicit Tokenizer(const Metadata& metadata);

  /// The text may spell out special tokens. The result starts with one BOS if the model wants it.
  Tokens encode(std::string_view text) const;

  /// The token's bytes, which may be a part of a character. A control token has none.
  std::string decode(Token token) const;

  bool ends_text(Token token) const { return ends_.count(token) != 0; }

 private:
  enum class Kind { normal, control, user_defined };

  const std::string& spelling(Token token) const;
  void read_kinds(const Metadata& metadata);
  void read_bos_and_ends(const Metadata& metadata);
  std::optional<Token> special_at_start_of(std::string_view text) const;
  void append_plain(std::string_view text, Tokens& tokens) const;

  const PreTokenizer& pre_tokenizer_;
  const std::vector<std::string>& spellings_;
  Bpe bpe_;
  std::vector<Kind> kinds_;
  Tokens specials_;  // the longest first
  std::optional<Token> bos_;
  std::set<Token> ends_;
};
