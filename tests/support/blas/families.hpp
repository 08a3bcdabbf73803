#pragma once

// Every routine of one family, for a precision `T` and parameters `P`.

#include "binding.hpp"

namespace test::blas {

template <class T>
using X = arg::Vector<T, 'x'>;
template <class T>
using Y = arg::Vector<T, 'y'>;
template <class T>
using Alpha = arg::Alpha<clgemm::Scalar<T>>;
template <class T>
using RealAlpha = arg::Alpha<clgemm::Real<T>>;
template <class T>
using Beta = arg::Beta<clgemm::Scalar<T>>;

template <class T, class P>
Routines maps() {
  using namespace clgemm;
  using Z = arg::Vector<T, 'z'>;
  Routines all = {
      bound<T, Copy<T, P>, X<T>, Y<T>>("copy", Work::copy),
      bound<T, Swap<T, P>, X<T>, Y<T>>("swap", Work::swap),
      bound<T, Fill<T, P>, Alpha<T>, X<T>>("fill", Work::fill),
      bound<T, Scal<T, P>, Alpha<T>, X<T>>("scal", Work::scal),
      bound<T, Axpy<T, P>, Alpha<T>, X<T>, Y<T>>("axpy", Work::axpy),
      bound<T, Axpby<T, P>, Alpha<T>, X<T>, Beta<T>, Y<T>>("axpby", Work::axpby),
      bound<T, Had<T, P>, Alpha<T>, X<T>, Y<T>, Beta<T>, Z>("had", Work::had),
      with_real_alpha(bound<T, Rot<T, P>, X<T>, Y<T>, RealAlpha<T>, Beta<T>>("rot", Work::rot))};
  if constexpr (is_complex<T>) {
    all.push_back(with_real_alpha(bound<T, Scal<T, P>, RealAlpha<T>, X<T>>("scal", Work::scal)));
  } else {
    all.push_back(bound<T, Rotm<T, P>, X<T>, Y<T>, arg::H<Scalar<T>>>("rotm", Work::rotm));
  }
  return all;
}

template <class T, class Class, class Result, class... Vectors>
Routine reduction(const char* name, Work work) {
  Routine routine = bound<T, Class, Vectors..., arg::Vector<Result, 'r'>>(name, work);
  routine.output = &element<Result>();
  routine.scratch_bytes = scratch_bytes_with<Class, Vectors...>;
  routine.blocking = blocking_with<Class, Vectors...>;
  return routine;
}

template <class P>
Routine sdsdot() {
  using Class = clgemm::Sdsdot<float, P>;
  Routine routine = bound<float, Class, Alpha<float>, X<float>, Y<float>, arg::Vector<float, 'r'>>(
      "sdsdot", Work::sdsdot);
  routine.scratch_bytes = scratch_bytes_with<Class, X<float>, Y<float>>;
  routine.blocking = blocking_with<Class, Alpha<float>, X<float>, Y<float>>;
  return routine;
}

template <class T, class P>
Routines reductions() {
  using namespace clgemm;
  Routines all = {reduction<T, Dotu<T, P>, Scalar<T>, X<T>, Y<T>>("dotu", Work::dot),
                  reduction<T, Dotc<T, P>, Scalar<T>, X<T>, Y<T>>("dotc", Work::dotc),
                  reduction<T, Sum<T, P>, Scalar<T>, X<T>>("sum", Work::sum),
                  reduction<T, Asum<T, P>, Real<T>, X<T>>("asum", Work::asum),
                  reduction<T, Nrm2<T, P>, Real<T>, X<T>>("nrm2", Work::nrm2),
                  reduction<T, Iamax<T, P>, Index, X<T>>("iamax", Work::iamax),
                  reduction<T, Iamin<T, P>, Index, X<T>>("iamin", Work::iamin)};
  if constexpr (!is_complex<T>) {
    all.push_back(reduction<T, Dot<T, P>, Scalar<T>, X<T>, Y<T>>("dot", Work::dot));
    all.push_back(reduction<T, Imax<T, P>, Index, X<T>>("imax", Work::imax));
    all.push_back(reduction<T, Imin<T, P>, Index, X<T>>("imin", Work::imin));
  }
  if constexpr (std::is_same_v<T, float>) {
    all.push_back(reduction<T, Dsdot<T, P>, double, X<T>, Y<T>>("dsdot", Work::dot));
    all.push_back(sdsdot<P>());
  }
  return all;
}

template <class T, class Class, Storage Stored, Structure Shape>
Routine product(const char* name) {
  using In = clgemm::detail::InputOf<T>;
  using Out = clgemm::detail::OutputOf<T>;
  using A = arg::Matrix<In, Stored, Shape>;
  Routine routine =
      bound<T, Class, Alpha<T>, A, X<In>, Beta<T>, Y<Out>>(name, Work::product, Stored, Shape);
  routine.scratch_bytes = scratch_bytes_with<Class, A, X<In>, Y<Out>>;
  return routine;
}

template <class T, class Class, Storage Stored>
Routine in_place(const char* name, Work work) {
  using A = arg::Matrix<T, Stored, Structure::triangular>;
  Routine routine = bound<T, Class, A, X<T>>(name, work, Stored, Structure::triangular);
  routine.scratch_bytes = scratch_bytes_with<Class, A, X<T>>;
  return routine;
}

template <class T, class P>
Routine gemv() {
  return product<T, clgemm::Gemv<T, P>, Storage::dense, Structure::general>("gemv");
}

template <class T, class P>
Routines products() {
  return {gemv<T, P>(),
          product<T, clgemm::Gbmv<T, P>, Storage::band, Structure::general>("gbmv"),
          product<T, clgemm::Symv<T, P>, Storage::dense, Structure::symmetric>("symv"),
          product<T, clgemm::Sbmv<T, P>, Storage::band, Structure::symmetric>("sbmv"),
          product<T, clgemm::Spmv<T, P>, Storage::packed, Structure::symmetric>("spmv"),
          product<T, clgemm::Hemv<T, P>, Storage::dense, Structure::hermitian>("hemv"),
          product<T, clgemm::Hbmv<T, P>, Storage::band, Structure::hermitian>("hbmv"),
          product<T, clgemm::Hpmv<T, P>, Storage::packed, Structure::hermitian>("hpmv"),
          in_place<T, clgemm::Trmv<T, P>, Storage::dense>("trmv", Work::product_in_place),
          in_place<T, clgemm::Tbmv<T, P>, Storage::band>("tbmv", Work::product_in_place),
          in_place<T, clgemm::Tpmv<T, P>, Storage::packed>("tpmv", Work::product_in_place)};
}

template <class T, class P>
Routines solves() {
  return {in_place<T, clgemm::Trsv<T, P>, Storage::dense>("trsv", Work::solve),
          in_place<T, clgemm::Tbsv<T, P>, Storage::band>("tbsv", Work::solve),
          in_place<T, clgemm::Tpsv<T, P>, Storage::packed>("tpsv", Work::solve)};
}

template <class T, class Class, Storage Stored, Structure Shape>
Routine update_by_one(const char* name) {
  constexpr bool is_real = Shape == Structure::hermitian;
  using Factor = std::conditional_t<is_real, RealAlpha<T>, Alpha<T>>;
  Routine routine = bound<T, Class, Factor, X<T>, arg::Matrix<T, Stored, Shape>>(name, Work::rank_1,
                                                                                 Stored, Shape);
  routine.has_real_alpha = is_real;
  return routine;
}

template <class T, class Class, Storage Stored = Storage::dense,
          Structure Shape = Structure::general>
Routine update_by_two(const char* name, Work work = Work::rank_2) {
  return bound<T, Class, Alpha<T>, X<T>, Y<T>, arg::Matrix<T, Stored, Shape>>(name, work, Stored,
                                                                              Shape);
}

template <class T, class P>
Routines updates() {
  Routines all = {
      update_by_two<T, clgemm::Geru<T, P>>("geru", Work::ger),
      update_by_two<T, clgemm::Gerc<T, P>>("gerc", Work::gerc),
      update_by_one<T, clgemm::Syr<T, P>, Storage::dense, Structure::symmetric>("syr"),
      update_by_one<T, clgemm::Spr<T, P>, Storage::packed, Structure::symmetric>("spr"),
      update_by_one<T, clgemm::Her<T, P>, Storage::dense, Structure::hermitian>("her"),
      update_by_one<T, clgemm::Hpr<T, P>, Storage::packed, Structure::hermitian>("hpr"),
      update_by_two<T, clgemm::Syr2<T, P>, Storage::dense, Structure::symmetric>("syr2"),
      update_by_two<T, clgemm::Spr2<T, P>, Storage::packed, Structure::symmetric>("spr2"),
      update_by_two<T, clgemm::Her2<T, P>, Storage::dense, Structure::hermitian>("her2"),
      update_by_two<T, clgemm::Hpr2<T, P>, Storage::packed, Structure::hermitian>("hpr2")};
  if constexpr (!is_complex<T>) {
    all.push_back(update_by_two<T, clgemm::Ger<T, P>>("ger", Work::ger));
  }
  return all;
}

}  // namespace test::blas
