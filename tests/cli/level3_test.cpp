// The operands of level 3, the checks of its results, and the work that it counts.

#include <cli/result_check.hpp>
#include <cstring>
#include <limits>

#include "../support/catch.hpp"
#include "workloads.hpp"

using clgemm::Index;
using cli::AnyScalar;
using cli::Family;
using cli::Form;
using cli::Problem;
using cli::Routine;
using test::problems;
using test::workload_of;

namespace {

/// The routines, written plainly and apart from the checks that they test.
template <class T>
class HostLevel3 {
 public:
  HostLevel3(const cli::Workload& workload, const Problem& problem)
      : p_(problem), a_(workload.a.as<T>()), b_(workload.b.as<T>()), c_(workload.c.as<T>()) {}

  void call() const {
    // In place, a solve starts from the line with the fewest terms, and a product from the other
    // end.
    const bool is_lower = p_.upper == p_.trans_a;
    const bool forwards = (is_lower != p_.on_right) == (p_.routine == Routine::trsm);
    for (Index step = 0; step < p_.m * p_.n; ++step) {
      const Index place = forwards ? step : p_.m * p_.n - 1 - step;
      const Index i = place % p_.m;
      const Index j = place / p_.m;
      if (p_.facts().family == Family::rank_k && !in_triangle(i, j)) continue;
      c_[place] = cli::narrowed<T>(result(i, j));
    }
  }

 private:
  static AnyScalar get(const T* from, Index i) { return cli::widened(from[i]); }
  bool in_triangle(Index row, Index col) const { return p_.upper ? row <= col : row >= col; }

  AnyScalar mirrored(AnyScalar element) const {
    return p_.facts().form == Form::hermitian ? std::conj(element) : element;
  }

  AnyScalar result(Index i, Index j) const {
    if (p_.facts().family == Family::sided) return sided(i, j);
    if (p_.facts().family == Family::rank_k) return rank_k(i, j);
    const AnyScalar element = get(a_, p_.trans_a ? i * p_.n + j : j * p_.m + i);
    return p_.routine == Routine::dgmm ? element * get(b_, p_.on_right ? j : i) : element;
  }

  AnyScalar square(Index row, Index col) const {
    if (p_.trans_a) std::swap(row, col);
    if (in_triangle(row, col)) return get(a_, col * p_.k + row);
    return p_.facts().form == Form::triangular ? 0 : mirrored(get(a_, row * p_.k + col));
  }

  AnyScalar sided(Index i, Index j) const {
    const bool solves = p_.routine == Routine::trsm;
    const T* other = p_.facts().reads_output() ? c_ : b_;
    const Index line = p_.on_right ? j : i;
    AnyScalar sum = 0;
    for (Index l = 0; l < p_.k; ++l) {
      if (solves && l == line) continue;
      sum += p_.on_right ? get(other, l * p_.m + i) * square(l, j)
                         : square(i, l) * get(other, j * p_.m + l);
    }
    return solves ? (get(c_, j * p_.m + i) - sum) / square(line, line) : sum;
  }

  AnyScalar rank_k(Index i, Index j) const {
    const T* second = p_.facts().inputs == 2 ? b_ : a_;
    AnyScalar sum = 0;
    for (Index l = 0; l < p_.k; ++l) {
      const auto op = [&](const T* x, Index row) {
        return p_.trans_a ? mirrored(get(x, row * p_.k + l)) : get(x, l * p_.n + row);
      };
      if (p_.routine == Routine::gemmt) {
        sum += op(a_, i) * get(b_, p_.trans_b ? l * p_.n + j : j * p_.k + l);
      } else {
        sum += op(a_, i) * mirrored(op(second, j));
        if (second == b_) sum += op(b_, i) * mirrored(op(a_, j));
      }
    }
    return sum;
  }

  Problem p_;
  const T* a_;
  const T* b_;
  T* c_;
};

/// Starts c as a contender does, and makes one call.
template <class T>
void run_on_host(const cli::Workload& workload, const Problem& problem) {
  std::memset(workload.c.data(), cli::nan_byte, workload.c.bytes());
  workload.fill_output(problem);
  HostLevel3<T>(workload, problem).call();
}

/// The problem with each of its flags changed in turn, which must give another result.
std::vector<Problem> mistakes(const Problem& problem) {
  std::vector<Problem> all;
  const auto change = [&](bool applies, bool Problem::*flag) {
    if (applies) all.emplace_back(problem).*flag = !(problem.*flag);
  };
  change(problem.facts().can_transpose(), &Problem::trans_a);
  change(problem.facts().can_transpose_b(), &Problem::trans_b);
  change(problem.facts().has_triangle(), &Problem::upper);
  change(problem.facts().has_side(), &Problem::on_right);
  return all;
}

/// Flags for every variant of the routines that the precision has.
template <class T>
std::vector<std::string> every_variant() {
  const std::string hermitian = cli::is_complex<T> ? ",hemm,herk,her2k" : "";
  return {"--routine symm,trmm,trsm,gemmt,syrk,syr2k" + hermitian +
              " --uplo all --trans all --side all",
          "--routine omatcopy,dgmm --trans all --side all"};
}

}  // namespace

