#pragma once

// Splits text into the words within which BPE merges.

#include <string>
#include <string_view>
#include <vector>

/// What GGUF leaves to the name in tokenizer.ggml.pre.
struct PreTokenizer {
  std::vector<std::string_view> names;
  std::vector<std::string> patterns;  // each splits the pieces that the one before has left
  bool ignores_merges = false;        // for a word that is a token already
  bool adds_bos = false;              // unless the file says otherwise

  /// The words cover the whole text, even if it is not valid UTF-8.
  std::vector<std::string_view> split(std::string_view text) const;
};

/// Fails if the name is unknown.
const PreTokenizer& pre_tokenizer_named(std::string_view name);
