#include "weights.hpp"

#include <algorithm>
#include <cstddef>

#include "error.hpp"

namespace {

/// Some rows of one tensor.
struct Rows {
  LinearTensors of;
  Index first;
  Index count;

  Index bytes() const { return count * of.weight->row_bytes(); }
};

/// What goes into one slice.
struct Group {
  std::vector<Rows> parts;
  Index rows = 0;

  const Tensor& first_tensor() const { return *parts.front().of.weight; }
};

/// As few groups as the formats and the size of a buffer allow, since each costs a launch.
std::vector<Group> grouped(const StackedTensors& stack, Index largest_buffer) {
  std::vector<Group> groups;
  for (const LinearTensors& linear : stack) {
    const Tensor& weight = *linear.weight;
    const Index most_rows = std::max<Index>(largest_buffer / weight.row_bytes(), 1);
    for (Index first = 0; first < weight.rows(); first += most_rows) {
      const Index count = std::min(most_rows, weight.rows() - first);
      if (groups.empty() || groups.back().first_tensor().type != weight.type ||
          groups.back().rows + count > most_rows) {
        groups.emplace_back();
      }
      groups.back().parts.push_back({linear, first, count});
      groups.back().rows += count;
    }
  }
  return groups;
}

WeightMatrix view_of(const cl::Buffer& buffer, const TensorType& type, Index rows, Index cols) {
  if (type.quant) return clgemm::quantized(buffer, *type.quant, rows, cols);
  if (type.name == "f16") return clgemm::row_major<clgemm::half>(buffer, rows, cols);
  if (type.name == "bf16") return clgemm::row_major<clgemm::bfloat16>(buffer, rows, cols);
  return clgemm::row_major<float>(buffer, rows, cols);
}

class Loader {
 public:
  Loader(GgufFile& file, DeviceMemory& memory) : file_(file), memory_(memory) {}

  Linear linear(const StackedTensors& stack) {
    Linear slices;
    Index first_row = 0;
    for (const Group& group : grouped(stack, memory_.largest_buffer())) {
      slices.push_back({first_row, group.rows, matrix(group), bias(group)});
      first_row += group.rows;
    }
    return slices;
  }

  Vector vector(const Tensor& tensor) { return memory_.upload(tensor.name, floats(tensor)); }

  /// A tensor of one row. Those are nearly always floats already, and the device converts the rest.
  std::vector<float> floats(const Tensor& tensor) {
    if (tensor.type->name == "f32") {
      std::vector<float> values(static_cast<std::size_t>(tensor.cols()));
      file_.read_rows(tensor, 0, 1, reinterpret_cast<char*>(values.data()));
      return values;
    }
    const Matrix converted = memory_.zeros(tensor.name, 1, tensor.cols());
    const clgemm::Omatcopy<float> omatcopy{memory_.queue()};
    const Rows only_row{{&tensor, nullptr}, 0, 1};
    std::visit([&](const auto& stored) { omatcopy(1, stored, converted); },
               matrix({{only_row}, 1}));
    return memory_.download(converted.row(0));
  }

 private:
  WeightMatrix matrix(const Group& group) {
    const Tensor& first = group.first_tensor();
    const cl::Buffer buffer = memory_.allocate(first.name, group.rows * first.row_bytes());
    std::size_t offset = 0;
    for (const Rows& part : group.parts) {
      staging_.resize(static_cast<std::size_t>(part.bytes()));
      file_.read_rows(*part.of.weight, part.first, part.count, staging_.data());
      memory_.queue().enqueueWriteBuffer(buffer, CL_TRUE, offset, staging_.size(), staging_.data());
      offset += staging_.size();
    }
    return view_of(buffer, *first.type, group.rows, first.cols());
  }

  /// If only some of the parts have a bias, the others get zeros.
  std::optional<Vector> bias(const Group& group) {
    std::vector<float> values;
    Index row = 0;
    for (const Rows& part : group.parts) {
      if (part.of.bias != nullptr) {
        values.resize(static_cast<std::size_t>(group.rows));
        std::copy_n(floats(*part.of.bias).begin() + part.first, part.count, values.begin() + row);
      }
      row += part.count;
    }
    return values.empty() ? std::nullopt : std::optional(memory_.upload("a bias", values));
  }

  GgufFile& file_;
  DeviceMemory& memory_;
  std::vector<char> staging_;
};

std::vector<float> rope_factors_of(const Llama& model, Loader& load) {
  std::vector<float> factors(static_cast<std::size_t>(model.sizes.rope_dimensions / 2), 1);
  if (model.rope_factors == nullptr || factors.empty()) return factors;
  factors = load.floats(*model.rope_factors);
  if (!std::all_of(factors.begin(), factors.end(), [](float factor) { return factor > 0; }))
    fail("tensor {} has a factor that is not positive", model.rope_factors->name);
  return factors;
}

}  // namespace

Weights load_weights(GgufFile& file, const Llama& model, DeviceMemory& memory) {
  Index bytes = 0;
  for (const auto& [name, tensor] : file.tensors()) bytes += tensor.bytes();
  memory.check_room("the weights", bytes);

  Loader load(file, memory);
  const Linear embedding = load.linear(model.embedding);
  std::vector<Layer> layers;
  layers.reserve(model.layers.size());
  for (const LayerTensors& layer : model.layers) {
    layers.push_back({load.vector(*layer.attention_norm), load.linear(layer.qkv),
                      load.linear(layer.attention_output), load.vector(*layer.feed_forward_norm),
                      load.linear(layer.gate_and_up), load.linear(layer.down)});
  }
  return {embedding, layers, load.vector(*model.output_norm),
          model.output.empty() ? embedding : load.linear(model.output),
          rope_factors_of(model, load)};
}
