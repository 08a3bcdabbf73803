// Gemm with batches, packed operands, planes and epilogues, and Convolution.

#include "network_binding.hpp"
#include "networks.hpp"

namespace test {
namespace {

using namespace networks;
using clgemm::bfloat16;
using clgemm::half;
using clgemm::SplitFloat;
using clgemm::Tf32;
using std::int8_t;
using std::uint8_t;

template <class Precision, class Params>
constexpr int views_for() {
  constexpr int all = batches | planes | packed;
  constexpr bool is_int8 = std::is_same_v<Precision, Int8ToInt32>;
  if (std::is_same_v<Precision, float>) return all;
  if (std::is_same_v<Params, Streamed<Wgmma>> || std::is_same_v<Params, Streamed<Mma>>)
    return batches | planes;
  if (std::is_base_of_v<Wgmma, Params>) {
    if (std::is_same_v<Precision, HalfToFloat>) return planes;
    if (is_int8) return packed;
    return std::is_same_v<Precision, half> ? batches : all;
  }
  if (std::is_same_v<Params, GemmMinimal>) return is_int8 ? batches | planes : batches;
  if (std::is_same_v<Precision, half> && std::is_same_v<Params, Auto>) return all;
  return batches | packed;
}

template <class T, int Taken, class Gemm, class Use>
void with_input(const Gemm& gemm, const Call& call, char letter, const Use& use) {
  const Operand& x = call[letter];
  if constexpr ((Taken & packed) != 0) {
    if (const auto& layout = x.packed_layout) {
      return use(letter == 'A' ? clgemm::packed_a<T>(x.buffer, x.rows, x.cols, *layout)
                               : clgemm::packed_b<T>(x.buffer, x.rows, x.cols, *layout));
    }
    if (x.prepacked) {
      return use(letter == 'A' ? gemm.pack_a(matrix_of<T>(x), call.after)
                               : gemm.pack_b(matrix_of<T>(x), call.after));
    }
  }
  with_view<T, Taken>(x, [&](const auto& view, auto) { use(view); });
}

/// Calls the routine, or with `bytes` only asks for its scratch. Complex types take no epilogue.
template <class Precision, class Params, class Output, int Taken, class... Epilogue>
cl::Event multiply(const Call& call, std::size_t* bytes, const Epilogue&... epilogue) {
  using In = InputOf<Precision>;
  const auto gemm = object_for<clgemm::Gemm<Precision, Params>>(call);
  const auto alpha = arg::Alphas<Precision>::from(call);
  const auto beta = arg::Betas<Precision>::from(call);
  cl::Event done;
  const auto use = [&](const auto& a, const auto& b, const auto& c) {
    if (bytes != nullptr) *bytes = gemm.scratch_bytes(a, b, c, epilogue...);
    if (bytes == nullptr) done = gemm(alpha, a, b, beta, c, epilogue..., call.after);
  };
  with_view<Output, Taken & ~packed>(call.c, [&](const auto& c, auto is_batch) {
    constexpr int inputs = decltype(is_batch)::value ? Taken : Taken & ~batches;
    with_type<In>(call.a, [&](auto type_a) {
      with_input<decltype(type_a), inputs>(gemm, call, 'A', [&](const auto& a) {
        with_type<In>(call.b, [&](auto type_b) {
          with_input<decltype(type_b), inputs & ~planes>(gemm, call, 'B',
                                                         [&](const auto& b) { use(a, b, c); });
        });
      });
    });
  });
  return done;
}

template <class Precision, class Params, class Output>
cl::Event call_gemm(const Call& call, std::size_t* bytes) {
  constexpr int views =
      std::is_same_v<Output, OutputOf<Precision>> ? views_for<Precision, Params>() : matrices;
  if constexpr (is_complex<Output>) {
    return multiply<Precision, Params, Output, views>(call, bytes);
  } else {
    return multiply<Precision, Params, Output, views>(call, bytes, epilogue_of<Precision>(call));
  }
}

template <class Precision, class Params, class Output>
cl::Event call_convolution(const Call& call, std::size_t* bytes) {
  const auto convolve = object_for<clgemm::Convolution<Precision, Params>>(call);
  const auto output = images_of<Output>(call.c);
  const clgemm::Sliding& sliding = call.convolution.sliding;
  const auto epilogue = epilogue_of<Precision>(call);
  cl::Event done;
  const auto use = [&](const auto& input, const auto& filters) {
    if (bytes != nullptr) {
      *bytes = convolve.scratch_bytes(input, filters, sliding, output, epilogue);
    } else {
      done = convolve(arg::Alpha<Precision>::from(call), input, filters, sliding,
                      arg::Beta<Precision>::from(call), output, epilogue, call.after);
    }
  };
  with_type<InputOf<Precision>>(call.b, [&](auto input_type) {
    with_type<InputOf<Precision>>(call.a, [&](auto filter_type) {
      const auto input = images_of<decltype(input_type)>(call.b);
      const auto filters = images_of<decltype(filter_type)>(call.a);
      if (call.a.prepacked) return use(input, convolve.pack(filters, sliding, call.after));
      use(input, filters);
    });
  });
  return done;
}

}  // namespace

template <class Precision, class Params, class Output>
Routine extended_gemm() {
  return row_of<Precision, Output, call_gemm<Precision, Params, Output>>("gemm");
}

template <class Precision, class Params, class Output>
Routine convolution() {
  return row_of<Precision, Output, call_convolution<Precision, Params, Output>>("convolution");
}

template Routine extended_gemm<float>();
template Routine extended_gemm<half>();
template Routine extended_gemm<bfloat16>();
template Routine extended_gemm<Int8ToInt32>();
template Routine extended_gemm<Int8ToInt32, Auto, uint8_t>();
template Routine extended_gemm<Int8ToInt32, clgemm::params::GemmMali<Int8ToInt32>>();

template Routine extended_gemm<float, GemmMobile>();
template Routine extended_gemm<half, OddReshaped>();
template Routine extended_gemm<ComplexFloat, OddReshaped>();

template Routine extended_gemm<float, GemmMinimal>();
template Routine extended_gemm<double, GemmMinimal>();
template Routine extended_gemm<ComplexDouble, GemmMinimal>();
template Routine extended_gemm<half, GemmMinimal>();
template Routine extended_gemm<bfloat16, GemmMinimal>();
template Routine extended_gemm<HalfToFloat, GemmMinimal>();
template Routine extended_gemm<BfloatToFloat, GemmMinimal>();
template Routine extended_gemm<Tf32, GemmMinimal>();
template Routine extended_gemm<SplitFloat, GemmMinimal>();
template Routine extended_gemm<Int8ToInt32, GemmMinimal>();
template Routine extended_gemm<Int8ToInt32, GemmMinimal, int8_t>();
template Routine extended_gemm<Int8ToInt32, GemmMinimal, float>();
template Routine extended_gemm<Int8ToInt32, GemmMinimal, half>();
template Routine extended_gemm<Int8ToInt32, GemmMinimal, bfloat16>();

template Routine extended_gemm<float, SlicedDirect>();
template Routine extended_gemm<ComplexFloat, SlicedDirect>();
template Routine extended_gemm<Int8ToInt32, SlicedDirect, int8_t>();

template Routine extended_gemm<half, Wgmma>();
template Routine extended_gemm<bfloat16, Wgmma>();
template Routine extended_gemm<HalfToFloat, Wgmma>();
template Routine extended_gemm<Int8ToInt32, Wgmma>();
template Routine extended_gemm<Int8ToInt32, Wgmma, int8_t>();
template Routine extended_gemm<Tf32, Wgmma>();
template Routine extended_gemm<SplitFloat, Wgmma>();

template Routine extended_gemm<half, Mma>();
template Routine extended_gemm<HalfToFloat, Mma>();
template Routine extended_gemm<Int8ToInt32, Mma>();
template Routine extended_gemm<Int8ToInt32, Mma, int8_t>();
template Routine extended_gemm<Tf32, Mma>();
template Routine extended_gemm<double, Mma>();
template Routine extended_gemm<half, Streamed<Wgmma>>();
template Routine extended_gemm<half, Streamed<Mma>>();

template Routine convolution<float>();
template Routine convolution<double>();
template Routine convolution<bfloat16>();
template Routine convolution<HalfToFloat>();
template Routine convolution<Int8ToInt32, Auto, uint8_t>();
template Routine convolution<Int8ToInt32, Auto, half>();
template Routine convolution<Int8ToInt32, clgemm::params::GemmMali<Int8ToInt32>>();
template Routine convolution<Int8ToInt32, SlicedDirect>();
template Routine convolution<Int8ToInt32, Wgmma>();
template Routine convolution<half>();
template Routine convolution<Int8ToInt32>();
template Routine convolution<float, GemmMobile>();
template Routine convolution<Int8ToInt32, GemmMinimal, int8_t>();
template Routine convolution<float, SlicedDirect>();
template Routine convolution<half, GemmMinimal>();
template Routine convolution<half, Wgmma>();
template Routine convolution<SplitFloat, Wgmma>();
template Routine convolution<half, Streamed<Mma>>();
template Routine convolution<Tf32, Mma>();
template Routine convolution<double, Mma>();
template Routine convolution<Int8ToInt32, Mma, int8_t>();

}  // namespace test
