#pragma once

namespace clgemm::detail::kernels {

/// Finds member z of a launch. Lists lie in one table; a place in it of -1 means no list.
inline constexpr const char* members = R"CL(
typedef struct {
  long stride, list;
  uint first, period;
} Members;

// In elements, from the operand's own offset.
INLINE long member_offset(Members x, global const long* table, uint z) {
  const uint place = (x.first + z) % x.period;
  return x.list < 0 ? place * x.stride : table[x.list + place];
}

// A listed scalar takes 16 bytes, whatever its type.
INLINE value member_scalar(value shared, global const long* table, long list, uint z) {
  return list < 0 ? shared : *(global const value*)(table + list + 2L * z);
}
)CL";

}  // namespace clgemm::detail::kernels
