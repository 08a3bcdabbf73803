#pragma once

#include <pthread.h>

#include <cerrno>

namespace blas {

/// A BLAS call leaves errno alone and is no cancellation point, whatever it waits for or prints.
class CallerState {
 public:
  CallerState() { pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation_); }
  CallerState(const CallerState&) = delete;
  CallerState& operator=(const CallerState&) = delete;
  ~CallerState() {
    pthread_setcancelstate(cancellation_, nullptr);
    errno = error_;
  }

 private:
  int error_ = errno;
  int cancellation_ = PTHREAD_CANCEL_ENABLE;
};

}  // namespace blas
