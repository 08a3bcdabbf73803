// Sizes at which GPUs choose other kernels, and devices that choose other blocks.

#include "../support/made_up.hpp"
#include "../support/mock_driver.hpp"
#include "check.hpp"

namespace test::lapack {

TEST_CASE("LAPACK's routines take large matrices", "[lapack][long][alone]") {
  Random random = seeded();
  for (const Method& method : methods("", "float"))
    check(method, varied(sized(2500, 2470, 30), 0, random));
  for (const Method& method : methods("potrf potrs getrf getrs geqrf gels", ""))
    check(method, varied(sized(1030, 1100, 5), random));
}

TEST_CASE("LAPACK's routines take tall and wide matrices", "[lapack][long]") {
  Random random = seeded();
  for (const Method& method : methods("getrf geqrf ormqr orgqr gels", "")) {
    for (const Index length : {512, 513, 1025, 2049, 4096, 4097, 8193, 20000})
      check(method, varied(sized(length, 40, 5), random));
    check(method, varied(sized(40, 20000, 5), random));
  }
  // QR's scratch holds only so many of C's columns.
  for (const Method& method : methods("potrs getrs laswp ormqr gels", "float"))
    check(method, sized(50, 40, 20000));
}

TEST_CASE("tall panels may be badly scaled or singular", "[lapack][long]") {
  for (const Method& method : methods("getrf geqrf", "")) {
    for (const Kind kind : {Kind::tiny, Kind::huge, Kind::graded_rows, Kind::graded_cols,
                            Kind::zero_middle, Kind::rank_one}) {
      for (const Index rows : {1000, 4000, 20000}) check(method, sized(rows, 20, 1, kind));
    }
  }
}

TEST_CASE("LAPACK's routines take batches of many entries", "[lapack][long]") {
  for (const Method& method : methods("potrf getrf laswp", "float"))
    check(method, batched(sized(3, 3, 2, Kind::zero_sometimes), 70000));
}

// A CPU's compiler is slow over a GPU's kernels, so there are few, and the matrices are narrow.
TEST_CASE("the panels are right as if on other devices", "[lapack][long][devices]") {
  const char* name = GENERATE("AMD", "Mali", "groups of 8", "groups of 1");
  INFO(name);
  MockDriver mock;
  mock.disguise_as(made_up_devices().at(name));
  for (const Method& method : methods("potrf laswp", "float")) check(method, sized(45, 45));
  for (const Method& method : methods("getrf geqrf", "float")) {
    for (const Index rows : {40, 700, 5000}) check(method, sized(rows, 21));
  }
}

}  // namespace test::lapack
