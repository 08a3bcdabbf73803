#pragma once

namespace clgemm::detail::kernels {

/// These three enclose two copies of the user's expression, at the end of a program. OpenCL C has
/// no other way to keep a value that may be an integer or a float.
inline constexpr const char* before_expression = R"CL(
INLINE floating users_floating(number value, long row, long col) {
  return +(
#line 1 "expression"
)CL";
inline constexpr const char* between_expressions = R"CL(
  );
}

INLINE int users_whole(number value, long row, long col) {
#if INPUT < INT8 || defined(IS_TRIAL)
  return 0;
#else
  return convert_int_sat_rte(+(
#line 1 "expression"
)CL";
inline constexpr const char* after_expression = R"CL(
  ));
#endif
}
)CL";

/// A program of one copy alone, whose build log speaks of nothing else.
inline constexpr const char* expression_trial = R"CL(
#define IS_TRIAL
kernel void expression_trial(global real* x) { *x = users_floating(x[0], x[1], x[2]); }
)CL";

}  // namespace clgemm::detail::kernels
