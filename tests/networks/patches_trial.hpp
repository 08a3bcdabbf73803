#pragma once

// Im2col and Col2im on small integers, whose results must be exact.

#include "../support/blas/host.hpp"
#include "../support/catch.hpp"
#include "../support/product.hpp"

namespace test::patches {

using blas::Memory;
using blas::Value;
using clgemm::HeightWidth;

struct Orders {
  bool channels_last;
  bool row_major;
};

inline constexpr std::array<Orders, 4> all_orders = {
    {{false, false}, {false, true}, {true, false}, {true, true}}};

struct Case {
  Orders orders;
  Index count, channels;
  HeightWidth size, filter;
  clgemm::Sliding sliding{};
  Index image_offset = 0, patch_offset = 0, gap = 0;
  bool conjugated = false;
  Value beta = 0;

  HeightWidth output() const { return sliding.output_size(size, filter); }
  Index rows() const { return channels * filter.height * filter.width; }
  Index cols() const { return count * output().height * output().width; }
  Index ld() const { return (orders.row_major ? cols() : rows()) + gap; }
  Index patch_extent() const { return patch_offset + ld() * (orders.row_major ? rows() : cols()); }
  Index image_elements() const { return count * channels * size.height * size.width; }

  template <class T>
  clgemm::Images<T> images(const cl::Buffer& b) const {
    return orders.channels_last
               ? clgemm::nhwc<T>(b, count, size.height, size.width, channels, image_offset)
               : clgemm::nchw<T>(b, count, channels, size.height, size.width, image_offset);
  }

  template <class T>
  clgemm::Matrix<T> patches(const cl::Buffer& b) const {
    const auto a = orders.row_major ? clgemm::row_major<T>(b, rows(), cols(), ld(), patch_offset)
                                    : clgemm::col_major<T>(b, rows(), cols(), ld(), patch_offset);
    return conjugated ? clgemm::conjugated(a) : a;
  }

  /// The place in the images that an element of the patches stands for, or -1 in the padding.
  Index source_of(Index row, Index col, HeightWidth out) const {
    const Index area = filter.height * filter.width;
    const Index channel = orders.channels_last ? row % channels : row / area;
    Index tap = orders.channels_last ? row / channels : row % area;
    if (sliding.flipped) tap = area - 1 - tap;
    const Index image = col / out.width / out.height;
    const Index y = col / out.width % out.height * sliding.stride.height - sliding.padding.height +
                    tap / filter.width * sliding.dilation.height;
    const Index x = col % out.width * sliding.stride.width - sliding.padding.width +
                    tap % filter.width * sliding.dilation.width;
    if (y < 0 || y >= size.height || x < 0 || x >= size.width) return -1;
    return image_offset + (orders.channels_last
                               ? ((image * size.height + y) * size.width + x) * channels + channel
                               : ((image * channels + channel) * size.height + y) * size.width + x);
  }

  /// Calls `visit(place in the patches, its source)`.
  template <class Visit>
  void for_each_element(Visit visit) const {
    const HeightWidth out = output();
    const Index pitch = ld();
    for (Index col = 0, end = cols(); col < end; ++col) {
      for (Index row = 0; row < rows(); ++row) {
        visit(patch_offset + (orders.row_major ? row * pitch + col : col * pitch + row),
              source_of(row, col, out));
      }
    }
  }
};

inline Case draw_case(Orders orders, Random& random) {
  const auto pair = [&](int least, int most) {
    return HeightWidth{random.between(least, most), random.between(least, most)};
  };
  Case c{orders, random.between(1, 3), random.one_of({1, 2, 3, 5}), pair(1, 11), pair(1, 4)};
  c.sliding = {pair(1, 4), pair(0, 3), pair(1, 4), random.flip()};
  c.size.height = std::max(c.size.height, c.sliding.dilation.height * (c.filter.height - 1) + 1);
  c.size.width = std::max(c.size.width, c.sliding.dilation.width * (c.filter.width - 1) + 1);
  c.image_offset = random.between(0, 3);
  c.patch_offset = random.between(0, 3);
  c.gap = random.between(0, 2);
  c.conjugated = random.flip();
  c.beta = random.flip() ? 0 : Value(random.one_of({1, -2}), random.between(0, 1));
  return c;
}

inline Value small_integer(Random& random) {
  const double real = random.between(-3, 3);
  const double imaginary = random.between(-3, 3);
  return {real, imaginary};
}

/// The first place that differs in value or, where NaN is expected, in its bits; or else -1.
inline Index first_wrong(const cl::Buffer& buffer, const Memory& right, Index extent) {
  Memory found = right;
  found.fetch(buffer);
  for (Index place = 0; place < extent; ++place) {
    if (found.get(place) == right.get(place)) found.take_bits(place, right);
  }
  return found.first_difference(right);
}

template <class T>
void check_both_ways(const Case& c, Random& random) {
  INFO(c.count << " x " << c.channels << " x " << c.size.height << " x " << c.size.width
               << (c.orders.channels_last ? ", nhwc" : ", nchw")
               << (c.orders.row_major ? ", by rows" : ", by columns"));
  const auto& type = blas::element<T>();
  const Index image_end = c.image_offset + c.image_elements();
  const Memory blank(type, image_end + 8, false);
  Memory images = blank;
  for (Index i = c.image_offset; i < image_end; ++i) images.set(i, small_integer(random));

  Memory patches(type, c.patch_extent() + 8, c.conjugated);
  const cl::Buffer written = upload(patches.bytes());
  clgemm::Im2col<T>{queue()}(c.images<T>(upload(images.bytes())), c.filter, c.sliding,
                             c.patches<T>(written));
  c.for_each_element(
      [&](Index place, Index source) { patches.set(place, source < 0 ? 0 : images.get(source)); });
  CHECK(first_wrong(written, patches, c.patch_extent()) == -1);

  // What stands for the padding must not be read.
  const cl::Buffer updated = upload((c.beta == 0.0 ? blank : images).bytes());
  const Value beta = type.rounded(c.beta);
  for (Index i = c.image_offset; i < image_end; ++i) images.set(i, beta * images.get(i));
  c.for_each_element([&](Index place, Index source) {
    patches.set(place, source < 0 ? blas::not_a_number : small_integer(random));
    if (source >= 0) images.set(source, images.get(source) + patches.get(place));
  });
  clgemm::Col2im<T>{queue()}(c.patches<T>(upload(patches.bytes())), c.filter, c.sliding,
                             blas::narrowed<clgemm::Scalar<T>>(beta), c.images<T>(updated));
  CHECK(first_wrong(updated, images, image_end) == -1);
}

}  // namespace test::patches
