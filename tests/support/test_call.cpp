#include "test_call.hpp"

#include <cmath>
#include <sstream>

#include "blocks.hpp"

namespace test {
namespace {

std::size_t at(Index i) { return static_cast<std::size_t>(i); }

Value of_entry(Value scalar, const std::optional<Values>& list, Index entry) {
  return list ? (*list)[at(entry)] : scalar;
}

void convert_scalar(Value& scalar, std::optional<Values>& list, const Element& type, Index count) {
  scalar = type.rounded(scalar);
  if (!list) return;
  Values each;
  for (Index i = 0; i < count; ++i) each.push_back(type.rounded((*list)[at(i) % list->size()]));
  list = each;
}

/// Makes the problem's numbers those that the routine will see.
void adapt(const Routine& routine, Call& call) {
  // Only GEMM has an error bound for inputs that get rounded.
  const bool rounds_inputs = routine.precision == "tf32" && routine.is("level3");
  if (!call.integers && (routine.input->is_integer() || routine.is("search") || rounds_inputs)) {
    call.integers = true;
    call.alpha = std::round(call.alpha.real());
    call.beta = std::round(call.beta.real());
  }
  convert_scalar(call.alpha, call.alphas, *routine.alpha, call.count);
  convert_scalar(call.beta, call.betas, *routine.beta, call.count);
  for (double& entry : call.h) entry = routine.beta->rounded(entry).real();

  if (routine.is("level2") && routine.structure != Structure::general) call.n = call.m;
  if (routine.is("images")) {
    const ConvolutionShape& shape = call.convolution;
    call.m = shape.filters;
    call.n = shape.images * shape.output().height * shape.output().width;
    call.k = shape.channels * shape.filter.height * shape.filter.width;
  }
}

/// The routine's own operands and the epilogue's, each of which gets its type.
std::vector<Parameter> parameters_of(const Routine& routine, Call& call) {
  std::vector<Parameter> all;
  const auto add = [&](const Parameter& parameter, const Element* type) {
    all.push_back(parameter);
    Operand& x = call[parameter.letter];
    x.type = x.narrow != nullptr ? x.narrow : type;
    if (x.quant) x.type = &element<float>();
  };
  for (const Parameter& input : routine.operation->inputs) add(input, routine.input);
  for (const Parameter& output : routine.operation->outputs) add(output, routine.output);
  if (!call.epilogue) return all;

  const EpilogueSpec& e = *call.epilogue;
  if (e.addend == Addend::separate) {
    all.back().read = Read::never;
    add({'D', all.back().shape, Read::if_beta}, routine.addend);
  }
  const char* columns = routine.is("gemv") ? "1" : "n";
  const auto add_vectors = [&](Along along, const char* letters, const Element* type) {
    if (along == Along::rows || along == Along::both) add({letters[0], "m"}, type);
    if (along == Along::cols || along == Along::both) add({letters[1], columns}, type);
    for (const char letter : {letters[0], letters[1]}) {
      call[letter].increment = e.increment;
      call[letter].offset = call.c.offset;
      call[letter].guard = 0;
    }
  };
  const Element* wide = routine.alpha->is_integer() ? &element<float>() : routine.alpha;
  add_vectors(e.bias, "uv", e.has_wide_bias ? wide : routine.addend);
  add_vectors(e.scale, "st", &element<float>());
  add_vectors(e.zero_point_vectors, "pq", routine.input);
  if (call.row_zero_points.exists()) call.row_zero_points.type = call.a.type;
  if (call.col_zero_points.exists()) call.col_zero_points.type = call[routine.inputs().back()].type;
  return all;
}

void shape_images(Operand& x, const std::string& role, const ConvolutionShape& shape) {
  x.form = Form::images;
  x.conjugated = false;
  x.row_major = !shape.channels_last;
  x.images = role == "filters" ? shape.filters : shape.images;
  x.image = role == "filters" ? shape.filter : shape.image;
  if (role == "output") x.image = shape.output();
  const Index groups = role == "filters" ? shape.sliding.groups : 1;
  x.resize(role == "output" ? shape.filters : shape.channels / groups,
           x.images * x.image.height * x.image.width);
}

void shape_operand(const Routine& routine, const Parameter& parameter, Call& call) {
  const auto size = [&](char name) {
    return std::array<Index, 4>{call.m, call.n, call.k, 1}.at(std::string("mnk1").find(name));
  };
  Operand& x = call[parameter.letter];
  std::string shape = parameter.shape;
  if (shape.size() > 2) return shape_images(x, shape, call.convolution);
  if (shape.size() == 1) {
    x.form = Form::vector;
    x.row_major = x.transposed = false;
    return x.resize(size(shape[0]), 1, call.count);
  }
  if (parameter.letter == (routine.is("triangle-update") ? 'C' : 'A')) {
    x.storage = routine.storage;
    x.structure = routine.structure;
  }
  if (routine.is_on_right) std::swap(shape[0], shape[1]);
  x.unit = x.unit && parameter.letter == 'A';
  x.resize(size(shape[0]), size(shape[1]), call.count);
  if (call.shared_ld > 0) x.ld = call.shared_ld;
}

/// Gives the operands their values.
class Filler {
 public:
  Filler(const Routine& routine, const Call& call, std::function<HostBuffer&(char)> buffer_of)
      : routine_(routine), call_(call), buffer_of_(std::move(buffer_of)), random_(call.seed) {}

