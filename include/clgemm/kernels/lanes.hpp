#pragma once

namespace clgemm::detail::kernels {

/// `lanes`, a vector of LANES real numbers for arithmetic. Complex elements take two lanes each.
inline constexpr const char* lanes = R"CL(
#if LANES == 1
#define WIDE(name) name
#define LOAD_LANES(from) (*(from))
#define STORE_LANES(to, x) (*(to) = (x))
#else
#define WIDE(name) JOIN(name, LANES)
#define LOAD_LANES(from) WIDE(vload)(0, from)
#define STORE_LANES(to, x) WIDE(vstore)(x, 0, to)
#endif

typedef WIDE(REAL) lanes;

INLINE lanes load_input_lanes(global const input* from) {
#if INPUT == BINARY16
  return WIDE(vload_half)(0, (global const half*)from);
#elif INPUT == BRAIN16
  return WIDE(as_float)(WIDE(convert_uint)(LOAD_LANES(from)) << 16);
#else
  return WIDE(JOIN(convert_, REAL))(LOAD_LANES(from));
#endif
}

#if LANES >= 4
// Each round rotates the bits of (line, lane) by one place, until the two have changed places.
INLINE void transpose(lanes* square) {
  UNROLLED(round, LANES == 16 ? 4 : LANES == 8 ? 3 : 2) {
    lanes before[LANES];
    UNROLLED(i, LANES) before[i] = square[i];
    UNROLLED(i, LANES / 2) {
      square[i] = (lanes)(before[2 * i].even, before[2 * i + 1].even);
      square[i + LANES / 2] = (lanes)(before[2 * i].odd, before[2 * i + 1].odd);
    }
  }
}
#endif

#if PARTS == 2
INLINE lanes complex_lanes(lanes real_parts, lanes imaginary_parts) {
  lanes x = real_parts;
  x.odd = imaginary_parts.even;
  return x;
}

INLINE lanes swap_parts(lanes x) {
  lanes swapped = x;
  swapped.even = x.odd;
  swapped.odd = x.even;
  return swapped;
}

INLINE lanes times_lanes(value factor, lanes x) {
  if (factor.y == 0) return factor.x * x;
  return factor.x * x + complex_lanes(-factor.y, factor.y) * swap_parts(x);
}
#else
INLINE lanes times_lanes(value factor, lanes x) { return factor * x; }
#endif
)CL";

}  // namespace clgemm::detail::kernels
