#pragma once

#include <array>
#include <clgemm/core/opencl.hpp>
#include <clgemm/runtime/buffer.hpp>
#include <clgemm/runtime/status.hpp>
#include <memory>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "timing.hpp"
#include "workload.hpp"

namespace cli {

enum Slot : std::size_t { slot_a, slot_b, slot_c };

/// A library in the benchmark, working on its own copy of the workload.
class Backend {
 public:
  explicit Backend(const Workload& workload) : workload_(workload) {}
  virtual ~Backend() = default;

  /// The name of its column, given that of the peer.
  virtual std::string title(const std::string& peer) const { return peer; }
  /// Its version and settings.
  virtual std::string details() const = 0;

  /// Whether it is meant to run the problem. It may still fail to.
  virtual bool offers(const Problem& problem) const {
    return problem.routine->names.blas != nullptr;
  }

  /// Comes before the calls on a problem. Gives c its starting values, or NaN if it is not read.
  void prepare(const Problem& problem) {
    update(slot_a, workload_.a);
    update(slot_b, workload_.b);
    calls_.clear();
    if (problem.routine->is_factorisation()) return prepare_factorisation(problem);
    // The last copy comes first, so that the call which is checked has an offset.
    const Copies copies = workload_.copies_of_a(problem);
    for (Index copy = copies.count - 1; copy >= 0; --copy) {
      for (const AnyScalar alpha : problem.alphas())
        calls_.push_back(bind(problem, alpha, copy * copies.stride));
    }
    calls_made_ = 0;
    if (problem.routine->reads_output()) {
      workload_.fill_output(problem);
      upload(slot_c, workload_.c, workload_.result_bytes(problem));
    } else {
      fill_with_nan(problem);
    }
  }

  /// May return before the work is done.
  void run() { calls_[calls_made_++ % calls_.size()](); }
  virtual void wait() = 0;
  /// Leaves the result in the workload's c.
  virtual void fetch_result(const Problem& problem) = 0;
  /// Returns when the library has stopped using the processor.
  virtual void settle() {}

  /// Of the calls on the problem that was last prepared.
  Timer timer(const Problem& problem) {
    const auto call = [this] { run(); };
    const auto finish = [this] { wait(); };
    if (!problem.routine->is_factorisation()) return {call, finish};
    return {call, finish, [this, problem](int calls) { restore(problem, calls); },
            static_cast<int>(calls_.size())};
  }

 protected:
  /// Does all that need not be timed, such as finding the function or packing an input. The
  /// call's copy of the weights starts `copy_offset` bytes into a, or that of a factorisation into
  /// c.
  virtual Call bind(const Problem& problem, AnyScalar alpha, Index copy_offset) = 0;
  virtual void upload(Slot slot, const HostMemory& memory, std::size_t bytes) = 0;
  virtual void fill_with_nan(const Problem& problem) = 0;
  /// From the start of a. It may return before the work is done.
  virtual void copy_a_to_c(std::size_t offset, std::size_t bytes) = 0;

  /// Turns a fetched 32-bit index that counts from `first` into clgemm's kind.
  void widen_index(Index first) const {
    const Index index = *workload_.c.as<std::int32_t>() - first;
    *workload_.c.as<Index>() = index;
  }

  /// Likewise for fetched pivots that count from 1.
  void count_pivots_from_zero(const Problem& problem) const {
    auto* pivots = workload_.c.as<std::int32_t>(workload_.factor_bytes(problem).steps_start);
    for (Index i = 0; i < problem.batch * problem.steps(); ++i) --pivots[i];
  }

  const Workload& workload_;

 private:
  void prepare_factorisation(const Problem& problem) {
    const Copies copies = workload_.copies_of_c(problem);
    for (Index copy = 0; copy < copies.count; ++copy)
      calls_.push_back(bind(problem, 1, copy * copies.stride));
    fill_with_nan(problem);
    restore(problem, 1);
  }

