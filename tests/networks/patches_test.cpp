// Im2col and Col2im.

#include "../support/blas/huge.hpp"
#include "../support/concurrency.hpp"
#include "../support/made_up.hpp"
#include "../support/mock_driver.hpp"
#include "patches_trial.hpp"

using namespace test::patches;
using clgemm::Col2im;
using clgemm::Im2col;
using clgemm::nchw;
using clgemm::Sliding;
using test::Index;
using test::queue;
using test::Random;

namespace {

using Floats = std::vector<float>;

template <class T>
void check_orders(Orders orders, int rounds) {
  Random random(1);
  for (int round = 0; round < rounds; ++round)
    check_both_ways<T>(draw_case(orders, random), random);
  // Several tiles in each direction.
  check_both_ways<T>({orders, 3, 21, {9, 11}, {4, 4}, {1, 2}}, random);
  check_both_ways<T>({orders, 2, 261, {5, 3}, {1, 2}}, random);
}

template <class Work>
std::string refusal(Work work) {
  return test::thrown<clgemm::ArgumentError>(work);
}

}  // namespace

TEST_CASE("im2col and col2im are exact in every order", "[networks]") {
  for (const Orders orders : all_orders) check_orders<float>(orders, 40);
}

TEST_CASE("im2col and col2im are exact in other precisions", "[networks]") {
  check_orders<clgemm::half>(all_orders[0], 6);
  check_orders<clgemm::bfloat16>(all_orders[0], 6);
  check_orders<test::ComplexFloat>(all_orders[2], 10);
  if (test::facts().has_double) check_orders<test::ComplexDouble>(all_orders[3], 10);
}

TEST_CASE("im2col and col2im are exact as if on a GPU", "[networks][devices]") {
  test::MockDriver mock;
  mock.disguise_as(test::made_up_devices().at("16 KB local"));
  check_orders<float>(all_orders[3], 10);
  CHECK(mock.launches == 2 * 12);
  CHECK(mock.scratch_bytes == 0);
}

TEST_CASE("the patches of a small image are as documented", "[networks]") {
  const auto image = nchw<float>(test::upload(Floats{1, 2, 3, 4, 5, 6}), 1, 1, 2, 3);
  const auto patches = test::filled(4, 2, 0.F);
  Sliding sliding;
  Im2col<float>{queue()}(image, 2, sliding, patches);
  CHECK(test::download<float>(patches.buffer()) == Floats{1, 2, 4, 5, 2, 3, 5, 6});
  sliding.flipped = true;
  Im2col<float>{queue()}(image, 2, sliding, patches);
  CHECK(test::download<float>(patches.buffer()) == Floats{5, 4, 2, 1, 6, 5, 3, 2});
  Col2im<float>{queue()}(patches, 2, sliding, 10, image);
  CHECK(test::download<float>(image.buffer()) == Floats{11, 24, 33, 44, 60, 66});
  CHECK(test::contains(Im2col<float>{queue()}.source(), "void im2col("));
  CHECK(test::contains(Col2im<float>{queue()}.source(), "void col2im("));
}

TEST_CASE("im2col and col2im take empty images and the largest steps", "[networks]") {
  const Im2col<float> im2col{queue()};
  const Col2im<float> col2im{queue()};
  const auto no_images = nchw<float>(cl::Buffer(), 0, 2, 3, 3);
  const auto no_patches = clgemm::col_major<float>(cl::Buffer(), 8, 0);
  CHECK(im2col(no_images, 2, {}, no_patches).wait() == CL_SUCCESS);
  CHECK(col2im(no_patches, 2, {}, 0, no_images).wait() == CL_SUCCESS);

  const auto only_padding = test::filled(1, 4, 7.F);
  im2col(nchw<float>(cl::Buffer(), 1, 1, 0, 0), 1, {1, 1}, only_padding);
  CHECK(test::holds_only(only_padding, 0.F));

  constexpr Index most = Index{1} << 29;
  Random random(2);
  check_both_ways<float>({all_orders[0], 2, 3, {2, 3}, 2, {most, most, most}}, random);
}

TEST_CASE("im2col and col2im wait for their events", "[networks]") {
  const cl::CommandQueue on = test::queue_of_each_kind();
  if (on() == nullptr) SKIP("no out-of-order queues");
  const cl::CommandQueue supplier = test::sibling_of(queue());
  test::Gate gate;
  cl::Buffer pixels = test::upload(Floats{1, 2, 3});
  const cl::Event arrived = gate.delay(pixels, supplier);
  const auto image = nchw<float>(pixels, 1, 1, 1, 3);
  const auto patches = test::filled(2, 2, 0.F);
  const cl::Event written = Im2col<float>{on}(image, {1, 2}, {}, patches, {arrived});
  const cl::Event done = Col2im<float>{on}(patches, {1, 2}, {}, 1, image, {written});
  on.flush();
  CHECK(test::is_pending(done));
  gate.open();
  REQUIRE(done.wait() == CL_SUCCESS);
  CHECK(test::download<float>(pixels) == Floats{2, 6, 6});
}

