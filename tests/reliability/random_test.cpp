// Random routines, precisions, views and parameters, against the host's reference.

#include <clgemm/tuning/space.hpp>

#include "../support/blas/trial.hpp"
#include "../support/catch.hpp"
#include "../support/draw.hpp"
#include "../support/level3/catalogue.hpp"
#include "../support/level3/trial.hpp"

namespace detail = clgemm::detail;
using detail::Tunable;
using test::Random;
using test::blas::Routine;

namespace {

constexpr int cases_in_a_round = 100;

template <class List>
const auto& any_of(const List& list, Random& random) {
  return list[static_cast<std::size_t>(random.between(0, static_cast<int>(list.size()) - 1))];
}

test::GemmChoice drawn_choice(const detail::Arithmetic& precision, Random& random) {
  for (;;) {
    const auto choice = random.flip() ? test::draw_direct(random) : test::draw_reshaped(random);
    if (choice.fits(test::facts(), precision)) return choice;
  }
}

template <class T>
std::string fault_in_gemm(Random& random) {
  if (!test::supports<T>()) return "none";
  test::Multiply<T> multiply = clgemm::Gemm<T>{test::queue()};
  if (random.flip())
    multiply = test::with_choice<T>(drawn_choice(detail::arithmetic_of<T>, random));
  // Each layout is another program.
  test::Product product = test::laid_out(any_of(test::every_layout, random), 1, 1, 1);
  product.c.row_major = random.flip();
  std::string fault = "none";
  for (int i = 0; i < cases_in_a_round && fault == "none"; ++i) {
    for (clgemm::Index* size : {&product.m, &product.n, &product.k})
      *size = random.between(0, random.flip() ? 90 : 9);
    fault = test::fault_in(multiply, scattered(product, random));
  }
  return fault;
}

template <class... Precisions>
std::string fault_in_any_gemm(Random& random) {
  return any_of(std::array{fault_in_gemm<Precisions>...}, random)(random);
}

detail::Setting drawn(const detail::CallKind& kind, Random& random) {
  if (kind.routine == Tunable::gemm) {
    test::GemmChoice choice = drawn_choice(kind.precision, random);
    choice.slices = random.one_of({1, 1, 3});
    return setting_of(choice);
  }
  const detail::Subject subject{{kind, {}}, {}};
  const detail::Space space(test::facts(), subject, false);
  detail::Setting setting = space.fitted(usual_setting(facts_of(kind.routine).first_family));
  const auto moves = moves_of(setting.family);
  for (int step = 0; step < 12; ++step)
    setting = space.after(setting, any_of(moves, random)).value_or(setting);
  return setting;
}

/// While one exists, `Auto` takes random legal parameters for the routine, as from a tuning file.
class RandomParameters {
 public:
  RandomParameters(const Routine& routine, Random& random) {
    constexpr std::array by_family = {Tunable::axpy, Tunable::dot, Tunable::gemv,
                                      Tunable::gemv, Tunable::ger, Tunable::gemm};
    const Tunable tunable = test::level3::is_copy(routine)
                                ? Tunable::omatcopy
                                : by_family.at(static_cast<std::size_t>(routine.family()));
    const std::size_t letters = facts_of(tunable).letters;
    detail::CallKind kind{tunable,
                          detail::arithmetic_of<test::Int8ToInt32>,
                          {letters > 0 && random.flip(), letters > 1 && random.flip()}};
    for (const detail::Arithmetic& precision : detail::all_precisions) {
      if (precision.name() == std::string(routine.input->name)) kind.precision = precision;
    }
    const detail::TuningEntry entry{{kind}, drawn(kind, random)};
    target_.state().tune_to(&entry);
  }
  RandomParameters(const RandomParameters&) = delete;
  RandomParameters& operator=(const RandomParameters&) = delete;
  ~RandomParameters() { target_.state().tune_to(nullptr); }

 private:
  detail::Target target_{test::queue()};
};

std::string fault_in_round(int seed) {
  static const auto level3 =
      test::level3::joined({test::level3::named(""), test::level3::in_mixed_precisions()});
  Random random(static_cast<unsigned>(seed));
  const int draw = random.between(0, 9);
  if (draw == 0) return fault_in_any_gemm<ALL_PRECISIONS, MIXED_PRECISIONS>(random);
  const Routine& routine = any_of(draw <= 2 ? level3 : test::blas::catalogue(), random);
  std::optional<RandomParameters> parameters;
  if (random.between(0, 3) == 0) parameters.emplace(routine, random);
  return draw <= 2 ? test::level3::fault_in_any(routine, cases_in_a_round, 70, random)
                   : test::blas::fault_in_any(routine, cases_in_a_round, 200, random);
}

}  // namespace

TEST_CASE("100,000 random calls match the reference", "[.thorough][random]") {
  const int first = test::setting("CLGEMM_TEST_SEED", 1);
  for (int seed = first; seed < first + test::setting("CLGEMM_TEST_ROUNDS", 1000); ++seed) {
    INFO("CLGEMM_TEST_SEED=" << seed << " CLGEMM_TEST_ROUNDS=1 clgemm_tests '[random]'");
    CHECK(fault_in_round(seed) == "none");
  }
}
