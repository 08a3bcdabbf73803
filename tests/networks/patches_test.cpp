// Im2col and Col2im.

#include "../support/binding.hpp"
#include "../support/concurrency.hpp"
#include "../support/huge.hpp"
#include "../support/networks.hpp"

using namespace test;
using clgemm::Col2im;
using clgemm::Im2col;

using clgemm::Sliding;
using Floats = std::vector<float>;

namespace {

template <class T>
void check_patches(bool channels_last, bool by_rows, int rounds) {
  Random random(1);
  // Several tiles in each direction.
  std::vector<ConvolutionShape> shapes = {{channels_last, 3, 21, {9, 11}, 1, 4, {1, 2}},
                                          {channels_last, 2, 261, {5, 3}, 1, {1, 2}}};
  for (int round = 0; round < rounds; ++round)
    shapes.push_back(any_convolution(channels_last, random));
  for (const Routine& routine : rows::im2col_and_col2im<T>()) {
    for (const ConvolutionShape& shape : shapes)
      check(routine, any_patches(shape, by_rows, random));
  }
}

}  // namespace

TIERED_TEST_CASE("im2col and col2im are exact in every order", "[networks]") {
  const bool channels_last = GENERATE(false, true);
  check_patches<float>(channels_last, channels_last != tier.is_long, 40);
}

TEST_CASE("im2col and col2im are exact in other precisions", "[networks][long]") {
  check_patches<clgemm::half>(false, false, 6);
  check_patches<clgemm::bfloat16>(false, false, 6);
  check_patches<ComplexFloat>(true, false, 10);
  if (facts().has_double) check_patches<ComplexDouble>(true, true, 10);
}

TEST_CASE("im2col and col2im are exact as if on a GPU", "[networks][devices][long]") {
  MockDriver mock;
  mock.disguise_as(made_up_devices().at("16 KB local"));
  check_patches<float>(true, true, 10);
  CHECK(mock.launches == 2 * 12);
  CHECK(mock.scratch_bytes == 0);
}

TEST_CASE("the patches of a small image are as documented", "[networks]") {
  const auto image = clgemm::nchw<float>(upload(Floats{1, 2, 3, 4, 5, 6}), 1, 1, 2, 3);
  const auto patches = filled(4, 2, 0.F);
  Sliding sliding;
  Im2col<float>{queue()}(image, 2, sliding, patches);
  CHECK(download<float>(patches.buffer()) == Floats{1, 2, 4, 5, 2, 3, 5, 6});
  sliding.flipped = true;
  Im2col<float>{queue()}(image, 2, sliding, patches);
  CHECK(download<float>(patches.buffer()) == Floats{5, 4, 2, 1, 6, 5, 3, 2});
  Col2im<float>{queue()}(patches, 2, sliding, 10, image);
  CHECK(download<float>(image.buffer()) == Floats{11, 24, 33, 44, 60, 66});
  CHECK(contains(Im2col<float>{queue()}.source(), "void im2col("));
  CHECK(contains(Col2im<float>{queue()}.source(), "void col2im("));
}

TEST_CASE("im2col and col2im take empty images and the largest steps", "[networks]") {
  const Im2col<float> im2col{queue()};
  const Col2im<float> col2im{queue()};
  const auto no_images = clgemm::nchw<float>(cl::Buffer(), 0, 2, 3, 3);
  const auto no_patches = clgemm::col_major<float>(cl::Buffer(), 8, 0);
  CHECK(im2col(no_images, 2, {}, no_patches).wait() == CL_SUCCESS);
  CHECK(col2im(no_patches, 2, {}, 0, no_images).wait() == CL_SUCCESS);

  const auto only_padding = filled(1, 4, 7.F);
  im2col(clgemm::nchw<float>(cl::Buffer(), 1, 1, 0, 0), 1, {1, 1}, only_padding);
  CHECK(holds_only(only_padding, 0.F));

  constexpr Index most = Index{1} << 29;
  for (const Routine& routine : rows::im2col_and_col2im<float>()) {
    check(routine, convolving({false, 2, 3, {2, 3}, 1, 2, {most, most, most}}));
  }
}

TEST_CASE("im2col and col2im wait for their events", "[networks]") {
  const cl::CommandQueue on = queue_of_each_kind();
  if (on() == nullptr) SKIP("no out-of-order queues");
  for (const Routine& routine : rows::im2col_and_col2im<float>()) {
    check_waits_for_its_events(routine, convolving({false, 1, 1, {1, 3}, 1, {1, 2}}), on);
  }
}

