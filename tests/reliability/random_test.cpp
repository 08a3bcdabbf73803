// Random routines, precisions, views and parameters, against the host's reference.

#include <pthread.h>

#include <clgemm/tuning/search_space.hpp>
#include <iostream>

#include "../support/networks.hpp"
#include "../support/white_box.hpp"

namespace test {
namespace {

using detail::Tunable;

constexpr int cases_in_a_round = 250;

GemmValues any_choice(const detail::Arithmetic& precision, Random& random) {
  return draw_fitting(random.flip() ? draw_direct : draw_reshaped, precision, random);
}

template <class T>
void check_random_gemm(Random& random) {
  if (!supports<T>()) return;
  const Routine gemm = random.flip() ? gemm_with<T>(any_choice(detail::arithmetic_of<T>, random))
                                     : rows::gemm<T, Auto>();
  const int orientation = random.between(0, orientations - 1);  // each is another program
  const auto size = [&] { return random.between(0, random.flip() ? 90 : 9); };
  for (int i = 0; i < cases_in_a_round; ++i) {
    check_orientations(gemm, {size(), size(), size()}, {orientation}, random);
  }
}

void check_random_layers(Random& random) {
  const bool convolves = random.flip();
  const Routine routine = random.pick(
      convolves ? Routines{convolution<float>(), convolution<clgemm::half>(),
                           convolution<float, GemmMobile>(), convolution<float, SlicedDirect>()}
                : Routines{extended_gemm<float>(), extended_gemm<float, GemmMobile>(),
                           extended_gemm<float, SlicedDirect>()});
  // Each of these is another program.
  Problem layer = layer_of(random.pick(std::array{"NNN", "NTN", "TNT", "TTT", "TNN"}), 1, 1, 1);
  if (random.flip()) layer = with_full_epilogue(layer, random.one_of({1, -2}));
  if (!convolves && random.flip()) layer = with_lists(batched(layer, 1));
  if (!convolves && layer.a.row_major && random.flip()) layer = with_planes(layer, "A");
  const bool channels_last = random.flip();

  for (int i = 0; i < cases_in_a_round; ++i) {
    for (Index* size : {&layer.m, &layer.n, &layer.k}) *size = random.between(1, 40);
    layer.convolution = any_convolution(channels_last, random);
    const Index groups = layer.convolution.sliding.groups = random.one_of({1, 1, 2, 5});
    layer.convolution.channels = groups * random.one_of({1, 3, 16});
    layer.convolution.filters = groups * random.one_of({1, random.between(1, 20)});
    layer = in_channel_ranges(layer, random.one_of({0, 0, 1, 16}));
    if (layer.c.is_batch()) {
      const int count = random.between(0, 5);
      layer = batched(
          layer, count,
          random.pick(std::array{Batching::strided, Batching::listed, Batching::interleaved}));
    }
    check(routine, layer);
  }
}

template <class T>
void check_random_networks(Random& random) {
  const int draw = random.between(0, 3);
  if (draw < 2) return check_random_layers(random);
  const Routine routine =
      random.pick(draw == 2 ? Routines{rows::batched_axpy<T>(), rows::batched_gemv<T>()}
                            : rows::im2col_and_col2im<T>());
  const bool by_rows = random.flip();
  const bool channels_last = random.flip();
  for (int i = 0; i < cases_in_a_round; ++i) {
    const VectorBatch shape{random.between(1, 6), random.between(1, 50), random.between(1, 50),
                            by_rows, random.flip()};
    check(routine, draw == 2
                       ? any_vector_batch(shape, random)
                       : any_patches(any_convolution(channels_last, random), by_rows, random));
  }
}

template <class... Precisions>
void check_any_gemm(Random& random) {
  random.pick(std::array{check_random_gemm<Precisions>...})(random);
}

detail::ParamValues drawn(const detail::CallKind& kind, Random& random) {
  if (kind.routine == Tunable::gemm) {
    GemmValues choice = any_choice(kind.precision, random);
    choice.split_k() = random.one_of({1, 1, 3});
    return choice;
  }
  const detail::TuningCase tuning_case{{kind, {}}, {}};
  const detail::SearchSpace space(facts(), tuning_case, false);
  detail::ParamValues setting = space.fitted(default_values(*info_of(kind.routine).structs.back()));
  const auto moves = neighbour_steps(*setting.info);
  for (int step = 0; step < 12; ++step)
    setting = space.neighbour(setting, random.pick(moves)).value_or(setting);
  return setting;
}

/// While one exists, `Auto` takes random legal parameters for the routine, as from a tuning file.
class RandomParameters {
 public:
  RandomParameters(const Routine& routine, Random& random) {
    Tunable tunable = Tunable::gemm;
    for (const auto& [groups, its_own] : {std::pair{"map", Tunable::axpy},
                                          {"reduction", Tunable::dot},
                                          {"matvec vector-solve", Tunable::gemv},
                                          {"rank-update", Tunable::ger},
                                          {"matrix-copy", Tunable::omatcopy}}) {
      if (routine.is(groups)) tunable = its_own;
    }
    const std::size_t letters = info_of(tunable).letters;
    detail::CallKind kind{tunable,
                          detail::arithmetic_of<Int8ToInt32>,
                          {letters > 0 && random.flip(), letters > 1 && random.flip()}};
    for (const detail::Arithmetic& precision : detail::all_precisions) {
      if (precision.name() == std::string(routine.input->name)) kind.precision = precision;
    }
    const detail::TuningEntry entry{{kind}, drawn(kind, random)};
    handle_.state().tune_to(&entry);
  }
  RandomParameters(const RandomParameters&) = delete;
  RandomParameters& operator=(const RandomParameters&) = delete;
  ~RandomParameters() { handle_.state().tune_to(nullptr); }

 private:
  detail::Handle handle_{queue()};
};

void check_round(int seed) {
  static const Routines level3 =
      named("level3", "float double complex-float complex-double half bfloat16 mixed");
  static const Routines levels_1_and_2 = named("level1 level2");
  Random random(static_cast<unsigned>(seed));
  const int draw = random.between(0, 9);
  if (draw == 0) return check_any_gemm<ALL_PRECISIONS, MIXED_PRECISIONS>(random);
  if (draw == 3) {
    return random.pick(std::array{check_random_networks<float>, check_random_networks<clgemm::half>,
                                  check_random_networks<ComplexFloat>})(random);
  }
  const Routine routine = random.pick(draw <= 2 ? level3 : levels_1_and_2);
  std::optional<RandomParameters> parameters;
  if (random.between(0, 3) == 0) parameters.emplace(routine, random);
  check_any_sizes(routine, cases_in_a_round, draw <= 2 ? 70 : 200, random);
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
  const int first = setting("CLGEMM_TEST_SEED", 1);
  for (int seed = first; seed < first + setting("CLGEMM_TEST_ROUNDS", 400); ++seed) {
    // Printed first, so that it is there after a crash too.
    std::cout << "CLGEMM_TEST_SEED=" << seed << " CLGEMM_TEST_ROUNDS=1 clgemm_tests '[random]'"
              << std::endl;
    check_round(seed);
  }
}

}  // namespace test
