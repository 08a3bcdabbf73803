#pragma once

// Gemm and Convolution as values, so that the harness is compiled once for all of them.

#include "../product.hpp"
#include "view.hpp"

namespace test::networks {

/// The arguments of one call.
struct Call {
  Layer layer;
  Values alpha{};  // one for each member
  Values beta{};
  View a{};  // or the filters
  View b{};  // or the input
  View c{};
  View addend{};
  View row_bias{};
  View col_bias{};
  View row_scale{};
  View col_scale{};
  std::optional<cl::Buffer> scratch{};
  cl::CommandQueue queue = test::queue();
  clgemm::Events after{};
};

enum class Request { run, size };

struct Answer {
  cl::Event done{};
  std::size_t scratch_bytes = 0;
};

struct Routine {
  std::string name;
  const Element* input;
  const Element* sum;
  const Element* addend;
  const Element* output;
  Answer (*answer)(const Call&, Request);

  cl::Event run(const Call& call) const { return answer(call, Request::run).done; }
  std::size_t scratch_bytes(const Call& call) const {
    return answer(call, Request::size).scratch_bytes;
  }
};

using Routines = std::vector<Routine>;

/// routines.cpp lists those that exist.
template <class Precision, class Params = clgemm::params::Auto,
          class Output = clgemm::detail::OutputOf<Precision>>
Routine gemm();

template <class Precision, class Params = clgemm::params::Auto,
          class Output = clgemm::detail::OutputOf<Precision>>
Routine convolution();

using clgemm::params::Auto;
using clgemm::params::GemmMinimal;
using clgemm::params::GemmMobile;

/// Packs B alone, in blocks that divide nothing, and keeps sums in local memory.
struct OddReshaped : clgemm::params::GemmReshaped {
  constexpr OddReshaped() {
    block_m = 5;
    block_n = block_k = 3;
    reshape_a = false;
    panels_b = group_m = 2;
    group_n = 1;
    cache_m = 10;
    cache_n = cache_k = 6;
  }
};

/// Its layers add their sums before the epilogue.
struct LayeredDirect : clgemm::params::GemmDirect {
  constexpr LayeredDirect() {
    tile_m = 12;
    tile_n = 8;
    tile_k = 4;
    group_m = 3;
    group_n = group_k = vector_b = 2;
    unroll_k = pad_a = 1;
  }
};

/// On Hopper, wgmma wherever the call allows it.
using Wgmma = clgemm::params::GemmMatrixUnits;

struct Mma : clgemm::params::GemmMatrixUnits {
  constexpr Mma() { wgmma = false; }
};

}  // namespace test::networks
