// Random routines, precisions, views and parameters, against the host's reference.

#include <pthread.h>

#include <clgemm/tuning/search_space.hpp>
#include <iostream>

#include "../networks/patches_trial.hpp"
#include "../networks/vector_batch_trial.hpp"
#include "../support/blas/trial.hpp"
#include "../support/catch.hpp"
#include "../support/draw.hpp"
#include "../support/level3/catalogue.hpp"
#include "../support/level3/trial.hpp"
#include "../support/networks/sweeps.hpp"

namespace detail = clgemm::detail;
using detail::Tunable;
using test::Random;
using test::blas::Routine;

namespace {

constexpr int cases_in_a_round = 250;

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

namespace networks = test::networks;

networks::Windows drawn_windows(bool channels_last, Random& random) {
  const auto drawn = test::patches::draw_case({channels_last, false}, random);
  return {channels_last, drawn.count,  random.one_of({1, 3, 16}), drawn.size, random.between(1, 20),
          drawn.filter,  drawn.sliding};
}

std::string fault_in_layers(Random& random) {
  using namespace networks;
  const bool convolves = random.flip();
  const networks::Routine routine =
      convolves
          ? any_of(Routines{convolution<float>(), convolution<clgemm::half>(),
                            convolution<float, GemmMobile>(), convolution<float, LayeredDirect>()},
                   random)
          : any_of(Routines{gemm<float>(), gemm<float, GemmMobile>(), gemm<float, LayeredDirect>()},
                   random);
  // Each of these is another program.
  Layer layer = layer_of(any_of(std::array{"NNN", "NTN", "TNT", "TTT", "TNN"}, random), 1, 1, 1);
  if (random.flip()) layer = with_every_step(layer, random.one_of({1, -2}));
  if (!convolves && random.flip()) layer = with_lists(batched(layer, 1));
  if (!convolves && layer.a.row_major && random.flip()) layer = with_planes(layer, "A");
  const bool channels_last = random.flip();

  std::string fault = "none";
  for (int i = 0; i < cases_in_a_round && fault == "none"; ++i) {
    for (clgemm::Index* size : {&layer.m, &layer.n, &layer.k}) *size = random.between(1, 40);
    if (convolves) layer.windows = drawn_windows(channels_last, random);
    if (layer.c.spread != Spread::no_batch) {
      const auto spreads = {Spread::strided, Spread::listed, Spread::interleaved};
      layer = batched(layer, random.between(0, 5), any_of(std::vector(spreads), random));
    }
    fault = fault_in(routine, layer);
  }
  return fault;
}

template <class T>
std::string fault_in_vector_batches(Random& random) {
  using namespace test::vector_batch;
  const bool is_axpy = random.flip();
  const bool row_major = random.flip();
  std::string fault = "none";
  for (int i = 0; i < cases_in_a_round && fault == "none"; ++i) {
    const Case c = draw_case({random.between(1, 6), random.between(1, 50),
                              is_axpy ? 0 : random.between(1, 50), row_major, random.flip()},
                             random);
    fault = is_axpy ? fault_in_axpy<T>(clgemm::Axpy<T>{test::queue()}, c, random)
                    : fault_in_gemv<T>(clgemm::Gemv<T>{test::queue()}, c, random);
  }
  return fault;
}

template <class T>
std::string fault_in_networks(Random& random) {
  const int draw = random.between(0, 3);
  if (draw < 2) return fault_in_layers(random);
  if (draw == 2) return fault_in_vector_batches<T>(random);
  const auto orders = any_of(test::patches::all_orders, random);
  for (int i = 0; i < cases_in_a_round; i += 2)
    test::patches::check_both_ways<T>(draw_case(orders, random), random);
  return "none";  // those checks report for themselves
}

template <class... Precisions>
std::string fault_in_any_gemm(Random& random) {
  return any_of(std::array{fault_in_gemm<Precisions>...}, random)(random);
}

detail::ParamValues drawn(const detail::CallKind& kind, Random& random) {
  if (kind.routine == Tunable::gemm) {
    test::GemmChoice choice = drawn_choice(kind.precision, random);
    choice.slices = random.one_of({1, 1, 3});
    return setting_of(choice);
  }
  const detail::TuningCase tuning_case{{kind, {}}, {}};
  const detail::SearchSpace space(test::facts(), tuning_case, false);
  detail::ParamValues setting = space.fitted(default_values(facts_of(kind.routine).first_family));
  const auto steps = neighbour_steps(setting.family);
  for (int step = 0; step < 12; ++step)
    setting = space.neighbour(setting, any_of(steps, random)).value_or(setting);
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
  detail::Handle target_{test::queue()};
};

std::string fault_in_round(int seed) {
  static const auto level3 =
      test::level3::joined({test::level3::named(""), test::level3::in_mixed_precisions()});
  Random random(static_cast<unsigned>(seed));
  const int draw = random.between(0, 9);
  if (draw == 0) return fault_in_any_gemm<ALL_PRECISIONS, MIXED_PRECISIONS>(random);
  if (draw == 3) {
    return any_of(std::array{fault_in_networks<float>, fault_in_networks<clgemm::half>,
                             fault_in_networks<test::ComplexFloat>},
                  random)(random);
  }
  const Routine& routine = any_of(draw <= 2 ? level3 : test::blas::catalogue(), random);
  std::optional<RandomParameters> parameters;
  if (random.between(0, 3) == 0) parameters.emplace(routine, random);
  return draw <= 2 ? test::level3::fault_in_any(routine, cases_in_a_round, 70, random)
                   : test::blas::fault_in_any(routine, cases_in_a_round, 200, random);
}

/// PoCL keeps a whole work-group's variables on a thread's stack. It must not have started yet.
void enlarge_new_stacks() {
  pthread_attr_t attributes;
  pthread_getattr_default_np(&attributes);
  pthread_attr_setstacksize(&attributes, std::size_t{64} << 20);
  pthread_setattr_default_np(&attributes);
  pthread_attr_destroy(&attributes);
}

}  // namespace

TEST_CASE("100,000 random calls match the reference", "[.random]") {
  enlarge_new_stacks();
  const int first = test::setting("CLGEMM_TEST_SEED", 1);
  for (int seed = first; seed < first + test::setting("CLGEMM_TEST_ROUNDS", 400); ++seed) {
    // Printed first, so that it is there after a crash too.
    std::cout << "CLGEMM_TEST_SEED=" << seed << " CLGEMM_TEST_ROUNDS=1 clgemm_tests '[random]'"
              << std::endl;
    CHECK(fault_in_round(seed) == "none");
  }
}
