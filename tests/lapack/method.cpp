#include "method.hpp"

#include <stdexcept>

namespace test::lapack {
namespace {

bool is_listed(const std::string& word, const std::string& list) {
  return list.empty() || (" " + list + " ").find(" " + word + " ") != std::string::npos;
}

void vary(Operand& x, bool by_rows, bool is_upper, Random& random) {
  x.padding = random.between(0, 3);
  x.offset = random.between(0, 3);
  x.guard = random.one_of({0, 40});
  x.increment = random.one_of({1, 1, 2, 3, -1, -2});
  x.conjugated = random.flip();
  x.viewed_first = random.flip();
  // A transposed view of the other layout has the same orientation.
  x.transposed = random.flip();
  x.row_major = by_rows != x.transposed;
  x.upper = is_upper != x.transposed;
}

}  // namespace

Task sized(Index m, Index n, Index k, Kind kind) {
  Task task;
  task.m = m;
  task.n = n;
  task.k = k;
  task.kind = kind;
  task.integers = false;
  return task;
}

Task varied(Task task, int orientation, Random& random) {
  task.seed = static_cast<unsigned>(random.between(1, 1 << 20));
  for (const char letter : {'A', 'B', 'x', 'r'}) {
    const int by_rows = letter == 'A' ? a_by_rows : b_by_rows;
    vary(task[letter], (orientation & by_rows) != 0, (orientation & upper) != 0, random);
  }
  return task;
}

Task batched(Task task, Index count, Batching batching) {
  task.count = count;
  task.a.batching = task.b.batching = batching;
  task.x.batching = batching == Batching::interleaved ? Batching::strided : batching;
  return task;
}

bool Method::is(const std::string& words) const { return is_listed(name, words); }

std::string Method::operands() const {
  static const std::map<std::string, std::string> letters = {
      {"potrf", "Ar"}, {"potrs", "AB"},  {"getrf", "Axr"}, {"getrs", "AxB"}, {"laswp", "xB"},
      {"geqrf", "Ax"}, {"ormqr", "AxB"}, {"orgqr", "AxB"}, {"gels", "ABr"}};
  return letters.at(name);
}

std::string Method::outputs() const { return factors() || is("gels") ? operands() : "B"; }

std::string Method::title() const {
  constexpr std::array tunings = {"", " with small strips", " with odd strips"};
  return name + (is_adjoint ? " of the adjoint" : "") + (is_on_right ? " on the right" : "") +
         " in " + type->name + tunings.at(static_cast<std::size_t>(tuning));
}

Methods methods(const std::string& names, const std::string& precisions,
                const std::vector<Tuning>& tunings) {
  Methods chosen;
  bool exists = false;
  for (const Method& each : all_methods()) {
    const bool is_tuned = std::find(tunings.begin(), tunings.end(), each.tuning) != tunings.end();
    if (!is_tuned || !each.is(names) || !is_listed(each.type->name, precisions)) continue;
    exists = true;
    if (facts().has_double || !each.type->is_double()) chosen.push_back(each);
  }
  if (!exists) throw std::invalid_argument("there is no " + names + " in " + precisions);
  return chosen;
}

Method method(const std::string& name, const std::string& precision, Tuning tuning) {
  return methods(name, precision, {tuning}).at(0);
}

}  // namespace test::lapack
