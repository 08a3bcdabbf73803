// Omatcopy from quantized weights.

#include "../support/concurrency.hpp"
#include "../support/transformer.hpp"

using namespace test;

namespace {

/// The layouts are those of W's view and of the copy.
Problem copy_of(Quant format, const std::string& layouts, Index lines, Index blocks) {
  const Index length = blocks * block_size(format);
  const bool by_rows = layouts[0] == 'T';
  return with_quantized(
      layer_of(layouts + "N", by_rows ? lines : length, by_rows ? length : lines, 1), 'A', format);
}

void check_copies(const Routine& routine, Quant format, const std::string& layouts) {
  const Problem copy = copy_of(format, layouts, 37, 3);
  check_each(routine, {copy, with_fractions(copy), scaled_by(copy, 0, 0),
                       with_block_at(copy, 'A', format == Quant::mxfp4 ? 3 : 6),
                       with_block_at(copy_of(format, layouts, 1, 18), 'A', 2),
                       copy_of(format, layouts, 300, 1), copy_of(format, layouts, 0, 1),
                       copy_of(format, layouts, 5, 0)});
}

}  // namespace

TIERED_TEST_CASE("a copy of quantized weights is exact", "[quantized]") {
  for (const Quant format : every_quant) {
    if (!tier.is_long && format != Quant::q4_k) continue;
    INFO(name_of(format));
    const TestCall tested(dequantizing_copy<float>(),
                          with_fractions(scaled_by(copy_of(format, "TT", 37, 3), 1, 0)));
    Values weights;
    for (const Index place : tested.call.a.places())
      weights.push_back(tested.initial('A').get(place));
    const bool is_exact = tested.output() == weights;
    CHECK(is_exact);
    check_copies(dequantizing_copy<float>(), format, "TT");
  }
}

TEMPLATE_TEST_CASE("quantized weights are copied into any precision and layout",
                   "[quantized][long]", float, double, clgemm::half, clgemm::bfloat16) {
  if (!supports<TestType>()) SKIP("the device has no double precision");
  for (const Quant format : every_quant) {
    for (const char* layouts : every_layout) {
      if (format == Quant::q5_k || layouts[0] != layouts[1])
        check_copies(dequantizing_copy<TestType>(), format, layouts);
    }
  }
}

TEST_CASE_METHOD(AsGpu, "quantized weights are copied as if on a GPU", "[quantized][long]") {
  for (const Quant format : every_quant) {
    for (const char* layouts : {"TT", "TN"})
      check_copies(dequantizing_copy<float>(), format, layouts);
  }
}

TEST_CASE("a copy of quantized weights waits for its events", "[quantized]") {
  const cl::CommandQueue on = queue_of_each_kind();
  if (on() == nullptr) SKIP("the device has no out-of-order queues");
  check_waits_for_its_events(dequantizing_copy<float>(), copy_of(Quant::q4_k, "TT", 37, 3), on);
}
