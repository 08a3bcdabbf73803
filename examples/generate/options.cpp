#include "options.hpp"

#include <CLI/CLI.hpp>

std::variant<Options, int> parse_options(int count, char** words) {
  Options options;
  CLI::App app("Continues a prompt greedily, with a Llama model from a GGUF file.", "generate");
  app.footer(
      "Without --model, tools/run-example fetches HuggingFaceTB/SmolLM2-135M-Instruct. Its\n"
      "--quant FORMAT converts that to q8_0 (the default), q5_0, q4_0, mxfp4, f16, bf16 or f32.");
  const CLI::Range length(1, 1 << 24);

  app.add_option("prompt", options.prompt, "The text to continue")->required();
  app.add_option("--model", options.model, "The GGUF file")->type_name("FILE")->required();
  app.add_option("--tokens", options.tokens, "The most tokens to generate")
      ->check(length)
      ->capture_default_str();
  app.add_option("--context", options.context,
                 "The tokens to make room for; by default those needed, up to the model's limit")
      ->check(length);
  app.add_option("--chunk", options.chunk, "The most tokens of the prompt to read at once")
      ->check(CLI::Range(1, 4096))
      ->capture_default_str();
  app.add_option("--buffer-limit", options.buffer_limit,
                 "The largest buffer to allocate, such as 512M; by default the device's limit")
      ->transform(CLI::AsSizeValue(false).description(""))
      ->check(CLI::Range(std::int64_t{1}, std::int64_t{1} << 50).description(""))
      ->type_name("BYTES");
  app.add_option("--logits", options.logits, "Write each new token's logits there, as float32")
      ->type_name("FILE");
  app.add_flag("--ignore-end", options.ignores_end, "Go on past the end of the text, for timing");
  app.add_flag("--tokenize", options.only_tokenizes, "Only print the prompt's tokens");

  try {
    app.parse(count, words);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  return options;
}
