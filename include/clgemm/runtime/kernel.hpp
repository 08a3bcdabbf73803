#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "argument.hpp"
#include "device.hpp"
#include "disk_cache.hpp"
#include "drivers.hpp"
#include "log.hpp"
#include "program.hpp"
#include "queue.hpp"
#include "recipe.hpp"
#include "status.hpp"

namespace clgemm::detail {

struct Grid {
  std::array<Index, 3> groups;
  std::array<Index, 3> group_size;

  /// The work-items along the longest axis.
  Index width() const {
    Index items = 0;
    for (std::size_t axis = 0; axis < 3; ++axis)
      items = larger(items, groups[axis] * group_size[axis]);
    return items;
  }

  Index items() const {
    return groups[0] * groups[1] * groups[2] * group_size[0] * group_size[1] * group_size[2];
  }
};

/// A built kernel, which any thread may enqueue.
class Kernel {
 public:
  /// Builds unless that is done. Threads that ask meanwhile wait; after a failure the next tries.
  void build_once(cl_context context, cl_device_id device, const Recipe& recipe, Builder builder,
                  bool uses_disk) {
    const std::lock_guard<std::mutex> lock(mutex_);
    if (kernel_() == nullptr) load_or_build(context, device, recipe, builder, uses_disk);
  }

  bool is_built() const { return kernel_() != nullptr; }
  bool has_run() const { return has_run_; }

  /// Whether `Auto` passes over it, as it has failed where another worked.
  bool is_unusable() const { return is_unusable_; }
  void mark_unusable() { is_unusable_ = true; }

  /// Calls `test`, which may enqueue this kernel, until it has once returned without throwing.
  template <class Test>
  void test_once(Test test) {
    const std::lock_guard<std::mutex> lock(testing_);
    if (!has_passed_) test();
    has_passed_ = true;
  }

  /// The device's limit on work-groups, unless this kernel's own is too low for `group_size`.
  Index group_limit(const DeviceInfo& device, Index group_size) const {
    const bool binds = max_group_size_ < group_size && device.trusts_kernel_limits;
    return binds ? max_group_size_ : device.max_group_size;
  }

  /// Arguments belong to the kernel object, so setting them and enqueueing is one locked step.
  void enqueue(cl_command_queue queue, const Grid& grid, const Arguments& arguments,
               const std::vector<cl_event>& after, cl_event* done) {
    const std::lock_guard<std::mutex> lock(mutex_);
    launch(queue, grid, arguments, after, done);
    has_run_.store(true, std::memory_order_relaxed);
  }

  bool awaits_dry_run() {
    const std::lock_guard<std::mutex> lock(mutex_);
    return needs_dry_run_[0] || needs_dry_run_[1];
  }

  /// Leaves the driver nothing to compile for such a launch, and leaves its buffers alone.
  CLGEMM_DETAIL_OUTLINED void warm_up(const Grid& grid, const Arguments& arguments) {
    const std::lock_guard<std::mutex> lock(mutex_);
    const bool is_wide = grid.width() >= pocl_wide_grid;
    if (needs_dry_run_[is_wide ? 1 : 0]) dry_run(grid, is_wide, arguments);
  }

 private:
  CLGEMM_DETAIL_RARE void load_or_build(cl_context context, cl_device_id device,
                                        const Recipe& recipe, const Builder& builder,
                                        bool uses_disk) {
    const auto start = std::chrono::steady_clock::now();
    context_ = context;
    device_ = device;
    needs_dry_run_.fill(needs_dry_runs(device));
    std::string key;
    if (uses_disk && DiskCache::instance().is_on()) key = cache_key(device, recipe, builder);
    const bool is_loaded = !key.empty() && load(key, recipe);
    if (!is_loaded) build(key, recipe, builder);
    // With its own cache off, PoCL deletes a program's files as it frees it, though all who load
    // that binary use the same files, in any process. So such a program is never freed.
    if (!key.empty() && is_pocl_cache_off() && is_pocl(device)) clRetainProgram(program_());

    if (logging()) {
      const auto time = std::chrono::steady_clock::now() - start;
      log_line({is_loaded ? "loaded in " : "built in ", time / std::chrono::milliseconds(1), " ms,",
                memory_use(), ": ", recipe.description()});
    }
  }

  /// A work-item's bytes outside its registers, as far as the driver tells.
  CLGEMM_DETAIL_RARE std::string memory_use() const {
    constexpr cl_uint intel_spills = 0x4109;
    const auto bytes = [&](const char* label, cl_uint name) {
      cl_ulong count = 0;
      const cl_int status =
          clGetKernelWorkGroupInfo(kernel_(), device_, name, sizeof count, &count, nullptr);
      return text({label, status == CL_SUCCESS ? Piece(count) : "?"});
    };
    const bool tells_spills =
        least_sub_group(device_, info<std::string>(device_, CL_DEVICE_EXTENSIONS)) > 0;
    return bytes(" private=", CL_KERNEL_PRIVATE_MEM_SIZE) +
           (tells_spills ? bytes(" spilled=", intel_spills) : "");
  }

