#pragma once

// Marks a function of many callers whose inlining would only slow the compiling of users' files.
// A rare one runs once for a device, a program or a shape, and is not worth optimising either.
#ifdef __GNUC__
#define CLGEMM_DETAIL_OUTLINED [[gnu::noinline]]
#define CLGEMM_DETAIL_RARE [[gnu::noinline, gnu::cold]]
#else
#define CLGEMM_DETAIL_OUTLINED
#define CLGEMM_DETAIL_RARE
#endif
