// Ties, NaN, range and width in the reductions.

#include "../support/check.hpp"

using namespace test;

namespace {

/// Several work-groups share so many elements, on any device.
constexpr Index many = 300'001;

double reduced(const Routine& routine, const Values& x, Index size = 0) {
  const Problem problem = square(size > 0 ? size : static_cast<Index>(x.size()));
  return output_of(routine, holding(problem, {{'x', x}, {'y', x}})).at(0).real();
}

Values among(Value background, const std::map<std::size_t, Value>& exceptions) {
  Values x(many, background);
  for (const auto& [place, value] : exceptions) x.at(place) = value;
  return x;
}

bool seeks_largest(const Routine& search) { return contains(search.name, "max"); }

void check_norm(const Routine& nrm2, const Values& x, double right) {
  INFO(nrm2.title() << " should be " << right);
  // A bfloat16 is itself that far from the number written here.
  CHECK(std::abs(reduced(nrm2, x) / right - 1) <= 4 * nrm2.input->epsilon);
}

}  // namespace

TIERED_TEST_CASE("a search takes the first of equals", "[level1][edge]") {
  for (const Routine& search : tier.named("iamax imax")) CHECK(reduced(search, {0, 5, 5, 0}) == 1);
  for (const Routine& search : tier.named("search")) {
    INFO(search.title());
    const double best = seeks_largest(search) ? 5 : 1;
    CHECK(reduced(search, {3}, many) == 0);
    CHECK(reduced(search, {-0.0, 0.0}, 100) == 0);
    CHECK(reduced(search, among(3, {{many - 1, best}})) == many - 1);
    // The later ones are in lower lanes, work-items or work-groups' first runs.
    CHECK(reduced(search, among(3, {{70'015, best}, {70'016, best}, {262'144, best}})) == 70'015);
  }
}

TIERED_TEST_CASE("magnitudes ignore signs, add both parts and keep their range", "[level1][edge]") {
  for (const Routine& routine : tier.named("iamax")) CHECK(reduced(routine, {2, -3, 1}) == 1);
  for (const Routine& routine : tier.named("iamin")) CHECK(reduced(routine, {2, -3, -1}) == 2);
  for (const Routine& routine : tier.named("imax")) CHECK(reduced(routine, {-2, -3, -1}) == 2);
  for (const Routine& routine : tier.named("imin")) CHECK(reduced(routine, {2, -3, 1}) == 1);
  for (const Routine& iamax : tier.named("iamax", "complex-float complex-double")) {
    CHECK(reduced(iamax, {2, {1, 5}}) == 1);
    CHECK(reduced(iamax, {5, {3, -3}}) == 1);  // whose modulus is the smaller
    if (!tier.is_long) continue;
    CHECK(reduced(the("iamin", iamax.precision), {{3, -3}, 5}) == 1);
    CHECK(reduced(the("asum", iamax.precision), {{3, -4}}) == 7);
  }
  if (!tier.is_long) return;
  for (const Routine& search : tier.named("iamin imin", "double complex-double")) {
    CHECK(reduced(search, {3e40, 1e40}) == 1);
    CHECK(reduced(search, {3e-60, 1e-60}) == 1);
    CHECK(reduced(search, {1 + 0x1p-50, 1}) == 1);
  }
  for (const Routine& imax : tier.named("imax", "double"))
    CHECK(reduced(imax, {-3e40, -1e40}) == 1);
}

TIERED_TEST_CASE("a search passes over NaN, unless it comes first", "[level1][edge]") {
  for (const Routine& search : tier.named("search")) {
    INFO(search.title());
    const double best = seeks_largest(search) ? 5 : 1;
    CHECK(reduced(search, {3, not_a_number, best, not_a_number}) == 2);
    CHECK(reduced(search, {not_a_number, 3, best}) == 0);
    CHECK(reduced(search, {not_a_number}, many) == 0);
    CHECK(reduced(search, among(3, {{0, not_a_number}, {200'000, best}})) == 0);
    CHECK(reduced(search, among(not_a_number, {{0, 3}})) == 0);
    CHECK(reduced(search, among(not_a_number, {{0, 3}, {200'003, best}})) == 200'003);
  }
}

TIERED_TEST_CASE("a search among infinities finds a place", "[level1][edge]") {
  for (const Routine& search : tier.named("search")) {
    INFO(search.title());
    CHECK(reduced(search, {inf}, many) == 0);
    CHECK(reduced(search, {-inf}, many) == 0);
    CHECK(reduced(search, {inf, 3, inf}) == (seeks_largest(search) ? 0 : 1));
  }
}

TEST_CASE("a place past 2^24 is exact", "[level1][edge][long]") {
  constexpr Index size = (1 << 24) + 4;
  std::vector<clgemm::half> x(size, clgemm::half(1));
  x[size - 3] = clgemm::half(2);
  const clgemm::Vector<clgemm::half> view(upload(std::move(x)), size);
  CHECK(clgemm::Iamax<clgemm::half>{queue()}.blocking(view) == size - 3);
}

TIERED_TEST_CASE("an empty vector reduces to zero, its base, or the place -1", "[level1][edge]") {
  for (const Routine& routine : tier.named("reduction")) {
    INFO(routine.title());
    const double nothing = routine.name == "sdsdot" ? 7 : 0;
    CHECK(output_of(routine, scaled_by(square(0), 7, 0)) ==
          Values{routine.is("search") ? -1 : nothing});
  }
}

TIERED_TEST_CASE("a reduction takes a backward vector in its own order", "[level1][edge]") {
  Problem problem = holding(square(5), {{'x', {1, -5, 3, 3, -5}}});
  problem.x.increment = GENERATE(-1, -2);
  for (const Routine& search : tier.named("iamax imin"))
    CHECK(output_of(search, problem) == Values{1});
  for (const Routine& iamin : tier.named("iamin")) CHECK(output_of(iamin, problem) == Values{0});
  for (const Routine& imax : tier.named("imax")) CHECK(output_of(imax, problem) == Values{2});
  for (const Routine& asum : tier.named("asum")) CHECK(output_of(asum, problem) == Values{17});
}

TIERED_TEST_CASE("a reduction repeats the element of a vector with no increment",
                 "[level1][edge]") {
  Problem problem = holding(square(4), {{'x', {2}}});
  problem.x.increment = 0;
  for (const Routine& search : tier.named("search")) {
    CHECK(output_of(search, problem) == Values{0});
  }
  for (const Routine& sum : tier.named("sum asum")) CHECK(output_of(sum, problem) == Values{8});
  for (const Routine& nrm2 : tier.named("nrm2")) CHECK(output_of(nrm2, problem) == Values{4});
}

TIERED_TEST_CASE("a norm neither overflows nor underflows", "[level1][edge]") {
  for (const Routine& nrm2 : tier.named("nrm2")) {
    std::vector<double> scales = {1e20, 1e-30, 6e37, 1e-37};
    if (nrm2.input->is_double()) scales = {1e200, 1e-200, 3e307, 1e-307};
    if (nrm2.input == &element<clgemm::half>()) scales = {16000, 0x1p-24};
    for (const double scale : scales) {
      check_norm(nrm2, {3 * scale, 4 * scale}, 5 * scale);
      check_norm(nrm2, among(0, {{9, -3 * scale}, {many - 1, 4 * scale}}), 5 * scale);
      if (nrm2.input->is_complex) check_norm(nrm2, {{3 * scale, -4 * scale}}, 5 * scale);
    }
    check_norm(nrm2, {scales[1], 1, scales[0]}, scales[0]);
    check_norm(nrm2, {scales[1], 1}, 1);
    CHECK(reduced(nrm2, {0}, 100) == 0);
  }
}

TIERED_TEST_CASE("a norm is right at every scale", "[level1][edge]") {
  // Wherever the limits of its ranges are, some pair lies on both sides of each.
  for (const Routine& nrm2 : tier.named("nrm2", "float complex-float double bfloat16")) {
    const bool is_double = nrm2.input->is_double();
    const int lowest = is_double ? -1070 : (has_float_denormals() ? -130 : -124);
    for (int exponent = lowest; exponent <= (is_double ? 1020 : 124); ++exponent) {
      const double scale = std::ldexp(1, exponent);
      check_norm(nrm2, {5 * scale, 12 * scale}, 13 * scale);
    }
  }
}

TIERED_TEST_CASE("a norm passes on infinity and NaN", "[level1][edge]") {
  for (const Routine& nrm2 : tier.named("nrm2")) {
    INFO(nrm2.title());
    CHECK(reduced(nrm2, {1, -inf, inf}) == inf);
    CHECK(reduced(nrm2, among(1, {{200'000, inf}})) == inf);
    for (const double other : {0.0, 1e-30, 1.0, 1e30, inf}) {
      CHECK(std::isnan(reduced(nrm2, {other, not_a_number})));
      CHECK(std::isnan(reduced(nrm2, among(0, {{3, not_a_number}, {200'000, other}}))));
    }
  }
}

TIERED_TEST_CASE("16-bit vectors are summed in float", "[level1][edge]") {
  for (const Routine& routine : tier.named("dot dotu dotc sum asum", "half bfloat16")) {
    INFO(routine.title());
    CHECK(reduced(routine, {1}, 4096) == 4096);
    CHECK(reduced(routine, {1}, many) == many);
  }
  if (!tier.is_long) return;
  for (const Routine& nrm2 : tier.named("nrm2", "half bfloat16"))
    CHECK(reduced(nrm2, {1}, 4096) == 64);
  CHECK(reduced(the("dot", "half"), {2047}) == 2047 * 2047);
}

TEST_CASE("dsdot and sdsdot multiply and add in double", "[level1][edge]") {
  if (!facts().has_double) SKIP("no double precision");
  const Problem squared = holding(square(1), {{'x', {4097}}, {'y', {4097}}});
  CHECK(output_of(the("dsdot"), squared) == Values{16'785'409});
  CHECK(output_of(the("sdsdot"), scaled_by(squared, -0x1p24, 0)) == Values{8193});

  const Problem cancelling = holding(square(300'000), {{'x', {0x1p27, 1, -0x1p27}}, {'y', {1}}});
  CHECK(output_of(the("dsdot"), cancelling) == Values{100'000});
  CHECK(output_of(the("sdsdot"), scaled_by(cancelling, 0.5, 0)) == Values{100'000.5});
}