  CLGEMM_DETAIL_RARE bool load(const std::string& key, const Recipe& recipe) {
    const std::string binary = DiskCache::instance().load(key);
    if (binary.empty()) return false;
    try {
      adopt(program_from_binary(context_, device_, recipe, binary), recipe);
      return true;
    } catch (const OpenClError& error) {
      if (logging()) log_line({"the driver refuses a cached program: ", error.what()});
      DiskCache::instance().folder().remove(key);
      return false;
    }
  }

  /// The key is empty while the disk cache is off.
  CLGEMM_DETAIL_RARE void build(const std::string& key, const Recipe& recipe,
                                const Builder& builder) {
    if (logging()) log_line({"building ", recipe.description()});  // the compiler may not return
    Built built = builder.build(context_, device_, recipe);
    adopt(built.program, recipe);
    if (key.empty()) return;
    if (needs_dry_run_[0] && built.binary.empty() && will_run()) {
      unstored_key_ = key;
    } else {
      DiskCache::instance().store(key, std::move(built), device_);
    }
  }

  CLGEMM_DETAIL_RARE void adopt(const cl::Program& program, const Recipe& recipe) {
    cl_int status = CL_SUCCESS;
    cl::Kernel kernel(clCreateKernel(program(), recipe.kernel(), &status));
    check(status, "clCreateKernel");
    max_group_size_ = static_cast<Index>(
        query<std::size_t>("clGetKernelWorkGroupInfo", clGetKernelWorkGroupInfo, kernel(), device_,
                           cl_uint{CL_KERNEL_WORK_GROUP_SIZE}));
    program_ = program;
    kernel_ = std::move(kernel);
  }

  /// Every kernel names its work-group, but for one that only checks a user's expression.
  bool will_run() const {
    std::array<std::size_t, 3> group{};
    clGetKernelWorkGroupInfo(kernel_(), device_, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof group,
                             group.data(), nullptr);
    return group[0] != 0;
  }

  /// See `needs_dry_runs`. It has a queue of its own, as the caller's may be held for any time. The
  /// wait is limited, as the driver's thread may need a lock that this one holds: the loader's.
  CLGEMM_DETAIL_RARE void dry_run(Grid grid, bool is_wide, const Arguments& real) {
    constexpr int patience_seconds = 30;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const Index wide = ceil_div(pocl_wide_grid, grid.group_size[axis]);
      grid.groups[axis] = grid.groups[axis] >= wide ? wide : 1;
    }
    const bool is_widest = needs_widest_grid_first(device_);
    if (is_widest) grid.groups = pocl_widest_groups();

    // Asking for a binary loads the kernel again too, so no other context may be running it.
    DiskCache& cache = DiskCache::instance();
    const std::lock_guard<std::mutex> turn(cache.turns);
    DummyArguments dummies(context_, real);
    bool is_running = false;
    if (dummies.get() != nullptr) {
      const cl::CommandQueue queue = make_queue(cl::Context(context_, true), device_);
      cl::Event done;
      launch(queue(), grid, *dummies.get(), {}, &done());
      is_running = !ends_within(patience_seconds, done);
    }
    needs_dry_run_[is_wide ? 1 : 0] = false;
    if (is_widest) needs_dry_run_.fill(false);
    if (is_running) return dummies.abandon();
    const std::string key = std::exchange(unstored_key_, {});
    if (!key.empty() && cache.awaits(key)) cache.store(key, {program_}, device_);
  }

  CLGEMM_DETAIL_OUTLINED void launch(cl_command_queue queue, const Grid& grid,
                                     const Arguments& arguments, const std::vector<cl_event>& after,
                                     cl_event* done) {
    std::array<std::size_t, 3> global{};
    std::array<std::size_t, 3> local{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
      local[axis] = static_cast<std::size_t>(grid.group_size[axis]);
      global[axis] = static_cast<std::size_t>(grid.groups[axis]) * local[axis];
    }

    cl_uint index = 0;
    for (const Argument& argument : arguments) {
      check(clSetKernelArg(kernel_(), index++, argument.size(), argument.data()), "clSetKernelArg");
    }
    check(clEnqueueNDRangeKernel(queue, kernel_(), 3, nullptr, global.data(), local.data(),
                                 static_cast<cl_uint>(after.size()),
                                 after.empty() ? nullptr : after.data(), done),
          "clEnqueueNDRangeKernel");
  }

  std::mutex mutex_;
  cl_context context_ = nullptr;
  cl_device_id device_ = nullptr;
  cl::Program program_;
  cl::Kernel kernel_;
  Index max_group_size_ = 0;

  std::atomic<bool> has_run_{false};
  std::atomic<bool> is_unusable_{false};

  std::array<bool, 2> needs_dry_run_{};  // for narrow grids, and for wide ones
  std::string unstored_key_;             // while the disk cache waits for the code of a dry run

  std::mutex testing_;
  bool has_passed_ = false;
};

}  // namespace clgemm::detail
