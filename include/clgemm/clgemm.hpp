#pragma once

// All of clgemm. Each routine's own header works alone too.

#include "core/error.hpp"
#include "core/matrix.hpp"
#include "core/precision.hpp"
#include "core/vector.hpp"
#include "routines/level3/gemm.hpp"
#include "runtime/default_queue.hpp"
#include "runtime/device_state.hpp"
