#include "selection.hpp"

#include <algorithm>

namespace cli {
namespace {

using clgemm::detail::text;

constexpr Index default_diagonals = 64;

/// The first of the known values is the default.
Words choices(const char* flag, const std::optional<std::string>& list, const Words& known) {
  if (!list) return {known.front()};
  return *list == "all" ? known : reading_flag(flag, [&] { return parse_list(*list, known); });
}

void check_precision(const RoutineFacts& facts, const Arithmetic& precision) {
  const bool is_mixed = precision.input.storage != precision.output.storage;
  if (facts.routine == Routine::gemm) return;
  if (precision.products != clgemm::detail::Products::plain) {
    throw UsageError(text({facts.name, " has no ", precision.name(), ": only gemm has"}));
  }
  if (is_mixed && facts.routine != Routine::gemv) {
    throw UsageError(text({facts.name, " has no ", precision.name(), ": only gemm and gemv have"}));
  }
}

/// A flag applies to those routines of the list that take it, so one of them must.
void check_flags(const Selection& selection) {
  const auto any = [&](auto has) {
    return std::any_of(selection.routines.begin(), selection.routines.end(), has);
  };
  const bool has_gemm = any([](auto& facts) { return facts.routine == Routine::gemm; });
  if (any([](auto& facts) { return facts.level == 3; }) &&
      any([](auto& facts) { return facts.level < 3; })) {
    throw UsageError("gemm is rated in GFLOP/s and levels 1 and 2 in GB/s: run them separately");
  }
  if (!has_gemm && !selection.files.empty()) throw UsageError("--shapes is only for gemm");
  if (!has_gemm && selection.max_gflop) throw UsageError("--max-gflop is only for gemm");
  if (selection.trans && !any([](auto& facts) { return facts.can_transpose(); })) {
    throw UsageError("--trans needs a routine with a general, band or triangular matrix");
  }
  if (selection.uplo && !any([](auto& facts) { return facts.is_square(); })) {
    throw UsageError("--uplo needs a routine with a symmetric or triangular matrix");
  }
  if (selection.diagonals && !any([](auto& facts) { return facts.form == Form::band; })) {
    throw UsageError("--diagonals needs a routine with a band matrix");
  }
  if (selection.shapes.empty() && selection.files.empty()) {
    throw UsageError(has_gemm ? "bench needs --shape or --shapes" : "bench needs --shape");
  }
  if (selection.shapes.empty() && selection.trans) {
    throw UsageError("--trans goes with --shape: a file has the columns trans_a and trans_b");
  }
}

Shape parse_shape_for(const RoutineFacts& facts, const std::string& words) {
  if (facts.routine == Routine::gemm) return parse_shape(words);
  const Words sizes = split(clgemm::detail::in_capitals(words), 'X');
  const auto refuse = [&](const char* wanted) {
    throw std::runtime_error(text({facts.name, " takes ", wanted, ", not '", words, "'"}));
  };
  if (facts.level == 1 && sizes.size() > 1) refuse("one number, the length of its vectors");
  if (sizes.size() > 2) refuse("MxN or one number");
  const Index n = parse_count(sizes.back(), "n");
  const Index m = parse_count(sizes.front(), "m");
  if (facts.is_square() && m != n) refuse("a square matrix");
  return {m, n};
}

void add_shapes(const Selection& selection, Problem problem, std::vector<Problem>& problems) {
  const RoutineFacts& facts = problem.facts();
  const Words every_trans =
      facts.routine == Routine::gemm ? Words{"NN", "NT", "TN", "TT"} : Words{"N", "T"};
  const Words transes =
      choices("--trans", facts.can_transpose() ? selection.trans : std::nullopt, every_trans);
  const Words uplos =
      choices("--uplo", facts.is_square() ? selection.uplo : std::nullopt, {"L", "U"});
  Shape& shape = problem;
  for (const std::string& words : selection.shapes) {
    shape = reading_flag("--shape", [&] { return parse_shape_for(facts, words); });
    for (const std::string& uplo : uplos) {
      for (const std::string& trans : transes) {
        problem.upper = uplo == "U";
        problem.trans_a = trans[0] == 'T';
        problem.trans_b = trans.size() > 1 && trans[1] == 'T';
        problems.push_back(problem);
      }
    }
  }
  for (const std::string& file : selection.files) {
    for (const Shape& row : read_shapes(file)) {
      shape = row;
      problems.push_back(problem);
    }
  }
}

}  // namespace

std::vector<Problem> select_problems(const Selection& selection, const Arithmetic& precision) {
  check_flags(selection);
  std::vector<Problem> problems;
  for (const RoutineFacts& facts : selection.routines) {
    check_precision(facts, precision);
    Problem pattern;
    pattern.routine = facts.routine;
    pattern.complex = precision.input.parts == 2;
    pattern.diagonals = selection.diagonals.value_or(default_diagonals);
    add_shapes(selection, pattern, problems);
  }
  const auto is_too_large = [&](const Problem& problem) {
    return selection.max_gflop && problem.flop(precision.input.parts) > *selection.max_gflop * 1e9;
  };
  problems.erase(std::remove_if(problems.begin(), problems.end(), is_too_large), problems.end());
  if (problems.empty()) throw UsageError("--max-gflop leaves no shape");
  return problems;
}

}  // namespace cli
