#pragma once

// The only templates of the harness: each calls one class of the public interface with a `Call`.

#include "routine.hpp"

namespace test::blas {

template <class T>
clgemm::Vector<T> vector_of(const Call& call, char letter) {
  const VectorView& v = call.vector(letter);
  const clgemm::Vector<T> plain(v.buffer, v.size, v.increment, v.offset);
  return v.conjugated ? conjugated(plain) : plain;
}

template <class T, Storage Stored>
auto storage_of(const MatrixView& a) {
  if constexpr (Stored == Storage::dense) {
    return a.row_major ? clgemm::row_major<T>(a.buffer, a.rows, a.cols, a.ld, a.offset)
                       : clgemm::col_major<T>(a.buffer, a.rows, a.cols, a.ld, a.offset);
  } else if constexpr (Stored == Storage::band) {
    return a.row_major ? clgemm::row_major_band<T>(a.buffer, a.rows, a.cols, a.below, a.above, a.ld,
                                                   a.offset)
                       : clgemm::col_major_band<T>(a.buffer, a.rows, a.cols, a.below, a.above, a.ld,
                                                   a.offset);
  } else {
    return a.row_major ? clgemm::row_major_packed<T>(a.buffer, a.rows, a.offset)
                       : clgemm::col_major_packed<T>(a.buffer, a.rows, a.offset);
  }
}

template <class View>
View viewed(const View& view, const Arrangement& how) {
  if (how.transposed) return how.conjugated ? adjoint(view) : transposed(view);
  return how.conjugated ? conjugated(view) : view;
}

template <Structure Shape, class View>
auto structured(const View& view, bool upper, bool unit) {
  const auto uplo = upper ? clgemm::Uplo::upper : clgemm::Uplo::lower;
  if constexpr (Shape == Structure::general) {
    return view;
  } else if constexpr (Shape == Structure::symmetric) {
    return symmetric(view, uplo);
  } else if constexpr (Shape == Structure::hermitian) {
    return hermitian(view, uplo);
  } else {
    return triangular(view, uplo, unit ? clgemm::Diag::unit : clgemm::Diag::non_unit);
  }
}

template <class T, Storage Stored, Structure Shape>
auto matrix_of(const MatrixView& a) {
  const auto plain = storage_of<T, Stored>(a);
  return a.viewed_first ? structured<Shape>(viewed(plain, a), a.upper != a.transposed, a.unit)
                        : viewed(structured<Shape>(plain, a.upper, a.unit), a);
}

template <class Class>
Class object_for(const Call& call) {
  Class pooled(call.queue);
  if (!call.scratch) return pooled;
  return (*call.scratch)() == nullptr ? pooled.without_scratch()
                                      : pooled.with_scratch(*call.scratch);
}

/// The kinds of argument, each of which takes itself from a `Call`.
namespace arg {

template <class T>
struct Alpha {
  static T from(const Call& call) { return narrowed<T>(call.alpha); }
};

template <class T>
struct Beta {
  static T from(const Call& call) { return narrowed<T>(call.beta); }
};

template <class T>
struct H {
  static std::array<T, 5> from(const Call& call) {
    std::array<T, 5> h{};
    for (std::size_t i = 0; i < h.size(); ++i) h[i] = static_cast<T>(call.h[i]);
    return h;
  }
};

template <class T, char Letter>
struct Vector {
  static clgemm::Vector<T> from(const Call& call) { return vector_of<T>(call, Letter); }
};

template <class T, Storage Stored, Structure Shape, char Letter = 'A'>
struct Matrix {
  static auto from(const Call& call) { return matrix_of<T, Stored, Shape>(call.matrix(Letter)); }
};

}  // namespace arg

template <class Class, class... Arguments>
cl::Event run_with(const Call& call) {
  return object_for<Class>(call)(Arguments::from(call)..., call.after);
}

template <class Class, class... Arguments>
std::size_t scratch_bytes_with(const Call& call) {
  return object_for<Class>(call).scratch_bytes(Arguments::from(call)...);
}

template <class Class, class... Arguments>
Value blocking_with(const Call& call) {
  const auto result = object_for<Class>(call).blocking(Arguments::from(call)..., call.after);
  if constexpr (std::is_integral_v<decltype(result)>) {
    return static_cast<double>(result);
  } else {
    return result;
  }
}

template <class Class>
std::string source_of(const Call& call) {
  return object_for<Class>(call).source();
}

/// A routine that cannot run yet, whose operands have the precision `T`.
template <class T>
Routine described(const char* name, Work work, Storage storage, Structure structure) {
  Routine routine{name, work, storage, structure};
  routine.input = &element<clgemm::detail::InputOf<T>>();
  routine.output = &element<clgemm::detail::OutputOf<T>>();
  routine.scalar = &element<clgemm::Scalar<T>>();
  routine.may_round_inputs = std::is_same_v<T, clgemm::Tf32>;
  return routine;
}

/// `Class` as a value.
template <class T, class Class, class... Arguments>
Routine bound(const char* name, Work work, Storage storage = Storage::dense,
              Structure structure = Structure::general) {
  Routine routine = described<T>(name, work, storage, structure);
  routine.run = run_with<Class, Arguments...>;
  routine.source = source_of<Class>;
  return routine;
}

inline Routine with_real_alpha(Routine routine) {
  routine.has_real_alpha = true;
  return routine;
}

}  // namespace test::blas
