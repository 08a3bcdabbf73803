# CLBlast's interfaces: by known answers, and beside CLBlast itself.
find_library(CLGEMM_CLBLAST_LIBRARY libclblast.so.1 DOC "CLBlast itself, for the tests to compare with")

add_executable(clgemm_clblast_tests arguments.cpp known_answers.cpp side_by_side.cpp
  ../support/element.cpp ../support/device.cpp)
target_compile_definitions(clgemm_clblast_tests PRIVATE
  CL_TARGET_OPENCL_VERSION=120 OUR_LIBRARY="$<TARGET_FILE:clgemm_clblast>" THEIR_LIBRARY="${CLGEMM_CLBLAST_LIBRARY}")
target_link_libraries(clgemm_clblast_tests PRIVATE clgemm::compat test_harness ${CMAKE_DL_LIBS})
add_dependencies(clgemm_clblast_tests clgemm_clblast)

# Apart, or the linker could take the bindings' inline functions from a file without exceptions.
add_executable(clgemm_clblast_bindings bindings.cpp)
target_link_libraries(clgemm_clblast_bindings PRIVATE clgemm::compat test_harness)

add_test(NAME "as CLBlast: later bindings" COMMAND clgemm_clblast_bindings)
add_test(NAME "as CLBlast: known answers" COMMAND clgemm_clblast_tests ~[side-by-side])
add_test(NAME "as CLBlast: side by side" COMMAND clgemm_clblast_tests [side-by-side])
set_tests_properties("as CLBlast: later bindings" "as CLBlast: known answers" "as CLBlast: side by side"
  PROPERTIES TIMEOUT 600 SKIP_REGULAR_EXPRESSION "SKIPPED:")
set_tests_properties("as CLBlast: side by side" PROPERTIES LABELS long TIMEOUT 3600)

add_test(NAME "as CLBlast: the C headers are C99"
  COMMAND ${CMAKE_CXX_COMPILER} -x c -std=c99 -fsyntax-only -Wall -Wextra -Wpedantic -Wconversion -Werror
          "-I${PROJECT_SOURCE_DIR}/include/clgemm/compat"
          -idirafter "${OpenCL_INCLUDE_DIR}" "${CMAKE_CURRENT_SOURCE_DIR}/client.c")
