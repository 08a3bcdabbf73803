#include "markdown.hpp"

#include <pwd.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <clgemm/version.hpp>
#include <filesystem>
#include <sstream>

#include "../report.hpp"

namespace cli {
namespace {

constexpr auto nowhere = std::string::npos;

constexpr std::array<const char*, 9> verdict_names = {"passed",     "fell back", "wrong",
                                                      "failed",     "crashed",   "hung",
                                                      "unfinished", "skipped",   "left out"};

bool starts_with(const std::string& words, const char* start) { return words.rfind(start, 0) == 0; }

Words lines_of(const std::string& words) {
  Words lines;
  std::istringstream in(words);
  for (std::string line; std::getline(in, line);) lines.push_back(line);
  return lines;
}

std::string joined(const Words& words, const char* between) {
  std::string all;
  for (const std::string& word : words) all += (&word == words.data() ? "" : between) + word;
  return all;
}

// ---- Nothing personal ----

/// Replaces each longest run of letters that `belong` with what `change` makes of it.
template <class Belongs, class Change>
std::string with_runs_changed(const std::string& words, Belongs belongs, Change change) {
  std::string changed;
  for (auto at = words.begin(); at != words.end();) {
    const auto end = std::find_if_not(at, words.end(), belongs);
    changed += end == at ? std::string(1, *at) : change(std::string(at, end));
    at = end == at ? at + 1 : end;
  }
  return changed;
}

/// Where `part` is not within a longer word.
void replace_word(std::string& words, const std::string& part, const std::string& with) {
  const auto is_letter = [&](std::size_t at) {
    return at < words.size() &&
           (std::isalnum(static_cast<unsigned char>(words[at])) != 0 || words[at] == '_');
  };
  for (std::size_t at = 0; !part.empty() && (at = words.find(part, at)) != nowhere; ++at) {
    if ((part[0] != '/' && is_letter(at - 1)) || is_letter(at + part.size())) continue;
    words.replace(at, part.size(), with);
    at += with.size() - 1;
  }
}

/// A date is none, nor a comment's mark, nor the name of one of clgemm's own sources.
bool is_path(const std::string& word) {
  return word.find_first_of("/\\") != nowhere &&
         word.find_first_not_of("/*0123456789") != nowhere && !starts_with(word, "kernels/");
}

// ---- Reading the log ----

/// clgemm's own lines, without their prefix.
Words log_lines(const std::string& log) {
  const std::string prefix = "clgemm: ";
  Words lines;
  for (const std::string& line : lines_of(log)) {
    const std::size_t at = line.find(prefix);  // a driver may have left a line unfinished
    if (at != nowhere) lines.push_back(line.substr(at + prefix.size()));
  }
  return lines;
}

bool tells_of_fallback(const std::string& line) {
  return starts_with(line, "plans again: ") || starts_with(line, "a kernel has failed: ") ||
         starts_with(line, "gemm goes on without ");
}

/// The word after `label`, or nothing.
std::string word_after(const std::string& line, const std::string& label) {
  if (line.find(label) == nowhere) return "";
  const std::string rest = line.substr(line.find(label) + label.size());
  return rest.substr(0, rest.find_first_of(" :"));
}

// ---- Markdown ----

std::string row(const Words& cells) {
  std::string line = "|";
  for (const std::string& cell : cells) {
    line += ' ';
    for (const char letter : cell) {
      if (std::string_view("|<*`").find(letter) != nowhere) line += '\\';
      line += letter;
    }
    line += " |";
  }
  return line + "\n";
}

std::string table(const Words& heads, const std::string& rows) {
  return rows.empty() ? "" : row(heads) + row(Words(heads.size(), "---")) + rows;
}

std::string code(const Words& lines) {
  std::string all = joined(lines, "\n");
  std::replace(all.begin(), all.end(), '`', '\'');
  return "```\n" + all + "\n```\n";
}

std::string section(const char* title, const char* introduction, const std::string& body) {
  if (body.empty()) return "";
  return text({"\n## ", title, "\n\n", introduction, *introduction != '\0' ? "\n\n" : "", body});
}

/// Its first line, up to the defines of any kernel that it names.
std::string in_short(const std::string& reason) {
  const std::string line = reason.substr(0, reason.find('\n'));
  return line.find('=') == nowhere ? line : line.substr(0, line.rfind(' ', line.find('=')));
}

// ---- The sections ----

std::string device_table(const DeviceFacts& device) {
  const clgemm::detail::DeviceInfo& x = device.info;
  std::string rows = row({"clgemm", CLGEMM_VERSION_STRING});
  if (utsname system{}; uname(&system) == 0)
    rows += row({"System", text({system.sysname, " on ", system.machine})});
  for (const std::string& line : lines_of(device.lines))
    rows += row({line.substr(0, line.find('\t')), line.substr(line.find('\t') + 1)});
  rows += row({"Compute units", text({x.compute_units})});
  rows += row({"Largest work-group", text({x.max_group_size})});
  rows += row({"Local memory",
               text({x.local_bytes, " bytes", x.has_local_memory ? "" : ", in global memory"})});
  rows += row({"Largest buffer", text({x.max_buffer_bytes >> 20, " MiB"})});
  if (x.least_sub_group > 0) rows += row({"Least sub-group", text({x.least_sub_group})});
  Words found = capability_names(x);
  if (x.has_fma) found.emplace_back("fma");
  if (x.has_double) found.emplace_back("double");
  rows += row({"Detected", found.empty() ? "nothing beyond OpenCL 1.2" : joined(found, ", ")});
  return table({"Fact", "Value"}, rows);
}

std::string verdict_table(const std::vector<Case>& cases) {
  std::string rows;
  for (const Case& x : cases) {
    rows += row({x.name, name_of(x.ours.verdict), in_short(x.ours.reason),
                 x.ours.all_seconds > 0 ? figure(x.ours.all_seconds) : ""});
  }
  return table({"Case", "Verdict", "Reason", "Seconds"}, rows);
}

/// A compiler's first errors and a driver's last words tell most.
std::string logs_of_faults(const std::vector<Case>& cases) {
  constexpr std::ptrdiff_t kept = 20;
  std::string all;
  for (const Case& x : cases) {
    if (!x.ours.is_fault() && x.ours.verdict != Verdict::unfinished) continue;
    Words lines = lines_of(x.ours.log);
    const Words reason = x.ours.verdict != Verdict::fell_back ? lines_of(x.ours.reason) : Words();
    lines.insert(lines.end(), reason.begin(), reason.end());
    if (lines.size() > 2 * kept)
      lines.insert(lines.erase(lines.begin() + kept, lines.end() - kept), "[...]");
    all += text({all.empty() ? "" : "\n", "### ", x.name, ": ", name_of(x.ours.verdict), "\n\n",
                 code(lines)});
  }
  return all;
}

std::string speed_table(const std::vector<Case>& cases) {
  std::string rows;
  std::string library;
  for (const Case& x : cases) {
    if (x.ours.seconds == 0) continue;
    const Problem p = x.problem(x.ours.side);
    const bool is_in_flop = p.routine->is_rated_in_flop();
    const double work = (is_in_flop ? p.useful_flop() : p.bytes_moved(x.precision)) / 1e9;
    Words cells = {x.name, p.name(), is_in_flop ? "GFLOP/s" : "GB/s",
                   figure(work / x.ours.seconds)};
    if (const Finding& peer = x.clblast; peer.seconds > 0) {
      cells.insert(cells.end(),
                   {figure(work / peer.seconds), figure(peer.seconds / x.ours.seconds)});
      library = "\nCLBlast is " + peer.reason + ".\n";
    } else {
      const char* const colon = peer.reason.empty() ? "" : ": ";
      cells.insert(cells.end(), {text({name_of(peer.verdict), colon, in_short(peer.reason)}), ""});
    }
    rows += row(cells);
  }
  return table({"Case", "Sizes", "Unit", "clgemm", "CLBlast", "Ratio"}, rows) + library;
}

std::string kernel_table(const std::vector<Case>& cases) {
  std::string rows;
  for (const Case& x : cases) {
    for (const std::string& line : log_lines(x.ours.log)) {
      if (!starts_with(line, "built in ")) continue;
      rows += row({word_after(line, ": "), x.name, word_after(line, " private="),
                   word_after(line, " spilled="), word_after(line, "built in ")});
    }
  }
  return table({"Kernel", "Built for", "Private bytes", "Spilled bytes", "Build, ms"}, rows);
}

std::string choices(const std::vector<Case>& cases) {
  Words lines;
  for (const Case& x : cases) {
    Words own = {x.name};
    for (const std::string& line : log_lines(x.ours.log)) {
      const bool is_choice = !starts_with(line, "buil") && !tells_of_fallback(line);
      if (is_choice && std::count(own.begin(), own.end(), "  " + line) == 0)
        own.push_back("  " + line);
    }
    if (own.size() > 1) lines.insert(lines.end(), own.begin(), own.end());
  }
  return lines.empty() ? "" : code(lines);
}

}  // namespace

Personal Personal::of_this_process() {
  using clgemm::detail::environment;
  Personal own;
  for (const char* variable : {"USER", "LOGNAME"}) own.names.emplace_back(environment(variable));
  if (const passwd* user = getpwuid(getuid())) own.names.emplace_back(user->pw_name);
  if (utsname system{}; uname(&system) == 0)
    own.names.insert(own.names.end(), {system.nodename, split(system.nodename, '.').front()});

  std::error_code ignored;
  own.folders = {std::filesystem::current_path(ignored).string()};
  for (const char* variable : {"TMPDIR", "XDG_CACHE_HOME", "HOME"})
    own.folders.emplace_back(environment(variable));
  return own;
}

std::string Personal::removed_from(std::string words) const {
  for (const std::string& folder : folders) {
    if (folder.find(' ') != nowhere) replace_word(words, folder, "/folder");
  }
  const auto is_in_word = [](char letter) {
    return std::string_view(" \t\n\"'`:,;=()<>[]").find(letter) == nowhere;
  };
  words = with_runs_changed(words, is_in_word,
                            [](const std::string& x) { return is_path(x) ? "[path]" : x; });
  for (const std::string& name : names) replace_word(words, name, "[name]");
  const auto is_in_number = [](unsigned char letter) {
    return std::isxdigit(letter) != 0 || letter == '-';
  };
  return with_runs_changed(words, is_in_number, [](const std::string& x) {
    return x.size() >= 16 && x.find_first_not_of('-') != nowhere ? "[number]" : x;
  });
}

const char* name_of(Verdict verdict) { return verdict_names.at(static_cast<std::size_t>(verdict)); }

std::string fallback_in(const std::string& log) {
  const Words lines = log_lines(log);
  const auto first = std::find_if(lines.begin(), lines.end(), tells_of_fallback);
  return first != lines.end() ? *first : "";
}

std::string tally(const std::vector<Case>& cases) {
  Words counts;
  for (const std::string_view name : verdict_names) {
    const auto count = std::count_if(cases.begin(), cases.end(),
                                     [&](auto& x) { return name_of(x.ours.verdict) == name; });
    if (count > 0) counts.push_back(text({count, " ", name}));
  }
  return joined(counts, ", ");
}

std::string markdown_report(const DeviceFacts& device, const std::vector<Case>& cases,
                            const Personal& personal) {
  std::vector<Case> shown = cases;
  for (Case& x : shown) {
    for (std::string* words : {&x.ours.reason, &x.ours.log, &x.clblast.reason})
      *words = personal.removed_from(*words);
  }
  return text({"# clgemm check\n\nOf the cases, ", tally(shown), ".\n"}) +
         section("Device", "", device_table({device.info, personal.removed_from(device.lines)})) +
         section("Verdicts",
                 "Each result is compared with the host's. A case that fell back got it right, but "
                 "not with clgemm's first choice.",
                 verdict_table(shown)) +
         section("What went wrong", "", logs_of_faults(shown)) +
         section("Speeds", "A ratio above 1 means that clgemm is faster.", speed_table(shown)) +
         section("Kernels",
                 "The bytes are those that the driver reports for a work-item. Only Intel's "
                 "drivers report spills.",
                 kernel_table(shown)) +
         section("Choices", "These are the built-in choices: no tuning file is read.",
                 choices(shown));
}

}  // namespace cli
