#pragma once

#include <stdexcept>
#include <string>

#include "text.hpp"

namespace clgemm {

/// The base of everything that clgemm throws.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// An operand, a view or a setting is wrong. Nothing was enqueued.
class ArgumentError : public Error {
 public:
  using Error::Error;
};

/// There is no device, or it cannot run this precision or these parameters. Nothing was enqueued.
class DeviceError : public Error {
 public:
  using Error::Error;
};

/// An OpenCL function failed.
class OpenClError : public Error {
 public:
  OpenClError(const std::string& message, int status) : Error(message), status_(status) {}

  /// What the function returned, such as `CL_OUT_OF_RESOURCES`.
  int status() const noexcept { return status_; }

 private:
  int status_;
};

/// The device's compiler refused a kernel. `what()` ends with its log. Nothing was enqueued.
class BuildError : public OpenClError {
 public:
  using OpenClError::OpenClError;
};

namespace detail {

template <class Kind = ArgumentError>
[[noreturn]] void fail(Pieces message) {
  throw Kind(text(message));
}

/// Puts "routine: " before the message, so that lower layers need not know who called them.
inline void name_routine(Error& error, const char* routine) {
  error = Error(text({routine, ": ", error.what()}));
}

}  // namespace detail
}  // namespace clgemm
