#pragma once

// Batched Gemv and Axpy on small integers, whose results must be exact.

#include <algorithm>
#include <string>
#include <vector>

#include "../support/blas/host.hpp"
#include "../support/product.hpp"

namespace test::vector_batch {

using blas::Memory;
using blas::Value;
using blas::Values;

enum class Spaced { shared, strided, periodic, listed };

/// The members of an operand. A vector is a matrix of one column, whose rows are `step` apart.
struct Places {
  Index rows = 1;
  Index cols = 1;
  Index step = 1;
  Index col_step = 1;
  Index offset = 0;
  bool conjugated = false;
  Spaced spaced = Spaced::strided;
  Index stride = 0;
  Index period = 1;
  std::vector<Index> offsets{};  // of every member, however they are spaced

  Index member_extent() const { return (rows - 1) * std::abs(step) + (cols - 1) * col_step + 1; }
  Index extent() const {
    return offset + *std::max_element(offsets.begin(), offsets.end()) + member_extent();
  }
  Index at(std::size_t z, Index row, Index col = 0) const {
    return offset + offsets[z] + (step < 0 ? row - (rows - 1) : row) * step + col * col_step;
  }

  /// Members lie at multiples of `grain`.
  void space(Spaced how, Index count, Index grain, Random& random) {
    spaced = how;
    stride = clgemm::detail::round_up(member_extent() + random.between(0, 2), grain);
    period = how == Spaced::periodic ? random.between(1, 3) : count;
    if (how == Spaced::shared) period = 1;
    offsets.clear();
    for (Index z = 0; z < count; ++z) offsets.push_back(z % period * stride);
    for (int z = 1; how == Spaced::listed && z < count; ++z)
      std::iter_swap(offsets.begin() + z, offsets.begin() + random.between(0, z));
  }

  template <class T>
  clgemm::Vector<T> vector(const cl::Buffer& buffer) const {
    const clgemm::Vector<T> x(buffer, rows, step, offset);
    return conjugated ? clgemm::conjugated(x) : x;
  }

  template <class T>
  clgemm::Matrix<T> matrix(const cl::Buffer& buffer, bool by_rows) const {
    const auto a = by_rows ? clgemm::row_major<T>(buffer, rows, cols, step, offset)
                           : clgemm::col_major<T>(buffer, rows, cols, col_step, offset);
    return conjugated ? clgemm::conjugated(a) : a;
  }

  template <class View>
  clgemm::Batch<View> batch(const View& view) const {
    const auto count = static_cast<Index>(offsets.size());
    if (spaced == Spaced::listed) return clgemm::batch(view, offsets);
    if (spaced == Spaced::periodic) return clgemm::batch(view, count, stride, period);
    return clgemm::batch(view, count, spaced == Spaced::shared ? 0 : stride);
  }
};

/// Each member has its scalars, but a call gets only the first unless they are listed.
struct Case {
  Places a, x, y;
  bool row_major = false;
  Values alphas, betas;
  bool lists_alpha = false;
  bool lists_beta = false;
};

/// How a case's operands lie. Its programs depend on little else.
struct Shape {
  Index count = 1;
  Index rows = 1;
  Index cols = 1;  // 0 for axpy
  bool row_major = false;
  bool aligned = false;
};

inline Values draw_scalars(Index count, bool listed, Random& random) {
  Values scalars;
  for (Index z = 0; z < count; ++z) {
    const Value drawn(random.one_of({-2, 1, 3}), random.between(0, 1));
    scalars.push_back(listed && random.between(0, 3) == 0 ? 0 : drawn);
  }
  return listed ? scalars : Values(scalars.size(), scalars[0]);
}

inline Case draw_case(const Shape& shape, Random& random) {
  const Index grain = shape.aligned ? 16 : 1;
  Case c;
  c.row_major = shape.row_major;
  c.a = {shape.rows, std::max<Index>(shape.cols, 1)};
  c.x = {shape.cols == 0 ? shape.rows : shape.cols};
  c.y = {shape.rows};
  (c.row_major ? c.a.step : c.a.col_step) =
      clgemm::detail::round_up(c.row_major ? c.a.cols : c.a.rows, grain) + (shape.aligned ? 0 : 1);
  for (Places* p : {&c.a, &c.x, &c.y}) {
    if (p != &c.a && !shape.aligned) p->step = random.one_of({1, 1, 2, -1, -3});
    p->offset = shape.aligned ? 16 * random.between(0, 1) : 2 * random.between(0, 2) + 1;
    p->conjugated = random.flip();
    const int how = p == &c.y ? random.one_of({1, 3}) : random.between(0, 3);
    p->space(static_cast<Spaced>(how), shape.count, grain, random);
  }
  c.lists_alpha = random.flip();
  c.lists_beta = random.flip();
  c.alphas = draw_scalars(shape.count, c.lists_alpha, random);
  c.betas = draw_scalars(shape.count, c.lists_beta, random);
  if (!c.lists_beta && random.flip()) c.betas.assign(c.betas.size(), 0);
  return c;
}

/// An operand's buffer holds NaN, except in the members whose factor is not zero.
struct Held {
  Held(const blas::Element& type, const Places& p, const Values& factors, Random& random)
      : host(type, p.extent() + 8, p.conjugated) {
    for (std::size_t z = 0; z < factors.size(); ++z) {
      for (Index i = 0; factors[z] != 0.0 && i < p.rows * p.cols; ++i) {
        host.set(p.at(z, i % p.rows, i / p.rows),
                 Value(random.between(-3, 3), random.between(-3, 3)));
      }
    }
    buffer = upload(host.bytes());
  }

