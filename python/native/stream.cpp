#include "stream.hpp"

#include <algorithm>
#include <chrono>
#include <clgemm/runtime/handle.hpp>
#include <thread>

namespace clgemm::python {

using detail::check;
using detail::info;
using detail::naming_errors;

// In a forked child, the driver's locks may be held for ever.
Buffer::~Buffer() {
  if (detail::fork_watch.has_lost_driver) buffer_() = nullptr;
}

detail::BufferInfo Buffer::memory() const {
  const bool is_readable = (info<cl_mem_flags>(get(), CL_MEM_FLAGS) & CL_MEM_WRITE_ONLY) == 0;
  return check_buffer("an array", get(), info<cl_context>(get(), CL_MEM_CONTEXT),
                      is_readable ? detail::Access::read : detail::Access::write);
}

Stream::Stream(std::string routine, cl_command_queue queue)
    : routine_(std::move(routine)), has_default_queue_(queue == nullptr) {
  if (has_default_queue_) queue = naming_errors(routine_.c_str(), detail::Runtime<>::default_queue);
  handle_ = detail::Runtime<>::make_handle(routine_.c_str(), queue);
}

bool Stream::has_doubles() const { return handle_->device_info().has_double; }

bool Stream::shares_context_with(const Buffer& buffer) const {
  return info<cl_context>(buffer.get(), CL_MEM_CONTEXT) == handle_->context();
}

void Stream::wait_for(cl_event event) {
  after_.emplace_back(event, true);
  has_own_event_ = false;
}

void Stream::follow(cl_event done) {
  after_ = {cl::Event(done)};
  has_own_event_ = true;
}

Buffer Stream::allocate(std::size_t bytes) const {
  return naming_errors(routine(), [&] {
    const auto most = static_cast<std::size_t>(handle_->device_info().max_buffer_bytes);
    // A driver may allow more than it reports, so the limit only explains a failure.
    try {
      return Buffer(detail::make_buffer(handle_->context(), CL_MEM_READ_WRITE, bytes));
    } catch (const OpenClError& error) {
      if (bytes <= most) throw;
      throw OpenClError(
          detail::text({"an array takes ", bytes, " bytes, but the device's largest buffer has ",
                        most, ": ", error.what()}),
          CL_MEM_OBJECT_ALLOCATION_FAILURE);
    }
  });
}

Buffer Stream::upload(const void* from, std::size_t bytes) const {
  if (!has_default_queue_) {
    return naming_errors(routine(), [&] {
      return Buffer(detail::make_buffer(handle_->context(), CL_MEM_COPY_HOST_PTR, bytes,
                                        const_cast<void*>(from)));
    });
  }
  // This spares a discrete GPU's driver a copy on the host.
  Buffer buffer = allocate(bytes);
  naming_errors(routine(),
                [&] { detail::write_buffer(handle_->queue(), buffer.get(), 0, bytes, from); });
  return buffer;
}

void Stream::download(const Buffer& buffer, std::size_t offset, void* to, std::size_t bytes) const {
  naming_errors(routine(),
                [&] { detail::read_buffer(handle_->queue(), buffer.get(), offset, bytes, to); });
}

cl_event Stream::flush() {
  return naming_errors(routine(), [&] {
    if (!has_own_event_) follow(detail::released(handle_->chain(wait_list()).finish()));
    check(clFlush(handle_->queue()), "clFlush");
    return after_.front()();
  });
}

// It polls, as nothing can interrupt clWaitForEvents.
bool Stream::ends_within(double seconds) {
  using Seconds = std::chrono::duration<double>;
  constexpr Seconds shortest_sleep(100e-6);
  constexpr Seconds longest_sleep(500e-6);
  cl_event done = flush();
  return naming_errors(routine(), [&] {
    const auto start = std::chrono::steady_clock::now();
    for (;;) {
      const cl_int status = detail::status_of(done);
      if (status < CL_COMPLETE) detail::fail_with(status, "a command in the queue");
      const Seconds waited = std::chrono::steady_clock::now() - start;
      if (status == CL_COMPLETE || waited.count() >= seconds) return status == CL_COMPLETE;
      if (waited < shortest_sleep) {
        std::this_thread::yield();
      } else {
        std::this_thread::sleep_for(std::min(waited / 32, longest_sleep));
      }
    }
  });
}

}  // namespace clgemm::python
