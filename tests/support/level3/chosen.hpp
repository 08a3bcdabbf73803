#pragma once

// Routines with parameters that are known only at run time, as a tuner would call them.

#include "families.hpp"

namespace test::level3 {

namespace detail = clgemm::detail;

template <class View>
auto operand(const Call& call) {
  return detail::operand_of(View::from(call));
}

template <class T>
Routine described(const char* name, Work work, Structure structure = Structure::general) {
  return blas::described<T>(name, work, blas::Storage::dense, structure);
}

/// The routine, made to run that plan.
template <class Plan, class MakeProblem>
Routine planned(Routine routine, const typename Plan::Params& chosen, MakeProblem problem) {
  routine.run = [=](const Call& call) {
    detail::Handle target(call.queue);
    if (call.scratch) target.use_scratch(*call.scratch);
    return detail::execute<Plan>(target, problem(call), &chosen, call.after);
  };
  return routine;
}

template <class T, class Left, class Right, class C>
detail::GemmProblem product_of(const Call& call) {
  return {call.alpha,          operand<Left>(call), operand<Right>(call),
          call.beta,           operand<C>(call),    detail::arithmetic_of<T>.math,
          detail::units_for<T>};
}

/// Complex precisions get the Hermitian routines, which have the more to go wrong.
template <class T>
inline constexpr Structure mirrored =
    blas::is_complex<T> ? Structure::hermitian : Structure::symmetric;

/// `Symm` or `Hemm`, on each side.
template <class T>
Routines products_with(const detail::GemmChoice& choice) {
  using A = In<T, 'A', mirrored<T>>;
  using B = In<T, 'B'>;
  using C = Out<T, 'C'>;
  const Routine routine = described<T>("chosen symm", Work::symm, mirrored<T>);
  return {
      planned<detail::MirroredPlan>(
          routine, choice,
          [](const Call& call) { return detail::MirroredProblem{product_of<T, A, B, C>(call)}; }),
      planned<detail::MirroredPlan>(on_right(routine), choice, [](const Call& call) {
        return detail::MirroredProblem{product_of<T, B, A, C>(call)};
      })};
}

/// `Syrk` or `Herk`.
template <class T>
Routine update_with(const detail::GemmChoice& choice) {
  using A = In<T, 'A'>;
  Routine routine = described<T>("chosen syrk", Work::rank_k, mirrored<T>);
  routine.has_real_alpha = blas::is_complex<T>;
  return planned<detail::TriangleUpdatePlan>(routine, choice, [](const Call& call) {
    return detail::TriangleUpdate::rank_k(product_of<T, A, A, Out<T, 'C', mirrored<T>>>(call));
  });
}

/// `Omatcopy`, and `Dgmm` on each side.
template <class T>
Routines copies_with(const clgemm::params::MatrixCopy& chosen) {
  const auto scaling = [](detail::Scales scales) {
    return [=](const Call& call) {
      return detail::CopyProblem{1, operand<In<T, 'A'>>(call), operand<Out<T, 'C'>>(call), scales,
                                 operand<blas::X<T>>(call)};
    };
  };
  const auto copying = [](const Call& call) {
    return detail::CopyProblem{call.alpha, operand<In<T, 'A'>>(call), operand<Out<T, 'B'>>(call)};
  };
  const Routine dgmm = described<T>("chosen dgmm", Work::dgmm);
  return {
      planned<detail::CopyPlan>(described<T>("chosen omatcopy", Work::omatcopy), chosen, copying),
      planned<detail::CopyPlan>(dgmm, chosen, scaling(detail::Scales::rows)),
      planned<detail::CopyPlan>(on_right(dgmm), chosen, scaling(detail::Scales::columns))};
}

}  // namespace test::level3
