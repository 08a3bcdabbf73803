#include <algorithm>
#include <cmath>

#include "host_product.hpp"
#include "random.hpp"
#include "result_check.hpp"

namespace cli {
namespace {

using Numbers = std::vector<double>;

Numbers zeros(Index count) { return Numbers(static_cast<std::size_t>(count)); }

/// Steps between the elements of one image or filter.
struct Steps {
  Steps(const ConvolutionShape& shape, Index height, Index width)
      : channel(shape.channels_last ? 1 : height * width),
        col(shape.channels_last ? shape.channels : 1),
        row(width * col) {}

  Index channel;
  Index col;
  Index row;
};

/// One row of the output of one filter, from one image.
template <class T>
void convolve_row(const ConvolutionShape& s, const T* image, const double* filter, Index row,
                  double* output) {
  const Steps in_image(s, s.height, s.width);
  const Steps in_filter(s, s.size, s.size);
  const Index output_width = s.output_width();
  Numbers padded = zeros(s.width + 2 * s.padding);  // widened once, for all of a filter's columns
  double* const line = padded.data();
  for (Index down = 0; down < s.size; ++down) {
    const Index y = row * s.stride + down - s.padding;
    if (y < 0 || y >= s.height) continue;
    for (Index channel = 0; channel < s.channels; ++channel) {
      const T* source = image + y * in_image.row + channel * in_image.channel;
      for (Index x = 0; x < s.width; ++x) line[s.padding + x] = widened(source[x * in_image.col]);
      for (Index across = 0; across < s.size; ++across) {
        const double weight =
            filter[channel * in_filter.channel + down * in_filter.row + across * in_filter.col];
        for (Index x = 0; x < output_width; ++x) output[x] += weight * line[x * s.stride + across];
      }
    }
  }
}

/// Every pixel of the output of one filter: the sum of the filters, each with its sign.
template <class T>
Numbers convolve_with_sum(const ConvolutionShape& s, const T* images, const T* filters,
                          const Numbers& signs) {
  const Index window = s.size * s.size * s.channels;
  Numbers filter = zeros(window);
  add_stored_product(StoredMatrix::general(window, s.filters), filters, signs.data(),
                     filter.data());
  const Index height = s.output_height();
  const Index width = s.output_width();
  Numbers output = zeros(s.count * height * width);
  in_parallel(s.count * height, width * window, [&](Index first, Index end) {
    for (Index row = first; row < end; ++row) {
      convolve_row(s, images + row / height * s.height * s.width * s.channels, filter.data(),
                   row % height, output.data() + row * width);
    }
  });
  return output;
}

/// For every pixel of the output, the sum of its channels, each with its sign.
template <class Out>
Numbers sum_channels(const ConvolutionShape& s, const Out* output, const Numbers& signs) {
  const Index pixels = s.output_height() * s.output_width();
  const StoredMatrix stored = s.channels_last ? StoredMatrix::general(s.filters, pixels)
                                              : StoredMatrix::general(pixels, s.filters);
  Numbers sums = zeros(s.count * pixels);
  in_parallel(s.count, pixels * s.filters, [&](Index first, Index end) {
    for (Index image = first; image < end; ++image) {
      add_product(stored, s.channels_last, output + image * pixels * s.filters, signs.data(),
                  sums.data() + image * pixels);
    }
  });
  return sums;
}

}  // namespace

ResultCheck convolution_check(const Workload& workload, const Problem& problem) {
  const ConvolutionShape& shape = problem.convolution;
  const Numbers signs = random_signs<double>(shape.filters);
  Numbers expected;
  visit_real_element(workload.precision.input, [&](auto zero) {
    using T = decltype(zero);
    expected = convolve_with_sum(shape, workload.a.as<T>(), workload.b.as<T>(), signs);
  });
  const double tolerance = std::sqrt(static_cast<double>(shape.filters * problem.k)) *
                           relative_tolerance(workload.precision, shape.filters, problem.k);
  return [&workload, shape, signs, expected, tolerance] {
    Numbers found;
    visit_real_element(workload.precision.output, [&](auto zero) {
      found = sum_channels(shape, workload.c.as<decltype(zero)>(), signs);
    });
    return agree(found, expected, tolerance);
  };
}

}  // namespace cli
