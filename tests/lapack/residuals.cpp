#include "residuals.hpp"

#include <cmath>
#include <sstream>

namespace test::lapack {
namespace {

constexpr double threshold = 30;

/// Beyond this size a whole product takes too long, and a bound that grows with the size would let
/// wrong elements pass.
constexpr Index large = 400;

double allowance(Index size) {
  const auto count = static_cast<double>(std::max<Index>(size, 1));
  return size <= large ? count : std::sqrt(count);
}

double quotient(double error, double size) { return error == 0 ? 0 : error / size; }

/// The relative error of a matrix that is known by its products. A large one is probed.
double error_of(const std::function<Dense(const Dense&)>& times, const Dense& right) {
  if (std::max(right.rows(), right.cols()) <= large)
    return quotient(one_norm(times(identity(right.cols())) - right), one_norm(right));
  Random random(1);
  const Dense probes(right.cols(), 3, [&](Index, Index) { return random.one_of({1, -1}); });
  const Dense wanted = right * probes;
  return quotient(max_norm(times(probes) - wanted), max_norm(wanted));
}

/// Scaling columns alike in A and in its upper factor keeps small ones from hiding their errors.
struct Equilibrated {
  Equilibrated(const Dense& matrix, const Dense& factors) {
    const Dense scale(matrix.cols(), 1,
                      [&](Index j, Index) { return normalizer(max_norm(matrix.col(j))); });
    a = {matrix.rows(), matrix.cols(), [&](Index i, Index j) { return matrix(i, j) * scale(j); }};
    upper = {std::min(a.rows(), a.cols()), a.cols(),
             [&](Index i, Index j) { return i <= j ? factors(i, j) * scale(j) : 0; }};
  }

  Dense a;
  Dense upper;
};

Index first_zero_on_diagonal(const Dense& a) {
  for (Index i = 0; i < std::min(a.rows(), a.cols()); ++i) {
    if (a(i, i) == 0.0) return i + 1;
  }
  return 0;
}

Index first_zero_col(const Dense& a) {
  for (Index j = 0; j < a.cols(); ++j) {
    if (max_norm(a.col(j)) == 0) return j + 1;
  }
  return 0;
}

class Judge {
 public:
  Judge(const Method& method, const Entry& before, const Operands& after)
      : method_(method), entry_(before), after_(after), epsilon_(method.type->epsilon / 2) {}

  std::string fault;  // the first

  /// A failure is right if the columns before it are, and leave a pivot that is not positive.
  void potrf() {
    const Dense& given = before_.at('A');
    const Dense& factor = after_.at('A');
    const Index n = given.rows();
    if (!require(info() >= 0 && info() <= n, "info is ", info())) return;
    const Index done = info() == 0 ? n : info() - 1;
    const Dense scale(n, 1,
                      [&](Index i, Index) { return normalizer(std::sqrt(std::abs(given(i, i)))); });
    const Dense a(n, done, [&](Index i, Index j) { return given(i, j) * scale(i) * scale(j); });
    const Dense l(n, done, [&](Index i, Index j) { return i >= j ? factor(i, j) * scale(i) : 0; });
    const Dense top = adjoint(l.resized(done, done));
    require_small("A - L L^H", error_of([&](const Dense& x) { return l * (top * x); }, a), n);
    for (Index i = 0; i < done; ++i)
      require(l(i, i).real() > 0 && l(i, i).imag() == 0, "L's diagonal has ", factor(i, i));
    if (done == n) return;
    double pivot = (given(done, done) * scale(done) * scale(done)).real();
    for (Index j = 0; j < done; ++j) pivot -= std::norm(l(done, j));
    const bool is_positive = pivot > threshold * allowance(n) * epsilon_;
    require(!is_positive, "info is ", info(), ", but that pivot is ", pivot);
  }

  void getrf() {
    const Dense& factors = after_.at('A');
    const Dense& pivots = after_.at('x');
    const Equilibrated scaled(before_.at('A'), factors);
    const Dense l(factors.rows(), pivots.rows(), [&](Index i, Index j) {
      return i > j ? factors(i, j) : i == j ? 1 : 0;
    });
    for (Index j = 0; j < l.cols(); ++j) {
      const auto row = static_cast<Index>(pivots(j).real());
      require(row >= j && row < l.rows(), "pivot ", j, " is ", row);
      // For real numbers this says that |L| <= 1.
      const Value pivot = factors(j, j) == 0.0 ? 1 : factors(j, j) / magnitude(factors(j, j));
      const double largest = max_norm(l.col(j) * Dense(1, 1, [&](Index, Index) { return pivot; }));
      require(largest <= 1 + 16 * epsilon_, "column ", j, " had ", largest, " times its pivot");
    }
    const auto product = [&](const Dense& x) {
      return permuted(l * (scaled.upper * x), pivots, true);
    };
    require_small("P A - L U", error_of(product, scaled.a), factors.cols());
    require_info(first_zero_on_diagonal(factors));
  }

