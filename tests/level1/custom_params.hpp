#pragma once

#include <clgemm/params/level1.hpp>

namespace test {

template <int Group, int PerItem, int Width>
struct Level1Of : clgemm::params::Level1 {
  constexpr Level1Of() {
    group_size = Group;
    work_per_item = PerItem;
    vector_width = Width;
  }
};

}  // namespace test
