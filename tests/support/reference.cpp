// What each routine takes and computes, in double.

#include <cmath>

#include "routine.hpp"

namespace test {
namespace {

using Results = std::vector<Expected>;
using In = const HostCall&;

HostMatrix single(const Accumulator& value) {
  HostMatrix result(1, 1);
  result.at(0, 0) = value;
  return result;
}

Results copy(In c) { return {{'y', c['x']}}; }
Results swap(In c) { return {{'x', c['y']}, {'y', c['x']}}; }
Results scal(In c) { return {{'x', c.alpha * c['x']}}; }
Results axpby(In c) { return {{'y', scaled(c.alpha, c['x']) + scaled(c.beta, c['y'])}}; }

Results fill(In c) {
  return {{'x', mapped(c['x'], [&](Value, Index, Index) { return c.alpha; })}};
}

Results axpy(In c) {
  if (c.alpha == 0.0 && !c.call.y.is_batch()) return {};
  return {{'y', scaled(c.alpha, c['x']) + c['y']}};
}

Results had(In c) {
  const HostMatrix y = c['y'];
  const HostMatrix products = mapped(c['x'], [&](Value x, Index i, Index) { return x * y(i); });
  return {{'z', scaled(c.alpha, products) + scaled(c.beta, c['z'])}};
}

Results rotated(In c, Value h11, Value h21, Value h12, Value h22) {
  return {{'x', h11 * c['x'] + h12 * c['y']}, {'y', h21 * c['x'] + h22 * c['y']}};
}

Results rot(In c) { return rotated(c, c.alpha, -std::conj(c.beta), c.beta, c.alpha); }

Results rotm(In c) {
  const auto [flag, h11, h21, h12, h22] = c.call.h;
  if (flag == -2) return {};
  if (flag == 0) return rotated(c, 1, h21, h12, 1);
  return flag == 1 ? rotated(c, h11, -1, 1, h22) : rotated(c, h11, h21, h12, h22);
}

Results dot(In c) {
  const Accumulator base = c.routine.is("sdsdot") ? Accumulator::of(c.alpha) : Accumulator();
  return {{'r', c['x'].transposed(c.routine.is("dotc")) * c['y'] + single(base)}};
}

template <class Term>
Accumulator total(const HostMatrix& x, Term term) {
  Accumulator sum;
  x.for_each([&](Index i, Index) { sum += Accumulator::of(term(x(i))); });
  return sum;
}

Results sum(In c) {
  return {{'r', single(total(c['x'], [](Value x) { return x; }))}};
}
Results asum(In c) { return {{'r', single(total(c['x'], magnitude))}}; }

Results nrm2(In c) {
  Accumulator norm = total(c['x'], [](Value x) { return std::norm(x); });
  norm.value = norm.magnitudes = std::sqrt(norm.magnitudes);
  return {{'r', single(norm), Expected::rounded}};
}

Results search(In c) {
  const HostMatrix x = c['x'];
  const bool by_magnitude = c.routine.is("iamax iamin");
  const double sign = c.routine.is("iamax imax") ? 1 : -1;
  const auto merit = [&](Index i) { return sign * (by_magnitude ? magnitude(x(i)) : x(i).real()); };
  Index best = x.rows() > 0 ? 0 : -1;
  for (Index i = 1; i < x.rows(); ++i) {
    if (merit(i) > merit(best)) best = i;
  }
  return {{'r', single(Accumulator::of(static_cast<double>(best)))}};
}

/// A times X, or X times A for a routine on the right.
HostMatrix applied(const HostMatrix& a, const HostMatrix& x, In c) {
  return c.routine.is_on_right ? x * a : a * x;
}

Results trmv(In c) { return {{'x', c['A'] * c['x']}}; }
Results trmm(In c) { return {{'B', scaled(c.alpha, applied(c['A'], c['B'], c))}}; }

/// On fractions, substitution solves a matrix whose every element is within rounding of A's.
Results solved(In c, char letter, Value alpha) {
  const HostMatrix a = c['A'];
  const HostMatrix b = scaled(alpha, c[letter]);
  if (alpha == 0.0) return {{letter, b}};
  if (!c.call.integers) {
    return {{letter, applied(a, c.after(letter), c) + Value(-1) * b, Expected::residual}};
  }
  if (!c.routine.is_on_right) return {{letter, a.solve(b)}};
  return {{letter, a.transposed().solve(b.transposed()).transposed()}};
}

Results trsv(In c) { return solved(c, 'x', 1); }
Results trsm(In c) { return solved(c, 'B', c.alpha); }

bool is_hermitian(In c) { return c.routine.structure == Structure::hermitian; }

/// alpha X Y', where ' conjugates in a Hermitian routine.
HostMatrix outer(In c, Value alpha, char x, char y) {
  return alpha * (c[x] * c[y].transposed(is_hermitian(c) || c.routine.is("gerc")));
}

HostMatrix both_outers(In c, char x, char y) {
  return outer(c, c.alpha, x, y) + outer(c, conjugate_if(is_hermitian(c), c.alpha), y, x);
}

Results update_a(In c, HostMatrix term) {
  if (c.alpha == 0.0) return {};
  return {{'A', std::move(term) + c['A']}};
}

Results ger(In c) { return update_a(c, outer(c, c.alpha, 'x', 'y')); }
Results syr(In c) { return update_a(c, outer(c, c.alpha, 'x', 'x')); }
Results syr2(In c) { return update_a(c, both_outers(c, 'x', 'y')); }

Results update_c(In c, HostMatrix term) {
  const bool has_terms = c.alpha != 0.0 && c.call.n > 0;
  if (!has_terms && c.beta == 1.0) return {};
  return {{'C', scaled(c.beta, c['C']) + scaled(has_terms ? 1 : 0, std::move(term))}};
}

Results symm(In c) { return update_c(c, c.alpha * applied(c['A'], c['B'], c)); }
Results gemmt(In c) { return update_c(c, c.alpha * (c['A'] * c['B'])); }
Results syrk(In c) { return update_c(c, outer(c, c.alpha, 'A', 'A')); }
Results syr2k(In c) { return update_c(c, both_outers(c, 'A', 'B')); }
Results omatcopy(In c) { return {{'B', scaled(c.alpha, c['A'])}}; }

Results dgmm(In c) {
  const HostMatrix x = c['x'];
  const bool on_right = c.routine.is_on_right;
  return {
      {'C', mapped(c['A'], [&](Value a, Index i, Index j) { return x(on_right ? j : i) * a; })}};
}

double activated(const EpilogueSpec& e, double x) {
  // The factor may reach 0 sooner than x reaches infinity.
  const auto x_times = [&](double factor) { return factor == 0 ? 0 : x * factor; };
  if (std::isnan(x)) return x;
  switch (e.activation) {
    case Activation::none:
      return x;
    case Activation::relu:
      return std::max(x, 0.0);
    case Activation::clamp:
      return std::clamp(x, e.low, e.high);
    case Activation::leaky_relu:
      return x_times(x < 0 ? e.low : 1);
    case Activation::gelu:
      return x_times(std::erfc(-x / std::sqrt(2.0)) / 2);
    case Activation::silu:
      return x_times(1 / (1 + std::exp(-x)));
    case Activation::logistic:
      return 1 / (1 + std::exp(-x));
    case Activation::tanh:
      return std::tanh(x);
    case Activation::hard_swish:
      return x_times(std::clamp(x + 3, 0.0, 6.0) / 6);
  }
  return x;
}

double saturated(double x, const Element& type, Index zero_point) {
  const double span = type.bytes == 1 ? 0x1p8 : 0x1p32;
  const double least = is_uint8(&type) ? 0 : -span / 2;
  const double whole = std::isnan(x) ? 0 : std::nearbyint(x);
  return std::clamp(whole + static_cast<double>(zero_point), least, least + span - 1);
}

/// An input less its zero points, which go by its rows if it is A.
HostMatrix centered(In c, HostMatrix x, bool is_a) {
  const EpilogueSpec e = c.call.epilogue.value_or(EpilogueSpec());
  const char letter = is_a ? 'p' : 'q';
  const std::optional<Index> shared = is_a ? e.row_zero_point : e.col_zero_point;
  if (!shared && !c.call[letter].exists()) return x;
  const HostMatrix each = shared ? HostMatrix(0, 1) : c[letter];
  return mapped(x, [&](Value value, Index i, Index j) {
    return value - (shared ? static_cast<double>(*shared) : each(is_a ? i : j));
  });
}

/// alpha times the product, and then beta's term and the epilogue of docs/reference/networks.md.
Results finished(In c, HostMatrix product, char output = 'C') {
  HostMatrix result = scaled(c.alpha, std::move(product));
  if (!c.call.epilogue) return {{output, std::move(result) + scaled(c.beta, c[output])}};
  const EpilogueSpec& e = *c.call.epilogue;
  result = std::move(result) + scaled(c.beta, c[e.addend == Addend::separate ? 'D' : output]);

  const auto vector = [&](char letter, double otherwise) {
    return [x = c.call[letter].exists() ? c[letter] : HostMatrix(0, 1), otherwise](Index i) {
      return x.rows() > 0 ? x(i).real() : otherwise;
    };
  };
  const auto row_bias = vector('u', 0);
  const auto col_bias = vector('v', 0);
  const auto row_scale = vector('s', 1);
  const auto col_scale = vector('t', 1);
  result.for_each([&](Index i, Index j) {
    const double value = result(i, j).real();
    const double bias = row_bias(i) + col_bias(j);
    const double scale = row_scale(i) * col_scale(j);
    const double x = e.has_wide_bias ? value * scale + bias : (value + bias) * scale;
    double y = activated(e, x);
    if (e.expression) y = e.expression->meaning(y, i, j);
    // OpenCL allows erf 16 units in the last place, which count in full where 1 + erf cancels.
    const double size = std::isfinite(x) ? 8 * (std::abs(y) + std::min(std::abs(x), 8.0)) : 0;
    if (c.routine.output->is_integer())
      y = saturated(y, *c.routine.output, e.output_zero_point.value_or(0));
    result.at(i, j) = {y, size};
  });
  return {{output, result, e.activation < Activation::gelu ? Expected::exact : Expected::rounded}};
}

Results gemv(In c) {
  return finished(c, centered(c, c['A'], true) * centered(c, c['x'], false), 'y');
}
Results gemm(In c) { return finished(c, centered(c, c['A'], true) * centered(c, c['B'], false)); }

HostMatrix patches_of(In c) {
  const HostMatrix images = centered(c, c['B'], false);
  return mapped(HostMatrix(c.call.k, c.call.n), [&](Value, Index row, Index col) {
    const auto source = source_of_patch(c.call.convolution, row, col);
    return source ? images(source->first, source->second) : 0;
  });
}

Results im2col(In c) { return {{'C', patches_of(c)}}; }

Results col2im(In c) {
  const HostMatrix patches = c['A'];
  HostMatrix images = scaled(c.beta, c['C']);
  patches.for_each([&](Index row, Index col) {
    const auto source = source_of_patch(c.call.convolution, row, col);
    if (source) images.at(source->first, source->second) += patches.at(row, col);
  });
  return {{'C', images}};
}

/// The channel and the filter's tap that a row of the patches is for.
std::pair<Index, Index> channel_and_tap(const ConvolutionShape& shape, Index row) {
  const Index taps = shape.filter.height * shape.filter.width;
  return shape.channels_last ? std::pair{row % shape.channels, row / shape.channels}
                             : std::pair{row / taps, row % taps};
}

Results convolution(In c) {
  const ConvolutionShape& shape = c.call.convolution;
  const HostMatrix filters = c['A'];
  const Index channels = filters.rows();
  const auto weight = [&](Value, Index filter, Index row) {
    const auto [channel, tap] = channel_and_tap(shape, row);
    return filters(channel % channels, filter * shape.filter.height * shape.filter.width + tap);
  };
  // A filter has weights of zero in the other groups.
  const auto in_group = [&](Value value, Index filter, Index row) {
    const Index group = filter / (shape.filters / shape.sliding.groups);
    return channel_and_tap(shape, row).first / channels == group ? value : 0;
  };
  const HostMatrix weights = centered(c, mapped(HostMatrix(c.call.m, c.call.k), weight), true);
  return finished(c, mapped(weights, in_group) * patches_of(c));
}

std::map<std::string, Operation> operations() {
  constexpr Read if_alpha = Read::if_alpha;
  constexpr Read if_beta = Read::if_beta;
  constexpr Read never = Read::never;
  const Parameter x{'x', "m"};
  const Parameter y{'y', "m"};
  const Parameter r{'r', "1", never};
  const Parameter alpha_x{'x', "m", if_alpha};
  const Parameter alpha_y{'y', "m", if_alpha};
  const Parameter alpha_a{'A', "mn", if_alpha};
  const Parameter alpha_b{'B', "mn", if_alpha};
  const Parameter square_a{'A', "mm", if_alpha};
  const Parameter beta_c{'C', "mn", if_beta};
  const Parameter square_c{'C', "mm", if_beta};
  return {
      {"copy", {"level1 map", {x}, {{'y', "m", never}}, copy}},
      {"swap", {"level1 map", {}, {x, y}, swap}},
      {"fill", {"level1 map", {}, {{'x', "m", never}}, fill}},
      {"scal", {"level1 map", {}, {x}, scal}},
      {"axpy", {"level1 map", {alpha_x}, {y}, axpy}},
      {"axpby", {"level1 map", {alpha_x}, {{'y', "m", if_beta}}, axpby}},
      {"had", {"level1 map", {alpha_x, alpha_y}, {{'z', "m", if_beta}}, had}},
      {"rot", {"level1 map", {}, {x, y}, rot}},
      {"rotm", {"level1 map", {}, {x, y}, rotm}},
      {"dot", {"level1 reduction", {x, y}, {r}, dot}},
      {"sum", {"level1 reduction", {x}, {r}, sum}},
      {"asum", {"level1 reduction", {x}, {r}, asum}},
      {"nrm2", {"level1 reduction", {x}, {r}, nrm2}},
      {"search", {"level1 reduction search", {x}, {r}, search}},
      {"gemv", {"level2 matvec", {alpha_a, {'x', "n", if_alpha}}, {{'y', "m", if_beta}}, gemv}},
      {"trmv", {"level2 matvec in-place", {{'A', "mm"}}, {x}, trmv}},
      {"trsv", {"level2 vector-solve solve in-place", {{'A', "mm"}}, {x}, trsv}},
      {"ger", {"level2 rank-update", {alpha_x, {'y', "n", if_alpha}}, {{'A', "mn"}}, ger}},
      {"syr", {"level2 rank-update", {alpha_x}, {{'A', "mm"}}, syr}},
      {"syr2", {"level2 rank-update", {alpha_x, alpha_y}, {{'A', "mm"}}, syr2}},
      {"symm", {"level3", {square_a, alpha_b}, {beta_c}, symm}},
      {"gemmt", {"level3 triangle-update", {alpha_a, {'B', "nm", if_alpha}}, {square_c}, gemmt}},
      {"syrk", {"level3 triangle-update", {alpha_a}, {square_c}, syrk}},
      {"syr2k", {"level3 triangle-update", {alpha_a, alpha_b}, {square_c}, syr2k}},
      {"trmm", {"level3 in-place", {square_a}, {alpha_b}, trmm}},
      {"trsm", {"level3 solve in-place", {square_a}, {alpha_b}, trsm}},
      {"omatcopy", {"level3 matrix-copy", {alpha_a}, {{'B', "mn", never}}, omatcopy}},
      {"dgmm", {"level3 matrix-copy", {{'A', "mn"}, x}, {{'C', "mn", never}}, dgmm}},
      {"gemm", {"gemm", {{'A', "mk", if_alpha}, {'B', "kn", if_alpha}}, {beta_c}, gemm}},
      {"im2col", {"images", {{'B', "input"}}, {{'C', "kn", never}}, im2col}},
      {"col2im", {"images", {{'A', "kn"}}, {{'C', "input", if_beta}}, col2im}},
      {"convolution",
       {"images",
        {{'A', "filters", if_alpha}, {'B', "input", if_alpha}},
        {{'C', "output", if_beta}},
        convolution}}};
}

}  // namespace

const Operation& operation_named(const std::string& name) {
  static const std::map<std::string, Operation> all = operations();
  return all.at(name);
}

std::optional<std::pair<Index, Index>> source_of_patch(const ConvolutionShape& shape, Index row,
                                                       Index col) {
  const clgemm::Sliding& s = shape.sliding;
  const auto [height, width] = shape.output();
  auto [channel, tap] = channel_and_tap(shape, row);
  if (s.flipped) tap = shape.filter.height * shape.filter.width - 1 - tap;
  const Index y = col / width % height * s.stride.height - s.padding.height +
                  tap / shape.filter.width * s.dilation.height;
  const Index x =
      col % width * s.stride.width - s.padding.width + tap % shape.filter.width * s.dilation.width;
  if (y < 0 || y >= shape.image.height || x < 0 || x >= shape.image.width) return std::nullopt;
  return std::pair{channel,
                   (col / width / height * shape.image.height + y) * shape.image.width + x};
}

}  // namespace test
