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

/// Those of the list that the routine takes: some take two letters, and the rest one.
Words transpositions(const Selection& selection, const RoutineFacts& facts) {
  const auto values_of = [](const RoutineFacts& routine) {
    return routine.can_transpose_b() ? Words{"NN", "NT", "TN", "TT"} : Words{"N", "T"};
  };
  Words known = values_of(facts);
  if (!facts.can_transpose()) return {known.front()};
  const std::size_t letters = known.front().size();
  for (const RoutineFacts& other : selection.routines) {
    const Words more = values_of(other);
    if (other.can_transpose() && more.front().size() != letters) {
      known.insert(known.end(), more.begin(), more.end());
      break;
    }
  }
  Words chosen;
  for (const std::string& word : choices("--trans", selection.trans, known)) {
    if (word.size() == letters) chosen.push_back(word);
  }
  if (chosen.empty()) {
    throw UsageError(text({"--trans has no value for ", facts.name, ", such as ", known.front()}));
  }
  return chosen;
}

void check_precision(const RoutineFacts& facts, const Arithmetic& precision) {
  const auto refuse = [&](const char* reason) {
    throw UsageError(text({facts.name, " has no ", precision.name(), ": ", reason}));
  };
  if (facts.is_product() && facts.form == Form::hermitian && precision.input.parts == 1) {
    refuse("it is measured in complex-float and complex-double");
  }
  if (!facts.is_in_blas() && precision.input.parts == 2) refuse("it takes real precisions alone");
  if (precision.products != clgemm::detail::Products::plain && !facts.is_product()) {
    refuse("only the products and solves of level 3 have");
  }
  const bool takes_mixed =
      facts.routine == Routine::gemv || (facts.is_product() && !facts.reads_output());
  if (precision.input.storage != precision.output.storage && !takes_mixed) {
    refuse("only gemv and the products that do not work in place have");
  }
}

/// A flag applies to those routines of the list that take it, so one of them must.
void check_flags(const Selection& selection) {
  const auto any = [&](auto has) {
    return std::any_of(selection.routines.begin(), selection.routines.end(), has);
  };
  const bool only_gemm = !any([](auto& facts) { return facts.family != Family::gemm; });
  const bool has_product = any([](auto& facts) { return facts.is_product(); });
  if (!only_gemm && !selection.files.empty())
    throw UsageError("--shapes is only for gemm, gemm-relu and gemm-packed");
  if (!has_product && selection.max_gflop) {
    throw UsageError("--max-gflop is only for gemm and the other routines rated in GFLOP/s");
  }
  if (selection.trans && !any([](auto& facts) { return facts.can_transpose(); })) {
    throw UsageError("--trans needs a routine with a matrix that BLAS can transpose");
  }
  if (selection.side && !any([](auto& facts) { return facts.has_side(); })) {
    throw UsageError("--side needs symm, hemm, trmm, trsm or dgmm");
  }
  if (selection.uplo && !any([](auto& facts) { return facts.has_triangle(); })) {
    throw UsageError("--uplo needs a routine with a symmetric or triangular matrix");
  }
  if (selection.diagonals && !any([](auto& facts) { return facts.form == Form::band; })) {
    throw UsageError("--diagonals needs a routine with a band matrix");
  }
  const bool has_convolution =
      any([](auto& facts) { return facts.routine == Routine::convolution; });
  if (selection.order && !has_convolution) throw UsageError("--order needs convolution");
  if (selection.batch && !has_convolution &&
      !any([](auto& facts) { return facts.routine == Routine::gemm; })) {
    throw UsageError("--batch needs gemm or convolution");
  }
  if (selection.shapes.empty() && selection.files.empty()) {
    throw UsageError(only_gemm ? "bench needs --shape or --shapes" : "bench needs --shape");
  }
  if (selection.shapes.empty() && selection.trans) {
    throw UsageError("--trans goes with --shape: a file has the columns trans_a and trans_b");
  }
}

Shape parse_shape_for(const RoutineFacts& facts, const std::string& words, bool on_right,
                      Index batch) {
  if (facts.family == Family::gemm) return parse_shape(words, batch);
  const Words sizes = split(clgemm::detail::in_capitals(words), 'X');
  const auto refuse = [&](const char* wanted) {
    throw std::runtime_error(text({facts.name, " takes ", wanted, ", not '", words, "'"}));
  };
  if (facts.family == Family::level1 && sizes.size() > 1)
    refuse("one number, the length of its vectors");
  if (facts.family == Family::rank_k) {
    if (sizes.size() > 2) refuse("NxK or one number");
    const Index order = parse_count(sizes.front(), "n");
    return {order, order, parse_count(sizes.back(), "k")};
  }
  if (sizes.size() > 2) refuse("MxN or one number");
  const Index n = parse_count(sizes.back(), "n");
  const Index m = parse_count(sizes.front(), "m");
  if (facts.family == Family::sided) return {m, n, on_right ? n : m};
  if (facts.has_triangle() && m != n) refuse("a square matrix");
  return {m, n};
}

void add_convolutions(const Selection& selection, Problem problem, std::vector<Problem>& problems) {
  for (const std::string& words : selection.shapes) {
    problem.convolution = reading_flag(
        "--shape", [&] { return parse_convolution(words, selection.batch.value_or(1)); });
    for (const std::string& order : choices("--order", selection.order, {"nchw", "nhwc"})) {
      problem.convolution.channels_last = order == "nhwc";
      static_cast<Shape&>(problem) = problem.convolution.as_gemm();
      problems.push_back(problem);
    }
  }
}

void add_shapes(const Selection& selection, Problem problem, std::vector<Problem>& problems) {
  const RoutineFacts& facts = problem.facts();
  if (facts.family == Family::convolution) return add_convolutions(selection, problem, problems);
  const Index batch = facts.routine == Routine::gemm ? selection.batch.value_or(1) : 1;
  const Words transes = transpositions(selection, facts);
  const Words sides =
      choices("--side", facts.has_side() ? selection.side : std::nullopt, {"L", "R"});
  const Words uplos =
      choices("--uplo", facts.has_triangle() ? selection.uplo : std::nullopt, {"L", "U"});
  Shape& shape = problem;
  for (const std::string& words : selection.shapes) {
    for (const std::string& side : sides) {
      problem.on_right = side == "R";
      shape = reading_flag("--shape",
                           [&] { return parse_shape_for(facts, words, problem.on_right, batch); });
      for (const std::string& uplo : uplos) {
        for (const std::string& trans : transes) {
          problem.upper = uplo == "U";
          problem.trans_a = trans[0] == 'T';
          problem.trans_b = trans.size() > 1 && trans[1] == 'T';
          problems.push_back(problem);
        }
      }
    }
  }
  for (const std::string& file : selection.files) {
    for (const Shape& row : read_shapes(file, batch)) {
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
  for (const Problem& problem : problems) {
    if (problem.is_batch() && problem.routine != Routine::gemm) {
      throw UsageError(problem.name() + " is a batch, which only gemm and convolution take");
    }
  }
  const auto is_too_large = [&](const Problem& problem) {
    return selection.max_gflop && problem.useful_flop() > *selection.max_gflop * 1e9;
  };
  problems.erase(std::remove_if(problems.begin(), problems.end(), is_too_large), problems.end());
  if (problems.empty()) throw UsageError("--max-gflop leaves no shape");
  return problems;
}

}  // namespace cli
