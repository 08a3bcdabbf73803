#pragma once

// All of clgemm. Each header of routines works alone too.

#include "core/error.hpp"
#include "core/matrix.hpp"
#include "core/precision.hpp"
#include "core/structured.hpp"
#include "core/vector.hpp"
#include "routines/level1/reductions.hpp"
#include "routines/level1/rotations.hpp"
#include "routines/level1/rotg.hpp"
#include "routines/level1/rotmg.hpp"
#include "routines/level1/updates.hpp"
#include "routines/level2/products.hpp"
#include "routines/level2/rank_updates.hpp"
#include "routines/level2/triangular.hpp"
#include "routines/level3/copies.hpp"
#include "routines/level3/gemm.hpp"
#include "routines/level3/mirrored_products.hpp"
#include "routines/level3/triangle_updates.hpp"
#include "routines/level3/triangular.hpp"
#include "runtime/default_queue.hpp"
#include "runtime/device_state.hpp"
