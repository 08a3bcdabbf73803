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

template <class Problem>
struct WarmUpEntry {
  void (*function)(const Call&, Problem) = warm_up_smaller<Problem>;
};

/// The problems that a routine's calls pose. Only `warm_up_to` makes one, and so compiles their
/// entries.
template <class... Problems>
struct ProblemList : WarmUpEntry<Problems>... {};

/// What every routine class shares. `Self` is that class, and names itself in `Self::name`. Its
/// parameters are `params::Auto`, or derive from one of `Bases`.
template <class Self, class Precision, class Params, class Bases, class Problems,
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

  /// Builds every program that a call with these types and layouts can need, at any sizes up to
  /// these. It builds on several threads, and is otherwise like `warm_up`.
  template <class... Arguments>
  void warm_up_to(const Arguments&... arguments) const {
    with_smaller_sizes().warm_up(arguments...);
  }

 protected:
  /// A copy whose calls are warm-ups.
  Self warming_up() const { return with(Runtime<>::for_warm_up(Self::name, *handle_)); }

  /// A copy whose warm-ups go on to all smaller sizes.
  template <class List = Problems>
  Self with_smaller_sizes() const {
    static constexpr List entries{};
    Self copy = static_cast<const Self&>(*this);
    static_cast<Routine&>(copy).smaller_sizes_ = &entries;
    return copy;
  }

  /// Follows each call.
  template <class Problem>
  void warm_up_smaller_sizes(const Problem& problem) const {
    const WarmUpEntry<Problem>* const entry = smaller_sizes_;
    if (entry != nullptr) entry->function(call({}), problem);
  }

  Call call(const Events& after) const {
    static constexpr ParamValues custom = checked_values<Params, Precision>(Bases{});
    return {Self::name,
            *handle_,
            std::is_same_v<Params, params::Auto> ? nullptr : &custom,
            {after.empty() ? nullptr : &after.front()(), after.size()}};
  }

  template <class Problem>
  cl::Event enqueue(const Problem& problem, const Events& after) const {
    cl::Event done(Engine<Problem>::enqueue(call(after), problem));
    warm_up_smaller_sizes(problem);
    return done;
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
  const Problems* smaller_sizes_ = nullptr;
};

}  // namespace clgemm::detail
