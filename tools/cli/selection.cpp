#include "selection.hpp"

#include <algorithm>

namespace cli {
namespace {

constexpr Index default_diagonals = 64;

std::string alternatives(const Words& words) {
  std::string list = words.front();
  for (std::size_t i = 1; i < words.size(); ++i)
    list += (i + 1 < words.size() ? ", " : " or ") + words[i];
  return list;
}

/// An option applies to those routines of the list that take it, so one of them must.
void check_options(const Selection& s) {
  const auto count = [&](const auto& takes) {
    const auto holds = [&](auto& name) { return std::invoke(takes, routine_named(name)); };
    return static_cast<std::size_t>(std::count_if(s.routines.begin(), s.routines.end(), holds));
  };
  const auto check = [&](const std::string& option, bool is_given, const auto& takes) {
    if (is_given && count(takes) == 0) throw UsageError(option + " needs " + routines_where(takes));
  };
  const bool takes_files = count(&Routine::takes_mnk) == s.routines.size();
  if (!takes_files && !s.files.empty())
    throw UsageError("--shapes is only for " + routines_where(&Routine::takes_mnk));
  if (!s.weights.empty() && count(&Routine::takes_weights) < s.routines.size())
    throw UsageError("--weights is only for " + routines_where(&Routine::takes_weights));
  check("--max-gflop", s.max_gflop.has_value(), &Routine::is_rated_in_flop);
  check("--trans", !s.trans.empty(), &Routine::takes_trans);
  check("--side", !s.sides.empty(), &Routine::takes_side);
  check("--uplo", !s.uplos.empty(), &Routine::takes_uplo);
  check("--diagonals", s.diagonals.has_value(), &Routine::takes_diagonals);
  check("--order", !s.orders.empty(), &Routine::takes_images);
  check("--batch", s.batch.has_value(), &Routine::takes_batch);
  for (const std::string& word : s.trans) {
    check("--trans " + word, word != "all", [&](const Routine& routine) {
      return routine.takes_trans() && routine.takes_trans_b() == (word.size() == 2);
    });
  }
  if (s.shapes.empty() && s.files.empty())
    throw UsageError(takes_files ? "bench needs --shape or --shapes" : "bench needs --shape");
  if (s.shapes.empty() && !s.trans.empty())
    throw UsageError("--trans goes with --shape: a file has the columns trans_a and trans_b");
}

/// Those of the list that are among the routine's `known` values, whose first is the default.
Words choices(bool is_taken, const Words& list, const Words& known) {
  if (!is_taken || list.empty()) return {known.front()};
  Words chosen;
  for (const std::string& word : list) {
    std::copy_if(known.begin(), known.end(), std::back_inserter(chosen),
                 [&](const std::string& value) { return word == value || word == "all"; });
  }
  return chosen;
}

Shape parse_sizes(const Problem& p, const std::string& words) {
  const Routine& routine = *p.routine;
  const Words sizes = split(in_capitals(words), 'X');
  const auto refuse = [&](const char* wanted) {
    throw std::runtime_error(text({routine.names.real, " takes ", wanted, ", not '", words, "'"}));
  };
  if (routine.sizes == Sizes::n && sizes.size() > 1)
    refuse("one number, the length of its vectors");
  if (routine.sizes == Sizes::nk) {
    if (sizes.size() > 2) refuse("NxK or one number");
    const Index order = parse_count(sizes.front(), "n");
    return {order, order, parse_count(sizes.back(), "k")};
  }
  if (sizes.size() > 2) refuse("MxN or one number");
  const Index n = parse_count(sizes.back(), "n");
  const Index m = parse_count(sizes.front(), "m");
  if (routine.takes_side()) return {m, n, p.on_right ? n : m};
  if (routine.takes_uplo() && m != n) refuse("a square matrix");
  return {m, n};
}

/// Gives the problem the sizes of one `--shape`.
void set_sizes(Problem& p, const std::string& words, Index batch, bool channels_last) try {
  Shape& shape = p;
  if (p.routine->takes_images()) {
    p.convolution = parse_convolution(words, batch, p.is("depthwise"));
    p.convolution.channels_last = channels_last;
    shape = p.convolution.as_gemm();
  } else if (p.routine->is_factorisation()) {
    const auto [count, sizes] = split_count(words, batch);
    shape = parse_sizes(p, sizes);
    shape.batch = count;
  } else {
    shape = p.routine->takes_mnk() ? parse_shape(words, batch) : parse_sizes(p, words);
  }
} catch (const std::runtime_error& error) {
  throw UsageError(text({"--shape: ", error.what()}));
}

void add_shapes(const Selection& s, Problem p, std::vector<Problem>& problems) {
  const Routine& routine = *p.routine;
  const Index batch = routine.takes_batch() ? s.batch.value_or(1) : 1;
  const Words known = routine.takes_trans_b() ? Words{"NN", "NT", "TN", "TT"} : Words{"N", "T"};
  // A model keeps each row of its weights together, and each token's activations.
  const Words wanted = p.weights && s.trans.empty() ? Words{"TN", "T"} : s.trans;
  const Words transpositions = choices(routine.takes_trans(), wanted, known);
  if (transpositions.empty())
    throw UsageError(
        text({"--trans has no value for ", routine.names.real, ", such as ", known[0]}));
  for (const std::string& words : s.shapes) {
    for (const std::string& order : choices(routine.takes_images(), s.orders, {"nchw", "nhwc"})) {
      for (const std::string& side : choices(routine.takes_side(), s.sides, {"L", "R"})) {
        p.on_right = side == "R";
        set_sizes(p, words, batch, order == "nhwc");
        for (const std::string& uplo : choices(routine.takes_uplo(), s.uplos, {"L", "U"})) {
          for (const std::string& trans : transpositions) {
            p.upper = uplo == "U";
            p.trans_a = trans[0] == 'T';
            p.trans_b = trans.substr(1) == "T";
            problems.push_back(p);
          }
        }
      }
    }
  }
  for (const std::string& file : s.files) {
    for (const Shape& row : read_shapes(file, batch)) {
      static_cast<Shape&>(p) = row;
      problems.push_back(p);
    }
  }
}

void check_weights(const Problem& p, const Format& weights, const Arithmetic& precision) {
  Words suited = {"float", "half", "bfloat16"};
  if (!weights.is_quantized()) suited = {"float", weights.name()};
  if (std::count(suited.begin(), suited.end(), precision.name()) == 0) {
    throw UsageError(text({"--weights ", weights.name(), " needs --precision ",
                           alternatives(suited), ", not ", precision.name()}));
  }
  if (p.is_batch()) throw UsageError(p.name() + " is a batch, which takes no --weights");
  const int block = weights.row().block_elements;
  if (p.a().rows % block != 0) {
    throw UsageError(text({p.name(), ": a ", p.trans_a ? "row" : "column", " of ", p.a().rows,
                           " weights is not whole blocks of ", block}));
  }
}

}  // namespace

std::string routines_where(const std::function<bool(const Routine&)>& test) {
  Words names;
  for (const Routine& routine : routines()) {
    if (test(routine)) names.emplace_back(routine.names.real);
  }
  return alternatives(names);
}

std::vector<Problem> select_problems(const Selection& selection, const Arithmetic& precision) {
  check_options(selection);
  std::vector<Problem> problems;
  for (const std::string& name : selection.routines) {
    Problem pattern = {{}, &routine_named(name), precision.input.parts == 2};
    if (pattern.routine->variant(precision.name()) == nullptr) {
      throw UsageError(text({name, " has no ", precision.name(), ": it takes ",
                             alternatives(pattern.routine->precisions())}));
    }
    pattern.diagonals = selection.diagonals.value_or(default_diagonals);
    if (selection.weights.empty()) add_shapes(selection, pattern, problems);
    for (const std::string& format : selection.weights) {
      pattern.weights = weights_named(format);
      add_shapes(selection, pattern, problems);
    }
  }
  for (const Problem& problem : problems) {
    if (problem.weights) check_weights(problem, problem.weights->format, precision);
    if (problem.convolution.zero_point > 0 && !precision.input.is_integer())
      throw UsageError(problem.name() + " has a zero point, which needs --precision int8-int32");
    if (problem.is_batch() && !problem.routine->takes_batch())
      throw UsageError(problem.name() + " is a batch, which needs " +
                       routines_where(&Routine::takes_batch));
  }
  const auto is_too_large = [&](const Problem& problem) {
    return selection.max_gflop && problem.useful_flop() > *selection.max_gflop * 1e9;
  };
  problems.erase(std::remove_if(problems.begin(), problems.end(), is_too_large), problems.end());
  if (problems.empty()) throw UsageError("--max-gflop leaves no shape");
  return problems;
}

}  // namespace cli
