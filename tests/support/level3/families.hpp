#pragma once

// The routines of level 3 as values, for a precision `T` and parameters `P`.

#include "../blas/families.hpp"
#include "catalogue.hpp"

namespace test::level3 {

using blas::Alpha;
using blas::Beta;
using blas::RealAlpha;

template <class T, char Letter, Structure Shape = Structure::general>
using In = blas::arg::Matrix<clgemm::detail::InputOf<T>, blas::Storage::dense, Shape, Letter>;
template <class T, char Letter, Structure Shape = Structure::general>
using Out = blas::arg::Matrix<clgemm::detail::OutputOf<T>, blas::Storage::dense, Shape, Letter>;

template <class T, class Class, class... Arguments>
Routine dense(const char* name, Work work, Structure structure = Structure::general) {
  return blas::bound<T, Class, Arguments...>(name, work, blas::Storage::dense, structure);
}

template <class Class, class... Matrices>
Routine with_scratch_bytes(Routine routine) {
  routine.scratch_bytes = blas::scratch_bytes_with<Class, Matrices...>;
  return routine;
}

inline Routine on_right(Routine routine) {
  routine.is_on_right = true;
  return routine;
}

template <class T, class Class, Structure Shape>
Routines products_on_each_side(const char* name) {
  using A = In<T, 'A', Shape>;
  using B = In<T, 'B'>;
  using C = Out<T, 'C'>;
  return {with_scratch_bytes<Class, A, B, C>(
              dense<T, Class, Alpha<T>, A, B, Beta<T>, C>(name, Work::symm, Shape)),
          on_right(with_scratch_bytes<Class, B, A, C>(
              dense<T, Class, Alpha<T>, B, A, Beta<T>, C>(name, Work::symm, Shape)))};
}

template <class T, class Class, Structure Shape, class Factor, class Keeper, class... Inputs>
Routine update(const char* name, Work work) {
  using C = Out<T, 'C', Shape>;
  return with_scratch_bytes<Class, Inputs..., C>(
      dense<T, Class, Factor, Inputs..., Keeper, C>(name, work, Shape));
}

template <class T, class Class>
Routines in_place_on_each_side(const char* name, Work work) {
  constexpr Structure shape = Structure::triangular;
  using A = In<T, 'A', shape>;
  using B = Out<T, 'B'>;
  return {with_scratch_bytes<Class, A, B>(dense<T, Class, Alpha<T>, A, B>(name, work, shape)),
          on_right(
              with_scratch_bytes<Class, B, A>(dense<T, Class, Alpha<T>, B, A>(name, work, shape)))};
}

/// Those that take every precision of GEMM.
template <class T, class P>
Routines symmetric_routines() {
  using namespace clgemm;
  using A = In<T, 'A'>;
  using B = In<T, 'B'>;
  constexpr Structure shape = Structure::symmetric;
  return joined({products_on_each_side<T, Symm<T, P>, shape>("symm"),
                 {update<T, Gemmt<T, P>, Structure::triangular, Alpha<T>, Beta<T>, A, B>(
                      "gemmt", Work::gemmt),
                  update<T, Syrk<T, P>, shape, Alpha<T>, Beta<T>, A>("syrk", Work::rank_k),
                  update<T, Syr2k<T, P>, shape, Alpha<T>, Beta<T>, A, B>("syr2k", Work::rank_2k)}});
}

template <class T, class P>
Routines hermitian_routines() {
  using namespace clgemm;
  using A = In<T, 'A'>;
  using B = In<T, 'B'>;
  using RealBeta = blas::arg::Beta<Real<T>>;
  constexpr Structure shape = Structure::hermitian;
  return joined(
      {products_on_each_side<T, Hemm<T, P>, shape>("hemm"),
       {blas::with_real_alpha(
            update<T, Herk<T, P>, shape, RealAlpha<T>, RealBeta, A>("herk", Work::rank_k)),
        update<T, Her2k<T, P>, shape, Alpha<T>, RealBeta, A, B>("her2k", Work::rank_2k)}});
}

template <class T, class P>
Routines triangular_routines() {
  return joined({in_place_on_each_side<T, clgemm::Trmm<T, P>>("trmm", Work::trmm),
                 in_place_on_each_side<T, clgemm::Trsm<T, P>>("trsm", Work::trsm)});
}

/// All that take GEMM's parameters, in a plain precision.
template <class T, class P>
Routines multiplying_routines() {
  return joined(
      {symmetric_routines<T, P>(), hermitian_routines<T, P>(), triangular_routines<T, P>()});
}

template <class From, class T, class P>
Routine omatcopy() {
  Routine routine = dense<T, clgemm::Omatcopy<T, P>, Alpha<T>, In<From, 'A'>, Out<T, 'B'>>(
      "omatcopy", Work::omatcopy);
  routine.input = &blas::element<From>();
  return routine;
}

template <class T, class P>
Routines copies() {
  using Class = clgemm::Dgmm<T, P>;
  using A = In<T, 'A'>;
  using C = Out<T, 'C'>;
  return {omatcopy<T, T, P>(), dense<T, Class, blas::X<T>, A, C>("dgmm", Work::dgmm),
          on_right(dense<T, Class, A, blas::X<T>, C>("dgmm", Work::dgmm))};
}

}  // namespace test::level3
