// The table of routines. Only this file and factorisations.cpp instantiate the library's.

#include <clgemm/clgemm.hpp>

#include "backend.hpp"
#include "binding.hpp"
#include "checks.hpp"

namespace cli {
namespace {

template <class... Types>
struct Precisions {
  template <class... More>
  constexpr Precisions<Types..., More...> operator+(Precisions<More...> /*more*/) const {
    return {};
  }
};

/// A problem's operands as clgemm's views.
template <class Precision>
struct Views : DeviceOperands {
  using In = clgemm::detail::InputOf<Precision>;
  using Out = clgemm::detail::OutputOf<Precision>;
  using Scalar = clgemm::Scalar<Precision>;

  Scalar alpha = narrowed<Scalar>(any_alpha);
  Scalar beta = 0;
  clgemm::Uplo uplo = p.upper ? clgemm::Uplo::upper : clgemm::Uplo::lower;
  Format a_format = p.weights ? p.weights->format : format_of<In>();

  auto a() const { return dense<In>(slot_a, p.a()); }
  auto b() const { return dense<In>(slot_b, p.b()); }
  auto c() const { return dense<Out>(slot_c, p.c()); }
  clgemm::Vector<In> a_vector() const { return {buffers[slot_a], p.a().rows}; }
  clgemm::Vector<In> b_vector() const { return {buffers[slot_b], p.b().rows}; }
  clgemm::Vector<Out> c_vector() const { return {buffers[slot_c], p.c().rows}; }
  clgemm::Vector<Scalar> number() const { return {buffers[slot_c], 1}; }
  clgemm::Vector<clgemm::Real<Precision>> real_number() const { return {buffers[slot_c], 1}; }
  clgemm::Vector<Index> index() const { return {buffers[slot_c], 1}; }
  auto a_packed() const { return clgemm::col_major_packed<In>(buffers[slot_a], p.n); }

  auto a_triangular() const {
    const Index order = p.a().rows;
    return op(triangular(clgemm::col_major<In>(buffers[slot_a], order, order), uplo));
  }

  auto a_band() const {
    const Layout s = p.a();
    return op(clgemm::col_major_band<In>(buffers[slot_a], s.rows, s.cols, s.below, s.above));
  }

  /// The library's view is row-major, so it is the transpose of a layout's matrix.
  auto a_quantized() const {
    const Layout s = p.a();
    const clgemm::Quant quant = quant_of(a_format);
    return op(transposed(clgemm::quantized(buffers[slot_a], quant, s.cols, s.rows, copy_offset)));
  }

  template <class View>
  auto self_adjoint(const View& stored) const {
    return cli::self_adjoint<In>(stored, uplo);
  }

  template <class View>
  View op(const View& stored) const {
    return p.trans_a ? transposed(stored) : stored;
  }

  template <class T>
  clgemm::Matrix<T> dense(Slot slot, const Layout& s) const {
    const Index offset = slot == slot_a ? copy_offset / Index{sizeof(T)} : 0;
    const auto stored = clgemm::col_major<T>(buffers[slot], s.rows, s.cols, s.rows, offset);
    const auto view = s.transposed ? transposed(stored) : stored;
    return s.conjugated ? conjugated(view) : view;
  }

