// Special values and spacings in level 1, with results that are known without a reference.

#include "../support/check.hpp"

using namespace test;
using clgemm::Vector;
using Floats = std::vector<float>;

namespace {

/// Many of them are infinities, NaNs with payloads, denormals or negative zeros, in any format.
Bytes odd_bits(std::size_t count, Random& random) {
  Bytes bytes(count);
  for (unsigned char& byte : bytes) {
    byte = static_cast<unsigned char>(
        random.one_of({0x00, 0x80, 0x7C, 0x7F, 0xF0, 0xFF, random.between(0, 255)}));
  }
  return bytes;
}

}  // namespace

TIERED_TEST_CASE("a negative increment starts from the end, and zero repeats", "[level1][edge]") {
  for (const Routine& axpy : tier.named("axpy")) {
    INFO(axpy.title());
    const Problem rising = holding(square(3), {{'x', {3, 2, 1}}, {'y', {0}}});
    const TestCall backwards(axpy, with_increment(rising, 'x', -1));
    CHECK(backwards.initial('x').get(0) == 1.0);
    CHECK(backwards.output() == Values{3, 2, 1});

    const Problem five = holding(square(3), {{'x', {5}}, {'y', {1, 2, 3}}});
    CHECK(output_of(axpy, with_increment(five, 'x', 0)) == Values{6, 7, 8});
  }
}

TIERED_TEST_CASE("nothing past the last element of a vector changes", "[level1][edge]") {
  for (const Routine& routine : tier.named("level1")) {
    for (const Index size : {15, 144, 1025}) {
      Problem problem = scaled_by(square(size), 2, 3);
      for (const char letter : routine.operands()) problem[letter].guard = 2000;
      check(routine, problem);
    }
  }
}

TIERED_TEST_CASE("scal by zero keeps NaN, and fill clears it", "[level1][edge]") {
  const Problem problem = scaled_by(holding(square(100), {{'x', {not_a_number, 3, inf}}}), 0, 0);
  for (const Routine& scal : tier.named("scal")) {
    INFO(scal.title());
    const Values x = output_of(scal, problem);
    CHECK(std::isnan(x.at(0).real()));
    CHECK(x.at(1) == 0.0);
    CHECK(std::isnan(x.at(2).real()));
    check(scal, problem);
  }
  for (const Routine& fill : tier.named("fill")) CHECK(output_of(fill, problem) == Values(100));
}

TEST_CASE("fill rounds a double to 16 bits once", "[level1][edge][long]") {
  const auto x = filled(3, 1, clgemm::half(0));
  clgemm::Fill<clgemm::half>{queue()}(1 + 0x1p-11 + 0x1p-30, x.col(0));
  CHECK(holds_only(x, clgemm::half(1 + 0x1p-10F)));
}

TIERED_TEST_CASE("scal with a negative increment scales every element", "[level1][edge]") {
  const Problem problem = scaled_by(holding(square(3), {{'x', {1, -5, 3}}}), 2, 0);
  for (const Routine& scal : tier.named("scal")) {
    CHECK(output_of(scal, with_increment(problem, 'x', -1)) == Values{2, -10, 6});
  }
}

TIERED_TEST_CASE("a real alpha scales the parts of a complex number separately", "[level1][edge]") {
  const Problem problem = scaled_by(holding(square(2), {{'x', {{inf, 1}, {3, -inf}}}}), 2, 0);
  const Routines by_reals = those(tier.named("scal"), &Routine::has_real_alpha);
  CHECK(!by_reals.empty());
  for (const Routine& scal : by_reals) {
    CHECK(output_of(scal, problem) == Values{{inf, 2}, {6, -inf}});
  }
}

TIERED_TEST_CASE("copy and swap keep every bit", "[level1][edge]") {
  Random random(1);
  for (const Routine& routine : tier.named("copy swap")) {
    for (const Index increment : {1, -1}) {
      INFO(routine.title() << ", increment " << increment);
      constexpr Index size = 5003;
      const Bytes x = odd_bits(size * routine.input->bytes, random);
      const Bytes y = odd_bits(x.size(), random);
      Call call = TestCall(routine, {size}).call;
      call.x.buffer = upload(x);
      call.y.buffer = upload(y);
      call.x.increment = call.y.increment = increment;
      routine.run(call);
      CHECK((download<unsigned char>(call.y.buffer) == x));
      CHECK((download<unsigned char>(call.x.buffer) == (routine.writes('x') ? y : x)));
    }
  }
}

