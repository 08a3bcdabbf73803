#include "catalogue.hpp"

#include "families.hpp"

namespace test::level3 {
namespace {

using clgemm::bfloat16;
using clgemm::half;
using clgemm::params::Auto;

template <class... Precisions>
Routines every_routine() {
  return joined({multiplying_routines<Precisions, Auto>()..., copies<Precisions, Auto>()...});
}

template <class Precision>
Routines in_floats_on_units() {
  return joined({symmetric_routines<Precision, Auto>(), triangular_routines<Precision, Auto>()});
}

template <class T, class... Sources>
Routines conversions_to() {
  return {omatcopy<Sources, T, Auto>()...};
}

}  // namespace

Routines joined(std::initializer_list<Routines> parts) {
  Routines all;
  for (const Routines& part : parts) all.insert(all.end(), part.begin(), part.end());
  return all;
}

Routines named(const std::string& names, const std::string& precisions) {
  static const Routines supported = those(every_routine<ALL_PRECISIONS>(), &Routine::is_supported);
  return blas::in_precisions(precisions, only(names, supported));
}

Routine the(const std::string& name, const std::string& precision) {
  return named(name, precision).at(0);
}

Routines in_mixed_precisions() {
  return joined({symmetric_routines<HalfToFloat, Auto>(), symmetric_routines<BfloatToFloat, Auto>(),
                 symmetric_routines<Int8ToInt32, Auto>()});
}

Routines in_tf32() { return in_floats_on_units<clgemm::Tf32>(); }
Routines in_split_float() { return in_floats_on_units<clgemm::SplitFloat>(); }

Routines conversions() {
  return those(joined({conversions_to<float, double, half, bfloat16>(),
                       conversions_to<double, float, half, bfloat16>(),
                       conversions_to<half, float, double, bfloat16>(),
                       conversions_to<bfloat16, float, double, half>(),
                       conversions_to<ComplexFloat, ComplexDouble>(),
                       conversions_to<ComplexDouble, ComplexFloat>()}),
               &Routine::is_supported);
}

}  // namespace test::level3
