#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>

#include "../engines/problems.hpp"

#ifndef CLGEMM_DETAIL_PLAIN_HANDLES  // or it is left to clgemm.hpp, to return the bindings' queue
#include "../runtime/default_queue.hpp"
#endif
#ifndef CLGEMM_SEPARATE_COMPILATION
#include "../engines/entry_points.hpp"
#endif

namespace clgemm::detail {

/// The size of the operands for which `source()` is planned at levels 1 and 2.
inline constexpr Index large_size = 1 << 14;

/// What every routine class shares. `Self` is that class, and names itself in `Self::name`. Its
/// parameters are `params::Auto`, or derive from one of `Bases`.
template <class Self, class Precision, class Params, class Bases,
          Precisions Also = Precisions::plain>
class Routine {
  static_assert(check_precision<Self, Precision, Also>());
  // This checks the parameters' rules even where nothing is called.
  static_assert((checked_values<Params, Precision>(Bases{}), true));

 public:
  explicit Routine(const cl::CommandQueue& queue) : Routine(queue()) {}
  explicit Routine(cl_command_queue queue) : handle_(Runtime<>::make_handle(Self::name, queue)) {}

  /// A copy that takes its scratch memory from this buffer, and allocates none itself.
  [[nodiscard]] Self with_scratch(const Retained<cl::Buffer>& buffer) const {
    return with(Runtime<>::with_scratch(Self::name, *handle_, buffer.object()));
  }

  /// A copy that uses no scratch memory, at some cost in speed.
  [[nodiscard]] Self without_scratch() const { return with_scratch(cl::Buffer()); }

  /// Checks the arguments of a call, and builds every program that it would use. It leaves the
  /// operands and the queue alone.
  template <class... Arguments>
  void warm_up(const Arguments&... arguments) const {
    // Inside `invoke`, a literal such as 1 becomes a float without a warning, as it does in a call.
    std::invoke(warming_up(), arguments...);
  }

 protected:
  /// A copy whose calls are warm-ups.
  Self warming_up() const { return with(Runtime<>::for_warm_up(Self::name, *handle_)); }

  Call call(const Events& after) const {
    static constexpr ParamValues custom = checked_values<Params, Precision>(Bases{});
    return {Self::name,
            *handle_,
            std::is_same_v<Params, params::Auto> ? nullptr : &custom,
            {after.empty() ? nullptr : &after.front()(), after.size()}};
  }

  template <class Problem>
  cl::Event enqueue(const Problem& problem, const Events& after) const {
    return cl::Event(Engine<Problem>::enqueue(call(after), problem));
  }

  template <class Problem>
  std::size_t scratch_bytes_for(const Problem& problem) const {
    return Engine<Problem>::scratch_bytes(call({}), problem);
  }

  template <class Problem>
  std::string source_for(const Problem& problem) const {
    return Engine<Problem>::source(call({}), problem);
  }

 private:
  Self with(const std::shared_ptr<const Handle>& handle) const {
    Self copy = static_cast<const Self&>(*this);
    static_cast<Routine&>(copy).handle_ = handle;
    return copy;
  }

  std::shared_ptr<const Handle> handle_;
};

}  // namespace clgemm::detail
