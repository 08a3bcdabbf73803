#include "binding.hpp"

namespace test::networks {
namespace {

using clgemm::bfloat16;
using clgemm::half;
using clgemm::SplitFloat;
using clgemm::Tf32;
using clgemm::detail::is_one_of;
using std::int8_t;

template <class Precision, class Params>
constexpr int views_for() {
  constexpr int all = batches | planes | packed;
  constexpr bool is_half = std::is_same_v<Precision, half>;
  constexpr bool is_int8 = std::is_same_v<Precision, Int8ToInt32>;
  if (std::is_same_v<Precision, float>) return all;
  if (is_one_of<Params, Wgmma, Mma>) {
    if (std::is_same_v<Precision, HalfToFloat>) return planes;
    if (is_int8) return packed;
    return is_half ? batches : all;
  }
  if (std::is_same_v<Params, GemmMinimal>) return is_int8 ? batches | planes : batches;
  return batches | packed;
}

template <class Params>
constexpr const char* name_of() {
  if (std::is_same_v<Params, Auto>) return "Auto";
  if (std::is_same_v<Params, GemmMinimal>) return "GemmMinimal";
  if (std::is_same_v<Params, GemmMobile>) return "GemmMobile";
  if (std::is_same_v<Params, OddReshaped>) return "OddReshaped";
  if (std::is_same_v<Params, LayeredDirect>) return "LayeredDirect";
  return std::is_same_v<Params, Mma> ? "Mma" : "Wgmma";
}

template <class Precision, class Params, class Output>
Routine described(Answer (*answer)(const Call&, Request)) {
  return {clgemm::detail::text({clgemm::detail::arithmetic_of<Precision>.name(), " into ",
                                clgemm::detail::format_of<Output>().name(), " with ",
                                name_of<Params>()}),
          &element<InputOf<Precision>>(),
          &element<clgemm::Scalar<Precision>>(),
          &element<OutputOf<Precision>>(),
          &element<Output>(),
          answer};
}

}  // namespace

template <class Precision, class Params, class Output>
Routine gemm() {
  constexpr int views =
      std::is_same_v<Output, OutputOf<Precision>> ? views_for<Precision, Params>() : matrices;
  return described<Precision, Params, Output>(BoundGemm<Precision, Params, Output, views>::answer);
}

template <class Precision, class Params, class Output>
Routine convolution() {
  return described<Precision, Params, Output>(convolve<Precision, Params, Output>);
}

template Routine gemm<float>();
template Routine gemm<half>();
template Routine gemm<bfloat16>();

template Routine gemm<float, GemmMobile>();
template Routine gemm<half, OddReshaped>();
template Routine gemm<ComplexFloat, OddReshaped>();

template Routine gemm<float, GemmMinimal>();
template Routine gemm<double, GemmMinimal>();
template Routine gemm<ComplexDouble, GemmMinimal>();
template Routine gemm<half, GemmMinimal>();
template Routine gemm<bfloat16, GemmMinimal>();
template Routine gemm<HalfToFloat, GemmMinimal>();
template Routine gemm<BfloatToFloat, GemmMinimal>();
template Routine gemm<Tf32, GemmMinimal>();
template Routine gemm<SplitFloat, GemmMinimal>();
template Routine gemm<Int8ToInt32, GemmMinimal>();
template Routine gemm<Int8ToInt32, GemmMinimal, int8_t>();
template Routine gemm<Int8ToInt32, GemmMinimal, float>();
template Routine gemm<Int8ToInt32, GemmMinimal, half>();
template Routine gemm<Int8ToInt32, GemmMinimal, bfloat16>();

template Routine gemm<float, LayeredDirect>();
template Routine gemm<ComplexFloat, LayeredDirect>();
template Routine gemm<Int8ToInt32, LayeredDirect, int8_t>();

template Routine gemm<half, Wgmma>();
template Routine gemm<bfloat16, Wgmma>();
template Routine gemm<HalfToFloat, Wgmma>();
template Routine gemm<Int8ToInt32, Wgmma>();
template Routine gemm<Int8ToInt32, Wgmma, int8_t>();
template Routine gemm<Tf32, Wgmma>();
template Routine gemm<SplitFloat, Wgmma>();

template Routine gemm<half, Mma>();
template Routine gemm<HalfToFloat, Mma>();
template Routine gemm<Int8ToInt32, Mma>();
template Routine gemm<Int8ToInt32, Mma, int8_t>();
template Routine gemm<Tf32, Mma>();
template Routine gemm<double, Mma>();

template Routine convolution<float>();
template Routine convolution<half>();
template Routine convolution<float, GemmMobile>();
template Routine convolution<Int8ToInt32, GemmMinimal, int8_t>();
template Routine convolution<float, LayeredDirect>();
template Routine convolution<half, GemmMinimal>();
template Routine convolution<half, Wgmma>();
template Routine convolution<SplitFloat, Wgmma>();
template Routine convolution<Tf32, Mma>();
template Routine convolution<double, Mma>();
template Routine convolution<Int8ToInt32, Mma, int8_t>();

}  // namespace test::networks
