#include "trial.hpp"

#include <sstream>

#include "inputs.hpp"

namespace test::lapack {
namespace {

bool is_mirrored(const Operand& x) { return x.structure != Structure::general; }

void write(const Dense& values, const Operand& x, Index entry, bool has_real_diagonal,
           HostBuffer& buffer) {
  x.for_each(x.entry_for(entry), [&](Index row, Index col, Index place) {
    Value value = conjugate_if(x.conjugated, values(row, col));
    if (row == col && has_real_diagonal) value.imag(not_a_number);
    buffer.set(place, value);
  });
}

/// An upper Cholesky factor is the adjoint of the lower, so mirroring serves for factors too.
Dense read(const Operand& x, Index entry, const HostBuffer& buffer) {
  Dense values(x.view_rows(), x.view_cols());
  x.for_each(x.entry_for(entry), [&](Index i, Index j, Index place) {
    const Value value = conjugate_if(x.conjugated, buffer.get(place));
    if (is_mirrored(x)) values(j, i) = std::conj(value);
    values(i, j) = value;
  });
  return values;
}

}  // namespace

Trial::Trial(Method tested, Task wanted) : method(std::move(tested)), task(std::move(wanted)) {
  shape_operands(method, task);
  entries_ = inputs_of(method, task, result_of);
  for (const char letter : method.operands()) {
    Operand& x = task[letter];
    HostBuffer buffer(*x.type, x.extent() + x.guard, letter % 32);
    Index entry = 0;
    for (const Entry& each : entries_) {
      if (each.operands.count(letter) > 0)
        write(each.operands.at(letter), x, entry++, method.is("potrf"), buffer);
    }
    x.buffer = upload(buffer.bytes());
    initial_.emplace(letter, std::move(buffer));
  }
  if (const auto bytes = task.scratch_bytes)
    task.scratch = *bytes > 0 ? dirty_scratch(*bytes) : cl::Buffer();
}

HostBuffer Trial::fetched(char letter) const {
  HostBuffer now(*task[letter].type, 0);
  now.fetch(task[letter].buffer);
  return now;
}

Verdict Trial::stays_in_bounds() const {
  for (const auto& [letter, initial] : initial_) {
    const HostBuffer now = fetched(letter);
    HostBuffer allowed = initial;
    if (method.outputs().find(letter) != std::string::npos) {
      for (const Index place : task[letter].places()) allowed.take_bits(place, now);
    }
    const Index stray = now.first_difference(allowed);
    if (stray >= 0)
      return failed("a stray write to place " + std::to_string(stray) + " of " + letter);
  }
  return {};
}

std::vector<Operands> Trial::results() const {
  std::vector<Operands> all(entries_.size());
  for (const char letter : method.outputs()) {
    const Operand& x = task[letter];
    const HostBuffer now = fetched(letter);
    Index entry = 0;
    for (Operands& each : all) {
      const auto info = [&](Index, Index) { return now.get(x.place(0, entry, 0)); };
      each[letter] = letter == 'r' ? Dense(1, 1, info) : read(x, entry, now);
      ++entry;
    }
  }
  return all;
}

Verdict Trial::verify() const {
  if (Verdict bounds = stays_in_bounds(); !bounds) return bounds;
  const std::vector<Operands> after = results();
  for (std::size_t entry = 0; entry < after.size(); ++entry) {
    const std::string fault = fault_of(method, entries_[entry], after[entry]);
    if (!fault.empty()) return failed(fault + " in entry " + std::to_string(entry));
  }
  return {};
}

Verdict Trial::run() const {
  try {
    return start().wait() == CL_SUCCESS ? verify() : failed("the event failed");
  } catch (const clgemm::Error& error) {
    return failed(std::string("it threw \"") + error.what() + "\"");
  }
}

Bytes Trial::bits() const {
  Bytes all;
  for (const auto& each : initial_) {
    const HostBuffer now = fetched(each.first);
    all.insert(all.end(), now.bytes().begin(), now.bytes().end());
  }
  return all;
}

bool Trial::is_untouched() const {
  return std::all_of(initial_.begin(), initial_.end(), [&](const auto& each) {
    return fetched(each.first).bytes() == each.second.bytes();
  });
}

Verdict Trial::failed(const std::string& failure) const {
  std::ostringstream out;
  out << method.title() << ": " << failure << "\n  " << name_of(task.kind) << ", " << task;
  return {out.str()};
}

Operands result_of(const Method& method, const Task& task) {
  const Trial trial(method, task);
  trial.start().wait();
  return trial.results().at(0);
}

}  // namespace test::lapack
