// Scalars that lie on the device.

#include "../support/binding.hpp"
#include "../support/check.hpp"
#include "../support/concurrency.hpp"
#include "../support/made_up.hpp"
#include "../support/mock_driver.hpp"

using namespace test;
using clgemm::Vector;
using Floats = std::vector<float>;

namespace {

template <class T>
Vector<T> numbers(const std::vector<T>& values) {
  return {upload(values), static_cast<Index>(values.size())};
}

template <class T>
clgemm::DeviceScalar<T> number(T value) {
  return on_device(numbers<T>({T(99), value}).segment(1, 1));
}

/// The call's alpha or beta, in a form that its seed picks. Every form is exact.
template <class T, Value Problem::*Which>
struct OnDevice : arg::Plain {
  static auto from(const Call& call) {
    using Scalar = clgemm::Scalar<T>;
    const auto of = [](Value x) { return number(narrowed<Scalar>(x)); };
    const Value wanted = call.*Which;
    const Value divisor = is_complex<T> ? Value(0, 4) : 4;
    if (call.seed % 3 == 0) return of(wanted);
    if (call.seed % 3 == 1) return -of(-wanted * divisor) / of(divisor);
    return narrowed<Scalar>(wanted * divisor) / of(divisor);
  }
};

template <class T, class P = Auto>
Routines with_device_scalars() {
  using namespace arg;
  using DeviceAlpha = OnDevice<T, &Problem::alpha>;
  using DeviceBeta = OnDevice<T, &Problem::beta>;
  using Axpby = clgemm::Axpby<T, P>;
  return {row<T, clgemm::Scal<T, P>, DeviceAlpha, X<T>>("scal"),
          row<T, clgemm::Axpy<T, P>, DeviceAlpha, X<T>, Y<T>>("axpy"),
          row<T, Axpby, DeviceAlpha, X<T>, DeviceBeta, Y<T>>("axpby"),
          row<T, Axpby, DeviceAlpha, X<T>, Beta<T>, Y<T>>("axpby"),
          row<T, Axpby, Alpha<T>, X<T>, DeviceBeta, Y<T>>("axpby")};
}

/// The harness fills a vector with NaN if its scalar is zero.
void check_device_scalars(const Routines& routines) {
  Random random(1);
  for (const Routine& routine : those(routines, &Routine::is_supported)) {
    check_any_sizes(routine, 20, 3000, random);
    check(routine, aligned(large_for(routine)));
    for (const unsigned seed : {0U, 1U, 2U}) {
      Problem problem = square(2100);
      problem.seed = seed;
      check_each(routine,
                 {scaled_by(problem, 0, 2), scaled_by(problem, 2, 0), scaled_by(problem, 0, 0)});
    }
  }
}

/// What a scalar amounts to.
template <class T>
T value_of(const clgemm::DeviceScalar<T>& scalar) {
  const Vector<T> one = numbers<T>({1});
  clgemm::Scal<T>{queue()}(scalar, one);
  return download<T>(one.buffer()).at(0);
}

}  // namespace

TIERED_TEST_CASE("scalars on the device act as those on the host", "[level1][device-scalars]") {
  check_device_scalars(with_device_scalars<float>());
  if (!tier.is_long) return;
  check_device_scalars(with_device_scalars<clgemm::half>());
  check_device_scalars(only("axpy", with_device_scalars<double>()));
  check_device_scalars(only("axpby", with_device_scalars<ComplexDouble>()));
  if (facts().max_group_size < 7) return;
  check_device_scalars(only("axpy", with_device_scalars<ComplexFloat, Level1Of<7, 3, 2>>()));
}

TEST_CASE("scalars on the device are right as if on a GPU", "[level1][device-scalars][long]") {
  MockDriver mock;
  mock.disguise_as(made_up_devices().at("16 KB local"));
  check_device_scalars(only("axpy axpby", with_device_scalars<float>()));
}

TEST_CASE("a scalar on the device takes factors and one division", "[level1][device-scalars]") {
  CHECK(value_of(3 * -number(5.F)) == -15);
  CHECK(value_of(number(21.F) / number(7.F)) == 3);
  CHECK(value_of(3 * number(8.F) / (2 * -number(4.F))) == -3);
  CHECK(value_of(-(1 / number(4.F))) == -0.25F);
  CHECK(value_of(number(0x1p127F) / number(0x1p127F)) == 1);

  const auto quotient = number(1.F) / number(2.F);
  const std::string refusal = "on_device: a quotient cannot be a part of another quotient";
  CHECK(argument_error_of([&] { return quotient / number(2.F); }) == refusal);
  CHECK(argument_error_of([&] { return 1 / quotient; }) == refusal);
}

TEST_CASE("a denominator of zero gives zero, and hides no NaN", "[level1][device-scalars]") {
  constexpr float nan = std::numeric_limits<float>::quiet_NaN();
  CHECK(value_of(number(0.F) / number(0.F)) == 0);
  CHECK(value_of(number(3.F) / number(-0.F)) == 0);
  CHECK(value_of(number(3.F) / (0 * number(2.F))) == 0);
  CHECK(std::isnan(value_of(number(nan) / number(0.F))));
  CHECK(std::isnan(value_of(number(0.F) / number(nan))));
}

