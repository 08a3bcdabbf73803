#include "trial.hpp"

#include <sstream>

#include "reference.hpp"

namespace test::blas {
namespace {

template <class... Words>
std::string report(const Trial& trial, const Words&... words) {
  std::ostringstream out;
  out.precision(17);
  out << trial.routine.title() << ": ";
  (out << ... << words);
  out << " in " << trial.problem.description();
  return out.str();
}

/// Substitution solves a matrix whose every element is within rounding of A's.
std::string fault_in_residual(const Trial& trial, const Memory& now, Memory& allowed) {
  const Values b = trial.values_of('x');
  const std::vector<Sum> sums = product_with(trial, trial.values_of('x', now));
  for (std::size_t i = 0; i < b.size(); ++i) {
    const double rounding = trial.routine.output->epsilon * (sums[i].magnitudes + 0x1p-12);
    if (!is_finite(sums[i].value) ||
        magnitude(sums[i].value - b[i]) > error_of(sums[i], trial.routine) + rounding) {
      return report(trial, "row ", i, " of A z is ", sums[i].value, ", not ", b[i]);
    }
    allowed.take_bits(place_of(trial.call.vector('x'), static_cast<Index>(i)), now);
  }
  return "none";
}

}  // namespace

Memory Trial::fetched(char letter) const {
  Memory now = memory.at(letter);
  now.fetch(letter == 'A' ? call.a.buffer : call.vector(letter).buffer);
  return now;
}

std::string Trial::fault() const {
  std::map<char, Memory> now;
  for (const char letter : routine.operands()) now[letter] = fetched(letter);
  std::map<char, Memory> allowed = memory;

  std::string first = "none";
  if (routine.work == Work::solve && solution.empty()) {
    first = fault_in_residual(*this, now['x'], allowed['x']);
  }
  for_each_expectation(*this, [&](const Expectation& expected) {
    const Memory& output = now[expected.letter];
    const Value found = output.get(expected.place);
    if (!meets(found, expected, routine) && first == "none") {
      first = report(*this, "place ", expected.place, " of ", expected.letter, " is ", found,
                     ", not ", expected.right.value);
    }
    allowed[expected.letter].take_bits(expected.place, output);
  });
  if (first != "none") return first;

  for (const char letter : routine.operands()) {
    const Index stray = now[letter].first_difference(allowed[letter]);
    if (stray >= 0) return report(*this, "a stray write to place ", stray, " of ", letter);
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
  const char letter = routine.outputs().back();
  return values_of(letter, fetched(letter));
}

std::string fault_in_any(const Routine& routine, int rounds, int largest_size, Random& random) {
  for (int round = 0; round < rounds; ++round) {
    const Problem sizes{any_size(random, largest_size), any_size(random, largest_size)};
    std::string fault = fault_in(routine, scattered(routine, oriented(sizes, round), random));
    if (fault != "none") return fault;
  }
  return "none";
}

}  // namespace test::blas
