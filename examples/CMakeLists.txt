function(clgemm_add_example name)
  add_executable(example_${name} ${ARGN})
  target_link_libraries(example_${name} PRIVATE clgemm::clgemm)
endfunction()

clgemm_add_example(first_gemm first_gemm.cpp)
clgemm_add_example(custom_struct custom_struct.cpp)
clgemm_add_example(conjugate_gradients conjugate_gradients.cpp)
clgemm_add_example(cholesky cholesky.cpp)

find_package(ZLIB QUIET)
if(ZLIB_FOUND)
  clgemm_add_example(nearest_neighbour
    nearest_neighbour/main.cpp nearest_neighbour/idx.cpp nearest_neighbour/search.cpp)
  target_link_libraries(example_nearest_neighbour PRIVATE ZLIB::ZLIB)
else()
  message(STATUS "clgemm: no zlib, so the nearest_neighbour example is left out")
endif()
