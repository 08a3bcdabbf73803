// Sums within sub-groups, in the reductions of level 1 and the products of level 2.

#include "../support/check.hpp"
#include "../support/made_up.hpp"
#include "../support/mock_driver.hpp"
#include "../support/white_box.hpp"

using namespace test;

namespace {

bool has_sub_groups() { return facts().capabilities.has(detail::Capability::sub_groups); }

bool asks_for_sub_groups(const std::string& source) {
  return contains(source, "#define SUB_GROUPS 1\n");
}

/// A GPU that says it has sub-groups or lacks them, whatever the truth.
struct GpuClaiming : MockDriver {
  explicit GpuClaiming(bool sub_groups) {
    detail::DeviceInfo gpu = made_up_devices().at("AMD");
    gpu.has_fma = facts().has_fma;
    disguise_as(gpu);
    answer(CL_DEVICE_VERSION, "OpenCL 1.2");
    answer(CL_DEVICE_EXTENSIONS, sub_groups ? "cl_intel_subgroups" : "");
    answer(detail::device_max_num_sub_groups, cl_uint{0});
  }
};

/// Checks a sum, a norm and a search on random problems, and on some that a wrong merge would miss.
template <class T, int Group>
void check_reductions_in_sub_groups() {
  using namespace rows;
  using P = Level1Of<Group, 2, 2, true>;
  using Real = clgemm::Real<T>;
  if (!supports<T>() || facts().max_group_size < Group) return;
  const Routine dot = reduction<T, clgemm::Dotc<T, P>, T, X<T>, Y<T>>("dotc", "dot");
  const Routine nrm2 = reduction<T, clgemm::Nrm2<T, P>, Real, X<T>>("nrm2");
  const Routine iamax = reduction<T, clgemm::Iamax<T, P>, Index, X<T>>("iamax", "search");
  Random random(1);
  for (const Routine& routine : {dot, nrm2, iamax}) {
    check_any_sizes(routine, 12, 3000, random);
    check(routine, large_for(routine));
  }

  const auto reduced = [](const Routine& routine, const Values& x) {
    const Problem problem = square(static_cast<Index>(x.size()));
    return output_of(routine, holding(problem, {{'x', x}, {'y', {1}}})).at(0).real();
  };
  // Each work-item takes one vector, so all else happens as they merge.
  constexpr std::size_t size = std::size_t{2} * Group;
  const double large = std::is_same_v<Real, double> ? 0x1p60 : 0x1p30;
  for (std::size_t place = 2; place < size; place += 2) {
    INFO("a group of " << Group << ", at " << place);
    Values x(size, 0);
    for (std::size_t i = 2; i < size; i += 2) x[i] = 1;
    x[0] = large;
    x[place] = -large;
    CHECK(reduced(dot, x) == Group - 2);

    x.assign(size, 1e-30);
    x[0] = 3 * 0x1p70;
    x[place] = 4 * 0x1p70;
    CHECK(reduced(nrm2, x) == 5 * 0x1p70);

    x.assign(size, not_a_number);
    x[0] = 1;
    x[place] = x[size - 1] = 2;
    CHECK(reduced(iamax, x) == static_cast<double>(place));
  }
}

/// Columns of these lengths give teams within a sub-group, and teams of several.
void check_products_in_sub_groups(const Routines& routines) {
  Random random(1);
  for (const Routine& routine : those(routines, &Routine::is_supported)) {
    for (const Index length : {21, 701}) {
      const Problem sizes = routine.is("gemv") ? Problem{37, length} : square(length);
      check_orientations(routine, sizes, {a_by_rows, a_by_rows | upper}, random);
    }
  }
}

}  // namespace

TIERED_TEST_CASE("reductions are right in sub-groups", "[level1][sub-groups]") {
  if (!has_sub_groups()) SKIP("no sub-groups");
  check_reductions_in_sub_groups<float, 72>();
  if (!tier.is_long) return;
  check_reductions_in_sub_groups<double, 6>();
  check_reductions_in_sub_groups<ComplexFloat, 128>();
}

TIERED_TEST_CASE("products with vectors are right in sub-groups", "[level2][sub-groups]") {
  if (!has_sub_groups()) SKIP("no sub-groups");
  check_products_in_sub_groups(only(tier.pick("gemv", "gemv symv spmv trmv"),
                                    rows::matvecs<float, GemvOf<64, 5, 2, false, true>>()));
  if (!tier.is_long) return;
  check_products_in_sub_groups(
      only("hemv", rows::matvecs<ComplexDouble, GemvOf<20, 3, 1, false, true>>()));
  check_products_in_sub_groups({rows::gemv<Int8ToInt32, GemvOf<128, 8, 4, false, true>>()});
}

TEST_CASE("a batch of products is right with random parameters", "[level2][sub-groups][long]") {
  Random random(static_cast<unsigned>(setting("CLGEMM_TEST_SEED", 1)));
  for (int round = 0; round < setting("CLGEMM_TEST_ROUNDS", 8); ++round) {
    const clgemm::params::Gemv p{random.one_of({4, 12, 16, 48, 64, 128}), random.between(1, 9),
                                 random.one_of({1, 2, 4}), false, random.between(0, 3) > 0};
    if (p.group_size > facts().max_group_size) continue;
    INFO(detail::values_of(p).description());
    Problem sizes{random.between(1, 200), random.between(1, 1500)};
    sizes.count = 3;
    check_orientations(batched_gemv_with<Index{1} << 30>(p), sizes, {a_by_rows}, random);
  }
}

TEST_CASE("sums are right in sub-groups of an odd size", "[level1][level2][sub-groups][long]") {
  if (!has_sub_groups()) SKIP("no sub-groups");
  MockDriver mock;
  int changed = 0;
  mock.on_source = [&](std::string& source) {
    const std::size_t at = source.find("| get_max_sub_group_size()");
    if (at == std::string::npos) return;
    source.insert(at, "| 1 ");
    ++changed;
  };
  check_reductions_in_sub_groups<float, 72>();
  check_products_in_sub_groups({rows::gemv<float, GemvOf<64, 5, 2, false, true>>()});
  CHECK(changed > 3);
}

TEST_CASE("a device without sub-groups gets the plain kernels", "[level1][level2][sub-groups]") {
  const bool has_them = GENERATE(false, true);
  const GpuClaiming gpu(has_them);
  using clgemm::Sum;
  using clgemm::Symv;
  CHECK((Sum<float, Level1Of<8, 2, 2, true>>{queue()}.source() !=
         Sum<float, Level1Of<8, 2, 2>>{queue()}.source()) == has_them);
  CHECK((Symv<float, GemvOf<8, 2, 2, false, true>>{queue()}.source() !=
         Symv<float, GemvOf<8, 2, 2>>{queue()}.source()) == has_them);
  CHECK(asks_for_sub_groups(Sum<float>{queue()}.source()) == has_them);
  CHECK_FALSE(asks_for_sub_groups(clgemm::Axpy<float>{queue()}.source()));
}

TIERED_TEST_CASE("Auto goes on without sub-groups if they do not build", "[sub-groups][fallback]") {
  GpuClaiming gpu(true);
  int refusals = 0;
  gpu.fails_to_build = [&](const std::string& source, const std::string& /*options*/) {
    refusals += asks_for_sub_groups(source) ? 1 : 0;
    return asks_for_sub_groups(source);
  };
  for (int call = 0; call < 2; ++call) {
    check(the("dot"), square(3000));
    if (tier.is_long) check(the("gemv"), oriented({37, 700}, a_by_rows));
  }
  CHECK(refusals == tier.pick(1, 2));
}
