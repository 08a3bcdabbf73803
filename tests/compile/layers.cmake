# A header in FOLDER includes only its own layer, earlier ones, the standard library and the bindings.
cmake_minimum_required(VERSION 3.21)

set(layers version.hpp core params kernels runtime engines routines implementation.hpp clgemm.hpp lapack.hpp
  tuning compat)

function(rank_of header result)
  string(REGEX MATCH "^[^/]+" layer "${header}")
  list(FIND layers "${layer}" rank)
  if(rank EQUAL -1)
    message(SEND_ERROR "${header} is in no known layer")
  endif()
  set(${result} ${rank} PARENT_SCOPE)
endfunction()

file(GLOB_RECURSE headers RELATIVE "${FOLDER}" "${FOLDER}/*")
if(NOT headers)
  message(FATAL_ERROR "there are no headers in ${FOLDER}")
endif()

foreach(header IN LISTS headers)
  rank_of("${header}" own_rank)
  file(STRINGS "${FOLDER}/${header}" lines REGEX "^ *# *include")
  foreach(line IN LISTS lines)
    if(line MATCHES "\"(.+)\"")
      cmake_path(REPLACE_FILENAME header "${CMAKE_MATCH_1}" OUTPUT_VARIABLE included)
      cmake_path(NORMAL_PATH included)
      rank_of("${included}" included_rank)
      if(included_rank GREATER own_rank)
        message(SEND_ERROR "${header} includes ${included}, of a later layer")
      endif()
    elseif(header STREQUAL "runtime/fork.hpp" AND line MATCHES "<pthread\\.h>")
      # Optional, and only where there is a `fork` to watch for.
    elseif(NOT line MATCHES "<([a-z_]+|CL/opencl\\.hpp)>" AND NOT header STREQUAL "compat/clblast/opencl.h")
      message(SEND_ERROR "${header} needs more than the standard library and the bindings: ${line}")
    endif()
  endforeach()
endforeach()