TEST_CASE("images, patches and batch entries reach past 32 bits", "[networks][edge][alone][long]") {
  using clgemm::half;

  const Index count = std::min<Index>(5, (facts().max_buffer_bytes / 2 - 64) / far + 1);
  if (count < 3) SKIP("the device's buffers are too small");
  const cl::Buffer huge = halves((count - 1) * far + 64);
  if (huge() == nullptr) SKIP("the device is short of memory");
  std::vector<half> numbers;
  for (Index i = 0; i < count; ++i) numbers.emplace_back(static_cast<float>(i + 1));
  const auto holds_multiples = [&](const cl::Buffer& buffer, float factor) {
    const std::vector<half> found = download<half>(buffer);
    return std::equal(found.begin(), found.end(), numbers.begin(),
                      [&](float x, float number) { return x == factor * number; });
  };

  // The patches' columns lie far apart, and then so do the entries of a batch.
  const auto tiny = clgemm::nchw<half>(upload(numbers), count, 1, 1, 1);
  const auto spread = clgemm::col_major<half>(huge, 1, count, far);
  Im2col<half>{queue()}(tiny, 1, {}, spread);
  Col2im<half>{queue()}(spread, 1, {}, 1, tiny);
  CHECK(holds_multiples(tiny.buffer(), 2));
  clgemm::Gemv<half>{queue()}(1, batch(spread.block(0, 0, 1, 1), count, far),
                              filled(1, 1, half(1.F)).col(0), 1,
                              batch(clgemm::Vector<half>(tiny.buffer(), 1), count, 1));
  CHECK(holds_multiples(tiny.buffer(), 3));

  // One window takes the first pixel of each huge image.
  constexpr Index side = 1 << 15;
  const auto firsts = filled(1, count - 1, half(0.F));
  Im2col<half>{queue()}(clgemm::nchw<half>(huge, count - 1, 1, side, side), 1, {side}, firsts);
  CHECK(holds_multiples(firsts.buffer(), 1));
}

TEST_CASE("bad images and patches are refused", "[networks]") {
  const MockDriver mock;
  const Im2col<float> im2col{queue()};
  const Col2im<float> col2im{queue()};
  const cl::Buffer pixels = upload(Floats(100));
  const auto images = clgemm::nchw<float>(pixels, 2, 3, 3, 2);
  const auto patches = filled(12, 4, 0.F);

  CHECK(argument_error_of([&] { im2col(images, 2, {}, transposed(patches)); }) ==
        "im2col: patches is 4 x 12 but must be 12 x 4: a row for each of 3 channels by 2 x 2, and "
        "a column for each of 2 images by 2 x 1");
  CHECK(argument_error_of([&] {
          col2im(patches, 2, {1, 0, 2}, 0, images);
        }) ==
        "col2im: the filter spans 3 x 3 with its dilation, but the padded image is only 3 x 2");
  CHECK(contains(argument_error_of([&] {
                   im2col(images, {2, 0}, {}, patches);
                 }),
                 "im2col: the filter is 2 x 0, but each must be 1 to"));
  CHECK(
      contains(argument_error_of([&] { im2col(images, 2, {0}, patches); }), "the stride is 0 x 0"));
  CHECK(contains(argument_error_of([&] {
                   im2col(images, 2, {1, -1}, patches);
                 }),
                 "the padding is -1"));
  CHECK(argument_error_of([&] {
          im2col(clgemm::nchw<float>(pixels, 50, 1, 1, 1), 1, {1, 1 << 29}, patches);
        }) == "im2col: the patches have more rows or columns than 64 bits can count");
  CHECK(contains(
      argument_error_of([&] { im2col(clgemm::nchw<float>(pixels, -2, 3, 3, 2), 2, {}, patches); }),
      "images has a negative size"));

  CHECK(argument_error_of(
            [&] { im2col(clgemm::nchw<float>(pixels, 2, 3, 3, 2, 65), 2, {}, patches); }) ==
        "im2col: images needs 101 elements (nchw 2 x 3 x 3 x 2, offset 65) but its buffer holds "
        "100");
  CHECK(contains(argument_error_of([&] {
                   im2col(images, 2, {}, clgemm::col_major<float>(patches.buffer(), 12, 4, 13));
                 }),
                 "patches needs 51 elements"));
  CHECK(contains(argument_error_of([&] {
                   col2im(clgemm::col_major<float>(pixels, 12, 4, 12, 35), 2, {}, 0, images);
                 }),
                 "col2im: patches overlaps images"));
  const auto write_only =
      clgemm::nchw<float>(upload(Floats(36), queue(), CL_MEM_WRITE_ONLY), 2, 3, 3, 2);
  CHECK(argument_error_of([&] { col2im(patches, 2, {}, 1, write_only); }) ==
        "col2im: images is read, but its buffer is CL_MEM_WRITE_ONLY");
  CHECK(mock.launches == 0);
}
