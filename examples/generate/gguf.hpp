#pragma once

// Reads GGUF files of versions 2 and 3, without trusting any number in them.

#include <filesystem>
#include <fstream>
#include <map>
#include <string>
#include <vector>

#include "metadata.hpp"
#include "tensor_type.hpp"

/// Where a tensor lies in its file.
struct Tensor {
  std::string name;
  const TensorType* type = nullptr;
  std::vector<Index> shape;  // as in NumPy, so the length of a row comes last
  Index offset = 0;          // in bytes, from the start of the tensors' data

  Index cols() const { return shape.back(); }
  Index rows() const;
  Index row_bytes() const { return type->row_bytes(cols()); }
  Index bytes() const { return rows() * row_bytes(); }
};

class GgufFile {
 public:
  /// Reads the header, and checks that every tensor lies within the file.
  explicit GgufFile(const std::filesystem::path& path);

  const Metadata& metadata() const { return metadata_; }
  const std::map<std::string, Tensor>& tensors() const { return tensors_; }

  void read_rows(const Tensor& tensor, Index first, Index count, char* to);

 private:
  void check_extents(Index file_bytes) const;

  std::ifstream stream_;
  Metadata metadata_;
  std::map<std::string, Tensor> tensors_;
  Index data_start_ = 0;
};