  void geqrf() {
    const Dense& factors = after_.at('A');
    const Dense& tau = after_.at('x');
    const Index m = factors.rows();
    const Equilibrated scaled(before_.at('A'), factors);
    const auto product = [&](const Dense& x) {
      return reflected((scaled.upper * x).resized(m, x.cols()), factors, tau, false);
    };
    require_small("A - Q R", error_of(product, scaled.a), m);
    for (Index j = 0; j < tau.rows(); ++j) {
      double squares = 1;
      for (Index i = j + 1; i < m; ++i) squares += std::norm(factors(i, j));
      // Q is unitary if each reflector H is, and this is the norm of I - H^H H.
      const double error = (2 * tau(j).real() - std::norm(tau(j)) * squares) * squares;
      require_small("I - Q^H Q", std::abs(error), m);
      require(factors(j, j).imag() == 0, "R's diagonal has ", factors(j, j));
      require(tau(j) == 0.0 || tau(j).real() >= 1 - 16 * epsilon_, "tau has ", tau(j));
    }
  }

  void solve() {
    const double scale = normalizer(max_norm(entry_.unfactored));
    const Dense a = scale * on_left(entry_.unfactored);
    const Dense x = on_left(after_.at('B'));
    const Dense residual = scale * on_left(before_.at('B')) - a * x;
    const double norm = one_norm(a);
    for (Index j = 0; j < x.cols(); ++j)
      require_small("B - A X", quotient(one_norm(residual.col(j)), norm * one_norm(x.col(j))), 1);
  }

  void laswp() {
    const Dense right = permuted(on_left(before_.at('B')), before_.at('x'), method_.is_on_right);
    require(on_left(after_.at('B')).elements() == right.elements(), "B is not in P's order");
  }

  void ormqr() {
    const Dense c = on_left(before_.at('B'));
    require_product(on_left(after_.at('B')), [&](const Dense& x) { return c * x; });
  }

  void orgqr() {
    const Dense& c = after_.at('B');
    require_product(c, [&](const Dense& x) { return x.resized(c.rows(), x.cols()); });
  }

  void gels() {
    const Dense& given = before_.at('A');
    const Index m = given.rows();
    const Index n = given.cols();
    const Index zero = first_zero_col(m >= n ? given : adjoint(given));
    const Index count = after_.at('B').cols();
    // Without a right side, LAPACK does not look at A.
    if (count > 0 || info() != 0) require_info(zero);
    if (zero > 0) return;

    const double scale = normalizer(max_norm(given));
    const Dense a = scale * given;
    const Dense b = scale * before_.at('B').resized(m, count);
    const Dense x = after_.at('B').resized(n, count);
    const Dense residual = b - a * x;
    const Dense normal = adjoint(a) * residual;
    const double norm = one_norm(a);
    const double row_norm = one_norm(adjoint(a));
    for (Index j = 0; j < count; ++j) {
      const double size = norm * one_norm(x.col(j));
      if (j < entry_.solutions.cols())
        require_small("B - A X", quotient(one_norm(residual.col(j)), size), std::max(m, n));
      const double error =
          quotient(one_norm(normal.col(j)), row_norm * (size + one_norm(b.col(j))));
      require_small("A^H (B - A X)", error, std::max(m, n));
    }
    if (m < n) require_least_norm(x);
  }

 private:
  template <class... Words>
  bool require(bool holds, const Words&... words) {
    if (!holds && fault.empty()) {
      std::ostringstream out;
      (out << ... << words);
      fault = out.str();
    }
    return holds;
  }

  void require_small(const char* what, double error, Index size) {
    const double ratio = error / (allowance(size) * epsilon_);
    require(ratio < threshold, "the scaled residual of ", what, " is ", ratio);
  }

  Index info() const { return static_cast<Index>(after_.at('r')(0).real()); }
  void require_info(Index right) { require(info() == right, "info is ", info(), ", not ", right); }

  /// X A = B is A^H X^H = B^H.
  Dense on_left(const Dense& x) const { return method_.is_on_right ? adjoint(x) : x; }

  void require_product(const Dense& found, const std::function<Dense(const Dense&)>& c_times) {
    const auto product = [&](const Dense& x) {
      return reflected(c_times(x), before_.at('A'), before_.at('x'),
                       method_.is_adjoint != method_.is_on_right);
    };
    require_small("the product with Q", error_of(product, found), found.rows());
  }

  /// The known solutions lie in the span of A^H, so they are those of least norm.
  void require_least_norm(const Dense& x) {
    const Dense& least = entry_.solutions;
    const double error = quotient(one_norm(x - least), one_norm(least));
    require_small("X against the least", error / entry_.condition, x.rows());
  }

  const Method& method_;
  const Entry& entry_;
  const Operands& before_ = entry_.operands;
  const Operands& after_;
  double epsilon_;  // LAPACK's, which is the largest relative rounding error
};

}  // namespace

std::string fault_of(const Method& method, const Entry& before, const Operands& after) {
  static const std::map<std::string, void (Judge::*)()> tests = {
      {"potrf", &Judge::potrf}, {"potrs", &Judge::solve}, {"getrf", &Judge::getrf},
      {"getrs", &Judge::solve}, {"laswp", &Judge::laswp}, {"geqrf", &Judge::geqrf},
      {"ormqr", &Judge::ormqr}, {"orgqr", &Judge::orgqr}, {"gels", &Judge::gels}};
  Judge judge(method, before, after);
  (judge.*tests.at(method.name))();
  return judge.fault;
}

}  // namespace test::lapack
