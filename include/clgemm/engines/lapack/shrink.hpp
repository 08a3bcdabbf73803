#pragma once

// Smaller problems of LAPACK's kinds, as in engines/warm_up/shrink.hpp.

#include "../warm_up/shrink.hpp"
#include "problems.hpp"

namespace clgemm::detail {

inline void resize(VectorOperand& x, Index size) {
  x.size = size;
  x.increment = 1;
  x.offset = 0;
}

inline void resize(PivotsOperand& x, Index size, Index count, Sample& sample) {
  resize(x, size);
  resize(x.batch, count, sample);
}

inline void shrink(PotrfProblem& p, Sample& sample) {
  const Index order = sample.up_to(p.a.rows);
  const Index count = any_count(p.a, sample);
  resize(p.a, order, order, count, sample);
  resize(p.info, count);
}

inline void shrink(PotrsProblem& p, Sample& sample) {
  const Index order = sample.up_to(p.b.rows);
  const Index cols = sample.up_to(p.b.cols);
  const Index count = any_count(p.b, sample);
  resize(p.a, order, order, count, sample);
  resize(p.b, order, cols, count, sample);
}

inline void shrink(GetrfProblem& p, Sample& sample) {
  const Index rows = sample.up_to(p.a.rows);
  const Index cols = sample.up_to(p.a.cols);
  const Index count = any_count(p.a, sample);
  resize(p.a, rows, cols, count, sample);
  resize(p.pivots, smaller(rows, cols), count, sample);
  resize(p.info, count);
}

inline void shrink(LaswpProblem& p, Sample& sample) {
  const Index rows = sample.up_to(p.b.rows);
  const Index cols = sample.up_to(p.b.cols);
  const Index count = any_count(p.b, sample);
  resize(p.b, rows, cols, count, sample);
  resize(p.pivots, smaller(p.pivots.size, p.is_left ? rows : cols), count, sample);
}

inline void shrink(GetrsProblem& p, Sample& sample) {
  shrink(static_cast<LaswpProblem&>(p), sample);
  resize(p.a, p.pivots.size, p.pivots.size, p.b.batch.count, sample);
}

inline void shrink(GeqrfProblem& p, Sample& sample) {
  const Index rows = sample.up_to(p.a.rows);
  resize(p.a, rows, sample.up_to(p.a.cols), 1, sample);
  resize(p.tau, smaller(p.tau.size, smaller(rows, p.a.cols)));
}

inline void shrink(OrmqrProblem& p, Sample& sample) {
  shrink(static_cast<GeqrfProblem&>(p), sample);
  const Index order = p.a.rows;
  const Index other = sample.up_to(p.is_left ? p.c.cols : p.c.rows);
  resize(p.c, p.is_left ? order : other,
         !p.is_left ? order
         : p.forms  ? smaller(other, order)
                    : other,
         1, sample);
}

inline void shrink(GelsProblem& p, Sample& sample) {
  const Index rows = sample.up_to(p.a.rows);
  const Index cols = sample.up_to(p.a.cols);
  resize(p.a, rows, cols, 1, sample);
  resize(p.b, larger(rows, cols), sample.up_to(p.b.cols), 1, sample);
}

}  // namespace clgemm::detail
