# It has CLBlast's name, and so a folder to itself: it replaces the system's only on request.
set(build_folder "${PROJECT_BINARY_DIR}/lib/clgemm-clblast")
set(install_folder "${CMAKE_INSTALL_LIBDIR}/clgemm-clblast")

add_library(clgemm_clblast SHARED exports.cpp)
target_link_libraries(clgemm_clblast PUBLIC OpenCL::OpenCL PRIVATE clgemm::compat clgemm_compiled)
target_compile_definitions(clgemm_clblast PRIVATE CL_TARGET_OPENCL_VERSION=120)  # so any loader serves
set_target_properties(clgemm_clblast PROPERTIES
  OUTPUT_NAME clblast
  EXPORT_NAME clblast
  SOVERSION 1
  CXX_VISIBILITY_PRESET hidden
  WINDOWS_EXPORT_ALL_SYMBOLS ON
  LIBRARY_OUTPUT_DIRECTORY "${build_folder}")

if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  target_sources(clgemm_clblast PRIVATE tester_helpers.cpp)
  # It stays loaded because the driver's threads outlive any dlclose. Its C functions call its own
  # templates, even in a process that has CLBlast's too.
  set(exports "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
  target_link_options(clgemm_clblast PRIVATE
    "LINKER:--version-script=${exports}" LINKER:-z,nodelete LINKER:-Bsymbolic-functions)
  set_target_properties(clgemm_clblast PROPERTIES LINK_DEPENDS "${exports}")
endif()
if(NOT MSVC)
  # Calls spend their time in the driver, and the other levels take twice as long to build.
  target_compile_options(clgemm_clblast PRIVATE -O1)
endif()

include(package.cmake)
