#pragma once

#include <functional>
#include <utility>

#include "../core/error.hpp"
#include "../runtime/target.hpp"

#ifndef CLGEMM_DETAIL_PLAIN_HANDLES  // or it is left to clgemm.hpp, to return the bindings' queue
#include "../runtime/default_queue.hpp"
#endif

namespace clgemm::detail {

/// What every routine class shares. `Self` is that class, and names itself in `Self::name`.
template <class Self>
class Routine {
 public:
  explicit Routine(cl::CommandQueue queue)
      : target_(named([&] { return Target(std::move(queue)); })) {}

  explicit Routine(cl_command_queue queue) : Routine(cl::CommandQueue(queue, true)) {}

  /// A copy that takes its scratch memory from this buffer, and allocates none itself.
  [[nodiscard]] Self with_scratch(Retained<cl::Buffer> buffer) const {
    Self copy = static_cast<const Self&>(*this);
    named([&] { static_cast<Routine&>(copy).target_.use_scratch(std::move(buffer.object)); });
    return copy;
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
  Self warming_up() const {
    Self copy = static_cast<const Self&>(*this);
    named([&] { static_cast<Routine&>(copy).target_.only_warm_up(); });
    return copy;
  }

  /// Calls `engine(target, arguments...)`.
  template <class Engine, class... Arguments>
  auto run(Engine engine, const Arguments&... arguments) const {
    return named([&] { return engine(target_, arguments...); });
  }

  template <class Work>
  static auto named(Work work) {
    try {
      check_not_forked();
      return work();
    } catch (Error& error) {
      name_routine(error, Self::name);
      throw;
    }
  }

 private:
  Target target_;
};

}  // namespace clgemm::detail
