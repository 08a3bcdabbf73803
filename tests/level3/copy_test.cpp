// Omatcopy's conversions, and copies in place.

#include <cfloat>

#include "../support/check.hpp"

using namespace test;
using clgemm::bfloat16;
using clgemm::half;

namespace {

/// A matrix of five columns, or its transpose, so that both wide loads and edges take part.
template <class To, class From>
std::vector<To> converted(std::vector<From> values, bool transposes, clgemm::Scalar<To> alpha = 1) {
  const std::size_t count = values.size();
  const auto rows = static_cast<Index>(count + 4) / 5;
  values.resize(static_cast<std::size_t>(5 * rows));
  const auto a = clgemm::col_major<From>(upload(values), rows, 5);
  const cl::Buffer buffer = upload(std::vector<To>(values.size()));
  const auto b =
      transposes ? clgemm::row_major<To>(buffer, rows, 5) : clgemm::col_major<To>(buffer, rows, 5);
  clgemm::Omatcopy<To>{queue()}(alpha, a, b);

  const std::vector<To> stored = download<To>(buffer);
  std::vector<To> result;
  for (Index i = 0; result.size() < count; ++i) {
    result.push_back(
        stored[static_cast<std::size_t>(i % rows * b.row_stride() + i / rows * b.col_stride())]);
  }
  return result;
}

template <class Narrow>
constexpr unsigned bits_of_infinity = std::is_same_v<Narrow, half> ? 0x7C00 : 0x7F80;

template <class Narrow>
double value_of(unsigned bits) {
  return static_cast<float>(Narrow::from_bits(static_cast<std::uint16_t>(bits)));
}

/// The first that counts: a bfloat16 below the normal range is a float below it too.
template <class Narrow>
unsigned least_bits() {
  return std::is_same_v<Narrow, half> || has_float_denormals() ? 0 : 0x80;
}

/// Every finite value of either sign, every point half-way to the next, and that point's nearest
/// neighbours. In double those neighbours are what a detour through float gets wrong.
template <class Narrow, class Wide>
void check_rounding_at_every_tie() {
  std::vector<Wide> values;
  std::vector<unsigned> right;
  for (unsigned bits = least_bits<Narrow>(); bits < bits_of_infinity<Narrow>; ++bits) {
    const double low = value_of<Narrow>(bits);
    const double step = bits + 1 < bits_of_infinity<Narrow> ? value_of<Narrow>(bits + 1) - low
                                                            : low - value_of<Narrow>(bits - 1);
    const auto tie = static_cast<Wide>(low + step / 2);
    for (const unsigned sign : {0U, 0x8000U}) {
      for (const auto& [value, nearest] :
           {std::pair{static_cast<Wide>(low), bits}, std::pair{std::nextafter(tie, Wide{0}), bits},
            std::pair{tie, bits + bits % 2},
            std::pair{std::nextafter(tie, static_cast<Wide>(inf)), bits + 1}}) {
        values.push_back(sign == 0 ? value : -value);
        right.push_back(sign | nearest);
      }
    }
  }
  for (const bool transposes : {false, true}) {
    const std::vector<Narrow> found = converted<Narrow>(values, transposes);
    const auto wrong = std::mismatch(found.begin(), found.end(), right.begin(),
                                     [](Narrow x, unsigned bits) { return x.bits() == bits; });
    if (wrong.first != found.end()) {
      const Wide value = values[static_cast<std::size_t>(wrong.first - found.begin())];
      FAIL_CHECK(std::hexfloat << value << " became " << std::hex << wrong.first->bits() << ", not "
                               << *wrong.second);
    }
    const std::vector<Narrow> special =
        converted<Narrow, Wide>({static_cast<Wide>(-inf), std::numeric_limits<Wide>::max(),
                                 static_cast<Wide>(not_a_number)},
                                transposes);
    CHECK(special[0].bits() == (0x8000 | bits_of_infinity<Narrow>));
    CHECK(special[1].bits() == bits_of_infinity<Narrow>);
    CHECK(std::isnan(static_cast<float>(special[2])));
  }
}

template <class To, class Narrow>
void check_every_value_of() {
  std::vector<Narrow> values;
  for (unsigned bits = least_bits<Narrow>(); bits <= bits_of_infinity<Narrow>; ++bits) {
    for (const unsigned sign : {0U, 0x8000U}) {
      values.push_back(Narrow::from_bits(static_cast<std::uint16_t>(sign | bits)));
    }
  }
  const std::vector<To> found = converted<To>(values, false);
  CHECK(std::equal(found.begin(), found.end(), values.begin(), [](To x, Narrow from) {
    const auto right = static_cast<double>(To(static_cast<float>(from)));
    return static_cast<double>(x) == right &&
           std::signbit(static_cast<double>(x)) == std::signbit(right);
  }));
}

}  // namespace

