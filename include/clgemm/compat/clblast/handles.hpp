#pragma once

// What the library takes for `cl::` in a file that includes clblast.h before the bindings, whose
// settings are then still open. Each class converts to and from its namesake, once that is defined.
// It also has its layout, as a program's other files share the library's state.

#include <utility>
#include <vector>

#include "opencl.h"

namespace cl {
class Buffer;
class CommandQueue;
class Context;
class Device;
class Event;
class Kernel;
class Program;
}  // namespace cl

namespace clgemm {
namespace detail::plain {

// NOLINTBEGIN(readability-identifier-naming): the names are the bindings'

template <class Namesake, class Raw, auto Retain, auto Release>
class Wrapper {
 public:
  using cl_type = Raw;

  Wrapper() = default;
  explicit Wrapper(Raw raw, bool retain = false) : raw_(raw) {
    if (retain && raw != nullptr) Retain(raw);
  }
  Wrapper(const Namesake& other) : Wrapper(other(), true) {}
  Wrapper(const Wrapper& other) : Wrapper(other(), true) {}
  Wrapper(Wrapper&& other) noexcept : raw_(std::exchange(other.raw_, nullptr)) {}
  Wrapper& operator=(Wrapper other) noexcept {
    std::swap(raw_, other.raw_);
    return *this;
  }
  ~Wrapper() {
    if (raw_ != nullptr) Release(raw_);
  }

  operator Namesake() const { return Namesake(raw_, true); }
  const Raw& operator()() const { return raw_; }
  Raw& operator()() { return raw_; }

  template <cl_uint Name>
  auto getInfo() const {
    return Namesake(raw_, true).template getInfo<Name>();
  }

  template <cl_uint Name>
  auto getProfilingInfo() const {
    return Namesake(raw_, true).template getProfilingInfo<Name>();
  }

  cl_int wait() const { return Namesake(raw_, true).wait(); }

 private:
  Raw raw_ = nullptr;
};

// NOLINTEND(readability-identifier-naming)

using Buffer = Wrapper<cl::Buffer, cl_mem, clRetainMemObject, clReleaseMemObject>;
using Context = Wrapper<cl::Context, cl_context, clRetainContext, clReleaseContext>;
using Event = Wrapper<cl::Event, cl_event, clRetainEvent, clReleaseEvent>;
using Kernel = Wrapper<cl::Kernel, cl_kernel, clRetainKernel, clReleaseKernel>;
using Program = Wrapper<cl::Program, cl_program, clRetainProgram, clReleaseProgram>;

struct Device : Wrapper<cl::Device, cl_device_id, clRetainDevice, clReleaseDevice> {
  using Wrapper::Wrapper;

  bool is_counted = true;
};

struct CommandQueue
    : Wrapper<cl::CommandQueue, cl_command_queue, clRetainCommandQueue, clReleaseCommandQueue> {
  using Wrapper::Wrapper;

// The later function is missing from OpenCL 1.2's drivers.
#ifdef __GNUC__
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
#endif
  CommandQueue(const Context& context, const Device& device, cl_bitfield flags, cl_int* status)
      : Wrapper(clCreateCommandQueue(context(), device(), flags, status)) {}
#ifdef __GNUC__
#pragma GCC diagnostic pop
#endif
};

}  // namespace detail::plain

struct Events : std::vector<detail::plain::Event> {
  using vector::vector;

  template <class Event>
  Events(const std::vector<Event>& events) : vector(events.begin(), events.end()) {}
};

}  // namespace clgemm
