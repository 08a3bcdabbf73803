#pragma once

// The routines as values, so that the tests are compiled once for all precisions and parameters.

#include "../support/routine.hpp"
#include "matrices.hpp"

namespace test::lapack {

/// A call. A is m x n, or m x m if it must be square, and B has k columns, or k rows if A is on its
/// right. x is the pivots or tau, and r is info. `given` and `planted` apply to every entry.
struct Task : Call {
  Kind kind = Kind::random;
  std::optional<Index> steps{};  // the size of x, where it may be less than min(m, n)
};

Task sized(Index m, Index n, Index k = 3, Kind kind = Kind::random);

/// The same sizes in that `Orientation`, with all else random: views, spacing and increments.
Task varied(Task task, int orientation, Random& random);

/// The same in any orientation.
inline Task varied(const Task& task, Random& random) {
  return varied(task, random.between(0, upper | a_by_rows | b_by_rows), random);
}

/// Every operand but info becomes a batch.
Task batched(Task task, Index count, Batching batching = Batching::strided);

/// The library's own choice; the GPUs' kernels, made small; or those in sizes that divide nothing.
enum class Tuning { automatic, strips, odd };

/// One routine in one precision with one set of parameters, for one order of its operands.
struct Method {
  enum Action { run, warm_up, scratch_bytes, source };
  struct Result {
    cl::Event done{};
    std::size_t scratch_bytes = 0;
    std::string source{};
  };

  std::string name;
  const Element* type;
  Tuning tuning;
  std::function<Result(const Method&, const Task&, Action)> perform;
  bool is_on_right = false;
  bool is_adjoint = false;  // of Q

  Result operator()(const Task& task, Action action = run) const {
    return perform(*this, task, action);
  }

  /// Whether its name is among those words. An empty list stands for all.
  bool is(const std::string& words) const;
  bool factors() const { return is("potrf getrf geqrf"); }
  /// The letters of its operands, and of those that it writes.
  std::string operands() const;
  std::string outputs() const;
  std::string title() const;
};

using Methods = std::vector<Method>;

/// Every row, which binding.cpp makes.
const Methods& all_methods();

/// Those with one of these names and precisions that the device can run. It throws if no device
/// could run any, as that would be a test which asserts nothing.
Methods methods(const std::string& names, const std::string& precisions,
                const std::vector<Tuning>& tunings = {Tuning::automatic});

/// The first of them, which has A on the left.
Method method(const std::string& name, const std::string& precision = "float",
              Tuning tuning = Tuning::automatic);

}  // namespace test::lapack
