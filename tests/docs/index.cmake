# Checks that INDEX has a row for each Fortran routine that the drop-in LIBRARY exports.

execute_process(COMMAND "${NM}" --dynamic --defined-only "${LIBRARY}" OUTPUT_VARIABLE symbols
  COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL " [sdczi][a-z0-9]+_\n" names "${symbols}")
list(FILTER names EXCLUDE REGEX "(sub|cabs1)_")
list(TRANSFORM names REPLACE "[ _\n]" "")
if(NOT names)
  message(FATAL_ERROR "${LIBRARY} exports no Fortran routine")
endif()

file(READ "${INDEX}" index)
foreach(name IN LISTS names)
  if(NOT index MATCHES "\n\\| [^|]*`${name}`")
    message(SEND_ERROR "${INDEX} has no row for ${name}")
  endif()
endforeach()
