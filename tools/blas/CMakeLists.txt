add_library(clgemm_blas SHARED
  behind.cpp calibration.cpp confinement.cpp device.cpp driver_thread.cpp entry.cpp forks.cpp host.cpp
  lapack.cpp level1.cpp level2.cpp level3.cpp loader.cpp log.cpp objects.cpp routines.cpp scalars.cpp
  settings.cpp tiles.cpp transfer.cpp xerbla.cpp)
# The pragma needs no library. Clang warns where it cannot obey, as under a sanitizer.
set_source_files_properties(host.cpp PROPERTIES
  COMPILE_OPTIONS "-fopenmp-simd;$<$<CXX_COMPILER_ID:Clang>:-Wno-pass-failed>")
target_link_libraries(clgemm_blas PRIVATE clgemm_compiled ${CMAKE_DL_LIBS})

# It stays loaded because its queue and the driver's threads outlive any dlclose.
set(exports "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
target_link_options(clgemm_blas PRIVATE "LINKER:--version-script=${exports}" LINKER:-z,nodelete)
set_target_properties(clgemm_blas PROPERTIES
  CXX_VISIBILITY_PRESET hidden
  LINK_DEPENDS "${exports}"
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")

# libblas.so.3 has a folder to itself, so that it replaces the system's only on request.
set(replacement "$<TARGET_FILE_DIR:clgemm_blas>/clgemm")
add_custom_command(TARGET clgemm_blas POST_BUILD
  COMMAND ${CMAKE_COMMAND} -E make_directory "${replacement}"
  COMMAND ${CMAKE_COMMAND} -E create_symlink ../libclgemm_blas.so "${replacement}/libblas.so.3")

if(CLGEMM_INSTALL)
  install(TARGETS clgemm_blas LIBRARY DESTINATION "${CMAKE_INSTALL_LIBDIR}")
  install(DIRECTORY "${replacement}" DESTINATION "${CMAKE_INSTALL_LIBDIR}")
endif()