  Memory host;
  cl::Buffer buffer;
};

/// `sum(z, i)` is what alpha multiplies. Returns "none", or the first fault.
template <class Sum>
std::string fault_in_results(const Case& c, const Held& y, const blas::Element& type, Sum sum) {
  const auto taken = [&](Value scalar) { return type.is_complex ? scalar : scalar.real(); };
  Memory found = y.host;
  found.fetch(y.buffer);
  for (std::size_t z = 0; z < c.alphas.size(); ++z) {
    for (Index i = 0; i < c.y.rows; ++i) {
      const Index place = c.y.at(z, i);
      Value right = c.betas[z] == 0.0 ? 0 : taken(c.betas[z]) * y.host.get(place);
      if (c.alphas[z] != 0.0) right += taken(c.alphas[z]) * sum(z, i);
      if (found.get(place) != type.rounded(right))
        return clgemm::detail::text({"element ", i, " of member ", z, " is wrong"});
      found.take_bits(place, y.host);
    }
  }
  return found.first_difference(y.host) < 0 ? "none" : "an element outside y was written";
}

template <class P>
clgemm::detail::ScalarsOf<clgemm::Scalar<P>> factors(const Values& values, bool listed) {
  std::vector<clgemm::Scalar<P>> each;
  for (const Value value : values) each.push_back(blas::narrowed<clgemm::Scalar<P>>(value));
  if (listed) return each;
  return each[0];
}

template <class P, class Gemv>
std::string fault_in_gemv(const Gemv& gemv, const Case& c, Random& random) {
  using In = clgemm::detail::InputOf<P>;
  using Out = clgemm::detail::OutputOf<P>;
  const Held a(blas::element<In>(), c.a, c.alphas, random);
  const Held x(blas::element<In>(), c.x, c.alphas, random);
  const Held y(blas::element<Out>(), c.y, c.betas, random);
  gemv(factors<P>(c.alphas, c.lists_alpha), c.a.batch(c.a.matrix<In>(a.buffer, c.row_major)),
       c.x.batch(c.x.vector<In>(x.buffer)), factors<P>(c.betas, c.lists_beta),
       c.y.batch(c.y.vector<Out>(y.buffer)))
      .wait();
  return fault_in_results(c, y, blas::element<Out>(), [&](std::size_t z, Index i) {
    Value sum = 0;
    for (Index j = 0; j < c.a.cols; ++j)
      sum += a.host.get(c.a.at(z, i, j)) * x.host.get(c.x.at(z, j));
    return sum;
  });
}

template <class T, class Axpy>
std::string fault_in_axpy(const Axpy& axpy, Case c, Random& random) {
  c.betas.assign(c.betas.size(), 1);
  const Held x(blas::element<T>(), c.x, c.alphas, random);
  const Held y(blas::element<T>(), c.y, c.betas, random);
  axpy(factors<T>(c.alphas, c.lists_alpha), c.x.batch(c.x.vector<T>(x.buffer)),
       c.y.batch(c.y.vector<T>(y.buffer)))
      .wait();
  return fault_in_results(c, y, blas::element<T>(),
                          [&](std::size_t z, Index i) { return x.host.get(c.x.at(z, i)); });
}

}  // namespace test::vector_batch
