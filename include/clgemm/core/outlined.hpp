#pragma once

// Marks a function of many callers whose inlining would only slow the compiling of users' files.
#ifdef __GNUC__
#define CLGEMM_DETAIL_OUTLINED [[gnu::noinline]]
#else
#define CLGEMM_DETAIL_OUTLINED
#endif