TEST_CASE("Omatcopy converts between any two types", "[level3][copy][long]") {
  Random random(1);
  for (const Routine& routine : named("omatcopy", "conversion")) {
    // Rounding is left to the tests below.
    for (const int orientation : {0, 2}) {
      Problem problem = randomized(routine, oriented({77, 45}, orientation), random);
      problem.integers = true;
      problem.alpha = {-2, 3};
      check(routine, problem);
    }
  }
}

TIERED_TEST_CASE("a copy is right in whole tiles, and in edges of any width", "[level3][copy]") {
  Random random(2);
  for (const Routine& routine : tier.named("omatcopy", "float double half bfloat16")) {
    for (const int orientation : {0, 2}) {
      // A CPU's last tiles hold a whole number of vectors, or more, or less than one.
      for (const Problem& sizes : Problems{{288, 144}, {531, 275}, {259, 130}, {515, 150}}) {
        const Problem problem = randomized(routine, oriented(sizes, orientation), random);
        for (const double alpha : {1.0, -3.0}) check(routine, scaled_by(problem, alpha, 0));
      }
    }
  }
}

TEST_CASE("Omatcopy narrows floats to halves", "[level3][copy]") {
  CHECK(converted<half, float>({1 + 0x3p-11F}, false)[0] == 1 + 0x1p-9F);
}

TEMPLATE_TEST_CASE("Omatcopy rounds floats to nearest, ties to even", "[level3][copy][long]", half,
                   bfloat16) {
  check_rounding_at_every_tie<TestType, float>();
}

TEMPLATE_TEST_CASE("Omatcopy rounds doubles once", "[level3][copy][long]", half, bfloat16) {
  if (!supports<double>()) SKIP("no double precision");
  check_rounding_at_every_tie<TestType, double>();
}

TEST_CASE("Omatcopy reads every 16-bit value exactly", "[level3][copy][long]") {
  check_every_value_of<float, half>();
  check_every_value_of<float, bfloat16>();
  check_every_value_of<half, bfloat16>();
  check_every_value_of<bfloat16, half>();
}

TEST_CASE("Omatcopy multiplies in the wider type", "[level3][copy][long]") {
  CHECK(converted<half, float>({1e10F}, false, 1e-10F)[0] == 1);
  CHECK(converted<float, half>({half(60000)}, false, 1000)[0] == 6e7F);
  if (!supports<double>()) SKIP("no double precision");
  CHECK(converted<float, double>({0x1p150}, false, 0x1p-100F)[0] == 0x1p50F);
  CHECK(converted<double, float>({FLT_MAX}, false, 0.1)[0] == double{FLT_MAX} * 0.1);
  const std::vector<double> near_ties = {1 + 0x1p-24, 1 + 0x1p-24 + 0x1p-52, 1 + 0x3p-24};
  CHECK(converted<float>(near_ties, true) == std::vector{1.F, 1 + 0x1p-23F, 1 + 0x1p-22F});
}

TEST_CASE("a transposing copy keeps its conjugation", "[level3][copy][edge]") {
  const auto a = filled(64, 64, ComplexFloat(1, 2));
  const auto b = filled(64, 64, ComplexFloat(0));
  clgemm::Omatcopy<ComplexFloat>{queue()}(1, adjoint(a), b);
  CHECK(holds_only(b, ComplexFloat(1, -2)));
}

TIERED_TEST_CASE("a copy's output may be the very same elements as A", "[level3][copy]") {
  for (const Routine& routine : tier.named("omatcopy dgmm", "float complex-float half")) {
    for (const int orientation : {0, 14}) {
      Problem problem = oriented(scaled_by({77, 45}, {-2, 1}, 0), orientation);
      problem.shared_ld = 80;
      problem.x.offset = 80 * problem.shared_ld;
      check(routine, problem);
    }
  }
}

TEST_CASE("a copy cannot transpose or convert in place", "[level3][copy][errors]") {
  const auto a = filled(8, 8, 1.F);
  const auto x = filled(8, 1, 2.F).col(0);
  CHECK(contains(argument_error_of([&] { clgemm::Omatcopy<float>{queue()}(2, transposed(a), a); }),
                 "omatcopy: B overlaps A"));
  const auto halves = clgemm::col_major<half>(a.buffer(), 8, 8);
  CHECK(contains(argument_error_of([&] { clgemm::Omatcopy<half>{queue()}(2, a, halves); }),
                 "omatcopy: B overlaps A"));
  CHECK(contains(argument_error_of([&] { clgemm::Dgmm<float>{queue()}(x, transposed(a), a); }),
                 "dgmm: C overlaps A"));
  CHECK(contains(argument_error_of([&] { clgemm::Dgmm<float>{queue()}(a.diagonal(), a, a); }),
                 "dgmm: C overlaps x"));
  CHECK(holds_only(a, 1.F));
}
