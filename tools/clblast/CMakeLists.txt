# It has CLBlast's name, and so a folder to itself: it replaces the system's only on request.
add_library(clgemm_clblast SHARED exports.cpp)
target_link_libraries(clgemm_clblast PRIVATE clgemm::compat clgemm_compiled)
target_compile_definitions(clgemm_clblast PRIVATE CL_TARGET_OPENCL_VERSION=120)  # so any loader serves
set_target_properties(clgemm_clblast PROPERTIES
  OUTPUT_NAME clblast
  SOVERSION 1
  CXX_VISIBILITY_PRESET hidden
  WINDOWS_EXPORT_ALL_SYMBOLS ON
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/clgemm-clblast")

if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  # It stays loaded because the driver's threads outlive any dlclose.
  target_link_options(clgemm_clblast PRIVATE
    "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map" LINKER:-z,nodelete)
endif()
if(NOT MSVC)
  # Calls spend their time in the driver, and the other levels take twice as long to build.
  target_compile_options(clgemm_clblast PRIVATE -O1)
endif()

if(CLGEMM_INSTALL)
  install(TARGETS clgemm_clblast DESTINATION "${CMAKE_INSTALL_LIBDIR}/clgemm-clblast")
endif()
