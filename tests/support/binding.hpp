#pragma once

// The table's rows, for a precision `T` and parameters `P`. Each calls one class of the public
// interface with a `Call`, and names the operation in reference.cpp that it must agree with.

#include "custom_params.hpp"
#include "routine.hpp"

namespace test {

template <class View>
View viewed(const View& view, const Operand& x) {
  if (x.transposed) return x.conjugated ? adjoint(view) : transposed(view);
  return x.conjugated ? conjugated(view) : view;
}

template <class T, Storage Stored>
auto storage_of(const Operand& x) {
  if constexpr (Stored == Storage::dense) {
    return x.row_major ? clgemm::row_major<T>(x.buffer, x.rows, x.cols, x.ld, x.offset)
                       : clgemm::col_major<T>(x.buffer, x.rows, x.cols, x.ld, x.offset);
  } else if constexpr (Stored == Storage::band) {
    const auto [below, above] = x.band;
    return x.row_major
               ? clgemm::row_major_band<T>(x.buffer, x.rows, x.cols, below, above, x.ld, x.offset)
               : clgemm::col_major_band<T>(x.buffer, x.rows, x.cols, below, above, x.ld, x.offset);
  } else {
    return x.row_major ? clgemm::row_major_packed<T>(x.buffer, x.rows, x.offset)
                       : clgemm::col_major_packed<T>(x.buffer, x.rows, x.offset);
  }
}

template <Structure Shape, class View>
auto structured(const View& view, bool is_upper, bool is_unit) {
  const auto uplo = is_upper ? clgemm::Uplo::upper : clgemm::Uplo::lower;
  if constexpr (Shape == Structure::general) {
    return view;
  } else if constexpr (Shape == Structure::symmetric) {
    return symmetric(view, uplo);
  } else if constexpr (Shape == Structure::hermitian) {
    return hermitian(view, uplo);
  } else {
    return triangular(view, uplo, is_unit ? clgemm::Diag::unit : clgemm::Diag::non_unit);
  }
}

template <class T, Structure Shape = Structure::general, Storage Stored = Storage::dense>
auto matrix_of(const Operand& x) {
  const auto plain = storage_of<T, Stored>(x);
  return x.viewed_first ? structured<Shape>(viewed(plain, x), x.upper != x.transposed, x.unit)
                        : viewed(structured<Shape>(plain, x.upper, x.unit), x);
}

template <class T>
clgemm::Vector<T> vector_of(const Operand& x) {
  const clgemm::Vector<T> plain(x.buffer, x.rows, x.increment, x.offset);
  return x.conjugated ? conjugated(plain) : plain;
}

template <class T>
clgemm::Images<T> images_of(const Operand& x) {
  const auto [height, width] = x.image;
  const Index channels = x.channels_before + x.rows + x.channels_after;
  const auto all = x.row_major
                       ? clgemm::nchw<T>(x.buffer, x.images, channels, height, width, x.offset)
                       : clgemm::nhwc<T>(x.buffer, x.images, height, width, channels, x.offset);
  return channels == x.rows ? all : all.channel_range(x.channels_before, x.rows);
}

template <class View>
clgemm::Batch<View> batch_of(const View& view, const Operand& x) {
  auto entries = x.batching == Batching::periodic
                     ? clgemm::batch(view, x.batch.count, x.batch.stride, x.period)
                     : clgemm::batch(view, x.batch.count, x.batch.stride);
  if (x.is_listed()) entries = clgemm::batch(view, x.batch.offsets);
  return x.repeats == 1 ? entries : repeated(entries, x.repeats);
}

/// What a batched call's alpha and beta convert to, from one scalar or from a vector.
template <class T>
clgemm::detail::ScalarsOf<T> scalar_or_list(Value scalar, const std::optional<Values>& list) {
  if (!list) return narrowed<T>(scalar);
  std::vector<T> each;
  for (const Value value : *list) each.push_back(narrowed<T>(value));
  return each;
}

/// The kinds of argument. Each takes itself from a `Call`, and may tell the row what it is like.
namespace arg {

struct Plain {
  static void describe(Routine&) {}
};

template <class T>
struct AlphaOf {
  static void describe(Routine& routine) { routine.alpha = &element<T>(); }
  static T from(const Call& call) { return narrowed<T>(call.alpha); }
};

template <class T>
struct BetaOf {
  static void describe(Routine& routine) { routine.beta = &element<T>(); }
  static T from(const Call& call) { return narrowed<T>(call.beta); }
};

template <class T>
struct Alphas : Plain {
  static auto from(const Call& c) { return scalar_or_list<clgemm::Scalar<T>>(c.alpha, c.alphas); }
};

template <class T>
struct Betas : Plain {
  static auto from(const Call& c) { return scalar_or_list<clgemm::Scalar<T>>(c.beta, c.betas); }
};

template <class T>
struct H : Plain {
  static auto from(const Call& call) {
    std::array<clgemm::Scalar<T>, 5> h{};
    for (std::size_t i = 0; i < h.size(); ++i) h[i] = narrowed<clgemm::Scalar<T>>(call.h[i]);
    return h;
  }
};

template <class T, char Letter>
struct Vector : Plain {
  static constexpr char letter = Letter;
  static clgemm::Vector<T> from(const Call& call) { return vector_of<T>(call[Letter]); }
};

template <class T, char Letter, Structure Shape, Storage Stored = Storage::dense>
struct Matrix {
  static constexpr char letter = Letter;
  static void describe(Routine& routine) {
    if (Shape != Structure::general) routine.structure = Shape;
    if (Stored != Storage::dense) routine.storage = Stored;
  }
  static auto from(const Call& call) { return matrix_of<T, Shape, Stored>(call[Letter]); }
};

template <class One>
struct Batch : Plain {
  static auto from(const Call& call) { return batch_of(One::from(call), call[One::letter]); }
};

/// The results of a batch of reductions, which the harness holds as a batch of single elements.
template <class T>
struct Results : Plain {
  static clgemm::Vector<T> from(const Call& call) {
    const Operand& r = call.r;
    const clgemm::Vector<T> plain(r.buffer, r.batch.count, r.batch.stride, r.offset);
    return r.conjugated ? conjugated(plain) : plain;
  }
};

template <class T, char Letter>
struct Images : Plain {
  static clgemm::Images<T> from(const Call& call) { return images_of<T>(call[Letter]); }
};

struct Filter : Plain {
  static HeightWidth from(const Call& call) { return call.convolution.filter; }
};

struct Sliding : Plain {
  static clgemm::Sliding from(const Call& call) { return call.convolution.sliding; }
};

template <class T>
using Alpha = AlphaOf<clgemm::Scalar<T>>;
template <class T>
using Beta = BetaOf<clgemm::Scalar<T>>;
template <class T>
using RealAlpha = AlphaOf<clgemm::Real<T>>;
template <class T>
using X = Vector<InputOf<T>, 'x'>;
template <class T>
using Y = Vector<OutputOf<T>, 'y'>;
template <class T, Structure Shape = Structure::general, Storage Stored = Storage::dense>
using A = Matrix<InputOf<T>, 'A', Shape, Stored>;
template <class T>
using B = Matrix<InputOf<T>, 'B', Structure::general>;
template <class T, Structure Shape = Structure::general>
using C = Matrix<OutputOf<T>, 'C', Shape>;

}  // namespace arg

template <class Class>
Class object_for(const Call& call) {
  Class pooled(call.queue);
  if (!call.scratch) return pooled;
  return (*call.scratch)() == nullptr ? pooled.without_scratch()
                                      : pooled.with_scratch(*call.scratch);
}

template <class T>
std::string precision_of() {
  if (std::is_same_v<T, clgemm::Tf32>) return "tf32";
  if (std::is_same_v<T, clgemm::SplitFloat>) return "split-float";
  return std::is_same_v<InputOf<T>, OutputOf<T>> ? element<InputOf<T>>().name : "mixed";
}

/// A row that cannot run yet.
template <class T, class... Arguments>
Routine described(const char* name, const char* operation) {
  const Element* output = &element<OutputOf<T>>();
  const Element* scalar = &element<clgemm::Scalar<T>>();
  Routine routine{name,
                  precision_of<T>(),
                  &operation_named(operation),
                  &element<InputOf<T>>(),
                  output,
                  output,
                  scalar,
                  scalar};
  (Arguments::describe(routine), ...);
  return routine;
}

template <class T, class Class, class... Arguments>
Routine row(const char* name, const char* operation = nullptr) {
  Routine routine = described<T, Arguments...>(name, operation != nullptr ? operation : name);
  routine.run = +[](const Call& call) -> cl::Event {
    return object_for<Class>(call)(Arguments::from(call)..., call.after);
  };
  routine.source = [](const Call& call) { return object_for<Class>(call).source(); };
  return routine;
}

template <class Class, class... Operands>
Routine with_scratch_bytes(Routine routine) {
  routine.scratch_bytes = [](const Call& call) {
    return object_for<Class>(call).scratch_bytes(Operands::from(call)...);
  };
  return routine;
}

inline Routine on_right(Routine routine) {
  routine.is_on_right = true;
  return routine;
}

namespace rows {

using namespace arg;
inline constexpr Structure general = Structure::general;
inline constexpr Structure symmetric = Structure::symmetric;
inline constexpr Structure hermitian = Structure::hermitian;
inline constexpr Structure triangular = Structure::triangular;
inline constexpr Storage dense = Storage::dense;
inline constexpr Storage band = Storage::band;
inline constexpr Storage packed = Storage::packed;

/// output = alpha * (some product of the inputs) + beta * output.
template <class T, class Class, class Output, class... Inputs>
Routine product(const char* name, const char* operation) {
  return with_scratch_bytes<Class, Inputs..., Output>(
      row<T, Class, Alpha<T>, Inputs..., Beta<T>, Output>(name, operation));
}

template <class T, class P>
Routine rot() {
  return row<T, clgemm::Rot<T, P>, X<T>, Y<T>, RealAlpha<T>, Beta<T>>("rot");
}

template <class T, class P>
Routines maps() {
  Routines all = {row<T, clgemm::Copy<T, P>, X<T>, Y<T>>("copy"),
                  row<T, clgemm::Swap<T, P>, X<T>, Y<T>>("swap"),
                  row<T, clgemm::Fill<T, P>, Alpha<T>, X<T>>("fill"),
                  row<T, clgemm::Scal<T, P>, Alpha<T>, X<T>>("scal"),
                  row<T, clgemm::Axpy<T, P>, Alpha<T>, X<T>, Y<T>>("axpy"),
                  row<T, clgemm::Axpby<T, P>, Alpha<T>, X<T>, Beta<T>, Y<T>>("axpby"),
                  row<T, clgemm::Had<T, P>, Alpha<T>, X<T>, Y<T>, Beta<T>, Vector<T, 'z'>>("had"),
                  rot<T, P>()};
  if constexpr (is_complex<T>) {
    all.push_back(row<T, clgemm::Scal<T, P>, RealAlpha<T>, X<T>>("scal"));
  } else {
    all.push_back(row<T, clgemm::Rotm<T, P>, X<T>, Y<T>, H<T>>("rotm"));
  }
  return all;
}

template <class T, class Class, class Result, class... Inputs>
Routine unsized_reduction(const char* name, const char* operation) {
  Routine routine = row<T, Class, Inputs..., Vector<Result, 'r'>>(name, operation);
  routine.output = &element<Result>();
  routine.blocking = [](const Call& call) {
    using Wide = std::conditional_t<is_complex<Result>, Value, double>;
    return Value(
        static_cast<Wide>(object_for<Class>(call).blocking(Inputs::from(call)..., call.after)));
  };
  return routine;
}

template <class T, class Class, class Result, class... Vectors>
Routine reduction(const char* name, const char* operation = nullptr) {
  return with_scratch_bytes<Class, Vectors...>(
      unsized_reduction<T, Class, Result, Vectors...>(name, operation));
}

template <class T, class P>
Routines reductions() {
  using Scalar = clgemm::Scalar<T>;
  Routines all = {reduction<T, clgemm::Dotu<T, P>, Scalar, X<T>, Y<T>>("dotu", "dot"),
                  reduction<T, clgemm::Dotc<T, P>, Scalar, X<T>, Y<T>>("dotc", "dot"),
                  reduction<T, clgemm::Sum<T, P>, Scalar, X<T>>("sum"),
                  reduction<T, clgemm::Asum<T, P>, clgemm::Real<T>, X<T>>("asum"),
                  reduction<T, clgemm::Nrm2<T, P>, clgemm::Real<T>, X<T>>("nrm2"),
                  reduction<T, clgemm::Iamax<T, P>, Index, X<T>>("iamax", "search"),
                  reduction<T, clgemm::Iamin<T, P>, Index, X<T>>("iamin", "search")};
  if constexpr (!is_complex<T>) {
    all.push_back(reduction<T, clgemm::Dot<T, P>, Scalar, X<T>, Y<T>>("dot"));
    all.push_back(reduction<T, clgemm::Imax<T, P>, Index, X<T>>("imax", "search"));
    all.push_back(reduction<T, clgemm::Imin<T, P>, Index, X<T>>("imin", "search"));
  }
  if constexpr (std::is_same_v<T, float>) {
    using Sdsdot = clgemm::Sdsdot<T, P>;
    all.push_back(reduction<T, clgemm::Dsdot<T, P>, double, X<T>, Y<T>>("dsdot", "dot"));
    all.push_back(with_scratch_bytes<Sdsdot, X<T>, Y<T>>(
        unsized_reduction<T, Sdsdot, T, Alpha<T>, X<T>, Y<T>>("sdsdot", "dot")));
  }
  return all;
}

template <class T, class Class, Structure Shape, Storage Stored>
Routine matvec(const char* name) {
  return product<T, Class, Y<T>, A<T, Shape, Stored>, X<T>>(name, "gemv");
}

template <class T, class Class, Storage Stored>
Routine in_place(const char* name, const char* operation) {
  using Triangle = A<T, triangular, Stored>;
  return with_scratch_bytes<Class, Triangle, X<T>>(row<T, Class, Triangle, X<T>>(name, operation));
}

template <class T, class P>
Routine gemv() {
  return matvec<T, clgemm::Gemv<T, P>, general, dense>("gemv");
}

template <class T, class P>
Routines matvecs() {
  return {gemv<T, P>(),
          matvec<T, clgemm::Gbmv<T, P>, general, band>("gbmv"),
          matvec<T, clgemm::Symv<T, P>, symmetric, dense>("symv"),
          matvec<T, clgemm::Sbmv<T, P>, symmetric, band>("sbmv"),
          matvec<T, clgemm::Spmv<T, P>, symmetric, packed>("spmv"),
          matvec<T, clgemm::Hemv<T, P>, hermitian, dense>("hemv"),
          matvec<T, clgemm::Hbmv<T, P>, hermitian, band>("hbmv"),
          matvec<T, clgemm::Hpmv<T, P>, hermitian, packed>("hpmv"),
          in_place<T, clgemm::Trmv<T, P>, dense>("trmv", "trmv"),
          in_place<T, clgemm::Tbmv<T, P>, band>("tbmv", "trmv"),
          in_place<T, clgemm::Tpmv<T, P>, packed>("tpmv", "trmv")};
}

template <class T, class P>
Routines vector_solves() {
  return {in_place<T, clgemm::Trsv<T, P>, dense>("trsv", "trsv"),
          in_place<T, clgemm::Tbsv<T, P>, band>("tbsv", "trsv"),
          in_place<T, clgemm::Tpsv<T, P>, packed>("tpsv", "trsv")};
}

template <class T, class Class, Structure Shape = general, Storage Stored = dense>
Routine outer_product(const char* name) {
  return row<T, Class, Alpha<T>, X<T>, Y<T>, A<T, Shape, Stored>>(
      name, Shape == general ? "ger" : "syr2");
}

template <class T, class P>
Routines rank_updates() {
  Routines all = {
      outer_product<T, clgemm::Geru<T, P>>("geru"),
      outer_product<T, clgemm::Gerc<T, P>>("gerc"),
      row<T, clgemm::Syr<T, P>, Alpha<T>, X<T>, A<T, symmetric>>("syr"),
      row<T, clgemm::Spr<T, P>, Alpha<T>, X<T>, A<T, symmetric, packed>>("spr", "syr"),
      row<T, clgemm::Her<T, P>, RealAlpha<T>, X<T>, A<T, hermitian>>("her", "syr"),
      row<T, clgemm::Hpr<T, P>, RealAlpha<T>, X<T>, A<T, hermitian, packed>>("hpr", "syr"),
      outer_product<T, clgemm::Syr2<T, P>, symmetric>("syr2"),
      outer_product<T, clgemm::Spr2<T, P>, symmetric, packed>("spr2"),
      outer_product<T, clgemm::Her2<T, P>, hermitian>("her2"),
      outer_product<T, clgemm::Hpr2<T, P>, hermitian, packed>("hpr2")};
  if constexpr (!is_complex<T>) all.push_back(outer_product<T, clgemm::Ger<T, P>>("ger"));
  return all;
}

template <class T, class P>
Routine gemm() {
  return product<T, clgemm::Gemm<T, P>, C<T>, A<T>, B<T>>("gemm", "gemm");
}

/// Those that take every precision of GEMM.
template <class T, class P>
Routines symmetric_products() {
  return {product<T, clgemm::Symm<T, P>, C<T>, A<T, symmetric>, B<T>>("symm", "symm"),
          on_right(product<T, clgemm::Symm<T, P>, C<T>, B<T>, A<T, symmetric>>("symm", "symm")),
          product<T, clgemm::Gemmt<T, P>, C<T, triangular>, A<T>, B<T>>("gemmt", "gemmt"),
          product<T, clgemm::Syrk<T, P>, C<T, symmetric>, A<T>>("syrk", "syrk"),
          product<T, clgemm::Syr2k<T, P>, C<T, symmetric>, A<T>, B<T>>("syr2k", "syr2k")};
}

template <class T, class P>
Routines hermitian_products() {
  using Herk = clgemm::Herk<T, P>;
  using Her2k = clgemm::Her2k<T, P>;
  using RealBeta = BetaOf<clgemm::Real<T>>;
  using Out = C<T, hermitian>;
  return {product<T, clgemm::Hemm<T, P>, C<T>, A<T, hermitian>, B<T>>("hemm", "symm"),
          on_right(product<T, clgemm::Hemm<T, P>, C<T>, B<T>, A<T, hermitian>>("hemm", "symm")),
          with_scratch_bytes<Herk, A<T>, Out>(
              row<T, Herk, RealAlpha<T>, A<T>, RealBeta, Out>("herk", "syrk")),
          with_scratch_bytes<Her2k, A<T>, B<T>, Out>(
              row<T, Her2k, Alpha<T>, A<T>, B<T>, RealBeta, Out>("her2k", "syr2k"))};
}

template <class T, class Class>
Routines on_each_side(const char* name) {
  using Triangle = A<T, triangular>;
  return {with_scratch_bytes<Class, Triangle, B<T>>(row<T, Class, Alpha<T>, Triangle, B<T>>(name)),
          on_right(with_scratch_bytes<Class, B<T>, Triangle>(
              row<T, Class, Alpha<T>, B<T>, Triangle>(name)))};
}

template <class T, class P>
Routines trmm_and_trsm() {
  return joined(
      {on_each_side<T, clgemm::Trmm<T, P>>("trmm"), on_each_side<T, clgemm::Trsm<T, P>>("trsm")});
}

/// All of level 3 that takes GEMM's parameters, in a plain precision.
template <class T, class P>
Routines built_on_gemm() {
  return joined({symmetric_products<T, P>(), hermitian_products<T, P>(), trmm_and_trsm<T, P>()});
}

template <class From, class T, class P>
Routine omatcopy() {
  Routine routine = row<T, clgemm::Omatcopy<T, P>, Alpha<T>, A<From>, B<T>>("omatcopy");
  routine.input = &element<From>();
  if (!std::is_same_v<From, T>) routine.precision = "conversion";
  return routine;
}

template <class T, class P>
Routines matrix_copies() {
  return {omatcopy<T, T, P>(), row<T, clgemm::Dgmm<T, P>, X<T>, A<T>, C<T>>("dgmm"),
          on_right(row<T, clgemm::Dgmm<T, P>, A<T>, X<T>, C<T>>("dgmm"))};
}

// The rest take problems of their own kinds, and so are not in `table()`.

template <class T, class P = Auto>
Routine batched_axpy() {
  return row<T, clgemm::Axpy<T, P>, Alphas<T>, Batch<X<T>>, Batch<Y<T>>>("axpy");
}

template <template <class, class> class Dot, class T, class P = Auto>
Routine batched_dot() {
  using Class = Dot<T, P>;
  using Scalar = clgemm::Scalar<T>;
  Routine routine = row<T, Class, Batch<X<T>>, Batch<Y<T>>, Results<Scalar>>(Class::name, "dot");
  routine.output = &element<Scalar>();
  return with_scratch_bytes<Class, Batch<X<T>>, Batch<Y<T>>>(routine);
}

template <class T, class P = Auto>
Routine batched_gemv() {
  return row<T, clgemm::Gemv<T, P>, Alphas<T>, Batch<A<T>>, Batch<X<T>>, Betas<T>, Batch<Y<T>>>(
      "gemv");
}

template <class T>
Routines im2col_and_col2im() {
  return {row<T, clgemm::Im2col<T>, Images<T, 'B'>, Filter, Sliding, C<T>>("im2col"),
          row<T, clgemm::Col2im<T>, A<T>, Filter, Sliding, Beta<T>, Images<T, 'C'>>("col2im")};
}

}  // namespace rows
}  // namespace test
