#include "llama.hpp"

#include <fmt/format.h>

#include <set>
#include <string>

#include "error.hpp"

namespace {

// With these, an offset within one token's activations fits a kernel's int.
constexpr Index largest_size = Index{1} << 24;
constexpr Index most_heads = 4096;
constexpr Index largest_head = 4096;

void check_architecture(const Metadata& metadata) {
  const std::string architecture = metadata.string("general.architecture");
  if (architecture != "llama")
    fail("the architecture '{:.80}' is not supported; only 'llama' is", architecture);
  if (metadata.number("llama.expert_count", 0) > 0) fail("mixtures of experts are not supported");
}

double positive_number(const Metadata& metadata, const std::string& key,
                       std::optional<double> fallback = {}) {
  const double value = metadata.number(key, fallback);
  if (value <= 0) fail("{} is {}, but must be positive", key, value);
  return value;
}

double rope_scale_of(const Metadata& metadata) {
  const std::string type = metadata.string("llama.rope.scaling.type", "linear");
  if (type != "linear" && type != "none")
    fail("RoPE scaling of the type '{:.80}' is not supported; only 'linear' is", type);
  if (metadata.number("llama.rope.scaling.attn_factor", 1) != 1)
    fail("RoPE scaling with an attention factor is not supported");

  const std::string key = metadata.has("llama.rope.scaling.factor") ? "llama.rope.scaling.factor"
                                                                    : "llama.rope.scale_linear";
  const bool is_scaled = type == "linear" && metadata.number(key, 0) != 0;
  return is_scaled ? positive_number(metadata, key) : 1;
}

void check_heads(const Metadata& metadata, const Hyperparameters& sizes) {
  if (sizes.heads % sizes.kv_heads != 0)
    fail("{} heads cannot share {} key-value heads evenly", sizes.heads, sizes.kv_heads);
  if (sizes.head_size < 2 || sizes.head_size > largest_head || sizes.head_size % 2 != 0)
    fail("the head size is {}, but must be even and from 2 to {}", sizes.head_size, largest_head);
  if (sizes.rope_dimensions % 2 != 0)
    fail("llama.rope.dimension_count is {}, but must be even", sizes.rope_dimensions);
  const Index value_size =
      metadata.integer("llama.attention.value_length", 1, largest_head, sizes.head_size);
  if (value_size != sizes.head_size)
    fail("keys of length {} with values of {} are not supported", sizes.head_size, value_size);
}

Hyperparameters hyperparameters_of(const Metadata& metadata) {
  Hyperparameters sizes{};
  sizes.layers = metadata.integer("llama.block_count", 1, largest_size);
  sizes.vocabulary = static_cast<Index>(metadata.strings("tokenizer.ggml.tokens").size());
  sizes.trained_context = metadata.integer("llama.context_length", 1, Index{1} << 32);
  sizes.embedding = metadata.integer("llama.embedding_length", 1, largest_size);
  sizes.feed_forward = metadata.integer("llama.feed_forward_length", 1, largest_size);
  sizes.heads = metadata.integer("llama.attention.head_count", 1, most_heads);
  sizes.kv_heads = metadata.integer("llama.attention.head_count_kv", 1, sizes.heads, sizes.heads);
  sizes.head_size = metadata.integer("llama.attention.key_length", 1, largest_head,
                                     sizes.embedding / sizes.heads);
  sizes.norm_epsilon =
      static_cast<float>(positive_number(metadata, "llama.attention.layer_norm_rms_epsilon"));
  sizes.rope_dimensions =
      metadata.integer("llama.rope.dimension_count", 0, sizes.head_size, sizes.head_size);
  sizes.rope_base = positive_number(metadata, "llama.rope.freq_base", 10000);
  sizes.rope_scale = rope_scale_of(metadata);
  check_heads(metadata, sizes);
  return sizes;
}

/// Hands out a file's tensors by name and shape, and notes which were asked for.
class TensorFinder {
 public:
  explicit TensorFinder(const GgufFile& file) : tensors_(file.tensors()) {}

  bool has(const std::string& name) const { return tensors_.count(name) != 0; }

  const Tensor* required(const std::string& name, const std::vector<Index>& shape) {
    if (!has(name)) fail("tensor {} is missing", name);
    const Tensor& tensor = tensors_.at(name);
    if (tensor.cols() != shape.back() || tensor.rows() != (shape.size() == 2 ? shape[0] : 1)) {
      fail("tensor {} has the shape {}, but the model's sizes call for {}", name,
           fmt::join(tensor.shape, " x "), fmt::join(shape, " x "));
    }
    used_.insert(name);
    return &tensor;
  }

  const Tensor* optional(const std::string& name, const std::vector<Index>& shape) {
    return has(name) ? required(name, shape) : nullptr;
  }

  LinearTensors linear(const std::string& name, Index outputs, Index inputs) {
    return {required(name + ".weight", {outputs, inputs}), optional(name + ".bias", {outputs})};
  }

  /// To pass over a tensor would be to run another model than the file's.
  void check_all_used() const {
    for (const auto& [name, tensor] : tensors_) {
      if (used_.count(name) == 0) fail("tensor {} has no place in a supported Llama model", name);
    }
  }

 private:
  const std::map<std::string, Tensor>& tensors_;
  std::set<std::string> used_;
};

StackedTensors find_qkv(TensorFinder& find, const std::string& block,
                        const Hyperparameters& sizes) {
  if (find.has(block + "attn_qkv.weight"))
    return {find.linear(block + "attn_qkv", sizes.qkv_size(), sizes.embedding)};
  return {find.linear(block + "attn_q", sizes.query_size(), sizes.embedding),
          find.linear(block + "attn_k", sizes.kv_size(), sizes.embedding),
          find.linear(block + "attn_v", sizes.kv_size(), sizes.embedding)};
}

LayerTensors find_layer(TensorFinder& find, Index number, const Hyperparameters& sizes) {
  const std::string block = fmt::format("blk.{}.", number);
  return {find.required(block + "attn_norm.weight", {sizes.embedding}),
          find_qkv(find, block, sizes),
          {find.linear(block + "attn_output", sizes.embedding, sizes.query_size())},
          find.required(block + "ffn_norm.weight", {sizes.embedding}),
          {find.linear(block + "ffn_gate", sizes.feed_forward, sizes.embedding),
           find.linear(block + "ffn_up", sizes.feed_forward, sizes.embedding)},
          {find.linear(block + "ffn_down", sizes.embedding, sizes.feed_forward)}};
}

}  // namespace

Llama find_llama(const GgufFile& file) {
  check_architecture(file.metadata());
  const Hyperparameters sizes = hyperparameters_of(file.metadata());

  TensorFinder find(file);
  Llama model;
  model.sizes = sizes;
  model.embedding = {
      {find.required("token_embd.weight", {sizes.vocabulary, sizes.embedding}), nullptr}};
  for (Index i = 0; i < sizes.layers; ++i) model.layers.push_back(find_layer(find, i, sizes));
  model.output_norm = find.required("output_norm.weight", {sizes.embedding});
  if (find.has("output.weight"))
    model.output = {find.linear("output", sizes.vocabulary, sizes.embedding)};
  model.rope_factors = find.optional("rope_freqs.weight", {sizes.rope_dimensions / 2});
  find.check_all_used();
  return model;
}