TEMPLATE_TEST_CASE("the checks of level 3 take a right result and no other", "[cli]", float, double,
                   std::complex<float>, clgemm::half, clgemm::bfloat16) {
  for (const std::string& line : every_variant<TestType>()) {
    cli::Workload workload = workload_of<TestType>(line + " --shape 13x21 --shape 19x5 --shape 1");
    for (const Problem& problem : workload.problems) {
      INFO(problem.name());
      workload.fill_inputs(problem);
      const cli::ResultCheck passes = cli::result_check(workload, problem);
      run_on_host<TestType>(workload, problem);
      CHECK(passes());
      TestType& last = workload.c.as<TestType>()[problem.m * problem.n - 1];
      last = cli::narrowed<TestType>(cli::widened(last) + 2.0);
      CHECK(!passes());
      last = cli::narrowed<TestType>(std::numeric_limits<double>::quiet_NaN());
      CHECK(!passes());
    }
  }
}

TEMPLATE_TEST_CASE("the checks of level 3 notice a wrong side, triangle or transposition", "[cli]",
                   std::complex<float>, clgemm::bfloat16) {
  for (const std::string& line : every_variant<TestType>()) {
    cli::Workload workload = workload_of<TestType>(line + " --shape 12");
    for (const Problem& problem : workload.problems) {
      INFO(problem.name());
      workload.fill_inputs(problem);
      const cli::ResultCheck passes = cli::result_check(workload, problem);
      for (const Problem& mistake : mistakes(problem)) {
        INFO("run as " << mistake.name());
        run_on_host<TestType>(workload, mistake);
        CHECK(!passes());
      }
    }
  }
}

TEST_CASE("a write to the other triangle is a wrong result", "[cli]") {
  cli::Workload workload = workload_of<float>("--routine syrk,gemmt --shape 6 --uplo all");
  for (const Problem& problem : workload.problems) {
    INFO(problem.name());
    workload.fill_inputs(problem);
    const cli::ResultCheck passes = cli::result_check(workload, problem);
    run_on_host<float>(workload, problem);
    CHECK(passes());
    workload.c.as<float>()[problem.upper ? 1 : problem.n] = 0;
    CHECK(!passes());
  }
}

TEMPLATE_TEST_CASE("values stay moderate however often trmm and trsm run", "[cli]", float,
                   std::complex<float>, clgemm::half, clgemm::bfloat16) {
  // The elements that symm leaves behind would put a number near zero on the diagonal.
  cli::Workload workload = workload_of<TestType>(
      "--routine symm,trmm,trsm --shape 9x5 --trans all --uplo all --side all");
  for (const Problem& problem : workload.problems) {
    workload.fill_inputs(problem);
    if (!problem.facts().reads_output()) continue;
    workload.fill_output(problem);
    for (int call = 0; call < 200; ++call) HostLevel3<TestType>(workload, problem).call();
    for (Index i = 0; i < problem.m * problem.n; ++i) {
      const double magnitude = std::abs(cli::widened(workload.c.as<TestType>()[i]));
      INFO(problem.name() << ": " << magnitude);
      CHECK((magnitude > 0.01 && magnitude < 10));
    }
  }
}

TEST_CASE("only useful operations count", "[cli]") {
  using Counts = std::vector<double>;
  const auto flop = [](const std::string& line) {
    Counts counts;
    for (const Problem& problem : problems(line)) counts.push_back(problem.useful_flop());
    return counts;
  };
  CHECK(flop("--routine symm,trmm,trsm --shape 10x3 --side all") ==
        Counts{600, 180, 300, 90, 300, 90});
  CHECK(flop("--routine gemmt,syrk,syr2k --shape 10x3") == Counts{330, 330, 660});
  CHECK(flop("--routine hemm,herk,her2k --shape 10x3 --precision complex-float") ==
        Counts{2400, 1320, 2640});
}

TEST_CASE("a copy counts its matrices and its vector", "[cli]") {
  std::vector<double> elements;
  for (const Problem& problem : problems("--routine omatcopy,dgmm --shape 10x3 --side all")) {
    elements.push_back(problem.bytes_moved(clgemm::detail::arithmetic_of<float>) / 4);
  }
  CHECK(elements == std::vector<double>{60, 70, 63});
}

TEST_CASE("the GEMM beside a routine has its sizes and layouts", "[cli]") {
  std::vector<std::string> names;
  for (const Problem& problem :
       problems("--routine symm,trmm,syrk,gemmt --shape 10x3 --side all --trans T,TT")) {
    names.push_back(problem.as_gemm().name());
  }
  CHECK(names == std::vector<std::string>{"10x3x10 NN", "10x3x3 NN", "10x3x10 TN", "10x3x3 NT",
                                          "10x10x3 TN", "10x10x3 TT"});
}
