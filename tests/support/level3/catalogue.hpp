#pragma once

#include <initializer_list>

#include "../blas/catalogue.hpp"

namespace test::level3 {

using blas::Call;
using blas::only;
using blas::Routine;
using blas::Routines;
using blas::Structure;
using blas::those;
using blas::Work;

Routines joined(std::initializer_list<Routines> parts);

/// The routines with `params::Auto`, once for each side, in the precisions that the device has.
/// Names and precisions are lists such as "symm trsm" and "float half"; an empty one stands for
/// all. Only plain precisions are among them.
Routines named(const std::string& names, const std::string& precisions = "");

/// The one of that name and precision, on the left if it has sides.
Routine the(const std::string& name, const std::string& precision = "float");

/// The routines in each `Mixed` precision, in `Tf32` and in `SplitFloat`.
Routines in_mixed_precisions();
Routines in_tf32();
Routines in_split_float();

/// `Omatcopy` from each type to each other that it takes.
Routines conversions();

inline bool is_copy(const Routine& routine) { return routine.work >= Work::omatcopy; }
inline bool is_in_place(const Routine& routine) {
  return routine.work == Work::trmm || routine.work == Work::trsm;
}
/// Whether it writes one triangle of C.
inline bool is_update(const Routine& routine) {
  return Work::gemmt <= routine.work && routine.work <= Work::rank_2k;
}

}  // namespace test::level3
