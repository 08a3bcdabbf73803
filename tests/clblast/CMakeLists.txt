# CLBlast's interfaces: by known answers, and beside CLBlast itself.
find_library(CLGEMM_CLBLAST_LIBRARY libclblast.so.1 DOC "CLBlast itself, for the tests to compare with")

add_library(clblast_harness OBJECT ../support/device.cpp)
target_compile_definitions(clblast_harness PUBLIC CL_TARGET_OPENCL_VERSION=120)
target_link_libraries(clblast_harness PUBLIC clgemm::compat)

add_executable(clgemm_clblast_tests known_answers.cpp overlaps.cpp)
target_link_libraries(clgemm_clblast_tests PRIVATE clblast_harness test_harness)

add_executable(clgemm_clblast_comparison arguments.cpp side_by_side.cpp ../support/element.cpp)
target_compile_definitions(clgemm_clblast_comparison PRIVATE
  OUR_LIBRARY="$<TARGET_FILE:clgemm_clblast>" THEIR_LIBRARY="${CLGEMM_CLBLAST_LIBRARY}")
target_link_libraries(clgemm_clblast_comparison PRIVATE clblast_harness test_harness ${CMAKE_DL_LIBS})
add_dependencies(clgemm_clblast_comparison clgemm_clblast)

# Apart, or the linker could take the bindings' inline functions from a file without exceptions.
add_executable(clgemm_clblast_bindings bindings.cpp)
target_link_libraries(clgemm_clblast_bindings PRIVATE clgemm::compat test_harness)
add_dependencies(default_tier clgemm_clblast_bindings clgemm_clblast_tests)

add_test(NAME "as CLBlast: later bindings" COMMAND clgemm_clblast_bindings)
add_test(NAME "as CLBlast: known answers" COMMAND clgemm_clblast_tests ~[every])
add_test(NAME "as CLBlast: every overlap" COMMAND clgemm_clblast_tests [every])
add_test(NAME "as CLBlast: side by side" COMMAND clgemm_clblast_comparison [side-by-side])
add_test(NAME "as CLBlast: the C library" COMMAND clgemm_clblast_comparison ~[side-by-side])
set_tests_properties("as CLBlast: later bindings" "as CLBlast: known answers" "as CLBlast: side by side"
  PROPERTIES TIMEOUT 600 SKIP_REGULAR_EXPRESSION "SKIPPED:")
set_tests_properties("as CLBlast: side by side" PROPERTIES LABELS long TIMEOUT 3600)
set_tests_properties("as CLBlast: the C library" PROPERTIES LABELS long-ci TIMEOUT 600)  # slow to build
set_tests_properties("as CLBlast: every overlap" PROPERTIES LABELS long-ci TIMEOUT 600)

if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  find_program(CLGEMM_CLBLAST_TESTER clblast_test_xgemm DOC "One of CLBlast's correctness testers")
  add_executable(clgemm_clblast_helpers tester_helpers.cpp)
  target_link_libraries(clgemm_clblast_helpers PRIVATE clgemm_clblast test_harness)

  add_test(NAME "as CLBlast: the symbols" COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/compare-symbols"
    "$<TARGET_FILE:clgemm_clblast>" "${CLGEMM_CLBLAST_LIBRARY}")
  add_test(NAME "as CLBlast: its testers' helpers" COMMAND clgemm_clblast_helpers)
  add_test(NAME "as CLBlast: its testers" COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/run-testers"
    "$<TARGET_FILE_DIR:clgemm_clblast>" "${CLGEMM_CLBLAST_TESTER}" axpy nrm2 gemv trsv gemm)
  set_tests_properties("as CLBlast: the symbols" "as CLBlast: its testers' helpers" "as CLBlast: its testers"
    PROPERTIES LABELS long-ci TIMEOUT 600 SKIP_REGULAR_EXPRESSION "SKIPPED:")
  # The sanitizers' runs leave this label out: those programs could not load their library.
  set_tests_properties("as CLBlast: its testers" PROPERTIES LABELS "compile;long-ci")
endif()

add_test(NAME "as CLBlast: the C headers are C99"
  COMMAND ${CMAKE_CXX_COMPILER} -x c -std=c99 -fsyntax-only -Wall -Wextra -Wpedantic -Wconversion -Werror
          "-I${PROJECT_SOURCE_DIR}/include/clgemm/compat"
          -idirafter "${OpenCL_INCLUDE_DIR}" "${CMAKE_CURRENT_SOURCE_DIR}/client.c")
