#pragma once

// What the rows of network_rows.cpp and transformer_rows.cpp share.

#include <stdexcept>

#include "binding.hpp"

namespace test::networks {

/// Each mix of views is a function for the C++ compiler, so a routine takes only those it needs.
enum Views { matrices = 0, batches = 1, planes = 2, packed = 4 };

/// Calls `use(view, is_batch)` with the typed view.
template <class T, int Taken, class Use>
void with_view(const Operand& x, const Use& use) {
  const auto batched = [&](const auto& one) {
    if constexpr ((Taken & batches) != 0) {
      if (x.is_batch()) return use(batch_of(one, x), std::true_type());
    }
    if (x.is_batch()) throw std::logic_error("views_for gives this routine no batches");
    use(one, std::false_type());
  };
  if constexpr ((Taken & planes) != 0) {
    if (const auto& p = x.planes)
      return batched(in_planes(matrix_of<T>(x), p->height, p->depth, p->pad));
  }
  if (x.planes || x.prepacked) throw std::logic_error("views_for gives this routine no such view");
  batched(matrix_of<T>(x));
}

/// Calls `use(T())`, or with `uint8_t` for an int8 operand that holds that.
template <class T, class Use>
void with_type(const Operand& x, const Use& use) {
  if constexpr (std::is_same_v<T, std::int8_t>) {
    if (is_uint8(x.type)) return use(std::uint8_t());
  }
  use(T());
}

inline clgemm::Activation activation_of(const EpilogueSpec& e) {
  using Public = clgemm::Activation;
  if (e.activation == Activation::clamp) return Public::clamp(e.low, e.high);
  if (e.activation == Activation::leaky_relu) return Public::leaky_relu(e.low);
  return std::map<Activation, Public>{
      {Activation::relu, Public::relu()}, {Activation::gelu, Public::gelu()},
      {Activation::silu, Public::silu()}, {Activation::logistic, Public::logistic()},
      {Activation::tanh, Public::tanh()}, {Activation::hard_swish, Public::hard_swish()}}
      .at(e.activation);
}

template <class Precision>
void add_zero_points(clgemm::Epilogue<Precision>& x, const EpilogueSpec& e, const Call& call) {
  if (e.output_zero_point) x = x.output_zero_point(*e.output_zero_point);
  if (e.col_zero_point) x = x.zero_point_by_col(*e.col_zero_point);
  if (e.row_zero_point) x = x.zero_point_by_row(*e.row_zero_point);
  if (const Operand& z = call.col_zero_points; z.exists())
    with_type<std::int8_t>(
        z, [&](auto type) { x = x.zero_point_by_col(vector_of<decltype(type)>(z)); });
  if (const Operand& z = call.row_zero_points; z.exists())
    with_type<std::int8_t>(
        z, [&](auto type) { x = x.zero_point_by_row(vector_of<decltype(type)>(z)); });
}

/// Names the steps backwards, which must not change their order.
template <class Precision>
clgemm::Epilogue<Precision> epilogue_of(const Call& call) {
  using Out = OutputOf<Precision>;
  const EpilogueSpec e = call.epilogue.value_or(EpilogueSpec());
  clgemm::Epilogue<Precision> x;
  if (const auto& given = e.expression) {
    x = given->numbers ? x.expression(given->text, given->numbers->first, given->numbers->second)
                       : x.expression(given->text);
  }
  if (e.activation != Activation::none) x = x.activation(activation_of(e));
  const auto add_biases = [&](auto type) {
    using T = decltype(type);
    if (call.col_bias.exists()) x = x.bias_by_col(vector_of<T>(call.col_bias));
    if (call.row_bias.exists()) x = x.bias_by_row(vector_of<T>(call.row_bias));
  };
  if (e.has_wide_bias) add_biases(clgemm::Real<Precision>());
  if (!e.has_wide_bias) add_biases(Out());
  if constexpr (std::is_integral_v<Out>) {
    if (call.col_scale.exists()) x = x.scale_by_col(vector_of<float>(call.col_scale));
    if (call.row_scale.exists()) x = x.scale_by_row(vector_of<float>(call.row_scale));
    add_zero_points(x, e, call);
  }
  if (call.addend.form == Form::images) return x.addend(images_of<Out>(call.addend));
  if (call.addend.form == Form::vector) {
    const auto one = vector_of<Out>(call.addend);
    return call.addend.is_batch() ? x.addend(batch_of(one, call.addend)) : x.addend(one);
  }
  if (call.addend.exists()) {
    with_view<Out, batches | planes>(call.addend, [&](const auto& c, auto) { x = x.addend(c); });
  }
  return x;
}

/// `Function` calls the routine, or with a place for the bytes only asks for its scratch.
template <class Precision, class Output, cl::Event (*Function)(const Call&, std::size_t*)>
Routine row_of(const char* name) {
  Routine routine = described<Precision>(name, name);
  routine.output = &element<Output>();
  routine.run = +[](const Call& call) { return Function(call, nullptr); };
  routine.scratch_bytes = [](const Call& call) {
    std::size_t bytes = 0;
    Function(call, &bytes);
    return bytes;
  };
  return routine;
}

}  // namespace test::networks
