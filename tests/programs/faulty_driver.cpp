// Preloaded with the mock, this injects the fault that the variable FAULT names. With
// DEVICE_SECONDS and HOST_SECONDS, it also decides how long the drop-in BLAS finds each side to
// take. KERNEL_SECONDS is the kernels' part of the device's time.

#include <dlfcn.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <utility>

#include "../support/mock_opencl.hpp"

namespace {

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

thread_local time_t seconds_in_kernels = 0;

bool has_launched_since(int& launches) {
  const int latest = test::MockOpenCl::active->launches;
  return std::exchange(launches, latest) != latest;
}

void inject_in_compiler(const std::string& fault, std::string& source) {
  std::fputs(variable("LAST_WORDS").c_str(), stderr);
  if (fault == "crash") std::raise(SIGKILL);
  if (fault == "exit") _exit(0);
  if (fault == "interrupt") kill(getppid(), SIGINT);
  if (fault == "interrupt" || fault == "hang") sleep(1000);
  if (fault == "refusal") source += "?";
  if (fault == "wrong") source.replace(source.find("y += "), 4, "y -=");
}

cl_int inject_in_call(const std::string& fault, const std::string& function) {
  if (function == "clGetPlatformIDs") {
    if (fault == "announces_start") std::fputs("OpenCL starts\n", stderr);
    if (fault == "no_device") return CL_INVALID_PLATFORM;
  } else if (function == "clCreateBuffer") {
    static int buffers = 0;
    if (fault == "buffer_" + std::to_string(++buffers)) return CL_MEM_OBJECT_ALLOCATION_FAILURE;
  } else if (function == "clWaitForEvents") {
    static int launches = 0;
    static int waits = 0;  // for kernels, rather than for copies
    if (!has_launched_since(launches)) return CL_SUCCESS;
    ++waits;
    seconds_in_kernels += std::stol("0" + variable("KERNEL_SECONDS"));
    if ((waits == 1 && fault == "first_tile") || (waits == 2 && fault == "second_tile"))
      return CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
  }
  return CL_SUCCESS;
}

const bool is_injected = [] {
  const std::string fault = variable("FAULT");
  auto& mock = *new test::MockOpenCl;  // never destroyed: calls may come at exit
  mock.on_call = [=](const std::string& function) { return inject_in_call(fault, function); };
  if (const std::string words = variable("FAULT_IN"); !words.empty()) {
    mock.on_source = [=](std::string& source) {
      if (source.find(words) != std::string::npos) inject_in_compiler(fault, source);
    };
    mock.slow_group = 3;  // which gives a tuner a sure gain
  }
  constexpr cl_ulong little = 1024;
  if (fault == "discrete" || fault == "small_memory")
    mock.answer(CL_DEVICE_HOST_UNIFIED_MEMORY, cl_bool{CL_FALSE});
  if (fault == "small_memory") mock.answer(CL_DEVICE_GLOBAL_MEM_SIZE, little);
  if (fault == "small_buffers") mock.answer(CL_DEVICE_MAX_MEM_ALLOC_SIZE, little);
  if (fault == "memory_is_taken") mock.buffer_limit = little;
  if (fault == "no_build") mock.fails_to_build = [](auto&, auto&) { return true; };
  mock.pretends_to_share = fault == "pretends_to_share";
  test::MockOpenCl::active = &mock;
  return true;
}();

}  // namespace

/// The main thread's steady clock advances only as it is read, by the time of the side that worked.
/// That ends timed waits at once, so it is real where a threshold leaves nothing to time.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" int clock_gettime(clockid_t clock, timespec* time) noexcept {
  static const auto real =
      reinterpret_cast<decltype(&clock_gettime)>(dlsym(RTLD_NEXT, "clock_gettime"));
  if (!is_injected || clock != CLOCK_MONOTONIC || std::getenv("DEVICE_SECONDS") == nullptr ||
      !variable("CLGEMM_BLAS_THRESHOLD").empty() || gettid() != getpid()) {
    const int status = real(clock, time);
    if (clock == CLOCK_MONOTONIC) time->tv_sec += seconds_in_kernels;
    return status;
  }
  static int launches = 0;
  static double seconds = 0;
  seconds += std::stod(variable(has_launched_since(launches) ? "DEVICE_SECONDS" : "HOST_SECONDS"));
  time->tv_sec = static_cast<time_t>(seconds);
  time->tv_nsec = static_cast<long>(1e9 * (seconds - static_cast<double>(time->tv_sec)));
  return 0;
}
