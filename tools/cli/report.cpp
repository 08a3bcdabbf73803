#include "report.hpp"

#include <algorithm>
#include <cctype>
#include <clgemm/core/text.hpp>
#include <cmath>
#include <iomanip>
#include <sstream>
#include <utility>

namespace cli {
namespace {

using clgemm::detail::text;

std::string in_lower_case(std::string words) {
  for (char& letter : words) letter = static_cast<char>(std::tolower(letter));
  return words;
}

/// The CSV cells that say which problem a row is. Those that do not apply are empty.
std::string identity(const Problem& p) {
  const char* trans = p.trans_a ? "T" : "N";
  if (p.routine == Routine::gemm) {
    return text({p.m, ",", p.n, ",", p.k, ",", trans, p.trans_b ? ",T" : ",N"});
  }
  const RoutineFacts& facts = p.facts();
  const auto cell = [](bool applies, clgemm::detail::Piece value) {
    return applies ? text({",", value}) : ",";
  };
  return p.routine_name() + cell(facts.level > 1, p.m) + cell(true, p.n) +
         cell(facts.can_transpose(), trans) + cell(facts.is_square(), p.upper ? "U" : "L") +
         cell(facts.form == Form::band, p.matrix().ld());
}

}  // namespace

std::string figure(double value) {
  std::ostringstream out;
  const int decimals = 2 - static_cast<int>(std::floor(std::log10(value)));
  out << std::fixed << std::setprecision(std::max(decimals, 1)) << value;
  return out.str();
}

Report::Report(std::ostream& out, bool csv, const Arithmetic& precision,
               std::vector<std::string> peers, std::optional<double> copy_gbps)
    : out_(out),
      csv_(csv),
      precision_(precision),
      peers_(std::move(peers)),
      copy_gbps_(copy_gbps),
      ratios_(peers_.size()) {
  std::vector<std::string> cells = {"shape", "time, us", "GFLOP/s"};
  if (csv_) cells = {"precision,m,n,k,trans_a,trans_b", "clgemm_us", "clgemm_gflops"};
  if (copy_gbps_) cells = {"routine", "time, us", "GB/s", "of copy"};
  if (copy_gbps_ && csv_) {
    cells = {"precision,routine,m,n,trans,uplo,diagonals", "clgemm_us", "clgemm_gbps",
             "copy_ratio"};
  }
  for (const std::string& peer : peers_) {
    const char* unit = copy_gbps_ ? "_gbps" : "_gflops";
    cells.push_back(csv_ ? in_lower_case(peer) + unit : peer);
    cells.push_back(csv_ ? in_lower_case(peer) + "_ratio" : "ratio");
  }
  print(cells);
}

void Report::add(const Problem& problem, const Timings& seconds) {
  const double work =
      (copy_gbps_ ? problem.bytes_moved(precision_) : problem.flop(precision_.input.parts)) / 1e9;
  const double ours = seconds[0].value();
  std::vector<std::string> cells = {problem.name(), figure(ours * 1e6), figure(work / ours)};
  if (csv_) cells[0] = text({precision_.name(), ",", identity(problem)});
  if (copy_gbps_) {
    copy_ratios_.push_back({work / ours / *copy_gbps_, problem.name()});
    cells.push_back(figure(copy_ratios_.back().value));
  }
  for (std::size_t peer = 0; peer < peers_.size(); ++peer) {
    if (const std::optional<double> theirs = seconds[peer + 1]) {
      ratios_[peer].push_back({*theirs / ours, problem.name()});
      cells.push_back(figure(work / *theirs));
      cells.push_back(figure(*theirs / ours));
    } else {
      cells.insert(cells.end(), 2, csv_ ? "" : "-");
    }
  }
  print(cells);
}

std::string Report::summary() const {
  std::string lines = summary_line("the copy kernel", copy_ratios_);
  for (std::size_t peer = 0; peer < peers_.size(); ++peer) {
    lines += summary_line(peers_[peer], ratios_[peer]);
  }
  return lines;
}

std::string Report::summary_line(const std::string& other, const std::vector<Ratio>& ratios) {
  if (ratios.size() < 2) return "";
  double logarithms = 0;
  const Ratio* lowest = ratios.data();
  for (const Ratio& ratio : ratios) {
    logarithms += std::log(ratio.value);
    if (ratio.value < lowest->value) lowest = &ratio;
  }
  const double mean = std::exp(logarithms / static_cast<double>(ratios.size()));
  return text({"ratio to ", other, ": geometric mean ", figure(mean), " over ", ratios.size(),
               " shapes, lowest ", figure(lowest->value), " at ", lowest->problem, "\n"});
}

void Report::print(const std::vector<std::string>& cells) const {
  const int name_width = copy_gbps_ ? 28 : 22;
  out_ << std::left << std::setw(csv_ ? 0 : name_width) << cells[0] << std::right;
  for (std::size_t i = 1; i < cells.size(); ++i) {
    out_ << (csv_ ? "," : " ") << std::setw(csv_ ? 0 : 9) << cells[i];
  }
  out_ << '\n' << std::flush;
}

}  // namespace cli
