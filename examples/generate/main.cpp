// Continues a prompt with a Llama model. The text goes to standard output, and all else to standard
// error.

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <exception>
#include <fstream>
#include <iostream>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "error.hpp"
#include "gguf.hpp"
#include "llama.hpp"
#include "memory.hpp"
#include "options.hpp"
#include "tokenizer.hpp"
#include "transformer.hpp"
#include "weights.hpp"

namespace {

/// Adds up the time that tokens take.
class Meter {
 public:
  /// Returns the token that follows.
  Token step(Transformer& transformer, const Tokens& tokens) {
    const auto start = std::chrono::steady_clock::now();
    transformer.read(tokens);
    const Token next = transformer.likeliest();
    time_ += std::chrono::steady_clock::now() - start;
    tokens_ += tokens.size();
    return next;
  }

  void report(const char* phase) const {
    if (tokens_ == 0) return;
    fmt::print(stderr, "{}: {} {} in {:.3f} s, {:.1f} tokens a second\n", phase, tokens_,
               tokens_ == 1 ? "token" : "tokens", time_.count(),
               static_cast<double>(tokens_) / time_.count());
  }

 private:
  std::size_t tokens_ = 0;
  std::chrono::duration<double> time_{};
};

/// Does nothing without a path.
class LogitsFile {
 public:
  explicit LogitsFile(const std::optional<std::string>& path) : path_(path.value_or("")) {
    if (path) stream_.open(path_, std::ios::binary);
    check();
  }

  void append(const DeviceMemory& memory, const Vector& logits) {
    if (!stream_.is_open()) return;
    const std::vector<float> values = memory.download(logits);
    stream_.write(reinterpret_cast<const char*>(values.data()), logits.size() * float_bytes)
        .flush();
    check();
  }

 private:
  void check() const {
    if (!stream_) fail("cannot write the logits to {}", path_);
  }

  std::string path_;
  std::ofstream stream_;
};

Index context_for(const Options& options, const Hyperparameters& sizes, Index prompt) {
  if (prompt == 0) fail("the prompt has no tokens");
  const Index context =
      options.context.value_or(std::min(prompt + options.tokens, sizes.trained_context));
  if (prompt > context) fail("the prompt has {} tokens, but the context only {}", prompt, context);
  return context;
}

void continue_prompt(const Options& options) {
  GgufFile file(options.model);
  const Llama model = find_llama(file);
  const Tokenizer tokenizer(file.metadata());
  const Tokens prompt = tokenizer.encode(options.prompt);
  const auto prompt_size = static_cast<Index>(prompt.size());
  const Index context = context_for(options, model.sizes, prompt_size);
  // The last token is never read, so it needs no room.
  const Index most_tokens = std::min(options.tokens, context - prompt_size + 1);
  LogitsFile logits(options.logits);

  DeviceMemory memory(clgemm::default_queue(), options.buffer_limit);
  fmt::print(stderr, "device: {}\n",
             memory.queue().getInfo<CL_QUEUE_DEVICE>().getInfo<CL_DEVICE_NAME>());
  Transformer transformer(memory, model.sizes, load_weights(file, model, memory), context,
                          std::min(options.chunk, prompt_size));
  fmt::print(stderr, "warming up\n");
  transformer.warm_up_reading(prompt);
  if (most_tokens > 1) transformer.warm_up_decoding();
  fmt::print(stderr, "ready\n");

  Meter reading;
  Meter decoding;
  std::cout << options.prompt << std::flush;
  Index count = 0;
  for (Token token = 0; count < most_tokens; ++count) {
    token = count == 0 ? reading.step(transformer, prompt) : decoding.step(transformer, {token});
    logits.append(memory, transformer.logits());
    if (tokenizer.ends_text(token) && !options.ignores_end) break;
    std::cout << tokenizer.decode(token) << std::flush;
  }
  std::cout << std::endl;

  if (count == most_tokens && count < options.tokens)
    fmt::print(stderr, "stopped, as the context of {} tokens is full\n", context);
  reading.report("prompt");
  decoding.report("decoding");
}

void print_tokens(const Options& options) {
  const GgufFile file(options.model);
  fmt::print("{}\n", fmt::join(Tokenizer(file.metadata()).encode(options.prompt), " "));
}

}  // namespace

int main(int count, char** words) try {
  const std::variant<Options, int> parsed = parse_options(count, words);
  if (const int* status = std::get_if<int>(&parsed)) return *status;
  const auto& options = std::get<Options>(parsed);
  if (options.only_tokenizes) {
    print_tokens(options);
  } else {
    continue_prompt(options);
  }
  return 0;
} catch (const cl::Error& error) {
  std::cerr << "generate: " << error.what() << " failed with status " << error.err() << "\n";
  return 1;
} catch (const std::exception& error) {
  std::cerr << "generate: " << error.what() << "\n";
  return 1;
}
