// CLI11 is slow to compile and to lint, so no other file includes it.

#include "command_line.hpp"

#include <CLI/CLI.hpp>
#include <clgemm/version.hpp>
#include <cmath>
#include <cstdlib>

namespace cli {
namespace {

using Read = std::function<void(const std::string&)>;

/// An option with one value. It takes the blame for whatever `read` throws.
CLI::Option* add_value(CLI::App& app, const std::string& name, const char* kind, const Read& read,
                       const std::string& help) {
  const Read blamed = [=](const std::string& value) {
    try {
      read(value);
    } catch (const std::runtime_error& error) {
      throw CLI::ValidationError(name, error.what());
    }
  };
  return app.add_option_function(name, blamed, help)->option_text(kind)->take_last();
}

/// CLI11's own integers would take 010 as eight.
template <class Count>
Read count(Count& target) {
  return [&target](const std::string& digits) { target = parse_count(digits, "the count"); };
}

/// CLI11's own check would take NaN.
template <class Number>
Read positive(Number& target) {
  return [&target](const std::string& digits) {
    char* end = nullptr;
    const double number = std::strtod(digits.c_str(), &end);
    if (*end != '\0' || !(number > 0) || std::isinf(number))
      throw std::runtime_error("'" + digits + "' is not a positive number");
    target = number;
  };
}

template <class Path>
Read file_name(Path& target) {
  return [&target](const std::string& path) {
    if (path.empty()) throw std::runtime_error("the name is empty");
    target = path;
  };
}

/// Any of `known`, between commas and in any case. A later list replaces an earlier one.
CLI::Option* add_list(CLI::App& app, const std::string& name, Words& list, const Words& known,
                      const std::string& help) {
  return app.add_option(name, list, help)
      ->option_text("LIST")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->trigger_on_parse()
      ->transform(CLI::IsMember(known, CLI::ignore_case));
}

void add_shape_options(CLI::App& app, Selection& selection) {
  app.add_option("--shape", selection.shapes, "The sizes; may be repeated")
      ->option_text("SIZES")
      ->allow_extra_args(false);
  app.add_option("--shapes", selection.files,
                 "A table with the columns m, n, k, and optionally\n"
                 "trans_a, trans_b and batch; may be repeated")
      ->option_text("FILE.csv")
      ->allow_extra_args(false);
  add_list(app, "--trans", selection.trans, {"NN", "NT", "TN", "TT", "N", "T", "all"},
           "NN (default),NT,TN,TT for a product of two general\n"
           "matrices, otherwise N (default),T; or all. T is row-major");
}

/// GEMM has every precision.
Words precision_names() { return routine_named("gemm").precisions(); }
Arithmetic precision_named(const std::string& name) {
  return routine_named("gemm").variant(name)->precision;
}

std::string footer() {
  std::string lines =
      "Routines of bench, by their shapes. Except in HxWxC, one number is every size.\n";
  for (const auto& form : {std::pair{Sizes::batch_of_mnk, "[COUNT:]MxNxK, where C is M x N"},
                           {Sizes::mnk, "MxNxK"},
                           {Sizes::images,
                            "[COUNT:]HxWxC, then any of ,filters=N (default C) ,size=N (3)\n"
                            "      ,stride=N (1) ,padding=N (size / 2) ,extra_padding=N (0)\n"
                            "      ,groups=N (1, or C for depthwise) ,zero_point=N (0)"},
                           {Sizes::nk, "NxK, where C is N x N"},
                           {Sizes::mn_and_side, "MxN, the output"},
                           {Sizes::batch_of_mn, "[COUNT:]MxN, the matrix"},
                           {Sizes::mn, "MxN, the matrix after any transposition"},
                           {Sizes::n, "N, the length of the vectors"}}) {
    const auto takes = [&](const Routine& routine) { return routine.sizes == form.first; };
    lines += text({"  ", routines_where(takes), "\n      ", form.second, "\n"});
  }
  return lines + "Precisions: " + CLI::detail::join(precision_names()) +
         "\nWeights: " + CLI::detail::join(weight_names());
}

/// What bench and tune are given, before it is checked.
struct Given : Selection {
  Words precisions = {"float"};
  std::optional<double> seconds;
};

void check_can_share_run(const std::string& first, const std::string& second) {
  const auto require_same = [&](bool (Routine::*property)() const, const char* otherwise) {
    if ((routine_named(first).*property)() != (routine_named(second).*property)())
      throw UsageError(text({first, " and ", second, otherwise, ": run them separately"}));
  };
  require_same(&Routine::is_rated_in_flop, " are rated in different units, GFLOP/s and GB/s");
  require_same(&Routine::is_factorisation, " have different peers, those of BLAS and of LAPACK");
}

void add_bench_options(CLI::App& app, BenchOptions& options, Given& s) {
  Words names;
  for (const Routine& routine : routines()) names.emplace_back(routine.names.real);
  add_list(app, "--routine", s.routines, names, "Any of those below (default gemm)");
  add_shape_options(app, s);
  add_value(app, "--batch", "COUNT", count(s.batch), "For a shape that gives none (default 1)");
  add_list(app, "--order", s.orders, {"nchw", "nhwc", "all"}, "nchw (default),nhwc, or all");
  add_list(app, "--side", s.sides, {"L", "R", "all"}, "The side of A: L (default),R, or all");
  add_list(app, "--uplo", s.uplos, {"L", "U", "all"}, "The stored triangle: L (default),U, or all");
  add_value(app, "--diagonals", "COUNT", count(s.diagonals), "The width of a band (default 64)");
  add_list(app, "--precision", s.precisions, precision_names(),
           "One of those below (default float); with --weights, any\nof float,half,bfloat16");
  add_list(app, "--weights", s.weights, weight_names(),
           "Any of those below, as the A of gemm or gemv. They are\n"
           "row-major by default, and never in a cache");
  add_list(app, "--peers", options.peers, {"OpenBLAS", "CLBlast", "cuBLAS", "none"},
           "openblas,clblast,cublas, or none (default: all found)");
  add_value(app, "--rounds", "COUNT", count(options.rounds),
            "Timed rounds, of which the median counts (default 5)");
  add_value(app, "--max-gflop", "SIZE", positive(s.max_gflop), "Leaves out shapes with more work");
  app.add_flag("--csv", options.csv, "Prints CSV rather than a table");
  app.callback([&] {
    if (options.peers.size() > 1 &&
        std::count(options.peers.begin(), options.peers.end(), "none") > 0)
      throw UsageError("--peers: none cannot be in a list");
    if (s.routines.empty()) s.routines = {"gemm"};
    for (const std::string& name : s.routines) check_can_share_run(s.routines[0], name);
    // Otherwise the peers, and so the columns, could differ between the precisions.
    if (s.precisions.size() > 1 && s.weights.empty())
      throw UsageError("--precision takes a list only with --weights");
    for (const std::string& name : s.precisions) {
      options.precisions.push_back(precision_named(name));
      options.problems = select_problems(s, options.precisions.back());
    }
  });
}

void add_check_options(CLI::App& app, CheckOptions& options) {
  add_value(app, "--output", "FILE", file_name(options.output),
            "The report (default clgemm-check.md)");
  add_value(app, "--seconds", "TIME", positive(options.seconds),
            "No case starts after this time (default 120)");
  add_value(app, "--timeout", "TIME", positive(options.timeout),
            "A build or a call that takes longer has hung (default 40)");
  app.add_option("--only", options.only, "The cases whose names have these words; may be repeated")
      ->option_text("WORDS")
      ->allow_extra_args(false);
}

void add_tune_options(CLI::App& app, TuneOptions& options, Given& s) {
  add_list(app, "ROUTINES", s.routines, tunable_names(),
           CLI::detail::join(tunable_names()) + "\n(default: all, or with shapes, gemm)")
      ->trigger_on_parse(false);
  add_shape_options(app, s);
  add_list(app, "--precision", s.precisions, precision_names(), "Any of bench's (default float)")
      ->trigger_on_parse(false);
  add_value(app, "--seconds", "TIME", positive(s.seconds),
            "For all cases together (default 300, or 60 for each\nshape if that is less)");
  add_value(app, "--output", "FILE", file_name(options.search.file),
            "The tuning file (default: CLGEMM_TUNING, or else\n~/.config/clgemm/tuning.txt)");
  app.add_flag("--emit-struct", options.search.emit_struct,
               "Prints a C++ struct for each case, and writes no file")
      ->excludes("--output");
  const auto hide_presets = [&] { options.search.presets = false; };
  app.add_flag_callback("--no-presets", hide_presets, "Starts from the kernel that runs anywhere");
  app.callback([&] {
    for (const std::string& name : s.precisions)
      options.precisions.push_back(precision_named(name));
    options.select(s);
    options.search.seconds = s.seconds.value_or(options.search.seconds);
  });
}

}  // namespace

Command parse_command_line(const Words& words) {
  CLI::App app("A BLAS for OpenCL. CLGEMM_DEVICE picks a device, by index or part of its name.",
               "clgemm");
  app.require_subcommand(0, 1)->footer(footer());
  app.set_version_flag("--version", "clgemm " CLGEMM_VERSION_STRING, "Prints the version");
  BenchOptions bench;
  CheckOptions check;
  TuneOptions tune;
  Given selection;
  app.add_subcommand("devices", "Lists the OpenCL devices")->footer("");
  add_bench_options(
      *app.add_subcommand("bench", "Checks and times routines, beside other libraries"), bench,
      selection);
  add_check_options(
      *app.add_subcommand("check", "Tests the device, and writes a report to share")->footer(""),
      check);
  add_tune_options(*app.add_subcommand("tune", "Finds faster parameters, which programs then use"),
                   tune, selection);
  try {
    app.parse(Words(words.rbegin(), words.rend()));
  } catch (const CLI::CallForVersion&) {
    return Help{app.version() + "\n"};
  } catch (const CLI::ParseError& error) {
    const auto asks_for_help = [](auto& word) { return word == "--help" || word == "-h"; };
    if (std::any_of(words.begin(), words.end(), asks_for_help))
      return Help{app.help("", CLI::AppFormatMode::All)};
    // An unknown option comes first, since its value may have been taken for something else.
    const Words unknown = app.remaining(true);
    throw UsageError(unknown.empty() ? error.what() : "unknown argument '" + unknown[0] + "'");
  }
  if (app.got_subcommand("devices")) return ListDevices{};
  if (app.got_subcommand("bench")) return bench;
  if (app.got_subcommand("check")) return check;
  if (app.got_subcommand("tune")) return tune;
  throw UsageError("name a command: devices, bench, check or tune");
}

}  // namespace cli
