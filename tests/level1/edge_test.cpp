// Special values and spacings in level 1, with results that are known without a reference.

#include "../support/blas/trial.hpp"
#include "../support/catch.hpp"

using namespace test::blas;
using clgemm::Vector;
using test::download;
using test::Index;
using test::upload;
using Floats = std::vector<float>;

namespace {

Problem with_increment(Problem problem, char letter, Index increment) {
  problem.spacing[letter].increment = increment;
  return problem;
}

/// Many of them are infinities, NaNs with payloads, denormals or negative zeros, in any format.
Bytes odd_bits(std::size_t count, test::Random& random) {
  Bytes bytes(count);
  for (unsigned char& byte : bytes) {
    byte = static_cast<unsigned char>(
        random.one_of({0x00, 0x80, 0x7C, 0x7F, 0xF0, 0xFF, random.between(0, 255)}));
  }
  return bytes;
}

}  // namespace

TEST_CASE("a negative increment starts from the end, and zero repeats", "[level1][edge]") {
  for (const Routine& axpy : named("axpy")) {
    INFO(axpy.title());
    const Problem rising = holding(Problem(3), {{'x', {3, 2, 1}}, {'y', {0}}});
    const Trial backwards(axpy, with_increment(rising, 'x', -1));
    CHECK(backwards.memory.at('x').get(0) == 1.0);
    CHECK(backwards.outcome() == Values{3, 2, 1});

    const Problem five = holding(Problem(3), {{'x', {5}}, {'y', {1, 2, 3}}});
    CHECK(outcome(axpy, with_increment(five, 'x', 0)) == Values{6, 7, 8});
  }
}

TEST_CASE("nothing past the last element of a vector changes", "[level1][edge]") {
  for (const Routine& routine : of_level(1)) {
    for (const Index size : {15, 144, 1025}) {
      Problem problem = scaled_by(Problem(size), 2, 3);
      problem.guard = 2000;
      CHECK(fault_in(routine, problem) == "none");
    }
  }
}

TEST_CASE("scal by zero keeps NaN, and fill clears it", "[level1][edge]") {
  const Problem problem = scaled_by(holding(Problem(100), {{'x', {not_a_number, 3, inf}}}), 0, 0);
  for (const Routine& scal : named("scal")) {
    INFO(scal.title());
    const Values x = outcome(scal, problem);
    CHECK(std::isnan(x.at(0).real()));
    CHECK(x.at(1) == 0.0);
    CHECK(std::isnan(x.at(2).real()));
    CHECK(fault_in(scal, problem) == "none");
  }
  for (const Routine& fill : named("fill")) CHECK(outcome(fill, problem) == Values(100));
}

TEST_CASE("fill rounds a double to 16 bits once", "[level1][edge]") {
  const auto x = test::filled(3, 1, clgemm::half(0));
  clgemm::Fill<clgemm::half>{test::queue()}(1 + 0x1p-11 + 0x1p-30, x.col(0));
  CHECK(test::holds_only(x, clgemm::half(1 + 0x1p-10F)));
}

TEST_CASE("scal with a negative increment scales every element", "[level1][edge]") {
  const Problem problem = scaled_by(holding(Problem(3), {{'x', {1, -5, 3}}}), 2, 0);
  for (const Routine& scal : named("scal")) {
    CHECK(outcome(scal, with_increment(problem, 'x', -1)) == Values{2, -10, 6});
  }
}

TEST_CASE("a real alpha scales the parts of a complex number separately", "[level1][edge]") {
  const Problem problem = scaled_by(holding(Problem(2), {{'x', {{inf, 1}, {3, -inf}}}}), 2, 0);
  const Routines by_reals = those(named("scal"), &Routine::has_real_alpha);
  CHECK(!by_reals.empty());
  for (const Routine& scal : by_reals) {
    CHECK(outcome(scal, problem) == Values{{inf, 2}, {6, -inf}});
  }
}

TEST_CASE("copy and swap keep every bit", "[level1][edge]") {
  test::Random random(1);
  for (const Routine& routine : named("copy swap")) {
    for (const Index increment : {1, -1}) {
      INFO(routine.title() << ", increment " << increment);
      constexpr Index size = 5003;
      const Bytes x = odd_bits(size * routine.input->bytes, random);
      const Bytes y = odd_bits(x.size(), random);
      Call call;
      call.vector('x') = {upload(x), size, increment};
      call.vector('y') = {upload(y), size, increment};
      routine.run(call);
      CHECK((download<unsigned char>(call.buffer('y')) == x));
      CHECK((download<unsigned char>(call.buffer('x')) == (routine.writes('x') ? y : x)));
    }
  }
}