TIERED_TEST_CASE("a conjugating copy of aligned runs conjugates", "[level1][edge]") {
  for (const Routine& copy : tier.named("copy", "complex-float complex-double")) {
    TestCall tested(copy, holding(square(4096), {{'x', {{1, 2}}}}));
    tested.call.x.conjugated = true;
    CHECK(tested.output() == Values(4096, {1, -2}));
  }
}

TEST_CASE("a map of 16-bit vectors rounds only its result", "[level1][edge][long]") {
  // Each has a product that is too large for a half.
  const Problem problem = holding(square(1), {{'x', {60000}}, {'y', {-60000}}, {'z', {60000}}});
  CHECK(output_of(the("axpy", "half"), scaled_by(problem, 2, 0)) == Values{60000});
  CHECK(output_of(the("axpby", "half"), scaled_by(problem, 3, 2)) == Values{60000});
  CHECK(output_of(the("rot", "half"), scaled_by(problem, 2, -3)) == Values{60000});
  const Problem squares = holding(square(1), {{'x', {1024}}, {'y', {1024}}});
  CHECK(output_of(the("had", "half"), scaled_by(squares, 0x1p-18, 0)) == Values{4});

  // 257 is not a bfloat16, but 258 is.
  const Problem ones = holding(square(1), {{'x', {1}}, {'y', {1}}});
  CHECK(output_of(the("axpy", "bfloat16"), scaled_by(ones, 257, 0)) == Values{258});
}

TEST_CASE("the flag of rotm says which entries count", "[level1][edge]") {
  const auto rotated = [](float flag) {
    const cl::Buffer both = upload<float>({1, 10});
    clgemm::Rotm<float>{queue()}(Vector<float>(both, 1), Vector<float>(both, 1, 1, 1),
                                 {flag, 2, 3, 4, 5});
    return download<float>(both);
  };
  CHECK(rotated(-1) == Floats{42, 53});
  CHECK(rotated(0) == Floats{41, 13});
  CHECK(rotated(1) == Floats{12, 49});
  CHECK(rotated(-2) == Floats{1, 10});
  for (const float flag : {2.F, -3.F, 0.5F, static_cast<float>(not_a_number)}) {
    CHECK(thrown<clgemm::ArgumentError>([&] { rotated(flag); }) ==
          "rotm: the flag of h, its first entry, must be -2, -1, 0 or 1");
  }
}

TIERED_TEST_CASE("the vectors of a map may be the very same elements", "[level1][edge]") {
  const Values values = {{1, 2}, -3, {2, -1}, 0, 3};
  for (const Routine& routine : tier.named("copy swap axpy axpby had")) {
    for (const Index increment : {1, -2}) {
      Problem problem = holding(square(1003), {{'x', values}, {'y', values}, {'z', values}});
      problem.x.increment = problem.y.increment = problem.z.increment = increment;
      const TestCall tested(routine, scaled_by(problem, 2, -3));
      Call shared = tested.call;
      for (const char letter : routine.operands()) {
        shared[letter].buffer = shared[routine.outputs().back()].buffer;
      }
      routine.run(shared);
      CHECK(tested.verify());
    }
  }
}

TEST_CASE("rows and columns of one matrix are operands if they do not cross", "[level1][edge]") {
  const auto a = clgemm::row_major<float>(upload<float>({1, 2, 3, 4, 5, 6, 7, 8, 9}), 3, 3);
  clgemm::Swap<float>{queue()}(a.col(0), a.col(2));
  CHECK(download<float>(a.buffer()) == Floats{3, 2, 1, 6, 5, 4, 9, 8, 7});
  clgemm::Axpy<float>{queue()}(-2, a.row(0), a.row(1));
  CHECK(download<float>(a.buffer()) == Floats{3, 2, 1, 0, 1, 2, 9, 8, 7});
  clgemm::Copy<float>{queue()}(a.block(1, 0, 2, 1).col(0), a.block(0, 1, 1, 2).row(0));
  CHECK(download<float>(a.buffer()) == Floats{3, 0, 9, 0, 1, 2, 9, 8, 7});
  // Inputs may cross, and the result may lie between their elements.
  clgemm::Dot<float>{queue()}(a.diagonal(), a.col(0), a.block(0, 1, 1, 1).row(0));
  CHECK(download<float>(a.buffer()) == Floats{3, 72, 9, 0, 1, 2, 9, 8, 7});
}
