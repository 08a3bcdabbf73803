// Batches of factorisations and of their solves.

#include "../support/made_up.hpp"
#include "../support/mock_driver.hpp"
#include "check.hpp"

namespace test::lapack {
namespace {

Batching any_batching(Random& random) {
  return random.pick(std::array{Batching::strided, Batching::listed, Batching::interleaved});
}

void check_failures_stay_apart(const Method& method, Index order) {
  check(method, batched(sized(order, order, 1, Kind::zero_sometimes), 21));
}

/// A GPU has a kernel for each of the orders up to 8, 16 and 32, and packs entries into groups.
void check_small_orders(const Methods& some, std::initializer_list<Index> orders, bool by_rows) {
  Random random = seeded();
  for (const Method& method : some) {
    for (const Index order : orders) {
      for (const Index cols : {order, order / 2 + 1}) {
        const Task task = batched(sized(order, cols), 37, any_batching(random));
        check(method, varied(task, by_rows ? random.between(0, 7) : 0, random));
      }
      check(method, varied(batched(sized(order / 2 + 1, order), 5), 0, random));
      if (method.factors()) check_failures_stay_apart(method, order);
    }
  }
}

}  // namespace

TIERED_TEST_CASE("LAPACK's routines take batches of small matrices", "[lapack]") {
  check_small_orders(methods(takers_of_batches, tier.pick("float", "")),
                     {1, 2, 7, 8, 9, 16, 17, 31, 32}, true);
}

TIERED_TEST_CASE("LAPACK's routines take batches of small matrices as if on a GPU", "[lapack]") {
  MockDriver mock;
  mock.disguise_as(made_up_devices().at("AMD"));
  if (!tier.is_long) return check_small_orders(methods("potrf getrf", "float"), {5, 8}, false);
  check_small_orders(methods(takers_of_batches, "float complex-double"), {1, 8, 9, 16, 17, 32, 33},
                     true);
}

TIERED_TEST_CASE("a batch may be empty, or have empty matrices", "[lapack]") {
  for (const Method& method : methods(tier, takers_of_batches)) {
    check(method, batched(sized(5, 5), 0));
    for (const Task& task : {sized(0, 0), sized(4, 0), sized(0, 4), sized(4, 4, 0)})
      check(method, batched(task, 3));
  }
}

TEST_CASE("a batch may have matrices of two panels", "[lapack]") {
  Random random = seeded();
  for (const Method& method : methods(takers_of_batches, "float")) {
    for (const Index count : {1, 3})
      check(method, varied(batched(sized(41, 41, 5), count, any_batching(random)), 0, random));
    if (method.factors()) check_failures_stay_apart(method, 41);
  }
}

TEST_CASE("a batch may have matrices of any size", "[lapack][long]") {
  Random random = seeded();
  for (const Method& method : methods(Tier{true}, takers_of_batches)) {
    for (const Task& task : {sized(7, 7), sized(33, 33), sized(100, 41), sized(41, 70, 20)})
      check(method, varied(batched(task, 3, any_batching(random)), random));
    if (method.factors()) check_failures_stay_apart(method, 50);
  }
}

TIERED_TEST_CASE("the entries of a batched solve may share their factors", "[lapack]") {
  using B = Batching;
  Random random = seeded();
  for (const Method& method : methods("potrs getrs laswp", tier.pick("float", ""))) {
    for (const Index order : {6, 41}) {
      Task task = varied(batched(sized(order, order, 5), 6), 0, random);
      for (const auto& [a, pivots] : {std::pair{B::none, B::none},
                                      {B::none, B::listed},
                                      {B::strided, B::none},
                                      {B::stride_0, B::stride_0},
                                      {B::periodic, B::periodic}}) {
        task.a.batching = a;
        task.x.batching = pivots;
        check(method, task);
      }
      task.a.batching = task.x.batching = B::listed;
      task.a.repeats = task.x.repeats = 3;
      check(method, task);
    }
  }
}

}  // namespace test::lapack
