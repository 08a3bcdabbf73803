# What can be shown only by a whole program. runtime/program_test.cpp runs them.

add_library(ones OBJECT ones.cpp)
target_link_libraries(ones PUBLIC clgemm::clgemm)
set_target_properties(ones PROPERTIES POSITION_INDEPENDENT_CODE ON)
# With GCC's unique symbols, dlclose would leave the plugin loaded.
target_compile_options(ones PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-gnu-unique>)

add_executable(at_exit at_exit.cpp)
target_link_libraries(at_exit PRIVATE ones)

add_executable(process_limits process_limits.cpp)
target_link_libraries(process_limits PRIVATE ones)

add_library(ones_plugin MODULE)
target_link_libraries(ones_plugin PRIVATE ones)
set_target_properties(ones_plugin PROPERTIES PREFIX "")

add_executable(unload unload.cpp)
target_link_libraries(unload PRIVATE OpenCL::OpenCL ${CMAKE_DL_LIBS})

add_executable(with_exceptions with_exceptions.cpp ones.cpp)
target_link_libraries(with_exceptions PRIVATE clgemm::clgemm)
target_compile_definitions(with_exceptions PRIVATE
  CL_HPP_ENABLE_EXCEPTIONS CL_HPP_TARGET_OPENCL_VERSION=300 CL_HPP_MINIMUM_OPENCL_VERSION=200)

# cli/tune_test.cpp preloads this.
add_library(faulty_driver MODULE faulty_driver.cpp)
target_link_libraries(faulty_driver PRIVATE OpenCL::OpenCL ${CMAKE_DL_LIBS})
target_link_options(faulty_driver PRIVATE LINKER:--no-as-needed)
set_target_properties(faulty_driver PROPERTIES PREFIX "")
