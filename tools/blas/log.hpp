#pragma once

#include "device.hpp"

namespace blas {

/// BLAS has no way to return an error. Other threads may be running, so no destructor may.
[[noreturn]] void stop(const char* subject, const char* cause, const char* outcome);

/// Without CLGEMM_LOG, only the first failure prints.
void log_failure(const char* symbol, const char* cause, const char* outcome);

// With CLGEMM_LOG, these print a line, and count towards the summary at exit.
void log_call(const char* symbol, const Progress& done);
void log_obstacle(const char* symbol, const char* obstacle);

/// Tells the summary that the program's calls arrive here.
void log_first_call();

}  // namespace blas
