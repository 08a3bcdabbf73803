# Checks on the manual.

file(GLOB pages CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/README.md" "${PROJECT_SOURCE_DIR}/docs/*.md")
set(compile ${CMAKE_CXX_COMPILER} -std=c++17 -fsyntax-only -Wall -Wextra -Wconversion -Werror
  -Wno-unused-variable "-I${PROJECT_SOURCE_DIR}/include" -idirafter "${OpenCL_INCLUDE_DIR}")

add_test(NAME "docs: the code compiles"
  COMMAND ${CMAKE_COMMAND} "-DPAGES=${pages}" "-DCOMMAND=${compile}"
          "-DSOURCE=${CMAKE_CURRENT_BINARY_DIR}/snippets.cpp" -P "${CMAKE_CURRENT_SOURCE_DIR}/snippets.cmake")
add_test(NAME "docs: links and variables"
  COMMAND ${CMAKE_COMMAND} "-DPAGES=${pages}" "-DROOT=${PROJECT_SOURCE_DIR}"
          -P "${CMAKE_CURRENT_SOURCE_DIR}/references.cmake")
set_tests_properties("docs: the code compiles" "docs: links and variables"
  PROPERTIES LABELS compile TIMEOUT 300)