  void fill(const Parameter& parameter) {
    const char letter = parameter.letter;
    const Operand& x = call_[letter];
    if (const auto given = call_.given.find(letter); given != call_.given.end()) {
      const Values& values = given->second;
      return set(letter, 0, [&](Index row, Index col) {
        return values[at(row * x.view_cols() + col) % values.size()];
      });
    }
    bool is_filled = false;
    for (Index entry = 0; entry < call_.count && (x.is_batch() || !is_filled); ++entry) {
      if (!is_read(parameter.read, entry)) continue;
      set(letter, x.is_batch() ? x.entry_for(entry) : 0, generator_for(letter));
      is_filled = true;
    }
    if (is_filled && routine_.is("solve") && routine_.writes(letter)) multiply_by_a(letter);
    if (is_filled && routine_.is("search")) hide_extremes();
  }

  void plant(const Planted& planted) {
    const Operand& x = call_[planted.letter];
    x.for_each(0, [&](Index row, Index col, Index place) {
      if (row != planted.row || col != planted.col) return;
      buffer_of_(planted.letter).set(place, conjugate_if(x.conjugated, planted.value));
    });
  }

 private:
  using Generator = std::function<Value(Index row, Index col)>;

  bool is_read(Read read, Index entry) const {
    if (read == Read::if_alpha) return of_entry(call_.alpha, call_.alphas, entry) != 0.0;
    if (read == Read::if_beta) return of_entry(call_.beta, call_.betas, entry) != 0.0;
    return read == Read::always;
  }

  void set(char letter, Index entry, const Generator& generate) {
    const Operand& x = call_[letter];
    HostBuffer& buffer = buffer_of_(letter);
    x.for_each(entry, [&](Index row, Index col, Index place) {
      Value value = generate(row, col);
      if (row == col && x.structure == Structure::hermitian) value.imag(not_a_number);
      if (row != col || !x.has_unit_diagonal())
        buffer.set(place, conjugate_if(x.conjugated, value));
    });
  }

  Generator generator_for(char letter) {
    if (const Element* type = call_[letter].type; call_.any_bytes && type->bytes == 1) {
      return [this, type](Index, Index) {
        return random_.between(0, 255) - (is_uint8(type) ? 0 : 128);
      };
    }
    if (letter == 'u' || letter == 'v') return [this](Index i, Index) { return bias(i); };
    if (letter == 's' || letter == 't') {
      return [this](Index, Index) { return random_.one_of({-4, 1, 2, 3, 4, 12}) / 4.0; };
    }
    if (routine_.is("search")) {
      return [this](Index, Index) { return of_magnitude(random_.between(2, 8)); };
    }
    if (letter == 'A' && routine_.is("solve")) {
      const Index width = call_.a.stored_band().below + call_.a.stored_band().above;
      const Index rarity = routine_.input->is_16_bit() ? width / (routine_.is("trsm") ? 6 : 16) : 0;
      return
          [=](Index row, Index col) { return row == col ? pivot() : off_diagonal(width, rarity); };
    }
    if (letter == 'A' && routine_.is("col2im")) {
      return [this](Index row, Index col) {
        return source_of_patch(call_.convolution, row, col) ? any() : not_a_number;
      };
    }
    return [this](Index, Index) { return any(); };
  }

