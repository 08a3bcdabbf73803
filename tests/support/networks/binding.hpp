#pragma once

// Turns a `Call` into the typed arguments of the public interface.

#include <stdexcept>

#include "routines.hpp"

namespace test::networks {

using clgemm::detail::InputOf;
using clgemm::detail::OutputOf;

template <class T>
clgemm::Matrix<T> matrix_of(const View& x) {
  const auto plain = x.kept.row_major
                         ? clgemm::row_major<T>(x.buffer, x.rows, x.cols, x.ld, x.offset)
                         : clgemm::col_major<T>(x.buffer, x.rows, x.cols, x.ld, x.offset);
  return x.kept.conjugated ? conjugated(plain) : plain;
}

template <class T>
clgemm::Vector<T> vector_of(const View& x) {
  return {x.buffer, x.rows, x.ld, x.offset};
}

template <class T>
clgemm::Images<T> images_of(const View& x) {
  const auto [height, width] = x.image.value_or(0);
  return x.kept.row_major ? clgemm::nchw<T>(x.buffer, x.images, x.rows, height, width, x.offset)
                          : clgemm::nhwc<T>(x.buffer, x.images, height, width, x.rows, x.offset);
}

template <class One>
clgemm::Batch<One> batch_of(const One& one, const Members& x) {
  if (x.offsets) return clgemm::batch(one, *x.offsets);
  return x.period ? clgemm::batch(one, x.count, x.stride, *x.period)
                  : clgemm::batch(one, x.count, x.stride);
}

/// Each mix of views is a function for the C++ compiler, so a routine takes only those it needs.
enum Views { matrices = 0, batches = 1, planes = 2, packed = 4 };

/// Calls `use` with the typed view.
template <class T, int Taken, class Use>
void with_view(const View& x, const Use& use) {
  const auto batched = [&](const auto& one) {
    if constexpr ((Taken & batches) != 0) {
      if (x.members) return use(batch_of(one, *x.members));
    }
    if (x.members) throw std::logic_error("routines.cpp gives this routine no batches");
    use(one);
  };
  if constexpr ((Taken & planes) != 0) {
    if (const auto& p = x.kept.planes)
      return batched(in_planes(matrix_of<T>(x), p->height, p->depth, p->pad));
  }
  if (x.kept.planes || x.kept.packed)
    throw std::logic_error("routines.cpp gives this routine no such view");
  batched(matrix_of<T>(x));
}

inline clgemm::Activation activation_of(const Steps& steps) {
  using clgemm::Activation;
  switch (steps.curve) {
    case Curve::clamp:
      return Activation::clamp(steps.low, steps.high);
    case Curve::leaky_relu:
      return Activation::leaky_relu(steps.low);
    case Curve::gelu:
      return Activation::gelu();
    case Curve::silu:
      return Activation::silu();
    case Curve::logistic:
      return Activation::logistic();
    case Curve::tanh:
      return Activation::tanh();
    case Curve::hard_swish:
      return Activation::hard_swish();
    default:
      return Activation::relu();
  }
}

/// Names the steps backwards, which must not change their order.
template <class Precision>
clgemm::Epilogue<Precision> epilogue_of(const Call& call) {
  using Out = OutputOf<Precision>;
  const Steps steps = call.layer.steps.value_or(Steps());
  clgemm::Epilogue<Precision> x;
  if (steps.expression) x = x.expression(steps.expression->text);
  if (steps.curve != Curve::none) x = x.activation(activation_of(steps));
  const auto add_biases = [&](auto type) {
    using T = decltype(type);
    if (call.col_bias.exists()) x = x.bias_by_col(vector_of<T>(call.col_bias));
    if (call.row_bias.exists()) x = x.bias_by_row(vector_of<T>(call.row_bias));
  };
  if (steps.has_wide_bias) add_biases(clgemm::Real<Precision>());
  if (!steps.has_wide_bias) add_biases(Out());
  if constexpr (std::is_integral_v<Out>) {
    if (call.col_scale.exists()) x = x.scale_by_col(vector_of<float>(call.col_scale));
    if (call.row_scale.exists()) x = x.scale_by_row(vector_of<float>(call.row_scale));
  }
  if (call.addend.image) return x.addend(images_of<Out>(call.addend));
  if (call.addend.exists())
    with_view<Out, batches | planes>(call.addend, [&](const auto& c) { x = x.addend(c); });
  return x;
}

/// What alpha and beta convert to, from one scalar or from a vector.
template <class Scalar>
clgemm::detail::ScalarsOf<Scalar> factors_of(const Values& given, const Values& each) {
  if (given.size() == 1) return blas::narrowed<Scalar>(given[0]);
  std::vector<Scalar> list;
  for (const Value value : each) list.push_back(blas::narrowed<Scalar>(value));
  return list;
}

template <class Public>
Public set_up(const Call& call) {
  const Public routine(call.queue);
  return call.scratch ? routine.with_scratch(*call.scratch) : routine;
}

template <class Precision, class Params, class Output, int Taken>
class BoundGemm {
 public:
  static Answer answer(const Call& call, Request request) {
    const BoundGemm bound(call, request);
    Answer answer;
    with_view<Output, Taken & ~packed>(call.c, [&](const auto& c) {
      constexpr bool is_batch =
          !clgemm::detail::is_one_of<std::decay_t<decltype(c)>, clgemm::Matrix<Output>,
                                     clgemm::InPlanes<Output>>;
      constexpr int inputs = is_batch ? Taken : Taken & ~batches;
      bound.template with_factor<inputs>(call.a, [&](const auto& a) {
        bound.template with_factor<inputs & ~planes>(
            call.b, [&](const auto& b) { bound.ask(a, b, c, answer); });
      });
    });
    return answer;
  }

