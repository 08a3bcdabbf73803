#pragma once

// Legal values of GEMM's parameters, drawn at random.

#include <cstdlib>

#include "product.hpp"
#include "units.hpp"

namespace test {

using clgemm::detail::GemmChoice;
using clgemm::params::GemmDirect;
using clgemm::params::GemmMatrixUnits;
using clgemm::params::GemmReshaped;

inline int setting(const char* name, int otherwise) {
  const char* value = std::getenv(name);
  return value != nullptr ? std::stoi(value) : otherwise;
}

inline GemmChoice draw_direct(Random& random) {
  for (;;) {
    GemmDirect p;
    p.group_m = random.one_of({1, 2, 3, 4, 8, 16});
    p.group_n = random.one_of({1, 2, 3, 4, 8});
    p.group_k = random.one_of({1, 1, 2, 4});
    p.tile_m = p.group_m * random.one_of({1, 2, 3, 4, 8});
    p.tile_n = p.group_n * random.one_of({1, 2, 4, 6});
    p.tile_k = random.one_of({1, 3, 4, 8, 16});
    p.loaders_a = random.one_of({0, 1, 2, 3, 4, 8, 32});
    p.loaders_b = random.one_of({0, 1, 2, 3, 4, 8, 32});
    p.unroll_k = random.one_of({1, 2, 3, 4});
    p.vector_a = random.one_of({1, 2, 4, 4, 8, 16});
    p.vector_b = random.one_of({1, 2, 4, 4, 8, 16});
    p.pad_a = random.between(0, 4);
    p.pad_b = random.between(0, 4);
    p.fused = random.flip();
    // Keep a share of wide loads, which the rules would otherwise make rare.
    if (p.vector_a * p.vector_b == 1 && random.between(0, 7) > 0) continue;
    if (clgemm::detail::Schema<GemmDirect>::broken_rule(p) == nullptr) return {p};
  }
}

inline GemmChoice draw_reshaped(Random& random) {
  GemmReshaped p;
  p.block_m = random.between(1, 16);
  p.block_n = random.one_of({1, 2, 3, 4, 8, 16});
  p.block_k = random.one_of({1, 2, 3, 4, 8, 16});
  if (p.block_m * p.block_n * p.block_k > 512) p.block_m = 2;  // or the build takes long
  p.reshape_a = random.flip();
  p.reshape_b = random.between(0, 2) > 0;
  p.panels_a = random.between(1, 4);
  p.panels_b = random.between(1, 4);
  p.interleave_a = random.flip();
  p.interleave_b = random.flip();
  p.transpose_a = random.flip();
  p.transpose_b = random.flip();
  p.group_m = random.one_of({1, 1, 3, 4});
  p.group_n = random.one_of({1, 1, 2});
  p.cache_m = random.one_of({0, 20, 48});
  p.cache_n = random.one_of({0, 10, 32});
  p.cache_k = random.one_of({0, 7, 32});
  p.unroll_k = p.block_k > 2 ? 1 : random.between(1, 4);
  p.fused = random.flip();
  return {p, 1, random.flip()};
}

template <class T>
GemmChoice draw_units(Random& random) {
  constexpr auto arithmetic = clgemm::detail::arithmetic_of<T>;
  const bool wants_wgmma = random.flip() && has_wgmma() && !arithmetic.input.is_double();
  for (;;) {
    GemmMatrixUnits p;
    p.tile_m = random.one_of({16, 32, 64, 128, 192, 256});
    p.tile_n = random.one_of({16, 32, 64, 128, 192, 256});
    p.tile_k = random.one_of({0, 4, 8, 16, 32, 64, 128});
    p.stages = random.between(2, 5);
    p.wgmma = wants_wgmma || pieces(arithmetic) > 1;
    p.warps_m = random.one_of({1, 2, 4});
    p.warps_n = random.one_of({1, 2, 4});
    p.warps_k = random.one_of({1, 1, 2, 4});
    if (clgemm::detail::Schema<GemmMatrixUnits>::broken_rule(p, arithmetic) != nullptr) continue;
    if (suits_wgmma(p, arithmetic) == p.wgmma) return {resolved(p, arithmetic, true)};
  }
}

}  // namespace test
