// The operands of levels 1 and 2, the checks of their results, and the bytes that they count.

#include <cli/result_check.hpp>
#include <limits>

#include "../support/catch.hpp"
#include "workloads.hpp"

using clgemm::Index;
using cli::AnyScalar;
using cli::Problem;
using cli::Routine;
using test::problems;
using test::workload_of;

namespace {

/// The routines, written plainly and apart from the checks that they test.
template <class T>
class HostBlas {
 public:
  HostBlas(const cli::Workload& workload, const Problem& problem)
      : p_(problem), a_(workload.a.as<T>()), b_(workload.b.as<T>()), c_(workload.c.as<T>()) {}

  void call(AnyScalar alpha) const {
    if (p_.facts().output == cli::Output::one_number) return reduce();
    if (p_.facts().updates_matrix()) return update(alpha);
    if (p_.facts().family == cli::Family::level2) return multiply_or_solve();
    for (Index i = 0; i < p_.n; ++i) {
      if (p_.routine == Routine::copy) c_[i] = a_[i];
      if (p_.routine == Routine::axpy) put(i, alpha * get(a_, i) + get(c_, i));
      if (p_.routine == Routine::scal) put(i, alpha * get(c_, i));
    }
  }

 private:
  static AnyScalar get(const T* from, Index i) { return cli::widened(from[i]); }
  void put(Index i, AnyScalar value) const { c_[i] = cli::narrowed<T>(value); }
  bool in_triangle(Index row, Index col) const { return p_.upper ? row <= col : row >= col; }

  AnyScalar stored(Index row, Index col) const {
    const cli::StoredMatrix matrix = p_.matrix();
    if (matrix.form == cli::Form::band) {
      const Index line = matrix.above + row - col;
      return line >= 0 && line < matrix.ld() ? get(a_, col * matrix.ld() + line) : 0;
    }
    if (p_.facts().has_triangle() && !in_triangle(row, col)) return 0;
    if (matrix.form != cli::Form::packed) return get(a_, col * matrix.rows + row);
    Index place = p_.upper ? row : row - col;
    for (Index before = 0; before < col; ++before) place += p_.upper ? before + 1 : p_.n - before;
    return get(a_, place);
  }

  AnyScalar element(Index i, Index j) const {
    if (p_.matrix().is_mirrored() && !in_triangle(i, j)) return std::conj(stored(j, i));
    return p_.trans_a ? stored(j, i) : stored(i, j);
  }

  void multiply_or_solve() const {
    const bool solves = p_.routine == Routine::trsv;
    // In place, a solve starts from the shortest row, and a product from the longest.
    const bool downwards = (p_.upper == p_.trans_a) == solves;
    const T* x = p_.facts().reads_output() ? c_ : b_;
    for (Index step = 0; step < p_.m; ++step) {
      const Index i = downwards ? step : p_.m - 1 - step;
      AnyScalar sum = 0;
      for (Index j = 0; j < p_.n; ++j) sum += solves && i == j ? 0 : element(i, j) * get(x, j);
      put(i, solves ? (get(x, i) - sum) / element(i, i) : sum);
    }
  }

  void update(AnyScalar alpha) const {
    const bool general = p_.routine == Routine::ger;
    for (Index index = 0; index < p_.m * p_.n; ++index) {
      const Index i = p_.trans_a ? index / p_.n : index % p_.m;
      const Index j = p_.trans_a ? index % p_.n : index / p_.m;
      const AnyScalar sum =
          get(c_, index) + alpha * get(a_, i) * (general ? get(b_, j) : std::conj(get(a_, j)));
      if (general || in_triangle(i, j)) put(index, !general && i == j ? sum.real() : sum);
    }
  }

  void reduce() const {
    const auto magnitude = [&](Index i) {
      return std::abs(get(a_, i).real()) + std::abs(get(a_, i).imag());
    };
    AnyScalar sum = 0;
    Index largest = 0;
    for (Index i = 0; i < p_.n; ++i) {
      if (p_.routine == Routine::dot) sum += get(a_, i) * get(b_, i);
      if (p_.routine == Routine::nrm2) sum += std::norm(get(a_, i));
      if (p_.routine == Routine::asum) sum += magnitude(i);
      if (magnitude(i) > magnitude(largest)) largest = i;
    }
    void* result = c_;
    if (p_.routine == Routine::iamax) {
      *static_cast<Index*>(result) = largest;
    } else {
      *static_cast<clgemm::Scalar<T>*>(result) =
          cli::narrowed<clgemm::Scalar<T>>(p_.routine == Routine::nrm2 ? std::sqrt(sum) : sum);
    }
  }

