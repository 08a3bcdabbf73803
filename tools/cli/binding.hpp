#pragma once

// What the rows of the table of routines make clgemm's calls with.

#include <clgemm/clgemm.hpp>

#include "problem.hpp"

namespace cli {

template <class Function, class... Arguments>
Call bound(Function function, Arguments... arguments) {
  return [=] { function(arguments...); };
}

/// Symmetric if `T` is real, and otherwise Hermitian.
template <class T, class View>
auto self_adjoint(const View& stored, clgemm::Uplo uplo) {
  if constexpr (is_complex<T>) {
    return hermitian(stored, uplo);
  } else {
    return symmetric(stored, uplo);
  }
}

}  // namespace cli
