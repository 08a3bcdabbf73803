#include "smaller_calls.hpp"

#include <clgemm/lapack.hpp>

namespace up_to {
namespace {

/// Any device runs it, and its program depends on the alignment.
struct OneItem : params::GemmDirect {
  constexpr OneItem() {
    tile_m = tile_n = tile_k = unroll_k = 4;
    group_m = group_n = 1;
  }
};

template <class T, class Params>
void multiply(Caller& x, const Gemm<T, Params>& gemm, const char* layouts) {
  const Index m = x.up_to(2100);
  const Index n = x.up_to(1100);
  const Index k = x.up_to(5000);
  x(gemm, x.alpha(), x.matrix<T>(m, k, layouts[0]), x.matrix<T>(k, n, layouts[1]), x.alpha(),
    x.matrix<T>(m, n, layouts[2]));
}

template <class T>
void multiply_weights(Caller& x, const Gemm<T>& gemm, Quant format) {
  const Index tokens = x.up_to(600);
  const Index outputs = x.up_to(5000);
  const Index k = x.up_to(5000 / block_size(format)) * block_size(format);
  x(gemm, x.alpha(), x.matrix<T>(tokens, k, 'T'), transposed(x.weights(format, outputs, k)),
    x.alpha(), x.matrix<T>(tokens, outputs, 'T'));
}

void multiply_experts(Caller& x, bool is_ragged) {
  const Index m = x.up_to(400);
  const Index n = x.up_to(300);
  const Index k = x.up_to(300);
  const Index count = x.up_to(64);
  const Vector<std::int32_t> numbers(Caller::buffer(), count);
  const auto a = x.matrix(m, k, 'T');
  const auto c = x.matrix(m, n, 'T');
  if (is_ragged) {
    x(the<Gemm>(), 1, clgemm::ragged(a, numbers), x.many(x.matrix(k, n), count), 0,
      clgemm::ragged(c, numbers));
  } else {
    x(the<Gemm>(), 1, a, indexed(x.many(x.matrix(k, n), 8), numbers), 0, x.many(c, count));
  }
}

/// In groups, a filter often has one channel.
void convolve(Caller& x, bool channels_last, Index groups = 1) {
  const Index count = x.up_to(8);
  const Index channels = x.up_to(groups > 1 ? 2 : 256);
  const Index filters = groups * x.up_to(128 / groups);
  const HeightWidth filter = 1 + 2 * x.up_to(2);
  const HeightWidth size{1 + x.up_to(55), 1 + x.up_to(55)};
  Sliding sliding{1, filter.height / 2};
  sliding.groups = groups;
  x(the<Convolution>(), 1.F, x.images(channels_last, count, groups * channels, size),
    x.images(channels_last, filters, channels, filter), sliding, 0.F,
    x.images(channels_last, count, filters, sliding.output_size(size, filter)));
}

template <class T>
void triangular_level3(Caller& x, bool solves) {
  const Index m = x.up_to(1100);
  const Index n = x.up_to(600);
  const auto a = triangular(x.matrix<T>(m, m), Uplo::lower);
  if (solves) return x(the<Trsm, T>(), x.alpha(), a, x.matrix<T>(m, n));
  x(the<Trmm, T>(), x.alpha(), x.matrix<T>(n, m), a);
}

void multiply_vector(Caller& x, char layout) {
  const Index m = x.up_to(10000);
  const Index n = x.up_to(5000);
  x(the<Gemv>(), x.alpha(), x.matrix(m, n, layout), x.vector(n), x.alpha(), x.vector(m));
}

Vector<std::int32_t> integers(Caller& x, Index size) { return x.vector<std::int32_t>(size); }

void multiply_by_q(Caller& x, bool forms) {
  const Index m = x.up_to(1100);
  const Index n = x.up_to(300);
  const Index other = x.up_to(300);
  const auto q = reflectors(x.matrix(m, n), x.vector(std::min(m, n)));
  if (forms) return x(the<Orgqr>(), q, x.matrix(m, std::min(m, other)));
  x(the<Ormqr>(), x.matrix(other, m), adjoint(q));
}

}  // namespace

const Calls& products() {
  static const Calls calls = {
      {"gemm NN", [](Caller& x) { multiply(x, the<Gemm>(), "NNN"); }},
      {"gemm of rows", [](Caller& x) { multiply(x, the<Gemm>(), "TNT"); }},
      {"gemm in half", [](Caller& x) { multiply(x, the<Gemm, half>(), "NTN"); }},
      {"gemm without scratch",
       [](Caller& x) { multiply(x, the<Gemm>().without_scratch(), "TTN"); }},
      {"gemm with a struct", [](Caller& x) { multiply(x, the<Gemm, float, OneItem>(), "NNN"); }},
      {"gemm batch",
       [](Caller& x) {
         const Index m = x.up_to(300);
         const Index n = x.up_to(64);
         const Index k = x.up_to(300);
         const Index count = x.up_to(100);
         x(the<Gemm>(), 1, x.many(x.matrix(m, k, 'T'), count), x.many(x.matrix(k, n), count), 0,
           x.many(x.matrix(m, n), count));
       }},
      {"gemm packed, with an epilogue",
       [](Caller& x) {
         const Index m = x.up_to(2048);
         const Index n = x.up_to(1024);
         const Index k = x.up_to(4096);
         const auto b = packed_b<float>(Caller::buffer(), k, n, PackedLayout{24});
         x(the<Gemm>(), 1, x.matrix(m, k, 'T'), b, 0, x.matrix(m, n, 'T'),
           Epilogue<float>().bias_by_col(x.matrix(n, 1).col(0)).expression("value * 2"));
       }},
      {"gemm in q4_k", [](Caller& x) { multiply_weights(x, the<Gemm>(), Quant::q4_k); }},
      {"gemm in q8_0 and half",
       [](Caller& x) { multiply_weights(x, the<Gemm, half>(), Quant::q8_0); }},
      {"gemm in mxfp4 without scratch",
       [](Caller& x) { multiply_weights(x, the<Gemm>().without_scratch(), Quant::mxfp4); }},
      {"gemm with narrow weights and a moving mask",
       [](Caller& x) {
         const Index m = x.up_to(600);
         const Index n = x.up_to(2100);
         const Index k = x.up_to(2100);
         x(the<Gemm>(), 1, x.matrix(m, k, 'T'), x.matrix<bfloat16>(k, n), 0, x.matrix(m, n, 'T'),
           Epilogue<float>().expression("col > row + arg0 ? 0 : value", n - m));
       }},
      {"gemm repeated",
       [](Caller& x) {
         const Index m = x.up_to(300);
         const Index n = x.up_to(300);
         const Index count = x.up_to(8);
         const Index repeats = 1 + x.up_to(3);
         x(the<Gemm>(), 1, x.many(x.matrix(m, 64, 'T'), count * repeats),
           repeated(x.many(x.matrix(64, n), count), repeats), 0,
           x.many(x.matrix(m, n, 'T'), count * repeats));
       }},
      {"gemm indexed", [](Caller& x) { multiply_experts(x, false); }},
      {"gemm ragged", [](Caller& x) { multiply_experts(x, true); }},
      {"symm",
       [](Caller& x) {
         const Index m = x.up_to(1100);
         const Index n = x.up_to(600);
         x(the<Symm>(), x.alpha(), symmetric(x.matrix(m, m), Uplo::upper), x.matrix(m, n), 0,
           x.matrix(m, n));
       }},
      {"syrk",
       [](Caller& x) {
         const Index n = x.up_to(1100);
         x(the<Syrk>(), 1, x.matrix(n, x.up_to(5000)), 0, symmetric(x.matrix(n, n), Uplo::lower));
       }},
      {"syr2k in half",
       [](Caller& x) {
         const Index n = x.up_to(600);
         const Index k = x.up_to(600);
         x(the<Syr2k, half>(), x.alpha(), x.matrix<half>(n, k), x.matrix<half>(n, k, 'T'), 0,
           symmetric(x.matrix<half>(n, n), Uplo::lower));
       }},
      {"trmm", [](Caller& x) { triangular_level3<float>(x, false); }},
      {"trsm", [](Caller& x) { triangular_level3<float>(x, true); }},
      {"trsm batch",
       [](Caller& x) {
         const Index m = x.up_to(100);
         const Index n = x.up_to(100);
         const Index count = x.up_to(100);
         x(the<Trsm>(), x.alpha(), x.many(triangular(x.matrix(m, m), Uplo::upper), count),
           x.many(x.matrix(m, n), count));
       }},
      {"trsm in half", [](Caller& x) { triangular_level3<half>(x, true); }},
      {"convolution nchw", [](Caller& x) { convolve(x, false); }},
      {"convolution nhwc", [](Caller& x) { convolve(x, true); }},
      {"convolution nchw in groups", [](Caller& x) { convolve(x, false, 32); }},
      {"convolution nhwc in groups", [](Caller& x) { convolve(x, true, 32); }}};
  return calls;
}

const Calls& factorisations() {
  static const Calls calls = {
      {"potrf",
       [](Caller& x) {
         const Index n = x.up_to(600);
         x(the<Potrf>(), symmetric(x.matrix(n, n), Uplo::upper), integers(x, 1));
       }},
      {"potrf batch",
       [](Caller& x) {
         const Index n = x.up_to(100);
         const Index count = x.up_to(100);
         x(the<Potrf>(), x.many(symmetric(x.matrix(n, n), Uplo::lower), count), integers(x, count));
       }},
      {"potrs",
       [](Caller& x) {
         const Index n = x.up_to(600);
         const Index k = x.up_to(100);
         x(the<Potrs>(), symmetric(x.matrix(n, n), Uplo::lower), x.matrix(n, k));
       }},
      {"getrf",
       [](Caller& x) {
         const Index m = x.up_to(5000);
         const Index n = x.up_to(300);
         x(the<Getrf>(), x.matrix(m, n, 'T'), integers(x, std::min(m, n)), integers(x, 1));
       }},
      {"getrf batch",
       [](Caller& x) {
         const Index n = x.up_to(100);
         const Index count = x.up_to(100);
         x(the<Getrf>(), x.many(x.matrix(n, n), count), x.many(integers(x, n), count),
           integers(x, count));
       }},
      {"getrs",
       [](Caller& x) {
         const Index n = x.up_to(600);
         const Index k = x.up_to(100);
         x(the<Getrs>(), x.matrix(k, n), x.matrix(n, n), integers(x, n));
       }},
      {"laswp batch",
       [](Caller& x) {
         const Index m = x.up_to(100);
         const Index n = x.up_to(100);
         const Index count = x.up_to(100);
         x(the<Laswp>(), integers(x, m), x.many(x.matrix(m, n), count));
       }},
      {"geqrf",
       [](Caller& x) {
         const Index m = x.up_to(5000);
         const Index n = x.up_to(300);
         x(the<Geqrf>(), x.matrix(m, n), x.vector(std::min(m, n)));
       }},
      {"ormqr", [](Caller& x) { multiply_by_q(x, false); }},
      {"orgqr", [](Caller& x) { multiply_by_q(x, true); }},
      {"gels", [](Caller& x) {
         const Index m = x.up_to(600);
         const Index n = x.up_to(300);
         const Index k = x.up_to(40);
         x(the<Gels>(), x.matrix(m, n), x.matrix(std::max(m, n), k), integers(x, 1));
       }}};
  return calls;
}

const Calls& others() {
  static const Calls calls = {
      {"axpy",
       [](Caller& x) {
         const Index n = x.up_to(1 << 25);
         x(the<Axpy>(), x.is_largest ? 0 : 1, x.vector(n), x.vector(n));
       }},
      {"axpy batch",
       [](Caller& x) {
         const Index n = x.up_to(5000);
         const Index count = x.up_to(300);
         x(the<Axpy>(), 1, x.many(x.vector(n), count), x.many(x.vector(n), count));
       }},
      {"axpby with a scalar on the device",
       [](Caller& x) {
         const Index n = x.up_to(1 << 25);
         x(the<Axpby>(), x.alpha(), x.vector(n), 1 / on_device(x.vector(1)), x.vector(n));
       }},
      {"dot batch",
       [](Caller& x) {
         const Index n = x.up_to(100000);
         const Index count = x.up_to(300);
         x(the<Dot>(), x.many(x.vector(n), count), x.vector(n), x.vector(count));
       }},
      {"nrm2", [](Caller& x) { x(the<Nrm2>(), x.vector(x.up_to(1 << 25)), x.vector(1)); }},
      {"gemv N", [](Caller& x) { multiply_vector(x, 'N'); }},
      {"gemv T", [](Caller& x) { multiply_vector(x, 'T'); }},
      {"gemv batch",
       [](Caller& x) {
         const Index m = x.up_to(400);
         const Index n = x.up_to(400);
         const Index count = x.up_to(300);
         x(the<Gemv>(), 1, x.many(x.matrix(m, n), count), x.many(x.vector(n), count), 0,
           x.many(x.vector(m), count));
       }},
      {"gemv in q5_0, with an epilogue",
       [](Caller& x) {
         const Index m = x.up_to(10000);
         const Index n = 32 * x.up_to(150);
         x(the<Gemv>(), x.alpha(), x.weights(Quant::q5_0, m, n), x.vector(n), x.alpha(),
           x.vector(m), Epilogue<float>().bias_by_row(x.matrix(m, 1).col(0)));
       }},
      {"gbmv",
       [](Caller& x) {
         const Index m = x.up_to(5000);
         const Index n = x.up_to(5000);
         const Index below = x.up_to(300);
         const auto a = col_major_band<float>(Caller::buffer(), m, n, below, x.up_to(20));
         x(the<Gbmv>(), 1, a, x.vector(n), 0, x.vector(m));
       }},
      {"symv",
       [](Caller& x) {
         const Index n = x.up_to(5000);
         x(the<Symv>(), 1, symmetric(x.matrix(n, n), Uplo::lower), x.vector(n), 0, x.vector(n));
       }},
      {"tpmv",
       [](Caller& x) {
         const Index n = x.up_to(5000);
         const auto a = col_major_packed<float>(Caller::buffer(), n, x.gap());
         x(the<Tpmv>(), triangular(a, Uplo::upper), x.vector(n));
       }},
      {"trsv",
       [](Caller& x) {
         const Index n = x.up_to(3000);
         x(the<Trsv>(), triangular(x.matrix(n, n, 'T'), Uplo::lower), x.vector(n));
       }},
      {"ger",
       [](Caller& x) {
         const Index m = x.up_to(5000);
         const Index n = x.up_to(5000);
         x(the<Ger>(), 1, x.vector(m), x.vector(n), x.matrix(m, n));
       }},
      {"omatcopy",
       [](Caller& x) {
         const Index m = x.up_to(5000);
         const Index n = x.up_to(5000);
         x(the<Omatcopy>(), 1, x.matrix(m, n, 'T'), x.matrix(m, n));
       }},
      {"omatcopy from q6_k",
       [](Caller& x) {
         const Index m = x.up_to(5000);
         const Index n = 256 * x.up_to(20);
         x(the<Omatcopy>(), 1, x.weights(Quant::q6_k, m, n), x.matrix(m, n, 'T'));
       }},
      {"im2col", [](Caller& x) {
         const Index count = x.up_to(8);
         const Index channels = x.up_to(64);
         const Index size = 1 + x.up_to(55);
         x(the<Im2col>(), x.images(false, count, channels, size), HeightWidth(3), Sliding{1, 1},
           x.matrix(channels * 9, count * size * size));
       }}};
  return calls;
}

}  // namespace up_to
