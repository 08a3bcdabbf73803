#pragma once

#include "routines.hpp"

namespace test::networks {

/// A layer with operands of small integers, so that its sums are exact. What must not be read holds
/// NaN, or if it is an integer, 99. The output lies among sentinels.
class Trial {
 public:
  Trial(Routine tried, const Layer& layer);

  cl::Event start() const { return routine.run(call); }

  /// After the call: "none", or the first wrong result or stray write, and the case.
  std::string fault() const;

  /// Both of the above. An error is a fault too.
  std::string run() const;

  /// Whether the output's buffer is as it was before any call.
  bool is_untouched() const;

  Routine routine;
  Call call;

 private:
  /// An operand's buffer as it starts.
  struct Held {
    View view;
    blas::Memory memory;

    Value operator()(Index member, Index row, Index col) const {
      return memory.get(view.place(member, row, col));
    }
    /// One of the vectors, which need not exist.
    double at(Index i, double otherwise) const {
      return view.exists() ? (*this)(0, i, 0).real() : otherwise;
    }
  };

  void lay_out();
  void hold_vectors(const Steps& steps);
  Values products(Index member) const;
  Values convolved(const Windows& windows) const;
  std::string report(const std::string& fault) const;

  Held a_, b_, c_, addend_, row_bias_, col_bias_, row_scale_, col_scale_;
};

/// "none", or the first fault.
std::string fault_in(const Routine& routine, const Layer& layer);
std::string fault_in_any(const Routine& routine, const Layers& layers);

}  // namespace test::networks
