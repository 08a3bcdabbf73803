#pragma once

// CLBlast 1.7's C++ interface, over clgemm's routines; see docs/from-clblast.md.
// Names in `clblast::bridge` are not public.

#include "clblast/batches.hpp"
#include "clblast/images.hpp"
#include "clblast/level1.hpp"
#include "clblast/level2.hpp"
#include "clblast/level3.hpp"
#include "clblast/rank_updates.hpp"
#include "clblast/reductions.hpp"
#include "clblast/settings.hpp"
