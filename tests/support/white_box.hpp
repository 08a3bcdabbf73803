#pragma once

// Routines with parameters that are known only at run time, as a tuner would call them, and legal
// parameters drawn at random. This is the part of the harness that knows `clgemm::detail`.

#include <clgemm/engines/level2/gemv.hpp>
#include <clgemm/engines/level3/symm.hpp>
#include <clgemm/engines/level3/syrk.hpp>

#include "binding.hpp"
#include "planning.hpp"
#include "units.hpp"

namespace test {

template <class Argument>
auto operand_in(const Call& call) {
  return detail::operand_of(Argument::from(call));
}

/// The routine, made to pose that problem with those parameters.
template <class MakeProblem>
Routine with_values(Routine routine, const detail::ParamValues& values, MakeProblem make_problem) {
  routine.run = [=](const Call& call) {
    detail::Handle handle(call.queue);
    if (call.scratch) handle.use_scratch(*call.scratch);
    auto problem = make_problem(call);
    check(handle, problem);
    const detail::WaitList after{call.after.empty() ? nullptr : &call.after[0](),
                                 call.after.size()};
    return detail::launch_checked({"", handle, &values, after}, problem);
  };
  return routine;
}

template <class T, class Left, class Right, class C>
detail::GemmProblem product_in(const Call& call) {
  return detail::gemm_problem<T>(call.alpha, operand_in<Left>(call), operand_in<Right>(call),
                                 call.beta, operand_in<C>(call));
}

template <class T>
Routine gemm_with(const GemmValues& choice) {
  return with_values(described<T>("gemm", "gemm"), choice,
                     product_in<T, arg::A<T>, arg::B<T>, arg::C<T>>);
}

/// Complex precisions get the Hermitian routines, which have the more to go wrong.
template <class T>
inline constexpr Structure symmetry = is_complex<T> ? Structure::hermitian : Structure::symmetric;

/// `Symm` or `Hemm`, on each side.
template <class T>
Routines symm_with(const GemmValues& choice) {
  using A = arg::A<T, symmetry<T>>;
  using B = arg::B<T>;
  using C = arg::C<T>;
  const Routine routine = described<T, A>("symm", "symm");
  return {with_values(
              routine, choice,
              [](const Call& call) { return detail::SymmProblem{product_in<T, A, B, C>(call)}; }),
          with_values(on_right(routine), choice, [](const Call& call) {
            return detail::SymmProblem{product_in<T, B, A, C>(call)};
          })};
}

/// `Syrk` or `Herk`.
template <class T>
Routine syrk_with(const GemmValues& choice) {
  using C = arg::C<T, symmetry<T>>;
  Routine routine = described<T, C>("syrk", "syrk");
  if (is_complex<T>) routine.alpha = routine.beta = &element<clgemm::Real<T>>();
  return with_values(routine, choice, [](const Call& call) {
    return detail::SyrkProblem{product_in<T, arg::A<T>, arg::A<T>, C>(call),
                               detail::SyrkProblem::Kind::rank_k};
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
  return {with_values(described<T>("omatcopy", "omatcopy"), detail::values_of(chosen), copying),
          with_values(dgmm, detail::values_of(chosen), scaling(detail::Scales::rows)),
          with_values(on_right(dgmm), detail::values_of(chosen), scaling(detail::Scales::columns))};
}

/// A batch whose launches have at most that many work-items.
template <Index MostItems>
struct LimitedBatch : detail::Batched<detail::GemvProblem> {
  friend std::unique_ptr<detail::Plan> plan(const detail::Planner& planner, const LimitedBatch& x) {
    using Plan = detail::BatchPlan<detail::GemvPlan, detail::GemvProblem, MostItems>;
    return detail::make_plan<Plan>(planner, x, x.entry.y.format);
  }
};

/// A batched `Gemv` in float, with that limit.
template <Index MostItems>
Routine batched_gemv_with(const clgemm::params::Gemv& chosen) {
  using namespace arg;
  using Scalars = detail::ScalarsOf<float>;
  using Matrices = detail::OneOrBatch<clgemm::Matrix<float>>;
  using Vectors = detail::OneOrBatch<clgemm::Vector<float>>;
  const auto run = [chosen](const Call& call, const Scalars& alpha, const Matrices& a,
                            const Vectors& x, const Scalars& beta, const Vectors& y) {
    const LimitedBatch<MostItems> problem{
        {detail::gemv_problem(alpha.shared, a.view, x.view, beta.shared, y.view),
         {a.layout, x.layout, y.layout},
         &alpha,
         &beta}};
    return with_values({}, detail::values_of(chosen), [&](const Call&) { return problem; })
        .run(call);
  };
  Routine routine = described<float>("gemv", "gemv");
  routine.run = [run](const Call& call) {
    return run(call, Alphas<float>::from(call), Batch<A<float>>::from(call),
               Batch<X<float>>::from(call), Betas<float>::from(call), Batch<Y<float>>::from(call));
  };
  return routine;
}

inline GemmValues draw_direct(Random& random) {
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
    p.dot_product = random.flip();
    p.sub_group = random.one_of({0, 0, 8, 16});
    // Keep a share of wide loads, which the rules would otherwise make rare.
    if (p.vector_a * p.vector_b == 1 && random.between(0, 7) > 0) continue;
    // With more loads for a work-item, PoCL 3.1 spends minutes in LLVM's SLP vectorizer.
    if ((p.tile_m + p.tile_n) * p.tile_k > 64 * p.group_m * p.group_n * p.group_k) continue;
    if (clgemm::detail::Schema<GemmDirect>::broken_rule(p, {}) == nullptr) return {p};
  }
}

inline GemmValues draw_reshaped(Random& random) {
  GemmReshaped p;
  p.block_m = random.between(1, 16);
  p.block_n = random.one_of({1, 2, 3, 4, 8, 16});
  p.block_k = random.one_of({1, 2, 3, 4, 8, 16});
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
  p.widen = random.flip();
  p.dot_product = random.flip();
  p.image_a = random.flip();
  p.image_b = random.flip();
  return {p, 1, random.flip()};
}

template <class T>
GemmValues draw_units(Random& random) {
  constexpr auto arithmetic = clgemm::detail::arithmetic_of<T>;
  const bool wants_wgmma = random.flip() && has_wgmma() && !arithmetic.input.is_double();
  for (;;) {
    GemmMatrixUnits p;
    p.tile_m = random.one_of({16, 32, 64, 96, 128, 160, 192, 256});
    p.tile_n = random.one_of({16, 32, 64, 128, 192, 256});
    p.tile_k = random.one_of({0, 4, 8, 16, 32, 64, 128});
    p.stages = random.between(2, 5);
    p.wgmma = wants_wgmma || pieces(arithmetic) > 1;
    p.warps_m = random.one_of({1, 2, 4});
    p.warps_n = random.one_of({1, 2, 4});
    p.warps_k = random.one_of({1, 1, 2, 4});
    p.stream_k = random.flip();
    if (clgemm::detail::Schema<GemmMatrixUnits>::broken_rule(p, arithmetic) != nullptr) continue;
    if (suits_wgmma(p, arithmetic) == p.wgmma) return {resolved(p, arithmetic, true)};
  }
}

/// A block of many products takes minutes to build, and a complex product is four.
inline bool builds_soon(const GemmValues& choice, const detail::Arithmetic& precision) {
  if (!choice.is<GemmReshaped>()) return true;
  const auto p = choice.as<GemmReshaped>();
  return p.block_m * p.block_n * p.block_k * precision.input.parts * precision.input.parts <= 512;
}

/// Draws until the parameters fit the device.
inline GemmValues draw_fitting(GemmValues (*draw)(Random&), const detail::Arithmetic& precision,
                               Random& random) {
  for (;;) {
    const GemmValues choice = draw(random);
    if (choice.fits(facts(), precision) && builds_soon(choice, precision)) return choice;
  }
}

}  // namespace test
