#include "catalogue.hpp"

#include <algorithm>
#include <iterator>

#include "families.hpp"

namespace test::blas {
namespace {

using clgemm::params::Auto;

template <class... Precisions>
Routines every_routine() {
  Routines all;
  for (const Routines& family : {maps<Precisions, Auto>()..., reductions<Precisions, Auto>()...,
                                 products<Precisions, Auto>()..., solves<Precisions, Auto>()...,
                                 updates<Precisions, Auto>()...,
                                 Routines{gemv<HalfToFloat, Auto>(), gemv<BfloatToFloat, Auto>(),
                                          gemv<Int8ToInt32, Auto>()}}) {
    all.insert(all.end(), family.begin(), family.end());
  }
  return all;
}

bool is_listed(const std::string& word, const std::string& list) {
  return list.empty() || (" " + list + " ").find(" " + word + " ") != std::string::npos;
}

}  // namespace

const Routines& catalogue() {
  static const Routines supported = those(every_routine<ALL_PRECISIONS>(), &Routine::is_supported);
  return supported;
}

Routines those(const Routines& routines, const std::function<bool(const Routine&)>& wanted) {
  Routines chosen;
  std::copy_if(routines.begin(), routines.end(), std::back_inserter(chosen), wanted);
  return chosen;
}

Routines only(const std::string& names, const Routines& routines) {
  return those(routines, [&](const Routine& routine) { return is_listed(routine.name, names); });
}

Routines in_precisions(const std::string& precisions, const Routines& routines) {
  return those(routines, [&](const Routine& r) { return is_listed(r.input->name, precisions); });
}

Routines named(const std::string& names, const std::string& precisions) {
  return in_precisions(precisions, only(names, catalogue()));
}

Routines in_family(Family family, const std::string& precisions) {
  return those(named("", precisions),
               [&](const Routine& routine) { return routine.family() == family; });
}

Routines of_level(int level, const std::string& precisions) {
  return those(named("", precisions),
               [&](const Routine& routine) { return routine.has_matrix() == (level == 2); });
}

Routine the(const std::string& name, const std::string& precision) {
  return named(name, precision).at(0);
}

}  // namespace test::blas
