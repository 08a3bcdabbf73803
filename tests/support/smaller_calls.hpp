#pragma once

// The calls that the tests of `warm_up_to` make, first at their largest and then at random sizes.

#include <functional>
#include <map>
#include <string>

#include "device.hpp"
#include "random.hpp"

namespace up_to {

using namespace clgemm;

/// Makes the operands of a call, first at their largest for `warm_up_to`, and then at random. Each
/// has a buffer of its own, which the mock says is large enough.
class Caller {
 public:
  /// After round 0, the largest sizes are random too.
  explicit Caller(int round = 0)
      : round_(round),
        random_(static_cast<unsigned>(test::setting("CLGEMM_TEST_SEED", 1) + round)) {}

  bool is_largest = true;
  std::string sizes;  // of the latest call

  void start_smaller_call() {
    is_largest = false;
    sizes.clear();
    turn_ = 0;
  }

  Index up_to(Index most) {
    if (is_largest) return limits_.emplace_back(round_ == 0 ? most : any_size(most));
    const Index limit = limits_.at(turn_++);
    const Index size = any_size(limit);
    sizes += " " + std::to_string(size) + " of " + std::to_string(limit) + ",";
    return size;
  }

  float alpha() { return is_largest || random_.between(0, 15) > 0 ? 1.F : 0.F; }
  Index gap() { return is_largest || random_.flip() ? 0 : random_.one_of({1, 2, 4, 8, 16}); }

  static cl::Buffer buffer() { return {test::context_of(test::queue()), CL_MEM_READ_WRITE, 1}; }

  /// The layout is N for column-major, and T for row-major.
  template <class T = float>
  Matrix<T> matrix(Index rows, Index cols, char layout = 'N') {
    const Index length = std::max<Index>(layout == 'N' ? rows : cols, 1);
    const Index ld = gap() > 0 ? detail::round_up(length, 16) + gap() : length;
    return layout == 'N' ? col_major<T>(buffer(), rows, cols, ld, gap())
                         : row_major<T>(buffer(), rows, cols, ld, gap());
  }

  template <class T = float>
  Vector<T> vector(Index size) {
    return {buffer(), size, gap() == 2 ? 2 : 1, gap()};
  }

  Quantized weights(Quant format, Index rows, Index cols) {
    return quantized(buffer(), format, rows, cols, 2 * gap());
  }

  template <class View>
  Batch<View> many(const View& first, Index count) {
    return batch(first, count, (Index{1} << 18) + gap());
  }

  Images<float> images(bool channels_last, Index count, Index channels, HeightWidth size) {
    return channels_last ? nhwc<float>(buffer(), count, size.height, size.width, channels, gap())
                         : nchw<float>(buffer(), count, channels, size.height, size.width, gap());
  }

  template <class Routine, class... Arguments>
  void operator()(const Routine& routine, const Arguments&... arguments) const {
    if (is_largest) return routine.warm_up_to(arguments...);
    std::invoke(routine, arguments...);
  }

 private:
  /// Of any magnitude, and often the limit or a whole number of vectors.
  Index any_size(Index most) {
    if (random_.between(0, 7) == 0) return most;
    const int size = random_.between(0, static_cast<int>(most));
    const int scaled = random_.flip() ? size : size >> random_.between(0, is_largest ? 4 : 12);
    return random_.flip() && scaled > 16 ? scaled - scaled % random_.one_of({2, 4, 16}) : scaled;
  }

  int round_;
  test::Random random_;
  std::vector<Index> limits_;
  std::size_t turn_ = 0;
};

template <template <class, class> class Routine, class T = float, class Params = params::Auto>
Routine<T, Params> the() {
  return Routine<T, Params>(test::queue());
}

using Calls = std::map<std::string, std::function<void(Caller&)>>;

/// Those that take GEMM's kernels, LAPACK's routines, and the rest.
const Calls& products();
const Calls& factorisations();
const Calls& others();

}  // namespace up_to
