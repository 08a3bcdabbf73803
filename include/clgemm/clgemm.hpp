#pragma once

// All of clgemm. Each header of routines works alone too.

#include "core/bindings.hpp"
#include "routines/conv/convolution.hpp"
#include "routines/conv/im2col.hpp"
#include "routines/level1/map.hpp"
#include "routines/level1/reduce.hpp"
#include "routines/level1/rotg.hpp"
#include "routines/level2/gemv.hpp"
#include "routines/level2/ger.hpp"
#include "routines/level2/trsv.hpp"
#include "routines/level3/copy.hpp"
#include "routines/level3/gemm.hpp"
#include "routines/level3/symm.hpp"
#include "routines/level3/syrk.hpp"
#include "routines/level3/trsm.hpp"
#include "runtime/default_queue.hpp"
#include "version.hpp"
