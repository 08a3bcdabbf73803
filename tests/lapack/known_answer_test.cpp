// Small calls whose results pin down the conventions. Matrices are written row by row.

#include "check.hpp"

namespace test::lapack {
namespace {

using Numbers = std::map<char, Values>;

bool is_near(const Values& found, const Values& right, const Element& type) {
  const auto agree = [&](Value x, Value y) {
    return magnitude(x - y) <= 16 * type.epsilon * magnitude(y);
  };
  return std::equal(found.begin(), found.end(), right.begin(), right.end(), agree);
}

/// The complex factorisations have answers of their own.
Methods with_complex(Tier tier, const std::string& name) {
  Methods all = methods(tier, name);
  if (!tier.is_long) all.push_back(method(name, "complex-float"));
  return all;
}

void check_answer(const Method& method, Task task, const Numbers& given, const Numbers& right) {
  task.given = given;
  const Operands found = result_of(method, task);
  for (const auto& [letter, values] : right) {
    const Values elements = found.at(letter).by_rows();
    INFO(method.title() << ": " << letter << " is " << Catch::Detail::stringify(elements));
    CHECK(is_near(elements, values, *method.type));
  }
}

}  // namespace

TIERED_TEST_CASE("Cholesky's known answers", "[lapack]") {
  for (const Method& potrf : with_complex(tier, "potrf")) {
    // The harness mirrors the factor.
    check_answer(potrf, sized(3, 3), {{'A', {4, 2, 6, 2, 17, 7, 6, 7, 14}}},
                 {{'A', {2, 1, 3, 1, 4, 1, 3, 1, 2}}, {'r', {0}}});
    check_answer(potrf, sized(2, 2), {{'A', {1, 2, 2, 4}}}, {{'r', {2}}});
    check_answer(potrf, sized(1, 1), {{'A', {not_a_number}}}, {{'r', {1}}});
    if (potrf.type->is_complex) {
      check_answer(potrf, sized(2, 2), {{'A', {4, {2, -4}, {2, 4}, 14}}},
                   {{'A', {2, {1, -2}, {1, 2}, 3}}});
    }
  }
  for (const Method& potrs : methods(tier, "potrs"))
    check_answer(potrs, sized(2, 2, 1), {{'A', {2, 1, 1, 4}}, {'B', {8, 36}}}, {{'B', {1, 2}}});
}

TIERED_TEST_CASE("LU's known answers", "[lapack]") {
  for (const Method& getrf : with_complex(tier, "getrf")) {
    check_answer(getrf, sized(2, 2), {{'A', {1, 3, 2, 4}}},
                 {{'A', {2, 4, 0.5, 1}}, {'x', {1, 1}}, {'r', {0}}});
    check_answer(getrf, sized(3, 3), {{'A', {0, 1, 1, 0, 2, 5, 0, 4, 2}}},
                 {{'A', {0, 1, 1, 0, 4, 2, 0, 0.5, 4}}, {'x', {0, 2, 2}}, {'r', {1}}});
    // The second is larger by |re| + |im|, and smaller by its modulus.
    if (getrf.type->is_complex)
      check_answer(getrf, sized(2, 1), {{'A', {5, {3, 3}}}}, {{'x', {1}}});
  }
  for (const Method& getrs : methods(tier, "getrs")) {
    const Values b = getrs.is_on_right ? Values{5, 11} : Values{7, 10};
    check_answer(getrs, sized(2, 2, 1), {{'A', {2, 4, 0.5, 1}}, {'x', {1, 1}}, {'B', b}},
                 {{'B', {1, 2}}});
  }
  for (const Method& laswp : methods(tier, "laswp")) {
    check_answer(laswp, sized(3, 3, 1), {{'x', {2, 2, 2}}, {'B', {1, 2, 3}}},
                 {{'B', laswp.is_on_right ? Values{2, 3, 1} : Values{3, 1, 2}}});
  }
}

TIERED_TEST_CASE("of equal pivots Getrf takes the first", "[lapack]") {
  for (const Method& getrf : methods(tier, "getrf")) {
    for (const Index rows : {40, 300}) {
      for (const Index first : {0, 1, 15, 16, 33}) {
        Task task = sized(rows, 1);
        for (const Index row : {first + 1, first + 4, rows - 1})
          task.planted.push_back({'A', row, 0, 2});
        task.planted.push_back({'A', first, 0, -2});
        check_answer(getrf, task, {{'A', {1}}}, {{'x', {static_cast<double>(first)}}});
      }
    }
    // Once rows 0 and 3 are exchanged, the first of the tied rows is no longer the first given.
    check_answer(getrf, sized(4, 2), {{'A', {0, 1, 0, 0, 0, -1, 1, 0}}}, {{'x', {3, 2}}});
  }
}

TIERED_TEST_CASE("QR's known answers", "[lapack]") {
  for (const Method& geqrf : with_complex(tier, "geqrf")) {
    check_answer(geqrf, sized(2, 1), {{'A', {3, 4}}}, {{'A', {-5, 0.5}}, {'x', {1.6}}});
    check_answer(geqrf, sized(2, 1), {{'A', {-3, 4}}}, {{'A', {5, -0.5}}, {'x', {1.6}}});
    check_answer(geqrf, sized(2, 1), {{'A', {3, 0}}}, {{'A', {3, 0}}, {'x', {0}}});
    check_answer(geqrf, sized(2, 1), {{'A', {3e20, 4e20}}}, {{'A', {-5e20, 0.5}}});
    check_answer(geqrf, sized(2, 1), {{'A', {3e-30, 4e-30}}}, {{'A', {-5e-30, 0.5}}});
    if (geqrf.type->is_complex)
      check_answer(geqrf, sized(1, 1), {{'A', {{3, 4}}}}, {{'A', {-5}}, {'x', {{1.6, 0.8}}}});
  }
  for (const Method& orgqr : methods(tier, "orgqr")) {
    check_answer(orgqr, sized(2, 1, 2), {{'A', {not_a_number, 0.5}}, {'x', {1.6}}},
                 {{'B', {-0.6, -0.8, -0.8, 0.6}}});
  }
  for (const Method& gels : methods(tier, "gels")) {
    Task line = sized(3, 2, 1);
    line.given = {{'A', {1, -1, 1, 0, 1, 1}}, {'B', {1, 5, 3}}};
    INFO(gels.title());
    CHECK(is_near(result_of(gels, line).at('B').resized(2, 1).elements(), {3, 1}, *gels.type));
    check_answer(gels, sized(1, 2, 1), {{'A', {3, 4}}, {'B', {25, not_a_number}}},
                 {{'B', {3, 4}}, {'r', {0}}});
  }
}

TIERED_TEST_CASE("factorisations take subnormal pivots, which have no reciprocal", "[lapack]") {
  if (!has_float_denormals()) SKIP("the device flushes subnormal numbers");
  for (const Method& method : methods(tier, "getrf geqrf")) {
    const double unit = method.type->is_double() ? 0x1p-1060 : 0x1p-140;
    const Values factors = method.is("getrf") ? Values{4 * unit, 0.75} : Values{-5 * unit, 0.5};
    check_answer(method, sized(2, 1), {{'A', {3 * unit, 4 * unit}}}, {{'A', factors}});
  }
}

}  // namespace test::lapack
