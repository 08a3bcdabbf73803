cmake_minimum_required(VERSION 3.21)

set(version_header "${CMAKE_CURRENT_LIST_DIR}/include/clgemm/version.hpp")
file(STRINGS "${version_header}" version REGEX "^#define CLGEMM_VERSION_(MAJOR|MINOR|PATCH) ")
string(REGEX MATCHALL "[0-9]+" version "${version}")
list(JOIN version . version)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${version_header}")
project(clgemm VERSION ${version} DESCRIPTION "A header-only BLAS for OpenCL" LANGUAGES CXX)

option(CLGEMM_BUILD_TOOLS "Build the clgemm command and the shared libraries" ${PROJECT_IS_TOP_LEVEL})
option(CLGEMM_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
include(CMakeDependentOption)
cmake_dependent_option(CLGEMM_BUILD_TESTS "Build the tests, which need Catch2 and CLI11" ${PROJECT_IS_TOP_LEVEL}
  UNIX OFF)
option(CLGEMM_INSTALL "Add rules to install clgemm" ${PROJECT_IS_TOP_LEVEL})
option(CLGEMM_WARNINGS_AS_ERRORS "Fail on warnings in this project's own programs" OFF)

include(GNUInstallDirs)
find_package(OpenCL REQUIRED)
find_package(Threads REQUIRED)

add_library(clgemm INTERFACE)
add_library(clgemm::clgemm ALIAS clgemm)
target_include_directories(clgemm INTERFACE
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>" "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
target_compile_features(clgemm INTERFACE cxx_std_17)
target_link_libraries(clgemm INTERFACE OpenCL::OpenCL Threads::Threads)

# CLBlast's C++ interface.
add_library(clgemm_compat INTERFACE)
add_library(clgemm::compat ALIAS clgemm_compat)
set_target_properties(clgemm_compat PROPERTIES EXPORT_NAME compat)
target_include_directories(clgemm_compat INTERFACE
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include/clgemm/compat>"
  "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/clgemm/compat>")
target_link_libraries(clgemm_compat INTERFACE clgemm)

if(CLGEMM_INSTALL)
  include(cmake/packaging.cmake)
endif()

# The rest concerns only this project's own programs.
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)
if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
  add_compile_options(-Wall -Wextra -Wpedantic -Wconversion -Wshadow)
  if(CLGEMM_WARNINGS_AS_ERRORS)
    add_compile_options(-Werror)
  endif()
endif()

# pip builds the Python package through scikit-build-core, which sets SKBUILD.
set(builds_python_package OFF)
if(SKBUILD AND PROJECT_IS_TOP_LEVEL)
  set(builds_python_package ON)
endif()

if(CLGEMM_BUILD_TOOLS OR CLGEMM_BUILD_TESTS OR builds_python_package)
  # They share one compiled copy of the engines.
  add_library(clgemm_compiled STATIC tools/implementation.cpp)
  target_link_libraries(clgemm_compiled PUBLIC clgemm)
  target_compile_definitions(clgemm_compiled PUBLIC CLGEMM_SEPARATE_COMPILATION)
  set_target_properties(clgemm_compiled PROPERTIES
    POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
endif()
if(builds_python_package)
  add_subdirectory(python)
endif()
if(CLGEMM_BUILD_TOOLS OR CLGEMM_BUILD_TESTS)
  if(UNIX)
    find_package(CLI11 2.1 QUIET)
    if(CLI11_FOUND)
      add_subdirectory(tools/cli)
    else()
      message(WARNING "The clgemm command and the tests are left out: they need CLI11 2.1 or later "
        "(on Debian and Ubuntu: libcli11-dev).")
      set(CLGEMM_BUILD_TESTS OFF)
    endif()
  endif()
  if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
    add_subdirectory(tools/blas)
  endif()
  add_subdirectory(tools/clblast)
endif()
if(CLGEMM_BUILD_EXAMPLES OR CLGEMM_BUILD_TESTS)
  add_subdirectory(examples)
endif()
if(CLGEMM_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
