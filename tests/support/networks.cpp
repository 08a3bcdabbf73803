#include "networks.hpp"

namespace test {
namespace {

Problem batched_as(Problem problem, Index count, Batching a, Batching b, Batching c) {
  problem.count = count;
  if (!problem.a.prepacked) problem.a.batching = a;
  if (!problem.b.prepacked) problem.b.batching = b;
  problem.c.batching = c;
  if (problem.epilogue && problem.epilogue->addend == Addend::separate) problem.addend.batching = a;
  return problem;
}

Problem resized(Problem problem, Index m, Index n, Index k) {
  problem.m = m;
  problem.n = n;
  problem.k = k;
  return problem;
}

Problem with_alpha(Problem problem, Value alpha) {
  problem.alpha = alpha;
  problem.alphas.reset();
  return problem;
}

Problem without_beta(Problem problem) {
  problem.beta = 0;
  problem.betas.reset();
  return problem;
}

}  // namespace

Problem with_alignment(Problem problem, Alignment alignment) {
  for (const char letter : {'A', 'B', 'C', 'D'}) {
    Operand& x = problem[letter];
    x.alignment = alignment;
    x.padding = 1;
    x.offset = alignment == Alignment::odd ? 3 : 16;
    x.guard = alignment == Alignment::all ? 0 : 8;
  }
  problem.c.guard = 40;
  return problem;
}

Problem layer_of(const std::string& layouts, Index m, Index n, Index k) {
  return with_alignment(scaled_by(laid_out(layouts, m, n, k), {-2, 1}, {3, -1}), Alignment::odd);
}

Problem convolving(const ConvolutionShape& shape) {
  Problem problem = layer_of("NNN", 1, 1, 1);
  problem.convolution = shape;
  return problem;
}

Problem batched(Problem problem, Index count, Batching batching) {
  return batched_as(std::move(problem), count, batching, batching, batching);
}

Problem with_lists(Problem problem) {
  problem.alphas = {{2, 1}, 0, -1, 0, 3};
  problem.betas = {0, {-2, 1}, 1, 0, 2};
  return problem;
}

Problem with_epilogue(Problem problem, const EpilogueSpec& epilogue) {
  problem.epilogue = epilogue;
  return problem;
}

Problem with_full_epilogue(Problem problem, Index increment) {
  EpilogueSpec epilogue{Along::both, Activation::leaky_relu, 0.25};
  epilogue.increment = increment;
  epilogue.addend = Addend::separate;
  epilogue.expression = {"col == row + 2 ? -INFINITY : value + (row - 2 * col)",
                         [](double value, Index row, Index col) {
                           return col == row + 2 ? -inf
                                                 : value + static_cast<double>(row - 2 * col);
                         }};
  problem.addend.row_major = !problem.c.row_major;
  return with_epilogue(std::move(problem), epilogue);
}

Problem with_packed(Problem problem, const std::string& operands,
                    const std::optional<PackedLayout>& layout) {
  for (const char letter : operands) {
    problem[letter].batching = Batching::none;
    problem[letter].prepacked = true;
    problem[letter].packed_layout = layout;
  }
  return problem;
}

Problem with_planes(Problem problem, const std::string& operands) {
  if (contains(operands, "A")) problem.a.planes = {7, 4, 2};
  if (contains(operands, "C")) problem.c.planes = {11, 20, 1};
  return problem;
}

Problem in_groups(Problem problem, Index groups) {
  problem.convolution.sliding.groups = groups;
  return problem;
}

Problem in_channel_ranges(Problem problem, Index before) {
  for (const char letter : {'B', 'C', 'D'}) {
    problem[letter].channels_before = before;
    problem[letter].channels_after = before * (letter - 'B');
  }
  return problem;
}

Problem with_zero_points(Problem problem, const std::string& unsigned_inputs,
                         const std::string& centered) {
  for (const char letter : unsigned_inputs) problem[letter].narrow = &element<std::uint8_t>();
  EpilogueSpec epilogue = problem.epilogue.value_or(EpilogueSpec());
  if (contains(centered, "A")) epilogue.zero_point_vectors = Along::rows;
  if (contains(centered, "B")) epilogue.col_zero_point = contains(unsigned_inputs, "B") ? 201 : -7;
  problem.any_bytes = true;
  return with_epilogue(std::move(problem), epilogue);
}

ConvolutionShape any_convolution(bool channels_last, Random& random) {
  const auto pair = [&](int least, int most) {
    return HeightWidth{random.between(least, most), random.between(least, most)};
  };
  ConvolutionShape s{channels_last, random.between(1, 3),  random.one_of({1, 2, 3, 5}),
                     pair(1, 11),   random.between(1, 20), pair(1, 4)};
  s.sliding = {pair(1, 4), pair(0, 3), pair(1, 4), random.flip(), 1, pair(0, 2)};
  s.image.height = std::max(s.image.height, s.sliding.dilation.height * (s.filter.height - 1) + 1);
  s.image.width = std::max(s.image.width, s.sliding.dilation.width * (s.filter.width - 1) + 1);
  return s;
}

Problem any_patches(const ConvolutionShape& shape, bool by_rows, Random& random) {
  Problem problem;
  problem.convolution = shape;
  problem.beta =
      random.flip() ? 0 : Value{1.0 * random.one_of({1, -2}), 1.0 * random.between(0, 1)};
  for (const char letter : {'A', 'B', 'C'}) {
    problem[letter].row_major = by_rows;
    problem[letter].conjugated = random.flip();
    problem[letter].offset = random.between(0, 3);
    problem[letter].padding = random.between(0, 2);
    problem[letter].channels_before = random.one_of({0, 0, 2});
    problem[letter].channels_after = random.one_of({0, 0, 1});
  }
  return problem;
}

Problem any_vector_batch(const VectorBatch& shape, Random& random) {
  Problem problem{shape.rows, shape.cols, 1, {shape.row_major}};
  problem.count = shape.count;
  for (const char letter : {'A', 'x', 'y'}) {
    constexpr std::array batchings = {Batching::strided, Batching::listed, Batching::stride_0,
                                      Batching::periodic};
    Operand& x = problem[letter];
    x.batching = batchings.at(static_cast<std::size_t>(random.between(0, letter == 'y' ? 1 : 3)));
    x.period = random.between(1, 3);
    x.padding = random.between(0, 2);
    x.increment = random.one_of({1, 1, 2, -1, -3});
    x.offset = shape.is_aligned ? random.between(0, 1) : 2 * random.between(0, 2) + 1;
    x.conjugated = random.flip();
  }
  const auto scalar = [&] {
    return Value{1.0 * random.one_of({-2, 1, 3}), 1.0 * random.between(0, 1)};
  };
  problem.alpha = scalar();
  problem.beta = random.flip() ? 0 : scalar();
  for (std::optional<Values>* list : {&problem.alphas, &problem.betas}) {
    Values values(static_cast<std::size_t>(shape.count));
    for (Value& value : values) value = random.between(0, 3) == 0 ? 0 : scalar();
    if (random.flip()) *list = values;
  }
  return shape.is_aligned ? aligned(problem) : problem;
}

Problem any_dot_batch(const VectorBatch& shape, Random& random) {
  Problem problem = any_vector_batch(shape, random);
  if (random.flip()) std::swap(problem.x, problem.y);
  problem.r.batching = Batching::strided;
  problem.r.alignment = Alignment::any;
  problem.r.offset = random.between(0, 3);
  problem.r.padding = random.between(0, 2);
  problem.r.conjugated = random.flip();
  return problem;
}

Problems batches_of(const Problem& base) {
  using B = Batching;
  constexpr std::array<std::array<Batching, 3>, 9> choices = {
      {{B::strided, B::strided, B::strided},
       {B::strided, B::none, B::strided},
       {B::none, B::strided, B::interleaved},
       {B::none, B::none, B::strided},
       {B::stride_0, B::periodic, B::strided},
       {B::interleaved, B::interleaved, B::interleaved},
       {B::listed, B::listed, B::listed},
       {B::listed_twice, B::stride_0, B::strided},
       {B::periodic, B::none, B::listed}}};
  Problems problems = {batched(without_beta(base), 4), batched(with_alpha(base, 3), 4),
                       batched(base, 0), batched(base, 0, B::listed), batched(base, 1, B::listed)};
  for (const auto& [a, b, c] : choices) problems.push_back(batched_as(base, 5, a, b, c));
  return problems;
}

Problems planes_of(const Problem& base) {
  // The last plane takes the rest of the rows, or the rows end before the planes do.
  const std::array<Planes, 5> shapes = {
      {{7, 3, 2}, {1, Index{1} << 30, 1}, {16, 40, 3}, {base.m - 1, 2, 5}, {32, 2, 1}}};
  Problems problems = {base};
  for (std::size_t i = 0; i < shapes.size(); ++i) {
    Problem& problem = problems.emplace_back(i % 2 == 0 ? base : without_beta(base));
    if (base.a.planes) problem.a.planes = shapes[i];
    if (base.c.planes) problem.c.planes = shapes[(i + 2) % shapes.size()];
  }
  return problems;
}

Problems sizes_of(const Problem& base) {
  return {base,
          without_beta(base),
          resized(base, 1, 1, 1),
          resized(base, base.m, 1, base.k),
          resized(base, 1, base.n, base.k),
          resized(base, base.m, base.n, 1),
          resized(base, 32, 16, 32),
          resized(base, 0, base.n, base.k)};
}

Problems without_products(const Problem& base) {
  Problem empty = resized(base, base.m, base.n, 0);
  empty.convolution.channels = 0;
  return {with_alpha(base, 0), without_beta(with_alpha(base, 0)), empty};
}

Problems slidings_of(const Problem& base) {
  const std::array<std::pair<HeightWidth, clgemm::Sliding>, 15> choices = {
      {{3, {1, 1}},
       {3, {2, 0}},
       {3, {1, 2, 2}},
       {{2, 3}, {{2, 1}, {0, 2}, {3, 1}}},
       {{3, 2}, {{1, 3}, {1, 0}, {1, 2}, true}},
       {3, {1, 1, 1, true}},
       {{1, 5}, {1, {0, 2}}},
       {2, {3, 4}},  // some windows see padding alone
       {base.convolution.image, {}},
       {1, {2, 1}},
       {1, {}},
       {3, {2, 0, 1, false, 1, 1}},  // as TensorFlow pads
       {{4, 2}, {1, {1, 0}, 1, true, 1, {1, 7}}},
       {5, {1, 2}},
       {5, {2, 1, 1, true, 1, 1}}}};
  Problems problems;
  for (const auto& [filter, sliding] : choices) {
    Problem problem = problems.size() % 2 == 0 ? base : without_beta(base);
    problem.convolution.filter = filter;
    problem.convolution.sliding = sliding;
    problem.convolution.sliding.groups = base.convolution.sliding.groups;
    if (problems.size() % 3 == 2) problem.convolution.images = 1;
    problems.push_back(problem);
  }
  return problems;
}

}  // namespace test
