#pragma once

// CLBlast works through temporary buffers, so its outputs may lie in its inputs. clgemm's may not.

#include "../../engines/overlap.hpp"
#include "../../runtime/buffer.hpp"
#include "call.hpp"

namespace clblast::detail {

using clgemm::detail::MemoryRange;

template <class View>
MemoryRange memory_of(const View& view) {
  auto operand = clgemm::detail::operand_of(view);
  const auto flags = info<cl_mem_flags>(operand.buffer, CL_MEM_FLAGS);
  operand.memory = clgemm::detail::buffer_info(operand.buffer, flags);
  return range_of(operand);
}

template <class T>
clgemm::Vector<T> temporary(const cl::CommandQueue& queue, Index size = 1) {
  auto* const context = info<cl_context>(queue(), CL_QUEUE_CONTEXT);
  return {clgemm::detail::make_buffer(context, CL_MEM_READ_WRITE, bytes_of<T>(size)), size};
}

/// Copies adjacent elements without a kernel. `after` may be null.
template <class T>
cl::Event transfer(const cl::CommandQueue& queue, const clgemm::Vector<T>& from,
                   const clgemm::Vector<T>& to, cl_event after = nullptr) {
  const bool waits = after != nullptr;
  cl::Event done;
  check(clEnqueueCopyBuffer(queue(), from.buffer()(), to.buffer()(), bytes_of<T>(from.offset()),
                            bytes_of<T>(to.offset()), bytes_of<T>(to.size()), waits ? 1 : 0,
                            waits ? &after : nullptr, &done()),
        "clEnqueueCopyBuffer");
  return done;
}

/// Puts copies in the place of the dense matrices that an output overlaps.
class Snapshots {
 public:
  template <class View>
  Snapshots(const cl::CommandQueue& queue, const View& output)
      : queue_(queue), output_(memory_of(output)) {}

  template <class Scalar>
  Scalar of(Scalar scalar) const {
    return scalar;
  }

  template <class T>
  clgemm::Matrix<T> of(const clgemm::Matrix<T>& input) {
    using clgemm::detail::MatrixAccess;
    auto geometry = MatrixAccess::geometry(input);
    const cl::Buffer buffer = buffer_for<T>(input, geometry);
    return MatrixAccess::make<T>(buffer, geometry);
  }

  template <class T, clgemm::detail::Scheme Stored, clgemm::detail::Structure Shaped>
  auto of(const clgemm::detail::Structured<T, Stored, Shaped>& input) {
    using clgemm::detail::PatternAccess;
    auto pattern = PatternAccess::pattern(input);
    const cl::Buffer buffer = buffer_for<T>(input, pattern);
    return PatternAccess::make<T, Stored, Shaped>(buffer, pattern);
  }

  /// The copies, for the routine to wait for.
  const clgemm::Events& taken() const { return taken_; }

 private:
  /// The input's own buffer, or else a copy, to which `geometry` is then made to refer.
  template <class T, class View>
  cl::Buffer buffer_for(const View& input, clgemm::detail::Geometry& geometry) {
    if (!overlap(output_, memory_of(input))) return input.buffer();
    const Index span = (geometry.lines() - 1) * geometry.ld + geometry.line_length();
    const auto copy = temporary<T>(queue_, span);
    taken_.push_back(transfer<T>(queue_, {input.buffer(), span, 1, geometry.offset}, copy));
    geometry.offset = 0;
    return copy.buffer();
  }

  const cl::CommandQueue& queue_;
  MemoryRange output_;
  clgemm::Events taken_;
};

/// Like `run`, for a routine whose last operand, `output`, may overlap the others.
template <template <class...> class Routine, class T, class Output, class... Inputs>
StatusCode run_into(const Call<T>& call, const Output& output, const Inputs&... inputs) {
  return call.attempt([&](const cl::CommandQueue& queue) {
    Snapshots snapshots(queue, output);
    return Routine<ElementOf<T>>{queue}(snapshots.of(widened(inputs))..., output,
                                        snapshots.taken());
  });
}

}  // namespace clblast::detail
