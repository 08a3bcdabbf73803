#include "weights.hpp"

#include "dequantize.hpp"

namespace cli {
namespace {

std::vector<Format> weight_formats() {
  std::vector<Format> all = {format_of<clgemm::half>(), format_of<clgemm::bfloat16>()};
  for (const gguf::BlockFormat& blocks : gguf::formats) all.push_back(format_of(blocks.quant));
  return all;
}

}  // namespace

Words weight_names() {
  Words names;
  for (const Format& format : weight_formats()) names.emplace_back(format.name());
  return names;
}

Weights weights_named(const std::string& name) {
  for (const Format& format : weight_formats()) {
    if (name == format.name()) return {format};
  }
  throw std::logic_error("the benchmark lacks " + name);
}

Arithmetic peer_precision(const std::string& peer, const Arithmetic& ours) {
  if (peer != "cuBLAS") return arithmetic_of<float>;
  return ours == arithmetic_of<clgemm::half> ? ours : arithmetic_of<clgemm::bfloat16>;
}

}  // namespace cli
