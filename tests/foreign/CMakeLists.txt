# The programs that tools/check-scratch runs.

add_executable(list_programs list_programs.cpp $<TARGET_OBJECTS:mock_opencl>)
target_link_libraries(list_programs PRIVATE clgemm::clgemm ${CMAKE_DL_LIBS})
target_compile_definitions(list_programs PRIVATE CLGEMM_SEPARATE_COMPILATION)

add_executable(build_program build_program.cpp)
target_link_libraries(build_program PRIVATE OpenCL::OpenCL)
