#include "gguf.hpp"

#include <algorithm>
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <numeric>
#include <string_view>
#include <system_error>

#include "error.hpp"

namespace {

// Far above any real file's, and low enough that damage causes no overflow or large allocation.
constexpr Index most_entries = Index{1} << 16;
constexpr Index longest_name = 1024;
constexpr Index longest_string = Index{1} << 26;
constexpr Index longest_array = Index{1} << 22;
constexpr Index most_weights = Index{1} << 48;
constexpr Index largest_offset = Index{1} << 56;

// clang-format off
enum class ValueType : std::uint32_t {
  uint8, int8, uint16, int16, uint32, int32, float32, boolean, string, array, uint64, int64, float64
};
// clang-format on

/// Reads the header's fields in turn. Like the device, the host is taken to be little-endian.
class HeaderReader {
 public:
  HeaderReader(std::istream& stream, Index file_bytes) : stream_(stream), size_(file_bytes) {}

  Index position() const { return position_; }

  void check_format() {
    if (size_ < 4 || bytes(4) != "GGUF") fail("this is not a GGUF file");
    const auto version = read<std::uint32_t>();
    if (version == 2U << 24 || version == 3U << 24) fail("big-endian files are not supported");
    if (version != 2 && version != 3)
      fail("GGUF version {} is not supported; only 2 and 3 are", version);
  }

  Index count(std::string_view what, Index most) {
    const auto value = read<std::uint64_t>();
    if (value > static_cast<std::uint64_t>(most))
      fail("the file is damaged: {} is {}, and the limit is {}", what, value, most);
    return static_cast<Index>(value);
  }

  std::string name() { return bytes(count("the length of a name", longest_name)); }

  Metadata::Value value(const std::string& key) {
    const auto type = read<ValueType>();
    if (type == ValueType::array) return array(key);
    if (type == ValueType::string) return string();
    return number(type, key);
  }

  Tensor tensor() {
    Tensor tensor;
    tensor.name = name();
    tensor.shape = shape(tensor.name);
    tensor.type = &tensor_type(read<std::uint32_t>(), tensor.name);
    tensor.offset = count("the offset of tensor " + tensor.name, largest_offset);
    if (tensor.cols() % tensor.type->block_size() != 0) {
      fail("the file is damaged: tensor {} has rows of {}, which are not whole blocks of {}",
           tensor.name, tensor.cols(), tensor.type->name);
    }
    return tensor;
  }

 private:
  void expect(Index length) const {
    if (length > size_ - position_)
      fail("the file is truncated or damaged: it ends within its header, at {} bytes", size_);
  }

  std::string bytes(Index length) {
    expect(length);
    std::string text(static_cast<std::size_t>(length), '\0');
    if (!stream_.read(text.data(), length)) fail("cannot read the file's header");
    position_ += length;
    return text;
  }

  template <class T>
  T read() {
    T value{};
    std::memcpy(&value, bytes(sizeof value).data(), sizeof value);
    return value;
  }

  std::string string() { return bytes(count("the length of a string", longest_string)); }

  double number(ValueType type, const std::string& key) {
    switch (type) {
      case ValueType::boolean:
      case ValueType::uint8:
        return read<std::uint8_t>();
      case ValueType::int8:
        return read<std::int8_t>();
      case ValueType::uint16:
        return read<std::uint16_t>();
      case ValueType::int16:
        return read<std::int16_t>();
      case ValueType::uint32:
        return read<std::uint32_t>();
      case ValueType::int32:
        return read<std::int32_t>();
      case ValueType::uint64:
        return static_cast<double>(read<std::uint64_t>());
      case ValueType::int64:
        return static_cast<double>(read<std::int64_t>());
      case ValueType::float32:
        return read<float>();
      case ValueType::float64:
        return read<double>();
      case ValueType::array:
        fail("{} is an array of arrays, which is not supported", key);
      default:
        fail("the file is damaged: {} has the unknown type {}", key, static_cast<Index>(type));
    }
  }