TEST_CASE("images, patches and members reach past 32 bits", "[networks][edge][alone]") {
  using clgemm::half;
  using test::blas::far;
  const Index count = std::min<Index>(5, (test::facts().max_buffer_bytes / 2 - 64) / far + 1);
  if (count < 3) SKIP("the device's buffers are too small");
  const cl::Buffer huge = test::blas::halves((count - 1) * far + 64);
  if (huge() == nullptr) SKIP("the device is short of memory");
  std::vector<half> numbers;
  for (Index i = 0; i < count; ++i) numbers.emplace_back(static_cast<float>(i + 1));
  const auto holds_multiples = [&](const cl::Buffer& buffer, float factor) {
    const std::vector<half> found = test::download<half>(buffer);
    return std::equal(found.begin(), found.end(), numbers.begin(),
                      [&](float x, float number) { return x == factor * number; });
  };

  // The patches' columns lie far apart, and then so do the members of a batch.
  const auto small = nchw<half>(test::upload(numbers), count, 1, 1, 1);
  const auto spread = clgemm::col_major<half>(huge, 1, count, far);
  Im2col<half>{queue()}(small, 1, {}, spread);
  Col2im<half>{queue()}(spread, 1, {}, 1, small);
  CHECK(holds_multiples(small.buffer(), 2));
  clgemm::Gemv<half>{queue()}(1, batch(spread.block(0, 0, 1, 1), count, far),
                              test::filled(1, 1, half(1.F)).col(0), 1,
                              batch(clgemm::Vector<half>(small.buffer(), 1), count, 1));
  CHECK(holds_multiples(small.buffer(), 3));

  // One window takes the first pixel of each huge image.
  constexpr Index side = 1 << 15;
  const auto firsts = test::filled(1, count - 1, half(0.F));
  Im2col<half>{queue()}(nchw<half>(huge, count - 1, 1, side, side), 1, {side}, firsts);
  CHECK(holds_multiples(firsts.buffer(), 1));
}

TEST_CASE("bad images and patches are refused", "[networks]") {
  const test::MockDriver mock;
  const Im2col<float> im2col{queue()};
  const Col2im<float> col2im{queue()};
  const cl::Buffer pixels = test::upload(Floats(100));
  const auto images = nchw<float>(pixels, 2, 3, 3, 2);
  const auto patches = test::filled(12, 4, 0.F);

  CHECK(refusal([&] { im2col(images, 2, {}, transposed(patches)); }) ==
        "im2col: patches is 4 x 12 but must be 12 x 4: a row for each of 3 channels by 2 x 2, and "
        "a column for each of 2 images by 2 x 1");
  CHECK(refusal([&] {
          col2im(patches, 2, {1, 0, 2}, 0, images);
        }) ==
        "col2im: the filter spans 3 x 3 with its dilation, but the padded image is only 3 x 2");
  CHECK(test::contains(refusal([&] {
                         im2col(images, {2, 0}, {}, patches);
                       }),
                       "im2col: the filter is 2 x 0, but each must be 1 to"));
  CHECK(test::contains(refusal([&] { im2col(images, 2, {0}, patches); }), "the stride is 0 x 0"));
  CHECK(test::contains(refusal([&] { im2col(images, 2, {1, -1}, patches); }), "the padding is -1"));
  CHECK(refusal([&] {
          im2col(nchw<float>(pixels, 50, 1, 1, 1), 1, {1, 1 << 29}, patches);
        }) == "im2col: the patches have more rows or columns than 64 bits can count");
  CHECK(test::contains(refusal([&] { im2col(nchw<float>(pixels, -2, 3, 3, 2), 2, {}, patches); }),
                       "images has a negative size"));

  CHECK(refusal([&] { im2col(nchw<float>(pixels, 2, 3, 3, 2, 65), 2, {}, patches); }) ==
        "im2col: images needs 101 elements (nchw 2 x 3 x 3 x 2, offset 65) but its buffer holds "
        "100");
  CHECK(test::contains(refusal([&] {
                         im2col(images, 2, {},
                                clgemm::col_major<float>(patches.buffer(), 12, 4, 13));
                       }),
                       "patches needs 51 elements"));
  CHECK(test::contains(
      refusal([&] { col2im(clgemm::col_major<float>(pixels, 12, 4, 12, 35), 2, {}, 0, images); }),
      "col2im: patches overlaps images"));
  const auto write_only =
      nchw<float>(test::upload(Floats(36), queue(), CL_MEM_WRITE_ONLY), 2, 3, 3, 2);
  CHECK(refusal([&] { col2im(patches, 2, {}, 1, write_only); }) ==
        "col2im: images is read, but its buffer is CL_MEM_WRITE_ONLY");
  CHECK(mock.launches == 0);
}
