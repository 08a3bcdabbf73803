#include "pre_tokenizer.hpp"

#include <fmt/format.h>
#include <unicode/regex.h>
#include <unicode/utext.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "error.hpp"

namespace {

using Pieces = std::vector<std::string_view>;

/// The patterns are part of each family's vocabulary, which was trained on the words they give.
std::vector<PreTokenizer> known_pre_tokenizers() {
  const std::string digit = R"(\p{N})";
  const std::string three_digits = "[0-9]{3}";
  const std::string contraction = "'(?:s|t|re|ve|m|ll|d)";
  const std::string spaces = R"(\s+(?!\S)|\s+)";
  const std::string gpt2 = contraction + R"(| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|)" + spaces;

  const std::string lead = R"([^\r\n\p{L}\p{N}]?)";
  const std::string word = "(?i:" + contraction + ")|" + lead + R"(\p{L}+)";
  const std::string symbols = R"( ?[^\s\p{L}\p{N}]+)";
  const std::string lines = R"(\s*[\r\n]+|)" + spaces;
  const std::string llama3 = word + R"(|\p{N}{1,3}|)" + symbols + R"([\r\n]*|)" + lines;
  const std::string qwen2 = word + R"(|\p{N}|)" + symbols + R"([\r\n]*|)" + lines;

  const std::string upper = R"([\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}])";
  const std::string lower = R"([\p{Ll}\p{Lm}\p{Lo}\p{M}])";
  const std::string cased_word = fmt::format("{0}{1}*{2}+|{0}{1}+{2}*", lead, upper, lower);
  const std::string tekken = cased_word + R"(|\p{N}|)" + symbols + R"([\r\n/]*|)" + lines;

  const std::string cjk = R"([\x{800}-\x{9FA5}\x{AC00}-\x{D7FF}]+)";
  return {
      {{"default"}, {R"([\p{P}\$+<=>\^~|]+)", gpt2, R"(\p{N}+)", three_digits}},
      {{"gpt-2", "mpt", "olmo"}, {gpt2}},
      {{"smollm", "starcoder", "refact", "command-r"}, {digit, gpt2}},
      {{"llama-bpe", "llama3", "llama-v3", "falcon3"}, {llama3}, true, true},
      {{"smaug-bpe", "dbrx"}, {llama3}},
      {{"qwen2"}, {qwen2}},
      {{"tekken"}, {tekken}, true, true},
      {{"falcon"}, {R"([\p{P}\$+<=>\^~|`]+)", gpt2, three_digits}},
      {{"deepseek-coder"}, {R"([\r\n])", R"(\s?\p{L}+)", R"(\s?\p{P}+)", cjk, digit}},
  };
}

void check(UErrorCode status) {
  if (U_FAILURE(status) != 0) fail("cannot split the prompt: {}", u_errorName(status));
}

/// Appends the matches, and what lies between them.
void split_at_matches(icu::RegexMatcher& matcher, std::string_view text, Pieces& pieces) {
  std::size_t done = 0;
  const auto cut_at = [&](std::int64_t offset) {
    const auto end = static_cast<std::size_t>(offset);
    if (end > done) pieces.push_back(text.substr(done, end - done));
    done = end;
  };

  UErrorCode status = U_ZERO_ERROR;
  const auto size = static_cast<std::int64_t>(text.size());
  const icu::LocalUTextPointer utf8(utext_openUTF8(nullptr, text.data(), size, &status));
  check(status);
  matcher.reset(utf8.getAlias());
  while (matcher.find(status) != 0) {
    cut_at(matcher.start64(status));
    cut_at(matcher.end64(status));
  }
  check(status);
  cut_at(size);
}

}  // namespace

Pieces PreTokenizer::split(std::string_view text) const {
  Pieces pieces = {text};
  for (const std::string& pattern : patterns) {
    UErrorCode status = U_ZERO_ERROR;
    icu::RegexMatcher matcher(icu::UnicodeString::fromUTF8(pattern), 0, status);
    matcher.setStackLimit(0, status);  // or a very long word would be an error
    check(status);
    Pieces finer;
    for (const std::string_view piece : pieces) split_at_matches(matcher, piece, finer);
    pieces.swap(finer);
  }
  return pieces;
}

const PreTokenizer& pre_tokenizer_named(std::string_view name) {
  static const std::vector<PreTokenizer> known = known_pre_tokenizers();
  std::vector<std::string_view> all_names;
  for (const PreTokenizer& each : known) {
    if (std::find(each.names.begin(), each.names.end(), name) != each.names.end()) return each;
    all_names.insert(all_names.end(), each.names.begin(), each.names.end());
  }
  fail("the pre-tokenizer '{:.80}' is not supported; the supported ones are {}", name,
       fmt::join(all_names, ", "));
}