 private:
  using In = InputOf<Precision>;
  using Scalar = clgemm::Scalar<Precision>;
  using Public = clgemm::Gemm<Precision, Params>;
  static constexpr bool is_real = !blas::is_complex<Output>;

  static auto after_c(const Call& call) {
    if constexpr (is_real) {
      return epilogue_of<Precision>(call);
    } else {
      return nullptr;
    }
  }

  BoundGemm(const Call& call, Request request)
      : call_(call),
        request_(request),
        gemm_(set_up<Public>(call)),
        alpha_(factors_of<Scalar>(call.layer.alpha, call.alpha)),
        beta_(factors_of<Scalar>(call.layer.beta, call.beta)),
        epilogue_(after_c(call)) {}

  clgemm::Packed<In> pack(const View& x) const {
    const bool is_a = &x == &call_.a;
    if (const auto& layout = x.kept.layout) {
      return is_a ? clgemm::packed_a<In>(x.buffer, x.rows, x.cols, *layout)
                  : clgemm::packed_b<In>(x.buffer, x.rows, x.cols, *layout);
    }
    return is_a ? gemm_.pack_a(matrix_of<In>(x), call_.after)
                : gemm_.pack_b(matrix_of<In>(x), call_.after);
  }

  template <int Inputs, class Use>
  void with_factor(const View& x, const Use& use) const {
    if constexpr ((Inputs & packed) != 0) {
      if (x.kept.packed) return use(pack(x));
    }
    with_view<In, Inputs>(x, use);
  }

  template <class A, class B, class C>
  void ask(const A& a, const B& b, const C& c, Answer& answer) const {
    if constexpr (is_real) {
      if (request_ == Request::run)
        answer.done = gemm_(alpha_, a, b, beta_, c, epilogue_, call_.after);
      if (request_ == Request::size) answer.scratch_bytes = gemm_.scratch_bytes(a, b, c, epilogue_);
    } else {
      if (request_ == Request::run) answer.done = gemm_(alpha_, a, b, beta_, c, call_.after);
      if (request_ == Request::size) answer.scratch_bytes = gemm_.scratch_bytes(a, b, c);
    }
  }

  const Call& call_;
  Request request_;
  Public gemm_;
  clgemm::detail::ScalarsOf<Scalar> alpha_;
  clgemm::detail::ScalarsOf<Scalar> beta_;
  decltype(after_c(call_)) epilogue_;
};

template <class Precision, class Params, class Output>
Answer convolve(const Call& call, Request request) {
  using Scalar = clgemm::Scalar<Precision>;
  const auto routine = set_up<clgemm::Convolution<Precision, Params>>(call);
  const auto input = images_of<InputOf<Precision>>(call.b);
  const auto filters = images_of<InputOf<Precision>>(call.a);
  const auto output = images_of<Output>(call.c);
  const clgemm::Sliding sliding = call.layer.windows.value_or(Windows()).sliding;
  const auto epilogue = epilogue_of<Precision>(call);
  if (request == Request::size)
    return {{}, routine.scratch_bytes(input, filters, sliding, output, epilogue)};
  return {routine(blas::narrowed<Scalar>(call.alpha[0]), input, filters, sliding,
                  blas::narrowed<Scalar>(call.beta[0]), output, epilogue, call.after)};
}

}  // namespace test::networks
