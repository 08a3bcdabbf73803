#include "tiles.hpp"

#include <cmath>
#include <cstring>
#include <utility>

// NOLINTBEGIN(misc-no-recursion): each step halves a size

namespace blas {
namespace {

// ---- Level 1 ----

Call part_of_vectors(Call call, Range part) {
  for (Operand* vector : {&call.a, &call.b, &call.c}) {
    if (vector->rows() > 0) *vector = vector->some_rows(part);
  }
  return call;
}

/// |re| + |im|, rounded as the device does.
template <class Real>
double magnitude_at(const std::byte* address, Index bytes) {
  std::array<Real, 2> parts{};
  std::memcpy(parts.data(), address, static_cast<std::size_t>(bytes));
  return std::abs(parts[0]) + std::abs(parts[1]);
}

Number on_vectors(Processor& processor, const Call& call);

Number search_halves(Processor& processor, const Call& call) {
  const auto magnitude = [&](Index place) {
    const auto at = processor.precision().is_double ? magnitude_at<double> : magnitude_at<float>;
    return at(call.a.stored.address(0, place), processor.precision().bytes());
  };
  const auto search = [&](Range part) {
    const Number found = on_vectors(processor, part_of_vectors(call, part));
    return part.first + static_cast<Index>(found.real()) - 1;
  };
  auto [first, second] = halves(call.a.rows());
  // A NaN wins only at the very start.
  while (second.count > 1 && std::isnan(magnitude(second.first))) {
    second = {second.first + 1, second.count - 1};
  }
  const Index early = search(first);
  const Index late = search(second);
  return static_cast<double>((magnitude(late) > magnitude(early) ? late : early) + 1);
}

Number on_vectors(Processor& processor, const Call& call) {
  if (const auto answer = processor.run_if_it_fits(call)) return *answer;
  if (call.operation == Operation::iamax) return search_halves(processor, call);

  const auto [first, second] = halves(std::max(call.a.rows(), call.c.rows()));
  const Number early = on_vectors(processor, part_of_vectors(call, first));
  const Number late = on_vectors(processor, part_of_vectors(call, second));
  const bool adds_squares = call.operation == Operation::nrm2 && !std::isnan((early + late).real());
  return adds_squares ? std::hypot(early.real(), late.real()) : early + late;
}

bool repeats(const Operand& vector) { return vector.rows() > 1 && vector.stored.step == 0; }

/// axpy into one element, in two steps rather than one for each element of x.
template <class Real>
void accumulate(Processor& processor, const Call& call) {
  std::complex<Real> number = 1;  // a real vector sees its first part
  Operand repeated = call.c;
  repeated.stored.data = reinterpret_cast<std::byte*>(&number);
  number = on_vectors(processor, {Operation::dot, 1, call.a, repeated});
  on_vectors(processor,
             part_of_vectors({Operation::axpy, call.alpha, repeated, {}, 1, call.c}, {0, 1}));
}

/// An output with an increment of zero is updated once for each element, in order.
void update_repeatedly(Processor& processor, const Call& call) {
  const Index size = call.c.rows();
  if (call.operation == Operation::axpy) {
    return (processor.precision().is_double ? accumulate<double> : accumulate<float>)(processor,
                                                                                      call);
  }
  for (Index i = call.operation == Operation::copy ? size - 1 : 0; i < size; ++i) {
    on_vectors(processor, part_of_vectors(call, {i, 1}));
  }
}

// ---- Products ----

void multiply(Processor& processor, const Call& call);

Call with_operands(Call call, const Operand& a, const Operand& b, const Operand& c) {
  call.a = a;
  call.b = b;
  call.c = c;
  return call;
}

Call adding(Call call) {
  call.beta = 1;
  return call;
}

/// c = beta c, as a product with no terms.
void scale(Processor& processor, const Call& call, const Operand& c) {
  multiply(processor, with_operands(call, Operand{{nullptr, 0, c.rows(), 0}},
                                    Operand{{nullptr, 0, 0, c.cols()}}, c));
}

/// Drops the rows and columns that a band does not reach. Returns false if there are none.
bool multiply_trimmed(Processor& processor, const Call& call) {
  const Range rows = call.a.occupied_rows();
  const Range cols = call.a.occupied_cols();
  if (rows.count == call.a.rows() && cols.count == call.a.cols()) return false;

  const auto [a, b, c] = call.operands();
  scale(processor, call, c.some_rows({0, rows.first}));
  scale(processor, call, c.some_rows({rows.end(), c.rows() - rows.end()}));
  multiply(processor,
           with_operands(call, a.block(rows, cols), b.some_rows(cols), c.some_rows(rows)));
  return true;
}

void multiply_into_triangle(Processor& processor, const Call& call) {
  auto [down, across] = halves(call.c.rows());
  if (!call.c.stores_upper()) std::swap(down, across);
  const auto block = [&](const Operand& a, const Operand& b, Range rows, Range cols) {
    return with_operands(call, a.some_rows(rows), b.some_cols(cols), call.c.block(rows, cols));
  };
  multiply(processor, block(call.a, call.b, down, down));
  multiply(processor, block(call.a, call.b, across, across));
  multiply(processor, block(call.a, call.b, down, across));
  if (!call.adds_mirror_image) return;

  const Structure structure = call.c.structure;
  Call mirror = adding(block(call.b.mirrored(structure), call.a.mirrored(structure), down, across));
  if (structure == Structure::hermitian) mirror.alpha = std::conj(call.alpha);
  multiply(processor, mirror);
}

void multiply_by_quarters(Processor& processor, const Call& call) {
  const auto [first, second] = halves(call.a.rows());
  const auto block = [&](Range rows, Range cols) {
    return with_operands(call, call.a.block(rows, cols), call.b.some_rows(cols),
                         call.c.some_rows(rows));
  };
  multiply(processor, block(first, first));
  multiply(processor, block(second, second));
  multiply(processor, adding(block(first, second)));
  multiply(processor, adding(block(second, first)));
}

/// Halving the longest side keeps the tiles square, which moves the least.
void multiply_by_halves(Processor& processor, const Call& call) {
  const auto [a, b, c] = call.operands();
  const Index longest = std::max({c.rows(), c.cols(), a.cols()});
  const auto [first, second] = halves(longest);
  if (c.cols() == longest && !c.is_structured()) {
    multiply(processor, with_operands(call, a, b.some_cols(first), c.some_cols(first)));
    multiply(processor, with_operands(call, a, b.some_cols(second), c.some_cols(second)));
  } else if (a.is_structured()) {
    multiply_by_quarters(processor, call);
  } else if (c.rows() < longest) {
    multiply(processor, with_operands(call, a.some_cols(first), b.some_rows(first), c));
    multiply(processor, adding(with_operands(call, a.some_cols(second), b.some_rows(second), c)));
  } else if (c.is_structured()) {
    multiply_into_triangle(processor, call);
  } else {
    multiply(processor, with_operands(call, a.some_rows(first), b, c.some_rows(first)));
    multiply(processor, with_operands(call, a.some_rows(second), b, c.some_rows(second)));
  }
}

void multiply(Processor& processor, const Call& call) {
  const bool has_terms = call.alpha != 0.0 && !call.a.stored.is_empty();
  if (call.c.stored.is_empty() || (!has_terms && call.beta == 1.0)) return;
  if (!has_terms && call.a.cols() > 0) return scale(processor, call, call.c);
  if (has_terms && multiply_trimmed(processor, call)) return;
  if (!processor.run_if_it_fits(call)) multiply_by_halves(processor, call);
}

// ---- Triangular products and solves ----

void apply_triangle(Processor& processor, const Call& call) {
  const Operation operation = call.operation;
  const Number alpha = call.alpha;
  const Operand& a = call.a;
  const Operand& c = call.c;
  const bool on_vector = operation == Operation::trmv || operation == Operation::trsv;
  const Operation product = on_vector ? Operation::matrix_vector : Operation::matrix_matrix;
  if (c.stored.is_empty()) return;
  if (alpha == 0.0) return scale(processor, {product, 0, {}, {}, 0}, c);
  if (processor.run_if_it_fits(call)) return;

  auto [first, second] = halves(std::max(c.rows(), c.cols()));
  if (c.cols() > c.rows()) {
    apply_triangle(processor, with_operands(call, a, {}, c.some_cols(first)));
    apply_triangle(processor, with_operands(call, a, {}, c.some_cols(second)));
    return;
  }

  // The second half of the result depends on the first.
  if (a.stores_upper()) std::swap(first, second);
  const Call head = with_operands(call, a.block(first, first), {}, c.some_rows(first));
  Call tail = with_operands(call, a.block(second, second), {}, c.some_rows(second));
  if (operation == Operation::trmv || operation == Operation::trmm) {
    apply_triangle(processor, tail);
    multiply(processor, {product, alpha, a.block(second, first), head.c, 1, tail.c});
    apply_triangle(processor, head);
  } else {
    apply_triangle(processor, head);
    multiply(processor, {product, -1, a.block(second, first), head.c, alpha, tail.c});
    tail.alpha = 1;
    apply_triangle(processor, tail);
  }
}

}  // namespace

Number compute_in_tiles(Processor& processor, const Call& call) {
  if (call.is_triangular()) {
    apply_triangle(processor, call);
  } else if (!call.is_level_1()) {
    multiply(processor, call);
  } else if (repeats(call.c) || (call.writes_a() && repeats(call.a))) {
    update_repeatedly(processor, call);
  } else {
    return on_vectors(processor, call);
  }
  return 0;
}

}  // namespace blas

// NOLINTEND(misc-no-recursion)
