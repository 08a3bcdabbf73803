#include "checks.hpp"

#include <array>
#include <cstring>
#include <mutex>
#include <optional>

#include "host_operands.hpp"

namespace cli {

namespace {

HostMatrix host_a(const Workload& workload, const Problem& problem) {
  const Format format = workload.format_of_a(problem);
  if (!format.is_quantized())
    return {problem.a(), HostMatrix::reader_of(format), workload.a.data()};
  const auto read = [](const void* blocks, Index i) -> AnyScalar {
    return (*static_cast<const Blocks*>(blocks))[i];
  };
  return {problem.a(), read, &workload.blocks};
}

}  // namespace

ResultCheck result_check(const Workload& workload, const Problem& problem) {
  const Arithmetic& precision = workload.precision;
  const HostMatrix::Reader input = HostMatrix::reader_of(precision.input);
  const auto initial = visit_element(precision.output, [](auto zero) -> HostMatrix::Reader {
    using T = decltype(zero);
    return [](const void*, Index i) -> AnyScalar { return widened(initial_output.at<T>(i)); };
  });
  return problem.routine->check(
      {problem,
       precision,
       host_a(workload, problem),
       {problem.b(), input, workload.b.data()},
       {problem.c(), HostMatrix::reader_of(precision.output), workload.c.data()},
       {problem.c(), initial}});
}

namespace {

/// Joins what `column_of` gives for each index, which takes about `elements_each` reads.
template <class ColumnOf>
Column joined(Index count, Index rows, Index elements_each, ColumnOf column_of) {
  Column all = zeros(count * rows);
  in_parallel(count, elements_each, [&](Index first, Index end) {
    for (Index i = first; i < end; ++i) {
      const Column column = column_of(i);
      std::copy(column.begin(), column.end(), all.begin() + i * rows);
    }
  });
  return all;
}

/// The sum of the columns that `add(i, sums)` adds for each index.
template <class Add>
Column summed(Index count, Index rows, Index elements_each, Add add) {
  Column total = zeros(rows);
  std::mutex adding;
  in_parallel(count, elements_each, [&](Index first, Index end) {
    Column sums = zeros(rows);
    for (Index i = first; i < end; ++i) add(i, sums.data());
    const std::lock_guard<std::mutex> lock(adding);
    std::transform(sums.begin(), sums.end(), total.begin(), total.begin(), std::plus<>());
  });
  return total;
}

/// For the elements of C x, which are about as large as `typical`.
ErrorBound level3_bound(const HostOperands& h, double typical) {
  return {relative_error(h.precision, h.p.k, h.p.n), typical, false};
}

/// A conditioned triangle keeps elements near 1, but they may be rounded several times.
ErrorBound in_place_bound(const HostOperands& h) { return level3_bound(h, 3 * root(h.p.n)); }

/// A B x, or with A on the right B A x.
Column product_times(const Problem& p, const HostMatrix& a, const HostMatrix& b, const Column& x) {
  return p.on_right ? b * (a * x) : a * (b * x);
}

/// Whether every byte outside C's triangle is as the backend filled it.
bool keeps_other_triangle(const HostMatrix& c, Index element_bytes) {
  const Layout& s = c.layout;
  const auto is_kept = [&](Index col, Index first, Index end) {
    const auto* column =
        static_cast<const unsigned char*>(c.data) + s.offset(0, col) * element_bytes;
    return std::all_of(column + first * element_bytes, column + end * element_bytes,
                       [](unsigned char byte) { return byte == nan_byte; });
  };
  return all_in_parallel(s.cols, s.rows, [&](Index col) {
    return is_kept(col, 0, s.first_row(col)) && is_kept(col, s.end_row(col), s.rows);
  });
}

using Factors = std::vector<std::array<HostMatrix, 2>>;

/// C is one triangle of a sum of products. Row i of that triangle of A B is row i of A times the
/// columns of B up to i, or from i, so a running sum stands in for B x.
ResultCheck triangle_of(const HostOperands& h, const Factors& products, double typical) {
  constexpr Index strip = 16;  // of k, so that either layout uses whole cache lines
  const Problem& p = h.p;
  const Column x = random_signs(p.n);
  const auto add_strip = [&, signs = x.data()](Index number, AnyScalar* sums) {
    const Index first = number * strip;
    for (const auto& [a, b] : products) {
      std::array<AnyScalar, strip> running{};
      for (Index step = 0; step < p.n; ++step) {
        const Index i = p.upper ? p.n - 1 - step : step;
        for (Index inner = first; inner < std::min(first + strip, p.k); ++inner) {
          AnyScalar& sum = running[static_cast<std::size_t>(inner - first)];
          sum += b(inner, i) * signs[i];
          sums[i] += a(i, inner) * sum;
        }
      }
    }
  };
  const Column expected = summed((p.k + strip - 1) / strip, p.n, strip * p.n, add_strip);
  HostMatrix c = h.c;
  c.layout.structure = Structure::triangular;
  return [=] {
    return keeps_other_triangle(c, h.precision.output.bytes()) &&
           level3_bound(h, typical).all(c * x, expected);
  };
}

/// Offsets in C. All of a small product's; otherwise one in each row, one in each column, and the
/// last.
std::vector<Index> sample(const Problem& p) {
  constexpr double small_flop = 1 << 24;
  std::vector<Index> offsets;
  if (p.useful_flop() <= small_flop) {
    for (Index offset = 0; offset < p.m * p.n; ++offset) offsets.push_back(offset);
    return offsets;
  }
  const auto below = [&](Index end) {
    return static_cast<Index>(std::abs(random_at(offsets.size() + 1)) * 0x1p53) % end;
  };
  for (Index row = 0; row < p.m; ++row) offsets.push_back(below(p.n) * p.m + row);
  for (Index col = 0; col < p.n; ++col) offsets.push_back(col * p.m + below(p.m));
  offsets.push_back(p.m * p.n - 1);
  return offsets;
}

/// The sum of the filters with those signs, which has the channels of all the groups.
Column summed_filter(const HostOperands& h, const Column& signs) {
  const ConvolutionShape& s = h.p.convolution;
  const Index run = s.channels_last ? s.filter_channels() : h.p.k;  // of adjacent elements
  Column sum = zeros(h.p.k * s.groups);
  for (Index filter = 0; filter < s.filters; ++filter) {
    const Index group = filter / (s.filters / s.groups);
    for (Index i = 0; i < h.p.k; ++i) {
      sum[static_cast<std::size_t>((i / run * s.groups + group) * run + i % run)] +=
          h.b(i, filter) * signs[static_cast<std::size_t>(filter)];
    }
  }
  return sum;
}

/// Row `row` of the output of one filter, from image `image`.
Column convolve_row(const HostOperands& h, const AnyScalar* filter, Index image, Index row) {
  const ConvolutionShape& s = h.p.convolution;
  const auto offset = [&](Index height, Index width, Index channel, Index y, Index x) {
    return s.channels_last ? (y * width + x) * s.channels + channel
                           : (channel * height + y) * width + x;
  };
  const Index start = image * s.height * s.width * s.channels;
  const Index output_width = s.output_width();
  Column output = zeros(output_width);
  AnyScalar* const sums = output.data();
  Column padded = zeros(s.padded(s.width));  // read once, for all of a filter's columns
  AnyScalar* const line = padded.data();
  for (Index down = 0; down < s.size; ++down) {
    const Index y = row * s.stride + down - s.padding;
    if (y < 0 || y >= s.height) continue;
    for (Index channel = 0; channel < s.channels; ++channel) {
      for (Index x = 0; x < s.width; ++x)
        line[s.padding + x] = h.a[start + offset(s.height, s.width, channel, y, x)] -
                              static_cast<double>(s.zero_point);
      for (Index across = 0; across < s.size; ++across) {
        const double weight = filter[offset(s.size, s.size, channel, down, across)].real();
        for (Index x = 0; x < output_width; ++x) sums[x] += weight * line[x * s.stride + across];
      }
    }
  }
  return output;
}

/// The offset in the images of an element of their patches, or none if it is padding.
std::optional<Index> origin_of_patch(const ConvolutionShape& s, Index element, Index pixel) {
  const Index area = s.size * s.size;
  const Index channel = s.channels_last ? element % s.channels : element / area;
  const Index place = s.channels_last ? element / s.channels : element % area;
  const Index line = pixel / s.output_width();
  const Index image = line / s.output_height();
  const Index y = line % s.output_height() * s.stride + place / s.size - s.padding;
  const Index x = pixel % s.output_width() * s.stride + place % s.size - s.padding;
  if (y < 0 || y >= s.height || x < 0 || x >= s.width) return {};
  return s.channels_last ? ((image * s.height + y) * s.width + x) * s.channels + channel
                         : ((image * s.channels + channel) * s.height + y) * s.width + x;
}

ResultCheck vector_is(const HostOperands& h, const Column& expected, Index terms, double typical) {
  const ErrorBound bound = {relative_error(h.precision, terms), typical};
  return [=] { return bound.all(h.c.first_column(), expected); };
}

/// Element (i, j) of op(C) is `formula(i, j)`, and what C does not store is unchanged.
template <class Formula>
ResultCheck each_element_is(const HostOperands& h, Formula formula) {
  return [h, formula, is_close = ErrorBound{relative_error(h.precision, 1), 1}] {
    const Layout& s = h.c.layout;
    return all_in_parallel(s.rows * s.cols, 1, [&](Index offset) {
      Index i = offset % s.rows;
      Index j = offset / s.rows;
      if (!s.stores(i, j)) return is_close(h.c[offset], h.initial[offset]);
      if (s.transposed) std::swap(i, j);
      return is_close(h.c[offset], formula(i, j));
    });
  };
}

template <class Term>
AnyScalar sum_of(const HostOperands& h, Term term) {
  return summed(h.p.n, 1, 1, [&](Index i, AnyScalar* sum) { *sum += term(i); })[0];
}

ResultCheck number_is(const HostOperands& h, AnyScalar expected) {
  const Format sum = h.precision.output.accumulator();
  return [=, is_close = ErrorBound{relative_error({sum, sum}, h.p.n), root(h.p.n)}] {
    const AnyScalar found = HostMatrix::reader_of(sum)(h.c.data, 0);
    // A real result of complex vectors lies where a complex one has its real part.
    return is_close(h.p.routine->output == Output::real_number ? found.real() : found, expected);
  };
}

}  // namespace

namespace check {

ResultCheck product(const HostOperands& h) {
  const Problem& p = h.p;
  const Column x = random_signs(p.n);
  const Column expected = joined(p.batch, p.m, (p.m + p.n) * p.k, [&](Index z) {
    return product_times(p, h.a.entry(z), h.b.entry(z), x);
  });
  return [=] {
    const Column found = joined(p.batch, p.m, p.m * p.n, [&](Index z) { return h.c.entry(z) * x; });
    return level3_bound(h, root(p.n * p.k)).all(found, expected);
  };
}

ResultCheck trmm(const HostOperands& h) {
  const Column x = random_signs(h.p.n);
  const Column expected = product_times(h.p, h.a, h.initial, x);
  return [=] { return in_place_bound(h).all(h.c * x, expected); };
}

ResultCheck trsm(const HostOperands& h) {
  const Column x = random_signs(h.p.n);
  const Column before = h.initial * x;
  return [=] { return in_place_bound(h).all(product_times(h.p, h.a, h.c, x), before); };
}

ResultCheck gemmt(const HostOperands& h) {
  return triangle_of(h, {{h.a, h.b}}, root(h.p.n * h.p.k));
}

ResultCheck rank_k(const HostOperands& h) {
  const auto diagonal = static_cast<double>(h.p.k);  // where nothing cancels
  return triangle_of(h, {{h.a, h.a.transposed(is_hermitian(h.c.layout.structure))}},
                     root(h.p.n * h.p.k) + diagonal);
}

ResultCheck rank_2k(const HostOperands& h) {
  const bool conjugates = is_hermitian(h.c.layout.structure);
  return triangle_of(h, {{h.a, h.b.transposed(conjugates)}, {h.b, h.a.transposed(conjugates)}},
                     2 * root(h.p.n * h.p.k));
}

ResultCheck gemm_relu(const HostOperands& h) {
  const Problem& p = h.p;
  const std::vector<Index> offsets = sample(p);
  const auto bias = visit_element(h.precision.output, [](auto zero) {
    return +[](Index row, Index k) -> AnyScalar {
      return widened(bias_at<decltype(zero)>(row, k));
    };
  });
  const Column expected = joined(static_cast<Index>(offsets.size()), 1, p.k, [&](Index i) {
    const Index row = offsets[static_cast<std::size_t>(i)] % p.m;
    const Index col = offsets[static_cast<std::size_t>(i)] / p.m;
    AnyScalar sum = bias(row, p.k);
    for (Index inner = 0; inner < p.k; ++inner) sum += h.a(row, inner) * h.b(inner, col);
    return Column{std::max(sum.real(), 0.0)};
  });
  // The product and the bias are each about as large as the root of k.
  const ErrorBound is_close = {relative_error(h.precision, p.k, 1), 2 * root(p.k), false};
  return [=] {
    const auto matches = [&](Index offset, AnyScalar sum) { return is_close(h.c[offset], sum); };
    return std::equal(offsets.begin(), offsets.end(), expected.begin(), matches) &&
           all_in_parallel(p.m * p.n, 1, [&](Index offset) {
             const double element = h.c[offset].real();
             return element >= 0 && std::isfinite(element);
           });
  };
}

ResultCheck convolution(const HostOperands& h) {
  const ConvolutionShape& s = h.p.convolution;
  const Index height = s.output_height();
  const Index width = s.output_width();
  const Column signs = random_signs(s.filters);
  const Column filter = summed_filter(h, signs);
  const Column expected = joined(s.count * height, width, width * h.p.k * s.groups, [&](Index row) {
    return convolve_row(h, filter.data(), row / height, row % height);
  });
  // One image of the output, with a row for each pixel.
  const Index pixels = height * width;
  const HostMatrix image =
      s.channels_last
          ? HostMatrix{{Structure::general, s.filters, pixels}, h.c.read, h.c.data}.transposed(
                false)
          : HostMatrix{{Structure::general, pixels, s.filters}, h.c.read, h.c.data};
  const ErrorBound bound = {relative_error(h.precision, h.p.k, s.filters), root(s.filters * h.p.k),
                            false};
  return [=] {
    const auto sum_channels = [&](Index z) { return image.entry(z) * signs; };
    return bound.all(joined(s.count, pixels, pixels * s.filters, sum_channels), expected);
  };
}

ResultCheck im2col(const HostOperands& h) {
  return each_element_is(h, [h](Index element, Index pixel) {
    const auto origin = origin_of_patch(h.p.convolution, element, pixel);
    return origin ? h.a[*origin] : 0;
  });
}

ResultCheck col2im(const HostOperands& h) {
  const ConvolutionShape& s = h.p.convolution;
  Column expected = zeros(s.input_elements());
  for (Index pixel = 0; pixel < s.output_pixels(); ++pixel) {
    for (Index element = 0; element < h.p.k; ++element) {
      if (const auto origin = origin_of_patch(s, element, pixel))
        expected[static_cast<std::size_t>(*origin)] += h.a(element, pixel);
    }
  }
  return vector_is(h, expected, s.size * s.size, root(s.size * s.size));
}

ResultCheck omatcopy(const HostOperands& h) { return each_element_is(h, h.a); }

ResultCheck dgmm(const HostOperands& h) {
  return each_element_is(h,
                         [h](Index i, Index j) { return h.a(i, j) * h.b[h.p.on_right ? j : i]; });
}

ResultCheck matvec(const HostOperands& h) {
  const Index terms = h.p.routine->takes_diagonals() ? h.a.layout.ld() : h.p.n;
  return vector_is(h, h.a * h.b.first_column(), terms, root(terms));
}

ResultCheck trmv(const HostOperands& h) {
  return vector_is(h, h.a * h.initial.first_column(), h.p.n, 1);
}

ResultCheck trsv(const HostOperands& h) {
  const ErrorBound bound = {relative_error(h.precision, h.p.n), 2};
  return [=] { return bound.all(h.a * h.c.first_column(), h.initial.first_column()); };
}

ResultCheck ger(const HostOperands& h) {
  return each_element_is(
      h, [h](Index i, Index j) { return h.initial(i, j) + h.alpha * h.a[i] * h.b[j]; });
}

ResultCheck syr(const HostOperands& h) {
  return each_element_is(h, [h](Index i, Index j) {
    const AnyScalar sum = h.initial(i, j) + h.alpha * h.a[i] * std::conj(h.a[j]);
    return i == j ? sum.real() : sum;
  });
}

ResultCheck copy(const HostOperands& h) {
  const auto bytes = static_cast<std::size_t>(h.p.n * h.precision.input.bytes());
  return [=] { return std::memcmp(h.c.data, h.a.data, bytes) == 0; };
}

ResultCheck axpy(const HostOperands& h) {
  return each_element_is(h, [h](Index i, Index) { return h.initial[i] + h.alpha * h.a[i]; });
}

ResultCheck scal(const HostOperands& h) {
  return each_element_is(h, [h](Index i, Index) { return h.alpha * h.initial[i]; });
}

ResultCheck dot(const HostOperands& h) {
  return number_is(h, sum_of(h, [&](Index i) { return h.a[i] * h.b[i]; }));
}

ResultCheck nrm2(const HostOperands& h) {
  return number_is(h, std::sqrt(sum_of(h, [&](Index i) { return std::norm(h.a[i]); }).real()));
}

ResultCheck asum(const HostOperands& h) {
  const auto magnitude = [&](Index i) { return std::abs(h.a[i].real()) + std::abs(h.a[i].imag()); };
  return number_is(h, sum_of(h, magnitude));
}

ResultCheck iamax(const HostOperands& h) {
  return [h] { return *static_cast<const Index*>(h.c.data) == peak_index(h.p); };
}

}  // namespace check
}  // namespace cli
