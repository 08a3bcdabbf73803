#include "idx.hpp"

#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <memory>
#include <stdexcept>
#include <utility>

namespace {

namespace fs = std::filesystem;
using Bytes = std::vector<std::uint8_t>;

/// A header of big-endian 32-bit words (a type, then the extents), followed by one byte a value.
class IdxFile {
 public:
  explicit IdxFile(fs::path path)
      : path_(std::move(path)), file_(gzopen(path_.string().c_str(), "rb"), gzclose) {
    if (!file_) fail(std::string("cannot be opened: ") + std::strerror(errno));
  }

  Bytes read_images() {
    const std::size_t count = read_count(3, "images");
    const std::size_t height = read_word();
    const std::size_t width = read_word();
    if (height != image_side || width != image_side) {
      fail("holds images of " + std::to_string(height) + " x " + std::to_string(width) +
           " pixels, not 28 x 28");
    }
    return read_values(count * image_pixels);
  }

  Bytes read_labels(std::size_t images) {
    const std::size_t count = read_count(1, "labels");
    if (count != images) {
      fail("holds " + std::to_string(count) + " labels for " + std::to_string(images) + " images");
    }
    return read_values(count);
  }

 private:
  [[noreturn]] void fail(const std::string& cause) const {
    throw std::runtime_error(path_.string() + " " + cause);
  }

  /// Up to `count` bytes. It grows piece by piece, as a damaged header may promise any amount.
  Bytes read_up_to(std::size_t count) {
    constexpr std::size_t piece = 1 << 20;
    Bytes bytes;
    while (bytes.size() < count && gzeof(file_.get()) == 0) {
      const std::size_t start = bytes.size();
      bytes.resize(std::min(count, start + piece));
      const int read =
          gzread(file_.get(), &bytes[start], static_cast<unsigned>(bytes.size() - start));
      check_status();
      bytes.resize(start + static_cast<std::size_t>(read));
    }
    return bytes;
  }

  void check_status() const {
    int status = Z_OK;
    gzerror(file_.get(), &status);
    if (status == Z_ERRNO) fail(std::string("cannot be read: ") + std::strerror(errno));
    if (status == Z_BUF_ERROR) fail("is truncated: its compressed data ends early");
    if (status != Z_OK) fail(std::string("cannot be decompressed: ") + zError(status));
  }

  std::size_t read_word() {
    const Bytes bytes = read_up_to(4);
    if (bytes.size() < 4) fail("is truncated: it ends inside its header");
    std::size_t word = 0;
    for (const std::uint8_t byte : bytes) word = word << 8 | byte;
    return word;
  }

  std::size_t read_count(std::size_t dimensions, const std::string& content) {
    constexpr std::size_t unsigned_bytes = 0x0800;
    if (read_word() != unsigned_bytes + dimensions) fail("is not an IDX file of " + content);
    const std::size_t count = read_word();
    if (count == 0) fail("holds no " + content);
    return count;
  }

  Bytes read_values(std::size_t count) {
    Bytes values = read_up_to(count + 1);  // reading past the end has zlib verify its checksum
    if (values.size() > count) fail("holds more data than its header says");
    if (values.size() < count) {
      fail("is truncated: it holds " + std::to_string(values.size()) + " of " +
           std::to_string(count) + " bytes of data");
    }
    return values;
  }

  fs::path path_;
  std::unique_ptr<gzFile_s, int (*)(gzFile)> file_;
};

fs::path plain_or_gzipped(const fs::path& plain) {
  const std::string gzipped = plain.string() + ".gz";
  if (fs::is_regular_file(plain)) return plain;
  if (fs::is_regular_file(gzipped)) return gzipped;
  throw std::runtime_error(plain.string() + " is missing, with or without .gz");
}

}  // namespace

LabelledImages read_labelled_images(const fs::path& folder, const std::string& set) {
  Bytes pixels = IdxFile(plain_or_gzipped(folder / (set + "-images-idx3-ubyte"))).read_images();
  Bytes labels = IdxFile(plain_or_gzipped(folder / (set + "-labels-idx1-ubyte")))
                     .read_labels(pixels.size() / image_pixels);
  return {std::move(pixels), std::move(labels)};
}
