# Every raw string in FOLDER/kernels is short enough for MSVC.
cmake_minimum_required(VERSION 3.21)

set(limit 16000)

file(GLOB_RECURSE headers "${FOLDER}/kernels/*.hpp")
if(NOT headers)
  message(FATAL_ERROR "there are no kernels in ${FOLDER}")
endif()

foreach(header IN LISTS headers)
  file(READ "${header}" text)
  string(FIND "${text}" "R\"CL(" start)
  string(FIND "${text}" ")CL\"" end REVERSE)
  math(EXPR bytes "${end} - ${start}")
  if(start EQUAL -1 OR end EQUAL -1)
    message(SEND_ERROR "${header} has no R\"CL(...)CL\" string")
  elseif(NOT bytes LESS limit)
    message(SEND_ERROR "${header} has a string of ${bytes} bytes, but it must be under ${limit}")
  endif()
endforeach()
