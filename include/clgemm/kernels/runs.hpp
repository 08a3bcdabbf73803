#pragma once

namespace clgemm::detail::kernels {

/// Moves runs of adjacent numbers between memory and registers, in vectors of up to 16 bytes.
inline constexpr const char* runs = R"CL(
// The numbers in one move, for a run that starts at a multiple of `alignment` numbers.
#define WIDEST_MOVE (INPUT == BINARY64 ? 2 : 4)
#define MOVE_WIDTH(alignment) MIN(POWER_OF_TWO_IN(alignment), WIDEST_MOVE)

// OpenCL C 1.2 has no generic address space, so the one body for all of them is a macro.
#define READ_RUN(space, type, to, from, count, width)                                \
  UNROLLED(move, (count) / (width)) {                                                \
    type* const out = (to) + move * (width);                                         \
    space const type* const in = (from) + move * (width);                            \
    if ((width) == 4) {                                                              \
      const JOIN(type, 4) moved = *(space const JOIN(type, 4)*)in;                   \
      out[0] = moved.s0, out[1] = moved.s1, out[2] = moved.s2, out[3] = moved.s3;    \
    } else if ((width) == 2) {                                                       \
      const JOIN(type, 2) moved = *(space const JOIN(type, 2)*)in;                   \
      out[0] = moved.s0, out[1] = moved.s1;                                          \
    } else {                                                                         \
      *out = *in;                                                                    \
    }                                                                                \
  }

#define WRITE_RUN(space, type, to, from, count, width)                               \
  UNROLLED(move, (count) / (width)) {                                                \
    space type* const out = (to) + move * (width);                                   \
    const type* const in = (from) + move * (width);                                  \
    if ((width) == 4)                                                                \
      *(space JOIN(type, 4)*)out = (JOIN(type, 4))(in[0], in[1], in[2], in[3]);      \
    else if ((width) == 2)                                                           \
      *(space JOIN(type, 2)*)out = (JOIN(type, 2))(in[0], in[1]);                    \
    else                                                                             \
      *out = *in;                                                                    \
  }

INLINE void read_input(input* to, global const input* from, int count, int width) {
  READ_RUN(global, INPUT_TYPE, to, from, count, width)
}
INLINE void read_local(real* to, local const real* from, int count, int width) {
  READ_RUN(local, REAL, to, from, count, width)
}
INLINE void write_local(local real* to, const real* from, int count, int width) {
  WRITE_RUN(local, REAL, to, from, count, width)
}
)CL";

}  // namespace clgemm::detail::kernels
