#pragma once

#include <array>
#include <clgemm/core/opencl.hpp>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>

#include "workload.hpp"

namespace cli {

/// A library in the benchmark, working on its own copy of the workload.
class Contender {
 public:
  explicit Contender(const Workload& workload) : workload_(workload) {}
  virtual ~Contender() = default;

  /// Its version and settings.
  virtual std::string details() const = 0;

  /// Whether it is meant to run the problem. It may still fail to.
  virtual bool offers(const Problem& problem) const { return problem.facts().is_in_blas(); }

  /// Comes before the calls on a problem. Gives c its starting values, or NaN if it is not read.
  void prepare(const Problem& problem) {
    update(slot_a, workload_.a);
    update(slot_b, workload_.b);
    call_ = bind(problem);
    alphas_ = problem.alphas();
    calls_ = 0;
    if (problem.facts().reads_output()) {
      workload_.fill_output(problem);
      upload(slot_c, workload_.c, workload_.result_bytes(problem));
    } else {
      fill_with_nan(workload_.result_bytes(problem));
    }
  }

  /// May return before the work is done.
  void run() { call_(alphas_[calls_++ % 2]); }
  virtual void wait() = 0;
  /// Leaves the result in the workload's c.
  virtual void fetch_result(const Problem& problem) = 0;
  /// Returns when the library has stopped using the processor.
  virtual void settle() {}

 protected:
  enum Slot : std::size_t { slot_a, slot_b, slot_c };
  using Call = std::function<void(AnyScalar alpha)>;

  /// Does all that need not be timed, such as finding the function or packing an input.
  virtual Call bind(const Problem& problem) = 0;
  virtual void upload(Slot slot, const HostMemory& memory, std::size_t bytes) = 0;
  virtual void fill_with_nan(std::size_t bytes_of_c) = 0;

  /// Turns a fetched 32-bit place that counts from `first` into clgemm's kind.
  void widen_place(Index first) const {
    const Index place = *workload_.c.as<std::int32_t>() - first;
    *workload_.c.as<Index>() = place;
  }

  const Workload& workload_;

 private:
  void update(Slot slot, const Input& input) {
    if (editions_[slot] != input.edition) upload(slot, input, input.filled_bytes);
    editions_[slot] = input.edition;
  }

  Call call_;
  std::array<AnyScalar, 2> alphas_;
  std::size_t calls_ = 0;
  std::array<int, 2> editions_{};
};

/// A peer is not installed, or has no such routine for this device.
class Unavailable : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

std::unique_ptr<Contender> make_clgemm(const cl::CommandQueue& queue, const Workload& workload);
std::unique_ptr<Contender> make_clblast(const cl::CommandQueue& queue, const Workload& workload);
std::unique_ptr<Contender> make_openblas(const cl::CommandQueue& queue, const Workload& workload);
std::unique_ptr<Contender> make_cublas(const cl::CommandQueue& queue, const Workload& workload);

}  // namespace cli
