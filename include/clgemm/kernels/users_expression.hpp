#pragma once

namespace clgemm::detail::kernels {

/// These two enclose the user's expression, at the end of a program.
inline constexpr const char* before_expression = R"CL(
INLINE real users_result(number value, long row, long col) {
  return AS_RESULT(+(
#line 1 "expression"
)CL";
inline constexpr const char* after_expression = R"CL(
  ));
}
)CL";

/// A program of the expression alone, whose build log speaks of nothing else.
inline constexpr const char* expression_trial = R"CL(
kernel void expression_trial(global real* x) { *x = users_result(x[0], x[1], x[2]); }
)CL";

}  // namespace clgemm::detail::kernels
