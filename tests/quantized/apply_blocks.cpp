// Reads a quantized matrix W from standard input, and writes floats to standard output.

#include <clgemm/clgemm.hpp>
#include <cli/dequantize.hpp>
#include <cstdint>
#include <iostream>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

using clgemm::Index;
using Floats = std::vector<float>;

constexpr const char* usage =
    "usage: apply_blocks host FORMAT ROWS COLS          W, as the host dequantizes it\n"
    "       apply_blocks copy FORMAT ROWS COLS          W, as Omatcopy does\n"
    "       apply_blocks gemv FORMAT ROWS COLS          W x, where x follows W\n"
    "       apply_blocks gemm FORMAT ROWS COLS TOKENS   X W', where X follows W";

clgemm::Quant format_named(const std::string& name) {
  for (const auto& format : cli::gguf::formats) {
    if (name == name_of(format.quant)) return format.quant;
  }
  throw std::invalid_argument("there is no format " + name);
}

template <class T>
std::vector<T> read_input(Index count) {
  std::vector<T> values(static_cast<std::size_t>(count));
  if (!std::cin.read(reinterpret_cast<char*>(values.data()), count * Index{sizeof(T)}))
    throw std::invalid_argument("the input is too short");
  return values;
}

Floats results_of(const std::vector<std::string>& words) {
  if (words.size() < 4) throw std::invalid_argument(usage);
  const std::string& task = words[0];
  const clgemm::Quant format = format_named(words[1]);
  const Index outputs = std::stol(words[2]);
  const Index inputs = std::stol(words[3]);
  const Index tokens = words.size() > 4 ? std::stol(words[4]) : 1;
  auto blocks = read_input<std::uint8_t>(outputs * row_bytes(format, inputs));
  if (task == "host") return cli::dequantize(format, blocks);

  const cl::CommandQueue queue = clgemm::default_queue();
  const auto upload = [&](auto values) {
    return cl::Buffer(queue, values.begin(), values.end(), false);
  };
  const auto w = clgemm::quantized(upload(blocks), format, outputs, inputs);
  Floats results(static_cast<std::size_t>(outputs * (task == "copy" ? inputs : tokens)));
  const cl::Buffer y = upload(results);
  if (task == "copy") {
    clgemm::Omatcopy<float>{queue}(1, w, clgemm::row_major<float>(y, outputs, inputs));
  } else if (task == "gemv") {
    const clgemm::Vector<float> x(upload(read_input<float>(inputs)), inputs);
    clgemm::Gemv<float>{queue}(1, w, x, 0, clgemm::Vector<float>(y, outputs));
  } else if (task == "gemm") {
    const auto x =
        clgemm::row_major<float>(upload(read_input<float>(tokens * inputs)), tokens, inputs);
    clgemm::Gemm<float>{queue}(1, x, transposed(w), 0,
                               clgemm::row_major<float>(y, tokens, outputs));
  } else {
    throw std::invalid_argument(usage);
  }
  if (cl::copy(queue, y, results.begin(), results.end()) != CL_SUCCESS)
    throw std::runtime_error("the results could not be read");
  return results;
}

}  // namespace

int main(int count, char** arguments) {
  try {
    const Floats results = results_of({arguments + 1, arguments + count});
    std::cout.write(reinterpret_cast<const char*>(results.data()),
                    static_cast<std::streamsize>(results.size() * sizeof(float)));
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
