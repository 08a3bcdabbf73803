#include "tokenizer.hpp"

#include <algorithm>
#include <cstddef>

#include "byte_alphabet.hpp"
#include "error.hpp"

namespace {

// GGUF's types of token.
constexpr double unknown_type = 2;
constexpr double control_type = 3;
constexpr double user_defined_type = 4;

const PreTokenizer& pre_tokenizer_of(const Metadata& metadata) {
  const std::string model = metadata.string("tokenizer.ggml.model");
  if (model != "gpt2") {
    fail("the vocabulary '{:.80}'{} is not supported; only 'gpt2' (byte-level BPE) is", model,
         model == "llama" ? " (SentencePiece)" : "");
  }
  return pre_tokenizer_named(metadata.string("tokenizer.ggml.pre", "default"));
}

}  // namespace

Tokenizer::Tokenizer(const Metadata& metadata)
    : pre_tokenizer_(pre_tokenizer_of(metadata)),
      spellings_(metadata.strings("tokenizer.ggml.tokens")),
      bpe_(spellings_, metadata.strings("tokenizer.ggml.merges")),
      kinds_(spellings_.size(), Kind::normal) {
  if (spellings_.empty()) fail("the vocabulary is empty");
  read_kinds(metadata);
  read_bos_and_ends(metadata);
}

void Tokenizer::read_kinds(const Metadata& metadata) {
  if (!metadata.has("tokenizer.ggml.token_type")) return;
  const Metadata::Numbers& types = metadata.numbers("tokenizer.ggml.token_type");
  if (types.size() != spellings_.size())
    fail("the vocabulary has {} tokens, but {} token types", spellings_.size(), types.size());

  for (std::size_t i = 0; i < types.size(); ++i) {
    if (types[i] == control_type || types[i] == unknown_type) kinds_[i] = Kind::control;
    if (types[i] == user_defined_type) kinds_[i] = Kind::user_defined;
    if (kinds_[i] != Kind::normal && !spellings_[i].empty())
      specials_.push_back(static_cast<Token>(i));
  }
  std::stable_sort(specials_.begin(), specials_.end(),
                   [&](Token a, Token b) { return spelling(a).size() > spelling(b).size(); });
}

void Tokenizer::read_bos_and_ends(const Metadata& metadata) {
  const auto token_at = [&](const char* key) {
    return static_cast<Token>(metadata.integer(key, 0, static_cast<Token>(spellings_.size()) - 1));
  };
  // Some models of the families that start with a BOS have none.
  const char* const bos_key = "tokenizer.ggml.bos_token_id";
  const bool is_bos_usual = pre_tokenizer_.adds_bos && metadata.has(bos_key);
  if (metadata.flag("tokenizer.ggml.add_bos_token", is_bos_usual)) bos_ = token_at(bos_key);

  for (const char* key : {"tokenizer.ggml.eos_token_id", "tokenizer.ggml.eot_token_id",
                          "tokenizer.ggml.eom_token_id"}) {
    if (metadata.has(key)) ends_.insert(token_at(key));
  }
  // A chat model ends a turn and a text with different tokens, and most files name only one.
  const std::set<std::string> usual_ends = {"<|endoftext|>", "<|end_of_text|>", "<|im_end|>",
                                            "<|eot_id|>", "<|eom_id|>"};
  for (const Token token : specials_) {
    if (usual_ends.count(spelling(token)) != 0) ends_.insert(token);
  }
}

Tokens Tokenizer::encode(std::string_view text) const {
  Tokens tokens;
  std::size_t plain = 0;  // the bytes before the next special token
  while (plain < text.size()) {
    if (const auto special = special_at_start_of(text.substr(plain))) {
      append_plain(text.substr(0, plain), tokens);
      tokens.push_back(*special);
      text.remove_prefix(plain + spelling(*special).size());
      plain = 0;
    } else {
      ++plain;
    }
  }
  append_plain(text, tokens);
  if (bos_ && (tokens.empty() || tokens.front() != *bos_)) tokens.insert(tokens.begin(), *bos_);
  return tokens;
}

std::string Tokenizer::decode(Token token) const {
  const Kind kind = kinds_.at(static_cast<std::size_t>(token));
  if (kind == Kind::control) return {};
  return kind == Kind::user_defined ? spelling(token) : bytes_of(spelling(token));
}

const std::string& Tokenizer::spelling(Token token) const {
  return spellings_[static_cast<std::size_t>(token)];
}

std::optional<Token> Tokenizer::special_at_start_of(std::string_view text) const {
  for (const Token token : specials_) {
    if (text.substr(0, spelling(token).size()) == spelling(token)) return token;
  }
  return std::nullopt;
}

void Tokenizer::append_plain(std::string_view text, Tokens& tokens) const {
  for (const std::string_view word : pre_tokenizer_.split(text)) {
    const auto whole = pre_tokenizer_.ignores_merges ? bpe_.find(word) : std::nullopt;
    const Tokens parts = whole ? Tokens{*whole} : bpe_.encode(word);
    tokens.insert(tokens.end(), parts.begin(), parts.end());
  }
}
