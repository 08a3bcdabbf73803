# Puts headers, and files for find_package and pkg-config, beside the library. Its folder then stands
# for an installed CLBlast, in the build tree too.

include(CMakePackageConfigHelpers)

set(compat "${PROJECT_SOURCE_DIR}/include/clgemm/compat")
foreach(header IN ITEMS clblast_c.h clblast_half.h clblast/c_parameters.h clblast/c_routines.h
                        clblast/common.h clblast/opencl.h clblast/types.hpp)
  configure_file("${compat}/${header}" "${build_folder}/include/${header}" COPYONLY)
endforeach()

# This clblast.h only declares, as CLBlast's does, so it needs only C++11 and compiles at once. The
# declarations are the heads of the definitions whose names start with a capital.
file(GLOB sources CONFIGURE_DEPENDS "${compat}/clblast/*.hpp")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${sources})
set(declarations "")
foreach(source IN LISTS sources)
  file(READ "${source}" text)
  string(REGEX MATCHALL "\n(template <[^>]*>\n|inline )StatusCode [A-Z][^{]*[)]" heads "${text}")
  foreach(head IN LISTS heads)
    string(REPLACE "inline " "" head "${head}")
    string(APPEND declarations "${head};\n")
  endforeach()
endforeach()
configure_file(clblast.h.in "${build_folder}/include/clblast.h" @ONLY)
target_include_directories(clgemm_clblast INTERFACE
  "$<BUILD_INTERFACE:${build_folder}/include>" "$<INSTALL_INTERFACE:${install_folder}/include>")

file(STRINGS "${compat}/clblast/common.h" clblast_version REGEX "^#define CLBLAST_VERSION_")
string(REGEX MATCHALL "[0-9]+" clblast_version "${clblast_version}")
list(JOIN clblast_version . clblast_version)
write_basic_package_version_file("${build_folder}/CLBlastConfigVersion.cmake"
  VERSION ${clblast_version} COMPATIBILITY SameMajorVersion)
configure_file(CLBlastConfig.cmake "${build_folder}" COPYONLY)
configure_file(clblast.pc.in "${build_folder}/clblast.pc" @ONLY)
export(TARGETS clgemm_clblast FILE "${build_folder}/CLBlastTargets.cmake")

if(CLGEMM_INSTALL)
  install(TARGETS clgemm_clblast EXPORT CLBlastTargets DESTINATION "${install_folder}")
  install(EXPORT CLBlastTargets DESTINATION "${install_folder}")
  install(DIRECTORY "${build_folder}/include" DESTINATION "${install_folder}")
  install(FILES CLBlastConfig.cmake "${build_folder}/CLBlastConfigVersion.cmake"
    "${build_folder}/clblast.pc" DESTINATION "${install_folder}")
endif()
