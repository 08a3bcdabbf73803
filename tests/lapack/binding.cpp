// Calls each class of <clgemm/lapack.hpp> with a `Task`.

#include "../support/binding.hpp"

#include <clgemm/lapack.hpp>

#include "method.hpp"

namespace test::lapack {
namespace {

using Result = Method::Result;

template <int Panel, int Group>
struct PotrfOf : clgemm::params::Potrf {
  constexpr PotrfOf() {
    panel = Panel;
    group_size = Group;
  }
};

template <int Block, int Panel, int Strip, int Group, int Rows>
struct FactorizationOf : clgemm::params::Factorization {
  constexpr FactorizationOf() {
    block = Block;
    panel = Panel;
    strip = Strip;
    group_size = Group;
    rows_per_item = Rows;
  }
};

template <class Class>
struct Performer {
  const Method& method;
  const Task& task;
  Method::Action action;

  template <class... Operands>
  Result operator()(const Operands&... operands) const {
    const auto routine = object_for<Class>(task);
    if (action == Method::run) return {routine(operands..., task.after)};
    if (action == Method::scratch_bytes) return {{}, routine.scratch_bytes(operands...)};
    if (action == Method::source) return {{}, 0, routine.source()};
    routine.warm_up(operands...);
    return {};
  }

  template <class B, class... Inputs>
  Result on_its_side(const B& b, const Inputs&... inputs) const {
    return method.is_on_right ? (*this)(b, inputs...) : (*this)(inputs..., b);
  }
};

/// An input of a batched call may be one view for all entries.
template <class View, class Next>
Result batch_or_view(const View& view, const Operand& x, Next next) {
  return x.is_batch() ? next(batch_of(view, x)) : next(view);
}

template <class T>
auto mirrored(const Operand& x) {
  return matrix_of < T, is_complex<T> ? Structure::hermitian : Structure::symmetric > (x);
}

auto integers(const Operand& x) { return vector_of<std::int32_t>(x); }

template <class T>
auto q_of(const Task& task) {
  return clgemm::reflectors(matrix_of<T>(task.a), vector_of<T>(task.x));
}

template <class T, class P>
Result potrf(const Method& method, const Task& task, Method::Action action) {
  const Performer<clgemm::Potrf<T, P>> call{method, task, action};
  return batch_or_view(mirrored<T>(task.a), task.a,
                       [&](const auto& a) { return call(a, integers(task.r)); });
}

template <class T>
Result potrs(const Method& method, const Task& task, Method::Action action) {
  const Performer<clgemm::Potrs<T>> call{method, task, action};
  const auto b = matrix_of<T>(task.b);
  if (!task.b.is_batch()) return call(mirrored<T>(task.a), b);
  return batch_or_view(mirrored<T>(task.a), task.a,
                       [&](const auto& a) { return call(a, batch_of(b, task.b)); });
}

template <class T, class P>
Result getrf(const Method& method, const Task& task, Method::Action action) {
  const Performer<clgemm::Getrf<T, P>> call{method, task, action};
  const auto a = matrix_of<T>(task.a);
  if (!task.a.is_batch()) return call(a, integers(task.x), integers(task.r));
  return call(batch_of(a, task.a), batch_of(integers(task.x), task.x), integers(task.r));
}

template <class T>
Result getrs(const Method& method, const Task& task, Method::Action action) {
  const Performer<clgemm::Getrs<T>> call{method, task, action};
  const auto b = matrix_of<T>(task.b);
  if (!task.b.is_batch()) return call.on_its_side(b, matrix_of<T>(task.a), integers(task.x));
  return batch_or_view(matrix_of<T>(task.a), task.a, [&](const auto& a) {
    return batch_or_view(integers(task.x), task.x, [&](const auto& pivots) {
      return call.on_its_side(batch_of(b, task.b), a, pivots);
    });
  });
}

template <class T>
Result laswp(const Method& method, const Task& task, Method::Action action) {
  const Performer<clgemm::Laswp<T>> call{method, task, action};
  const auto b = matrix_of<T>(task.b);
  if (!task.b.is_batch()) return call.on_its_side(b, integers(task.x));
  return batch_or_view(integers(task.x), task.x, [&](const auto& pivots) {
    return call.on_its_side(batch_of(b, task.b), pivots);
  });
}

template <class T, class P>
Result geqrf(const Method& method, const Task& task, Method::Action action) {
  const Performer<clgemm::Geqrf<T, P>> call{method, task, action};
  return call(matrix_of<T>(task.a), vector_of<T>(task.x));
}

template <class T, class P>
Result ormqr(const Method& method, const Task& task, Method::Action action) {
  const Performer<clgemm::Ormqr<T, P>> call{method, task, action};
  const auto q = q_of<T>(task);
  const auto c = matrix_of<T>(task.b);
  return method.is_adjoint ? call.on_its_side(c, adjoint(q)) : call.on_its_side(c, q);
}

template <class T, class P>
Result orgqr(const Method& method, const Task& task, Method::Action action) {
  const Performer<clgemm::Orgqr<T, P>> call{method, task, action};
  return call(q_of<T>(task), matrix_of<T>(task.b));
}

template <class T, class P>
Result gels(const Method& method, const Task& task, Method::Action action) {
  const Performer<clgemm::Gels<T, P>> call{method, task, action};
  return call(matrix_of<T>(task.a), matrix_of<T>(task.b), integers(task.r));
}

template <class T, class Cholesky, class P>
void add_tuned(Methods& all, Tuning tuning) {
  const Element* type = &element<T>();
  all.push_back({"potrf", type, tuning, potrf<T, Cholesky>});
  all.push_back({"getrf", type, tuning, getrf<T, P>});
  all.push_back({"geqrf", type, tuning, geqrf<T, P>});
  for (const bool is_on_right : {false, true}) {
    for (const bool is_adjoint : {false, true})
      all.push_back({"ormqr", type, tuning, ormqr<T, P>, is_on_right, is_adjoint});
  }
  all.push_back({"orgqr", type, tuning, orgqr<T, P>});
  all.push_back({"gels", type, tuning, gels<T, P>});
}

template <class T>
void add_precision(Methods& all) {
  const Element* type = &element<T>();
  add_tuned<T, Auto, Auto>(all, Tuning::automatic);
  all.push_back({"potrs", type, Tuning::automatic, potrs<T>});
  for (const bool is_on_right : {false, true}) {
    all.push_back({"getrs", type, Tuning::automatic, getrs<T>, is_on_right});
    all.push_back({"laswp", type, Tuning::automatic, laswp<T>, is_on_right});
  }
  add_tuned<T, PotrfOf<8, 16>, FactorizationOf<32, 16, 4, 16, 4>>(all, Tuning::strips);
  if constexpr (std::is_same_v<clgemm::Real<T>, float>) {
    add_tuned<T, PotrfOf<2, 4>, FactorizationOf<23, 7, 3, 8, 5>>(all, Tuning::odd);
  }
}

}  // namespace

const Methods& all_methods() {
  static const Methods all = [] {
    Methods rows;
    add_precision<float>(rows);
    add_precision<ComplexFloat>(rows);
    add_precision<double>(rows);
    add_precision<ComplexDouble>(rows);
    return rows;
  }();
  return all;
}

}  // namespace test::lapack
