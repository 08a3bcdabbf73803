// The only file of the command that instantiates the library's routines.

#include <clgemm/clgemm.hpp>

#include "opencl_contender.hpp"
#include "random.hpp"

namespace cli {
namespace {

using clgemm::detail::InputOf;
using clgemm::detail::OutputOf;

template <class T>
clgemm::Matrix<T> dense(const cl::Buffer& buffer, Index rows, Index cols, bool transposed) {
  return transposed ? clgemm::row_major<T>(buffer, rows, cols)
                    : clgemm::col_major<T>(buffer, rows, cols);
}

template <class View>
View oriented(const View& stored, const Problem& problem) {
  return problem.trans_a ? transposed(stored) : stored;
}

template <class T>
auto tight_batch(const clgemm::Matrix<T>& first, Index count) {
  return clgemm::batch(first, count, first.rows() * first.cols());
}

clgemm::Uplo uplo_of(const Problem& problem) {
  return problem.upper ? clgemm::Uplo::upper : clgemm::Uplo::lower;
}

template <class Precision>
class Clgemm : public OpenClContender {
 public:
  using OpenClContender::OpenClContender;

  std::string details() const override { return "params::Auto"; }
  bool offers(const Problem& /*problem*/) const override { return true; }

 private:
  using T = InputOf<Precision>;
  using Out = OutputOf<Precision>;
  using Scalar = clgemm::Scalar<Precision>;

  /// The options have refused the precisions that a routine lacks.
  Call bind(const Problem& p) override {
    constexpr Arithmetic precision = clgemm::detail::arithmetic_of<Precision>;
    if constexpr (precision.products == clgemm::detail::Products::plain) {
      if (p.routine == Routine::gemv)
        return product<clgemm::Gemv>(dense<T>(buffers_[slot_a], p.m, p.n, p.trans_a));
    }
    if constexpr (std::is_same_v<Precision, T>) {
      if (p.facts().family == Family::level1) return bind_level1(p);
      if (p.facts().family == Family::level2) return bind_level2(p);
      if (p.facts().family == Family::matrix_copy) return bind_copy(p);
    }
    if (p.facts().family == Family::sided) return bind_sided(p);
    if (p.facts().family == Family::rank_k) return bind_rank_k(p);
    if constexpr (!is_complex<T>) {
      if (p.routine == Routine::convolution) return bind_convolution(p.convolution);
    }
    return bind_gemm(p);
  }

  Call bind_gemm(const Problem& p) const {
    const clgemm::Gemm<Precision> gemm{queue_};
    const auto a = dense<T>(buffers_[slot_a], p.m, p.k, p.trans_a);
    const auto b = dense<T>(buffers_[slot_b], p.k, p.n, p.trans_b);
    const auto c = dense<Out>(buffers_[slot_c], p.m, p.n, false);
    if constexpr (!is_complex<T>) {
      if (p.routine == Routine::gemm_relu) {
        const auto layer = clgemm::Epilogue<Precision>().bias_by_row(bias(p)).activation(
            clgemm::Activation::relu());
        return as_is(gemm, Scalar(1), a, b, Scalar(0), c, layer);
      }
    }
    if (p.routine == Routine::gemm_packed) {
      return as_is(gemm, Scalar(1), gemm.pack_a(a), b, Scalar(0), c);
    }
    if (!p.is_batch()) return as_is(gemm, Scalar(1), a, b, Scalar(0), c);
    return as_is(gemm, Scalar(1), tight_batch(a, p.batch), tight_batch(b, p.batch), Scalar(0),
                 tight_batch(c, p.batch));
  }

  clgemm::Vector<Out> bias(const Problem& p) const {
    std::vector<Out> elements;
    for (Index row = 0; row < p.m; ++row) elements.push_back(bias_at<Out>(row, p.k));
    const std::size_t bytes = elements.size() * sizeof(Out);
    const cl::Buffer buffer = device_buffer(queue_, bytes);
    write(buffer, elements.data(), bytes);
    return {buffer, p.m};
  }

