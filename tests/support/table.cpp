#include "binding.hpp"

namespace test {
namespace {

using namespace rows;
using clgemm::bfloat16;
using clgemm::half;

template <class... T>
Routines plain() {
  return joined({maps<T, Auto>()..., reductions<T, Auto>()..., matvecs<T, Auto>()...,
                 vector_solves<T, Auto>()..., rank_updates<T, Auto>()...,
                 Routines{gemm<T, Auto>()...}, built_on_gemm<T, Auto>()...,
                 matrix_copies<T, Auto>()...});
}

template <class... T>
Routines mixed() {
  return joined(
      {Routines{gemv<T, Auto>()..., gemm<T, Auto>()...}, symmetric_products<T, Auto>()...});
}

template <class... T>
Routines floats_on_matrix_units() {
  return joined({Routines{gemm<T, Auto>()...}, symmetric_products<T, Auto>()...,
                 trmm_and_trsm<T, Auto>()...});
}

template <class T, class... Sources>
Routines conversions_to() {
  return {omatcopy<Sources, T, Auto>()...};
}

}  // namespace

const Routines& table() {
  static const Routines all =
      joined({plain<ALL_PRECISIONS>(), mixed<HalfToFloat, BfloatToFloat, Int8ToInt32>(),
              floats_on_matrix_units<clgemm::Tf32, clgemm::SplitFloat>(),
              conversions_to<float, double, half, bfloat16>(),
              conversions_to<double, float, half, bfloat16>(),
              conversions_to<half, float, double, bfloat16>(),
              conversions_to<bfloat16, float, double, half>(),
              conversions_to<ComplexFloat, ComplexDouble>(),
              conversions_to<ComplexDouble, ComplexFloat>()});
  return all;
}

}  // namespace test
