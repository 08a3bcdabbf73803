#pragma once

// The one source of the version: CMake reads these three lines.
#define CLGEMM_VERSION_MAJOR 0
#define CLGEMM_VERSION_MINOR 2
#define CLGEMM_VERSION_PATCH 0

/// One number, for `#if`: 1.2.3 is 10203.
#define CLGEMM_VERSION \
  (CLGEMM_VERSION_MAJOR * 10000 + CLGEMM_VERSION_MINOR * 100 + CLGEMM_VERSION_PATCH)

#define CLGEMM_DETAIL_DOTTED(major, minor, patch) #major "." #minor "." #patch
#define CLGEMM_DETAIL_VERSION_TEXT(major, minor, patch) CLGEMM_DETAIL_DOTTED(major, minor, patch)

/// The version as text, such as "1.2.3".
#define CLGEMM_VERSION_STRING \
  CLGEMM_DETAIL_VERSION_TEXT(CLGEMM_VERSION_MAJOR, CLGEMM_VERSION_MINOR, CLGEMM_VERSION_PATCH)
