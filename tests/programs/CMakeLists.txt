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

# The mock, to be preloaded: as it is by tools/run-tests, and with faults by the tests of the tools.
add_library(mock_opencl MODULE ../support/mock_opencl.cpp)
add_library(faulty_driver MODULE faulty_driver.cpp $<TARGET_OBJECTS:mock_opencl>)
foreach(module IN ITEMS mock_opencl faulty_driver)
  target_link_libraries(${module} PRIVATE OpenCL::OpenCL ${CMAKE_DL_LIBS})
  target_link_options(${module} PRIVATE LINKER:--no-as-needed
    "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/mock_exports.map")
  set_target_properties(${module} PROPERTIES PREFIX "" SKIP_BUILD_RPATH ON)
endforeach()
