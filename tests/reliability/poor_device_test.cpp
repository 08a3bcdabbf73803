// Every engine on devices with little to offer. PoCL's variables make the limits real ones.

#include "../support/catch.hpp"
#include "../support/exercises.hpp"
#include "../support/made_up.hpp"
#include "../support/mock_driver.hpp"
#include "../support/process.hpp"

namespace {

void check_every_engine() {
  for (const test::Exercise& exercise : test::exercises()) {
    INFO(exercise.name);
    CHECK(exercise.is_right(exercise.operands()));
  }
}

}  // namespace

TEST_CASE("child: every engine", "[.every-engine]") { check_every_engine(); }

TEST_CASE("child: every engine as if on a GPU", "[.every-engine-as-gpu]") {
  test::MockDriver mock;
  mock.disguise_as(test::made_up_devices().at("16 KB local"));
  check_every_engine();
}

TEST_CASE("child: the smaller calls as if on a GPU", "[.small-calls-as-gpu]") {
  test::MockDriver mock;
  mock.disguise_as(test::made_up_devices().at("16 KB local"));
  for (const test::Exercise& exercise : test::exercises()) {
    INFO(exercise.name);
    if (exercise.m * exercise.n * exercise.k < 100000)
      CHECK(exercise.is_right(exercise.operands()));
  }
}

TEST_CASE("every engine is right with work-groups of one work-item and 1 GB", "[devices]") {
  PASS_AS_CHILD("POCL_MAX_WORK_GROUP_SIZE=1 POCL_MEMORY_LIMIT=1", "[every-engine]");
}

TEST_CASE("every engine is right on a GPU of 16 KB and small work-groups", "[.thorough][devices]") {
  for (const std::string items : {"256", "8", "1"}) {
    INFO(items);
    PASS_AS_CHILD("POCL_MAX_WORK_GROUP_SIZE=" + items, "[every-engine-as-gpu]");
  }
}

TEST_CASE("every engine obeys its kernels' own limits on work-groups", "[.thorough][devices]") {
  if (test::is_llvmpipe()) SKIP("llvmpipe's limits on kernels do not bind");
  for (const char* name : {"AMD", "Mali"}) {
    test::MockDriver mock;
    mock.disguise_as(test::made_up_devices().at(name));
    mock.kernel_group_limit = 16;
    check_every_engine();
    CHECK(mock.largest_group <= 16);
  }
}