  Call bind_convolution(const ConvolutionShape& s) const {
    const auto images = [&](auto zero, Slot slot, Index count, Index channels, Index height,
                            Index width) {
      using Element = decltype(zero);
      return s.channels_last
                 ? clgemm::nhwc<Element>(buffers_[slot], count, height, width, channels)
                 : clgemm::nchw<Element>(buffers_[slot], count, channels, height, width);
    };
    return as_is(clgemm::Convolution<Precision>{queue_}, Scalar(1),
                 images(T{}, slot_a, s.count, s.channels, s.height, s.width),
                 images(T{}, slot_b, s.filters, s.channels, s.size, s.size),
                 clgemm::Sliding{s.stride, s.padding}, Scalar(0),
                 images(Out{}, slot_c, s.count, s.filters, s.output_height(), s.output_width()));
  }

  Call bind_sided(const Problem& p) const {
    const auto a = dense<T>(buffers_[slot_a], p.k, p.k, false);
    const auto b = dense<T>(buffers_[slot_b], p.m, p.n, false);
    const auto c = dense<Out>(buffers_[slot_c], p.m, p.n, false);
    const auto on_side = [&](auto routine, const auto& square, const auto& other, auto... rest) {
      return p.on_right ? as_is(routine, Scalar(1), other, square, rest...)
                        : as_is(routine, Scalar(1), square, other, rest...);
    };
    if constexpr (std::is_same_v<T, Out>) {
      const auto triangle = oriented(triangular(a, uplo_of(p)), p);
      if (p.routine == Routine::trmm) return on_side(clgemm::Trmm<Precision>{queue_}, triangle, c);
      if (p.routine == Routine::trsm) return on_side(clgemm::Trsm<Precision>{queue_}, triangle, c);
    }
    if constexpr (is_complex<T>) {
      if (p.routine == Routine::hemm) {
        return on_side(clgemm::Hemm<T>{queue_}, hermitian(a, uplo_of(p)), b, Scalar(0), c);
      }
    }
    return on_side(clgemm::Symm<Precision>{queue_}, symmetric(a, uplo_of(p)), b, Scalar(0), c);
  }

  Call bind_rank_k(const Problem& p) const {
    const auto factor = [&](Slot slot) {
      const auto view = dense<T>(buffers_[slot], p.n, p.k, p.trans_a);
      return p.trans_a && p.facts().form == Form::hermitian ? conjugated(view) : view;
    };
    const auto a = factor(slot_a);
    const auto b = factor(slot_b);
    const auto c = dense<Out>(buffers_[slot_c], p.n, p.n, false);
    const clgemm::Uplo uplo = uplo_of(p);
    if constexpr (is_complex<T>) {
      using Real = clgemm::Real<T>;
      if (p.routine == Routine::herk) {
        return as_is(clgemm::Herk<T>{queue_}, Real(1), a, Real(0), hermitian(c, uplo));
      }
      if (p.routine == Routine::her2k) {
        return as_is(clgemm::Her2k<T>{queue_}, Scalar(1), a, b, Real(0), hermitian(c, uplo));
      }
    }
    if (p.routine == Routine::syrk) {
      return as_is(clgemm::Syrk<Precision>{queue_}, Scalar(1), a, Scalar(0), symmetric(c, uplo));
    }
    if (p.routine == Routine::syr2k) {
      return as_is(clgemm::Syr2k<Precision>{queue_}, Scalar(1), a, b, Scalar(0),
                   symmetric(c, uplo));
    }
    return as_is(clgemm::Gemmt<Precision>{queue_}, Scalar(1), a,
                 dense<T>(buffers_[slot_b], p.k, p.n, p.trans_b), Scalar(0), triangular(c, uplo));
  }

  Call bind_copy(const Problem& p) const {
    const auto a = dense<T>(buffers_[slot_a], p.m, p.n, p.trans_a);
    const auto c = dense<T>(buffers_[slot_c], p.m, p.n, false);
    if (p.routine == Routine::omatcopy) return as_is(clgemm::Omatcopy<T>{queue_}, Scalar(1), a, c);
    const clgemm::Dgmm<T> dgmm{queue_};
    const clgemm::Vector<T> x(buffers_[slot_b], p.on_right ? p.n : p.m);
    return p.on_right ? as_is(dgmm, a, x, c) : as_is(dgmm, x, a, c);
  }

