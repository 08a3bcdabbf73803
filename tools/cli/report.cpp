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

/// At least three significant digits, and no exponent.
std::string figure(double value) {
  std::ostringstream out;
  const int decimals = 2 - static_cast<int>(std::floor(std::log10(value)));
  out << std::fixed << std::setprecision(std::max(decimals, 1)) << value;
  return out.str();
}

std::string in_lower_case(std::string words) {
  for (char& letter : words) letter = static_cast<char>(std::tolower(letter));
  return words;
}

}  // namespace

Report::Report(std::ostream& out, bool csv, const Arithmetic& precision,
               std::vector<std::string> peers)
    : out_(out),
      csv_(csv),
      precision_(precision),
      peers_(std::move(peers)),
      ratios_(peers_.size()) {
  std::vector<std::string> cells = {"shape", "time, us", "GFLOP/s"};
  if (csv_) cells = {"precision,m,n,k,trans_a,trans_b", "clgemm_us", "clgemm_gflops"};
  for (const std::string& peer : peers_) {
    cells.push_back(csv_ ? in_lower_case(peer) + "_gflops" : peer);
    cells.push_back(csv_ ? in_lower_case(peer) + "_ratio" : "ratio");
  }
  print(cells);
}

void Report::add(const Shape& shape, const Timings& seconds) {
  const double gflop = shape.flop(precision_.input.parts) / 1e9;
  const double ours = seconds[0].value();
  std::vector<std::string> cells = {shape.name(), figure(ours * 1e6), figure(gflop / ours)};
  if (csv_) {
    cells[0] = clgemm::detail::text({precision_.name(), ",", shape.m, ",", shape.n, ",", shape.k,
                                     shape.trans_a ? ",T" : ",N", shape.trans_b ? ",T" : ",N"});
  }
  for (std::size_t peer = 0; peer < peers_.size(); ++peer) {
    if (const std::optional<double> theirs = seconds[peer + 1]) {
      ratios_[peer].push_back({*theirs / ours, shape});
      cells.push_back(figure(gflop / *theirs));
      cells.push_back(figure(*theirs / ours));
    } else {
      cells.insert(cells.end(), 2, csv_ ? "" : "-");
    }
  }
  print(cells);
}

std::string Report::summary() const {
  std::string lines;
  for (std::size_t peer = 0; peer < peers_.size(); ++peer) {
    const std::vector<Ratio>& ratios = ratios_[peer];
    if (ratios.size() < 2) continue;
    double logarithms = 0;
    const Ratio* lowest = ratios.data();
    for (const Ratio& ratio : ratios) {
      logarithms += std::log(ratio.value);
      if (ratio.value < lowest->value) lowest = &ratio;
    }
    const double mean = std::exp(logarithms / static_cast<double>(ratios.size()));
    lines += clgemm::detail::text({"ratio to ", peers_[peer], ": geometric mean ", figure(mean),
                                   " over ", ratios.size(), " shapes, lowest ",
                                   figure(lowest->value), " at ", lowest->shape.name(), "\n"});
  }
  return lines;
}

void Report::print(const std::vector<std::string>& cells) const {
  out_ << std::left << std::setw(csv_ ? 0 : 22) << cells[0] << std::right;
  for (std::size_t i = 1; i < cells.size(); ++i) {
    out_ << (csv_ ? "," : " ") << std::setw(csv_ ? 0 : 9) << cells[i];
  }
  out_ << '\n' << std::flush;
}

}  // namespace cli
