#pragma once

// Routines with parameters that are known only at run time, as a tuner would call them, and legal
// parameters drawn at random. This is the part of the harness that knows `clgemm::detail`.

#include "binding.hpp"
#include "units.hpp"

namespace test {

namespace detail = clgemm::detail;
using clgemm::params::GemmDirect;
using clgemm::params::GemmMatrixUnits;
using clgemm::params::GemmReshaped;
using detail::GemmChoice;

template <class Argument>
auto operand_in(const Call& call) {
  return detail::operand_of(Argument::from(call));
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
detail::GemmProblem product_in(const Call& call) {
  return {call.alpha,          operand_in<Left>(call), operand_in<Right>(call),
          call.beta,           operand_in<C>(call),    detail::arithmetic_of<T>.math,
          detail::units_for<T>};
}

template <class T>
Routine gemm_with(const GemmChoice& choice) {
  return planned<detail::GemmStep>(described<T>("gemm", "gemm"), choice,
                                   product_in<T, arg::A<T>, arg::B<T>, arg::C<T>>);
}

/// Complex precisions get the Hermitian routines, which have the more to go wrong.
template <class T>
inline constexpr Structure symmetry = is_complex<T> ? Structure::hermitian : Structure::symmetric;

/// `Symm` or `Hemm`, on each side.
template <class T>
Routines symm_with(const GemmChoice& choice) {
  using A = arg::A<T, symmetry<T>>;
  using B = arg::B<T>;
  using C = arg::C<T>;
  const Routine routine = described<T, A>("symm", "symm");
  return {
      planned<detail::MirroredPlan>(
          routine, choice,
          [](const Call& call) { return detail::MirroredProblem{product_in<T, A, B, C>(call)}; }),
      planned<detail::MirroredPlan>(on_right(routine), choice, [](const Call& call) {
        return detail::MirroredProblem{product_in<T, B, A, C>(call)};
      })};
}

/// `Syrk` or `Herk`.
template <class T>
Routine syrk_with(const GemmChoice& choice) {
  using C = arg::C<T, symmetry<T>>;
  Routine routine = described<T, C>("syrk", "syrk");
  if (is_complex<T>) routine.alpha = routine.beta = &element<clgemm::Real<T>>();
  return planned<detail::TriangleUpdatePlan>(routine, choice, [](const Call& call) {
    return detail::TriangleUpdate::rank_k(product_in<T, arg::A<T>, arg::A<T>, C>(call));
  });
}

/// `Omatcopy`, and `Dgmm` on each side.
template <class T>
Routines copies_with(const clgemm::params::MatrixCopy& chosen) {
  const auto scaling = [](detail::Scales scales) {
    return [=](const Call& call) {
      return detail::CopyProblem{1, operand_in<arg::A<T>>(call), operand_in<arg::C<T>>(call),
                                 scales, operand_in<arg::X<T>>(call)};
    };
  };
  const auto copying = [](const Call& call) {
    return detail::CopyProblem{call.alpha, operand_in<arg::A<T>>(call),
                               operand_in<arg::B<T>>(call)};
  };
  const Routine dgmm = described<T>("dgmm", "dgmm");
  return {planned<detail::CopyPlan>(described<T>("omatcopy", "omatcopy"), chosen, copying),
          planned<detail::CopyPlan>(dgmm, chosen, scaling(detail::Scales::rows)),
          planned<detail::CopyPlan>(on_right(dgmm), chosen, scaling(detail::Scales::columns))};
}

/// A batched `Gemv` in float whose launches have at most that many work-items.
template <Index MostItems>
Routine batched_gemv_with(const clgemm::params::Gemv& chosen) {
  using namespace arg;
  using Plan = detail::BatchPlan<detail::GemvPlan, detail::ProductBatch, MostItems>;
  const auto run = [chosen](const Call& call, const auto&... arguments) {
    return detail::execute<Plan>(detail::Handle(call.queue),
                                 detail::batch_of<float, float>(arguments...), &chosen, call.after);
  };
  Routine routine = described<float>("gemv", "gemv");
  routine.run = [run](const Call& call) {
    return run(call, Alphas<float>::from(call), Batch<A<float>>::from(call),
               Batch<X<float>>::from(call), Betas<float>::from(call), Batch<Y<float>>::from(call));
  };
  return routine;
}

inline GemmChoice draw_direct(Random& random) {
  for (;;) {
    GemmDirect p;
    p.group_m = random.one_of({1, 2, 3, 4, 8, 16});
    p.group_n = random.one_of({1, 2, 3, 4, 8});
    p.group_k = random.one_of({1, 1, 2, 4});
    p.tile_m = p.group_m * random.one_of({1, 2, 3, 4, 8});
    p.tile_n = p.group_n * random.one_of({1, 2, 4, 6});
    p.tile_k = random.one_of({1, 3, 4, 8, 16});
    p.loaders_a = random.one_of({0, 1, 2, 3, 4, 8, 32});
    p.loaders_b = random.one_of({0, 1, 2, 3, 4, 8, 32});
    p.unroll_k = random.one_of({1, 2, 3, 4});
    p.vector_a = random.one_of({1, 2, 4, 4, 8, 16});
    p.vector_b = random.one_of({1, 2, 4, 4, 8, 16});
    p.pad_a = random.between(0, 4);
    p.pad_b = random.between(0, 4);
    p.fused = random.flip();
    // Keep a share of wide loads, which the rules would otherwise make rare.
    if (p.vector_a * p.vector_b == 1 && random.between(0, 7) > 0) continue;
    if (clgemm::detail::Schema<GemmDirect>::broken_rule(p) == nullptr) return {p};
  }
}

inline GemmChoice draw_reshaped(Random& random) {
  GemmReshaped p;
  p.block_m = random.between(1, 16);
  p.block_n = random.one_of({1, 2, 3, 4, 8, 16});
  p.block_k = random.one_of({1, 2, 3, 4, 8, 16});
  if (p.block_m * p.block_n * p.block_k > 512) p.block_m = 2;  // or the build takes long
  p.reshape_a = random.flip();
  p.reshape_b = random.between(0, 2) > 0;
  p.panels_a = random.between(1, 4);
  p.panels_b = random.between(1, 4);
  p.interleave_a = random.flip();
  p.interleave_b = random.flip();
  p.transpose_a = random.flip();
  p.transpose_b = random.flip();
  p.group_m = random.one_of({1, 1, 3, 4});
  p.group_n = random.one_of({1, 1, 2});
  p.cache_m = random.one_of({0, 20, 48});
  p.cache_n = random.one_of({0, 10, 32});
  p.cache_k = random.one_of({0, 7, 32});
  p.unroll_k = p.block_k > 2 ? 1 : random.between(1, 4);
  p.fused = random.flip();
  return {p, 1, random.flip()};
}

template <class T>
GemmChoice draw_units(Random& random) {
  constexpr auto arithmetic = clgemm::detail::arithmetic_of<T>;
  const bool wants_wgmma = random.flip() && has_wgmma() && !arithmetic.input.is_double();
  for (;;) {
    GemmMatrixUnits p;
    p.tile_m = random.one_of({16, 32, 64, 128, 192, 256});
    p.tile_n = random.one_of({16, 32, 64, 128, 192, 256});
    p.tile_k = random.one_of({0, 4, 8, 16, 32, 64, 128});
    p.stages = random.between(2, 5);
    p.wgmma = wants_wgmma || pieces(arithmetic) > 1;
    p.warps_m = random.one_of({1, 2, 4});
    p.warps_n = random.one_of({1, 2, 4});
    p.warps_k = random.one_of({1, 1, 2, 4});
    if (clgemm::detail::Schema<GemmMatrixUnits>::broken_rule(p, arithmetic) != nullptr) continue;
    if (suits_wgmma(p, arithmetic) == p.wgmma) return {resolved(p, arithmetic, true)};
  }
}

/// Draws until the parameters fit the device.
inline GemmChoice draw_fitting(GemmChoice (*draw)(Random&), const detail::Arithmetic& precision,
                               Random& random) {
  for (;;) {
    const GemmChoice choice = draw(random);
    if (choice.fits(facts(), precision)) return choice;
  }
}

}  // namespace test
