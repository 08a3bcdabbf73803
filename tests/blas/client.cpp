// A program that knows only libblas.so.3. Each argument is a step, which prints one line.

#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <string>
#include <vector>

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

/// Adds to C, so that a result that is computed twice is wrong.
bool multiplies(int n, int ldc) {
  const std::vector<double> ones(static_cast<std::size_t>(n) * static_cast<std::size_t>(n), 1);
  std::vector<double> c = ones;
  cblas_dgemm(102, 111, 111, n, n, n, 1, ones.data(), n, ones.data(), n, 1, c.data(), ldc);
  return std::all_of(c.begin(), c.end(), [&](double value) { return value == n + 1; });
}

std::string step(const std::string& name) {
  const double one = 1;
  if (name == "dot") return cblas_ddot(3, &one, 0, &one, 0) == 3 ? "right" : "wrong";
  if (name == "bad_c") return multiplies(2, 1) ? "computed" : "refused";
  if (name == "bad_fortran") {
    const int size = 1;
    const int zero = 0;
    double y = 1;
    dgemv_("N", &size, &size, &one, &one, &size, &one, &zero, &one, &y, &size, 1);
    return y == 1 ? "refused" : "computed";
  }
  if (name == "fork") {
    int status = 0;
    if (fork() == 0) return "child";
    wait(&status);
    _exit(WIFEXITED(status) ? WEXITSTATUS(status) : 100);
  }
  return multiplies(std::stoi(name), std::stoi(name)) ? "right" : "wrong";
}

}  // namespace

extern "C" int run_steps(int count, char** steps) {
  for (int i = 1; i < count; ++i) {
    std::puts(step(steps[i]).c_str());
    std::fflush(stdout);
  }
  return 0;
}

#ifndef AS_PLUGIN
int main(int count, char** steps) { return run_steps(count, steps); }
#endif
