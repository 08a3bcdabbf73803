#pragma once

// Reads the IDX files in which MNIST and Fashion-MNIST come, gzipped or plain.

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

inline constexpr std::size_t image_side = 28;
inline constexpr std::size_t image_pixels = image_side * image_side;

struct LabelledImages {
  std::vector<std::uint8_t> pixels;  // image after image
  std::vector<std::uint8_t> labels;

  std::size_t size() const { return labels.size(); }
  const std::uint8_t* image(std::size_t index) const { return &pixels[index * image_pixels]; }
};

/// Reads the set "train" or "t10k". Errors name the file and the cause.
LabelledImages read_labelled_images(const std::filesystem::path& folder, const std::string& set);
