set(CLGEMM_CATCH_VERSION "" CACHE STRING "Catch2's major version, 2 or 3; empty for whichever is found")
find_package(Catch2 ${CLGEMM_CATCH_VERSION} REQUIRED)
list(APPEND CMAKE_MODULE_PATH "${Catch2_DIR}")
include(Catch)

# This folder holds all that clgemm_tests needs, so it can be copied to another machine and run there.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/bin")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/bin")

# The time goes into compiling, not into running host code. Only the reference needs to be fast.
add_compile_options(-O0)
set_source_files_properties(support/blocks.cpp support/element.cpp support/host_matrix.cpp
  support/operand.cpp support/reference.cpp support/test_call.cpp lapack/dense.cpp lapack/trial.cpp
  PROPERTIES COMPILE_OPTIONS -O2 SKIP_PRECOMPILE_HEADERS ON)

# Catch2 of either version, with its main.
add_library(test_harness OBJECT support/environment.cpp support/process.cpp)
target_compile_definitions(test_harness PUBLIC CLGEMM_CATCH_VERSION=${Catch2_VERSION_MAJOR})
if(Catch2_VERSION_MAJOR LESS 3)
  target_sources(test_harness PRIVATE support/main.cpp)
  target_link_libraries(test_harness PUBLIC Catch2::Catch2)
else()
  target_link_libraries(test_harness PUBLIC Catch2::Catch2WithMain)
endif()

# All that the tests need, but for the long ones.
add_custom_target(default_tier)

add_subdirectory(programs)
add_subdirectory(compile)
add_subdirectory(docs)
add_subdirectory(foreign)
add_subdirectory(fuzz)
add_subdirectory(onnx)
add_subdirectory(packaging)
add_subdirectory(quantized)
add_subdirectory(clblast)
if(TARGET clgemm_blas)
  add_subdirectory(blas)
endif()

file(GLOB sources CONFIGURE_DEPENDS */*_test.cpp lapack/*.cpp support/*.cpp)
list(FILTER sources EXCLUDE REGEX "support/(environment|main|process)[.]cpp$")  # in test_harness
# Apart from the executable, so that they compile without waiting for the programs that it runs.
add_library(test_cases OBJECT ${sources})
target_link_libraries(test_cases PUBLIC
  clgemm_compiled clgemm_cli_parts test_harness ${CMAKE_DL_LIBS})
target_compile_definitions(test_cases PRIVATE VERSION_IN_CMAKE="${PROJECT_VERSION}")
target_precompile_headers(test_cases PRIVATE support/device.hpp support/catch.hpp)
add_executable(clgemm_tests)
target_link_libraries(clgemm_tests PRIVATE test_cases test_harness)

# Each folder is compiled, and linted, as one file: most of a file's time goes to the same headers.
option(CLGEMM_UNITY_TESTS "Compile each folder of tests as one file" ON)
set_target_properties(test_cases PROPERTIES UNITY_BUILD ${CLGEMM_UNITY_TESTS} UNITY_BUILD_MODE GROUP
  UNITY_BUILD_CODE_BEFORE_INCLUDE "// NOLINTNEXTLINE(bugprone-suspicious-include)")
file(GLOB joined RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" */*_test.cpp)
foreach(source IN LISTS joined)
  cmake_path(GET source PARENT_PATH folder)
  set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${folder})
endforeach()

# The parts of the command are slow to compile, and only the linker needs them.
set_target_properties(test_cases PROPERTIES OPTIMIZE_DEPENDENCIES ON)

# Or the driver's own calls could reach the functions that the mock defines.
set_target_properties(test_cases PROPERTIES CXX_VISIBILITY_PRESET hidden)

configure_file(../tools/check-kernels bin/check-kernels COPYONLY)
add_custom_target(clgemm_cli_beside_tests
  COMMAND ${CMAKE_COMMAND} -E make_directory "$<TARGET_FILE_DIR:at_exit>"
  COMMAND ${CMAKE_COMMAND} -E copy_if_different "$<TARGET_FILE:clgemm_cli>" "$<TARGET_FILE_DIR:at_exit>")
add_dependencies(clgemm_tests clgemm_cli_beside_tests at_exit faulty_driver ones_plugin
  process_limits unload with_exceptions)
add_dependencies(default_tier clgemm_tests mock_opencl)

set(properties TIMEOUT 600 SKIP_REGULAR_EXPRESSION "SKIPPED:")
catch_discover_tests(clgemm_tests TEST_SPEC "~[alone]~[long]~[.]" PROPERTIES ${properties})
# These repeat others in further precisions or variants. .ci/run adds the label "long-ci" to the default.
catch_discover_tests(clgemm_tests TEST_SPEC "[long]~[ci]~[alone]~[.]" PROPERTIES ${properties} LABELS long)
catch_discover_tests(clgemm_tests TEST_SPEC "[long][ci]~[alone]" PROPERTIES ${properties} LABELS long-ci)
# These take much of the device's memory.
list(APPEND properties RUN_SERIAL ON)
catch_discover_tests(clgemm_tests TEST_SPEC "[alone]~[long]" PROPERTIES ${properties})
catch_discover_tests(clgemm_tests TEST_SPEC "[alone][long]" PROPERTIES ${properties} LABELS long)

foreach(example IN ITEMS example_first_gemm example_custom_struct example_conjugate_gradients)
  if(TARGET ${example})
    add_test(NAME ${example} COMMAND ${example})
    set_tests_properties(${example} PROPERTIES TIMEOUT 300)
    add_dependencies(default_tier ${example})
  endif()
endforeach()