  Problem p_;
  const T* a_;
  const T* b_;
  T* c_;
};

/// Changes the last element of the result.
template <class T>
void spoil(const cli::Workload& workload, const Problem& problem, double change) {
  const auto add_to = [&](auto& number) {
    number = cli::narrowed<std::decay_t<decltype(number)>>(cli::widened(number) + change);
  };
  if (problem.routine == Routine::iamax) {
    ++*workload.c.as<Index>();
  } else if (problem.facts().output == cli::Output::one_number) {
    add_to(*workload.c.as<clgemm::Scalar<T>>());
  } else {
    add_to(workload.c.as<T>()[problem.buffer_elements().c - 1]);
  }
}

}  // namespace

TEMPLATE_TEST_CASE("the checks of levels 1 and 2 take a right result and no other", "[cli]", float,
                   double, std::complex<float>, clgemm::half, clgemm::bfloat16) {
  const char* line = GENERATE(
      "--routine gemv,gbmv,ger --shape 13x21 --shape 21x5 --shape 1 --diagonals 6 --trans all",
      "--routine symv,spmv,trmv,trsv,syr --shape 19 --shape 1 --trans all --uplo all",
      "--routine iamax,copy,axpy,scal,dot,nrm2,asum --shape 100 --shape 1");
  cli::Workload workload = workload_of<TestType>(line);
  for (const Problem& problem : workload.problems) {
    INFO(problem.name());
    workload.fill_inputs(problem);
    workload.fill_output(problem);
    const cli::ResultCheck passes = cli::result_check(workload, problem);
    CHECK(!(problem.facts().reads_output() && problem.n > 1 && passes()));
    HostBlas<TestType>(workload, problem).call(problem.alphas()[0]);
    CHECK(passes());
    spoil<TestType>(workload, problem, 0.5);
    CHECK(!passes());
    spoil<TestType>(workload, problem, std::numeric_limits<double>::quiet_NaN());
    CHECK(!passes());
  }
}

TEST_CASE("a check that is shared among threads misses no part", "[cli]") {
  cli::Workload workload = workload_of<float>("--routine gemv,symv,ger --shape 400 --trans all");
  for (const Problem& problem : workload.problems) {
    INFO(problem.name());
    workload.fill_inputs(problem);
    workload.fill_output(problem);
    const cli::ResultCheck passes = cli::result_check(workload, problem);
    HostBlas<float>(workload, problem).call(problem.alphas()[0]);
    CHECK(passes());
    spoil<float>(workload, problem, 0.01);
    CHECK(!passes());
  }
}

TEMPLATE_TEST_CASE("values stay moderate however often a routine works in place", "[cli]", float,
                   std::complex<float>, clgemm::half, clgemm::bfloat16) {
  cli::Workload workload = workload_of<TestType>(
      "--routine trmv,trsv,ger,syr,axpy,scal --shape 9 --trans all --uplo all");
  for (const Problem& problem : workload.problems) {
    workload.fill_inputs(problem);
    workload.fill_output(problem);
    const HostBlas<TestType> blas(workload, problem);
    for (std::size_t call = 0; call < 301; ++call) blas.call(problem.alphas()[call % 2]);
    for (Index i = 0; i < problem.buffer_elements().c; ++i) {
      const double magnitude = std::abs(cli::widened(workload.c.as<TestType>()[i]));
      INFO(problem.name() << ": " << magnitude);
      CHECK((magnitude > 0.01 && magnitude < 10));
    }
  }
}

TEST_CASE("inputs are filled again only if they do not suit", "[cli]") {
  cli::Workload workload = workload_of<float>("--routine gemv,dot,trmv,symv --shape 8");
  std::vector<int> editions;
  for (const Problem& problem : workload.problems) {
    workload.fill_inputs(problem);
    editions.push_back(workload.a.edition);
  }
  CHECK(editions == std::vector<int>{1, 1, 2, 3});
}

TEST_CASE("a stored byte counts once for a read and once for a write", "[cli]") {
  const auto elements = [](const std::string& line) {
    std::vector<double> counts;
    for (const Problem& problem : problems(line)) {
      counts.push_back(problem.bytes_moved(clgemm::detail::arithmetic_of<float>) / 4);
    }
    return counts;
  };
  using Counts = std::vector<double>;
  CHECK(elements("--routine gemv,ger --shape 10x20") == Counts{200 + 30, 400 + 30});
  CHECK(elements("--routine gbmv --shape 10 --shape 10x3 --diagonals 3") ==
        Counts{28 + 20, 8 + 13});
  CHECK(elements("--routine gbmv --shape 3x10 --diagonals 3 --trans all") == Counts{8 + 7, 8 + 7});
  CHECK(elements("--routine symv,spmv,trmv,trsv,syr --shape 10") ==
        Counts{55 + 20, 55 + 20, 55 + 20, 55 + 20, 110 + 10});
  CHECK(elements("--routine copy,axpy,scal,dot,nrm2,asum,iamax --shape 10") ==
        Counts{20, 30, 20, 20, 10, 10, 10});
  CHECK(problems("--routine gemv --shape 10x20")[0].bytes_moved(
            clgemm::detail::arithmetic_of<clgemm::Mixed<clgemm::half, float>>) == 2 * 220 + 4 * 10);
}
