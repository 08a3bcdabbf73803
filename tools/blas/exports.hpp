#pragma once

// Defines a routine's Fortran and CBLAS symbols, in every naming, from one list of parameters. The
// interfaces' namespaces give the names in that list their meaning, and each file defines `level`.

#include <algorithm>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "entry.hpp"

namespace blas {

using ComplexFloat = std::complex<float>;
using ComplexDouble = std::complex<double>;
using Input = const void*;
using Output = void*;

namespace fortran {
constexpr bool is_cblas = false;
using Integer = int;
using Int = const Integer*;
using Option = const char*;
template <class T>
using Scalar = const T*;
}  // namespace fortran

namespace fortran_64 {
using fortran::is_cblas, fortran::Option, fortran::Scalar;
using Integer = std::int64_t;
using Int = const Integer*;
}  // namespace fortran_64

namespace cblas {
constexpr bool is_cblas = true;
using Integer = int;
using Int = Integer;
using Option = Flag;
template <class T>
using Scalar = std::conditional_t<std::is_floating_point_v<T>, T, const T*>;
}  // namespace cblas

namespace cblas_64 {
using cblas::is_cblas, cblas::Option, cblas::Scalar;
using Integer = std::int64_t;
using Int = Integer;
}  // namespace cblas_64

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

/// The largest `Index`, for an argument that is no integer.
template <class Argument>
Index integer_in(Argument argument) {
  if constexpr (std::is_integral_v<decltype(value_of(argument))>) return value_of(argument);
  return std::numeric_limits<Index>::max();
}

/// Calls the BLAS behind. Fortran passes each option's length after the arguments, and code that
/// it compiled may use that part of the stack. No routine has more than four options.
template <class Result, class... Arguments>
Result pass_on(const Entry& entry, Arguments... arguments) {
  using Length = std::size_t;
  if constexpr ((std::is_same_v<Arguments, fortran::Option> || ...)) {
    using Function = Result (*)(Arguments..., Length, Length, Length, Length);
    return reinterpret_cast<Function>(entry.known_behind())(arguments..., 1, 1, 1, 1);
  } else {
    return reinterpret_cast<Result (*)(Arguments...)>(entry.known_behind())(arguments...);
  }
}

/// Only routines without a result are ever timed.
template <class Result, class... Arguments>
Result pass_on_timed(const Entry& entry, const Choice& choice, Arguments... arguments) {
  if constexpr (std::is_void_v<Result>) {
    pass_on<void>(entry, arguments...);
    choice.note_time();
  } else {
    return pass_on<Result>(entry, arguments...);
  }
}

/// At level 3, the least integer is the shortest side, as no leading dimension is below it.
template <int Level, class... Arguments>
Index shortest_side(Arguments... arguments) {
  if constexpr (Level < 3) return 0;
  Index side = std::numeric_limits<Index>::max();
  ((side = std::min(side, integer_in(arguments))), ...);
  return side;
}

/// `describe` makes a `Call` of a `Reader` and the arguments' values. All namings share this code.
template <class Describe, class... Arguments>
[[gnu::noinline]] Answer offer(Entry& entry, Reader reader, Describe describe,
                               Arguments... arguments) {
  const Call call = describe(reader, value_of(arguments)...);
  return entry.take(reader, call);
}

}  // namespace blas

#define BLAS_LIST(...) __VA_ARGS__
#define BLAS_EXPORT extern "C" __attribute__((visibility("default")))

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and lists

/// The body may use `entry`.
#define BLAS_SYMBOL(interface, prefix, suffix, Result, name, parameters, ...)                \
  namespace interface {                                                                      \
  BLAS_EXPORT Result prefix##name##suffix parameters {                                       \
    static Entry entry{                                                                      \
        {#prefix #name #suffix, #name, {#prefix[0] == 's', sizeof(Integer) == 8}, is_cblas}, \
        level};                                                                              \
    __VA_ARGS__                                                                              \
  }                                                                                          \
  }

/// `describe` takes the arguments in `described`. `result` is an expression of `answer`. A small
/// call costs just a comparison and a jump, since all else is in a function of its own.
#define BLAS_BODY(Result, reader, describe, parameters, arguments, described, result)         \
  struct Slow {                                                                               \
    [[gnu::noinline]] static Result serve parameters {                                        \
      const auto [answer, choice] = offer(entry, reader, describe, BLAS_LIST described);      \
      return answer ? result : pass_on_timed<Result>(entry, choice, BLAS_LIST arguments);     \
    }                                                                                         \
  };                                                                                          \
  const bool is_small = entry.is_known_to_pass_on(shortest_side<level>(BLAS_LIST described)); \
  return is_small ? pass_on<Result>(entry, BLAS_LIST arguments) : Slow::serve arguments;

#define BLAS_FUNCTION(namings, Result, name, T, describe, parameters, arguments, result)         \
  namings(BLAS_SYMBOL, Result, name, parameters,                                                 \
          BLAS_BODY(Result, Reader(precision_of<T>), describe, parameters, arguments, arguments, \
                    result))

/// The form in which Netlib's CBLAS calls a Fortran function.
#define BLAS_AS_SUBROUTINE(Result, name, parameters, arguments)       \
  namespace fortran {                                                 \
  BLAS_EXPORT void name##sub_(BLAS_LIST parameters, Result* result) { \
    *result = name##_ arguments;                                      \
  }                                                                   \
  }

#define BLAS_VECTOR_ROUTINE(name, T, describe, parameters, arguments)                         \
  BLAS_FUNCTION(BLAS_FORTRAN_NAMINGS, void, name, T, describe, parameters, arguments, void()) \
  BLAS_FUNCTION(BLAS_CBLAS_NAMINGS, void, name, T, describe, parameters, arguments, void())

#define BLAS_MATRIX_ROUTINE(name, T, describe, parameters, arguments)                         \
  BLAS_FUNCTION(BLAS_FORTRAN_NAMINGS, void, name, T, describe, parameters, arguments, void()) \
  BLAS_CBLAS_NAMINGS(BLAS_SYMBOL, void, name, (Layout layout, BLAS_LIST parameters),          \
                     BLAS_BODY(void, Reader(precision_of<T>, layout), describe,               \
                               (Layout layout, BLAS_LIST parameters),                         \
                               (layout, BLAS_LIST arguments), arguments, void()))

// NOLINTEND(bugprone-macro-parentheses)

// These apply `family(name, T, ...)` to precisions, with their letters before the name.
#define BLAS_REAL(family, name, ...) \
  family(s##name, float, __VA_ARGS__) family(d##name, double, __VA_ARGS__)
#define BLAS_COMPLEX(family, name, ...) \
  family(c##name, ComplexFloat, __VA_ARGS__) family(z##name, ComplexDouble, __VA_ARGS__)
#define BLAS_ALL(family, name, ...) \
  BLAS_REAL(family, name, __VA_ARGS__) BLAS_COMPLEX(family, name, __VA_ARGS__)
