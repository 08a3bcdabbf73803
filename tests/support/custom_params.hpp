#pragma once

// The custom structs that tests share. Each use of another one is another program to compile.

#include <clgemm/clgemm.hpp>

namespace test {

using clgemm::params::Auto;
using clgemm::params::GemmMinimal;
using clgemm::params::GemmMobile;

/// Takes scratch and several kernels for any product on any device.
using PackingGemm = clgemm::Gemm<float, clgemm::params::GemmReshaped>;

/// A CPU's compiler takes several times as long over the direct kernel's default tile.
struct SmallDirect : clgemm::params::GemmDirect {
  constexpr SmallDirect() {
    tile_m = tile_n = 16;
    group_m = group_n = 4;
    tile_k = 4;
    unroll_k = 1;
  }
};

/// Splits k within a work-group, whose accumulators are added before the epilogue.
struct SlicedDirect : clgemm::params::GemmDirect {
  constexpr SlicedDirect() {
    tile_m = 12;
    tile_n = 8;
    tile_k = 4;
    group_m = 3;
    group_n = group_k = vector_b = 2;
    unroll_k = pad_a = 1;
  }
};

/// Packs B alone, in blocks that divide nothing, and keeps accumulators in local memory.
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

/// On Hopper, wgmma wherever the call allows it.
using Wgmma = clgemm::params::GemmMatrixUnits;

struct Mma : clgemm::params::GemmMatrixUnits {
  constexpr Mma() { wgmma = false; }
};

template <class Loop>
struct Streamed : Loop {
  constexpr Streamed() { this->stream_k = true; }
};

template <int Group, int PerItem, int Width, bool SubGroups = false>
struct Level1Of : clgemm::params::Level1 {
  constexpr Level1Of() {
    group_size = Group;
    work_per_item = PerItem;
    vector_width = Width;
    sub_groups = SubGroups;
  }
};

template <int Group, int PerItem, int Width, bool General = false, bool SubGroups = false>
struct GemvOf : clgemm::params::Gemv {
  constexpr GemvOf() {
    group_size = Group;
    work_per_item = PerItem;
    vector_width = Width;
    general = General;
    sub_groups = SubGroups;
  }
};

}  // namespace test
