#include "routine.hpp"

namespace test::blas {

Family Routine::family() const {
  if (work <= Work::rotm) return Family::map;
  if (work <= Work::imin) return Family::reduction;
  if (work <= Work::product_in_place) return Family::product;
  if (work >= Work::symm) return Family::level3;
  return work == Work::solve ? Family::solve : Family::update;
}

bool Routine::has_beta() const {
  return work == Work::axpby || work == Work::had || work == Work::product ||
         (Work::symm <= work && work <= Work::rank_2k);
}

bool Routine::obeys_zero_alpha() const {
  return has_beta() || work == Work::axpy || family() == Family::update ||
         (family() == Family::level3 && work != Work::dgmm);
}

std::string Routine::outputs() const {
  if (family() == Family::reduction) return "r";
  if (family() == Family::update) return "A";
  if (family() == Family::level3) return has_beta() || work == Work::dgmm ? "C" : "B";
  switch (work) {
    case Work::swap:
    case Work::rot:
    case Work::rotm:
      return "xy";
    case Work::fill:
    case Work::scal:
    case Work::product_in_place:
    case Work::solve:
      return "x";
    case Work::had:
      return "z";
    default:
      return "y";
  }
}

std::string Routine::inputs() const {
  switch (work) {
    case Work::swap:
    case Work::rot:
    case Work::rotm:
    case Work::fill:
    case Work::scal:
      return "";
    case Work::had:
    case Work::dot:
    case Work::dotc:
    case Work::sdsdot:
    case Work::ger:
    case Work::gerc:
    case Work::rank_2:
      return "xy";
    case Work::product:
    case Work::dgmm:
      return "Ax";
    case Work::symm:
    case Work::gemmt:
    case Work::rank_2k:
      return "AB";
    case Work::rank_k:
    case Work::trmm:
    case Work::trsm:
    case Work::omatcopy:
    case Work::product_in_place:
    case Work::solve:
      return "A";
    default:
      return "x";
  }
}

std::string Routine::title() const {
  return name + (is_on_right ? " on the right" : "") + " of " + input->name +
         (output == input ? "" : std::string(" to ") + output->name);
}

}  // namespace test::blas
