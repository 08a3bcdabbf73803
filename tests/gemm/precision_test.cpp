// The mixed precisions, which every device runs.

#include <cstdint>
#include <limits>

#include "../support/check.hpp"

using namespace test;
using clgemm::Gemm;

TIERED_TEST_CASE("Auto is right in a mixed precision", "[precision]") {
  Random random(1);
  for (const Routine& gemm : named("gemm", "mixed tf32 split-float")) {
    if (!tier.is_long && !gemm.input->is_integer()) continue;
    for (const Problem& sizes :
         {laid_out("NN", 261, 270, 150), laid_out("TN", 300, 3, 2100), laid_out("NT", 9, 7, 0)}) {
      check(gemm, randomized(gemm, sizes, random));
      if (!tier.is_long) break;
    }
  }
}

TEST_CASE("a float output keeps what 16 bits would round away", "[precision][long]") {
  const auto ones = filled(1, 4097, clgemm::half(1));
  const auto c = filled(1, 1, 0.25F);
  Gemm<HalfToFloat>{queue()}(100, ones, transposed(ones), 1, c);
  CHECK(holds_only(c, 409700.25F));
}

TEST_CASE("products of int8 are exact beyond float's 24 bits, and wrap beyond 32",
          "[precision][long]") {
  const Gemm<Int8ToInt32> gemm(queue());
  const auto a = filled<std::int8_t>(64, 4112, -127);
  const auto b = filled<std::int8_t>(4112, 64, 127);
  const auto c = filled<std::int32_t>(64, 64, 16777217);
  gemm(1, a, b, 3, c);
  CHECK(holds_only(c, 3 * 16777217 - 4112 * 127 * 127));

  const auto lowest = filled<std::int8_t>(64, 4096, -128);
  gemm(33, lowest, transposed(lowest), 0, c);  // 2^31 + 2^26
  CHECK(holds_only(c, std::numeric_limits<std::int32_t>::min() + (1 << 26)));
}

TEST_CASE("plain float keeps all 24 bits on any device", "[precision]") {
  const float odd = 1 + 0x1p-23F;
  const auto c = filled(512, 512, 0.F);
  std::vector<float> identity(std::size_t{512} * 512);
  for (std::size_t i = 0; i < 512; ++i) identity[i * 513] = 1;
  Gemm<float>{queue()}(1, filled(512, 512, odd),
                       clgemm::col_major<float>(upload(identity), 512, 512), 0, c);
  CHECK(holds_only(c, odd));
}
