#include "trial.hpp"

#include <sstream>

#include "../blas/reference.hpp"

namespace test::level3 {
namespace {

using blas::Expectation;
using blas::is_finite;
using blas::magnitude;
using blas::Sum;

template <class... Words>
std::string report(const Trial& trial, const Words&... words) {
  std::ostringstream out;
  out.precision(17);
  out << trial.routine.title() << ": ";
  (out << ... << words);
  out << " in " << trial.problem.description();
  return out.str();
}

/// The solution of A X = alpha B, by substitution.
Dense solved(const Dense& a, bool is_upper, Value alpha, Dense x) {
  const Index order = a.rows();
  for (Index col = 0; col < x.cols(); ++col) {
    for (Index step = 0; step < order; ++step) {
      const Index row = is_upper ? order - 1 - step : step;
      Value rest = alpha * x(row, col);
      for (Index i = 0; i < order; ++i) {
        if (i != row && a.at(row, i)) rest -= a(row, i) * x(i, col);
      }
      x.at(row, col) = rest / a(row, row);
    }
  }
  return x;
}

/// The right result of one call, element by element.
class Reference {
 public:
  explicit Reference(const Operands& o) : o_(o), old_(o, o.output(), o.memory) {
    const Value alpha = o.call.alpha;
    if (alpha == 0.0 && o.routine.obeys_zero_alpha()) return;
    const Dense a(o, 'A', o.memory);
    const bool is_hermitian = o.routine.structure == Structure::hermitian;
    const auto b = [&] { return Dense(o, 'B', o.memory); };
    switch (o.routine.work) {
      case Work::rank_k:
        products_ = {{alpha, a, a.transposed(is_hermitian)}};
        break;
      case Work::rank_2k:
        products_ = {{alpha, a, b().transposed(is_hermitian)},
                     {blas::conjugate_if(is_hermitian, alpha), b(), a.transposed(is_hermitian)}};
        break;
      case Work::trsm:
        whole_ = solution(a);
        break;
      case Work::omatcopy:
      case Work::dgmm:
        whole_ = a;
        break;
      default:
        products_ = {o.routine.is_on_right ? Product{alpha, b(), a} : Product{alpha, a, b()}};
    }
  }

  Sum at(Index row, Index col) const {
    Sum sum;
    if (whole_) sum += scaled(row, col, (*whole_)(row, col));
    for (const Product& p : products_) {
      for_each_term(p.left, p.right, row, col, [&](Value term) { sum += p.factor * term; });
    }
    const Value beta = o_.call.beta;
    if (o_.routine.has_beta() && beta != 0.0) sum += beta * old_(row, col);
    return sum;
  }

 private:
  struct Product {
    Value factor;
    Dense left;
    Dense right;
  };

  Dense solution(const Dense& a) const {
    const bool is_upper = o_.layout('A').is_upper();
    if (!o_.routine.is_on_right) return solved(a, is_upper, o_.call.alpha, old_);
    return solved(a.transposed(), !is_upper, o_.call.alpha, old_.transposed()).transposed();
  }

  Value scaled(Index row, Index col, Value value) const {
    if (o_.routine.work == Work::omatcopy) return o_.call.alpha * value;
    if (o_.routine.work != Work::dgmm) return value;
    const Index place = place_of(o_.call.vector('x'), o_.routine.is_on_right ? col : row);
    return o_.memory.at(o_.home_of('x')).get(place) * value;
  }

