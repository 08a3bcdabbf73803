// Every engine from 8 threads at once. The thorough run repeats these under ThreadSanitizer.

#include "../support/concurrency.hpp"
#include "../support/exercises.hpp"

using test::Exercise;

namespace {

/// Threads start at different exercises, so that some meet in one build and some do not.
bool runs_all(const cl::CommandQueue& queue, int thread) {
  const std::vector<Exercise>& all = test::exercises();
  bool is_right = true;
  for (std::size_t i = 0; i < all.size(); ++i) {
    const Exercise& exercise = all[(i + static_cast<std::size_t>(thread / 2 * 5)) % all.size()];
    is_right = exercise.is_right(exercise.operands(queue)) && is_right;
  }
  return is_right;
}

}  // namespace

TEST_CASE("8 threads run every engine on one queue", "[threads]") {
  const cl::CommandQueue queue = test::cold_queue();
  CHECK(8 == test::successes_of_8_threads([&](int thread) { return runs_all(queue, thread); }));
}

TEST_CASE("8 threads run every engine on queues of both kinds", "[threads]") {
  CHECK(8 == test::successes_of_8_threads([&](int thread) {
          const cl::CommandQueue unordered =
              test::sibling_of(test::queue(), CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
          const bool is_ordered = thread % 2 == 0 || unordered() == nullptr;
          return runs_all(is_ordered ? test::sibling_of(test::queue()) : unordered, thread);
        }));
}

TEST_CASE("8 threads make, use and release contexts while others use them", "[threads]") {
  const Exercise& exercise = test::exercises().front();
  CHECK(8 == test::successes_of_8_threads([&](int thread) {
          bool is_right = true;
          for (int round = 0; round < 2; ++round) {
            const auto x = exercise.operands(thread % 2 == 0 ? test::queue() : test::cold_queue());
            exercise.call(x);
            clgemm::release(test::context_of(x.queue));
            is_right = x.total() == exercise.total && is_right;
          }
          return is_right;
        }));
}

TEST_CASE("every engine works on sub-buffers of one buffer", "[reliability]") {
  const std::size_t alignment = test::device().getInfo<CL_DEVICE_MEM_BASE_ADDR_ALIGN>() / 8;
  for (const Exercise& exercise : test::exercises()) {
    INFO(exercise.name);
    Exercise::Operands x = exercise.operands();
    const test::Index count = (exercise.m + exercise.k) * exercise.n + exercise.m * exercise.k;
    cl::Buffer whole = test::upload(std::vector(static_cast<std::size_t>(count) + alignment, 1.F));
    std::size_t start = alignment;
    for (clgemm::Matrix<float>* part : {&x.a, &x.c, &x.b}) {
      const cl_buffer_region region{start, part->buffer().getInfo<CL_MEM_SIZE>()};
      *part =
          clgemm::col_major<float>(whole.createSubBuffer(0, CL_BUFFER_CREATE_TYPE_REGION, &region),
                                   part->rows(), part->cols());
      start += (region.size + alignment - 1) / alignment * alignment;
    }
    CHECK(exercise.is_right(x));
  }
}
