# Installs the headers with files for find_package and pkg-config, and sets up CPack.

include(CMakePackageConfigHelpers)

set(package_folder "${CMAKE_INSTALL_DATADIR}/cmake/clgemm")
install(DIRECTORY include/clgemm TYPE INCLUDE)
install(FILES CHANGELOG.md LICENSE README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)
install(TARGETS clgemm clgemm_compat EXPORT clgemm-targets)
install(EXPORT clgemm-targets NAMESPACE clgemm:: DESTINATION "${package_folder}")

# Every release keeps the interface of those before it.
write_basic_package_version_file(clgemm-config-version.cmake
  COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
install(FILES cmake/clgemm-config.cmake "${PROJECT_BINARY_DIR}/clgemm-config-version.cmake"
  DESTINATION "${package_folder}")

# A relative path lets the installed tree be moved.
file(RELATIVE_PATH headers_from_pc
  "${CMAKE_INSTALL_FULL_DATADIR}/pkgconfig" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
configure_file(cmake/clgemm.pc.in clgemm.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/clgemm.pc" DESTINATION "${CMAKE_INSTALL_DATADIR}/pkgconfig")

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  string(REGEX REPLACE "[][+.*?^$()|]" "\\\\\\0" root_pattern "${PROJECT_SOURCE_DIR}")
  set(CPACK_SOURCE_IGNORE_FILES "^${root_pattern}/([.]git|build)/")
  set(CPACK_VERBATIM_VARIABLES ON)
  set(CPACK_RESOURCE_FILE_LICENSE "${PROJECT_SOURCE_DIR}/LICENSE")
  set(CPACK_PACKAGE_CONTACT "The clgemm project" CACHE STRING "The maintainer that a .deb names")
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "opencl-clhpp-headers, ocl-icd-opencl-dev")
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "pocl-opencl-icd | opencl-icd")
  if(CLGEMM_BUILD_TOOLS OR CLGEMM_BUILD_TESTS)
    set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  else()
    set(CPACK_DEBIAN_PACKAGE_ARCHITECTURE all)
  endif()
  include(CPack)
endif()
