#pragma once

// Defines a routine's Fortran and CBLAS symbols from one list of parameters. The namespaces
// `fortran` and `cblas` give the names in that list their meaning, and each file defines `level`.

#include <complex>
#include <cstddef>
#include <type_traits>

#include "entry.hpp"

namespace blas {

using ComplexFloat = std::complex<float>;
using ComplexDouble = std::complex<double>;
using Input = const void*;
using Output = void*;

namespace fortran {
using Int = const int*;
using Option = const char*;
template <class T>
using Scalar = const T*;
}  // namespace fortran

namespace cblas {
using Int = int;
using Option = Flag;
template <class T>
using Scalar = std::conditional_t<std::is_floating_point_v<T>, T, const T*>;
}  // namespace cblas

constexpr char capital(char letter) {
  return letter >= 'a' && letter <= 'z' ? static_cast<char>(letter - 'a' + 'A') : letter;
}

/// An argument, whether it came by value or by reference. Arrays are pointers to void.
template <class Argument>
auto value_of(Argument argument) {
  using Pointee = std::remove_pointer_t<Argument>;
  if constexpr (std::is_same_v<Argument, fortran::Option>) {
    return Flag{capital(*argument)};
  } else if constexpr (std::is_pointer_v<Argument> && !std::is_void_v<Pointee>) {
    return *argument;
  } else {
    return argument;
  }
}

/// Calls the BLAS behind. Fortran passes each option's length after the arguments, and code that
/// it compiled may use that part of the stack. No routine has more than four options.
template <class Result, class... Arguments>
Result pass_on(Entry& entry, Arguments... arguments) {
  using Length = std::size_t;
  using Function = Result (*)(Arguments..., Length, Length, Length, Length);
  return reinterpret_cast<Function>(entry.behind())(arguments..., 1, 1, 1, 1);
}

/// `describe` makes a `Call` of a `Reader` and the arguments' values.
template <int Level, class Describe, class... Arguments>
std::optional<Number> offer(Entry& entry, Reader reader, Describe describe,
                            Arguments... arguments) {
  // Even describing a call of level 1 or 2 costs time.
  if (Level < 3 && entry.passes_on_small_calls()) return std::nullopt;
  const Call call = describe(reader, value_of(arguments)...);
  return entry.take(reader, call);
}

}  // namespace blas

#define BLAS_LIST(...) __VA_ARGS__
#define BLAS_EXPORT extern "C" __attribute__((visibility("default")))

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and lists

/// `result` is an expression of `answer`, which is a `std::optional<Number>`.
#define BLAS_FUNCTION(interface, Result, symbol, T, describe, parameters, arguments, result) \
  namespace interface {                                                                      \
  BLAS_EXPORT Result symbol parameters {                                                     \
    static Entry entry{#symbol};                                                             \
    const auto answer =                                                                      \
        offer<level>(entry, Reader(precision_of<T>), describe, BLAS_LIST arguments);         \
    return answer ? result : pass_on<Result>(entry, BLAS_LIST arguments);                    \
  }                                                                                          \
  }

/// The form in which Netlib's CBLAS calls a Fortran function.
#define BLAS_AS_SUBROUTINE(Result, name, parameters, arguments)       \
  namespace fortran {                                                 \
  BLAS_EXPORT void name##sub_(BLAS_LIST parameters, Result* result) { \
    *result = name##_ arguments;                                      \
  }                                                                   \
  }

#define BLAS_VECTOR_ROUTINE(name, T, describe, parameters, arguments)               \
  BLAS_FUNCTION(fortran, void, name##_, T, describe, parameters, arguments, void()) \
  BLAS_FUNCTION(cblas, void, cblas_##name, T, describe, parameters, arguments, void())

#define BLAS_MATRIX_ROUTINE(name, T, describe, parameters, arguments)                         \
  BLAS_FUNCTION(fortran, void, name##_, T, describe, parameters, arguments, void())           \
  namespace cblas {                                                                           \
  BLAS_EXPORT void cblas_##name(Layout layout, BLAS_LIST parameters) {                        \
    static Entry entry{"cblas_" #name};                                                       \
    if (!offer<level>(entry, Reader(precision_of<T>, layout), describe, BLAS_LIST arguments)) \
      pass_on<void>(entry, layout, BLAS_LIST arguments);                                      \
  }                                                                                           \
  }

// NOLINTEND(bugprone-macro-parentheses)

// These apply `family(name, T, ...)` to precisions, with their letters before the name.
#define BLAS_REAL(family, name, ...) \
  family(s##name, float, __VA_ARGS__) family(d##name, double, __VA_ARGS__)
#define BLAS_COMPLEX(family, name, ...) \
  family(c##name, ComplexFloat, __VA_ARGS__) family(z##name, ComplexDouble, __VA_ARGS__)
#define BLAS_ALL(family, name, ...) \
  BLAS_REAL(family, name, __VA_ARGS__) BLAS_COMPLEX(family, name, __VA_ARGS__)
