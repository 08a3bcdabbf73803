#include "trial.hpp"

#include <array>
#include <sstream>
#include <utility>

#include "reference.hpp"

namespace test::networks {
namespace {

using blas::inf;
using blas::Memory;
using blas::not_a_number;

/// Unlike NaN, it changes under almost any stray update.
constexpr double sentinel = 77;

std::size_t at(Index i) { return static_cast<std::size_t>(i); }

/// Buffers end with their last element, or with a guard.
Index elements_for(const View& view, Index guard) {
  Index end = 0;
  view.for_each([&](Index z, Index i, Index j) { end = std::max(end, view.place(z, i, j) + 1); });
  return end + guard;
}

/// Fills the members that have a factor other than 0. A view that is no batch serves them all.
void fill(Memory& memory, const View& view, const Values& factors, Random& random) {
  const bool is_read = factors != Values(factors.size(), 0);
  view.for_each([&](Index z, Index i, Index j) {
    const double real = random.between(-3, 3);
    const double imaginary = random.between(-3, 3);
    if (view.members ? factors[at(z)] != 0.0 : is_read)
      memory.set(view.place(z, i, j), {real, imaginary});
  });
}

Memory among_sentinels(const View& view) {
  const Index elements = elements_for(view, 40);
  Memory memory(*view.type, elements, view.kept.conjugated);
  for (Index place = 0; place < elements; ++place) memory.set(place, sentinel);
  view.for_each([&](Index z, Index i, Index j) {
    memory.set(view.place(z, i, j), {not_a_number, not_a_number});
  });
  return memory;
}

Values for_each_member(const Values& values, Index count, const Element& type) {
  Values each;
  for (std::size_t z = 0; z < at(count); ++z)
    each.push_back(type.rounded(values[z % values.size()]));
  return each;
}

HeightWidth output_size_of(const Windows& w) {
  const auto places = [&](Index HeightWidth::*way) {
    const clgemm::Sliding& s = w.sliding;
    return (w.image.*way + 2 * s.padding.*way - s.dilation.*way * (w.filter.*way - 1) - 1) /
               s.stride.*way +
           1;
  };
  return {places(&HeightWidth::height), places(&HeightWidth::width)};
}

bool includes(Along along, Along part) { return along == part || along == Along::both; }

}  // namespace

Trial::Trial(Routine tried, const Layer& layer) : routine(std::move(tried)), call{layer} {
  call.alpha = for_each_member(layer.alpha, layer.count, *routine.sum);
  call.beta = for_each_member(layer.beta, layer.count, *routine.sum);
  lay_out();

  Random random(static_cast<unsigned>(call.c.rows * 7 + call.c.cols * 5 + call.a.cols));
  const auto hold = [&](View& view, const Element* type, const Values& factors) {
    view.type = type;
    const Index guard = layer.aligned == Aligned::all ? 0 : 8;
    Memory memory = &view == &call.c
                        ? among_sentinels(view)
                        : Memory(*type, elements_for(view, guard), view.kept.conjugated);
    fill(memory, view, factors, random);
    const auto& layout = view.kept.layout;
    view.buffer = upload(layout ? packed_by_host(view, memory, *layout, &view == &call.a).bytes()
                                : memory.bytes());
    return Held{view, memory};
  };
  const bool has_addend = layer.steps && layer.steps->addend;
  a_ = hold(call.a, routine.input, call.alpha);
  b_ = hold(call.b, routine.input, call.alpha);
  c_ = hold(call.c, routine.output, has_addend ? Values(at(layer.count), 0) : call.beta);
  addend_ = has_addend ? hold(call.addend, routine.addend, call.beta) : c_;
  if (layer.steps && layer.steps->adds_its_output) call.addend = call.c;
  if (layer.steps) hold_vectors(*layer.steps);

  if (layer.scratch_share) {
    const auto wanted = static_cast<double>(routine.scratch_bytes(call));
    const auto bytes = static_cast<std::size_t>(*layer.scratch_share * wanted);
    call.scratch = bytes > 0 ? dirty_scratch(bytes) : cl::Buffer();
  }
}

void Trial::lay_out() {
  const Layer& x = call.layer;
  const std::optional<Kept> addend = x.steps ? x.steps->addend : std::nullopt;
  if (const auto& w = x.windows) {
    call.a = images_view(w->filters, w->channels, w->filter, w->channels_last, x.aligned);
    call.b = images_view(w->images, w->channels, w->image, w->channels_last, x.aligned);
    call.c = images_view(w->images, w->filters, output_size_of(*w), w->channels_last, x.aligned);
    if (addend) call.addend = call.c;
  } else {
    call.a = matrix_view(x.m, x.k, x.a, x.count, x.aligned);
    call.b = matrix_view(x.k, x.n, x.b, x.count, x.aligned);
    call.c = matrix_view(x.m, x.n, x.c, x.count, x.aligned);
    if (addend) call.addend = matrix_view(x.m, x.n, *addend, x.count, x.aligned);
  }
}

void Trial::hold_vectors(const Steps& steps) {
  Random random(1);
  const auto hold = [&](View& view, Index size, const Element* type, const auto& draw) {
    view = vector_view(size, steps.increment, call.layer.aligned);
    view.type = type;
    Memory memory(*type, elements_for(view, 0), false);
    for (Index i = 0; i < size; ++i) memory.set(view.place(0, i, 0), draw(at(i)));
    view.buffer = upload(memory.bytes());
    return Held{view, memory};
  };
  const Element* real = &element<float>();
  const Element* wide = routine.sum->is_integer() ? real : routine.sum;
  const Element* bias_type = steps.has_wide_bias ? wide : routine.addend;
  const auto bias = [&](std::size_t i) {
    constexpr std::array extremes = {not_a_number, inf, -inf, 3e38, -3e38, 100.0, -100.0};
    if (steps.has_extreme_bias && i < extremes.size()) return extremes[i];
    // Few types hold the last bit of the wide ones.
    return random.between(-9, 9) + (steps.has_wide_bias ? random.between(0, 2) * 0x1p-9 : 0);
  };
  const auto scale = [&](std::size_t) { return random.one_of({-4, 1, 2, 3, 4, 12}) / 4.0; };

  const Index rows = call.c.rows;
  const Index cols = call.c.cols;
  if (includes(steps.bias, Along::rows)) row_bias_ = hold(call.row_bias, rows, bias_type, bias);
  if (includes(steps.bias, Along::cols)) col_bias_ = hold(call.col_bias, cols, bias_type, bias);
  if (includes(steps.scale, Along::rows)) row_scale_ = hold(call.row_scale, rows, real, scale);
  if (includes(steps.scale, Along::cols)) col_scale_ = hold(call.col_scale, cols, real, scale);
}

/// Column by column.
Values Trial::products(Index member) const {
  const Index m = call.layer.m;
  Values sums(at(m * call.layer.n));
  Values column(at(m));
  for (Index k = 0; k < call.layer.k; ++k) {
    for (Index i = 0; i < m; ++i) column[at(i)] = a_(member, i, k);
    for (Index j = 0; j < call.layer.n; ++j) {
      const Value factor = b_(member, k, j);
      for (Index i = 0; i < m; ++i) sums[at(j * m + i)] += column[at(i)] * factor;
    }
  }
  return sums;
}

Values Trial::convolved(const Windows& w) const {
  const auto [height, width] = output_size_of(w);
  const clgemm::Sliding& s = w.sliding;
  const Index taps = w.filter.height * w.filter.width;
  Values sums(at(w.filters * c_.view.cols));
  for (Index pixel = 0; pixel < c_.view.cols; ++pixel) {
    for (Index tap = 0; tap < taps; ++tap) {
      const Index y = pixel / width % height * s.stride.height - s.padding.height +
                      tap / w.filter.width * s.dilation.height;
      const Index x = pixel % width * s.stride.width - s.padding.width +
                      tap % w.filter.width * s.dilation.width;
      if (y < 0 || y >= w.image.height || x < 0 || x >= w.image.width) continue;
      const Index source = (pixel / width / height * w.image.height + y) * w.image.width + x;
      const Index weight = s.flipped ? taps - 1 - tap : tap;
      for (Index channel = 0; channel < w.channels; ++channel) {
        const Value factor = b_(0, channel, source);
        for (Index f = 0; f < w.filters; ++f)
          sums[at(pixel * w.filters + f)] += a_(0, channel, f * taps + weight) * factor;
      }
    }
  }
  return sums;
}

std::string Trial::fault() const {
  const Layer& layer = call.layer;
  const View& c = c_.view;
  const Steps steps = layer.steps.value_or(Steps());
  Memory found = c_.memory;
  found.fetch(call.c.buffer);

  for (Index z = 0; z < c.count(); ++z) {
    const Value alpha = call.alpha[at(z)];
    const Value beta = call.beta[at(z)];
    const Values sums = layer.windows ? convolved(*layer.windows) : products(z);
    for (Index index = 0; index < c.rows * c.cols; ++index) {
      const Index i = index % c.rows;
      const Index j = index / c.rows;
      const Value value = (alpha == 0.0 ? 0 : alpha * sums[at(index)]) +
                          (beta == 0.0 ? 0 : beta * addend_(z, i, j));
      const Expected right = finished(routine, steps,
                                      {value, i, j, row_bias_.at(i, 0) + col_bias_.at(j, 0),
                                       row_scale_.at(i, 1) * col_scale_.at(j, 1)});
      const Index place = c.place(z, i, j);
      if (!right.admits(found.get(place))) {
        std::ostringstream out;
        out.precision(12);
        out << "C(" << i << ", " << j << ") of member " << z << " is " << found.get(place)
            << ", not " << right.value;
        return report(out.str());
      }
      found.take_bits(place, c_.memory);
    }
  }
  const Index stray = found.first_difference(c_.memory);
  if (stray >= 0) return report("a write outside C, at " + std::to_string(stray));

  for (const Held* input : {&a_, &b_, &addend_}) {
    const View& view = input->view;
    if (view.buffer() == c.buffer() || view.kept.layout) continue;
    if (download<unsigned char>(view.buffer) != input->memory.bytes())
      return report("a write to an input");
  }
  return "none";
}

std::string Trial::run() const {
  try {
    return start().wait() == CL_SUCCESS ? fault() : report("the event failed");
  } catch (const clgemm::Error& error) {
    return report(error.what());
  }
}

bool Trial::is_untouched() const {
  return download<unsigned char>(call.c.buffer) == c_.memory.bytes();
}

std::string Trial::report(const std::string& fault) const {
  return fault + " in " + routine.name + ": " + description_of(call.layer);
}

std::string fault_in(const Routine& routine, const Layer& layer) {
  return Trial(routine, layer).run();
}

std::string fault_in_any(const Routine& routine, const Layers& layers) {
  for (const Layer& layer : layers) {
    std::string fault = fault_in(routine, layer);
    if (fault != "none") return fault;
  }
  return layers.empty() ? "no layers" : "none";
}

}  // namespace test::networks
