// A program that knows only libblas.so.3. Each argument is a step, which prints one line.
// The variables AT_LOAD and AT_UNLOAD list the steps of a constructor and a destructor.

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <sstream>
#include <vector>

#include "steps.hpp"

// NOLINTBEGIN(readability-identifier-naming): BLAS's names
extern "C" {
void cblas_dgemm(int, int, int, int, int, int, double, const double*, int, const double*, int,
                 double, double*, int);
void dgemv_(const char*, const int*, const int*, const double*, const double*, const int*,
            const double*, const int*, const double*, double*, const int*, std::size_t);
double cblas_ddot(int, const double*, int, const double*, int);

#ifdef AS_PLUGIN
/// As NumPy has.
void xerbla_(const char* name, const int* position, std::size_t length) {
  std::printf("the plugin hears of %.*s %d\n", static_cast<int>(length), name, *position);
}
#endif
}
// NOLINTEND(readability-identifier-naming)

namespace {

bool multiplies(int n, int ldc) {
  const std::vector<double> ones(static_cast<std::size_t>(n) * static_cast<std::size_t>(n), 1);
  std::vector<double> c = ones;
  cblas_dgemm(102, 111, 111, n, n, n, 1, ones.data(), n, ones.data(), n, 1, c.data(), ldc);
  return std::all_of(c.begin(), c.end(), [&](double value) { return value == n + 1; });
}

std::string step(const std::string& name) {
  const double one = 1;
  if (name == "dot") return verdict(cblas_ddot(3, &one, 0, &one, 0) == 3);
  if (name == "bad_c") return multiplies(2, 1) ? "computed" : "refused";
  if (name == "bad_fortran") {
    const int size = 1;
    const int zero = 0;
    double y = 1;
    dgemv_("N", &size, &size, &one, &one, &size, &one, &zero, &one, &y, &size, 1);
    return y == 1 ? "refused" : "computed";
  }
  for (const Steps& steps : {signal_steps(), process_steps()}) {
    if (steps.count(name) != 0) return steps.at(name)();
  }
  return verdict(::multiplies(std::stoi(name)));
}

void take(const std::string& name) {
  std::puts(step(name).c_str());
  std::fflush(stdout);
}

void take_steps_in(const char* variable) {
  const char* value = std::getenv(variable);
  std::istringstream names(value != nullptr ? value : "");
  for (std::string name; names >> name;) take(name);
}

const struct Lifetime {
  Lifetime() { take_steps_in("AT_LOAD"); }
  ~Lifetime() { take_steps_in("AT_UNLOAD"); }
} lifetime;

}  // namespace

bool multiplies(int n) { return multiplies(n, n); }

extern "C" void run_steps(int count, char** steps) {
  std::for_each(steps + 1, steps + count, take);
}

#ifndef AS_PLUGIN
int main(int count, char** steps) { run_steps(count, steps); }
#endif