TEST_CASE("a conjugating copy of aligned runs conjugates", "[level1][edge]") {
  for (const Routine& copy : named("copy", "complex-float complex-double")) {
    Trial trial(copy, holding(Problem(4096), {{'x', {{1, 2}}}}));
    trial.call.vector('x').conjugated = true;
    CHECK(trial.outcome() == Values(4096, {1, -2}));
  }
}

TEST_CASE("a map of 16-bit vectors rounds only its result", "[level1][edge]") {
  // Each has a product that is too large for a half.
  const Problem problem = holding(Problem(1), {{'x', {60000}}, {'y', {-60000}}, {'z', {60000}}});
  CHECK(outcome(the("axpy", "half"), scaled_by(problem, 2, 0)) == Values{60000});
  CHECK(outcome(the("axpby", "half"), scaled_by(problem, 3, 2)) == Values{60000});
  CHECK(outcome(the("rot", "half"), scaled_by(problem, 2, -3)) == Values{60000});
  const Problem squares = holding(Problem(1), {{'x', {1024}}, {'y', {1024}}});
  CHECK(outcome(the("had", "half"), scaled_by(squares, 0x1p-18, 0)) == Values{4});

  // 257 is not a bfloat16, but 258 is.
  const Problem ones = holding(Problem(1), {{'x', {1}}, {'y', {1}}});
  CHECK(outcome(the("axpy", "bfloat16"), scaled_by(ones, 257, 0)) == Values{258});
}

TEST_CASE("the flag of rotm says which entries count", "[level1][edge]") {
  const auto rotated = [](float flag) {
    const cl::Buffer both = upload<float>({1, 10});
    clgemm::Rotm<float>{test::queue()}(Vector<float>(both, 1), Vector<float>(both, 1, 1, 1),
                                       {flag, 2, 3, 4, 5});
    return download<float>(both);
  };
  CHECK(rotated(-1) == Floats{42, 53});
  CHECK(rotated(0) == Floats{41, 13});
  CHECK(rotated(1) == Floats{12, 49});
  CHECK(rotated(-2) == Floats{1, 10});
  for (const float flag : {2.F, -3.F, 0.5F, static_cast<float>(not_a_number)}) {
    CHECK(test::thrown<clgemm::ArgumentError>([&] { rotated(flag); }) ==
          "rotm: the flag of h, its first entry, must be -2, -1, 0 or 1");
  }
}

TEST_CASE("the vectors of a map may be the very same elements", "[level1][edge]") {
  const Values values = {{1, 2}, -3, {2, -1}, 0, 3};
  for (const Routine& routine : named("copy swap axpy axpby had")) {
    for (const Index increment : {1, -2}) {
      Problem problem = holding(Problem(1003), {{'x', values}, {'y', values}, {'z', values}});
      for (auto& [letter, spacing] : problem.spacing) spacing.increment = increment;
      const Trial trial(routine, scaled_by(problem, 2, -3));
      Call shared = trial.call;
      for (const char letter : routine.operands()) {
        shared.buffer(letter) = shared.buffer(routine.outputs().back());
      }
      routine.run(shared);
      CHECK(trial.fault() == "none");
    }
  }
}

TEST_CASE("rows and columns of one matrix are operands if they do not cross", "[level1][edge]") {
  const auto a = clgemm::row_major<float>(upload<float>({1, 2, 3, 4, 5, 6, 7, 8, 9}), 3, 3);
  clgemm::Swap<float>{test::queue()}(a.col(0), a.col(2));
  CHECK(download<float>(a.buffer()) == Floats{3, 2, 1, 6, 5, 4, 9, 8, 7});
  clgemm::Axpy<float>{test::queue()}(-2, a.row(0), a.row(1));
  CHECK(download<float>(a.buffer()) == Floats{3, 2, 1, 0, 1, 2, 9, 8, 7});
  clgemm::Copy<float>{test::queue()}(a.block(1, 0, 2, 1).col(0), a.block(0, 1, 1, 2).row(0));
  CHECK(download<float>(a.buffer()) == Floats{3, 0, 9, 0, 1, 2, 9, 8, 7});
  // Inputs may cross, and the result may lie between their elements.
  clgemm::Dot<float>{test::queue()}(a.diagonal(), a.col(0), a.block(0, 1, 1, 1).row(0));
  CHECK(download<float>(a.buffer()) == Floats{3, 72, 9, 0, 1, 2, 9, 8, 7});
}