  double any_part() {
    return call_.integers ? random_.between(-3, 3) : random_.between(-99999, 99999) / 1e5;
  }
  Value any() { return {any_part(), routine_.input->is_complex ? any_part() : 0}; }

  double bias(Index i) {
    constexpr std::array extremes = {not_a_number, inf, -inf, 3e38, -3e38, 100.0, -100.0};
    const EpilogueSpec e = call_.epilogue.value_or(EpilogueSpec());
    if (e.has_extreme_bias && at(i) < extremes.size()) return extremes[at(i)];
    // Few types hold the last bit of the wide ones.
    const double whole = random_.between(-9, 9);
    return e.has_wide_bias ? whole + random_.between(0, 2) * 0x1p-9 : whole;
  }

  Value of_magnitude(int size) {
    const int real = routine_.input->is_complex ? random_.between(0, size) : size;
    return {1.0 * real * random_.one_of({1, -1}), 1.0 * (size - real) * random_.one_of({1, -1})};
  }

  /// Among random small integers, a search would always end within the first few.
  void hide_extremes() {
    for (int count = 0; call_.m > 0 && count < 6; ++count) {
      const Index place = call_.x.place(0, random_.between(0, static_cast<int>(call_.m) - 1), 0);
      buffer_of_('x').set(place, of_magnitude(count % 3 == 0 ? 1 : 9));
    }
  }

  /// Powers of two divide integers exactly. Fractions keep the matrix well conditioned.
  Value pivot() {
    if (!call_.integers) {
      const Value fraction = any();
      return fraction + 2.0 * random_.one_of({1, -1});
    }
    const Value turn = routine_.input->is_complex && random_.flip() ? Value(0, 1) : 1;
    return turn * static_cast<double>(random_.one_of({1, -1, 2, -2}));
  }

  /// In 16 bits most integers are zero, so that the right side fits.
  Value off_diagonal(Index width, Index rarity) {
    if (!call_.integers) return any() * (0.5 / std::sqrt(static_cast<double>(width)));
    return random_.between(0, static_cast<int>(rarity)) == 0 ? any() : 0;
  }

  /// So that the solution is as small as the other numbers, and on integers exact.
  void multiply_by_a(char letter) {
    const HostMatrix a(call_.a, buffer_of_('A'));
    const HostMatrix x(call_[letter], buffer_of_(letter));
    const HostMatrix product = routine_.is_on_right ? x * a : a * x;
    set(letter, 0, std::cref(product));
  }

  const Routine& routine_;
  const Call& call_;
  std::function<HostBuffer&(char)> buffer_of_;
  Random random_;
};

/// Its guards would pick other entries, and end other rows.
void upload_lookup(Lookup& lookup) {
  std::vector<std::int32_t> guarded(at(lookup.offset), 1);
  guarded.insert(guarded.end(), lookup.values.begin(), lookup.values.end());
  guarded.resize(std::max<std::size_t>(guarded.size(), 1));
  lookup.buffer = upload(guarded);
}

/// Which entries of a call write each row. Unless it is ragged, each has all the rows of its own.
class Owners {
 public:
  explicit Owners(const Call& call) {
    if (!call.ends) return;
    for (Index entry = 0; entry < call.count; ++entry)
      bounds_.push_back(call.ends->clamped(entry, call.m));
    counts_.resize(at(call.m));
    for (Index entry = 0; entry < call.count; ++entry) {
      for (Index row = bounds_[at(entry)]; row < bounds_[at(entry + 1)]; ++row) ++counts_[at(row)];
    }
  }

  bool has_rows(Index entry) const {
    return !is_ragged() || bounds_[at(entry)] < bounds_[at(entry + 1)];
  }
  bool has_row(Index entry, Index row) const {
    return !is_ragged() || (bounds_[at(entry)] <= row && row < bounds_[at(entry + 1)]);
  }
  /// What a shared row holds is unspecified.
  bool is_shared(Index row) const { return is_ragged() && counts_[at(row)] > 1; }

