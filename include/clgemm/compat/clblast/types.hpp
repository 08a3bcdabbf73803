#pragma once

#include <cstddef>

#include "common.h"

namespace clblast {

using std::size_t;

#define CLGEMM_DETAIL_CODE(name, value) k##name = (value),
enum class StatusCode { CLGEMM_DETAIL_STATUS_CODES(CLGEMM_DETAIL_CODE) };
#undef CLGEMM_DETAIL_CODE

enum class Layout { kRowMajor = 101, kColMajor = 102 };
enum class Transpose { kNo = 111, kYes = 112, kConjugate = 113 };
enum class Triangle { kUpper = 121, kLower = 122 };
enum class Diagonal { kNonUnit = 131, kUnit = 132 };
enum class Side { kLeft = 141, kRight = 142 };
enum class KernelMode { kCrossCorrelation = 151, kConvolution = 152 };
enum class Precision {
  kHalf = 16,
  kSingle = 32,
  kDouble = 64,
  kComplexSingle = 3232,
  kComplexDouble = 6464,
  kAny = -1
};

}  // namespace clblast
