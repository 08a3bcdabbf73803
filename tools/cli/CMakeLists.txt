# What the tests call directly.
add_library(clgemm_cli_parts STATIC
  convolution_check.cpp convolution_shape.cpp flags.cpp options.cpp problem.cpp product_check.cpp
  relu_check.cpp report.cpp result_check.cpp selection.cpp shapes.cpp tune_options.cpp
  words.cpp workload.cpp)
target_include_directories(clgemm_cli_parts PUBLIC ..)
target_link_libraries(clgemm_cli_parts PUBLIC clgemm::clgemm)

add_executable(clgemm_cli
  main.cpp bench.cpp ceilings.cpp child.cpp child_runner.cpp clblast.cpp clgemm.cpp cublas.cpp
  openblas.cpp tune.cpp)
target_link_libraries(clgemm_cli PRIVATE clgemm_cli_parts ${CMAKE_DL_LIBS})
set_target_properties(clgemm_cli PROPERTIES
  OUTPUT_NAME clgemm
  RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

if(CLGEMM_INSTALL)
  install(TARGETS clgemm_cli)
endif()
