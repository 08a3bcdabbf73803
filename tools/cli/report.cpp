#include "report.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <iomanip>
#include <map>
#include <sstream>
#include <utility>

namespace cli {
namespace {

std::string in_lower_case(std::string words) {
  for (char& letter : words) letter = static_cast<char>(std::tolower(letter));
  return words;
}

/// The cells of the CSV that say which problem a row is, by column. Those that do not apply are
/// left out.
std::map<std::string, std::string> identity_cells(const Problem& p) {
  const auto flag = [](bool is_set, const char* yes, const char* no) { return is_set ? yes : no; };
  std::map<std::string, std::string> cells = {{"routine", p.routine_name()},
                                              {"n", text({p.n})},
                                              {"k", text({p.k})},
                                              {"batch", text({p.batch})},
                                              {"trans_a", flag(p.trans_a, "T", "N")},
                                              {"trans_b", flag(p.trans_b, "T", "N")}};
  if (p.routine->sizes != Sizes::n) cells["m"] = text({p.m});
  if (p.routine->takes_trans()) cells["trans"] = p.transposition();
  if (p.routine->takes_uplo()) cells["uplo"] = flag(p.upper, "U", "L");
  if (p.routine->takes_side()) cells["side"] = flag(p.on_right, "R", "L");
  if (p.routine->takes_diagonals()) cells["diagonals"] = text({p.a().ld()});
  if (p.weights) cells["weights"] = p.weights->format.name();
  if (const ConvolutionShape& s = p.convolution; p.routine->takes_images()) {
    cells.insert({{"images", text({s.count})},
                  {"height", text({s.height})},
                  {"width", text({s.width})},
                  {"channels", text({s.channels})},
                  {"filters", text({s.filters})},
                  {"size", text({s.size})},
                  {"stride", text({s.stride})},
                  {"padding", text({s.padding})},
                  {"extra_padding", text({s.extra_padding})},
                  {"groups", text({s.groups})},
                  {"zero_point", text({s.zero_point})},
                  {"order", s.order()}});
  }
  return cells;
}

Words identity_columns(const std::vector<Problem>& problems) {
  Words columns = {"routine", "m", "n", "trans", "uplo", "diagonals"};
  const auto add_if_any = [&](auto has, std::initializer_list<const char*> more) {
    if (std::any_of(problems.begin(), problems.end(), has)) {
      columns.insert(columns.end(), more.begin(), more.end());
    }
  };
  if (is_all_gemm(problems)) {
    columns = {"m", "n", "k", "trans_a", "trans_b"};
  } else if (problems.front().routine->is_factorisation()) {
    columns = {"routine", "m", "n", "uplo"};
  } else if (problems.front().routine->is_rated_in_flop()) {
    columns = {"routine", "m", "n", "k", "trans", "uplo", "side"};
  } else {
    add_if_any([](const Problem& p) { return p.routine->takes_side(); }, {"side"});
  }
  add_if_any([](const Problem& p) { return p.is_batch(); }, {"batch"});
  add_if_any([](const Problem& p) { return p.weights.has_value(); }, {"weights"});
  add_if_any(
      [](const Problem& p) { return p.routine->takes_images(); },
      {"images", "height", "width", "channels", "filters", "size", "stride", "padding", "order"});
  add_if_any([](const Problem& p) { return p.convolution.extra_padding > 0; }, {"extra_padding"});
  add_if_any([](const Problem& p) { return p.convolution.groups > 1; }, {"groups"});
  add_if_any([](const Problem& p) { return p.convolution.zero_point > 0; }, {"zero_point"});
  return columns;
}

int name_width(const std::vector<Problem>& problems) {
  std::size_t width = is_all_gemm(problems) ? 22 : 28;
  for (const Problem& problem : problems) width = std::max(width, problem.name().size());
  return static_cast<int>(width);
}

}  // namespace

std::string figure(double value) {
  std::ostringstream out;
  const int decimals = 2 - static_cast<int>(std::floor(std::log10(value)));
  out << std::fixed << std::setprecision(std::max(decimals, 1)) << value;
  return out.str();
}

Report::Report(std::ostream& out, bool csv, const Arithmetic& precision,
               const std::vector<Problem>& problems, Words peers, std::optional<double> copy_gbps,
               bool continues)
    : out_(out),
      csv_(csv),
      precision_(precision),
      name_width_(name_width(problems)),
      identity_(identity_columns(problems)),
      peers_(std::move(peers)),
      copy_gbps_(copy_gbps),
      ratios_(peers_.size()) {
  const std::string unit = copy_gbps_ ? "_gbps" : "_gflops";
  Words cells = {is_all_gemm(problems) ? "shape" : "routine", "time, us",
                 copy_gbps_ ? "GB/s" : "GFLOP/s"};
  if (csv_) {
    cells = {"precision", "clgemm_us", "clgemm" + unit};
    for (const std::string& column : identity_) cells[0] += "," + column;
  }
  if (copy_gbps_) cells.emplace_back(csv_ ? "copy_ratio" : "of copy");
  for (const std::string& peer : peers_) {
    cells.push_back(csv_ ? in_lower_case(peer) + unit : peer);
    cells.push_back(csv_ ? in_lower_case(peer) + "_ratio" : "ratio");
    if (csv_ && problems.front().weights) cells.push_back(in_lower_case(peer) + "_precision");
  }
  if (!(csv_ && continues)) print(cells);
}

void Report::add(const Problem& problem, const Timings& seconds) {
  const double work = (copy_gbps_ ? problem.bytes_moved(precision_) : problem.useful_flop()) / 1e9;
  const double ours = seconds[0].value();
  Words cells = {problem.name(), figure(ours * 1e6), figure(work / ours)};
  if (csv_) {
    cells[0] = precision_.name();
    auto identity = identity_cells(problem);
    for (const std::string& column : identity_) cells[0] += "," + identity[column];
  }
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
    if (csv_ && problem.weights)
      cells.emplace_back(peer_precision(peers_[peer], precision_).name());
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

void Report::print(const Words& cells) const {
  out_ << std::left << std::setw(csv_ ? 0 : name_width_) << cells[0] << std::right;
  for (std::size_t i = 1; i < cells.size(); ++i) {
    out_ << (csv_ ? "," : " ") << std::setw(csv_ ? 0 : 9) << cells[i];
  }
  out_ << '\n' << std::flush;
}

}  // namespace cli