  Call bind_level1(const Problem& p) const {
    const auto& [a, b, c] = buffers_;
    const auto vector = [&](const cl::Buffer& buffer) { return clgemm::Vector<T>(buffer, p.n); };
    const clgemm::Vector<clgemm::Real<T>> real_result(c, 1);
    switch (p.routine) {
      case Routine::copy:
        return as_is(clgemm::Copy<T>{queue_}, vector(a), vector(c));
      case Routine::axpy:
        return with_alpha(clgemm::Axpy<T>{queue_}, vector(a), vector(c));
      case Routine::scal:
        return with_alpha(clgemm::Scal<T>{queue_}, vector(c));
      case Routine::dot:
        using Dot = std::conditional_t<is_complex<T>, clgemm::Dotu<T>, clgemm::Dot<T>>;
        return as_is(Dot{queue_}, vector(a), vector(b), clgemm::Vector<Scalar>(c, 1));
      case Routine::nrm2:
        return as_is(clgemm::Nrm2<T>{queue_}, vector(a), real_result);
      case Routine::asum:
        return as_is(clgemm::Asum<T>{queue_}, vector(a), real_result);
      default:
        return as_is(clgemm::Iamax<T>{queue_}, vector(a), clgemm::Vector<Index>(c, 1));
    }
  }

  Call bind_level2(const Problem& p) const {
    const auto& [a, b, c] = buffers_;
    const StoredMatrix stored = p.matrix();
    const auto square = [&](const cl::Buffer& buffer) { return dense<T>(buffer, p.n, p.n, false); };
    const auto triangle = [&] {
      return oriented(triangular(square(buffers_[slot_a]), uplo_of(p)), p);
    };
    switch (p.routine) {
      case Routine::gbmv:
        return product<clgemm::Gbmv>(oriented(
            clgemm::col_major_band<T>(a, stored.rows, stored.cols, stored.below, stored.above), p));
      case Routine::trmv:
        return as_is(clgemm::Trmv<T>{queue_}, triangle(), clgemm::Vector<T>(c, p.n));
      case Routine::trsv:
        return as_is(clgemm::Trsv<T>{queue_}, triangle(), clgemm::Vector<T>(c, p.n));
      case Routine::ger:
        using Ger = std::conditional_t<is_complex<T>, clgemm::Geru<T>, clgemm::Ger<T>>;
        return with_alpha(Ger{queue_}, clgemm::Vector<T>(a, p.m), clgemm::Vector<T>(b, p.n),
                          dense<T>(c, p.m, p.n, p.trans_a));
      default:
        return bind_mirrored(p, square(p.facts().updates_matrix() ? c : a));
    }
  }

  Call bind_mirrored(const Problem& p, const clgemm::Matrix<T>& square) const {
    const clgemm::Uplo uplo = uplo_of(p);
    const auto packed = clgemm::col_major_packed<T>(buffers_[slot_a], p.n);
    const clgemm::Vector<T> x(buffers_[slot_a], p.n);
    if constexpr (is_complex<T>) {
      if (p.routine == Routine::symv) return product<clgemm::Hemv>(hermitian(square, uplo));
      if (p.routine == Routine::spmv) return product<clgemm::Hpmv>(hermitian(packed, uplo));
      return with_alpha<clgemm::Real<T>>(clgemm::Her<T>{queue_}, x, hermitian(square, uplo));
    } else {
      if (p.routine == Routine::symv) return product<clgemm::Symv>(symmetric(square, uplo));
      if (p.routine == Routine::spmv) return product<clgemm::Spmv>(symmetric(packed, uplo));
      return with_alpha(clgemm::Syr<T>{queue_}, x, symmetric(square, uplo));
    }
  }

  template <template <class, class> class Product, class View>
  Call product(const View& a) const {
    return as_is(Product<Precision, clgemm::params::Auto>{queue_}, Scalar(1), a,
                 clgemm::Vector<T>(buffers_[slot_b], a.cols()), Scalar(0),
                 clgemm::Vector<Out>(buffers_[slot_c], a.rows()));
  }

  template <class Function, class... Arguments>
  static Call as_is(Function function, Arguments... arguments) {
    return [=](AnyScalar /*alpha*/) { function(arguments...); };
  }

  template <class Alpha = Scalar, class Function, class... Arguments>
  static Call with_alpha(Function function, Arguments... arguments) {
    return [=](AnyScalar alpha) { function(narrowed<Alpha>(alpha), arguments...); };
  }
};

}  // namespace

std::unique_ptr<Contender> make_clgemm(const cl::CommandQueue& queue, const Workload& workload) {
  std::unique_ptr<Contender> made;
  visit_precision(workload.precision.name(), [&](auto precision) {
    made = std::make_unique<Clgemm<decltype(precision)>>(queue, workload);
  });
  return made;
}

}  // namespace cli