  Metadata::Value array(const std::string& key) {
    const auto type = read<ValueType>();
    const Index length = count("the length of " + key, longest_array);
    expect(length);
    if (type == ValueType::string) {
      Metadata::Strings strings(static_cast<std::size_t>(length));
      for (std::string& each : strings) each = string();
      return strings;
    }
    Metadata::Numbers numbers(static_cast<std::size_t>(length));
    for (double& each : numbers) each = number(type, key);
    return numbers;
  }

  std::vector<Index> shape(const std::string& tensor) {
    const auto dimensions = read<std::uint32_t>();
    if (dimensions < 1 || dimensions > 4)
      fail("the file is damaged: tensor {} has {} dimensions", tensor, dimensions);
    std::vector<Index> sizes(dimensions);
    Index most = most_weights;
    for (auto size = sizes.rbegin(); size != sizes.rend(); ++size) {
      *size = count("a size of tensor " + tensor, most);
      most /= std::max<Index>(*size, 1);
    }
    return sizes;
  }

  std::istream& stream_;
  Index size_;
  Index position_ = 0;
};

Index size_of(const std::filesystem::path& path) {
  std::error_code error;
  const std::uintmax_t bytes = std::filesystem::file_size(path, error);
  if (error) fail("cannot read {}: {}", path.string(), error.message());
  return static_cast<Index>(bytes);
}

Index alignment_of(const Metadata& metadata) {
  const Index alignment = metadata.integer("general.alignment", 1, Index{1} << 30, 32);
  if ((alignment & (alignment - 1)) != 0)
    fail("general.alignment is {}, but must be a power of two", alignment);
  return alignment;
}

}  // namespace

Index Tensor::rows() const {
  return std::accumulate(shape.begin(), shape.end() - 1, Index{1}, std::multiplies<>());
}

GgufFile::GgufFile(const std::filesystem::path& path) {
  const Index file_bytes = size_of(path);
  stream_.open(path, std::ios::binary);
  if (!stream_) fail("cannot read {}: {}", path.string(), std::strerror(errno));

  HeaderReader header(stream_, file_bytes);
  header.check_format();
  const Index tensor_count = header.count("the number of tensors", most_entries);
  const Index key_count = header.count("the number of keys", most_entries);
  for (Index i = 0; i < key_count; ++i) {
    const std::string key = header.name();
    metadata_.add(key, header.value(key));
  }
  if (metadata_.number("split.count", 1) > 1)
    fail("split models are not supported; join the parts with llama-gguf-split --merge");
  for (Index i = 0; i < tensor_count; ++i) {
    const Tensor tensor = header.tensor();
    if (!tensors_.emplace(tensor.name, tensor).second) fail("tensor {} appears twice", tensor.name);
  }

  const Index alignment = alignment_of(metadata_);
  data_start_ = (header.position() + alignment - 1) / alignment * alignment;
  check_extents(file_bytes);
}

void GgufFile::check_extents(Index file_bytes) const {
  std::multimap<Index, const Tensor*> by_offset;
  for (const auto& [name, tensor] : tensors_) by_offset.emplace(tensor.offset, &tensor);

  const Index alignment = alignment_of(metadata_);
  Index end = data_start_;
  for (const auto& [offset, tensor] : by_offset) {
    if (offset % alignment != 0)
      fail("the file is damaged: tensor {} is not aligned to {} bytes", tensor->name, alignment);
    if (data_start_ + offset < end)
      fail("the file is damaged: tensor {} overlaps another", tensor->name);
    end = data_start_ + offset + tensor->bytes();
    if (end > file_bytes) {
      fail("the file is truncated or damaged: it has {} bytes, but tensor {} ends at {}",
           file_bytes, tensor->name, end);
    }
  }
}

void GgufFile::read_rows(const Tensor& tensor, Index first, Index count, char* to) {
  stream_.seekg(data_start_ + tensor.offset + first * tensor.row_bytes());
  if (!stream_.read(to, count * tensor.row_bytes())) fail("cannot read tensor {}", tensor.name);
}
