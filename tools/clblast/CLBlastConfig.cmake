# clgemm's libclblast, as the target that CLBlast's own package gives: clblast.

if(TARGET clblast)
  return()
endif()

include(CMakeFindDependencyMacro)
find_dependency(OpenCL)
include("${CMAKE_CURRENT_LIST_DIR}/CLBlastTargets.cmake")
if(UNIX)
  # CMake drops its own run path when it installs a program, which would then load the system's CLBlast.
  set_property(TARGET clblast PROPERTY INTERFACE_LINK_OPTIONS "LINKER:-rpath,${CMAKE_CURRENT_LIST_DIR}")
endif()
