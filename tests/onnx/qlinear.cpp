// ONNX's QLinearMatMul and QLinearConv, as a user would write them. Standard input has the input,
// the weights, and for each output channel a scale, a zero point of the weights and a bias. The
// output goes to standard output.

#include <clgemm/clgemm.hpp>
#include <cstdint>
#include <iostream>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

using clgemm::Index;
using Bytes = clgemm::Mixed<std::int8_t, std::int32_t>;
using Numbers = std::vector<Index>;

constexpr const char* usage =
    "usage: qlinear TYPES matmul INPUT_ZERO OUTPUT_ZERO M N K\n"
    "       qlinear TYPES nchw|nhwc INPUT_ZERO OUTPUT_ZERO COUNT CHANNELS HEIGHT WIDTH FILTERS "
    "SIZE\n"
    "               STRIDE DILATION PADDING EXTRA_PADDING GROUPS\n"
    "TYPES, of the input and the weights, is u8u8, u8s8 or s8s8";

template <class T>
clgemm::Vector<T> read_vector(Index count) {
  std::vector<T> values(static_cast<std::size_t>(count));
  if (!std::cin.read(reinterpret_cast<char*>(values.data()), count * Index{sizeof(T)}))
    throw std::invalid_argument("the input is too short");
  return {cl::Buffer(clgemm::default_queue(), values.begin(), values.end(), false), count};
}

template <class X, class W>
struct Layer {
  clgemm::Vector<X> input;
  clgemm::Vector<W> weights;
  clgemm::Vector<float> scales;
  clgemm::Vector<W> zero_points;
  clgemm::Vector<std::int32_t> bias;
  std::vector<char> results;
  cl::Buffer output;

  Layer(Index inputs, Index channels, Index terms, Index outputs)
      : input(read_vector<X>(inputs)),
        weights(read_vector<W>(channels * terms)),
        scales(read_vector<float>(channels)),
        zero_points(read_vector<W>(channels)),
        bias(read_vector<std::int32_t>(channels)),
        results(static_cast<std::size_t>(outputs)),
        output(clgemm::default_queue(), results.begin(), results.end(), false) {}

  void write() {
    if (cl::copy(clgemm::default_queue(), output, results.begin(), results.end()) != CL_SUCCESS)
      throw std::runtime_error("the results could not be read");
    std::cout.write(results.data(), static_cast<std::streamsize>(results.size()));
  }
};

template <class X, class W>
void multiply(const Numbers& given) {
  const Index m = given.at(2);
  const Index n = given.at(3);
  const Index k = given.at(4);
  Layer<X, W> x(m * k, n, k, m * n);
  const auto epilogue = clgemm::Epilogue<Bytes>()
                            .zero_point_by_row(given[0])
                            .zero_point_by_col(x.zero_points)
                            .scale_by_col(x.scales)
                            .output_zero_point(given[1]);
  clgemm::Gemm<Bytes>{clgemm::default_queue()}(1, clgemm::row_major<X>(x.input.buffer(), m, k),
                                               clgemm::row_major<W>(x.weights.buffer(), k, n), 0,
                                               clgemm::row_major<X>(x.output, m, n), epilogue);
  x.write();
}

template <class X, class W>
void convolve(bool channels_last, const Numbers& given) {
  const clgemm::Sliding sliding{given.at(8), given.at(10), given.at(9),
                                false,       given.at(12), given.at(11)};
  const Index count = given[2];
  const Index channels = given[3];
  const clgemm::HeightWidth image{given[4], given[5]};
  const Index filters = given[6];
  const Index side = given[7];
  const clgemm::HeightWidth places = sliding.output_size(image, side);
  Layer<X, W> x(count * channels * image.height * image.width, filters,
                channels / sliding.groups * side * side,
                count * filters * places.height * places.width);
  const auto images = [&](auto type, const cl::Buffer& buffer, Index n, Index c,
                          clgemm::HeightWidth size) {
    return channels_last ? clgemm::nhwc<decltype(type)>(buffer, n, size.height, size.width, c)
                         : clgemm::nchw<decltype(type)>(buffer, n, c, size.height, size.width);
  };
  const auto epilogue = clgemm::Epilogue<Bytes>()
                            .zero_point_by_row(x.zero_points)
                            .zero_point_by_col(given[0])
                            .bias_by_row(x.bias)
                            .scale_by_row(x.scales)
                            .output_zero_point(given[1]);
  clgemm::Convolution<Bytes>{clgemm::default_queue()}(
      1, images(X(), x.input.buffer(), count, channels, image),
      images(W(), x.weights.buffer(), filters, channels / sliding.groups, side), sliding, 0,
      images(X(), x.output, count, filters, places), epilogue);
  x.write();
}

template <class X, class W>
void run(const std::string& task, const Numbers& given) {
  if (task == "matmul") return multiply<X, W>(given);
  convolve<X, W>(task == "nhwc", given);
}

void run(const std::vector<std::string>& words) {
  if (words.size() < 2) throw std::invalid_argument(usage);
  Numbers given;
  for (std::size_t i = 2; i < words.size(); ++i) given.push_back(std::stol(words[i]));
  if (words[0] == "u8u8") return run<std::uint8_t, std::uint8_t>(words[1], given);
  if (words[0] == "u8s8") return run<std::uint8_t, std::int8_t>(words[1], given);
  if (words[0] == "s8s8") return run<std::int8_t, std::int8_t>(words[1], given);
  throw std::invalid_argument(usage);
}

}  // namespace

int main(int count, char** arguments) {
  try {
    run({arguments + 1, arguments + count});
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
