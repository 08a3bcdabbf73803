#pragma once

// CLBlast 1.7's C++ interface, over clgemm's routines; see docs/guide/from-clblast.md.
// Names in `clblast::detail` are not public.

#include "clblast/opencl.h"

#ifndef CL_VERSION_1_2
#error "clgemm: include clblast.h before OpenCL's headers, or set CL_TARGET_OPENCL_VERSION to 120"
#endif

// Unless the program has included the bindings, it may yet do so with settings of its own.
#if !defined(CL_HPP_) || !defined(CL_HPP_TARGET_OPENCL_VERSION)
#include "clblast/handles.hpp"
#define CLGEMM_DETAIL_PLAIN_HANDLES
#define cl clgemm::detail::plain
#pragma push_macro("CL_HPP_ENABLE_EXCEPTIONS")
#undef CL_HPP_ENABLE_EXCEPTIONS
#endif

#include "clblast/batches.hpp"
#include "clblast/images.hpp"
#include "clblast/level1.hpp"
#include "clblast/level2.hpp"
#include "clblast/level3.hpp"
#include "clblast/rank_updates.hpp"
#include "clblast/reductions.hpp"
#include "clblast/settings.hpp"

#ifdef CLGEMM_DETAIL_PLAIN_HANDLES
#undef cl
#pragma pop_macro("CL_HPP_ENABLE_EXCEPTIONS")
#endif
