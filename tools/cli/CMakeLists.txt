find_package(Iconv REQUIRED)

# What the tests call directly.
add_library(clgemm_cli_parts STATIC
  check/cases.cpp check/markdown.cpp checks.cpp command_line.cpp factor_checks.cpp factorisations.cpp
  problem.cpp report.cpp routines.cpp selection.cpp shape_file.cpp shapes.cpp tune_options.cpp
  weights.cpp workload.cpp)
target_include_directories(clgemm_cli_parts PUBLIC ..)
target_link_libraries(clgemm_cli_parts PUBLIC clgemm_compiled PRIVATE CLI11::CLI11 Iconv::Iconv)
# These run once, and are slow to optimise.
set_source_files_properties(command_line.cpp check/cases.cpp check/check.cpp check/markdown.cpp
  PROPERTIES COMPILE_OPTIONS -O0)
# These only pass calls on to the engines or to a peer, in every precision.
set_source_files_properties(routines.cpp factorisations.cpp clblast.cpp PROPERTIES COMPILE_OPTIONS -O1)

add_executable(clgemm_cli
  main.cpp bench.cpp check/check.cpp check/runner.cpp child.cpp child_runner.cpp clblast.cpp
  cublas.cpp cusolver.cpp openblas.cpp timing.cpp tune.cpp)
target_link_libraries(clgemm_cli PRIVATE clgemm_cli_parts ${CMAKE_DL_LIBS})
set_target_properties(clgemm_cli PROPERTIES
  OUTPUT_NAME clgemm
  RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

if(CLGEMM_INSTALL)
  install(TARGETS clgemm_cli)
endif()
