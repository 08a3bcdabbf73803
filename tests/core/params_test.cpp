#include <clgemm/params/gemm_direct.hpp>
#include <clgemm/params/gemm_reshaped.hpp>
#include <set>

#include "../support/catch.hpp"

using clgemm::detail::Schema;
using clgemm::params::GemmDirect;
using clgemm::params::GemmReshaped;

namespace {

/// The rule that the defaults break once this field has this value.
template <class Params>
std::string rule_against(int Params::*field, int value) {
  Params p;
  p.*field = value;
  const char* rule = Schema<Params>::broken_rule(p, {});
  return rule != nullptr ? rule : "none";
}

struct Shadowing : GemmDirect {
  static constexpr int tile_n = 128;
  constexpr Shadowing() { pad_a = 1; }
};

}  // namespace

TEST_CASE("a field is honoured whether it is assigned or shadowed", "[core]") {
  constexpr auto p = clgemm::detail::sliced<GemmDirect, Shadowing>();
  CHECK(p.tile_n == 128);
  CHECK(p.pad_a == 1);
  CHECK(p.tile_m == GemmDirect().tile_m);
}

TEMPLATE_TEST_CASE("a struct's visitor names every field once", "[core]", GemmDirect,
                   GemmReshaped) {
  const TestType defaults;
  std::set<std::string> names;
  std::set<const void*> fields;
  std::size_t visits = 0;
  std::size_t bytes = 0;
  Schema<TestType>::visit(
      [&](const char* name, const auto& field) {
        names.insert(name);
        fields.insert(&field);
        ++visits;
        bytes = static_cast<std::size_t>(
                    clgemm::detail::round_up(static_cast<clgemm::Index>(bytes), sizeof field)) +
                sizeof field;
      },
      defaults);
  CHECK(names.size() == visits);
  CHECK(fields.size() == visits);
  CHECK(sizeof defaults - bytes < alignof(TestType));  // only padding is left over
  CHECK(Schema<TestType>::broken_rule(defaults, {}) == nullptr);
}

TEST_CASE("illegal values for the direct kernel name the rule", "[core]") {
  using P = GemmDirect;
  CHECK(rule_against(&P::tile_k, 0) == "tile_m, tile_n and tile_k must be 1 to 1024");
  CHECK(rule_against(&P::group_m, 7) == "tile_m must be a multiple of group_m");
  CHECK(rule_against(&P::group_n, 0) == "tile_n must be a multiple of group_n");
  CHECK(rule_against(&P::group_k, -2) == "tile_k must be a multiple of group_k");
  CHECK(rule_against(&P::loaders_a, 7) ==
        "loaders_a must be 0 or divide group_m * group_n * group_k");
  CHECK(rule_against(&P::loaders_b, -1) ==
        "loaders_b must be 0 or divide group_m * group_n * group_k");
  CHECK(rule_against(&P::unroll_k, 3) == "tile_k must be a multiple of unroll_k");
  CHECK(rule_against(&P::vector_a, 3) == "vector_a must be 1, 2, 4, 8 or 16");
  CHECK(rule_against(&P::vector_b, 32) == "vector_b must be 1, 2, 4, 8 or 16");
  CHECK(rule_against(&P::vector_a, 16) == "tile_m and tile_k must be multiples of vector_a");
  CHECK(rule_against(&P::vector_b, 16) == "tile_n and tile_k must be multiples of vector_b");
  CHECK(rule_against(&P::pad_b, -1) == "pad_a and pad_b must be 0 to 64");

  P lone_item;
  lone_item.group_m = lone_item.group_n = 1;
  CHECK(test::contains(Schema<P>::broken_rule(lone_item, {}), "a work-item's results"));
}

TEST_CASE("illegal values for the reshaped kernel name the rule", "[core]") {
  using P = GemmReshaped;
  using test::contains;
  CHECK(contains(rule_against(&P::block_m, 0), "block_m must be 1 to"));
  CHECK(contains(rule_against(&P::block_n, 1000), "block_n must be 1 to"));
  CHECK(contains(rule_against(&P::block_k, -4), "block_k must be 1 to"));
  CHECK(contains(rule_against(&P::panels_a, 0), "panels_a and panels_b must be 1 to"));
  CHECK(contains(rule_against(&P::group_n, 0), "group_m and group_n must be 1 to"));
  CHECK(contains(rule_against(&P::cache_m, -1), "cache_m, cache_n and cache_k must be 0 to"));
  CHECK(contains(rule_against(&P::unroll_k, 0), "unroll_k must be 1 to"));
}

TEST_CASE("blocks of 1 to 16 are legal along every side", "[core]") {
  for (const auto side : {&GemmReshaped::block_m, &GemmReshaped::block_n, &GemmReshaped::block_k}) {
    for (int size = 1; size <= 16; ++size) CHECK(rule_against(side, size) == "none");
  }
}
