// The panels' kernels with legal parameters drawn at random. Each set is a program or two.

#include <clgemm/lapack.hpp>

#include "../support/binding.hpp"
#include "check.hpp"

namespace test::lapack {
namespace {

namespace detail = clgemm::detail;
using clgemm::params::Factorization;

/// The factorisation, with parameters that are known only at run time.
template <class T>
Method with_values(const std::string& name, const detail::ParamValues& values) {
  Method tuned = method(name, element<T>().name);
  tuned.perform = [values](const Method& self, const Task& task, Method::Action) {
    const auto handle = detail::Runtime<>::make_handle("sweep", task.queue());
    const auto run = [&](auto problem) {
      const detail::Call call{"sweep", *handle, &values, {}};
      return Method::Result{cl::Event(detail::Engine<decltype(problem)>::enqueue(call, problem))};
    };
    const auto* families = &detail::gemm_families<false>();
    const auto integers = [](const Operand& x) {
      return detail::operand_of(vector_of<std::int32_t>(x));
    };
    const auto a = detail::operand_of(matrix_of<T>(task.a));
    if (self.is("getrf"))
      return run(detail::GetrfProblem{families, a, {integers(task.x)}, integers(task.r)});
    if (self.is("geqrf"))
      return run(detail::GeqrfProblem{families, a, detail::operand_of(vector_of<T>(task.x))});
    const auto triangle = detail::operand_of(matrix_of<T, Structure::hermitian>(task.a));
    return run(detail::PotrfProblem{families, triangle, integers(task.r)});
  };
  return tuned;
}

Method in_any_precision(const std::string& name, const detail::ParamValues& values,
                        Random& random) {
  return random.between(0, 2) == 0 ? with_values<ComplexFloat>(name, values)
                                   : with_values<float>(name, values);
}

Factorization any_strips(Random& random) {
  Factorization p;
  p.strip = random.between(1, 8);
  p.group_size = 1 << random.between(0, 6);
  p.rows_per_item = p.group_size >= 2 * p.strip ? random.between(0, 5) : 0;
  return p;
}

void check_strips(const Factorization& p, int orientation, Random& random) {
  if (p.group_size > facts().max_group_size) return;
  const Index most = p.rows_per_item > 0 ? p.group_size * p.rows_per_item : 100;
  for (const char* name : {"getrf", "geqrf"}) {
    const Method tuned = in_any_precision(name, detail::values_of(p), random);
    INFO(detail::values_of(p).description());
    for (const Index rows : {Index{1}, most / 2 + 1, most})
      check(tuned, varied(sized(rows, p.strip + random.between(0, 12)), orientation, random));
  }
}

}  // namespace

TEST_CASE("the panels of LU and QR take any legal parameters", "[lapack][sweep][long]") {
  Random random = seeded();
  for (int round = 0; round < setting("CLGEMM_TEST_ROUNDS", 16); ++round) {
    const Factorization p = any_strips(random);
    check_strips(p, random.one_of({0, a_by_rows}), random);
  }
}

TEST_CASE("the panels take the strips that trouble PoCL's compiler", "[lapack][sweep][long][ci]") {
  Random random(1);
  for (const int rows_per_item : {0, 1, 4})
    check_strips({128, 64, 3, 8, rows_per_item}, a_by_rows, random);
}

TEST_CASE("the panels of Potrf take any legal parameters", "[lapack][sweep][long]") {
  Random random = seeded();
  for (int round = 0; round < setting("CLGEMM_TEST_ROUNDS", 8); ++round) {
    clgemm::params::Potrf p;
    p.panel = 1 << random.between(1, 5);
    p.group_size = random.between(0, 3) == 0 ? 1 : p.panel << random.between(1, 2);
    if (p.group_size > facts().max_group_size) continue;
    const Method tuned = in_any_precision("potrf", detail::values_of(p), random);
    INFO(detail::values_of(p).description());
    for (const Index order : {1, p.panel, p.panel + p.group_size + 1}) {
      for (const Kind kind : {Kind::random, Kind::zero_middle})
        check(tuned, varied(sized(order, order, 1, kind), random.one_of({0, upper}), random));
    }
  }
}

}  // namespace test::lapack