 private:
  bool is_ragged() const { return bounds_.size() > 1; }

  std::vector<Index> bounds_{0};
  std::vector<int> counts_;
};

bool is_finite(Value value) { return std::isfinite(value.real()) && std::isfinite(value.imag()); }

/// How far a result may be off. The rounding errors of a sum grow about as the root of its count of
/// terms, and then the result rounds once.
double error_bound(const Accumulator& right, Expected::Kind kind, const TestCall& test) {
  const Routine& routine = test.routine;
  const Element& output = *routine.output;
  const double epsilon = routine.beta->is_double() || output.is_double() ? 0x1p-52 : 0x1p-23;
  double relative = (4 + std::sqrt(static_cast<double>(right.terms))) * epsilon;
  if (routine.precision == "tf32") relative += 0x1p-10;
  // Weights may be rounded to the type of 16-bit activations.
  if (routine.input->is_16_bit() && (test.call.a.quant || test.call.b.quant))
    relative += routine.input->epsilon / 2;
  // Each unknown of a solve has been divided and stored.
  if (kind == Expected::residual) relative += 4 * epsilon + output.epsilon;
  // Below its normal range a half has fewer bits.
  const double least = output.is_16_bit() ? (kind == Expected::residual ? 0x1p-12 : 0x1p-14) : 0;
  const double rounding =
      output.is_integer() ? 1 : output.epsilon * (magnitude(right.value) + least);
  return relative * right.magnitudes + rounding;
}

bool is_right(Value found, const Accumulator& right, Expected::Kind kind, const TestCall& test) {
  if (kind == Expected::residual) {
    return is_finite(right.value) && magnitude(right.value) <= error_bound(right, kind, test);
  }
  const Value stored = test.routine.output->rounded(right.value);
  if (!is_finite(stored)) {
    // Whether a sum gives infinity or NaN depends on how it is arranged, but an epilogue's is
    // known.
    if (!test.call.epilogue) return !is_finite(found);
    return std::isnan(stored.real()) ? std::isnan(found.real()) : found == stored;
  }
  if ((kind == Expected::exact && test.call.integers) || right.magnitudes == 0) {
    return found == stored;
  }
  return magnitude(found - stored) <= error_bound(right, kind, test);
}

}  // namespace

std::ostream& operator<<(std::ostream& out, const Verdict& verdict) {
  return out << (verdict ? "right" : verdict.failure);
}

TestCall::TestCall(Routine tested, const Problem& problem)
    : routine(std::move(tested)), call{problem} {
  adapt(routine, call);
  const std::vector<Parameter> parameters = parameters_of(routine, call);
  for (const Parameter& parameter : parameters) shape_operand(routine, parameter, call);
  allocate(parameters);
  for (Lookup* lookup : call.lookups()) upload_lookup(*lookup);
  if (call.epilogue && call.epilogue->addend == Addend::output)
    call.addend = call[routine.outputs().back()];

  if (call.scratch_share) {
    const auto wanted = static_cast<double>(routine.scratch_bytes(call));
    call.scratch_bytes = static_cast<std::size_t>(*call.scratch_share * wanted);
  }
  if (const auto bytes = call.scratch_bytes) {
    call.scratch = *bytes > 0 ? dirty_scratch(*bytes) : cl::Buffer();
  }
}

void TestCall::allocate(const std::vector<Parameter>& parameters) {
  std::map<char, Index> sizes;
  for (const Parameter& parameter : parameters) {
    const Operand& x = call[parameter.letter];
    Index& size = sizes[owner_of(parameter.letter)];
    size = std::max(size, x.extent() + x.guard);
  }
  for (const auto& [letter, size] : sizes) {
    initial_.emplace(letter, HostBuffer(*call[letter].type, size, letter % 32));
  }

  Filler filler(routine, call,
                [this](char letter) -> HostBuffer& { return initial_.at(owner_of(letter)); });
  for (const Parameter& parameter : parameters) filler.fill(parameter);
  for (const Planted& planted : call.planted) filler.plant(planted);

  for (auto& [letter, contents] : initial_) {
    Operand& x = call[letter];
    if (x.quant) {
      x.buffer = upload(replace_by_blocks(x, contents, call.integers, call.seed));
    } else if (x.packed_layout) {
      x.buffer = upload(packed_by_host(x, contents, *x.packed_layout, letter == 'A'));
    } else {
      x.buffer = upload(contents.bytes());
    }
  }
  for (const Parameter& p : parameters) call[p.letter].buffer = call[owner_of(p.letter)].buffer;
}

TestCall::Buffers TestCall::fetched() const {
  Buffers now = initial_;
  for (auto& [letter, contents] : now) {
    if (!call[letter].packed_layout && !call[letter].quant) contents.fetch(call[letter].buffer);
  }
  return now;
}

bool TestCall::is_untouched() const {
  const Buffers now = fetched();
  return std::all_of(now.begin(), now.end(), [&](const auto& one) {
    return one.second.bytes() == initial_.at(one.first).bytes();
  });
}

std::string TestCall::mismatch(const Expected& expected, Index entry, const HostBuffer& found,
                               const std::function<bool(Index row)>& is_checked) const {
  const Operand& x = call[expected.letter];
  std::string first;
  x.for_each(entry, [&](Index row, Index col, Index place) {
    const Value value = conjugate_if(x.conjugated, found.get(place));
    const Accumulator& right = expected.values.at(row, col);
    const bool must_be_real = row == col && x.structure == Structure::hermitian;
    if (!first.empty() || !is_checked(row)) return;
    if (is_right(value, right, expected.kind, *this) && (!must_be_real || value.imag() == 0))
      return;
    std::ostringstream out;
    out.precision(17);
    out << expected.letter << "(" << row << ", " << col << ") of batch entry " << entry << " is "
        << value << (expected.kind == Expected::residual ? ", with a residual of " : ", not ")
        << right.value;
    first = out.str();
  });
  return first;
}

Verdict TestCall::verify() const {
  const Buffers now = fetched();
  Buffers allowed = initial_;
  const Owners owners(call);
  for (Index entry = 0; entry < call.count; ++entry) {
    if (!owners.has_rows(entry)) continue;
    const auto is_checked = [&](Index row) {
      return owners.has_row(entry, row) && !owners.is_shared(row);
    };
    const auto reader = [&](const Buffers& buffers) {
      return [&, from = &buffers](char letter) {
        return HostMatrix(call[letter], from->at(owner_of(letter)), call[letter].entry_for(entry));
      };
    };
    const HostCall host{routine,
                        call,
                        of_entry(call.alpha, call.alphas, entry),
                        of_entry(call.beta, call.betas, entry),
                        reader(initial_),
                        reader(now)};
    for (const Expected& expected : routine.operation->reference(host)) {
      const HostBuffer& found = now.at(owner_of(expected.letter));
      const std::string failure = mismatch(expected, entry, found, is_checked);
      if (!failure.empty()) return failed(failure);
      HostBuffer& written = allowed.at(owner_of(expected.letter));
      call[expected.letter].for_each(entry, [&](Index row, Index, Index place) {
        if (owners.has_row(entry, row)) written.take_bits(place, found);
      });
    }
  }
  for (const auto& [letter, contents] : now) {
    const Index stray = contents.first_difference(allowed.at(letter));
    if (stray >= 0)
      return failed("a stray write to place " + std::to_string(stray) + " of " + letter);
  }
  return {};
}

Verdict TestCall::run() const {
  try {
    return start().wait() == CL_SUCCESS ? verify() : failed("the event failed");
  } catch (const clgemm::Error& error) {
    return failed(std::string("it threw \"") + error.what() + "\"");
  }
}

Values TestCall::output() const {
  if (start().wait() != CL_SUCCESS) return {};
  const char letter = routine.outputs().back();
  HostBuffer now = initial(letter);
  now.fetch(call[letter].buffer);
  Values values;
  for (const Index place : call[letter].places()) {
    values.push_back(conjugate_if(call[letter].conjugated, now.get(place)));
  }
  return values;
}

Verdict TestCall::failed(const std::string& failure) const {
  std::ostringstream out;
  out << routine.title() << ": " << failure << "\n  " << call;
  return {out.str()};
}

}  // namespace test