  /// Calls `bind` with a as the problem has it: blocks, 16-bit weights or plain elements.
  template <class Bind>
  Call with_a(Bind bind) const {
    using clgemm::bfloat16;
    using clgemm::half;
    if constexpr (clgemm::detail::is_one_of<Precision, float, half, bfloat16>) {
      if (a_format.is_quantized()) return bind(a_quantized());
    }
    if constexpr (std::is_same_v<Precision, float>) {
      const auto bind_in = [&](auto zero) { return bind(dense<decltype(zero)>(slot_a, p.a())); };
      if (a_format.is_16_bit()) return visit_among<half, bfloat16>(a_format, bind_in);
    }
    return bind(a());
  }
};

/// Binds the arguments to the first class, or in a complex precision to the second.
template <template <class, class> class IfReal, template <class, class> class IfComplex = IfReal,
          class P, class... Arguments>
Call call(const Views<P>& v, Arguments... arguments) {
  using Auto = clgemm::params::Auto;
  using Function =
      std::conditional_t<is_complex<typename Views<P>::In>, IfComplex<P, Auto>, IfReal<P, Auto>>;
  return bound(Function{v.queue}, arguments...);
}

/// Likewise, with `square` on the problem's side of `other`.
template <template <class, class> class Function, class P, class Square, class Other, class... Rest>
Call call_on_side(const Views<P>& v, Square square, Other other, Rest... rest) {
  return v.p.on_right ? call<Function>(v, v.alpha, other, square, rest...)
                      : call<Function>(v, v.alpha, square, other, rest...);
}

template <class P>
Call call_gemm(const Views<P>& v) {
  if (v.p.weights) {
    // Y = X W^T, as a language model has it, is the transpose of C = A B.
    return v.with_a([&](auto w) {
      return call<clgemm::Gemm>(v, v.alpha, transposed(v.b()), transposed(w), v.beta,
                                transposed(v.c()));
    });
  }
  if (!v.p.is_batch()) return call<clgemm::Gemm>(v, v.alpha, v.a(), v.b(), v.beta, v.c());
  const auto tight = [&](auto x) { return clgemm::batch(x, v.p.batch, x.rows() * x.cols()); };
  return call<clgemm::Gemm>(v, v.alpha, tight(v.a()), tight(v.b()), v.beta, tight(v.c()));
}

template <class P>
Call call_gemv(const Views<P>& v) {
  return v.with_a([&](auto a) {
    return call<clgemm::Gemv>(v, v.alpha, a, v.b_vector(), v.beta, v.c_vector());
  });
}

template <class P>
Call call_gemm_relu(const Views<P>& v) {
  using Out = typename Views<P>::Out;
  std::vector<Out> bias;
  for (Index row = 0; row < v.p.m; ++row) bias.push_back(bias_at<Out>(row, v.p.k));
  const cl::Buffer buffer = device_buffer(v.queue, bias.size() * sizeof(Out));
  write_buffer(v.queue, buffer, bias.data(), bias.size() * sizeof(Out));
  const auto layer = clgemm::Epilogue<P>()
                         .bias_by_row(clgemm::Vector<Out>(buffer, v.p.m))
                         .activation(clgemm::Activation::relu());
  return call<clgemm::Gemm>(v, v.alpha, v.a(), v.b(), v.beta, v.c(), layer);
}

template <class P>
Call call_gemm_packed(const Views<P>& v) {
  const clgemm::Gemm<P> gemm{v.queue};
  return bound(gemm, v.alpha, gemm.pack_a(v.a()), v.b(), v.beta, v.c());
}

template <class T>
clgemm::Images<T> images(const DeviceOperands& v, Slot slot, Index count, Index channels,
                         Index height, Index width) {
  return v.p.convolution.channels_last
             ? clgemm::nhwc<T>(v.buffers[slot], count, height, width, channels)
             : clgemm::nchw<T>(v.buffers[slot], count, channels, height, width);
}

clgemm::Sliding sliding_of(const ConvolutionShape& s) {
  return {s.stride, s.padding, 1, false, s.groups, s.extra_padding};
}

template <class P>
Call call_convolution(const Views<P>& v) {
  using In = typename Views<P>::In;
  using Out = typename Views<P>::Out;
  const ConvolutionShape& s = v.p.convolution;
  const clgemm::Convolution<P> convolution{v.queue};
  clgemm::Epilogue<P> epilogue;
  if constexpr (std::is_integral_v<In>) epilogue = epilogue.zero_point_by_col(s.zero_point);
  const auto with = [&](const auto& filters) {
    return bound(
        convolution, v.alpha, images<In>(v, slot_a, s.count, s.channels, s.height, s.width),
        filters, sliding_of(s), v.beta,
        images<Out>(v, slot_c, s.count, s.filters, s.output_height(), s.output_width()), epilogue);
  };
  const auto filters = images<In>(v, slot_b, s.filters, s.filter_channels(), s.size, s.size);
  return v.p.is("convolution-packed") ? with(convolution.pack(filters, sliding_of(s)))
                                      : with(filters);
}

Call call_im2col(const Views<float>& v) {
  const ConvolutionShape& s = v.p.convolution;
  return call<clgemm::Im2col>(v, images<float>(v, slot_a, s.count, s.channels, s.height, s.width),
                              s.size, sliding_of(s), v.c());
}

Call call_col2im(const Views<float>& v) {
  const ConvolutionShape& s = v.p.convolution;
  return call<clgemm::Col2im>(v, v.a(), s.size, sliding_of(s), v.beta,
                              images<float>(v, slot_c, s.count, s.channels, s.height, s.width));
}

Call call_gemv_batch(const Views<float>& v) {
  const Problem& p = v.p;
  return call<clgemm::Gemv>(v, v.alpha, clgemm::batch(v.a(), p.batch, p.m * p.k),
                            clgemm::batch(v.b_vector(), p.batch, p.k), v.beta,
                            clgemm::batch(v.c_vector(), p.batch, p.m));
}

Call call_axpy_batch(const Views<float>& v) {
  const Index size = v.p.n / axpy_batch_count;
  const auto entries = [&](Slot slot) {
    return clgemm::batch(clgemm::Vector<float>(v.buffers[slot], size), axpy_batch_count, size);
  };
  return call<clgemm::Axpy>(v, v.alpha, entries(slot_a), entries(slot_c));
}

Call call_dequantize(const Views<float>& v) {
  return call<clgemm::Omatcopy>(v, v.alpha, v.a_quantized(), v.c());
}

template <class P, class Bind>
Routine::Variant variant(Bind bind) {
  return {arithmetic_of<P>, [bind](const DeviceOperands& operands) {
            const Views<P> views{operands};
            return bind(views);
          }};
}

/// `bind` takes the `Views` of each of the precisions.
template <class... P, class Bind>
std::vector<Routine::Variant> in(Precisions<P...> /*precisions*/, Bind bind) {
  return {variant<P>(bind)...};
}

double volume(Index m, Index n, Index k) {
  return static_cast<double>(m * n) * static_cast<double>(k);
}

std::vector<Routine> table() {
  using namespace clgemm;  // for the routines' classes
  using S = cli::Structure;

  const Precisions<float, double, half, bfloat16> real;
  const Precisions<std::complex<float>, std::complex<double>> complex;
  const Precisions<Mixed<half, float>, Mixed<bfloat16, float>, Mixed<int8_t, int32_t>> mixed;
  const Precisions<Tf32, SplitFloat> math_modes;
  const auto plain = real + complex;
  const auto all = plain + mixed + math_modes;

  const Operand::Size m = [](const Problem& p) { return p.m; };
  const Operand::Size n = [](const Problem& p) { return p.n; };
  const Operand::Size k = [](const Problem& p) { return p.k; };
  const Operand::Size inputs = [](const Problem& p) { return p.convolution.input_elements(); };
  const Operand::Size filters = [](const Problem& p) { return p.convolution.filters; };
  const auto trans_a = &Shape::trans_a;
  const Operand none;
  const Operand m_vector = {S::vector, m};
  const Operand n_vector = {S::vector, n};
  const Operand mn = {S::general, m, n};
  const Operand op_mn = {S::general, m, n, trans_a};
  const Operand op_mk = {S::general, m, k, trans_a};
  const Operand op_kn = {S::general, k, n, &Shape::trans_b};

  const auto whole = [](const Problem& p) { return 2 * volume(p.m, p.n, p.k); };
  const auto one_half = [](const Problem& p) { return volume(p.m, p.n, p.k); };
  const auto triangle = [](const Problem& p) { return volume(p.n, p.n + 1, p.k); };
  const auto two_triangles = [](const Problem& p) { return 2 * volume(p.n, p.n + 1, p.k); };
  const auto in_bytes = nullptr;
  const auto convolutions =
      in(real + mixed + math_modes, [](auto& v) { return call_convolution(v); });

  // The formatter would give each cell a line.
  // clang-format off
  return {
      {{"gemm"}, Sizes::batch_of_mnk, op_mk, op_kn, mn, Output::written, whole, check::product,
       in(all, [](auto& v) { return call_gemm(v); })},
      {{"symm"}, Sizes::mn_and_side, {S::symmetric, k, k}, mn, mn, Output::written, whole,
       check::product, in(all, [](auto& v) {
         return call_on_side<Symm>(v, symmetric(v.a(), v.uplo), v.b(), v.beta, v.c());
       })},
      {{"hemm"}, Sizes::mn_and_side, {S::hermitian, k, k}, mn, mn, Output::written, whole,
       check::product, in(complex, [](auto& v) {
         return call_on_side<Hemm>(v, hermitian(v.a(), v.uplo), v.b(), v.beta, v.c());
       })},
      {{"trmm"}, Sizes::mn_and_side, {S::triangular, k, k, trans_a}, none, mn, Output::multiplied,
       one_half, check::trmm, in(plain + math_modes, [](auto& v) {
         return call_on_side<Trmm>(v, v.a_triangular(), v.c());
       })},
      {{"trsm"}, Sizes::mn_and_side, {S::triangular, k, k, trans_a}, none, mn, Output::solved,
       one_half, check::trsm, in(plain + math_modes, [](auto& v) {
         return call_on_side<Trsm>(v, v.a_triangular(), v.c());
       })},
      {{"gemmt"}, Sizes::nk, op_mk, op_kn, {S::triangular, n, n}, Output::written, triangle,
       check::gemmt, in(all, [](auto& v) {
         return call<Gemmt>(v, v.alpha, v.a(), v.b(), v.beta, triangular(v.c(), v.uplo));
       })},
      {{"syrk"}, Sizes::nk, op_mk, none, {S::symmetric, n, n}, Output::written, triangle,
       check::rank_k, in(all, [](auto& v) {
         return call<Syrk>(v, v.alpha, v.a(), v.beta, symmetric(v.c(), v.uplo));
       })},
      {{"herk"}, Sizes::nk, op_mk, none, {S::hermitian, n, n}, Output::written, triangle,
       check::rank_k, in(complex, [](auto& v) {
         return call<Herk>(v, v.alpha.real(), v.a(), v.beta.real(), hermitian(v.c(), v.uplo));
       })},
      {{"syr2k"}, Sizes::nk, op_mk, op_mk, {S::symmetric, n, n}, Output::written, two_triangles,
       check::rank_2k, in(all, [](auto& v) {
         return call<Syr2k>(v, v.alpha, v.a(), v.b(), v.beta, symmetric(v.c(), v.uplo));
       })},
      {{"her2k"}, Sizes::nk, op_mk, op_mk, {S::hermitian, n, n}, Output::written, two_triangles,
       check::rank_2k, in(complex, [](auto& v) {
         return call<Her2k>(v, v.alpha, v.a(), v.b(), v.beta.real(), hermitian(v.c(), v.uplo));
       })},

      {{"gemm-relu", "gemm-relu", nullptr}, Sizes::mnk, op_mk, op_kn, mn, Output::written, whole,
       check::gemm_relu, in(real + mixed + math_modes, [](auto& v) { return call_gemm_relu(v); })},
      {{"gemm-packed", "gemm-packed", "gemm"}, Sizes::mnk, op_mk, op_kn, mn, Output::written, whole,
       check::product, in(all, [](auto& v) { return call_gemm_packed(v); })},
      {{"convolution", "convolution", nullptr}, Sizes::images, {S::vector, inputs},
       {S::general, k, filters}, mn, Output::written, whole, check::convolution, convolutions},
      {{"convolution-packed", "convolution-packed", nullptr}, Sizes::images, {S::vector, inputs},
       {S::general, k, filters}, mn, Output::written, whole, check::convolution, convolutions},
      {{"depthwise", "depthwise", nullptr}, Sizes::images, {S::vector, inputs},
       {S::general, k, filters}, mn, Output::written, in_bytes, check::convolution, convolutions},

      {{"omatcopy"}, Sizes::mn, op_mn, none, mn, Output::written, in_bytes, check::omatcopy,
       in(plain, [](auto& v) { return call<Omatcopy>(v, v.alpha, v.a(), v.c()); })},
      {{"dgmm"}, Sizes::mn_and_side, mn, {S::vector, k}, mn, Output::written, in_bytes, check::dgmm,
       in(plain, [](auto& v) {
         return v.p.on_right ? call<Dgmm>(v, v.a(), v.b_vector(), v.c())
                             : call<Dgmm>(v, v.b_vector(), v.a(), v.c());
       })},

      {{"gemv"}, Sizes::mn, op_mn, n_vector, m_vector, Output::written, in_bytes, check::matvec,
       in(plain + mixed, [](auto& v) { return call_gemv(v); })},
      {{"gbmv"}, Sizes::mn, {S::band, m, n, trans_a}, n_vector, m_vector, Output::written, in_bytes,
       check::matvec, in(plain, [](auto& v) {
         return call<Gbmv>(v, v.alpha, v.a_band(), v.b_vector(), v.beta, v.c_vector());
       })},
      {{"symv", "hemv"}, Sizes::mn, {S::hermitian, n, n}, n_vector, n_vector, Output::written,
       in_bytes, check::matvec, in(plain, [](auto& v) {
         const auto a = v.self_adjoint(v.a());
         return call<Symv, Hemv>(v, v.alpha, a, v.b_vector(), v.beta, v.c_vector());
       })},
      {{"spmv", "hpmv"}, Sizes::mn, {S::packed, n, n}, n_vector, n_vector, Output::written,
       in_bytes, check::matvec, in(plain, [](auto& v) {
         const auto a = v.self_adjoint(v.a_packed());
         return call<Spmv, Hpmv>(v, v.alpha, a, v.b_vector(), v.beta, v.c_vector());
       })},
      {{"trmv"}, Sizes::mn, {S::triangular, n, n, trans_a}, none, n_vector, Output::multiplied,
       in_bytes, check::trmv,
       in(plain, [](auto& v) { return call<Trmv>(v, v.a_triangular(), v.c_vector()); })},
      {{"trsv"}, Sizes::mn, {S::triangular, n, n, trans_a}, none, n_vector, Output::solved,
       in_bytes, check::trsv,
       in(plain, [](auto& v) { return call<Trsv>(v, v.a_triangular(), v.c_vector()); })},
      {{"ger", "geru"}, Sizes::mn, m_vector, n_vector, op_mn, Output::added_to, in_bytes,
       check::ger, in(plain, [](auto& v) {
         return call<Ger, Geru>(v, v.alpha, v.a_vector(), v.b_vector(), v.c());
       })},
      {{"syr", "her"}, Sizes::mn, n_vector, none, {S::hermitian, n, n}, Output::added_to, in_bytes,
       check::syr, in(plain, [](auto& v) {
         return call<Syr, Her>(v, std::real(v.alpha), v.a_vector(), v.self_adjoint(v.c()));
       })},

      {{"copy"}, Sizes::n, n_vector, none, n_vector, Output::written, in_bytes, check::copy,
       in(plain, [](auto& v) { return call<Copy>(v, v.a_vector(), v.c_vector()); })},
      {{"axpy"}, Sizes::n, n_vector, none, n_vector, Output::added_to, in_bytes, check::axpy,
       in(plain, [](auto& v) { return call<Axpy>(v, v.alpha, v.a_vector(), v.c_vector()); })},
      {{"scal"}, Sizes::n, none, none, n_vector, Output::scaled, in_bytes, check::scal,
       in(plain, [](auto& v) { return call<Scal>(v, v.alpha, v.c_vector()); })},
      {{"dot", "dotu"}, Sizes::n, n_vector, n_vector, none, Output::number, in_bytes, check::dot,
       in(plain, [](auto& v) {
         return call<Dot, Dotu>(v, v.a_vector(), v.b_vector(), v.number());
       })},
      {{"nrm2"}, Sizes::n, n_vector, none, none, Output::real_number, in_bytes, check::nrm2,
       in(plain, [](auto& v) { return call<Nrm2>(v, v.a_vector(), v.real_number()); })},
      {{"asum"}, Sizes::n, n_vector, none, none, Output::real_number, in_bytes, check::asum,
       in(plain, [](auto& v) { return call<Asum>(v, v.a_vector(), v.real_number()); })},
      {{"iamax"}, Sizes::n, n_vector, none, none, Output::index, in_bytes, check::iamax,
       in(plain, [](auto& v) { return call<Iamax>(v, v.a_vector(), v.index()); })},
  };
  // clang-format on
}

std::vector<Routine> untimed_table() {
  const Precisions<float> single;
  const Routine& gemm = routine_named("gemm");
  const Routine& axpy = routine_named("axpy");
  const Routine& omatcopy = routine_named("omatcopy");
  const Operand inputs = routine_named("convolution").a;
  const Operand patches = {Structure::general, [](const Problem& p) { return p.k; },
                           [](const Problem& p) { return p.convolution.output_pixels(); }};
  // clang-format off
  return {
      {{"im2col"}, Sizes::images, inputs, {}, patches, Output::written, nullptr, check::im2col,
       in(single, call_im2col)},
      {{"col2im"}, Sizes::images, patches, {}, inputs, Output::written, nullptr, check::col2im,
       in(single, call_col2im)},
      // Its n must be 1.
      {{"gemv-batch"}, Sizes::batch_of_mnk, gemm.a, gemm.b, gemm.c, Output::written, nullptr,
       check::product, in(single, call_gemv_batch)},
      {{"axpy-batch"}, Sizes::n, axpy.a, {}, axpy.c, Output::added_to, nullptr, check::axpy,
       in(single, call_axpy_batch)},
      {{"omatcopy-quantized"}, Sizes::mn, omatcopy.a, {}, omatcopy.c, Output::written, nullptr,
       check::omatcopy, in(single, call_dequantize)},
  };
  // clang-format on
}

class Clgemm : public OpenClBackend {
 public:
  using OpenClBackend::OpenClBackend;

  std::string details() const override { return "params::Auto"; }
  bool offers(const Problem& /*problem*/) const override { return true; }

 private:
  /// The command line has refused the precisions that a routine lacks.
  Call bind(const Problem& problem, AnyScalar alpha, Index copy_offset) override {
    return problem.routine->variant(workload_.precision.name())
        ->bind({problem, queue_, buffers_, alpha, copy_offset});
  }
};

}  // namespace

const std::vector<Routine>& routines() {
  static const std::vector<Routine> all = [] {
    std::vector<Routine> rows = table();
    for (const Routine& row : factorisations()) rows.push_back(row);
    return rows;
  }();
  return all;
}

const std::vector<Routine>& untimed_routines() {
  static const std::vector<Routine> all = untimed_table();
  return all;
}

std::unique_ptr<Backend> make_clgemm(const cl::CommandQueue& queue, const Workload& workload) {
  return std::make_unique<Clgemm>(queue, workload);
}

}  // namespace cli
