# Checks on the manual. .ci/run also checks its generated parts, with tools/update-docs.

file(GLOB_RECURSE pages CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/docs/*.md")
list(APPEND pages "${PROJECT_SOURCE_DIR}/README.md" "${PROJECT_SOURCE_DIR}/CHANGELOG.md")
set(compile ${CMAKE_CXX_COMPILER} -std=c++17 -Wall -Wextra -Wconversion -Werror -Wno-unused-variable
  "-I${PROJECT_SOURCE_DIR}/include" "-I${PROJECT_SOURCE_DIR}/include/clgemm/compat"
  -idirafter "${OpenCL_INCLUDE_DIR}")
set(snippets "${CMAKE_CURRENT_SOURCE_DIR}/snippets.cmake")

add_test(NAME "docs: the code compiles"
  COMMAND ${CMAKE_COMMAND} "-DPAGES=${pages}" "-DCOMMAND=${compile}"
          "-DSOURCE=${CMAKE_CURRENT_BINARY_DIR}/snippets.cpp" -P "${snippets}")
add_test(NAME "docs: links, variables and the version"
  COMMAND ${CMAKE_COMMAND} "-DPAGES=${pages}" "-DROOT=${PROJECT_SOURCE_DIR}" "-DVERSION=${PROJECT_VERSION}"
          -P "${CMAKE_CURRENT_SOURCE_DIR}/references.cmake")
set_tests_properties("docs: the code compiles" "docs: links, variables and the version"
  PROPERTIES LABELS compile TIMEOUT 300)

add_test(NAME "docs: the guide's programs print what it says"
  COMMAND ${CMAKE_COMMAND} "-DPAGES=${pages}" "-DCOMMAND=${compile}" "-DLIBRARIES=${OpenCL_LIBRARY};-pthread"
          "-DSOURCE=${CMAKE_CURRENT_BINARY_DIR}/program.cpp" -P "${snippets}")
set_tests_properties("docs: the guide's programs print what it says"
  PROPERTIES LABELS "compile;long-ci" TIMEOUT 600)

if(TARGET clgemm_blas)
  add_test(NAME "docs: the index has every name of BLAS"
    COMMAND ${CMAKE_COMMAND} "-DNM=${CMAKE_NM}" "-DLIBRARY=$<TARGET_FILE:clgemm_blas>"
            "-DINDEX=${PROJECT_SOURCE_DIR}/docs/reference/README.md" -P "${CMAKE_CURRENT_SOURCE_DIR}/index.cmake")
  set_tests_properties("docs: the index has every name of BLAS" PROPERTIES LABELS compile TIMEOUT 60)
endif()
