#pragma once

#include <functional>

#include "routine.hpp"

namespace test::blas {

/// Levels 1 and 2 with `params::Auto`, in every precision that they take and the device has.
const Routines& catalogue();

Routines those(const Routines& routines, const std::function<bool(const Routine&)>& wanted);

/// Names and precisions are lists such as "dot nrm2" and "float half", and an empty one stands for
/// all. A precision is that of the inputs.
Routines only(const std::string& names, const Routines& routines);
Routines in_precisions(const std::string& precisions, const Routines& routines);

/// Parts of the catalogue.
Routines named(const std::string& names, const std::string& precisions = "");
Routines in_family(Family family, const std::string& precisions = "");
Routines of_level(int level, const std::string& precisions = "");

template <class T>
std::string precision_of() {
  return element<T>().name;
}

/// The one routine of that name and precision.
Routine the(const std::string& name, const std::string& precision = "float");

}  // namespace test::blas
