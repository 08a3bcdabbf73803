#include "routine.hpp"

#include <iterator>
#include <sstream>
#include <stdexcept>

namespace test {
namespace {

std::vector<std::string> split(const std::string& list) {
  std::istringstream words(list);
  return {std::istream_iterator<std::string>(words), {}};
}

bool is_listed(const std::string& word, const std::string& list) {
  return list.empty() || (" " + list + " ").find(" " + word + " ") != std::string::npos;
}

std::string letters_of(const std::vector<Parameter>& parameters) {
  std::string letters;
  for (const Parameter& parameter : parameters) letters += parameter.letter;
  return letters;
}

void require_each_word(const std::string& list, const Routines& routines) {
  for (const std::string& word : split(list)) {
    const auto matches = [&](const Routine& r) { return r.precision == word || r.is(word); };
    if (std::none_of(routines.begin(), routines.end(), matches)) {
      throw std::invalid_argument("\"" + word + "\" selects no routine");
    }
  }
}

}  // namespace

bool Routine::is(const std::string& words) const {
  if (is_listed(name, words)) return true;
  const std::string& groups = operation->groups;
  for (std::size_t start = 0; start < groups.size();) {
    const std::size_t end = std::min(groups.find(' ', start), groups.size());
    if (is_listed(groups.substr(start, end - start), words)) return true;
    start = end + 1;
  }
  return false;
}

bool Routine::obeys_zero_alpha() const {
  return !operation->inputs.empty() && operation->inputs.front().read == Read::if_alpha;
}

std::string Routine::inputs() const { return letters_of(operation->inputs); }
std::string Routine::outputs() const { return letters_of(operation->outputs); }

std::string Routine::title() const {
  const std::string to = output == input ? "" : std::string(" to ") + output->name;
  return name + (is_on_right ? " on the right" : "") + " in " + precision +
         (precision == input->name ? "" : std::string(" ") + input->name) + to;
}

Routines named(const std::string& words, const std::string& precisions) {
  const Routines chosen = those(
      table(), [&](const Routine& r) { return is_listed(r.precision, precisions) && r.is(words); });
  require_each_word(words + " " + precisions, chosen);
  return those(chosen, &Routine::is_supported);
}

Routine the(const std::string& name, const std::string& precision) {
  return named(name, precision).at(0);
}

Routines only(const std::string& words, const Routines& routines) {
  require_each_word(words, routines);
  return those(routines, [&](const Routine& routine) { return routine.is(words); });
}

Routines those(const Routines& routines, const std::function<bool(const Routine&)>& wanted) {
  Routines chosen;
  std::copy_if(routines.begin(), routines.end(), std::back_inserter(chosen), wanted);
  return chosen;
}

Routines joined(std::initializer_list<Routines> parts) {
  Routines all;
  for (const Routines& part : parts) all.insert(all.end(), part.begin(), part.end());
  return all;
}

bool is_in_default_tier(const Routine& routine) {
  static const std::map<std::string, std::string> by_precision = {
      {"float", ""},
      {"complex-float", "scal dotc nrm2 hemv trsv her2 gemm hemm her2k trsm omatcopy"},
      {"double", "nrm2"},
      {"complex-double", "axpy"},
      {"half", "axpy gemv"},
      {"bfloat16", "sum"}};
  if (routine.is_on_right && routine.precision != "float") return false;
  const auto found = by_precision.find(routine.precision);
  return found != by_precision.end() && routine.is(found->second);
}

}  // namespace test