TEST_CASE("a complex scalar on the device may be conjugated, real or huge",
          "[level1][device-scalars]") {
  using Complex = ComplexFloat;
  CHECK(value_of(number(Complex(-1, 7)) / number(Complex(1, 1))) == Complex(3, 4));
  CHECK(value_of(on_device(conjugated(numbers<Complex>({{1, 2}})))) == Complex(1, -2));
  CHECK(value_of(Complex(0, 1) * number(Complex(1, 2))) == Complex(-2, 1));
  CHECK(value_of(number(Complex(0x1p101F, 0)) / number(Complex(0x1p100F, 0x1p100F))) ==
        Complex(1, -1));
  CHECK(value_of(number(Complex(1, 2)) / number(Complex())) == Complex());
  CHECK(value_of(number(Complex(2, 6)) / number(2.F)) == Complex(1, 3));

  const auto x = numbers<Complex>({{0, 4}, 0});
  const auto norm = numbers<float>({0});
  clgemm::Nrm2<Complex>{queue()}(x, norm);
  clgemm::Scal<Complex>{queue()}(1 / on_device(norm), x);
  CHECK(download<Complex>(x.buffer()) == std::vector<Complex>{{0, 1}, 0});
}

TEST_CASE("conjugate gradients stays at an exact solution", "[level1][device-scalars]") {
  const clgemm::Dot<float> dot{queue()};
  const clgemm::Axpy<float> axpy{queue()};
  const clgemm::Axpby<float> axpby{queue()};
  const auto x = numbers<float>({0, 0});
  const auto residual = numbers<float>({2, -6});
  const auto direction = numbers<float>({2, -6});
  const auto product = numbers<float>({0, 0});
  const auto scalars = numbers<float>({40, 0, 0});
  for (Index step = 0; step < 4; ++step) {
    const auto squares = scalars.segment(step % 2, 1);
    const auto next_squares = scalars.segment(1 - step % 2, 1);
    axpby(2, direction, 0, product);  // A is 2 I, so the first step solves it
    dot(direction, product, scalars.segment(2, 1));
    const auto distance = on_device(squares) / on_device(scalars.segment(2, 1));
    axpy(distance, direction, x);
    axpy(-distance, product, residual);
    dot(residual, residual, next_squares);
    axpby(1, residual, on_device(next_squares) / on_device(squares), direction);
  }
  CHECK(download<float>(x.buffer()) == Floats{1, -3});
  CHECK(download<float>(direction.buffer()) == Floats{0, 0});
}

TEST_CASE("a scalar on the device is read only after the call's events",
          "[level1][device-scalars]") {
  const cl::CommandQueue on = queue_of_each_kind();
  if (on() == nullptr) SKIP("no out-of-order queues");
  const clgemm::Scal<float> scal{on};
  const auto x = numbers<float>({1, 2});
  cl::Buffer late = upload<float>({3});
  scal.warm_up(on_device(Vector<float>(late, 1)), x);
  Gate gate;
  const cl::Event arrived = gate.delay(late, sibling_of(queue()));
  const cl::Event done = scal(on_device(Vector<float>(late, 1)), x, {arrived});
  on.flush();
  CHECK(is_pending(done));
  gate.open();
  REQUIRE(done.wait() == CL_SUCCESS);
  CHECK(download<float>(x.buffer()) == Floats{3, 6});
}

TEST_CASE("a scalar may lie in an input, or between the output's elements",
          "[level1][device-scalars]") {
  const auto all = numbers<float>({1, 10, 2, 5});
  const Vector<float> x(all.buffer(), 2, 2, 1);
  const Vector<float> y(all.buffer(), 2, 2);
  clgemm::Axpy<float>{queue()}(on_device(x.segment(0, 1)) / on_device(x.segment(1, 1)), x, y);
  CHECK(download<float>(all.buffer()) == Floats{21, 10, 12, 5});
}

TEST_CASE("bad scalars on the device are refused", "[level1][device-scalars]") {
  const MockDriver mock;
  const clgemm::Scal<float> scal{queue()};
  const clgemm::Axpy<float> axpy{queue()};
  const clgemm::Axpby<float> axpby{queue()};
  const auto x = numbers<float>({1, 2});
  const auto y = numbers<float>({3, 4});
  const auto one = number(1.F);
  const auto in_y = on_device(y.segment(1, 1));

  CHECK(argument_error_of([&] { axpy(on_device(x), x, y); }) ==
        "axpy: alpha must have one element (size 2, increment 1, offset 0)");
  CHECK(argument_error_of([&] { axpby(1, x, one / on_device(x.segment(0, 0)), y); }) ==
        "axpby: the denominator of beta must have one element (size 0, increment 1, offset 0)");
  CHECK(argument_error_of([&] { scal(on_device(Vector<float>(x.buffer(), 1, 1, 2)), y); }) ==
        "scal: alpha needs 3 elements (size 1, increment 1, offset 2) but its buffer holds 2");
  CHECK(argument_error_of([&] { scal(1 / in_y, y); }) ==
        "scal: x overlaps the denominator of alpha (size 1, increment 1, offset 1)");
  CHECK(contains(argument_error_of([&] { axpy(in_y, x, y); }), "axpy: y overlaps alpha"));
  CHECK(contains(argument_error_of([&] { axpby(one, x, in_y, y); }), "axpby: y overlaps beta"));
  CHECK(contains(argument_error_of([&] { scal(on_device(Vector<float>(cl::Buffer(), 1)), y); }),
                 "scal: alpha"));

  // Only a beta on the host can promise that y is not read.
  const Vector<float> write_only(upload(Floats(2), queue(), CL_MEM_WRITE_ONLY), 2);
  CHECK(argument_error_of([&] { scal(on_device(write_only.segment(0, 1)), y); }) ==
        "scal: alpha is read, but its buffer is CL_MEM_WRITE_ONLY");
  CHECK(argument_error_of([&] { axpby(1, x, number(0.F), write_only); }) ==
        "axpby: y is read, but its buffer is CL_MEM_WRITE_ONLY");
  CHECK(mock.builds + mock.launches == 0);
  CHECK_NOTHROW(axpby(one, x, 0, write_only).wait());
}
