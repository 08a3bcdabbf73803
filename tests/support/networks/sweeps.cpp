#include "sweeps.hpp"

#include <array>

namespace test::networks {
namespace {

bool names(const std::string& operands, char letter) {
  return operands.find(letter) != std::string::npos;
}

Layer spread_as(Layer layer, Index count, Spread a, Spread b, Spread c) {
  layer.count = count;
  if (!layer.a.packed) layer.a.spread = a;
  if (!layer.b.packed) layer.b.spread = b;
  layer.c.spread = c;
  if (layer.steps && layer.steps->addend) layer.steps->addend->spread = a;
  return layer;
}

Layer sized(Layer layer, Index m, Index n, Index k) {
  layer.m = m;
  layer.n = n;
  layer.k = k;
  return layer;
}

Layer scaled_by(Layer layer, const Values& alpha, const Values& beta) {
  layer.alpha = alpha;
  layer.beta = beta;
  return layer;
}

}  // namespace

Layer layer_of(const std::string& layouts, Index m, Index n, Index k) {
  return {m, n, k, {layouts[0] == 'T'}, {layouts[1] == 'T'}, {layouts[2] == 'T'}};
}

Layer batched(Layer layer, Index count, Spread spread) {
  return spread_as(std::move(layer), count, spread, spread, spread);
}

Layer with_lists(Layer layer) {
  return scaled_by(std::move(layer), {{2, 1}, 0, -1, 0, 3}, {0, {-2, 1}, 1, 0, 2});
}

Layer with_steps(Layer layer, const Steps& steps) {
  layer.steps = steps;
  return layer;
}

Layer with_every_step(Layer layer, Index increment) {
  Steps steps{Along::both, Curve::leaky_relu, 0.25};
  steps.increment = increment;
  steps.addend = Kept{!layer.c.row_major};
  steps.expression = {"col == row + 2 ? -INFINITY : value + (row - 2 * col)",
                      [](double value, Index row, Index col) {
                        return col == row + 2 ? -blas::inf
                                              : value + static_cast<double>(row - 2 * col);
                      }};
  return with_steps(std::move(layer), steps);
}

Layer with_alignment(Layer layer, Aligned aligned) {
  layer.aligned = aligned;
  return layer;
}

Layer with_scratch_share(Layer layer, double share) {
  layer.scratch_share = share;
  return layer;
}

Layer with_packed(Layer layer, const std::string& operands,
                  const std::optional<PackedLayout>& layout) {
  for (const char letter : operands) {
    Kept& kept = letter == 'A' ? layer.a : layer.b;
    kept.spread = Spread::no_batch;
    kept.packed = true;
    kept.layout = layout;
  }
  return layer;
}

Layer with_planes(Layer layer, const std::string& operands) {
  if (names(operands, 'A')) layer.a.planes = {7, 4, 2};
  if (names(operands, 'C')) layer.c.planes = {11, 20, 1};
  return layer;
}

Layer convolving(const Windows& windows) {
  Layer layer;
  layer.windows = windows;
  return layer;
}

Layers batches_of(const Layer& base) {
  using S = Spread;
  constexpr std::array<std::array<Spread, 3>, 9> spreads = {
      {{S::strided, S::strided, S::strided},
       {S::strided, S::no_batch, S::strided},
       {S::no_batch, S::strided, S::interleaved},
       {S::no_batch, S::no_batch, S::strided},
       {S::stride_0, S::period_2, S::strided},
       {S::interleaved, S::interleaved, S::interleaved},
       {S::listed, S::listed, S::listed},
       {S::listed_twice, S::stride_0, S::strided},
       {S::period_2, S::no_batch, S::listed}}};
  Layers layers;
  for (const auto& [a, b, c] : spreads) {
    layers.push_back(spread_as(base, 5, a, b, c));
  }
  layers.push_back(batched(scaled_by(base, base.alpha, {0}), 4));
  layers.push_back(batched(scaled_by(base, {3}, base.beta), 4));
  layers.push_back(batched(base, 0));
  layers.push_back(batched(base, 0, S::listed));
  layers.push_back(batched(base, 1, S::listed));
  return layers;
}

Layers planes_of(const Layer& base) {
  // The last plane takes the rest of the rows, or the rows end before the planes do.
  const std::array<Planes, 5> shapes = {
      {{7, 3, 2}, {1, Index{1} << 30, 1}, {16, 40, 3}, {base.m - 1, 2, 5}, {32, 2, 1}}};
  Layers layers;
  for (std::size_t i = 0; i < shapes.size(); ++i) {
    Layer layer = i % 2 == 0 ? base : scaled_by(base, base.alpha, {0});
    if (base.a.planes) layer.a.planes = shapes[i];
    if (base.c.planes) layer.c.planes = shapes[(i + 2) % shapes.size()];
    layers.push_back(layer);
  }
  layers.push_back(base);
  return layers;
}

Layers sizes_of(const Layer& base) {
  return {base,
          scaled_by(base, base.alpha, {0}),
          sized(base, 1, 1, 1),
          sized(base, base.m, 1, base.k),
          sized(base, 1, base.n, base.k),
          sized(base, base.m, base.n, 1),
          sized(base, 32, 16, 32),
          sized(base, 0, base.n, base.k)};
}

Layers without_products(const Layer& base) {
  Layer empty = sized(base, base.m, base.n, 0);
  if (empty.windows) empty.windows->channels = 0;
  return {scaled_by(base, {0}, base.beta), scaled_by(base, {0}, {0}), empty};
}

Layers slidings_of(const Layer& base) {
  const Windows windows = base.windows.value_or(Windows());
  const std::array<std::pair<HeightWidth, clgemm::Sliding>, 11> choices = {
      {{3, {1, 1}},
       {3, {2, 0}},
       {3, {1, 2, 2}},
       {{2, 3}, {{2, 1}, {0, 2}, {3, 1}}},
       {{3, 2}, {{1, 3}, {1, 0}, {1, 2}, true}},
       {3, {1, 1, 1, true}},
       {{1, 5}, {1, {0, 2}}},
       {2, {3, 4}},  // some windows see padding alone
       {windows.image, {}},
       {1, {2, 1}},
       {1, {}}}};
  Layers layers;
  for (const auto& [filter, sliding] : choices) {
    Windows changed = windows;
    changed.filter = filter;
    changed.sliding = sliding;
    if (layers.size() % 3 == 2) changed.images = 1;
    layers.push_back(layers.size() % 2 == 0 ? base : scaled_by(base, base.alpha, {0}));
    layers.back().windows = changed;
  }
  return layers;
}

}  // namespace test::networks