  const Operands& o_;
  Dense old_;
  std::vector<Product> products_;
  std::optional<Dense> whole_;
};

std::string fault_in_elements(const Trial& trial, const Operands::Memories& now) {
  const Reference reference(trial);
  const char letter = trial.output();
  const bool is_hermitian = trial.structure_of(letter) == Structure::hermitian;
  const Memory& output = now.at(trial.home_of(letter));
  std::string first = "none";
  trial.layout(letter).for_each_stored([&](Index row, Index col, Index place) {
    const bool is_real = is_hermitian && row == col;
    const Sum right = reference.at(row, col);
    const Expectation expected{letter, 0, right, trial.problem.integers, is_real};
    if (!meets(output.get(place), expected, trial.routine) && first == "none") {
      first = report(trial, letter, "(", row, ", ", col, ") is ", output.get(place), ", not ",
                     right.value);
    }
  });
  return first;
}

/// Substitution solves a matrix whose every element is within rounding of A's.
std::string fault_in_residual(const Trial& trial, const Operands::Memories& now) {
  const Dense a(trial, 'A', trial.memory);
  const Dense b(trial, 'B', trial.memory);
  const Dense x(trial, 'B', now);
  const bool on_right = trial.routine.is_on_right;
  for (Index col = 0; col < b.cols(); ++col) {
    for (Index row = 0; row < b.rows(); ++row) {
      Sum sum;
      sum += -trial.call.alpha * b(row, col);
      for_each_term(on_right ? x : a, on_right ? a : x, row, col, [&](Value term) { sum += term; });
      const double rounding = trial.routine.output->epsilon * (sum.magnitudes + 0x1p-12);
      const double bound = error_of(sum, trial.routine) + rounding;
      if (!is_finite(sum.value) || magnitude(sum.value) > bound) {
        return report(trial, "the residual at (", row, ", ", col, ") is ", sum.value, ", above ",
                      bound);
      }
    }
  }
  return "none";
}

bool has_nothing_to_do(const Trial& trial) {
  const bool has_no_terms =
      trial.call.alpha == 0.0 || (is_update(trial.routine) && trial.problem.n == 0);
  return trial.routine.has_beta() && trial.call.beta == 1.0 && has_no_terms;
}

}  // namespace

Operands::Memories Trial::fetched() const {
  Memories now = memory;
  Call buffers = call;
  for (auto& [home, contents] : now) contents.fetch(buffers.buffer(home));
  return now;
}

bool Trial::is_untouched() const {
  const Memories now = fetched();
  return std::all_of(now.begin(), now.end(), [&](const auto& one) {
    return one.second.bytes() == memory.at(one.first).bytes();
  });
}

std::string Trial::fault() const {
  const Memories now = fetched();
  Memories allowed = memory;
  if (!has_nothing_to_do(*this)) {
    const bool is_inexact_solve =
        routine.work == Work::trsm && !problem.integers && call.alpha != 0.0;
    std::string first =
        is_inexact_solve ? fault_in_residual(*this, now) : fault_in_elements(*this, now);
    if (first != "none") return first;
    const char home = home_of(output());
    for (const Index place : places_of(output())) allowed.at(home).take_bits(place, now.at(home));
  }
  for (const auto& [home, contents] : now) {
    const Index stray = contents.first_difference(allowed.at(home));
    if (stray >= 0) return report(*this, "a stray write to place ", stray, " of ", home);
  }
  return "none";
}

std::string Trial::run() const {
  try {
    return start().wait() == CL_SUCCESS ? fault() : report(*this, "the event failed");
  } catch (const clgemm::Error& error) {
    return report(*this, "it threw \"", error.what(), "\"");
  }
}

Values Trial::outcome() const {
  if (start().wait() != CL_SUCCESS) return {};
  const Memory now = fetched().at(home_of(output()));
  Values values;
  for (const Index place : places_of(output())) values.push_back(now.get(place));
  return values;
}

std::string fault_in_ways(const Routine& routine, const Problem& sizes,
                          std::initializer_list<int> some_ways, Random& random) {
  for (const int way : some_ways) {
    std::string fault = fault_in(routine, scattered(oriented(sizes, way), random));
    if (fault != "none") return fault;
  }
  return "none";
}

std::string fault_in_any(const Routine& routine, int rounds, int largest_size, Random& random) {
  for (int round = 0; round < rounds; ++round) {
    const Problem sizes{blas::any_size(random, largest_size), blas::any_size(random, largest_size)};
    std::string fault = fault_in_ways(routine, sizes, {round}, random);
    if (fault != "none") return fault;
  }
  return "none";
}

}  // namespace test::level3
