#include "cases.hpp"

#include <algorithm>
#include <clgemm/engines/gemm/ranking.hpp>
#include <clgemm/engines/problems.hpp>
#include <memory>
#include <set>

#include "../backend.hpp"
#include "../selection.hpp"

namespace cli {
namespace {

namespace detail = clgemm::detail;
using detail::DeviceInfo;
using detail::GemmFamily;
using Kind = Case::Kind;

const detail::GemmFamilies& all_families() { return detail::gemm_families<true>(); }

/// A row of `clgemm bench`. Its letters are those of the row's name, or nhwc.
Problem problem_of(const char* routine, const Arithmetic& precision, const std::string& shape,
                   const std::string& letters) {
  Selection s;
  s.routines = {routine};
  s.shapes = {shape};
  if (letters == "nhwc") s.orders = {letters};
  if (letters.find('R') != std::string::npos) s.sides = {"R"};
  if (letters.find('U') != std::string::npos) s.uplos = {"U"};
  if (const std::size_t at = letters.find_first_of("NT"); at != std::string::npos)
    s.trans = {letters.substr(at)};
  return select_problems(s, precision).front();
}

Arithmetic precision_named(const char* name) {
  return routine_named("gemm").variant(name)->precision;
}

/// Its name has the precision after the routine, as in the log.
Case checked(const Arithmetic& precision, const Problem& p) {
  const std::string sizes = p.is("gemm") ? p.name() : p.name().substr(p.name().find(' ') + 1);
  return {text({p.routine_name(), " ", precision.name(), " ", sizes}), Kind::checked, precision,
          [p](Index) { return p; }};
}

Case checked(const char* routine, const char* precision, const std::string& shape,
             const char* letters = "") {
  const Arithmetic arithmetic = precision_named(precision);
  return checked(arithmetic, problem_of(routine, arithmetic, shape, letters));
}

/// For one of the `untimed_routines`, which takes its sizes as another routine does.
Case checked_like(const char* other, const char* routine, const std::string& shape,
                  const char* letters = "") {
  Problem p = problem_of(other, arithmetic_of<float>, shape, letters);
  for (const Routine& row : untimed_routines()) {
    if (std::string_view(routine) == row.names.real) p.routine = &row;
  }
  return checked(arithmetic_of<float>, p);
}

/// The same case with weights in a. A single copy will do, as nothing is timed.
Case with_weights(const char* format, const Case& plain) {
  Problem p = plain.problem(0);
  Weights weights = weights_named(format);
  weights.cycled_bytes = 0;
  p.weights = weights;
  return checked(plain.precision, p);
}

Case timed(const char* routine, const char* precision, std::string (*shape)(Index side),
           const char* letters = "", const char* remark = "") {
  const Arithmetic arithmetic = precision_named(precision);
  return {text({"timed ", routine, " ", precision, remark, *letters != '\0' ? " " : "", letters}),
          Kind::timed, arithmetic,
          [=](Index side) { return problem_of(routine, arithmetic, shape(side), letters); }};
}

// ---- One family of GEMM kernels ----

detail::Operand operand_of(const cl::Buffer& buffer, const Layout& x, const Format& format) {
  const detail::Geometry stored = {x.rows, x.cols, x.ld()};
  return {x.transposed ? stored.transposed() : stored, buffer(), format};
}

/// What the family would offer `Auto`, or else its struct's defaults.
detail::ParamValues values_for(const GemmFamily& family, const DeviceInfo& device,
                               const detail::GemmShape& shape) {
  detail::Ranking ranking(device, shape, true);
  family.offer(ranking, device, shape);
  const std::optional<detail::GemmConfig>& best = ranking.best();
  return best ? best->values : default_values(family.params);
}

/// The values go in as a user's struct does, so there is no fallback.
Call call_family(const GemmFamily& family, const Arithmetic& x, const DeviceOperands& v) {
  const auto handle = detail::Runtime<>::make_handle("gemm", v.queue());
  const auto alone = std::make_shared<const detail::GemmFamilies>(
      detail::GemmFamilies{{&family}, all_families().request_self_test});
  const detail::GemmProblem product = {v.any_alpha,
                                       operand_of(v.buffers[slot_a], v.p.a(), x.input),
                                       operand_of(v.buffers[slot_b], v.p.b(), x.input),
                                       0,
                                       operand_of(v.buffers[slot_c], v.p.c(), x.output),
                                       x.math,
                                       alone.get()};
  const detail::GemmShape shape = detail::GemmShape::of(product);
  const detail::ParamValues values =
      values_for(family, detail::info_of(v.queue.getInfo<CL_QUEUE_DEVICE>()()), shape);
  if (values.broken_rule(x) != nullptr || !family.accept(values, shape))
    throw Unavailable(text({"it has no kernel for ", x.name()}));
  return [handle, alone, product, values] {
    const cl::Event done(
        detail::Engine<detail::GemmProblem>::enqueue({"gemm", *handle, &values}, product));
  };
}

/// A case of gemm, on that family whatever `Auto` would take.
Case in_family(const GemmFamily& family, Case gemm) {
  const auto row = std::make_shared<Routine>(routine_named("gemm"));
  row->names.blas = nullptr;
  row->variants = {{gemm.precision, [&family, x = gemm.precision](const DeviceOperands& v) {
                      return call_family(family, x, v);
                    }}};
  gemm.name.replace(gemm.name.find("gemm"), 4, text({"family ", family.name}));
  gemm.problem = [row, usual = gemm.problem](Index side) {
    Problem p = usual(side);
    p.routine = row.get();
    return p;
  };
  return gemm;
}

// Neither fills whole tiles. The lines of the second are aligned, so they are loaded as vectors.
constexpr const char* odd = "261x133x99";
constexpr const char* aligned = "272x144x176";

std::vector<Case> of_families(const DeviceInfo& device, const char* shape, const char* letters) {
  std::vector<Case> cases;
  for (const GemmFamily* family : all_families().list) {
    if (!device.capabilities.has(family->needs)) continue;
    std::vector<const char*> precisions = {"half", "bfloat16-float", "int8-int32"};
    if (family->needs.empty()) precisions = {"float"};
    for (const char* precision : precisions)
      cases.push_back(in_family(*family, checked("gemm", precision, shape, letters)));
  }
  return cases;
}

/// A maker's generations of one instruction share a name, and so a case.
std::vector<Case> of_absent_families(const DeviceInfo& device) {
  std::set<std::string> names;
  for (const GemmFamily* family : all_families().list) {
    if (device.capabilities.has(family->needs)) names.insert(family->name);
  }
  std::vector<Case> cases;
  for (const GemmFamily* family : all_families().list) {
    if (!names.insert(family->name).second) continue;
    const Finding skip = {Verdict::skipped, text({"the device lacks its instruction, which needs ",
                                                  family->hardware})};
    cases.push_back(
        {text({"family ", family->name}), Kind::checked, arithmetic_of<float>, nullptr, skip});
  }
  return cases;
}

// ---- The list ----

/// Those that build quickly come early, so that a slow compiler gets through more engines.
std::vector<Case> of_each_engine() {
  return {checked("axpy", "float", "100003"),
          checked("dot", "float", "100003"),
          checked("gemm", "half", aligned, "TN"),
          checked("gemv", "float", "517x2309", "N"),
          checked("gemv", "float", "517x2309", "T"),
          checked("ger", "float", "261x133"),
          checked("trsv", "float", "517", "LN"),
          checked("omatcopy", "float", "261x133", "T"),
          checked_like("convolution", "im2col", "3:19x17x5,stride=2"),
          checked("gemm", "float", odd, "NT"),
          checked("gemm", "int8-int32", aligned, "TN"),
          checked("symm", "float", "261x133", "LL"),
          checked("syrk", "float", "261x99", "LN"),
          checked("trsm", "float", "301x45", "LLN"),
          checked("convolution", "float", "3:19x17x5,filters=21"),
          checked("gemm", "half", "5:45x37x29", "NN"),
          checked("gemm-relu", "half", odd, "NN"),
          checked("gemm-packed", "half", odd, "NN")};
}

std::vector<Case> of_other_kernels() {
  return {checked("gemm", "float", "19x13x4099", "TN"),  // which a GPU splits along k
          checked("convolution", "half", "3:19x17x24,filters=21,stride=2", "nhwc"),
          checked("depthwise", "half", "3:19x17x24", "nhwc"),
          checked("depthwise", "float", "3:19x16x5,stride=2,padding=0,extra_padding=1"),
          checked("convolution-packed", "int8-int32", "3:19x17x32,groups=2,zero_point=9", "nhwc"),
          checked("trmm", "float", "45x301", "RUT"),
          checked("syr2k", "half", "133x99", "UT"),
          checked("symv", "float", "517", "U"),
          checked("gbmv", "float", "517x7", "T"),  // whose short sums suit the general kernel
          checked("gemv", "half", "517x2309", "T"),
          checked("gemv", "int8-int32", "517x2309", "T"),
          checked("nrm2", "float", "100003"),
          checked("iamax", "float", "100003"),
          checked_like("gemm", "gemv-batch", "5:45x1x29"),
          checked_like("axpy", "axpy-batch", text({axpy_batch_count * 143})),
          checked_like("convolution", "col2im", "3:19x17x5,stride=2", "nhwc"),
          checked("potrf", "float", "301", "L"),
          checked("getrf", "float", "301x261"),
          checked("geqrf", "float", "301x133"),
          checked("potrf", "float", "45:13", "U"),
          checked("getrf", "float", "45:13"),
          checked("gemm", "bfloat16", odd, "NN"),
          checked("gemm", "complex-float", odd, "NN"),
          checked("gemm", "double", odd, "NN")};
}

/// N counts the tokens. Few of them take other kernels than many do.
std::vector<Case> of_weights() {
  return {with_weights("q4_0", checked("gemm", "float", "261x1x2336", "TN")),
          with_weights("q5_0", checked("gemm", "bfloat16", "261x2x800", "TN")),
          with_weights("q4_k", checked("gemm", "half", "261x13x768", "TN")),
          with_weights("q6_k", checked("gemm", "bfloat16", "261x133x768", "TN")),
          with_weights("mxfp4", checked("gemm", "float", "261x133x96", "TN")),
          with_weights("bfloat16", checked("gemm", "float", "261x3x517", "TN")),
          with_weights("q8_0", checked("gemv", "float", "517x2336", "T")),
          with_weights("q5_k", checked_like("omatcopy", "omatcopy-quantized", "768x133", "N"))};
}

std::vector<Case> of_speeds(const DeviceInfo& device) {
  const auto square = [](Index side) { return text({side}); };
  const auto smaller = [](Index side) { return text({side / 2}); };
  const auto larger = [](Index side) { return text({2 * side}); };
  const auto skinny = [](Index side) { return text({2 * side, "x16x", 2 * side}); };
  const auto vector = [](Index side) { return text({4 * side * side}); };
  const auto images = [](Index side) {
    return text({side / 128, ":28x28x", std::min<Index>(side / 8, 128)});
  };
  std::vector<Case> cases = {timed("gemm", "float", square, "NN", " small"),
                             timed("gemm", "float", square, "NN"),
                             timed("gemm", "half", square, "TN"),
                             timed("gemv", "float", larger, "N"),
                             timed("gemv", "float", larger, "T"),
                             timed("gemm", "int8-int32", square, "TN"),
                             timed("axpy", "float", vector),
                             timed("dot", "float", vector),
                             timed("gemm", "float", skinny, "TN", " skinny"),
                             timed("convolution", "float", images),
                             timed("trsm", "float", square, "LLN"),
                             timed("gemm", "double", smaller, "NN")};
  cases.front().kind = Kind::first_timed;

  // Shows what the matrix units gain.
  for (const GemmFamily* family : all_families().list) {
    if (!detail::portable_capabilities.has(device.capabilities) &&
        std::string_view(family->name) == "direct")
      cases.push_back(in_family(*family, timed("gemm", "half", square, "TN")));
  }
  return cases;
}

bool has_words(const Case& x, const std::string& wanted) {
  const Words name = split(in_capitals(x.name), ' ');
  const Words words = split(in_capitals(wanted), ' ');
  return std::all_of(words.begin(), words.end(), [&](const std::string& word) {
    return std::count(name.begin(), name.end(), word) > 0;
  });
}

}  // namespace

std::vector<Case> cases_for(const DeviceInfo& device) {
  std::vector<Case> cases;
  // Between NN and TT, the lines of each of a family's inputs run both ways.
  for (const auto& more :
       {of_families(device, odd, "NN"), of_each_engine(), of_families(device, aligned, "TT"),
        of_other_kernels(), of_weights(), of_speeds(device), of_absent_families(device)})
    cases.insert(cases.end(), more.begin(), more.end());
  for (Case& x : cases) {
    if (x.precision.input.is_double() && !device.has_double)
      x.ours = {Verdict::skipped, "the device has no double precision"};
  }
  return cases;
}

std::vector<Case> selected(const std::vector<Case>& cases, const Words& only) {
  for (const std::string& words : only) {
    if (std::none_of(cases.begin(), cases.end(), [&](auto& x) { return has_words(x, words); }))
      throw UsageError("--only: no case has the words '" + words + "' in its name");
  }
  const auto is_named = [&](const Case& x) {
    return only.empty() ||
           std::any_of(only.begin(), only.end(), [&](auto& words) { return has_words(x, words); });
  };
  const bool needs_side = std::any_of(cases.begin(), cases.end(),
                                      [&](const Case& x) { return x.is_timed() && is_named(x); });
  std::vector<Case> chosen;
  std::copy_if(cases.begin(), cases.end(), std::back_inserter(chosen), [&](const Case& x) {
    return is_named(x) || (needs_side && x.kind == Kind::first_timed);
  });
  return chosen;
}

Index side_for(const DeviceInfo& device, double first_seconds) {
  constexpr double most_seconds = 0.1;
  const auto suits = [&](Index side) {
    const double scale = static_cast<double>(side) / first_side;
    const Index largest_bytes = 16 * side * side;
    return first_seconds * scale * scale * scale <= most_seconds &&
           2 * largest_bytes <= device.max_buffer_bytes;
  };
  Index side = 4096;
  while (side > 128 && !suits(side)) side /= 2;
  return side;
}

Words capability_names(const DeviceInfo& device) {
  using detail::Capability;
  Words names;
  if (device.capabilities.has(Capability::sub_groups)) names.emplace_back("sub-groups");
  if (device.capabilities.has(Capability::dot_product)) names.emplace_back("int8 dot products");
  if (device.capabilities.has(Capability::images)) names.emplace_back("images");
  for (const GemmFamily* family : all_families().list) {
    if (!family->needs.empty() && device.capabilities.has(family->needs))
      names.push_back(text({"matrix units (", family->name, ")"}));
  }
  return names;
}

}  // namespace cli
