// The helpers that CLBlast's testers take from our library. Wrong ones could let any result pass.

#include <clblast.h>
#include <clblast_half.h>

#include <complex>
#include <random>
#include <vector>

#include "../support/catch.hpp"
#include "../support/environment.hpp"

// NOLINTBEGIN(readability-identifier-naming): as the testers declare them
namespace clblast {
using Words = std::vector<std::string>;
template <class T>
T SmallConstant();
template <class T>
double SquaredDifference(T x, T y);
template <class T>
void PopulateVector(std::vector<T>&, std::mt19937&, std::uniform_real_distribution<double>&);
template <class T>
Precision PrecisionValue();
template <class T>
T GetArgument(const Words& arguments, std::string& help, const std::string& name, T otherwise);
bool CheckArgument(const Words& arguments, std::string& help, const std::string& name);
}  // namespace clblast
// NOLINTEND(readability-identifier-naming)

using namespace clblast;
using Complex = std::complex<double>;

TEST_CASE("the testers measure errors truly") {
  CHECK(SquaredDifference(5.F, 2.F) == 9);
  CHECK(SquaredDifference(FloatToHalf(-1), FloatToHalf(2)) == 9);
  CHECK(SquaredDifference(Complex(1, 2), Complex(4, 6)) == 25);
  CHECK(SmallConstant<double>() == 1e-4);
  CHECK(PrecisionValue<half>() == Precision::kHalf);
  CHECK(PrecisionValue<Complex>() == Precision::kComplexDouble);
}

TEST_CASE("the testers get the random numbers that they ask for") {
  std::mt19937 engine(1);
  std::mt19937 twin = engine;
  std::uniform_real_distribution<double> uniform(-2, 2);
  std::vector<Complex> values(3);
  PopulateVector(values, engine, uniform);
  for (const Complex& value : values) {
    CHECK(value.real() == uniform(twin));
    CHECK(value.imag() == uniform(twin));
  }
}

TEST_CASE("the testers read their options") {
  const Words arguments = {"tester", "--device", "2", "-full_test", "-platform"};
  std::string help;
  CHECK(GetArgument(arguments, help, "device", 0) == 2);
  CHECK(GetArgument(arguments, help, "platform", 7) == 7);
  CHECK(GetArgument(arguments, help, "cblas", 1) == 1);
  CHECK(CheckArgument(arguments, help, "full_test"));
  CHECK(!CheckArgument(arguments, help, "verbose"));
  CHECK(test::contains(help, "-device 2"));
}
