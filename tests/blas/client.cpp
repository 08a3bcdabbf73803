// A program that knows only libblas.so.3. Each argument is a step, which prints one line.
// The variables AT_LOAD and AT_UNLOAD list the steps of a constructor and a destructor.

#include <dlfcn.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <sstream>
#include <vector>

#include "steps.hpp"

// NOLINTBEGIN(readability-identifier-naming): BLAS's names
extern "C" {
void cblas_sgemm(int, int, int, int, int, int, float, const float*, int, const float*, int, float,
                 float*, int);
void sgemv_(const char*, const int*, const int*, const float*, const float*, const int*,
            const float*, const int*, const float*, float*, const int*, std::size_t);
float cblas_sdot(int, const float*, int, const float*, int);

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
  const std::vector<float> ones(static_cast<std::size_t>(n) * static_cast<std::size_t>(n), 1);
  std::vector<float> c = ones;
  cblas_sgemm(102, 111, 111, n, n, n, 1, ones.data(), n, ones.data(), n, 1, c.data(), ldc);
  return std::all_of(c.begin(), c.end(),
                     [&](float value) { return value == static_cast<float>(n + 1); });
}

/// It has enough columns for four panels.
bool multiplies_wide() {
  constexpr int n = 4096;
  const std::vector<float> ones(n + 1, 1);
  std::vector<float> c(n, 1);
  cblas_sgemm(102, 111, 111, 1, n, 1, 1, ones.data(), 1, &ones[1], 1, 1, c.data(), 1);
  return c == std::vector<float>(n, 2);
}

/// The program has no LAPACK but the drop-in.
template <class... Arguments>
int lapack(const char* symbol, Arguments... arguments) {
  int info = -1;
  reinterpret_cast<void (*)(Arguments..., int*)>(dlsym(RTLD_DEFAULT, symbol))(arguments..., &info);
  return info;
}

bool solves() {
  const int n = 2;
  const int one = 1;
  std::vector<float> a{1, 2, 3, 2};
  std::vector<float> b{7, 6};
  std::vector<int> pivots(2);
  return lapack("sgesv_", &n, &one, a.data(), &n, pivots.data(), b.data(), &n) == 0 &&
         b == std::vector<float>{1, 2};
}

std::string step(const std::string& name) {
  const float one = 1;
  if (const std::size_t equals = name.find('='); equals != std::string::npos) {
    return setenv(name.substr(0, equals).c_str(), &name[equals + 1], 1) == 0 ? "set" : "not set";
  }
  if (name == "dot") return verdict(cblas_sdot(3, &one, 0, &one, 0) == 3);
  if (name == "wide") return verdict(multiplies_wide());
  if (name == "solve") return verdict(solves());
  if (name == "bad_c") return multiplies(2, 1) ? "computed" : "refused";
  if (name == "bad_fortran") {
    const int size = 1;
    const int zero = 0;
    float y = 1;
    sgemv_("N", &size, &size, &one, &one, &size, &one, &zero, &one, &y, &size, 1);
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