  /// Gives each of the next calls of a factorisation a fresh matrix.
  void restore(const Problem& problem, int calls) {
    const FactorBytes bytes = workload_.factor_bytes(problem);
    for (Index copy = 0; copy < calls; ++copy)
      copy_a_to_c(static_cast<std::size_t>(copy * bytes.all),
                  static_cast<std::size_t>(bytes.matrices));
    wait();
    calls_made_ = 0;
  }

  void update(Slot slot, const Input& input) {
    if (versions_[slot] != input.version) upload(slot, input, input.filled_bytes);
    versions_[slot] = input.version;
  }

  std::vector<Call> calls_;
  std::size_t calls_made_ = 0;
  std::array<int, 2> versions_{};
};

inline cl::Buffer device_buffer(const cl::CommandQueue& queue, std::size_t bytes) {
  return clgemm::detail::make_buffer(queue.getInfo<CL_QUEUE_CONTEXT>()(), CL_MEM_READ_WRITE, bytes);
}

inline void write_buffer(const cl::CommandQueue& queue, const cl::Buffer& buffer, const void* from,
                         std::size_t bytes) {
  clgemm::detail::check(queue.enqueueWriteBuffer(buffer, CL_TRUE, 0, bytes, from),
                        "clEnqueueWriteBuffer");
}

/// What a row of the table of routines makes clgemm's call from.
struct DeviceOperands {
  const Problem& p;
  const cl::CommandQueue& queue;
  const std::array<cl::Buffer, 3>& buffers;
  AnyScalar any_alpha;
  Index copy_offset;  // in bytes
};

/// A library whose operands are OpenCL buffers.
class OpenClBackend : public Backend {
 public:
  OpenClBackend(cl::CommandQueue queue, const Workload& workload)
      : Backend(workload),
        queue_(std::move(queue)),
        buffers_{device_buffer(queue_, workload.a.bytes()),
                 device_buffer(queue_, workload.b.bytes()),
                 device_buffer(queue_, workload.c.bytes())} {}

  void wait() override { clgemm::detail::check(queue_.finish(), "clFinish"); }

  void fetch_result(const Problem& problem) override {
    const std::size_t bytes = workload_.result_bytes(problem);
    clgemm::detail::check(
        queue_.enqueueReadBuffer(buffers_[slot_c], CL_TRUE, 0, bytes, workload_.c.data()),
        "clEnqueueReadBuffer");
  }

 protected:
  void upload(Slot slot, const HostMemory& memory, std::size_t bytes) override {
    write_buffer(queue_, buffers_[slot], memory.data(), bytes);
  }

  void fill_with_nan(const Problem& problem) override { fill_c(nan_byte, problem); }

  void copy_a_to_c(std::size_t offset, std::size_t bytes) override {
    clgemm::detail::check(
        queue_.enqueueCopyBuffer(buffers_[slot_a], buffers_[slot_c], 0, offset, bytes),
        "clEnqueueCopyBuffer");
  }

  void fill_c(unsigned char byte, const Problem& problem) {
    const std::size_t bytes = workload_.result_bytes(problem);
    const auto pattern = static_cast<cl_ushort>(byte << 8 | byte);
    clgemm::detail::check(queue_.enqueueFillBuffer(buffers_[slot_c], pattern, 0, bytes),
                          "clEnqueueFillBuffer");
  }

  cl::CommandQueue queue_;
  std::array<cl::Buffer, 3> buffers_;
};

/// A peer is not installed, or has no such routine for this device.
class Unavailable : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

std::unique_ptr<Backend> make_clgemm(const cl::CommandQueue& queue, const Workload& workload);
std::unique_ptr<Backend> make_clblast(const cl::CommandQueue& queue, const Workload& workload);
std::unique_ptr<Backend> make_openblas(const cl::CommandQueue& queue, const Workload& workload);
std::unique_ptr<Backend> make_cublas(const cl::CommandQueue& queue, const Workload& workload);

}  // namespace cli
