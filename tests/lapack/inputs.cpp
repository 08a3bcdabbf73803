#include "inputs.hpp"

namespace test::lapack {
namespace {

void shape_vector(Operand& x, const Element& type, Index size, Index count) {
  x.type = &type;
  x.form = Form::vector;
  x.row_major = x.transposed = false;
  x.conjugated = x.conjugated && type.is_complex;
  x.resize(size, 1, count);
}

/// Entries with the same number get the same inputs, as they share a place.
Index source_of(const Method& method, const Task& task, Index entry) {
  for (const char letter : {'A', 'x'}) {
    const Operand& x = task[letter];
    if (!x.exists() || method.factors()) continue;
    if (!x.is_batch() || x.batching == Batching::stride_0) return 0;
  }
  const Operand& first = task.a.exists() ? task.a : task.x;
  return first.batching == Batching::periodic ? entry % first.period : entry / first.repeats;
}

class Maker {
 public:
  Maker(const Method& method, const Task& task, Runner run)
      : method_(method), task_(task), run_(run), type_(*method.type), random_(task.seed) {}

  /// All but B.
  Entry matrix_and_vector() {
    Entry entry;
    if (method_.is("laswp")) {
      const int last = static_cast<int>(task_.m) - 1;
      const Dense pivots(task_.x.rows, 1, [&](Index, Index) { return random_.between(0, last); });
      entry.operands['x'] = as_asked('x', pivots);
    } else if (method_.factors() || method_.is("gels")) {
      entry.operands['A'] = as_asked('A', matrix());
    } else {
      entry.unfactored = rounded(matrix());
      const Operands factors = task_.given.count('A') > 0
                                   ? Operands{{'A', entry.unfactored}, {'x', {}}}
                                   : factored(entry.unfactored);
      entry.operands['A'] = as_asked('A', factors.at('A'));
      if (task_.x.exists())
        entry.operands['x'] = as_asked('x', factors.at('x').resized(task_.x.rows, 1));
    }
    return entry;
  }

  void add_b(Entry& entry) {
    if (!task_.b.exists() || method_.is("orgqr")) return;
    Dense b = any(task_.b.view_rows(), task_.b.view_cols());
    if (method_.is("potrs getrs"))
      b = method_.is_on_right ? b * entry.unfactored : entry.unfactored * b;
    entry.operands['B'] = as_asked('B', method_.is("gels") ? right_sides(entry) : b);
  }

 private:
  Dense any(Index rows, Index cols) { return uniform(rows, cols, type_.is_complex, random_); }

  Dense rounded(const Dense& x) const {
    return {x.rows(), x.cols(), [&](Index i, Index j) { return type_.rounded(x(i, j)); }};
  }

  Dense as_asked(char letter, Dense x) const {
    if (const auto given = task_.given.find(letter); given != task_.given.end()) {
      const Values& values = given->second;
      x = {x.rows(), x.cols(), [&](Index i, Index j) {
             return values[static_cast<std::size_t>(i * x.cols() + j) % values.size()];
           }};
    }
    for (const Planted& each : task_.planted) {
      if (each.letter != letter) continue;
      if (task_[letter].structure != Structure::general)
        x(each.col, each.row) = std::conj(each.value);
      x(each.row, each.col) = each.value;
    }
    return task_[letter].type->is_integer() ? x : rounded(x);
  }

  /// `Gels` factors the adjoint of a wide matrix, so that is what gets the kind.
  Dense matrix() {
    const Index m = task_.m;
    const Index n = task_.n;
    if (method_.is("potrf potrs")) return hermitian_matrix(task_.kind, m, type_, random_);
    if (method_.is("gels") && m < n)
      return adjoint(general_matrix(task_.kind, n, m, type_, random_));
    return general_matrix(task_.kind, m, n, type_, random_);
  }

  Operands factored(const Dense& a) const {
    const char* name = method_.is("potrs") ? "potrf" : method_.is("getrs") ? "getrf" : "geqrf";
    Task plain = sized(task_.m, task_.n);
    plain.a.row_major = task_.a.row_major != task_.a.transposed;
    plain.a.upper = task_.a.upper != task_.a.transposed;
    if (!a.elements().empty()) plain.given['A'] = a.by_rows();
    return run_(method(name, type_.name, method_.tuning), plain);
  }

  /// A wide A has exact solutions for all of them, and any other for half.
  Dense right_sides(Entry& entry) {
    const Dense& a = entry.operands.at('A');
    const Index m = a.rows();
    const Index n = a.cols();
    const Index k = task_.k;
    const double scale = normalizer(max_norm(a));
    entry.solutions = m < n ? adjoint(scale * a) * any(m, k) : any(n, (k + 1) / 2);
    entry.condition = task_.kind == Kind::ill_conditioned
                          ? 1 / type_.epsilon
                          : static_cast<double>(n) / static_cast<double>(std::max<Index>(n - m, 1));
    const Dense exact = a * entry.solutions;
    const Dense others = (1 / scale) * any(m, k);
    return {std::max(m, n), k, [&](Index i, Index j) {
              return i >= m ? not_a_number : j < exact.cols() ? exact(i, j) : others(i, j);
            }};
  }

  const Method& method_;
  const Task& task_;
  Runner run_;
  const Element& type_;
  Random random_;
};

}  // namespace

void shape_operands(const Method& method, Task& task) {
  const auto has = [&](char letter) { return method.operands().find(letter) != std::string::npos; };
  if (method.is("potrf potrs getrs laswp")) task.n = task.m;
  if (method.is("orgqr")) task.k = std::min(task.k, task.m);
  if (method.is("potrf potrs"))
    task.a.structure = method.type->is_complex ? Structure::hermitian : Structure::symmetric;
  if (has('A')) {
    task.a.type = method.type;
    task.a.resize(task.m, task.n, task.count);
  }
  if (has('B')) {
    const Index length = method.is("gels") ? std::max(task.m, task.n) : task.m;
    task.b.type = method.type;
    task.b.resize(method.is_on_right ? task.k : length, method.is_on_right ? length : task.k,
                  task.count);
  }
  const Element& integer = element<std::int32_t>();
  const Index most = std::min(task.m, task.n);
  if (has('x')) {
    shape_vector(task.x, method.is("getrf getrs laswp") ? integer : *method.type,
                 method.is("laswp ormqr orgqr") ? task.steps.value_or(most) : most, task.count);
  }
  if (has('r')) shape_vector(task.r, integer, task.count, 1);
}

std::vector<Entry> inputs_of(const Method& method, const Task& task, Runner run) {
  Maker maker(method, task, run);
  std::vector<Entry> entries;
  std::map<Index, std::size_t> first_with;
  for (Index entry = 0; entry < task.count; ++entry) {
    const auto [first, is_new] = first_with.emplace(source_of(method, task, entry), entries.size());
    entries.push_back(is_new ? maker.matrix_and_vector() : entries[first->second]);
    maker.add_b(entries.back());
  }
  return entries;
}

}  // namespace test::lapack
