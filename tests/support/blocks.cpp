#include "blocks.hpp"

#include <cli/dequantize.hpp>
#include <cmath>

#include "random.hpp"

namespace test {
namespace {

void store_power_of_two(unsigned char* to, Random& random) {
  element<clgemm::half>().store(random.one_of({1, 2, -1, -2}) / 16.0, to);
}

/// Leaves the quants alone, and gives the block scales of few bits.
void make_exact(Quant format, unsigned char* block, Random& random) {
  if (format == Quant::mxfp4) {
    block[0] = static_cast<unsigned char>(random.between(124, 126));
  } else if (format == Quant::q6_k) {
    for (int i = 192; i < 208; ++i) block[i] = static_cast<unsigned char>(random.between(-3, 3));
    store_power_of_two(block + 208, random);
  } else {
    store_power_of_two(block, random);
  }
  if (format == Quant::q4_k || format == Quant::q5_k) {
    store_power_of_two(block + 2, random);
    for (int i = 4; i < 12; ++i) block[i] &= 0x03;
    for (int i = 12; i < 16; ++i) block[i] &= 0x33;
  }
}

}  // namespace

Bytes replace_by_blocks(const Operand& x, HostBuffer& weights, bool is_exact, unsigned seed) {
  const Quant format = x.quant.value_or(Quant());
  const Index size = block_size(format);
  const Index bytes = row_bytes(format, size);
  const Index count = x.extent() / size;
  Bytes blocks = cli::random_blocks(format, count * size, seed);
  Random random(seed);
  for (Index i = 0; is_exact && i < count; ++i)
    make_exact(format, blocks.data() + i * bytes, random);

  const std::vector<float> values = cli::dequantize(format, blocks);
  for (Index first = 0; first < count * size; first += size) {
    if (std::isnan(weights.get(first).real())) {
      std::fill_n(blocks.data() + first / size * bytes, bytes, 0xFF);
      continue;
    }
    for (Index i = first; i < first + size; ++i)
      weights.set(i, values[static_cast<std::size_t>(i)]);
  }
  blocks.insert(blocks.begin(), static_cast<std::size_t>(x.byte_offset), 0xFF);
  blocks.resize(std::max<std::size_t>(blocks.size(), 1));
  return blocks;
}

}  // namespace test
