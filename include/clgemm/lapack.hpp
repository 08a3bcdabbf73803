#pragma once

// Cholesky, LU and QR. clgemm.hpp leaves them out.

#include "core/bindings.hpp"
#include "routines/lapack/cholesky.hpp"
#include "routines/lapack/lu.hpp"
#include "routines/lapack/qr.hpp"
#include "runtime/default_queue.hpp"
#include "version.hpp"
