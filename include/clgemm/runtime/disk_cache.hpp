#pragma once

#include <atomic>
#include <exception>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>

#include "../core/error.hpp"
#include "api.hpp"
#include "cache_folder.hpp"
#include "log.hpp"
#include "program.hpp"

namespace clgemm::detail {

/// All that decides a program's binary, with a null character after each part.
CLGEMM_DETAIL_RARE inline std::string cache_key(cl_device_id device, const Recipe& recipe,
                                                const Builder& builder) {
  auto* const platform = info<cl_platform_id>(device, CL_DEVICE_PLATFORM);
  std::string key;
  for (const cl_uint name : {cl_uint{CL_PLATFORM_NAME}, cl_uint{CL_PLATFORM_VERSION}}) {
    key.append(info<std::string>(platform, name)).append(1, '\0');
  }
  for (const cl_uint name :
       {cl_uint{CL_DEVICE_NAME}, cl_uint{CL_DEVICE_VERSION}, cl_uint{CL_DRIVER_VERSION}}) {
    key.append(info<std::string>(device, name)).append(1, '\0');
  }
  key.append(builder.name).append(1, '\0');
  key.append(build_options(device, recipe)).append(1, '\0');
  key.append(recipe.source()).append(1, '\0');
  return key;
}

/// The process's choice of folder. No trouble with that folder reaches a caller.
class DiskCache {
 public:
  CLGEMM_DETAIL_RARE static DiskCache& instance() {
    static DiskCache& cache = *new DiskCache;  // never destroyed: static destructors may call
    return cache;
  }

  CLGEMM_DETAIL_RARE CacheFolder folder() {
    const std::lock_guard<std::mutex> lock(mutex_);
    return folder_;
  }

  void use(CacheFolder folder) {
    const std::lock_guard<std::mutex> lock(mutex_);
    folder_ = std::move(folder);
    has_failed_ = false;
  }

  bool is_on() { return !folder().path.empty(); }

  /// Empty if there is no sound entry.
  CLGEMM_DETAIL_RARE std::string load(std::string_view key) {
    const CacheFolder from = folder();
    try {
      return from.path.empty() ? std::string() : from.load(key);
    } catch (const std::exception&) {
      return {};  // storing will meet the same trouble, and report it
    }
  }

  /// Whether that entry is still missing, and likely to be kept.
  bool awaits(std::string_view key) { return !has_failed_ && is_on() && load(key).empty(); }

  /// Asks the driver for the program's binary unless it is given. The first failure ends storing.
  CLGEMM_DETAIL_RARE void store(std::string_view key, Built built, cl_device_id device) {
    const CacheFolder to = folder();
    if (to.path.empty() || has_failed_) return;
    try {
      if (built.binary.empty()) built.binary = binary_of(built.program, device);
      if (built.binary.empty()) fail<Error>({"the driver gives no binary"});
      to.store(key, built.binary);
    } catch (const std::exception& error) {
      if (!has_failed_.exchange(true))
        log_line({"stores no more programs in ", to.path, ": ", error.what()});
    }
  }

  std::mutex turns;  // see `Kernel::dry_run`

 private:
  std::mutex mutex_;
  CacheFolder folder_{std::string(environment("CLGEMM_CACHE_DIR")), default_cache_bytes};
  std::atomic<bool> has_failed_{false};
};

template <class T>
void Runtime<T>::set_cache_dir(const std::string& folder, Index most_bytes) {
  if (most_bytes <= 0) {
    fail({"set_cache_dir: the size must be positive, but is ", most_bytes});
  }
  if (folder.find('\0') != std::string::npos) {
    fail({"set_cache_dir: the folder's name has a null character"});
  }
  DiskCache::instance().use({folder, most_bytes});
}

}  // namespace clgemm::detail
