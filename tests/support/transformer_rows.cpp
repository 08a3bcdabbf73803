// Gemm, Gemv and Omatcopy with the views that a transformer uses.

#include "network_binding.hpp"
#include "transformer.hpp"

namespace test {
namespace {

using clgemm::bfloat16;
using clgemm::half;
using networks::epilogue_of;
using networks::row_of;

clgemm::Quantized quantized_of(const Operand& x) {
  const Quant format = x.quant.value_or(Quant());
  if (x.ld == x.cols) return clgemm::quantized(x.buffer, format, x.rows, x.cols, x.byte_offset);
  const Index above = x.offset / x.ld;
  return clgemm::quantized(x.buffer, format, above + x.rows, x.ld, x.byte_offset)
      .block(above, x.offset % x.ld, x.rows, x.cols);
}

template <class View>
View transposed_if(bool is_transposed, const View& view) {
  return is_transposed ? transposed(view) : view;
}

/// Calls `use` with the view, a batch of it or an indexed batch, once `finish` has had that.
template <bool IsBatch, class View, class Use, class Finish>
void with_entries(const View& view, const Operand& x, const Use& use, const Finish& finish) {
  if constexpr (IsBatch) {
    if (x.indices) return use(finish(indexed(batch_of(view, x), x.indices->vector())));
    if (x.is_batch()) return use(finish(batch_of(view, x)));
  }
  use(finish(view));
}

/// Of a matrix of T, or with void of a quantized one.
template <class T, bool IsBatch, class Use>
void with_matrices(const Operand& x, const Use& use) {
  const auto finish = [&](const auto& view) { return transposed_if(x.transposed, view); };
  if constexpr (std::is_void_v<T>) {
    with_entries<IsBatch>(quantized_of(x), x, use, finish);
  } else {
    with_entries<IsBatch>(storage_of<T, Storage::dense>(x), x, use, finish);
  }
}

/// Calls `use` with a null pointer to the type of weights that are not in the input's type.
template <class Precision, class Use>
void with_type_of_weights(const Operand& x, const Use& use) {
  using In = InputOf<Precision>;
  if constexpr (std::is_same_v<Precision, float>) {
    if (x.narrow == &element<half>()) return use(static_cast<half*>(nullptr));
    if (x.narrow == &element<bfloat16>()) return use(static_cast<bfloat16*>(nullptr));
  }
  if constexpr (!std::is_same_v<In, double> && !std::is_integral_v<In>) {
    if (x.quant) return use(static_cast<void*>(nullptr));
  }
  if (x.quant || x.narrow != nullptr) throw std::logic_error("the routine takes no such weights");
  use(static_cast<In*>(nullptr));
}

template <class T, bool IsBatch, class Gemm, class Use>
void with_packed_factor(const Gemm& gemm, const Call& call, char letter, const Use& use) {
  const Operand& x = call[letter];
  const auto as_batch = [&](const auto& one, const auto& then) {
    if constexpr (IsBatch) {
      if (x.is_batch()) return then(batch_of(one, x));
    }
    then(one);
  };
  if (const auto& layout = x.packed_layout) {
    return as_batch(letter == 'A' ? clgemm::packed_a<T>(x.buffer, x.rows, x.cols, *layout)
                                  : clgemm::packed_b<T>(x.buffer, x.rows, x.cols, *layout),
                    use);
  }
  as_batch(matrix_of<T>(x), [&](const auto& view) {
    use(letter == 'A' ? gemm.pack_a(view, call.after) : gemm.pack_b(view, call.after));
  });
}

/// Only the routines in float take packed operands here, and none does beside quantized weights.
template <class T, class Other, bool IsBatch, class Precision, class Params, class Use>
void with_factor(const clgemm::Gemm<Precision, Params>& gemm, const Call& call, char letter,
                 const Use& use) {
  if (!call[letter].prepacked) return with_matrices<T, IsBatch>(call[letter], use);
  if constexpr (!std::is_void_v<T> && !std::is_void_v<Other> && std::is_same_v<Precision, float>) {
    with_packed_factor<T, IsBatch>(gemm, call, letter, use);
  } else {
    throw std::logic_error("the routine packs no such operand");
  }
}

/// Calls `use(a, b)`, of which one may hold weights of another type.
template <bool IsBatch, class Precision, class Params, class Use>
void with_factors(const clgemm::Gemm<Precision, Params>& gemm, const Call& call, const Use& use) {
  using In = InputOf<Precision>;
  const auto with_types = [&](auto* of_a, auto* of_b) {
    using A = std::remove_pointer_t<decltype(of_a)>;
    using B = std::remove_pointer_t<decltype(of_b)>;
    with_factor<A, B, IsBatch>(gemm, call, 'A', [&](const auto& a) {
      with_factor<B, A, IsBatch>(gemm, call, 'B', [&](const auto& b) { use(a, b); });
    });
  };
  In* const plain = nullptr;
  if (call.a.quant || call.a.narrow != nullptr) {
    with_type_of_weights<Precision>(call.a, [&](auto* type) { with_types(type, plain); });
  } else {
    with_type_of_weights<Precision>(call.b, [&](auto* type) { with_types(plain, type); });
  }
}

template <class Precision, class Params>
cl::Event call_gemm(const Call& call, std::size_t* bytes) {
  const auto gemm = object_for<clgemm::Gemm<Precision, Params>>(call);
  const auto epilogue = epilogue_of<Precision>(call);
  const auto alpha = arg::Alphas<Precision>::from(call);
  const auto beta = arg::Betas<Precision>::from(call);
  cl::Event done;
  const auto multiply = [&](const auto& a, const auto& b, const auto& c) {
    if (bytes != nullptr) *bytes = gemm.scratch_bytes(a, b, c, epilogue);
    if (bytes == nullptr) done = gemm(alpha, a, b, beta, c, epilogue, call.after);
  };
  const auto c = matrix_of<OutputOf<Precision>>(call.c);
  if (const auto& ends = call.ends) {
    const auto a = clgemm::ragged(matrix_of<InputOf<Precision>>(call.a), ends->vector());
    const auto use = [&](const auto& b) { multiply(a, b, clgemm::ragged(c, ends->vector())); };
    with_type_of_weights<Precision>(call.b, [&](auto* type) {
      with_factor<std::remove_pointer_t<decltype(type)>, float, true>(gemm, call, 'B', use);
    });
  } else if (call.c.is_batch()) {
    with_factors<true>(gemm, call,
                       [&](const auto& a, const auto& b) { multiply(a, b, batch_of(c, call.c)); });
  } else {
    with_factors<false>(gemm, call, [&](const auto& a, const auto& b) { multiply(a, b, c); });
  }
  return done;
}

template <class Precision, bool IsBatch, class Scalars, class Y>
cl::Event multiply_vectors(const Call& call, const Scalars& alpha, const Scalars& beta,
                           const Y& y) {
  const auto gemv = object_for<clgemm::Gemv<Precision>>(call);
  cl::Event done;
  const auto with_matrix = [&](const auto& a) {
    const auto multiply = [&](const auto& x) {
      done = call.epilogue ? gemv(alpha, a, x, beta, y, epilogue_of<Precision>(call), call.after)
                           : gemv(alpha, a, x, beta, y, call.after);
    };
    with_entries<IsBatch>(vector_of<InputOf<Precision>>(call.x), call.x, multiply,
                          [](const auto& x) { return x; });
  };
  with_type_of_weights<Precision>(call.a, [&](auto* type) {
    with_matrices<std::remove_pointer_t<decltype(type)>, IsBatch>(call.a, with_matrix);
  });
  return done;
}

}  // namespace

template <class Precision, class Params>
Routine transformer_gemm() {
  return row_of<Precision, OutputOf<Precision>, call_gemm<Precision, Params>>("gemm");
}

template <class Precision>
Routine transformer_gemv() {
  Routine routine = described<Precision>("gemv", "gemv");
  routine.run = +[](const Call& call) {
    const auto y = arg::Y<Precision>::from(call);
    if (!call.y.is_batch()) {
      return multiply_vectors<Precision, false>(call, arg::Alpha<Precision>::from(call),
                                                arg::Beta<Precision>::from(call), y);
    }
    return multiply_vectors<Precision, true>(call, arg::Alphas<Precision>::from(call),
                                             arg::Betas<Precision>::from(call),
                                             batch_of(y, call.y));
  };
  return routine;
}

template <class T>
Routine dequantizing_copy() {
  Routine routine = described<T>("omatcopy", "omatcopy");
  routine.input = &element<float>();
  routine.run = +[](const Call& call) {
    return clgemm::Omatcopy<T>(call.queue)(arg::Alpha<T>::from(call),
                                           transposed_if(call.a.transposed, quantized_of(call.a)),
                                           matrix_of<T>(call.b), call.after);
  };
  return routine;
}

template Routine transformer_gemm<float>();
template Routine transformer_gemm<double>();
template Routine transformer_gemm<half>();
template Routine transformer_gemm<bfloat16>();
template Routine transformer_gemm<HalfToFloat>();
template Routine transformer_gemm<BfloatToFloat>();
template Routine transformer_gemm<Int8ToInt32>();
template Routine transformer_gemm<clgemm::Tf32>();
template Routine transformer_gemm<clgemm::SplitFloat>();
template Routine transformer_gemm<float, SlicedDirect>();
template Routine transformer_gemm<float, GemmMobile>();
template Routine transformer_gemm<half, OddReshaped>();
template Routine transformer_gemm<half, Wgmma>();
template Routine transformer_gemm<half, Mma>();
template Routine transformer_gemm<half, Streamed<Mma>>();

template Routine transformer_gemv<float>();
template Routine transformer_gemv<double>();
template Routine transformer_gemv<half>();
template Routine transformer_gemv<bfloat16>();
template Routine transformer_gemv<HalfToFloat>();
template Routine transformer_gemv<Int8ToInt32>();

template Routine dequantizing_copy<float>();
template Routine dequantizing_copy<double>();
template Routine dequantizing_copy<half>();
template Routine dequantizing_copy<bfloat16>();

}  // namespace test
