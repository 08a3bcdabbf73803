#pragma once

#include <cstdlib>
#include <initializer_list>
#include <random>
#include <string>

namespace test {

/// Seeded, and the same with every standard library.
class Random {
 public:
  explicit Random(unsigned seed) : engine_(seed) {}

  int between(int least, int most) {
    return least + static_cast<int>(engine_() % static_cast<unsigned>(most - least + 1));
  }
  bool flip() { return between(0, 1) == 1; }

  template <class List>
  auto pick(const List& list) {
    return *std::next(list.begin(), between(0, static_cast<int>(list.size()) - 1));
  }
  int one_of(std::initializer_list<int> values) { return pick(values); }

 private:
  std::mt19937 engine_;
};

/// CLGEMM_TEST_SEED and CLGEMM_TEST_ROUNDS widen the random sweeps.
inline int setting(const char* name, int otherwise) {
  const char* value = std::getenv(name);
  return value != nullptr ? std::stoi(value) : otherwise;
}

}  // namespace test
