// Batches of Trsm, which the harness for BLAS checks entry by entry.

#include "../support/binding.hpp"
#include "../support/check.hpp"
#include "../support/concurrency.hpp"

namespace test::trsm_batch {
namespace {

template <class T, class Next>
auto with_operands(const Call& call, bool is_on_right, Next next) {
  const auto a = matrix_of<T, Structure::triangular>(call.a);
  const auto b = batch_of(matrix_of<T>(call.b), call.b);
  const auto in_order = [&](const auto& x) { return is_on_right ? next(b, x) : next(x, b); };
  return call.a.is_batch() ? in_order(batch_of(a, call.a)) : in_order(a);
}

template <class T>
Routine batched_trsm(bool is_on_right) {
  Routine routine = described<T, arg::Alpha<T>, arg::A<T, Structure::triangular>>("trsm", "trsm");
  routine.is_on_right = is_on_right;
  routine.run = [=](const Call& call) {
    return with_operands<T>(call, is_on_right, [&](const auto& left, const auto& right) {
      return object_for<clgemm::Trsm<T>>(call)(arg::Alpha<T>::from(call), left, right, call.after);
    });
  };
  return routine;
}

template <class... T>
Routines on_each_side() {
  return those({batched_trsm<T>(false)..., batched_trsm<T>(true)...}, &Routine::is_supported);
}

/// Only fractions give every entry a right side that the harness can judge.
Problem in_batches(Problem problem, Index count, Batching a, Batching b = Batching::strided) {
  problem.count = count;
  problem.a.batching = a;
  problem.b.batching = b;
  problem.integers = false;
  return problem;
}

void check_orders(const Routine& routine, std::initializer_list<Index> orders) {
  using B = Batching;
  Random random(static_cast<unsigned>(setting("CLGEMM_TEST_SEED", 1)));
  for (const Index order : orders) {
    for (const B a : {B::none, B::strided, B::listed, B::periodic}) {
      const Problem sizes{order, random.one_of({1, 3, 20})};
      const Problem views = oriented(sizes, random.between(0, upper | a_by_rows | b_by_rows));
      const B b = random.pick(std::array{B::strided, B::listed, B::interleaved});
      check(routine, in_batches(randomized(routine, views, random), random.one_of({1, 5}), a, b));
    }
  }
}

}  // namespace

TIERED_TEST_CASE("Trsm takes batches", "[lapack][level3]") {
  for (const Routine& routine :
       tier.is_long ? on_each_side<ALL_PRECISIONS>() : on_each_side<float>()) {
    check_orders(routine, {0, 1, 7, 8, 9, 16, 17, 32});
    if (tier.is_long) check_orders(routine, {33, 100});
  }
  for (const int orientation : {0, 1}) {
    const Problem halved = oriented(scaled_by({41, 5}, -2, 0), orientation);
    check(batched_trsm<float>(false), in_batches(halved, 3, Batching::strided));
  }
  check_orders(batched_trsm<clgemm::half>(false), {5, 32});
}

TEST_CASE("a batch of large triangles is solved too", "[lapack][level3][long]") {
  check(batched_trsm<float>(false), in_batches({520, 500}, 2, Batching::listed));
}

TEST_CASE("a batch of Trsm may be empty, and reads nothing if alpha is zero", "[lapack][level3]") {
  for (const Routine& routine : on_each_side<float>()) {
    check_each(routine, {in_batches({9, 4}, 0, Batching::strided), in_batches({9, 0}, 3, {}),
                         in_batches(scaled_by({9, 4}, 0, 0), 3, Batching::strided)});
  }
}

TEST_CASE("a batch of Trsm waits for its events, and needs no scratch", "[lapack][level3]") {
  const cl::CommandQueue on = queue_of_each_kind();
  if (on() == nullptr) SKIP("no out-of-order queues");
  const Problem problem = in_batches({41, 5}, 3, Batching::listed, Batching::listed);
  check_waits_for_its_events(batched_trsm<float>(false), problem, on);
  check(batched_trsm<float>(false), with_scratch(problem, 0));
}

TEST_CASE("a batch of Trsm refuses bad input", "[lapack][level3]") {
  for (const Routine& routine : on_each_side<float>()) {
    const BadCall call(routine, in_batches({6, 4}, 3, Batching::strided));
    call.check_refused("A has 2 entries but B has 3", [](Call& x) { x.a.batch.count = 2; });
    call.check_refused("A must be square", [](Call& x) { x.a.cols = 5; });
    call.check_refused("5 x 5", [](Call& x) { x.a.rows = x.a.cols = 5; });
    call.check_refused("overlaps", [](Call& x) { x.b.batch.stride = 0; });
    call.check_refused("overlaps", [](Call& x) { x.b.buffer = x.a.buffer; });
    call.check_refused("its buffer holds", [](Call& x) { x.b.batch.stride *= 2; });
  }
}

}  // namespace test::trsm_batch
